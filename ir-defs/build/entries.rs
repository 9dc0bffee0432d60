//! Writes the tables of `src/grammar.rs`. An entry refers to what it shares with others by index, which takes a
//! third of the room that pointers would.

use crate::grammar::{Entry, Grammar};
use crate::supplement::FIRST_INTERNAL;

#[derive(Default)]
struct Shared {
    names: String,
    sets: Distinct,
    operands: Distinct,
    requirements: Distinct,
}

/// An array of Rust expressions, each of which stands only once.
#[derive(Default)]
struct Distinct(Vec<String>);

impl Distinct {
    fn index_of(&mut self, item: String) -> usize {
        self.0.iter().position(|known| *known == item).unwrap_or_else(|| {
            self.0.push(item);
            self.0.len() - 1
        })
    }
}

pub fn generate(grammar: &Grammar) -> String {
    let mut shared = Shared::default();
    let instructions = shared.entries(grammar, grammar.ops.iter().chain(&grammar.other_instructions));
    let enumerations = grammar.enumerations.iter().map(|(name, enumeration)| {
        let (is_mask, entries) = (enumeration.is_mask, shared.entries(grammar, &enumeration.entries));
        format!("Table {{ name: {name:?}, is_mask: {is_mask}, entries: &[{entries}] }},\n")
    });
    let enumerations: String = enumerations.collect();
    let [sets, operands, requirements] =
        [shared.sets, shared.operands, shared.requirements].map(|items| items.0.join(",\n"));
    format!(
        "const FIRST_INTERNAL: u32 = {FIRST_INTERNAL};
static NAMES: &str = {:?};
static SETS: &[&str] = &[{sets}];
static OPERANDS: &[&[Operand]] = &[{operands}];
static REQUIREMENTS: &[Requirement] = &[{requirements}];
pub(crate) static INSTRUCTIONS: &[Entry] = &[{instructions}];
static ENUMERATIONS: &[Table] = &[{enumerations}];
",
        shared.names
    )
}

impl Shared {
    fn entries<'a>(&mut self, grammar: &Grammar, entries: impl IntoIterator<Item = &'a Entry>) -> String {
        entries.into_iter().map(|entry| self.entry(grammar, entry)).collect()
    }

    fn entry(&mut self, grammar: &Grammar, entry: &Entry) -> String {
        let Entry { name, value, extensions, .. } = entry;
        let (name_start, name_length) = (self.names.len(), name.len());
        self.names += name;
        let set = self.sets.index_of(format!("{:?}", entry.set.unwrap_or_default()));
        let operands: String = entry.operands.iter().map(|each| operand(grammar, each)).collect();
        let operands = self.operands.index_of(format!("&[{operands}]"));
        let capabilities: String =
            entry.capabilities.iter().map(|name| format!("Capability::{name},")).collect();
        let requirement =
            format!("Requirement {{ capabilities: &[{capabilities}], extensions: &{extensions:?} }}");
        let requirement = self.requirements.index_of(requirement);
        format!(
            "Entry {{ number: {value}, name_start: {name_start}, name_length: {name_length}, set: {set}, \
             operands: {operands}, requirement: {requirement} }},\n"
        )
    }
}

fn operand(grammar: &Grammar, text: &str) -> String {
    let (kind, count) = match text.split_at(text.len() - 1) {
        (kind, "?") => (kind, "Optional"),
        (kind, "*") => (kind, "Many"),
        _ => (text, "One"),
    };
    let kind = match grammar.enumerations.keys().position(|&name| name == kind) {
        Some(index) => format!("Enumerant(Enumeration({index}))"),
        None if ["IdScope", "IdMemorySemantics"].contains(&kind) => "IdRef".into(),
        None if ["Id", "Literal", "Pair"].iter().any(|prefix| kind.starts_with(prefix)) => kind.into(),
        None => "Unlisted".into(),
    };
    format!("Operand {{ kind: Kind::{kind}, count: Count::{count} }},")
}
