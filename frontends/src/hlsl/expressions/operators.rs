//! Operators ([Expr]). All of them work on each component, `*` and `==` too.

use nanoshade_ir::hir::UnaryOp;
use nanoshade_ir::typed::{ExprId, ExprKind, Steps};
use nanoshade_ir::{BinaryOp, Contents, Op, Scalar, ScalarKind, Shape, Type};

use super::calls::Call;
use super::conversions::{common_scalar, shape_rank};
use super::literals::is_literal;
use crate::check::{Language, Operation};
use crate::hlsl::{Checker, Hlsl};

/// The shape that two operands meet in: a scalar is splatted, and otherwise the larger is truncated.
fn common_shape(left: Shape, right: Shape) -> Option<Shape> {
    match (left, right) {
        (Shape::Scalar, shape) | (shape, Shape::Scalar) => Some(shape),
        _ if right.count() == 1 => Some(left),
        _ if left.count() == 1 => Some(right),
        _ => shape_rank(right, left).map(|_| left).or(shape_rank(left, right).map(|_| right)),
    }
}

/// The scalar that `operator` computes in.
fn domain(operator: BinaryOp, left: Scalar, right: Scalar) -> Scalar {
    match if operator.is_shift() { left } else { common_scalar(left, right) } {
        _ if operator.is_logical() => Scalar::Bool,
        Scalar::Bool if !matches!(operator, BinaryOp::Equal | BinaryOp::NotEqual) => Scalar::I32,
        scalar => scalar,
    }
}

impl Checker<'_> {
    /// Calls the `operator` of a struct, or one that is declared outside any.
    pub fn overloaded(&mut self, spelling: &str, operands: &[ExprId]) -> Option<ExprId> {
        let (name, ty) = (self.intern(&format!("operator{spelling}")), self.b.ty(operands[0]));
        let class =
            self.as_buffer(ty).filter(|(kind, _)| kind.is_transparent()).map_or(ty, |(_, element)| element);
        if self.class_scope(class).is_some_and(|scope| self.lang.names.members(scope, name).next().is_some())
        {
            return Some(self.method(operands[0], Call { name, explicit: None, arguments: &operands[1..] }));
        }
        let call = Call { name, explicit: None, arguments: operands };
        let sets = self.visible_sets(self.find(name), call);
        (!sets.is_empty()).then(|| self.call_declared(&sets, None, call))
    }

    pub fn unary_operator(&mut self, operator: UnaryOp, operand: ExprId) -> ExprId {
        let operand = if self.are_constant(&[operand]) { operand } else { self.settled(operand) };
        let (op, scalar) = match (operator, self.b.ty(operand).scalar().map(|scalar| (scalar.kind(), scalar)))
        {
            (UnaryOp::Not, Some(_)) => (Op::LogicalNot, Scalar::Bool),
            (UnaryOp::Plus, Some(_)) => return self.b.as_value(operand),
            (UnaryOp::Negate, Some((ScalarKind::Float, scalar))) => (Op::FNegate, scalar),
            (UnaryOp::Negate, Some((_, scalar))) => (Op::SNegate, domain(BinaryOp::Add, scalar, scalar)),
            (UnaryOp::Complement, Some((_, scalar))) if !scalar.is_float() => {
                (Op::Not, domain(BinaryOp::Add, scalar, scalar))
            }
            _ => {
                let call = self.overloaded(operator.spelling(), &[operand]);
                return call.unwrap_or_else(|| self.bad_operand(operator.spelling(), operand));
            }
        };
        let operand = self.b.convert_scalars(operand, scalar);
        self.b.op(op, self.b.ty(operand), &[operand])
    }

    pub fn binary_operator(&mut self, operator: BinaryOp, left: ExprId, right: ExprId) -> ExprId {
        let result = if self.b.ty(left).shape().is_some() && self.b.ty(right).shape().is_some() {
            self.arithmetic(operator, left, right)
        } else {
            self.overloaded(operator.spelling(), &[left, right])
                .or_else(|| self.compare_aggregates(operator, left, right))
        };
        result.unwrap_or_else(|| self.bad_operands(operator.spelling(), left, right))
    }

    /// glslang compares whole structs and arrays.
    fn compare_aggregates(&mut self, operator: BinaryOp, left: ExprId, right: ExprId) -> Option<ExprId> {
        let ty = self.b.ty(left);
        let is_plain =
            self.b.cx.part_count(ty).is_some() && !self.b.cx.types.contents(ty).contains(Contents::HANDLE);
        let fits =
            matches!(operator, BinaryOp::Equal | BinaryOp::NotEqual) && ty == self.b.ty(right) && is_plain;
        self.b.cx.leaf_count(ty).filter(|_| fits && self.follows_glslang())?;
        Some(self.b.equal(left, right, operator == BinaryOp::NotEqual))
    }

    fn arithmetic(&mut self, operator: BinaryOp, mut left: ExprId, mut right: ExprId) -> Option<ExprId> {
        let are_literals = is_literal(self.b.ty(left)) && is_literal(self.b.ty(right));
        if (are_literals && !self.are_constant(&[left, right])) || (operator.is_shift() && !are_literals) {
            left = self.settled(left);
        }
        let ((left_scalar, left_shape), (right_scalar, right_shape)) =
            (self.b.ty(left).as_numeric()?, self.b.ty(right).as_numeric()?);
        let scalar = domain(operator, left_scalar, right_scalar);
        let ty = Type::numeric(scalar, common_shape(left_shape, right_shape)?);
        left = self.coerce(left, ty);
        if operator.is_logical() && self.is_version(2021) {
            if ty.shape()?.count() > 1 {
                self.error_about_vectors(
                    operator.spelling(),
                    if operator == BinaryOp::And { "and" } else { "or" },
                );
            }
            (left, right) = (self.b.convert(left, Type::BOOL), self.convert_numbers(right, Type::BOOL));
            return Some(self.short_circuit(operator, left, right));
        }
        let Operation { op, right, .. } = self.operation(operator, ty, right)?;
        Some(self.b.op(
            op,
            if operator.is_comparison() { ty.with_scalar(Scalar::Bool) } else { ty },
            &[left, right],
        ))
    }

    fn error_about_vectors(&mut self, operator: &str, instead: &str) {
        self.error(format!("since HLSL 2021, `{operator}` needs a scalar condition"))
            .help(format!("use `{instead}`"));
    }

    /// How `operator` applies to a `domain` and `right`.
    fn operation(&mut self, operator: BinaryOp, domain: Type, right: ExprId) -> Option<Operation> {
        let (scalar, shape) = domain.as_numeric()?;
        let (op, given) = (operator.op(scalar.kind())?, self.b.ty(right));
        self.rank(given, domain)
            .filter(|_| !(operator.is_shift() && given.scalar().is_some_and(Scalar::is_float)))?;
        if op == Op::FMul
            && given.is_scalar()
            && matches!(shape, Shape::Vector { size: 2.. })
            && !is_literal(domain)
        {
            return Some(Operation {
                op: Op::VectorTimesScalar,
                domain,
                right: self.coerce(right, Type::of(scalar)),
            });
        }
        let mut right = self.coerce(right, domain);
        // Only as many bits of the count matter as it takes to number those of the value.
        if operator.is_shift() {
            let mask = self.b.number(domain, (scalar.bits() - 1).into());
            right = self.b.op(Op::BitwiseAnd, domain, &[right, mask]);
        }
        Some(Operation { op, domain, right })
    }

    pub fn compound_operator(
        &mut self,
        operator: BinaryOp,
        target: Type,
        right: ExprId,
    ) -> Option<Operation> {
        let scalar = domain(operator, target.scalar()?, self.b.ty(right).scalar()?);
        self.operation(operator, target.with_scalar(scalar), right)
    }

    pub fn conditional_operator(
        &mut self,
        condition: ExprId,
        mut then: ExprId,
        mut otherwise: ExprId,
    ) -> ExprId {
        // A specialization constant picks too late for the result to be a literal.
        let is_known =
            self.b.module.as_const(condition).and_then(|it| self.b.cx.constants.bits(it)).is_some();
        if is_literal(self.b.ty(then))
            && is_literal(self.b.ty(otherwise))
            && !(is_known && self.are_constant(&[then, otherwise]))
        {
            (then, otherwise) = (self.settled(then), self.settled(otherwise));
        }
        let (a, b) = (self.b.ty(then), self.b.ty(otherwise));
        let (Some((a_scalar, a_shape)), Some((b_scalar, b_shape))) = (a.as_numeric(), b.as_numeric()) else {
            let Some(ty) = self.rank(b, a).map(|_| a).or(self.rank(a, b).map(|_| b)) else {
                return self.bad_operands("?:", then, otherwise);
            };
            let (condition, then, otherwise) =
                (Hlsl::condition(self, condition), self.coerce(then, ty), self.coerce(otherwise, ty));
            return if self.is_error(condition) {
                condition
            } else {
                self.choose(condition, then, otherwise)
            };
        };
        let picker = self.b.ty(condition).shape();
        let Some(shape) = common_shape(a_shape, b_shape)
            .zip(picker)
            .and_then(|(shape, picker)| common_shape(shape, picker))
        else {
            return self.bad_operands("?:", then, otherwise);
        };
        let ty = Type::numeric(common_scalar(a_scalar, b_scalar), shape);
        let (then, otherwise) = (self.coerce(then, ty), self.coerce(otherwise, ty));
        if self.is_version(2021) {
            if picker.is_some_and(|picker| picker.count() > 1) {
                self.error_about_vectors("?:", "select");
            }
            let condition = self.convert_numbers(condition, Type::BOOL);
            return self.choose(condition, then, otherwise);
        }
        // Before 2021 all three operands are evaluated.
        let condition = self.convert_numbers(condition, ty.with_scalar(Scalar::Bool));
        self.b.op(Op::Select, ty, &[condition, then, otherwise])
    }

    /// As in C++, `++a` and `a = b` stand for `a`. If `value` is such, evaluates it among `steps` and gives a load of `a`.
    pub fn assignment_target(&mut self, value: ExprId, steps: &mut Steps) -> ExprId {
        let mut kind = self.b.module[value].kind;
        match &mut kind {
            ExprKind::Assign { place, .. } | ExprKind::Update { place, postfix: false, .. } => {
                *place = self.b.stabilize(*place, steps);
                let target = self.b.load(*place);
                steps.push(self.b.expr(kind, self.b.ty(value)));
                target
            }
            ExprKind::Sequence { steps: all }
                if let Some((&last, earlier)) = self.b.module[*all].split_last() =>
            {
                let mut inner = Steps::from_slice(earlier);
                let target = self.assignment_target(last, &mut inner);
                if target == last {
                    return value;
                }
                steps.extend(inner);
                target
            }
            _ => value,
        }
    }
}
