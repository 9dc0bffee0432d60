//! What looks like a call: a constructor, a function, the `length` method, or a builtin that no recipe can give.

use nanoshade_ir::hir::{self, ExprKind as Hir};
use nanoshade_ir::spv::StorageClass;
use nanoshade_ir::typed::{ExprId, PlaceKind};
use nanoshade_ir::{Contents, List, Op, Symbol, Type};

use super::{Checker, features};
use crate::sym;

impl Checker<'_> {
    pub(super) fn call_expr(&mut self, callee: hir::ExprId, arguments: List<hir::ExprId>) -> ExprId {
        let constructed = self.names_type(callee).then(|| self.resolve_type(callee));
        if let Hir::Member { base, name } = self.hir[callee].kind {
            return self.with_operands([base], |c, [base]| c.method(base, name, arguments));
        }
        let Some(arguments) = self.arguments(arguments) else { return self.b.error() };
        match (constructed, self.hir[callee].kind) {
            (Some(ty), _) => self.construct(ty, &arguments),
            (_, Hir::Name { name }) => self.call(name, &arguments),
            (_, Hir::Error) => self.b.error(),
            _ => self.fail("only a function or a type can be called"),
        }
    }

    /// `base.length()` (5.5 to 5.7), the only method.
    fn method(&mut self, base: ExprId, name: Symbol, arguments: List<hir::ExprId>) -> ExprId {
        let ty = self.b.ty(base);
        if name != sym::length || !arguments.is_empty() {
            return self.fail("the only method is `length()`");
        }
        let length = match (self.b.cx.types.as_array(ty), self.b.cx.part_count(ty)) {
            (Some((_, Some(length))), _) => {
                self.require(&features::ARRAY_VALUES, "`length()`");
                self.b.constant(length)
            }
            (Some((_, None)), _) => self.runtime_length(base),
            (None, Some(count)) if ty.shape().is_some() => {
                self.require(&features::SHADING_LANGUAGE_420, "the `length()` of a vector or a matrix");
                self.b.number(Type::I32, count.into())
            }
            _ => self.fail(format!("`{}` has no `length()`", self.type_name(ty))),
        };
        self.b.convert(length, Type::I32)
    }

    fn runtime_length(&mut self, array: ExprId) -> ExprId {
        match self.b.module.as_load(array).map(|place| self.b.module[place].kind) {
            Some(PlaceKind::Member { base, field })
                if self.b.module.class_of(self.b.cx, base) == StorageClass::StorageBuffer =>
            {
                let operands = [self.b.address(base), self.b.literal(field.index)];
                self.b.op(Op::ArrayLength, Type::U32, &operands)
            }
            _ => self.fail("this array has no size yet, and so no `length()`"),
        }
    }

    pub(super) fn special_call(&mut self, name: Symbol, arguments: &[ExprId], _result: Type) -> ExprId {
        match name {
            sym::non_uniform => self.non_uniform(arguments[0]),
            _ => unreachable!("`@{}` has no code", self.text(name)),
        }
    }

    /// `nonuniformEXT(value)`. A resource stays a place, with the mark on the indices that pick it.
    fn non_uniform(&mut self, value: ExprId) -> ExprId {
        let ty = self.b.ty(value);
        let is_resource = self.b.cx.types.contents(ty).contains(Contents::HANDLE)
            || self.b.cx.types.as_struct(ty).is_some();
        let Some(place) = self.b.module.as_load(value).filter(|_| is_resource) else {
            return self.b.op(Op::NonUniform, ty, &[value]);
        };
        for part in self.b.module.enclosing(place).collect::<Vec<_>>() {
            if let PlaceKind::Index { base, index } = self.b.module[part].kind {
                let index = self.b.op(Op::NonUniform, self.b.ty(index), &[index]);
                self.b.module[part].kind = PlaceKind::Index { base, index };
            }
        }
        value
    }
}
