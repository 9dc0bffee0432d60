//! Steps over what makes no tokens: space, comments, and the groups that a conditional leaves out.

use memchr::{memchr, memchr2, memchr2_iter, memchr3};
use nanoshade_ir::Context;
use nanoshade_ir::token::Spacing;

use super::Lexer;
use super::bytes::{Class, class, end_of_space};

impl Lexer {
    /// Moves past the next `#` that starts a line, without making tokens. Returns whether there is one.
    pub fn skip_to_directive(&mut self, cx: &mut Context) -> bool {
        // The lines before the next `#` or `/*` hold no directive, and open no comment that could hide one.
        let matters = |rest: &[u8]| matches!(rest, [b'#', ..] | [_, b'*' | b'\\', ..]);
        while let Some(offset) = memchr2_iter(b'#', b'/', self.rest()).find(|&at| matters(&self.rest()[at..]))
        {
            let lines = &self.rest()[..offset];
            let ends_line = |&at: &usize| {
                matches!(lines[at], b'\n' | b'\r') && !matches!(lines[..at], [.., b'\\'] | [.., b'\\', b'\r'])
            };
            self.at += (0..offset).rfind(ends_line).unwrap_or(0);
            self.skip_line(cx);
            self.skip_space::<true>(cx);
            if self.eat(b'#') {
                return true;
            }
        }
        self.at = self.text.len();
        false
    }

    /// Moves to the end of the line, without making tokens.
    pub fn skip_line(&mut self, cx: &mut Context) {
        if matches!(self.byte(self.at), b'\n' | b'\r') && !self.skip_continued_break() {
            return;
        }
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

    /// At a line break, steps over it if a backslash cancels it.
    fn skip_continued_break(&mut self) -> bool {
        let is_continued = self.byte(self.at.wrapping_sub(1)) == b'\\';
        if is_continued {
            self.at += self.line_break(self.at);
        }
        is_continued
    }

    #[inline]
    pub(super) fn skip_space<const PAST_LINES: bool>(&mut self, cx: &mut Context) {
        loop {
            let byte = self.byte(self.at);
            match class(byte) {
                Class::Blank => self.at += 1,
                Class::Break if PAST_LINES => {
                    (self.at, self.spacing) = (end_of_space(self.text.as_bytes(), self.at), Spacing::Line);
                }
                _ if byte == b'/' && self.skip_comment(cx) => {}
                _ if byte == b'\\' && self.line_break(self.at + 1) > 0 => {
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
    pub(super) fn skip_quoted(&mut self, quote: u8) -> bool {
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
}
