//! The definitions of `static` data members that stand outside their structs.

use nanoshade_ir::{Span, Symbol, Type, hir};
use rustc_hash::FxHashMap;

use super::Declared;
use crate::hlsl::scope::ScopeId;
use crate::hlsl::{Checker, Entity};

/// Where each has been defined, and whether after `template <>`.
pub type StaticMembers = FxHashMap<(ScopeId, Symbol), (Span, bool)>;

impl Checker<'_> {
    /// `type owner::name = value;`
    pub(super) fn static_member_outside(&mut self, owner: Option<hir::ExprId>, declared: Declared) {
        if self.check(self.function.is_none(), "a member cannot be defined in a function")
            && let Some((owner, _)) = self.named_scope(owner)
        {
            self.within(owner, |c| c.define_static_member(owner, declared, false));
        }
    }

    /// Gives a member of `owner` its value. A specialisation overrides what the template gives, before or after it.
    pub fn define_static_member(&mut self, owner: ScopeId, declared: Declared, is_specialized: bool) {
        let (name, span) = (declared.name, declared.span);
        self.b.span = span;
        let earlier = self.lang.names.own(owner, name);
        let Some(ty) = earlier.and_then(|entity| self.value_of(entity)).map(|value| self.b.ty(value)) else {
            self.error_about(name, "is not declared as `static` in its struct");
            return;
        };
        match self.lang.static_members.get(&(owner, name)) {
            Some(&(_, true)) if !is_specialized => return,
            Some(&(first, was)) if was == is_specialized => return self.redefinition(name, span, first),
            _ => self.lang.static_members.insert((owner, name), (span, is_specialized)),
        };
        let element = |ty| self.b.cx.types.innermost(ty);
        if element(ty) != element(declared.spelled.ty) && ![ty, declared.spelled.ty].contains(&Type::ERROR) {
            self.error_about(name, "was declared with another type");
            return;
        }
        match (earlier, declared.initializer) {
            (Some(Entity::Variable(variable)), Some(value)) if !declared.is_const() => {
                let value = self.initializer(value, ty);
                self.initialize_once(variable, value);
            }
            (_, Some(_)) => {
                let entity = self.own_variable(declared);
                self.lang.names.insert(owner, name, entity, span);
                // The member functions so far have used the variable.
                if let (Some(Entity::Variable(variable)), Some(value)) = (earlier, self.value_of(entity)) {
                    let value = self.coerce(value, ty);
                    self.initialize_once(variable, value);
                }
            }
            (_, None) => {}
        }
    }
}
