//! Any text gets a module or an ordinary error as HLSL.
#![no_main]

use nanoshade::Pipeline;
use nanoshade::options::Language;
use nanoshade_fuzz::properties::of_any_source;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| of_any_source(Pipeline::default(), bytes, Language::Hlsl).unwrap());
