//! Finds the most trips that a loop can make, by running it on the values that are constants.
//!
//! A construct whose way is not known is stepped over. It may leave the loop, which only makes for fewer trips.

use cranelift_entity::SecondaryMap;
use nanoshade_ir::ssa::{BlockId, Edge, Function, InstId, Terminator, Value, ValueKind};
use nanoshade_ir::{Const, Context, Op, fold};
use smallvec::SmallVec;

use super::Loop;

/// How many trips are tried in which branches are decided, but none that could leave the loop.
const BLIND_TRIPS: usize = 64;

/// The constant that each value has in the trip being run. Loops must be counted from the inside out, so that
/// none sees what the run of another has left.
#[derive(Default)]
pub(super) struct Counter {
    values: SecondaryMap<InstId, Option<Const>>,
}

/// What the constants told of one trip.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Trip {
    DecidedNothing,
    DecidedBranch,
    DecidedToStay,
    Left,
}

impl Counter {
    /// How many trips begin before one is sure to leave, if that is within `limit`.
    pub fn count(
        &mut self,
        cx: &mut Context,
        function: &Function,
        each: Loop,
        limit: usize,
    ) -> Option<usize> {
        self.take(cx, function, each.body);
        for trips in 1..=limit {
            match self.trip(cx, function, each) {
                Trip::Left => return Some(trips),
                Trip::DecidedToStay => {}
                Trip::DecidedBranch if trips < BLIND_TRIPS => {}
                _ => break,
            }
        }
        None
    }

    fn trip(&mut self, cx: &mut Context, function: &Function, each: Loop) -> Trip {
        let (mut block, mut trip, mut is_continuing) = (each.body.target, Trip::DecidedNothing, false);
        // The merges of the `If`s that have been entered.
        let mut merges = SmallVec::<[BlockId; 4]>::new();
        loop {
            is_continuing |= block == each.continuing;
            function[block].insts.iter().for_each(|&id| self.values[id] = self.evaluate(cx, function, id));
            let terminator = &function[block].terminator;
            let tested = terminator.operands(function).first();
            let bit = tested.and_then(|&value| cx.constants.bits(self.known(cx, value)?));
            block = match (terminator, bit) {
                (&Terminator::If { then, otherwise, merge, .. }, Some(bit)) => {
                    let (taken, other) = if bit == 1 { (then, otherwise) } else { (otherwise, then) };
                    let stays = function.jump_at_end(other).is_some_and(|edge| edge.target == each.merge);
                    trip = trip.max(if stays { Trip::DecidedToStay } else { Trip::DecidedBranch });
                    merges.push(merge);
                    taken
                }
                (&Terminator::Jump { edge }, _)
                    if edge.target == each.continuing || merges.pop() == Some(edge.target) =>
                {
                    self.take(cx, function, edge);
                    edge.target
                }
                (&Terminator::BackEdge { repeat }, _)
                | (&Terminator::BackEdgeIf { repeat, .. }, None | Some(1)) => {
                    self.take(cx, function, repeat);
                    return if bit.is_some() { Trip::DecidedToStay } else { trip };
                }
                _ => {
                    let Some(merge) = terminator.merge() else { return Trip::Left };
                    let next = if each.has_continue && !is_continuing { each.continuing } else { merge };
                    function[next].parameters.iter().for_each(|&id| self.values[id] = None);
                    next
                }
            };
        }
    }

    fn take(&mut self, cx: &Context, function: &Function, edge: Edge) {
        let arguments: SmallVec<[_; 8]> =
            function[edge.arguments].iter().map(|&argument| self.known(cx, argument)).collect();
        function[edge.target]
            .parameters
            .iter()
            .zip(arguments)
            .for_each(|(&id, value)| self.values[id] = value);
    }

    fn known(&self, cx: &Context, value: Value) -> Option<Const> {
        match value.kind() {
            ValueKind::Inst(id) => self.values[id],
            ValueKind::Const(constant) if !cx.constants.is_specializable(constant) => Some(constant),
            _ => None,
        }
    }

    fn evaluate(&self, cx: &mut Context, function: &Function, id: InstId) -> Option<Const> {
        let (op, ty) = (function[id].op, function[id].ty);
        let operands = function.operands(id).iter().map(|&operand| self.known(cx, operand));
        if let Op::LogicalAnd | Op::LogicalOr = op {
            let is_decisive = |&each: &Const| cx.constants.bits(each) == Some((op == Op::LogicalOr).into());
            if let Some(decisive) = operands.clone().flatten().find(is_decisive) {
                return Some(decisive);
            }
        }
        let operands: SmallVec<[Const; 4]> = operands.collect::<Option<_>>()?;
        if op.is_pure() && op != Op::Variable { fold::evaluate(cx, op, ty, &operands) } else { None }
    }
}
