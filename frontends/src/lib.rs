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

use nanoshade_ir::{Context, Forms, Pass, Run, hir, typed};

pub use extension::Extension;
pub use parse::PARSE;
pub use preprocess::{PREPROCESS, glsl_version, stage_named};
pub use sym::PREDEFINED;

/// The checker.
pub const CHECK: Pass =
    Pass::new("check", "Resolves names, types expressions and evaluates constants.", Run::Check(check))
        .introduces(Forms::all());

fn check(cx: &mut Context, hir: hir::Module) -> typed::Module {
    if cx.options.is_hlsl() { hlsl::check(cx, &hir) } else { glsl::check(cx, &hir) }
}
