//! The rules of the functions on tensors, cooperative matrices and cooperative vectors.

use nanoshade_ir::spv::{Decoration, StorageClass};
use nanoshade_ir::typed::{ExprId, ExprKind, Parameter};
use nanoshade_ir::{Op, TypeKind};

use super::{Call, unless};

/// `gl_TensorOperandsOutOfBoundsValueARM`
const OUT_OF_BOUNDS_VALUE: u32 = 2;

/// `GL_ARM_tensors`
pub(super) fn tensor(call: &Call) -> Option<String> {
    let (cx, ty) = (call.cx, call.module[*call.operands.first()?].ty);
    let TypeKind::Opaque { op: Op::TypeTensorARM, parameters } = cx.types.kind(ty) else { return None };
    let &[element, rank] = cx.constants.parts(parameters) else { return None };
    let rank = cx.constants.integer(rank)?;
    if call.op == Op::TensorQuerySizeARM {
        return unless((0..rank).contains(&call.integer(1)?), "the tensor has no such dimension");
    }
    let data = cx.types.innermost(if call.op == Op::TensorReadARM { call.result } else { call.ty(2) });
    unless(
        cx.types.as_array(call.ty(1)).is_some() && cx.part_count(call.ty(1)) == Some(rank as u32),
        "there must be one coordinate for each of the tensor's dimensions",
    )
    .or_else(|| unless(data == cx.constants.ty(element), "the data must be of the tensor's element type"))
}

/// The functions that `GL_NV_cooperative_matrix2` passes, and the operands of `GL_NV_cooperative_vector`.
pub(super) fn matrix_function(call: &Call) -> Option<String> {
    if call.op == Op::CooperativeVectorOuterProductAccumulateNV {
        return unless(
            call.cx.types.scalar_of(call.ty(2)) == call.cx.types.scalar_of(call.ty(3)),
            "both vectors must have one type of component",
        );
    }
    let as_function = |&operand: &ExprId| {
        if let ExprKind::Function { function } = call.module[operand].kind { Some(function) } else { None }
    };
    let function = call.operands.iter().find_map(as_function)?;
    let function = &call.module[function];
    let is_const = |each: &Parameter| call.module[each.variable].decorations.has(Decoration::NonWritable);
    unless(
        function.parameters.iter().all(is_const),
        "the parameters of a function that is passed must all be `const in`",
    )
    .or_else(|| {
        unless(
            call.cx.types.part(call.result, 0) == Some(function.result),
            "the function must return the matrix's type of component",
        )
    })
}

pub(super) fn tensor_operands(call: &Call) -> Option<String> {
    let at = [Op::TensorReadARM, Op::TensorWriteARM].iter().position(|&op| op == call.op)? + 2;
    let has_default = call.constant(at)?.as_literal()? & OUT_OF_BOUNDS_VALUE != 0;
    let is_fine = match call.operands[at + 1..] {
        [] => !has_default,
        [_] => {
            has_default
                && call.constant(at + 1).is_some()
                && call.ty(at + 1) == call.cx.types.innermost(call.result)
        }
        _ => false,
    };
    unless(
        is_fine,
        "`gl_TensorOperandsOutOfBoundsValueARM` is for a read, and goes with one constant of the element type",
    )
}

pub(super) fn cooperative_memory(call: &Call) -> Option<String> {
    let prefixes = [
        "CooperativeMatrixLoad",
        "CooperativeMatrixStore",
        "CooperativeVectorLoad",
        "CooperativeVectorStore",
    ];
    prefixes.into_iter().find_map(|prefix| call.is_named(prefix))?;
    let class = call.module.class_of(call.cx, call.place(0)?);
    unless(
        matches!(
            class,
            StorageClass::StorageBuffer | StorageClass::PhysicalStorageBuffer | StorageClass::Workgroup
        ),
        "the array must be in a buffer, or `shared`",
    )
}
