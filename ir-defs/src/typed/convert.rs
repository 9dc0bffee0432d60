//! Builds conversions and comparisons of whole values. Which of them a language allows is the checker's business.

use super::{Builder, ExprId, ExprKind, Steps, Swizzle};
use crate::{BinaryOp, Op, Scalar, ScalarKind, Shape, Type};

impl Builder<'_> {
    /// `value` as a `ty`: converted, truncated, splatted or reshaped if both are numeric, and otherwise
    /// reinterpreted, as between a pointer and an integer.
    #[inline]
    pub fn convert(&mut self, value: ExprId, ty: Type) -> ExprId {
        if self.ty(value) == ty { value } else { self.change_type(value, ty) }
    }

    fn change_type(&mut self, value: ExprId, ty: Type) -> ExprId {
        let from = self.ty(value);
        match (from.shape(), ty.as_numeric()) {
            _ if from == Type::ERROR || ty == Type::ERROR => value,
            (Some(old), Some((scalar, shape))) if old == shape => self.convert_scalars(value, scalar),
            (None, numeric) if let Some(address) = self.constant_address(value) => match numeric {
                Some(_) if self.ty(address) != ty => self.op(Op::Bitcast, ty, &[address]),
                _ => self.convert(address, ty),
            },
            // Whichever order converts fewer components.
            (Some(old), Some((scalar, shape))) if shape.count() < old.count() => {
                let value = self.reshape(value, shape);
                self.convert_scalars(value, scalar)
            }
            (Some(_), Some((scalar, shape))) => {
                let value = self.convert_scalars(value, scalar);
                self.reshape(value, shape)
            }
            (_, None) if let Some(scalar) = self.cx.types.scalar_of(ty) => {
                let value = self.convert_scalars(value, scalar);
                if from.is_scalar() { self.fill(ty, value) } else { value }
            }
            (Some(Shape::Scalar), None) => self.op(Op::ConvertUToPtr, ty, &[value]),
            (None, Some((_, Shape::Scalar))) => self.op(Op::ConvertPtrToU, ty, &[value]),
            _ => self.op(Op::Bitcast, ty, &[value]),
        }
    }

    /// The constant that `pointer` is made from. SPIR-V has no constant pointers, but GLSL folds through them.
    fn constant_address(&self, pointer: ExprId) -> Option<ExprId> {
        self.cx.types.as_pointer(self.ty(pointer))?;
        let ExprKind::Op { op: Op::ConvertUToPtr | Op::Bitcast, operands } = self.module[pointer].kind else {
            return None;
        };
        Some(self.module[operands][0]).filter(|&address| self.module.as_const(address).is_some())
    }

    /// A numeric `value` with each component converted to `to`.
    pub fn convert_scalars(&mut self, value: ExprId, to: Scalar) -> ExprId {
        use ScalarKind::{Bool, Float, Signed, Unsigned};
        let from_ty = self.ty(value);
        let Some(from) = self.cx.types.scalar_of(from_ty).filter(|&from| from != to) else { return value };
        let ty = self.cx.types.with_scalar(from_ty, to);
        let op = match (from.kind(), to.kind()) {
            (Bool, _) => {
                let (one, zero) = (self.number(ty, 1.0), self.number(ty, 0.0));
                return self.op(Op::Select, ty, &[value, one, zero]);
            }
            (kind, Bool) => {
                let zero = self.number(from_ty, 0.0);
                return self.op(
                    BinaryOp::NotEqual.op(kind).expect("`!=` takes any scalar"),
                    ty,
                    &[value, zero],
                );
            }
            (Float, Float) => Op::FConvert,
            (Float, Signed) => Op::ConvertFToS,
            (Float, Unsigned) => Op::ConvertFToU,
            (Signed, Float) => Op::ConvertSToF,
            (Unsigned, Float) => Op::ConvertUToF,
            _ if from.bits() == to.bits() => Op::Bitcast,
            (Signed, _) => Op::SConvert,
            (Unsigned, Unsigned) => Op::UConvert,
            // The result of `OpUConvert` must be unsigned.
            (Unsigned, Signed) => {
                let resized = self.convert_scalars(value, Scalar::integer(to.bits(), false));
                return self.convert_scalars(resized, to);
            }
        };
        self.op(op, ty, &[value])
    }

    /// The parametric type `ty` with `scalar` in every component.
    pub(super) fn fill(&mut self, ty: Type, scalar: ExprId) -> ExprId {
        let Some(count) = self.cx.part_count(ty) else {
            let is_vector = self.cx.long_vector_length(ty).is_some();
            return self.op(
                if is_vector { Op::CompositeConstructReplicateEXT } else { Op::CompositeConstruct },
                ty,
                &[scalar],
            );
        };
        let mut steps = Steps::new();
        let scalar = self.share(scalar, &mut steps);
        let vector = self.construct(ty, &vec![scalar; count as usize]);
        self.sequence(steps, vector)
    }

    /// A numeric `value` in another shape. One scalar fills it; a matrix is cut to a smaller matrix by rows and
    /// columns; anything else gives its first components.
    pub fn reshape(&mut self, value: ExprId, shape: Shape) -> ExprId {
        let Some(old) = self.ty(value).shape().filter(|&old| old != shape) else { return value };
        let ty = self.ty(value).with_shape(shape);
        let mut steps = Steps::new();
        let result = match (old, shape) {
            (Shape::Scalar, Shape::Vector { size: size @ 2.. }) => {
                self.swizzle(value, Swizzle::new((0..size).map(|_| 0)))
            }
            (Shape::Scalar, Shape::Vector { .. }) => self.construct(ty, &[value]),
            (Shape::Scalar, Shape::Matrix { columns, rows }) => {
                let column = self.reshape(value, Shape::Vector { size: rows });
                let column = self.share(column, &mut steps);
                self.construct(ty, &[column; 4][..columns.into()])
            }
            _ if old.count() == 1 || shape.count() == 1 => {
                let first = self.part(value, 0);
                let first = self.reshape(first, Shape::Scalar);
                self.reshape(first, shape)
            }
            (Shape::Vector { .. }, Shape::Vector { size }) => self.swizzle(value, Swizzle::new(0..size)),
            (Shape::Matrix { columns: old_columns, rows: old_rows }, Shape::Matrix { columns, rows })
                if columns <= old_columns && rows <= old_rows =>
            {
                let matrix = self.share(value, &mut steps);
                let column = |index: u8| {
                    let column = self.part(matrix, index.into());
                    self.reshape(column, Shape::Vector { size: rows })
                };
                let columns: Steps = (0..columns).map(column).collect();
                self.construct(ty, &columns)
            }
            _ => {
                let mut scalars = Vec::new();
                self.flatten(value, &mut steps, &mut scalars);
                self.assemble(ty, &mut scalars.into_iter())
            }
        };
        self.sequence(steps, result)
    }

    /// Evaluates `value` among `steps`, and appends its scalars and handles to `leaves`, in order.
    pub fn flatten(&mut self, value: ExprId, steps: &mut Steps, leaves: &mut Vec<ExprId>) {
        let value = self.share(value, steps);
        let Some(count) = self.cx.part_count(self.ty(value)) else { return leaves.push(value) };
        for index in 0..count {
            let part = self.part(value, index);
            self.flatten(part, steps, leaves);
        }
    }

    /// The inverse of [`flatten`](Self::flatten): a `ty` made of as many `leaves` as it takes, each converted.
    pub fn assemble(&mut self, ty: Type, leaves: &mut dyn Iterator<Item = ExprId>) -> ExprId {
        let Some(count) = self.cx.part_count(ty) else {
            return match leaves.next() {
                Some(leaf) => self.convert(leaf, ty),
                None => self.error(),
            };
        };
        let part = |index| self.assemble(self.cx.types.part(ty, index).unwrap_or(Type::ERROR), leaves);
        let parts: Steps = (0..count).map(part).collect();
        self.construct(ty, &parts)
    }

    /// Whether two values of one type are equal in every scalar, or with `negated` whether not.
    pub fn equal(&mut self, left: ExprId, right: ExprId, negated: bool) -> ExprId {
        let (operator, reduce, join) = match negated {
            false => (BinaryOp::Equal, Op::All, Op::LogicalAnd),
            true => (BinaryOp::NotEqual, Op::Any, Op::LogicalOr),
        };
        let ty = self.ty(left);
        if let Some(op) = self
            .cx
            .types
            .scalar_of(ty)
            .filter(|_| !ty.is_matrix())
            .and_then(|scalar| operator.op(scalar.kind()))
        {
            let bools = self.cx.types.with_scalar(ty, Scalar::Bool);
            let each = self.op(op, bools, &[left, right]);
            return if ty.is_scalar() { each } else { self.op(reduce, Type::BOOL, &[each]) };
        }
        let Some(count) = self.cx.part_count(ty) else {
            let [left, right] =
                [left, right].map(|pointer| self.convert(pointer, Type::vector(Scalar::U32, 2)));
            return self.equal(left, right, negated);
        };
        let (mut steps, mut result) = (Steps::new(), None);
        let operands = [left, right].map(|operand| self.share(operand, &mut steps));
        for index in 0..count {
            let [left, right] = operands.map(|operand| self.part(operand, index));
            let part = self.equal(left, right, negated);
            result = Some(result.map_or(part, |earlier| self.op(join, Type::BOOL, &[earlier, part])));
        }
        let result = result.unwrap_or_else(|| self.number(Type::BOOL, (!negated).into()));
        self.sequence(steps, result)
    }
}
