//! The one evaluator of ops on constants.

use crate::{Const, Context, Op, Type};

/// The result of `op` on these constants, as a value of `ty`, unless it can only be known at run time.
pub fn evaluate(cx: &mut Context, op: Op, ty: Type, operands: &[Const]) -> Option<Const> {
    (op == Op::CopyObject && cx.constants.ty(operands[0]) == ty).then(|| operands[0])
}
