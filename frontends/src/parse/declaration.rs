//! The parts of declarations that both languages have.

use nanoshade_ir::hir::{
    Declarator, ExprId, ExprKind, Parameter, Qualifier, QualifierKind, StmtId, StmtKind,
};
use nanoshade_ir::token::{Token, TokenKind};
use nanoshade_ir::{List, Span, Symbol, limits};

use super::{Grammar, Mark, Parsed, Parser, finish};
use crate::sym;

impl<G: Grammar> Parser<'_, G> {
    pub(super) fn mark(&self) -> Mark {
        Mark(self.qualifiers.len())
    }

    pub(super) fn qualify(&mut self, kind: QualifierKind, span: Span) {
        self.qualifiers.push(Qualifier { kind, span });
    }

    #[inline]
    pub(super) fn finish_qualifiers(&mut self, mark: Mark) -> List<Qualifier> {
        finish(&mut self.qualifiers, mark.0, &mut self.module.qualifiers)
    }

    #[inline]
    pub(super) fn finish_declarators(&mut self, start: usize) -> List<Declarator> {
        finish(&mut self.declarators, start, &mut self.module.declarators)
    }

    /// Takes the next token as a qualifier.
    pub(super) fn word_qualifier(&mut self) {
        let word = self.bump();
        self.qualify(QualifierKind::Word { name: word.text }, word.span);
    }

    /// `name(arguments)` as a qualifier.
    pub(super) fn applied_qualifier(&mut self) -> Parsed<()> {
        let name = self.bump();
        let arguments = self.arguments()?;
        self.qualify(QualifierKind::Applied { name: name.text, arguments }, name.span);
        Ok(())
    }

    /// A name, or a keyword that serves as one.
    fn word(&mut self, what: &str) -> Parsed<Token> {
        if self.is(TokenKind::Name) { Ok(self.bump()) } else { Err(self.expected(what)) }
    }

    /// `layout(name, name = value)`
    pub(super) fn layout(&mut self) -> Parsed<()> {
        self.bump();
        self.expect(TokenKind::OpenParen)?;
        loop {
            let name = self.word("a layout qualifier")?;
            let value = self.eat(TokenKind::Assign).then(|| self.conditional()).transpose()?;
            self.qualify(QualifierKind::Layout { name: name.text, value }, name.span);
            if !self.eat(TokenKind::Comma) {
                return self.expect(TokenKind::CloseParen);
            }
        }
    }

    /// Any `[[attributes]]`, or in HLSL `[attributes]`. Returns whether there were some.
    pub(super) fn attributes(&mut self) -> Parsed<bool> {
        let start = self.at;
        while self.is(TokenKind::OpenBracket) && (G::IS_HLSL || self.peek(1).kind == TokenKind::OpenBracket) {
            self.bump();
            let is_double = self.eat(TokenKind::OpenBracket);
            while !self.eat(TokenKind::CloseBracket) {
                self.attribute()?;
                if !self.is(TokenKind::CloseBracket) {
                    self.expect(TokenKind::Comma)?;
                }
            }
            if is_double {
                self.expect(TokenKind::CloseBracket)?;
            }
        }
        Ok(self.at > start)
    }

    fn attribute(&mut self) -> Parsed<()> {
        let (mut namespace, mut name) = (None, self.word("an attribute")?);
        if self.eat(TokenKind::Scope) {
            (namespace, name) = (Some(name.text), self.word("an attribute")?);
        }
        let arguments = if self.is(TokenKind::OpenParen) { self.arguments()? } else { List::EMPTY };
        self.qualify(QualifierKind::Attribute { namespace, name: name.text, arguments }, name.span);
        Ok(())
    }

    /// A type with any qualifiers and dimensions, where it declares nothing.
    pub(super) fn qualified_type(&mut self) -> Parsed<ExprId> {
        let (span, mark) = (self.token.span, self.mark());
        G::qualifiers(self)?;
        let qualifiers = self.finish_qualifiers(mark);
        let ty = G::ty(self)?;
        Ok(if qualifiers.is_empty() { ty } else { self.expr(ExprKind::Qualified { qualifiers, ty }, span) })
    }

    /// `ty` with any `[size]` after it.
    #[inline]
    pub(super) fn array_of(&mut self, mut ty: ExprId) -> Parsed<ExprId> {
        while self.starts_dimension() {
            ty = self.index(ty)?;
        }
        Ok(ty)
    }

    #[inline]
    fn starts_dimension(&self) -> bool {
        self.is(TokenKind::OpenBracket) && self.peek(1).kind != TokenKind::OpenBracket
    }

    /// All that follows a declared `name`.
    #[inline]
    pub(super) fn declarator(&mut self, name: Token) -> Parsed<Declarator> {
        let (start, mark) = (self.exprs.len(), self.mark());
        while self.starts_dimension() {
            if self.exprs.len() - start >= limits::NESTING as usize {
                return Err(self.too_deep());
            }
            let size = self.subscript()?;
            self.exprs.push(size);
        }
        let dimensions = self.finish_exprs(start);
        G::trailing_qualifiers(self)?;
        let qualifiers = self.finish_qualifiers(mark);
        G::skip_state(self)?;
        let initializer = self.eat(TokenKind::Assign).then(|| self.initializer_or_error());
        Ok(Declarator { name: name.text, dimensions, qualifiers, initializer, span: name.span })
    }

    /// A broken initialiser leaves its variable declared, so that its uses are no further errors.
    fn initializer_or_error(&mut self) -> ExprId {
        let (first, span) = (self.at, self.token.span);
        self.attempt(Self::initializer).unwrap_or_else(|| {
            let mut braces = 0;
            for index in first.. {
                match self.tokens[index].kind {
                    TokenKind::OpenBrace => braces += 1,
                    TokenKind::CloseBrace if braces > 0 => braces -= 1,
                    TokenKind::CloseBrace | TokenKind::Semicolon | TokenKind::End if index >= self.at => {
                        self.seek(index);
                        break;
                    }
                    _ => {}
                }
            }
            self.expr(ExprKind::Error, span)
        })
    }

    /// The declarators from the one called `name` on, and their `;`.
    pub(super) fn declarators(&mut self, mut name: Token) -> Parsed<List<Declarator>> {
        let start = self.declarators.len();
        loop {
            let declarator = self.declarator(name)?;
            self.declarators.push(declarator);
            if !self.eat(TokenKind::Comma) {
                self.semicolon();
                return Ok(self.finish_declarators(start));
            }
            name = if G::IS_HLSL && self.is(TokenKind::Colon) { self.optional_name() } else { self.name()? };
        }
    }

    /// The rest of a declaration of variables or of a function, after its qualifiers and its type.
    pub(super) fn variables_or_function(&mut self, mark: Mark, ty: ExprId) -> Parsed<StmtId> {
        let is_definition = matches!(self.module[ty].kind, ExprKind::Struct { .. } | ExprKind::Enum { .. });
        // After a definition, a name on another line that starts a declaration means that the `;` was forgotten.
        let is_cut_short = is_definition && (!self.is_name() || self.peek(1).kind == TokenKind::Name);
        if is_cut_short || self.is(TokenKind::Semicolon) {
            self.semicolon();
            let qualifiers = self.finish_qualifiers(mark);
            let kind = StmtKind::Variables { qualifiers, ty, declarators: List::EMPTY };
            return Ok(self.stmt(kind, self.module[ty].span));
        }
        let name = self.name()?;
        if self.is(TokenKind::OpenParen) {
            let name = self.name_expr(name);
            return self.function(mark, ty, name);
        }
        self.variables(mark, ty, name)
    }

    pub(super) fn variables(&mut self, mark: Mark, ty: ExprId, first: Token) -> Parsed<StmtId> {
        let qualifiers = self.finish_qualifiers(mark);
        let declarators = self.declarators(first)?;
        Ok(self.stmt(StmtKind::Variables { qualifiers, ty, declarators }, first.span))
    }

    /// The rest of a function, from its `(`.
    pub(super) fn function(&mut self, mark: Mark, result: ExprId, name: ExprId) -> Parsed<StmtId> {
        let parameters = self.enclosed(TokenKind::OpenParen, TokenKind::CloseParen, |p| {
            if p.token.text == sym::void && p.peek(1).kind == TokenKind::CloseParen {
                p.bump();
            }
            if p.is(TokenKind::CloseParen) { Ok(List::EMPTY) } else { p.parameters(Self::parameter) }
        })?;
        let result = if G::IS_HLSL { self.array_of(result)? } else { result };
        if G::IS_HLSL && self.token.text == sym::r#const {
            // As a word, it would qualify the result.
            let span = self.bump().span;
            self.qualify(QualifierKind::Applied { name: sym::r#const, arguments: List::EMPTY }, span);
        }
        self.attributes()?;
        G::trailing_qualifiers(self)?;
        let qualifiers = self.finish_qualifiers(mark);
        let body = self.is(TokenKind::OpenBrace).then(|| self.block(Self::statement)).transpose()?;
        if body.is_none() {
            self.semicolon();
        }
        Ok(self
            .stmt(StmtKind::Function { name, qualifiers, result, parameters, body }, self.module[name].span))
    }

    pub(super) fn parameters(
        &mut self,
        parse: fn(&mut Self) -> Parsed<Parameter>,
    ) -> Parsed<List<Parameter>> {
        let start = self.parameters.len();
        loop {
            let parameter = parse(self)?;
            self.parameters.push(parameter);
            if !self.eat(TokenKind::Comma) {
                return Ok(finish(&mut self.parameters, start, &mut self.module.parameters));
            }
        }
    }

    fn parameter(&mut self) -> Parsed<Parameter> {
        let mark = self.mark();
        G::qualifiers(self)?;
        let ty = G::ty(self)?;
        if G::IS_HLSL && self.token.text == sym::r#const {
            self.word_qualifier();
        }
        let qualifiers = self.finish_qualifiers(mark);
        let name = self.optional_name();
        Ok(Parameter { qualifiers, ty, declarator: self.declarator(name)?, span: name.span })
    }

    /// The next name, or else an empty one.
    pub(super) fn optional_name(&mut self) -> Token {
        if self.is_name() { self.bump() } else { Token { text: Symbol::EMPTY, ..self.token } }
    }
}
