//! Times nanoshade beside other compilers, on any folder of shaders or any build's commands.

mod commands;
mod folder;
mod includes;
mod naga;
mod shaderc;
mod shaders;
mod task;

use std::error::Error;
use std::hint::black_box;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use lexopt::prelude::*;
use nanoshade::options::Language;

use shaderc::Shaderc;
use shaders::Shader;
use task::Task;

type Result<T = ()> = std::result::Result<T, Box<dyn Error>>;

const USAGE: &str = "\
usage: cargo run --release --manifest-path benches/Cargo.toml -- [OPTIONS] FOLDER

Times warm compiles in one process, beside naga. A file's extension gives its stage.

  --hlsl                the shaders are HLSL, with the entry point `main`
  --manifest FILE       the shaders are those of these commands, whose folders are under FOLDER
  --task NAME           preprocess, compile (the default), optimize, debug or fail
  --shaderc LIBRARY     also time this libshaderc_shared
  --through LIBRARY     call nanoshade through its own libshaderc_shared, not from Rust
  --loop COUNT          only run nanoshade that many times on each shader, for a profiler
  --commands NANOSHADE GLSLANG   compare those commands' CPU time and peak memory instead
  --threads NANOSHADE   time that command on the whole folder instead, on one core and on two";

/// How many of the least favourable shaders are listed.
const WORST: usize = 3;

fn main() -> Result {
    let (mut folder, mut manifest, mut loops, mut commands) = (None, None, None, None);
    let (mut shaderc, mut through, mut threaded) = (None, None, None);
    let (mut language, mut task) = (Language::Glsl, Task::Compile);
    let mut args = lexopt::Parser::from_env();
    while let Some(arg) = args.next()? {
        match arg {
            Long("hlsl") => language = Language::Hlsl,
            Long("manifest") => manifest = Some(PathBuf::from(args.value()?)),
            Long("task") => {
                let name = args.value()?;
                task = task::NAMES.iter().find(|row| name == row.0).unwrap_or_else(|| exit_with_usage()).1;
            }
            Long("shaderc") => shaderc = Some(Shaderc::load(&args.value()?)?),
            Long("through") => through = Some(Shaderc::load(&args.value()?)?),
            Long("loop") => loops = Some(args.value()?.parse::<u32>()?),
            Long("commands") => commands = Some((args.value()?, args.value()?)),
            Long("threads") => threaded = Some(args.value()?),
            Value(path) => folder = Some(PathBuf::from(path)),
            _ => exit_with_usage(),
        }
    }
    let folder = folder.unwrap_or_else(|| exit_with_usage());
    if let Some(nanoshade) = threaded {
        return folder::compare(&nanoshade, &folder);
    }
    let mut shaders = match manifest {
        Some(manifest) => shaders::in_manifest(&manifest, &folder)?,
        None => shaders::in_folder(&folder, language)?,
    };
    let found = shaders.len();
    shaders.retain(|shader| Task::Compile.run(shader));
    println!("nanoshade compiles {} of {found} shaders", shaders.len());
    if task == Task::Fail {
        shaders = shaders.into_iter().map(task::spoilt).collect();
    }

    let ours = |shader: &Shader| through.as_ref().map_or_else(|| task.run(shader), |it| it.run(task, shader));
    if let Some(count) = loops {
        (0..count).flat_map(|_| &shaders).for_each(|shader| _ = black_box(ours(shader)));
    } else if let Some((nanoshade, glslang)) = commands {
        commands::compare(&nanoshade, &glslang, task, &shaders)?;
    } else {
        if task == Task::Compile {
            compare("naga", &shaders, ours, naga::compile);
        }
        if let Some(shaderc) = shaderc {
            compare("libshaderc", &shaders, ours, |shader| shaderc.run(task, shader));
        }
    }
    Ok(())
}

fn exit_with_usage() -> ! {
    eprintln!("{USAGE}");
    std::process::exit(2)
}

/// Prints the mean times on the shaders that both compile, and those on which nanoshade gains least.
fn compare(name: &str, shaders: &[Shader], ours: impl Fn(&Shader) -> bool, other: impl Fn(&Shader) -> bool) {
    let shared = shaders.iter().filter(|shader| other(shader) && ours(shader));
    let mut rows: Vec<_> = shared.map(|it| (it, time(|| ours(it)), time(|| other(it)))).collect();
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
