//! The one evaluator of ops on constants, shared by the checker, the optimiser and the interpreter.
//!
//! Floats are computed in `f64` by `libm` and rounded once to their type, so results are the same on every
//! machine. Where SPIR-V leaves an integer result undefined, the value is the one that glslang gives.

mod composite;
mod lane;
mod numbers;
mod specialize;
#[cfg(test)]
mod tests;
mod whole;

use smallvec::SmallVec;

pub use self::lane::evaluate as compute_lane;
pub use self::numbers::{Lane, Numbers};
use crate::{Const, Context, Op, Properties, Type};

type Parts = SmallVec<[Const; 4]>;

/// The result of `op` on these constants, as a value of `ty`, unless it can only be known at run time.
///
/// If an operand is specialisable, so is the result. Operands that do not fit the op give `None`.
pub fn evaluate(cx: &mut Context, op: Op, ty: Type, operands: &[Const]) -> Option<Const> {
    let result = if let Some(scalar) = evaluate_scalars(cx, op, ty, operands) {
        scalar
    } else if let Some(rearranged) = composite::evaluate(cx, op, ty, operands) {
        rearranged
    } else if operands.iter().any(|&operand| cx.constants.is_specializable(operand)) {
        specialize::defer(cx, op, ty, operands)?
    } else {
        evaluate_known(cx, op, ty, operands)?
    };
    (cx.constants.ty(result) == ty).then_some(result)
}

/// The usual case, of an operator or a conversion on known scalars.
fn evaluate_scalars(cx: &mut Context, op: Op, ty: Type, operands: &[Const]) -> Option<Const> {
    let result = ty.scalar().filter(|_| ty.is_scalar() && op.is(Properties::COMPONENTWISE))?;
    let lane = |operand| {
        Some(Lane { bits: cx.constants.bits(operand)?, scalar: cx.constants.ty(operand).scalar()? })
    };
    let bits = match *operands {
        [only] if op == Op::Bitcast => lane(only).filter(|it| it.scalar.bits() == result.bits())?.bits,
        [only] => lane::evaluate(op, result, &[lane(only)?])?,
        [left, right] => lane::evaluate(op, result, &[lane(left)?, lane(right)?])?,
        _ => return None,
    };
    Some(cx.constants.scalar(result, bits))
}

/// Arithmetic on scalars, vectors and matrices whose values are known.
fn evaluate_known(cx: &mut Context, op: Op, ty: Type, operands: &[Const]) -> Option<Const> {
    let mut inputs = SmallVec::<[Numbers; 4]>::new();
    for &operand in operands.iter().filter(|operand| operand.as_literal().is_none()) {
        inputs.push(Numbers::read(&cx.constants, operand)?);
    }
    if lane::halves(op).is_some() {
        let mut half = |index: u32| {
            Some(compute_half(op, index, cx.types.part(ty, index)?, &inputs)?.intern(&mut cx.constants))
        };
        let halves = [half(0)?, half(1)?];
        return composite::evaluate(cx, Op::CompositeConstruct, ty, &halves);
    }
    Some(compute(op, ty, &inputs)?.intern(&mut cx.constants))
}

/// Whether [`compute_lane`] is all there is to `op`.
pub fn is_lanewise(op: Op) -> bool {
    op != Op::Bitcast && (op.is(Properties::COMPONENTWISE) || lane::takes_scalars(op))
}

/// The arithmetic of [`evaluate`], with nothing interned.
pub fn compute(op: Op, ty: Type, inputs: &[Numbers]) -> Option<Numbers> {
    if is_lanewise(op) {
        Numbers::map(ty, inputs, |result, lanes| lane::evaluate(op, result, lanes))
    } else {
        whole::evaluate(op, ty, inputs)
    }
}

/// Likewise for member `index` of the struct of two that an op such as `IAddCarry` gives.
pub fn compute_half(op: Op, index: u32, ty: Type, inputs: &[Numbers]) -> Option<Numbers> {
    Numbers::map(ty, inputs, lane::halves(op)?.get(index as usize)?)
}
