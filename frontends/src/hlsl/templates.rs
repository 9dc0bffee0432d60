//! Templates. An instance is the template's HIR, checked in a scope that binds its parameters.

use nanoshade_ir::hir::{self, ExprKind as HirExpr, StmtKind as HirStmt};
use nanoshade_ir::typed::FunctionId;
use nanoshade_ir::{Const, List, Symbol, Type, limits};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::calls::Call;
use super::deduction::Deduction;
use super::scope::{HlslEntity, ScopeId};
use super::types::{Spelled, Traits, keyword};
use super::{Checker, Entity, Hlsl};
use crate::check::{Language, OverloadSet};
use crate::sym;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Argument {
    Type(Spelled),
    Value(Const),
}

pub type Arguments = SmallVec<[Argument; 3]>;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct TemplateId(usize);

/// What a type is an instance of.
#[derive(Clone, Copy, PartialEq)]
pub enum Head {
    Builtin(Symbol),
    Declared(TemplateId),
}

/// `template <parameters> declaration`, and where it stands.
#[derive(Clone, Copy)]
pub struct Pattern {
    pub parameters: List<hir::Parameter>,
    declaration: hir::StmtId,
    pub scope: ScopeId,
}

struct Template {
    name: Symbol,
    primary: Pattern,
    /// The parameters of the first declaration, which gives the defaults.
    defaults: List<hir::Parameter>,
    /// Each with the arguments that it is for.
    specializations: Vec<(Pattern, List<hir::ExprId>)>,
    /// The definitions of member functions that stand outside it, each with the arguments of its struct.
    outlying: Vec<(Pattern, List<hir::ExprId>)>,
}

#[derive(Default)]
pub struct Templates {
    all: Vec<Template>,
    of_sets: FxHashMap<OverloadSet, Vec<TemplateId>>,
    instances: FxHashMap<(TemplateId, Arguments), Entity>,
    /// `None` where the signature made no sense.
    functions: FxHashMap<(TemplateId, Arguments), Option<FunctionId>>,
    pub origins: FxHashMap<Type, (Head, Arguments)>,
    depth: u32,
}

impl Templates {
    pub fn note_origin(&mut self, ty: Type, head: Head, arguments: &[Argument]) {
        self.origins.entry(ty).or_insert_with(|| (head, arguments.into()));
    }
}

impl Checker<'_> {
    pub(super) fn template(&mut self, parameters: List<hir::Parameter>, declaration: hir::StmtId) {
        let pattern = Pattern { parameters, declaration, scope: self.lang.names.current };
        self.b.span = self.hir[declaration].span;
        let path = match self.hir[declaration].kind {
            _ if !self.check(self.function.is_none(), "a template cannot be declared in a function") => {
                return;
            }
            HirStmt::Error => return,
            HirStmt::Function { name, .. } => return self.function_template(pattern, name),
            HirStmt::Variables { declarators, .. } | HirStmt::Typedef { declarators, .. }
                if declarators.len() == 1 =>
            {
                Some(HirExpr::Name { name: self.hir[declarators][0].name })
            }
            _ => self.as_struct_definition(declaration).and_then(|(name, ..)| Some(self.hir[name?].kind)),
        };
        match path {
            Some(HirExpr::Name { name }) => match self.declared_here(name) {
                Some(Entity::Language(HlslEntity::Template(id)))
                    if let Some((.., None)) =
                        self.as_struct_definition(self.lang.templates.all[id.0].primary.declaration) =>
                {
                    self.lang.templates.all[id.0].primary = pattern
                }
                _ => {
                    let id = self.add_template(name, pattern);
                    self.bind_name(name, Entity::Language(HlslEntity::Template(id)), self.b.span);
                }
            },
            Some(HirExpr::Generic { base, arguments }) if let Some(id) = self.struct_template(base) => {
                self.lang.templates.all[id.0].specializations.push((pattern, arguments))
            }
            _ => _ = self.error("a template must declare one struct, function, alias or variable"),
        }
    }

    fn struct_template(&mut self, path: hir::ExprId) -> Option<TemplateId> {
        let (_, Some(Entity::Language(HlslEntity::Template(id)))) = self.template_path(path)? else {
            return None;
        };
        Some(id)
    }

    fn as_struct_definition(
        &self,
        stmt: hir::StmtId,
    ) -> Option<(Option<hir::ExprId>, List<hir::ExprId>, Option<hir::StmtId>)> {
        let HirStmt::Variables { ty, .. } = self.hir[stmt].kind else { return None };
        let HirExpr::Struct { name, bases, members } = self.hir[ty].kind else { return None };
        Some((name, bases, members))
    }

    fn add_template(&mut self, name: Symbol, primary: Pattern) -> TemplateId {
        let (all, defaults) = (&mut self.lang.templates.all, primary.parameters);
        all.push(Template { name, primary, defaults, specializations: Vec::new(), outlying: Vec::new() });
        TemplateId(all.len() - 1)
    }

    fn function_template(&mut self, mut pattern: Pattern, path: hir::ExprId) {
        let (path, explicit) = match self.hir[path].kind {
            HirExpr::Generic { base, arguments } => (base, arguments),
            _ => (path, List::EMPTY),
        };
        let name = match self.hir[path].kind {
            HirExpr::Scoped { scope: Some(owner), .. }
                if let HirExpr::Generic { base, arguments } = self.hir[owner].kind
                    && let Some(id) = self.struct_template(base) =>
            {
                return self.lang.templates.all[id.0].outlying.insert(0, (pattern, arguments));
            }
            HirExpr::Scoped { scope, name } => {
                let Some((scope, _)) = self.named_scope(scope) else { return };
                pattern.scope = scope;
                name
            }
            HirExpr::Name { name } => name,
            _ => return,
        };
        let set = self.within(pattern.scope, |c| c.function_set(name));
        if pattern.parameters.is_empty() {
            self.within(pattern.scope, |c| c.specialize_function(set, name, explicit, pattern.declaration));
            return;
        }
        let shape = |pattern: Pattern| match self.hir[pattern.declaration].kind {
            HirStmt::Function { parameters, body, .. } => {
                (pattern.parameters.len(), parameters.len(), body.is_some())
            }
            _ => (0, 0, true),
        };
        let templates = &mut self.lang.templates;
        let (own, is_definition) = ((shape(pattern).0, shape(pattern).1, false), shape(pattern).2);
        let prototype = templates
            .of_sets
            .get(&set)
            .and_then(|ids| ids.iter().find(|id| shape(templates.all[id.0].primary) == own));
        match prototype.filter(|_| is_definition) {
            Some(id) => templates.all[id.0].primary = pattern,
            None => {
                let id = self.add_template(name, pattern);
                self.lang.templates.of_sets.entry(set).or_default().push(id);
            }
        }
    }

    /// `template <> result name<explicit>(parameters) { ... }`
    fn specialize_function(
        &mut self,
        set: OverloadSet,
        name: Symbol,
        explicit: List<hir::ExprId>,
        stmt: hir::StmtId,
    ) -> Option<()> {
        let (explicit, (function, declaration)) =
            (self.template_arguments(explicit)?, self.signature(name, stmt)?);
        let types = |c: &Self, parameters: &[nanoshade_ir::typed::Parameter]| -> Vec<Type> {
            parameters.iter().map(|each| c.b.module[each.variable].ty).collect()
        };
        let wanted = types(self, &function.parameters);
        let spelled = wanted
            .iter()
            .zip(&declaration.spelling)
            .map(|(&ty, &(_, traits))| Spelled::from(ty).with(traits));
        let mut instances = SmallVec::new();
        self.deduce_instances(
            set,
            &explicit,
            &spelled.collect::<Vec<_>>(),
            Some(function.result),
            &mut instances,
        );
        match instances.into_iter().find(|&id| types(self, &self.b.module[id].parameters) == wanted) {
            Some(id) => self.replace_definition(id, function, declaration),
            None => _ = self.error_about(name, "has no template that this could be a specialization of"),
        }
        Some(())
    }

    pub(super) fn template_arguments(&mut self, list: List<hir::ExprId>) -> Option<Arguments> {
        let span = self.b.span;
        let arguments = self.hir[list].iter().map(|&argument| self.template_argument(argument)).collect();
        self.b.span = span;
        arguments
    }

    fn template_argument(&mut self, argument: hir::ExprId) -> Option<Argument> {
        let errors = self.b.cx.diagnostics.error_count();
        let is_type = self.names_type(argument);
        if self.b.cx.diagnostics.error_count() > errors {
            return None;
        } else if is_type {
            let spelled = self.resolve_type(argument);
            return (spelled.ty != Type::ERROR)
                .then_some(Argument::Type(Spelled { traits: spelled.traits - Traits::CONST, ..spelled }));
        }
        let value = self.expr(argument);
        let value = self.settled(value);
        let constant = self.b.module.as_const(value);
        self.check(
            constant.is_some() || self.is_error(value),
            "a template argument must be a type or a constant",
        );
        constant.map(Argument::Value)
    }

    /// A scope in which the parameters have these values or else their `defaults`, and all of the values.
    fn bind_parameters(
        &mut self,
        pattern: Pattern,
        defaults: List<hir::Parameter>,
        given: &[Option<Argument>],
    ) -> Option<(ScopeId, Arguments)> {
        let (hir, span, scope) = (self.hir, self.b.span, self.lang.names.add_scope(pattern.scope));
        self.lang.names.scope(scope).is_instance = true;
        self.check(given.len() <= pattern.parameters.len(), "there are too many template arguments")
            .then_some(())?;
        let bind = |c: &mut Self, index: usize, parameter: &hir::Parameter| {
            let default = parameter
                .declarator
                .initializer
                .or(hir[defaults].get(index).and_then(|it| it.declarator.initializer));
            let argument = match (given.get(index).copied().flatten(), default) {
                (None, Some(default)) => Some(c.template_argument(default)?),
                (argument, _) => argument,
            };
            let is_type = matches!(hir[parameter.ty].kind, HirExpr::Name { name: sym::typename });
            let (argument, entity) = match argument {
                Some(Argument::Type(spelled)) if is_type => {
                    (Argument::Type(spelled), Entity::Language(HlslEntity::Alias(spelled)))
                }
                Some(Argument::Value(value)) if !is_type => {
                    let (ty, value) = (c.resolve_type(parameter.ty).ty, c.b.constant(value));
                    let value = c.coerce(value, ty);
                    c.b.module
                        .as_const(value)
                        .map(|value| (Argument::Value(value), Entity::Constant(value)))?
                }
                _ => {
                    c.b.span = span;
                    let what = if is_type { "needs a type" } else { "needs a constant" };
                    c.error_about(parameter.declarator.name, &format!("is a template parameter that {what}"));
                    return None;
                }
            };
            c.bind_name(parameter.declarator.name, entity, parameter.span);
            Some(argument)
        };
        let parameters = hir[pattern.parameters].iter().enumerate();
        let arguments = self.within(scope, |c| {
            parameters.map(|(index, parameter)| bind(c, index, parameter)).collect::<Option<_>>()
        })?;
        Some((scope, arguments))
    }

    /// What `name<arguments>` means, where the name is bound to `entity` or else is a builtin one.
    pub(super) fn specialize(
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

    /// Runs `check` for a new instance or for a default argument, unless there are too many.
    pub(super) fn deeper<T>(&mut self, check: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let Templates { depth, instances, functions, .. } = &self.lang.templates;
        if *depth >= limits::TEMPLATE_DEPTH || instances.len() + functions.len() >= limits::TEMPLATE_INSTANCES
        {
            let (depth, count) = (limits::TEMPLATE_DEPTH, limits::TEMPLATE_INSTANCES);
            let message = format!(
                "templates and default arguments exceed the limit of {depth} levels, or that of {count} instances"
            );
            self.b.cx.diagnostics.give_up(self.b.span, message);
        }
        if self.b.cx.diagnostics.is_fatal() {
            return None;
        }
        self.lang.templates.depth += 1;
        let result = check(self);
        self.lang.templates.depth -= 1;
        result
    }

    /// The result of `attempt`, unless it reports an error, which is then taken back.
    fn quietly<T>(&mut self, attempt: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let (count, errors) = (self.b.cx.diagnostics.as_slice().len(), self.b.cx.diagnostics.error_count());
        let result = attempt(self).filter(|_| self.b.cx.diagnostics.error_count() == errors);
        if result.is_none() && !self.b.cx.diagnostics.is_fatal() {
            self.b.cx.diagnostics.truncate(count);
        }
        result
    }

    fn instantiate(&mut self, id: TemplateId, given: &Arguments) -> Option<Entity> {
        if let Some(&known) = self.lang.templates.instances.get(&(id, given.clone())) {
            return Some(known);
        }
        let Template { name, primary, defaults, .. } = self.lang.templates.all[id.0];
        let (span, count) = (self.b.span, self.b.cx.diagnostics.as_slice().len());
        let instance = self.deeper(|c| {
            let (scope, arguments) =
                c.bind_parameters(primary, defaults, &given.iter().copied().map(Some).collect::<Vec<_>>())?;
            let key = (id, arguments.clone());
            if let Some(&known) = c.lang.templates.instances.get(&key) {
                return Some(known);
            }
            let specializations = c.lang.templates.all[id.0].specializations.clone();
            let matches = specializations
                .into_iter()
                .filter_map(|(pattern, written)| c.match_pattern(pattern, written, &arguments));
            let (_, scope, pattern) =
                matches.max_by_key(|&(detail, ..)| detail).unwrap_or((0, scope, primary));
            let entity = c.within(scope, |c| {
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
            c.lang.templates.instances.extend([(key, entity), ((id, given.clone()), entity)]);
            Some(entity)
        });
        if self.b.cx.diagnostics.as_slice().len() > count && !self.b.cx.diagnostics.is_fatal() {
            let label = format!("in the instance of `{}` that is needed here", self.text(name));
            self.b.cx.diagnostics.label_after(count, span, &label);
        }
        instance
    }

    /// If the `written` arguments of a pattern can be these, how detailed it is and the scope that makes them so.
    fn match_pattern(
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
            is_same.then_some((
                deduction.detail + 2 * (u16::MAX as u32 - pattern.parameters.len().min(999) as u32),
                scope,
                pattern,
            ))
        })
    }

    /// Adds the instances of the templates in `set` that a call could mean.
    pub(super) fn add_instances(
        &mut self,
        set: OverloadSet,
        call: &Call,
        candidates: &mut SmallVec<[FunctionId; 8]>,
    ) {
        if self.lang.templates.of_sets.contains_key(&set) {
            let spelled = |&argument: &_| {
                let is_narrow =
                    self.is_narrow(argument, 8) == Some(true) && self.b.ty(argument).shape().is_some();
                Spelled::from(self.b.ty(argument)).with(if is_narrow {
                    Traits::NARROW
                } else {
                    Traits::empty()
                })
            };
            let types: Vec<_> = call.arguments.iter().map(spelled).collect();
            self.deduce_instances(set, call.explicit.unwrap_or_default(), &types, None, candidates);
        }
    }

    /// Of several candidates with the same parameters, only a plain function or the most detailed template is kept.
    fn deduce_instances(
        &mut self,
        set: OverloadSet,
        explicit: &[Argument],
        arguments: &[Spelled],
        result: Option<Type>,
        candidates: &mut SmallVec<[FunctionId; 8]>,
    ) {
        let templates = self.lang.templates.of_sets.get(&set).cloned().unwrap_or_default();
        let mut found: Vec<_> = templates
            .into_iter()
            .filter_map(|id| self.quietly(|c| c.function_instance(id, explicit, arguments, result)))
            .collect();
        found.sort_by_cached_key(|&(detail, _)| std::cmp::Reverse(detail));
        let module = &*self.b.module;
        let types =
            |function: FunctionId| module[function].parameters.iter().map(|each| module[each.variable].ty);
        for (_, function) in found {
            if !candidates.iter().any(|&other| types(other).eq(types(function))) {
                candidates.push(function);
            }
        }
    }

    fn function_instance(
        &mut self,
        id: TemplateId,
        explicit: &[Argument],
        arguments: &[Spelled],
        result: Option<Type>,
    ) -> Option<(u32, FunctionId)> {
        let Template { name, primary, defaults, .. } = self.lang.templates.all[id.0];
        let HirStmt::Function { parameters, result: written, .. } = self.hir[primary.declaration].kind else {
            return None;
        };
        let mut deduction = Deduction::new(primary, explicit);
        self.deduce_call(&mut deduction, &self.hir[parameters], arguments)?;
        result.and_then(|result| self.deduce(&mut deduction, written, Argument::Type(result.into())));
        let (scope, arguments) = self.bind_parameters(primary, defaults, &deduction.values)?;
        let key = (id, arguments);
        let function = self.lang.templates.functions.get(&key).copied().unwrap_or_else(|| {
            let (function, declaration) =
                self.deeper(|c| c.quietly(|c| c.within(scope, |c| c.signature(name, primary.declaration))))?;
            let own = self.new_overload_set();
            Some(self.add_function(own, function, declaration))
        });
        self.lang.templates.functions.insert(key, function);
        Some((deduction.detail, function?))
    }

    /// Looks for the body of a member function of an instance among the definitions that stand outside its template.
    pub(super) fn define_outlying_members(&mut self, function: FunctionId) -> Option<()> {
        let owner = self.lang.functions.all[function].scope;
        let class = self.lang.names.scope(owner).class?;
        let (Head::Declared(id), arguments) = self.lang.templates.origins.get(&class)?.clone() else {
            return None;
        };
        for (pattern, written) in self.lang.templates.all[id.0].outlying.clone() {
            if let HirStmt::Function { name, .. } = self.hir[pattern.declaration].kind
                && let HirExpr::Scoped { name, .. } = self.hir[name].kind
                && name == self.b.module[function].name
                && !self.lang.functions.all[function].has_body
                && let Some((_, scope, _)) =
                    self.match_pattern(Pattern { scope: owner, ..pattern }, written, &arguments)
            {
                self.define_outside(owner, scope, name, pattern.declaration);
            }
        }
        Some(())
    }
}
