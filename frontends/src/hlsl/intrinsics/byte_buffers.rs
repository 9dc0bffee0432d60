//! The methods of `ByteAddressBuffer`, which is an array of `uint`. Values lie in it as in a structured buffer of
//! Direct3D's, and are moved one scalar at a time.

use nanoshade_ir::layout::{Layouts, Rules};
use nanoshade_ir::spv::Scope;
use nanoshade_ir::typed::{ExprId, Steps};
use nanoshade_ir::{BinaryOp, Contents, Op, Packing, Scalar, Shape, Symbol, Type, TypeKind};

use crate::check::{Arguments, Language};
use crate::hlsl::expressions::calls::Call;
use crate::hlsl::templates::Argument;
use crate::hlsl::{Checker, Hlsl};
use crate::sym;

/// A place in a buffer. Both parts may be mentioned any number of times.
struct Address<F> {
    buffer: F,
    bytes: ExprId,
}

impl Checker<'_> {
    pub fn byte_method(&mut self, buffer: ExprId, call: &Call) -> Option<ExprId> {
        let (&first, rest) = call.arguments.split_first()?;
        if let (sym::GetDimensions, []) = (call.name, rest) {
            let length = self.buffer_length(buffer);
            let bytes = self.with_number(BinaryOp::Multiply, length, 4);
            return Some(self.store_to(first, bytes));
        }
        let mut steps = Steps::new();
        let (buffer, bytes) = (self.shared_buffer(buffer, &mut steps), self.coerce(first, Type::U32));
        let address = Address { buffer, bytes: self.b.share(bytes, &mut steps) };
        let size = |names: [Symbol; 4]| {
            names.iter().position(|&name| name == call.name).map(|index| index as u8 + 1)
        };
        let ty = |size, implied| match call.explicit {
            Some(&[Argument::Type(spelled)]) if size == 1 => Some(spelled.ty),
            Some(_) => None,
            None => Some(if size == 1 { implied } else { Type::vector(Scalar::U32, size) }),
        };
        let result = match (
            size([sym::Load, sym::Load2, sym::Load3, sym::Load4]),
            size([sym::Store, sym::Store2, sym::Store3, sym::Store4]),
            rest,
        ) {
            _ if self.is_error(bytes) => bytes,
            (Some(size), _, []) => self.load_bytes(&address, ty(size, Type::U32)?, &mut steps)?,
            (_, Some(size), &[value]) => {
                let value = self.settled(value);
                let value = self.coerce(value, ty(size, self.b.ty(value))?);
                self.store_bytes(&address, value, &mut steps)?
            }
            _ if self.text(call.name).starts_with("Interlocked") => {
                let word = self.word(&address, 0);
                self.writable(word)?;
                let arguments: Arguments = [word].iter().chain(rest).copied().collect();
                Hlsl::functions().signatures.get(call.name).first()?;
                self.call_builtin(Hlsl::functions(), call.name, &arguments)
            }
            _ => return None,
        };
        Some(self.b.sequence(steps, result))
    }

    fn with_number(&mut self, operator: BinaryOp, value: ExprId, number: u32) -> ExprId {
        let number = self.scalar(Scalar::U32, number.into());
        if self.b.module.as_const(number) == Some(self.b.cx.constants.u32(0)) {
            return value;
        }
        self.binary_operator(operator, value, number)
    }

    /// The word that holds the byte `offset` after `address`.
    fn word(&mut self, address: &Address<impl Fn(&mut Checker) -> ExprId>, offset: u32) -> ExprId {
        let bytes = self.with_number(BinaryOp::Add, address.bytes, offset);
        let (buffer, index) = ((address.buffer)(self), self.with_number(BinaryOp::ShiftRight, bytes, 2));
        self.element(buffer, index)
    }

    /// How far into its word a 16-bit scalar lies, in bits.
    fn half_shift(&mut self, bytes: ExprId, offset: u32, steps: &mut Steps) -> ExprId {
        let bytes = self.with_number(BinaryOp::Add, bytes, offset);
        let half = self.with_number(BinaryOp::BitAnd, bytes, 2);
        let bits = self.with_number(BinaryOp::Multiply, half, 8);
        self.b.share(bits, steps)
    }

    /// The type and the offset of each scalar of a `ty`, in the order that flattening gives them.
    fn scalar_offsets(&self, ty: Type) -> Option<Vec<(Scalar, u32)>> {
        let is_plain = !self.b.cx.types.contents(ty).contains(Contents::HANDLE);
        self.b.cx.leaf_count(ty).filter(|_| is_plain)?;
        let (mut scalars, rules) = (Vec::new(), Rules::new(Packing::DirectXStructured));
        self.add_offsets(ty, 0, rules, &mut Layouts::default(), &mut scalars).map(|()| scalars)
    }

    fn add_offsets(
        &self,
        ty: Type,
        start: u32,
        rules: Rules,
        layouts: &mut Layouts,
        scalars: &mut Vec<(Scalar, u32)>,
    ) -> Option<()> {
        let cx = &*self.b.cx;
        match cx.types.kind(ty) {
            TypeKind::Numeric { scalar, shape } => {
                let position = |index: u8| match shape {
                    Shape::Matrix { columns, rows } if !cx.options.hlsl.row_major_byte_buffers => {
                        index % rows * columns + index / rows
                    }
                    _ => index,
                };
                scalars.extend(
                    (0..shape.count())
                        .map(|index| (scalar, start + u32::from(position(index)) * scalar.bits() / 8)),
                );
            }
            TypeKind::Array { element, .. } => {
                let stride = layouts.of(cx, ty, rules).ok()?.array_stride?;
                (0..cx.part_count(ty)?).try_for_each(|index| {
                    self.add_offsets(element, start + index * stride, rules, layouts, scalars)
                })?;
            }
            TypeKind::Struct { id } => {
                for (member, placement) in
                    cx.types[id].members.iter().zip(layouts.members(cx, id, rules).ok()?)
                {
                    self.add_offsets(member.ty, start + placement.offset, rules, layouts, scalars)?;
                }
            }
            _ => return None,
        }
        Some(())
    }

    fn load_bytes(
        &mut self,
        address: &Address<impl Fn(&mut Checker) -> ExprId>,
        ty: Type,
        steps: &mut Steps,
    ) -> Option<ExprId> {
        let mut leaves = Vec::new();
        for (scalar, offset) in self.scalar_offsets(ty)? {
            let word = self.word(address, offset);
            let bits = match scalar.bits() {
                16 => {
                    let shift = self.half_shift(address.bytes, offset, steps);
                    let low = self.b.op(Op::ShiftRightLogical, Type::U32, &[word, shift]);
                    self.b.convert_scalars(low, Scalar::U16)
                }
                64 => {
                    let high = self.word(address, offset + 4);
                    self.b.construct(Type::vector(Scalar::U32, 2), &[word, high])
                }
                _ => word,
            };
            leaves.push(if scalar == Scalar::Bool { bits } else { self.reinterpret(bits, Type::of(scalar)) });
        }
        let value = self.b.assemble(ty, &mut leaves.into_iter());
        Some(self.b.as_value(value))
    }

    fn store_bytes(
        &mut self,
        address: &Address<impl Fn(&mut Checker) -> ExprId>,
        value: ExprId,
        steps: &mut Steps,
    ) -> Option<ExprId> {
        let (first, mut leaves) = (self.word(address, 0), Vec::new());
        if self.is_error(value) || self.writable(first).is_none() {
            return Some(self.b.error());
        }
        let scalars = self.scalar_offsets(self.b.ty(value))?;
        self.b.flatten(value, steps, &mut leaves);
        for ((scalar, offset), leaf) in scalars.into_iter().zip(leaves) {
            let words = match scalar.bits() {
                16 => {
                    self.store_half(address, offset, leaf, steps);
                    continue;
                }
                64 => {
                    let pair = self.reinterpret(leaf, Type::vector(Scalar::U32, 2));
                    let pair = self.b.share(pair, steps);
                    vec![self.b.part(pair, 0), self.b.part(pair, 1)]
                }
                _ if scalar == Scalar::Bool => vec![leaf],
                _ => vec![self.reinterpret(leaf, Type::U32)],
            };
            for (value, offset) in words.into_iter().zip([offset, offset + 4]) {
                let word = self.word(address, offset);
                steps.push(self.store_to(word, value));
            }
        }
        Some(self.b.nothing())
    }

    /// Another invocation may own the rest of the word, so the half is cleared and set atomically.
    fn store_half(
        &mut self,
        address: &Address<impl Fn(&mut Checker) -> ExprId>,
        offset: u32,
        value: ExprId,
        steps: &mut Steps,
    ) {
        let (shift, value) =
            (self.half_shift(address.bytes, offset, steps), self.reinterpret(value, Type::of(Scalar::U16)));
        let [mask, value] = [self.scalar(Scalar::U32, 0xffff), self.b.convert(value, Type::U32)]
            .map(|low| self.b.op(Op::ShiftLeftLogical, Type::U32, &[low, shift]));
        for (op, operand) in [(Op::AtomicAnd, self.b.op(Op::Not, Type::U32, &[mask])), (Op::AtomicOr, value)]
        {
            let word = self.word(address, offset);
            let operands = [
                self.reference(word),
                self.scalar(Scalar::U32, Scope::Device.0.into()),
                self.scalar(Scalar::U32, 0),
                operand,
            ];
            steps.push(self.b.op(op, Type::U32, &operands));
        }
    }
}
