//! States how well each access through a buffer reference is aligned, so that drivers can use wide accesses.
//!
//! ```text
//! p = AccessChain reference 1     ; at offset 24 of a block that is aligned to 16
//! x = Load p                 =>   x = Load p Aligned 8
//! ```

use cranelift_entity::SecondaryMap;
use nanoshade_ir::spv::{Decoration, MemoryAccess, StorageClass};
use nanoshade_ir::ssa::{Builder, Edit, Inst, InstId, Module, Value};
use nanoshade_ir::{Const, Context, Op, Pass, Run, TypeKind};

/// The pass.
pub const PASS: Pass = Pass::new(
    "align-references",
    "States the alignment of accesses through buffer references.",
    Run::Ssa(run),
);

/// For each access chain, a number whose lowest set bit is its alignment.
type Addresses = SecondaryMap<InstId, Option<u32>>;

fn run(cx: &mut Context, module: &mut Module) {
    let is_reference = |kind: &TypeKind| {
        matches!(kind, TypeKind::Pointer { class: StorageClass::PhysicalStorageBuffer, .. })
    };
    if cx.types.interned().iter().any(is_reference) {
        let gives_reference = |cx: &Context, _: &_, inst: &Inst| {
            matches!(cx.types.as_pointer(inst.ty), Some((StorageClass::PhysicalStorageBuffer, _)))
        };
        module.edit_where(cx, gives_reference, |b| {
            let mut addresses = Addresses::new();
            b.rewrite(|b, id| {
                align(b, id, &mut addresses);
                Edit::Keep
            });
        });
    }
}

fn align(b: &mut Builder, id: InstId, addresses: &mut Addresses) {
    let op = b.function[id].op;
    let position = op.memory_mask_position();
    if op != Op::AccessChain && position.is_none() {
        return;
    }
    let mut operands = b.operands(id);
    let Some(address) = address(b, operands[0], addresses) else { return };
    let Some(position) = position else {
        addresses[id] = offset(b, operands[0], &operands[1..]).map(|offset| address | offset);
        return;
    };
    operands.resize(operands.len().max(position + 1), Value::literal(0));
    if let Some(mask) = operands[position].as_literal().filter(|mask| mask & MemoryAccess::Aligned.0 == 0) {
        let alignment = 1 << address.trailing_zeros().min(Const::MAX_LITERAL.ilog2());
        operands[position] = Value::literal(mask | MemoryAccess::Aligned.0);
        operands.insert(position + 1, Value::literal(alignment));
        b.function[id].operands = b.list(&operands);
    }
}

fn address(b: &Builder, pointer: Value, addresses: &Addresses) -> Option<u32> {
    let (StorageClass::PhysicalStorageBuffer, pointee) = b.pointee(pointer) else { return None };
    let of_block = || b.cx.types[b.cx.types.as_struct(pointee)?].decorations.number(Decoration::Align);
    pointer.as_inst().and_then(|id| addresses[id]).or_else(of_block)
}

/// The bits that may be set in the distance from `base` to the part that `indices` pick.
fn offset(b: &Builder, base: Value, indices: &[Value]) -> Option<u32> {
    let (types, mut ty, mut bits) = (&b.cx.types, b.pointee(base).1, 0);
    for &index in indices {
        let index = b.cx.constant_index(index).unwrap_or(1);
        bits |= match types.kind(ty) {
            TypeKind::Struct { id } => {
                types[id].members[index as usize].decorations.number(Decoration::Offset)?
            }
            TypeKind::Array { stride, .. } => stride?.wrapping_mul(index),
            // The components of a column may lie apart, so nothing better is certain.
            _ => ty.scalar()?.bits() / 8,
        };
        ty = types.part(ty, index)?;
    }
    Some(bits)
}
