//! Values at run time.

use std::fmt;
use std::rc::Rc;

use nanoshade_ir::fold::{Lane, Numbers};
use nanoshade_ir::{Scalar, ScalarKind, Shape, Type};

use crate::Pointer;

/// A value. It always has the whole shape of its type, so only its leaves can be undefined.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Value {
    /// Any scalar, pointer or handle, and also what a `void` op gives.
    Undefined,
    /// A scalar, by its type and its bits.
    Scalar(Scalar, u64),
    /// Components, columns, elements or members. Copies share them until one changes.
    Composite(Rc<[Value]>),
    /// An address.
    Pointer(Rc<Pointer>),
    /// An image, a sampler or the like, of which only its identity is known.
    Opaque(u64),
    /// An operand that SPIR-V holds in the instruction itself.
    Literal(u32),
}

impl FromIterator<Value> for Value {
    fn from_iter<I: IntoIterator<Item = Value>>(parts: I) -> Value {
        Value::Composite(parts.into_iter().collect())
    }
}

impl Value {
    pub(crate) fn bool(truth: bool) -> Value {
        Value::Scalar(Scalar::Bool, truth.into())
    }

    /// Its parts, of which all but a composite has none.
    pub fn parts(&self) -> &[Value] {
        if let Value::Composite(parts) = self { parts } else { &[] }
    }

    /// Its parts if it is a composite, and otherwise itself.
    pub(crate) fn components(&self) -> &[Value] {
        if let Value::Composite(parts) = self { parts } else { std::slice::from_ref(self) }
    }

    /// A scalar's or a literal's number as an index. A negative one is out of any bounds.
    pub(crate) fn index(&self) -> Option<usize> {
        match *self {
            Value::Scalar(_, bits) => Some(bits as usize),
            Value::Literal(number) => Some(number as usize),
            _ => None,
        }
    }

    /// The part at the end of `path`, unless that is out of bounds.
    pub(crate) fn at(&self, path: &[usize]) -> Option<&Value> {
        path.iter().try_fold(self, |whole, &index| whole.parts().get(index))
    }

    pub(crate) fn at_mut(&mut self, path: &[usize]) -> Option<&mut Value> {
        path.iter().try_fold(self, |whole, &index| match whole {
            Value::Composite(parts) => Rc::make_mut(parts).get_mut(index),
            _ => None,
        })
    }

    /// Whether `test` holds for all that is in it and is no composite.
    pub(crate) fn all_leaves(&self, test: &mut impl FnMut(&Value) -> bool) -> bool {
        match self {
            Value::Composite(parts) => parts.iter().all(|part| part.all_leaves(test)),
            leaf => test(leaf),
        }
    }

    /// Appends all that is in it and is no composite.
    pub(crate) fn add_leaves<'a>(&'a mut self, leaves: &mut Vec<&'a mut Value>) {
        match self {
            Value::Composite(parts) => {
                Rc::make_mut(parts).iter_mut().for_each(|part| part.add_leaves(leaves))
            }
            leaf => leaves.push(leaf),
        }
    }

    /// Whether nothing in it is undefined.
    pub fn is_defined(&self) -> bool {
        self.all_leaves(&mut |leaf| *leaf != Value::Undefined)
    }

    /// The same shape with other leaves.
    pub(crate) fn map(&self, change: &impl Fn(&Value) -> Value) -> Value {
        match self {
            Value::Composite(parts) => parts.iter().map(|part| part.map(change)).collect(),
            leaf => change(leaf),
        }
    }

    pub(crate) fn lane(&self) -> Option<Lane> {
        match *self {
            Value::Scalar(scalar, bits) => Some(Lane { scalar, bits }),
            Value::Pointer(ref pointer) => Some(Lane { scalar: Scalar::U64, bits: pointer.address() }),
            _ => None,
        }
    }

    /// A scalar, a vector or a matrix as the folder takes it.
    pub(crate) fn numbers(&self) -> Option<Numbers> {
        let size = |value: &Value| u8::try_from(value.parts().len()).ok().filter(|&size| size <= 4);
        let shape = match self.parts().first() {
            None => Shape::Scalar,
            Some(column @ Value::Composite(_)) => Shape::Matrix { columns: size(self)?, rows: size(column)? },
            Some(_) => Shape::Vector { size: size(self)? },
        };
        let lanes = || self.components().iter().flat_map(Value::components).map_while(Value::lane);
        Numbers::from_bits(Type::numeric(lanes().next()?.scalar, shape), lanes().map(|lane| lane.bits))
    }

    /// A value of this shape, with what `component` gives for each column and row.
    pub(crate) fn of_shape(shape: Shape, component: impl Fn(usize, usize) -> Value) -> Value {
        let column = |column, rows: u8| (0..rows.into()).map(|row| component(column, row)).collect();
        match shape {
            Shape::Scalar => component(0, 0),
            Shape::Vector { size } => column(0, size),
            Shape::Matrix { columns, rows } => (0..columns.into()).map(|index| column(index, rows)).collect(),
        }
    }
}

impl From<Numbers> for Value {
    fn from(numbers: Numbers) -> Value {
        let rows = if let Shape::Matrix { rows, .. } = numbers.shape { rows.into() } else { 0 };
        Value::of_shape(numbers.shape, |column, row| {
            Value::Scalar(numbers.scalar, numbers.bits()[column * rows + row])
        })
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Value::Undefined => f.write_str("undefined"),
            Value::Scalar(scalar, bits) => match scalar.kind() {
                ScalarKind::Bool => (bits != 0).fmt(f),
                ScalarKind::Signed => scalar.sign_extend(bits).fmt(f),
                ScalarKind::Unsigned => bits.fmt(f),
                ScalarKind::Float if scalar.bits() == 64 => write!(f, "{:?}", scalar.to_f64(bits)),
                ScalarKind::Float => write!(f, "{:?}", scalar.to_f64(bits) as f32),
            },
            Value::Composite(ref parts) => {
                write!(f, "[{}]", parts.iter().map(Value::to_string).collect::<Vec<_>>().join(", "))
            }
            Value::Pointer(ref pointer) => write!(f, "{:#x}", pointer.address()),
            Value::Opaque(identity) => write!(f, "<{identity:016x}>"),
            Value::Literal(number) => number.fmt(f),
        }
    }
}
