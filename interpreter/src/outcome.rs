//! What a run has done to the outside world, and whether two runs have done the same.

use std::fmt;

use nanoshade_ir::spv::StorageClass;
use nanoshade_ir::{Contents, Context, Op, Scalar, Span, Symbol, Type, Variable};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Value;
use crate::inputs::Key;
use crate::machine::Machine;
use crate::memory::Cell;

/// How far apart two floats may be, as a share of the larger or of 1. Passes may reorder and fuse arithmetic.
const TOLERANCE: f64 = 1e-3;

/// What a finished run has done.
#[derive(Default)]
pub struct Outcome {
    /// How many steps it took.
    pub steps: u64,
    /// Each input that it used, with what that held at the start. Of the invocations' own, only the first one's.
    pub inputs: Vec<(Variable, Value)>,
    /// The first op whose result or effect was made up, if there was one.
    pub stand_in: Option<Op>,
    /// Each global that it used and that the host sees, with what it holds in the end.
    pub globals: Vec<(Variable, Value)>,
    /// The scalars that it changed, and its effects.
    outputs: Vec<Output>,
    effects: usize,
    pub(crate) declared: FxHashSet<(Symbol, Span)>,
}

struct Output {
    key: Key,
    path: String,
    first: Value,
    last: Value,
    /// The name and the place of its variable.
    declaration: Option<(Symbol, Span)>,
}

/// Memory that the outside world sees.
pub struct Watched {
    pub name: String,
    pub key: Key,
    pub ty: Type,
    pub first: Value,
    pub cell: Cell,
    pub variable: Option<Variable>,
    /// For a stage output, its invocation.
    pub owner: Option<usize>,
}

/// An output that two runs disagree on.
#[derive(Clone, Debug)]
pub struct Difference {
    /// Its variable and its member path.
    pub output: String,
    /// What the first run left there.
    pub before: Value,
    /// What the second did.
    pub after: Value,
}

impl Outcome {
    /// Whether the run changed any output, or had any effect.
    pub fn writes_anything(&self) -> bool {
        self.outputs.iter().any(|output| output.last != output.first)
    }

    /// Whether any of that is a definite value, to which another run can be held.
    pub fn is_conclusive(&self) -> bool {
        self.outputs.iter().any(|output| output.last != output.first && is_definite(&output.last))
    }

    /// The first output where `after` is not what this run permits. It may define what is undefined here, and may
    /// write to variables that were not declared here.
    pub fn difference(&self, after: &Outcome) -> Option<Difference> {
        let mut later: FxHashMap<Key, &Output> = after.outputs.iter().map(|it| (it.key, it)).collect();
        let differ = |output: &Output, before: &Value, after: &Value| {
            let difference =
                || Difference { output: output.path.clone(), before: before.clone(), after: after.clone() };
            (!before.permits(after)).then(difference)
        };
        let was_declared = |output: &Output| output.declaration.is_none_or(|it| self.declared.contains(&it));
        let mut earlier = self.outputs.iter();
        earlier
            .find_map(|it| differ(it, &it.last, later.remove(&it.key).map_or(&it.first, |it| &it.last)))
            .or_else(|| {
                let mut new =
                    after.outputs.iter().filter(|it| later.contains_key(&it.key) && was_declared(it));
                new.find_map(|it| differ(it, &it.first, &it.last))
            })
    }

    /// Notes where `now` differs from what the memory first held, for each scalar of a part of it.
    fn collect(
        &mut self,
        cx: &Context,
        memory: &Watched,
        part: (Type, Key, &mut String),
        first: &Value,
        now: &Value,
    ) {
        let (ty, key, path) = part;
        // Once a `bool` is a `uint`, storing the same truth may change its bits.
        if first == now && !cx.types.contents(ty).contains(Contents::BOOL) {
            return;
        } else if now.parts().is_empty() {
            let declaration = memory.variable.as_ref().map(|variable| (variable.name, variable.span));
            let path = path.trim_start_matches('.').into();
            return self.outputs.push(Output {
                key,
                path,
                first: first.clone(),
                last: now.clone(),
                declaration,
            });
        }
        let length = path.len();
        for (index, (first, now)) in first.parts().iter().zip(now.parts()).enumerate() {
            let Some(part) = cx.types.part(ty, index as u32) else { break };
            path.push_str(&match cx.types.as_struct(ty) {
                Some(id) => format!(".{}", &cx.symbols[cx.types[id].members[index].name]),
                None => format!("[{index}]"),
            });
            self.collect(cx, memory, (part, key.part(cx, ty, index), path), first, now);
            path.truncate(length);
        }
    }

    fn collect_all(&mut self, cx: &Context, memory: &Watched, key: Key) {
        self.collect(
            cx,
            memory,
            (memory.ty, key, &mut memory.name.clone()),
            &memory.first,
            &memory.cell.borrow(),
        );
    }
}

/// An optimiser may assume that floats are finite.
fn is_definite(value: &Value) -> bool {
    *value != Value::Undefined && value.lane().is_none_or(|lane| lane.float().is_finite())
}

impl Value {
    /// Whether a correct compiler may give `other` for it: floats may be a little off, and what is undefined may be
    /// anything.
    pub fn permits(&self, other: &Value) -> bool {
        match (self.lane(), other.lane()) {
            _ if !is_definite(self) => true,
            (Some(a), Some(b)) if a.scalar == Scalar::Bool || b.scalar == Scalar::Bool => {
                (a.bits != 0) == (b.bits != 0)
            }
            (Some(a), Some(b)) if a.scalar.is_float() => {
                let coarseness = if a.scalar.bits() < 32 { 16.0 } else { 1.0 };
                (a.float() - b.float()).abs() <= coarseness * TOLERANCE * a.float().abs().max(1.0)
            }
            (Some(a), Some(b)) => a.bits == b.bits,
            _ if self.parts().is_empty() || self.parts().len() != other.parts().len() => self == other,
            _ => self.parts().iter().zip(other.parts()).all(|(a, b)| a.permits(b)),
        }
    }
}

impl Machine<'_> {
    pub(crate) fn watch(&mut self, variable: &Variable, cell: &Cell) {
        let owner = (variable.class == StorageClass::Output).then_some(self.invocation.number);
        let key = Key::of(self.cx, variable);
        self.watched.push(Watched {
            name: self.cx.symbols[variable.name].into(),
            key: owner.map_or(key, |owner| key.index(owner)),
            ty: variable.ty,
            first: cell.borrow().clone(),
            cell: cell.clone(),
            variable: Some(variable.clone()),
            owner,
        });
    }

    /// Notes an effect with operands of this `identity`, and returns how many there have been.
    pub(crate) fn record_effect(&mut self, op: Op, identity: Option<u64>) -> usize {
        self.outcome.effects += 1;
        let number = self.outcome.effects;
        self.outcome.outputs.push(Output {
            key: Key::new(("effect", number)),
            path: format!("effect {number} ({op:?})"),
            first: Value::bool(false),
            last: identity.map_or(Value::Undefined, Value::Opaque),
            declaration: None,
        });
        if matches!(op, Op::EmitVertex | Op::EmitStreamVertex) {
            for output in self.watched.iter().filter(|it| it.owner == Some(self.invocation.number)) {
                self.outcome.collect_all(self.cx, output, output.key.index(usize::MAX - number));
                output.cell.replace(output.first.clone());
            }
        }
        number
    }

    pub(crate) fn discard(&mut self) {
        self.watched.retain(|memory| memory.owner != Some(self.invocation.number));
        self.record_effect(Op::Kill, Some(0));
    }

    pub(crate) fn finish(mut self) -> Outcome {
        for memory in self.watched {
            self.outcome.collect_all(self.cx, &memory, memory.key);
            self.outcome
                .globals
                .extend(memory.variable.map(|variable| (variable, memory.cell.borrow().clone())));
        }
        self.outcome
    }
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "`{}` was {}, and is now {}", self.output, self.before, self.after)
    }
}
