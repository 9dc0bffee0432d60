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
    /// Its text, with any indented lines that continue it, and without the comment lines among them.
    pub text: String,
}

pub fn rows(name: &str) -> Vec<Row> {
    let mut rows: Vec<Row> = Vec::new();
    for path in files(name) {
        let mut heading = "";
        let contents =
            fs::read_to_string(&path).unwrap_or_else(|error| panic!("{}: {error}", path.display()));
        for (index, line) in contents.lines().enumerate() {
            let text = if line.trim_start().starts_with("//") { "" } else { line.trim_end() };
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
    rows.iter().flat_map(expand).collect()
}

/// One row for each choice of the alternatives in braces. Groups with as many braces vary together.
fn expand(row: &Row) -> Vec<Row> {
    let mut texts = vec![row.text.clone()];
    for depth in (1..=3).rev() {
        let (open, close) = ("{".repeat(depth), "}".repeat(depth));
        let choices = |text: &String| -> Vec<String> {
            let mut pieces = text.split(&open);
            let first = pieces.next().unwrap();
            let groups: Vec<_> = pieces.map(|piece| piece.split_once(&close).expect(&row.origin)).collect();
            let count = groups.first().map_or(1, |(group, _)| group.split('/').count());
            assert!(
                groups.iter().all(|(group, _)| group.split('/').count() == count),
                "{}: uneven braces",
                row.origin
            );
            let choose =
                |n| groups.iter().flat_map(move |(group, after)| [group.split('/').nth(n).unwrap(), *after]);
            (0..count).map(|n| [first].into_iter().chain(choose(n)).collect()).collect()
        };
        texts = texts.iter().flat_map(choices).collect();
    }
    texts
        .into_iter()
        .map(|text| Row { origin: row.origin.clone(), heading: row.heading.clone(), text })
        .collect()
}

/// A row of a generated `Table`, which stands once under each of its gates.
pub struct Entry {
    /// The number of its name's symbol.
    pub key: usize,
    pub gates: Vec<usize>,
    pub value: String,
}

/// A `Table` expression.
pub fn generate(mut entries: Vec<Entry>) -> String {
    entries.sort_by_key(|entry| entry.key);
    let (mut starts, mut rows) = (Vec::new(), Vec::new());
    for Entry { key, gates, value } in &entries {
        starts.resize(key + 1, rows.len());
        rows.extend(gates.iter().map(|gate| format!("(crate::gate::Gate({gate}), {value}),\n")));
    }
    starts.push(rows.len());
    format!("crate::table::Table {{ starts: &{starts:?}, rows: &[\n{}] }}", rows.concat())
}
