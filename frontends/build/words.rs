//! Splits a row of a function table into words and punctuation.

use crate::table::Row;

const LONG_PUNCTUATION: [&str; 10] = ["...", "->", "=>", "<<", ">>", "<=", ">=", "==", "!=", "&&"];

/// The unread part of a row.
#[derive(Clone)]
pub struct Words<'a> {
    origin: &'a str,
    rest: &'a str,
}

impl<'a> Words<'a> {
    pub fn new(row: &'a Row) -> Self {
        Words { origin: &row.origin, rest: &row.text }
    }

    /// The next word, or the empty string at the end.
    pub fn peek(&self) -> &'a str {
        let rest = self.rest.trim_start();
        let is_number = rest.starts_with(|first: char| first.is_ascii_digit());
        let continues = |c: char| c.is_ascii_alphanumeric() || c == '_' || (is_number && c == '.');
        match rest.find(|c| !continues(c)).unwrap_or(rest.len()) {
            0 => LONG_PUNCTUATION
                .into_iter()
                .find(|long| rest.starts_with(long))
                .unwrap_or(&rest[..rest.len().min(1)]),
            length => &rest[..length],
        }
    }

    pub fn next(&mut self) -> &'a str {
        let word = self.peek();
        self.rest = &self.rest.trim_start()[word.len()..];
        word
    }

    pub fn eat(&mut self, word: &str) -> bool {
        self.peek() == word && !self.next().is_empty()
    }

    pub fn expect(&mut self, word: &str) {
        if self.peek() != word {
            self.fail(&format!("expected `{word}`"));
        }
        self.next();
    }

    pub fn fail(&self, message: &str) -> ! {
        panic!("{}: {message} at `{}`", self.origin, self.rest)
    }
}
