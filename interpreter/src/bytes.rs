//! Buffers as the host sees them. Their types must have been laid out, as they are just before emission.

use nanoshade_ir::spv::Decoration;
use nanoshade_ir::{Context, Decorations, Scalar, Shape, Type, TypeKind};

use crate::{Result, Setup, Value};

/// The bytes of a buffer that holds `value`, with zeros for padding and for what is undefined.
pub fn encode(cx: &Context, ty: Type, value: &Value) -> Vec<u8> {
    let mut bytes = Vec::new();
    each_scalar(cx, ty, &mut value.clone(), 0, &Decorations::default(), &mut |scalar, offset, value| {
        let end = offset + scalar.bits() as usize / 8;
        bytes.resize(bytes.len().max(end), 0);
        bytes[offset..end]
            .copy_from_slice(&value.lane().map_or(0, |lane| lane.bits).to_le_bytes()[..end - offset]);
    });
    bytes
}

/// What a buffer of these bytes holds. An array at its end has as many elements as start within them.
pub fn decode(cx: &Context, ty: Type, bytes: &[u8]) -> Result<Value> {
    let last = cx.types.as_struct(ty).and_then(|id| cx.types[id].members.last());
    let runtime_length = last.and_then(|last| {
        let TypeKind::Array { stride, .. } = cx.types.kind(last.ty) else { return None };
        Some(
            (bytes.len() as u32)
                .saturating_sub(last.decorations.number(Decoration::Offset)?)
                .div_ceil(stride?),
        )
    });
    let mut value = Setup { runtime_length: runtime_length.unwrap_or(0), ..Setup::default() }.zero(cx, ty)?;
    each_scalar(cx, ty, &mut value, 0, &Decorations::default(), &mut |scalar, offset, value| {
        let field = bytes.iter().skip(offset).take(scalar.bits() as usize / 8);
        *value = Value::Scalar(scalar, field.rfold(0, |bits, &byte| bits << 8 | u64::from(byte)));
    });
    Ok(value)
}

/// Visits each scalar of `value` with its offset. `member` is what the nearest struct says of matrices.
fn each_scalar(
    cx: &Context,
    ty: Type,
    value: &mut Value,
    offset: usize,
    member: &Decorations,
    visit: &mut dyn FnMut(Scalar, usize, &mut Value),
) {
    let width = cx.types.scalar_of(ty).map_or(0, |scalar| scalar.bits() as usize / 8);
    if value.parts().is_empty() && cx.types.depth(ty) == 0 {
        return visit(ty.scalar().unwrap_or(Scalar::U64), offset, value);
    }
    for index in 0..value.parts().len() {
        let (Some(part), Some(value)) = (cx.types.part(ty, index as u32), value.at_mut(&[index])) else {
            return;
        };
        let (distance, member) = match cx.types.kind(ty) {
            TypeKind::Struct { id } => {
                let member = &cx.types[id].members[index].decorations;
                (member.number(Decoration::Offset).unwrap_or(0) as usize, member)
            }
            TypeKind::Array { stride, .. } => (index * stride.unwrap_or(0) as usize, member),
            TypeKind::Numeric { scalar, shape: Shape::Matrix { rows, .. } } => {
                let stride = member.number(Decoration::MatrixStride).unwrap_or(0) as usize;
                let (across, down) =
                    if member.has(Decoration::RowMajor) { (width, stride) } else { (stride, width) };
                for row in 0..rows.into() {
                    value
                        .at_mut(&[row])
                        .into_iter()
                        .for_each(|it| visit(scalar, offset + index * across + row * down, it));
                }
                continue;
            }
            _ => (index * width, member),
        };
        each_scalar(cx, part, value, offset + distance, member, visit);
    }
}
