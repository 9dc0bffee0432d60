//! Enums, whose values are constants of their underlying type.

use nanoshade_ir::{List, Span, Symbol, Type, hir};

use crate::hlsl::scope::HlslEntity;
use crate::hlsl::{Checker, Entity};

impl Checker<'_> {
    pub fn enumeration(
        &mut self,
        name: Option<Symbol>,
        is_scoped: bool,
        base: Option<hir::ExprId>,
        values: List<hir::Declarator>,
    ) -> Type {
        let (span, ty) = (self.b.span, base.map_or(Type::I32, |base| self.resolve_type(base).ty));
        let Some(scalar) = ty.scalar().filter(|scalar| ty.is_scalar() && !scalar.is_float()) else {
            return self.no_type("an enum must be based on an integer type").ty;
        };
        let (scope, mut next) = (self.nested_scope(), 0);
        self.bind_name(name.unwrap_or_default(), Entity::Language(HlslEntity::Enum(scope, ty)), span);
        for value in &self.hir[values] {
            let given = value
                .initializer
                .and_then(|given| self.within(scope, |c| c.integer_constant(given, "an enum's value")));
            let number = given.and_then(|given| self.b.cx.constants.integer(given)).unwrap_or(next);
            let entity = Entity::Constant(self.b.cx.constants.scalar(scalar, number as u64));
            if is_scoped {
                self.within(scope, |c| c.bind_name(value.name, entity, value.span));
            } else {
                self.lang.names.insert(scope, value.name, entity, Span::NONE);
                self.bind_name(value.name, entity, value.span);
            }
            next = number.wrapping_add(1);
        }
        ty
    }
}
