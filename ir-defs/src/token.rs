//! What the preprocessor hands to the parsers.

use crate::hir::{Directive, GlslVersion};
use crate::source::Location;
use crate::symbol::Symbols;
use crate::{BinaryOp, Context, Span, Symbol};

/// The preprocessed source.
#[derive(Debug, Default)]
pub struct Tokens {
    /// The tokens, the last of which is [`TokenKind::End`].
    pub tokens: Vec<Token>,
    /// The version of GLSL source.
    pub version: GlslVersion,
    /// Each `#extension` and `#pragma`, with the number of tokens that precede it.
    pub directives: Vec<(usize, Directive, Span)>,
    /// Likewise, each directive that preprocessed text has.
    pub kept_lines: Vec<(usize, KeptLine, Span)>,
}

/// A directive of preprocessed text.
#[derive(Debug)]
pub enum KeptLine {
    /// One of the source's.
    Directive(String),
    /// The `#line` at the start or the end of an included file. Lines are counted only if it is printed.
    FileChange {
        /// A place in the file that it names.
        anchor: Span,
        /// How far below that is the line that it names.
        below: i32,
    },
}

/// The string literal for `text`.
pub fn quote(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\""))
}

/// One token.
#[derive(Clone, Copy, Debug)]
pub struct Token {
    /// What it is.
    pub kind: TokenKind,
    /// What precedes it.
    pub spacing: Spacing,
    /// Whether it named a macro inside that macro's own expansion, and so is never expanded.
    pub is_inert: bool,
    /// Its spelling. Punctuation has none.
    pub text: Symbol,
    /// Where it stands, and which macro expansion it came from.
    pub span: Span,
}

/// What separates a token from the one before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Spacing {
    /// Nothing.
    Joined,
    /// Spaces or comments.
    Space,
    /// A line break.
    Line,
}

macro_rules! token_kinds {
    ($($name:ident $spelling:literal)*) => {
        /// What a [`Token`] is.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum TokenKind {
            /// An identifier or a keyword.
            Name,
            /// A digit and all that clings to it. The parser finds its value.
            Number,
            /// A string or a character in quotes.
            Quoted,
            /// A character that is no part of either language.
            Stray,
            /// The end of the input, or of a directive.
            End,
            /// A binary operator.
            Operator(BinaryOp),
            /// A binary operator and `=`.
            Compound(BinaryOp),
            $(#[doc = concat!("`", $spelling, "`")] $name,)*
        }

        impl TokenKind {
            /// How it is written, if it is punctuation.
            #[inline]
            pub fn spelling(self) -> &'static str {
                match self {
                    TokenKind::Operator(op) => op.spelling(),
                    TokenKind::Compound(op) => {
                        let spellings = ["*=", "/=", "%=", "+=", "-=", "<<=", ">>=", "&=", "^=", "|="];
                        spellings.into_iter().find(|text| text.starts_with(op.spelling())).unwrap_or("")
                    }
                    $(TokenKind::$name => $spelling,)*
                    _ => "",
                }
            }
        }
    };
}

token_kinds! {
    OpenParen "(" CloseParen ")" OpenBracket "[" CloseBracket "]" OpenBrace "{" CloseBrace "}"
    Comma "," Semicolon ";" Colon ":" Scope "::" Dot "." Ellipsis "..." Question "?" Assign "="
    Not "!" Tilde "~" Increment "++" Decrement "--" Hash "#" Paste "##"
}

impl Token {
    /// A token that follows a space.
    pub const fn new(kind: TokenKind, text: Symbol, span: Span) -> Token {
        Token { kind, spacing: Spacing::Space, is_inert: false, text, span }
    }

    /// How it is written.
    #[inline]
    pub fn spelling(self, symbols: &Symbols) -> &str {
        if self.text == Symbol::EMPTY { self.kind.spelling() } else { &symbols[self.text] }
    }

    /// Whether it could run into `next` and read as another token, were there no space between them.
    fn could_merge_with(self, next: Token) -> bool {
        use TokenKind::*;
        let class = |kind| match kind {
            Name | Number => Some(Name),
            Operator(_) | Compound(_) | Assign | Not | Increment | Decrement | Colon | Hash => Some(Assign),
            _ => None,
        };
        matches!((self.kind, next.kind), (Number, Dot) | (Dot, Number))
            || class(self.kind).is_some_and(|first| Some(first) == class(next.kind))
    }
}

impl Tokens {
    /// The preprocessed text, which compiles like the source. Tokens keep to their lines where they can.
    pub fn to_text(&self, cx: &Context) -> String {
        let mut printer =
            Printer { cx, text: String::with_capacity(5 * self.tokens.len()), file: None, line: 1 };
        let mut kept_lines = self.kept_lines.iter().peekable();
        let mut previous: Option<Token> = None;
        for (index, &token) in self.tokens.iter().enumerate() {
            while let Some((_, line, span)) = kept_lines.next_if(|kept| kept.0 <= index) {
                let line = match *line {
                    KeptLine::Directive(ref text) => text,
                    KeptLine::FileChange { anchor, below } => {
                        let Some(Location { file, line, .. }) = cx.sources.locate(anchor) else { continue };
                        &format!("#line {} {}", line.wrapping_add_signed(below), quote(file))
                    }
                };
                printer.start_line(*span);
                printer.text += line;
                printer.end_line();
                if line.starts_with("#line") {
                    printer.follow_renumbering(line);
                }
                previous = None;
            }
            match previous {
                _ if token.kind == TokenKind::End => printer.end_line(),
                Some(previous) if token.spacing != Spacing::Line => {
                    let were_apart = previous.span.end != token.span.start;
                    if token.spacing == Spacing::Space || (were_apart && previous.could_merge_with(token)) {
                        printer.text.push(' ');
                    }
                }
                _ => {
                    let indent = printer.start_line(token.span);
                    printer.text.extend(std::iter::repeat_n(' ', indent));
                }
            }
            printer.text += token.spelling(&cx.symbols);
            previous = Some(token);
        }
        printer.text
    }
}

struct Printer<'a> {
    cx: &'a Context,
    text: String,
    file: Option<&'a str>,
    /// The number of the line being written.
    line: u32,
}

impl Printer<'_> {
    /// A gap longer than this comes from a `#line`, and is not worth blank lines.
    const LONGEST_GAP: u32 = 10_000;

    fn end_line(&mut self) {
        if !self.text.is_empty() && !self.text.ends_with('\n') {
            self.text.push('\n');
            self.line = self.line.wrapping_add(1);
        }
    }

    /// Moves down to the line of `span`, and returns how far that is indented.
    fn start_line(&mut self, span: Span) -> usize {
        self.end_line();
        let Some(location) = self.cx.sources.locate(span) else { return 0 };
        let gap = location.line.wrapping_sub(self.line);
        if self.file.is_none_or(|file| file == location.file) && gap <= Self::LONGEST_GAP {
            self.text.extend(std::iter::repeat_n('\n', gap as usize));
        }
        (self.file, self.line) = (Some(location.file), location.line);
        location.column as usize - 1
    }

    fn follow_renumbering(&mut self, directive: &str) {
        self.file = None;
        self.line = directive.split(' ').nth(1).and_then(|line| line.parse().ok()).unwrap_or(self.line);
    }
}

const _: () = assert!(size_of::<Token>() == 16);
