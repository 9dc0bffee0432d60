//! Ops on specialisable constants, which the driver evaluates as `OpSpecConstantOp`.

use super::{Parts, composite, evaluate};
use crate::options::Version;
use crate::{Const, ConstKind, Context, Op, Properties, Scalar, Type};

/// A constant that computes `op` after specialisation, by way of other ops if `OpSpecConstantOp` lacks it.
pub(super) fn defer(cx: &mut Context, op: Op, ty: Type, operands: &[Const]) -> Option<Const> {
    let is_old = cx.options.spirv < Version::new(1, 4);
    let source = cx.constants.ty(*operands.first()?);
    match (op, operands) {
        _ if ty.is_matrix() && op.is(Properties::COMPONENTWISE) => None,
        (Op::Bitcast, &[value]) => {
            let (from, to) = (source.scalar()?, ty.scalar()?);
            if !(from.is_integer() && to.is_integer() && from.bits() == to.bits()) {
                return None;
            }
            let zero = cx.constants.zero(ty);
            operation(cx, Op::IAdd, ty, &[value, zero])
        }
        (Op::UConvert, _) if is_old => {
            let extended = operation(cx, Op::SConvert, ty, operands)?;
            let mask = cx.constants.scalar(ty.scalar()?, source.scalar()?.truncate(u64::MAX));
            let mask = cx.constants.splat(ty, mask);
            operation(cx, Op::BitwiseAnd, ty, &[extended, mask])
        }
        (Op::Select, &[condition, then, otherwise]) if is_old && source.is_scalar() && !ty.is_scalar() => {
            let conditions = cx.constants.splat(Type::numeric(Scalar::Bool, ty.shape()?), condition);
            operation(cx, op, ty, &[conditions, then, otherwise])
        }
        (Op::Any | Op::All, &[vector]) => {
            let op = if op == Op::Any { Op::LogicalOr } else { Op::LogicalAnd };
            let parts = composite::parts(cx, vector)?;
            let (&first, rest) = parts.split_first()?;
            rest.iter().try_fold(first, |so_far, &part| evaluate(cx, op, ty, &[so_far, part]))
        }
        _ if op.is(Properties::SPECIALIZABLE) => operation(cx, op, ty, operands),
        _ => None,
    }
}

pub(super) fn operation(cx: &mut Context, op: Op, ty: Type, operands: &[Const]) -> Option<Const> {
    let defaults: Parts = operands.iter().map(|&operand| cx.constants.default_value(operand)).collect();
    let default = evaluate(cx, op, ty, &defaults)?;
    Some(cx.constants.intern(ty, ConstKind::Operation { op, operands, default }))
}
