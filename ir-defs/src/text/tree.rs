//! The generic tree that stands between an IR and its text.

use std::ops::{Index, IndexMut};

pub(super) type NodeId = usize;

/// The characters that start a note.
pub(super) const SIGILS: [char; 4] = [':', '!', '=', '@'];

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Kind {
    /// `head`, or `(head item... note...)`.
    #[default]
    Headed,
    /// `[item...]`
    Brackets,
    /// `_`
    Absent,
}

#[derive(Default)]
pub(super) struct Node {
    pub kind: Kind,
    pub head: String,
    pub items: Vec<NodeId>,
    pub notes: Vec<(char, NodeId)>,
    /// Whether it starts a line even where it would fit on its parent's.
    pub starts_line: bool,
    /// The line and column that it was read from.
    pub position: (u32, u32),
}

/// Nodes in one vector, so that dropping a deep tree does not recurse.
pub(super) struct Tree(Vec<Node>);

impl Tree {
    pub const ROOT: NodeId = 0;

    pub fn new() -> Tree {
        Tree(vec![Node::default()])
    }

    pub fn add(&mut self, node: Node) -> NodeId {
        self.0.push(node);
        self.0.len() - 1
    }

    /// Drops the absent items at the end of a node, and the brackets of a list there.
    pub fn open_last_lists(&mut self, node: NodeId) {
        while let Some(&last) = self[node].items.last()
            && self[last].kind != Kind::Headed
        {
            let inner = std::mem::take(&mut self[last].items);
            self[node].items.pop();
            self[node].items.extend(inner);
        }
    }

    pub fn top_level(&self) -> &[NodeId] {
        &self[Tree::ROOT].items
    }
}

impl Index<NodeId> for Tree {
    type Output = Node;

    fn index(&self, id: NodeId) -> &Node {
        &self.0[id]
    }
}

impl IndexMut<NodeId> for Tree {
    fn index_mut(&mut self, id: NodeId) -> &mut Node {
        &mut self.0[id]
    }
}

/// Whether `character` ends a head that is not in quotes.
pub(super) fn is_delimiter(character: char) -> bool {
    character.is_whitespace() || character.is_control() || "()[]\";".contains(character)
}
