//! Folds constants, simplifies composites, and drops the branches that cannot be taken.
//!
//! One walk does it all, since in owner order every edge to a block is seen before the block, but for a loop's
//! back edge. A construct whose way is known becomes a `Scope`, which then dissolves if it can.
//!
//! ```text
//! %c SLessThan 1 2
//! if %c ^2 ^3 ^4                  return 5.0
//! ^2  jump (^4 4.0)
//! ^3  jump (^4 %y)
//! ^4 (%x)  return (FAdd %x 1.0)
//! ```

use std::mem;

use nanoshade_ir::ssa::{BlockId, Builder, Case, Edge, Event, Inst, InstId, Module, Terminator, Value, Walk};
use nanoshade_ir::{Context, Forms, Op, Pass, Run};

use super::arrivals::Arrivals;

/// The pass.
pub const PASS: Pass = Pass::new(
    "propagate-constants",
    "Folds constants, and drops the branches that cannot be taken.",
    Run::Ssa(run),
)
.introduces(Forms::FarJump)
.only_if(super::is_optimizing);

fn run(cx: &mut Context, module: &mut Module) {
    module.edit_all(cx, propagate);
}

/// Propagates the constants of one function.
pub(crate) fn propagate(b: &mut Builder) {
    let (mut walk, mut arrivals) = (Walk::new(b.function.entry), Arrivals::default());
    let (mut previous, mut has_scopes) = (None, false);
    while let Some(event) = walk.next(&b.function) {
        match event {
            Event::Block(block) => {
                // The first region of a construct is entered by its owner, and so is the second of an `If`.
                let is_join = match previous {
                    Some(Event::NextRegion(owner)) => {
                        !matches!(b.function[owner].terminator, Terminator::If { .. })
                    }
                    other => matches!(other, Some(Event::Leave(_))),
                };
                if is_join && arrivals.at(block).next().is_none() {
                    b.function[block].insts.clear();
                    b.function[block].terminator = Terminator::Unreachable;
                    b.module.forms |= Forms::FarJump;
                } else {
                    if is_join {
                        arrivals.forward_parameters(b, block);
                    }
                    b.rewrite_block(block, |b, id| simplify(b, id).into());
                    decide(b, block);
                    arrivals.add(&b.function, block);
                }
            }
            Event::Leave(owner) => {
                if let Terminator::Loop { body, continuing, merge, .. } = b.function[owner].terminator
                    && arrivals.at(body.target).nth(1).is_none()
                {
                    b.block = owner;
                    run_in_turn(b, body, &[continuing], merge);
                }
                has_scopes |= matches!(b.function[owner].terminator, Terminator::Scope { .. });
            }
            _ => {}
        }
        previous = Some(event);
    }
    if has_scopes {
        b.dissolve_scopes();
    }
}

fn known(b: &Builder, value: Value) -> Option<u64> {
    b.cx.constants.bits(value.as_const()?)
}

/// A simpler value than that of the instruction.
fn simplify(b: &mut Builder, id: InstId) -> Option<Value> {
    let Inst { op, ty, flags, .. } = b.function[id];
    if !op.is_pure() {
        return None;
    }
    let operands = b.operands(id);
    b.flags = flags;
    b.fold(op, ty, &operands).or_else(|| match (op, &operands[..]) {
        (Op::Select, &[condition, then, otherwise]) => known(b, condition)
            .map(|bit| if bit == 1 { then } else { otherwise })
            .or((then == otherwise).then_some(then)),
        (Op::LogicalAnd | Op::LogicalOr, &[left, right]) => {
            let decisive = u64::from(op == Op::LogicalOr);
            let given = |constant, other| {
                known(b, constant).map(|bit| if bit == decisive { constant } else { other })
            };
            given(left, right).or(given(right, left))
        }
        (Op::CompositeConstruct, parts) => b.whole_of(ty, parts),
        (Op::CompositeExtract, &[base, index]) if b.cx.part_count(b.ty(base)).is_some() => {
            let (origin, Some(at)) = b.origin_of_part(base, index.as_literal()?) else {
                return Some(b.extract(base, index.as_literal()?));
            };
            load_part(b, origin, at).or_else(|| (origin != base).then(|| b.extract(origin, at)))
        }
        (Op::VectorExtractDynamic, &[base, index]) => {
            let index =
                b.cx.constant_index(index).filter(|&index| Some(index) < b.cx.part_count(b.ty(base)))?;
            Some(b.extract(base, index))
        }
        _ => None,
    })
}

/// Loads just one part of a struct or an array that was loaded whole from read-only memory.
fn load_part(b: &mut Builder, whole: Value, index: u32) -> Option<Value> {
    let source = b.read_only_source(whole).filter(|_| b.ty(whole).scalar().is_none())?;
    let (ty, index) = (b.cx.types.part(b.ty(whole), index)?, b.cx.constants.i32(index as i32));
    let flags = mem::take(&mut b.flags) | b.function[whole.as_inst()?].flags;
    let pointer = b.access(source, &[index.into()], ty);
    b.flags = flags;
    Some(b.load(pointer))
}

/// Simplifies a terminator that tests a constant.
fn decide(b: &mut Builder, block: BlockId) {
    let tested = b.function[block].terminator.operands(&b.function).first().copied();
    let Some(bits) = tested.and_then(|value| known(b, value)) else { return };
    match mem::take(&mut b.function[block].terminator) {
        Terminator::If { then, otherwise, merge, .. } => {
            b.terminate(Terminator::Scope { body: if bits == 1 { then } else { otherwise }, merge });
        }
        Terminator::BackEdgeIf { repeat, .. } if bits == 1 => b.terminate(Terminator::BackEdge { repeat }),
        Terminator::BackEdgeIf { exit, .. } => b.terminate(Terminator::Jump { edge: exit }),
        Terminator::Switch { cases, merge, .. } => {
            let is_picked =
                |case: &Case| case.values.iter().any(|&value| b.cx.constants.bits(value) == Some(bits));
            let picked = cases.iter().position(is_picked).or(cases.iter().position(|case| case.is_default));
            let picked = picked.expect("a switch has a default");
            let later: Vec<BlockId> = cases[picked + 1..].iter().map(|case| case.entry.target).collect();
            run_in_turn(b, cases[picked].entry, &later, merge);
        }
        other => b.terminate(other),
    }
}

/// Ends the block with nested scopes that run the region at `first`, which may jump to the first of `later`,
/// and so on. Any of them may jump to `merge`.
fn run_in_turn(b: &mut Builder, first: Edge, later: &[BlockId], mut merge: BlockId) {
    for (index, parameter) in mem::take(&mut b.function[first.target].parameters).into_iter().enumerate() {
        b.replace(parameter, b.function[first.arguments][index]);
    }
    for &next in later.iter().rev() {
        let body = b.add_block();
        b.terminate(Terminator::Scope { body, merge });
        (b.block, merge) = (body, next);
    }
    b.terminate(Terminator::Scope { body: first.target, merge });
}
