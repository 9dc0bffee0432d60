//! Templates. An instance is the template's HIR, checked in a scope that binds its parameters.

mod arguments;
mod deduction;
mod functions;
mod instances;

use nanoshade_ir::hir::{self, ExprKind as HirExpr, QualifierKind, StmtKind as HirStmt};
use nanoshade_ir::typed::FunctionId;
use nanoshade_ir::{Const, List, Symbol, Type, limits};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

pub use self::functions::Origin;
use super::scope::{HlslEntity, ScopeId};
use super::types::Spelled;
use super::{Checker, Entity};
use crate::check::OverloadSet;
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
    /// Gives `set` the templates of `from` too.
    pub fn adopt(&mut self, set: OverloadSet, from: OverloadSet) {
        if let Some(templates) = self.of_sets.get(&from).cloned() {
            self.of_sets.entry(set).or_default().extend(templates);
        }
    }

    pub fn note_origin(&mut self, ty: Type, head: Head, arguments: &[Argument]) {
        self.origins.entry(ty).or_insert_with(|| (head, arguments.into()));
    }
}

impl Checker<'_> {
    pub fn template(&mut self, parameters: List<hir::Parameter>, declaration: hir::StmtId) {
        let pattern = Pattern { parameters, declaration, scope: self.lang.names.current };
        self.b.span = self.hir[declaration].span;
        let path = match self.hir[declaration].kind {
            _ if !self.check(self.function.is_none(), "a template cannot be declared in a function") => {
                return;
            }
            HirStmt::Error => return,
            HirStmt::Function { name, .. } => return self.function_template(pattern, name),
            HirStmt::Variables { qualifiers, .. }
                if let Some(last) = self.hir[qualifiers].last()
                    && let QualifierKind::Applied { name: sym::template, arguments } = last.kind =>
            {
                self.hir[arguments].first().map(|&instance| self.hir[instance].kind)
            }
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
            Some(HirExpr::Generic { base, arguments }) if let Some(id) = self.named_template(base) => {
                self.lang.templates.all[id.0].specializations.push((pattern, arguments))
            }
            _ => _ = self.error("a template must declare one struct, function, alias or variable"),
        }
    }

    fn named_template(&mut self, path: hir::ExprId) -> Option<TemplateId> {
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

    /// Runs `check` for a new instance or for a default argument, unless there are too many.
    pub fn deeper<T>(&mut self, check: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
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
}
