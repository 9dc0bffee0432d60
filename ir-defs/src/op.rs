//! The op table, which the typed tree, SSA, the folder and the emitter share.
#![allow(non_upper_case_globals)]

use std::fmt;

use crate::grammar::INSTRUCTIONS;
use crate::spv::Requirement;
use crate::text::{Field, Reader, Result, Writer};

/// An operation: a core SPIR-V instruction, an extended one, or one of the compiler's own.
///
/// Operands are in SPIR-V's order, with a literal given as [`Const::literal`](crate::Const::literal).
/// `ops.def` states what each op may be assumed to do.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Op(u16);

/// How an op is written in a module.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    /// Under this opcode.
    Core(u16),
    /// As `OpExtInst`.
    Extended {
        /// The name of the instruction set.
        set: &'static str,
        /// The instruction's number in it.
        number: u32,
    },
    /// Not at all: a pass removes it first.
    Internal,
}

bitflags::bitflags! {
    /// What is known of an op. One with none of the first three is pure.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Properties: u16 {
        /// Its result depends on memory that can change.
        const READS = 1 << 0;
        /// It has an effect, so it stays even if its result is unused.
        const WRITES = 1 << 1;
        /// It depends on which invocations execute it, so it must not move across control flow.
        const CONVERGENT = 1 << 2;
        /// It ends the invocation, and with it the block.
        const TERMINATOR = 1 << 3;
        /// Each component of the result depends only on the same component of the operands.
        const COMPONENTWISE = 1 << 4;
        /// Its two operands may be swapped.
        const COMMUTATIVE = 1 << 5;
        /// `OpSpecConstantOp` permits it in a shader.
        const SPECIALIZABLE = 1 << 6;
        /// Its SPIR-V instruction has a result id.
        const HAS_RESULT = 1 << 7;
        /// Its SPIR-V instruction has a result type.
        const HAS_TYPE = 1 << 8;
        /// It reads texels, and its first literal operand, if any, is a mask of image operands.
        const SAMPLES = 1 << 9;
        /// It samples at a level of detail that it finds from derivatives.
        const IMPLICIT_LOD = 1 << 10;
    }
}

macro_rules! ops {
    ($($doc:literal $name:ident = $index:literal, [$($flag:ident)*];)*) => {
        impl Op {
            $(#[doc = $doc] pub const $name: Op = Op($index);)*
        }

        static PROPERTIES: &[Properties] = &[$(Properties::empty()$(.union(Properties::$flag))*),*];
    };
}

include!(concat!(env!("OUT_DIR"), "/ops.rs"));

impl Op {
    /// Every op.
    pub fn all() -> impl Iterator<Item = Op> {
        (0..PROPERTIES.len() as u16).map(Op)
    }

    /// The op whose SPIR-V name, less any `Op` prefix, is `name`.
    pub fn from_name(name: &str) -> Option<Op> {
        Op::all().find(|op| INSTRUCTIONS[op.0 as usize].is_called(name))
    }

    /// Its SPIR-V name, less any `Op` prefix.
    pub fn name(self) -> &'static str {
        INSTRUCTIONS[self.0 as usize].name()
    }

    /// How it is written in a module.
    #[inline]
    pub fn encoding(self) -> Encoding {
        INSTRUCTIONS[self.0 as usize].encoding()
    }

    /// What the grammar says that a module must declare to use it.
    #[inline]
    pub fn requirement(self) -> Requirement {
        INSTRUCTIONS[self.0 as usize].requirement()
    }

    /// If it loads or stores through its first operand, where among its operands the `MemoryAccess` mask goes.
    #[inline]
    pub fn memory_mask_position(self) -> Option<usize> {
        Some(match self {
            Op::Load => 1,
            Op::Store | Op::CooperativeVectorLoadNV => 2,
            Op::CooperativeMatrixLoadKHR
            | Op::CooperativeMatrixLoadNV
            | Op::CooperativeMatrixLoadTensorNV
            | Op::CooperativeMatrixStoreTensorNV
            | Op::CooperativeVectorStoreNV => 3,
            Op::CooperativeMatrixStoreKHR | Op::CooperativeMatrixStoreNV => 4,
            _ => return None,
        })
    }

    /// Whether it has any of these properties.
    #[inline]
    pub fn is(self, properties: Properties) -> bool {
        PROPERTIES[self.0 as usize].intersects(properties)
    }

    /// Whether its result depends on its operands alone, and it does nothing else.
    #[inline]
    pub fn is_pure(self) -> bool {
        !self.is(Properties::READS | Properties::WRITES | Properties::CONVERGENT)
    }
}

impl fmt::Debug for Op {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl Field for Op {
    fn write(&self, w: &mut Writer) {
        w.atom(self.name());
    }

    fn read(r: &mut Reader) -> Result<Self> {
        r.parse("an op", Op::from_name)
    }
}
