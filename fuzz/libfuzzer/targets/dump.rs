//! Any text is read and verified as a dump, or gets an ordinary error.
#![no_main]

use nanoshade_fuzz::properties::of_any_dump;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| of_any_dump(bytes).unwrap());
