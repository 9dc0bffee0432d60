//! Spells out `+=`, `++` and their like, evaluating the target's indices once.
//!
//! ```text
//! a[f()] += x   =>   let i = f(); let v = x; a[i] = a[i] + v
//! n++           =>   let old = n; n = old + 1; old
//! ```

use nanoshade_ir::typed::{Builder, Expr, ExprId, ExprKind, Module, Steps};
use nanoshade_ir::{Context, Forms, Pass, Run};

/// The pass.
pub const PASS: Pass = Pass::new(
    "expand-compound-assignments",
    "Turns `a += b` and `a++` into plain assignments.",
    Run::Typed(run),
)
.removes(Forms::CompoundAssign);

fn run(cx: &mut Context, module: &mut Module) {
    Builder::new(cx, module).rewrite_exprs_where(|_, kind| matches!(kind, ExprKind::Update { .. }), expand);
}

pub(crate) fn expand(b: &mut Builder, expr: Expr) -> Option<ExprId> {
    let ExprKind::Update { op, place, value, domain, postfix } = expr.kind else { return None };
    let mut steps = Steps::new();
    let place = b.stabilize(place, &mut steps);
    let value = b.share(value, &mut steps);
    let mut old = b.load(place);
    if postfix {
        old = b.share(old, &mut steps);
    }
    let operand = b.convert(old, domain);
    let new = b.op(op, domain, &[operand, value]);
    let new = b.convert(new, expr.ty);
    let store = b.assign(place, new);
    steps.extend(postfix.then_some(store));
    Some(b.sequence(steps, if postfix { old } else { store }))
}
