//! The invariants of HIR that its Rust types do not enforce, and on which the checker relies.

use super::{ExprKind, Module, Node, StmtKind};
use crate::{Forms, Violation};

impl Module {
    /// Checks that the nodes form a tree, each of a kind that its parent can hold, and returns their forms.
    pub fn verify(&self) -> Result<Forms, Violation> {
        let mut forms = Forms::empty();
        let (mut seen_exprs, mut seen_stmts) = (vec![false; self.exprs.len()], vec![false; self.stmts.len()]);
        for node in self[self.items].iter().flat_map(|&item| self.walk(Node::Stmt(item))) {
            let (span, seen, is_error, complaint) = match node {
                Node::Expr(id) => {
                    let seen = &mut seen_exprs[u32::from(id.into_raw()) as usize];
                    (
                        self[id].span,
                        seen,
                        matches!(self[id].kind, ExprKind::Error),
                        self.check_expr(self[id].kind),
                    )
                }
                Node::Stmt(id) => {
                    let seen = &mut seen_stmts[u32::from(id.into_raw()) as usize];
                    (
                        self[id].span,
                        seen,
                        matches!(self[id].kind, StmtKind::Error),
                        self.check_stmt(self[id].kind),
                    )
                }
            };
            if let Some(message) =
                complaint.or(std::mem::replace(seen, true).then_some("a node has two parents"))
            {
                return Err(Violation { span, message: message.to_owned() });
            }
            forms.set(Forms::Error, is_error || forms.contains(Forms::Error));
        }
        Ok(forms)
    }

    fn check_expr(&self, kind: ExprKind) -> Option<&'static str> {
        match kind {
            ExprKind::Comma { items } if items.len() < 2 => Some("a comma expression needs two operands"),
            ExprKind::Int { scalar: Some(scalar), .. } if !scalar.is_integer() => {
                Some("this is no integer suffix")
            }
            ExprKind::Float { scalar: Some(scalar), .. } if !scalar.is_float() => {
                Some("this is no float suffix")
            }
            ExprKind::Struct { members: Some(members), .. }
                if !matches!(self[members].kind, StmtKind::Block { .. }) =>
            {
                Some("the members of a struct must be a block")
            }
            ExprKind::Declared { declaration } => match self[declaration].kind {
                StmtKind::Variables { declarators, .. } if declarators.len() == 1 => None,
                _ => Some("a condition must declare exactly one variable"),
            },
            _ => None,
        }
    }

    fn check_stmt(&self, kind: StmtKind) -> Option<&'static str> {
        match kind {
            StmtKind::Function { body: Some(body), .. }
                if !matches!(self[body].kind, StmtKind::Block { .. }) =>
            {
                Some("the body of a function must be a block")
            }
            StmtKind::Interface { instance, .. } if instance.len() > 1 => {
                Some("a block has one instance at most")
            }
            _ => None,
        }
    }
}
