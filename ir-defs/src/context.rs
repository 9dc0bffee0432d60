//! The state that lasts for one compile.

use rustc_hash::FxHashSet;

use crate::source::SourceMap;
use crate::source::{File, Location};
use crate::symbol::{Predefined, Symbols};
use crate::{Constants, Diagnostic, Diagnostics, Options, Severity, Span, Types};

/// Everything that the passes of one compile share. Compiles share nothing with one another.
pub struct Context {
    /// What the user asked for.
    pub options: Options,
    /// Interned names.
    pub symbols: Symbols,
    /// What spans refer to.
    pub sources: SourceMap,
    /// Interned types.
    pub types: Types,
    /// Interned constants.
    pub constants: Constants,
    /// What has been reported so far.
    pub diagnostics: Diagnostics,
}

impl Context {
    /// A fresh context. A front end needs its own `predefined` symbols; anything else can do with none.
    pub fn new(options: Options, predefined: &'static Predefined) -> Context {
        Context {
            options,
            symbols: Symbols::new(predefined),
            sources: SourceMap::default(),
            types: Types::default(),
            constants: Constants::default(),
            diagnostics: Diagnostics::default(),
        }
    }

    /// Reports an error.
    #[cold]
    pub fn error(&mut self, span: Span, message: impl Into<String>) -> &mut Diagnostic {
        self.diagnostics.report(Severity::Error, span, message.into())
    }

    /// Reports a mistake whose meaning is plain: an error, unless the options relax it to a warning.
    #[cold]
    pub fn relaxable_error(&mut self, span: Span, message: impl Into<String>) -> &mut Diagnostic {
        let severity =
            if self.options.relaxes_errors { Severity::Warning("relaxed") } else { Severity::Error };
        self.diagnostics.report(severity, span, message.into())
    }

    /// Reports a warning of the kind `name`.
    #[cold]
    pub fn warning(&mut self, name: &'static str, span: Span, message: impl Into<String>) -> &mut Diagnostic {
        self.diagnostics.report(Severity::Warning(name), span, message.into())
    }

    /// Where debug information puts `span`. Its lines must match any text that is embedded, whatever `#line` says.
    pub fn locate_for_debugger(&self, span: Span) -> Option<Location<'_>> {
        let physical = self.options.embeds_source.then(|| self.sources.locate_physically(span));
        physical.flatten().or_else(|| self.sources.locate(span))
    }

    /// The files whose text the module is to hold, each once.
    pub fn embedded_files(&self) -> impl Iterator<Item = &File> {
        let mut seen = FxHashSet::default();
        let files = self.options.embeds_source.then(|| self.sources.files()).into_iter().flatten();
        files.filter(move |file| !file.text.is_empty() && seen.insert(&file.name))
    }
}

impl Default for Context {
    fn default() -> Context {
        Context::new(Options::default(), &Predefined::NONE)
    }
}
