//! Moves what gives the same on every trip of a loop to before the loop.
//!
//! An instruction moves only if it is harmless, since the loop may make no trip, and never out of a branch.
//!
//! ```text
//! loop (^2 0) ^3 ^4               %1 FMul %a %b
//! ^2 (%i)                         loop (^2 0) ^3 ^4
//!   %1 FMul %a %b                 ^2 (%i)
//! ```

use std::mem;

use cranelift_entity::SecondaryMap;
use nanoshade_ir::ssa::{BlockId, Builder, Event, InstId, Module, Terminator, Walk};
use nanoshade_ir::{Context, Pass, Run};

use super::speculation::is_harmless;

/// The pass.
pub const PASS: Pass =
    Pass::new("hoist-invariants", "Moves what a loop does not change to before it.", Run::Ssa(run))
        .only_if(super::is_asked_for);

fn run(cx: &mut Context, module: &mut Module) {
    module.edit_all(cx, |b| {
        if b.function.blocks.values().any(|block| matches!(block.terminator, Terminator::Loop { .. })) {
            hoist(b);
        }
    });
}

/// A construct that the walk is inside.
struct Open {
    owner: BlockId,
    /// The least depth that its code can move to, by leaving loops alone.
    floor: usize,
}

fn hoist(b: &mut Builder) {
    // How many constructs enclose each value.
    let mut depths = SecondaryMap::<InstId, u32>::with_capacity(b.function.insts.len());
    let (mut walk, mut open) = (Walk::new(b.function.entry), Vec::<Open>::new());
    while let Some(event) = walk.next(&b.function) {
        let (depth, floor) = (open.len(), open.last().map_or(0, |construct| construct.floor));
        match event {
            Event::Enter(owner) => {
                let is_loop = matches!(b.function[owner].terminator, Terminator::Loop { .. });
                open.push(Open { owner, floor: if is_loop { floor } else { depth + 1 } });
            }
            Event::Leave(_) => _ = open.pop(),
            Event::Block(block) if depth > 0 => {
                b.function[block].parameters.iter().for_each(|&id| depths[id] = depth as u32);
                let mut insts = mem::take(&mut b.function[block].insts);
                insts.retain(|&mut id| {
                    let operands = b.function.operands(id).iter().filter_map(|operand| operand.as_inst());
                    let least = operands.map(|operand| depths[operand] as usize).fold(floor, usize::max);
                    let moves = least < depth && is_harmless(b, id);
                    if moves {
                        b.function[open[least].owner].insts.push(id);
                    }
                    depths[id] = if moves { least } else { depth } as u32;
                    !moves
                });
                b.function[block].insts = insts;
            }
            _ => {}
        }
    }
}
