//! Spells out the products, transposes and reductions that SPIR-V has no instruction for: those of integers,
//! and those of a scalar, a vector of one component, or a matrix with one row or column.
//!
//! ```text
//! %d :i32 Dot %a %b       %p IMul %a %b
//!                         %d IAdd (CompositeExtract %p #0) (CompositeExtract %p #1)
//! ```

use nanoshade_ir::ssa::{Builder, Inst, Module, Operands, Value};
use nanoshade_ir::{BinaryOp, Context, Flags, Forms, Op, Pass, Run, Shape, Type};

/// The pass.
pub const PASS: Pass = Pass::new(
    "expand-products",
    "Spells out products of integers, and of shapes that SPIR-V lacks.",
    Run::Ssa(run),
)
.removes(Forms::IrregularProduct)
.introduces(Forms::DegenerateShape);

fn run(cx: &mut Context, module: &mut Module) {
    module.rewrite(cx, |b, id| {
        let Inst { op, ty, flags, .. } = b.function[id];
        let operands = b.operands(id);
        Expander { b, flags }.expand(op, ty, &operands).into()
    });
}

struct Expander<'a, 'b> {
    b: &'a mut Builder<'b>,
    /// Those of the original instruction, which all the arithmetic inherits.
    flags: Flags,
}

impl Expander<'_, '_> {
    fn op(&mut self, op: Op, ty: Type, operands: &[Value]) -> Value {
        self.expand(op, ty, operands)
            .unwrap_or_else(|| self.b.flagged(self.flags, |b| b.op(op, ty, operands)))
    }

    fn expand(&mut self, op: Op, ty: Type, operands: &[Value]) -> Option<Value> {
        if !op.is_irregular_product(self.b.cx, ty, operands.iter().map(|&operand| self.b.ty(operand))) {
            return None;
        }
        let (left, right) = (operands[0], operands[operands.len() - 1]);
        Some(match op {
            Op::Dot => {
                let products = self.arithmetic(BinaryOp::Multiply, left, right);
                self.reduce(BinaryOp::Add, products, |_, product, _| product)
            }
            Op::VectorTimesScalar => {
                let factors = self.b.splat(ty, right);
                self.arithmetic(BinaryOp::Multiply, left, factors)
            }
            Op::MatrixTimesVector => self.reduce(BinaryOp::Add, left, |this, column, index| {
                let factor = this.part(right, index);
                this.op(Op::VectorTimesScalar, this.b.ty(column), &[column, factor])
            }),
            Op::MatrixTimesScalar => {
                self.build(ty, left, |this, ty, each| this.op(Op::VectorTimesScalar, ty, &[each, right]))
            }
            Op::VectorTimesMatrix => {
                self.build(ty, right, |this, ty, each| this.op(Op::Dot, ty, &[left, each]))
            }
            Op::MatrixTimesMatrix => {
                self.build(ty, right, |this, ty, each| this.op(Op::MatrixTimesVector, ty, &[left, each]))
            }
            Op::OuterProduct => {
                self.build(ty, right, |this, ty, each| this.op(Op::VectorTimesScalar, ty, &[left, each]))
            }
            Op::Transpose => {
                let columns = self.parts(left);
                self.b.construct_with(ty, |b, row, ty| {
                    b.construct_with(ty, |b, column, _| b.extract(columns[column as usize], row))
                })
            }
            Op::Determinant => {
                let columns = self.parts(left);
                self.determinant(&columns, 0)
            }
            _ => self.reduce(
                if op == Op::Any { BinaryOp::Or } else { BinaryOp::And },
                left,
                |this, part, _| {
                    if this.b.ty(part).is_scalar() { part } else { this.op(op, ty, &[part]) }
                },
            ),
        })
    }

    fn arithmetic(&mut self, operator: BinaryOp, left: Value, right: Value) -> Value {
        let ty = self.b.ty(left);
        let op = ty.scalar().and_then(|scalar| operator.op(scalar.kind())).expect("an operator that fits");
        self.op(op, ty, &[left, right])
    }

    /// A component or a column. A scalar counts as a vector of one.
    fn part(&mut self, whole: Value, index: u32) -> Value {
        if self.b.ty(whole).shape() == Some(Shape::Scalar) { whole } else { self.b.extract(whole, index) }
    }

    fn parts(&mut self, whole: Value) -> Operands {
        (0..self.b.cx.part_count(self.b.ty(whole)).unwrap_or(1))
            .map(|index| self.part(whole, index))
            .collect()
    }

    /// A `ty`, each of whose parts `make` gives from its type and the same part of `source`.
    fn build(&mut self, ty: Type, source: Value, make: impl Fn(&mut Self, Type, Value) -> Value) -> Value {
        let part_ty = self.b.cx.types.part(ty, 0).unwrap_or(ty);
        let parts: Operands = self.parts(source).into_iter().map(|part| make(self, part_ty, part)).collect();
        self.b.construct(ty, &parts)
    }

    /// Combines what `term` makes of each part of `whole` and its index.
    fn reduce(
        &mut self,
        operator: BinaryOp,
        whole: Value,
        term: impl Fn(&mut Self, Value, u32) -> Value,
    ) -> Value {
        let parts = self.parts(whole);
        let first = term(self, parts[0], 0);
        parts[1..].iter().zip(1..).fold(first, |sum, (&part, index)| {
            let next = term(self, part, index);
            self.arithmetic(operator, sum, next)
        })
    }

    /// That of the square that starts at `row` of these columns, by Laplace's expansion.
    fn determinant(&mut self, columns: &[Value], row: u32) -> Value {
        let mut sum = None;
        for (index, &column) in columns.iter().enumerate() {
            let (mut term, mut others) = (self.part(column, row), Operands::from_slice(columns));
            others.remove(index);
            if !others.is_empty() {
                let minor = self.determinant(&others, row + 1);
                term = self.arithmetic(BinaryOp::Multiply, term, minor);
            }
            let sign = if index % 2 == 0 { BinaryOp::Add } else { BinaryOp::Subtract };
            sum = Some(sum.map_or(term, |sum| self.arithmetic(sign, sum, term)));
        }
        sum.expect("a matrix has a column")
    }
}
