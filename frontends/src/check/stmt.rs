//! Statements.

use std::mem;

use nanoshade_ir::hir::{self, StmtKind as Hir};
use nanoshade_ir::typed::{ExprId, Steps, StmtId, StmtKind};
use nanoshade_ir::{Const, List, Span, Type};
use rustc_hash::FxHashMap;

use super::{Checker, Hints, Language};
use crate::sym;

/// Which jumps have somewhere to go.
#[derive(Clone, Copy, Default)]
pub(super) struct Jumps {
    can_break: bool,
    can_continue: bool,
}

impl<L: Language> Checker<'_, L> {
    /// Adds a statement to the innermost open block.
    fn push(&mut self, kind: StmtKind, span: Span) {
        self.b.span = span;
        let stmt = self.b.stmt(kind);
        self.statements.push(stmt);
    }

    /// Evaluates `expr` at this point of the function or, outside any, before the entry point.
    pub fn emit(&mut self, expr: ExprId) {
        match self.function {
            Some(_) => self.push(StmtKind::Do { expr }, self.b.module[expr].span),
            None => self.b.module.initializers.push(expr),
        }
    }

    /// The statements that `check` adds.
    fn collect(&mut self, check: impl FnOnce(&mut Self)) -> List<StmtId> {
        let start = self.statements.len();
        check(self);
        self.b.module.stmt_lists.add(self.statements.drain(start..))
    }

    /// A statement, or the contents of a block, as a block that adds no scope.
    pub(super) fn unscoped_block(&mut self, id: hir::StmtId) -> StmtId {
        let (hir::Stmt { kind, span }, outer) = (self.hir[id], self.statements.len());
        match kind {
            Hir::Block { body } => {
                for &stmt in &self.hir[body] {
                    self.stmt(stmt);
                }
            }
            _ => self.stmt(id),
        }
        self.b.span = span;
        self.b.block(self.statements.drain(outer..))
    }

    fn block(&mut self, id: hir::StmtId) -> StmtId {
        let outer = self.scopes.enter();
        let block = self.unscoped_block(id);
        self.scopes.leave(outer);
        block
    }

    /// Checks a statement, and adds what it becomes to the innermost open block.
    fn stmt(&mut self, mut id: hir::StmtId) {
        let mut hints = Hints::default();
        while let Hir::Attributed { attributes, statement } = self.hir[id].kind {
            (hints, id) = (L::hints(self, attributes), statement);
        }
        let hir::Stmt { kind, span } = self.hir[id];
        self.b.span = span;
        match kind {
            Hir::Error | Hir::Empty => {}
            Hir::Expr { expr } => {
                let expr = self.expr(expr);
                self.emit(expr);
            }
            Hir::Block { .. } => {
                let block = self.block(id);
                self.statements.push(block);
            }
            Hir::If { .. } => self.if_chain(id, &hints),
            Hir::While { condition, body } => self.for_loop(None, Some(condition), None, body, hints),
            Hir::For { init, condition, step, body } => {
                self.for_loop(Some(init), condition, step, body, hints)
            }
            Hir::DoWhile { body, condition } => self.do_while(body, condition, hints),
            Hir::Switch { selector, body } => self.switch(selector, body, &hints),
            Hir::Return { value } => self.return_stmt(value),
            Hir::Label { .. } | Hir::Break | Hir::Continue | Hir::Discard => self.jump(kind),
            _ => L::declaration(self, id),
        }
    }

    fn jump(&mut self, kind: Hir) {
        match kind {
            Hir::Break if self.jumps.can_break => self.push(StmtKind::Break, self.b.span),
            Hir::Break => _ = self.error("`break` must be inside a loop or a `switch`"),
            Hir::Continue if self.jumps.can_continue => self.push(StmtKind::Continue, self.b.span),
            Hir::Continue => _ = self.error("`continue` must be inside a loop"),
            Hir::Discard => {
                let discard = self.call_builtin(L::functions(), sym::discard, &[]);
                self.emit(discard);
            }
            _ => _ = self.error("a `case` or `default` label must be directly inside a `switch`"),
        }
    }

    fn condition(&mut self, condition: hir::ExprId) -> ExprId {
        self.b.span = self.hir[condition].span;
        self.with_operands([condition], |c, [condition]| L::condition(c, condition))
    }

    /// A condition that declares a variable, and is its value.
    pub(super) fn declared_condition(&mut self, declaration: hir::StmtId) -> ExprId {
        let Hir::Variables { declarators, .. } = self.hir[declaration].kind else { return self.b.error() };
        let stmts = self.collect(|c| L::declaration(c, declaration));
        let expr_of = |&stmt: &StmtId| {
            if let StmtKind::Do { expr } = self.b.module[stmt].kind { Some(expr) } else { None }
        };
        let steps: Steps = self.b.module[stmts].iter().filter_map(expr_of).collect();
        let value = self.name(self.hir[declarators][0].name);
        self.b.sequence(steps, value)
    }

    /// An `if`, and the `else if`s after it, of which there may be any number.
    fn if_chain(&mut self, first: hir::StmtId, hints: &Hints) {
        let (outer, mut arms, mut next) = (self.scopes.enter(), Vec::new(), Some(first));
        while let Some(hir::Stmt { kind: Hir::If { condition, then, otherwise }, span }) =
            next.map(|id| self.hir[id])
        {
            arms.push((self.condition(condition), self.block(then), span));
            next = otherwise;
        }
        let mut otherwise = next.map(|last| self.block(last));
        self.scopes.leave(outer);
        while let Some((condition, then, span)) = arms.pop() {
            self.b.span = span;
            let hint = hints.selection.filter(|_| arms.is_empty());
            otherwise = Some(self.b.stmt(StmtKind::If { condition, then, otherwise, hint }));
        }
        self.statements.extend(otherwise);
    }

    fn loop_body(&mut self, body: hir::StmtId, is_scope: bool) -> StmtId {
        let outer = mem::replace(&mut self.jumps, Jumps { can_break: true, can_continue: true });
        let body = if is_scope { self.block(body) } else { self.unscoped_block(body) };
        self.jumps = outer;
        body
    }

    fn for_loop(
        &mut self,
        init: Option<hir::StmtId>,
        condition: Option<hir::ExprId>,
        step: Option<hir::ExprId>,
        body: hir::StmtId,
        hints: Hints,
    ) {
        let (span, outer, start) = (self.b.span, self.scopes.enter(), self.statements.len());
        init.into_iter().for_each(|init| self.stmt(init));
        let condition = condition.map(|condition| self.condition(condition));
        let step = step.map(|step| self.expr(step));
        let body = self.loop_body(body, L::LOOP_BODY_IS_SCOPE);
        self.push(StmtKind::Loop { condition, step, body, hints: hints.loops }, span);
        if L::keeps_loop_variables(self) {
            return self.scopes.merge(outer);
        }
        self.scopes.leave(outer);
        if self.statements.len() > start + 1 {
            let block = self.b.block(self.statements.drain(start..));
            self.statements.push(block);
        }
    }

    fn do_while(&mut self, body: hir::StmtId, condition: hir::ExprId, hints: Hints) {
        let span = self.b.span;
        let (body, condition) = (self.loop_body(body, true), self.condition(condition));
        self.push(StmtKind::DoWhile { body, condition, hints: hints.loops }, span);
    }

    fn switch(&mut self, selector: hir::ExprId, body: List<hir::StmtId>, hints: &Hints) {
        let (span, hir) = (self.b.span, self.hir);
        let selector = self.with_operands([selector], |c, [selector]| L::integer(c, selector));
        let (outer, outer_jumps) = (self.scopes.enter(), self.jumps);
        self.jumps.can_break = true;
        let (mut cases, mut seen) = (Vec::new(), FxHashMap::default());
        for run in hir[body].chunk_by(|_, &next| !matches!(hir[next].kind, Hir::Label { .. })) {
            let hir::Stmt { kind: Hir::Label { value }, span } = hir[run[0]] else {
                self.before_first_label(run);
                continue;
            };
            let label = self.case_label(value, self.b.ty(selector));
            if let Some(earlier) = label.and_then(|label| seen.insert(label, span)) {
                self.b
                    .cx
                    .error(span, "this `switch` already has this label")
                    .label(earlier, "the earlier label");
            }
            let body = self.collect(|c| run[1..].iter().for_each(|&stmt| c.stmt(stmt)));
            self.b.span = span;
            cases.extend(label.map(|value| self.b.stmt(StmtKind::Case { value, body })));
        }
        self.jumps = outer_jumps;
        self.scopes.leave(outer);
        let cases = self.b.module.stmt_lists.add(cases);
        self.push(StmtKind::Switch { selector, hint: hints.selection, cases }, span);
    }

    fn before_first_label(&mut self, stmts: &[hir::StmtId]) {
        if let Some(&code) = stmts.iter().find(|&&stmt| !matches!(self.hir[stmt].kind, Hir::Directive { .. }))
        {
            self.b.cx.error(
                self.hir[code].span,
                "a statement in a `switch` must follow a `case` or `default` label",
            );
        }
        self.collect(|c| stmts.iter().for_each(|&stmt| c.stmt(stmt)));
    }

    /// The value of a label as a `ty`, or `Some(None)` for `default`.
    fn case_label(&mut self, value: Option<hir::ExprId>, ty: Type) -> Option<Option<Const>> {
        let Some(value) = value else { return Some(None) };
        let label = self.integer_constant(value, "a `case` label")?;
        let bits = self.b.cx.constants.integer(label);
        self.check(bits.is_some(), "a `case` label cannot be a specialization constant");
        Some(Some(self.b.cx.constants.scalar(ty.scalar()?, bits? as u64)))
    }

    fn return_stmt(&mut self, value: Option<hir::ExprId>) {
        let (span, result) =
            (self.b.span, self.function.map_or(Type::ERROR, |function| self.b.module[function].result));
        let value = match (value, result) {
            (Some(value), Type::VOID) => {
                let value = self.expr(value);
                self.b.span = span;
                let is_nothing = L::CAN_RETURN_VOID && self.b.ty(value) == Type::VOID;
                self.check(is_nothing || self.is_error(value), "a `void` function cannot return a value");
                self.emit(value);
                None
            }
            (Some(value), _) => Some(L::value_of_type(self, value, result)),
            (None, Type::VOID | Type::ERROR) => None,
            (None, _) => Some(self.fail(format!("this function must return a `{}`", self.type_name(result)))),
        };
        self.push(StmtKind::Return { value }, span);
    }

    /// Checks the body of the current function, in the scope of its parameters.
    pub(super) fn function_body(&mut self, body: hir::StmtId) -> StmtId {
        let outer = mem::take(&mut self.jumps);
        let body = self.unscoped_block(body);
        self.jumps = outer;
        body
    }
}
