//! The predefined symbols: every name in `tables/`, with a constant for each of those in `tables/names/`.
#![allow(non_upper_case_globals, dead_code)]

use nanoshade_ir::Symbol;
use nanoshade_ir::symbol::Predefined;

include!(concat!(env!("OUT_DIR"), "/symbols.rs"));

/// The symbols with which a [`Context`](nanoshade_ir::Context) must start if a front end is to run in it.
pub static PREDEFINED: Predefined =
    Predefined { text: TEXT, bounds: BOUNDS, slots: &Predefined::hash_table::<SLOTS>(TEXT, BOUNDS) };
