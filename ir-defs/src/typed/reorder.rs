//! Renumbers a tree that was read from its root down, since passes that scan an arena count on meeting children
//! before their parents.

use la_arena::{Arena, ArenaMap, Idx};

use super::{Expr, ExprId, ExprKind, Module, Node, Place, PlaceId, PlaceKind, StmtKind};

/// The new id of each node.
#[derive(Default)]
struct Renumbering {
    exprs: ArenaMap<ExprId, ExprId>,
    places: ArenaMap<PlaceId, PlaceId>,
}

fn update<T, const N: usize>(new: &ArenaMap<Idx<T>, Idx<T>>, ids: [&mut Idx<T>; N]) {
    ids.into_iter().for_each(|id| *id = new[*id]);
}

impl Module {
    /// Puts expressions and places in the order of evaluation. Each must have exactly one parent.
    pub(super) fn reorder(&mut self) {
        let (mut new, mut exprs, mut places) = (Renumbering::default(), Arena::new(), Arena::new());
        let nodes: Vec<_> = self.roots().flat_map(|root| self.walk_bottom_up(root)).collect();
        for node in nodes {
            match node {
                Node::Expr(id) => {
                    let expr = Expr { kind: self.renumbered_expr(self[id].kind, &new), ..self[id] };
                    new.exprs.insert(id, exprs.alloc(expr));
                }
                Node::Place(id) => {
                    let place = Place { kind: new.place(self[id].kind), ..self[id] };
                    new.places.insert(id, places.alloc(place));
                }
                Node::Stmt(id) => new.stmt(&mut self[id].kind),
            }
        }
        self.initializers.iter_mut().for_each(|id| *id = new.exprs[*id]);
        (self.exprs, self.places) = (exprs, places);
    }

    fn renumbered_expr(&mut self, mut kind: ExprKind, new: &Renumbering) -> ExprKind {
        use ExprKind::*;
        match &mut kind {
            Error | Const { .. } | Temp { .. } | Function { .. } | Declare { value: None, .. } => {}
            Load { place } | Address { place } | CopyOut { place } => update(&new.places, [place]),
            Op { operands: list, .. } | Sequence { steps: list } | Call { arguments: list, .. } => {
                self.expr_lists[*list].iter_mut().for_each(|id| *id = new.exprs[*id]);
            }
            Swizzle { base: value, .. } | Let { value, .. } | Declare { value: Some(value), .. } => {
                update(&new.exprs, [value])
            }
            Equal { left, right, .. } | And { left, right } | Or { left, right } => {
                update(&new.exprs, [left, right])
            }
            Conditional { condition, then, otherwise } => update(&new.exprs, [condition, then, otherwise]),
            Assign { place, value } | Initialize { place, value } | Update { place, value, .. } => {
                (*place, *value) = (new.places[*place], new.exprs[*value])
            }
        }
        kind
    }
}

impl Renumbering {
    fn place(&self, mut kind: PlaceKind) -> PlaceKind {
        use PlaceKind::*;
        match &mut kind {
            Variable { .. } | This => {}
            Member { base, .. } | Components { base, .. } | Elements { base, .. } | Bits { base, .. } => {
                update(&self.places, [base])
            }
            Index { base, index } => (*base, *index) = (self.places[*base], self.exprs[*index]),
            Pointee { pointer: value } | Copy { value } => update(&self.exprs, [value]),
            Texel { image, coordinate } => update(&self.exprs, [image, coordinate]),
        }
        kind
    }

    fn stmt(&self, kind: &mut StmtKind) {
        use StmtKind::*;
        match kind {
            Block { .. } | Case { .. } | Break | Continue | Return { value: None } => {}
            Do { expr }
            | If { condition: expr, .. }
            | DoWhile { condition: expr, .. }
            | Switch { selector: expr, .. }
            | Return { value: Some(expr) } => update(&self.exprs, [expr]),
            Loop { condition, step, .. } => {
                condition.iter_mut().chain(step).for_each(|id| *id = self.exprs[*id])
            }
        }
    }
}
