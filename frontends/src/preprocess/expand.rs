//! Macro expansion, by the rules of C11 §6.10.3.
//!
//! A macro's replacement goes onto a stack of pending tokens, and is rescanned from there. The macro is
//! *active* until the reading has gone past that replacement; its name, if met meanwhile, is inert for good.

use std::ops::Range;

use nanoshade_ir::source::Expansion;
use nanoshade_ir::token::{Spacing, Token, TokenKind, quote};
use nanoshade_ir::{Span, limits};
use smallvec::SmallVec;

use super::define::{Macro, Macros, Piece};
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
        let first = self.expander.arguments.len();
        let arguments = self.eat(TokenKind::OpenParen).and_then(|_| self.read_arguments(operator, 1));
        self.expander.arguments.truncate(first);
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

    /// Reads the arguments of a call, and expands those that need it.
    #[inline(never)]
    fn prepare_arguments(&mut self, definition: &Macro, arity: usize, name: Token) -> Option<()> {
        let (first, follows_dxc) = (self.expander.arguments.len(), self.cx.options.follows_dxc());
        self.read_arguments(name, if definition.is_variadic { arity } else { usize::MAX })?;
        let arguments = &mut self.expander.arguments;
        // The C++ that GLSL defers to leaves an empty argument undefined, and glslang takes a lone one as none.
        let takes_empty = arity > 0 && (definition.is_variadic || follows_dxc);
        if !takes_empty && matches!(&arguments[first..], [only] if only.written.is_empty()) {
            arguments.pop();
        } else if definition.is_variadic && arguments.len() + 1 == first + arity {
            arguments.push(Argument::new(0..0));
        }
        let given = arguments.len() - first;
        if given != arity {
            let (text, plural) = (self.spelling(name), if arity == 1 { "" } else { "s" });
            self.error(name.span, format!("the macro `{text}` takes {arity} argument{plural}, not {given}"));
            return None;
        }
        for at in definition.pieces.clone() {
            let Piece { parameter: Some(parameter), is_verbatim, .. } = self.macros.pieces[at] else {
                continue;
            };
            let index = first + usize::from(parameter);
            self.expander.arguments[index].is_used = true;
            if !is_verbatim && self.expander.arguments[index].expanded.is_none() {
                self.expand_argument(index, name)?;
            }
        }
        // Each argument is expanded (C++98, 16.3.1), so glslang finds the faults even in an unused one.
        for index in (first..first + arity).filter(|_| !follows_dxc) {
            if !self.expander.arguments[index].is_used {
                self.expand_argument(index, name)?;
            }
        }
        Some(())
    }

    /// Reads up to the `)` of a call. The argument numbered `most` takes all the commas that remain.
    fn read_arguments(&mut self, name: Token, most: usize) -> Option<()> {
        let (mut count, mut start, mut depth) = (1, self.expander.work.len(), 0usize);
        loop {
            let mut token = self.next_unexpanded();
            let is_last = token.kind == TokenKind::CloseParen;
            if depth == 0 && (is_last || (token.kind == TokenKind::Comma && count < most)) {
                let end = self.expander.work.len();
                self.spend(end - start, name)?;
                self.expander.arguments.push(Argument::new(start..end));
                if is_last {
                    return Some(());
                }
                (count, start) = (count + 1, end);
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

    /// Builds a macro's replacement on top of the work stack, from the arguments at `first`, and returns where it starts.
    #[inline(never)]
    fn substitute(&mut self, definition: &Macro, name: Token, first: usize) -> Option<usize> {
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

    #[inline]
    fn expand_argument(&mut self, index: usize, name: Token) -> Option<()> {
        let mut tokens = self.expander.arguments[index].written.clone();
        if self.expander.work[tokens.clone()].iter().any(|token| self.macros.may_define(token.text)) {
            if self.expander.depth == limits::NESTING {
                let message = format!("macro calls nest deeper than the limit of {}", limits::NESTING);
                self.cx.diagnostics.give_up(name.span, message);
                return None;
            }
            self.expander.depth += 1;
            tokens = self.expand_alone(tokens);
            self.expander.depth -= 1;
        }
        self.expander.arguments[index].expanded = Some(tokens);
        Some(())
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
