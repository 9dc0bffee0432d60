//! Where the options ask for it, makes `min`, `max` and `clamp` give the operand that is not NaN.
//!
//! ```text
//! FMin a b   =>   NMin a b
//! ```

use nanoshade_ir::typed::{ExprKind, Module};
use nanoshade_ir::{Context, Op, Pass, Run};

/// The pass.
pub const PASS: Pass =
    Pass::new("prefer-numbers", "Makes `min`, `max` and `clamp` pass over NaN.", Run::Typed(run))
        .changes_meaning()
        .only_if(|options| options.nan_clamp);

const OPS: [(Op, Op); 3] = [(Op::FMin, Op::NMin), (Op::FMax, Op::NMax), (Op::FClamp, Op::NClamp)];

fn run(_: &mut Context, module: &mut Module) {
    for expr in module.exprs.values_mut() {
        if let ExprKind::Op { op, .. } = &mut expr.kind
            && let Some(&(_, successor)) = OPS.iter().find(|(plain, _)| plain == op)
        {
            *op = successor;
        }
    }
}
