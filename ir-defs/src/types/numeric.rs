//! Scalars, vectors and matrices, whose types are encoded in a [`Type`] itself.

use super::Type;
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
    pub const fn count(self) -> u8 {
        match self {
            Shape::Scalar => 1,
            Shape::Vector { size } => size,
            Shape::Matrix { columns, rows } => columns * rows,
        }
    }
}

impl Type {
    /// A scalar, vector or matrix type.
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
    pub const fn of(scalar: Scalar) -> Type {
        Type::numeric(scalar, Shape::Scalar)
    }

    /// A vector type, or a scalar one if `size` is 1.
    pub const fn vector(scalar: Scalar, size: u8) -> Type {
        Type::numeric(scalar, Shape::of_size(size))
    }

    /// Its scalar and shape, if it is a scalar, vector or matrix type.
    #[inline]
    pub const fn as_numeric(self) -> Option<(Scalar, Shape)> {
        let shape = match (self.0 as u8 >> 3 & 7, self.0 as u8 & 7) {
            _ if self.0 >= Type::FIRST_INTERNED => return None,
            (7, _) => return None,
            (0, 0) => Shape::Scalar,
            (0, size) => Shape::Vector { size },
            (columns, rows) => Shape::Matrix { columns, rows },
        };
        Some((Scalar::ALL[self.0 as usize >> 6], shape))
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
        self.shape() == Some(Shape::Scalar)
    }

    /// Whether it is a matrix type.
    #[inline]
    pub fn is_matrix(self) -> bool {
        matches!(self.shape(), Some(Shape::Matrix { .. }))
    }

    /// The same shape of another scalar. Any other type stays as it is.
    pub fn with_scalar(self, scalar: Scalar) -> Type {
        self.shape().map_or(self, |shape| Type::numeric(scalar, shape))
    }

    /// The same scalar in another shape. Any other type stays as it is.
    pub fn with_shape(self, shape: Shape) -> Type {
        self.scalar().map_or(self, |scalar| Type::numeric(scalar, shape))
    }
}
