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

#[test]
fn each_tool_names_its_output_in_its_own_way() {
    let runs = [
        ("a.comp", "a.comp.spv"),
        ("glslang -V a.comp", "comp.spv"),
        ("glslc -c a.comp", "a.comp.spv"),
        ("glslc a.comp", "a.spv"),
        ("glslc -o b a.comp", "b"),
    ];
    for (args, output) in runs {
        let folder = tempfile::tempdir().unwrap();
        let folder = folder.path();
        fs::write(folder.join("a.comp"), "#version 450\nvoid main() {}").unwrap();
        assert_eq!(nanoshade(folder, args).stderr, b"", "{args}");
        assert_eq!(files(folder), ["a.comp", output], "{args}");
        assert!(fs::read(folder.join(output)).unwrap().starts_with(&0x0723_0203u32.to_le_bytes()));
    }
}

#[test]
fn a_dump_goes_on_to_the_same_module() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    let source =
        "#version 450\nlayout(binding = 0) buffer B { uint n; };\nvoid main() { if (n > 1) n *= 2; }";
    fs::write(folder.join("a.comp"), source).unwrap();
    for pass in ["parse", "check", "lower"] {
        let dump = nanoshade(folder, &format!("a.comp --target-env vulkan1.2 --dump-after {pass}")).stdout;
        fs::write(folder.join("b.ir"), dump).unwrap();
        let module = fs::read(folder.join("a.comp.spv")).unwrap();
        assert_eq!(nanoshade(folder, "b.ir -o -").stdout, module, "{pass}");
    }
}
