//! SSA: a control-flow graph whose terminators own their blocks, with no trace of the source language.
//!
//! - Every block but the entry has one owner: an `If`, `Switch`, `Loop` or `Scope`. Its *inner* blocks start
//!   the regions of the construct, and its `merge` block continues the region that the construct stands in.
//! - A `Jump` goes to the merge or continuing block of an enclosing construct, or to the next case. Only the
//!   end of an arm reaches an `If`'s merge or the next case, and no jump leaves a continuing region.
//! - A value leaves a construct only as a block argument. So an instruction sees what precedes it in its block,
//!   and what the block's owner saw; a continuing block also sees the parameters of its loop's body.
//! - A `Variable` instruction stands where its local comes into scope, and the emitter hoists it.
//!
//! Constructs may nest a thousand deep and follow one another without limit, so nothing recurses on blocks.
//! Read a function with [`Function::walk`], and change it with [`Module::edit`] or [`Module::rewrite`].

mod builder;
mod calls;
mod composite;
mod forms;
mod graph;
mod memory;
mod nesting;
mod rewrite;
mod scopes;
mod terminator;
pub(crate) mod text;
mod typing;
mod value;
mod verify;
mod walk;

use std::ops::{Index, IndexMut};

use cranelift_entity::{ListPool, PrimaryMap, entity_impl};
use smallvec::SmallVec;

pub use self::builder::{Builder, Operands};
pub use self::graph::Dominance;
pub use self::nesting::{Nesting, Reach};
pub use self::rewrite::Edit;
pub use self::value::{Value, ValueKind, Values};
pub use self::walk::{Event, Walk};
use crate::spv::{FunctionControl, LoopControl, SelectionControl};
use crate::{
    Annotations, Const, Context, Decorations, EntryPoint, Flags, Forms, Metadata, Op, Span, Symbol, Type,
    Variable,
};

/// A global in a [`Module`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct GlobalId(u32);
entity_impl!(GlobalId);

/// A function in a [`Module`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FunctionId(u32);
entity_impl!(FunctionId);

/// A block in a [`Function`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct BlockId(u32);
entity_impl!(BlockId);

/// An instruction or a block parameter in a [`Function`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct InstId(u32);
entity_impl!(InstId);

/// A shader in SSA form.
#[derive(Clone, Debug, Default)]
pub struct Module {
    /// What it says of itself.
    pub metadata: Metadata,
    /// Its entry points.
    pub entry_points: Vec<EntryPoint<FunctionId>>,
    /// The globals that the SPIR-V module will declare, used or not, in order.
    pub interface: Vec<GlobalId>,
    /// Every global, including any that has been dropped from the interface.
    pub globals: PrimaryMap<GlobalId, Global>,
    /// Every function. Only those that an entry point reaches are emitted.
    pub functions: PrimaryMap<FunctionId, Function>,
    /// The forms that it may contain.
    pub forms: Forms,
    /// The lexical scopes of the source, under full debug information.
    pub scopes: Vec<Scope>,
}

/// The body of a function of the source, or a block in one.
#[derive(Clone, Copy, Debug)]
pub struct Scope {
    /// The function.
    pub function: FunctionId,
    /// The index of the scope around it, if it is a block.
    pub parent: Option<u32>,
    /// Where it starts.
    pub span: Span,
}

/// A variable outside any function.
#[derive(Clone, Debug)]
pub struct Global {
    /// The variable.
    pub variable: Variable,
    /// The type of its address.
    pub pointer: Type,
}

/// A function. Its parameters are those of its entry block.
#[derive(Clone, Debug)]
pub struct Function {
    /// Its name, which need not be unique.
    pub name: Symbol,
    /// The type that it returns.
    pub result: Type,
    /// Its decorations, such as the precision of its result.
    pub decorations: Decorations,
    /// Hints, such as `DontInline`.
    pub control: Annotations<FunctionControl>,
    /// Where it is declared.
    pub span: Span,
    /// The block where it starts.
    pub entry: BlockId,
    /// Every block, including any that has lost its owner.
    pub blocks: PrimaryMap<BlockId, Block>,
    /// Every instruction, including any that no block lists.
    pub insts: PrimaryMap<InstId, Inst>,
    /// The operands of instructions and the arguments of edges.
    pub lists: ListPool<Value>,
}

/// An instruction. Every one has this shape.
#[derive(Clone, Copy, Debug)]
pub struct Inst {
    /// What it does.
    pub op: Op,
    /// How it must do it.
    pub flags: Flags,
    /// The type of its result, or `void`.
    pub ty: Type,
    /// Its operands, in SPIR-V's order. `Variable` has just its constant initialiser, if any.
    pub operands: Values,
    /// The source variable that it is or holds, or the empty name.
    pub name: Symbol,
    /// Where it comes from.
    pub span: Span,
}

/// Instructions or parameters in order. Most blocks have only a few.
pub type Insts = SmallVec<[InstId; 8]>;

/// A run of instructions.
#[derive(Clone, Debug, Default)]
pub struct Block {
    /// Its parameters, each with the op `Parameter`.
    pub parameters: Insts,
    /// Its instructions, in order.
    pub insts: Insts,
    /// What happens after them.
    pub terminator: Terminator,
    /// Where the terminator comes from.
    pub span: Span,
}

/// A transfer of control.
#[derive(Clone, Copy, Debug)]
pub struct Edge {
    /// Where it goes.
    pub target: BlockId,
    /// One for each parameter of the target.
    pub arguments: Values,
}

/// An arm of a switch.
#[derive(Clone, Debug)]
pub struct Case {
    /// The values of the selector that pick it.
    pub values: Vec<Const>,
    /// Whether all other values pick it. Exactly one case of a switch is the default.
    pub is_default: bool,
    /// Its block, which has parameters only if the case before it falls through.
    pub entry: Edge,
}

ir_enum! {
    /// How a [`Block`] ends.
    #[derive(Clone, Debug, Default)]
    pub enum Terminator {
        /// Runs `then` or `otherwise`, which have no parameters, as `condition` says. Then goes on at `merge`.
        If { condition: Value, then: BlockId, otherwise: BlockId, merge: BlockId, hint: Option<SelectionControl> },
        /// Runs the one of `cases` that `selector` picks. Then goes on at `merge`.
        Switch { selector: Value, merge: BlockId, hint: Option<SelectionControl>, cases: Vec<Case> },
        /// Repeats `body` and `continuing` until a jump to `merge`. The body's parameters are the loop's variables.
        Loop { body: Edge, continuing: BlockId, merge: BlockId, hints: Annotations<LoopControl> },
        /// Runs `body` once. A jump to `merge` leaves it early.
        Scope { body: BlockId, merge: BlockId },
        /// Takes `edge`.
        Jump { edge: Edge },
        /// Ends a continuing region by taking `repeat` to the loop's body.
        BackEdge { repeat: Edge },
        /// Ends a continuing region by taking `repeat` if `condition` holds, and otherwise `exit` to the loop's merge.
        BackEdgeIf { condition: Value, repeat: Edge, exit: Edge },
        /// Leaves the function with `value`.
        Return { value: Option<Value> },
        /// Ends the invocation by `op`, such as `Kill`, with `operands`.
        Exit { op: Op, operands: Values },
        /// Control never gets here.
        #[default]
        Unreachable,
    }
}

impl Module {
    /// The forms that it may contain.
    pub fn possible_forms(&self) -> Forms {
        self.forms
    }

    /// Takes a pass's word that these forms are gone.
    pub fn forget_forms(&mut self, forms: Forms) {
        self.forms -= forms;
    }

    /// Adds a global to the end of the interface.
    pub fn add_global(&mut self, cx: &mut Context, variable: Variable) -> GlobalId {
        let pointer = cx.types.pointer(variable.class, variable.ty);
        let id = self.globals.push(Global { variable, pointer });
        self.forms |= self.global_forms(cx, id);
        self.interface.push(id);
        id
    }

    /// Adds a function whose one block is empty. Give it parameters and code with [`Module::edit`].
    pub fn add_function(&mut self, cx: &Context, name: Symbol, result: Type, span: Span) -> FunctionId {
        let mut function = Function::without_blocks(name, result, span);
        function.entry = function.blocks.push(Block::default());
        self.forms |= forms::of_result(cx, result);
        self.functions.push(function)
    }

    /// The type of a `value` that `function` uses. That of a literal or a function is `void`.
    #[inline]
    pub fn type_of(&self, cx: &Context, function: &Function, value: Value) -> Type {
        match value.kind() {
            ValueKind::Inst(id) => function[id].ty,
            ValueKind::Const(constant) => cx.constants.ty(constant),
            ValueKind::Global(id) => self.globals[id].pointer,
            ValueKind::Function(_) => Type::VOID,
        }
    }
}

impl Function {
    fn without_blocks(name: Symbol, result: Type, span: Span) -> Function {
        let (decorations, control, blocks, insts, lists) = Default::default();
        Function { name, result, decorations, control, span, entry: BlockId(0), blocks, insts, lists }
    }

    /// Its parameters.
    pub fn parameters(&self) -> &[InstId] {
        &self[self.entry].parameters
    }

    /// The operands of an instruction.
    #[inline]
    pub fn operands(&self, id: InstId) -> &[Value] {
        &self[self[id].operands]
    }

    /// Likewise, to change them.
    #[inline]
    pub fn operands_mut(&mut self, id: InstId) -> &mut [Value] {
        self.insts[id].operands.as_mut_slice(&mut self.lists)
    }

    /// The op and the operands of the instruction that gives `value`.
    #[inline]
    pub fn definition(&self, value: Value) -> Option<(Op, &[Value])> {
        value.as_inst().map(|id| (self[id].op, self.operands(id)))
    }
}

macro_rules! index_entities {
    ($($owner:ident . $field:ident [$id:ty]: $entity:ty,)*) => {$(
        impl Index<$id> for $owner {
            type Output = $entity;

            #[inline]
            fn index(&self, id: $id) -> &$entity {
                &self.$field[id]
            }
        }

        impl IndexMut<$id> for $owner {
            #[inline]
            fn index_mut(&mut self, id: $id) -> &mut $entity {
                &mut self.$field[id]
            }
        }
    )*};
}

index_entities! {
    Module.globals[GlobalId]: Global,
    Module.functions[FunctionId]: Function,
    Function.blocks[BlockId]: Block,
    Function.insts[InstId]: Inst,
}

impl Index<Values> for Function {
    type Output = [Value];

    #[inline]
    fn index(&self, list: Values) -> &[Value] {
        list.as_slice(&self.lists)
    }
}

const _: () = assert!(size_of::<Inst>() <= 24);
