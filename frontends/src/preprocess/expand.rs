//! Macro expansion, by the rules of C11 §6.10.3.
//!
//! A macro's replacement goes onto a stack of pending tokens, and is rescanned from there. The macro is
//! *active* until the reading has gone past that replacement; its name, if met meanwhile, is inert for good.

use std::ops::Range;

use nanoshade_ir::source::Expansion;
use nanoshade_ir::token::{Spacing, Token, TokenKind};
use nanoshade_ir::{Span, limits};
use smallvec::SmallVec;

use super::define::{Macro, Macros};
use super::lexer::Lexer;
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
pub fn take_plain<'a>(pending: &'a mut Vec<Token>, macros: &Macros) -> impl Iterator<Item = Token> + use<'a> {
    let start = pending.iter().rposition(|&token| !macros.leave_alone(token)).map_or(0, |at| at + 1);
    pending.drain(start..).rev()
}

/// Ranges of [`Expander::work`].
struct Argument {
    written: Range<usize>,
    expanded: Option<Range<usize>>,
    is_used: bool,
}

impl Argument {
    fn new(written: Range<usize>) -> Argument {
        Argument { written, expanded: None, is_used: false }
    }
}

type Arguments = SmallVec<[Argument; 4]>;

/// The string literal for `text`.
pub fn quote(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\""))
}

/// Likewise as glslang makes it, where the strings in `text` lose their own quotes.
fn requote(text: &str) -> String {
    let mut is_escaped = false;
    let is_kept = |&character: &char| {
        let was_escaped = is_escaped;
        is_escaped = character == '\\' && !was_escaped;
        character != '"' || was_escaped
    };
    format!("\"{}\"", text.chars().filter(is_kept).collect::<String>())
}

impl Preprocessor<'_> {
    /// Whether this is glslang's HLSL, whose macros work as FXC's do. Braces there also group an argument.
    fn follows_fxc(&self) -> bool {
        self.cx.options.is_hlsl() && !self.cx.options.follows_dxc()
    }

    fn next_unexpanded(&mut self) -> Token {
        let expander = &mut self.expander;
        while let Some((index, _)) =
            expander.active.pop_if(|&mut (_, height)| height >= expander.pending.len())
        {
            self.macros.all[index].is_active = false;
        }
        let Some(mut token) = expander.pending.pop() else {
            let token = self.file.lexer.next(self.cx);
            return self.obey_directives(token);
        };
        token.is_inert |= self.macros.find(token.text).is_some_and(|index| self.macros.all[index].is_active);
        token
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
                self.expander.work.extend(take_plain(&mut self.expander.pending, &self.macros));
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

    fn truth(&mut self, holds: bool, token: Token) -> Token {
        Token {
            kind: TokenKind::Number,
            text: self.cx.symbols.intern(if holds { "1" } else { "0" }),
            ..token
        }
    }

    fn defined(&mut self, operator: Token) -> Token {
        let has_parentheses = self.eat(TokenKind::OpenParen).is_some();
        let name = self.eat(TokenKind::Name);
        if name.is_none() || (has_parentheses && self.eat(TokenKind::CloseParen).is_none()) {
            self.error(operator.span, "`defined` takes one name, alone or in parentheses");
        }
        self.truth(name.is_some_and(|name| self.is_defined(name.text)), operator)
    }

    /// The text between the parentheses after an operator.
    fn operand_text(&mut self, operator: Token) -> Option<String> {
        let start = self.expander.work.len();
        let arguments = self.eat(TokenKind::OpenParen).and_then(|_| self.arguments(operator, 1));
        let text = self.as_written(&self.expander.work[start..]);
        self.expander.work.truncate(start);
        let is_delimited = matches!(text.as_bytes(), [b'"', .., b'"'] | [b'<', .., b'>']);
        if arguments.is_none() || !is_delimited {
            self.error(operator.span, format!("`{}` takes a string in parentheses", self.spelling(operator)));
            return None;
        }
        Some(text)
    }

    fn has_include(&mut self, operator: Token) -> Token {
        let exists = self.operand_text(operator).is_some_and(|header| self.resolve(&header).is_ok());
        self.truth(exists, operator)
    }

    fn pragma_operator(&mut self, operator: Token) {
        let Some(text) = self.operand_text(operator) else { return };
        let mut lexer = Lexer::new(text[1..text.len() - 1].replace("\\\"", "\"").into(), 0);
        let tokens = std::iter::repeat_with(|| Token { span: operator.span, ..lexer.next(self.cx) });
        let tokens: Vec<_> = tokens.take_while(|token| token.kind != TokenKind::End).collect();
        self.obey_pragma(&tokens, operator.span);
    }

    /// Replaces a use of a macro. Returns false if `name` is not one, for want of a `(`.
    fn replace(&mut self, index: usize, name: Token) -> bool {
        let definition = self.macros.all[index].clone();
        if definition.arity.is_some() && self.eat(TokenKind::OpenParen).is_none() {
            return false;
        }
        let start = self.expander.work.len();
        if let Some(mut arguments) = self.arguments_of(&definition, name)
            && let Some(replacement) = self.substitute(&definition, name, &mut arguments)
        {
            let Expander { pending, work, active, .. } = &mut self.expander;
            active.push((index, pending.len()));
            pending.extend(work[replacement..].iter().rev());
            self.macros.all[index].is_active = true;
        }
        self.expander.work.truncate(start);
        true
    }

    fn arguments_of(&mut self, definition: &Macro, name: Token) -> Option<Arguments> {
        let Some(arity) = definition.arity else { return Some(Arguments::new()) };
        let mut arguments = self.arguments(name, if definition.is_variadic { arity } else { usize::MAX })?;
        // The C++ that GLSL defers to leaves an empty argument undefined, and glslang takes a lone one as none.
        let takes_empty = arity > 0 && (definition.is_variadic || self.cx.options.follows_dxc());
        if !takes_empty && arguments.len() == 1 && arguments[0].written.is_empty() {
            arguments.clear();
        } else if definition.is_variadic && arguments.len() + 1 == arity {
            arguments.push(Argument::new(0..0));
        }
        if arguments.len() != arity {
            let (text, given) = (self.spelling(name), arguments.len());
            let plural = if arity == 1 { "" } else { "s" };
            self.error(name.span, format!("the macro `{text}` takes {arity} argument{plural}, not {given}"));
            return None;
        }
        Some(arguments)
    }

    /// Reads up to the `)` of a call. The argument numbered `most` takes all the commas that remain.
    fn arguments(&mut self, name: Token, most: usize) -> Option<Arguments> {
        let (mut arguments, mut start, mut depth) = (Arguments::new(), self.expander.work.len(), 0usize);
        loop {
            let mut token = self.next_unexpanded();
            let is_last = token.kind == TokenKind::CloseParen;
            if depth == 0 && (is_last || (token.kind == TokenKind::Comma && arguments.len() + 1 < most)) {
                let end = self.expander.work.len();
                self.spend(end - start, name)?;
                arguments.push(Argument::new(std::mem::replace(&mut start, end)..end));
                if is_last {
                    return Some(arguments);
                }
                continue;
            }
            match token.kind {
                TokenKind::OpenParen => depth += 1,
                TokenKind::CloseParen => depth -= 1,
                TokenKind::OpenBrace if self.follows_fxc() => depth += 1,
                TokenKind::CloseBrace if self.follows_fxc() => depth = depth.saturating_sub(1),
                TokenKind::Hash | TokenKind::Paste if !self.cx.options.follows_dxc() => {
                    self.error(
                        token.span,
                        format!("`{}` cannot be in a macro's argument", token.kind.spelling()),
                    );
                }
                TokenKind::End => {
                    self.expander.pending.push(token);
                    self.error(
                        name.span,
                        format!("this call of `{}` has no closing `)`", self.spelling(name)),
                    );
                    return None;
                }
                _ => {}
            }
            token.spacing = token.spacing.min(Spacing::Space);
            self.expander.work.push(token);
        }
    }

    /// Builds a macro's replacement on top of the work stack, and returns where it starts.
    fn substitute(&mut self, definition: &Macro, name: Token, arguments: &mut [Argument]) -> Option<usize> {
        // An operand of `#` or `##` is taken as written, but glslang expands the one, and FXC the others too.
        let (follows_dxc, pastes_as_written) = (self.cx.options.follows_dxc(), !self.follows_fxc());
        let is_operand = |this: &Self, at: usize| {
            let parts = &this.macros.parts[at..definition.parts.end];
            if parts[0].is_stringized {
                follows_dxc
            } else {
                pastes_as_written && parts.iter().take(2).any(|part| part.is_pasted)
            }
        };
        for at in definition.parts.clone() {
            if let Some(argument) = self.macros.parts[at].parameter.map(|it| &mut arguments[usize::from(it)])
            {
                argument.is_used = true;
                if argument.expanded.is_none() && !is_operand(self, at) {
                    argument.expanded = Some(self.expand_argument(argument.written.clone(), name)?);
                }
            }
        }
        // Each argument is expanded (C++98, 16.3.1), so glslang finds the faults even in an unused one.
        for argument in arguments.iter().filter(|argument| !argument.is_used && !follows_dxc) {
            self.expand_argument(argument.written.clone(), name)?;
        }

        let expansion = Expansion { name: name.text, body: definition.body, call: name.span };
        let base = self.cx.sources.add_expansion(expansion);
        self.spend(if base.is_some() { definition.parts.len() + 1 } else { usize::MAX }, name)?;
        let shift = base? - definition.body.start;
        let start = self.expander.work.len();
        // Where the left operand of a `##` would start.
        let mut left = start;
        for at in definition.parts.clone() {
            let part = self.macros.parts[at];
            let span = Span { start: part.token.span.start + shift, end: part.token.span.end + shift };
            let right = self.expander.work.len();
            match part.parameter.map(|index| &arguments[usize::from(index)]) {
                None => self.expander.work.push(Token { span, ..part.token }),
                Some(argument) if part.is_stringized => {
                    let tokens =
                        argument.expanded.as_ref().filter(|_| !follows_dxc).unwrap_or(&argument.written);
                    let text = self.as_written(&self.expander.work[tokens.clone()]);
                    let text = if follows_dxc { quote(&text) } else { requote(&text) };
                    let string = self.relex(&text, Token { span, ..part.token })?;
                    self.expander.work.push(string);
                }
                Some(Argument { written, expanded, .. }) => {
                    let tokens = expanded.as_ref().filter(|_| !is_operand(self, at)).unwrap_or(written);
                    self.spend(tokens.len(), name)?;
                    self.expander.work.extend_from_within(tokens.clone());
                    if let Some(first) = self.expander.work.get_mut(right) {
                        first.spacing = part.token.spacing;
                    }
                }
            }
            if !part.is_pasted {
                left = right;
            } else if left < right {
                let is_rest = definition.is_variadic && part.parameter == Some(arguments.len() as u16 - 1);
                self.paste(right, is_rest)?;
            }
        }
        if let Some(first) = self.expander.work.get_mut(start) {
            first.spacing = name.spacing;
        }
        Some(start)
    }

    fn expand_argument(&mut self, tokens: Range<usize>, name: Token) -> Option<Range<usize>> {
        if !self.expander.work[tokens.clone()].iter().any(|token| self.macros.may_define(token.text)) {
            return Some(tokens);
        }
        if self.expander.depth == limits::NESTING {
            let message = format!("macro calls nest deeper than the limit of {}", limits::NESTING);
            self.cx.diagnostics.give_up(name.span, message);
            return None;
        }
        self.expander.depth += 1;
        let expanded = self.expand_alone(tokens);
        self.expander.depth -= 1;
        Some(expanded)
    }

    /// Joins the token of the work stack at `right`, if there is one, to the one before it.
    fn paste(&mut self, right: usize, is_variadic_argument: bool) -> Option<()> {
        let (first, second) = (self.expander.work[right - 1], self.expander.work.get(right).copied());
        if is_variadic_argument && first.kind == TokenKind::Comma {
            // GNU's `, ## __VA_ARGS__` pastes nothing, but drops the comma before no arguments.
            self.expander.work.truncate(if second.is_some() { usize::MAX } else { right - 1 });
        } else if let Some(second) = second {
            let text = [self.spelling(first), self.spelling(second)].concat();
            self.expander.work[right - 1] = self.relex(&text, first)?;
            self.expander.work.remove(right);
        }
        Some(())
    }

    /// The one token that `text` spells, in the place of `like`.
    fn relex(&mut self, text: &str, like: Token) -> Option<Token> {
        self.expander.pasted_bytes += text.len();
        if self.expander.pasted_bytes > limits::PASTED_BYTES {
            let message = format!("`#` and `##` make more than the limit of {} bytes", limits::PASTED_BYTES);
            self.cx.diagnostics.give_up(like.span, message);
            return None;
        }
        if !text.starts_with("/*") {
            let mut lexer = Lexer::new(text.into(), 0);
            let token = lexer.next(self.cx);
            if lexer.is_finished() && token.kind != TokenKind::End {
                return Some(Token { spacing: like.spacing, span: like.span, ..token });
            }
        }
        self.error(like.span, format!("pasting makes `{text}`, which is not one token"));
        Some(like)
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
