//! Reads `supplement.def`, whose first lines give its syntax.

use crate::grammar::{Entry, Grammar, Instruction};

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
                "result" | "typed" => {}
                _ if word.starts_with("SPV_") => entry.extensions.push(word.into()),
                _ => entry.capabilities.push(word.into()),
            }
        }
        if kind == "Op" {
            let (has_result, has_type) = (rest.contains(&"result"), rest.contains(&"typed"));
            grammar.instructions.retain(|known| known.set.is_some() || known.entry.value != value);
            grammar.instructions.push(Instruction { entry, set: None, has_result, has_type });
        } else {
            let entries = grammar.enumerants.get_mut(kind).expect(line);
            entries.retain(|known| known.value != value);
            entries.push(entry);
        }
    }
}
