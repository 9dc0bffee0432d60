//! Literals (4.1.3, 4.1.4) and implicit conversions (4.1.10, and `GL_EXT_shader_explicit_arithmetic_types`).

use nanoshade_ir::typed::ExprId;
use nanoshade_ir::{Scalar, ScalarKind, Type};

use crate::Extension;
use crate::check::Rank;
use crate::glsl::{Checker, features};

impl Checker<'_> {
    pub fn integer_literal(&mut self, value: u64, suffix: Option<Scalar>) -> ExprId {
        let scalar = self.literal_type(suffix, Scalar::I32);
        if scalar.truncate(value) != value {
            return self.fail(format!("this literal is too big for `{}`", self.type_name(Type::of(scalar))));
        }
        self.scalar(scalar, value)
    }

    pub fn float_literal(&mut self, value: f64, suffix: Option<Scalar>) -> ExprId {
        if suffix == Some(Scalar::F32) {
            self.require(&features::FLOAT_SUFFIX, "the suffix `f`");
        }
        let scalar = self.literal_type(suffix, Scalar::F32);
        let literal = self.scalar(scalar, scalar.encode(value));
        if suffix.is_none() && f64::from(value as f32) != value {
            self.lang.unrounded.push((literal, value));
        }
        literal
    }

    fn literal_type(&mut self, suffix: Option<Scalar>, plain: Scalar) -> Scalar {
        suffix.inspect(|&scalar| _ = self.require(features::literal(scalar), "this suffix")).unwrap_or(plain)
    }

    /// `value` as a `ty`. A constant may have more precision than its type (4.7.1), so a literal that becomes a
    /// `double` keeps the digits that a `float` would lose.
    #[inline]
    pub fn convert(&mut self, value: ExprId, ty: Type) -> ExprId {
        let value = if ty.scalar() == Some(Scalar::F64) { self.with_all_digits(value) } else { value };
        self.b.convert(value, ty)
    }

    #[cold]
    fn with_all_digits(&mut self, value: ExprId) -> ExprId {
        self.unrounded(value).map_or(value, |unrounded| self.b.number(Type::of(Scalar::F64), unrounded))
    }

    /// What was written, if `value` is a `float` literal that had to be rounded, or the negation of one.
    pub fn unrounded(&self, value: ExprId) -> Option<f64> {
        self.b.module.as_const(value)?;
        let index = self.lang.unrounded.binary_search_by_key(&value, |&(literal, _)| literal).ok()?;
        Some(self.lang.unrounded[index].1)
    }

    pub fn implicit_conversion(&self, from: Type, to: Type) -> Option<Rank> {
        let types = &self.b.cx.types;
        if self.are_alike(from, to) {
            self.scalar_conversion(types.scalar_of(from)?, types.scalar_of(to)?)
        } else {
            None
        }
    }

    /// Whether two types are scalars, vectors or matrices that differ at most in their scalar.
    fn are_alike(&self, left: Type, right: Type) -> bool {
        let length = |ty| self.b.cx.long_vector_length(ty);
        match left.scalar() {
            Some(scalar) => left == right.with_scalar(scalar),
            None => length(left).is_some() && length(left) == length(right),
        }
    }

    /// A promotion is better than any other conversion, and then the narrower result is the better.
    fn scalar_conversion(&self, from: Scalar, to: Scalar) -> Option<Rank> {
        use ScalarKind::{Bool, Float, Signed, Unsigned};
        let is_widening = match (from.kind(), to.kind()) {
            (Bool, _) | (_, Bool) | (Float, Signed | Unsigned) => false,
            (Signed, Unsigned) | (Signed | Unsigned, Float) => to.bits() >= from.bits(),
            _ => to.bits() > from.bits(),
        };
        let condition = match (from, to) {
            (Scalar::E2M1, Scalar::E4M3 | Scalar::E5M2) => &features::ALWAYS,
            _ if !is_widening
                || from == Scalar::UE8M0
                || (to.is_float() && to.bits() <= 8)
                || (from.is_integer() && to == Scalar::BF16) =>
            {
                return None;
            }
            (Scalar::I32, Scalar::U32) => &features::INT_TO_UINT,
            (Scalar::I32 | Scalar::U32, Scalar::F32) => &features::IMPLICIT_CONVERSIONS,
            _ => &features::ALWAYS,
        };
        let is_promotion = match to {
            Scalar::I32 => true,
            Scalar::F32 | Scalar::F64 => from.is_float() && to.bits() == 2 * from.bits(),
            _ => false,
        };
        // `GL_NV_gpu_shader5` would rather widen than change the kind of number.
        let changes_kind =
            from.kind() != to.kind() && self.dialect.enabled.contains(Extension::NV_gpu_shader5);
        let rank = if is_promotion { 1 } else { 1 + to.bits() as u16 } + 100 * u16::from(changes_kind);
        self.dialect.allows(condition).then_some(Rank(rank))
    }

    /// The scalar to which the operands of an operator are both converted.
    pub fn common_scalar(&self, left: Scalar, right: Scalar) -> Option<Scalar> {
        let takes = |from, to| from == to || self.scalar_conversion(from, to).is_some();
        [left, right, Scalar::F32, Scalar::F64]
            .into_iter()
            .find(|&common| takes(left, common) && takes(right, common))
    }

    /// The type to which two values of one shape are both converted.
    pub fn common_type(&mut self, left: Type, right: Type) -> Option<Type> {
        if left == right {
            return Some(left);
        }
        let scalar =
            self.common_scalar(self.b.cx.types.scalar_of(left)?, self.b.cx.types.scalar_of(right)?)?;
        self.are_alike(left, right).then(|| self.b.cx.types.with_scalar(left, scalar))
    }
}
