//! Lexical scopes. A symbol indexes its innermost binding directly, so a look-up hashes nothing.

use nanoshade_ir::typed::VariableId;
use nanoshade_ir::{Const, Span, Symbol, Type};

use super::function::OverloadSet;
use super::{Checker, Language};

/// What a name stands for.
#[derive(Clone, Copy)]
pub enum Entity<E> {
    Variable(VariableId),
    Constant(Const),
    /// A member of a block that has no instance name.
    Member(VariableId, u32),
    Type(Type),
    Functions(OverloadSet),
    /// Something whose declaration failed. Its uses are not reported.
    Error,
    Language(E),
}

struct Binding<E> {
    name: Symbol,
    entity: Entity<E>,
    span: Span,
    /// One more than the position of the binding that this one hides, or 0.
    hidden: u32,
}

/// Where a scope started, to give back to [`Scopes::leave`].
#[must_use]
pub struct Outer(usize);

pub struct Scopes<E> {
    /// For each symbol, one more than the position of its innermost binding, or 0.
    innermost: Vec<u32>,
    bindings: Vec<Binding<E>>,
    /// The position of the innermost scope's first binding.
    start: usize,
}

impl<E: Copy> Scopes<E> {
    pub fn new(symbol_count: usize) -> Self {
        Scopes { innermost: vec![0; symbol_count], bindings: Vec::with_capacity(32), start: 0 }
    }

    pub fn enter(&mut self) -> Outer {
        Outer(std::mem::replace(&mut self.start, self.bindings.len()))
    }

    pub fn leave(&mut self, outer: Outer) {
        for binding in self.bindings.drain(self.start..).rev() {
            self.innermost[binding.name.index()] = binding.hidden;
        }
        self.start = outer.0;
    }

    /// Ends a scope, but leaves its names to the enclosing one, with no place that they are declared at.
    pub fn merge(&mut self, outer: Outer) {
        self.bindings[self.start..].iter_mut().for_each(|binding| binding.span = Span::NONE);
        self.start = outer.0;
    }

    /// Binds `name` in the innermost scope, hiding whatever it meant.
    pub fn bind(&mut self, name: Symbol, entity: Entity<E>, span: Span) {
        if name.index() >= self.innermost.len() {
            self.innermost.resize(name.index() + 1, 0);
        }
        let hidden = std::mem::replace(&mut self.innermost[name.index()], self.bindings.len() as u32 + 1);
        self.bindings.push(Binding { name, entity, span, hidden });
    }

    #[inline]
    fn position(&self, name: Symbol) -> Option<usize> {
        (*self.innermost.get(name.index())? as usize).checked_sub(1)
    }

    #[inline]
    pub fn get(&self, name: Symbol) -> Option<Entity<E>> {
        self.position(name).map(|position| self.bindings[position].entity)
    }

    /// What the innermost scope itself binds `name` to, and where.
    pub fn get_local(&self, name: Symbol) -> Option<(Entity<E>, Span)> {
        let binding = &self.bindings[self.position(name).filter(|&position| position >= self.start)?];
        Some((binding.entity, binding.span))
    }

    /// Everything that `name` is bound to, from the innermost outwards.
    pub fn get_all(&self, name: Symbol) -> impl Iterator<Item = Entity<E>> {
        let hidden = |&position: &usize| (self.bindings[position].hidden as usize).checked_sub(1);
        std::iter::successors(self.position(name), hidden).map(|position| self.bindings[position].entity)
    }

    /// Every binding, from the outermost inwards.
    pub fn iter(&self) -> impl Iterator<Item = (Symbol, Entity<E>)> {
        self.bindings.iter().map(|binding| (binding.name, binding.entity))
    }
}

impl<L: Language> Checker<'_, L> {
    /// Binds a name that the innermost scope must not have yet. The empty name binds nothing.
    pub fn declare(&mut self, name: Symbol, entity: Entity<L::Entity>, span: Span) {
        if let Some((_, earlier)) = self.scopes.get_local(name) {
            self.redefinition(name, span, earlier);
        } else if name != Symbol::EMPTY {
            self.scopes.bind(name, entity, span);
        }
    }

    /// Runs `check` in a new scope.
    pub fn scoped<T>(&mut self, check: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.scopes.enter();
        let result = check(self);
        self.scopes.leave(outer);
        result
    }
}
