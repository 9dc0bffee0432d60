//! Reads `supplement.def`, whose first lines give its syntax.

use crate::grammar::{Entry, Grammar};

/// Numbers from here on are the compiler's own, and never reach a module.
pub const FIRST_INTERNAL: u32 = 0x7000_0000;

pub fn add(grammar: &mut Grammar, text: &str) {
    let mut internal = FIRST_INTERNAL..;
    for line in text.lines().filter(|line| !line.is_empty() && !line.starts_with("//")) {
        let (row, doc) = line.split_once(" -- ").map_or((line, None), |(row, doc)| (row, Some(doc)));
        let words: Vec<_> = row.split_whitespace().collect();
        let &[kind, name, value, ref rest @ ..] = &words[..] else { panic!("supplement.def: `{line}`") };
        let value = if value == "internal" { internal.next().unwrap() } else { value.parse().expect(line) };
        let mut entry = Entry { name: name.into(), value, doc: doc.map(Into::into), ..Entry::default() };
        for &word in rest {
            match word {
                "typed" => entry.operands.insert(0, "IdResultType".into()),
                "result" => entry.operands.push("IdResult".into()),
                _ if let Some(operand) = word.strip_prefix(':') => entry.operands.push(operand.into()),
                _ if word.starts_with("SPV_") => entry.extensions.push(word.into()),
                _ => entry.capabilities.push(word.into()),
            }
        }
        let entries = match kind {
            "Op" => &mut grammar.ops,
            _ => &mut grammar.enumerations.get_mut(kind).expect(line).entries,
        };
        if kind == "Op" && !rest.iter().any(|word| word.starts_with(':')) {
            entry.operands.push("IdRef*".into());
        }
        entries.retain(|known| known.set.is_some() || known.value != value);
        entries.push(entry);
    }
    for enumeration in grammar.enumerations.values_mut() {
        enumeration.entries.sort_by_key(|entry| entry.value);
    }
}
