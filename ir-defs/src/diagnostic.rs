//! Errors and warnings, as data. The command line decides how they look.

use crate::Span;

/// Whether a diagnostic stops the compile.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    /// No module is produced.
    Error,
    /// The module is produced all the same. The warning has this name, by which users can turn it off.
    Warning(&'static str),
}

/// One message about the shader.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    /// Whether it stops the compile.
    pub severity: Severity,
    /// What it is about.
    pub span: Span,
    /// One line that makes sense alone, in lower case and with no full stop.
    pub message: String,
    /// Other places that explain it, such as an earlier declaration.
    pub labels: Vec<(Span, String)>,
    /// What the user could change.
    pub help: Vec<String>,
}

impl Diagnostic {
    /// Points at another place that explains this one.
    pub fn label(&mut self, span: Span, text: impl Into<String>) -> &mut Diagnostic {
        self.labels.push((span, text.into()));
        self
    }

    /// Adds advice on what to change.
    pub fn help(&mut self, text: impl Into<String>) -> &mut Diagnostic {
        self.help.push(text.into());
        self
    }
}

/// The diagnostics of one compile, in the order that they were reported.
#[derive(Debug, Default)]
pub struct Diagnostics {
    all: Vec<Diagnostic>,
    errors: usize,
    is_fatal: bool,
}

impl Diagnostics {
    /// Reports a diagnostic, and returns it so that details can be added.
    #[cold]
    pub fn report(&mut self, severity: Severity, span: Span, message: String) -> &mut Diagnostic {
        self.errors += usize::from(severity == Severity::Error);
        self.all.push_mut(Diagnostic { severity, span, message, labels: Vec::new(), help: Vec::new() })
    }

    /// Reports an error after which no other pass can say anything useful, unless there has been one already.
    #[cold]
    pub fn give_up(&mut self, span: Span, message: String) {
        if !std::mem::replace(&mut self.is_fatal, true) {
            self.report(Severity::Error, span, message);
        }
    }

    /// Whether a pass has [given up](Self::give_up).
    pub fn is_fatal(&self) -> bool {
        self.is_fatal
    }

    /// How many are errors.
    pub fn error_count(&self) -> usize {
        self.errors
    }

    /// Takes back all but the first `count`, as when a template turns out not to apply.
    pub fn truncate(&mut self, count: usize) {
        self.errors -= self.all.drain(count..).filter(|each| each.severity == Severity::Error).count();
    }

    /// Points all but the first `count` at another place that explains them.
    pub fn label_after(&mut self, count: usize, span: Span, text: &str) {
        self.all[count..].iter_mut().for_each(|each| _ = each.label(span, text));
    }

    /// All of them.
    pub fn as_slice(&self) -> &[Diagnostic] {
        &self.all
    }
}
