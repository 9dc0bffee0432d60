//! The ops that mix components: packing, reductions, geometry and linear algebra.

use smallvec::SmallVec;

use super::numbers::Numbers;
use crate::{Op, Scalar, Shape, Type};

type Floats = SmallVec<[f64; 16]>;

/// Each packing op, its inverse, and the scalar of a packed field. An integer field is normalised.
const PACKINGS: [(Op, Op, Scalar); 5] = [
    (Op::PackSnorm4x8, Op::UnpackSnorm4x8, Scalar::I8),
    (Op::PackUnorm4x8, Op::UnpackUnorm4x8, Scalar::U8),
    (Op::PackSnorm2x16, Op::UnpackSnorm2x16, Scalar::I16),
    (Op::PackUnorm2x16, Op::UnpackUnorm2x16, Scalar::U16),
    (Op::PackHalf2x16, Op::UnpackHalf2x16, Scalar::F16),
];

pub(super) fn evaluate(op: Op, ty: Type, inputs: &[Numbers]) -> Option<Numbers> {
    match (op, inputs) {
        (Op::Bitcast | Op::PackDouble2x32 | Op::UnpackDouble2x32, [value]) => bitcast(value, ty),
        (Op::Any, [value]) => Numbers::from_bits(ty, [value.bits().contains(&1).into()]),
        (Op::All, [value]) => Numbers::from_bits(ty, [(!value.bits().contains(&0)).into()]),
        (Op::SDot | Op::SDotAccSat, _) => integer_dot(ty, inputs, [true, true]),
        (Op::UDot | Op::UDotAccSat, _) => integer_dot(ty, inputs, [false, false]),
        (Op::SUDot | Op::SUDotAccSat, _) => integer_dot(ty, inputs, [true, false]),
        (Op::Transpose, [matrix]) => {
            let Shape::Matrix { rows, .. } = matrix.shape else { return None };
            let row = |index| matrix.bits().iter().skip(index).step_by(rows.into()).copied();
            Numbers::from_bits(ty, (0..rows.into()).flat_map(row))
        }
        (Op::Dot | Op::VectorTimesMatrix, [left, right]) => product(ty, left, right, left.shape.count()),
        (Op::MatrixTimesVector | Op::MatrixTimesMatrix, [left, right]) => {
            let Shape::Matrix { columns, .. } = left.shape else { return None };
            product(ty, left, right, columns)
        }
        (Op::OuterProduct, [left, right]) => product(ty, left, right, 1),
        (_, [value]) if let Some(&(.., field)) = PACKINGS.iter().find(|row| row.0 == op) => {
            let fields = value.floats().into_iter().map(|component| pack(field, component));
            bitcast(&Numbers::from_bits(fields_of_word(field), fields)?, ty)
        }
        (_, [value]) if let Some(&(.., field)) = PACKINGS.iter().find(|row| row.1 == op) => {
            let fields = bitcast(value, fields_of_word(field))?.floats();
            Numbers::from_floats(ty, fields.into_iter().map(|value| unpack(field, value)))
        }
        _ => Numbers::from_floats(ty, algebra(op, &inputs.iter().map(Numbers::floats).collect::<Vec<_>>())?),
    }
}

/// The same bits in another type. Lower components take lower bits.
fn bitcast(value: &Numbers, ty: Type) -> Option<Numbers> {
    let (from, to) = (value.scalar.bits(), ty.scalar()?.bits() as usize);
    if from as usize == to {
        return Numbers::from_bits(ty, value.bits().iter().copied());
    }
    let all = value.bits().iter().flat_map(|&bits| (0..from).map(move |index| bits >> index & 1 != 0));
    let all: SmallVec<[bool; 128]> = all.collect();
    let join = |chunk: &[bool]| chunk.iter().rfold(0, |bits, &bit| bits << 1 | u64::from(bit));
    Numbers::from_bits(ty, all.chunks(to).map(join)).filter(|_| all.len().is_multiple_of(to))
}

fn fields_of_word(field: Scalar) -> Type {
    Type::vector(field, (32 / field.bits()) as u8)
}

/// The integer that stands for 1.0.
fn unit(field: Scalar) -> f64 {
    (field.truncate(u64::MAX) >> u32::from(field.is_signed())) as f64
}

fn pack(field: Scalar, value: f64) -> u64 {
    let least = if field.is_signed() { -1.0 } else { 0.0 };
    field.encode(if field.is_float() {
        value
    } else {
        libm::roundeven(value.clamp(least, 1.0) * unit(field))
    })
}

fn unpack(field: Scalar, value: f64) -> f64 {
    if field.is_float() { value } else { (value / unit(field)).max(-1.0) }
}

/// A scalar operand is four packed bytes. A third operand is added, with saturation.
fn integer_dot(ty: Type, inputs: &[Numbers], signed: [bool; 2]) -> Option<Numbers> {
    let integers = |value: &Numbers, signed: bool| -> SmallVec<[i128; 4]> {
        let extend = |&bits| if signed { value.scalar.sign_extend(bits).into() } else { i128::from(bits) };
        value.bits().iter().map(extend).collect()
    };
    let factor = |index: usize| {
        let value = inputs.get(index)?;
        let is_packed = value.shape == Shape::Scalar;
        let vector = if is_packed { bitcast(value, fields_of_word(Scalar::U8))? } else { *value };
        Some(integers(&vector, signed[index]))
    };
    let mut products = factor(0)?.into_iter().zip(factor(1)?).map(|(a, b)| a.checked_mul(b));
    let mut sum = products.try_fold(0i128, |sum, product| sum.checked_add(product?))?;
    if let Some(accumulator) = inputs.get(2) {
        let range = 1i128 << ty.scalar()?.bits();
        let least = if signed[0] { -range / 2 } else { 0 };
        sum = sum.checked_add(integers(accumulator, signed[0])[0])?.clamp(least, least + range - 1);
    }
    Numbers::from_bits(ty, [sum as u64])
}

fn algebra(op: Op, inputs: &[Floats]) -> Option<Floats> {
    let scale = |v: &[f64], factor: f64| v.iter().map(|x| x * factor).collect::<Floats>();
    let minus = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(x, y)| x - y).collect::<Floats>();
    let length = |v: &[f64]| libm::sqrt(dot(v, v));
    let one = |value: f64| Floats::from_slice(&[value]);
    Some(match (op, inputs) {
        (Op::Length, [v]) => one(length(v)),
        (Op::Distance, [a, b]) => one(length(&minus(a, b))),
        (Op::Normalize, [v]) => v.iter().map(|x| x / length(v)).collect(),
        (Op::Cross, [a, b]) if a.len() == 3 && b.len() == 3 => {
            [(1, 2), (2, 0), (0, 1)].iter().map(|&(i, j)| a[i] * b[j] - a[j] * b[i]).collect()
        }
        (Op::FaceForward, [n, i, reference]) => scale(n, if dot(reference, i) < 0.0 { 1.0 } else { -1.0 }),
        (Op::Reflect, [i, n]) => minus(i, &scale(n, 2.0 * dot(n, i))),
        (Op::Refract, [i, n, eta]) => {
            let (eta, cosine) = (eta[0], dot(n, i));
            match 1.0 - eta * eta * (1.0 - cosine * cosine) {
                k if k < 0.0 => Floats::from_elem(0.0, i.len()),
                k => minus(&scale(i, eta), &scale(n, eta * cosine + libm::sqrt(k))),
            }
        }
        (Op::Determinant, [m]) => one(determinant(square(m)?)),
        (Op::MatrixInverse, [m]) => {
            let (size, whole) = (m.len().isqrt(), determinant(square(m)?));
            (0..m.len()).map(|index| cofactor(m, index % size, index / size) / whole).collect()
        }
        _ => return None,
    })
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(x, y)| x * y).sum()
}

/// The product of a matrix of `inner` columns and one of `inner` rows.
fn product(ty: Type, left: &Numbers, right: &Numbers, inner: u8) -> Option<Numbers> {
    let (scalar, inner, left) = (left.scalar, usize::from(inner), left.bits());
    let rows = Some(left.len() / inner).filter(|_| left.len().is_multiple_of(inner))?;
    let entry = |row, column: &[u64]| {
        let pairs = left[row..].iter().step_by(rows).zip(column);
        if scalar.is_float() {
            scalar.encode(pairs.map(|(&a, &b)| scalar.to_f64(a) * scalar.to_f64(b)).sum())
        } else {
            pairs.fold(0u64, |sum, (&a, &b)| sum.wrapping_add(a.wrapping_mul(b)))
        }
    };
    let entries = right.bits().chunks(inner).flat_map(|column| (0..rows).map(move |row| entry(row, column)));
    Numbers::from_bits(ty, entries).filter(|result| result.scalar == scalar && scalar != Scalar::Bool)
}

fn square(matrix: &[f64]) -> Option<&[f64]> {
    (matrix.len().isqrt().pow(2) == matrix.len()).then_some(matrix)
}

fn determinant(matrix: &[f64]) -> f64 {
    if matrix.is_empty() {
        return 1.0;
    }
    (0..matrix.len().isqrt()).map(|row| matrix[row] * cofactor(matrix, 0, row)).sum()
}

fn cofactor(matrix: &[f64], column: usize, row: usize) -> f64 {
    let size = matrix.len().isqrt();
    let kept = (0..matrix.len()).filter(|index| index / size != column && index % size != row);
    let minor = determinant(&kept.map(|index| matrix[index]).collect::<Floats>());
    if (column + row).is_multiple_of(2) { minor } else { -minor }
}
