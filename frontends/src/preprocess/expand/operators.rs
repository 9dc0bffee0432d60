//! The operators that look like macros: `defined`, `__has_include`, `__has_feature` and `_Pragma`.

use nanoshade_ir::token::{Token, TokenKind};

use crate::preprocess::Preprocessor;
use crate::preprocess::lexer::Lexer;

impl Preprocessor<'_> {
    pub(super) fn defined(&mut self, operator: Token) -> Token {
        let has_parentheses = self.eat(TokenKind::OpenParen).is_some();
        let name = self.eat(TokenKind::Name);
        if name.is_none() || (has_parentheses && self.eat(TokenKind::CloseParen).is_none()) {
            self.error(operator.span, "`defined` takes one name, alone or in parentheses");
        }
        self.truth(name.is_some_and(|name| self.is_defined(name.text)), operator)
    }

    pub(super) fn has_include(&mut self, operator: Token) -> Token {
        let exists = self.operand_text(operator).is_some_and(|header| self.resolve(&header).is_ok());
        self.truth(exists, operator)
    }

    /// DXC's documentation names one feature.
    pub(super) fn has_feature(&mut self, operator: Token) -> Token {
        let name = self.eat(TokenKind::OpenParen).and_then(|_| self.eat(TokenKind::Name));
        if name.and_then(|_| self.eat(TokenKind::CloseParen)).is_none() {
            self.error(operator.span, "`__has_feature` takes one name in parentheses");
        }
        self.truth(name.is_some_and(|name| self.spelling(name) == "hlsl_vk_buffer_pointer"), operator)
    }

    pub(super) fn pragma_operator(&mut self, operator: Token) {
        let Some(text) = self.operand_text(operator) else { return };
        let mut lexer = Lexer::new(text[1..text.len() - 1].replace("\\\"", "\"").into(), 0);
        let tokens = std::iter::repeat_with(|| Token { span: operator.span, ..lexer.next(self.cx) });
        let tokens: Vec<_> = tokens.take_while(|token| token.kind != TokenKind::End).collect();
        self.obey_pragma(&tokens, operator.span);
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

    fn truth(&mut self, holds: bool, token: Token) -> Token {
        Token {
            kind: TokenKind::Number,
            text: self.cx.symbols.intern(if holds { "1" } else { "0" }),
            ..token
        }
    }
}
