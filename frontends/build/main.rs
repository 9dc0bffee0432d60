//! Compiles the text tables in `tables/` to static arrays, so that they cost nothing at start-up.
//! `tables/README.md` gives their syntax.

mod extensions;
mod functions;
mod gates;
mod names;
mod patterns;
mod recipes;
mod table;
mod words;

use std::path::Path;
use std::{env, fs};

use gates::Gates;
use names::Names;

/// Tables whose rows are a name and a Rust expression.
const KEYED_TABLES: &[&str] = &[
    "glsl/attributes",
    "glsl/layouts",
    "glsl/members",
    "glsl/qualifiers",
    "glsl/advice",
    "glsl/reserved",
    "glsl/types",
    "glsl/variables",
    "hlsl/attributes",
    "hlsl/constants",
    "hlsl/qualifiers",
    "hlsl/types",
    "hlsl/vulkan",
];

/// Tables whose rows are the signature and the recipe of a function.
const FUNCTION_TABLES: &[&str] = &["glsl/functions", "hlsl/functions", "hlsl/methods"];

fn main() {
    println!("cargo::rerun-if-changed=tables");
    let out = env::var("OUT_DIR").unwrap();
    let write = |name: &str, code: String| {
        fs::write(Path::new(&out).join(name.replace('/', "_")).with_extension("rs"), code).unwrap();
    };

    let (mut names, mut gates) = (Names::new(), Gates::default());
    write("extensions", extensions::generate(&mut names));
    for &name in KEYED_TABLES {
        let entry = |row: &table::Row| {
            let (key, value) = row.text.split_once(' ').unwrap_or((&row.text, "()"));
            table::Entry {
                key: names.constant(key),
                gates: gates.numbers(&row.heading),
                value: value.to_owned(),
            }
        };
        write(name, table::generate(table::rows(name).iter().map(entry).collect()));
    }
    for &name in FUNCTION_TABLES {
        write(name, functions::generate(name, &mut names, &mut gates));
    }
    write("gates", gates.generate());
    write("symbols", names.generate());
}
