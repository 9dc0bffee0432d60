//! The parsers: tokens to HIR, by recursive descent.
//!
//! ```text
//! vec2 a = b + 1;    →    variables [] $vec2 (declarator a [] [] (binary add $b (int 1 _)))
//! ```
//!
//! Expressions and statements are written once; a [`Grammar`] supplies each language's declarations. Nothing
//! is resolved or checked. After an error the parser skips to the next statement, and always returns a tree.
#![allow(non_upper_case_globals, reason = "symbols are spelt like their words")]

mod declaration;
mod expression;
mod glsl;
mod hlsl;
pub(crate) mod literal;
mod statement;

use la_arena::Arena;
use nanoshade_ir::hir::{Declarator, Directive, Expr, ExprId, ExprKind, Module, Parameter, Qualifier};
use nanoshade_ir::hir::{Stmt, StmtId, StmtKind};
use nanoshade_ir::options::Language;
use nanoshade_ir::token::{Spacing, Token, TokenKind, Tokens};
use nanoshade_ir::{BinaryOp, Context, Forms, List, Pass, Pool, Run, Span, Symbol, limits};
use rustc_hash::FxHashMap;

use crate::preprocess::report;
use crate::sym;

/// Tokens to HIR.
pub const PARSE: Pass =
    Pass::new("parse", "Builds the untyped syntax tree.", Run::Parse(run)).introduces(Forms::Error);

const LESS: TokenKind = TokenKind::Operator(BinaryOp::Less);
const GREATER: TokenKind = TokenKind::Operator(BinaryOp::Greater);

fn run(cx: &mut Context, tokens: Tokens) -> Module {
    match cx.options.language {
        Language::Glsl if cfg!(feature = "glsl") => Parser::<glsl::Glsl>::new(cx, tokens).module(),
        Language::Hlsl if cfg!(feature = "hlsl") => Parser::<hlsl::Hlsl>::new(cx, tokens).module(),
        _ => crate::left_out(cx),
    }
}

/// What differs between the languages.
trait Grammar: Default {
    /// Whether literals have HLSL's suffixes.
    const IS_HLSL: bool;

    /// Whether the next tokens start a declaration rather than an expression.
    fn starts_declaration(p: &Parser<Self>) -> bool;

    /// Parses a declaration. The qualifiers from `mark` on are its attributes.
    fn declaration(p: &mut Parser<Self>, mark: Mark) -> Parsed<StmtId>;

    /// Parses any qualifiers that precede a type.
    fn qualifiers(p: &mut Parser<Self>) -> Parsed<()>;

    /// Parses any qualifiers that follow a declared name or a parameter list.
    fn trailing_qualifiers(p: &mut Parser<Self>) -> Parsed<()>;

    /// Skips any block of state after a declarator.
    fn skip_state(_: &mut Parser<Self>) -> Parsed<()> {
        Ok(())
    }

    /// Parses a type.
    fn ty(p: &mut Parser<Self>) -> Parsed<ExprId>;

    /// Whether `word` starts an operand of the language's own even with no `<` or `::` after it.
    fn starts_operand(word: Symbol) -> bool;

    /// Parses an operand that starts in a way of the language's own, if one is next.
    fn operand(p: &mut Parser<Self>) -> Parsed<Option<ExprId>>;

    /// Parses what follows the `.` after `base`.
    fn member(p: &mut Parser<Self>, base: ExprId) -> Parsed<ExprId> {
        let name = p.name()?;
        Ok(p.expr(ExprKind::Member { base, name: name.text }, name.span))
    }

    /// Whether the source has declared a template of this name.
    fn is_template(&self, _: Symbol) -> bool {
        false
    }

    /// Whether a cast is next.
    fn starts_cast(_: &Parser<Self>) -> bool {
        false
    }
}

/// An error that has been reported.
struct Failed;

type Parsed<T> = Result<T, Failed>;

/// A height of the stack of qualifiers.
#[derive(Clone, Copy)]
struct Mark(usize);

struct Parser<'a, G> {
    cx: &'a mut Context,
    grammar: G,
    tokens: Vec<Token>,
    /// The index of the next token, which is `token`.
    at: usize,
    token: Token,
    /// The directives that have yet to become statements, the next one last.
    directives: Vec<(usize, Directive, Span)>,
    module: Module,
    // The items of the lists being built. An inner list is finished before the outer one goes on.
    exprs: Vec<ExprId>,
    stmts: Vec<StmtId>,
    qualifiers: Vec<Qualifier>,
    declarators: Vec<Declarator>,
    parameters: Vec<Parameter>,
    /// The literal that each number so far spells.
    numbers: FxHashMap<Symbol, ExprKind>,
    /// How many constructs enclose the next token.
    depth: u32,
    /// The greatest depth in the operand being parsed, which each postfix operator adds to.
    deepest: u32,
    /// Whether `>` ends an expression.
    is_in_angles: bool,
    /// The index of the token at the last error, which gets no second one.
    last_error: Option<usize>,
}

/// The words that are never a name in either language.
#[inline]
fn is_keyword(name: Symbol) -> bool {
    use sym::*;
    matches!(name, r#if | r#else | r#for | r#while | r#do | switch | case | default | r#break | r#continue)
        || matches!(
            name,
            r#return | discard | r#struct | r#true | r#false | r#const | r#in | out | inout | uniform
        )
}

impl<'a, G: Grammar> Parser<'a, G> {
    fn new(cx: &'a mut Context, Tokens { tokens, version, mut directives, .. }: Tokens) -> Self {
        directives.reverse();
        let count = tokens.len();
        let module = Module {
            version,
            items: List::EMPTY,
            exprs: Arena::with_capacity(count * 5 / 8),
            stmts: Arena::with_capacity(count / 6),
            expr_lists: Pool::with_capacity(count / 6),
            stmt_lists: Pool::with_capacity(count / 6),
            qualifiers: Pool::with_capacity((count / 6).min(24)),
            declarators: Pool::with_capacity(count / 10),
            parameters: Pool::default(),
        };
        Parser {
            cx,
            grammar: G::default(),
            token: tokens[0],
            tokens,
            at: 0,
            directives,
            module,
            exprs: Vec::with_capacity(16),
            stmts: Vec::with_capacity(64),
            qualifiers: Vec::with_capacity(8),
            declarators: Vec::new(),
            parameters: Vec::new(),
            numbers: FxHashMap::default(),
            depth: 0,
            deepest: 0,
            is_in_angles: false,
            last_error: None,
        }
    }

    fn module(mut self) -> Module {
        self.module.items = self.sequence(TokenKind::End, Self::item);
        self.module
    }

    /// The token at this index, or the end.
    #[inline]
    fn token_at(&self, index: usize) -> Token {
        *self.tokens.get(index).unwrap_or_else(|| &self.tokens[self.tokens.len() - 1])
    }

    /// The token this far after the next one.
    #[inline]
    fn peek(&self, distance: usize) -> Token {
        self.token_at(self.at + distance)
    }

    #[inline]
    fn bump(&mut self) -> Token {
        let token = self.token;
        if let Some(&next) = self.tokens.get(self.at + 1) {
            (self.at, self.token) = (self.at + 1, next);
        }
        token
    }

    fn seek(&mut self, index: usize) {
        self.at = index.min(self.tokens.len() - 1);
        self.token = self.tokens[self.at];
    }

    #[inline]
    fn is(&self, kind: TokenKind) -> bool {
        self.token.kind == kind
    }

    #[inline]
    fn eat(&mut self, kind: TokenKind) -> bool {
        self.is(kind).then(|| self.bump()).is_some()
    }

    #[inline]
    fn eat_word(&mut self, word: Symbol) -> bool {
        (self.token.text == word).then(|| self.bump()).is_some()
    }

    #[inline]
    fn expect(&mut self, kind: TokenKind) -> Parsed<()> {
        if self.eat(kind) { Ok(()) } else { Err(self.missing(kind)) }
    }

    #[inline(always)]
    fn is_name(&self) -> bool {
        self.is(TokenKind::Name) && !is_keyword(self.token.text)
    }

    #[inline]
    fn name(&mut self) -> Parsed<Token> {
        if self.is_name() { Ok(self.bump()) } else { Err(self.expected("a name")) }
    }

    /// The index after the bracket that closes the one at `index`.
    fn after_group(&self, mut index: usize) -> usize {
        let mut depth = 0usize;
        loop {
            match self.token_at(index).kind {
                TokenKind::OpenParen | TokenKind::OpenBracket | TokenKind::OpenBrace => depth += 1,
                TokenKind::CloseParen | TokenKind::CloseBracket | TokenKind::CloseBrace => depth -= 1,
                TokenKind::End => return index,
                _ => {}
            }
            index += 1;
            if depth == 0 {
                return index;
            }
        }
    }

    /// The index after any `[...]` at `index`.
    fn after_dimensions(&self, mut index: usize) -> usize {
        while self.token_at(index).kind == TokenKind::OpenBracket {
            index = self.after_group(index);
        }
        index
    }

    /// The index after the `>` that closes a `<` at `index`, if what is between them could be arguments.
    fn after_angles(&self, index: usize) -> Option<usize> {
        /// Looking no further keeps a long run of comparisons from taking quadratic time.
        const HORIZON: usize = 512;
        use {BinaryOp::*, TokenKind::*};
        let (mut angles, mut brackets) = (0, 0usize);
        self.tokens.get(index).filter(|token| token.kind == LESS)?;
        let is_template = || self.grammar.is_template(self.tokens[index - 1].text);
        for (offset, token) in self.tokens[index..].iter().take(HORIZON).enumerate() {
            match token.kind {
                OpenParen | OpenBracket => brackets += 1,
                CloseParen | CloseBracket => brackets = brackets.checked_sub(1)?,
                Semicolon | OpenBrace | CloseBrace => return None,
                _ if brackets > 0 => {}
                // Unless it is known otherwise, `a < b && c > d` is two comparisons.
                Question | Operator(And | Or | BitAnd | BitOr | Equal | NotEqual) if !is_template() => {
                    return None;
                }
                Operator(Less) => angles += 1,
                Operator(Greater) => angles -= 1,
                Operator(ShiftRight) => angles -= 2,
                _ => {}
            }
            if angles <= 0 {
                return Some(index + offset + 1);
            }
        }
        None
    }

    #[inline]
    fn expr(&mut self, kind: ExprKind, span: Span) -> ExprId {
        self.module.exprs.alloc(Expr { kind, span })
    }

    #[inline]
    fn name_expr(&mut self, name: Token) -> ExprId {
        self.expr(ExprKind::Name { name: name.text }, name.span)
    }

    #[inline]
    fn stmt(&mut self, kind: StmtKind, span: Span) -> StmtId {
        self.module.stmts.alloc(Stmt { kind, span })
    }

    /// Parses something one level deeper.
    #[inline]
    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.depth >= limits::NESTING {
            return Err(self.too_deep());
        }
        self.depth += 1;
        self.deepest = self.deepest.max(self.depth);
        let result = parse(self);
        self.depth -= 1;
        result
    }

    /// Counts a construct that wraps all of the operand parsed so far.
    #[inline]
    fn deepen(&mut self) -> Parsed<()> {
        self.deepest += 1;
        if self.deepest > limits::NESTING { Err(self.too_deep()) } else { Ok(()) }
    }

    #[cold]
    fn too_deep(&mut self) -> Failed {
        let message = format!("the code nests deeper than the limit of {}", limits::NESTING);
        self.cx.diagnostics.give_up(self.token.span, message);
        self.seek(usize::MAX);
        Failed
    }

    #[cold]
    fn error(&mut self, span: Span, message: String) -> Failed {
        if self.last_error.replace(self.at) != Some(self.at) {
            report(self.cx, span, message);
        }
        if self.cx.diagnostics.is_fatal() {
            self.seek(usize::MAX);
        }
        Failed
    }

    #[cold]
    fn expected(&mut self, what: &str) -> Failed {
        let text = self.token.spelling(&self.cx.symbols);
        let message = match self.token.kind {
            TokenKind::End => format!("expected {what} before the end of the file"),
            TokenKind::Stray if text == "\"" => "this string has no closing quote".into(),
            TokenKind::Stray => format!("the character `{}` has no meaning here", text.escape_debug()),
            _ => format!("expected {what}, found `{text}`"),
        };
        self.error(self.token.span, message)
    }

    /// Reports punctuation that is missing. If that is at the end of a line, the error is there.
    #[cold]
    fn missing(&mut self, kind: TokenKind) -> Failed {
        let is_on_next_line = self.token.spacing == Spacing::Line && !self.is(TokenKind::Stray);
        if is_on_next_line && self.at > 0 && kind != TokenKind::CloseBrace {
            let last = self.tokens[self.at - 1];
            let message =
                format!("expected `{}` after `{}`", kind.spelling(), last.spelling(&self.cx.symbols));
            return self.error(last.span, message);
        }
        self.expected(&format!("`{}`", kind.spelling()))
    }
}

/// Moves the items of `stack` from `start` on into a list.
#[inline]
fn finish<T: Copy>(stack: &mut Vec<T>, start: usize, pool: &mut Pool<T>) -> List<T> {
    if start == stack.len() {
        return List::EMPTY;
    }
    let list = pool.add(stack[start..].iter().copied());
    stack.truncate(start);
    list
}
