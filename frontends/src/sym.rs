//! The predefined symbols: every name in `tables/`, with a constant for each of those in `tables/names/`.
#![allow(non_upper_case_globals, dead_code)]

use nanoshade_ir::Symbol;
use nanoshade_ir::symbol::Predefined;

include!(concat!(env!("OUT_DIR"), "/symbols.rs"));

/// The symbols with which a [`Context`](nanoshade_ir::Context) must start if a front end is to run in it.
pub static PREDEFINED: Predefined =
    Predefined { text: TEXT, bounds: BOUNDS, slots: &Predefined::hash_table::<SLOTS>(TEXT, BOUNDS) };

/// Whether `name` is spelt like a macro that the compiler itself defines, or like `_Pragma`.
#[inline]
pub fn may_be_builtin_macro(name: Symbol) -> bool {
    static TABLE: [bool; BOUNDS.len()] = {
        let mut table = [false; BOUNDS.len()];
        let mut number = 1;
        while number + 1 < BOUNDS.len() {
            let text = TEXT.as_bytes().split_at(BOUNDS[number] as usize).1;
            table[number] =
                matches!(text, [b'G', b'L', b'_', ..] | [b'_', b'_' | b'P', ..] | [b'V', b'U', b'L', ..]);
            number += 1;
        }
        table
    };
    TABLE.get(name.index()) == Some(&true)
}
