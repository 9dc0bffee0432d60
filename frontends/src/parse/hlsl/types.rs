//! HLSL's types and paths, and the lookahead that tells them from expressions.

use nanoshade_ir::hir::{ExprId, ExprKind};
use nanoshade_ir::token::{Token, TokenKind};
use nanoshade_ir::{BinaryOp, List, Symbol};

use super::{Hlsl, is_qualifier, plain};
use crate::parse::{Grammar, LESS, Parsed, Parser, is_keyword};
use crate::sym;

/// Whether this names a scalar, or a vector or matrix of one.
#[rustfmt::skip]
fn is_numeric_type(name: &str) -> bool {
    let scalar = match name.as_bytes() {
        [scalar @ .., b'1'..=b'4', b'x', b'1'..=b'4'] | [scalar @ .., b'1'..=b'4'] | scalar => scalar,
    };
    matches!(
        scalar,
        b"bool" | b"int" | b"uint" | b"dword" | b"half" | b"float" | b"double"
            | b"min10float" | b"min16float" | b"min12int" | b"min16int" | b"min16uint"
            | b"int16_t" | b"int32_t" | b"int64_t" | b"uint16_t" | b"uint32_t" | b"uint64_t"
            | b"float16_t" | b"float32_t" | b"float64_t" | b"int8_t4_packed" | b"uint8_t4_packed"
    )
}

impl Parser<'_, Hlsl> {
    fn is_type_name(&self, name: Symbol) -> bool {
        is_numeric_type(&self.cx.symbols[name])
            || self.grammar.types.contains(&name)
            || self.grammar.parameters.contains(&name)
    }

    /// The index after `a::b<c>::d` at `index`.
    pub(super) fn after_path(&self, mut index: usize) -> Option<usize> {
        index += usize::from(self.token_at(index).kind == TokenKind::Scope);
        loop {
            let name = self.token_at(index);
            if name.kind != TokenKind::Name || is_keyword(name.text) {
                return None;
            }
            if name.text == sym::operator {
                return Some(index + 1);
            }
            index = self.after_angles(index + 1).unwrap_or(index + 1);
            if self.token_at(index).kind != TokenKind::Scope {
                return Some(index);
            }
            index += 1;
        }
    }

    /// The index after what has the shape of a type at `index`.
    pub(super) fn after_type(&self, index: usize) -> Option<usize> {
        Some(self.after_dimensions(self.after_path(index)?))
    }

    /// Whether what starts at `index` can only be a type, by its first word.
    fn has_type_prefix(&self, index: usize) -> bool {
        let word = self.token_at(index).text;
        matches!(word, sym::unsigned | sym::signed | sym::r#struct | sym::typename)
            || (is_qualifier(word) && self.token_at(index + 1).kind == TokenKind::Name)
    }

    /// At a `(`, whether it opens a cast.
    pub(super) fn is_cast(&self) -> bool {
        use TokenKind::*;
        let start = self.at + 1;
        if self.has_type_prefix(start) {
            return self.peek(2).kind != OpenParen && self.peek(3).kind != OpenParen;
        }
        let Some(path_end) = self.after_path(start) else { return false };
        let last = self.tokens[path_end - 1];
        let is_known = || last.kind != Name || self.is_type_name(last.text);
        let end = self.after_dimensions(path_end);
        self.token_at(end).kind == CloseParen
            && match self.token_at(end + 1).kind {
                Name | Number | Quoted | Not | Tilde | Scope | OpenParen => true,
                Operator(BinaryOp::Add | BinaryOp::Subtract) | Increment | Decrement => is_known(),
                _ => false,
            }
    }

    /// In an expression, whether a `<` is next and opens the arguments of the template `name`.
    #[inline]
    pub(super) fn opens_arguments(&self, name: Symbol) -> bool {
        self.is(LESS) && self.after_angles(self.at).is_some() && {
            let is_compared =
                matches!(self.peek(2).kind, TokenKind::OpenParen | TokenKind::Dot | TokenKind::Scope);
            self.is_in_angles
                || self.grammar.is_template(name)
                || self.has_type_prefix(self.at + 1)
                || (self.is_type_name(self.peek(1).text) && !is_compared)
                || self.is_builtin_template(name)
        }
    }

    fn is_builtin_template(&self, name: Symbol) -> bool {
        let is_in_vk = self.at >= 3 && self.tokens[self.at - 3].text == sym::vk;
        let is_member = self.at >= 2 && self.tokens[self.at - 2].kind == TokenKind::Dot;
        is_in_vk || name == sym::RayQuery || (is_member && matches!(&self.cx.symbols[name], "Load" | "Store"))
    }

    /// An operand that is more than a plain name.
    #[inline]
    pub(super) fn path_operand(&mut self) -> Parsed<Option<ExprId>> {
        Ok(Some(match self.token.text {
            sym::unsigned | sym::signed | sym::typename => self.base_type()?,
            sym::sizeof => {
                let keyword = self.bump();
                let callee = self.name_expr(keyword);
                let operand =
                    self.enclosed(TokenKind::OpenParen, TokenKind::CloseParen, Self::template_argument)?;
                let arguments = self.module.expr_lists.add([operand]);
                self.expr(ExprKind::Call { callee, arguments }, keyword.span)
            }
            _ if self.is_name() || self.is(TokenKind::Scope) => self.path(false)?,
            _ => return Ok(None),
        }))
    }

    /// `a::b<c>::d`. Outside a type, a `<` may be a comparison instead.
    pub(super) fn path(&mut self, is_type: bool) -> Parsed<ExprId> {
        let (mut scope, mut is_scoped) = (None, self.eat(TokenKind::Scope));
        loop {
            let is_template = (is_scoped && self.eat_word(sym::template)) || is_type;
            let Token { text: name, span, .. } = self.unqualified_name()?;
            let kind = if is_scoped { ExprKind::Scoped { scope, name } } else { ExprKind::Name { name } };
            let mut path = self.expr(kind, span);
            if (is_template && self.is(LESS)) || self.opens_arguments(name) {
                path = self.template_arguments(path)?;
            }
            if !self.eat(TokenKind::Scope) {
                return Ok(path);
            }
            self.deepen()?;
            (scope, is_scoped) = (Some(path), true);
        }
    }

    /// A name, where `operator+` is one.
    #[inline]
    pub(super) fn unqualified_name(&mut self) -> Parsed<Token> {
        let name = self.name()?;
        if name.text == sym::operator { self.operator_name(name) } else { Ok(name) }
    }

    fn operator_name(&mut self, keyword: Token) -> Parsed<Token> {
        use TokenKind::*;
        let length = match (self.token.kind, self.peek(1).kind) {
            (OpenParen, CloseParen) | (OpenBracket, CloseBracket) => 2,
            (Operator(_) | Not | Tilde, _) => 1,
            (kind @ (Compound(_) | Assign | Increment | Decrement | Comma), _) => {
                return Err(
                    self.error(self.token.span, format!("`{}` cannot be overloaded", kind.spelling()))
                );
            }
            _ => return Err(self.expected("an operator")),
        };
        let text: String =
            std::iter::once("operator").chain((0..length).map(|_| self.bump().kind.spelling())).collect();
        Ok(Token { text: self.cx.symbols.intern(&text), ..keyword })
    }

    pub(super) fn template_arguments(&mut self, base: ExprId) -> Parsed<ExprId> {
        self.generic(base, Self::template_argument)
    }

    /// A type or a constant.
    pub(super) fn template_argument(&mut self) -> Parsed<ExprId> {
        if self.has_type_prefix(self.at) { self.qualified_type() } else { self.conditional() }
    }

    /// A type without dimensions.
    pub(super) fn base_type(&mut self) -> Parsed<ExprId> {
        let is_defined = matches!(self.peek(1).kind, TokenKind::Name | TokenKind::OpenBrace);
        match self.token.text {
            sym::r#struct => self.structure(),
            sym::class | sym::interface if is_defined => self.structure(),
            sym::r#enum => self.enumeration(),
            sym::unsigned | sym::signed => self.signed_type(),
            _ if self.is_name() || self.is(TokenKind::Scope) => {
                self.eat_word(sym::typename);
                self.path(true)
            }
            _ => Err(self.expected("a type")),
        }
    }

    /// `unsigned int2` is `uint2`, and `unsigned` alone is `uint`.
    fn signed_type(&mut self) -> Parsed<ExprId> {
        let keyword = self.bump();
        let mut name = "int".to_owned();
        if is_numeric_type(&self.cx.symbols[self.token.text]) {
            let ty = self.bump();
            name = self.cx.symbols[ty.text].replace("dword", "uint");
            if !name.contains("int") {
                return Err(self.error(ty.span, format!("`{name}` cannot be signed or unsigned")));
            }
        }
        if keyword.text == sym::unsigned && !name.contains("uint") {
            name = name.replace("int", "uint");
        }
        let name = self.cx.symbols.intern(&name);
        Ok(self.expr(ExprKind::Name { name }, keyword.span))
    }

    fn structure(&mut self) -> Parsed<ExprId> {
        let (keyword, mark) = (self.bump(), self.mark());
        self.attributes()?;
        let qualifiers = self.finish_qualifiers(mark);
        let mut name = None;
        let is_new = !self.grammar.types.contains(&self.token.text);
        if self.is_name() {
            self.grammar.declare_type(self.token.text);
            name = Some(self.path(true)?);
        }
        let bases = if self.eat(TokenKind::Colon) { self.separated(Self::base_class)? } else { List::EMPTY };
        let members = match (self.token.kind, name) {
            (TokenKind::Semicolon, Some(_)) => None,
            (TokenKind::Name, Some(_)) if is_new => None,
            // As in C, `struct Name` may stand for a type that is defined elsewhere.
            (next, Some(name)) if next != TokenKind::OpenBrace && bases.is_empty() => return Ok(name),
            _ => Some(self.block(Self::item)?),
        };
        let span = name.map_or(keyword.span, |name| self.module[name].span);
        let ty = self.expr(ExprKind::Struct { name, bases, members }, span);
        Ok(if qualifiers.is_empty() { ty } else { self.expr(ExprKind::Qualified { qualifiers, ty }, span) })
    }

    fn base_class(&mut self) -> Parsed<ExprId> {
        if matches!(self.token.text, sym::public | sym::private | sym::protected) {
            self.bump();
        }
        self.path(true)
    }

    fn enumeration(&mut self) -> Parsed<ExprId> {
        self.bump();
        let scoped = self.eat_word(sym::class) || self.eat_word(sym::r#struct);
        let token = self.optional_name();
        let name = Some(token.text).filter(|&name| name != Symbol::EMPTY);
        self.grammar.types.extend(name);
        if name.is_some() && self.is_name() {
            return Ok(self.name_expr(token));
        }
        let base = self.eat(TokenKind::Colon).then(|| self.nested(Hlsl::ty)).transpose()?;
        let start = self.declarators.len();
        self.enclosed(TokenKind::OpenBrace, TokenKind::CloseBrace, |p| {
            while !p.is(TokenKind::CloseBrace) {
                let name = p.name()?;
                let value = p.eat(TokenKind::Assign).then(|| p.conditional()).transpose()?;
                p.declarators.push(plain(name, value));
                if !p.eat(TokenKind::Comma) {
                    break;
                }
            }
            Ok(())
        })?;
        let values = self.finish_declarators(start);
        Ok(self.expr(ExprKind::Enum { name, scoped, base, values }, token.span))
    }
}
