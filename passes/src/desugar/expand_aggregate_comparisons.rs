//! Compares matrices, arrays and structs part by part.
//!
//! ```text
//! a == b   =>   let x = a; let y = b; (x.count == y.count) & all(x.color == y.color)
//! ```
//!
//! Values have no layout yet, so it makes no difference that `a` is under `std140` and `b` under `std430`.

use nanoshade_ir::typed::{Builder, ExprKind, Module};
use nanoshade_ir::{Context, Forms, Pass, Run};

/// The pass.
pub const PASS: Pass = Pass::new(
    "expand-aggregate-comparisons",
    "Compares matrices, arrays and structs part by part.",
    Run::Typed(run),
)
.removes(Forms::AggregateCompare);

fn run(cx: &mut Context, module: &mut Module) {
    Builder::new(cx, module).rewrite_exprs(|b, expr| match expr.kind {
        ExprKind::Equal { left, right, negated } => Some(b.equal(left, right, negated)),
        _ => None,
    });
}
