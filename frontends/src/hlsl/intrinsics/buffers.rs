//! The methods of structured and byte-address buffers, and of `vk::BufferPointer`.

use nanoshade_ir::layout::{self, Rules};
use nanoshade_ir::typed::{ExprId, Steps};
use nanoshade_ir::{Op, Scalar, Symbol, Type};

use crate::check::{Arguments, Language};
use crate::hlsl::expressions::calls::Call;
use crate::hlsl::templates::Argument;
use crate::hlsl::types::buffers::BufferKind;
use crate::hlsl::{Checker, Hlsl};
use crate::sym;

/// The methods of a byte-address buffer that move from one to four words.
const LOADS: [Symbol; 4] = [sym::Load, sym::Load2, sym::Load3, sym::Load4];
const STORES: [Symbol; 4] = [sym::Store, sym::Store2, sym::Store3, sym::Store4];

impl Checker<'_> {
    pub fn buffer_method(
        &mut self,
        buffer: ExprId,
        kind: BufferKind,
        element: Type,
        call: &Call,
    ) -> Option<ExprId> {
        use BufferKind::{AppendStructured, ConsumeStructured, Pointer, Structured, WritableStructured};
        Some(match (kind, call.name, call.arguments) {
            (Pointer, sym::Get, []) => {
                let block = self.block_of(buffer);
                self.b.part(block, 0)
            }
            (Pointer, ..) => return None,
            (Structured | WritableStructured, sym::Load, &[index]) => {
                let value = self.element(buffer, index);
                self.b.as_value(value)
            }
            // The first gives the counter's old value, and the second its new one.
            (WritableStructured, sym::IncrementCounter, []) => {
                let step = self.b.number(Type::I32, 1.0);
                let old = self.b.op(Op::CounterAdd, Type::I32, &[buffer, step]);
                self.b.convert(old, Type::U32)
            }
            (WritableStructured, sym::DecrementCounter, []) => {
                let step = self.b.number(Type::I32, -1.0);
                let old = self.b.op(Op::CounterAdd, Type::I32, &[buffer, step]);
                self.b.op(Op::IAdd, Type::U32, &[old, step])
            }
            (AppendStructured, sym::Append, &[value]) => {
                let value = self.coerce(value, element);
                self.b.op(Op::AppendElement, Type::VOID, &[buffer, value])
            }
            (ConsumeStructured, sym::Consume, []) => self.b.op(Op::ConsumeElement, element, &[buffer]),
            (_, sym::GetDimensions, &[count, stride]) => {
                let (_, block) = self.b.cx.types.as_pointer(self.b.ty(buffer))?;
                let data = &self.b.cx.types[self.b.cx.types.as_struct(block)?].members[0];
                let rules = Rules::new(self.packing(kind)).within(data);
                let bytes = layout::of(self.b.cx, data.ty, rules).ok()?.array_stride?;
                let (length, bytes) = (self.buffer_length(buffer), self.scalar(Scalar::U32, bytes.into()));
                let steps = [self.store_to(count, length), self.store_to(stride, bytes)];
                self.b.effects(Steps::from_slice(&steps))
            }
            _ => return None,
        })
    }

    pub fn byte_method(&mut self, buffer: ExprId, kind: BufferKind, call: &Call) -> Option<ExprId> {
        let (&first, rest) = call.arguments.split_first()?;
        if let (sym::GetDimensions, []) = (call.name, rest) {
            let length = self.buffer_length(buffer);
            let bytes = self.b.with_integer(Op::IMul, length, 4);
            return Some(self.store_to(first, bytes));
        }
        let address = self.coerce(first, Type::U32);
        let is_atomic = self.text(call.name).starts_with("Interlocked");
        match *rest {
            _ if self.is_error(address) => Some(address),
            _ if kind == BufferKind::Bytes && (is_atomic || STORES.contains(&call.name)) => {
                Some(self.fail("cannot assign to a read-only buffer"))
            }
            [] if LOADS.contains(&call.name) => {
                let ty = self.moved_type(call, LOADS, Type::U32)?;
                Some(self.b.op(Op::LoadBytes, ty, &[buffer, address]))
            }
            [value] if STORES.contains(&call.name) => {
                let value = self.settled(value);
                let value = self.coerce(value, self.moved_type(call, STORES, self.b.ty(value))?);
                Some(self.b.op(Op::StoreBytes, Type::VOID, &[buffer, address, value]))
            }
            _ if is_atomic => {
                Hlsl::functions().signatures.get(call.name).first()?;
                let index = self.b.with_integer(Op::ShiftRightLogical, address, 2);
                let arguments: Arguments =
                    [self.element(buffer, index)].iter().chain(rest).copied().collect();
                Some(self.call_builtin(Hlsl::functions(), call.name, &arguments))
            }
            _ => None,
        }
    }

    /// The type that one of `methods` moves. The first of them takes any, and by default `implied`.
    fn moved_type(&self, call: &Call, methods: [Symbol; 4], implied: Type) -> Option<Type> {
        let ty = match (methods.iter().position(|&name| name == call.name)?, call.explicit) {
            (0, Some(&[Argument::Type(spelled)])) => spelled.ty,
            (0, None) => implied,
            (index, None) => Type::vector(Scalar::U32, index as u8 + 1),
            _ => return None,
        };
        (ty.shape().is_some() || layout::in_byte_buffer(self.b.cx, ty).is_some()).then_some(ty)
    }

    fn buffer_length(&mut self, buffer: ExprId) -> ExprId {
        let member = self.b.literal(0);
        self.b.op(Op::ArrayLength, Type::U32, &[buffer, member])
    }

    /// Assigns to an `out` argument.
    pub fn store_to(&mut self, target: ExprId, value: ExprId) -> ExprId {
        let Some(place) = self.writable(target) else { return self.b.error() };
        let value = self.coerce(value, self.b.ty(target));
        self.b.assign(place, value)
    }
}
