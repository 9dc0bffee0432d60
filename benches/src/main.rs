//! Times nanoshade beside other compilers, on any folder of shaders.

mod commands;
mod naga;
mod shaderc;
mod shaders;

use std::error::Error;
use std::hint::black_box;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use lexopt::prelude::*;

use shaders::Shader;

type Result<T = ()> = std::result::Result<T, Box<dyn Error>>;

const USAGE: &str = "\
usage: cargo run --release --manifest-path benches/Cargo.toml -- [OPTIONS] FOLDER

Times warm compiles in one process, beside naga. A file's extension gives its stage.

  --hlsl                      the shaders are HLSL, with the entry point `main`
  --shaderc LIBRARY           also time this libshaderc_shared, with and without -O
  --loop COUNT [-O]           only compile each shader that many times with nanoshade, for a profiler
  --commands NANOSHADE GLSLANG   compare those commands' CPU time and peak memory instead";

/// How many of the least favourable shaders are listed.
const WORST: usize = 3;

fn main() -> Result {
    let (mut folder, mut library, mut loops, mut commands) = (None, None, None, None);
    let (mut is_hlsl, mut optimizes) = (false, false);
    let mut args = lexopt::Parser::from_env();
    while let Some(arg) = args.next()? {
        match arg {
            Long("hlsl") => is_hlsl = true,
            Short('O') => optimizes = true,
            Long("shaderc") => library = Some(args.value()?),
            Long("loop") => loops = Some(args.value()?.parse::<u32>()?),
            Long("commands") => commands = Some((args.value()?, args.value()?)),
            Value(path) => folder = Some(PathBuf::from(path)),
            _ => exit_with_usage(),
        }
    }
    let mut shaders = shaders::load(&folder.unwrap_or_else(|| exit_with_usage()), is_hlsl)?;
    let found = shaders.len();
    shaders.retain(|shader| shader.compile(false));
    println!("nanoshade compiles {} of {found} shaders", shaders.len());

    if let Some(count) = loops {
        (0..count).flat_map(|_| &shaders).for_each(|shader| _ = black_box(shader.compile(optimizes)));
    } else if let Some((nanoshade, glslang)) = commands {
        commands::compare(&nanoshade, &glslang, &shaders)?;
    } else {
        if !is_hlsl {
            compare("naga", &shaders, false, naga::compile);
        }
        if let Some(library) = library {
            let shaderc = shaderc::Shaderc::load(&library)?;
            compare("libshaderc", &shaders, false, |shader| shaderc.compile(shader, false));
            compare("libshaderc -O", &shaders, true, |shader| shaderc.compile(shader, true));
        }
    }
    Ok(())
}

fn exit_with_usage() -> ! {
    eprintln!("{USAGE}");
    std::process::exit(2)
}

/// Prints the mean times on the shaders that both compile, and those on which nanoshade gains least.
fn compare(name: &str, shaders: &[Shader], optimizes: bool, other: impl Fn(&Shader) -> bool) {
    let shared = shaders.iter().filter(|shader| other(shader) && shader.compile(optimizes));
    let mut rows: Vec<_> =
        shared.map(|it| (it, time(|| it.compile(optimizes)), time(|| other(it)))).collect();
    if rows.is_empty() {
        return println!("{name} compiles none of them");
    }
    let count = rows.len();
    let ours = rows.iter().map(|row| row.1).sum::<f64>() / count as f64;
    let theirs = rows.iter().map(|row| row.2).sum::<f64>() / count as f64;
    println!(
        "{name}, {count} shaders: {theirs:.1} µs against nanoshade's {ours:.1} µs, {:.2} times",
        theirs / ours
    );
    rows.sort_by(|a, b| (a.2 / a.1).total_cmp(&(b.2 / b.1)));
    for (shader, ours, theirs) in rows.iter().take(WORST) {
        println!("  {:6.2} times, {ours:8.1} µs  {}", theirs / ours, shader.file.name);
    }
}

/// The least time of several runs, in microseconds. Other work on the machine can only add to a run.
fn time(compile: impl Fn() -> bool) -> f64 {
    const LEAST_RUNS: u32 = 5;
    const BUDGET: Duration = Duration::from_millis(5);
    let (start, mut runs, mut best) = (Instant::now(), 0, Duration::MAX);
    while runs < LEAST_RUNS || start.elapsed() < BUDGET {
        let run = Instant::now();
        black_box(compile());
        best = best.min(run.elapsed());
        runs += 1;
    }
    best.as_secs_f64() * 1e6
}
