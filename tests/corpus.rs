//! Holds the pass machinery to its promises on a whole corpus of shaders.
//!
//! `MANIFESTS` lists files of JSON lines, each with a case's `id`, `tool`, `folder`, `args` and what to `expect`.
//! The folders are under `ROOT`, and `EXTRA` holds more flags, such as `-O`.

use std::path::Path;
use std::process::{Command, Output};
use std::{env, fs};

use nanoshade::Compiler;
use serde_json::Value;

const DUMP_START: &str = "nanoshade-ir ";

#[test]
#[ignore = "needs a corpus: see docs/testing.md"]
fn every_way_through_the_pipeline_gives_the_same_module() {
    let (manifests, root) = (env::var("MANIFESTS").unwrap(), env::var("ROOT").unwrap());
    let text: String = manifests.split_whitespace().map(|path| fs::read_to_string(path).unwrap()).collect();
    let cases = text.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    let (mut compiled, mut faults, mut same, mut silent) = (0, 0, 0, 0);
    for case in cases.filter(|case| case["expect"] == "accept" && case["output"] == "module") {
        let folder = Path::new(&root).join(case["folder"].as_str().unwrap());
        let (_, Some(module)) = compile(&case, &folder, &[]) else { continue };
        compiled += 1;
        match check(&case, &folder, &module) {
            Ok(verdict) if verdict.ends_with(": same") => same += 1,
            Ok(verdict) if verdict.ends_with("writes nothing") => silent += 1,
            Ok(verdict) => println!("{verdict}"),
            Err(fault) => {
                faults += 1;
                println!("{}: {}", case["id"], fault.lines().take(12).collect::<Vec<_>>().join("\n    "));
            }
        }
    }
    println!("{compiled} shaders compile, and {faults} show a fault");
    println!("--check-each is conclusive on {same} of the {} that may write an output", compiled - silent);
    assert!(compiled > 0 && faults == 0);
}

fn compile(case: &Value, folder: &Path, flags: &[&str]) -> (Output, Option<Vec<u32>>) {
    let (tool, scratch) = (case["tool"].as_str().unwrap(), tempfile::tempdir().unwrap());
    let path = scratch.path().join("a.spv");
    let mut command = Command::new(env!("CARGO_BIN_EXE_nanoshade"));
    command.current_dir(folder).arg(tool).args(flags);
    command.args(case["args"].as_array().unwrap().iter().filter_map(Value::as_str));
    command.args(env::var("EXTRA").unwrap_or_default().split_whitespace());
    let output = command.arg(if tool == "dxc" { "-Fo" } else { "-o" }).arg(&path).output().unwrap();
    let words = |bytes: Vec<u8>| bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect();
    (output, fs::read(path).ok().map(words))
}

/// Returns what `--check-each` says.
fn check(case: &Value, folder: &Path, module: &[u32]) -> Result<String, String> {
    let same = |flags: &[&str]| match compile(case, folder, flags) {
        (output, Some(other)) if other == module => Ok(output),
        (output, _) => {
            Err(format!("another module under {flags:?}\n{}", String::from_utf8_lossy(&output.stderr)))
        }
    };
    same(&["--verify-each", "--run-idle-passes"])?;
    let dumps = String::from_utf8(same(&["--verify-each", "--dump-after=all"])?.stdout).unwrap();
    // The last dump runs into the assembly.
    let dumps = dumps.split("; SPIR-V\n").next().unwrap().split("\n!0x07230203").next().unwrap();
    for dump in dumps.split(DUMP_START).skip(1).map(|rest| format!("{DUMP_START}{rest}")) {
        let heading = dump.lines().next().unwrap();
        let parsed = nanoshade::parse_dump(&dump).map_err(|error| format!("{heading}: {error}"))?;
        let resumed = Compiler::default().resume(parsed);
        if resumed.words() != Some(module) {
            let error = resumed.messages().next().map(|message| message.text);
            return Err(format!("{heading}: {}", error.unwrap_or("it leads to another module")));
        }
    }
    let report = String::from_utf8(same(&["--check-each"])?.stderr).unwrap();
    Ok(report.lines().next().unwrap_or_default().into())
}
