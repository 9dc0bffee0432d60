//! The instances of templates of structs, aliases and variables.

use nanoshade_ir::{List, Symbol, Type, hir};

use super::deduction::Deduction;
use super::outlines::Outline;
use super::{Argument, Arguments, Head, Pattern, Template, TemplateId};
use crate::check::Language;
use crate::hlsl::scope::{HlslEntity, ScopeId};
use crate::hlsl::types::Traits;
use crate::hlsl::types::keywords::keyword;
use crate::hlsl::{Checker, Entity, Hlsl};

/// A struct that a template has given.
#[derive(Clone)]
pub struct Instance {
    ty: Type,
    pub arguments: Arguments,
    /// How detailed the pattern is that has defined it, once one has.
    pub detail: Option<u32>,
}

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
        let (detail, scope, pattern) =
            self.best_specialization(id, &arguments).unwrap_or((0, scope, primary));
        let entity = self.within(scope, |c| {
            if c.as_struct_definition(pattern.declaration).is_none() {
                Hlsl::declaration(c, pattern.declaration);
                return c.declared_here(name);
            }
            // Its members may mention it.
            let (ty, templates) = (c.new_class(name), &mut c.lang.templates);
            templates.instances.insert(key.clone(), Entity::Type(ty));
            templates.note_origin(ty, Head::Declared(id), &arguments);
            let index = templates.all[id.0].instances.len();
            templates.all[id.0].instances.push(Instance { ty, arguments, detail: None });
            Some(Entity::Type(c.define_instance(id, index, pattern, detail)))
        })?;
        self.lang.templates.instances.extend([(key, entity), ((id, given.clone()), entity)]);
        Some(entity)
    }

    /// Defines a template's instance `index` by `pattern`, unless that is only a declaration.
    fn define_instance(&mut self, id: TemplateId, index: usize, pattern: Pattern, detail: u32) -> Type {
        let instance =
            Instance { detail: Some(detail), ..self.lang.templates.all[id.0].instances[index].clone() };
        let Some((_, bases, Some(members))) = self.as_struct_definition(pattern.declaration) else {
            return instance.ty;
        };
        self.lang.templates.all[id.0].instances[index].detail = instance.detail;
        let ty = self.define_class(instance.ty, bases, members);
        self.put_members(id, &instance);
        ty
    }

    /// Defines the instances that were named while the template had only been declared.
    pub(super) fn complete_instances(&mut self, id: TemplateId) {
        let Template { primary, defaults, ref instances, .. } = self.lang.templates.all[id.0];
        for index in 0..instances.len() {
            let Instance { ty, ref arguments, detail: None } = self.lang.templates.all[id.0].instances[index]
            else {
                continue;
            };
            let (arguments, values): (_, Vec<_>) =
                (arguments.clone(), arguments.iter().copied().map(Some).collect());
            let best = self
                .best_specialization(id, &arguments)
                .or_else(|| Some((0, self.bind_parameters(primary, defaults, &values)?.0, primary)));
            if let Some((detail, scope, pattern)) = best.filter(|&(.., pattern)| !self.is_forward(pattern)) {
                self.show_parameters(ty, scope);
                self.define_instance(id, index, pattern, detail);
            }
        }
    }

    /// Lets a struct that was declared elsewhere see the parameters that `scope` binds for its definition.
    pub(super) fn show_parameters(&mut self, class: Type, scope: ScopeId) {
        if let Some(inner) = self.class_scope(class) {
            self.lang.names.scope(inner).parent = Some(scope);
        }
    }

    pub(super) fn add_specialization(
        &mut self,
        id: TemplateId,
        pattern: Pattern,
        written: List<hir::ExprId>,
    ) {
        let (hir, template, span) = (self.hir, &self.lang.templates.all[id.0], self.b.span);
        let (name, outline) = (template.name, Outline::of_arguments(hir, pattern, written));
        let is_same =
            |&(other, written): &(Pattern, _)| Outline::of_arguments(hir, other, written) == outline;
        match template
            .specializations
            .iter()
            .position(is_same)
            .map(|index| (index, template.specializations[index].0))
        {
            Some(_) if self.is_forward(pattern) => return,
            Some((index, earlier)) if self.is_forward(earlier) => {
                _ = self.lang.templates.all[id.0].specializations.remove(index)
            }
            Some((_, earlier)) => return self.redefinition(name, span, hir[earlier.declaration].span),
            None => {}
        }
        self.lang.templates.all[id.0].specializations.push((pattern, written));
        for instance in self.lang.templates.all[id.0].instances.clone() {
            if let Some(used) = instance.detail.filter(|&used| used < u32::MAX)
                && self
                    .match_pattern(pattern, written, &instance.arguments)
                    .is_some_and(|(detail, ..)| detail > used)
            {
                self.b.span = span;
                self.error_about(name, "is specialized for arguments that it has already been used with");
            }
        }
        self.complete_instances(id);
    }

    /// The most detailed specialisation that fits, as [`Checker::match_pattern`] gives it.
    fn best_specialization(
        &mut self,
        id: TemplateId,
        arguments: &[Argument],
    ) -> Option<(u32, ScopeId, Pattern)> {
        let Template { name, ref specializations, .. } = self.lang.templates.all[id.0];
        let (span, mut matches) = (self.b.span, Vec::new());
        for (pattern, written) in specializations.clone() {
            matches.extend(self.match_pattern(pattern, written, arguments));
        }
        self.b.span = span;
        let best = *matches.iter().max_by_key(|&&(detail, ..)| detail)?;
        // Explicit ones tie where they are for two spellings of one type.
        if best.0 < u32::MAX
            && matches
                .iter()
                .filter(|&&(detail, _, pattern)| detail == best.0 && !self.is_forward(pattern))
                .count()
                > 1
        {
            self.error_about(name, "has two specializations that fit these arguments equally well");
        }
        Some(best)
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
                // An argument has lost any `const`, so a pattern that asks for one fits nothing.
                if let hir::ExprKind::Qualified { qualifiers, .. } = c.hir[written].kind {
                    (!c.qualifiers(qualifiers).traits.contains(Traits::CONST)).then_some(())?;
                }
                c.deduce(&mut deduction, written, argument)?;
            }
            let (scope, _) = c.bind_parameters(pattern, List::EMPTY, &deduction.values)?;
            let meant = c.within(scope, |c| c.template_arguments(written))?;
            let is_same = meant.iter().zip(arguments).all(|(&a, &b)| c.are_same(a, b));
            let detail = if pattern.parameters.is_empty() { u32::MAX } else { deduction.detail };
            is_same.then_some((detail, scope, pattern))
        })
    }
}
