//! The typed tree: resolved names, a type on every expression, explicit conversions, and the interface.
//!
//! - Operands are evaluated from left to right, and an assignment's place before its value.
//! - An [`Expr`] is a value and a [`Place`] is memory. Only `Load`, `Address` and the assignments join the two.
//! - Arithmetic, conversions and builtin functions are all [`ExprKind::Op`], with the ops and operand order of
//!   SSA. A componentwise op may also take matrices.
//! - Nodes form a tree, except that a constant, a temporary, and a place made only of those, may have several
//!   parents. [`Builder::share`] and [`Builder::stabilize`] make such nodes.
//! - The arenas span the module and keep nodes that nothing refers to any more. A pass that only rewrites may
//!   scan an arena, where a builder puts children before their parents; one that reports or counts must [`walk`](Module::walk).

mod builder;
mod convert;
mod forms;
mod pieces;
mod places;
mod reorder;
mod swizzle;
pub(crate) mod text;
mod typing;
mod verify;
mod walk;

use std::ops::{Index, IndexMut};

use la_arena::{Arena, Idx};

pub use self::builder::{Builder, Steps};
pub use self::swizzle::Swizzle;
pub use self::walk::Node;
use crate::spv::{FunctionControl, LoopControl, SelectionControl};
use crate::{
    Annotations, Const, Context, Decorations, EntryPoint, Flags, Forms, List, Metadata, Op, Pool, Span,
    StructId, Symbol, Type, Variable,
};

/// An expression in a [`Module`].
pub type ExprId = Idx<Expr>;
/// A place in a [`Module`].
pub type PlaceId = Idx<Place>;
/// A statement in a [`Module`].
pub type StmtId = Idx<Stmt>;
/// A global, a local or a parameter in a [`Module`].
pub type VariableId = Idx<Variable>;
/// A function in a [`Module`].
pub type FunctionId = Idx<Function>;

/// A checked shader. Indexing by an id gives the node, and by a list its items.
#[derive(Clone, Debug, Default)]
pub struct Module {
    /// What it says of itself.
    pub metadata: Metadata,
    /// Its entry points.
    pub entry_points: Vec<EntryPoint<FunctionId>>,
    /// The interface table: stage variables, resources and other globals, in the order of their declarations.
    pub globals: Vec<VariableId>,
    /// Assignments to globals that run, in order, before an entry point.
    pub initializers: Vec<ExprId>,
    /// Every function, whether it is called or not.
    pub functions: Arena<Function>,
    /// Every variable.
    pub variables: Arena<Variable>,
    /// Every statement.
    pub stmts: Arena<Stmt>,
    /// Every expression.
    pub exprs: Arena<Expr>,
    /// Every place.
    pub places: Arena<Place>,
    /// The items of lists of expressions.
    pub expr_lists: Pool<ExprId>,
    /// The items of lists of statements.
    pub stmt_lists: Pool<StmtId>,
    /// How many temporaries there are.
    pub temp_count: u32,
    /// The forms that the nodes may have. The [`Builder`] keeps this up to date.
    pub forms: Forms,
    /// Likewise, the functions that may have been called before they had a body. Any recursion involves one.
    pub called_ahead: Vec<FunctionId>,
}

/// A function.
#[derive(Clone, Debug)]
pub struct Function {
    /// Its name. Overloads share one.
    pub name: Symbol,
    /// The type that it returns.
    pub result: Type,
    /// The precision, semantic and so on of what it returns.
    pub decorations: Decorations,
    /// For a member function, the type of its object, which calls pass first and [`PlaceKind::This`] stands for.
    pub receiver: Option<Type>,
    /// Its parameters.
    pub parameters: Vec<Parameter>,
    /// Its code, unless it is only declared. Running off the end returns an undefined value.
    pub body: Option<StmtId>,
    /// Hints, such as `DontInline`.
    pub control: Annotations<FunctionControl>,
    /// Where it is declared.
    pub span: Span,
}

impl Function {
    /// A function with no parameters and no body.
    pub fn new(name: Symbol, result: Type, span: Span) -> Function {
        let (decorations, control) = Default::default();
        Function {
            name,
            result,
            decorations,
            receiver: None,
            parameters: Vec::new(),
            body: None,
            control,
            span,
        }
    }
}

/// A parameter of a [`Function`].
#[derive(Clone, Copy, Debug)]
pub struct Parameter {
    /// How it is passed.
    pub mode: Mode,
    /// What the body knows it as.
    pub variable: VariableId,
}

ir_enum! {
    /// How an argument is passed. For all but `In` it is an address, or a [`ExprKind::CopyOut`] that will be one.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub enum Mode {
        /// By value.
        In,
        /// The callee sets it.
        Out,
        /// The callee reads and sets it.
        InOut,
        /// The callee works on the caller's own memory, as it must for a GLSL sampler.
        Reference,
    }
}

/// A statement.
#[derive(Clone, Debug)]
pub struct Stmt {
    /// What it is.
    pub kind: StmtKind,
    /// Where it stands.
    pub span: Span,
}

ir_enum! {
    /// What a [`Stmt`] is.
    #[derive(Clone, Debug)]
    pub enum StmtKind {
        /// Evaluates `expr` for its effects. `discard` is the op `Kill`.
        Do { expr: ExprId },
        /// Runs `body` in order. It is the scope of the variables that they declare.
        Block { body: List<StmtId> },
        /// Runs `then` or `otherwise`, as `condition` says.
        If { condition: ExprId, then: StmtId, otherwise: Option<StmtId>, hint: Option<SelectionControl> },
        /// Repeats `body` and then `step` while `condition` holds, which is tested before each trip.
        Loop { condition: Option<ExprId>, step: Option<ExprId>, body: StmtId, hints: Annotations<LoopControl> },
        /// Repeats `body` while `condition` holds, which is tested after each trip.
        DoWhile { body: StmtId, condition: ExprId, hints: Annotations<LoopControl> },
        /// Runs `cases`, each a [`StmtKind::Case`], from the one that `selector` picks. They share one scope.
        Switch { selector: ExprId, hint: Option<SelectionControl>, cases: List<StmtId> },
        /// The `body` that follows the label for `value`, or the default one. It falls through to the next.
        Case { value: Option<Const>, body: List<StmtId> },
        /// Leaves the innermost loop or switch.
        Break,
        /// Ends this trip of the innermost loop.
        Continue,
        /// Leaves the function with `value`.
        Return { value: Option<ExprId> },
    }
}

/// A computation of a value.
#[derive(Clone, Copy, Debug)]
pub struct Expr {
    /// What it is.
    pub kind: ExprKind,
    /// The type of the value.
    pub ty: Type,
    /// How it must be computed.
    pub flags: Flags,
    /// Where it stands.
    pub span: Span,
}

ir_enum! {
    /// What an [`Expr`] is.
    #[derive(Clone, Copy, Debug)]
    pub enum ExprKind {
        /// Something that failed to check.
        Error,
        /// A constant `value`.
        Const { value: Const },
        /// What `place` holds.
        Load { place: PlaceId },
        /// A pointer to `place`.
        Address { place: PlaceId },
        /// `op` applied to `operands`.
        Op { op: Op, operands: List<ExprId> },
        /// Some `components` of `base`. A scalar base counts as a vector of one, so this is also a splat.
        Swizzle { base: ExprId, components: Swizzle },
        /// Whether all of `left` equals all of `right`, or with `negated` whether not.
        Equal { left: ExprId, right: ExprId, negated: bool },
        /// `left && right`, which evaluates `right` only if it must.
        And { left: ExprId, right: ExprId },
        /// `left || right`, likewise.
        Or { left: ExprId, right: ExprId },
        /// Evaluates just one of `then` and `otherwise`, as `condition` says.
        Conditional { condition: ExprId, then: ExprId, otherwise: ExprId },
        /// Evaluates `steps` in order, and gives the value of the last.
        Sequence { steps: List<ExprId> },
        /// Makes `temp` stand for `value` in the rest of the enclosing sequence.
        Let { temp: Temp, value: ExprId },
        /// The value of `temp`.
        Temp { temp: Temp },
        /// Starts the life of a local `variable`, with a first `value` or an undefined one.
        Declare { variable: VariableId, value: Option<ExprId> },
        /// Stores `value` in `place`, and gives what that then holds.
        Assign { place: PlaceId, value: ExprId },
        /// Evaluates `value` and stores it in `place`, but only the first time that the invocation gets here.
        Initialize { place: PlaceId, value: ExprId },
        /// Evaluates `place` and `value`; then stores `op` of what the place holds and the value, computed in the
        /// type `domain`. It gives what the place holds afterwards or, if `postfix`, what it held.
        Update { op: Op, place: PlaceId, value: ExprId, domain: Type, postfix: bool },
        /// Calls `function` with `arguments`.
        Call { function: FunctionId, arguments: List<ExprId> },
        /// `function` itself, as the operand of an op that calls it.
        Function { function: FunctionId },
        /// An argument for an `Out` or `InOut` parameter, whose type it has: after the call, the parameter is
        /// converted and copied to `place`.
        CopyOut { place: PlaceId },
    }
}

/// A value that an [`ExprKind::Let`] has named.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Temp(pub u32);

/// A piece of memory.
#[derive(Clone, Copy, Debug)]
pub struct Place {
    /// What it is.
    pub kind: PlaceKind,
    /// The type of what it holds.
    pub ty: Type,
}

ir_enum! {
    /// What a [`Place`] is.
    #[derive(Clone, Copy, Debug)]
    pub enum PlaceKind {
        /// A whole `variable`.
        Variable { variable: VariableId },
        /// The object of the enclosing member function.
        This,
        /// A `field` of the struct `base`.
        Member { base: PlaceId, field: Field },
        /// The component, column or element `index` of `base`.
        Index { base: PlaceId, index: ExprId },
        /// Several `components` of the vector `base`.
        Components { base: PlaceId, components: Swizzle },
        /// Several elements of the matrix `base`, each in one of `columns` and one of `rows`. It has no parts.
        Elements { base: PlaceId, columns: Swizzle, rows: Swizzle },
        /// `width` bits of the integer `base`, from bit `offset` up, as an integer of the same type.
        Bits { base: PlaceId, offset: u8, width: u8 },
        /// What `pointer` points to.
        Pointee { pointer: ExprId },
        /// The texel of the storage `image` at `coordinate`.
        Texel { image: ExprId, coordinate: ExprId },
        /// A fresh copy of `value`, which can be indexed or passed by reference.
        Copy { value: ExprId },
    }
}

/// A member of a struct.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Field {
    /// The struct.
    pub owner: StructId,
    /// The member's position in it.
    pub index: u32,
}

index_arenas!(Module { functions: Function, variables: Variable, stmts: Stmt, exprs: Expr, places: Place });
index_pools!(typed { expr_lists: ExprId, stmt_lists: StmtId });

impl Module {
    /// The value of `expr`, if it is an integer constant that cannot be specialised.
    pub fn as_integer(&self, cx: &Context, expr: ExprId) -> Option<i64> {
        cx.constants.integer(self.as_const(expr)?)
    }

    /// The constant that `expr` is.
    #[inline]
    pub fn as_const(&self, expr: ExprId) -> Option<Const> {
        let ExprKind::Const { value } = self[expr].kind else { return None };
        Some(value)
    }

    /// The place that `expr` loads.
    #[inline]
    pub fn as_load(&self, expr: ExprId) -> Option<PlaceId> {
        let ExprKind::Load { place } = self[expr].kind else { return None };
        Some(place)
    }
}

const _: () = assert!(size_of::<Expr>() <= 32 && size_of::<Place>() <= 20);
