//! Reads and writes each bit-field through the integer that holds it.
//!
//! ```text
//! struct { uint low : 4; uint high : 8; } s;
//!
//! s.high       =>   s.word << 20 >> 24
//! s.high = x   =>   s.word = s.word & ~0xff0 | x << 4 & 0xff0
//! ```

use nanoshade_ir::typed::{Builder, Expr, ExprId, ExprKind, Module, PlaceKind, Steps};
use nanoshade_ir::{Context, Forms, Pass, Run};

/// The pass.
pub const PASS: Pass =
    super::pass("expand-bit-fields", "Reads and writes bit-fields by shifts and masks.", Run::Typed(run))
        .needs_absent(Forms::CompoundAssign.union(Forms::CopyOutArgument))
        .removes(Forms::BitField);

fn run(cx: &mut Context, module: &mut Module) {
    Builder::new(cx, module).rewrite_exprs(expand);
}

fn expand(b: &mut Builder, expr: Expr) -> Option<ExprId> {
    let PlaceKind::Bits { base, offset, width } = b.module[expr.kind.place()?].kind else { return None };
    let mut steps = Steps::new();
    let word = match expr.kind {
        ExprKind::Load { .. } => b.load(base),
        ExprKind::Assign { value, .. } => {
            let (base, value) = (b.stabilize(base, &mut steps), b.share(value, &mut steps));
            let old = b.load(base);
            let new = b.with_bits(old, offset, width, value);
            b.assign(base, new)
        }
        _ => {
            b.cx.error(expr.span, "a bit-field has no address, which this needs");
            return None;
        }
    };
    let word = b.as_value(word);
    let field = b.bits(word, offset, width);
    Some(b.sequence(steps, field))
}
