//! Numbers every name that a table mentions, and generates the predefined symbols.

use std::collections::{BTreeSet, HashMap};
use std::fmt::Write;

use crate::table;

pub struct Names {
    numbers: HashMap<String, usize>,
    text: String,
    bounds: Vec<usize>,
    /// Those that get a constant in `sym`.
    constants: BTreeSet<String>,
}

impl Names {
    pub fn new() -> Names {
        let mut names = Names {
            numbers: HashMap::new(),
            text: String::new(),
            bounds: vec![0],
            constants: BTreeSet::new(),
        };
        names.number("");
        for name in table::rows("names").iter().flat_map(|row| row.text.split_whitespace()) {
            names.constant(name);
        }
        names
    }

    /// Like [`Names::number`], and gives the name a constant.
    pub fn constant(&mut self, name: &str) -> usize {
        self.constants.insert(name.to_owned());
        self.number(name)
    }

    /// The index of the name's symbol.
    pub fn number(&mut self, name: &str) -> usize {
        *self.numbers.entry(name.to_owned()).or_insert_with(|| {
            self.text += name;
            self.bounds.push(self.text.len());
            self.bounds.len() - 2
        })
    }

    pub fn generate(&self) -> String {
        let mut code =
            format!("const TEXT: &str = {:?};\nconst BOUNDS: &[u32] = &{:?};\n", self.text, self.bounds);
        writeln!(code, "const SLOTS: usize = {};", (3 * self.bounds.len()).next_power_of_two()).unwrap();
        for name in &self.constants {
            let is_identifier =
                name.chars().all(|character| character == '_' || character.is_ascii_alphanumeric());
            if is_identifier && !name.starts_with(|first: char| first.is_ascii_digit()) {
                writeln!(code, "pub const r#{name}: Symbol = Symbol::from_index({});", self.numbers[name])
                    .unwrap();
            }
        }
        code
    }
}
