//! Under `GL_NV_compute_shader_derivatives`, a shader that does not group its invocations has derivatives of 0.
//!
//! ```text
//! dFdx(f())   =>   (f(), 0.0)
//! ```

use nanoshade_ir::typed::{Builder, ExprKind, Module, Steps};
use nanoshade_ir::{Context, EntryPoint, Pass, Run, Stage};

/// The pass.
pub const PASS: Pass =
    Pass::new("zero-derivatives", "Gives 0 for a derivative in ungrouped compute.", Run::Typed(run))
        .changes_meaning()
        .only_if(|options| options.stage == Some(Stage::Compute) && !options.is_hlsl());

fn run(cx: &mut Context, module: &mut Module) {
    // A library's are for the entry point that it is linked to.
    let is_grouped = module.entry_points.iter().all(EntryPoint::has_derivative_groups);
    if is_grouped || !crate::check::has_extension(cx, module, "GL_NV_compute_shader_derivatives") {
        return;
    }
    Builder::new(cx, module).rewrite_exprs(|b, expr| {
        let ExprKind::Op { op, operands } = expr.kind else { return None };
        (op.name().starts_with("DPd") || op.name().starts_with("Fwidth")).then(|| {
            let zero = b.number(expr.ty, 0.0);
            b.sequence(Steps::from_slice(&b.module[operands]), zero)
        })
    });
}
