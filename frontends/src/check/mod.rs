//! The checking machinery that both languages share: it takes HIR to the typed tree.
//!
//! Name resolution, typing and constant evaluation need one another, so they happen in one walk. Scopes,
//! statements, assignments, indexing, overload resolution and builtin functions are written once, here. What the
//! languages disagree on is behind [`Language`].
//!
//! An expression that fails to check becomes an error node of [`Type::ERROR`], and whatever has such an operand
//! fails silently, so that each mistake is reported once.

mod access;
mod assign;
pub mod builtin;
mod expr;
mod function;
mod inline;
mod overload;
mod report;
mod scope;
mod stmt;

use nanoshade_ir::spv::{Capability, LoopControl, SelectionControl};
use nanoshade_ir::typed::{Builder, ExprId, FunctionId, StmtId};
use nanoshade_ir::{Annotations, BinaryOp, List, Op, Scalar, Symbol, Type, hir};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

pub use self::function::OverloadSet;
pub use self::inline::Instruction;
pub use self::overload::{Callee, Rank};
pub use self::scope::{Entity, Scopes};
use crate::gate::Dialect;

/// The checked arguments of a call.
pub type Arguments = SmallVec<[ExprId; 6]>;

/// The state of one walk. Each language adds methods to its own `Checker<'_, L>`.
pub struct Checker<'a, L: Language> {
    /// Builds the typed tree. Its span is that of the node being checked, where errors are reported too.
    pub b: Builder<'a>,
    pub hir: &'a hir::Module,
    pub dialect: Dialect,
    pub scopes: Scopes<L::Entity>,
    pub lang: L,
    /// The function whose body is being checked.
    pub function: Option<FunctionId>,
    /// The statements so far of all open blocks, the innermost last.
    statements: Vec<StmtId>,
    jumps: stmt::Jumps,
    pub overloads: function::Overloads,
    /// The functions that stand for an instruction.
    pub instructions: FxHashMap<FunctionId, Instruction>,
    /// The struct for each pair of types that some op returns.
    pairs: FxHashMap<(Type, Type), Type>,
}

impl<'a, L: Language> Checker<'a, L> {
    pub fn new(b: Builder<'a>, hir: &'a hir::Module, dialect: Dialect, lang: L) -> Self {
        // The typed tree is about as large as the untyped one.
        b.module.exprs = la_arena::Arena::with_capacity(hir.exprs.len() * 5 / 4 + 16);
        b.module.places = la_arena::Arena::with_capacity(hir.exprs.len() / 2);
        b.module.stmts = la_arena::Arena::with_capacity(hir.stmts.len());
        b.module.variables = la_arena::Arena::with_capacity(hir.stmts.len() / 2 + 8);
        b.module.expr_lists = nanoshade_ir::Pool::with_capacity(hir.exprs.len());
        Checker {
            scopes: Scopes::new(b.cx.symbols.count()),
            b,
            hir,
            dialect,
            lang,
            function: None,
            statements: Vec::with_capacity(32),
            jumps: stmt::Jumps::default(),
            overloads: function::Overloads::default(),
            instructions: FxHashMap::default(),
            pairs: FxHashMap::default(),
        }
    }
}

impl<L: Language> Checker<'_, L> {
    /// Makes the module declare a capability that the emitter could not infer.
    pub fn need(&mut self, capability: Capability) {
        let listed = &mut self.b.module.metadata.capabilities;
        listed.extend((!listed.contains(&capability)).then_some(capability));
    }

    /// Likewise, a SPIR-V extension.
    pub fn need_extension(&mut self, name: Symbol) {
        let listed = &mut self.b.module.metadata.extensions;
        listed.extend((!listed.contains(&name)).then_some(name));
    }
}

/// How an operator applies to two operands, once they are converted.
pub struct Operation {
    pub op: Op,
    /// The type that the left operand is converted to, and that the result has.
    pub domain: Type,
    /// The right operand, converted.
    pub right: ExprId,
}

/// What the attributes of a control-flow statement ask for.
#[derive(Clone, Default)]
pub struct Hints {
    pub selection: Option<SelectionControl>,
    pub loops: Annotations<LoopControl>,
}

/// The rules of one source language. No operand that it is given is an error, unless a method says so.
pub trait Language: Sized {
    /// What a name can stand for in this language alone.
    type Entity: Copy;

    /// Whether the braces of a loop's body open a scope apart from that of the loop's own variables.
    const LOOP_BODY_IS_SCOPE: bool;

    /// Whether a `void` function may `return` an expression of type `void`.
    const CAN_RETURN_VOID: bool;

    /// Whether the best overload is that whose conversions cost least in all. If not, it must convert no
    /// argument worse than any other does.
    const SUMS_RANKS: bool = false;

    /// Its builtin functions. The statement `discard` is one of them.
    fn functions() -> &'static builtin::Functions;

    /// How many arguments a call to `function` must give. The language supplies the others.
    fn required_arguments(c: &Checker<Self>, function: FunctionId) -> usize {
        c.b.module[function].parameters.len()
    }

    /// What to write in place of a name that does not exist here.
    fn advice(_: Symbol) -> Option<&'static str> {
        None
    }

    /// The type that a row of a table means by `struct name`.
    fn builtin_struct(_: &mut Checker<Self>, _: Symbol) -> Type {
        Type::ERROR
    }

    /// Whether the variables that a `for` declares stay in sight after it.
    fn keeps_loop_variables(_: &Checker<Self>) -> bool {
        false
    }

    /// How it writes `ty`.
    fn type_name(c: &Checker<Self>, ty: Type) -> String;

    /// Whether builtin functions have overloads for `scalar` at this point.
    fn has_scalar(c: &Checker<Self>, scalar: Scalar) -> bool;

    /// Whether a parameter marked `offset` takes more than a constant.
    fn has_variable_offsets(_: &Checker<Self>) -> bool {
        true
    }

    /// Checks a declaration or a directive, in any scope. Code that it needs goes to [`Checker::emit`].
    fn declaration(c: &mut Checker<Self>, stmt: hir::StmtId);

    /// Reads the attributes of a control-flow statement.
    fn hints(c: &mut Checker<Self>, attributes: List<hir::Qualifier>) -> Hints;

    /// Checks a number, a call, a cast, or an expression that only this language has. Its operands are yet to be
    /// checked.
    fn other_expr(c: &mut Checker<Self>, expr: hir::ExprId) -> ExprId;

    /// The value of a name that no scope gives one, such as a builtin variable.
    fn other_name(
        c: &mut Checker<Self>,
        name: Symbol,
        entity: Option<Entity<Self::Entity>>,
    ) -> Option<ExprId>;

    /// How good the implicit conversion is between two different types, if there is one.
    fn conversion(c: &Checker<Self>, from: Type, to: Type) -> Option<Rank>;

    /// Whether a `derived` has a part that is a `base`, which can be an `out` argument in its place.
    fn has_base(_: &Checker<Self>, _derived: Type, _base: Type) -> bool {
        false
    }

    /// Carries out a conversion that [`Language::conversion`] allows.
    fn convert(c: &mut Checker<Self>, value: ExprId, to: Type) -> ExprId {
        c.b.convert(value, to)
    }

    /// Checks what is assigned to, returned as or used to initialise a `ty`, and converts it. `ty` may be an error.
    fn value_of_type(c: &mut Checker<Self>, value: hir::ExprId, ty: Type) -> ExprId {
        let value = c.expr(value);
        c.coerce(value, ty)
    }

    /// Lets `change` assign to `target`. Where that is itself an assignment, it may get its target instead.
    fn modify(
        c: &mut Checker<Self>,
        target: ExprId,
        change: impl FnOnce(&mut Checker<Self>, ExprId) -> ExprId,
    ) -> ExprId {
        change(c, target)
    }

    /// `value` as the `bool` that a statement tests.
    fn condition(c: &mut Checker<Self>, value: ExprId) -> ExprId;

    /// `value` as the integer that indexes something or picks a case.
    fn integer(c: &mut Checker<Self>, value: ExprId) -> ExprId;

    /// `+`, `-`, `!` or `~`.
    fn unary(c: &mut Checker<Self>, op: hir::UnaryOp, operand: ExprId) -> ExprId;

    /// `left op right`
    fn binary(c: &mut Checker<Self>, op: BinaryOp, left: ExprId, right: ExprId) -> ExprId;

    /// What `target op= right` computes, if that is allowed for a target of this type.
    fn compound(c: &mut Checker<Self>, op: BinaryOp, target: Type, right: ExprId) -> Option<Operation>;

    /// `condition ? then : otherwise`
    fn conditional(c: &mut Checker<Self>, condition: ExprId, then: ExprId, otherwise: ExprId) -> ExprId;

    /// `base.name`. [`Checker::member`] handles structs and swizzles.
    fn member(c: &mut Checker<Self>, base: ExprId, name: Symbol) -> ExprId;

    /// `base[index]`. [`Checker::index`] handles arrays, matrices and vectors.
    fn index(c: &mut Checker<Self>, base: ExprId, index: ExprId) -> ExprId;

    /// A call to a builtin function whose recipe is `@name`, with its arguments converted.
    fn special(c: &mut Checker<Self>, name: Symbol, arguments: &[ExprId], result: Type) -> ExprId;
}
