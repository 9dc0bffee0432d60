//! Keeps the manual's table of GLSL extensions true to the compiler's. `BLESS=1` rewrites it.

use std::collections::BTreeMap;
use std::{env, fs};

use nanoshade::Options;
use nanoshade::ir::Context;
use nanoshade::ir::hir::Profile;
use nanoshade_frontends::{Extension, PREDEFINED};

const HEADING: &str = "| Prefix | Profiles | Extensions |\n|---|---|---|\n";

#[test]
fn the_manual_lists_every_extension() {
    let cx = Context::new(Options::default(), &PREDEFINED);
    let mut rows = BTreeMap::<_, Vec<_>>::new();
    for extension in Extension::all() {
        let name = &cx.symbols[extension.name()];
        let (prefix, rest) = name.split_at(name.match_indices('_').nth(1).unwrap().0 + 1);
        let profiles = match [Profile::Core, Profile::Es].map(|profile| extension.is_in(profile)) {
            [true, true] => "both",
            [true, false] => "desktop",
            _ => "ES",
        };
        rows.entry((prefix, profiles)).or_default().push(rest);
    }
    let row = |((prefix, profiles), mut names): ((&str, &str), Vec<&str>)| {
        names.sort_unstable();
        format!("| `{prefix}` | {profiles} | {} |\n", names.join(", "))
    };
    let table: String = rows.into_iter().map(row).collect();

    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/glsl.md");
    let page = fs::read_to_string(path).unwrap().replace("\r\n", "\n");
    let (prose, rest) = page.split_once(HEADING).expect("the page has the table");
    let (listed, after) = rest.split_at(rest.find("\n\n").map_or(rest.len(), |end| end + 1));
    if env::var_os("BLESS").is_some() {
        fs::write(path, [prose, HEADING, &table, after].concat()).unwrap();
    } else {
        assert_eq!(listed, table);
    }
}
