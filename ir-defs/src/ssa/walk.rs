//! Walks over the blocks of a function in *owner order*: a block, the regions of its construct, then its merge.
//!
//! In that order a value is defined before it is used, and every edge but a back edge leads forward.

use smallvec::SmallVec;

use super::{BlockId, Edge, Function, InstId, Terminator};

/// A step of a [`Walk`]. All but `Block` name the block whose terminator is the construct.
///
/// A table of visible values takes a mark at `Enter`, and goes back to it at `NextRegion` and at `Leave`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Event {
    /// A block.
    Block(BlockId),
    /// The first region of a construct is about to start.
    Enter(BlockId),
    /// One of its regions has ended, and another is about to start.
    NextRegion(BlockId),
    /// Its last region has ended, and its merge block comes next.
    Leave(BlockId),
}

/// A walk that does not borrow its function. It reads a block's terminator only on the step after giving the
/// block, so a pass may change that terminator in between.
pub struct Walk {
    pending: SmallVec<[Event; 16]>,
    last_block: Option<BlockId>,
}

impl Walk {
    /// A walk from `start` to the end of its region.
    pub fn new(start: BlockId) -> Walk {
        Walk { pending: SmallVec::from_slice(&[Event::Block(start)]), last_block: None }
    }

    /// The next step.
    #[inline]
    pub fn next(&mut self, function: &Function) -> Option<Event> {
        if let Some(owner) = self.last_block.take()
            && let Some(merge) = function[owner].terminator.merge()
        {
            self.enter(&function[owner].terminator, owner, merge);
            return Some(Event::Enter(owner));
        }
        let event = self.pending.pop()?;
        if let Event::Block(block) = event {
            self.last_block = Some(block);
        }
        Some(event)
    }

    fn enter(&mut self, terminator: &Terminator, owner: BlockId, merge: BlockId) {
        self.pending.push(Event::Block(merge));
        self.pending.push(Event::Leave(owner));
        for (index, block) in terminator.inner_blocks().rev().enumerate() {
            if index > 0 {
                self.pending.push(Event::NextRegion(owner));
            }
            self.pending.push(Event::Block(block));
        }
    }

    /// The next block.
    pub fn next_block(&mut self, function: &Function) -> Option<BlockId> {
        loop {
            if let Event::Block(block) = self.next(function)? {
                return Some(block);
            }
        }
    }

    /// Goes on from the terminator of `block`, and not from that of the block just given. A pass that has split
    /// that block calls this with the last piece, to skip what it has made.
    pub fn resume_after(&mut self, block: BlockId) {
        self.last_block = Some(block);
    }
}

impl Function {
    /// Its blocks in owner order, with the bounds of their constructs.
    pub fn events(&self) -> impl Iterator<Item = Event> {
        let mut walk = Walk::new(self.entry);
        std::iter::from_fn(move || walk.next(self))
    }

    /// Its blocks in owner order.
    pub fn walk(&self) -> impl Iterator<Item = BlockId> {
        self.walk_from(self.entry)
    }

    /// The blocks from `start` to the end of its region, in owner order.
    pub fn walk_from(&self, start: BlockId) -> impl Iterator<Item = BlockId> {
        let mut pending: SmallVec<[BlockId; 16]> = SmallVec::from_slice(&[start]);
        std::iter::from_fn(move || {
            let block = pending.pop()?;
            if let Some(merge) = self[block].terminator.merge() {
                pending.push(merge);
                self[block].terminator.inner_blocks().rev().for_each(|inner| pending.push(inner));
            }
            Some(block)
        })
    }

    /// The last block of the region that `block` stands in.
    pub fn end_of_region(&self, mut block: BlockId) -> BlockId {
        while let Some(merge) = self[block].terminator.merge() {
            block = merge;
        }
        block
    }

    /// The edge that the region of `block` takes at its end, if that is a jump.
    pub fn jump_at_end(&self, block: BlockId) -> Option<Edge> {
        let Terminator::Jump { edge } = self[self.end_of_region(block)].terminator else { return None };
        Some(edge)
    }

    /// Its instructions in owner order, without the parameters of blocks.
    pub fn walk_insts(&self) -> impl Iterator<Item = InstId> {
        self.walk().flat_map(|block| self[block].insts.iter().copied())
    }
}
