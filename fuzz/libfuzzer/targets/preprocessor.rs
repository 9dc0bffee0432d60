//! Any text gets tokens or an ordinary error, in both languages.
#![no_main]

use nanoshade::Pipeline;
use nanoshade::ir::Level;
use nanoshade::options::Language;
use nanoshade_fuzz::properties::of_any_source;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    for language in [Language::Glsl, Language::Hlsl] {
        of_any_source(Pipeline::default().up_to(Level::Tokens), bytes, language).unwrap();
    }
});
