//! Turns the SPIR-V grammar, `supplement.def` and `ops.def` into directly indexed tables.

mod grammar;
mod supplement;

use std::fmt::Write;
use std::path::Path;
use std::{env, fs};

use grammar::{Entry, Grammar};

fn main() {
    println!("cargo::rerun-if-changed=supplement.def");
    println!("cargo::rerun-if-changed=ops.def");
    let mut grammar = Grammar::from_rspirv();
    supplement::add(&mut grammar, &fs::read_to_string("supplement.def").unwrap());

    let out = env::var("OUT_DIR").unwrap();
    let properties = fs::read_to_string("ops.def").unwrap();
    fs::write(Path::new(&out).join("enumerants.rs"), enumerants(&mut grammar)).unwrap();
    fs::write(Path::new(&out).join("ops.rs"), ops(&grammar, &properties)).unwrap();
}

fn enumerants(grammar: &mut Grammar) -> String {
    let mut code = String::new();
    for (kind, entries) in &mut grammar.enumerants {
        entries.sort_by_key(|entry| entry.value);
        writeln!(code, "enumerants! {{ {kind}:").unwrap();
        for entry in entries {
            let Entry { name, value, .. } = &entry;
            writeln!(code, "{:?} {name} = {value}, {};", doc(entry), requirement(entry)).unwrap();
        }
        code += "}\n";
    }
    code
}

fn ops(grammar: &Grammar, properties: &str) -> String {
    let rules = property_rules(properties);
    for (pattern, _) in &rules {
        let is_used = grammar.instructions.iter().any(|each| matches(pattern, &each.entry.name));
        assert!(is_used, "ops.def: no op matches `{pattern}`");
    }
    let mut code = String::from("ops! {\n");
    for (index, instruction) in grammar.instructions.iter().enumerate() {
        let Entry { name, value, .. } = &instruction.entry;
        let rule = rules.iter().find(|(pattern, _)| matches(pattern, name));
        let mut flags = rule.map_or("READS WRITES CONVERGENT", |(_, flags)| flags).to_owned();
        flags.extend(instruction.has_result.then_some(" HAS_RESULT"));
        flags.extend(instruction.has_type.then_some(" HAS_TYPE"));
        let encoding = match &instruction.set {
            _ if *value >= supplement::FIRST_INTERNAL => "Encoding::Internal".to_owned(),
            Some(set) => format!("Encoding::Extended {{ set: {set:?}, number: {value} }}"),
            None => format!("Encoding::Core({value})"),
        };
        let (doc, requirement) = (doc(&instruction.entry), requirement(&instruction.entry));
        writeln!(code, "{doc:?} {name} = {index}, {encoding}, [{flags}], {requirement};").unwrap();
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

fn requirement(entry: &Entry) -> String {
    let capabilities: Vec<_> = entry.capabilities.iter().map(|name| format!("Capability::{name}")).collect();
    format!(
        "Requirement {{ capabilities: &[{}], extensions: &{:?} }}",
        capabilities.join(", "),
        entry.extensions
    )
}
