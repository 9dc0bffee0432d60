//! The state that lasts for one compile.

use crate::source::SourceMap;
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

    /// Reports a warning of the kind `name`.
    #[cold]
    pub fn warning(&mut self, name: &'static str, span: Span, message: impl Into<String>) -> &mut Diagnostic {
        self.diagnostics.report(Severity::Warning(name), span, message.into())
    }
}

impl Default for Context {
    fn default() -> Context {
        Context::new(Options::default(), &Predefined::NONE)
    }
}
