//! Removes block parameters, with the arguments that they are given.

use cranelift_entity::{EntitySet, SecondaryMap};
use nanoshade_ir::Op;
use nanoshade_ir::ssa::{BlockId, Builder, Function, InstId, Value};

use super::arrivals::Arrivals;

/// Removes the parameters that always get one value, and those that no instruction or branch depends on.
pub(super) fn prune(b: &mut Builder) {
    let arrivals = Arrivals::of(&b.function);
    arrivals.forward_all_parameters(b);
    let blocks: Vec<_> = b.function.walk().collect();
    blocks.iter().for_each(|&block| b.update_uses(block));
    let live = live_parameters(&b.function, &blocks, &arrivals);
    retain(&mut b.function, &blocks, &live);
}

fn live_parameters(function: &Function, blocks: &[BlockId], arrivals: &Arrivals) -> EntitySet<InstId> {
    let (mut live, mut pending) = (EntitySet::with_capacity(function.insts.len()), Vec::new());
    let mut need = |pending: &mut Vec<InstId>, value: Value| {
        if let Some(id) = value.as_inst().filter(|&id| function[id].op == Op::Parameter && live.insert(id)) {
            pending.push(id);
        }
    };
    let mut sites = SecondaryMap::with_default((function.entry, 0));
    function.parameters().iter().for_each(|&id| need(&mut pending, id.into()));
    for &id in blocks {
        let block = &function[id];
        (0u32..).zip(&block.parameters).for_each(|(position, &parameter)| sites[parameter] = (id, position));
        for &inst in &block.insts {
            function.operands(inst).iter().for_each(|&operand| need(&mut pending, operand));
        }
        block.terminator.operands(function).iter().for_each(|&operand| need(&mut pending, operand));
    }
    while let Some(parameter) = pending.pop() {
        let (block, position) = sites[parameter];
        arrivals
            .at(block)
            .for_each(|arrival| need(&mut pending, function[arrival.arguments][position as usize]));
    }
    live
}

/// Keeps only the `live` parameters of these `blocks`, which are all that the function owns.
pub(super) fn retain(function: &mut Function, blocks: &[BlockId], live: &EntitySet<InstId>) {
    let has_dead = |&block: &BlockId| function[block].parameters.iter().any(|&id| !live.contains(id));
    if !blocks.iter().any(has_dead) {
        return;
    }
    for &block in blocks {
        let mut terminator = std::mem::take(&mut function[block].terminator);
        for edge in terminator.edges_mut().filter(|edge| !edge.arguments.is_empty()) {
            let (parameters, mut kept) = (&function.blocks[edge.target].parameters, 0);
            let arguments = edge.arguments.as_mut_slice(&mut function.lists);
            for index in (0..parameters.len()).filter(|&index| live.contains(parameters[index])) {
                arguments[kept] = arguments[index];
                kept += 1;
            }
            edge.arguments.truncate(kept, &mut function.lists);
        }
        function[block].terminator = terminator;
    }
    // Only now, since a back edge is matched against the parameters that its loop had.
    blocks.iter().for_each(|&block| function[block].parameters.retain(|&mut id| live.contains(id)));
}
