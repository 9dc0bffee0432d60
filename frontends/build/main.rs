//! Compiles the text tables in `tables/` to static arrays, so that they cost nothing at start-up.

mod extensions;
mod names;
mod table;

use std::path::Path;
use std::{env, fs};

use names::Names;

fn main() {
    println!("cargo::rerun-if-changed=tables");
    let out = env::var("OUT_DIR").unwrap();
    let write = |name: &str, code: String| fs::write(Path::new(&out).join(name), code).unwrap();

    let mut names = Names::new();
    write("extensions.rs", extensions::generate(&mut names));
    write("symbols.rs", names.generate());
}
