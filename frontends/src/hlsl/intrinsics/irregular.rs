//! The intrinsics that are in no table, since they take types or make no code.

use nanoshade_ir::Type;
use nanoshade_ir::typed::ExprId;

use crate::check::Language;
use crate::hlsl::expressions::calls::Call;
use crate::hlsl::templates::Argument;
use crate::hlsl::types::buffers::BufferKind;
use crate::hlsl::types::objects::Object;
use crate::hlsl::{Checker, Hlsl};
use crate::sym;

impl Checker<'_> {
    pub fn irregular_intrinsic(&mut self, call: Call) -> ExprId {
        let (name, explicit) = (call.name, call.explicit.unwrap_or_default());
        match (name, call.arguments) {
            (sym::static_assert | sym::_Static_assert, &[condition, ..]) => {
                let condition = Hlsl::condition(self, condition);
                let holds =
                    self.b.module.as_const(condition).and_then(|constant| self.b.cx.constants.bits(constant));
                self.check(
                    holds == Some(1) || self.is_error(condition),
                    "this static assertion does not hold",
                );
                self.b.nothing()
            }
            (sym::RawBufferLoad, &[address, ref alignment @ ..]) => {
                let value = self.raw_place(
                    explicit.first().copied().unwrap_or(Argument::Type(Type::U32.into())),
                    address,
                    alignment,
                );
                self.b.as_value(value)
            }
            (sym::RawBufferStore, &[address, value, ref alignment @ ..]) => {
                let value = self.settled(value);
                let target = self.raw_place(
                    explicit.first().copied().unwrap_or(Argument::Type(self.b.ty(value).into())),
                    address,
                    alignment,
                );
                self.store_to(target, value)
            }
            (sym::static_pointer_cast | sym::reinterpret_pointer_cast, &[pointer])
                if let Some((BufferKind::Pointer, from)) = self.as_buffer(self.b.ty(pointer)) =>
            {
                let ty = self.buffer_type(sym::BufferPointer, BufferKind::Pointer, explicit);
                let is_base = self.as_buffer(ty).is_none_or(|(_, to)| self.path_to_base(from, to).is_some());
                self.check(
                    is_base || name == sym::reinterpret_pointer_cast,
                    "a static cast of a pointer must be to a base",
                );
                let alignments = self.pointer_alignment(self.b.ty(pointer)).zip(self.pointer_alignment(ty));
                self.check(
                    alignments.is_none_or(|(from, to)| to <= from),
                    "a cast cannot raise the alignment of a pointer",
                );
                self.b.convert(pointer, ty)
            }
            (sym::ext_execution_mode | sym::ext_execution_mode_id, _) => self.inline_mode(call),
            _ => self.call_builtin(Hlsl::functions(), name, call.arguments),
        }
    }

    /// The alignment that the type of a pointer states.
    fn pointer_alignment(&self, ty: Type) -> Option<u32> {
        let (_, block) = self.b.cx.types.as_pointer(ty)?;
        let Object::Buffer { alignment, .. } = self.lang.objects.get(block)? else { return None };
        alignment
    }

    /// What lies at a device address.
    fn raw_place(&mut self, ty: Argument, address: ExprId, alignment: &[ExprId]) -> ExprId {
        let bytes = match *alignment {
            [] => Some(self.b.cx.constants.u32(4)),
            [bytes] => self.b.module.as_const(bytes),
            _ => None,
        };
        let Some(bytes) = bytes else { return self.fail("an alignment must be one constant") };
        let pointer =
            self.buffer_type(sym::BufferPointer, BufferKind::Pointer, &[ty, Argument::Value(bytes)]);
        let pointer = self.cast(address, pointer.into());
        if self.is_error(pointer) {
            return pointer;
        }
        let block = self.block_of(pointer);
        self.b.part(block, 0)
    }
}
