//! Makes a vector in one step from where its components first came from.

use nanoshade_ir::ssa::{Builder, InstId, Operands, Value};
use nanoshade_ir::{Op, Shape, Type};
use smallvec::SmallVec;

/// The ways in which one component is at hand. It has at least one.
#[derive(Clone, Copy)]
struct Lane {
    scalar: Option<Value>,
    /// A vector that is no constant, and a position in it.
    source: Option<(Value, u32)>,
}

/// A value equal to the vector `id`, that does without some instruction which `id` needs.
pub(super) fn regroup(b: &mut Builder, id: InstId) -> Option<Value> {
    let (ty, is_plumbing) = (b.function[id].ty, |&value: &Value| {
        matches!(
            b.function.definition(value),
            Some((
                Op::CompositeConstruct | Op::CompositeExtract | Op::CompositeInsert | Op::VectorShuffle,
                _
            ))
        )
    });
    let size = width(ty)?;
    let may_be_identity = b.function[id].op == Op::VectorShuffle && b.ty(b.function.operands(id)[0]) == ty;
    if !may_be_identity && !b.function.operands(id).iter().any(is_plumbing) {
        return None;
    }
    let lanes: SmallVec<[Lane; 4]> = (0..size).map(|index| lane(b, id, index)).collect::<Option<_>>()?;
    let (op, operands) = match parts(b, &lanes, false) {
        Some(parts) if parts.len() == 1 => return Some(parts[0]),
        Some(parts) => (Op::CompositeConstruct, parts),
        None => match picks(b, ty, &lanes) {
            Some(picks) => (Op::VectorShuffle, picks),
            None => (Op::CompositeConstruct, parts(b, &lanes, true)?),
        },
    };
    let is_spared = |value: &Value| value.as_inst().is_some() && !operands.contains(value);
    b.function.operands(id).iter().any(is_spared).then(|| b.op(op, ty, &operands))
}

fn width(ty: Type) -> Option<u32> {
    let Shape::Vector { size: size @ 2.. } = ty.shape()? else { return None };
    Some(size.into())
}

fn lane(b: &mut Builder, id: InstId, index: u32) -> Option<Lane> {
    Some(match b.origin_of_part(id.into(), index) {
        (vector, Some(_)) if vector == id.into() => return None,
        (vector, Some(at)) if vector.as_const().is_some() => {
            Lane { scalar: Some(b.extract(vector, at)), source: None }
        }
        (vector, Some(at)) => Lane { scalar: None, source: width(b.ty(vector)).and(Some((vector, at))) },
        (scalar, None) => {
            let source = match b.function.definition(scalar) {
                Some((Op::CompositeExtract, &[vector, at])) => {
                    width(b.ty(vector)).and(Some(vector).zip(at.as_literal()))
                }
                _ => None,
            };
            Lane { scalar: Some(scalar), source }
        }
    })
}

/// The operands of a `CompositeConstruct`: whole vectors and scalars, which only `may_extract` lets be extracts.
fn parts(b: &Builder, mut lanes: &[Lane], may_extract: bool) -> Option<Operands> {
    let mut parts = Operands::new();
    while let Some(&Lane { scalar, source }) = lanes.first() {
        let whole = source.and_then(|(vector, _)| {
            let run = lanes.get(..width(b.ty(vector))? as usize)?;
            (0..).zip(run).all(|(at, lane)| lane.source == Some((vector, at))).then_some((vector, run.len()))
        });
        let (part, count) = whole.or(scalar.filter(|_| may_extract || source.is_none()).zip(Some(1)))?;
        parts.push(part);
        lanes = &lanes[count..];
    }
    Some(parts)
}

/// The operands of a `VectorShuffle`, in which any constant components make up the second vector.
fn picks(b: &mut Builder, ty: Type, lanes: &[Lane]) -> Option<Operands> {
    let mut vectors = lanes.iter().filter_map(|lane| Some(lane.source?.0));
    let first = vectors.next()?;
    let mut others = vectors.filter(|&vector| vector != first);
    let mut second = others.next();
    if others.any(|vector| Some(vector) != second) {
        return None;
    }
    let mut filler = None;
    for lane in lanes.iter().filter(|lane| lane.source.is_none()) {
        let constant = lane.scalar.filter(|scalar| scalar.as_const().is_some())?;
        filler = filler.or(Some(constant).filter(|&constant| !b.is_undefined(constant)));
    }
    let is_set =
        |b: &Builder, lane: &Lane| lane.source.is_none() && !lane.scalar.is_some_and(|it| b.is_undefined(it));
    if let Some(filler) = filler {
        let component = |lane: &Lane| lane.scalar.filter(|_| is_set(b, lane)).unwrap_or(filler);
        let components: Operands = lanes.iter().map(component).collect();
        if second.replace(b.fold(Op::CompositeConstruct, ty, &components)?).is_some() {
            return None;
        }
    }
    let offset = width(b.ty(first))?;
    let pick = |(index, lane): (u32, &Lane)| match lane.source {
        Some((vector, at)) if vector == first => at,
        Some((_, at)) => offset + at,
        None if is_set(b, lane) => offset + index,
        None => 0,
    };
    let picks = (0..).zip(lanes).map(pick).map(Value::literal);
    Some([first, second.unwrap_or(first)].into_iter().chain(picks).collect())
}
