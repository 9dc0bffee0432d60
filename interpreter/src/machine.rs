//! What the interpreters of both IRs share: the globals, the constants and the schedule.

use std::cell::RefCell;
use std::rc::Rc;

use nanoshade_ir::spv::{BuiltIn, ExecutionMode, StorageClass};
use nanoshade_ir::{Const, ConstKind, Context, EntryPoint, Operand, Scalar, Span, Type, Variable};
use rustc_hash::FxHashMap;

use crate::inputs::{Key, digest};
use crate::memory::Cell;
use crate::outcome::Watched;
use crate::{Outcome, Pointer, Reason, Result, Setup, Value};

pub struct Machine<'a> {
    pub cx: &'a Context,
    pub setup: Setup<'a>,
    /// The source of what is being run.
    pub span: Span,
    pub invocation: Invocation,
    pub outcome: Outcome,
    /// The memory that the outside world sees, as far as it has been used.
    pub watched: Vec<Watched>,
    /// By index and by owner.
    globals: FxHashMap<(usize, Owner), Value>,
    outside: FxHashMap<Key, Cell>,
    constants: FxHashMap<Const, Value>,
}

#[derive(Clone, Copy, Default)]
pub struct Invocation {
    /// Its position among all those of the run.
    pub number: usize,
    group: [u32; 3],
    local: [u32; 3],
    group_size: [u32; 3],
}

/// Who shares a copy of a global.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Owner {
    Invocation(usize),
    Workgroup,
    Host,
}

/// What an invocation does after a step.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Flow {
    Next,
    Barrier,
    Done,
}

/// The state of one invocation in one of the IRs.
pub trait Thread {
    fn step(&mut self, machine: &mut Machine) -> Result<Flow>;
}

fn grid([x, y, z]: [u32; 3]) -> impl Iterator<Item = [u32; 3]> {
    (0..z).flat_map(move |k| (0..y).flat_map(move |j| (0..x).map(move |i| [i, j, k])))
}

impl<'a> Machine<'a> {
    pub fn new(cx: &'a Context, setup: Setup<'a>) -> Machine<'a> {
        let (span, invocation, outcome, watched, globals, outside, constants) = Default::default();
        Machine { cx, setup, span, invocation, outcome, watched, globals, outside, constants }
    }

    /// Runs the invocations of an entry point, each in a thread that `start` makes.
    pub fn dispatch<'m, F, T: Thread>(
        &mut self,
        entry_point: &EntryPoint<F>,
        globals: impl Iterator<Item = &'m Variable>,
        mut start: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result {
        let mut count = self.setup.invocations as usize;
        for global in globals {
            self.outcome.declared.insert((global.name, global.span));
            count = if global.class == StorageClass::Workgroup { usize::MAX } else { count };
        }
        let size = entry_point.modes.get(ExecutionMode::LocalSize).unwrap_or_default();
        let group_size = [0, 1, 2].map(|axis| match size.get(axis) {
            Some(&Operand::Number(number)) => number,
            Some(&Operand::Id(constant)) => self.cx.constants.default_integer(constant).unwrap_or(1) as u32,
            _ => 1,
        });
        let mut number = self.invocation.number;
        for group in grid(self.setup.workgroups) {
            let mut threads = Vec::new();
            for local in grid(group_size).take(count) {
                self.spend()?;
                number += 1;
                self.invocation = Invocation { number, group, local, group_size };
                threads.push((self.invocation, start(self)?));
            }
            while !threads.is_empty() {
                for (invocation, mut thread) in std::mem::take(&mut threads) {
                    self.invocation = invocation;
                    if self.resume(&mut thread)? == Flow::Barrier {
                        threads.push((invocation, thread));
                    }
                }
            }
            self.globals.retain(|&(_, owner), _| owner == Owner::Host);
        }
        self.invocation.number = number;
        Ok(())
    }

    fn resume(&mut self, thread: &mut impl Thread) -> Result<Flow> {
        loop {
            self.spend()?;
            match thread.step(self)? {
                Flow::Next => {}
                flow => return Ok(flow),
            }
        }
    }

    fn spend(&mut self) -> Result {
        self.outcome.steps += 1;
        if self.outcome.steps > self.setup.steps { Err(Reason::OutOfSteps) } else { Ok(()) }
    }

    /// The address of this invocation's copy of the global with this index.
    pub fn global(&mut self, index: usize, variable: &Variable) -> Result<Value> {
        use StorageClass as Class;
        let owner = match variable.class {
            Class::Input | Class::Output | Class::Private => Owner::Invocation(self.invocation.number),
            Class::Workgroup => Owner::Workgroup,
            _ => Owner::Host,
        };
        if let Some(address) = self.globals.get(&(index, owner)) {
            return Ok(address.clone());
        }
        let value = match (variable.class, self.position(variable)) {
            (_, Some(position)) => position,
            (Class::Output | Class::Private | Class::Workgroup, _) => self.first_value(variable)?,
            _ => {
                let input = self.setup.input(self.cx, variable)?;
                if owner == Owner::Host || self.invocation.number == 1 {
                    self.outcome.inputs.push((variable.clone(), input.clone()));
                }
                input
            }
        };
        let cell = Rc::new(RefCell::new(value));
        if !matches!(variable.class, Class::Input | Class::Private | Class::Workgroup) {
            self.watch(variable, &cell);
        }
        Ok(self.globals.entry((index, owner)).or_insert(Pointer::to(cell)).clone())
    }

    /// What a variable that only the shader sets holds until then.
    pub fn first_value(&mut self, variable: &Variable) -> Result<Value> {
        match variable.initializer {
            Some(initializer) => self.constant(initializer),
            None => self.undefined(variable.ty),
        }
    }

    /// The value of a builtin that says where the invocation stands.
    fn position(&self, variable: &Variable) -> Option<Value> {
        let Invocation { group, local, group_size: size, .. } = self.invocation;
        let numbers = match variable.builtin()? {
            BuiltIn::LocalInvocationId => local,
            BuiltIn::WorkgroupId => group,
            BuiltIn::NumWorkgroups => self.setup.workgroups,
            BuiltIn::GlobalInvocationId => {
                [0, 1, 2].map(|i| group[i].wrapping_mul(size[i]).wrapping_add(local[i]))
            }
            BuiltIn::LocalInvocationIndex => [(local[2] * size[1] + local[1]) * size[0] + local[0]; 3],
            _ => return None,
        };
        let (scalar, shape) = variable.ty.as_numeric()?;
        Some(Value::of_shape(shape, |_, axis| {
            Value::Scalar(scalar, scalar.encode(numbers[axis.min(2)].into()))
        }))
    }

    /// Memory that no variable names.
    pub fn outside(&mut self, key: Key, ty: Type, name: impl FnOnce() -> String) -> Result<Cell> {
        if let Some(cell) = self.outside.get(&key) {
            return Ok(cell.clone());
        }
        let first = self.setup.made_up(self.cx, ty, key)?;
        let cell = Rc::new(RefCell::new(first.clone()));
        self.watched.push(Watched {
            name: name(),
            key,
            ty,
            first,
            cell: cell.clone(),
            variable: None,
            owner: None,
        });
        Ok(self.outside.entry(key).or_insert(cell).clone())
    }

    pub fn undefined(&self, ty: Type) -> Result<Value> {
        self.setup.undefined(self.cx, ty)
    }

    /// A specialisation constant has its default value.
    pub fn constant(&mut self, constant: Const) -> Result<Value> {
        let (cx, ty) = (self.cx, self.cx.constants.ty(constant));
        let value = match cx.constants.kind(constant) {
            ConstKind::Scalar(bits) => return Ok(Value::Scalar(ty.scalar().unwrap_or(Scalar::U64), bits)),
            ConstKind::Literal(number) => return Ok(Value::Literal(number)),
            _ if let Some(known) = self.constants.get(&constant) => return Ok(known.clone()),
            ConstKind::Composite(parts) => {
                let parts = parts.iter().map(|&part| self.constant(part)).collect::<Result<Vec<_>>>()?;
                self.construct(ty, &parts)
            }
            ConstKind::Specialization { default, .. } | ConstKind::Operation { default, .. } => {
                self.constant(default)?
            }
            ConstKind::Null => self.setup.zero(cx, ty)?,
            ConstKind::Undefined => self.undefined(ty)?,
            ConstKind::String(text) => Value::Opaque(digest(&cx.symbols[text])),
            ConstKind::Type => Value::Opaque(0),
        };
        Ok(self.constants.entry(constant).or_insert(value).clone())
    }
}

/// Which way a branch goes.
pub fn truth(condition: &Value) -> Result<bool> {
    condition.index().map(|bits| bits != 0).ok_or(Reason::UndefinedBranch)
}
