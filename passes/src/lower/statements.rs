//! Lowers statements.

use std::mem;

use nanoshade_ir::spv::{LoopControl, SelectionControl};
use nanoshade_ir::ssa::{BlockId, Case, Terminator};
use nanoshade_ir::typed::{ExprId, ExprKind, StmtId, StmtKind};
use nanoshade_ir::{Annotations, Const, List, Type};
use smallvec::SmallVec;

use super::Lowerer;

impl Lowerer<'_, '_> {
    pub(super) fn stmt(&mut self, id: StmtId) {
        if !self.is_live {
            return;
        }
        self.b.span = self.scoped(self.typed[id].span);
        match self.typed[id].kind {
            StmtKind::Do { expr } => _ = self.expr(expr),
            StmtKind::Block { .. } => self.in_block(|this| this.contents(id)),
            StmtKind::Case { .. } => self.contents(id),
            StmtKind::If { .. } => self.if_chain(id),
            StmtKind::Loop { condition, step, body, ref hints } => {
                self.repeat(condition, body, step, None, hints)
            }
            StmtKind::DoWhile { body, condition, ref hints } => {
                self.repeat(None, body, None, Some(condition), hints)
            }
            StmtKind::Switch { selector, hint, cases } => self.switch(selector, hint, cases),
            StmtKind::Break => self.jump(self.break_target.expect("a loop or a switch"), &[]),
            StmtKind::Continue => self.jump(self.continue_target.expect("a loop"), &[]),
            StmtKind::Return { value } => {
                let value =
                    value.map(|value| self.expr(value)).filter(|_| self.b.function.result != Type::VOID);
                self.end(Terminator::Return { value });
            }
        }
    }

    /// The statements of a block or a case, in the current scope.
    pub(super) fn contents(&mut self, id: StmtId) {
        match self.typed[id].kind {
            StmtKind::Block { body } | StmtKind::Case { body, .. } => {
                self.typed[body].iter().for_each(|&stmt| self.stmt(stmt));
            }
            _ => self.stmt(id),
        }
    }

    /// An `if`, and each `else if` that follows it.
    fn if_chain(&mut self, first: StmtId) {
        let (mut next, mut merges) = (Some(first), SmallVec::<[BlockId; 4]>::new());
        while let Some(id) = next
            && let StmtKind::If { condition, then, otherwise, hint } = self.typed[id].kind
        {
            self.b.span = self.scoped(self.typed[id].span);
            let condition = self.expr(condition);
            let [then_block, otherwise_block, merge] = self.branch(condition, hint);
            self.enter(then_block);
            self.stmt(then);
            self.jump(merge, &[]);
            self.enter(otherwise_block);
            merges.push(merge);
            next = otherwise;
        }
        next.iter().for_each(|&last| self.stmt(last));
        for &merge in merges.iter().rev() {
            self.jump(merge, &[]);
            self.enter(merge);
        }
    }

    /// A loop whose condition is tested `before` or `after` each trip.
    fn repeat(
        &mut self,
        before: Option<ExprId>,
        body: StmtId,
        step: Option<ExprId>,
        after: Option<ExprId>,
        hints: &Annotations<LoopControl>,
    ) {
        // The step may use a variable that the condition declares.
        before.iter().for_each(|&condition| self.declare_ahead(condition));
        let (span, [header, continuing, merge]) = (self.b.span, [(); 3].map(|()| self.b.add_block()));
        let repeat = self.b.edge(header, &[]);
        self.end(Terminator::Loop { body: repeat, continuing, merge, hints: hints.clone() });
        self.enter(header);
        if let Some(condition) = before.filter(|&condition| !self.is_true(condition)) {
            let condition = self.expr(condition);
            let [stay, leave, rest] = self.branch(condition, None);
            for (arm, target) in [(stay, rest), (leave, merge)] {
                self.enter(arm);
                self.jump(target, &[]);
            }
            self.enter(rest);
        }
        let outer = (self.break_target.replace(merge), self.continue_target.replace(continuing));
        self.stmt(body);
        (self.break_target, self.continue_target) = outer;
        self.b.span = span;
        self.jump(continuing, &[]);

        self.b.function[continuing].terminator = Terminator::BackEdge { repeat };
        self.enter(continuing);
        let was_continuing = mem::replace(&mut self.is_continuing, true);
        step.iter().for_each(|&step| _ = self.expr(step));
        let back_edge = match after {
            Some(condition) => Terminator::BackEdgeIf {
                condition: self.expr(condition),
                repeat,
                exit: self.b.edge(merge, &[]),
            },
            None => Terminator::BackEdge { repeat },
        };
        self.is_continuing = was_continuing;
        self.end(back_edge);
        self.enter(merge);
    }

    fn is_true(&self, condition: ExprId) -> bool {
        self.typed.as_const(condition).and_then(|value| self.b.cx.constants.bits(value)) == Some(1)
    }

    fn switch(&mut self, selector: ExprId, hint: Option<SelectionControl>, labelled: List<StmtId>) {
        let (typed, selector) = (self.typed, self.expr(selector));
        let label = |&id: &StmtId| -> (Option<Const>, &[StmtId]) {
            let StmtKind::Case { value, body } = typed[id].kind else {
                unreachable!("a switch holds only cases")
            };
            (value, &typed[body])
        };
        for &stmt in typed[labelled].iter().flat_map(|case| label(case).1) {
            if let StmtKind::Do { expr } = typed[stmt].kind {
                self.declare_ahead(expr);
            }
        }
        // Labels with nothing between them share a block.
        let (mut cases, mut arms) = (Vec::new(), Vec::new());
        for group in typed[labelled].split_inclusive(|case| !label(case).1.is_empty()) {
            let values: Vec<Const> = group.iter().filter_map(|case| label(case).0).collect();
            let block = self.b.add_block();
            cases.push(Case {
                is_default: values.len() < group.len(),
                values,
                entry: self.b.edge(block, &[]),
            });
            arms.push((block, group[group.len() - 1]));
        }
        let merge = self.b.add_block();
        let implicit_default = cases.iter().all(|case| !case.is_default).then(|| self.b.add_block());
        if let Some(block) = implicit_default {
            cases.push(Case { values: Vec::new(), is_default: true, entry: self.b.edge(block, &[]) });
        }
        self.end(Terminator::Switch { selector, merge, hint, cases });

        let outer = self.break_target.replace(merge);
        for (index, &(block, body)) in arms.iter().enumerate() {
            self.enter(block);
            self.stmt(body);
            self.jump(arms.get(index + 1).map_or(merge, |next| next.0), &[]);
        }
        self.break_target = outer;
        if let Some(block) = implicit_default {
            self.enter(block);
            self.jump(merge, &[]);
        }
        self.enter(merge);
    }

    /// Makes the variables that `expr` declares now, so that more than its own region can see them.
    fn declare_ahead(&mut self, expr: ExprId) {
        match self.typed[expr].kind {
            ExprKind::Declare { variable, .. } => _ = self.declare(variable),
            ExprKind::Sequence { steps } => {
                self.typed[steps].iter().for_each(|&step| self.declare_ahead(step))
            }
            _ => {}
        }
    }
}
