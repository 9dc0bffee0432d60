//! The ops that only move parts around, and so work on undefined and specialisable constants too.

use super::Parts;
use crate::{Const, ConstKind, Context, Op, Shape, Type, TypeKind};

/// A longer array is not spelled out for the sake of changing one element.
const MOST_COPIED_PARTS: u32 = 256;

pub(super) fn evaluate(cx: &mut Context, op: Op, ty: Type, operands: &[Const]) -> Option<Const> {
    match (op, operands) {
        (Op::Undef, []) => Some(cx.constants.undefined(ty)),
        (Op::CopyObject | Op::NonUniform, &[value]) => Some(value),
        (Op::CopyLogical, &[value]) => retype(cx, value, ty),
        (Op::Select, &[condition, then, otherwise]) => {
            cx.constants.bits(condition).map(|bits| if bits != 0 { then } else { otherwise })
        }
        (Op::CompositeConstruct | Op::CompositeConstructReplicateEXT, _) => construct(cx, ty, operands),
        (Op::CompositeExtract, &[base, ref path @ ..]) => {
            path.iter().try_fold(base, |base, index| part(cx, base, index.as_literal()?))
        }
        (Op::CompositeInsert, &[value, base, ref path @ ..]) => insert(cx, value, base, path),
        (Op::VectorExtractDynamic, &[base, index]) => part(cx, base, known_index(cx, index)?.as_literal()?),
        (Op::VectorInsertDynamic, &[base, value, index]) => {
            insert(cx, value, base, &[known_index(cx, index)?])
        }
        (Op::VectorShuffle, &[first, second, ref indices @ ..]) => {
            let split = cx.part_count(cx.constants.ty(first))?;
            let pick = |index: &Const| match index.as_literal()? {
                index if index < split => part(cx, first, index),
                index => part(cx, second, index - split),
            };
            let picked = indices.iter().map(pick).collect::<Option<Parts>>()?;
            construct(cx, ty, &picked)
        }
        _ => None,
    }
}

fn known_index(cx: &Context, index: Const) -> Option<Const> {
    u8::try_from(cx.constants.integer(index)?).ok().map(|index| Const::literal(index.into()))
}

/// Component, column, element or member `index` of `base`.
fn part(cx: &mut Context, base: Const, index: u32) -> Option<Const> {
    let whole = cx.constants.ty(base);
    let is_inside = cx.part_count(whole).is_none_or(|count| index < count);
    let ty = cx.types.part(whole, index).filter(|_| is_inside)?;
    match cx.constants.kind(base) {
        ConstKind::Composite(parts) => parts.get(index as usize).copied(),
        ConstKind::Null => Some(cx.constants.zero(ty)),
        ConstKind::Undefined => Some(cx.constants.undefined(ty)),
        ConstKind::Operation { .. } => {
            super::specialize::operation(cx, Op::CompositeExtract, ty, &[base, Const::literal(index)])
        }
        _ => None,
    }
}

pub(super) fn parts(cx: &mut Context, base: Const) -> Option<Parts> {
    let count = cx.part_count(cx.constants.ty(base)).filter(|&count| count <= MOST_COPIED_PARTS)?;
    (0..count).map(|index| part(cx, base, index)).collect()
}

fn construct(cx: &mut Context, ty: Type, operands: &[Const]) -> Option<Const> {
    let is_scalar = |cx: &Context, part: Const| cx.constants.ty(part).is_scalar();
    let mut flat = Parts::new();
    let parts = match cx.types.kind(ty) {
        TypeKind::Numeric { scalar, shape: Shape::Vector { size } } => {
            if operands.len() == size.into()
                && operands.iter().all(|&it| cx.constants.ty(it) == Type::of(scalar))
            {
                return Some(cx.constants.composite(ty, operands));
            }
            for &operand in operands {
                if is_scalar(cx, operand) { flat.push(operand) } else { flat.extend(parts(cx, operand)?) }
            }
            &flat
        }
        TypeKind::Parametric { .. } => {
            let fits = operands.iter().all(|&part| is_scalar(cx, part));
            return fits.then(|| cx.constants.composite(ty, operands));
        }
        _ => operands,
    };
    let count = match cx.types.as_array(ty) {
        Some((_, length)) => cx.constants.default_integer(length?)? as usize,
        None => cx.part_count(ty)? as usize,
    };
    let fits = (0..).zip(parts).all(|(index, &part)| cx.types.part(ty, index) == Some(cx.constants.ty(part)));
    (fits && parts.len() == count).then(|| cx.constants.composite(ty, parts))
}

fn insert(cx: &mut Context, value: Const, base: Const, path: &[Const]) -> Option<Const> {
    let Some((index, rest)) = path.split_first() else { return Some(value) };
    let mut parts = parts(cx, base)?;
    let slot = parts.get_mut(index.as_literal()? as usize)?;
    *slot = insert(cx, value, *slot, rest)?;
    construct(cx, cx.constants.ty(base), &parts)
}

/// The same value in a type that differs only in layout.
fn retype(cx: &mut Context, value: Const, ty: Type) -> Option<Const> {
    match cx.constants.kind(value) {
        _ if cx.constants.ty(value) == ty => Some(value),
        ConstKind::Null => Some(cx.constants.zero(ty)),
        ConstKind::Undefined => Some(cx.constants.undefined(ty)),
        ConstKind::Composite(parts) => {
            let mut parts = Parts::from_slice(parts);
            for (index, part) in (0..).zip(&mut parts) {
                *part = retype(cx, *part, cx.types.part(ty, index)?)?;
            }
            construct(cx, ty, &parts)
        }
        _ => None,
    }
}
