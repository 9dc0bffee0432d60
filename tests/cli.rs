//! What the command does to files. Its messages are tested in `text/cli`.

use std::fs;
use std::path::Path;
use std::process::{Command, Output};

fn nanoshade(folder: &Path, args: &str) -> Output {
    Command::new(env!("CARGO_BIN_EXE_nanoshade")).args(args.split(' ')).current_dir(folder).output().unwrap()
}

fn files(folder: &Path) -> Vec<String> {
    let mut names: Vec<_> = fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().file_name().into_string().unwrap())
        .collect();
    names.sort();
    names
}

#[test]
fn a_failure_leaves_the_output_as_it_was() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    fs::write(folder.join("a.comp"), "#version 450\nvoid main() {").unwrap();
    fs::write(folder.join("out"), "earlier").unwrap();
    for (args, status) in [("a.comp -o out", 1), ("glslang -V a.comp -o out", 2), ("glslc a.comp -o out", 1)]
    {
        assert_eq!(nanoshade(folder, args).status.code(), Some(status), "{args}");
        assert_eq!(fs::read_to_string(folder.join("out")).unwrap(), "earlier");
        assert_eq!(files(folder), ["a.comp", "out"]);
    }
}

#[test]
fn the_passes_are_listed_name_first() {
    let listing = String::from_utf8(nanoshade(Path::new("."), "--list-passes").stdout).unwrap();
    let names: Vec<_> = listing.lines().filter_map(|line| line.split(' ').next()).collect();
    assert_eq!((&names[..2], names.last()), (&["preprocess", "parse"][..], Some(&"emit")));
}
