//! Which instructions may run where the source would not run them.

use nanoshade_ir::spv::StorageClass;
use nanoshade_ir::ssa::{Builder, InstId, Value};
use nanoshade_ir::{Op, Properties};

/// Whether `op` takes about a cycle, and is defined for all operands.
pub(crate) fn is_cheap(op: Op) -> bool {
    match op {
        Op::UDiv | Op::SDiv | Op::UMod | Op::SRem | Op::SMod => false,
        Op::FNegate | Op::FSub | Op::FOrdLessThan | Op::FOrdLessThanEqual => true,
        Op::FOrdGreaterThan | Op::FOrdGreaterThanEqual | Op::FAbs | Op::FMin | Op::FMax => true,
        Op::Bitcast | Op::CompositeConstruct | Op::VectorTimesScalar => true,
        _ => op.is(Properties::SPECIALIZABLE | Properties::COMMUTATIVE),
    }
}

/// Whether the worst that a needless run of the instruction can do is to waste time.
pub(super) fn is_harmless(b: &Builder, id: InstId) -> bool {
    let is_positive = |value: Value| value.as_const().and_then(|it| b.cx.constants.integer(it)) > Some(0);
    match (b.function[id].op, b.function.operands(id)) {
        (Op::UDiv | Op::SDiv | Op::UMod | Op::SRem | Op::SMod, &[_, divisor]) => is_positive(divisor),
        (Op::AccessChain, _) => is_fixed_address(b, id.into()),
        // Other memory may change, or belong to a descriptor that is not bound.
        (Op::Load, &[pointer]) => {
            matches!(b.pointee(pointer).0, StorageClass::Input | StorageClass::PushConstant)
                && is_fixed_address(b, pointer)
                && !b.is_volatile(pointer)
        }
        (Op::VectorExtractDynamic | Op::VectorInsertDynamic | Op::NonUniform, _) => false,
        (op, operands) => {
            let is_data = |&value: &Value| value.as_literal().is_some() || b.ty(value).shape().is_some();
            op.is_pure() && is_data(&id.into()) && operands.iter().all(is_data)
        }
    }
}

/// Whether `pointer` is a global, or a part of one at constant indices.
fn is_fixed_address(b: &Builder, mut pointer: Value) -> bool {
    while let Some((Op::AccessChain, &[base, ref indices @ ..])) = b.function.definition(pointer)
        && indices.iter().all(|&index| b.cx.constant_index(index).is_some())
    {
        pointer = base;
    }
    pointer.as_global().is_some()
}
