//! Function templates, whose instances join the candidates of a call.

use nanoshade_ir::hir::{self, ExprKind as HirExpr, StmtKind as HirStmt};
use nanoshade_ir::typed::{FunctionId, Parameter};
use nanoshade_ir::{List, Symbol, Type};
use smallvec::SmallVec;

use super::deduction::Deduction;
use super::{Argument, Head, Pattern, Template, TemplateId};
use crate::check::OverloadSet;
use crate::hlsl::Checker;
use crate::hlsl::expressions::calls::Call;
use crate::hlsl::types::{Spelled, Traits};

impl Checker<'_> {
    pub(super) fn function_template(&mut self, mut pattern: Pattern, path: hir::ExprId) {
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
        self.add_function_template(set, name, pattern);
    }

    /// A definition takes the place of an earlier prototype with as many parameters of both kinds. A prototype with
    /// default arguments stays too, for its instances to lend them to the definition's.
    fn add_function_template(&mut self, set: OverloadSet, name: Symbol, pattern: Pattern) {
        let shape = |pattern: Pattern| match self.hir[pattern.declaration].kind {
            HirStmt::Function { parameters, body, .. } => {
                (pattern.parameters.len(), parameters.len(), body.is_some())
            }
            _ => (0, 0, true),
        };
        let templates = &mut self.lang.templates;
        let (template_parameters, parameters, is_definition) = shape(pattern);
        let own = (template_parameters, parameters, false);
        let is_open = |template: &Template| shape(template.primary) == own && !template.only_lends_defaults;
        let mut ids = templates.of_sets.get(&set).into_iter().flatten();
        let prototype = ids.find(|id| is_open(&templates.all[id.0])).filter(|_| is_definition);
        let replaced = prototype.map(|id| std::mem::replace(&mut templates.all[id.0].primary, pattern));
        if replaced.is_none_or(|prototype| self.has_default_arguments(prototype)) {
            let id = self.add_template(name, replaced.unwrap_or(pattern));
            self.lang.templates.all[id.0].only_lends_defaults = replaced.is_some();
            self.lang.templates.of_sets.entry(set).or_default().push(id);
        }
    }

    fn has_default_arguments(&self, pattern: Pattern) -> bool {
        let HirStmt::Function { parameters, .. } = self.hir[pattern.declaration].kind else { return false };
        self.hir[parameters].iter().any(|parameter| parameter.declarator.initializer.is_some())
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
        let types = |c: &Self, parameters: &[Parameter]| -> Vec<Type> {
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

    /// Adds the instances of the templates in `set` that a call could mean.
    pub fn add_instances(
        &mut self,
        set: OverloadSet,
        call: &Call,
        candidates: &mut SmallVec<[FunctionId; 8]>,
    ) {
        if self.lang.templates.of_sets.contains_key(&set) {
            let spelled = |&argument: &_| {
                let is_narrow = self.is_narrow(argument);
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
        let all = &self.lang.functions.all;
        found.sort_by_cached_key(|&(detail, function)| std::cmp::Reverse((detail, all[function].has_body)));
        let module = &*self.b.module;
        let types =
            |function: FunctionId| module[function].parameters.iter().map(|each| module[each.variable].ty);
        for &(detail, function) in &found {
            for &(own, prototype) in &found {
                if own == detail && prototype != function && types(prototype).eq(types(function)) {
                    self.lang.functions.lend_defaults(prototype, function);
                }
            }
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
    pub fn define_outlying_members(&mut self, function: FunctionId) -> Option<()> {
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
