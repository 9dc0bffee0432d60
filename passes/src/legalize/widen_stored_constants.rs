//! A device that can only store 8- and 16-bit types has no constants of them, so those are stored by converting.
//!
//! ```text
//! Store p (f16 1.0)   =>   h: f16 = FConvert 1.0
//!                          Store p h
//! ```

use nanoshade_ir::ssa::{Builder, Edit, Function, Inst, InstId, Module};
use nanoshade_ir::{Const, Context, Op, Pass, Run, Scalar, Type, fold};

/// The pass.
pub const PASS: Pass = Pass::new(
    "widen-stored-constants",
    "Stores 8- and 16-bit constants by way of 32-bit ones.",
    Run::Ssa(run),
);

fn run(cx: &mut Context, module: &mut Module) {
    module.edit_where(
        cx,
        |cx, function, inst| stored_constant(cx, function, inst).is_some(),
        |b| b.rewrite(widen),
    );
}

fn widen(b: &mut Builder, id: InstId) -> Edit {
    if let Some((constant, op, wide)) = stored_constant(b.cx, &b.function, &b.function[id])
        && let Some(widened) = fold::evaluate(b.cx, op, wide, &[constant])
    {
        b.function.operands_mut(id)[1] = b.inst(op, b.cx.constants.ty(constant), &[widened.into()]).into();
    }
    Edit::Keep
}

/// The small scalar or vector that `inst` stores, the op that changes its width, and its 32-bit type.
#[inline]
fn stored_constant(cx: &Context, function: &Function, inst: &Inst) -> Option<(Const, Op, Type)> {
    let constant = (inst.op == Op::Store).then(|| function[inst.operands][1])?.as_const()?;
    let ty = cx.constants.ty(constant);
    let (op, wide) = match ty.scalar()? {
        Scalar::I8 | Scalar::I16 => (Op::SConvert, Scalar::I32),
        Scalar::U8 | Scalar::U16 => (Op::UConvert, Scalar::U32),
        Scalar::F16 => (Op::FConvert, Scalar::F32),
        _ => return None,
    };
    (!ty.is_matrix() && !cx.constants.is_specializable(constant)).then_some((
        constant,
        op,
        ty.with_scalar(wide),
    ))
}
