//! Initialisers, in braces or not (4.1.11). One may give an array the size that its declaration left out.

use nanoshade_ir::hir::{self, ExprKind as Hir};
use nanoshade_ir::typed::ExprId;
use nanoshade_ir::{Contents, List, Type};

use crate::glsl::{Checker, features};

impl Checker<'_> {
    /// Checks the first value of a variable of type `ty`. The result's type has every array size.
    pub fn initializer(&mut self, value: hir::ExprId, ty: Type) -> ExprId {
        let span = self.hir[value].span;
        if let Hir::Braces { items } = self.hir[value].kind {
            self.b.span = span;
            if items.is_empty() && ty != Type::ERROR {
                self.require(&features::NULL_INITIALIZERS, "an empty initializer");
                self.check(
                    !self.b.cx.types.contents(ty).intersects(Contents::UNSIZED | Contents::HANDLE),
                    "this type cannot be set to zero",
                );
                let zero = self.b.cx.constants.zero(ty);
                return self.b.constant(zero);
            }
            self.require(&features::SHADING_LANGUAGE_420, "an initializer in braces");
            return self.braces(items, ty);
        }
        let (outer, value) = (self.b.span, self.expr(value));
        self.b.span = outer;
        if self.completes(self.b.ty(value), ty) { value } else { self.coerce(value, ty) }
    }

    /// Whether `actual` is `declared` with its missing array sizes filled in.
    pub fn completes(&self, actual: Type, declared: Type) -> bool {
        match (self.b.cx.types.as_array(actual), self.b.cx.types.as_array(declared)) {
            (Some((element, length @ Some(_))), Some((wanted, wanted_length))) => {
                (wanted_length.is_none() || wanted_length == length) && self.completes(element, wanted)
            }
            _ => actual == declared,
        }
    }

    fn braces(&mut self, items: List<hir::ExprId>, mut ty: Type) -> ExprId {
        let span = self.b.span;
        let is_unsized = self.b.cx.types.as_array(ty).is_some_and(|(_, length)| length.is_none());
        match self.b.cx.part_count(ty) {
            _ if ty == Type::ERROR => return self.b.error(),
            Some(count) if count as usize == items.len() => {}
            None if is_unsized && !items.is_empty() => {}
            Some(count) => {
                return self.fail(format!(
                    "`{}` needs {count} values, but there are {}",
                    self.type_name(ty),
                    items.len()
                ));
            }
            None => return self.fail(format!("`{}` cannot be initialized by this list", self.type_name(ty))),
        }
        let mut parts = Vec::with_capacity(items.len());
        for (index, &item) in self.hir[items].iter().enumerate() {
            // The first element settles the inner sizes of an array.
            let settled = parts
                .first()
                .filter(|_| self.b.cx.types.as_array(ty).is_some())
                .map(|&first| self.b.ty(first));
            self.b.span = self.hir[item].span;
            parts.push(self.initializer(
                item,
                settled.or(self.b.cx.types.part(ty, index as u32)).unwrap_or(Type::ERROR),
            ));
        }
        self.b.span = span;
        if let Some(&error) = parts.iter().find(|&&part| self.is_error(part)) {
            return error;
        }
        if self.b.cx.types.as_array(ty).is_some() {
            ty = self.b.cx.array_of(self.b.ty(parts[0]), parts.len() as u32);
        }
        self.b.construct(ty, &parts)
    }
}
