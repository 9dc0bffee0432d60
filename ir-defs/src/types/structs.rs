//! The definitions of structs and blocks.

use cranelift_entity::entity_impl;

use super::Type;
use crate::{Decorations, Span, Symbol};

/// A struct in [`Types`](super::Types).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct StructId(u32);
entity_impl!(StructId);

/// A struct, or an interface block if it has the `Block` decoration.
#[derive(Clone, Debug, Default)]
pub struct Struct {
    /// Its name, which need not be unique.
    pub name: Symbol,
    /// Its members, in order.
    pub members: Vec<Member>,
    /// Its decorations.
    pub decorations: Decorations,
    /// For a block in host-visible memory, the rules that lay out everything inside it.
    pub packing: Option<Packing>,
    /// Where it is declared.
    pub span: Span,
}

/// A member of a [`Struct`].
#[derive(Clone, Debug)]
pub struct Member {
    /// Its name.
    pub name: Symbol,
    /// Its type.
    pub ty: Type,
    /// Its decorations. `RowMajor` and `ColMajor` reach the matrices of nested structs that have neither.
    pub decorations: Decorations,
    /// Where it is declared.
    pub span: Span,
}

ir_enum! {
    /// A set of rules for offsets and strides.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub enum Packing {
        /// GLSL's `std140`.
        Std140,
        /// GLSL's `std430`.
        Std430,
        /// `std140`, except that a vector needs only its scalar's alignment unless it would straddle 16 bytes.
        RelaxedStd140,
        /// Likewise for `std430`.
        RelaxedStd430,
        /// Everything aligned as its scalars are.
        Scalar,
        /// DirectX's constant buffers.
        DirectXConstant,
        /// DirectX's structured buffers, and DXC's scalar layout: `Scalar`, but a struct keeps its end padding.
        DirectXStructured,
    }
}

impl Member {
    /// One that the source did not declare.
    pub fn new(name: Symbol, ty: Type) -> Member {
        Member { name, ty, decorations: Decorations::default(), span: Span::NONE }
    }
}
