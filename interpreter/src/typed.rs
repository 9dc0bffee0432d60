//! Runs the typed tree, with a stack of tasks and a stack of values in place of recursion.
//!
//! Each expression leaves one value, and each place its address. Shaders do not recurse, so a variable has just
//! one address at a time.

use nanoshade_ir::spv::StorageClass;
use nanoshade_ir::typed::{
    Expr, ExprId, ExprKind, FunctionId, Mode, Module, Node, PlaceId, PlaceKind, StmtId, StmtKind, VariableId,
};
use nanoshade_ir::{List, Type, Variable};
use rustc_hash::FxHashMap;

use crate::effects::flow_after;
use crate::inputs::Key;
use crate::machine::{Flow, Machine, Thread, truth};
use crate::memory::Piece;
use crate::ops::Application;
use crate::{Pointer, Reason, Result, Value};

pub fn run(machine: &mut Machine, module: &Module) -> Result {
    for entry_point in &module.entry_points {
        let start = |machine: &mut Machine| {
            let (tasks, values, objects, addresses, initialized) = Default::default();
            let temps = vec![Value::Undefined; module.temp_count as usize];
            let mut stack = Stack { module, tasks, values, objects, addresses, temps, initialized };
            stack.call_from_host(machine, entry_point.function)?;
            module.initializers.iter().rev().for_each(|&expr| stack.then(expr, Task::Drop));
            Ok(stack)
        };
        machine.dispatch(entry_point, module.globals.iter().map(|&id| &module[id]), start)?;
    }
    Ok(())
}

struct Stack<'m> {
    module: &'m Module,
    /// What is left to do, the next thing last.
    tasks: Vec<Task>,
    values: Vec<Value>,
    /// The addresses of the objects of the member functions that are running.
    objects: Vec<Value>,
    addresses: FxHashMap<VariableId, Value>,
    temps: Vec<Value>,
    /// The initialisers of `static` locals that have run.
    initialized: Vec<ExprId>,
}

enum Task {
    Start(Node),
    /// The children of the node have left their values, from this height of the stack.
    Finish(Node, usize),
    /// The condition or the selector of the node has left its value.
    Decide(Node),
    Drop,
    Store(Value),
    /// Where `break` leads.
    AfterLoop,
    /// Where `continue` leads.
    AfterTrip(StmtId),
    Test(StmtId),
    /// Where `return` leads.
    AfterCall(FunctionId, Vec<CopyBack>),
}

/// An `out` argument.
struct CopyBack {
    target: Value,
    temporary: Value,
    from: Type,
    to: Type,
}

impl Thread for Stack<'_> {
    fn step(&mut self, machine: &mut Machine) -> Result<Flow> {
        let Some(task) = self.tasks.pop() else { return Ok(Flow::Done) };
        match task {
            Task::Start(Node::Stmt(id)) => self.start_stmt(machine, id)?,
            Task::Start(node) => self.start(machine, node)?,
            Task::Finish(Node::Expr(id), height) => {
                return self.finish_expr(machine, self.module[id], height);
            }
            Task::Finish(Node::Place(id), height) => {
                let address = self.address(machine, id, height)?;
                self.give(height, address);
            }
            Task::Finish(Node::Stmt(_), _) => {
                let result = self.pop();
                self.leave(machine, result)?;
            }
            Task::Decide(node) => self.decide(machine, node)?,
            Task::Drop => _ = self.pop(),
            Task::Store(address) => machine.store(&address, self.pop())?,
            Task::AfterLoop => {}
            Task::AfterTrip(id) => {
                self.tasks.push(Task::Test(id));
                if let StmtKind::Loop { step: Some(step), .. } = self.module[id].kind {
                    self.then(step, Task::Drop);
                }
            }
            Task::Test(id) => match self.module[id].kind {
                StmtKind::Loop { condition: Some(condition), .. } | StmtKind::DoWhile { condition, .. } => {
                    self.then(condition, Task::Decide(Node::Stmt(id)));
                }
                _ => self.trip(id),
            },
            Task::AfterCall(function, _) => {
                self.tasks.push(task);
                let result = machine.undefined(self.module[function].result)?;
                self.leave(machine, result)?;
            }
        }
        Ok(Flow::Next)
    }
}

impl Stack<'_> {
    fn pop(&mut self) -> Value {
        self.values.pop().unwrap_or(Value::Undefined)
    }

    /// Replaces the values from `height` up with one.
    fn give(&mut self, height: usize, value: Value) {
        self.values.truncate(height);
        self.values.push(value);
    }

    /// Evaluates `expr`, and then does `task`.
    fn then(&mut self, expr: ExprId, task: Task) {
        self.tasks.extend([task, Task::Start(Node::Expr(expr))]);
    }

    fn run_all(&mut self, stmts: &[StmtId]) {
        self.tasks.extend(stmts.iter().rev().map(|&stmt| Task::Start(Node::Stmt(stmt))));
    }

    fn unwind(&mut self, is_target: fn(&Task) -> bool) {
        while self.tasks.pop_if(|task| !is_target(task)).is_some() {}
    }

    fn trip(&mut self, id: StmtId) {
        if let StmtKind::Loop { body, .. } | StmtKind::DoWhile { body, .. } = self.module[id].kind {
            self.tasks.extend([Task::AfterTrip(id), Task::Start(Node::Stmt(body))]);
        }
    }

    fn start_stmt(&mut self, machine: &mut Machine, id: StmtId) -> Result {
        machine.span = self.module[id].span;
        match self.module[id].kind {
            StmtKind::Do { expr } => self.then(expr, Task::Drop),
            StmtKind::Block { body } | StmtKind::Case { body, .. } => self.run_all(&self.module[body]),
            StmtKind::If { condition: expr, .. } | StmtKind::Switch { selector: expr, .. } => {
                self.then(expr, Task::Decide(Node::Stmt(id)));
            }
            StmtKind::Loop { .. } => self.tasks.extend([Task::AfterLoop, Task::Test(id)]),
            StmtKind::DoWhile { .. } => {
                self.tasks.push(Task::AfterLoop);
                self.trip(id);
            }
            StmtKind::Break => self.unwind(|task| matches!(task, Task::AfterLoop)),
            StmtKind::Continue => self.unwind(|task| matches!(task, Task::AfterTrip(_))),
            StmtKind::Return { value: Some(value) } => self.then(value, Task::Finish(Node::Stmt(id), 0)),
            StmtKind::Return { value: None } => self.leave(machine, Value::Undefined)?,
        }
        Ok(())
    }

    fn start(&mut self, machine: &mut Machine, node: Node) -> Result {
        if let Node::Expr(id) = node {
            match self.module[id].kind {
                ExprKind::And { left: first, .. }
                | ExprKind::Or { left: first, .. }
                | ExprKind::Conditional { condition: first, .. } => {
                    self.then(first, Task::Decide(node));
                    return Ok(());
                }
                ExprKind::Initialize { .. } if self.initialized.contains(&id) => {
                    self.values.push(Value::Undefined);
                    return Ok(());
                }
                ExprKind::Initialize { .. } => self.initialized.push(id),
                ExprKind::Declare { variable, .. } => _ = self.declare(machine, variable)?,
                _ => {}
            }
        }
        self.tasks.push(Task::Finish(node, self.values.len()));
        let first_child = self.tasks.len();
        self.module.children(node, |child| self.tasks.push(Task::Start(child)));
        self.tasks[first_child..].reverse();
        Ok(())
    }

    fn decide(&mut self, machine: &Machine, node: Node) -> Result {
        let (module, value) = (self.module, self.pop());
        match node {
            Node::Expr(id) => match (module[id].kind, truth(&value)?) {
                (ExprKind::And { right: next, .. } | ExprKind::Conditional { then: next, .. }, true)
                | (ExprKind::Or { right: next, .. } | ExprKind::Conditional { otherwise: next, .. }, false) =>
                {
                    self.tasks.push(Task::Start(Node::Expr(next)));
                }
                _ => self.values.push(value),
            },
            Node::Stmt(id) => match (&module[id].kind, truth(&value)?) {
                (&StmtKind::Switch { cases, .. }, _) => {
                    let labelled = |bits| {
                        module[cases].iter().position(|&case| {
                            matches!(module[case].kind, StmtKind::Case { value, .. }
                                if value.and_then(|value| machine.cx.constants.bits(value)) == bits)
                        })
                    };
                    let first = labelled(value.lane().map(|lane| lane.bits)).or_else(|| labelled(None));
                    self.tasks.push(Task::AfterLoop);
                    self.run_all(first.map_or(&[], |first| &module[cases][first..]));
                }
                (&StmtKind::If { then, .. }, true) => self.run_all(&[then]),
                (StmtKind::If { otherwise, .. }, false) => self.run_all(otherwise.as_slice()),
                (_, true) => self.trip(id),
                (_, false) => {}
            },
            Node::Place(_) => {}
        }
        Ok(())
    }

    fn declare(&mut self, machine: &mut Machine, variable: VariableId) -> Result<Value> {
        let address = Pointer::holding(machine.first_value(&self.module[variable])?);
        self.addresses.insert(variable, address.clone());
        Ok(address)
    }

    fn address(&mut self, machine: &mut Machine, id: PlaceId, height: usize) -> Result<Value> {
        Ok(match (self.module[id].kind, &self.values[height..]) {
            (PlaceKind::Variable { variable }, _) => match self.addresses.get(&variable) {
                Some(address) => address.clone(),
                // A switch has jumped past its declaration.
                None if self.module[variable].class == StorageClass::Function => {
                    self.declare(machine, variable)?
                }
                None => machine.global(variable.into_raw().into_u32() as usize, &self.module[variable])?,
            },
            (PlaceKind::This, _) if let Some(object) = self.objects.last() => object.clone(),
            (PlaceKind::Member { field, .. }, [base]) => base.access([Some(field.index as usize)]),
            (PlaceKind::Index { .. }, [base, index]) => base.access([index.index()]),
            (PlaceKind::Components { components, .. }, [base]) => match *components {
                [only] if self.module[id].ty.is_scalar() => base.access([Some(only.into())]),
                _ => base.piece(Piece::Components(components)),
            },
            (PlaceKind::Elements { columns, rows, .. }, [base]) => {
                base.piece(Piece::Elements { columns, rows })
            }
            (PlaceKind::Bits { offset, width, .. }, [base]) => base.piece(Piece::Bits { offset, width }),
            (PlaceKind::Pointee { .. }, [pointer]) => pointer.clone(),
            (PlaceKind::Texel { .. }, [image, coordinate]) => {
                machine.texel(image, coordinate, None, self.module[id].ty)?
            }
            (PlaceKind::Copy { .. }, [value]) => Pointer::holding(value.clone()),
            _ => return Err(Reason::NotRunnable),
        })
    }

    fn finish_expr(&mut self, machine: &mut Machine, expr: Expr, height: usize) -> Result<Flow> {
        let (module, Expr { kind, ty, span, .. }) = (self.module, expr);
        machine.span = span;
        let result = match (kind, &self.values[height..]) {
            (ExprKind::Const { value }, _) => machine.constant(value)?,
            (ExprKind::Load { .. }, [address]) => machine.load(address, ty)?,
            (ExprKind::Op { op, operands }, values) => {
                let type_of = &|position: usize| module[module[operands][position]].ty;
                machine.apply(Application { op, ty, operands: values, type_of })?
            }
            (ExprKind::Swizzle { components, .. }, [base]) => {
                let mut picked =
                    components.iter().map(|&index| base.components()[usize::from(index)].clone());
                if ty.is_scalar() { picked.next().unwrap_or(Value::Undefined) } else { picked.collect() }
            }
            (ExprKind::Equal { negated, .. }, [left, right]) if left.is_defined() && right.is_defined() => {
                Value::bool(are_equal(left, right) != negated)
            }
            (ExprKind::Let { temp, .. }, [value]) => {
                self.temps[temp.0 as usize] = value.clone();
                Value::Undefined
            }
            (ExprKind::Temp { temp }, _) => self.temps[temp.0 as usize].clone(),
            (ExprKind::Declare { variable, .. }, [value]) => {
                machine.store(&self.addresses[&variable], value.clone()).map(|()| Value::Undefined)?
            }
            (ExprKind::Assign { place, .. } | ExprKind::Initialize { place, .. }, [address, value]) => {
                self.assign(machine, place, address, value)?
            }
            (ExprKind::Update { op, place, domain, postfix, .. }, [address, value]) => {
                let old = machine.load(address, ty)?;
                let operands = &[machine.convert(&old, ty, domain), value.clone()];
                let new = machine.apply(Application { op, ty: domain, operands, type_of: &|_| domain })?;
                let new = machine.convert(&new, domain, ty);
                let new = self.assign(machine, place, address, &new)?;
                if postfix { old } else { new }
            }
            // An `inout` argument is read now, before those that follow it.
            (ExprKind::CopyOut { place }, [address]) => {
                let value = machine.load(address, module[place].ty)?;
                [address.clone(), machine.convert(&value, module[place].ty, ty)].into_iter().collect()
            }
            (ExprKind::Call { function, arguments }, _) => {
                return self.start_call(machine, function, arguments, height).map(|()| Flow::Next);
            }
            (ExprKind::Function { .. }, _) => Value::Opaque(0),
            (ExprKind::Address { .. } | ExprKind::Sequence { .. }, [.., last]) => last.clone(),
            _ => Value::Undefined,
        };
        self.give(height, result);
        Ok(if let ExprKind::Op { op, .. } = kind { flow_after(op) } else { Flow::Next })
    }

    /// Stores `value` at the `address` of `place`, and returns as much of it as that keeps.
    fn assign(&self, machine: &mut Machine, place: PlaceId, address: &Value, value: &Value) -> Result<Value> {
        machine.store(address, value.clone())?;
        match self.module[place].kind {
            PlaceKind::Bits { .. } => machine.load(address, self.module[place].ty),
            _ => Ok(value.clone()),
        }
    }

    fn start_call(
        &mut self,
        machine: &Machine,
        function: FunctionId,
        arguments: List<ExprId>,
        height: usize,
    ) -> Result {
        let (module, mut values, mut copies) = (self.module, self.values.split_off(height), Vec::new());
        let modes = module[function].parameters.iter().map(|parameter| parameter.mode);
        for ((value, &argument), mode) in values.iter_mut().zip(&module[arguments]).rev().zip(modes.rev()) {
            if let (Expr { kind: ExprKind::CopyOut { place }, ty, .. }, [target, first]) =
                (module[argument], value.parts())
            {
                let temporary =
                    Pointer::holding(if mode == Mode::Out { machine.undefined(ty)? } else { first.clone() });
                copies.push(CopyBack {
                    target: target.clone(),
                    temporary: temporary.clone(),
                    from: ty,
                    to: module[place].ty,
                });
                *value = temporary;
            }
        }
        self.call(function, values, copies)
    }

    /// Until a pass wraps it, an HLSL entry point has its inputs and outputs as parameters and as its result.
    fn call_from_host(&mut self, machine: &mut Machine, id: FunctionId) -> Result {
        let (cx, function, mut arguments) = (machine.cx, &self.module[id], Vec::new());
        let outside = |machine: &mut Machine, name: &str, ty| {
            machine.outside(Key::new((name, machine.invocation.number)), ty, || name.into()).map(Pointer::to)
        };
        for parameter in &function.parameters {
            let Variable { name, ty, .. } = self.module[parameter.variable];
            let address = outside(machine, &cx.symbols[name], ty)?;
            arguments.push(if parameter.mode == Mode::In { machine.load(&address, ty)? } else { address });
        }
        if function.result != Type::VOID {
            self.tasks.push(Task::Store(outside(machine, "the result", function.result)?));
        }
        self.call(id, arguments, Vec::new())
    }

    fn call(&mut self, id: FunctionId, arguments: Vec<Value>, copies: Vec<CopyBack>) -> Result {
        let (function, mut arguments) = (&self.module[id], arguments.into_iter());
        self.objects.extend(function.receiver.and_then(|_| arguments.next()));
        for (parameter, argument) in function.parameters.iter().zip(arguments) {
            let address = if parameter.mode == Mode::In { Pointer::holding(argument) } else { argument };
            self.addresses.insert(parameter.variable, address);
        }
        self.tasks.push(Task::AfterCall(id, copies));
        self.run_all(&[function.body.ok_or(Reason::Unreachable)?]);
        Ok(())
    }

    fn leave(&mut self, machine: &mut Machine, result: Value) -> Result {
        self.unwind(|task| matches!(task, Task::AfterCall(..)));
        let Some(Task::AfterCall(function, copies)) = self.tasks.pop() else { return Ok(()) };
        self.objects.pop_if(|_| self.module[function].receiver.is_some());
        for CopyBack { target, temporary, from, to } in copies.into_iter().rev() {
            let value = machine.load(&temporary, from)?;
            machine.store(&target, machine.convert(&value, from, to))?;
        }
        self.values.push(result);
        Ok(())
    }
}

fn are_equal(left: &Value, right: &Value) -> bool {
    match (left.lane(), right.lane()) {
        (Some(a), Some(b)) if a.scalar.is_float() => a.float() == b.float(),
        (Some(a), Some(b)) => a.bits == b.bits,
        _ => left.parts().iter().zip(right.parts()).all(|(a, b)| are_equal(a, b)),
    }
}
