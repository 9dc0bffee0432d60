//! SPIR-V's grammar: what each instruction and enumerant is called, what follows it, and what it demands.
//!
//! The tables are built from rspirv's grammar and `supplement.def`. [`Op`](crate::Op) and the types of
//! [`spv`](crate::spv) are the usual way in; this one is for reading and writing assembly.

use crate::Encoding;
use crate::spv::{Capability, Requirement};

/// An instruction or an enumerant.
pub struct Entry {
    /// Its opcode, its number in its extended instruction set, or its value.
    pub number: u32,
    name_start: u32,
    name_length: u8,
    /// Where 0 stands for none.
    set: u8,
    operands: u16,
    requirement: u16,
}

/// A place for operands, after an instruction or an enumerant.
#[derive(Clone, Copy)]
pub struct Operand {
    /// What they are.
    pub kind: Kind,
    /// How many there may be.
    pub count: Count,
}

/// How many operands may stand in one place.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Count {
    /// Exactly one.
    One,
    /// One or none.
    Optional,
    /// Any number.
    Many,
}

/// What an operand is. The names are those of Khronos's grammar.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// The id of the result's type.
    IdResultType,
    /// The id of the result.
    IdResult,
    /// Any other id.
    IdRef,
    /// A word.
    LiteralInteger,
    /// A float of 32 bits.
    LiteralFloat,
    /// Text.
    LiteralString,
    /// A number of the result's type.
    LiteralContextDependentNumber,
    /// The number of an extended instruction, whose own operands follow.
    LiteralExtInstInteger,
    /// Likewise, an opcode.
    LiteralSpecConstantOpInteger,
    /// Two ids.
    PairIdRefIdRef,
    /// An id and a word.
    PairIdRefLiteralInteger,
    /// A case of a switch: a number of the selector's type, and an id.
    PairLiteralIntegerIdRef,
    /// An enumerant, or a mask of them.
    Enumerant(Enumeration),
    /// Likewise, of an enumeration that the tables leave out.
    Unlisted,
}

/// A kind of enumerant, such as `Decoration`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Enumeration(pub(crate) u8);

struct Table {
    name: &'static str,
    is_mask: bool,
    entries: &'static [Entry],
}

include!(concat!(env!("OUT_DIR"), "/entries.rs"));

/// Every instruction, core or extended. The first are the ops, in their order.
pub fn instructions() -> &'static [Entry] {
    INSTRUCTIONS
}

impl Entry {
    /// Its name, less any `Op` prefix.
    pub fn name(&self) -> &'static str {
        &NAMES[self.name_start as usize..][..self.name_length.into()]
    }

    /// Whether that is `name`. Searches by name spend their time here, and most stop at the length.
    #[inline]
    pub fn is_called(&self, name: &str) -> bool {
        usize::from(self.name_length) == name.len() && self.name() == name
    }

    /// What follows it, in order.
    pub fn operands(&self) -> &'static [Operand] {
        OPERANDS[usize::from(self.operands)]
    }

    /// What a module must declare to use it.
    #[inline]
    pub fn requirement(&self) -> Requirement {
        REQUIREMENTS[usize::from(self.requirement)]
    }

    /// Whether it is the compiler's own, and never reaches a module.
    #[inline]
    pub fn is_internal(&self) -> bool {
        self.number >= FIRST_INTERNAL
    }

    /// How an instruction is written in a module.
    #[inline]
    pub fn encoding(&self) -> Encoding {
        match self.set {
            0 if self.is_internal() => Encoding::Internal,
            0 => Encoding::Core(self.number as u16),
            set => Encoding::Extended { set: SETS[usize::from(set)], number: self.number },
        }
    }
}

impl Enumeration {
    #[inline]
    fn table(self) -> &'static Table {
        &ENUMERATIONS[usize::from(self.0)]
    }

    /// Its name.
    pub fn name(self) -> &'static str {
        self.table().name
    }

    /// Whether its enumerants are bits, of which an operand may have several.
    pub fn is_mask(self) -> bool {
        self.table().is_mask
    }

    /// Its enumerants, in the order of their values.
    pub fn entries(self) -> &'static [Entry] {
        self.table().entries
    }

    /// The enumerant with this value.
    #[inline]
    pub fn find(self, value: u32) -> Option<&'static Entry> {
        let entries = self.entries();
        entries.binary_search_by_key(&value, |entry| entry.number).ok().map(|index| &entries[index])
    }

    /// The enumerant with this name.
    pub fn named(self, name: &str) -> Option<&'static Entry> {
        self.entries().iter().find(|entry| entry.is_called(name))
    }
}

impl Kind {
    /// Exactly one operand of this kind.
    pub const fn one(self) -> Operand {
        Operand { kind: self, count: Count::One }
    }

    /// Any number of them.
    pub const fn many(self) -> Operand {
        Operand { kind: self, count: Count::Many }
    }
}
