//! The typing rules of ops, which the verifiers of the typed tree and of SSA share.
//!
//! They cover the ops that passes commonly build. For the rest, spirv-val is the judge.

use crate::{BinaryOp, Context, Op, Properties, Scalar, ScalarKind, Shape, Type};

impl Op {
    /// Checks that it can give a `result` from operands of these types.
    pub fn check_types(self, cx: &Context, result: Type, operands: &[Type]) -> Result<(), &'static str> {
        let fits = match (self, operands) {
            (Op::CompositeConstruct, _) => constructs(cx, result, operands),
            (Op::Select, &[condition, then, otherwise]) => {
                let is_condition = cx.types.scalar_of(condition) == Some(Scalar::Bool)
                    && (condition.is_scalar() || condition.shape() == result.shape());
                is_condition && then == result && otherwise == result
            }
            (Op::Select, _) => false,
            (Op::VectorTimesScalar | Op::MatrixTimesScalar, _) => {
                matches!(*operands, [scaled, factor] if scaled == result && factor.is_scalar())
            }
            (Op::Dot, _) => {
                matches!(*operands, [a, b] if a == b && cx.types.scalar_of(a).map(Type::of) == Some(result))
            }
            // Cooperative matrices and the like take these ops too.
            _ if result.shape().is_none() || self == Op::Bitcast => true,
            _ if self.is(Properties::COMPONENTWISE) => {
                let is_alike = |operand: &Type| operand.shape() == result.shape();
                !operands.is_empty() && operands.iter().all(is_alike) && self.fits_operator(result, operands)
            }
            _ => true,
        };
        if fits { Ok(()) } else { Err("the operands of an op do not fit it or its result") }
    }

    /// Whether the scalars are right for it, if it is the op of some operator.
    fn fits_operator(self, result: Type, operands: &[Type]) -> bool {
        use ScalarKind::{Signed, Unsigned};
        let Some((operator, kind)) = BinaryOp::giving(self) else { return true };
        let (Some(result), &[left, right]) = (result.scalar(), operands) else { return false };
        let (Some(left), Some(right)) = (left.scalar(), right.scalar()) else { return false };
        // SPIR-V lets integer operands differ in signedness.
        let is_alike =
            |a: Scalar, b: Scalar| a == b || (a.is_integer() && b.is_integer() && a.bits() == b.bits());
        (left.kind() == kind || (left.is_integer() && matches!(kind, Signed | Unsigned)))
            && (is_alike(left, right) || (operator.is_shift() && right.is_integer()))
            && if operator.is_comparison() { result == Scalar::Bool } else { is_alike(left, result) }
    }
}

fn constructs(cx: &Context, result: Type, parts: &[Type]) -> bool {
    if let Some((scalar, Shape::Vector { size })) = result.as_numeric() {
        let size_of = |part: &Type| {
            part.as_numeric().filter(|&(each, _)| each == scalar).map(|(_, shape)| usize::from(shape.count()))
        };
        return parts.iter().map(size_of).sum::<Option<usize>>() == Some(size.into());
    }
    let fits = |(index, &part)| cx.types.part(result, index as u32).is_none_or(|expected| expected == part);
    !result.is_scalar()
        && cx.part_count(result).is_none_or(|count| count as usize == parts.len())
        && parts.iter().enumerate().all(fits)
}
