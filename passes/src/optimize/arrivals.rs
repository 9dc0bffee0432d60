//! The edges that arrive at each block, and the parameters that all of them agree on.

use cranelift_entity::SecondaryMap;
use nanoshade_ir::ssa::{BlockId, Builder, Event, Function, InstId, Terminator, Value, Values, Walk};

/// What is known of the blocks that have been [`add`](Arrivals::add)ed, in owner order.
#[derive(Default)]
pub(crate) struct Arrivals {
    targets: SecondaryMap<BlockId, Target>,
    edges: Vec<Arrival>,
    /// When each value is defined: twice the position of its block, plus one unless it is a parameter.
    times: SecondaryMap<InstId, u32>,
    now: u32,
}

#[derive(Clone, Copy, Default)]
struct Target {
    last_edge: Option<u32>,
    /// Of the values that its edges see, it sees those that are defined by this time.
    horizon: u32,
}

/// An edge, seen from its target.
#[derive(Clone, Copy)]
pub(crate) struct Arrival {
    pub from: BlockId,
    pub arguments: Values,
    previous: Option<u32>,
}

impl Arrivals {
    /// Those of a whole function.
    pub fn of(function: &Function) -> Arrivals {
        let mut arrivals = Arrivals::default();
        function.walk().for_each(|block| arrivals.add(function, block));
        arrivals
    }

    /// Notes the values that `block` defines, and the edges that leave it.
    pub fn add(&mut self, function: &Function, block: BlockId) {
        let terminator = &function[block].terminator;
        if self.now == 0 {
            if terminator.merge().is_none() {
                return;
            }
            self.times.resize(function.insts.len());
            self.targets.resize(function.blocks.len());
            self.edges.reserve(function.blocks.len());
        }
        function[block].parameters.iter().for_each(|&id| self.times[id] = self.now);
        function[block].insts.iter().for_each(|&id| self.times[id] = self.now + 1);
        if let Some(merge) = terminator.merge() {
            terminator
                .inner_blocks()
                .chain([merge])
                .for_each(|owned| self.targets[owned].horizon = self.now + 1);
        }
        self.now += 2;
        if let Terminator::Loop { continuing, .. } = *terminator {
            self.targets[continuing].horizon = self.now;
        }
        for edge in terminator.edges() {
            let previous = self.targets[edge.target].last_edge.replace(self.edges.len() as u32);
            self.edges.push(Arrival { from: block, arguments: edge.arguments, previous });
        }
    }

    /// The edges that arrive at `block`, last first.
    pub fn at(&self, block: BlockId) -> impl Iterator<Item = Arrival> {
        let edge = |index: Option<u32>| Some(self.edges[index? as usize]);
        std::iter::successors(edge(self.targets[block].last_edge), move |arrival| edge(arrival.previous))
    }

    /// Replaces each parameter of `block` that only ever gets one value, if the block can see that value.
    /// Returns whether there was any.
    pub fn forward_parameters(&self, b: &mut Builder, block: BlockId) -> bool {
        let mut has_changed = false;
        for index in 0..b.function[block].parameters.len() {
            let parameter = b.function[block].parameters[index];
            if b.resolve(parameter.into()) != parameter.into() {
                continue;
            }
            let arguments = self.at(block).map(|arrival| b.resolve(b.function[arrival.arguments][index]));
            let mut defined = arguments.filter(|&value| value != parameter.into() && !b.is_undefined(value));
            let only = defined.next();
            if only.is_none_or(|only| self.is_visible(only, block) && defined.all(|value| value == only)) {
                drop(defined);
                let value = only.unwrap_or_else(|| b.undefined(b.function[parameter].ty));
                b.replace(parameter, value);
                has_changed = true;
            }
        }
        has_changed
    }

    /// Does that for every block but the entry.
    pub fn forward_all_parameters(&self, b: &mut Builder) {
        // What a loop leaves unchanged is known only at its end, and may settle parameters inside it.
        for _ in 0..2 {
            let (mut walk, mut has_changed_loop) = (Walk::new(b.function.entry), false);
            while let Some(event) = walk.next(&b.function) {
                match event {
                    Event::Block(block) if block != b.function.entry => _ = self.forward_parameters(b, block),
                    Event::Leave(owner)
                        if let Terminator::Loop { body, .. } = b.function[owner].terminator =>
                    {
                        has_changed_loop |= self.forward_parameters(b, body.target);
                    }
                    _ => {}
                }
            }
            if !has_changed_loop {
                break;
            }
        }
    }

    fn is_visible(&self, argument: Value, block: BlockId) -> bool {
        argument.as_inst().is_none_or(|id| self.times[id] <= self.targets[block].horizon)
    }
}
