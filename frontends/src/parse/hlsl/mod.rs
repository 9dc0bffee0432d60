//! HLSL's declarations.

mod types;

use nanoshade_ir::hir::{Declarator, ExprId, ExprKind, Parameter, QualifierKind, StmtId, StmtKind};
use nanoshade_ir::token::{Token, TokenKind};
use nanoshade_ir::{List, Symbol};
use rustc_hash::FxHashSet;

use super::{GREATER, Grammar, LESS, Mark, Parsed, Parser, is_keyword};
use crate::sym;

/// As in C++, `(a) - b` and `a < b > (c)` parse according to what `a` is. The sets ignore scopes.
#[derive(Default)]
pub struct Hlsl {
    types: FxHashSet<Symbol>,
    templates: FxHashSet<Symbol>,
    /// The type parameters of the templates being parsed.
    parameters: Vec<Symbol>,
    /// Whether the next name to be declared is a template's.
    is_template_next: bool,
}

impl Hlsl {
    fn declare(&mut self, name: Symbol) {
        if std::mem::take(&mut self.is_template_next) {
            self.templates.insert(name);
        }
    }

    fn declare_type(&mut self, name: Symbol) {
        self.declare(name);
        self.types.insert(name);
    }
}

/// Whether a word can be a qualifier. Many are also common names.
#[rustfmt::skip]
fn is_qualifier(word: Symbol) -> bool {
    use sym::*;
    matches!(
        word,
        r#const | r#in | out | inout | uniform | r#static | r#extern | inline | export | shared | groupshared
            | volatile | precise | globallycoherent | reordercoherent | row_major | column_major | snorm | unorm
            | linear | centroid | nointerpolation | noperspective | sample | center | point | line | triangle
            | lineadj | triangleadj | indices | vertices | primitives | payload
    )
}

impl Grammar for Hlsl {
    const IS_HLSL: bool = true;

    fn starts_declaration(p: &Parser<Self>) -> bool {
        match p.token.text {
            sym::r#struct | sym::r#enum | sym::typedef | sym::using | sym::template | sym::namespace => true,
            word if is_keyword(word) => is_qualifier(word),
            _ => p.after_type(p.at).is_some_and(|end| p.token_at(end).kind == TokenKind::Name),
        }
    }

    fn declaration(p: &mut Parser<Self>, mark: Mark) -> Parsed<StmtId> {
        let (span, next) = (p.token.span, p.peek(1).kind);
        let kind = match p.token.text {
            sym::template => p.template()?,
            sym::namespace => p.namespace()?,
            sym::using => p.using()?,
            sym::static_assert | sym::_Static_assert => return p.expression_statement(),
            sym::public | sym::private | sym::protected if next == TokenKind::Colon => {
                p.seek(p.at + 2);
                StmtKind::Empty
            }
            sym::technique | sym::technique10 | sym::technique11 => {
                p.bump();
                p.optional_name();
                p.skip_effect_syntax()?;
                StmtKind::Empty
            }
            _ => return p.qualified_declaration(mark),
        };
        p.qualifiers.truncate(mark.0);
        Ok(p.stmt(kind, span))
    }

    fn qualifiers(p: &mut Parser<Self>) -> Parsed<()> {
        loop {
            let (word, next) = (p.token.text, p.peek(1).kind);
            let precedes_type = matches!(next, TokenKind::Name | TokenKind::Scope | TokenKind::OpenBracket);
            if word == sym::layout && next == TokenKind::OpenParen {
                p.layout()?;
            } else if is_qualifier(word) && precedes_type && !p.grammar.types.contains(&word) {
                p.word_qualifier();
            } else if !p.attributes()? {
                return Ok(());
            }
        }
    }

    fn trailing_qualifiers(p: &mut Parser<Self>) -> Parsed<()> {
        p.attributes()?;
        while p.eat(TokenKind::Colon) {
            let token = p.token;
            match (token.kind, p.peek(1).kind) {
                (TokenKind::Name, TokenKind::OpenParen) if token.text == sym::layout => p.layout()?,
                (TokenKind::Name, TokenKind::OpenParen) => p.applied_qualifier()?,
                (TokenKind::Name, next)
                    if next == LESS || !matches!(next, TokenKind::Operator(_) | TokenKind::Scope) =>
                {
                    p.bump();
                    p.qualify(QualifierKind::Semantic { name: token.text }, token.span);
                }
                _ => {
                    let width = p.conditional()?;
                    p.qualify(QualifierKind::BitField { width }, token.span);
                }
            }
        }
        if p.is(LESS) {
            p.skip_annotations()?;
        }
        Ok(())
    }

    fn skip_state(p: &mut Parser<Self>) -> Parsed<()> {
        if p.is(TokenKind::Assign) && p.peek(1).text == sym::sampler_state {
            p.seek(p.at + 2);
        }
        if p.is(TokenKind::OpenBrace) { p.skip_effect_syntax() } else { Ok(()) }
    }

    fn ty(p: &mut Parser<Self>) -> Parsed<ExprId> {
        p.deepest = p.depth;
        let ty = p.base_type()?;
        p.array_of(ty)
    }

    #[inline]
    fn starts_operand(word: Symbol) -> bool {
        matches!(word, sym::unsigned | sym::signed | sym::typename | sym::sizeof | sym::operator)
    }

    fn operand(p: &mut Parser<Self>) -> Parsed<Option<ExprId>> {
        p.path_operand()
    }

    fn member(p: &mut Parser<Self>, base: ExprId) -> Parsed<ExprId> {
        let is_template = p.eat_word(sym::template);
        let mut name = p.unqualified_name()?;
        while p.eat(TokenKind::Scope) {
            name = p.join_scoped(name)?;
        }
        let member = p.expr(ExprKind::Member { base, name: name.text }, name.span);
        if is_template || p.opens_arguments(name.text) { p.template_arguments(member) } else { Ok(member) }
    }

    fn is_template(&self, name: Symbol) -> bool {
        name == sym::RayQuery || self.templates.contains(&name)
    }

    fn starts_cast(p: &Parser<Self>) -> bool {
        p.is_cast()
    }
}

impl Parser<'_, Hlsl> {
    fn qualified_declaration(&mut self, mark: Mark) -> Parsed<StmtId> {
        Hlsl::qualifiers(self)?;
        match self.token.text {
            sym::cbuffer | sym::tbuffer => return self.buffer(mark),
            sym::typedef => return self.typedef(mark),
            sym::operator => return self.conversion_function(mark),
            _ => {}
        }
        let ty = Hlsl::ty(self)?;
        while is_qualifier(self.token.text) && self.peek(1).kind == TokenKind::Name {
            self.word_qualifier();
        }
        if self.is(TokenKind::Colon) {
            let nothing = self.optional_name();
            return self.variables(mark, ty, nothing);
        }
        // A name that is more than one word: `operator+`, `Type::member` or `function<arguments>`.
        let Some(end) =
            self.after_path(self.at).filter(|&end| end > self.at + 1 || self.token.text == sym::operator)
        else {
            self.grammar.declare(self.token.text);
            return self.variables_or_function(mark, ty);
        };
        if self.token_at(end).kind == TokenKind::OpenParen || self.tokens[end - 1].text == sym::operator {
            self.grammar.declare(self.token.text);
            let name = self.path(true)?;
            return self.function(mark, ty, name);
        }
        let name = if self.peek(1).kind == LESS && !self.grammar.is_template(self.token.text) {
            self.name()?
        } else {
            self.variable_path()?
        };
        self.grammar.declare(name.text);
        self.variables(mark, ty, name)
    }

    /// `Type::member` or `variable<arguments>`. A declarator has room for only the last name, which is returned, so
    /// the whole path becomes a qualifier.
    fn variable_path(&mut self) -> Parsed<Token> {
        let (first, path) = (self.token, self.path(true)?);
        let arguments = self.module.expr_lists.add([path]);
        self.qualify(QualifierKind::Applied { name: sym::template, arguments }, first.span);
        let last = if let ExprKind::Generic { base, .. } = self.module[path].kind { base } else { path };
        Ok(match self.module[last].kind {
            ExprKind::Scoped { name, .. } => Token { text: name, span: self.module[last].span, ..first },
            _ => first,
        })
    }

    /// `operator type() { ... }`, as a function with that result whose name is the keyword.
    fn conversion_function(&mut self, mark: Mark) -> Parsed<StmtId> {
        let keyword = self.bump();
        let (name, result) = (self.name_expr(keyword), self.qualified_type()?);
        self.function(mark, result, name)
    }

    /// Where HIR has room for only a symbol, `scope::name` is one.
    fn join_scoped(&mut self, scope: Token) -> Parsed<Token> {
        let name = self.name()?;
        let text = [&self.cx.symbols[scope.text], "::", &self.cx.symbols[name.text]].concat();
        Ok(Token { text: self.cx.symbols.intern(&text), ..name })
    }

    /// `cbuffer Name : register(b0) { members }`
    fn buffer(&mut self, mark: Mark) -> Parsed<StmtId> {
        self.word_qualifier();
        let name = self.optional_name();
        Hlsl::trailing_qualifiers(self)?;
        let qualifiers = self.finish_qualifiers(mark);
        let members = self.braced(Self::item)?;
        self.eat(TokenKind::Semicolon);
        Ok(self.stmt(
            StmtKind::Interface { name: name.text, qualifiers, instance: List::EMPTY, members },
            name.span,
        ))
    }

    fn typedef(&mut self, mark: Mark) -> Parsed<StmtId> {
        self.bump();
        Hlsl::qualifiers(self)?;
        let (qualifiers, ty, first) = (self.finish_qualifiers(mark), Hlsl::ty(self)?, self.name()?);
        let declarators = self.declarators(first)?;
        self.grammar.types.extend(self.module[declarators].iter().map(|declarator| declarator.name));
        Ok(self.stmt(StmtKind::Typedef { qualifiers, ty, declarators }, first.span))
    }

    fn using(&mut self) -> Parsed<StmtKind> {
        self.bump();
        let kind = if matches!(self.peek(1).kind, TokenKind::Assign | TokenKind::OpenBracket) {
            let (name, mark) = (self.name()?, self.mark());
            self.grammar.declare_type(name.text);
            self.attributes()?;
            self.expect(TokenKind::Assign)?;
            Hlsl::qualifiers(self)?;
            let (qualifiers, ty) = (self.finish_qualifiers(mark), Hlsl::ty(self)?);
            StmtKind::Typedef {
                qualifiers,
                ty,
                declarators: self.module.declarators.add([plain(name, None)]),
            }
        } else {
            StmtKind::Using { whole: self.eat_word(sym::namespace), path: self.path(true)? }
        };
        self.semicolon();
        Ok(kind)
    }

    /// Parses from `namespace`, or from a `::` in its name.
    fn namespace(&mut self) -> Parsed<StmtKind> {
        self.bump();
        let name = self.optional_name();
        if name.text != Symbol::EMPTY && self.eat(TokenKind::Assign) {
            let path = self.path(true)?;
            self.semicolon();
            return Ok(StmtKind::NamespaceAlias { name: name.text, path });
        }
        let body = if self.is(TokenKind::Scope) {
            let inner = self.nested(Self::namespace)?;
            let inner = self.stmt(inner, name.span);
            self.module.stmt_lists.add([inner])
        } else {
            self.braced(Self::item)?
        };
        Ok(StmtKind::Namespace { name: name.text, body })
    }

    /// `template <parameters>`
    fn template_head(&mut self) -> Parsed<List<Parameter>> {
        self.bump();
        self.expect(LESS)?;
        let was_in_angles = std::mem::replace(&mut self.is_in_angles, true);
        let parameters =
            if self.is(GREATER) { Ok(List::EMPTY) } else { self.parameters(Self::template_parameter) };
        self.is_in_angles = was_in_angles;
        let parameters = parameters?;
        self.close_angles()?;
        Ok(parameters)
    }

    fn template(&mut self) -> Parsed<StmtKind> {
        let outer_parameters = self.grammar.parameters.len();
        let parameters = self.template_head()?;
        self.grammar.is_template_next = true;
        let declaration = self.nested(Self::item);
        // A type parameter is a type only in its template.
        self.grammar.parameters.truncate(outer_parameters);
        Ok(StmtKind::Template { parameters, declaration: declaration? })
    }

    fn template_parameter(&mut self) -> Parsed<Parameter> {
        let is_type = matches!(self.token.text, sym::typename | sym::class)
            && !matches!(self.peek(2).kind, TokenKind::Scope | LESS);
        let is_template = self.token.text == sym::template;
        let ty = if is_template {
            let keyword = self.token;
            self.nested(Self::template_head)?;
            if !self.eat_word(sym::class) && !self.eat_word(sym::typename) {
                return Err(self.expected("`class`"));
            }
            self.name_expr(keyword)
        } else if is_type {
            let keyword = self.bump();
            self.name_expr(Token { text: sym::typename, ..keyword })
        } else {
            self.qualified_type()?
        };
        let name = self.optional_name();
        if is_type {
            self.grammar.parameters.push(name.text);
        } else if is_template {
            self.grammar.templates.insert(name.text);
        }
        let default = self.eat(TokenKind::Assign).then(|| self.template_argument()).transpose()?;
        Ok(Parameter { qualifiers: List::EMPTY, ty, declarator: plain(name, default), span: name.span })
    }

    /// Skips the annotations and the block of the effects framework, which mean nothing to a shader.
    fn skip_effect_syntax(&mut self) -> Parsed<()> {
        if self.is(LESS) {
            self.skip_annotations()?;
        }
        if !self.is(TokenKind::OpenBrace) {
            return Err(self.missing(TokenKind::OpenBrace));
        }
        self.seek(self.after_group(self.at));
        Ok(())
    }

    /// `< declarations >`, where each declaration ends with a `;`.
    fn skip_annotations(&mut self) -> Parsed<()> {
        let mut depth = 0;
        loop {
            let last = self.bump().kind;
            match last {
                LESS => depth += 1,
                GREATER if depth == 1 => return Ok(()),
                GREATER => depth -= 1,
                TokenKind::End => return Err(self.missing(GREATER)),
                _ => {}
            }
        }
    }
}

/// A declarator with no dimensions or qualifiers.
fn plain(name: Token, initializer: Option<ExprId>) -> Declarator {
    Declarator {
        name: name.text,
        dimensions: List::EMPTY,
        qualifiers: List::EMPTY,
        initializer,
        span: name.span,
    }
}
