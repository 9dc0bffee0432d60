//! SPIR-V 1.6 deprecates `OpKill`, and has an op for what each language means by `discard`.
//!
//! ```text
//! Kill   =>   TerminateInvocation         in GLSL
//! Kill   =>   DemoteToHelperInvocation    in HLSL, where derivatives still work afterwards
//! ```
//!
//! This works on the typed tree, which still has the code that follows.

use nanoshade_ir::options::Version;
use nanoshade_ir::typed::{ExprKind, Module};
use nanoshade_ir::{Context, Op, Pass, Run};

/// The pass.
pub const PASS: Pass = Pass::new("replace-kill", "Gives `discard` its SPIR-V 1.6 meaning.", Run::Typed(run))
    .only_if(|options| options.spirv >= Version::new(1, 6));

fn run(cx: &mut Context, module: &mut Module) {
    let successor = if cx.options.is_hlsl() { Op::DemoteToHelperInvocation } else { Op::TerminateInvocation };
    for expr in module.exprs.values_mut() {
        if let ExprKind::Op { op: op @ Op::Kill, .. } = &mut expr.kind {
            *op = successor;
        }
    }
}
