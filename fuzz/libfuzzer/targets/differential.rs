//! The programs that any choices make have every property.
#![no_main]

use nanoshade::Pipeline;
use nanoshade_fuzz::properties::{of_shader, of_ssa};

libfuzzer_sys::fuzz_target!(|choices: &[u8]| {
    let pipeline = Pipeline::default();
    of_shader(&pipeline, choices)
        .and_then(|_| of_ssa(&pipeline, choices))
        .unwrap_or_else(|report| panic!("{report}"));
});
