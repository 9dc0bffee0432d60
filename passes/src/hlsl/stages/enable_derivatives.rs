//! Groups the threads of a compute, mesh or amplification shader into quads, if it takes derivatives.
//!
//! ```text
//! [numthreads(8, 8, 1)]    ddx(v)   =>   DerivativeGroupQuadsKHR
//! [numthreads(32, 1, 1)]   ddx(v)   =>   DerivativeGroupLinearKHR
//! ```
//!
//! Before Shader Model 6.6 `Sample` does not count, and reads the base level.

use nanoshade_ir::options::Version;
use nanoshade_ir::spv::ExecutionMode;
use nanoshade_ir::typed::{ExprKind, Module, Node};
use nanoshade_ir::{Context, Op, Operand, Pass, Properties, Run};

use crate::interface::liveness;

/// The pass.
pub const PASS: Pass =
    super::pass("enable-derivatives", "Lets a compute shader take derivatives.", Run::Typed(run));

pub(super) fn takes_derivatives(op: Op) -> bool {
    (Op::DPdx..=Op::FwidthCoarse).contains(&op) || op == Op::ImageQueryLod || op.is(Properties::IMPLICIT_LOD)
}

fn run(cx: &mut Context, module: &mut Module) {
    let samples_count = cx.options.hlsl.shader_model >= Version::new(6, 6);
    let counts = |kind| matches!(kind, ExprKind::Op { op, .. } if takes_derivatives(op) && (samples_count || !op.is(Properties::IMPLICIT_LOD)));
    for index in 0..module.entry_points.len() {
        let (entry_point, mut is_needed) = (&module.entry_points[index], false);
        let mode = match entry_point.modes.get(ExecutionMode::LocalSize) {
            Some(&[Operand::Number(x), Operand::Number(y), _]) if x % 2 == 0 && y % 2 == 0 => {
                ExecutionMode::DerivativeGroupQuadsKHR
            }
            Some(&[Operand::Number(x), ..]) if x % 4 == 0 => ExecutionMode::DerivativeGroupLinearKHR,
            _ => continue,
        };
        if module.exprs.values().any(|expr| counts(expr.kind)) {
            liveness::visit(cx, module, [entry_point.function], |node| {
                is_needed |= matches!(node, Node::Expr(id) if counts(module[id].kind))
            });
        }
        if is_needed {
            module.entry_points[index].modes.add(mode);
            let vendors = "SPV_NV_compute_shader_derivatives";
            module
                .metadata
                .extensions
                .extend(cx.options.hlsl.names(vendors).then(|| cx.symbols.intern(vendors)));
        }
    }
}
