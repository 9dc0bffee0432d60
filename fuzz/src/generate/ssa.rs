//! Makes SSA with control flow that no source gives: jumps out of several constructs, scopes, and arguments on
//! every kind of edge. Every value is a `uint`.

use nanoshade::ir::spv::{Decoration, ExecutionMode, StorageClass};
use nanoshade::ir::ssa::{BlockId, Builder, Case, FunctionId, GlobalId, Module, Terminator, Value};
use nanoshade::ir::{
    Annotations, Context, Decorations, EntryPoint, Member, Op, Operand, Span, Struct, Type, Variable,
};
use nanoshade::{Options, Stage};

use super::Choices;

const DEPTH: usize = 4;

/// The module that these choices make. It works on four numbers at binding 0.
pub fn ssa(choices: &[u8]) -> (Context, Module) {
    let (mut cx, mut module, mut choices) = (Context::default(), Module::default(), Choices(choices.iter()));
    cx.options = Options { stage: Some(Stage::Compute), ..choices.options() };
    let buffer = buffer(&mut cx, &mut module);
    let mut callees = Vec::new();
    for name in &["f", "g", "main"][2 - choices.below(3)..] {
        let (name, is_main) = (cx.symbols.intern(name), *name == "main");
        let function =
            module.add_function(&cx, name, if is_main { Type::VOID } else { Type::U32 }, Span::NONE);
        module.edit(&mut cx, function, |b| {
            let (values, pointers, exits, reached) = Default::default();
            Generator {
                b,
                choices: &mut choices,
                buffer,
                callees: &callees,
                values,
                pointers,
                exits,
                reached,
            }
            .function();
        });
        callees.push(function);
        if is_main {
            let mut modes = Annotations::default();
            modes.set(ExecutionMode::LocalSize, &[Operand::Number(1); 3]);
            module.entry_points.push(EntryPoint { name, stage: Stage::Compute, function, modes });
        }
    }
    (cx, module)
}

fn buffer(cx: &mut Context, module: &mut Module) -> GlobalId {
    let (name, ty) = (cx.symbols.intern("data"), cx.array_of(Type::U32, 4));
    let members = vec![Member { name, ty, decorations: Decorations::default(), span: Span::NONE }];
    let mut block = Struct { name, members, ..Struct::default() };
    block.decorations.add(Decoration::Block);
    let mut variable =
        Variable::new(name, cx.types.add_struct(block), StorageClass::StorageBuffer, Span::NONE);
    variable.decorations.set_number(Decoration::DescriptorSet, 0);
    variable.decorations.set_number(Decoration::Binding, 0);
    module.add_global(cx, variable)
}

struct Generator<'a, 'b, 'c> {
    b: &'a mut Builder<'b>,
    choices: &'a mut Choices<'c>,
    buffer: GlobalId,
    callees: &'a [FunctionId],
    /// The numbers and the locals that can be seen from here.
    values: Vec<Value>,
    pointers: Vec<Value>,
    /// Where a region may go early: to a block, or out of the function.
    exits: Vec<Option<BlockId>>,
    reached: Vec<BlockId>,
}

impl Generator<'_, '_, '_> {
    fn function(&mut self) {
        if self.b.function.result != Type::VOID {
            self.b.add_parameter(self.b.block, Type::U32);
        }
        self.exits.push(None);
        if self.code(self.b.block, 0) {
            self.leave(None);
        }
    }

    fn number(&mut self, number: usize) -> Value {
        self.b.cx.constants.u32(number as u32).into()
    }

    /// Recent values are the likeliest.
    fn value(&mut self) -> Value {
        let age = self.choices.below(8);
        self.values.iter().rev().nth(age).copied().unwrap_or_else(|| self.number(age))
    }

    fn masked(&mut self, mask: usize) -> Value {
        let operands = [self.value(), self.number(mask)];
        self.b.op(Op::BitwiseAnd, Type::U32, &operands)
    }

    fn condition(&mut self) -> Value {
        let (op, operands) =
            (self.choices.pick(&[Op::ULessThan, Op::INotEqual]), [self.masked(3), self.masked(3)]);
        self.b.op(op, Type::BOOL, &operands)
    }

    fn pointer(&mut self) -> Value {
        let age = self.choices.below(4);
        self.pointers.iter().rev().nth(age).copied().unwrap_or_else(|| self.element())
    }

    fn element(&mut self) -> Value {
        let indices = [self.number(0), self.masked(3)];
        self.b.access(self.buffer.into(), &indices, Type::U32)
    }

    fn block(&mut self, parameters: usize) -> BlockId {
        let block = self.b.add_block();
        (0..parameters).for_each(|_| _ = self.b.add_parameter(block, Type::U32));
        block
    }

    fn arguments(&mut self, target: BlockId) -> Vec<Value> {
        self.reached.push(target);
        (0..self.b.function[target].parameters.len()).map(|_| self.value()).collect()
    }

    fn leave(&mut self, exit: Option<BlockId>) {
        if let Some(target) = exit {
            let arguments = self.arguments(target);
            return self.b.jump(target, &arguments);
        }
        let (pointer, value) = (self.element(), self.value());
        self.b.store(pointer, value);
        self.b.terminate(Terminator::Return {
            value: Some(value).filter(|_| self.b.function.result != Type::VOID),
        });
    }

    /// Runs `build`, and then hides what it has defined.
    fn scoped(&mut self, build: impl FnOnce(&mut Self)) {
        let marks = (self.values.len(), self.pointers.len(), self.exits.clone());
        build(self);
        self.values.truncate(marks.0);
        self.pointers.truncate(marks.1);
        self.exits = marks.2;
    }

    /// A region that starts at `start`, and goes on to `end` unless it leaves early.
    fn region(&mut self, start: BlockId, end: BlockId, new_exits: &[BlockId], depth: usize) {
        self.scoped(|g| {
            g.exits.extend(new_exits.iter().copied().map(Some));
            if g.code(start, depth + 1) {
                let is_early = g.choices.one_in(3) && !g.exits.is_empty();
                let exit = if is_early { g.choices.pick(&g.exits) } else { Some(end) };
                g.leave(exit);
            }
        });
    }

    /// Adds code from `start` on, and returns whether control gets to its end.
    fn code(&mut self, start: BlockId, depth: usize) -> bool {
        self.enter(start);
        for _ in 0..self.choices.below(if depth == 0 { 24 } else { 6 }) {
            let kind = self.choices.below(if depth < DEPTH { 12 } else { 7 });
            if kind < 7 {
                self.instruction(kind);
                continue;
            }
            let parameters = self.choices.below(3);
            let merge = self.block(parameters);
            self.construct(kind, merge, depth);
            if !self.reached.contains(&merge) {
                return false;
            }
            self.enter(merge);
        }
        true
    }

    fn enter(&mut self, block: BlockId) {
        self.b.block = block;
        self.values.extend(self.b.function[block].parameters.iter().map(|&id| Value::from(id)));
    }

    fn instruction(&mut self, kind: usize) {
        let (a, b) = (self.value(), self.value());
        let result = match kind {
            0 | 1 => {
                let pointer = self.pointer();
                self.b.load(pointer)
            }
            2 => {
                let pointer = self.pointer();
                return self.b.store(pointer, a);
            }
            3 => {
                let local = self.b.variable(Default::default(), Type::U32, None);
                self.pointers.push(local);
                return self.b.store(local, a);
            }
            4 if !self.callees.is_empty() => self.b.call(self.choices.pick(self.callees), &[a]),
            _ => self.b.op(
                self.choices.pick(&[Op::IAdd, Op::IMul, Op::ISub, Op::BitwiseXor]),
                Type::U32,
                &[a, b],
            ),
        };
        self.values.push(result);
    }

    fn construct(&mut self, kind: usize, merge: BlockId, depth: usize) {
        match kind {
            7 | 8 => {
                let (condition, then, otherwise) = (self.condition(), self.block(0), self.block(0));
                self.b.terminate(Terminator::If { condition, then, otherwise, merge, hint: None });
                [then, otherwise].into_iter().for_each(|arm| self.region(arm, merge, &[], depth));
            }
            9 => {
                let body = self.block(0);
                self.b.terminate(Terminator::Scope { body, merge });
                self.region(body, merge, &[merge], depth);
            }
            10 => self.switch(merge, depth),
            _ => self.repeat(merge, depth),
        }
    }

    /// The first case may fall through to the default, with an argument.
    fn switch(&mut self, merge: BlockId, depth: usize) {
        let (selector, falls) = (self.masked(3), self.choices.one_in(2));
        let blocks = [0, falls.into(), 0].map(|parameters| self.block(parameters));
        let case = |(index, &block)| {
            let (arguments, is_default) = (self.arguments(block), index == 1);
            let values = if is_default { Vec::new() } else { vec![self.b.cx.constants.u32(index)] };
            Case { values, is_default, entry: self.b.edge(block, &arguments) }
        };
        let cases = (0..).zip(&blocks).map(case).collect();
        self.b.terminate(Terminator::Switch { selector, merge, hint: None, cases });
        for block in blocks {
            self.region(block, if falls && block == blocks[0] { blocks[1] } else { merge }, &[merge], depth);
        }
    }

    fn repeat(&mut self, merge: BlockId, depth: usize) {
        let (header, continuing) = (self.block(3), self.block(1));
        let mut arguments = self.arguments(header);
        arguments[0] = self.number(0);
        let body = self.b.edge(header, &arguments);
        self.b.terminate(Terminator::Loop { body, continuing, merge, hints: Annotations::default() });
        self.region(header, continuing, &[merge, continuing], depth);
        if !self.reached.contains(&continuing) {
            self.b.block = continuing;
            let repeat = self.b.undefined_edge(header);
            return self.b.terminate(Terminator::BackEdge { repeat });
        }
        self.scoped(|g| {
            g.exits.clear();
            g.enter(header);
            g.code(continuing, depth + 1);
            let (counter, one, trips) = (g.b.function[header].parameters[0].into(), g.number(1), g.number(3));
            let (mut again, leaving) = (g.arguments(header), g.arguments(merge));
            again[0] = g.b.op(Op::IAdd, Type::U32, &[counter, one]);
            let condition = g.b.op(Op::ULessThan, Type::BOOL, &[again[0], trips]);
            let (repeat, exit) = (g.b.edge(header, &again), g.b.edge(merge, &leaving));
            g.b.terminate(Terminator::BackEdgeIf { condition, repeat, exit });
        });
    }
}
