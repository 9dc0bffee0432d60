//! The front ends: source text to the typed tree.

mod check;
mod extension;
mod gate;
mod glsl;
mod hlsl;
mod parse;
mod preprocess;
mod sym;
mod table;

use nanoshade_ir::options::Language;
use nanoshade_ir::{Context, Forms, Pass, Run, Span, hir, typed};

pub use extension::Extension;
pub use glsl::listing::{BuiltinFunction, glsl_functions};
pub use parse::PARSE;
pub use preprocess::{PREPROCESS, glsl_version, stage_named};
pub use sym::PREDEFINED;

/// The checker.
pub const CHECK: Pass =
    Pass::new("check", "Resolves names, types expressions and evaluates constants.", Run::Check(check))
        .introduces(Forms::TYPED);

fn check(cx: &mut Context, hir: hir::Module) -> typed::Module {
    match cx.options.language {
        Language::Glsl if cfg!(feature = "glsl") => glsl::check(cx, &hir),
        Language::Hlsl if cfg!(feature = "hlsl") => hlsl::check(cx, &hir),
        _ => left_out(cx),
    }
}

/// Refuses a language whose feature is off. Nothing then calls its front end, so the linker drops that.
fn left_out<Module: Default>(cx: &mut Context) -> Module {
    let feature = if cx.options.is_hlsl() { "hlsl" } else { "glsl" };
    cx.diagnostics.give_up(Span::NONE, format!("nanoshade was built without its `{feature}` feature"));
    Module::default()
}
