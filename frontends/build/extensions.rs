//! Compiles `tables/glsl/extensions.def`.

use std::fmt::Write;

use crate::names::Names;
use crate::table;

pub fn generate(names: &mut Names) -> String {
    let mut rows: Vec<_> = table::rows("glsl/extensions");
    let full_name = |row: &table::Row| format!("GL_{}", row.text.split_whitespace().next().unwrap());
    // Sorted by symbol, for a binary search.
    rows.iter().for_each(|row| _ = names.number(&full_name(row)));
    rows.sort_by_key(|row| names.number(&full_name(row)));

    let mut code = String::from("extensions! {\n");
    for (index, row) in rows.iter().enumerate() {
        let (name, implied) = row.text.split_once(' ').unwrap_or((&row.text, ""));
        let profiles =
            ["desktop", "es"].map(|profile| row.heading.split_whitespace().any(|word| word == profile));
        assert!(profiles.contains(&true), "{}: no profile", row.origin);
        let symbol = names.number(&full_name(row));
        let prefix = if name.starts_with(|first: char| first.is_ascii_digit()) { "_" } else { "" };
        writeln!(code, "{prefix}{name} = {index}, {symbol}, {}, {}, [{implied}];", profiles[0], profiles[1])
            .unwrap();
    }
    code + "}\n"
}
