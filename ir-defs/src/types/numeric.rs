//! Scalars, vectors and matrices, whose types are encoded in a [`Type`] itself.

use super::{Contents, Type, only_if};
use crate::Scalar;

ir_enum! {
    /// How the scalars of a numeric type are arranged.
    ///
    /// SPIR-V lacks dimensions of 1 and matrices of integers; HLSL has them, until `legalize-shapes`.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub enum Shape {
        /// One scalar.
        Scalar,
        /// `size` components, from 1 to 4.
        Vector { size: u8 },
        /// `columns` vectors of `rows` components. Indexing picks a column, so an HLSL row is a column here.
        Matrix { columns: u8, rows: u8 },
    }
}

impl Shape {
    /// A scalar if `size` is 1, and otherwise a vector.
    pub const fn of_size(size: u8) -> Shape {
        if size == 1 { Shape::Scalar } else { Shape::Vector { size } }
    }

    /// How many scalars it holds.
    #[inline]
    pub const fn count(self) -> u8 {
        match self {
            Shape::Scalar => 1,
            Shape::Vector { size } => size,
            Shape::Matrix { columns, rows } => columns * rows,
        }
    }
}

/// The bits of a numeric type that hold its shape. Those above hold its scalar.
const SHAPE: u32 = 0o77;
const COLUMNS: u32 = 0o70;

impl Type {
    /// A scalar, vector or matrix type.
    #[inline]
    pub const fn numeric(scalar: Scalar, shape: Shape) -> Type {
        let (columns, rows) = match shape {
            Shape::Scalar => (0, 0),
            Shape::Vector { size } => (0, size),
            Shape::Matrix { columns, rows } => (columns, rows),
        };
        debug_assert!(columns <= 4 && rows <= 4);
        Type((scalar as u32) << 6 | (columns as u32) << 3 | rows as u32)
    }

    /// A scalar type.
    #[inline]
    pub const fn of(scalar: Scalar) -> Type {
        Type::numeric(scalar, Shape::Scalar)
    }

    /// A vector type, or a scalar one if `size` is 1.
    pub const fn vector(scalar: Scalar, size: u8) -> Type {
        Type::numeric(scalar, Shape::of_size(size))
    }

    #[inline]
    const fn is_numeric(self) -> bool {
        self.0 < Type::NUMERIC_COUNT
    }

    /// Its scalar and shape, if it is a scalar, vector or matrix type.
    #[inline]
    pub const fn as_numeric(self) -> Option<(Scalar, Shape)> {
        const SHAPES: &[Shape; 64] = &{
            let (mut shapes, mut bits) = ([Shape::Scalar; 64], 1);
            while bits < 64 {
                shapes[bits as usize] = match (bits >> 3, bits & 7) {
                    (0, size) => Shape::Vector { size },
                    (columns, rows) => Shape::Matrix { columns, rows },
                };
                bits += 1;
            }
            shapes
        };
        match self.is_numeric() {
            true => Some((Scalar::ALL[self.0 as usize >> 6], SHAPES[(self.0 & SHAPE) as usize])),
            false => None,
        }
    }

    /// The scalar of a numeric type.
    #[inline]
    pub fn scalar(self) -> Option<Scalar> {
        self.as_numeric().map(|(scalar, _)| scalar)
    }

    /// The shape of a numeric type.
    #[inline]
    pub fn shape(self) -> Option<Shape> {
        self.as_numeric().map(|(_, shape)| shape)
    }

    /// Whether it is a scalar type.
    #[inline]
    pub fn is_scalar(self) -> bool {
        self.is_numeric() && self.0 & SHAPE == 0
    }

    /// Whether it is a matrix type.
    #[inline]
    pub fn is_matrix(self) -> bool {
        self.is_numeric() && self.0 & COLUMNS != 0
    }

    /// The same shape of another scalar. Any other type stays as it is.
    #[inline]
    pub fn with_scalar(self, scalar: Scalar) -> Type {
        if self.is_numeric() { Type(Type::of(scalar).0 | self.0 & SHAPE) } else { self }
    }

    /// The same scalar in another shape. Any other type stays as it is.
    #[inline]
    pub fn with_shape(self, shape: Shape) -> Type {
        self.scalar().map_or(self, |scalar| Type::numeric(scalar, shape))
    }

    /// What can be found in it, if it is numeric.
    #[inline]
    pub(super) fn numeric_contents(self) -> Option<Contents> {
        static CONTENTS: [Contents; Type::NUMERIC_COUNT as usize] = {
            let (mut contents, mut ty) = ([Contents::empty(); _], Type(0));
            while let Some((scalar, shape)) = ty.as_numeric() {
                let is_degenerate = match shape {
                    Shape::Matrix { columns, rows } => columns == 1 || rows == 1 || !scalar.is_float(),
                    _ => matches!(shape, Shape::Vector { size: 1 }),
                };
                contents[ty.index()] = only_if(matches!(scalar, Scalar::Bool), Contents::BOOL)
                    .union(only_if(scalar.is_integer() || matches!(scalar, Scalar::F64), Contents::DISCRETE))
                    .union(only_if(matches!(shape, Shape::Matrix { .. }), Contents::MATRIX))
                    .union(only_if(is_degenerate, Contents::DEGENERATE));
                ty.0 += 1;
            }
            contents
        };
        CONTENTS.get(self.index()).copied()
    }
}
