//! When the bodies of functions are checked.
//!
//! That is once the declaration that a body stands in is over, so that a member function sees its whole struct. In the
//! instance of a template it is only if the function is called, at the end of the file.

use nanoshade_ir::Span;
use nanoshade_ir::typed::FunctionId;

use crate::hlsl::Checker;

impl Checker<'_> {
    fn check_body(&mut self, function: FunctionId) {
        if let Some((scope, body)) = self.lang.functions.all[function].body.take() {
            self.within(scope, |c| c.define_function(function, body));
        }
    }

    pub fn check_waiting_bodies(&mut self) {
        while let Some(function) = self.lang.functions.waiting.pop_front() {
            self.check_body(function);
        }
    }

    /// Checks the functions of templates that have been called, and those that they call.
    pub fn check_instances(&mut self) {
        while let Some(function) = self.lang.functions.waiting_instances.pop_front() {
            if !self.lang.functions.all[function].has_body {
                self.find_definition(function);
            }
            let (count, declaration) =
                (self.b.cx.diagnostics.as_slice().len(), &mut self.lang.functions.all[function]);
            declaration.is_on_demand |= declaration.body.is_some();
            self.check_body(function);
            self.check_waiting_bodies();
            self.trace_instances(function, count);
        }
    }

    /// Shows, on all but the first `count` diagnostics, the calls that led to the instance `function`.
    fn trace_instances(&mut self, function: FunctionId, count: usize) {
        const LONGEST_TRACE: usize = 6;
        if self.b.cx.diagnostics.as_slice().len() == count {
            return;
        }
        let all = &self.lang.functions.all;
        let chain = std::iter::successors(Some(function), |&callee| all.get(callee)?.first_call?.1);
        for callee in
            chain.take_while(|&callee| all.get(callee).is_some_and(|it| it.is_on_demand)).take(LONGEST_TRACE)
        {
            let label = format!(
                "in the instance of `{}` that is needed here",
                &self.b.cx.symbols[self.b.module[callee].name]
            );
            self.b.cx.diagnostics.label_after(
                count,
                all[callee].first_call.map_or(Span::NONE, |(span, _)| span),
                &label,
            );
        }
    }
}
