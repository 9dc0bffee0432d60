//! Operands, each packed into a word.

use cranelift_entity::packed_option::ReservedValue;
use cranelift_entity::{EntityList, EntityRef};

use super::{FunctionId, GlobalId, InstId};
use crate::Const;

/// An operand: a [`ValueKind`] packed into a word.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Value(u32);

/// What a [`Value`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ValueKind {
    /// The result of an instruction, or a block parameter.
    Inst(InstId),
    /// A constant, or a literal operand.
    Const(Const),
    /// The address of a global.
    Global(GlobalId),
    /// A function, as the first operand of `FunctionCall`.
    Function(FunctionId),
}

impl Value {
    /// What it is.
    #[inline]
    pub fn kind(self) -> ValueKind {
        let index = self.0 >> 2;
        match self.0 & 3 {
            0 => ValueKind::Inst(InstId(index)),
            1 => ValueKind::Const(Const(index)),
            2 => ValueKind::Global(GlobalId(index)),
            _ => ValueKind::Function(FunctionId(index)),
        }
    }

    /// An operand that SPIR-V holds in the instruction itself.
    pub fn literal(number: u32) -> Value {
        Const::literal(number).into()
    }

    /// The number of a [`Value::literal`].
    #[inline]
    pub fn as_literal(self) -> Option<u32> {
        self.as_const()?.as_literal()
    }
}

macro_rules! value_kinds {
    ($($tag:literal $variant:ident $id:ident $accessor:ident,)*) => {$(
        impl From<$id> for Value {
            #[inline]
            fn from(id: $id) -> Value {
                Value(id.0 << 2 | $tag)
            }
        }

        impl Value {
            #[doc = concat!("Its [`", stringify!($id), "`], if it is a [`ValueKind::", stringify!($variant), "`].")]
            #[inline]
            pub fn $accessor(self) -> Option<$id> {
                (self.0 & 3 == $tag).then_some($id(self.0 >> 2))
            }
        }
    )*};
}

value_kinds! {
    0 Inst InstId as_inst,
    1 Const Const as_const,
    2 Global GlobalId as_global,
    3 Function FunctionId as_function,
}

impl EntityRef for Value {
    fn new(bits: usize) -> Value {
        Value(bits as u32)
    }

    fn index(self) -> usize {
        self.0 as usize
    }
}

impl ReservedValue for Value {
    fn reserved_value() -> Value {
        Value(u32::MAX)
    }

    fn is_reserved_value(&self) -> bool {
        self.0 == u32::MAX
    }
}

/// A list of values in [`Function::lists`](super::Function::lists). A copy aliases the original.
pub type Values = EntityList<Value>;
