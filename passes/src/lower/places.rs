//! Lowers places to addresses.

use nanoshade_ir::spv::StorageClass;
use nanoshade_ir::ssa::{Operands, Value};
use nanoshade_ir::typed::{PlaceId, PlaceKind};
use nanoshade_ir::{Const, Op, Symbol, Variable};

use super::Lowerer;

impl Lowerer<'_, '_> {
    /// The address of `place`, by at most one access chain.
    pub(super) fn address(&mut self, place: PlaceId) -> Value {
        self.access(place, false)
    }

    /// Likewise, for an address that will only be loaded from.
    pub(super) fn address_to_read(&mut self, place: PlaceId) -> Value {
        self.access(place, true)
    }

    fn access(&mut self, place: PlaceId, is_read_only: bool) -> Value {
        let mut indices = Operands::new();
        let whole = self.path(place, is_read_only, &mut indices);
        self.b.access(whole, &indices, self.typed[place].ty)
    }

    /// The address of the whole that `place` is part of, with the `indices` that lead from there.
    fn path(&mut self, place: PlaceId, is_read_only: bool, indices: &mut Operands) -> Value {
        let ty = self.typed[place].ty;
        match self.typed[place].kind {
            PlaceKind::Variable { variable } => self.shared.addresses[variable],
            PlaceKind::Pointee { pointer } => self.expr(pointer),
            PlaceKind::Member { base, field } => {
                let whole = self.path(base, is_read_only, indices);
                indices.push(self.b.cx.constants.i32(field.index as i32).into());
                whole
            }
            PlaceKind::Index { base, index } => {
                let whole = self.path(base, is_read_only, indices);
                indices.push(self.expr(index));
                whole
            }
            PlaceKind::Texel { image, coordinate } => {
                let operands = [self.expr(image), self.expr(coordinate), self.b.cx.constants.u32(0).into()];
                let pointer = self.b.cx.types.pointer(StorageClass::Image, ty);
                self.b.op(Op::ImageTexelPointer, pointer, &operands)
            }
            PlaceKind::Copy { value } => {
                let value = self.expr(value);
                if let Some(constant) = value.as_const().filter(|_| is_read_only) {
                    return self.table(constant);
                }
                let copy = self.b.variable(Symbol::EMPTY, ty, None);
                self.b.store(copy, value);
                copy
            }
            kind => unreachable!("an earlier pass removes {kind:?}"),
        }
    }

    /// The one global that holds `constant`, so that indexing it does not copy it.
    fn table(&mut self, constant: Const) -> Value {
        let b = &mut *self.b;
        let global = self.shared.tables.entry(constant).or_insert_with(|| {
            let variable =
                Variable::new(Symbol::EMPTY, b.cx.constants.ty(constant), StorageClass::Private, b.span);
            b.module.add_global(b.cx, Variable { initializer: Some(constant), ..variable })
        });
        (*global).into()
    }

    /// Whether loading `place` can neither go out of bounds, nor race, nor touch a resource that is not bound.
    pub(super) fn is_always_readable(&self, place: PlaceId) -> bool {
        use StorageClass as Class;
        self.typed.enclosing(place).all(|place| match self.typed[place].kind {
            PlaceKind::Variable { variable } => {
                matches!(
                    self.typed[variable].class,
                    Class::Function | Class::Private | Class::Input | Class::PushConstant
                )
            }
            PlaceKind::Member { .. } => true,
            PlaceKind::Index { base, index } => {
                self.typed[base].ty.scalar().is_some() && self.typed.as_const(index).is_some()
            }
            _ => false,
        })
    }
}
