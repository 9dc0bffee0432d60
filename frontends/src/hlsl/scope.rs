//! The scopes that can be entered again: namespaces, structs, enums, and the arguments of a template.

use std::mem;

use nanoshade_ir::hir::{self};
use nanoshade_ir::typed::VariableId;
use nanoshade_ir::{List, Span, Symbol, Type};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::templates::TemplateId;
use super::types::Spelled;
use super::types::structs::Field;
use super::{Checker, Entity};
use crate::check::Scopes;
use crate::sym;

/// What only HLSL binds names to.
#[derive(Clone, Copy)]
pub enum HlslEntity {
    /// A `typedef`, or a template's type parameter.
    Alias(Spelled),
    Namespace(ScopeId),
    /// An enum, whose values have its underlying type.
    Enum(ScopeId, Type),
    Template(TemplateId),
    Field(Field),
    /// A global buffer, or an array of them. The value of one is its address.
    Buffer(VariableId),
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct ScopeId(u32);

impl ScopeId {
    pub const GLOBAL: ScopeId = ScopeId(0);
}

#[derive(Default)]
pub struct Scope {
    pub parent: Option<ScopeId>,
    /// The bases of a struct, or what `using namespace` has named, with all that those import.
    imports: Vec<ScopeId>,
    /// The struct that the functions declared here are members of.
    pub class: Option<Type>,
    /// Whether it is inside the instance of a template, whose functions are checked only if they are called.
    pub is_instance: bool,
}

pub struct Names {
    scopes: SmallVec<[Scope; 8]>,
    entities: FxHashMap<(ScopeId, Symbol), (Entity, Span)>,
    pub current: ScopeId,
    /// Whether any scope has two imports, without which no name is ambiguous.
    has_rivals: bool,
}

impl Default for Names {
    fn default() -> Names {
        let entities = FxHashMap::with_capacity_and_hasher(48, Default::default());
        Names {
            scopes: SmallVec::from_iter([Scope::default()]),
            entities,
            current: ScopeId::GLOBAL,
            has_rivals: false,
        }
    }
}

impl Names {
    pub fn scope(&mut self, id: ScopeId) -> &mut Scope {
        &mut self.scopes[id.0 as usize]
    }

    pub fn add_scope(&mut self, parent: ScopeId) -> ScopeId {
        let Scope { class, is_instance, .. } = *self.scope(parent);
        self.scopes.push(Scope { parent: Some(parent), imports: Vec::new(), class, is_instance });
        ScopeId(self.scopes.len() as u32 - 1)
    }

    pub fn import(&mut self, into: ScopeId, from: ScopeId) {
        for import in [from].into_iter().chain(self.scope(from).imports.clone()) {
            if import != into && !self.scope(into).imports.contains(&import) {
                self.has_rivals |= !self.scope(into).imports.is_empty();
                self.scope(into).imports.push(import);
            }
        }
    }

    /// The namespace that the `scope` of a struct is in, if any.
    pub fn home(&self, scope: ScopeId) -> Option<ScopeId> {
        let is_namespace = |scope: &ScopeId| {
            matches!(self.scopes[scope.0 as usize], Scope { class: None, is_instance: false, .. })
        };
        self.outwards(scope).find(is_namespace).filter(|&home| home != ScopeId::GLOBAL)
    }

    /// What `scope` itself binds `name` to.
    pub fn own(&self, scope: ScopeId, name: Symbol) -> Option<Entity> {
        self.entities.get(&(scope, name)).map(|&(entity, _)| entity)
    }

    /// What `scope` and its imports bind `name` to.
    pub fn members(&self, scope: ScopeId, name: Symbol) -> impl Iterator<Item = Entity> {
        let imports = self.scopes[scope.0 as usize].imports.iter().copied();
        [scope].into_iter().chain(imports).filter_map(move |scope| self.own(scope, name))
    }

    /// Whether two imports of `scope` bind `name` to different values, and neither hides the other.
    fn is_ambiguous(&self, scope: ScopeId, name: Symbol) -> bool {
        let imports = |scope: ScopeId| &self.scopes[scope.0 as usize].imports;
        if imports(scope).len() < 2 || self.own(scope, name).is_some() {
            return false;
        }
        let mut found = imports(scope).iter().filter_map(|&import| Some((import, self.own(import, name)?)));
        let Some((first, entity)) = found.next() else { return false };
        found.filter(|(other, _)| !imports(first).contains(other)).any(|(_, rival)| match (entity, rival) {
            (Entity::Variable(a), Entity::Variable(b)) => a != b,
            (Entity::Constant(a), Entity::Constant(b)) => a != b,
            (Entity::Language(HlslEntity::Field(_)), _) | (_, Entity::Language(HlslEntity::Field(_))) => true,
            _ => false,
        })
    }

    /// `scope`, and those around it.
    pub fn outwards(&self, scope: ScopeId) -> impl Iterator<Item = ScopeId> {
        std::iter::successors(Some(scope), |scope| self.scopes[scope.0 as usize].parent)
    }

    /// The names of every scope, in no order.
    pub fn all(&self) -> impl Iterator<Item = Symbol> {
        self.entities.keys().map(|&(_, name)| name)
    }

    pub fn insert(&mut self, scope: ScopeId, name: Symbol, entity: Entity, span: Span) {
        self.entities.insert((scope, name), (entity, span));
    }
}

impl Checker<'_> {
    /// Declares a name in the block or, outside any function, in the current scope.
    pub fn bind_name(&mut self, name: Symbol, entity: Entity, span: Span) {
        let names = &mut self.lang.names;
        if let Some((_, Span::NONE)) = self.scopes.get_local(name) {
            // It was the variable of a loop that is over.
            self.scopes.bind(name, entity, span);
        } else if self.function.is_some() {
            self.declare(name, entity, span);
        } else if let Some(&(_, earlier)) = names.entities.get(&(names.current, name)) {
            self.redefinition(name, span, earlier);
        } else if name != Symbol::EMPTY {
            names.insert(names.current, name, entity, span);
        }
    }

    /// What a declaration of `name` here would clash with.
    pub fn declared_here(&self, name: Symbol) -> Option<Entity> {
        match self.function {
            Some(_) => self.scopes.get_local(name).map(|(entity, _)| entity),
            None => self.lang.names.own(self.lang.names.current, name),
        }
    }

    /// Runs `check` as if it stood in `scope`, outside any function.
    pub fn within<T>(&mut self, scope: ScopeId, check: impl FnOnce(&mut Self) -> T) -> T {
        let (function, span) = (self.function.take(), self.b.span);
        let locals = function.map(|_| mem::replace(&mut self.scopes, Scopes::new(0)));
        let outer = mem::replace(&mut self.lang.names.current, scope);
        let result = check(self);
        (self.function, self.b.span, self.lang.names.current) = (function, span, outer);
        if let Some(locals) = locals {
            self.scopes = locals;
        }
        result
    }

    /// A scope for a struct or an enum. In a function, it keeps the local types and constants in sight.
    pub fn nested_scope(&mut self) -> ScopeId {
        let names = &mut self.lang.names;
        let mut parent = names.current;
        if self.function.is_some() {
            parent = names.add_scope(parent);
            for (name, entity) in
                self.scopes.iter().filter(|(_, entity)| !matches!(entity, Entity::Variable(_)))
            {
                match entity {
                    Entity::Language(HlslEntity::Namespace(used)) if name == sym::namespace => {
                        names.import(parent, used)
                    }
                    _ => names.insert(parent, name, entity, Span::NONE),
                }
            }
        }
        names.add_scope(parent)
    }

    pub fn namespace(&mut self, name: Symbol, body: List<hir::StmtId>) {
        if !self.check(self.function.is_none(), "a namespace cannot be declared in a function") {
            return;
        }
        let scope = match self.declared_here(name) {
            _ if name == Symbol::EMPTY => self.lang.names.current,
            Some(Entity::Language(HlslEntity::Namespace(scope))) => scope,
            _ => {
                let scope = self.nested_scope();
                self.bind_name(name, Entity::Language(HlslEntity::Namespace(scope)), self.b.span);
                scope
            }
        };
        self.within(scope, |c| c.items(body));
    }

    /// `namespace name = path`, which may be repeated.
    pub fn alias_namespace(&mut self, name: Symbol, path: hir::ExprId) {
        let span = self.b.span;
        let Some((scope, _)) = self.named_scope(Some(path)) else { return };
        match self.declared_here(name) {
            Some(Entity::Language(HlslEntity::Namespace(earlier))) if earlier == scope => {}
            _ if self.lang.names.scope(scope).class.is_some() => _ = self.error("expected a namespace"),
            _ => self.bind_name(name, Entity::Language(HlslEntity::Namespace(scope)), span),
        }
    }

    /// Reports a `name` that has two meanings in the scope of a struct, or else in the innermost that has it.
    pub fn check_unambiguous(&mut self, class: Option<ScopeId>, name: Symbol) {
        let names = &self.lang.names;
        let innermost =
            || names.outwards(names.current).find(|&scope| names.members(scope, name).next().is_some());
        if names.has_rivals && class.or_else(innermost).is_some_and(|scope| names.is_ambiguous(scope, name)) {
            self.error_about(name, "is ambiguous").help("say which is meant, with `::`");
        }
    }

    /// `using namespace path`. In a block it binds the keyword, so as to end with the block.
    pub fn use_namespace(&mut self, path: hir::ExprId) {
        let Some((scope, _)) = self.named_scope(Some(path)) else { return };
        match self.function {
            Some(_) => {
                self.scopes.bind(sym::namespace, Entity::Language(HlslEntity::Namespace(scope)), self.b.span)
            }
            None => self.lang.names.import(self.lang.names.current, scope),
        }
    }

    /// What `name` means in the namespaces that the open blocks use.
    pub fn used_in_blocks(&self, name: Symbol) -> impl Iterator<Item = Entity> {
        let scope = |entity| {
            if let Entity::Language(HlslEntity::Namespace(scope)) = entity { Some(scope) } else { None }
        };
        self.scopes
            .get_all(sym::namespace)
            .filter_map(scope)
            .flat_map(move |scope| self.lang.names.members(scope, name))
    }

    /// `using path`. Functions join those that are declared here.
    pub fn use_name(&mut self, path: hir::ExprId) {
        match self.path(path) {
            Some((name, Some(Entity::Functions(from)))) => {
                let set = self.function_set(name);
                self.overloads.adopt(set, from);
                self.lang.templates.adopt(set, from);
            }
            Some((name, Some(entity))) if self.declared_here(name).is_none() => {
                self.bind_name(name, entity, self.b.span)
            }
            Some((name, None)) if matches!(self.hir[path].kind, hir::ExprKind::Name { .. }) => {
                self.undeclared(name, "is not declared")
            }
            _ => {}
        }
    }
}
