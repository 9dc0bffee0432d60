//! What can be tested without a C compiler. `tests/` has the rest.
#![allow(unsafe_code)]

use std::ptr::null;

use nanoshade::options::Version;

use crate::compile::*;
use crate::options::*;
use crate::result::*;
use crate::text;

fn compile(source: &str, settings: Option<&Settings>) -> Box<Outcome> {
    let (start, name) = (source.as_ptr().cast(), c"a".as_ptr());
    // SAFETY: the pointers are those of live strings.
    unsafe { shaderc_compile_into_spv_assembly(None, start, source.len(), 1, name, null(), settings) }
}

fn messages(outcome: &Outcome) -> String {
    // SAFETY: the outcome outlives the pointer.
    unsafe { text::terminated(shaderc_result_get_error_message(Some(outcome))) }
}

#[test]
fn a_panic_is_a_status() {
    assert_eq!(guarded(None, |_| panic!("a planted fault")).status, Status::InternalError);
}

#[test]
fn a_senseless_value_fails_each_compile_by_name() {
    let mut settings = shaderc_compile_options_initialize();
    // SAFETY: it takes no pointer.
    unsafe { shaderc_compile_options_set_limit(Some(&mut settings), -1, 0) };
    let outcome = compile("#version 450\nvoid main() {}", Some(&settings));
    assert_eq!(outcome.status, Status::ConfigurationError);
    assert_eq!(messages(&outcome), "error: shaderc_compile_options_set_limit: -1 is no shaderc_limit\n");
}

#[test]
fn assembly_goes_back_to_the_same_instructions() {
    let source = "#version 450
        layout(binding = 0) uniform sampler2D image;
        layout(constant_id = 1) const int N = -3;
        layout(location = 0) out vec4 color;
        void main() {
            switch (int(gl_FragCoord.x)) { case -1: discard; case 2: color.x = float(sqrt(double(N + 1) * 0.1lf)); }
            color += textureLodOffset(image, vec2(0.3), 1, ivec2(2));
        }";
    let Some(Product::Text(text)) = compile(source, None).product else { panic!("it compiles") };
    let listing = |text: &str| {
        let words = nanoshade::assemble(text, Version::new(1, 0)).unwrap();
        nanoshade::disassemble(&words, nanoshade::Style::Assembly).unwrap()
    };
    let first = std::str::from_utf8(&text[..text.len() - 1]).unwrap();
    let without_ids = |text: &str| {
        text.split_whitespace().filter(|word| !word.starts_with('%')).collect::<Vec<_>>().join(" ")
    };
    assert_eq!(without_ids(&listing(first)), without_ids(first));
}
