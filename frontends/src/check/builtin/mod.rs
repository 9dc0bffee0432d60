//! Builtin functions: the compiled rows of their tables, how a call is matched to one, and how its recipe is
//! expanded. `tables/README.md` describes the rows as they are written.

mod listing;
mod matching;
mod recipe;

use nanoshade_ir::spv::Dim;
use nanoshade_ir::typed::Mode;
use nanoshade_ir::{BinaryOp, Image, Op, Scalar, Symbol};

pub use self::matching::Instance;
use crate::table::Table;

/// What the code of a compiled table refers to.
pub mod prelude {
    pub use nanoshade_ir::spv::{self, Dim};
    pub use nanoshade_ir::{BinaryOp, Op, Scalar, Symbol};

    pub use super::*;
}

/// A table of functions.
pub struct Functions {
    pub signatures: Table<Signature>,
    pub parameters: &'static [(Passing, Pattern)],
    pub recipes: &'static [u16],
    /// What the items of `recipes` are indices into.
    pub steps: &'static [Step],
}

/// One row.
pub struct Signature {
    pub first_parameter: u16,
    pub parameter_count: u8,
    pub is_variadic: bool,
    /// What each [`Element::Variable`] ranges over.
    pub sets: [Scalars; 2],
    pub result: Pattern,
    pub first_step: u16,
    /// Whether the recipe evaluates each argument once, and in order, so that none needs a temporary.
    pub is_direct: bool,
}

impl Signature {
    /// Whether a call may have this many arguments.
    pub fn takes(&self, count: usize) -> bool {
        count == self.parameter_count.into() || (self.is_variadic && count > self.parameter_count.into())
    }
}

impl Functions {
    pub fn parameters_of(&self, signature: &Signature) -> &'static [(Passing, Pattern)] {
        &self.parameters[signature.first_parameter.into()..][..signature.parameter_count.into()]
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Passing {
    Value,
    Constant,
    Offset,
    Out,
    Reference,
}

impl Passing {
    fn mode(self) -> Mode {
        match self {
            Passing::Value | Passing::Constant | Passing::Offset => Mode::In,
            Passing::Out => Mode::Out,
            Passing::Reference => Mode::Reference,
        }
    }
}

/// A set of scalar types.
#[derive(Clone, Copy)]
pub struct Scalars(u32);

impl Scalars {
    pub const fn of(scalars: &[Scalar]) -> Scalars {
        match scalars {
            [] => Scalars(0),
            [first, rest @ ..] => Scalars(1 << *first as u32 | Scalars::of(rest).0),
        }
    }

    /// Without the HLSL literals that would take the type of the one other member.
    fn without_literals(self) -> Scalars {
        let rest = self.0 & !Scalars::of(&[Scalar::LiteralInt, Scalar::LiteralFloat]).0;
        let is_float = rest & Scalars::of(&[Scalar::F16, Scalar::F32, Scalar::F64]).0 != 0;
        let is_number = rest & !Scalars::of(&[Scalar::Bool]).0 != 0;
        if is_float || (is_number && !self.contains(Scalar::LiteralFloat)) { Scalars(rest) } else { self }
    }

    fn contains(self, scalar: Scalar) -> bool {
        self.0 >> scalar as u32 & 1 != 0
    }

    fn iter(mut self) -> impl Iterator<Item = Scalar> {
        std::iter::from_fn(move || {
            let first = *Scalar::ALL.get(self.0.trailing_zeros() as usize)?;
            self.0 &= self.0 - 1;
            Some(first)
        })
    }
}

/// The type of a parameter, or of a result.
#[derive(Clone, Copy)]
pub enum Pattern {
    Void,
    Numeric(Numeric),
    Array(Numeric, u8),
    Image(ImagePattern),
    Sampler,
    Opaque(Op),
    /// The builtin struct with this name.
    Struct(Symbol),
    Any,
    /// The type of this parameter.
    Like(u8),
    TexelPointer(Numeric),
}

#[derive(Clone, Copy)]
pub struct Numeric {
    pub element: Element,
    pub form: Form,
}

#[derive(Clone, Copy)]
pub enum Element {
    Fixed(Scalar),
    Variable(u8),
    Texel,
}

#[derive(Clone, Copy)]
pub enum Form {
    /// A scalar if the size is 1.
    Vector(Size),
    Matrix(Size, Size),
    /// A scalar, which no longer value may be cut to.
    Scalar,
    ScalarOrVector,
    /// A long vector alone.
    Long,
    Any,
}

#[derive(Clone, Copy)]
pub enum Size {
    Fixed(u8),
    Variable(u8),
    /// A measure of the row's image, and a number to add to it.
    Image(Measure, u8),
}

#[derive(Clone, Copy)]
pub enum Measure {
    Dimensions,
    Position,
    TexelPosition,
    ShadowPosition,
    Extent,
    Components,
}

impl Measure {
    fn of(self, image: Image) -> u8 {
        let position = image.dimensions() + u8::from(image.arrayed);
        match self {
            Measure::Dimensions => image.dimensions(),
            Measure::Position => position,
            // A cube array's face and layer are one coordinate.
            Measure::TexelPosition => position.min(3),
            Measure::ShadowPosition => position.max(2),
            Measure::Extent => image.size_components(),
            Measure::Components => image.components,
        }
    }
}

bitflags::bitflags! {
    /// What an image type is, apart from its dimensions and its texel.
    #[derive(Clone, Copy, PartialEq)]
    pub struct Traits: u8 {
        const COMBINED = 1 << 0;
        const SAMPLED = 1 << 1;
        const STORAGE = 1 << 2;
        const ARRAY = 1 << 3;
        const MS = 1 << 4;
        const SHADOW = 1 << 5;
    }
}

/// A set of image types.
#[derive(Clone, Copy)]
pub struct ImagePattern {
    /// One bit for each [`Dim`], as [`ImagePattern::bit`] gives it.
    dims: u16,
    /// Empty for any.
    texels: Scalars,
    required: Traits,
    optional: Traits,
}

impl ImagePattern {
    /// Without `dims`, any but those of subpass inputs and tile images.
    pub const fn new(
        mut dims: &[Dim],
        texels: &[Scalar],
        required: Traits,
        optional: Traits,
    ) -> ImagePattern {
        let mut bits = if dims.is_empty() { ImagePattern::bit(Dim::DimSubpassData) - 1 } else { 0 };
        while let [first, rest @ ..] = dims {
            (bits, dims) = (bits | ImagePattern::bit(*first), rest);
        }
        ImagePattern { dims: bits, texels: Scalars::of(texels), required, optional }
    }

    const fn bit(dim: Dim) -> u16 {
        1 << match dim {
            Dim::DimTileImageDataEXT => 7,
            Dim::DimExternal => 8,
            Dim::DimExternalYuv => 9,
            _ => dim.0 & 7,
        }
    }

    fn matches(self, image: Image, is_combined: bool) -> bool {
        let mut traits = match (is_combined, image.storage) {
            (true, _) => Traits::COMBINED,
            (false, false) => Traits::SAMPLED,
            (false, true) => Traits::STORAGE,
        };
        traits.set(Traits::ARRAY, image.arrayed);
        traits.set(Traits::MS, image.multisampled);
        traits.set(Traits::SHADOW, image.depth);
        traits - self.optional == self.required
            && self.dims & ImagePattern::bit(image.dim) != 0
            && (self.texels.0 == 0 || self.texels.contains(image.texel))
    }
}

/// Which member of an op's result goes to which parameter. The other member is the value.
#[derive(Clone, Copy)]
pub struct Output {
    pub member: u8,
    pub slot: u8,
}

/// One node of a recipe. Its operands follow it.
#[derive(Clone, Copy)]
pub enum Step {
    /// A parameter, or a value that `let` has named.
    Name(u8),
    Address(u8),
    /// The arguments past the parameters.
    Rest,
    Variable(Symbol),
    Number(Scalar, f64),
    Literal(u32),
    Word(u32),
    /// The op for floats, signed integers, unsigned ones or booleans; one member of its result may go to
    /// a parameter.
    Op {
        choices: [Op; 4],
        ty: Option<Pattern>,
        count: u8,
        output: Option<Output>,
    },
    Call(Symbol, u8),
    Construct(Pattern, u8),
    Binary(BinaryOp),
    Select,
    Swizzle([u8; 4], u8),
    Part(Size),
    Let,
    Assign(u8),
    Then,
    Special(Symbol),
}
