//! Operators (5.7 to 5.10).

use nanoshade_ir::hir::UnaryOp;
use nanoshade_ir::typed::{ExprId, ExprKind, Steps};
use nanoshade_ir::{BinaryOp, Contents, Op, ScalarKind, Shape, Type};

use crate::check::{Language, Operation};
use crate::glsl::{Checker, Glsl, features};

/// An op, with the types of its two operands and of its result.
struct Typing {
    op: Op,
    left: Type,
    right: Type,
    result: Type,
}

impl Checker<'_> {
    pub fn unary_operator(&mut self, operator: UnaryOp, operand: ExprId) -> ExprId {
        use ScalarKind::{Float, Signed, Unsigned};
        let ty = self.b.ty(operand);
        let op = match (operator, self.b.cx.types.scalar_of(ty).map(|scalar| scalar.kind())) {
            (UnaryOp::Plus, Some(Float | Signed | Unsigned)) => return self.b.as_value(operand),
            (UnaryOp::Negate, Some(Float)) => Op::FNegate,
            (UnaryOp::Negate, Some(Signed | Unsigned)) => Op::SNegate,
            (UnaryOp::Complement, Some(Signed | Unsigned)) => {
                self.require(&features::INTEGER_OPERATORS, "`~`");
                Op::Not
            }
            (UnaryOp::Not, _) if ty == Type::BOOL => Op::LogicalNot,
            _ => return self.bad_operand(operator.spelling(), operand),
        };
        let result = self.b.op(op, ty, &[operand]);
        self.lang.unrounded.extend(self.unrounded(operand).map(|value| (result, -value)));
        result
    }

    pub fn binary_operator(&mut self, operator: BinaryOp, left: ExprId, right: ExprId) -> ExprId {
        let (left_ty, right_ty) = (self.b.ty(left), self.b.ty(right));
        let result = match operator {
            BinaryOp::Equal | BinaryOp::NotEqual => {
                self.equality(left, right, operator == BinaryOp::NotEqual)
            }
            _ if operator.is_logical() && (left_ty, right_ty) != (Type::BOOL, Type::BOOL) => None,
            _ if self.is_reference(left_ty) || self.is_reference(right_ty) => {
                self.reference_arithmetic(operator, left, right)
            }
            BinaryOp::And | BinaryOp::Or => Some(self.short_circuit(operator, left, right)),
            _ => {
                self.typing(operator, left_ty, right_ty).map(|typing| self.apply_typing(typing, left, right))
            }
        };
        result.unwrap_or_else(|| self.report_operands(operator, left_ty, right_ty))
    }

    #[cold]
    fn report_operands(&mut self, operator: BinaryOp, left: Type, right: Type) -> ExprId {
        let [left_name, right_name] = [left, right].map(|ty| self.type_name(ty));
        let message = format!("`{}` cannot take `{left_name}` and `{right_name}`", operator.spelling());
        self.error(message).help.extend(advice(operator, left, right).map(String::from));
        self.b.error()
    }

    fn apply_typing(&mut self, typing: Typing, left: ExprId, right: ExprId) -> ExprId {
        let (left, right) = (self.convert(left, typing.left), self.convert(right, typing.right));
        if !(typing.left.is_scalar() && matches!(typing.op, Op::VectorTimesScalar | Op::MatrixTimesScalar)) {
            return self.b.op(typing.op, typing.result, &[left, right]);
        }
        // The scalar is the op's second operand, but is evaluated first.
        let mut steps = Steps::new();
        let factor = self.b.share(left, &mut steps);
        let product = self.b.op(typing.op, typing.result, &[right, factor]);
        self.b.sequence(steps, product)
    }

    pub fn compound_operator(
        &mut self,
        operator: BinaryOp,
        target: Type,
        right: ExprId,
    ) -> Option<Operation> {
        if self.is_reference(target) {
            return self.reference_step(operator, target, right);
        }
        let typing = self
            .typing(operator, target, self.b.ty(right))
            .filter(|typing| (typing.left, typing.result) == (target, target))?;
        Some(Operation { op: typing.op, domain: target, right: self.convert(right, typing.right) })
    }

    #[inline]
    fn typing(&mut self, operator: BinaryOp, left: Type, right: Type) -> Option<Typing> {
        match [left, right].into_iter().find(|&ty| self.b.cx.types.is_parametric(ty)) {
            Some(parametric) => self.parametric_typing(operator, left, right, parametric),
            None => self.numeric_typing(operator, left, right),
        }
    }

    /// A cooperative matrix or a long vector follows the rules of an ordinary vector, which stands in for it.
    #[cold]
    fn parametric_typing(
        &mut self,
        operator: BinaryOp,
        left: Type,
        right: Type,
        parametric: Type,
    ) -> Option<Typing> {
        let (is_matrix, types) = (self.b.cx.long_vector_length(parametric).is_none(), &mut self.b.cx.types);
        let mut stand_in = |ty: Type| {
            let scalar = types.scalar_of(ty)?;
            if ty.is_scalar() {
                Some(ty)
            } else {
                (types.with_scalar(parametric, scalar) == ty).then_some(Type::vector(scalar, 4))
            }
        };
        let operands = (stand_in(left)?, stand_in(right)?);
        let Typing { op, left, right, result } = match operands {
            (matrix, factor) | (factor, matrix) if is_matrix && factor.is_scalar() => {
                let scalar = matrix.with_shape(Shape::Scalar);
                self.rank(factor, scalar)
                    .filter(|_| operator == BinaryOp::Multiply || operands.1.is_scalar())?;
                let [left, right] =
                    [operands.0, operands.1].map(|ty| if ty.is_scalar() { scalar } else { ty });
                match operator {
                    BinaryOp::Multiply => Typing { op: Op::MatrixTimesScalar, left, right, result: matrix },
                    _ => self.numeric_typing(operator, left, right)?,
                }
            }
            (left, right) if is_matrix && left != right => return None,
            (left, right) => self.numeric_typing(operator, left, right)?,
        };
        let restore = |ty: Type| {
            if ty.is_scalar() {
                Some(ty)
            } else {
                Some(self.b.cx.types.with_scalar(parametric, ty.scalar()?))
            }
        };
        let [left, right, result] = [left, right, result].map(restore);
        Some(Typing { op, left: left?, right: right?, result: result? })
    }

    fn numeric_typing(&mut self, operator: BinaryOp, left: Type, right: Type) -> Option<Typing> {
        let ((left_scalar, left_shape), (right_scalar, right_shape)) =
            (left.as_numeric()?, right.as_numeric()?);
        let is_bitwise = matches!(operator, BinaryOp::BitAnd | BinaryOp::BitXor | BinaryOp::BitOr);
        if (is_bitwise || operator == BinaryOp::Remainder || operator.is_shift())
            && !self.dialect.allows(&features::INTEGER_OPERATORS)
        {
            self.require(&features::INTEGER_OPERATORS, &format!("`{}`", operator.spelling()));
        }
        if operator.is_shift() {
            let fits = right_scalar.is_integer() && (right_shape == left_shape || right.is_scalar());
            let op = operator.op(left_scalar.kind()).filter(|_| fits)?;
            return Some(Typing { op, left, right: right.with_shape(left_shape), result: left });
        }
        let scalar = if left_scalar == right_scalar {
            left_scalar
        } else {
            self.common_scalar(left_scalar, right_scalar)?
        };
        let (left, right) = (left.with_scalar(scalar), right.with_scalar(scalar));
        if operator == BinaryOp::Multiply && scalar.is_float() && (left != right || left.is_matrix()) {
            let (op, shape) = product(left_shape, right_shape)?;
            return Some(Typing { op, left, right, result: left.with_shape(shape) });
        }
        let op = match (operator, scalar.kind()) {
            (BinaryOp::Remainder, ScalarKind::Signed) => Op::SMod,
            (BinaryOp::Remainder, ScalarKind::Float) => return None,
            (_, kind) => operator.op(kind)?,
        };
        let ty = if left.is_scalar() { right } else { left };
        if operator.is_comparison() {
            return ty.is_scalar().then_some(Typing { op, left, right, result: Type::BOOL });
        }
        (right == ty || right.is_scalar()).then_some(Typing { op, left: ty, right: ty, result: ty })
    }

    fn equality(&mut self, left: ExprId, right: ExprId, negated: bool) -> Option<ExprId> {
        let ty = self
            .common_type(self.b.ty(left), self.b.ty(right))
            .filter(|&ty| ty != Type::VOID && !self.b.cx.types.contents(ty).contains(Contents::HANDLE))?;
        self.b.cx.leaf_count(ty)?;
        let (left, right) = (self.convert(left, ty), self.convert(right, ty));
        if self.b.cx.types.as_array(ty).is_some() {
            self.require(&features::ARRAY_VALUES, "a comparison of arrays");
        }
        self.check(
            !self.is_reference(ty),
            "references cannot be compared: convert them to `uint64_t` or `uvec2` first",
        );
        let is_aggregate = ty.shape().is_none() || ty.is_matrix();
        Some(match is_aggregate && !self.are_constant(&[left, right]) {
            true => self.b.expr(ExprKind::Equal { left, right, negated }, Type::BOOL),
            false => self.b.equal(left, right, negated),
        })
    }

    pub fn conditional_operator(&mut self, condition: ExprId, then: ExprId, otherwise: ExprId) -> ExprId {
        let condition = Glsl::condition(self, condition);
        let common = self.common_type(self.b.ty(then), self.b.ty(otherwise));
        let is_value =
            |&ty: &Type| !self.is_bound(ty) && !self.b.cx.types.contents(ty).contains(Contents::UNSIZED);
        match common.filter(is_value) {
            _ if self.is_error(condition) => condition,
            // A reference is no constant, but can be part of a constant expression.
            Some(ty)
                if self.is_reference(ty)
                    && let Some(holds) =
                        self.b.module.as_const(condition).and_then(|it| self.b.cx.constants.bits(it)) =>
            {
                self.b.as_value(if holds != 0 { then } else { otherwise })
            }
            Some(ty) => {
                let (then, otherwise) = (self.convert(then, ty), self.convert(otherwise, ty));
                self.choose(condition, then, otherwise)
            }
            None => self.bad_operands("?:", then, otherwise),
        }
    }
}

/// What to change where an operator cannot take its operands.
fn advice(operator: BinaryOp, left: Type, right: Type) -> Option<&'static str> {
    let ((left, left_shape), (right, right_shape)) = (left.as_numeric()?, right.as_numeric()?);
    let are_scalars = [left_shape, right_shape].map(|shape| shape == Shape::Scalar);
    Some(match operator {
        BinaryOp::Remainder if left.is_float() || right.is_float() => "for floats, call `mod`",
        _ if operator.is_logical() => "both must be a `bool`",
        _ if left_shape != right_shape && are_scalars == [false; 2] => {
            "make the sizes agree, with a swizzle such as `v.xyz` or a constructor such as `vec4(v, 1.0)`"
        }
        _ if operator.is_comparison() && are_scalars != [true; 2] => {
            "compare vectors of one size with `lessThan`, `equal` and the like"
        }
        _ if left != right => "convert one with a constructor, such as `float(x)`",
        _ => return None,
    })
}

/// The op and the shape of a floating-point product that is not componentwise.
fn product(left: Shape, right: Shape) -> Option<(Op, Shape)> {
    use Shape::{Matrix, Scalar, Vector};
    Some(match (left, right) {
        (shape @ Vector { .. }, Scalar) | (Scalar, shape @ Vector { .. }) => (Op::VectorTimesScalar, shape),
        (shape @ Matrix { .. }, Scalar) | (Scalar, shape @ Matrix { .. }) => (Op::MatrixTimesScalar, shape),
        (Matrix { columns, rows }, Vector { size }) if size == columns => {
            (Op::MatrixTimesVector, Vector { size: rows })
        }
        (Vector { size }, Matrix { columns, rows }) if size == rows => {
            (Op::VectorTimesMatrix, Vector { size: columns })
        }
        (Matrix { columns: inner, rows }, Matrix { columns, rows: other }) if inner == other => {
            (Op::MatrixTimesMatrix, Matrix { columns, rows })
        }
        _ => return None,
    })
}
