//! `#include`, and knowing when a file need not be read again.

use std::sync::Arc;

use nanoshade_ir::token::{KeptLine, Token, TokenKind};
use nanoshade_ir::{Context, SourceFile, Span, Symbol, limits};

use super::Preprocessor;
use super::lexer::Lexer;

/// A file that is being read.
pub struct OpenFile {
    pub lexer: Lexer,
    pub name: Arc<str>,
    /// The `#include` that opened it.
    included_from: Span,
    /// How many conditionals were open then.
    pub outer_conditionals: usize,
    pub guard: Guard,
    /// GLSL's source string number, if a `#line` gave one.
    pub string_number: Option<i64>,
}

/// How far a file has kept to the pattern of one `#ifndef` around everything.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Guard {
    /// No directive has been read, and there were this many tokens of output when the file was opened.
    Start(usize),
    Inside(Symbol),
    /// Past the `#endif`, at which there were this many tokens of output.
    After(Symbol, usize),
    None,
}

/// When to read a file again.
#[derive(Clone, Copy)]
pub enum Reinclusion {
    Never,
    UnlessDefined(Symbol),
}

impl OpenFile {
    pub fn new(cx: &mut Context, file: SourceFile, included_from: Span, outer: usize) -> Option<OpenFile> {
        let Some(base) = cx.sources.add_file(file.name.clone(), file.text.clone(), included_from) else {
            cx.diagnostics.give_up(included_from, "the source is larger than the limit of 4 GiB".into());
            return None;
        };
        cx.symbols.reserve_for(file.text.len());
        Some(OpenFile {
            lexer: Lexer::new(file.text, base),
            name: file.name,
            included_from,
            outer_conditionals: outer,
            guard: Guard::None,
            string_number: None,
        })
    }
}

impl Preprocessor<'_> {
    pub(super) fn include(&mut self, directive: Token) {
        if !self.allows_include {
            self.error(directive.span, "`#include` needs `#extension GL_GOOGLE_include_directive : require`");
        }
        let Some((header, span)) = self.header_name() else { return };
        let file = match self.resolve(&header) {
            Ok(file) => file,
            Err(reason) => {
                let path = &header[1..header.len() - 1];
                return self.cx.diagnostics.give_up(span, format!("cannot include `{path}`: {reason}"));
            }
        };
        match self.seen_files.get(&file.name) {
            Some(Reinclusion::Never) => return,
            Some(&Reinclusion::UnlessDefined(guard)) if self.is_defined(guard) => return,
            _ => {}
        }
        self.include_count += 1;
        let excess = if self.includers.len() >= limits::INCLUDE_DEPTH {
            format!("includes nest deeper than the limit of {}", limits::INCLUDE_DEPTH)
        } else if self.include_count > limits::INCLUDES {
            format!("there are more includes than the limit of {}", limits::INCLUDES)
        } else {
            self.enter(file, span);
            return self.keep_file_change(self.file.lexer.first_span(), 0, span);
        };
        self.cx.diagnostics.give_up(span, excess);
    }

    /// Finds the file that a path in quotes or angle brackets means.
    pub(super) fn resolve(&self, header: &str) -> Result<SourceFile, String> {
        self.includes.resolve(&header[1..header.len() - 1], &self.file.name, header.starts_with('<'))
    }

    /// Reads the rest of an `#include`: a path with its delimiters, or macros that expand to one.
    fn header_name(&mut self) -> Option<(String, Span)> {
        if let Some(header) = self.file.lexer.header_name(self.cx) {
            self.finish_directive("include");
            return Some(header);
        }
        let tokens = self.expand_line();
        let header: String = tokens.iter().map(|&token| self.spelling(token)).collect();
        let is_quoted = tokens.len() == 2 && tokens[0].kind == TokenKind::Quoted;
        if is_quoted || (header.starts_with('<') && header.ends_with('>')) {
            return Some((header, tokens[0].span));
        }
        self.expected("a file's name in quotes or angle brackets", tokens[0]);
        None
    }

    pub(super) fn enter(&mut self, file: SourceFile, from: Span) {
        if let Some(mut file) = OpenFile::new(self.cx, file, from, self.conditionals.len()) {
            file.guard = Guard::Start(self.output.tokens.len());
            file.lexer.continues_comments = self.file.lexer.continues_comments;
            self.includers.push(std::mem::replace(&mut self.file, file));
        }
    }

    /// At the end of a file, goes back to the one that included it. Returns whether there is one.
    pub(super) fn leave_file(&mut self) -> bool {
        if let Some(open) = self.conditionals.get(self.file.outer_conditionals) {
            self.error(open.span, "this conditional has no `#endif`");
            self.conditionals.truncate(self.file.outer_conditionals);
        }
        let Some(includer) = self.includers.pop() else { return false };
        let file = std::mem::replace(&mut self.file, includer);
        if let Guard::After(guard, output) = file.guard
            && output == self.output.tokens.len()
        {
            self.seen_files.entry(file.name).or_insert(Reinclusion::UnlessDefined(guard));
        }
        if file.included_from != Span::NONE {
            self.keep_file_change(file.included_from, 1, Span::NONE);
        }
        true
    }

    /// Has preprocessed text say that what follows is so many lines `below` the line of `anchor`.
    fn keep_file_change(&mut self, anchor: Span, below: i32, span: Span) {
        let below = below - i32::from(!self.line_directive_numbers_next_line());
        self.keep(KeptLine::FileChange { anchor, below }, span);
    }
}
