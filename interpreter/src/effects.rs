//! Atomics, texels, the end of an invocation, and a stand-in for every op that a CPU cannot model.

use nanoshade_ir::spv::{ImageOperands, StorageClass};
use nanoshade_ir::{Op, Properties, Scalar, Type};

use crate::inputs::{Key, digest};
use crate::machine::{Flow, Machine};
use crate::ops::{Application, lanewise};
use crate::{Pointer, Result, Value};

/// Each atomic op that combines memory with its last operand, or else with 1, and how.
const ATOMICS: [(Op, Op); 14] = [
    (Op::AtomicIAdd, Op::IAdd),
    (Op::AtomicISub, Op::ISub),
    (Op::AtomicIIncrement, Op::IAdd),
    (Op::AtomicIDecrement, Op::ISub),
    (Op::AtomicSMin, Op::SMin),
    (Op::AtomicUMin, Op::UMin),
    (Op::AtomicSMax, Op::SMax),
    (Op::AtomicUMax, Op::UMax),
    (Op::AtomicAnd, Op::BitwiseAnd),
    (Op::AtomicOr, Op::BitwiseOr),
    (Op::AtomicXor, Op::BitwiseXor),
    (Op::AtomicFAddEXT, Op::FAdd),
    (Op::AtomicFMinEXT, Op::FMin),
    (Op::AtomicFMaxEXT, Op::FMax),
];

fn discards(op: Op) -> bool {
    matches!(op, Op::Kill | Op::TerminateInvocation | Op::DemoteToHelperInvocation)
}

/// What an invocation does after `op`. Nothing that a demoted one goes on to do can be seen.
pub fn flow_after(op: Op) -> Flow {
    match op {
        Op::ControlBarrier => Flow::Barrier,
        _ if op.is(Properties::TERMINATOR) || discards(op) => Flow::Done,
        _ => Flow::Next,
    }
}

impl Machine<'_> {
    pub fn effect(&mut self, application: Application) -> Result<Value> {
        let Application { op, ty, operands, type_of } = application;
        match (op, operands) {
            (Op::ControlBarrier | Op::MemoryBarrier, _) => {}
            (Op::BeginInvocationInterlockEXT | Op::EndInvocationInterlockEXT, _) => {}
            (Op::LoadBytes, [buffer, start]) => return self.access_bytes(buffer, start, ty, None),
            (Op::StoreBytes, [buffer, start, value]) => {
                _ = self.access_bytes(buffer, start, type_of(2), Some(value))?
            }
            (Op::AtomicLoad, [pointer, ..]) => return self.load(pointer, ty),
            (Op::AtomicStore, [pointer, .., value]) => self.store(pointer, value.clone())?,
            (Op::AtomicExchange, [pointer, .., value]) => {
                return self.update(pointer, ty, |_| Some(value.clone()));
            }
            (Op::AtomicCompareExchange, [pointer, .., value, expected]) => {
                return self.update(pointer, ty, |old| {
                    Some(if old.index()? == expected.index()? { value } else { old }.clone())
                });
            }
            (_, [pointer, _, _, value @ ..])
                if let Some(&(_, op)) = ATOMICS.iter().find(|row| row.0 == op) =>
            {
                let scalar = ty.scalar().unwrap_or(Scalar::U32);
                let value = value.first().cloned().unwrap_or(Value::Scalar(scalar, 1));
                return self.update(pointer, ty, |old| lanewise(op, scalar, &[old, &value]));
            }
            (Op::ImageRead, [image, coordinate, rest @ ..]) => {
                let texel = self.texel(image, coordinate, sample(rest), ty)?;
                return self.load(&texel, ty);
            }
            (Op::ImageWrite, [image, coordinate, value, rest @ ..]) => {
                let texel = self.texel(image, coordinate, sample(rest), type_of(2))?;
                self.store(&texel, value.clone())?;
            }
            (Op::ImageTexelPointer, [image, coordinate, sample]) => {
                let pointee = self.cx.types.as_pointer(ty).map_or(ty, |(_, pointee)| pointee);
                return self.texel(image, coordinate, Some(sample), pointee);
            }
            (Op::ImageGather | Op::ImageDrefGather, [before @ .., Value::Literal(mask), offsets])
                if *mask == ImageOperands::ConstOffsets.0 =>
            {
                // Each component is the last of a gather at its own offset.
                let gather = |offset: &Value| {
                    let operands =
                        &[before, &[Value::Literal(ImageOperands::Offset.0), offset.clone()]].concat();
                    let texels = self.stand_in(Application { operands, ..application })?;
                    Ok(texels.parts().last().cloned().unwrap_or(Value::Undefined))
                };
                return offsets.parts().iter().map(gather).collect();
            }
            // Its message is laid out late, and only a debugger reads it.
            (Op::AbortKHR, _) => _ = self.record_effect(op, Some(0)),
            _ if discards(op) => self.discard(),
            _ => return self.stand_in(application),
        }
        Ok(Value::Undefined)
    }

    /// Changes what `pointer` points to, and returns what it was.
    fn update(
        &mut self,
        pointer: &Value,
        ty: Type,
        change: impl FnOnce(&Value) -> Option<Value>,
    ) -> Result<Value> {
        let old = self.load(pointer, ty)?;
        self.store(pointer, change(&old).unwrap_or(Value::Undefined))?;
        Ok(old)
    }

    /// The address of a texel, as a `ty`.
    pub fn texel(
        &mut self,
        image: &Value,
        coordinate: &Value,
        sample: Option<&Value>,
        ty: Type,
    ) -> Result<Value> {
        self.outcome.stand_in.get_or_insert(Op::ImageTexelPointer);
        let identity = (self.digest(image)?, self.digest(coordinate)?, sample.map_or(Some(0), Value::index));
        let (Some(image), Some(coordinate), Some(sample)) = identity else { return Ok(Value::Undefined) };
        Ok(Pointer::texel(digest((image, coordinate, sample)), ty))
    }

    /// A result that depends on just what the real one would depend on.
    fn stand_in(&mut self, Application { op, ty, operands, type_of }: Application) -> Result<Value> {
        let operands = &operands[..op.memory_mask_position().unwrap_or(usize::MAX).min(operands.len())];
        self.outcome.stand_in.get_or_insert(op);
        let is_sampling = op.is(Properties::SAMPLES);
        // Legalisation turns an implicit level into level 0, and moves and respells the image operands.
        let name = if is_sampling { &op.name().replace("Implicit", "Explicit") } else { op.name() };
        let (mut identity, mut overwritten) = (Some(digest(name)), Vec::new());
        for (position, operand) in operands.iter().enumerate() {
            let is_idle =
                || operand.all_leaves(&mut |leaf| matches!(leaf, Value::Literal(_) | Value::Scalar(_, 0)));
            if let Some((class, pointee)) = self.cx.types.as_pointer(type_of(position))
                && op.is(Properties::WRITES)
                && (class == StorageClass::Function || !(class.is_read_only() || class.is_laid_out()))
            {
                overwritten.push((operand, pointee));
            } else if !(is_sampling && position >= 2 && is_idle()) {
                let position = if is_sampling { position.min(2) } else { position };
                let operand = self.digest(operand)?.map(|operand| digest((position, operand)));
                identity = identity.zip(operand).map(|(so_far, operand)| so_far.wrapping_add(operand));
            }
        }
        if op.is(Properties::WRITES) {
            let number = self.record_effect(op, identity);
            identity = identity.map(|identity| digest((identity, number)));
        }
        // A payload often goes in undefined. What it held is an effect of its own, so that the rest stays defined.
        for (pointer, pointee) in overwritten {
            let held = self.digest(pointer)?;
            let number = self.record_effect(op, held);
            let value = self.stand_in_value(pointee, identity.map(|identity| digest((identity, number))))?;
            self.store(pointer, value)?;
        }
        self.stand_in_value(ty, identity)
    }

    fn stand_in_value(&self, ty: Type, identity: Option<u64>) -> Result<Value> {
        match identity {
            Some(identity) => self.setup.made_up(self.cx, ty, Key::new(identity)),
            None => self.undefined(ty),
        }
    }

    /// A number for `value`, or for what it points to, unless it is undefined.
    fn digest(&mut self, value: &Value) -> Result<Option<u64>> {
        let pointee = match value {
            Value::Pointer(pointer) if !pointer.is_physical() => self.try_load(value)?,
            _ => Some(value.clone()),
        };
        let mut identity = 0;
        let mut absorb = |leaf: &Value| {
            let number = match (leaf, leaf.lane()) {
                (&Value::Opaque(identity), _) => identity,
                (_, Some(lane)) if lane.scalar.is_float() => coarse(lane.float()),
                (_, Some(lane)) => lane.bits,
                _ => leaf.index().unwrap_or(0) as u64,
            };
            identity = digest((identity, number, 1u8));
            true
        };
        Ok(pointee.filter(Value::is_defined).map(|pointee| pointee.all_leaves(&mut absorb)).map(|_| identity))
    }
}

/// The sample or the level among the image operands of a read or a write.
fn sample(operands: &[Value]) -> Option<&Value> {
    let [Value::Literal(mask), first, ..] = operands else { return None };
    Some(first).filter(|_| mask & (ImageOperands::Sample.0 | ImageOperands::Lod.0) != 0)
}

/// A float rounded so that a change to its last bits rarely shows.
fn coarse(float: f64) -> u64 {
    if float.abs() > 1e-4 { (float.to_bits() + (1 << 43) + (1 << 37)) >> 44 } else { 0 }
}
