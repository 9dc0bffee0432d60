//! Turns the SPIR-V grammar, `supplement.def` and `ops.def` into directly indexed tables.

mod entries;
mod grammar;
mod supplement;

use std::fmt::Write;
use std::path::Path;
use std::{env, fs};

use grammar::{Entry, Grammar};

/// The enumerations that get a Rust type in `spv`.
const TYPED: &str = "BuiltIn Capability Decoration Dim ExecutionMode ExecutionModel FPEncoding FunctionControl \
    GroupOperation ImageFormat ImageOperands LoopControl MemoryAccess MemorySemantics Scope SelectionControl StorageClass";

fn main() {
    println!("cargo::rerun-if-changed=supplement.def");
    println!("cargo::rerun-if-changed=ops.def");
    let mut grammar = Grammar::from_rspirv();
    supplement::add(&mut grammar, &fs::read_to_string("supplement.def").unwrap());

    let out = env::var("OUT_DIR").unwrap();
    let properties = fs::read_to_string("ops.def").unwrap();
    fs::write(Path::new(&out).join("enumerants.rs"), enumerants(&grammar)).unwrap();
    fs::write(Path::new(&out).join("entries.rs"), entries::generate(&grammar)).unwrap();
    fs::write(Path::new(&out).join("ops.rs"), ops(&grammar, &properties)).unwrap();
}

fn enumerants(grammar: &Grammar) -> String {
    let mut code = String::new();
    for kind in TYPED.split(' ') {
        let index = grammar.enumerations.keys().position(|&name| name == kind).expect(kind);
        writeln!(code, "enumerants! {{ {kind} = {index}:").unwrap();
        for entry in &grammar.enumerations[kind].entries {
            writeln!(code, "{:?} {} = {};", doc(entry), entry.name, entry.value).unwrap();
        }
        code += "}\n";
    }
    code
}

fn ops(grammar: &Grammar, properties: &str) -> String {
    let rules = property_rules(properties);
    for (pattern, _) in &rules {
        let is_used = grammar.ops.iter().any(|op| matches(pattern, &op.name));
        assert!(is_used, "ops.def: no op matches `{pattern}`");
    }
    let mut code = String::from("ops! {\n");
    for (index, op) in grammar.ops.iter().enumerate() {
        let rule = rules.iter().find(|(pattern, _)| matches(pattern, &op.name));
        let mut flags = rule.map_or("READS WRITES CONVERGENT", |(_, flags)| flags).to_owned();
        let has = |kind| op.set.is_some() || op.operands.iter().any(|operand| operand == kind);
        flags.extend(has("IdResult").then_some(" HAS_RESULT"));
        flags.extend(has("IdResultType").then_some(" HAS_TYPE"));
        writeln!(code, "{:?} {} = {index}, [{flags}];", doc(op), op.name).unwrap();
    }
    code + "}\n"
}

/// Each name pattern of `ops.def` with the flags of the heading above it.
fn property_rules(text: &str) -> Vec<(&str, String)> {
    let mut flags = String::new();
    let mut rules = Vec::new();
    for line in text.lines().filter(|line| !line.starts_with("//")) {
        match line.strip_prefix('[').and_then(|line| line.strip_suffix(']')) {
            Some(heading) => flags = heading.replace("pure", "").to_uppercase(),
            None => rules.extend(line.split_whitespace().map(|pattern| (pattern, flags.clone()))),
        }
    }
    rules
}

fn matches(pattern: &str, name: &str) -> bool {
    match pattern.split_once('*') {
        Some((start, end)) => name.starts_with(start) && name.ends_with(end),
        None => pattern == name,
    }
}

fn doc(entry: &Entry) -> String {
    entry.doc.clone().unwrap_or_else(|| format!("SPIR-V's `{}`.", entry.name))
}
