//! Unrolls the loops that ask for it, where the number of trips can be known.
//!
//! The loop becomes a `Scope` for `break` to leave, which holds one `Scope` per trip for `continue` to leave.
//! Constants then decide each trip's test, and turn the arrays that the counter indexed into values.
//!
//! ```text
//! loop (^2 0) ^5 ^6 Unroll            Store (AccessChain $out 0) 0
//! ^2 (%i)  if (%i < 2) ..             Store (AccessChain $out 1) 1
//!   Store (AccessChain $out %i) %i
//! ^5  back-edge (^2 (IAdd %i 1))
//! ```
//!
//! HLSL needs this to index resources that are held in locals. In GLSL, only the loops that `glslc -O` unrolls
//! go, because programs patch the hints of the others: those with one exit, no `continue` and no inner loop.

mod trips;

use nanoshade_ir::options::Optimization;
use nanoshade_ir::spv::LoopControl;
use nanoshade_ir::ssa::{
    BlockId, Builder, Edge, Event, Function, InstId, Module, Operands, Terminator, Value,
};
use nanoshade_ir::{Context, Forms, Pass, Run, limits};

use self::trips::Counter;
use super::arrivals::Arrivals;
use super::copier::Copier;
use super::{mem2reg, propagate_constants, split_variables};

/// The pass.
pub const PASS: Pass = Pass::new("unroll", "Unrolls the loops that ask for it.", Run::Ssa(run))
    .introduces(Forms::FarJump)
    .only_if(|options| options.is_hlsl() || options.optimization == Optimization::Speed);

/// How many levels of a nest of loops are unrolled.
const ROUNDS: u32 = 8;

/// How many trips a loop may begin.
const MAX_TRIPS: usize = 4096;

/// The parts of a `Loop`.
#[derive(Clone, Copy)]
struct Loop {
    owner: BlockId,
    body: Edge,
    continuing: BlockId,
    merge: BlockId,
    /// Whether anything but the end of its body jumps to `continuing`.
    has_continue: bool,
}

fn run(cx: &mut Context, module: &mut Module) {
    let mut budget = limits::UNROLLED;
    module.edit_all(cx, |b| {
        for _ in 0..ROUNDS {
            let loops = choose(b, &mut budget);
            if loops.is_empty() {
                break;
            }
            let (original, mut copier) = (b.function.clone(), Copier::default());
            loops.into_iter().for_each(|(each, trips)| unroll(b, &original, &mut copier, each, trips));
            propagate_constants::propagate(b);
            if b.module.forms.contains(Forms::LocalVariable) {
                split_variables::split(b);
                mem2reg::promote(b);
                propagate_constants::propagate(b);
            }
        }
    });
}

fn asks_to_unroll(terminator: &Terminator) -> bool {
    matches!(terminator, Terminator::Loop { hints, .. } if hints.has(LoopControl::Unroll))
}

/// The loops to unroll now, none inside another, each with the number of trips that it begins.
fn choose(b: &mut Builder, budget: &mut usize) -> Vec<(Loop, usize)> {
    let (function, mut chosen) = (&b.function, Vec::new());
    if !function.blocks.values().any(|block| asks_to_unroll(&block.terminator)) {
        return chosen;
    }
    let (arrivals, mut counter) = (Arrivals::of(function), Counter::default());
    // Positions count instructions and blocks. No loop is chosen that has an obstacle inside it.
    let (mut position, mut starts, mut last_obstacle) = (0, Vec::new(), 0);
    for event in function.events() {
        match event {
            Event::Block(block) => position += 1 + function[block].insts.len(),
            Event::Enter(_) => starts.push(position),
            Event::NextRegion(_) => {}
            Event::Leave(owner) => {
                let (start, terminator) = (starts.pop().unwrap_or_default(), &function[owner].terminator);
                let Terminator::Loop { body, continuing, merge, .. } = *terminator else { continue };
                let end = function.end_of_region(body.target);
                let has_continue = arrivals.at(continuing).any(|arrival| arrival.from != end);
                let (each, size) = (Loop { owner, body, continuing, merge, has_continue }, position - start);
                let is_hlsl = b.cx.options.is_hlsl();
                let is_simple = !has_continue && arrivals.at(merge).count() == 1;
                if asks_to_unroll(terminator)
                    && last_obstacle <= start
                    && (is_hlsl || is_simple)
                    && let Some(trips) = counter.count(b.cx, function, each, MAX_TRIPS.min(*budget / size))
                {
                    *budget -= trips * size;
                    chosen.push((each, trips));
                    last_obstacle = position;
                } else if !is_hlsl {
                    last_obstacle = position;
                }
            }
        }
    }
    chosen
}

fn unroll(b: &mut Builder, original: &Function, copier: &mut Copier, each: Loop, trips: usize) {
    (b.block, b.span) = (each.owner, original[each.owner].span);
    let first = b.add_block();
    b.terminate(Terminator::Scope { body: first, merge: each.merge });
    b.block = first;
    let mut variables = Operands::from_slice(&original[each.body.arguments]);
    for _ in 0..trips {
        let [body, continuing] = b.scope();
        let joined = &original[each.continuing].parameters;
        let parameter = |&id: &InstId| {
            Value::from(b.flagged(original[id].flags, |b| b.add_parameter(continuing, original[id].ty)))
        };
        copier.bind(joined, &joined.iter().map(parameter).collect::<Operands>());
        copier.bind(&original[each.body.target].parameters, &variables);
        copier.redirect(each.continuing, continuing);
        copier.region((original, each.body.target), (&mut b.function, body), |_, _| {});
        copier.region((original, each.continuing), (&mut b.function, continuing), |_, _| {});

        b.block = b.function.end_of_region(continuing);
        let repeat = match b.function[b.block].terminator {
            Terminator::BackEdge { repeat } => repeat,
            Terminator::BackEdgeIf { condition, repeat, exit } => {
                let [stay, leave, next] = b.branch(condition);
                b.function[leave].terminator = Terminator::Jump { edge: exit };
                b.block = stay;
                b.jump(next, &[]);
                b.block = next;
                repeat
            }
            _ => return,
        };
        variables = Operands::from_slice(&b.function[repeat.arguments]);
    }
    b.terminate(Terminator::Unreachable);
}
