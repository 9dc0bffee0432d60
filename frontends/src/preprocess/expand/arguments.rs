//! The arguments of a macro's call.

use std::ops::Range;

use nanoshade_ir::limits;
use nanoshade_ir::token::{Spacing, Token, TokenKind};

use crate::preprocess::Preprocessor;
use crate::preprocess::define::{Macro, Piece};

/// Ranges of the work stack.
pub struct Argument {
    pub written: Range<usize>,
    pub expanded: Option<Range<usize>>,
    is_used: bool,
}

impl Argument {
    fn new(written: Range<usize>) -> Argument {
        Argument { written, expanded: None, is_used: false }
    }
}

impl Preprocessor<'_> {
    /// Reads the arguments of a call, and expands those that need it.
    #[inline(never)]
    pub(super) fn prepare_arguments(&mut self, definition: &Macro, arity: usize, name: Token) -> Option<()> {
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
    pub(super) fn read_arguments(&mut self, name: Token, most: usize) -> Option<()> {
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
}
