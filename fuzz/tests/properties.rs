//! A seeded sample of each property.

use nanoshade::Compiler;
use nanoshade::options::Language;
use nanoshade_fuzz::{for_choices, generate};

#[test]
fn generated_shaders_compile_with_the_verifier_on() {
    let compiles = |choices: &[u8]| {
        let shader = generate::shader(choices, Language::Glsl);
        let mut compiler = Compiler { verifies_each: true, ..Compiler::default() };
        let compilation = compiler.compile(shader.file.clone(), shader.options);
        let error = compilation.messages().next().map(|message| compilation.render(message, false));
        error.map_or(Ok(()), |error| Err(format!("{error}\n{}", shader.file.text)))
    };
    for_choices(1, 100, compiles).unwrap_or_else(|fault| panic!("{fault}"));
}
