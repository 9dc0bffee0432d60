//! Expressions: the order in which their operands are checked, names, and implicit conversions.

use nanoshade_ir::hir::{self, ExprKind as Hir, UnaryOp};
use nanoshade_ir::typed::{ExprId, ExprKind, Steps};
use nanoshade_ir::{BinaryOp, Const, ConstKind, List, Op, Scalar, Symbol, Type};
use smallvec::SmallVec;

use super::{Arguments, Checker, Entity, Language, Rank};

impl<L: Language> Checker<'_, L> {
    /// Checks an expression, and leaves the current span at it.
    pub fn expr(&mut self, id: hir::ExprId) -> ExprId {
        let hir::Expr { kind, span } = self.hir[id];
        self.b.span = span;
        let result = match kind {
            Hir::Error => self.b.error(),
            Hir::Name { name } => self.name(name),
            Hir::Bool { value } => self.scalar(Scalar::Bool, value.into()),
            Hir::String { text } => {
                let text = self.b.cx.constants.intern(Type::VOID, ConstKind::String(text));
                self.b.constant(text)
            }
            Hir::Braces { .. } => self.fail("a list in braces can only initialize a variable"),
            Hir::Binary { .. } => self.operator_chain(id),
            Hir::Assign { target, value, op } => self.assignment(target, value, op),
            Hir::Comma { items } => self.comma(items),
            Hir::Declared { declaration } => self.declared_condition(declaration),
            Hir::Unary { op, operand } => self.with_operands([operand], |c, [operand]| c.unary(op, operand)),
            Hir::Member { base, name } => self.with_operands([base], |c, [base]| L::member(c, base, name)),
            Hir::Index { base, index } => {
                self.with_operands([base, index], |c, [base, index]| L::index(c, base, index))
            }
            Hir::Conditional { condition, then, otherwise } => self
                .with_operands([condition, then, otherwise], |c, [a, b, otherwise]| {
                    L::conditional(c, a, b, otherwise)
                }),
            _ => L::other_expr(self, id),
        };
        self.b.span = span;
        result
    }

    /// Checks `operands` in order and, if none fails, gives them to `check` at the current span.
    pub fn with_operands<const N: usize>(
        &mut self,
        operands: [hir::ExprId; N],
        check: impl FnOnce(&mut Self, [ExprId; N]) -> ExprId,
    ) -> ExprId {
        let (span, mut checked) = (self.b.span, [ExprId::from_raw(0.into()); N]);
        for index in 0..N {
            checked[index] = self.expr(operands[index]);
        }
        self.b.span = span;
        checked.into_iter().find(|&operand| self.is_error(operand)).unwrap_or_else(|| check(self, checked))
    }

    /// Checks the arguments of a call, and returns them unless one fails.
    pub fn arguments(&mut self, arguments: List<hir::ExprId>) -> Option<Arguments> {
        let (span, mut checked) = (self.b.span, Arguments::new());
        for &argument in &self.hir[arguments] {
            checked.push(self.expr(argument));
        }
        self.b.span = span;
        checked.iter().all(|&argument| !self.is_error(argument)).then_some(checked)
    }

    /// The value that a name stands for.
    pub fn name(&mut self, name: Symbol) -> ExprId {
        let entity = self.scopes.get(name);
        if let Some(value) =
            entity.and_then(|entity| self.value_of(entity)).or_else(|| L::other_name(self, name, entity))
        {
            return value;
        }
        if entity.is_some() {
            self.error_about(name, "is not a value");
        } else {
            self.undeclared_variable(name);
            self.scopes.bind(name, Entity::Error, self.b.span);
        }
        self.b.error()
    }

    /// The value of a variable or a constant.
    pub fn value_of(&mut self, entity: Entity<L::Entity>) -> Option<ExprId> {
        let place = match entity {
            Entity::Variable(variable) => self.b.whole(variable),
            Entity::Member(variable, index) => {
                let block = self.b.whole(variable);
                self.b.part_place(block, index)
            }
            Entity::Constant(value) => return Some(self.b.constant(value)),
            Entity::Error => return Some(self.b.error()),
            _ => return None,
        };
        Some(self.b.load(place))
    }

    /// A binary operator and those in its left operand, which may go on for any length.
    fn operator_chain(&mut self, mut id: hir::ExprId) -> ExprId {
        let mut links = SmallVec::<[_; 4]>::new();
        while let hir::Expr { kind: Hir::Binary { op, left, right }, span } = self.hir[id] {
            links.push((op, right, span));
            id = left;
        }
        let mut left = self.expr(id);
        while let Some((op, right, span)) = links.pop() {
            let right = self.expr(right);
            self.b.span = span;
            left = if self.is_error(left) || self.is_error(right) {
                self.b.error()
            } else {
                L::binary(self, op, left, right)
            };
        }
        left
    }

    fn unary(&mut self, op: UnaryOp, operand: ExprId) -> ExprId {
        match op {
            UnaryOp::PreIncrement => self.increment(operand, BinaryOp::Add, false),
            UnaryOp::PreDecrement => self.increment(operand, BinaryOp::Subtract, false),
            UnaryOp::PostIncrement => self.increment(operand, BinaryOp::Add, true),
            UnaryOp::PostDecrement => self.increment(operand, BinaryOp::Subtract, true),
            _ => L::unary(self, op, operand),
        }
    }

    fn comma(&mut self, items: List<hir::ExprId>) -> ExprId {
        let Some(mut items) = self.arguments(items) else { return self.b.error() };
        let Some(last) = items.pop() else { return self.b.error() };
        self.b.sequence(Steps::from_slice(&items), last)
    }

    /// `left && right` or `left || right` on `bool`s.
    pub fn short_circuit(&mut self, op: BinaryOp, left: ExprId, right: ExprId) -> ExprId {
        let (eager, lazy) = match op {
            BinaryOp::And => (Op::LogicalAnd, ExprKind::And { left, right }),
            _ => (Op::LogicalOr, ExprKind::Or { left, right }),
        };
        if self.are_constant(&[left, right]) {
            self.b.op(eager, Type::BOOL, &[left, right])
        } else {
            self.b.expr(lazy, Type::BOOL)
        }
    }

    /// Evaluates one of two values of one type, as a `bool` says.
    pub fn choose(&mut self, condition: ExprId, then: ExprId, otherwise: ExprId) -> ExprId {
        let ty = self.b.ty(then);
        if self.are_constant(&[condition, then, otherwise]) {
            return self.b.op(Op::Select, ty, &[condition, then, otherwise]);
        }
        self.b.expr(ExprKind::Conditional { condition, then, otherwise }, ty)
    }

    pub fn are_constant(&self, exprs: &[ExprId]) -> bool {
        exprs.iter().all(|&expr| self.b.module.as_const(expr).is_some())
    }

    /// A scalar constant.
    pub fn scalar(&mut self, scalar: Scalar, bits: u64) -> ExprId {
        let value = self.b.cx.constants.scalar(scalar, bits);
        self.b.constant(value)
    }

    /// How good the implicit conversion is, if there is one.
    #[inline]
    pub fn rank(&self, from: Type, to: Type) -> Option<Rank> {
        if from == to { Some(Rank::EXACT) } else { L::conversion(self, from, to) }
    }

    /// `value` converted implicitly to `ty`.
    pub fn coerce(&mut self, value: ExprId, ty: Type) -> ExprId {
        let from = self.b.ty(value);
        if from == ty || from == Type::ERROR {
            value
        } else if ty == Type::ERROR {
            self.b.error()
        } else if L::conversion(self, from, ty).is_some() {
            L::convert(self, value, ty)
        } else {
            let name = self.type_name(ty);
            let help = from.shape().zip(ty.shape()).map(|(given, wanted)| match given.count() {
                count if count == 1 || count >= wanted.count() => format!("convert it with `{name}(...)`"),
                _ => format!("give the missing components too, with `{name}(..., ...)`"),
            });
            self.error(format!("cannot convert `{}` to `{name}` implicitly", self.type_name(from)))
                .help
                .extend(help);
            self.b.error()
        }
    }

    /// Checks an integer constant, which may be specialisable. `what` names it in an error.
    pub fn integer_constant(&mut self, expr: hir::ExprId, what: &str) -> Option<Const> {
        let value = self.with_operands([expr], |c, [value]| L::integer(c, value));
        let constant = self.b.module.as_const(value);
        if constant.is_none() && !self.is_error(value) {
            self.error(format!("{what} must be a constant integer expression"));
        }
        constant
    }

    /// Checks an integer constant that is known now, and is from 0 to `i32::MAX`.
    pub fn count(&mut self, expr: hir::ExprId, what: &str) -> Option<u32> {
        let constant = self.integer_constant(expr, what)?;
        let problem = match self.b.cx.constants.integer(constant) {
            Some(value @ 0..=0x7fff_ffff) => return Some(value as u32),
            Some(..0) => "cannot be negative",
            Some(_) => "is too large",
            None => "cannot be a specialization constant",
        };
        self.error(format!("{what} {problem}"));
        None
    }

    /// `element` with these array dimensions, the outermost first.
    pub fn array_type(&mut self, element: Type, dimensions: &[hir::ExprId]) -> Type {
        dimensions.iter().rev().fold(element, |element, &dimension| {
            let length = match self.hir[dimension].kind {
                Hir::Unsized => None,
                _ => self.array_length(dimension),
            };
            let is_bad = length.is_none() && !matches!(self.hir[dimension].kind, Hir::Unsized);
            if is_bad
                || element == Type::ERROR
                || !self.check(element != Type::VOID, "there are no arrays of `void`")
            {
                return Type::ERROR;
            }
            let ty = self.b.cx.types.array(element, length);
            self.within_nesting_limit(ty)
        })
    }

    fn array_length(&mut self, size: hir::ExprId) -> Option<Const> {
        let length = self.integer_constant(size, "an array's size")?;
        let constants = &mut self.b.cx.constants;
        match constants.default_integer(length) {
            // An application may well override a default of 0.
            Some(0..) if constants.is_specializable(length) => Some(length),
            Some(value @ 1..=0x7fff_ffff) => Some(constants.u32(value as u32)),
            _ => {
                self.error("an array's size must be from 1 to 2147483647");
                None
            }
        }
    }

    /// `ty`, unless it nests too deeply.
    pub fn within_nesting_limit(&mut self, ty: Type) -> Type {
        let limit = nanoshade_ir::limits::NESTING;
        if self.b.cx.types.depth(ty) <= limit {
            return ty;
        }
        self.error(format!("this type nests more than {limit} arrays and structs"));
        Type::ERROR
    }
}
