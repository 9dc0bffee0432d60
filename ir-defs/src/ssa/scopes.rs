//! Joins blocks, and dissolves the scopes that nothing leaves early.

use std::mem;

use cranelift_entity::{EntitySet, SecondaryMap};

use super::{BlockId, Builder, Edit, Event, Function, Terminator, Walk};

impl Builder<'_> {
    /// Moves the instructions and the terminator of `from` to the end of `block`, in place of its terminator.
    pub fn absorb(&mut self, block: BlockId, from: BlockId) {
        let from = &mut self.function[from];
        let (insts, terminator, span) =
            (mem::take(&mut from.insts), mem::take(&mut from.terminator), from.span);
        let block = &mut self.function[block];
        block.insts.extend(insts);
        (block.terminator, block.span) = (terminator, span);
    }

    /// Replaces each `Scope` that is left only at its end with its body, and brings every use up to date.
    pub fn dissolve_scopes(&mut self) {
        let idle = idle_merges(&self.function);
        let mut walk = Walk::new(self.function.entry);
        while let Some(block) = walk.next_block(&self.function) {
            loop {
                match self.function[block].terminator {
                    Terminator::Scope { body, merge } if idle.contains(merge) => self.absorb(block, body),
                    Terminator::Jump { edge } if idle.contains(edge.target) => {
                        for index in 0..self.function[edge.arguments].len() {
                            self.replace(
                                self.function[edge.target].parameters[index],
                                self.function[edge.arguments][index],
                            );
                        }
                        self.absorb(block, edge.target);
                    }
                    _ => break,
                }
            }
            self.rewrite_block(block, |_, _| Edit::Keep);
        }
    }
}

/// The merge blocks of the scopes that have no exit but at their end.
fn idle_merges(function: &Function) -> EntitySet<BlockId> {
    let (mut idle, mut exits) = (EntitySet::new(), SecondaryMap::<BlockId, u32>::new());
    // Where the last block that control can reach jumps to.
    let mut last_target = None;
    for event in function.events() {
        match event {
            Event::Block(block) => match function[block].terminator {
                Terminator::Jump { edge } => {
                    exits[edge.target] += 1;
                    last_target = Some(edge.target);
                }
                Terminator::Unreachable if idle.contains(block) && exits[block] == 0 => {}
                _ => last_target = None,
            },
            Event::Leave(owner) if let Terminator::Scope { merge, .. } = function[owner].terminator => {
                idle.extend((exits[merge] == u32::from(last_target == Some(merge))).then_some(merge));
            }
            _ => {}
        }
    }
    idle
}
