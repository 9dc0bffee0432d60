//! The result of a compile.

use nanoshade_ir::source::Location;
use nanoshade_ir::{Context, Diagnostic, Program, Severity, Sort, Span, text};
use nanoshade_spirv_emit::{Style, disassemble};

use crate::reflection::Reflection;

/// A compile that has gone as far as it could, or was asked to.
pub struct Compilation<'a> {
    /// The options, the diagnostics, and all that the program refers to.
    pub cx: Context,
    /// What the last pass left.
    pub program: Program<'a>,
    /// The name of that pass.
    pub last_pass: &'static str,
    /// The interface of the module, if [`Options::reflects`](crate::Options::reflects) asked for it.
    pub reflection: Option<Reflection>,
}

/// An error or a warning, with its place worked out.
#[derive(Clone, Copy, Debug)]
pub struct Message<'a> {
    /// Whether it stops the compile.
    pub severity: Severity,
    /// Its file, line and column, if it is about one place.
    pub location: Option<Location<'a>>,
    /// One line that makes sense alone.
    pub text: &'a str,
    /// All that is known of it.
    pub details: &'a Diagnostic,
}

impl Message<'_> {
    /// `error` or `warning`.
    pub fn severity_word(&self) -> &'static str {
        if self.severity == Severity::Error { "error" } else { "warning" }
    }

    /// Its text as glslang words one, after the first name that it quotes.
    pub fn with_token(&self) -> String {
        let mut pieces = self.text.split('`');
        let token = pieces.nth(1).filter(|_| pieces.next().is_some()).unwrap_or_default();
        // Builds probe for an extension by looking for this wording alone.
        let token = if self.text.starts_with("extension not supported") { "#extension" } else { token };
        format!("'{token}' : {}", self.text)
    }

    /// Its line in the output of glslc or libshaderc, for a compile of the file `input`.
    pub fn as_glslc(&self, input: &str) -> String {
        let severity = self.severity_word();
        match self.location {
            Some(at) => format!("{}:{}: {severity}: {}\n", at.file, at.line, self.with_token()),
            None => format!("{input}: {severity}: {}\n", self.text),
        }
    }
}

impl<'a> Compilation<'a> {
    /// A compile in which no pass has run yet.
    pub fn new(cx: Context, program: Program<'a>) -> Compilation<'a> {
        Compilation { cx, program, last_pass: "", reflection: None }
    }

    /// Whether there was no error.
    pub fn succeeded(&self) -> bool {
        self.cx.diagnostics.error_count() == 0
    }

    /// The SPIR-V module, unless there was an error or the compile stopped early.
    pub fn words(&self) -> Option<&[u32]> {
        match &self.program {
            Program::Spirv(words) if self.succeeded() => Some(words),
            _ => None,
        }
    }

    /// The errors and warnings, in the order of the source. Those about no one place come last.
    pub fn messages(&self) -> impl Iterator<Item = Message<'_>> {
        let mut sorted: Vec<_> = self.cx.diagnostics.as_slice().iter().collect();
        sorted.order_by(|details| (details.span == Span::NONE, self.cx.sources.position(details.span)));
        sorted.into_iter().map(|details| Message {
            severity: details.severity,
            location: self.cx.sources.locate(details.span),
            text: &details.message,
            details,
        })
    }

    /// A message in full, with the source lines that it is about.
    pub fn render(&self, message: Message, has_color: bool) -> String {
        crate::render::render(&self.cx, message, has_color)
    }

    /// The program as text: preprocessed source, an IR, or SPIR-V assembly.
    pub fn text(&self) -> String {
        program_text(&self.cx, &self.program)
    }

    /// Likewise. For one of the three IRs, this is a dump that can be read back.
    pub fn dump(&self) -> String {
        dump(&self.cx, &self.program, self.last_pass)
    }

    /// The module as rspirv's data, unless there is none or it has an instruction that is newer than rspirv.
    pub fn to_rspirv(&self) -> Option<rspirv::dr::Module> {
        rspirv::dr::load_words(self.words()?).ok()
    }
}

pub(crate) fn dump(cx: &Context, program: &Program, after: &str) -> String {
    match text::print(cx, program) {
        Some(body) => text::header(cx, program.level(), after) + &body,
        None => program_text(cx, program),
    }
}

pub(crate) fn program_text(cx: &Context, program: &Program) -> String {
    match program {
        Program::Source(source) => source.file.text.to_string(),
        Program::Tokens(tokens) => tokens.to_text(cx),
        Program::Spirv(words) => {
            disassemble(words, Style::Assembly).unwrap_or_else(|fault| format!("; {fault}\n"))
        }
        _ => text::print(cx, program).unwrap_or_default(),
    }
}
