//! Statements, and recovery from errors.

use nanoshade_ir::List;
use nanoshade_ir::hir::{ExprId, ExprKind, StmtId, StmtKind};
use nanoshade_ir::token::{Spacing, TokenKind};

use super::{Grammar, Parsed, Parser, finish};
use crate::sym;

impl<G: Grammar> Parser<'_, G> {
    /// Items up to `end`, with the directives among them. One that fails to parse becomes an error node.
    pub(super) fn sequence(&mut self, end: TokenKind, item: fn(&mut Self) -> Parsed<StmtId>) -> List<StmtId> {
        let start = self.stmts.len();
        loop {
            while let Some((_, directive, span)) = self.directives.pop_if(|next| next.0 <= self.at) {
                let directive = self.stmt(StmtKind::Directive { directive }, span);
                self.stmts.push(directive);
            }
            if self.is(end) || self.is(TokenKind::End) {
                return finish(&mut self.stmts, start, &mut self.module.stmt_lists);
            }
            let (first, span) = (self.at, self.token.span);
            self.deepest = self.depth;
            let item = self.attempt(item).unwrap_or_else(|| {
                self.skip_statement(first);
                self.stmt(StmtKind::Error, span)
            });
            self.stmts.push(item);
        }
    }

    /// Parses something, and if that fails, drops the lists that it left unfinished.
    #[inline]
    pub(super) fn attempt<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Option<T> {
        let (exprs, qualifiers) = (self.exprs.len(), self.qualifiers.len());
        let (declarators, parameters) = (self.declarators.len(), self.parameters.len());
        let result = parse(self).ok();
        if result.is_none() {
            self.exprs.truncate(exprs);
            self.qualifiers.truncate(qualifiers);
            self.declarators.truncate(declarators);
            self.parameters.truncate(parameters);
        }
        result
    }

    /// Skips the rest of a statement that started at the token `first`: past a `;` or a block, or up to a `}`.
    #[cold]
    fn skip_statement(&mut self, first: usize) {
        let is_for = self.tokens[first].text == sym::r#for;
        loop {
            match self.token.kind {
                TokenKind::End => return,
                TokenKind::CloseBrace if self.at > first => return,
                TokenKind::Semicolon if is_for && self.peek(1).spacing != Spacing::Line => _ = self.bump(),
                TokenKind::Semicolon | TokenKind::CloseBrace | TokenKind::OpenBrace => {
                    let is_block = self.is(TokenKind::OpenBrace);
                    self.seek(if is_block { self.after_group(self.at) } else { self.at + 1 });
                    let goes_on = is_block && self.token.spacing != Spacing::Line;
                    if !goes_on && self.token.text != sym::r#else {
                        return;
                    }
                }
                _ => _ = self.bump(),
            }
        }
    }

    /// Takes the `;` that ends a statement. Without it the statement still stands.
    #[inline]
    pub(super) fn semicolon(&mut self) {
        if self.expect(TokenKind::Semicolon).is_err() && self.token.spacing != Spacing::Line {
            self.skip_statement(self.at.saturating_sub(1));
        }
    }

    /// `{ items }`
    pub(super) fn braced(&mut self, item: fn(&mut Self) -> Parsed<StmtId>) -> Parsed<List<StmtId>> {
        self.expect(TokenKind::OpenBrace)?;
        let items = self.nested(|p| Ok(p.sequence(TokenKind::CloseBrace, item)))?;
        _ = self.expect(TokenKind::CloseBrace);
        Ok(items)
    }

    /// `{ items }` as a statement.
    pub(super) fn block(&mut self, item: fn(&mut Self) -> Parsed<StmtId>) -> Parsed<StmtId> {
        let span = self.token.span;
        let body = self.braced(item)?;
        Ok(self.stmt(StmtKind::Block { body }, span))
    }

    /// A declaration in a file or a type.
    pub(super) fn item(&mut self) -> Parsed<StmtId> {
        let span = self.token.span;
        if self.eat(TokenKind::Semicolon) {
            return Ok(self.stmt(StmtKind::Empty, span));
        }
        G::declaration(self, self.mark())
    }

    pub(super) fn statement(&mut self) -> Parsed<StmtId> {
        let token = self.token;
        let kind = match token.text {
            _ if token.kind == TokenKind::OpenBrace => return self.block(Self::statement),
            _ if token.kind == TokenKind::OpenBracket => return self.attributed(),
            sym::r#if => return self.if_chain(),
            sym::r#for => self.for_loop(),
            sym::r#while => self.while_loop(),
            sym::r#do => self.do_loop(),
            sym::switch => self.switch(),
            sym::case | sym::default => self.label(),
            sym::r#break | sym::r#continue | sym::discard | sym::r#return => self.jump(),
            _ => return self.simple_statement(),
        }?;
        Ok(self.stmt(kind, token.span))
    }

    /// A declaration, an expression or nothing, and its `;`.
    fn simple_statement(&mut self) -> Parsed<StmtId> {
        if self.is(TokenKind::Semicolon) || G::starts_declaration(self) {
            return self.item();
        }
        self.expression_statement()
    }

    pub(super) fn expression_statement(&mut self) -> Parsed<StmtId> {
        let span = self.token.span;
        let expr = self.expression()?;
        self.semicolon();
        Ok(self.stmt(StmtKind::Expr { expr }, span))
    }

    fn attributed(&mut self) -> Parsed<StmtId> {
        let (span, mark) = (self.token.span, self.mark());
        if !self.attributes()? {
            return Err(self.expected("a statement"));
        }
        if G::starts_declaration(self) {
            return G::declaration(self, mark);
        }
        let attributes = self.finish_qualifiers(mark);
        let statement = self.statement()?;
        Ok(self.stmt(StmtKind::Attributed { attributes, statement }, span))
    }

    /// The statement that another controls. With its braces, it counts as one level of nesting.
    fn body(&mut self) -> Parsed<StmtId> {
        if self.is(TokenKind::OpenBrace) { self.block(Self::statement) } else { self.nested(Self::statement) }
    }

    /// An expression, or the declaration of one variable.
    fn condition(&mut self) -> Parsed<ExprId> {
        if !G::starts_declaration(self) {
            return self.expression();
        }
        let (span, mark) = (self.token.span, self.mark());
        G::qualifiers(self)?;
        let qualifiers = self.finish_qualifiers(mark);
        let ty = G::ty(self)?;
        let name = self.name()?;
        let declarator = self.declarator(name)?;
        if declarator.initializer.is_none() {
            return Err(self.missing(TokenKind::Assign));
        }
        let declarators = self.module.declarators.add([declarator]);
        let declaration = self.stmt(StmtKind::Variables { qualifiers, ty, declarators }, span);
        Ok(self.expr(ExprKind::Declared { declaration }, span))
    }

    /// A keyword, and the condition in parentheses after it.
    fn header(&mut self) -> Parsed<ExprId> {
        self.bump();
        self.enclosed(TokenKind::OpenParen, TokenKind::CloseParen, Self::condition)
    }

    fn if_chain(&mut self) -> Parsed<StmtId> {
        let first = self.if_arm()?;
        let mut last = first;
        while self.eat_word(sym::r#else) {
            let goes_on = self.token.text == sym::r#if;
            let next = if goes_on { self.if_arm() } else { self.body() }?;
            if let StmtKind::If { otherwise, .. } = &mut self.module[last].kind {
                *otherwise = Some(next);
            }
            if !goes_on {
                break;
            }
            last = next;
        }
        Ok(first)
    }

    fn if_arm(&mut self) -> Parsed<StmtId> {
        let span = self.token.span;
        let (condition, then) = (self.header()?, self.body()?);
        Ok(self.stmt(StmtKind::If { condition, then, otherwise: None }, span))
    }

    fn for_loop(&mut self) -> Parsed<StmtKind> {
        self.bump();
        let (init, condition, step) = self.enclosed(TokenKind::OpenParen, TokenKind::CloseParen, |p| {
            let init = p.simple_statement()?;
            let condition = (!p.is(TokenKind::Semicolon)).then(|| p.condition()).transpose()?;
            p.expect(TokenKind::Semicolon)?;
            let step = (!p.is(TokenKind::CloseParen)).then(|| p.expression()).transpose()?;
            Ok((init, condition, step))
        })?;
        Ok(StmtKind::For { init, condition, step, body: self.body()? })
    }

    fn while_loop(&mut self) -> Parsed<StmtKind> {
        Ok(StmtKind::While { condition: self.header()?, body: self.body()? })
    }

    fn do_loop(&mut self) -> Parsed<StmtKind> {
        self.bump();
        let body = self.body()?;
        if !self.eat_word(sym::r#while) {
            return Err(self.expected("`while`"));
        }
        let condition = self.enclosed(TokenKind::OpenParen, TokenKind::CloseParen, Self::expression)?;
        self.semicolon();
        Ok(StmtKind::DoWhile { body, condition })
    }

    fn switch(&mut self) -> Parsed<StmtKind> {
        Ok(StmtKind::Switch { selector: self.header()?, body: self.braced(Self::statement)? })
    }

    fn label(&mut self) -> Parsed<StmtKind> {
        let value = (self.bump().text == sym::case).then(|| self.expression()).transpose()?;
        self.expect(TokenKind::Colon)?;
        Ok(StmtKind::Label { value })
    }

    fn jump(&mut self) -> Parsed<StmtKind> {
        let kind = match self.bump().text {
            sym::r#break => StmtKind::Break,
            sym::r#continue => StmtKind::Continue,
            sym::discard => StmtKind::Discard,
            _ if self.is(TokenKind::Semicolon) => StmtKind::Return { value: None },
            _ => StmtKind::Return { value: Some(self.expression()?) },
        };
        self.semicolon();
        Ok(kind)
    }
}
