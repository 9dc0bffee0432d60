//! Literals. Before HLSL 202x, one without a suffix has no type of its own until it meets one.
//!
//! Only a constant can be without a type. What is computed from literals at run time, such as `c ? 0.1 : 0.2`, is built
//! twice: in 32 bits, and as a twin in 64 that takes its place if it meets a type that wide.

use nanoshade_ir::typed::{ExprId, ExprKind, Steps};
use nanoshade_ir::{Scalar, Type};
use rustc_hash::FxHashMap;

use crate::hlsl::Checker;

/// The twin of each value that has one.
pub type WideTwins = FxHashMap<ExprId, ExprId>;

pub fn is_literal(ty: Type) -> bool {
    matches!(ty.scalar(), Some(Scalar::LiteralInt | Scalar::LiteralFloat))
}

/// The scalar that a literal has if nothing gives it another.
pub fn settled_scalar(scalar: Scalar) -> Scalar {
    match scalar {
        Scalar::LiteralInt => Scalar::I32,
        Scalar::LiteralFloat => Scalar::F32,
        _ => scalar,
    }
}

impl Checker<'_> {
    pub fn integer_literal(&mut self, value: u64, suffix: Option<Scalar>) -> ExprId {
        let scalar = match suffix {
            Some(Scalar::U32) if value > u32::MAX.into() => Scalar::U64,
            Some(Scalar::LiteralInt) if self.is_version(2029) => Scalar::I64,
            Some(scalar) => scalar,
            None if value > i64::MAX as u64 => Scalar::U64,
            None => Scalar::LiteralInt,
        };
        let literal = self.scalar(scalar, value);
        if self.is_version(2029) { self.settled(literal) } else { literal }
    }

    pub fn float_literal(&mut self, value: f64, suffix: Option<Scalar>) -> ExprId {
        let plain = if self.is_version(2029) { Scalar::F32 } else { Scalar::LiteralFloat };
        self.b.number(Type::of(self.narrow_scalar(suffix.unwrap_or(plain))), value)
    }

    /// `value`, with the first of the usual types that holds it if it is a literal.
    pub fn settled(&mut self, value: ExprId) -> ExprId {
        let (ty, constants) = (self.b.ty(value), &self.b.cx.constants);
        let Some(scalar) = ty.scalar().filter(|_| is_literal(ty)) else { return value };
        let scalar = match self.b.module.as_const(value).and_then(|constant| constants.integer(constant)) {
            Some(number) if i32::try_from(number).is_ok() => Scalar::I32,
            Some(number) if u32::try_from(number).is_ok() => Scalar::U32,
            Some(_) => Scalar::I64,
            None => settled_scalar(scalar),
        };
        self.convert_numbers(value, ty.with_scalar(scalar))
    }

    /// A literal that ends a sequence is converted where it stands, so that it stays a constant.
    pub fn convert_numbers(&mut self, value: ExprId, ty: Type) -> ExprId {
        if let ExprKind::Sequence { steps } = self.b.module[value].kind
            && let Some((&last, earlier)) = self.b.module[steps].split_last()
            && self.is_made_of_literals(last)
        {
            let (earlier, last) = (Steps::from_slice(earlier), self.convert_numbers(last, ty));
            return self.b.sequence(earlier, last);
        }
        let twin = ty.scalar().filter(|scalar| scalar.bits() == 64).and_then(|scalar| {
            let twin = *self.lang.wide_twins.get(&value)?;
            (self.b.ty(twin).scalar()?.is_float() == scalar.is_float()).then_some(twin)
        });
        self.b.convert(twin.unwrap_or(value), ty)
    }

    #[inline]
    fn is_made_of_literals(&self, value: ExprId) -> bool {
        is_literal(self.b.ty(value)) || self.lang.wide_twins.contains_key(&value)
    }

    /// What `build` makes of `operands`. If they are all made of literals, that gets a twin.
    #[inline]
    pub fn with_twin<const N: usize>(
        &mut self,
        operands: [ExprId; N],
        build: impl Fn(&mut Self, [ExprId; N]) -> ExprId,
    ) -> ExprId {
        let result = build(self, operands);
        if operands.iter().all(|&value| self.is_made_of_literals(value)) {
            self.add_twin(result, operands, build);
        }
        result
    }

    #[cold]
    fn add_twin<const N: usize>(
        &mut self,
        result: ExprId,
        operands: [ExprId; N],
        build: impl Fn(&mut Self, [ExprId; N]) -> ExprId,
    ) {
        let wide = match self.b.ty(result).scalar() {
            // A second build would repeat any error.
            _ if self.b.cx.diagnostics.error_count() > 0 => return,
            Some(Scalar::F32) => Scalar::F64,
            Some(Scalar::I32 | Scalar::U32) => Scalar::I64,
            _ => return,
        };
        let operands = operands.map(|value| self.convert_numbers(value, self.b.ty(value).with_scalar(wide)));
        let twin = build(self, operands);
        self.lang.wide_twins.insert(result, twin);
    }
}
