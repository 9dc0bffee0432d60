//! A function as a petgraph graph of blocks, and its dominator tree.

use cranelift_entity::{EntityRef, SecondaryMap};
use petgraph::algo::dominators;
use petgraph::visit::{GraphBase, IntoNeighbors, IntoNodeIdentifiers, NodeIndexable, Visitable};
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::{BlockId, Function};

impl GraphBase for Function {
    type NodeId = BlockId;
    type EdgeId = (BlockId, BlockId);
}

impl IntoNeighbors for &Function {
    type Neighbors = smallvec::IntoIter<[BlockId; 4]>;

    fn neighbors(self, block: BlockId) -> Self::Neighbors {
        self[block].terminator.successors().collect::<SmallVec<_>>().into_iter()
    }
}

impl IntoNodeIdentifiers for &Function {
    type NodeIdentifiers = std::vec::IntoIter<BlockId>;

    fn node_identifiers(self) -> Self::NodeIdentifiers {
        self.walk().collect::<Vec<_>>().into_iter()
    }
}

impl NodeIndexable for Function {
    fn node_bound(&self) -> usize {
        self.blocks.len()
    }

    fn to_index(&self, block: BlockId) -> usize {
        block.index()
    }

    fn from_index(&self, index: usize) -> BlockId {
        BlockId::new(index)
    }
}

impl Visitable for Function {
    type Map = FxHashSet<BlockId>;

    fn visit_map(&self) -> Self::Map {
        FxHashSet::default()
    }

    fn reset_map(&self, map: &mut Self::Map) {
        map.clear();
    }
}

/// The dominator tree of a function, numbered so that a query takes constant time.
pub struct Dominance {
    /// For each block that control can reach, its number in preorder and how many blocks it dominates.
    subtrees: SecondaryMap<BlockId, (u32, u32)>,
}

impl Dominance {
    /// Computes it. Every edge but a back edge must lead forward in owner order.
    pub fn of(function: &Function) -> Dominance {
        let tree = dominators::simple_fast(function, function.entry);
        let links: Vec<_> =
            function.walk().filter_map(|block| Some((block, tree.immediate_dominator(block)?))).collect();
        // Each block first gets its offset from its parent, which precedes it.
        let mut subtrees: SecondaryMap<BlockId, (u32, u32)> = SecondaryMap::new();
        subtrees[function.entry].1 = 1;
        links.iter().for_each(|&(block, _)| subtrees[block].1 = 1);
        for &(block, parent) in links.iter().rev() {
            subtrees[block].0 = subtrees[parent].1;
            subtrees[parent].1 += subtrees[block].1;
        }
        links.iter().for_each(|&(block, parent)| subtrees[block].0 += subtrees[parent].0);
        Dominance { subtrees }
    }

    /// Whether every path from the entry to `block` passes `dominator`, which is so if there is no such path.
    pub fn dominates(&self, dominator: BlockId, block: BlockId) -> bool {
        let (first, count) = self.subtrees[dominator];
        !self.is_reachable(block) || (first..first + count).contains(&self.subtrees[block].0)
    }

    /// Whether there is a path from the entry to `block`.
    pub fn is_reachable(&self, block: BlockId) -> bool {
        self.subtrees[block].1 > 0
    }
}
