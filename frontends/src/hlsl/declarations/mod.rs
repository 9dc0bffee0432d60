//! Declarations, and what those of variables, parameters, members and aliases have in common.

mod attributes;
mod bodies;
mod constant_buffers;
pub mod functions;
pub mod qualifiers;
mod registers;
pub mod static_members;
mod uniforms;
mod variables;

use nanoshade_ir::spv::StorageClass;
use nanoshade_ir::{List, Span, Symbol, Type, Variable, hir};

use self::qualifiers::{Qualifiers, Words};
use super::scope::HlslEntity;
use super::types::{Spelled, Traits};
use super::{Checker, Entity};
use crate::sym;

/// One declared name, with all that is said of it.
pub struct Declared {
    pub name: Symbol,
    pub spelled: Spelled,
    pub qualifiers: Qualifiers,
    pub initializer: Option<hir::ExprId>,
    pub span: Span,
}

impl Declared {
    pub fn is(&self, words: Words) -> bool {
        self.qualifiers.words.intersects(words)
    }

    pub fn is_const(&self) -> bool {
        self.spelled.traits.contains(Traits::CONST)
    }

    pub fn into_variable(self, class: StorageClass) -> Variable {
        let mut decorations = self.qualifiers.decorations;
        self.spelled.decorate(&mut decorations);
        Variable { decorations, ..Variable::new(self.name, self.spelled.ty, class, self.span) }
    }
}

impl Checker<'_> {
    /// Gives each declarator of a declaration to `declare`.
    pub fn declarators(
        &mut self,
        qualifiers: List<hir::Qualifier>,
        ty: hir::ExprId,
        declarators: List<hir::Declarator>,
        mut declare: impl FnMut(&mut Self, Declared),
    ) {
        let qualifiers = self.qualifiers(qualifiers);
        self.meet_requirements(qualifiers.function.as_deref());
        let is_auto =
            matches!(self.hir[ty].kind, hir::ExprKind::Name { name: sym::auto }) && self.is_version(2029);
        let spelled = if is_auto { Type::VOID.into() } else { self.resolve_type(ty) };
        for declarator in &self.hir[declarators] {
            let declared = self.declarator(qualifiers.clone(), spelled, declarator);
            if declared.qualifiers.width.is_some() || declared.name == Symbol::EMPTY {
                let is_member =
                    self.function.is_none() && self.lang.names.scope(self.lang.names.current).class.is_some();
                self.check(
                    is_member && !declared.is(Words::STATIC),
                    "a bit-field must be a member of a struct, and not a `static` one",
                );
            }
            declare(self, declared);
        }
    }

    pub fn declarator(
        &mut self,
        mut qualifiers: Qualifiers,
        base: Spelled,
        written: &hir::Declarator,
    ) -> Declared {
        let hir::Declarator { name, dimensions, initializer, span, .. } = *written;
        self.add_qualifiers(written.qualifiers, &mut qualifiers);
        self.b.span = span;
        let spelled =
            Spelled { ty: self.array_type(base.ty, &self.hir[dimensions]), ..base }.with(qualifiers.traits);
        self.b.span = span;
        Declared { name, spelled, qualifiers, initializer, span }
    }

    /// `named` is what the aliased type is bound to, if it is one name.
    pub fn alias(
        &mut self,
        Declared { name, spelled, qualifiers, span, .. }: Declared,
        named: Option<Entity>,
    ) {
        self.meet_requirements(qualifiers.function.as_deref());
        match self.declared_here(name) {
            None if let Some(same @ Entity::Language(HlslEntity::Enum(_, ty))) = named
                && ty == spelled.ty =>
            {
                self.bind_name(name, same, span)
            }
            Some(Entity::Type(ty)) if ty == spelled.ty => {}
            Some(Entity::Language(HlslEntity::Alias(earlier))) if earlier == spelled => {}
            _ => self.bind_name(name, Entity::Language(HlslEntity::Alias(spelled)), span),
        }
    }
}
