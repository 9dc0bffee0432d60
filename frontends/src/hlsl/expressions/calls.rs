//! What looks like a call: a constructor, a function, an intrinsic, or the `operator()` of a struct.

use nanoshade_ir::hir::{self, ExprKind as Hir};
use nanoshade_ir::layout::{self, Rules};
use nanoshade_ir::typed::{ExprId, FunctionId};
use nanoshade_ir::{Contents, List, Packing, Scalar, Symbol, Type};
use smallvec::SmallVec;

use crate::check::{Callee, Language, OverloadSet};
use crate::hlsl::paths::is_type;
use crate::hlsl::scope::ScopeId;
use crate::hlsl::templates::Argument;
use crate::hlsl::types::keywords::keyword;
use crate::hlsl::{Checker, Entity, Hlsl};
use crate::sym;

/// A call whose function has yet to be picked.
#[derive(Clone, Copy)]
pub struct Call<'a> {
    pub name: Symbol,
    /// The template arguments that are written out.
    pub explicit: Option<&'a [Argument]>,
    pub arguments: &'a [ExprId],
}

type Sets = SmallVec<[OverloadSet; 2]>;

fn add_sets(sets: &mut Sets, entities: impl Iterator<Item = Entity>) {
    for entity in entities {
        if let Entity::Functions(set) = entity
            && !sets.contains(&set)
        {
            sets.push(set);
        }
    }
}

fn own_set(entity: Option<Entity>) -> Sets {
    let mut sets = Sets::new();
    add_sets(&mut sets, entity.into_iter());
    sets
}

impl Checker<'_> {
    pub fn call_expr(&mut self, callee: hir::ExprId, arguments: List<hir::ExprId>) -> ExprId {
        let span = self.b.span;
        let (head, explicit) = match self.hir[callee].kind {
            Hir::Generic { base, arguments } => (base, Some(arguments)),
            _ => (callee, None),
        };
        let path = if explicit.is_some() { self.template_path(head) } else { self.path(head) };
        let (object, name, entity) = match (self.hir[head].kind, path) {
            (Hir::Member { base, name }, _) => (Some(self.expr(base)), name, None),
            (_, Some((sym::sizeof, None))) => return self.size_of(self.hir[arguments][0]),
            (_, Some((name, entity @ Some(Entity::Functions(_))))) => (None, name, entity),
            (_, Some((_, Some(Entity::Error)))) => {
                self.arguments(arguments);
                return self.b.error();
            }
            (_, Some((name, None))) if keyword(name).is_none() => (None, name, None),
            (_, path)
                if path.map_or_else(
                    || self.names_type(callee),
                    |(_, entity)| entity.is_none_or(|it| is_type(&it)),
                ) =>
            {
                let ty = self.resolve_type(callee);
                self.b.span = span;
                let Some(arguments) = self.arguments(arguments) else { return self.b.error() };
                return self.construct(ty, &arguments);
            }
            _ => (Some(self.expr(callee)), self.intern("operator()"), None),
        };
        let explicit = explicit.map(|list| self.template_arguments(list));
        self.b.span = span;
        let arguments =
            self.arguments(arguments).filter(|_| object.is_none_or(|object| !self.is_error(object)));
        let (Some(arguments), None | Some(Some(_))) = (arguments, &explicit) else { return self.b.error() };
        let call = Call {
            name,
            explicit: explicit.as_ref().and_then(|list| list.as_deref()),
            arguments: &arguments,
        };
        if let Some(object) = object {
            return self.method(object, call);
        }
        let sets = match self.hir[head].kind {
            Hir::Name { .. } => self.visible_sets(entity, call),
            _ => own_set(entity),
        };
        if sets.is_empty() { self.intrinsic(call) } else { self.call_declared(&sets, None, call) }
    }

    /// The set that a plain name was `found` in, those that `using namespace` has put beside it, and those in the
    /// namespaces of the arguments' structs. A member function hides all the others.
    pub(super) fn visible_sets(&mut self, found: Option<Entity>, Call { name, arguments, .. }: Call) -> Sets {
        let mut sets = own_set(found);
        if !sets.is_empty() && self.scopes.get_all(name).next().is_none() {
            let names = &self.lang.names;
            let scope =
                names.outwards(names.current).find(|&scope| names.members(scope, name).next().is_some());
            let scope = scope.unwrap_or(ScopeId::GLOBAL);
            if self.lang.names.scope(scope).class.is_some() {
                return sets;
            }
            add_sets(&mut sets, self.lang.names.members(scope, name));
            add_sets(&mut sets, self.used_in_blocks(name));
        }
        for ty in arguments.iter().map(|&argument| self.b.ty(argument)).filter(|ty| ty.shape().is_none()) {
            if let Some(home) = self.class_scope(ty).and_then(|scope| self.lang.names.home(scope)) {
                add_sets(&mut sets, self.lang.names.own(home, name).into_iter());
            }
        }
        sets
    }

    /// Calls the best function of `sets`, or else the intrinsic of the same name.
    pub fn call_declared(&mut self, sets: &[OverloadSet], object: Option<ExprId>, call: Call) -> ExprId {
        let types: SmallVec<[Type; 4]> = call.arguments.iter().map(|&argument| self.b.ty(argument)).collect();
        let exact = self.overloads.exact(sets[0], types.clone()).filter(|_| call.explicit.is_none());
        let function = match exact {
            Some(function) => function,
            None => {
                let mut candidates = SmallVec::<[FunctionId; 8]>::new();
                for &set in sets {
                    if call.explicit.is_none() {
                        candidates.extend_from_slice(self.overloads(set));
                    }
                    self.add_instances(set, &call, &mut candidates);
                }
                let intrinsics = object.is_none().then(Hlsl::functions);
                if candidates.is_empty()
                    && intrinsics.is_none_or(|table| table.signatures.get(call.name).is_empty())
                {
                    let problem = "no matching overloaded function found: no template takes these arguments";
                    return self.fail(format!("`{}` {problem}", self.text(call.name)));
                }
                match self.resolve_among(call.name, &candidates, intrinsics, &types) {
                    Some(Callee::Function(function)) => function,
                    Some(Callee::Builtin(_)) => return self.intrinsic(call),
                    None => return self.b.error(),
                }
            }
        };
        let function = self.best_twin(function, object, call.arguments);
        self.call_resolved(function, object, call.arguments)
    }

    /// The size that an expression or a type has in a structured buffer.
    fn size_of(&mut self, operand: hir::ExprId) -> ExprId {
        let ty = if self.names_type(operand) {
            self.resolve_type(operand).ty
        } else {
            let value = self.expr(operand);
            let value = self.settled(value);
            self.b.ty(value)
        };
        let has_size = ty != Type::VOID
            && !self.b.cx.types.contents(ty).intersects(Contents::HANDLE | Contents::UNSIZED);
        match layout::of(self.b.cx, ty, Rules::new(Packing::DirectXStructured)) {
            Ok(layout) if has_size => self.scalar(Scalar::U32, layout.size.into()),
            _ => self.fail(format!("`{}` has no size", self.type_name(ty))),
        }
    }
}
