//! The preprocessor of both languages: C's, with GLSL's `#version` and `#extension`.
//!
//! ```text
//! #define SQUARE(x) ((x) * (x))
//! float a = SQUARE(b);               →    float a = ((b) * (b));
//! ```
//!
//! Tokens are pulled one at a time, from the expansions in progress or else from the innermost open file.
//! A directive takes effect when the reading reaches it.

mod builtin;
mod condition;
mod define;
mod directive;
mod expand;
mod include;
mod lexer;
mod literals;
mod version;

use std::fmt::Write;
use std::sync::Arc;

use condition::Conditional;
use define::Macros;
use nanoshade_ir::hir::Directive;
use nanoshade_ir::options::Macro as MacroOption;
use nanoshade_ir::token::{KeptLine, Spacing, Token, TokenKind, Tokens};
use nanoshade_ir::{Context, Includes, Options, Pass, Run, Source, SourceFile, Span, Symbol, limits};
use rustc_hash::FxHashMap;

pub use directive::stage_named;
use expand::{Expander, take_plain};
use include::{OpenFile, Reinclusion};
pub use version::glsl_version;

/// Source text to tokens.
pub const PREPROCESS: Pass =
    Pass::new("preprocess", "Obeys directives and expands macros.", Run::Preprocess(run));

const END: Token = Token::new(TokenKind::End, Symbol::EMPTY, Span::NONE);

struct Preprocessor<'a> {
    cx: &'a mut Context,
    includes: &'a dyn Includes,
    output: Tokens,
    /// The file being read.
    file: OpenFile,
    /// The files that wait for it to end, the main one first.
    includers: Vec<OpenFile>,
    include_count: u32,
    /// The files that need not be read a second time.
    seen_files: FxHashMap<Arc<str>, Reinclusion>,
    conditionals: Vec<Conditional>,
    macros: Macros,
    expander: Expander,
    /// Whether an extension allows `#include`.
    allows_include: bool,
    /// Whether an extension allows a file's name in `#line`.
    allows_named_lines: bool,
    /// Whether an extension allows macros whose names are reserved.
    allows_reserved_names: bool,
}

fn run(cx: &mut Context, Source { file, linked, includes }: Source) -> Tokens {
    let mut all = preprocess(cx, file, includes);
    for file in linked {
        let (next, start) = (preprocess(cx, file, includes), all.tokens.len() - 1);
        all.tokens.splice(start.., next.tokens);
        all.directives.push((start, Directive::NextFile { version: next.version }, Span::NONE));
        all.directives
            .extend(next.directives.into_iter().map(|(at, directive, span)| (start + at, directive, span)));
    }
    all
}

fn preprocess(cx: &mut Context, file: SourceFile, includes: &dyn Includes) -> Tokens {
    let expected_tokens = (file.text.len() / 3).min(1 << 16);
    let mut output = Tokens { tokens: Vec::with_capacity(expected_tokens + 1), ..Tokens::default() };
    let Some(file) = OpenFile::new(cx, file, Span::NONE, 0) else {
        output.tokens.push(END);
        return output;
    };
    let is_c_like = cx.options.is_hlsl() || cx.options.implicit_includes;
    let mut preprocessor = Preprocessor {
        cx,
        includes,
        output,
        file,
        includers: Vec::new(),
        include_count: 0,
        seen_files: FxHashMap::default(),
        conditionals: Vec::new(),
        macros: Macros::default(),
        expander: Expander::default(),
        allows_include: is_c_like,
        allows_named_lines: is_c_like,
        allows_reserved_names: false,
    };
    preprocessor.read_version();
    if let Some(preamble) = preamble(&preprocessor.cx.options) {
        preprocessor.enter(preamble, Span::NONE);
    }
    preprocessor.read_all();
    if preprocessor.cx.options.is_only_preprocessed && !preprocessor.cx.options.is_hlsl() {
        preprocessor.settle_literals();
    }
    preprocessor.output
}

/// The directives that the options stand for.
fn preamble(options: &Options) -> Option<SourceFile> {
    let mut text = String::new();
    for change in &options.macros {
        _ = match change {
            MacroOption::Define { name, value } => writeln!(text, "#define {name} {value}"),
            MacroOption::Undefine { name } => writeln!(text, "#undef {name}"),
        };
    }
    text += &options.preamble;
    (!text.is_empty()).then(|| SourceFile { name: "<command line>".into(), text: text.into() })
}

impl Preprocessor<'_> {
    fn read_all(&mut self) {
        loop {
            // Most tokens come straight from a file, and mean nothing to the preprocessor.
            let token = if self.expander.is_idle() {
                let is_plain = |token| self.macros.leave_alone(token);
                let token = self.file.lexer.read_while::<true>(self.cx, &mut self.output.tokens, is_plain);
                let token = self.obey_directives(token);
                self.expand_from(token)
            } else {
                take_plain(&mut self.expander.pending, &self.macros, &mut self.output.tokens);
                self.next_expanded()
            };
            self.output.tokens.push(token);
            if token.kind == TokenKind::End {
                return;
            }
        }
    }

    /// The first token from `token` on that is neither part of a directive nor the end of an included file.
    fn obey_directives(&mut self, mut token: Token) -> Token {
        loop {
            match token.kind {
                _ if self.cx.diagnostics.is_fatal() => return END,
                TokenKind::Hash if token.spacing == Spacing::Line => self.directive(token),
                TokenKind::End if self.leave_file() => {}
                _ => return token,
            }
            token = self.file.lexer.next(self.cx);
        }
    }

    /// The next token of the directive being read.
    fn next_in_line(&mut self) -> Token {
        self.file.lexer.next_in_line(self.cx)
    }

    fn spelling(&self, token: Token) -> &str {
        token.spelling(&self.cx.symbols)
    }

    /// Has preprocessed text repeat a directive here.
    fn keep_line(&mut self, text: String, span: Span) {
        self.keep(KeptLine::Directive(text), span);
    }

    fn keep(&mut self, line: KeptLine, span: Span) {
        self.output.kept_lines.push((self.output.tokens.len(), line, span));
    }

    #[cold]
    fn error(&mut self, span: Span, message: impl Into<String>) {
        report(self.cx, span, message.into());
    }

    #[cold]
    fn expected(&mut self, what: &str, found: Token) {
        let message = match found.kind {
            TokenKind::End => format!("expected {what} before the end of the line"),
            _ => format!("expected {what}, found `{}`", self.spelling(found)),
        };
        self.error(found.span, message);
    }
}

/// Reports a syntax error, unless there have been too many to go on.
#[cold]
pub(crate) fn report(cx: &mut Context, span: Span, message: String) {
    if cx.diagnostics.error_count() >= limits::SYNTAX_ERRORS {
        cx.diagnostics.give_up(span, format!("stopping after {} errors", limits::SYNTAX_ERRORS));
    } else if !cx.diagnostics.is_fatal() {
        cx.error(span, message);
    }
}
