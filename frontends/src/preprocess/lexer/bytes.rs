//! What a byte can start, and how far a run of bytes goes.

use nanoshade_ir::BinaryOp::*;
use nanoshade_ir::token::TokenKind::{self, *};
use wide::u8x16;

/// What a byte is, at the start of a token.
#[derive(Clone, Copy)]
pub enum Class {
    Blank,
    Break,
    /// A letter or an underscore, which starts a name, or a digit, which starts a number.
    Word(TokenKind),
    /// Punctuation that no byte can lengthen.
    Single(TokenKind),
    /// Punctuation that may go on, as `+` does in `+=`.
    Prefix(TokenKind),
    Other,
}

#[inline(always)]
pub fn class(byte: u8) -> Class {
    static CLASSES: [Class; 256] = {
        let (mut classes, mut byte) = ([Class::Other; 256], 0);
        while byte < 128 {
            classes[byte as usize] = classify(byte);
            byte += 1;
        }
        classes
    };
    CLASSES[usize::from(byte)]
}

const fn classify(byte: u8) -> Class {
    use Class::*;
    match byte {
        b' ' | b'\t' | 0x0b | 0x0c => Blank,
        b'\n' | b'\r' => Break,
        b'a'..=b'z' | b'A'..=b'Z' | b'_' => Word(Name),
        b'0'..=b'9' => Word(Number),
        b'(' => Single(OpenParen),
        b')' => Single(CloseParen),
        b'[' => Single(OpenBracket),
        b']' => Single(CloseBracket),
        b'{' => Single(OpenBrace),
        b'}' => Single(CloseBrace),
        b',' => Single(Comma),
        b';' => Single(Semicolon),
        b'?' => Single(Question),
        b'~' => Single(Tilde),
        b'.' => Prefix(Dot),
        b':' => Prefix(Colon),
        b'#' => Prefix(Hash),
        b'=' => Prefix(Assign),
        b'!' => Prefix(Not),
        b'<' => Prefix(Operator(Less)),
        b'>' => Prefix(Operator(Greater)),
        b'+' => Prefix(Operator(Add)),
        b'-' => Prefix(Operator(Subtract)),
        b'*' => Prefix(Operator(Multiply)),
        b'/' => Prefix(Operator(Divide)),
        b'%' => Prefix(Operator(Remainder)),
        b'&' => Prefix(Operator(BitAnd)),
        b'|' => Prefix(Operator(BitOr)),
        b'^' => Prefix(Operator(BitXor)),
        _ => Other,
    }
}

/// The punctuation that `first` makes with the byte after it.
pub fn lengthened(first: TokenKind, next: u8) -> Option<TokenKind> {
    Some(match (first, next) {
        (Colon, b':') => Scope,
        (Hash, b'#') => Paste,
        (Assign, b'=') => Operator(Equal),
        (Not, b'=') => Operator(NotEqual),
        (Operator(Add), b'+') => Increment,
        (Operator(Subtract), b'-') => Decrement,
        (Operator(BitAnd), b'&') => Operator(And),
        (Operator(BitOr), b'|') => Operator(Or),
        (Operator(BitXor), b'^') => Operator(Xor),
        (Operator(Less), b'<') => Operator(ShiftLeft),
        (Operator(Greater), b'>') => Operator(ShiftRight),
        (Operator(Less), b'=') => Operator(LessEqual),
        (Operator(Greater), b'=') => Operator(GreaterEqual),
        (Operator(op), b'=') if !op.is_comparison() && !op.is_logical() => Compound(op),
        _ => return None,
    })
}

/// Where the letters, digits and underscores from `at` end.
#[inline(always)]
pub fn end_of_word(text: &[u8], at: usize) -> usize {
    end_of_run(text, at, |bytes| {
        let lowercase = bytes | u8x16::splat(0x20);
        within(lowercase, b'a', b'z') | within(bytes, b'0', b'9') | bytes.simd_eq(u8x16::splat(b'_'))
    })
}

/// Where the spaces, tabs and line breaks from `at` end.
#[inline(always)]
pub fn end_of_space(text: &[u8], at: usize) -> usize {
    end_of_run(text, at, |bytes| within(bytes, b'\t', b'\r') | bytes.simd_eq(u8x16::splat(b' ')))
}

#[inline(always)]
fn within(bytes: u8x16, first: u8, last: u8) -> u8x16 {
    let offsets = bytes - u8x16::splat(first);
    offsets.min(u8x16::splat(last - first)).simd_eq(offsets)
}

/// Tests sixteen bytes at once. Most runs are shorter, so that no branch depends on their length.
#[inline(always)]
fn end_of_run(text: &[u8], mut at: usize, accepts: impl Fn(u8x16) -> u8x16) -> usize {
    loop {
        let rest = &text[at..];
        let bytes = rest.first_chunk().map_or_else(|| padded(rest), |&bytes| u8x16::from_array(bytes));
        let length = accepts(bytes).to_bitmask().trailing_ones() as usize;
        at += length;
        if length < size_of::<u8x16>() {
            return at;
        }
    }
}

#[cold]
fn padded(rest: &[u8]) -> u8x16 {
    u8x16::from_array(std::array::from_fn(|index| rest.get(index).copied().unwrap_or(0)))
}
