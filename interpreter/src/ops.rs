//! The ops that a CPU can compute.

use nanoshade_ir::fold::{self, Lane};
use nanoshade_ir::{Op, Scalar, ScalarKind, Shape, Type, TypeKind};
use smallvec::SmallVec;

use crate::machine::Machine;
use crate::{Pointer, Result, Value};

/// An op with all that it is applied to.
#[derive(Clone, Copy)]
pub struct Application<'a> {
    pub op: Op,
    /// The type of its result.
    pub ty: Type,
    pub operands: &'a [Value],
    /// Tells the type of an operand from its position.
    pub type_of: &'a dyn Fn(usize) -> Type,
}

impl Machine<'_> {
    /// What an op gives.
    pub fn apply(&mut self, application: Application) -> Result<Value> {
        let Application { op, ty, operands, .. } = application;
        let path = |indices: &[Value]| indices.iter().map(Value::index).collect::<Option<SmallVec<[_; 4]>>>();
        let part = |base: &Value, indices: &[Value]| base.at(&path(indices)?).cloned();
        let with_part = |base: &Value, indices: &[Value], part: &Value| {
            let mut whole = base.clone();
            *whole.at_mut(&path(indices)?)? = part.clone();
            Some(whole)
        };
        let result = match (op, operands) {
            (Op::Undef, _) => None,
            (Op::CopyObject | Op::CopyLogical | Op::NonUniform, [value]) => Some(value.clone()),
            (Op::CompositeConstruct | Op::CompositeConstructReplicateEXT | Op::SampledImage, _) => {
                Some(self.construct(ty, operands))
            }
            (Op::Image, [sampled]) => sampled.components().first().cloned(),
            (Op::CompositeExtract | Op::VectorExtractDynamic, [base, indices @ ..]) => part(base, indices),
            (Op::CompositeInsert, [value, base, indices @ ..])
            | (Op::VectorInsertDynamic, [base, value, indices @ ..]) => with_part(base, indices, value),
            (Op::VectorShuffle, [first, second, indices @ ..]) => {
                let pick =
                    |index: &Value| first.components().iter().chain(second.components()).nth(index.index()?);
                Some(indices.iter().map(|index| pick(index).cloned().unwrap_or(Value::Undefined)).collect())
            }
            (Op::Select, [condition, then, otherwise]) => Some(select(condition, then, otherwise)),
            // The folder knows no long vectors.
            (Op::All | Op::Any, [Value::Composite(parts)]) => {
                let join = if op == Op::All { Op::LogicalAnd } else { Op::LogicalOr };
                parts.iter().flat_map(Value::components).try_fold(Value::bool(op == Op::All), |all, part| {
                    lanewise(join, Scalar::Bool, &[&all, part])
                })
            }
            (Op::Load, [pointer, ..]) => self.try_load(pointer)?,
            (Op::Store, [pointer, value, ..]) => self.store(pointer, value.clone()).map(|()| None)?,
            (Op::AccessChain | Op::InBoundsAccessChain, [base, indices @ ..]) => {
                Some(base.access(indices.iter().map(Value::index)))
            }
            (Op::ArrayLength, [block, member]) => {
                let array = self.try_load(&block.access([member.index()]))?;
                array
                    .zip(ty.scalar())
                    .map(|(array, scalar)| Value::Scalar(scalar, array.parts().len() as u64))
            }
            // This is the default that the length has in the typed tree, where it is a constant.
            (Op::CooperativeMatrixLengthKHR | Op::CooperativeMatrixLengthNV, _) => {
                ty.scalar().map(|scalar| Value::Scalar(scalar, 1))
            }
            (Op::Bitcast | Op::ConvertUToPtr | Op::ConvertPtrToU, [value]) => self.reinterpret(value, ty),
            _ if let Some(result) = self.arithmetic(op, ty, operands) => Some(result),
            _ => return self.effect(application),
        };
        result.map_or_else(|| self.undefined(ty), Ok)
    }

    pub fn construct(&self, ty: Type, parts: &[Value]) -> Value {
        let components = parts.iter().flat_map(Value::components).cloned();
        match self.cx.types.kind(ty) {
            TypeKind::Numeric { shape: Shape::Vector { .. }, .. } => components.collect(),
            // One part fills the whole.
            TypeKind::Parametric { .. } => {
                components.cycle().take(self.setup.part_count(self.cx, ty).unwrap_or(0)).collect()
            }
            _ => parts.iter().cloned().collect(),
        }
    }

    /// The same bits as another type.
    fn reinterpret(&self, value: &Value, ty: Type) -> Option<Value> {
        if let Some((_, pointee)) = self.cx.types.as_pointer(ty) {
            let address = self.reinterpret(value, Type::of(Scalar::U64))?.lane()?.bits;
            return Some(Pointer::physical(address, pointee));
        }
        let scalar = self.cx.types.scalar_of(ty)?;
        if self.setup.part_count(self.cx, ty).unwrap_or(0) != value.parts().len() {
            return fold::compute(Op::Bitcast, ty, &[value.numbers()?]).map(Value::from);
        }
        let retype = |lane: Lane| Value::Scalar(scalar, scalar.truncate(lane.bits));
        Some(value.map(&|leaf| leaf.lane().map_or(Value::Undefined, retype)))
    }

    /// What the folder makes of `op`, if it knows it.
    fn arithmetic(&self, op: Op, ty: Type, operands: &[Value]) -> Option<Value> {
        if fold::is_lanewise(op) {
            return lanewise(
                op,
                self.cx.types.scalar_of(ty)?,
                &operands.iter().collect::<SmallVec<[_; 4]>>(),
            );
        } else if !op.is_pure() {
            return None;
        }
        let numeric = operands.iter().filter(|operand| !matches!(operand, Value::Literal(_)));
        let inputs = numeric.map(Value::numbers).collect::<Option<SmallVec<[_; 3]>>>()?;
        if self.cx.types.as_struct(ty).is_none() {
            return fold::compute(op, ty, &inputs).map(Value::from);
        }
        let half = |index| fold::compute_half(op, index, self.cx.types.part(ty, index)?, &inputs);
        (0..2).map(|index| half(index).map(Value::from)).collect()
    }

    /// `value` as the typed tree's builder would convert it, where a node implies a conversion.
    pub fn convert(&self, value: &Value, from: Type, to: Type) -> Value {
        let Some(scalar) = self.cx.types.scalar_of(to).filter(|_| from != to) else {
            return if from == to {
                value.clone()
            } else {
                self.reinterpret(value, to).unwrap_or(Value::Undefined)
            };
        };
        let value =
            value.map(&|leaf| leaf.lane().map_or(Value::Undefined, |lane| convert_lane(lane, scalar)));
        let Some(shape) = to.shape() else { return self.construct(to, &[value]) };
        let flat: Vec<_> = value.components().iter().flat_map(Value::components).collect();
        let rows = match (from.shape(), shape) {
            (Some(Shape::Matrix { rows, .. }), Shape::Matrix { .. }) | (_, Shape::Matrix { rows, .. }) => {
                rows.into()
            }
            _ => 0,
        };
        Value::of_shape(shape, |column, row| flat[(column * rows + row).min(flat.len() - 1)].clone())
    }
}

fn convert_lane(lane: Lane, to: Scalar) -> Value {
    let is_signed = lane.scalar.is_signed();
    let op = match (lane.scalar.kind(), to.kind()) {
        (ScalarKind::Float, _) | (_, ScalarKind::Bool) => return Value::Scalar(to, to.encode(lane.float())),
        (_, ScalarKind::Float) if is_signed => Op::ConvertSToF,
        (_, ScalarKind::Float) => Op::ConvertUToF,
        _ if is_signed => Op::SConvert,
        _ => Op::UConvert,
    };
    lanewise(op, to, &[&Value::Scalar(lane.scalar, lane.bits)]).unwrap_or(Value::Undefined)
}

fn select(condition: &Value, then: &Value, otherwise: &Value) -> Value {
    match condition {
        Value::Composite(conditions) => {
            let choices = then.parts().iter().zip(otherwise.parts());
            conditions
                .iter()
                .zip(choices)
                .map(|(condition, (then, otherwise))| select(condition, then, otherwise))
                .collect()
        }
        Value::Scalar(_, 0) => otherwise.clone(),
        Value::Scalar(..) => then.clone(),
        _ => then.map(&|_| Value::Undefined),
    }
}

/// Applies `op` to each component. An operand that is a scalar serves them all.
pub fn lanewise(op: Op, scalar: Scalar, operands: &[&Value]) -> Option<Value> {
    if let Some(count) = operands.iter().map(|operand| operand.parts().len()).find(|&count| count > 0) {
        let component = |index| {
            let parts = operands.iter().map(|&operand| operand.parts().get(index).unwrap_or(operand));
            lanewise(op, scalar, &parts.collect::<SmallVec<[_; 4]>>())
        };
        return (0..count).map(component).collect();
    }
    // Lowering evaluates the right of `&&` and `||` early, on the strength of this.
    let deciding = Value::bool(op == Op::LogicalOr);
    if matches!(op, Op::LogicalAnd | Op::LogicalOr) && operands.contains(&&deciding) {
        return Some(deciding);
    }
    let lanes: Option<SmallVec<[Lane; 4]>> = operands.iter().map(|operand| operand.lane()).collect();
    let Some(lanes) = lanes.filter(|lanes| is_defined_for(op, lanes)) else { return Some(Value::Undefined) };
    Some(Value::Scalar(scalar, scalar.truncate(fold::compute_lane(op, scalar, &lanes)?)))
}

/// The folder gives some value where SPIR-V gives none, but an optimiser need not keep to that one.
fn is_defined_for(op: Op, lanes: &[Lane]) -> bool {
    match (op, lanes) {
        (Op::UDiv | Op::SDiv | Op::UMod | Op::SRem | Op::SMod, [_, divisor]) => divisor.bits != 0,
        (Op::ShiftLeftLogical | Op::ShiftRightLogical | Op::ShiftRightArithmetic, [base, count]) => {
            count.bits < base.scalar.bits().into()
        }
        _ => true,
    }
}
