//! Runs each `.test` file under this folder through the command. `BLESS=1` rewrites the expectations.
//!
//! ```text
//! Any lines of comment.
//! pass: parse -DN=2
//! --- a.frag
//! #version 450
//! float x = N;
//! --- expected
//! ...
//! ```
//!
//! Each `--- name` starts a file, and the first is the input. `expected` holds stdout and stderr.
//!
//! - `pass: NAMES FLAGS` shows the program after each of those passes, with the verifier on, and checks that the
//!   dumps read back. Source goes through the pipeline up to the last of them. An input named `a.hir`, `a.typed`
//!   or `a.ssa` is that IR without a dump's first line, and goes through those passes alone.
//! - `run: ARGS` runs the command with those arguments and the input, and also shows a failing exit status.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use libtest_mimic::{Arguments, Failed, Trial};

const EXPECTED: &str = "--- expected\n";
const DUMP_START: &str = "nanoshade-ir ";

fn main() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/text");
    let trial = |path: PathBuf| {
        let name = path.strip_prefix(&root).unwrap().with_extension("");
        Trial::test(name.to_string_lossy(), move || check(&path))
    };
    libtest_mimic::run(&Arguments::from_args(), test_files(&root).into_iter().map(trial).collect()).exit();
}

fn test_files(path: &Path) -> Vec<PathBuf> {
    match fs::read_dir(path) {
        Ok(entries) => entries.flat_map(|entry| test_files(&entry.unwrap().path())).collect(),
        Err(_) => path.extension().filter(|&it| it == "test").map(|_| path.to_owned()).into_iter().collect(),
    }
}

fn check(path: &Path) -> Result<(), Failed> {
    let text = fs::read_to_string(path)?.replace("\r\n", "\n");
    let (setup, expected) = text.split_once(EXPECTED).unwrap_or((&text, ""));
    let actual = run(setup)?;
    if actual.contains("internal error") {
        Err(actual.into())
    } else if actual == expected {
        Ok(())
    } else if env::var_os("BLESS").is_some() {
        Ok(fs::write(path, [setup, EXPECTED, &actual].concat())?)
    } else {
        let diff = similar::TextDiff::from_lines(expected, &actual).unified_diff().to_string();
        Err(format!("{diff}\nIf the new output is right, run again with BLESS=1.").into())
    }
}

fn run(setup: &str) -> Result<String, Failed> {
    let folder = tempfile::tempdir()?;
    let mut sections = setup.split("\n--- ");
    let header = sections.next().unwrap_or_default();
    let mut names = Vec::new();
    for section in sections {
        let (name, text) = section.split_once('\n').unwrap_or((section, ""));
        let (name, text) = as_dump(name, text).unwrap_or((name.into(), format!("{}\n", text.trim_end())));
        let path = folder.path().join(&name);
        fs::create_dir_all(path.parent().unwrap())?;
        fs::write(path, text)?;
        names.push(name);
    }
    let input = names.first().ok_or("the test has no input")?;

    let mut shown = String::new();
    for (kind, line) in header.lines().filter_map(|line| line.split_once(':')) {
        let mut words = line.split_whitespace();
        let passes = (kind == "pass").then(|| words.next().ok_or("`pass:` names no pass")).transpose()?;
        let mut command = Command::new(env!("CARGO_BIN_EXE_nanoshade"));
        command.args(words);
        if let Some(passes) = passes {
            let last = passes.rsplit(',').next().unwrap();
            command.args(["--verify-each", "--dump-after", passes, "--stop-after", last]);
            command.args(input.ends_with(".ir").then(|| format!("--passes={passes}")));
        } else if kind != "run" {
            continue;
        }
        let output = command.arg(input).current_dir(&folder).output()?;
        shown += &without_headers(&String::from_utf8(output.stdout)?)?;
        shown += &String::from_utf8(output.stderr)?;
        if !output.status.success() && (kind == "run" || output.status.code() != Some(1)) {
            shown += &format!("exit status {}\n", output.status.code().ok_or("the command was killed")?);
        }
    }
    if shown.is_empty() { Err("the test shows nothing".into()) } else { Ok(shown) }
}

/// The name and the text of the dump that a file of bare IR stands for.
fn as_dump(name: &str, text: &str) -> Option<(String, String)> {
    let (stem, level) = name.rsplit_once('.').filter(|(_, level)| ["hir", "typed", "ssa"].contains(level))?;
    let options = if text.starts_with("options") { "" } else { "options\n" };
    Some((
        format!("{stem}.ir"),
        format!("{DUMP_START}1 {level} (after \"\") (file {stem})\n{options}{text}\n"),
    ))
}

/// Drops what precedes the program in each dump, having checked that the dump reads back as itself.
fn without_headers(stdout: &str) -> Result<String, Failed> {
    let mut pieces = stdout.split(DUMP_START);
    let mut shown = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let dump = nanoshade::parse_dump(&format!("{DUMP_START}{piece}"))
            .map_err(|error| format!("this dump does not read back: {error}\n{DUMP_START}{piece}"))?;
        let program = nanoshade::ir::text::print(&dump.cx, &dump.program).unwrap_or_default();
        if !piece.ends_with(&program) {
            return Err(format!("this dump:\n{piece}\nreads back as:\n{program}").into());
        }
        shown += &program;
    }
    Ok(shown)
}
