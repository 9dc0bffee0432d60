//! Scalars, vectors and matrices as flat arrays of bits.

use smallvec::SmallVec;

use crate::{Const, ConstKind, Constants, Scalar, Shape, Type};

/// One component.
#[derive(Clone, Copy)]
pub struct Lane {
    /// Its type.
    pub scalar: Scalar,
    /// Its value, zero-extended.
    pub bits: u64,
}

impl Lane {
    /// The number that it stands for.
    pub fn float(self) -> f64 {
        self.scalar.to_f64(self.bits)
    }

    /// Its bits as a signed integer.
    pub fn signed(self) -> i64 {
        self.scalar.sign_extend(self.bits)
    }
}

/// A known value of a numeric type, column after column.
#[derive(Clone, Copy)]
pub struct Numbers {
    /// The type of its components.
    pub scalar: Scalar,
    /// Their arrangement.
    pub shape: Shape,
    bits: [u64; 16],
}

impl Numbers {
    /// The value of `constant`, if every component is known.
    pub fn read(constants: &Constants, constant: Const) -> Option<Numbers> {
        let ty = constants.ty(constant);
        if let Some(bits) = constants.bits(constant) {
            return Numbers::from_bits(ty, [bits]);
        }
        let ConstKind::Composite(parts) = constants.kind(constant) else { return None };
        if ty.is_matrix() {
            let scalars = parts.iter().flat_map(|&column| constants.parts(column));
            Numbers::from_bits(ty, scalars.map_while(|&scalar| constants.bits(scalar)))
        } else {
            Numbers::from_bits(ty, parts.iter().map_while(|&scalar| constants.bits(scalar)))
        }
    }

    /// A value of `ty`, if there are just enough `components`. Each is cut to its width.
    pub fn from_bits(ty: Type, components: impl IntoIterator<Item = u64>) -> Option<Numbers> {
        let (scalar, shape) = ty.as_numeric()?;
        let mut numbers = Numbers { scalar, shape, bits: [0; 16] };
        let mut components = components.into_iter();
        for slot in &mut numbers.bits[..shape.count().into()] {
            *slot = scalar.truncate(components.next()?);
        }
        components.next().is_none().then_some(numbers)
    }

    /// Likewise from floats, each rounded to the type.
    pub fn from_floats(ty: Type, components: impl IntoIterator<Item = f64>) -> Option<Numbers> {
        let scalar = ty.scalar().filter(|scalar| scalar.is_float())?;
        Numbers::from_bits(ty, components.into_iter().map(|value| scalar.encode(value)))
    }

    /// A value of `ty`, each component computed from those of `inputs`. A scalar input serves them all.
    pub fn map(
        ty: Type,
        inputs: &[Numbers],
        compute: impl Fn(Scalar, &[Lane]) -> Option<u64>,
    ) -> Option<Numbers> {
        let (scalar, shape) = ty.as_numeric()?;
        let component = |index| {
            let mut lanes = SmallVec::<[Lane; 4]>::new();
            for input in inputs {
                let bits = match input.shape {
                    Shape::Scalar => input.bits[0],
                    _ if input.shape == shape => input.bits[index],
                    _ => return None,
                };
                lanes.push(Lane { scalar: input.scalar, bits });
            }
            compute(scalar, &lanes)
        };
        Numbers::from_bits(ty, (0..shape.count().into()).map_while(component))
    }

    /// Its components.
    pub fn bits(&self) -> &[u64] {
        &self.bits[..self.shape.count().into()]
    }

    pub(super) fn floats(&self) -> SmallVec<[f64; 16]> {
        self.bits().iter().map(|&bits| self.scalar.to_f64(bits)).collect()
    }

    pub(super) fn intern(&self, constants: &mut Constants) -> Const {
        let ty = Type::numeric(self.scalar, self.shape);
        let mut parts: SmallVec<[Const; 16]> =
            self.bits().iter().map(|&bits| constants.scalar(self.scalar, bits)).collect();
        match self.shape {
            Shape::Scalar => return parts[0],
            Shape::Vector { .. } => {}
            Shape::Matrix { rows, .. } => {
                let column = ty.with_shape(Shape::Vector { size: rows });
                parts = parts.chunks(rows.into()).map(|each| constants.composite(column, each)).collect();
            }
        }
        constants.composite(ty, &parts)
    }
}
