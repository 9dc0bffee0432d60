//! Statements.

use nanoshade_ir::typed::{ExprId, ExprKind, StmtId, StmtKind};
use nanoshade_ir::{Span, Type};

use super::{Item, Printer, expr, line};

impl Printer<'_> {
    /// The statements that print something: `id`, or those in it if it is a block.
    pub(super) fn statements(&self, id: StmtId) -> Vec<Item> {
        let all = match self.module[id].kind {
            StmtKind::Block { body } | StmtKind::Case { body, .. } => &self.module[body],
            _ => std::slice::from_ref(&id),
        };
        let is_silent = |id: StmtId| match self.module[id].kind {
            StmtKind::Do { expr } => matches!(self.module[expr].kind, ExprKind::Declare { value: None, .. }),
            StmtKind::Block { body } => body.is_empty(),
            _ => false,
        };
        all.iter().copied().filter(|&id| !is_silent(id)).map(Item::Stmt).collect()
    }

    pub(super) fn sequence(&self, span: Span, items: Vec<Item>) -> Option<Item> {
        (!items.is_empty()).then(|| line(span, "Sequence", items))
    }

    /// The body of an `if` or a loop after its `title`, or else the line for `none`. Only braces make it a sequence.
    fn body(&self, id: StmtId, title: &str, none: &str) -> Vec<Item> {
        let (span, mut items) = (self.module[id].span, self.statements(id));
        if self.token(span) == "{" || items.len() > 1 {
            items = self.sequence(span, items).into_iter().collect();
        }
        items.insert(0, line(span, if items.is_empty() { none } else { title }, Vec::new()));
        items
    }

    pub(super) fn stmt(&self, id: StmtId) -> Vec<Item> {
        let span = self.module[id].span;
        let label = |text: &str| line(span, text, Vec::new());
        let repeat = |title: &str, condition: Option<ExprId>, body, step: Option<ExprId>| {
            let mut parts = condition
                .map_or(vec![label("No loop condition")], |it| vec![label("Loop Condition"), expr(it)]);
            parts.extend(self.body(body, "Loop Body", "No loop body"));
            parts.extend(step.into_iter().flat_map(|step| [label("Loop Terminal Expression"), expr(step)]));
            line(span, title, parts)
        };
        vec![match self.module[id].kind {
            StmtKind::Do { expr: value }
                if let (ExprKind::Sequence { steps }, Type::VOID) =
                    (self.module[value].kind, self.module[value].ty)
                    && self.cx.options.is_hlsl() =>
            {
                return self.module[steps].iter().copied().map(expr).collect();
            }
            StmtKind::Do { expr: value } => expr(value),
            StmtKind::Block { .. } => return self.sequence(span, self.statements(id)).into_iter().collect(),
            StmtKind::If { condition, then, otherwise, hint } => {
                let mut parts = vec![label("Condition"), expr(condition)];
                parts.extend(self.body(then, "true case", "true case is null"));
                let otherwise = otherwise.map(|otherwise| self.body(otherwise, "false case", ""));
                parts.extend(otherwise.filter(|items| items.len() > 1).into_iter().flatten());
                let hint =
                    hint.and_then(|hint| hint.name()).map_or(String::new(), |name| format!(": {name}"));
                line(span, format!("Test condition and select ( temp void){hint}"), parts)
            }
            StmtKind::Loop { condition, step, body, .. } => {
                let repeated = repeat("Loop with condition tested first", condition, body, step);
                // A `for` that declares something is in a block already.
                let is_bare = self.token(span) == "for" && !self.ends_block(id);
                if is_bare { line(span, "Sequence", vec![repeated]) } else { repeated }
            }
            StmtKind::DoWhile { body, condition, .. } => {
                repeat("Loop with condition not tested first", Some(condition), body, None)
            }
            StmtKind::Switch { selector, cases, .. } => {
                let cases = self.sequence(span, self.module[cases].iter().copied().map(Item::Stmt).collect());
                let body = line(span, "body", cases.into_iter().collect());
                return vec![label("switch"), line(span, "condition", vec![expr(selector)]), body];
            }
            StmtKind::Case { value, .. } => {
                let labelled = |value| line(span, "case:  with expression", vec![self.constant(value, span)]);
                let first = value.map_or(label("default: "), labelled);
                return [first].into_iter().chain(self.sequence(Span::NONE, self.statements(id))).collect();
            }
            StmtKind::Break => label("Branch: Break"),
            StmtKind::Continue => label("Branch: Continue"),
            StmtKind::Return { value: None } => label("Branch: Return"),
            StmtKind::Return { value: Some(value) } => {
                line(span, "Branch: Return with expression", vec![expr(value)])
            }
        }]
    }

    /// Whether the statement after `id` in the arena is a block that was made for the same token.
    fn ends_block(&self, id: StmtId) -> bool {
        let next = self.module.stmts.values().nth(id.into_raw().into_u32() as usize + 1);
        next.is_some_and(|next| {
            next.span == self.module[id].span && matches!(next.kind, StmtKind::Block { .. })
        })
    }
}
