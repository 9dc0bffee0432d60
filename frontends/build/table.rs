//! What all table files have in common.

use std::fs;
use std::path::{Path, PathBuf};

/// The `.def` file `tables/{name}.def`, or else every such file in the folder `tables/{name}`.
fn files(name: &str) -> Vec<PathBuf> {
    let folder = Path::new("tables").join(name);
    let Ok(entries) = fs::read_dir(&folder) else { return vec![folder.with_extension("def")] };
    let mut files: Vec<_> = entries.map(|entry| entry.unwrap().path()).collect();
    files.sort();
    files
}

/// One row of a table.
pub struct Row {
    /// The file and the line, for messages.
    pub origin: String,
    /// What stands in the brackets of the last `[heading]` in the file.
    pub heading: String,
    /// Its text, with any indented lines that continue it, and without `//` comments.
    pub text: String,
}

pub fn rows(name: &str) -> Vec<Row> {
    let mut rows: Vec<Row> = Vec::new();
    for path in files(name) {
        let mut heading = "";
        let contents =
            fs::read_to_string(&path).unwrap_or_else(|error| panic!("{}: {error}", path.display()));
        for (index, line) in contents.lines().enumerate() {
            let text = line.split("//").next().unwrap().trim_end();
            if let Some(inside) = text.strip_prefix('[').and_then(|text| text.strip_suffix(']')) {
                heading = inside;
            } else if text.starts_with(' ') {
                rows.last_mut().expect("a row to continue").text += text;
            } else if !text.is_empty() {
                let origin = format!("{}:{}", path.display(), index + 1);
                rows.push(Row { origin, heading: heading.to_owned(), text: text.to_owned() });
            }
        }
    }
    rows
}
