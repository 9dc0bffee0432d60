//! No flag of glslang, glslc or DXC is silently ignored. `flags.txt` lists them, and says how it is read.

#[path = "../support/mod.rs"]
mod support;

use std::fs;
use std::process::{Command, Output};

use support::{files, folder_of, nanoshade, text};

const TABLE: &str = include_str!("flags.txt");

/// Shaders on which the flags have something to change.
const SHADERS: &str = include_str!("shaders.txt");

/// All that a command does.
fn observe(args: &str) -> (Output, Vec<(String, Vec<u8>)>) {
    let shaders: Vec<_> = SHADERS.split("--- ").filter_map(|file| file.split_once('\n')).collect();
    let folder = folder_of(&shaders);
    let output = nanoshade(folder.path(), args);
    let contents = |name: String| (name.clone(), fs::read(folder.path().join(name)).unwrap());
    (output, files(folder.path()).into_iter().map(contents).collect())
}

/// Each command, with the flags that are tried on it.
fn table() -> impl Iterator<Item = (&'static str, impl Iterator<Item = &'static str>)> {
    let groups = TABLE.split("\n$ ").skip(1).filter_map(|group| group.split_once('\n'));
    groups.map(|(command, flags)| {
        (command, flags.split([';', '\n']).map(str::trim).filter(|it| !it.is_empty()))
    })
}

#[test]
fn each_flag_has_an_effect_or_is_refused_by_name() {
    let mut faults = Vec::new();
    for (command, flags) in table() {
        let (tool, rest) = command.split_once(' ').unwrap();
        let plain = observe(command);
        for flag in flags {
            let (mark, flag) = flag.split_at(usize::from(flag.starts_with(['=', '!'])));
            let flagged = observe(&format!("{tool} {flag} {rest}"));
            let (succeeded, complaint) = (flagged.0.status.success(), text(&flagged.0.stderr));
            let is_refused =
                !succeeded && complaint.contains(&format!(" {}: ", flag.split(' ').next().unwrap()));
            let is_right = match mark {
                "=" => flagged == plain,
                "!" => !succeeded && flagged != plain,
                _ => is_refused || (succeeded && flagged != plain),
            };
            faults.extend((!is_right).then(|| format!("{command}: {mark}{flag}: {complaint:.300}")));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
#[ignore = "needs glslang and glslc"]
fn the_table_has_every_flag_that_the_tools_document() {
    for tool in ["glslang", "glslc"] {
        let help = text(&Command::new(tool).arg("--help").output().unwrap().stdout);
        assert!(!help.contains("nanoshade"), "this is a link to nanoshade");
        let groups = table().filter(|(command, _)| command.starts_with(tool));
        let tried: Vec<_> =
            groups.flat_map(|group| group.1).map(|it| it.trim_start_matches(['=', '!'])).collect();
        let synopses = help.lines().filter_map(|line| line.strip_prefix("  -")?.split("  ").next());
        let documented = synopses.flat_map(|synopsis| {
            let synopsis = format!("-{synopsis}").replace("-Dmacro", "-D");
            let words = synopsis.split([' ', '<', '[', '{', '=', ',']).filter(|word| word.starts_with('-'));
            words.map(String::from).collect::<Vec<_>>()
        });
        let is_tried = |flag: &String| {
            let rests = tried.iter().filter_map(|tried| tried.strip_prefix(flag));
            rests.into_iter().any(|rest| flag.len() == 2 || rest.is_empty() || rest.starts_with([' ', '=']))
        };
        assert_eq!(documented.filter(|flag| !is_tried(flag)).collect::<Vec<_>>(), [""; 0], "{tool}");
    }
}
