//! Ties locations to the lexical scopes that they stand in, if a debugger is to be told of those.

use nanoshade_ir::Span;
use nanoshade_ir::options::DebugInfo;
use nanoshade_ir::source::Frame;
use nanoshade_ir::ssa::{FunctionId, Scope};

use super::Lowerer;

impl Lowerer<'_, '_> {
    /// Starts the outermost scope of `function`.
    pub(super) fn open_function(&mut self, function: FunctionId) {
        if self.b.cx.options.debug_info == DebugInfo::Full {
            self.open(Scope { function, parent: None, span: self.b.span });
        }
    }

    /// Runs `lower` in a scope that starts at the current location.
    pub(super) fn in_block(&mut self, lower: impl FnOnce(&mut Self)) {
        let parent = self.scope;
        if let Some(outer) = parent {
            self.open(Scope { parent, span: self.b.span, ..self.b.module.scopes[outer as usize] });
        }
        lower(self);
        self.scope = parent;
    }

    fn open(&mut self, scope: Scope) {
        self.scope = Some(self.b.module.scopes.len() as u32);
        self.b.module.scopes.push(scope);
    }

    /// `span`, as it stands in the current scope.
    #[inline]
    pub(super) fn scoped(&mut self, span: Span) -> Span {
        let Some(scope) = self.scope else { return span };
        self.b.cx.sources.add_scoped(span, Frame { scope, inlined_at: None })
    }
}
