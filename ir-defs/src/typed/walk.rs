//! The ways to visit the nodes of a [`Module`].

use la_arena::Idx;

use super::{ExprId, Module, PlaceId, StmtId};

/// Any node of a function's body.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Node {
    /// A statement.
    Stmt(StmtId),
    /// An expression.
    Expr(ExprId),
    /// A place.
    Place(PlaceId),
}

impl Module {
    /// Visits the children of `node`, in the order of its fields.
    #[inline(always)]
    pub fn children(&self, node: Node, mut visit: impl FnMut(Node)) {
        use crate::children::Children;
        match node {
            Node::Stmt(id) => self[id].kind.children(self, &mut visit),
            Node::Expr(id) => self[id].kind.children(self, &mut visit),
            Node::Place(id) => self[id].kind.children(self, &mut visit),
        }
    }

    /// `root` and everything below it, each node before its children.
    pub fn walk(&self, root: Node) -> impl Iterator<Item = Node> {
        crate::list::preorder(root, |node, pending| self.children(node, |child| pending.push(child)))
    }

    /// Calls `visit` on the `roots` and everything below them, in no particular order. It is quicker than a walk.
    pub fn visit(&self, roots: impl IntoIterator<Item = Node>, mut visit: impl FnMut(Node)) {
        let mut pending = Vec::with_capacity(64);
        pending.extend(roots);
        while let Some(node) = pending.pop() {
            visit(node);
            self.children(node, |child| pending.push(child));
        }
    }

    /// `root` and everything below it, each node after its children, which is the order of evaluation.
    pub fn walk_bottom_up(&self, root: Node) -> Vec<Node> {
        let (mut pending, mut nodes) = (vec![root], Vec::new());
        while let Some(node) = pending.pop() {
            nodes.push(node);
            self.children(node, |child| pending.push(child));
        }
        nodes.reverse();
        nodes
    }

    /// The initialisers of globals and the bodies of functions, from which every live node can be reached.
    pub fn roots(&self) -> impl Iterator<Item = Node> {
        let bodies = self.functions.values().filter_map(|function| function.body);
        self.initializers.iter().copied().map(Node::Expr).chain(bodies.map(Node::Stmt))
    }

    /// The ids of the expressions so far. This does not borrow the module, so a pass can edit as it goes.
    pub fn expr_ids(&self) -> impl DoubleEndedIterator<Item = ExprId> + use<> {
        (0..self.exprs.len() as u32).map(|index| Idx::from_raw(index.into()))
    }

    /// Likewise, the ids of the places.
    pub fn place_ids(&self) -> impl DoubleEndedIterator<Item = PlaceId> + use<> {
        (0..self.places.len() as u32).map(|index| Idx::from_raw(index.into()))
    }
}
