//! Builds a macro's replacement from its definition and its arguments, with `#` and `##`.

use std::ops::Range;

use nanoshade_ir::limits;
use nanoshade_ir::token::{Token, TokenKind, quote};

use super::arguments::Argument;
use crate::preprocess::Preprocessor;
use crate::preprocess::define::{Macro, Piece};
use crate::preprocess::lexer::Lexer;

impl Preprocessor<'_> {
    /// Builds a macro's replacement on top of the work stack, from the arguments at `first`, and returns where it starts.
    #[inline(never)]
    pub(super) fn substitute(&mut self, definition: &Macro, name: Token, first: usize) -> Option<usize> {
        let moved = self.place_expansion(definition, name)?;
        let start = self.expander.work.len();
        // Where the left operand of a `##` would start.
        let mut left = start;
        for at in definition.pieces.clone() {
            let Piece { ref tokens, parameter, is_stringized, is_pasted, is_verbatim } =
                self.macros.pieces[at];
            let (tokens, right) = (&self.macros.tokens[tokens.clone()], self.expander.work.len());
            if let Some(parameter) = parameter {
                let Argument { written, expanded, .. } =
                    &self.expander.arguments[first + usize::from(parameter)];
                let argument = expanded.as_ref().filter(|_| !is_verbatim).unwrap_or(written).clone();
                if is_stringized {
                    self.stringize(argument, moved(&tokens[0]))?;
                } else {
                    let spacing = tokens[0].spacing;
                    self.spend(argument.len(), name)?;
                    self.expander.work.extend_from_within(argument);
                    self.expander.work.get_mut(right).into_iter().for_each(|first| first.spacing = spacing);
                }
            } else {
                self.expander.work.extend(tokens.iter().map(moved));
            }
            if !is_pasted {
                left = right;
            } else if left < right {
                let is_last = |parameter| Some(usize::from(parameter) + 1) == definition.arity;
                self.paste(right, definition.is_variadic && parameter.is_some_and(is_last))?;
            }
        }
        self.expander.work.get_mut(start).into_iter().for_each(|first| first.spacing = name.spacing);
        Some(start)
    }

    /// Adds the string that spells some tokens of the work stack, in the place of `like`.
    #[cold]
    fn stringize(&mut self, tokens: Range<usize>, like: Token) -> Option<()> {
        let text = self.as_written(&self.expander.work[tokens]);
        let text = if self.cx.options.follows_dxc() { quote(&text) } else { requote(&text) };
        let string = self.relex(&text, like, TokenKind::Quoted)?;
        self.expander.work.push(string);
        Some(())
    }

    /// Joins the token of the work stack at `right`, if there is one, to the one before it.
    fn paste(&mut self, right: usize, is_variadic_argument: bool) -> Option<()> {
        let (first, second) = (self.expander.work[right - 1], self.expander.work.get(right).copied());
        if is_variadic_argument && first.kind == TokenKind::Comma {
            // GNU's `, ## __VA_ARGS__` pastes nothing, but drops the comma before no arguments.
            self.expander.work.truncate(if second.is_some() { usize::MAX } else { right - 1 });
        } else if let Some(second) = second {
            let mut text = std::mem::take(&mut self.expander.pasted);
            text.clear();
            text.extend([self.spelling(first), self.spelling(second)]);
            self.expander.work[right - 1] = self.relex(&text, first, second.kind)?;
            self.expander.pasted = text;
            self.expander.work.remove(right);
        }
        Some(())
    }

    /// The one token that `text` spells, in the place of `like`. It ends with a token of the kind `last`.
    fn relex(&mut self, text: &str, like: Token, last: TokenKind) -> Option<Token> {
        self.expander.pasted_bytes += text.len();
        if self.expander.pasted_bytes > limits::PASTED_BYTES {
            let message = format!("`#` and `##` make more than the limit of {} bytes", limits::PASTED_BYTES);
            self.cx.diagnostics.give_up(like.span, message);
            return None;
        }
        if (like.kind, last) == (TokenKind::Name, TokenKind::Name) {
            return Some(Token { text: self.cx.symbols.intern(text), is_inert: false, ..like });
        } else if !text.starts_with("/*") {
            let mut lexer = Lexer::new(text.into(), 0);
            let token = lexer.next(self.cx);
            if lexer.is_finished() && token.kind != TokenKind::End {
                return Some(Token { spacing: like.spacing, span: like.span, ..token });
            }
        }
        self.error(like.span, format!("pasting makes `{text}`, which is not one token"));
        Some(like)
    }
}

/// The string literal for `text` as glslang makes it, where the strings in it lose their own quotes.
fn requote(text: &str) -> String {
    let mut is_escaped = false;
    let is_kept = |&character: &char| {
        let was_escaped = is_escaped;
        is_escaped = character == '\\' && !was_escaped;
        character != '"' || was_escaped
    };
    format!("\"{}\"", text.chars().filter(is_kept).collect::<String>())
}
