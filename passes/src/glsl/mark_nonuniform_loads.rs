//! Moves `nonuniformEXT` from a variable to each value that is read from it.
//!
//! ```text
//! nonuniformEXT in int i; textures[i]   =>   in int i; textures[nonuniformEXT(i)]
//! ```

use nanoshade_ir::spv::Decoration;
use nanoshade_ir::typed::{Builder, ExprKind, Module};
use nanoshade_ir::{Context, Forms, Op, Pass, Run};

/// The pass.
pub const PASS: Pass =
    Pass::new("mark-nonuniform-loads", "Marks what is read from `nonuniformEXT` variables.", Run::Typed(run))
        .removes(Forms::NonUniformVariable);

fn run(cx: &mut Context, module: &mut Module) {
    Builder::new(cx, module).rewrite_exprs(|b, expr| {
        let decorations = match expr.kind {
            ExprKind::Load { place } => &b.module[b.module.root_variable(place)?].decorations,
            ExprKind::Call { function, .. } => &b.module[function].decorations,
            _ => return None,
        };
        decorations.get(Decoration::NonUniform)?;
        let value = b.expr(expr.kind, expr.ty);
        Some(b.op(Op::NonUniform, expr.ty, &[value]))
    });
    module
        .variables
        .values_mut()
        .for_each(|variable| _ = variable.decorations.remove(Decoration::NonUniform));
    module
        .functions
        .values_mut()
        .for_each(|function| _ = function.decorations.remove(Decoration::NonUniform));
}
