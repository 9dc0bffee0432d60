//! The identities of arithmetic and logic. Each rule gives a simpler value, if it knows one.

use nanoshade_ir::ssa::{Builder, Value};
use nanoshade_ir::{ConstKind, Flags, Op, Properties, Scalar, Shape, Type};

/// The bits of the right operand with which `op` gives its left one.
fn identity(op: Op, scalar: Scalar) -> Option<u64> {
    Some(match op {
        Op::IAdd | Op::ISub | Op::BitwiseOr | Op::BitwiseXor | Op::LogicalOr | Op::LogicalNotEqual => 0,
        Op::ShiftLeftLogical | Op::ShiftRightLogical | Op::ShiftRightArithmetic | Op::FSub => 0,
        Op::IMul | Op::UDiv | Op::SDiv | Op::LogicalAnd | Op::LogicalEqual => 1,
        Op::BitwiseAnd => scalar.truncate(u64::MAX),
        Op::FMul | Op::FDiv | Op::VectorTimesScalar => scalar.encode(1.0),
        _ => return None,
    })
}

/// The bits of the right operand that `op` gives, whatever its left one is.
fn absorber(op: Op) -> Option<u64> {
    match op {
        Op::IMul | Op::BitwiseAnd | Op::LogicalAnd => Some(0),
        Op::LogicalOr => Some(1),
        _ => None,
    }
}

/// The bits that every component of `value` is known to have.
fn uniform_bits(b: &Builder, value: Value) -> Option<u64> {
    match b.cx.constants.kind(value.as_const()?) {
        ConstKind::Scalar(bits) => Some(bits),
        ConstKind::Composite(&[first, ref rest @ ..]) if rest.iter().all(|&part| part == first) => {
            b.cx.constants.bits(first)
        }
        _ => None,
    }
}

pub(super) fn unary(b: &Builder, op: Op, ty: Type, operand: Value) -> Option<Value> {
    let undoes_itself = matches!(op, Op::Not | Op::LogicalNot | Op::SNegate | Op::FNegate | Op::Bitcast);
    match b.function.definition(operand)? {
        (inner, &[original]) if undoes_itself && inner == op && b.ty(original) == ty => Some(original),
        _ => None,
    }
}

pub(super) fn binary(b: &mut Builder, op: Op, ty: Type, left: Value, right: Value) -> Option<Value> {
    let swaps = op.is(Properties::COMMUTATIVE) && left.as_const().is_some();
    let (left, right) = if swaps { (right, left) } else { (left, right) };
    let scalar =
        ty.scalar().filter(|scalar| !(scalar.is_float() && b.flags.contains(Flags::NoContraction)))?;
    let Some(bits) = uniform_bits(b, right) else {
        let is_vector_product = op == Op::FMul && matches!(ty.shape()?, Shape::Vector { size: 2.. });
        return is_vector_product.then(|| scale(b, ty, left, right).or_else(|| scale(b, ty, right, left)))?;
    };
    if Some(bits) == identity(op, scalar) && b.ty(left) == ty {
        return Some(left);
    } else if Some(bits) == absorber(op) && b.ty(right) == ty {
        return Some(right);
    }
    // Integers wrap, so the constants of a chain can be gathered.
    match b.function.definition(left)? {
        (inner @ (Op::IAdd | Op::IMul | Op::BitwiseAnd | Op::BitwiseOr), &[first, second])
            if inner == op && uniform_bits(b, second).is_some() =>
        {
            let gathered = b.fold(op, ty, &[second, right])?;
            Some(b.op(op, ty, &[first, gathered]))
        }
        _ => None,
    }
}

/// `vector` times `factors`, if those are one scalar repeated.
fn scale(b: &mut Builder, ty: Type, vector: Value, factors: Value) -> Option<Value> {
    let (Op::CompositeConstruct, &[factor, ref rest @ ..]) = b.function.definition(factors)? else {
        return None;
    };
    let is_splat = b.ty(factor).is_scalar() && rest.iter().all(|&each| each == factor);
    is_splat.then(|| b.op(Op::VectorTimesScalar, ty, &[vector, factor]))
}

pub(super) fn select(
    b: &mut Builder,
    ty: Type,
    condition: Value,
    then: Value,
    otherwise: Value,
) -> Option<Value> {
    if then == otherwise || b.is_undefined(otherwise) {
        return Some(then);
    } else if b.is_undefined(then) {
        return Some(otherwise);
    } else if b.ty(condition) != ty {
        return None;
    }
    match (uniform_bits(b, then), uniform_bits(b, otherwise)) {
        (Some(1), Some(0)) => Some(condition),
        (Some(0), Some(1)) => Some(b.op(Op::LogicalNot, ty, &[condition])),
        (Some(1), _) => Some(b.op(Op::LogicalOr, ty, &[condition, otherwise])),
        (_, Some(0)) => Some(b.op(Op::LogicalAnd, ty, &[condition, then])),
        _ => None,
    }
}
