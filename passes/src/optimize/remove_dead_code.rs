//! Removes the instructions, block parameters and constructs that no effect depends on.
//!
//! Everything is dead until an effect needs it. A live instruction needs its operands and the construct around
//! it; a parameter its arguments; a local the stores to it; and a construct its condition and every jump to
//! one of its blocks. So a loop that only counts goes as a whole.
//!
//! ```text
//! %1 ImageFetch %image %at
//! %2 FAdd %x 1.0                  %2 FAdd %x 1.0
//! Store $out %2                   Store $out %2
//! ```

use std::mem;

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{EntitySet, SecondaryMap};
use nanoshade_ir::ssa::{BlockId, Builder, Edit, Event, InstId, Module, Terminator, Value, Walk};
use nanoshade_ir::{Context, Op, Pass, Properties, Run};
use smallvec::SmallVec;

use super::arrivals::Arrivals;
use super::parameters;

/// The pass.
pub const PASS: Pass =
    Pass::new("remove-dead-code", "Removes the code that no effect depends on.", Run::Ssa(run))
        .only_if(super::is_optimizing);

fn run(cx: &mut Context, module: &mut Module) {
    module.edit_all(cx, remove);
}

/// Removes the dead code of one function.
pub(crate) fn remove(b: &mut Builder) {
    let arrivals = Arrivals::of(&b.function);
    arrivals.forward_all_parameters(b);
    let mut marker = Marker::new(b, &arrivals);
    marker.find_roots();
    marker.spread();
    let Marker { live, live_constructs, .. } = marker;
    sweep(b, &live, &live_constructs);
}

#[derive(Clone, Copy, Default)]
struct Site {
    block: PackedOption<BlockId>,
    /// For a parameter, its position.
    position: u32,
    /// For a variable, the last store to it. For such a store, the one before.
    store: PackedOption<InstId>,
}

struct Marker<'a, 'b> {
    b: &'a Builder<'b>,
    arrivals: &'a Arrivals,
    sites: SecondaryMap<InstId, Site>,
    /// The owner of the innermost construct around each block.
    parents: SecondaryMap<BlockId, PackedOption<BlockId>>,
    live: EntitySet<InstId>,
    live_constructs: EntitySet<BlockId>,
    /// What is live, but has yet to be asked what it needs.
    insts: Vec<InstId>,
    constructs: Vec<BlockId>,
}

impl<'a, 'b> Marker<'a, 'b> {
    fn new(b: &'a Builder<'b>, arrivals: &'a Arrivals) -> Self {
        let (parents, live_constructs, constructs) = Default::default();
        let count = b.function.insts.len();
        let (mut sites, live) = (SecondaryMap::new(), EntitySet::with_capacity(count));
        sites.resize(count);
        Marker {
            b,
            arrivals,
            sites,
            parents,
            live,
            live_constructs,
            insts: Vec::with_capacity(count),
            constructs,
        }
    }

    fn find_roots(&mut self) {
        let (function, mut owners) = (&self.b.function, SmallVec::<[BlockId; 8]>::new());
        function.parameters().iter().for_each(|&id| _ = self.live.insert(id));
        for event in function.events() {
            let block = match event {
                Event::Block(block) => block,
                Event::Enter(owner) => {
                    owners.push(owner);
                    continue;
                }
                Event::NextRegion(_) => continue,
                Event::Leave(_) => {
                    owners.pop();
                    continue;
                }
            };
            owners.last().iter().for_each(|&&owner| self.parents[block] = owner.into());
            for (position, &id) in (0..).zip(&function[block].parameters) {
                self.sites[id] = Site { block: block.into(), position, store: None.into() };
            }
            for &id in &function[block].insts {
                self.sites[id].block = block.into();
                if self.is_root(id) {
                    self.need(id.into());
                }
            }
            match function[block].terminator {
                Terminator::Return { .. } | Terminator::Exit { .. } => self.need_terminator(block),
                // A loop that nothing leaves must not become a way to its merge.
                Terminator::Loop { merge, .. } if self.arrivals.at(merge).next().is_none() => {
                    self.need_construct(block)
                }
                _ => {}
            }
        }
    }

    /// Whether an instruction is live in its own right. A store to a local is left to that local.
    fn is_root(&mut self, id: InstId) -> bool {
        let function = &self.b.function;
        match (function[id].op, function.operands(id)) {
            // A buffer that the source writes to stays in the interface, whatever is written.
            (Op::Store, &[pointer, value])
                if self.b.is_undefined(value) && !self.b.pointee(pointer).0.is_resource() =>
            {
                false
            }
            (Op::Store, &[pointer, _]) => {
                let root =
                    function.root_of(pointer).as_inst().filter(|&root| function[root].op == Op::Variable);
                root.map(|root| self.sites[id].store = mem::replace(&mut self.sites[root].store, id.into()))
                    .is_none()
            }
            // An input is volatile only to say that it can change.
            (Op::Load, &[pointer]) => {
                !self.b.pointee(pointer).0.is_read_only() && self.b.is_volatile(pointer)
            }
            // Memory operands may make a load volatile.
            (Op::Load, _) => true,
            (op, _) => op.is(Properties::WRITES),
        }
    }

    fn need(&mut self, value: Value) {
        if let Some(id) = self.b.resolve(value).as_inst()
            && self.live.insert(id)
        {
            self.insts.push(id);
        }
    }

    fn need_construct(&mut self, owner: BlockId) {
        if self.live_constructs.insert(owner) {
            self.constructs.push(owner);
        }
    }

    /// Notes that it matters whether `block` runs.
    fn need_block(&mut self, block: BlockId) {
        self.parents[block].expand().iter().for_each(|&owner| self.need_construct(owner));
    }

    fn need_terminator(&mut self, block: BlockId) {
        let function = &self.b.function;
        function[block].terminator.operands(function).iter().for_each(|&value| self.need(value));
        self.need_block(block);
    }

    fn spread(&mut self) {
        let (function, arrivals) = (&self.b.function, self.arrivals);
        loop {
            while let Some(id) = self.insts.pop() {
                let Site { block, position, store } = self.sites[id];
                let block = block.expect("a value is defined in some block");
                self.need_block(block);
                function.operands(id).iter().for_each(|&operand| self.need(operand));
                store.expand().iter().for_each(|&store| self.need(store.into()));
                for arrival in arrivals.at(block).take_while(|_| function[id].op == Op::Parameter) {
                    self.need(function[arrival.arguments][position as usize]);
                    self.need_block(arrival.from);
                }
            }
            let Some(owner) = self.constructs.pop() else { break };
            let terminator = &function[owner].terminator;
            self.need_terminator(owner);
            for target in terminator.inner_blocks().chain(terminator.merge()) {
                arrivals
                    .at(target)
                    .filter(|arrival| arrival.from != owner)
                    .for_each(|arrival| self.need_terminator(arrival.from));
            }
        }
    }
}

fn sweep(b: &mut Builder, live: &EntitySet<InstId>, live_constructs: &EntitySet<BlockId>) {
    let (mut walk, mut blocks) = (Walk::new(b.function.entry), Vec::new());
    while let Some(block) = walk.next_block(&b.function) {
        blocks.push(block);
        let mut owner = block;
        while let Some(merge) =
            b.function[block].terminator.merge().filter(|_| !live_constructs.contains(owner))
        {
            b.absorb(block, merge);
            owner = merge;
        }
        b.rewrite_block(block, |b, id| match b.function.definition(id.into()) {
            _ if live.contains(id) => Edit::Keep,
            Some((Op::DebugValue, &[value])) => {
                if value.as_inst().is_some_and(|held| !live.contains(held)) {
                    b.function.operands_mut(id)[0] = b.undefined(b.ty(value));
                }
                Edit::Keep
            }
            _ => Edit::Delete,
        });
    }
    parameters::retain(&mut b.function, &blocks, live);
}
