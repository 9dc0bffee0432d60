//! Lowers expressions.

use nanoshade_ir::ssa::{BlockId, Operands, Terminator, Value};
use nanoshade_ir::typed::{Expr, ExprId, ExprKind, Swizzle};
use nanoshade_ir::{Flags, List, Op, Properties, Shape, Type};
use smallvec::SmallVec;

use super::Lowerer;
use crate::optimize::speculation::is_cheap;

/// How many instructions are worth running needlessly to save a branch.
const SPECULATED: u32 = 6;

impl Lowerer<'_, '_> {
    /// The value of an expression, which means nothing if its type is `void`. The location stays as it was.
    pub(super) fn expr(&mut self, mut id: ExprId) -> Value {
        let (span, outer) = (self.b.span, self.shared.chain.len());
        // A chain of operators leans left, so the way down it is a loop.
        while let Some(first) = self.first_operand(id) {
            self.shared.chain.push(id);
            id = first;
        }
        let mut value = self.leaf(self.typed[id]);
        while self.shared.chain.len() > outer
            && let Some(id) = self.shared.chain.pop()
        {
            value = self.finish(self.typed[id], value);
        }
        self.b.span = span;
        value
    }

    fn first_operand(&self, id: ExprId) -> Option<ExprId> {
        match self.typed[id].kind {
            ExprKind::Op { operands: list, .. } | ExprKind::Sequence { steps: list } => {
                self.typed[list].first().copied()
            }
            ExprKind::And { left: first, .. }
            | ExprKind::Or { left: first, .. }
            | ExprKind::Swizzle { base: first, .. }
            | ExprKind::Conditional { condition: first, .. }
            | ExprKind::Let { value: first, .. } => Some(first),
            _ => None,
        }
    }

    /// Lowers an expression that has no first operand.
    fn leaf(&mut self, expr: Expr) -> Value {
        self.b.span = self.scoped(expr.span);
        match expr.kind {
            ExprKind::Const { value } if self.b.cx.constants.depends_on_matrix_length(value) => {
                self.compute_constant(value)
            }
            ExprKind::Const { value } => value.into(),
            ExprKind::Temp { temp } => self.shared.temps[temp.0 as usize],
            ExprKind::Load { place } => self.held(place, expr.flags).unwrap_or_else(|| {
                let address = self.address_to_read(place);
                self.emit(expr, Op::Load, &[address])
            }),
            ExprKind::Address { place } => self.address(place),
            ExprKind::Assign { place, value } => {
                let (address, value) = (self.address(place), self.expr(value));
                self.b.store(address, value);
                value
            }
            ExprKind::Declare { variable, value: None } => self.declare(variable),
            ExprKind::Declare { variable, value: Some(value) } => {
                self.initialize(variable, |this| this.expr(value));
                Value::literal(0)
            }
            ExprKind::Call { function, arguments } => {
                let callee = self.shared.function(self.b.cx, self.b.module, self.typed, function, expr.span);
                self.apply(expr, Op::FunctionCall, callee.into(), arguments)
            }
            ExprKind::Function { function } => {
                self.shared.function(self.b.cx, self.b.module, self.typed, function, expr.span).into()
            }
            ExprKind::Op { op, .. } => self.emit(expr, op, &[]),
            ExprKind::Sequence { .. } => Value::literal(0),
            kind => unreachable!("an earlier pass removes {kind:?}"),
        }
    }

    /// Lowers the rest of an expression, given the value of its first operand.
    fn finish(&mut self, expr: Expr, first: Value) -> Value {
        self.b.span = self.scoped(expr.span);
        match expr.kind {
            ExprKind::Op { op, operands } => self.apply(expr, op, first, operands.skip(1)),
            ExprKind::Sequence { steps } => {
                self.typed[steps.skip(1)].iter().fold(first, |_, &step| self.expr(step))
            }
            ExprKind::And { right, .. } => self.short_circuit(expr, Op::LogicalAnd, first, right),
            ExprKind::Or { right, .. } => self.short_circuit(expr, Op::LogicalOr, first, right),
            ExprKind::Swizzle { components, .. } => self.swizzle(expr, first, components),
            ExprKind::Conditional { then, otherwise, .. } => self.conditional(expr, first, then, otherwise),
            ExprKind::Let { temp, .. } => {
                self.shared.temps[temp.0 as usize] = first;
                first
            }
            kind => unreachable!("{kind:?} has no first operand"),
        }
    }

    fn apply(&mut self, expr: Expr, op: Op, first: Value, rest: List<ExprId>) -> Value {
        let mut operands = Operands::new();
        operands.push(first);
        for &operand in &self.typed[rest] {
            operands.push(self.expr(operand));
        }
        self.emit(expr, op, &operands)
    }

    /// The instruction that gives the value of `expr`.
    fn emit(&mut self, expr: Expr, op: Op, operands: &[Value]) -> Value {
        if op.is(Properties::TERMINATOR) {
            let operands = self.b.list(operands);
            self.end(Terminator::Exit { op, operands });
            self.shared.exits_while_continuing |= self.is_continuing;
            self.b.block = self.b.add_block();
            return Value::literal(0);
        }
        self.b.flags = expr.flags;
        let value = self.b.op(op, expr.ty, operands);
        self.b.flags = Flags::empty();
        value
    }

    fn swizzle(&mut self, expr: Expr, base: Value, components: Swizzle) -> Value {
        let indices = components.iter().map(|&index| Value::literal(index.into()));
        let scalar = match self.b.ty(base).shape() {
            Some(Shape::Scalar) => base,
            Some(Shape::Vector { size: 2.. }) if components.len() > 1 => {
                let operands: Operands = [base, base].into_iter().chain(indices).collect();
                return self.emit(expr, Op::VectorShuffle, &operands);
            }
            _ => {
                let component = Expr { ty: expr.ty.with_shape(Shape::Scalar), ..expr };
                self.emit(component, Op::CompositeExtract, &[base, Value::literal(components[0].into())])
            }
        };
        if expr.ty.is_scalar() {
            return scalar;
        }
        self.emit(expr, Op::CompositeConstruct, &[scalar; 4][..components.len()])
    }

    fn short_circuit(&mut self, expr: Expr, op: Op, left: Value, right: ExprId) -> Value {
        if self.can_speculate(&[right]) {
            let right = self.expr(right);
            return self.emit(expr, op, &[left, right]);
        }
        let [then, otherwise, merge] = self.branch(left, None);
        let (undecided, decided) = if op == Op::LogicalAnd { (then, otherwise) } else { (otherwise, then) };
        self.enter(decided);
        let outcome = self.b.cx.constants.bool(op == Op::LogicalOr);
        self.jump(merge, &[outcome.into()]);
        self.enter(undecided);
        let right = self.expr(right);
        self.join(expr, merge, right)
    }

    /// A conditional, and each one that is the last operand of the one before.
    fn conditional(
        &mut self,
        mut expr: Expr,
        mut condition: Value,
        mut then: ExprId,
        mut otherwise: ExprId,
    ) -> Value {
        let mut merges = SmallVec::<[(Expr, BlockId); 2]>::new();
        let last = loop {
            if expr.ty.scalar().is_some() && !expr.ty.is_matrix() && self.can_speculate(&[then, otherwise]) {
                let operands = [condition, self.expr(then), self.expr(otherwise)];
                break self.emit(expr, Op::Select, &operands);
            }
            let [then_block, otherwise_block, merge] = self.branch(condition, None);
            self.enter(then_block);
            let value = self.expr(then);
            self.jump_with(expr.ty, merge, value);
            self.enter(otherwise_block);
            merges.push((expr, merge));
            expr = self.typed[otherwise];
            let ExprKind::Conditional { condition: next, then: if_so, otherwise: if_not } = expr.kind else {
                break self.expr(otherwise);
            };
            (condition, then, otherwise) = (self.expr(next), if_so, if_not);
        };
        merges.into_iter().rev().fold(last, |value, (expr, merge)| self.join(expr, merge, value))
    }

    fn jump_with(&mut self, ty: Type, merge: BlockId, value: Value) {
        self.jump(merge, Some(value).filter(|_| ty != Type::VOID).as_slice());
    }

    /// Ends the last arm of `expr` with `value`, and returns what all its arms give.
    fn join(&mut self, expr: Expr, merge: BlockId, value: Value) -> Value {
        self.jump_with(expr.ty, merge, value);
        self.enter(merge);
        if expr.ty == Type::VOID {
            return value;
        }
        let parameter = self.b.add_parameter(merge, expr.ty);
        self.b.function[parameter].flags = expr.flags - Flags::NoContraction;
        parameter.into()
    }

    /// Whether these are cheap, and safe to evaluate even where the source would not.
    fn can_speculate(&self, exprs: &[ExprId]) -> bool {
        let mut budget = SPECULATED;
        exprs.iter().all(|&expr| self.is_harmless(expr, &mut budget))
    }

    fn is_harmless(&self, id: ExprId, budget: &mut u32) -> bool {
        let mut spend = || budget.checked_sub(1).map(|rest| *budget = rest).is_some();
        match self.typed[id].kind {
            ExprKind::Const { .. } | ExprKind::Temp { .. } => true,
            ExprKind::Load { place } => spend() && self.is_always_readable(place),
            ExprKind::Swizzle { base, .. } => spend() && self.is_harmless(base, budget),
            ExprKind::Op { op, operands } => {
                is_cheap(op)
                    && spend()
                    && self.typed[operands].iter().all(|&operand| self.is_harmless(operand, budget))
            }
            _ => false,
        }
    }
}
