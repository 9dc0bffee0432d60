//! What a template declares, as it is written but for the names of its parameters. That shows a second definition
//! before there is any instance.

use nanoshade_ir::hir::{self, ExprKind as Hir, QualifierKind, StmtKind as HirStmt};
use nanoshade_ir::{List, Symbol};

use super::Pattern;
use crate::sym;

#[derive(PartialEq)]
enum Piece {
    Parameter(usize),
    Word(Symbol),
    Number(u64),
    Mark(&'static str),
    /// Something that is like nothing else.
    Other(hir::ExprId),
}

/// Parts of a pattern. Each node is followed by the number of its operands, and then by those.
pub struct Outline<'a> {
    hir: &'a hir::Module,
    parameters: List<hir::Parameter>,
    pieces: Vec<Piece>,
}

impl PartialEq for Outline<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.pieces == other.pieces
    }
}

impl<'a> Outline<'a> {
    /// That of the arguments that a pattern is for.
    pub fn of_arguments(hir: &'a hir::Module, pattern: Pattern, arguments: List<hir::ExprId>) -> Self {
        let mut outline = Outline { hir, parameters: pattern.parameters, pieces: Vec::new() };
        outline.list(arguments);
        outline
    }

    /// That of the signature of a function template.
    pub fn of_function(hir: &'a hir::Module, pattern: Pattern) -> Self {
        let mut outline = Outline::of_arguments(hir, pattern, List::EMPTY);
        if let HirStmt::Function { qualifiers, result, parameters, .. } = hir[pattern.declaration].kind {
            outline.parameters(pattern.parameters);
            outline.parameters(parameters);
            outline.expr(result);
            let is_const =
                |it: &hir::Qualifier| matches!(it.kind, QualifierKind::Applied { name: sym::r#const, .. });
            outline.pieces.extend(hir[qualifiers].iter().any(is_const).then_some(Piece::Mark("const")));
        }
        outline
    }

    /// Whether it mentions a parameter of its template.
    pub fn is_dependent(&self) -> bool {
        self.pieces.iter().any(|piece| matches!(piece, Piece::Parameter(_)))
    }

    fn parameters(&mut self, parameters: List<hir::Parameter>) {
        self.pieces.push(Piece::Number(parameters.len() as u64));
        for parameter in &self.hir[parameters] {
            self.words(parameter.qualifiers);
            self.expr(parameter.ty);
            self.list(parameter.declarator.dimensions);
        }
    }

    fn words(&mut self, qualifiers: List<hir::Qualifier>) {
        for qualifier in &self.hir[qualifiers] {
            if let QualifierKind::Word { name } = qualifier.kind {
                self.pieces.push(Piece::Word(name));
            }
        }
    }

    fn list(&mut self, exprs: List<hir::ExprId>) {
        self.pieces.push(Piece::Number(exprs.len() as u64));
        self.hir[exprs].iter().for_each(|&expr| self.expr(expr));
    }

    fn expr(&mut self, first: hir::ExprId) {
        let (hir, mut waiting) = (self.hir, vec![first]);
        while let Some(expr) = waiting.pop() {
            let (piece, operands, more) = match hir[expr].kind {
                Hir::Name { name } => {
                    let index = hir[self.parameters].iter().position(|each| each.declarator.name == name);
                    (index.map_or(Piece::Word(name), Piece::Parameter), [None; 2], List::EMPTY)
                }
                Hir::Scoped { scope, name } => (Piece::Word(name), [scope, None], List::EMPTY),
                Hir::Generic { base, arguments } => (Piece::Mark("<>"), [Some(base), None], arguments),
                Hir::Call { callee, arguments } => (Piece::Mark("()"), [Some(callee), None], arguments),
                Hir::Index { base, index } => (Piece::Mark("[]"), [Some(base), Some(index)], List::EMPTY),
                Hir::Int { value, .. } => (Piece::Number(value), [None; 2], List::EMPTY),
                Hir::Bool { value } => (Piece::Number(value.into()), [None; 2], List::EMPTY),
                Hir::Unary { op, operand } => {
                    (Piece::Mark(op.spelling()), [Some(operand), None], List::EMPTY)
                }
                Hir::Binary { op, left, right } => {
                    (Piece::Mark(op.spelling()), [Some(left), Some(right)], List::EMPTY)
                }
                Hir::Qualified { qualifiers, ty } => {
                    self.words(qualifiers);
                    (Piece::Mark("qualified"), [Some(ty), None], List::EMPTY)
                }
                _ => (Piece::Other(expr), [None; 2], List::EMPTY),
            };
            let before = waiting.len();
            waiting.extend(operands.into_iter().flatten().chain(hir[more].iter().copied()));
            self.pieces.extend([piece, Piece::Number((waiting.len() - before) as u64)]);
        }
    }
}
