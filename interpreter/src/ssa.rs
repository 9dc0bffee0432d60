//! Runs SSA.

use nanoshade_ir::ssa::{self, BlockId, Edge, Function, Inst, InstId, Module, Terminator, ValueKind};
use nanoshade_ir::{Op, Type};
use smallvec::SmallVec;

use crate::effects::flow_after;
use crate::machine::{Flow, Machine, Thread, truth};
use crate::ops::Application;
use crate::{Pointer, Reason, Result, Value};

type Values = SmallVec<[Value; 4]>;

pub fn run(machine: &mut Machine, module: &Module) -> Result {
    for entry_point in &module.entry_points {
        let globals = module.interface.iter().map(|&id| &module[id].variable);
        let frame = || Frame::new(&module[entry_point.function], Values::new());
        machine
            .dispatch(entry_point, globals, |_| Ok(Stack { module, frame: frame(), callers: Vec::new() }))?;
    }
    Ok(())
}

struct Stack<'m> {
    module: &'m Module,
    frame: Frame<'m>,
    /// Each with its call.
    callers: Vec<(Frame<'m>, InstId)>,
}

struct Frame<'m> {
    function: &'m Function,
    block: BlockId,
    /// The position in the block of the next instruction.
    next: usize,
    results: Vec<Value>,
}

impl<'m> Frame<'m> {
    fn new(function: &'m Function, arguments: Values) -> Frame<'m> {
        let results = vec![Value::Undefined; function.insts.len()];
        let mut frame = Frame { function, block: function.entry, next: 0, results };
        frame.enter(function.entry, arguments);
        frame
    }

    fn enter(&mut self, block: BlockId, arguments: Values) {
        (self.block, self.next) = (block, 0);
        self.function[block].parameters.iter().zip(arguments).for_each(|(&id, value)| self.set(id, value));
    }

    fn set(&mut self, id: InstId, value: Value) {
        self.results[id.as_u32() as usize] = value;
    }
}

impl Thread for Stack<'_> {
    fn step(&mut self, machine: &mut Machine) -> Result<Flow> {
        let block = &self.frame.function[self.frame.block];
        let Some(&id) = block.insts.get(self.frame.next) else {
            machine.span = block.span;
            return self.terminate(machine, &block.terminator);
        };
        self.frame.next += 1;
        self.execute(machine, id)
    }
}

impl Stack<'_> {
    fn value(&self, machine: &mut Machine, value: ssa::Value) -> Result<Value> {
        match value.kind() {
            ValueKind::Inst(id) => Ok(self.frame.results[id.as_u32() as usize].clone()),
            ValueKind::Const(constant) => machine.constant(constant),
            ValueKind::Global(id) => machine.global(id.as_u32() as usize, &self.module[id].variable),
            ValueKind::Function(_) => Ok(Value::Opaque(0)),
        }
    }

    fn values(&self, machine: &mut Machine, values: &[ssa::Value]) -> Result<Values> {
        values.iter().map(|&value| self.value(machine, value)).collect()
    }

    fn apply(&self, machine: &mut Machine, op: Op, ty: Type, operands: &[ssa::Value]) -> Result<Value> {
        let (cx, values) = (machine.cx, self.values(machine, operands)?);
        let type_of = &|position: usize| self.module.type_of(cx, self.frame.function, operands[position]);
        machine.apply(Application { op, ty, operands: &values, type_of })
    }

    fn execute(&mut self, machine: &mut Machine, id: InstId) -> Result<Flow> {
        let Inst { op, ty, span, .. } = self.frame.function[id];
        machine.span = span;
        let result = match (op, self.frame.function.operands(id)) {
            (Op::FunctionCall, [callee, arguments @ ..]) if let Some(callee) = callee.as_function() => {
                let frame = Frame::new(&self.module[callee], self.values(machine, arguments)?);
                self.callers.push((std::mem::replace(&mut self.frame, frame), id));
                return Ok(Flow::Next);
            }
            (Op::DebugValue, _) => return Ok(Flow::Next),
            (Op::Variable, &[initializer]) => Pointer::holding(self.value(machine, initializer)?),
            (Op::Variable, _) => {
                let (_, held) = machine.cx.types.as_pointer(ty).ok_or(Reason::NotRunnable)?;
                Pointer::holding(machine.undefined(held)?)
            }
            (_, operands) => self.apply(machine, op, ty, operands)?,
        };
        self.frame.set(id, result);
        Ok(flow_after(op))
    }

    fn terminate(&mut self, machine: &mut Machine, terminator: &Terminator) -> Result<Flow> {
        let plain = |target| Edge { target, arguments: ssa::Values::new() };
        let mut choose = |condition, then, otherwise| {
            Ok(if truth(&self.value(machine, condition)?)? { then } else { otherwise })
        };
        let edge = match *terminator {
            Terminator::If { condition, then, otherwise, .. } => {
                choose(condition, plain(then), plain(otherwise))?
            }
            Terminator::BackEdgeIf { condition, repeat, exit } => choose(condition, repeat, exit)?,
            Terminator::Scope { body, .. } => plain(body),
            Terminator::Loop { body: edge, .. }
            | Terminator::Jump { edge }
            | Terminator::BackEdge { repeat: edge } => edge,
            Terminator::Switch { selector, ref cases, .. } => {
                let bits = self.value(machine, selector)?.lane().ok_or(Reason::UndefinedBranch)?.bits;
                let is_selected = |&value| machine.cx.constants.bits(value) == Some(bits);
                let labelled = cases.iter().find(|case| case.values.iter().any(is_selected));
                labelled
                    .or_else(|| cases.iter().find(|case| case.is_default))
                    .ok_or(Reason::Unreachable)?
                    .entry
            }
            Terminator::Return { value } => {
                let value = value.map_or(Ok(Value::Undefined), |value| self.value(machine, value))?;
                let Some((caller, call)) = self.callers.pop() else { return Ok(Flow::Done) };
                self.frame = caller;
                self.frame.set(call, value);
                return Ok(Flow::Next);
            }
            Terminator::Exit { op, operands } => {
                return self
                    .apply(machine, op, Type::VOID, &self.frame.function[operands])
                    .map(|_| Flow::Done);
            }
            Terminator::Unreachable => return Err(Reason::Unreachable),
        };
        let arguments = self.values(machine, &self.frame.function[edge.arguments])?;
        self.frame.enter(edge.target, arguments);
        Ok(Flow::Next)
    }
}
