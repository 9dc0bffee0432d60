//! What looks like a call: a constructor, a cast, a function, or the `length` method.

use nanoshade_ir::hir::{self, ExprKind as Hir};
use nanoshade_ir::spv::StorageClass;
use nanoshade_ir::typed::{ExprId, PlaceKind};
use nanoshade_ir::{List, Op, Scalar, Symbol, Type, TypeKind};

use crate::glsl::{Checker, features};
use crate::sym;

impl Checker<'_> {
    pub fn call_expr(&mut self, callee: hir::ExprId, arguments: List<hir::ExprId>) -> ExprId {
        let constructed = self.names_type(callee).then(|| self.resolve_type(callee));
        if let Hir::Member { base, name } = self.hir[callee].kind {
            return self.with_operands([base], |c, [base]| c.method(base, name, arguments));
        }
        let Some(arguments) = self.arguments(arguments) else { return self.b.error() };
        match (constructed, self.hir[callee].kind) {
            (Some(ty), _) => self.construct(ty, &arguments),
            (_, Hir::Name { name }) => {
                let call = self.call(name, &arguments);
                self.inlined_instruction(call)
            }
            (_, Hir::Error) => self.b.error(),
            _ => self.fail("only a function or a type can be called"),
        }
    }

    /// `(ty) value` (`GL_NV_explicit_typecast`).
    pub fn cast(&mut self, ty: hir::ExprId, value: hir::ExprId) -> ExprId {
        self.require(&features::CASTS, "a cast, unlike a constructor such as `float(x)`,");
        let ty = self.resolve_type(ty);
        let can_cast = ty.shape().is_some() || self.is_reference(ty) || ty == Type::ERROR;
        self.with_operands([value], |c, [value]| match can_cast {
            true => c.construct(ty, &[value]),
            false => c.fail(format!("nothing can be cast to `{}`", c.type_name(ty))),
        })
    }

    /// `base.length()` (5.5 to 5.7), the only method.
    fn method(&mut self, base: ExprId, name: Symbol, arguments: List<hir::ExprId>) -> ExprId {
        let ty = self.b.ty(base);
        let is_wide = name == sym::length64 && self.require(&features::WIDE_INDICES, "`length64()`");
        if name != sym::length && name != sym::length64 || !arguments.is_empty() {
            return self.fail("the only method is `length()`");
        }
        let length = match (self.b.cx.types.as_array(ty), self.b.cx.part_count(ty)) {
            (Some((_, Some(length))), _) => {
                self.require(&features::ARRAY_VALUES, "`length()`");
                self.b.constant(length)
            }
            (Some((_, None)), _) => {
                self.runtime_length(base, Type::of(if is_wide { Scalar::U64 } else { Scalar::U32 }))
            }
            _ if let TypeKind::Parametric { op, .. } = self.b.cx.types.kind(ty) => {
                self.parametric_length(ty, op)
            }
            (None, Some(count)) if ty.shape().is_some() => {
                self.require(&features::SHADING_LANGUAGE_420, "the `length()` of a vector or a matrix");
                self.b.number(Type::I32, count.into())
            }
            _ => self.fail(format!("`{}` has no `length()`", self.type_name(ty))),
        };
        self.b.convert(length, Type::of(if is_wide { Scalar::I64 } else { Scalar::I32 }))
    }

    fn runtime_length(&mut self, array: ExprId, ty: Type) -> ExprId {
        match self.b.module.as_load(array).map(|place| self.b.module[place].kind) {
            Some(PlaceKind::Member { base, field })
                if matches!(
                    self.b.module.class_of(self.b.cx, base),
                    StorageClass::StorageBuffer | StorageClass::ShaderRecordBufferKHR
                ) =>
            {
                let operands = [self.b.address(base), self.b.literal(field.index)];
                self.b.op(Op::ArrayLength, ty, &operands)
            }
            _ => self.fail("this array has no size yet, and so no `length()`"),
        }
    }
}
