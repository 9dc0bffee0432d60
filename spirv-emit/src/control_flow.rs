//! Blocks, branches and phis.
//!
//! Blocks are written in the order of their owners, so every edge but a loop's back edge is written before its
//! target. That makes a phi complete when it is written, and leaves two words to patch in each of a loop's.

use cranelift_entity::SecondaryMap;
use nanoshade_ir::spv::{LoopControl, SelectionControl};
use nanoshade_ir::ssa::{BlockId, Case, Edge, Function, Terminator, Value, Values};
use nanoshade_ir::{Annotations, Op, Sort};
use smallvec::SmallVec;

use crate::constants::literal;
use crate::section::Words;
use crate::{Emitter, Id};

/// The length of a loop header's phi, which ends with the value and the label of the back edge.
const LOOP_PHI_WORDS: usize = 7;

#[derive(Default)]
pub(crate) struct Flow {
    blocks: SecondaryMap<BlockId, BlockState>,
    arrivals: Vec<Arrival>,
    /// The blocks still to write, the next one last.
    pending: Vec<BlockId>,
    first_label: Id,
    /// The label of the SPIR-V block being written.
    label: Id,
}

impl Flow {
    pub fn is_in_first_block(&self) -> bool {
        self.label == self.first_label
    }
}

#[derive(Clone, Copy, Default)]
struct BlockState {
    /// A block that nothing has mentioned by its turn was bypassed, and is left out.
    label: Id,
    /// The last of its arrivals, as an index.
    last_arrival: Option<u32>,
    /// Whether it is the merge or continuing block of a loop.
    ends_trip: bool,
    /// For the body of a loop, the block that owns it.
    loop_owner: Option<BlockId>,
    /// For the body of a loop, the position of its phis in the code.
    phis: usize,
}

/// An edge that has been written, and that carries arguments.
#[derive(Clone, Copy)]
struct Arrival {
    from: Id,
    arguments: Values,
    previous: Option<u32>,
}

impl Emitter<'_> {
    /// Writes the body of the function whose id is `definition`.
    pub fn blocks(&mut self, function: &Function, definition: Id) {
        self.body.flow.blocks.clear();
        self.body.flow.blocks.resize(function.blocks.len());
        self.body.flow.arrivals.clear();
        self.body.flow.first_label = self.label(function.entry);
        self.body.flow.pending.push(function.entry);
        while let Some(id) = self.body.flow.pending.pop() {
            let (block, state) = (&function[id], self.body.flow.blocks[id]);
            if state.label == 0 {
                continue;
            }
            self.start_block(state.label);
            if id == function.entry {
                self.describe_definition(function, definition);
            } else {
                self.phis(function, id);
            }
            for &inst in &block.insts {
                self.instruction(function, inst);
            }
            self.locate(block.span);
            if let Some(owner) = state.loop_owner
                && let Terminator::Loop { continuing, merge, hints, .. } = &function[owner].terminator
            {
                self.loop_merge(*merge, *continuing, hints);
                if !self.is_plain_branch(function, &block.terminator) {
                    let label = self.fresh_id();
                    self.code.write(Op::Branch, &[label]);
                    self.start_block(label);
                    self.locate(block.span);
                }
            }
            self.terminator(function, id);
            self.attribute_to(block.span);
        }
    }

    fn label(&mut self, block: BlockId) -> Id {
        if self.body.flow.blocks[block].label == 0 {
            self.body.flow.blocks[block].label = self.fresh_id();
        }
        self.body.flow.blocks[block].label
    }

    fn start_block(&mut self, label: Id) {
        self.code.write(Op::Label, &[label]);
        self.body.flow.label = label;
        self.debug.start_block();
    }

    /// Notes that the current block takes `edge`, and returns the label to branch to.
    fn take(&mut self, edge: Edge) -> Id {
        if !edge.arguments.is_empty() {
            let flow = &mut self.body.flow;
            let previous = flow.blocks[edge.target].last_arrival.replace(flow.arrivals.len() as u32);
            flow.arrivals.push(Arrival { from: flow.label, arguments: edge.arguments, previous });
        }
        self.label(edge.target)
    }

    /// Likewise for a back edge.
    fn repeat(&mut self, function: &Function, edge: Edge) -> Id {
        let BlockState { label, phis, .. } = self.body.flow.blocks[edge.target];
        for (count, &argument) in (1..).zip(&function[edge.arguments]) {
            let (end, source) = (phis + count * LOOP_PHI_WORDS, [self.value(argument), self.body.flow.label]);
            self.code[end - 2..end].copy_from_slice(&source);
        }
        label
    }

    fn phis(&mut self, function: &Function, block: BlockId) {
        let flow = &mut self.body.flow;
        flow.blocks[block].phis = self.code.len();
        let state = flow.blocks[block];
        let arrival = |index: Option<u32>| Some(flow.arrivals[index? as usize]);
        let arrivals = std::iter::successors(arrival(state.last_arrival), |each| arrival(each.previous));
        let arrivals: SmallVec<[Arrival; 4]> = arrivals.collect();

        for (index, &parameter) in function[block].parameters.iter().enumerate() {
            let mut words = Words::from_slice(&[0, 0]);
            for arrival in arrivals.iter().rev() {
                words.extend([self.value(function[arrival.arguments][index]), arrival.from]);
            }
            if state.loop_owner.is_some() {
                words.extend([0, 0]);
            } else if words.len() > 2 && words[2..].iter().step_by(2).all(|&value| value == words[2]) {
                self.body.values[parameter] = words[2];
                continue;
            }
            let inst = &function[parameter];
            (words[0], words[1]) = (self.computed_type(inst.ty), self.define(parameter));
            self.code.write(if arrivals.is_empty() { Op::Undef } else { Op::Phi }, &words);
            self.mark_flags(words[1], inst.flags);
        }
    }

    fn terminator(&mut self, function: &Function, block: BlockId) {
        let terminator = &function[block].terminator;
        match *terminator {
            Terminator::If { condition, then, otherwise, merge, hint } => {
                if !self.is_plain_branch(function, terminator) {
                    self.selection_merge(merge, hint);
                }
                self.conditional(function, condition, [then, otherwise], merge);
            }
            Terminator::Switch { selector, merge, hint, ref cases } => {
                self.selection_merge(merge, hint);
                self.switch(function, selector, cases, merge);
            }
            Terminator::Scope { body, merge } => {
                self.selection_merge(merge, None);
                let operands = [self.constant(self.zero), self.label(body)];
                self.code.write(Op::Switch, &operands);
                self.body.flow.pending.extend([merge, body]);
            }
            Terminator::Loop { body, continuing, merge, .. } => {
                let flow = &mut self.body.flow;
                flow.blocks[body.target].loop_owner = Some(block);
                flow.blocks[continuing].ends_trip = true;
                flow.blocks[merge].ends_trip = true;
                flow.pending.extend([merge, continuing, body.target]);
                let header = self.take(body);
                self.code.write(Op::Branch, &[header]);
            }
            Terminator::Jump { edge } => {
                let target = self.take(edge);
                self.code.write(Op::Branch, &[target]);
            }
            Terminator::BackEdge { repeat } => {
                let header = self.repeat(function, repeat);
                self.code.write(Op::Branch, &[header]);
            }
            Terminator::BackEdgeIf { condition, repeat, exit } => {
                let operands = [self.value(condition), self.repeat(function, repeat), self.take(exit)];
                self.code.write(Op::BranchConditional, &operands);
            }
            Terminator::Return { value: None } => self.code.write(Op::Return, &[]),
            Terminator::Return { value: Some(value) } => {
                let value = self.value(value);
                self.code.write(Op::ReturnValue, &[value]);
            }
            Terminator::Exit { op, operands } => {
                self.requirements.add(op.requirement());
                let start = self.code.begin();
                self.operands(&function[operands]);
                self.code.end(start, op);
            }
            Terminator::Unreachable => self.code.write(Op::Unreachable, &[]),
        }
    }

    /// The edge that a branch can take instead of going to `arm`, which does nothing but take it.
    fn bypass(&self, function: &Function, arm: BlockId, merge: BlockId) -> Option<Edge> {
        let block = &function[arm];
        let Terminator::Jump { edge } = block.terminator else { return None };
        let may_branch_there = edge.target == merge || self.body.flow.blocks[edge.target].ends_trip;
        (block.insts.is_empty() && block.parameters.is_empty() && may_branch_there).then_some(edge)
    }

    /// Whether it is a branch that needs no merge instruction: a jump, or a conditional `break` or `continue`.
    fn is_plain_branch(&self, function: &Function, terminator: &Terminator) -> bool {
        match *terminator {
            Terminator::If { then, otherwise, merge, hint: None, .. } => {
                let rejoins = |arm| self.bypass(function, arm, merge).map(|edge| edge.target == merge);
                matches!((rejoins(then), rejoins(otherwise)), (Some(a), Some(b)) if a != b)
            }
            Terminator::Jump { .. } => true,
            _ => false,
        }
    }

    fn conditional(&mut self, function: &Function, condition: Value, arms: [BlockId; 2], merge: BlockId) {
        let direct = |target| Edge { target, arguments: Values::new() };
        let [mut then, otherwise] = arms.map(|arm| self.bypass(function, arm, merge).unwrap_or(direct(arm)));
        // A phi tells edges apart only by the blocks that they come from.
        if then.target == otherwise.target {
            then = direct(arms[0]);
        }
        let operands = [self.value(condition), self.take(then), self.take(otherwise)];
        self.code.write(Op::BranchConditional, &operands);
        self.body.flow.pending.extend([merge, arms[1], arms[0]]);
    }

    fn switch(&mut self, function: &Function, selector: Value, cases: &[Case], merge: BlockId) {
        let constants = &self.cx.constants;
        let mut words = Words::from_slice(&[self.value(selector), 0]);
        for case in cases {
            let bypass = self.bypass(function, case.entry.target, merge);
            let bypass = bypass.filter(|edge| case.values.is_empty() && edge.target == merge);
            let label = self.take(bypass.unwrap_or(case.entry));
            if case.is_default {
                words[1] = label;
            }
            for &value in &case.values {
                let number = constants.ty(value).scalar().zip(constants.bits(value));
                let (scalar, bits) = number.expect("a case is a known integer");
                words.extend(literal(scalar, bits).chain([label]));
            }
        }
        self.code.write(Op::Switch, &words);
        self.body.flow.pending.push(merge);
        self.body.flow.pending.extend(cases.iter().rev().map(|case| case.entry.target));
    }

    fn selection_merge(&mut self, merge: BlockId, hint: Option<SelectionControl>) {
        let merge = self.label(merge);
        self.code.write(Op::SelectionMerge, &[merge, hint.map_or(0, |hint| hint.0)]);
    }

    fn loop_merge(&mut self, merge: BlockId, continuing: BlockId, hints: &Annotations<LoopControl>) {
        let mut words = Words::from_slice(&[self.label(merge), self.label(continuing), 0]);
        // A hint that the SPIR-V version lacks is dropped.
        let minor = self.cx.options.spirv.minor;
        let is_known = |hint| match hint {
            LoopControl::Unroll | LoopControl::DontUnroll => true,
            LoopControl::DependencyInfinite | LoopControl::DependencyLength => minor >= 1,
            _ => minor >= 4,
        };
        let mut hints: SmallVec<[_; 2]> = hints.iter().filter(|hint| is_known(hint.kind)).collect();
        hints.order_by(|hint| hint.kind);
        for hint in hints {
            words[2] |= hint.kind.0;
            self.push_operands(&mut words, &hint.operands);
        }
        self.code.write(Op::LoopMerge, &words);
    }
}
