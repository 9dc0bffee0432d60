//! The rule that tells a build system which files an output was made from, in the syntax that Make and Ninja share.

/// What the flags say about that rule.
#[derive(Default)]
pub struct Depfile {
    pub is_wanted: bool,
    /// Where it goes, if not beside the output.
    pub path: Option<String>,
    /// What it makes, if not the output.
    pub target: Option<String>,
}

/// Names each of the `sources` once, and leaves out stdin.
pub fn rule<'a>(target: &str, sources: impl Iterator<Item = &'a str>) -> String {
    let mut seen = rustc_hash::FxHashSet::default();
    let sources = sources.filter(|&source| source != "-" && seen.insert(source));
    let sources: String = sources.map(|source| format!(" {}", escaped(source))).collect();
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
    let sources = ["my shaders/$x#1.h", r"c:\a\ b.h"];
    assert_eq!(rule("a.spv", sources.into_iter()), "a.spv: my\\ shaders/$$x\\#1.h c:\\a\\\\\\ b.h\n");
}
