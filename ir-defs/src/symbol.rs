//! Interned names.
//!
//! The front ends' keywords and builtin names are interned at compile time, as [`Predefined`] symbols. They
//! have the lowest numbers, so one can index a table or be a `match` pattern, and start-up costs nothing.

use std::ops::{Index, Range};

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
            let mut slot = Key::of(name).hash() as usize % N;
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

    fn find(&self, name: &[u8], key: Key) -> Option<Symbol> {
        let mut slot = key.hash() as usize;
        loop {
            match self.slots[slot & (self.slots.len() - 1)] as usize {
                0 => return name.is_empty().then_some(Symbol::EMPTY),
                number if self.text.as_bytes()[extent(self.bounds, number)] == *name => {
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
    /// Each name that has been interned, predefined or not.
    table: HashTable<(Key, Symbol)>,
}

impl Symbols {
    /// A table that starts with these names.
    pub fn new(predefined: &'static Predefined) -> Symbols {
        let mut bounds = Vec::with_capacity(128);
        bounds.push(0);
        Symbols {
            predefined,
            text: String::with_capacity(1000),
            bounds,
            table: HashTable::with_capacity(112),
        }
    }

    /// Makes room for the new names that so many bytes of source are likely to have.
    pub fn reserve_for(&mut self, source_bytes: usize) {
        self.table.reserve((source_bytes / 60).min(1 << 12), |(key, _)| key.hash());
    }

    /// The symbol for `name`.
    pub fn intern(&mut self, name: &str) -> Symbol {
        let key = Key::of(name.as_bytes());
        let is_same = |&(known, symbol): &(Key, Symbol)| {
            known == key && (name.len() <= Key::WHOLE || self.bytes(symbol) == name.as_bytes())
        };
        match self.table.find(key.hash(), is_same) {
            Some(&(_, symbol)) => symbol,
            None => self.add(key, name),
        }
    }

    /// The symbol for `text[part]`. It is quicker to read a name along with what follows it.
    #[inline(always)]
    pub fn intern_part(&mut self, text: &str, part: Range<usize>) -> Symbol {
        let length = part.end - part.start;
        let (Some(bytes), ..=Key::WHOLE) = (text.as_bytes()[part.start..].first_chunk(), length) else {
            return self.intern(&text[part]);
        };
        let key = Key::of_short(*bytes, length);
        match self.table.find(key.hash(), |&(known, _)| known == key) {
            Some(&(_, symbol)) => symbol,
            None => self.add(key, &text[part]),
        }
    }

    #[inline(never)]
    fn add(&mut self, key: Key, name: &str) -> Symbol {
        let symbol = self.predefined.find(name.as_bytes(), key).unwrap_or_else(|| {
            self.text.push_str(name);
            self.bounds.push(self.text.len() as u32);
            Symbol::from_index(self.count() - 1)
        });
        self.table.insert_unique(key.hash(), (key, symbol), |(key, _)| key.hash());
        symbol
    }

    /// Its text, which is quicker to get as bytes.
    #[inline]
    pub fn bytes(&self, symbol: Symbol) -> &[u8] {
        let (text, extent) = self.locate(symbol);
        &text.as_bytes()[extent]
    }

    #[inline]
    fn locate(&self, symbol: Symbol) -> (&str, Range<usize>) {
        match symbol.index().checked_sub(self.predefined.len()) {
            Some(position) => (&self.text, extent(&self.bounds, position)),
            None => (self.predefined.text, extent(self.predefined.bounds, symbol.index())),
        }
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
        let (text, extent) = self.locate(symbol);
        &text[extent]
    }
}

#[inline]
fn extent(bounds: &[u32], position: usize) -> Range<usize> {
    bounds[position] as usize..bounds[position + 1] as usize
}

/// A short name itself, or a digest of a long one, with its length in the last byte.
#[derive(Clone, Copy, PartialEq)]
struct Key(u64, u64);

impl Key {
    /// The length up to which equal keys mean equal names.
    const WHOLE: usize = 15;

    /// The key of the first `length` of these bytes.
    #[inline(always)]
    const fn of_short(bytes: [u8; 16], length: usize) -> Key {
        static MASKS: [u128; 16] = {
            let (mut masks, mut length) = ([0; 16], 0);
            while length < 16 {
                masks[length] = (1 << (8 * length)) - 1;
                length += 1;
            }
            masks
        };
        let bits = u128::from_le_bytes(bytes) & MASKS[length];
        Key(bits as u64, (bits >> 64) as u64 | (length as u64) << 56)
    }

    const fn of(name: &[u8]) -> Key {
        let Some(last) = name.last_chunk() else {
            let mut bytes = [0; 16];
            bytes.split_at_mut(name.len()).0.copy_from_slice(name);
            return Key::of_short(bytes, name.len());
        };
        let (mut digest, mut rest) = (Key::mix(name.len() as u64, last), name);
        while let Some((chunk, after @ [_, ..])) = rest.split_first_chunk() {
            (digest, rest) = (Key::mix(digest, chunk), after);
        }
        Key(digest, u64::MAX)
    }

    const fn mix(digest: u64, bytes: &[u8; 16]) -> u64 {
        let bits = u128::from_le_bytes(*bytes);
        Key(bits as u64 ^ digest, (bits >> 64) as u64).hash()
    }

    /// A folded product. No library's hash will do, since the predefined table is built by `const` code.
    #[inline(always)]
    const fn hash(self) -> u64 {
        let product = (self.0 ^ 0x9e37_79b9_7f4a_7c15) as u128 * (self.1 ^ 0xc2b2_ae3d_27d4_eb4f) as u128;
        product as u64 ^ (product >> 64) as u64
    }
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
                let text = format!("({name}) and more than a key holds");
                assert_eq!(symbols.intern_part(&text, 1..1 + name.len()), symbol);
            }
        }
    }
}
