//! Macro expansion, by the rules of C11 §6.10.3.
//!
//! A macro's replacement goes onto a stack of pending tokens, and is rescanned from there. The macro is
//! *active* until the reading has gone past that replacement; its name, if met meanwhile, is inert for good.

mod arguments;
mod operators;
mod substitute;

use std::ops::Range;

use nanoshade_ir::source::Expansion;
use nanoshade_ir::token::{Spacing, Token, TokenKind};
use nanoshade_ir::{Span, limits};
use smallvec::SmallVec;

use self::arguments::Argument;
use super::define::{Macro, Macros};
use super::{END, Preprocessor};
use crate::sym;

/// The expansions in progress.
#[derive(Default)]
pub struct Expander {
    /// Tokens to read before the file's, the next one last. An `End` fences off an argument or a directive.
    pub pending: Vec<Token>,
    /// Each active macro, with the height of `pending` below its replacement.
    active: Vec<(usize, usize)>,
    /// A stack of the arguments and replacements being built.
    work: Vec<Token>,
    /// The arguments of the calls being replaced, the innermost last.
    arguments: Vec<Argument>,
    /// The text of the token being pasted.
    pasted: String,
    /// How many arguments are being expanded, each inside the last.
    depth: u32,
    /// Whether `defined` is an operator.
    is_in_directive: bool,
    handled_tokens: usize,
    pasted_bytes: usize,
    /// The next value of `__COUNTER__`.
    pub counter: u32,
}

impl Expander {
    #[inline]
    pub fn is_idle(&self) -> bool {
        self.pending.is_empty() && self.active.is_empty()
    }
}

/// Takes the next `pending` tokens for as long as they expand to themselves, which is far quicker than one by one.
#[inline]
pub fn take_plain(pending: &mut Vec<Token>, macros: &Macros, output: &mut Vec<Token>) {
    let start = pending.iter().rposition(|&token| !macros.leave_alone(token)).map_or(0, |at| at + 1);
    output.extend(pending[start..].iter().rev());
    pending.truncate(start);
}

impl Preprocessor<'_> {
    /// Whether this is glslang's HLSL, whose macros work as FXC's do. Braces there also group an argument.
    pub(super) fn follows_fxc(&self) -> bool {
        self.cx.options.is_hlsl() && !self.cx.options.follows_dxc()
    }

    #[inline(always)]
    fn next_unexpanded(&mut self) -> Token {
        let Expander { pending, active, .. } = &mut self.expander;
        while let Some((index, _)) = active.pop_if(|&mut (_, height)| height >= pending.len()) {
            self.macros.all[index].is_active = false;
        }
        let Some(mut token) = pending.pop() else { return self.next_from_file() };
        token.is_inert |= self.macros.find(token.text).is_some_and(|index| self.macros.all[index].is_active);
        token
    }

    fn next_from_file(&mut self) -> Token {
        let token = self.file.lexer.next(self.cx);
        self.obey_directives(token)
    }

    pub(super) fn next_expanded(&mut self) -> Token {
        let token = self.next_unexpanded();
        self.expand_from(token)
    }

    /// The first token that is left once `token`, and whatever takes its place, has been expanded.
    pub(super) fn expand_from(&mut self, mut token: Token) -> Token {
        while token.kind == TokenKind::Name && !token.is_inert {
            match (self.macros.find(token.text), token.text) {
                _ if self.cx.diagnostics.is_fatal() => return END,
                (Some(index), _) if self.replace(index, token) => {}
                (Some(_), _) => break,
                (None, sym::defined) if self.expander.is_in_directive => return self.defined(token),
                (None, sym::__has_include) if self.expander.is_in_directive => {
                    return self.has_include(token);
                }
                (None, sym::__has_feature) if self.cx.options.follows_dxc() => {
                    return self.has_feature(token);
                }
                (None, sym::_Pragma) if self.cx.options.is_hlsl() => self.pragma_operator(token),
                (None, name) if sym::may_be_builtin_macro(name) => {
                    return self.expand_builtin(token).unwrap_or(token);
                }
                (None, _) => break,
            }
            let spacing = token.spacing;
            token = self.next_unexpanded();
            token.spacing = token.spacing.max(spacing);
        }
        token
    }

    /// The rest of a directive after expansion, up to and with its `End`.
    pub(super) fn expand_line(&mut self) -> SmallVec<[Token; 16]> {
        let start = self.expander.work.len();
        let end = loop {
            match self.next_in_line() {
                end @ Token { kind: TokenKind::End, .. } => break end,
                token => self.expander.work.push(token),
            }
        };
        self.expander.is_in_directive = true;
        let expanded = self.expand_alone(start..self.expander.work.len());
        self.expander.is_in_directive = false;
        let tokens = self.expander.work[expanded].iter().copied().chain([end]).collect();
        self.expander.work.truncate(start);
        tokens
    }

    /// Expands some tokens of the work stack as if nothing followed them, onto its top.
    fn expand_alone(&mut self, tokens: Range<usize>) -> Range<usize> {
        let Expander { pending, work, .. } = &mut self.expander;
        let start = work.len();
        pending.push(END);
        pending.extend(work[tokens].iter().rev());
        loop {
            if !self.expander.is_in_directive {
                take_plain(&mut self.expander.pending, &self.macros, &mut self.expander.work);
            }
            match self.next_expanded() {
                Token { kind: TokenKind::End, .. } => return start..self.expander.work.len(),
                token => self.expander.work.push(token),
            }
        }
    }

    /// Takes the next token if it is of this kind.
    fn eat(&mut self, kind: TokenKind) -> Option<Token> {
        let token = self.next_unexpanded();
        if token.kind != kind {
            self.expander.pending.push(token);
        }
        (token.kind == kind).then_some(token)
    }

    /// Replaces a use of a macro. Returns false if `name` is not one, for want of a `(`.
    fn replace(&mut self, index: usize, name: Token) -> bool {
        let definition = self.macros.all[index].clone();
        if definition.arity.is_none() && definition.pieces.len() == 1 {
            self.replace_by_run(index, &definition, name);
            return true;
        } else if definition.arity.is_some() && self.eat(TokenKind::OpenParen).is_none() {
            return false;
        }
        let (start, first) = (self.expander.work.len(), self.expander.arguments.len());
        if definition.arity.is_none_or(|arity| self.prepare_arguments(&definition, arity, name).is_some())
            && let Some(replacement) = self.substitute(&definition, name, first)
        {
            self.activate(index);
            self.expander.pending.extend(self.expander.work[replacement..].iter().rev());
        }
        self.expander.work.truncate(start);
        self.expander.arguments.truncate(first);
        true
    }

    /// The usual macro has neither parameters nor `##`, and its tokens need no building.
    #[inline]
    fn replace_by_run(&mut self, index: usize, definition: &Macro, name: Token) {
        let Some(moved) = self.place_expansion(definition, name) else { return };
        self.activate(index);
        let run = &self.macros.tokens[self.macros.pieces[definition.pieces.start].tokens.clone()];
        self.expander.pending.extend(run.iter().rev().map(moved));
        self.expander.pending.last_mut().into_iter().for_each(|first| first.spacing = name.spacing);
    }

    #[inline]
    fn activate(&mut self, index: usize) {
        self.expander.active.push((index, self.expander.pending.len()));
        self.macros.all[index].is_active = true;
    }

    /// Gives an expansion its addresses, and returns what moves a token of the macro there.
    #[inline]
    fn place_expansion(
        &mut self,
        definition: &Macro,
        name: Token,
    ) -> Option<impl Fn(&Token) -> Token + Copy + use<>> {
        let expansion = Expansion { name: name.text, body: definition.body, call: name.span };
        let base = self.cx.sources.add_expansion(expansion);
        self.spend(if base.is_some() { definition.length + 1 } else { usize::MAX }, name)?;
        let shift = base? - definition.body.start;
        Some(move |token: &Token| Token {
            span: Span { start: token.span.start + shift, end: token.span.end + shift },
            ..*token
        })
    }

    #[inline]
    fn spend(&mut self, tokens: usize, name: Token) -> Option<()> {
        self.expander.handled_tokens = self.expander.handled_tokens.saturating_add(tokens);
        if self.expander.handled_tokens > limits::EXPANDED_TOKENS {
            self.give_up_expanding(name);
        }
        (!self.cx.diagnostics.is_fatal()).then_some(())
    }

    #[cold]
    fn give_up_expanding(&mut self, name: Token) {
        let message = format!("macros expand to more than the limit of {} tokens", limits::EXPANDED_TOKENS);
        self.cx.diagnostics.give_up(name.span, message);
    }

    /// The tokens' text, with one space wherever they had any.
    pub(super) fn as_written(&self, tokens: &[Token]) -> String {
        let mut text = String::new();
        for &token in tokens {
            if token.spacing != Spacing::Joined && !text.is_empty() {
                text.push(' ');
            }
            text += self.spelling(token);
        }
        text
    }
}
