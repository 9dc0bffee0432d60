//! The rule that tells a build system which files an output was made from, in the syntax that Make and Ninja share.

use crate::Compilation;

/// What the flags say about that rule.
#[derive(Default)]
pub struct Depfile {
    pub is_wanted: bool,
    /// Where it goes, if not beside the output.
    pub path: Option<String>,
    /// What it makes, if not the output.
    pub target: Option<String>,
}

/// The files that a compile has read, each once and in order.
pub fn sources(compilation: &Compilation) -> Vec<String> {
    let mut names = Vec::<String>::new();
    for file in compilation.cx.sources.files().filter(|file| !file.name.starts_with('<')) {
        if !names.iter().any(|known| **known == *file.name) {
            names.push(file.name.to_string());
        }
    }
    names
}

pub fn rule(target: &str, sources: &[String]) -> String {
    let sources: String = sources.iter().map(|source| format!(" {}", escaped(source))).collect();
    format!("{}:{sources}\n", escaped(target))
}

fn escaped(path: &str) -> String {
    let mut text = String::new();
    for character in path.chars() {
        match character {
            '$' => text.push('$'),
            // Backslashes are literal, except in a run before what they would escape.
            ' ' | '\t' | '#' => {
                let backslashes = text.len() - text.trim_end_matches('\\').len();
                text.extend(std::iter::repeat_n('\\', backslashes + 1));
            }
            _ => {}
        }
        text.push(character);
    }
    text
}

#[test]
fn a_path_stays_one_word() {
    let sources = ["my shaders/$x#1.h".to_owned(), r"c:\a\ b.h".to_owned()];
    assert_eq!(rule("a.spv", &sources), "a.spv: my\\ shaders/$$x\\#1.h c:\\a\\\\\\ b.h\n");
}
