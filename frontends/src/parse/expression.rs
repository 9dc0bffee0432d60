//! Expressions, by precedence climbing.

use std::collections::hash_map::Entry;

use nanoshade_ir::hir::{ExprId, ExprKind, UnaryOp};
use nanoshade_ir::token::{Token, TokenKind};
use nanoshade_ir::{BinaryOp, List, Symbol};

use super::{GREATER, Grammar, LESS, Parsed, Parser, is_keyword, literal};
use crate::sym;

impl<G: Grammar> Parser<'_, G> {
    /// An expression that may have the comma operator.
    pub(super) fn expression(&mut self) -> Parsed<ExprId> {
        let first = self.assignment()?;
        if !self.is(TokenKind::Comma) {
            return Ok(first);
        }
        let (span, start) = (self.token.span, self.exprs.len());
        self.exprs.push(first);
        while self.eat(TokenKind::Comma) {
            let item = self.assignment()?;
            self.exprs.push(item);
        }
        let items = self.finish_exprs(start);
        Ok(self.expr(ExprKind::Comma { items }, span))
    }

    /// An expression without the comma operator.
    pub(super) fn assignment(&mut self) -> Parsed<ExprId> {
        let target = self.conditional()?;
        let op = match self.token.kind {
            TokenKind::Assign => None,
            TokenKind::Compound(op) if !self.is_in_angles => Some(op),
            _ => return Ok(target),
        };
        let span = self.bump().span;
        let value = self.nested(Self::assignment)?;
        Ok(self.expr(ExprKind::Assign { target, value, op }, span))
    }

    /// An expression without an assignment, as a constant is.
    #[inline]
    pub(super) fn conditional(&mut self) -> Parsed<ExprId> {
        let first = self.unary()?;
        let condition = if self.binary_operator(0).is_some() { self.binary(first, 0)? } else { first };
        if self.is(TokenKind::Question) { self.choice(condition) } else { Ok(condition) }
    }

    fn choice(&mut self, condition: ExprId) -> Parsed<ExprId> {
        let span = self.bump().span;
        let then = self.nested(Self::expression)?;
        self.expect(TokenKind::Colon)?;
        let otherwise = self.nested(Self::assignment)?;
        Ok(self.expr(ExprKind::Conditional { condition, then, otherwise }, span))
    }

    /// The next token, if it is an operator that binds more tightly than `floor`.
    #[inline]
    fn binary_operator(&self, floor: u8) -> Option<BinaryOp> {
        let TokenKind::Operator(op) = self.token.kind else { return None };
        let closes_angles = self.is_in_angles && op.spelling().starts_with('>');
        (op.precedence() > floor && !closes_angles).then_some(op)
    }

    fn binary(&mut self, mut left: ExprId, floor: u8) -> Parsed<ExprId> {
        while let Some(op) = self.binary_operator(floor) {
            let span = self.bump().span;
            let mut right = self.unary()?;
            if self.binary_operator(op.precedence()).is_some() {
                right = self.nested(|p| p.binary(right, op.precedence()))?;
            }
            left = self.expr(ExprKind::Binary { op, left, right }, span);
        }
        Ok(left)
    }

    #[inline]
    fn unary(&mut self) -> Parsed<ExprId> {
        let Some(operand) = self.lone_operand() else { return self.compound_unary() };
        let has_suffix = matches!(
            self.token.kind,
            TokenKind::OpenParen
                | TokenKind::OpenBracket
                | TokenKind::Dot
                | TokenKind::Increment
                | TokenKind::Decrement
        );
        if has_suffix { self.postfix(Some(operand)) } else { Ok(operand) }
    }

    /// Takes a number, or a name that neither language could make more of. Most operands start with one.
    #[inline(never)]
    fn lone_operand(&mut self) -> Option<ExprId> {
        let Token { kind, text, span, .. } = self.token;
        let kind = if kind == TokenKind::Name {
            let is_lone = !is_keyword(text)
                && !G::starts_operand(text)
                && !matches!(self.peek(1).kind, LESS | TokenKind::Scope);
            is_lone.then_some(ExprKind::Name { name: text })?
        } else if kind == TokenKind::Number {
            match literal::small_decimal(self.cx.symbols.bytes(text)) {
                Some(value) => ExprKind::Int { value, scalar: None },
                None => return Some(self.number()),
            }
        } else {
            return None;
        };
        self.bump();
        Some(self.expr(kind, span))
    }

    /// Takes a number. A shader repeats most of its floats, and they are slow to convert.
    #[inline(never)]
    fn number(&mut self) -> ExprId {
        let Token { text, span, .. } = self.token;
        let kind = match self.numbers.entry(text) {
            Entry::Occupied(known) => Ok(*known.get()),
            Entry::Vacant(new) => {
                literal::number(&self.cx.symbols[text], G::IS_HLSL).map(|kind| *new.insert(kind))
            }
        };
        let kind = kind.map_err(|message| self.error(span, message)).unwrap_or(ExprKind::Error);
        self.bump();
        self.expr(kind, span)
    }

    #[inline(never)]
    fn compound_unary(&mut self) -> Parsed<ExprId> {
        let op = match self.token.kind {
            TokenKind::Operator(BinaryOp::Add) => UnaryOp::Plus,
            TokenKind::Operator(BinaryOp::Subtract) => UnaryOp::Negate,
            TokenKind::Not => UnaryOp::Not,
            TokenKind::Tilde => UnaryOp::Complement,
            TokenKind::Increment => UnaryOp::PreIncrement,
            TokenKind::Decrement => UnaryOp::PreDecrement,
            TokenKind::OpenParen if G::starts_cast(self) => return self.nested(Self::cast),
            _ => return self.postfix(None),
        };
        let span = self.bump().span;
        let operand = self.nested(Self::unary)?;
        Ok(self.expr(ExprKind::Unary { op, operand }, span))
    }

    fn cast(&mut self) -> Parsed<ExprId> {
        let span = self.bump().span;
        let ty = self.qualified_type()?;
        self.expect(TokenKind::CloseParen)?;
        let value = self.unary()?;
        Ok(self.expr(ExprKind::Cast { ty, value }, span))
    }

    /// An operand, unless its `first` part has been parsed, and all that follows it.
    #[inline(never)]
    fn postfix(&mut self, first: Option<ExprId>) -> Parsed<ExprId> {
        let outer = std::mem::replace(&mut self.deepest, self.depth);
        let operand = first.map_or_else(|| self.primary(), Ok).and_then(|base| self.suffixes(base));
        self.deepest = self.deepest.max(outer);
        operand
    }

    #[inline]
    fn suffixes(&mut self, mut base: ExprId) -> Parsed<ExprId> {
        loop {
            base = match self.token.kind {
                TokenKind::OpenParen => self.call(base)?,
                TokenKind::OpenBracket => self.index(base)?,
                TokenKind::Dot => {
                    self.deepen()?;
                    self.bump();
                    G::member(self, base)?
                }
                TokenKind::Increment => self.step(UnaryOp::PostIncrement, base)?,
                TokenKind::Decrement => self.step(UnaryOp::PostDecrement, base)?,
                _ => return Ok(base),
            };
        }
    }

    fn step(&mut self, op: UnaryOp, operand: ExprId) -> Parsed<ExprId> {
        self.deepen()?;
        let span = self.bump().span;
        Ok(self.expr(ExprKind::Unary { op, operand }, span))
    }

    pub(super) fn call(&mut self, callee: ExprId) -> Parsed<ExprId> {
        self.deepen()?;
        let arguments = self.arguments()?;
        Ok(self.expr(ExprKind::Call { callee, arguments }, self.module[callee].span))
    }

    pub(super) fn index(&mut self, base: ExprId) -> Parsed<ExprId> {
        self.deepen()?;
        let span = self.token.span;
        let index = self.subscript()?;
        Ok(self.expr(ExprKind::Index { base, index }, span))
    }

    /// `[index]` or `[]`.
    pub(super) fn subscript(&mut self) -> Parsed<ExprId> {
        let span = self.token.span;
        self.enclosed(TokenKind::OpenBracket, TokenKind::CloseBracket, |p| match p.token.kind {
            TokenKind::CloseBracket => Ok(p.expr(ExprKind::Unsized, span)),
            _ => p.expression(),
        })
    }

    /// `(arguments)`
    pub(super) fn arguments(&mut self) -> Parsed<List<ExprId>> {
        self.enclosed(TokenKind::OpenParen, TokenKind::CloseParen, |p| {
            if p.token.text == sym::void && p.peek(1).kind == TokenKind::CloseParen {
                p.bump();
            }
            if p.is(TokenKind::CloseParen) { Ok(List::EMPTY) } else { p.separated(Self::assignment) }
        })
    }

    /// `base<arguments>`, each of which is parsed by `argument`.
    pub(super) fn generic(
        &mut self,
        base: ExprId,
        argument: fn(&mut Self) -> Parsed<ExprId>,
    ) -> Parsed<ExprId> {
        self.deepen()?;
        self.expect(LESS)?;
        let outer = std::mem::replace(&mut self.is_in_angles, true);
        let arguments =
            if self.is(GREATER) { Ok(List::EMPTY) } else { self.nested(|p| p.separated(argument)) };
        self.is_in_angles = outer;
        let arguments = arguments?;
        self.close_angles()?;
        Ok(self.expr(ExprKind::Generic { base, arguments }, self.module[base].span))
    }

    /// Takes a `>`, even off the front of a longer token.
    pub(super) fn close_angles(&mut self) -> Parsed<()> {
        self.token.kind = match self.token.kind {
            TokenKind::Operator(BinaryOp::ShiftRight) => GREATER,
            TokenKind::Operator(BinaryOp::GreaterEqual) => TokenKind::Assign,
            TokenKind::Compound(BinaryOp::ShiftRight) => TokenKind::Operator(BinaryOp::GreaterEqual),
            _ => return self.expect(GREATER),
        };
        Ok(())
    }

    /// An expression, or a list of initialisers in braces.
    pub(super) fn initializer(&mut self) -> Parsed<ExprId> {
        match self.token.kind {
            TokenKind::OpenBrace => self.braces(TokenKind::OpenBrace, TokenKind::CloseBrace),
            _ => self.assignment(),
        }
    }

    /// A list of initialisers, which may end with a comma.
    pub(super) fn braces(&mut self, open: TokenKind, close: TokenKind) -> Parsed<ExprId> {
        let (span, start) = (self.token.span, self.exprs.len());
        self.enclosed(open, close, |p| {
            while !p.is(close) {
                let item = p.initializer()?;
                p.exprs.push(item);
                if !p.eat(TokenKind::Comma) {
                    break;
                }
            }
            Ok(())
        })?;
        let items = self.finish_exprs(start);
        Ok(self.expr(ExprKind::Braces { items }, span))
    }

    #[inline]
    pub(super) fn enclosed<T>(
        &mut self,
        open: TokenKind,
        close: TokenKind,
        parse: impl FnOnce(&mut Self) -> Parsed<T>,
    ) -> Parsed<T> {
        self.expect(open)?;
        let outer = std::mem::replace(&mut self.is_in_angles, false);
        let inside = self.nested(parse);
        self.is_in_angles = outer;
        let inside = inside?;
        self.expect(close)?;
        Ok(inside)
    }

    /// One or more items, with commas between them.
    #[inline]
    pub(super) fn separated(&mut self, item: impl Fn(&mut Self) -> Parsed<ExprId>) -> Parsed<List<ExprId>> {
        let start = self.exprs.len();
        loop {
            let item = item(self)?;
            self.exprs.push(item);
            if !self.eat(TokenKind::Comma) {
                return Ok(self.finish_exprs(start));
            }
        }
    }

    #[inline]
    pub(super) fn finish_exprs(&mut self, start: usize) -> List<ExprId> {
        super::finish(&mut self.exprs, start, &mut self.module.expr_lists)
    }

    #[inline]
    fn primary(&mut self) -> Parsed<ExprId> {
        if let Some(operand) = G::operand(self)? {
            return Ok(operand);
        }
        let token = self.token;
        let kind = match token.kind {
            TokenKind::Name if self.is_name() => ExprKind::Name { name: token.text },
            TokenKind::Name if matches!(token.text, sym::r#true | sym::r#false) => {
                ExprKind::Bool { value: token.text == sym::r#true }
            }
            TokenKind::Quoted => return self.quoted(),
            TokenKind::OpenParen => {
                return self.enclosed(token.kind, TokenKind::CloseParen, Self::expression);
            }
            _ => return Err(self.expected("an expression")),
        };
        self.bump();
        Ok(self.expr(kind, token.span))
    }

    /// A run of strings, or one of HLSL's characters.
    #[cold]
    fn quoted(&mut self) -> Parsed<ExprId> {
        let (first, mut text) = (self.token, String::new());
        let is_character = self.cx.symbols[first.text].starts_with('\'');
        while self.is(TokenKind::Quoted) {
            let quoted: Symbol = self.bump().text;
            if literal::unescape(&self.cx.symbols[quoted], &mut text).is_none() && !G::IS_HLSL {
                self.cx.error(first.span, "this string has an escape that means nothing");
            }
        }
        let kind = match *text.as_bytes() {
            _ if !is_character => ExprKind::String { text: self.cx.symbols.intern(&text) },
            [byte] if G::IS_HLSL => ExprKind::Int { value: byte.into(), scalar: None },
            _ => return Err(self.error(first.span, "single quotes make no literal here".into())),
        };
        Ok(self.expr(kind, first.span))
    }
}
