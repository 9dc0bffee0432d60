//! The instances of templates of structs, aliases and variables.

use nanoshade_ir::{List, Symbol, hir};

use super::deduction::Deduction;
use super::{Argument, Arguments, Head, Pattern, Template, TemplateId};
use crate::check::Language;
use crate::hlsl::scope::{HlslEntity, ScopeId};
use crate::hlsl::types::keywords::keyword;
use crate::hlsl::{Checker, Entity, Hlsl};

impl Checker<'_> {
    /// What `name<arguments>` means, where the name is bound to `entity` or else is a builtin one.
    pub fn specialize(
        &mut self,
        name: Symbol,
        entity: Option<Entity>,
        arguments: List<hir::ExprId>,
    ) -> Entity {
        let Some(arguments) = self.template_arguments(arguments) else { return Entity::Error };
        match (entity, keyword(name)) {
            (Some(Entity::Language(HlslEntity::Template(id))), _) => {
                self.instantiate(id, &arguments).unwrap_or(Entity::Error)
            }
            (None, Some(keyword)) => {
                Entity::Language(HlslEntity::Alias(self.builtin_type(name, keyword, &arguments)))
            }
            (Some(Entity::Error), _) => Entity::Error,
            _ => {
                self.error_about(name, "is not a template of a type or a value");
                Entity::Error
            }
        }
    }

    fn instantiate(&mut self, id: TemplateId, given: &Arguments) -> Option<Entity> {
        if let Some(&known) = self.lang.templates.instances.get(&(id, given.clone())) {
            return Some(known);
        }
        let (span, count) = (self.b.span, self.b.cx.diagnostics.as_slice().len());
        let instance = self.deeper(|c| c.new_instance(id, given));
        if self.b.cx.diagnostics.as_slice().len() > count && !self.b.cx.diagnostics.is_fatal() {
            let name = self.text(self.lang.templates.all[id.0].name);
            let label = format!("in the instance of `{name}` that is needed here");
            self.b.cx.diagnostics.label_after(count, span, &label);
        }
        instance
    }

    /// Checks the most detailed pattern that fits, unless the arguments with their defaults have been seen before.
    fn new_instance(&mut self, id: TemplateId, given: &Arguments) -> Option<Entity> {
        let Template { name, primary, defaults, .. } = self.lang.templates.all[id.0];
        let values: Vec<_> = given.iter().copied().map(Some).collect();
        let (scope, arguments) = self.bind_parameters(primary, defaults, &values)?;
        let key = (id, arguments.clone());
        if let Some(&known) = self.lang.templates.instances.get(&key) {
            return Some(known);
        }
        let specializations = self.lang.templates.all[id.0].specializations.clone();
        let matches = specializations
            .into_iter()
            .filter_map(|(pattern, written)| self.match_pattern(pattern, written, &arguments));
        let (_, scope, pattern) = matches.max_by_key(|&(detail, ..)| detail).unwrap_or((0, scope, primary));
        let entity = self.within(scope, |c| {
            let Some((_, bases, members)) = c.as_struct_definition(pattern.declaration) else {
                Hlsl::declaration(c, pattern.declaration);
                return c.declared_here(name);
            };
            // Its members may mention it.
            let ty = c.new_class(name);
            c.lang.templates.instances.insert(key.clone(), Entity::Type(ty));
            c.lang.templates.note_origin(ty, Head::Declared(id), &arguments);
            Some(Entity::Type(members.map_or(ty, |members| c.define_class(ty, bases, members))))
        })?;
        self.lang.templates.instances.extend([(key, entity), ((id, given.clone()), entity)]);
        Some(entity)
    }

    /// If the `written` arguments of a pattern can be these, how detailed it is and the scope that makes them so.
    pub(super) fn match_pattern(
        &mut self,
        pattern: Pattern,
        written: List<hir::ExprId>,
        arguments: &[Argument],
    ) -> Option<(u32, ScopeId, Pattern)> {
        self.quietly(|c| {
            let mut deduction = Deduction::new(pattern, &[]);
            for (&written, &argument) in c.hir[written].iter().zip(arguments) {
                c.deduce(&mut deduction, written, argument)?;
            }
            let (scope, _) = c.bind_parameters(pattern, List::EMPTY, &deduction.values)?;
            let meant = c.within(scope, |c| c.template_arguments(written))?;
            let is_same = meant.iter().zip(arguments).all(|(&a, &b)| c.are_same(a, b));
            is_same.then_some((deduction.detail, scope, pattern))
        })
    }
}
