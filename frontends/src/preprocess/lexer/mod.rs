//! Text to tokens. A backslash at the end of a line joins it to the next, even inside a token.

mod bytes;
mod skip;

use std::mem;
use std::sync::Arc;

use memchr::memchr3;
use nanoshade_ir::token::{Spacing, Token, TokenKind};
use nanoshade_ir::{Context, Span, Symbol};

use self::bytes::{Class, class, end_of_space, end_of_word, lengthened};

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
    pub fn next(&mut self, cx: &mut Context) -> Token {
        self.read_simple::<true>(cx).unwrap_or_else(|| self.read_any::<true>(cx))
    }

    /// The next token of a directive, which ends with its line.
    pub fn next_in_line(&mut self, cx: &mut Context) -> Token {
        self.read_simple::<false>(cx).unwrap_or_else(|| self.read_any::<false>(cx))
    }

    /// Adds tokens to `output` for as long as they are `plain`, and returns the first that is not.
    #[inline(never)]
    pub fn read_while<const PAST_LINES: bool>(
        &mut self,
        cx: &mut Context,
        output: &mut Vec<Token>,
        plain: impl Fn(Token) -> bool,
    ) -> Token {
        loop {
            // The usual tokens have a loop of their own, so that they stay in registers.
            while let Some(token) = self.read_simple::<PAST_LINES>(cx) {
                if !plain(token) {
                    return token;
                }
                output.push(token);
            }
            match self.read_any::<PAST_LINES>(cx) {
                token if plain(token) => output.push(token),
                token => return token,
            }
        }
    }

    /// The next token, if its first byte and its end say all that there is to know. Otherwise only skips space.
    #[inline(always)]
    fn read_simple<const PAST_LINES: bool>(&mut self, cx: &mut Context) -> Option<Token> {
        let (text, mut start, mut spacing) = (&*self.text, self.at, self.spacing);
        let byte = |at: usize| text.as_bytes().get(at).copied().unwrap_or(0);
        let mut first = class(byte(start));
        while let Class::Blank = first {
            (start, spacing) = (start + 1, spacing.max(Spacing::Space));
            first = class(byte(start));
        }
        if let (Class::Break, true) = (first, PAST_LINES) {
            (start, spacing) = (end_of_space(text.as_bytes(), start), Spacing::Line);
            first = class(byte(start));
        }
        let found = if let Class::Word(kind) = first {
            let end = end_of_word(text.as_bytes(), start);
            let may_go_on = byte(end) == b'\\'
                || kind == TokenKind::Number && matches!(byte(end), b'.' | b'+' | b'-' | b'#');
            if may_go_on { None } else { Some((kind, end, cx.symbols.intern_part(text, start..end))) }
        } else if let Class::Single(kind) = first {
            Some((kind, start + 1, Symbol::EMPTY))
        } else if let Class::Prefix(kind) = first
            && let Class::Blank | Class::Word(TokenKind::Name) | Class::Single(_) = class(byte(start + 1))
        {
            Some((kind, start + 1, Symbol::EMPTY))
        } else {
            None
        };
        let Some((kind, end, text)) = found else {
            (self.at, self.spacing) = (start, spacing);
            return None;
        };
        (self.at, self.spacing) = (end, Spacing::Joined);
        Some(Token { kind, spacing, is_inert: false, text, span: self.span_from(start) })
    }

    #[inline(never)]
    fn read_any<const PAST_LINES: bool>(&mut self, cx: &mut Context) -> Token {
        self.skip_space::<PAST_LINES>(cx);
        let start = self.at;
        if let Class::Break = class(self.byte(start)) {
            return Token::new(TokenKind::End, Symbol::EMPTY, self.span_from(start));
        }
        self.is_spliced = false;
        let kind = self.scan(cx);
        let text = match kind {
            TokenKind::Name | TokenKind::Number | TokenKind::Quoted | TokenKind::Stray => {
                match self.is_spliced {
                    true => intern_spliced(cx, &self.text[start..self.at]),
                    false => cx.symbols.intern_part(&self.text, start..self.at),
                }
            }
            _ => Symbol::EMPTY,
        };
        let spacing = mem::replace(&mut self.spacing, Spacing::Joined);
        Token { kind, spacing, is_inert: false, text, span: self.span_from(start) }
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

    /// Where the file starts.
    pub fn first_span(&self) -> Span {
        Span { start: self.base, end: self.base }
    }

    /// Whether nothing at all is left.
    pub fn is_finished(&self) -> bool {
        self.at == self.text.len()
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

    fn eat_digits(&mut self) {
        while self.peek().is_ascii_digit() {
            self.at += 1;
        }
    }

    fn eat_word(&mut self) {
        while let Class::Word(_) = class(self.peek()) {
            self.at = end_of_word(self.text.as_bytes(), self.at);
        }
    }

    fn scan(&mut self, cx: &Context) -> TokenKind {
        let Some(&first) = self.text.as_bytes().get(self.at) else { return TokenKind::End };
        self.at += 1;
        match class(first) {
            Class::Word(TokenKind::Name) => {
                self.eat_word();
                TokenKind::Name
            }
            Class::Word(_) => self.number(first, cx),
            _ if first == b'.' && self.peek().is_ascii_digit() => self.number(first, cx),
            _ if first == b'.' && self.rest().starts_with(b"..") => {
                self.at += 2;
                TokenKind::Ellipsis
            }
            Class::Single(kind) => kind,
            Class::Prefix(mut kind) => {
                while let Some(longer) = lengthened(kind, self.peek()) {
                    (kind, self.at) = (longer, self.at + 1);
                }
                kind
            }
            _ => self.quoted_or_stray(first),
        }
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
        self.eat_digits();
        let is_swizzled = |next| matches!(next, b'x' | b'r') && cx.options.is_hlsl();
        if first != b'.' && self.peek() == b'.' && !is_swizzled(self.byte(self.at + 1)) {
            self.at += 1;
            self.eat_digits();
            if self.rest().starts_with(b"#INF") {
                self.at += 1;
            }
        }
        if self.eat(b'e') || self.eat(b'E') {
            _ = self.eat(b'+') || self.eat(b'-');
        }
        self.eat_word();
        TokenKind::Number
    }
}

#[cold]
fn intern_spliced(cx: &mut Context, text: &str) -> Symbol {
    cx.symbols.intern(&text.replace("\\\r\n", "").replace("\\\n", "").replace("\\\r", ""))
}
