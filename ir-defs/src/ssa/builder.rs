//! Makes instructions and blocks, for lowering and for passes alike.

use std::mem;

use smallvec::SmallVec;

use super::rewrite::Replacements;
use super::{
    Block, BlockId, Edge, Function, FunctionId, Inst, InstId, Insts, Module, Terminator, Value, Values, forms,
};
use crate::{Const, Context, Flags, Op, Span, Symbol, Type, fold};

/// A short list of values.
pub type Operands = SmallVec<[Value; 8]>;

/// Adds to the end of one block of a function, folding constants and noting forms as it goes.
///
/// ```
/// use nanoshade_ir::ssa::{Module, Terminator};
/// use nanoshade_ir::{Context, Op, Span, Type};
///
/// let (mut cx, mut module) = (Context::default(), Module::default());
/// let name = cx.symbols.intern("square");
/// let square = module.add_function(&cx, name, Type::F32, Span::NONE);
/// module.edit(&mut cx, square, |b| {
///     let x = b.add_parameter(b.block, Type::F32).into();
///     let product = b.op(Op::FMul, Type::F32, &[x, x]);
///     b.terminate(Terminator::Return { value: Some(product) });
/// });
/// assert_eq!(module[square].walk_insts().count(), 1);
/// ```
pub struct Builder<'a> {
    /// The compile.
    pub cx: &'a mut Context,
    /// The module, in which the function is an empty shell while it is being built.
    pub module: &'a mut Module,
    /// The function.
    pub function: Function,
    /// The block that is being added to.
    pub block: BlockId,
    /// The location that new instructions and terminators get.
    pub span: Span,
    /// The flags that new instructions get.
    pub flags: Flags,
    pub(super) replacements: Replacements,
    /// The storage of a list of instructions that has been rewritten, for the next one to use.
    pub(super) spare: Insts,
}

impl Module {
    /// Runs `edit` with a builder that stands at the end of the function's entry block.
    pub fn edit<T>(&mut self, cx: &mut Context, id: FunctionId, edit: impl FnOnce(&mut Builder) -> T) -> T {
        let shell = Function::without_blocks(self[id].name, self[id].result, self[id].span);
        let function = mem::replace(&mut self[id], shell);
        let (block, span) = (function.entry, function.span);
        let (flags, replacements, spare) = Default::default();
        let mut builder = Builder { cx, module: self, function, block, span, flags, replacements, spare };
        let result = edit(&mut builder);
        self[id] = builder.function;
        result
    }

    /// Likewise, for each reachable function.
    pub fn edit_all(&mut self, cx: &mut Context, mut edit: impl FnMut(&mut Builder)) {
        for id in self.reachable_functions() {
            self.edit(cx, id, &mut edit);
        }
    }

    /// Likewise, but passes quickly over the functions that have no instruction which is `wanted`.
    pub fn edit_where(
        &mut self,
        cx: &mut Context,
        wanted: impl Fn(&Context, &Function, &Inst) -> bool,
        mut edit: impl FnMut(&mut Builder),
    ) {
        let has_work = |function: &Function| function.insts.values().any(|inst| wanted(cx, function, inst));
        let have_work: SmallVec<[bool; 16]> = self.functions.values().map(has_work).collect();
        if have_work.contains(&true) {
            for id in self.reachable_functions().into_iter().filter(|id| have_work[id.0 as usize]) {
                self.edit(cx, id, &mut edit);
            }
        }
    }
}

impl Builder<'_> {
    /// The type of `value`.
    #[inline]
    pub fn ty(&self, value: Value) -> Type {
        self.module.type_of(self.cx, &self.function, value)
    }

    /// A copy of the operands of an instruction, which does not borrow the builder.
    pub fn operands(&self, id: InstId) -> Operands {
        Operands::from_slice(self.function.operands(id))
    }

    /// Makes a list of values.
    #[inline]
    pub fn list(&mut self, values: &[Value]) -> Values {
        Values::from_slice(values, &mut self.function.lists)
    }

    /// Any value of `ty`.
    pub fn undefined(&mut self, ty: Type) -> Value {
        self.cx.constants.undefined(ty).into()
    }

    /// Adds an instruction as it is.
    pub fn inst(&mut self, op: Op, ty: Type, operands: &[Value]) -> InstId {
        self.module.forms |= self.module.op_forms(self.cx, &self.function, op, ty, operands);
        let id = self.unplaced(op, ty, operands);
        self.function[self.block].insts.push(id);
        id
    }

    #[inline]
    fn unplaced(&mut self, op: Op, ty: Type, operands: &[Value]) -> InstId {
        let operands = self.list(operands);
        self.function.insts.push(Inst {
            op,
            flags: self.flags,
            ty,
            operands,
            name: Symbol::EMPTY,
            span: self.span,
        })
    }

    /// Notes the forms of an instruction that has been changed in place.
    pub fn note_forms(&mut self, id: InstId) {
        self.module.forms |= self.module.inst_forms(self.cx, &self.function, &self.function[id]);
    }

    /// The constant that `op` gives, if its operands are constants and that can be known.
    #[inline]
    pub fn fold(&mut self, op: Op, ty: Type, operands: &[Value]) -> Option<Value> {
        let may_fold = operands.iter().all(|operand| operand.as_const().is_some()) && op.is_pure();
        if may_fold && op != Op::Variable { self.evaluate(op, ty, operands) } else { None }
    }

    fn evaluate(&mut self, op: Op, ty: Type, operands: &[Value]) -> Option<Value> {
        let constants: SmallVec<[Const; 8]> =
            operands.iter().filter_map(|operand| operand.as_const()).collect();
        fold::evaluate(self.cx, op, ty, &constants).map(Value::from)
    }

    /// `op` applied to `operands`, or the constant that it gives.
    #[inline]
    pub fn op(&mut self, op: Op, ty: Type, operands: &[Value]) -> Value {
        self.fold(op, ty, operands).unwrap_or_else(|| self.inst(op, ty, operands).into())
    }

    /// Names the instruction that gives `value` after a variable that holds it, unless it has a name.
    #[inline]
    pub fn name_after(&mut self, value: Value, variable: Symbol) {
        if let Some(id) = value.as_inst().filter(|&id| self.function[id].name == Symbol::EMPTY) {
            self.function[id].name = variable;
        }
    }

    /// Runs `build` so that its instructions get `flags`.
    pub fn flagged<T>(&mut self, flags: Flags, build: impl FnOnce(&mut Self) -> T) -> T {
        let outer = mem::replace(&mut self.flags, flags);
        let result = build(self);
        self.flags = outer;
        result
    }

    /// Calls a function.
    pub fn call(&mut self, callee: FunctionId, arguments: &[Value]) -> Value {
        let operands: Operands = [callee.into()].iter().chain(arguments).copied().collect();
        self.inst(Op::FunctionCall, self.module[callee].result, &operands).into()
    }

    /// A new block, which is empty and `Unreachable`. A construct must come to own it.
    pub fn add_block(&mut self) -> BlockId {
        self.function.blocks.push(Block { span: self.span, ..Block::default() })
    }

    /// Adds a parameter to `block`. Every edge to the block must get an argument for it.
    pub fn add_parameter(&mut self, block: BlockId, ty: Type) -> InstId {
        let id = self.unplaced(Op::Parameter, ty, &[]);
        self.module.forms |= self.function.parameter_forms(self.cx, block, id);
        self.function[block].parameters.push(id);
        id
    }

    /// An edge to `target`.
    pub fn edge(&mut self, target: BlockId, arguments: &[Value]) -> Edge {
        Edge { target, arguments: self.list(arguments) }
    }

    /// An edge to `target` with an undefined argument for each of its parameters.
    pub fn undefined_edge(&mut self, target: BlockId) -> Edge {
        let types = self.function[target].parameters.iter().map(|&parameter| self.function[parameter].ty);
        let arguments: Operands = types.map(|ty| self.cx.constants.undefined(ty).into()).collect();
        self.edge(target, &arguments)
    }

    /// Ends the block.
    pub fn terminate(&mut self, terminator: Terminator) {
        self.module.forms |= forms::of_terminator(&terminator);
        let block = &mut self.function[self.block];
        (block.terminator, block.span) = (terminator, self.span);
    }

    /// Ends the block with a jump.
    pub fn jump(&mut self, target: BlockId, arguments: &[Value]) {
        let edge = self.edge(target, arguments);
        self.terminate(Terminator::Jump { edge });
    }

    /// Ends the block with an `If`, and returns its new `then`, `otherwise` and `merge` blocks.
    pub fn branch(&mut self, condition: Value) -> [BlockId; 3] {
        let [then, otherwise, merge] = [(); 3].map(|()| self.add_block());
        self.terminate(Terminator::If { condition, then, otherwise, merge, hint: None });
        [then, otherwise, merge]
    }

    /// Adds code that runs only if `condition` holds, and goes on after it.
    pub fn if_then(&mut self, condition: Value, build: impl FnOnce(&mut Self)) {
        let [then, otherwise, merge] = self.branch(condition);
        self.block = otherwise;
        self.jump(merge, &[]);
        self.block = then;
        build(self);
        self.jump(merge, &[]);
        self.block = merge;
    }

    /// What `Select` would give, by way of an `If`, which takes values of any type.
    pub fn choose(&mut self, condition: Value, then: Value, otherwise: Value) -> Value {
        let [then_block, otherwise_block, merge] = self.branch(condition);
        for (block, value) in [(then_block, then), (otherwise_block, otherwise)] {
            self.block = block;
            self.jump(merge, &[value]);
        }
        self.block = merge;
        self.add_parameter(merge, self.ty(then)).into()
    }

    /// Ends the block with a `Scope`, and returns its new `body` and `merge` blocks.
    pub fn scope(&mut self) -> [BlockId; 2] {
        let [body, merge] = [(); 2].map(|()| self.add_block());
        self.terminate(Terminator::Scope { body, merge });
        [body, merge]
    }
}
