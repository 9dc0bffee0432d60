//! What a name means, and a path such as `a::b<c>::d`.

use nanoshade_ir::hir::{self, ExprKind as Hir};
use nanoshade_ir::typed::ExprId;
use nanoshade_ir::{Scalar, Sort, Symbol};

use super::scope::{HlslEntity, ScopeId};
use super::types::Spelled;
use super::{Checker, Entity};
use crate::sym;
use crate::table::{Table, include_table};

static CONSTANTS: Table<u32> = include_table!("hlsl_constants");

/// Whether `entity` could stand where a type must.
pub fn is_type(entity: &Entity) -> bool {
    use HlslEntity::{Alias, Enum, Template};
    matches!(entity, Entity::Type(_) | Entity::Error | Entity::Language(Alias(_) | Enum(..) | Template(_)))
}

impl Checker<'_> {
    /// The innermost thing that `name` is bound to which `fits`.
    fn find_where(&self, name: Symbol, fits: fn(&Entity) -> bool) -> Option<Entity> {
        let names = &self.lang.names;
        let in_scope = |scope| match names.members(scope, name).find(fits) {
            global if scope == ScopeId::GLOBAL && self.scopes.get_all(sym::namespace).next().is_some() => {
                self.used_in_blocks(name).find(fits).or(global)
            }
            found => found,
        };
        self.scopes.get_all(name).find(fits).or_else(|| names.outwards(names.current).find_map(in_scope))
    }

    /// What the shader has declared `name` to mean here.
    pub fn find(&self, name: Symbol) -> Option<Entity> {
        self.find_where(name, |_| true)
    }

    /// The last name of `a::b<c>::d`, and the first thing that it is bound to which `fits`. With nothing, the name
    /// may be a builtin one. Returns `None` for what is not a path.
    pub fn path_where(
        &mut self,
        path: hir::ExprId,
        fits: fn(&Entity) -> bool,
    ) -> Option<(Symbol, Option<Entity>)> {
        match self.hir[path].kind {
            Hir::Name { name } => Some((name, self.find_where(name, fits))),
            Hir::Scoped { scope, name } => {
                let Some((scope, has_builtins)) = self.named_scope(scope) else {
                    return Some((name, Some(Entity::Error)));
                };
                let found = self.lang.names.members(scope, name).find(fits);
                if found.is_none() && !has_builtins {
                    self.b.span = self.hir[path].span;
                    self.error_about(name, "is not declared in this scope");
                }
                Some((name, found.or((!has_builtins).then_some(Entity::Error))))
            }
            Hir::Generic { base, arguments } => {
                let (name, entity) = self.template_path(base)?;
                self.b.span = self.hir[path].span;
                Some((name, Some(self.specialize(name, entity, arguments))))
            }
            Hir::Error => Some((Symbol::EMPTY, Some(Entity::Error))),
            _ => None,
        }
    }

    pub fn path(&mut self, path: hir::ExprId) -> Option<(Symbol, Option<Entity>)> {
        self.path_where(path, |_| true)
    }

    /// A path before `<`. Inside an instance, a template's name also stands for that instance.
    pub fn template_path(&mut self, path: hir::ExprId) -> Option<(Symbol, Option<Entity>)> {
        self.path_where(path, |entity| {
            matches!(entity, Entity::Language(HlslEntity::Template(_)) | Entity::Functions(_) | Entity::Error)
        })
    }

    /// The scope that stands before a `::`, and whether it has builtin names.
    pub fn named_scope(&mut self, path: Option<hir::ExprId>) -> Option<(ScopeId, bool)> {
        let Some(path) = path else { return Some((ScopeId::GLOBAL, true)) };
        let is_scope =
            |entity: &Entity| is_type(entity) || matches!(entity, Entity::Language(HlslEntity::Namespace(_)));
        let (name, entity) = self.path_where(path, is_scope)?;
        let has_builtins = matches!(name, sym::vk | sym::dx);
        let scope = match entity {
            Some(Entity::Error) => return None,
            Some(Entity::Language(HlslEntity::Namespace(scope) | HlslEntity::Enum(scope, _))) => Some(scope),
            Some(Entity::Type(ty) | Entity::Language(HlslEntity::Alias(Spelled { ty, .. }))) => {
                self.class_scope(ty)
            }
            None if has_builtins => Some(self.lang.names.add_scope(ScopeId::GLOBAL)),
            _ => None,
        };
        if scope.is_none() {
            self.b.span = self.hir[path].span;
            self.error_about(name, "is not a namespace, a struct or an enum");
        }
        Some((scope?, has_builtins))
    }

    /// The value of a name that is bound to `entity`, or else is a builtin one.
    pub fn named_value(&mut self, name: Symbol, entity: Option<Entity>) -> ExprId {
        match entity {
            Some(Entity::Language(HlslEntity::Field(field))) => self.field(None, name, field),
            Some(Entity::Language(HlslEntity::Buffer(variable))) => {
                let place = self.b.whole(variable);
                let value = self.b.load(place);
                self.as_handle(value)
            }
            Some(entity) => self
                .value_of(entity)
                .unwrap_or_else(|| self.fail(format!("`{}` is not a value", self.text(name)))),
            None if matches!(name, sym::ResourceDescriptorHeap | sym::SamplerDescriptorHeap) => self.heap(),
            None if let Some(&value) = self.look_up(&CONSTANTS, name) => {
                self.scalar(Scalar::U32, value.into())
            }
            None => {
                self.undeclared(name, "is not declared");
                self.b.error()
            }
        }
    }

    #[cold]
    pub fn undeclared(&mut self, name: Symbol, predicate: &str) {
        let mut known: Vec<_> =
            self.scopes.iter().map(|(name, _)| name).chain(self.lang.names.all()).collect();
        known.order_by(|name| name.index());
        self.unknown(name, predicate, &known);
        if self.function.is_some() {
            self.scopes.bind(name, Entity::Error, self.b.span);
        }
    }

    /// The scope that a path such as `a::b` names, where the parser has left it as one word.
    pub fn joined_scope(&mut self, path: &str) -> Option<ScopeId> {
        path.split("::").try_fold(None, |outer, name| {
            let name = self.intern(name);
            let entity =
                outer.map_or_else(|| self.find(name), |outer| self.lang.names.members(outer, name).next());
            match entity? {
                Entity::Language(HlslEntity::Namespace(scope)) => Some(Some(scope)),
                Entity::Type(ty) => self.class_scope(ty).map(Some),
                Entity::Language(HlslEntity::Alias(spelled)) => self.class_scope(spelled.ty).map(Some),
                _ => None,
            }
        })?
    }
}
