//! Reads and writes the elements that a swizzle takes from several rows of a matrix one by one.
//!
//! ```text
//! m._11_22       =>   float2(m[0][0], m[1][1])
//! m._11_22 = v   =>   m[0][0] = v.x; m[1][1] = v.y
//! ```

use nanoshade_ir::typed::{Builder, Expr, ExprId, ExprKind, Module, PlaceKind, Steps};
use nanoshade_ir::{Context, Forms, Pass, Run};

/// The pass.
pub const PASS: Pass = super::pass(
    "expand-matrix-swizzles",
    "Reads and writes a matrix's swizzle element by element.",
    Run::Typed(run),
)
.needs_absent(Forms::CompoundAssign.union(Forms::CopyOutArgument))
.removes(Forms::MatrixSwizzle);

fn run(cx: &mut Context, module: &mut Module) {
    Builder::new(cx, module).rewrite_exprs(expand);
}

fn expand(b: &mut Builder, expr: Expr) -> Option<ExprId> {
    let place = expr.kind.place()?;
    let PlaceKind::Elements { base, columns, rows } = b.module[place].kind else { return None };
    match expr.kind {
        ExprKind::Load { .. } => {
            let matrix = b.load(base);
            let matrix = b.as_value(matrix);
            Some(b.elements(matrix, columns, rows))
        }
        ExprKind::Assign { value, .. } => {
            let mut steps = Steps::new();
            let (place, value) = (b.stabilize(place, &mut steps), b.share(value, &mut steps));
            for index in 0..rows.len() as u32 {
                let (element, part) = (b.part_place(place, index), b.part(value, index));
                steps.push(b.assign(element, part));
            }
            Some(b.sequence(steps, value))
        }
        _ => {
            b.cx.error(expr.span, "a swizzle has no address, which this needs");
            None
        }
    }
}
