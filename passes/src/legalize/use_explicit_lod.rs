//! In a stage that has no derivatives, samples the base level.
//!
//! ```text
//! ImageSampleImplicitLod s p   =>   ImageSampleExplicitLod s p Lod 0.0
//! ```

use nanoshade_ir::spv::ImageOperands;
use nanoshade_ir::typed::{Builder, Expr, ExprId, ExprKind, Module};
use nanoshade_ir::{Context, Forms, Op, Pass, Properties, Run, Stage, Type};

/// The pass.
pub const PASS: Pass =
    Pass::new("use-explicit-lod", "Samples level 0 in stages without derivatives.", Run::Typed(run))
        .triggered_by(Forms::ImplicitLod);

fn run(cx: &mut Context, module: &mut Module) {
    if !may_have_derivatives(cx, module) {
        Builder::new(cx, module).rewrite_exprs_where(is_implicit, make_explicit);
    }
}

fn may_have_derivatives(cx: &Context, module: &Module) -> bool {
    if module.entry_points.is_empty() {
        // The entry point that a library is linked to will say whether there are groups.
        let mut extensions = module.metadata.source_extensions.iter().map(|&name| &cx.symbols[name]);
        return cx.options.stage.is_none_or(|stage| stage == Stage::Fragment)
            || extensions.any(|name| name.ends_with("_compute_shader_derivatives"));
    }
    module.entry_points.iter().any(|entry| entry.stage == Stage::Fragment || entry.has_derivative_groups())
}

fn is_implicit(_: &Module, kind: &ExprKind) -> bool {
    matches!(kind, ExprKind::Op { op, .. } if op.is(Properties::IMPLICIT_LOD))
}

fn make_explicit(b: &mut Builder, expr: Expr) -> Option<ExprId> {
    let ExprKind::Op { op, operands } = expr.kind else { return None };
    let explicit = Op::from_name(&op.name().replace("Implicit", "Explicit"))?;
    let mut operands = b.module[operands].to_vec();
    let mask_of = |(at, &operand): (usize, &ExprId)| Some((at, b.module.as_const(operand)?.as_literal()?));
    let (at, mask) = operands.iter().enumerate().find_map(mask_of).unwrap_or((operands.len(), 0));
    // A bias, added to a level of 0, is the level.
    let least = (mask & ImageOperands::MinLod.0 != 0).then(|| operands.pop()).flatten();
    let bias = (mask & ImageOperands::Bias.0 != 0).then(|| operands.remove(at + 1));
    let level = match (bias, least) {
        (Some(bias), Some(least)) => b.op(Op::FMax, b.ty(bias), &[bias, least]),
        (bias, least) => bias.or(least).unwrap_or_else(|| b.number(Type::F32, 0.0)),
    };
    let mask = b.literal(mask & !(ImageOperands::MinLod.0 | ImageOperands::Bias.0) | ImageOperands::Lod.0);
    operands.splice(at..operands.len().min(at + 1), [mask, level]);
    Some(b.op(explicit, expr.ty, &operands))
}
