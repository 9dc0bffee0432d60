//! `#define` and `#undef`, and the table of macros.

use std::ops::Range;

use nanoshade_ir::hir::Profile;
use nanoshade_ir::token::{Spacing, Token, TokenKind};
use nanoshade_ir::{Span, Symbol};
use smallvec::SmallVec;

use super::Preprocessor;
use crate::sym;

/// Every macro that has been defined. One that is undefined stays, since a call may still be reading it.
#[derive(Default)]
pub struct Macros {
    /// For each symbol, one more than the index of its macro, or zero.
    by_name: Vec<u32>,
    pub all: Vec<Macro>,
    /// The replacement lists, run together.
    pub pieces: Vec<Piece>,
    pub tokens: Vec<Token>,
}

#[derive(Clone)]
pub struct Macro {
    /// Its name in the `#define`.
    pub name: Token,
    /// How many parameters it has, if it is function-like.
    pub arity: Option<usize>,
    pub is_variadic: bool,
    /// Its replacement list, in [`Macros::pieces`].
    pub pieces: Range<usize>,
    /// How many tokens that has.
    pub length: usize,
    pub body: Span,
    /// Whether its expansion is being rescanned.
    pub is_active: bool,
}

/// A part of a replacement list: a parameter, or a run of other tokens.
#[derive(Clone)]
pub struct Piece {
    /// In [`Macros::tokens`].
    pub tokens: Range<usize>,
    pub parameter: Option<u16>,
    /// Whether `#` precedes that parameter.
    pub is_stringized: bool,
    /// Whether `##` precedes it.
    pub is_pasted: bool,
    /// Whether its argument is taken as written, without being expanded first.
    pub is_verbatim: bool,
}

impl Macros {
    /// The index of the macro that the shader has defined under this name.
    #[inline]
    pub fn find(&self, name: Symbol) -> Option<usize> {
        self.by_name.get(name.index())?.checked_sub(1).map(|index| index as usize)
    }

    /// False for most names that are no macro.
    #[inline]
    pub fn may_define(&self, name: Symbol) -> bool {
        self.find(name).is_some() || sym::may_be_builtin_macro(name)
    }

    /// Whether `token` means nothing to the preprocessor, outside a directive.
    #[inline]
    pub fn leave_alone(&self, token: Token) -> bool {
        match token.kind {
            TokenKind::Name => !self.may_define(token.text),
            TokenKind::Hash | TokenKind::End => false,
            _ => true,
        }
    }

    fn are_alike(&self, a: &Macro, b: &Macro) -> bool {
        let tokens =
            |piece: &Piece| self.tokens[piece.tokens.clone()].iter().map(|it| (it.kind, it.text, it.spacing));
        let is_alike = |(a, b): (&Piece, &Piece)| {
            (a.parameter, a.is_stringized, a.is_pasted) == (b.parameter, b.is_stringized, b.is_pasted)
                && tokens(a).eq(tokens(b))
        };
        (a.arity, a.is_variadic, a.pieces.len()) == (b.arity, b.is_variadic, b.pieces.len())
            && self.pieces[a.pieces.clone()].iter().zip(&self.pieces[b.pieces.clone()]).all(is_alike)
    }
}

type Parameters = SmallVec<[Symbol; 8]>;

impl Preprocessor<'_> {
    pub(super) fn is_defined(&self, name: Symbol) -> bool {
        self.macros.find(name).is_some() || self.is_builtin(name)
    }

    pub(super) fn undefine(&mut self) {
        let Some(name) = self.macro_name() else { return };
        if let Some(slot) = self.macros.by_name.get_mut(name.text.index()) {
            *slot = 0;
        }
        self.finish_directive("undef");
    }

    pub(super) fn define(&mut self) {
        let Some(definition) = self.definition() else { return };
        let name = definition.name;
        if let Some(earlier) = self.macros.find(name.text).map(|index| &self.macros.all[index])
            && !self.macros.are_alike(earlier, &definition)
        {
            let message = format!("the macro `{}` is redefined differently", self.spelling(name));
            let earlier = earlier.name.span;
            let diagnostic = match self.cx.options.follows_dxc() {
                true => self.cx.warning("macro-redefined", name.span, message),
                false => self.cx.error(name.span, message),
            };
            diagnostic.label(earlier, "it was defined here");
        }
        self.macros.all.push(definition);
        if self.macros.by_name.len() <= name.text.index() {
            self.macros.by_name.resize(self.cx.symbols.count() + 1024, 0);
        }
        self.macros.by_name[name.text.index()] = self.macros.all.len() as u32;
    }

    /// Reads the name after `#define` or `#undef`. GLSL 4.60 §3.3 says which are reserved.
    fn macro_name(&mut self) -> Option<Token> {
        let name = self.next_in_line();
        if name.kind != TokenKind::Name {
            self.expected("a macro's name", name);
            return None;
        }
        let (text, version) = (self.spelling(name), self.output.version);
        let is_restricted = !self.cx.options.is_hlsl() && !self.allows_reserved_names;
        let is_predefined = matches!(name.text, sym::__LINE__ | sym::__FILE__ | sym::__VERSION__);
        let has_underscores = is_restricted && text.as_bytes().array_windows().any(|pair| pair == b"__");
        let is_strict = version.profile == Profile::Es
            && (is_predefined || version.number < 300 && !self.cx.options.relaxes_errors);
        if name.text == sym::defined
            || (is_restricted && text.starts_with("GL_"))
            || (has_underscores && is_strict)
        {
            self.error(name.span, format!("`{text}` is reserved, and cannot be defined or undefined"));
        } else if has_underscores {
            let message = format!("`{text}` is reserved, like every name with two underscores in a row");
            self.cx.warning("reserved-name", name.span, message);
        }
        Some(name)
    }

    fn definition(&mut self) -> Option<Macro> {
        let name = self.macro_name()?;
        let (mut parameters, mut arity, mut is_variadic) = (Parameters::new(), None, false);
        let mut token = self.next_in_line();
        if token.kind == TokenKind::OpenParen && token.spacing == Spacing::Joined {
            is_variadic = self.parameters(&mut parameters)?;
            arity = Some(parameters.len());
            token = self.next_in_line();
        }
        token.spacing = Spacing::Space;
        let (first, first_token, mut body) = (self.macros.pieces.len(), self.macros.tokens.len(), token.span);
        while token.kind != TokenKind::End {
            let (is_pasted, spacing) = (token.kind == TokenKind::Paste, token.spacing);
            if is_pasted {
                let paste = std::mem::replace(&mut token, self.next_in_line());
                if token.kind == TokenKind::End || self.macros.pieces.len() == first {
                    self.error(paste.span, "`##` needs a token on each side");
                    return None;
                }
            }
            let is_stringized =
                token.kind == TokenKind::Hash && (arity.is_some() || !self.cx.options.is_hlsl());
            if is_stringized {
                token = self.next_in_line();
            }
            let parameter = parameters.iter().position(|&name| name == token.text).map(|index| index as u16);
            if is_stringized && parameter.is_none() {
                self.expected("a parameter after `#`", token);
                return None;
            }
            // An operand of `#` or `##` is taken as written, but glslang expands the one, and FXC the others too.
            let pastes_verbatim = is_pasted && !self.follows_fxc();
            let is_verbatim = if is_stringized { self.cx.options.follows_dxc() } else { pastes_verbatim };
            let Macros { pieces, tokens, .. } = &mut self.macros;
            if let Some(previous) =
                pieces[first..].last_mut().filter(|it| pastes_verbatim && !it.is_stringized)
            {
                previous.is_verbatim = true;
            }
            let start = tokens.len();
            tokens.push(Token { spacing, ..token });
            let is_plain = |token: Token| match token.kind {
                TokenKind::Name => !parameters.contains(&token.text),
                kind => !matches!(kind, TokenKind::Hash | TokenKind::Paste | TokenKind::End),
            };
            token = match parameter {
                Some(_) => self.file.lexer.next_in_line(self.cx),
                None => self.file.lexer.read_while::<false>(self.cx, tokens, is_plain),
            };
            body.end = tokens[tokens.len() - 1].span.end;
            pieces.push(Piece {
                tokens: start..tokens.len(),
                parameter,
                is_stringized,
                is_pasted,
                is_verbatim,
            });
        }
        Some(Macro {
            name,
            arity,
            is_variadic,
            pieces: first..self.macros.pieces.len(),
            length: self.macros.tokens.len() - first_token,
            body,
            is_active: false,
        })
    }

    /// Reads a parameter list after its `(`, and returns whether it is variadic.
    fn parameters(&mut self, parameters: &mut Parameters) -> Option<bool> {
        loop {
            let mut token = self.next_in_line();
            match token.kind {
                TokenKind::CloseParen if parameters.is_empty() => return Some(false),
                TokenKind::Ellipsis => parameters.push(sym::__VA_ARGS__),
                TokenKind::Name
                    if !parameters.contains(&token.text) && parameters.len() < u16::MAX.into() =>
                {
                    parameters.push(token.text);
                    token = self.next_in_line();
                }
                _ => break self.expected("the name of a new parameter", token),
            }
            let is_variadic = token.kind == TokenKind::Ellipsis;
            if is_variadic {
                token = self.next_in_line();
            }
            match token.kind {
                TokenKind::CloseParen => return Some(is_variadic),
                TokenKind::Comma if !is_variadic => {}
                _ => break self.expected("`)` after the macro's parameters", token),
            }
        }
        None
    }
}
