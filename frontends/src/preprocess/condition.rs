//! `#if` and its kin, and their arithmetic, which is C's. GLSL leaves its width to the host (3.3): it has 32 bits as in
//! glslang, unless a literal's suffix asks for more. DXC's has 64.

use nanoshade_ir::hir::Profile;
use nanoshade_ir::token::{Token, TokenKind};
use nanoshade_ir::{BinaryOp, ScalarKind, Span, limits};

use super::Preprocessor;
use super::include::Guard;
use crate::parse::literal;
use crate::sym;

/// An `#if` whose `#endif` is still to come.
pub struct Conditional {
    pub span: Span,
    /// Whether one of its groups has been read.
    is_decided: bool,
    has_else: bool,
}

impl Preprocessor<'_> {
    pub(super) fn open_conditional(&mut self, directive: Token, opens_file: bool) {
        let holds = if directive.text == sym::r#if {
            self.condition("if")
        } else {
            let is_negated = directive.text == sym::ifndef;
            let name = self.next_in_line();
            if name.kind != TokenKind::Name {
                self.expected("a macro's name", name);
            } else if opens_file && is_negated {
                self.file.guard = Guard::Inside(name.text);
            }
            self.finish_directive(if is_negated { "ifndef" } else { "ifdef" });
            self.is_defined(name.text) != is_negated
        };
        self.conditionals.push(Conditional { span: directive.span, is_decided: holds, has_else: false });
        if !holds {
            self.skip_groups();
        }
    }

    /// Obeys the `#elif`, `#else` or `#endif` that ends a group which was read.
    pub(super) fn end_taken_group(&mut self, directive: Token) {
        if self.conditionals.len() == self.file.outer_conditionals {
            self.error(directive.span, format!("`#{}` has no `#if`", self.spelling(directive)));
            self.file.lexer.skip_line(self.cx);
        } else if !self.next_group(directive) {
            self.skip_groups();
        }
    }

    /// Obeys an `#elif`, `#else` or `#endif`, and returns whether what follows is to be read.
    fn next_group(&mut self, directive: Token) -> bool {
        let Some(mut conditional) = self.conditionals.pop() else { return true };
        let is_end = directive.text == sym::endif;
        if let Guard::Inside(guard) = self.file.guard
            && self.conditionals.len() == self.file.outer_conditionals
        {
            self.file.guard =
                if is_end { Guard::After(guard, self.output.tokens.len()) } else { Guard::None };
        }
        if is_end {
            self.finish_directive("endif");
            return true;
        }
        if conditional.has_else {
            self.error(directive.span, format!("`#{}` comes after `#else`", self.spelling(directive)));
        }
        let is_else = directive.text == sym::r#else;
        if is_else {
            self.finish_directive("else");
        }
        let is_taken = !conditional.is_decided && (is_else || self.condition("elif"));
        conditional.is_decided |= is_taken;
        conditional.has_else |= is_else;
        self.conditionals.push(conditional);
        is_taken
    }

    /// Skips to the first group that is to be read, or past the `#endif`.
    fn skip_groups(&mut self) {
        let mut depth = 0usize;
        while self.file.lexer.skip_to_directive(self.cx) {
            let directive = self.next_in_line();
            match directive.text {
                sym::r#if | sym::ifdef | sym::ifndef => depth += 1,
                sym::endif if depth > 0 => depth -= 1,
                sym::elif | sym::r#else | sym::endif if depth == 0 && self.next_group(directive) => return,
                _ => {}
            }
        }
    }

    fn condition(&mut self, directive: &str) -> bool {
        let tokens = self.expand_line();
        let mut rest = tokens.as_slice();
        let Some(value) = self.evaluate(&mut rest) else { return false };
        self.reject_extra(directive, rest[0]);
        value != 0
    }

    /// Takes an expression off the front of `tokens`, which end with [`TokenKind::End`].
    pub(super) fn evaluate(&mut self, tokens: &mut &[Token]) -> Option<i64> {
        let mut evaluator = Evaluator { preprocessor: self, tokens, depth: 0 };
        let value = evaluator.conditional(true);
        *tokens = evaluator.tokens;
        value.map(|value| value.bits)
    }
}

#[derive(Clone, Copy)]
struct Value {
    bits: i64,
    is_unsigned: bool,
    is_wide: bool,
}

impl Value {
    /// These bits, wrapped to its type.
    fn with(self, bits: i64) -> Value {
        let narrow = if self.is_unsigned { (bits as u32).into() } else { (bits as i32).into() };
        Value { bits: if self.is_wide { bits } else { narrow }, ..self }
    }

    /// Itself in the type that it and `other` are both converted to.
    fn beside(self, other: Value) -> Value {
        let is_wide = self.is_wide || other.is_wide;
        let is_unsigned = [self, other].iter().any(|each| each.is_unsigned && each.is_wide == is_wide);
        Value { bits: 0, is_unsigned, is_wide }.with(self.bits)
    }
}

impl From<bool> for Value {
    fn from(holds: bool) -> Value {
        Value { bits: holds.into(), is_unsigned: false, is_wide: false }
    }
}

/// Each method's `is_live` is false in an operand that `&&`, `||` or `?:` skips, where only syntax matters.
struct Evaluator<'p, 'a, 't> {
    preprocessor: &'p mut Preprocessor<'a>,
    tokens: &'t [Token],
    depth: u32,
}

impl Evaluator<'_, '_, '_> {
    fn eat(&mut self, kind: TokenKind) -> bool {
        let is_next = self.tokens[0].kind == kind;
        self.tokens = &self.tokens[usize::from(is_next)..];
        is_next
    }

    fn expect(&mut self, kind: TokenKind) -> Option<()> {
        self.eat(kind).then_some(()).or_else(|| {
            self.preprocessor.expected(&format!("`{}`", kind.spelling()), self.tokens[0]);
            None
        })
    }

    fn fail(&mut self, token: Token, message: String) -> Option<Value> {
        self.preprocessor.error(token.span, message);
        None
    }

    fn nested(&mut self, evaluate: impl FnOnce(&mut Self) -> Option<Value>) -> Option<Value> {
        if self.depth == limits::NESTING {
            let message = format!("this condition nests deeper than the limit of {}", limits::NESTING);
            return self.fail(self.tokens[0], message);
        }
        self.depth += 1;
        let value = evaluate(self);
        self.depth -= 1;
        value
    }

    fn conditional(&mut self, is_live: bool) -> Option<Value> {
        let condition = self.binary(0, is_live)?;
        if !self.eat(TokenKind::Question) {
            return Some(condition);
        }
        let holds = condition.bits != 0;
        let then = self.nested(|this| this.conditional(is_live && holds))?;
        self.expect(TokenKind::Colon)?;
        let otherwise = self.nested(|this| this.conditional(is_live && !holds))?;
        Some(if holds { then.beside(otherwise) } else { otherwise.beside(then) })
    }

    fn binary(&mut self, floor: u8, is_live: bool) -> Option<Value> {
        let mut left = self.unary(is_live)?;
        while let token @ Token { kind: TokenKind::Operator(op), .. } = self.tokens[0]
            && op.precedence() > floor
        {
            self.eat(token.kind);
            let is_skipped = matches!((op, left.bits != 0), (BinaryOp::And, false) | (BinaryOp::Or, true));
            let right = self.nested(|this| this.binary(op.precedence(), is_live && !is_skipped))?;
            left.is_wide |= self.preprocessor.cx.options.follows_dxc();
            left = match apply(op, left, right) {
                Some(value) => value,
                None if is_live => return self.fail(token, "division by zero in a directive".into()),
                None => left,
            };
        }
        Some(left)
    }

    fn unary(&mut self, is_live: bool) -> Option<Value> {
        let token = self.tokens[0];
        let change: fn(Value) -> Value = match token.kind {
            TokenKind::Operator(BinaryOp::Add) => |value| value,
            TokenKind::Operator(BinaryOp::Subtract) => |value| value.with(value.bits.wrapping_neg()),
            TokenKind::Tilde => |value| value.with(!value.bits),
            TokenKind::Not => |value| (value.bits == 0).into(),
            _ => return self.primary(is_live),
        };
        self.eat(token.kind);
        self.nested(|this| this.unary(is_live)).map(change)
    }

    fn primary(&mut self, is_live: bool) -> Option<Value> {
        let token = self.tokens[0];
        let is_hlsl = self.preprocessor.cx.options.is_hlsl();
        if self.eat(TokenKind::OpenParen) {
            let value = self.nested(|this| this.conditional(is_live))?;
            self.expect(TokenKind::CloseParen).map(|()| value)
        } else if self.eat(TokenKind::Number) {
            match literal::integer(self.preprocessor.spelling(token), is_hlsl) {
                Ok((value, scalar)) => {
                    let is_wide = self.preprocessor.cx.options.follows_dxc()
                        || scalar.is_some_and(|it| it.bits() == 64)
                        || value > u32::MAX.into();
                    let is_decimal = !self.preprocessor.spelling(token).starts_with('0');
                    let overflows = if is_wide {
                        value > i64::MAX as u64
                    } else {
                        value > i32::MAX as u64 && !is_decimal
                    };
                    let is_unsigned = overflows || scalar.is_some_and(|it| it.kind() == ScalarKind::Unsigned);
                    Some(Value { bits: 0, is_unsigned, is_wide }.with(value as i64))
                }
                Err(message) => self.fail(token, message),
            }
        } else if self.eat(TokenKind::Name) {
            let is_strict = !self.preprocessor.cx.options.relaxes_errors;
            if is_live && is_strict && self.preprocessor.output.version.profile == Profile::Es {
                let name = self.preprocessor.spelling(token);
                self.fail(token, format!("`{name}` is not defined, which GLSL ES forbids in a condition"));
            }
            Some((token.text == sym::r#true && self.preprocessor.cx.options.follows_dxc()).into())
        } else {
            self.preprocessor.expected("an integer expression", token);
            None
        }
    }
}

/// The result of `left op right`, unless that divides by zero.
fn apply(op: BinaryOp, left: Value, right: Value) -> Option<Value> {
    use BinaryOp::*;
    let (left, right) = if op.is_shift() { (left, right) } else { (left.beside(right), right.beside(left)) };
    let widen =
        |value: Value| if value.is_unsigned { i128::from(value.bits as u64) } else { value.bits.into() };
    let (a, b) = (widen(left), widen(right));
    let result = match op {
        Multiply => a.wrapping_mul(b),
        // The one quotient that overflows is undefined, and 0 in glslang.
        Divide if !left.is_wide && (a, b) == (i32::MIN.into(), -1) => 0,
        Divide => a.checked_div(b)?,
        Remainder => a.checked_rem(b)?,
        Add => a + b,
        Subtract => a - b,
        ShiftLeft => a << (b & 63),
        ShiftRight => a >> (b & 63),
        BitAnd => a & b,
        BitXor => a ^ b,
        BitOr => a | b,
        Less => (a < b).into(),
        Greater => (a > b).into(),
        LessEqual => (a <= b).into(),
        GreaterEqual => (a >= b).into(),
        Equal => (a == b).into(),
        NotEqual => (a != b).into(),
        And => (a != 0 && b != 0).into(),
        Xor => ((a != 0) != (b != 0)).into(),
        Or => (a != 0 || b != 0).into(),
    };
    Some(if op.is_comparison() || op.is_logical() { (result != 0).into() } else { left.with(result as i64) })
}
