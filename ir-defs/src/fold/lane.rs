//! The ops that work on one component at a time.

use super::numbers::Lane;
use crate::{Op, Scalar};

/// Whether `op` would be componentwise, but for some operands that are scalars.
pub(super) fn takes_scalars(op: Op) -> bool {
    matches!(
        op,
        Op::VectorTimesScalar
            | Op::MatrixTimesScalar
            | Op::BitFieldInsert
            | Op::BitFieldSExtract
            | Op::BitFieldUExtract
    )
}

/// The bits of one component of type `result`. The caller cuts them to its width.
pub fn evaluate(op: Op, result: Scalar, lanes: &[Lane]) -> Option<u64> {
    let is_float = lanes.first()?.scalar.is_float();
    match (op, lanes) {
        (Op::Select, &[condition, then, otherwise]) => {
            Some(if condition.bits != 0 { then.bits } else { otherwise.bits })
        }
        (_, &[a]) if is_float => float_unary(op, result, a.float()),
        (Op::Ldexp, &[a, b]) if is_float => {
            Some(result.encode(libm::ldexp(a.float(), b.signed().clamp(-4096, 4096) as i32)))
        }
        (_, &[a, b]) if is_float => {
            let (a, b) = (a.float(), b.float());
            compare_floats(op, a, b).map(u64::from).or_else(|| Some(result.encode(float_binary(op, a, b)?)))
        }
        (_, &[a, b, c]) if is_float => {
            Some(result.encode(float_ternary(op, a.float(), b.float(), c.float())?))
        }
        (_, &[a]) => integer_unary(op, result, a),
        (_, &[a, b]) => integer_binary(op, a, b),
        (_, &[a, b, c]) => integer_ternary(op, a, b, c),
        (Op::BitFieldInsert, &[base, insert, offset, count]) => {
            let mask = field_mask(base, offset, count)?;
            Some(base.bits & !mask | insert.bits.unbounded_shl(offset.bits as u32) & mask)
        }
        _ => None,
    }
}

fn float_unary(op: Op, result: Scalar, x: f64) -> Option<u64> {
    Some(result.encode(match op {
        Op::FConvert | Op::ConvertFToS | Op::ConvertFToU => x,
        Op::IsNan => return Some(x.is_nan().into()),
        Op::IsInf => return Some(x.is_infinite().into()),
        Op::QuantizeToF16 => {
            let half = Scalar::F16.to_f64(Scalar::F16.encode(x));
            if half.abs() < libm::exp2(-14.0) { 0f64.copysign(x) } else { half }
        }
        Op::FNegate => -x,
        Op::FAbs => x.abs(),
        Op::FSign if x == 0.0 => 0.0,
        Op::FSign => x.signum(),
        Op::Round => libm::round(x),
        Op::RoundEven => libm::roundeven(x),
        Op::Trunc => libm::trunc(x),
        Op::Floor => libm::floor(x),
        Op::Ceil => libm::ceil(x),
        Op::Fract => x - libm::floor(x),
        Op::Radians => x.to_radians(),
        Op::Degrees => x.to_degrees(),
        Op::Sin => libm::sin(x),
        Op::Cos => libm::cos(x),
        Op::Tan => libm::tan(x),
        Op::Asin => libm::asin(x),
        Op::Acos => libm::acos(x),
        Op::Atan => libm::atan(x),
        Op::Sinh => libm::sinh(x),
        Op::Cosh => libm::cosh(x),
        Op::Tanh => libm::tanh(x),
        Op::Asinh => libm::asinh(x),
        Op::Acosh => libm::acosh(x),
        Op::Atanh => libm::atanh(x),
        Op::Exp => libm::exp(x),
        Op::Log => libm::log(x),
        Op::Exp2 => libm::exp2(x),
        Op::Log2 => libm::log2(x),
        Op::Sqrt => libm::sqrt(x),
        Op::InverseSqrt => 1.0 / libm::sqrt(x),
        // A constant is the same in every invocation.
        Op::DPdx | Op::DPdxFine | Op::DPdxCoarse | Op::DPdy | Op::DPdyFine | Op::DPdyCoarse => 0.0,
        Op::Fwidth | Op::FwidthFine | Op::FwidthCoarse => 0.0,
        _ => return None,
    }))
}

fn compare_floats(op: Op, x: f64, y: f64) -> Option<bool> {
    let unordered = x.is_nan() || y.is_nan();
    Some(match op {
        Op::FOrdEqual => x == y,
        Op::FOrdNotEqual => !unordered && x != y,
        Op::FOrdLessThan => x < y,
        Op::FOrdGreaterThan => x > y,
        Op::FOrdLessThanEqual => x <= y,
        Op::FOrdGreaterThanEqual => x >= y,
        Op::FUnordEqual => unordered || x == y,
        Op::FUnordNotEqual => x != y,
        Op::FUnordLessThan => unordered || x < y,
        Op::FUnordGreaterThan => unordered || x > y,
        Op::FUnordLessThanEqual => unordered || x <= y,
        Op::FUnordGreaterThanEqual => unordered || x >= y,
        _ => return None,
    })
}

fn float_binary(op: Op, x: f64, y: f64) -> Option<f64> {
    Some(match op {
        Op::FAdd => x + y,
        Op::FSub => x - y,
        Op::FMul | Op::VectorTimesScalar | Op::MatrixTimesScalar => x * y,
        Op::FDiv => x / y,
        Op::FRem => libm::fmod(x, y),
        Op::FMod => x - y * libm::floor(x / y),
        Op::Atan2 => libm::atan2(x, y),
        Op::Pow => libm::pow(x, y),
        Op::FMin | Op::NMin => libm::fmin(x, y),
        Op::FMax | Op::NMax => libm::fmax(x, y),
        Op::Step if y < x => 0.0,
        Op::Step => 1.0,
        _ => return None,
    })
}

fn float_ternary(op: Op, x: f64, y: f64, z: f64) -> Option<f64> {
    use libm::{fmax, fmin};
    Some(match op {
        Op::FClamp | Op::NClamp => fmin(fmax(x, y), z),
        Op::FMix => x * (1.0 - z) + y * z,
        Op::SmoothStep => {
            let t = ((z - x) / (y - x)).clamp(0.0, 1.0);
            t * t * (3.0 - 2.0 * t)
        }
        Op::Fma | Op::FmaKHR => libm::fma(x, y, z),
        Op::FMin3AMD => fmin(fmin(x, y), z),
        Op::FMax3AMD => fmax(fmax(x, y), z),
        Op::FMid3AMD => fmax(fmin(x, y), fmin(fmax(x, y), z)),
        _ => return None,
    })
}

fn integer_unary(op: Op, result: Scalar, a: Lane) -> Option<u64> {
    let highest_bit = |bits: u64| bits.checked_ilog2().map_or(u64::MAX, u64::from);
    Some(match op {
        Op::UConvert => a.bits,
        Op::SConvert => a.signed() as u64,
        // Going through `f64` would round a long integer twice.
        Op::ConvertSToF if result == Scalar::F32 => (a.signed() as f32).to_bits().into(),
        Op::ConvertUToF if result == Scalar::F32 => (a.bits as f32).to_bits().into(),
        Op::ConvertSToF => result.encode(a.signed() as f64),
        Op::ConvertUToF => result.encode(a.bits as f64),
        Op::SNegate => a.bits.wrapping_neg(),
        Op::Not => !a.bits,
        Op::LogicalNot => a.bits ^ 1,
        Op::SAbs => a.signed().unsigned_abs(),
        Op::SSign => a.signed().signum() as u64,
        Op::BitCount => a.bits.count_ones().into(),
        Op::BitReverse => a.bits.reverse_bits() >> (64 - a.scalar.bits()),
        Op::FindILsb => highest_bit(a.bits & a.bits.wrapping_neg()),
        Op::FindUMsb => highest_bit(a.bits),
        Op::FindSMsb => highest_bit((a.signed() ^ a.signed() >> 63) as u64),
        _ => return None,
    })
}

fn integer_binary(op: Op, a: Lane, b: Lane) -> Option<u64> {
    let (x, y, signed_x, signed_y) = (a.bits, b.bits, a.signed(), b.signed());
    let shift = y % u64::from(a.scalar.bits().max(32));
    Some(match op {
        Op::IAdd => x.wrapping_add(y),
        Op::ISub => x.wrapping_sub(y),
        Op::IMul | Op::VectorTimesScalar | Op::MatrixTimesScalar => x.wrapping_mul(y),
        Op::UDiv => x.checked_div(y).unwrap_or(u64::MAX),
        Op::SDiv if y == 0 => a.scalar.truncate(u64::MAX) >> 1,
        Op::SDiv => signed_x.wrapping_div(signed_y) as u64,
        Op::UMod | Op::SRem | Op::SMod if y == 0 => x,
        Op::UMod => x % y,
        Op::SRem => signed_x.wrapping_rem(signed_y) as u64,
        Op::SMod => match signed_x.wrapping_rem(signed_y) {
            rest if rest != 0 && (rest < 0) != (signed_y < 0) => (rest + signed_y) as u64,
            rest => rest as u64,
        },
        Op::ShiftLeftLogical => x << shift,
        Op::ShiftRightLogical => x >> shift,
        Op::ShiftRightArithmetic => (signed_x >> shift) as u64,
        Op::BitwiseAnd | Op::LogicalAnd => x & y,
        Op::BitwiseOr | Op::LogicalOr => x | y,
        Op::BitwiseXor => x ^ y,
        Op::UMin => x.min(y),
        Op::UMax => x.max(y),
        Op::SMin => signed_x.min(signed_y) as u64,
        Op::SMax => signed_x.max(signed_y) as u64,
        Op::IEqual | Op::LogicalEqual => (x == y).into(),
        Op::INotEqual | Op::LogicalNotEqual => (x != y).into(),
        Op::ULessThan => (x < y).into(),
        Op::ULessThanEqual => (x <= y).into(),
        Op::UGreaterThan => (x > y).into(),
        Op::UGreaterThanEqual => (x >= y).into(),
        Op::SLessThan => (signed_x < signed_y).into(),
        Op::SLessThanEqual => (signed_x <= signed_y).into(),
        Op::SGreaterThan => (signed_x > signed_y).into(),
        Op::SGreaterThanEqual => (signed_x >= signed_y).into(),
        _ => return None,
    })
}

fn integer_ternary(op: Op, a: Lane, b: Lane, c: Lane) -> Option<u64> {
    let is_signed = matches!(op, Op::SClamp | Op::SMin3AMD | Op::SMax3AMD | Op::SMid3AMD);
    let [x, y, z] =
        [a, b, c].map(|lane| if is_signed { lane.signed().into() } else { i128::from(lane.bits) });
    let field = || Some((a.bits & field_mask(a, b, c)?).unbounded_shr(b.bits as u32));
    Some(match op {
        Op::SClamp | Op::UClamp => x.max(y).min(z) as u64,
        Op::SMin3AMD | Op::UMin3AMD => x.min(y).min(z) as u64,
        Op::SMax3AMD | Op::UMax3AMD => x.max(y).max(z) as u64,
        Op::SMid3AMD | Op::UMid3AMD => z.clamp(x.min(y), x.max(y)) as u64,
        Op::BitFieldUExtract => field()?,
        Op::BitFieldSExtract => {
            let (field, spare) = (field()?, 64 - c.bits as u32);
            (field.unbounded_shl(spare) as i64).unbounded_shr(spare) as u64
        }
        _ => return None,
    })
}

/// `count` ones from bit `offset` on, if `base` has that many.
fn field_mask(base: Lane, offset: Lane, count: Lane) -> Option<u64> {
    let fits = offset.bits.checked_add(count.bits)? <= base.scalar.bits().into();
    fits.then(|| (((1u128 << count.bits) - 1) << offset.bits) as u64)
}

type Half = fn(Scalar, &[Lane]) -> Option<u64>;

/// For an op that gives a struct of two, how to compute a component of each.
pub(super) fn halves(op: Op) -> Option<[Half; 2]> {
    Some(match op {
        Op::IAddCarry => {
            [|r, lanes| evaluate(Op::IAdd, r, lanes), |_, lanes| high(lanes, |a, b| wide(a) + wide(b))]
        }
        Op::ISubBorrow => {
            [|r, lanes| evaluate(Op::ISub, r, lanes), |r, lanes| evaluate(Op::ULessThan, r, lanes)]
        }
        Op::UMulExtended => {
            [|r, lanes| evaluate(Op::IMul, r, lanes), |_, lanes| high(lanes, |a, b| wide(a) * wide(b))]
        }
        Op::SMulExtended => [
            |r, lanes| evaluate(Op::IMul, r, lanes),
            |_, lanes| high(lanes, |a, b| (i128::from(a.signed()) * i128::from(b.signed())) as u128),
        ],
        Op::ModfStruct => [
            |r, lanes| Some(r.encode(libm::modf(lanes.first()?.float()).0)),
            |r, lanes| evaluate(Op::Trunc, r, lanes),
        ],
        Op::FrexpStruct => [
            |r, lanes| Some(r.encode(libm::frexp(lanes.first()?.float()).0)),
            |_, lanes| Some(libm::frexp(lanes.first()?.float()).1 as u64),
        ],
        _ => return None,
    })
}

fn wide(lane: Lane) -> u128 {
    lane.bits.into()
}

/// The upper half of a result of twice the operands' width.
fn high(lanes: &[Lane], compute: fn(Lane, Lane) -> u128) -> Option<u64> {
    let &[a, b] = lanes else { return None };
    Some((compute(a, b) >> a.scalar.bits()) as u64)
}
