//! GLSL's numbers in preprocessed text. Unlike C, it has no looser kind of number for the preprocessor: one ends
//! where its literal does, and must fit its type (4.1.3).

use nanoshade_ir::Scalar;
use nanoshade_ir::hir::ExprKind;
use nanoshade_ir::token::{Token, TokenKind};

use super::Preprocessor;
use crate::parse::literal;

/// How many characters that cling to a literal are told apart from it.
const LONGEST_TAIL: usize = 64;

impl Preprocessor<'_> {
    pub(super) fn settle_literals(&mut self) {
        for index in 0..self.output.tokens.len() {
            let token @ Token { kind: TokenKind::Number, .. } = self.output.tokens[index] else { continue };
            let text = self.spelling(token);
            let ends = (1..=text.len()).rev().take(LONGEST_TAIL);
            let is_boundary = |&end: &usize| !text[end..].starts_with(|next: char| next.is_ascii_digit());
            match ends
                .filter(is_boundary)
                .find_map(|end| Some((end, literal::number(&text[..end], false).ok()?)))
            {
                Some((_, ExprKind::Int { value, scalar }))
                    if scalar.unwrap_or(Scalar::I32).truncate(value) != value =>
                {
                    self.error(token.span, format!("`{text}` is too big for its type"));
                }
                Some((end, _)) if end < text.len() => {
                    let text = self.cx.symbols.intern(&[&text[..end], &text[end..]].join(" "));
                    self.output.tokens[index].text = text;
                }
                Some(_) => {}
                None => self.error(token.span, format!("`{text}` is not a valid number")),
            }
        }
    }
}
