//! What the preprocessor hands to the parsers.

use crate::hir::{Directive, GlslVersion};
use crate::{Span, Symbol};

/// The preprocessed source.
#[derive(Debug, Default)]
pub struct Tokens {
    /// The tokens.
    pub tokens: Vec<Token>,
    /// The version of GLSL source.
    pub version: GlslVersion,
    /// Each `#extension` and `#pragma`, with the number of tokens that precede it.
    pub directives: Vec<(usize, Directive, Span)>,
}

/// One token.
#[derive(Clone, Copy, Debug)]
pub struct Token {
    /// Its spelling.
    pub text: Symbol,
    /// Where it stands, and which macro expansion it came from.
    pub span: Span,
}
