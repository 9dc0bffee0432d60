//! Templates. An instance is the template's HIR, checked in a scope that binds its parameters.

mod arguments;
mod deduction;
mod functions;
mod instances;
mod members;
mod outlines;

use nanoshade_ir::hir::{self, ExprKind as HirExpr, QualifierKind, StmtKind as HirStmt};
use nanoshade_ir::typed::FunctionId;
use nanoshade_ir::{Const, List, Symbol, Type, limits};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

pub use self::functions::Origin;
use self::instances::Instance;
use self::members::Outlying;
use super::scope::{HlslEntity, ScopeId};
use super::types::Spelled;
use super::{Checker, Entity};
use crate::check::OverloadSet;
use crate::sym;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Argument {
    Type(Spelled),
    Value(Const),
    Template(TemplateId),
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
    /// The definitions of members that stand outside it.
    outlying: Vec<Outlying>,
    /// The structs that it has given.
    instances: Vec<Instance>,
}

/// `owner::name<arguments>`, as a template declares it.
#[derive(Clone, Copy)]
struct Path {
    owner: Option<hir::ExprId>,
    name: Symbol,
    arguments: Option<List<hir::ExprId>>,
}

impl Path {
    fn split(hir: &hir::Module, path: hir::ExprId) -> Option<Path> {
        match hir[path].kind {
            HirExpr::Name { name } => Some(Path { owner: None, name, arguments: None }),
            HirExpr::Scoped { scope, name } => Some(Path { owner: scope, name, arguments: None }),
            HirExpr::Generic { base, arguments } => {
                Some(Path { arguments: Some(arguments), ..Path::split(hir, base)? })
            }
            _ => None,
        }
    }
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

fn template_of(entity: Entity) -> Option<TemplateId> {
    if let Entity::Language(HlslEntity::Template(id)) = entity { Some(id) } else { None }
}

impl Checker<'_> {
    pub fn template(&mut self, parameters: List<hir::Parameter>, declaration: hir::StmtId) {
        let pattern = Pattern { parameters, declaration, scope: self.lang.names.current };
        self.b.span = self.hir[declaration].span;
        if !self.check(self.function.is_none(), "a template cannot be declared in a function") {
            return;
        }
        let Some(path) = self.declared_path(declaration) else { return };
        if path.owner.is_none() {
            self.declare_template(pattern, pattern.scope, path);
        } else if self.add_outlying(pattern, path).is_none()
            && let Some((scope, _)) = self.named_scope(path.owner)
        {
            self.within(scope, |c| {
                if !parameters.is_empty() || c.specialize_member(scope, path, declaration).is_none() {
                    c.declare_template(Pattern { scope, ..pattern }, scope, path);
                }
            });
        }
    }

    /// What a template's `declaration` declares. Reports it if that is not one thing.
    fn declared_path(&mut self, declaration: hir::StmtId) -> Option<Path> {
        let hir = self.hir;
        let path = match hir[declaration].kind {
            HirStmt::Error => return None,
            HirStmt::Template { declaration, .. } => return self.declared_path(declaration),
            HirStmt::Function { name, .. } => {
                Path::split(hir, name).filter(|path| path.name != sym::operator)
            }
            HirStmt::Variables { qualifiers, .. }
                if let Some(last) = hir[qualifiers].last()
                    && let QualifierKind::Applied { name: sym::template, arguments } = last.kind =>
            {
                hir[arguments].first().and_then(|&path| Path::split(hir, path))
            }
            HirStmt::Variables { declarators, .. } | HirStmt::Typedef { declarators, .. }
                if declarators.len() == 1 =>
            {
                Some(Path { owner: None, name: hir[declarators][0].name, arguments: None })
            }
            _ => self.as_struct_definition(declaration).and_then(|(name, ..)| Path::split(hir, name?)),
        };
        self.check(path.is_some(), "a template must declare one struct, function, alias or variable");
        path
    }

    /// Declares or specialises the template that `path` names in `owner`.
    fn declare_template(&mut self, pattern: Pattern, owner: ScopeId, path: Path) {
        let (name, span) = (path.name, self.b.span);
        let declared = self.lang.names.members(owner, name).find_map(template_of);
        match (self.hir[pattern.declaration].kind, path.arguments) {
            (HirStmt::Template { .. }, _) => {
                _ = self.error("there are too many lists of template parameters")
            }
            (HirStmt::Function { .. }, _) => self.function_template(pattern, owner, path),
            (_, Some(arguments)) => match declared {
                Some(id) => self.add_specialization(id, pattern, arguments),
                None => _ = self.error_about(name, "has no template that this could be a specialization of"),
            },
            (_, None) => match self.lang.names.own(owner, name).and_then(template_of) {
                Some(_) if self.is_forward(pattern) => {}
                Some(id) if self.is_forward(self.lang.templates.all[id.0].primary) => {
                    self.lang.templates.all[id.0].primary = pattern;
                    self.complete_instances(id);
                }
                _ => {
                    let entity = Entity::Language(HlslEntity::Template(self.add_template(name, pattern)));
                    self.within(owner, |c| c.bind_name(name, entity, span));
                }
            },
        }
    }

    /// Whether a pattern declares a struct without defining it.
    fn is_forward(&self, pattern: Pattern) -> bool {
        matches!(self.as_struct_definition(pattern.declaration), Some((.., None)))
    }

    fn named_template(&mut self, path: hir::ExprId) -> Option<TemplateId> {
        template_of(self.template_path(path)?.1?)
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
        let (specializations, outlying, instances) = Default::default();
        all.push(Template { name, primary, defaults, specializations, outlying, instances });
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
