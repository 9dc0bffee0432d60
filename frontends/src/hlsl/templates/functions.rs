//! Function templates, whose instances join the candidates of a call.
//!
//! A prototype and a definition are kept as two templates. They are found to be one for each set of arguments, by giving
//! the same signature from patterns that are equally detailed.

use nanoshade_ir::hir::{self, ExprKind as HirExpr, StmtKind as HirStmt};
use nanoshade_ir::typed::{Function, FunctionId, Parameter};
use nanoshade_ir::{List, Sort, Symbol, Type};
use smallvec::SmallVec;

use super::deduction::Deduction;
use super::{Argument, Arguments, Head, Pattern, Template, TemplateId};
use crate::check::OverloadSet;
use crate::hlsl::Checker;
use crate::hlsl::declarations::functions::Declaration;
use crate::hlsl::expressions::calls::Call;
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
    pub(super) fn function_template(&mut self, mut pattern: Pattern, path: hir::ExprId) {
        let (path, explicit) = match self.hir[path].kind {
            HirExpr::Generic { base, arguments } => (base, arguments),
            _ => (path, List::EMPTY),
        };
        let name = match self.hir[path].kind {
            HirExpr::Scoped { scope: Some(owner), .. }
                if let HirExpr::Generic { base, arguments } = self.hir[owner].kind
                    && let Some(id) = self.named_template(base) =>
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
        let id = self.add_template(name, pattern);
        self.lang.templates.of_sets.entry(set).or_default().push(id);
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
            Some(id) => self.replace_definition(id, function, declaration),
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
        if declaration.has_body && !all[earlier].has_body {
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
        match self.lang.functions.all[function].origin.as_deref().cloned() {
            Some(Origin { set, arguments, parameters, .. }) => {
                self.deduce_instances(set, &arguments, &parameters, None, &mut SmallVec::new())
            }
            None => _ = self.define_outlying_members(function),
        }
    }

    /// Likewise for a member function of an instance, among those that stand outside its template.
    fn define_outlying_members(&mut self, function: FunctionId) -> Option<()> {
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
