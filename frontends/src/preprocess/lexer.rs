//! Text to tokens. A backslash at the end of a line joins it to the next, even inside a token.

use std::sync::Arc;

use memchr::{memchr, memchr2, memchr3};
use nanoshade_ir::token::{Spacing, Token, TokenKind};
use nanoshade_ir::{BinaryOp, Context, Span, Symbol};

/// The bytes that continue a name.
static IS_WORD: [bool; 256] = {
    let mut table = [false; 256];
    let mut byte = 0u8;
    while byte < 128 {
        table[byte as usize] = byte.is_ascii_alphanumeric() || byte == b'_';
        byte += 1;
    }
    table
};

/// A position in one file.
#[derive(Clone)]
pub struct Lexer {
    text: Arc<str>,
    /// The address of the file's first byte.
    base: u32,
    at: usize,
    /// What has been skipped since the last token.
    spacing: Spacing,
    /// Whether the token being read has a line continuation in it.
    is_spliced: bool,
    /// Whether a backslash carries a `//` comment on to the next line, which it does not in older GLSL.
    pub continues_comments: bool,
}

impl Lexer {
    pub fn new(text: Arc<str>, base: u32) -> Lexer {
        let at = if text.starts_with('\u{feff}') { '\u{feff}'.len_utf8() } else { 0 };
        Lexer { text, base, at, spacing: Spacing::Line, is_spliced: false, continues_comments: true }
    }

    /// The next token, on whichever line.
    #[inline(always)]
    pub fn next(&mut self, cx: &mut Context) -> Token {
        self.skip_space::<true>(cx);
        self.token(cx)
    }

    /// The next token of a directive, which ends with its line.
    pub fn next_in_line(&mut self, cx: &mut Context) -> Token {
        self.skip_space::<false>(cx);
        match self.byte(self.at) {
            b'\n' | b'\r' => Token::new(TokenKind::End, Symbol::EMPTY, self.span_from(self.at)),
            _ => self.token(cx),
        }
    }

    /// The `"path"` or `<path>` of an `#include`, in which nothing is an escape or a comment.
    pub fn header_name(&mut self, cx: &mut Context) -> Option<(String, Span)> {
        self.skip_space::<false>(cx);
        let (start, rest) = (self.at, self.rest());
        let close = match rest.first()? {
            b'"' => b'"',
            b'<' => b'>',
            _ => return None,
        };
        let end = memchr3(close, b'\n', b'\r', &rest[1..]).filter(|&end| rest[end + 1] == close)?;
        self.at += end + 2;
        Some((self.text[start..self.at].to_owned(), self.span_from(start)))
    }

    /// The address at which the next line starts, once a directive has been read to its end.
    pub fn next_line_address(&self) -> u32 {
        self.base + (self.at + self.line_break(self.at)) as u32
    }

    /// Whether nothing at all is left.
    pub fn is_finished(&self) -> bool {
        self.at == self.text.len()
    }

    /// Moves past the next `#` that starts a line, without making tokens. Returns whether there is one.
    pub fn skip_to_directive(&mut self, cx: &mut Context) -> bool {
        while !self.is_finished() {
            self.skip_line(cx);
            self.skip_space::<true>(cx);
            if self.eat(b'#') {
                return true;
            }
        }
        false
    }

    /// Moves to the end of the line, without making tokens.
    pub fn skip_line(&mut self, cx: &mut Context) {
        let mut from = self.at;
        while let Some(offset) = memchr3(b'\n', b'\r', b'/', self.rest()) {
            self.at += offset;
            if self.byte(self.at) == b'/' {
                let quotes = self.text.as_bytes()[from..self.at].iter().filter(|&&byte| byte == b'"');
                if quotes.count() % 2 == 1 {
                    self.skip_quoted(b'"');
                } else if !self.skip_comment(cx) {
                    self.at += 1;
                }
                from = self.at;
            } else if !self.skip_continued_break() {
                return;
            }
        }
        self.at = self.text.len();
    }

    #[inline(always)]
    fn byte(&self, at: usize) -> u8 {
        self.text.as_bytes().get(at).copied().unwrap_or(0)
    }

    fn rest(&self) -> &[u8] {
        &self.text.as_bytes()[self.at..]
    }

    fn span_from(&self, start: usize) -> Span {
        Span { start: self.base + start as u32, end: self.base + self.at as u32 }
    }

    /// The length of the line break at `at`, if there is one.
    fn line_break(&self, at: usize) -> usize {
        match (self.byte(at), self.byte(at + 1)) {
            (b'\r', b'\n') => 2,
            (b'\r' | b'\n', _) => 1,
            _ => 0,
        }
    }

    /// At a line break, steps over it if a backslash cancels it.
    fn skip_continued_break(&mut self) -> bool {
        let is_continued = self.byte(self.at.wrapping_sub(1)) == b'\\';
        if is_continued {
            self.at += self.line_break(self.at);
        }
        is_continued
    }

    /// The next byte that is no part of a line continuation, or 0 at the end.
    #[inline(always)]
    fn peek(&mut self) -> u8 {
        match self.byte(self.at) {
            b'\\' => self.peek_past_continuations(),
            byte => byte,
        }
    }

    #[cold]
    fn peek_past_continuations(&mut self) -> u8 {
        while self.byte(self.at) == b'\\' && self.line_break(self.at + 1) > 0 {
            self.at += 1 + self.line_break(self.at + 1);
            self.is_spliced = true;
        }
        self.byte(self.at)
    }

    #[inline(always)]
    fn eat(&mut self, byte: u8) -> bool {
        let is_next = self.peek() == byte;
        self.at += usize::from(is_next);
        is_next
    }

    #[inline(always)]
    fn eat_while(&mut self, accepts: impl Fn(u8) -> bool) {
        loop {
            self.at += self.rest().iter().take_while(|&&byte| accepts(byte)).count();
            if self.byte(self.at) != b'\\' || !accepts(self.peek_past_continuations()) {
                return;
            }
        }
    }

    #[inline(always)]
    fn skip_space<const PAST_LINES: bool>(&mut self, cx: &mut Context) {
        loop {
            match self.byte(self.at) {
                b'0'..=b'[' | b']'.. => return,
                b' ' | b'\t' | 0x0b | 0x0c => self.at += 1,
                b'\n' | b'\r' if PAST_LINES => {
                    self.at += 1;
                    self.spacing = Spacing::Line;
                }
                b'/' if self.skip_comment(cx) => {}
                b'\\' if self.line_break(self.at + 1) > 0 => {
                    self.peek_past_continuations();
                    continue;
                }
                _ => return,
            }
            self.spacing = self.spacing.max(Spacing::Space);
        }
    }

    /// At a `/`, steps over the comment that it opens, if it does.
    fn skip_comment(&mut self, cx: &mut Context) -> bool {
        let start = self.at;
        self.at += 1;
        if self.eat(b'/') {
            loop {
                self.at = memchr2(b'\n', b'\r', self.rest()).map_or(self.text.len(), |end| self.at + end);
                if self.is_finished() || !(self.continues_comments && self.skip_continued_break()) {
                    return true;
                }
            }
        } else if self.eat(b'*') {
            let opening = self.span_from(start);
            while let Some(offset) = memchr(b'*', self.rest()) {
                self.at += offset + 1;
                if self.eat(b'/') {
                    return true;
                }
            }
            self.at = self.text.len();
            cx.diagnostics.give_up(opening, "this comment has no closing `*/`".into());
            return true;
        }
        self.at = start;
        false
    }

    /// Steps past the closing quote, or else to the end of the line. Returns whether it found the quote.
    fn skip_quoted(&mut self, quote: u8) -> bool {
        let mut is_escaped = false;
        loop {
            let byte = self.peek();
            if matches!(byte, b'\n' | b'\r') || self.is_finished() {
                return false;
            }
            self.at += 1;
            if byte == quote && !is_escaped {
                return true;
            }
            is_escaped = byte == b'\\' && !is_escaped;
        }
    }

    #[inline(always)]
    fn token(&mut self, cx: &mut Context) -> Token {
        let start = self.at;
        self.is_spliced = false;
        let kind = self.scan(cx);
        let text = match kind {
            TokenKind::Name | TokenKind::Number | TokenKind::Quoted | TokenKind::Stray => {
                let text = &self.text[start..self.at];
                if self.is_spliced { intern_spliced(cx, text) } else { cx.symbols.intern(text) }
            }
            _ => Symbol::EMPTY,
        };
        let spacing = std::mem::replace(&mut self.spacing, Spacing::Joined);
        Token { kind, spacing, is_inert: false, text, span: self.span_from(start) }
    }

    #[inline(always)]
    fn scan(&mut self, cx: &Context) -> TokenKind {
        use BinaryOp::*;
        use TokenKind::{Compound, Operator};
        let Some(&first) = self.text.as_bytes().get(self.at) else { return TokenKind::End };
        self.at += 1;
        let op = match first {
            b'a'..=b'z' | b'A'..=b'Z' | b'_' => {
                self.eat_while(|byte| IS_WORD[usize::from(byte)]);
                return TokenKind::Name;
            }
            b'0'..=b'9' => return self.number(first, cx),
            b'.' if self.peek().is_ascii_digit() => return self.number(first, cx),
            b'.' if self.rest().starts_with(b"..") => {
                self.at += 2;
                return TokenKind::Ellipsis;
            }
            b'.' => return TokenKind::Dot,
            b'(' => return TokenKind::OpenParen,
            b')' => return TokenKind::CloseParen,
            b'[' => return TokenKind::OpenBracket,
            b']' => return TokenKind::CloseBracket,
            b'{' => return TokenKind::OpenBrace,
            b'}' => return TokenKind::CloseBrace,
            b',' => return TokenKind::Comma,
            b';' => return TokenKind::Semicolon,
            b'?' => return TokenKind::Question,
            b'~' => return TokenKind::Tilde,
            b':' => return if self.eat(b':') { TokenKind::Scope } else { TokenKind::Colon },
            b'#' => return if self.eat(b'#') { TokenKind::Paste } else { TokenKind::Hash },
            b'=' => return if self.eat(b'=') { Operator(Equal) } else { TokenKind::Assign },
            b'!' => return if self.eat(b'=') { Operator(NotEqual) } else { TokenKind::Not },
            b'+' if self.eat(b'+') => return TokenKind::Increment,
            b'-' if self.eat(b'-') => return TokenKind::Decrement,
            b'&' if self.eat(b'&') => return Operator(And),
            b'|' if self.eat(b'|') => return Operator(Or),
            b'^' if self.eat(b'^') => return Operator(Xor),
            b'<' if self.eat(b'<') => ShiftLeft,
            b'>' if self.eat(b'>') => ShiftRight,
            b'<' => return Operator(if self.eat(b'=') { LessEqual } else { Less }),
            b'>' => return Operator(if self.eat(b'=') { GreaterEqual } else { Greater }),
            b'+' => Add,
            b'-' => Subtract,
            b'*' => Multiply,
            b'/' => Divide,
            b'%' => Remainder,
            b'&' => BitAnd,
            b'|' => BitOr,
            b'^' => BitXor,
            _ => return self.quoted_or_stray(first),
        };
        if self.eat(b'=') { Compound(op) } else { Operator(op) }
    }

    #[cold]
    fn quoted_or_stray(&mut self, first: u8) -> TokenKind {
        let after_first = self.text.ceil_char_boundary(self.at);
        if matches!(first, b'"' | b'\'') && self.skip_quoted(first) {
            return TokenKind::Quoted;
        }
        self.at = after_first;
        TokenKind::Stray
    }

    /// Unlike C's, a number here stops before a swizzle, as in `1.0.xxx`, and before the sign in `0xE+1`.
    fn number(&mut self, first: u8, cx: &Context) -> TokenKind {
        self.eat_while(|byte| byte.is_ascii_digit());
        let is_swizzled = |next| matches!(next, b'x' | b'r') && cx.options.is_hlsl();
        if first != b'.' && self.peek() == b'.' && !is_swizzled(self.byte(self.at + 1)) {
            self.at += 1;
            self.eat_while(|byte| byte.is_ascii_digit());
            if self.rest().starts_with(b"#INF") {
                self.at += 1;
            }
        }
        if self.eat(b'e') || self.eat(b'E') {
            _ = self.eat(b'+') || self.eat(b'-');
        }
        self.eat_while(|byte| IS_WORD[usize::from(byte)]);
        TokenKind::Number
    }
}

#[cold]
fn intern_spliced(cx: &mut Context, text: &str) -> Symbol {
    cx.symbols.intern(&text.replace("\\\r\n", "").replace("\\\n", "").replace("\\\r", ""))
}
