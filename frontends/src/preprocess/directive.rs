//! Telling directives apart, and the small ones: `#line`, `#pragma` and `#error`.

use nanoshade_ir::hir::{Directive, Profile};
use nanoshade_ir::token::{Token, TokenKind, quote};
use nanoshade_ir::{Span, Stage};

use super::Preprocessor;
use super::include::{Guard, Reinclusion};
use crate::sym;

/// The stage with this name, as `#pragma shader_stage` and the command line spell it, or this file extension.
pub fn stage_named(name: &str) -> Option<Stage> {
    Some(match name {
        "vertex" => Stage::Vertex,
        "tesscontrol" | "hull" => Stage::TessControl,
        "tesseval" | "domain" => Stage::TessEvaluation,
        "geometry" => Stage::Geometry,
        "fragment" | "pixel" => Stage::Fragment,
        "compute" => Stage::Compute,
        "amplification" => Stage::Task,
        "raygen" => Stage::RayGeneration,
        "intersect" | "intersection" => Stage::Intersection,
        "anyhit" => Stage::AnyHit,
        "closest" | "closesthit" => Stage::ClosestHit,
        "miss" => Stage::Miss,
        "callable" => Stage::Callable,
        _ => return Stage::from_extension(name),
    })
}

impl Preprocessor<'_> {
    /// Reads and obeys the directive that `hash` opens.
    pub(super) fn directive(&mut self, hash: Token) {
        let mut name = self.next_in_line();
        name.span.start = hash.span.start;
        let opens_file = self.file.guard == Guard::Start(self.output.tokens.len());
        if !matches!(self.file.guard, Guard::Inside(_)) {
            self.file.guard = Guard::None;
        }
        let is_glsl = !self.cx.options.is_hlsl();
        match name.text {
            sym::r#if | sym::ifdef | sym::ifndef => return self.open_conditional(name, opens_file),
            sym::elif | sym::r#else | sym::endif => return self.end_taken_group(name),
            sym::include => return self.include(name),
            sym::define => self.define(),
            sym::undef => self.undefine(),
            sym::line => self.line(name),
            sym::pragma => self.pragma(name),
            sym::extension if is_glsl => self.extension(name),
            sym::version if is_glsl => self.error(name.span, "`#version` must come first, and only once"),
            sym::error => {
                let message = format!("`#error` {}", self.rest_as_text());
                self.error(name.span, message.trim_end());
            }
            sym::warning if !is_glsl => {
                let message = self.rest_as_text();
                self.cx.warning("directive", name.span, message);
            }
            _ if name.kind == TokenKind::End => {}
            _ => self.error(name.span, format!("`#{}` is not a directive", self.spelling(name))),
        }
        self.file.lexer.skip_line(self.cx);
    }

    /// Complains of anything more on the line.
    pub(super) fn finish_directive(&mut self, name: &str) {
        let extra = self.next_in_line();
        self.reject_extra(name, extra);
        self.file.lexer.skip_line(self.cx);
    }

    pub(super) fn reject_extra(&mut self, directive: &str, extra: Token) {
        if extra.kind != TokenKind::End {
            let message = format!("unexpected `{}` at the end of `#{directive}`", self.spelling(extra));
            if self.cx.options.is_hlsl() || self.cx.options.relaxes_errors {
                self.cx.warning("extra-tokens", extra.span, message);
            } else {
                self.error(extra.span, message);
            }
        }
    }

    /// Hands a directive to the parser.
    pub(super) fn pass_on(&mut self, directive: Directive, span: Span) {
        self.output.directives.push((self.output.tokens.len(), directive, span));
    }

    pub(super) fn rest_of_line(&mut self) -> Vec<Token> {
        std::iter::repeat_with(|| self.next_in_line())
            .take_while(|token| token.kind != TokenKind::End)
            .collect()
    }

    fn rest_as_text(&mut self) -> String {
        let tokens = self.rest_of_line();
        self.as_written(&tokens)
    }

    /// Before GLSL 3.30, `#line` gives the number of its own line.
    pub(super) fn line_directive_numbers_next_line(&self) -> bool {
        let version = self.output.version;
        self.cx.options.is_hlsl() || version.profile == Profile::Es || version.number >= 330
    }

    fn line(&mut self, directive: Token) {
        let tokens = self.expand_line();
        let mut rest = tokens.as_slice();
        let Some(line) = self.evaluate(&mut rest) else { return };
        let mut text = format!("#line {line}");
        let name = match rest[0].kind {
            TokenKind::End => None,
            TokenKind::Quoted => {
                if !self.allows_named_lines {
                    let message = "a file's name in `#line` needs `GL_GOOGLE_cpp_style_line_directive`";
                    self.error(rest[0].span, message);
                }
                let quoted = self.spelling(rest[0]);
                let name = quoted[1..quoted.len() - 1].replace("\\\\", "\\");
                rest = &rest[1..];
                text = format!("{text} {}", quote(&name));
                self.file.string_number = None;
                Some(name.into())
            }
            _ => {
                let Some(number) = self.evaluate(&mut rest) else { return };
                text = format!("{text} {number}");
                self.file.string_number = Some(number);
                Some(number.to_string().into())
            }
        };
        self.reject_extra("line", rest[0]);
        self.keep_line(text, directive.span);
        let next_line = (line as u32).wrapping_add(u32::from(!self.line_directive_numbers_next_line()));
        self.cx.sources.renumber(self.file.lexer.next_line_address(), next_line, name);
    }

    fn pragma(&mut self, directive: Token) {
        let tokens = self.rest_of_line();
        self.obey_pragma(&tokens, directive.span);
    }

    pub(super) fn obey_pragma(&mut self, tokens: &[Token], span: Span) {
        match *tokens {
            [word] if word.text == sym::once => {
                self.seen_files.insert(self.file.name.clone(), Reinclusion::Never);
                // In preprocessed text it would apply to the main file.
                if !self.includers.is_empty() {
                    return;
                }
            }
            [word, _, stage, _] if word.text == sym::shader_stage => {
                match stage_named(self.spelling(stage)) {
                    Some(_) if self.cx.options.is_stage_forced => {}
                    Some(stage) => self.cx.options.stage = Some(stage),
                    None => self.expected("the name of a stage", stage),
                }
            }
            _ => {
                let words: Vec<_> = tokens.iter().map(|&token| token.spelling(&self.cx.symbols)).collect();
                let text = words.join(" ");
                let text = self.cx.symbols.intern(&text);
                self.pass_on(Directive::Pragma { text }, span);
            }
        }
        self.keep_line(format!("#pragma {}", self.as_written(tokens)), span);
    }
}
