//! Function templates, whose instances join the candidates of a call.
//!
//! A prototype and a definition are kept as two templates. They are found to be one for each set of arguments, by giving
//! the same signature from patterns that are equally detailed.

use nanoshade_ir::hir::{self, StmtKind as HirStmt};
use nanoshade_ir::typed::{Function, FunctionId, Parameter};
use nanoshade_ir::{List, Sort, Symbol, Type};
use smallvec::SmallVec;

use super::deduction::Deduction;
use super::outlines::Outline;
use super::{Argument, Arguments, Path, Pattern, Template, TemplateId};
use crate::check::OverloadSet;
use crate::hlsl::Checker;
use crate::hlsl::declarations::functions::Declaration;
use crate::hlsl::expressions::calls::Call;
use crate::hlsl::scope::ScopeId;
use crate::hlsl::types::{Spelled, Traits};

/// What a function is an instance of.
#[derive(Clone)]
pub struct Origin {
    set: OverloadSet,
    arguments: Arguments,
    parameters: Vec<Spelled>,
    /// How detailed the template's parameters are.
    detail: u32,
}

impl Checker<'_> {
    pub(super) fn function_template(&mut self, pattern: Pattern, owner: ScopeId, path: Path) {
        let name = path.name;
        if path.owner.is_some() && self.lang.names.members(owner, name).next().is_none() {
            self.error_about(name, "is not declared in this scope");
            return;
        }
        let set = self.within(owner, |c| c.function_set(name));
        if pattern.parameters.is_empty() {
            self.specialize_function(set, name, path.arguments.unwrap_or(List::EMPTY), pattern.declaration);
            return;
        } else if path.arguments.is_some() {
            self.error("a function template cannot be partly specialized");
            return;
        }
        if let Some(earlier) = self.same_definition(set, pattern) {
            let earlier = self.hir[self.lang.templates.all[earlier.0].primary.declaration].span;
            return self.redefinition(name, self.b.span, earlier);
        }
        let id = self.add_template(name, pattern);
        self.lang.templates.of_sets.entry(set).or_default().push(id);
    }

    /// The template of `set` that has a body for what `pattern` also defines.
    fn same_definition(&self, set: OverloadSet, pattern: Pattern) -> Option<TemplateId> {
        let (hir, templates) = (self.hir, &self.lang.templates);
        let has_body = |pattern: Pattern| {
            matches!(hir[pattern.declaration].kind, HirStmt::Function { body: Some(_), .. })
        };
        let others = templates.of_sets.get(&set).filter(|_| has_body(pattern))?;
        let (outline, home) = (Outline::of_function(hir, pattern), self.lang.names.home(pattern.scope));
        others.iter().copied().find(|id| {
            let other = templates.all[id.0].primary;
            has_body(other)
                && self.lang.names.home(other.scope) == home
                && Outline::of_function(hir, other) == outline
        })
    }

    /// Makes way for a member template that is defined anew for one instance of its struct.
    pub(super) fn drop_definition(&mut self, set: OverloadSet, pattern: Pattern) {
        let earlier = self.same_definition(set, pattern);
        self.lang.templates.of_sets.entry(set).or_default().retain(|&id| Some(id) != earlier);
    }

    /// Gives an instance the body of an explicit specialisation.
    pub(super) fn override_body(&mut self, id: FunctionId, function: Function, declaration: Declaration) {
        let known = &mut self.lang.functions.all[id];
        if known.is_specialized && known.has_body {
            if declaration.has_body {
                self.error_about(function.name, "already has a body");
            }
            return;
        }
        known.is_specialized = true;
        self.replace_definition(id, function, declaration);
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
        let wanted = self.spelled_parameters(&function, &declaration);
        let mut instances = SmallVec::new();
        self.deduce_instances(set, &explicit, &wanted, Some(function.result), &mut instances);
        match instances.into_iter().find(|&id| self.take_same_types(&self.b.module[id], &function)) {
            Some(id) => self.override_body(id, function, declaration),
            None => _ = self.error_about(name, "has no template that this could be a specialization of"),
        }
        Some(())
    }

    /// Adds the instances of the templates in `set` that a call could mean.
    pub fn add_instances(
        &mut self,
        set: OverloadSet,
        call: &Call,
        candidates: &mut SmallVec<[FunctionId; 8]>,
    ) {
        if self.lang.templates.of_sets.contains_key(&set) {
            let spelled = |&argument: &_| {
                let traits = if self.is_narrow(argument) { Traits::NARROW } else { Traits::empty() };
                Spelled::from(self.b.ty(argument)).with(traits)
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
            .filter_map(|id| self.quietly(|c| c.function_instance(set, id, explicit, arguments, result)))
            .collect();
        // The most detailed come first, and of those the ones whose `half` parameters match.
        let misspelt = |function: FunctionId| {
            let pairs = self.lang.functions.all[function].spelling.iter().zip(arguments);
            pairs
                .filter(|&(&(_, traits), argument)| (traits ^ argument.traits).contains(Traits::NARROW))
                .count()
        };
        found.order_by(|&(detail, function)| !detail << 8 | misspelt(function) as u32);
        let module = &*self.b.module;
        let types =
            |function: FunctionId| module[function].parameters.iter().map(|each| module[each.variable].ty);
        for &(detail, function) in &found {
            // In a call, the parameters that are left to their defaults do not count.
            let given = arguments.len();
            let is_better = |&(own, other): &(u32, FunctionId)| {
                own > detail
                    && self.lang.functions.required_arguments(other) <= given
                    && types(other).take(given).eq(types(function).take(given))
            };
            let is_outdone = result.is_none() && found.iter().any(is_better);
            if !is_outdone && !candidates.iter().any(|&other| types(other).eq(types(function))) {
                candidates.push(function);
            }
        }
    }

    fn function_instance(
        &mut self,
        set: OverloadSet,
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
            let mut whole = Deduction::new(primary, &key.1);
            let types = self.spelled_parameters(&function, &declaration);
            self.deduce_call(&mut whole, &self.hir[parameters], &types);
            let origin = Origin { set, arguments: key.1.clone(), parameters: types, detail: whole.detail };
            Some(self.add_instance(origin, function, declaration))
        });
        self.lang.templates.functions.insert(key, function);
        Some((deduction.detail, function?))
    }

    /// Adds an instance, unless another declaration of its template has given it already.
    fn add_instance(
        &mut self,
        origin: Origin,
        function: Function,
        mut declaration: Declaration,
    ) -> FunctionId {
        let (templates, all) = (&self.lang.templates, &self.lang.functions.all);
        let mut rivals = templates.of_sets[&origin.set]
            .iter()
            .filter_map(|&id| *templates.functions.get(&(id, origin.arguments.clone()))?);
        let earlier = rivals.find(|&id| {
            self.b.module[id].result == function.result
                && all[id]
                    .origin
                    .as_ref()
                    .is_some_and(|it| it.detail == origin.detail && it.parameters == origin.parameters)
        });
        let Some(earlier) = earlier else {
            declaration.origin = Some(Box::new(origin));
            let own = self.new_overload_set();
            return self.add_function(own, function, declaration);
        };
        if declaration.has_body && !all[earlier].has_body && !all[earlier].is_specialized {
            self.replace_definition(earlier, function, declaration);
        }
        earlier
    }

    fn spelled_parameters(&self, function: &Function, declaration: &Declaration) -> Vec<Spelled> {
        let spelled = |(each, &(_, traits)): (&Parameter, _)| {
            Spelled::from(self.b.module[each.variable].ty).with(traits)
        };
        function.parameters.iter().zip(&declaration.spelling).map(spelled).collect()
    }

    fn take_same_types(&self, a: &Function, b: &Function) -> bool {
        let ty = |each: &Parameter| self.b.module[each.variable].ty;
        a.parameters.iter().map(ty).eq(b.parameters.iter().map(ty))
    }

    /// Looks for the body of an instance among the definitions that have followed its first call.
    pub fn find_definition(&mut self, function: FunctionId) {
        if let Some(Origin { set, arguments, parameters, .. }) =
            self.lang.functions.all[function].origin.as_deref().cloned()
        {
            self.deduce_instances(set, &arguments, &parameters, None, &mut SmallVec::new());
        }
    }
}
