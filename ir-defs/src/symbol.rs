//! Interned names.
//!
//! The front ends' keywords and builtin names are interned at compile time, as [`Predefined`] symbols. They
//! have the lowest numbers, so one can index a table or be a `match` pattern, and start-up costs nothing.

use std::ops::Index;

use hashbrown::HashTable;

/// An interned string. The default is the empty one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Symbol(u32);

impl Symbol {
    /// The empty string, which names what has no name.
    pub const EMPTY: Symbol = Symbol(0);

    /// The symbol with this number.
    pub const fn from_index(index: usize) -> Symbol {
        Symbol(index as u32)
    }

    /// Its number. Numbers are dense, so they can index a side table.
    pub const fn index(self) -> usize {
        self.0 as usize
    }
}

/// Symbols that exist before a compile starts. The first must be the empty string.
pub struct Predefined {
    /// All the names, run together.
    pub text: &'static str,
    /// Name `n` is `text[bounds[n]..bounds[n + 1]]`.
    pub bounds: &'static [u32],
    /// The result of [`Predefined::hash_table`].
    pub slots: &'static [u16],
}

impl Predefined {
    /// No names but the empty one.
    pub const NONE: Predefined = Predefined { text: "", bounds: &[0, 0], slots: &[0] };

    /// An open-addressed table of the names' numbers. `N` is a power of two, well above their count.
    pub const fn hash_table<const N: usize>(text: &str, bounds: &[u32]) -> [u16; N] {
        assert!(N.is_power_of_two() && N >= 2 * bounds.len());
        let mut slots = [0; N];
        let mut number = 1;
        while number + 1 < bounds.len() {
            let name =
                text.as_bytes().split_at(bounds[number + 1] as usize).0.split_at(bounds[number] as usize).1;
            let mut slot = hash(name) as usize % N;
            while slots[slot] != 0 {
                slot = (slot + 1) % N;
            }
            slots[slot] = number as u16;
            number += 1;
        }
        slots
    }

    fn len(&self) -> usize {
        self.bounds.len() - 1
    }

    #[inline]
    fn find(&self, name: &str, hash: u64) -> Option<Symbol> {
        let mut slot = hash as usize;
        loop {
            match self.slots[slot & (self.slots.len() - 1)] as usize {
                0 => return name.is_empty().then_some(Symbol::EMPTY),
                number if is_at(self.text, self.bounds, number, name) => {
                    return Some(Symbol::from_index(number));
                }
                _ => slot = slot.wrapping_add(1),
            }
        }
    }
}

/// The symbols of one compile. Indexing gives a symbol's text.
pub struct Symbols {
    predefined: &'static Predefined,
    text: String,
    bounds: Vec<u32>,
    /// The hash and the position in `bounds` of each name that is not predefined.
    table: HashTable<(u64, usize)>,
}

impl Symbols {
    /// A table that starts with these names.
    pub fn new(predefined: &'static Predefined) -> Symbols {
        let mut bounds = Vec::with_capacity(128);
        bounds.push(0);
        Symbols { predefined, text: String::with_capacity(1000), bounds, table: HashTable::with_capacity(56) }
    }

    /// The symbol for `name`.
    pub fn intern(&mut self, name: &str) -> Symbol {
        let hash = hash(name.as_bytes());
        if let Some(symbol) = self.predefined.find(name, hash) {
            return symbol;
        }
        let is_same = |&(_, position): &(u64, usize)| is_at(&self.text, &self.bounds, position, name);
        let position = match self.table.find(hash, is_same) {
            Some(&(_, position)) => position,
            None => {
                let position = self.bounds.len() - 1;
                self.text.push_str(name);
                self.bounds.push(self.text.len() as u32);
                self.table.insert_unique(hash, (hash, position), |&(hash, _)| hash);
                position
            }
        };
        Symbol::from_index(self.predefined.len() + position)
    }

    /// One more than the highest [`Symbol::index`] so far.
    pub fn count(&self) -> usize {
        self.predefined.len() + self.bounds.len() - 1
    }
}

impl Index<Symbol> for Symbols {
    type Output = str;

    #[inline]
    fn index(&self, symbol: Symbol) -> &str {
        let (text, bounds, position) = match symbol.index().checked_sub(self.predefined.len()) {
            Some(position) => (self.text.as_str(), self.bounds.as_slice(), position),
            None => (self.predefined.text, self.predefined.bounds, symbol.index()),
        };
        &text[bounds[position] as usize..bounds[position + 1] as usize]
    }
}

#[inline(always)]
fn is_at(text: &str, bounds: &[u32], position: usize, name: &str) -> bool {
    let (known, name) =
        (&text.as_bytes()[bounds[position] as usize..bounds[position + 1] as usize], name.as_bytes());
    // Most names are short, and comparing them as numbers saves a call.
    known.len() == name.len() && if name.len() <= 8 { pack(known) == pack(name) } else { known == name }
}

/// Up to eight bytes as a number, by reads that may overlap. Different strings of one length differ in it.
#[inline(always)]
const fn pack(bytes: &[u8]) -> u64 {
    match (bytes.first_chunk(), bytes.last_chunk(), bytes) {
        (Some(first), Some(last), _) => {
            u32::from_le_bytes(*first) as u64 | (u32::from_le_bytes(*last) as u64) << 32
        }
        (_, _, []) => 0,
        _ => bytes[0] as u64 | (bytes[bytes.len() / 2] as u64) << 8 | (bytes[bytes.len() - 1] as u64) << 16,
    }
}

/// A multiplicative hash. No library's will do, since the predefined table is built by `const` code.
#[inline]
const fn hash(mut bytes: &[u8]) -> u64 {
    const MULTIPLIER: u64 = 0x9e37_79b9_7f4a_7c15;
    let mut state = (bytes.len() as u64).wrapping_mul(MULTIPLIER);
    while let Some((word, rest)) = bytes.split_first_chunk() {
        state = (state ^ u64::from_le_bytes(*word)).wrapping_mul(MULTIPLIER).rotate_left(29);
        bytes = rest;
    }
    let state = (state ^ pack(bytes)).wrapping_mul(MULTIPLIER);
    state ^ (state >> 32)
}

#[cfg(test)]
mod tests {
    use super::*;

    const TEXT: &str = "iffloat";
    const BOUNDS: &[u32] = &[0, 0, 2, 7];
    static KEYWORDS: Predefined =
        Predefined { text: TEXT, bounds: BOUNDS, slots: &Predefined::hash_table::<8>(TEXT, BOUNDS) };

    #[test]
    fn predefined_names_keep_their_numbers_and_others_follow() {
        let mut symbols = Symbols::new(&KEYWORDS);
        let names = ["", "if", "float", "a_rather_long_name", "x"];
        for _ in 0..2 {
            for (number, name) in names.into_iter().enumerate() {
                let symbol = symbols.intern(name);
                assert_eq!((symbol.index(), &symbols[symbol]), (number, name));
            }
        }
    }
}
