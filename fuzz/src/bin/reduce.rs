//! Shrinks a shader while a command still fails on it, and writes a text-file test.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Stdio};
use std::{env, fs};

const USAGE: &str = "\
usage: reduce FILE TEXT COMMAND...

Shrinks FILE for as long as COMMAND, with a copy of it as the last argument, fails and prints TEXT.
Writes the result to FILE.test.";

fn main() -> ExitCode {
    run().map_or_else(
        |error| {
            eprintln!("{error}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}

fn run() -> Result<(), Box<dyn Error>> {
    let args: Vec<_> = env::args().skip(1).collect();
    let [file, symptom, program, flags @ ..] = &args[..] else { return Err(USAGE.into()) };
    let (folder, name) = (tempfile::tempdir()?, Path::new(file).file_name().ok_or(USAGE)?);
    let copy: PathBuf = folder.path().join(name);
    let fails = |text: &str| -> std::io::Result<bool> {
        fs::write(&copy, text)?;
        let output = Command::new(program).args(flags).arg(&copy).stdin(Stdio::null()).output()?;
        let printed = [output.stdout, output.stderr].concat();
        Ok(!output.status.success() && String::from_utf8_lossy(&printed).contains(symptom))
    };
    let text = nanoshade::decode(&fs::read(file).map_err(|error| format!("cannot read {file}: {error}"))?);
    if !fails(&text).map_err(|error| format!("cannot run {program}: {error}"))? {
        return Err(format!("the command does not fail with `{symptom}` to begin with").into());
    }
    let small = nanoshade_fuzz::reduce::reduce(text.to_string(), |text| fails(text).unwrap_or(false));

    let is_nanoshade = Path::new(program).file_stem().is_some_and(|stem| stem == "nanoshade");
    let flags = if is_nanoshade { flags.join(" ") } else { "--check-each".into() };
    let (path, name) = (format!("{file}.test"), name.display());
    fs::write(
        &path,
        format!("This gave \"{symptom}\".\nrun: {flags}\n--- {name}\n{}\n--- expected\n", small.trim()),
    )?;
    println!("{path}: {} bytes of {}", small.len(), text.len());
    Ok(())
}
