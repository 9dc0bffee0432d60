//! Turns the early returns of an inlined function into `else` arms, so that it needs no `Scope`.
//!
//! ```text
//! scope ^1 ^5
//! ^1  if %c ^2 ^3 ^4              if %c ^2 ^3 ^4
//!     ^2  jump (^5 0.0)           ^2  jump (^4 0.0)
//!     ^3  jump ^4                 ^3  jump (^4 (Sqrt %x))
//! ^4  jump (^5 (Sqrt %x))         ^4 (%result)
//! ^5 (%result)
//! ```

use std::mem;

use cranelift_entity::SecondaryMap;
use nanoshade_ir::ssa::{BlockId, Builder, Event, Function, Inst, Module, Operands, Terminator, Value};
use nanoshade_ir::{Context, Pass, Run};
use smallvec::SmallVec;

/// The pass.
pub const PASS: Pass =
    Pass::new("nest-exits", "Turns the early exits of a scope into `else` arms.", Run::Ssa(run))
        .only_if(super::is_asked_for);

/// How deeply the code of one scope may come to nest.
const MAX_DEPTH: u32 = 8;

/// How deep a scope may itself lie, so that a nest of them stays within SPIR-V's limit.
const MAX_OUTER_DEPTH: u32 = 24;

fn run(cx: &mut Context, module: &mut Module) {
    module.edit_all(cx, |b| {
        if !b.function.blocks.values().any(|block| matches!(block.terminator, Terminator::Scope { .. })) {
            return;
        }
        let (mut jumps, mut scopes) = (SecondaryMap::new(), Vec::new());
        let mut depth = 0;
        for event in b.function.events() {
            match event {
                Event::Block(block) => match b.function[block].terminator {
                    Terminator::Jump { edge } => jumps[edge.target] += 1,
                    Terminator::Scope { body, merge } if depth < MAX_OUTER_DEPTH => {
                        scopes.push((body, merge))
                    }
                    _ => {}
                },
                Event::Enter(_) => depth += 1,
                Event::NextRegion(_) => {}
                Event::Leave(_) => depth -= 1,
            }
        }
        let mut has_changed = false;
        for (body, exit) in scopes.into_iter().rev() {
            let mut plan = Plan { function: &b.function, jumps: &jumps, exit, forks: Vec::new() };
            if plan.add_region(body, MAX_DEPTH) == jumps[exit] {
                plan.forks.into_iter().for_each(|fork| funnel(b, fork, exit));
                has_changed = true;
            }
        }
        if has_changed {
            b.dissolve_scopes();
        }
    });
}

/// An `If` or a `Switch` of which at most one arm goes on to its merge.
struct Fork {
    arms: SmallVec<[BlockId; 2]>,
    merge: BlockId,
}

struct Plan<'a> {
    function: &'a Function,
    /// How many jumps go to each block.
    jumps: &'a SecondaryMap<BlockId, u32>,
    /// The merge of the scope.
    exit: BlockId,
    /// Inner and later ones first.
    forks: Vec<Fork>,
}

impl Plan<'_> {
    /// Returns how many jumps to the exit can be brought to the end of the region that goes on at `block`.
    fn add_region(&mut self, mut block: BlockId, depth: u32) -> u32 {
        let function = self.function;
        while let Some(merge) = function[block].terminator.merge() {
            let terminator = &function[block].terminator;
            let rejoins = |&arm: &BlockId| function.jump_at_end(arm).is_some_and(|edge| edge.target == merge);
            let is_fork = match terminator {
                Terminator::If { .. } => self.jumps[merge] <= 1,
                // Only the very end of a case can fall through.
                Terminator::Switch { .. } => {
                    terminator.inner_blocks().chain([merge]).all(|it| self.jumps[it] == 0)
                }
                _ => false,
            };
            if is_fork && depth > 0 {
                let leaving = terminator.inner_blocks().filter(|arm| !rejoins(arm));
                let exits: u32 = leaving.map(|arm| self.add_region(arm, depth - 1)).sum();
                if exits > 0 {
                    let later = if self.jumps[merge] == 1 { self.add_region(merge, depth - 1) } else { 0 };
                    self.forks.push(Fork { arms: terminator.inner_blocks().collect(), merge });
                    return exits + later;
                }
            }
            block = merge;
        }
        matches!(function[block].terminator, Terminator::Jump { edge } if edge.target == self.exit).into()
    }
}

/// Moves what follows a fork into the arm that goes on, and leads the arms to `exit` by way of its merge.
fn funnel(b: &mut Builder, Fork { arms, merge }: Fork, exit: BlockId) {
    let parameters = mem::take(&mut b.function[merge].parameters);
    for arm in arms {
        if let Some(edge) = b.function.jump_at_end(arm).filter(|edge| edge.target == merge) {
            (0..).zip(&parameters).for_each(|(index, &id)| b.replace(id, b.function[edge.arguments][index]));
            b.absorb(b.function.end_of_region(arm), merge);
        }
        let end = b.function.end_of_region(arm);
        match &mut b.function[end].terminator {
            Terminator::Jump { edge } if edge.target == exit => edge.target = merge,
            _ => {}
        }
    }
    (b.block, b.span) = (merge, b.function[merge].span);
    b.function[merge].insts.clear();
    let results = b.function[exit].parameters.clone();
    let like = |id| {
        let Inst { ty, flags, .. } = b.function[id];
        Value::from(b.flagged(flags, |b| b.add_parameter(merge, ty)))
    };
    let arguments: Operands = results.into_iter().map(like).collect();
    b.jump(exit, &arguments);
}
