//! Holds a GLSL shader to the limits of the implementation (GLSL 4.60, 7.3), which options can change.
//!
//! ```text
//! out float gl_ClipDistance[9];   =>   error: the number of clip distances comes to 9, which is above `MaxClipDistances`, 8
//! ```

use nanoshade_ir::spv::{BuiltIn, Decoration, StorageClass};
use nanoshade_ir::typed::Module;
use nanoshade_ir::{Context, Pass, Run, Span, Stage, Variable, layout};

/// The pass.
pub const PASS: Pass =
    Pass::new("check-limits", "Holds a GLSL shader to the implementation's limits.", Run::Typed(run))
        .only_if(|options| !options.is_hlsl());

fn run(cx: &mut Context, module: &mut Module) {
    // A builtin that is redeclared and never used is not among the globals.
    for variable in module.variables.values().filter(|variable| variable.class != StorageClass::Function) {
        check_global(cx, variable);
    }
}

fn check_global(cx: &mut Context, global: &Variable) {
    let (span, count) =
        (global.span, cx.types.as_array(global.ty).and(cx.part_count(global.ty)).unwrap_or(1));
    let number = |decoration| global.decorations.number(decoration);
    match (global.builtin(), global.class) {
        (Some(BuiltIn::ClipDistance), _) => {
            at_most(cx, span, "the number of clip distances", count, "MaxClipDistances", 8)
        }
        (Some(BuiltIn::CullDistance), _) => {
            at_most(cx, span, "the number of cull distances", count, "MaxCullDistances", 8)
        }
        (_, StorageClass::AtomicCounter)
            if let Some(binding) = number(Decoration::Binding).filter(|_| !cx.options.targets_spirv) =>
        {
            at_most(cx, span, "the number of counter bindings", binding + 1, "MaxAtomicCounterBindings", 1);
        }
        (_, StorageClass::Output) if let Some(buffer) = number(Decoration::XfbBuffer) => {
            at_most(
                cx,
                span,
                "the number of transform feedback buffers",
                buffer + 1,
                "MaxTransformFeedbackBuffers",
                4,
            );
        }
        (None, StorageClass::Output)
            if cx.options.stage == Some(Stage::Fragment)
                && let Some(location) = number(Decoration::Location) =>
        {
            let end = location.saturating_add(layout::locations(cx, global.ty));
            at_most(cx, span, "the number of draw buffers", end, "MaxDrawBuffers", 32);
        }
        _ => {}
    }
}

fn at_most(cx: &mut Context, span: Span, what: &str, value: u32, limit: &str, default: i64) {
    let most = cx.options.limit(limit, default);
    if i64::from(value) > most {
        cx.error(span, format!("{what} comes to {value}, which is above `{limit}`, {most}"));
    }
}
