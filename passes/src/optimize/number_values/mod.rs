//! Reuses the values that have already been computed, loaded or stored.
//!
//! One walk keeps a table of instructions. An entry is good while the region that it stands in is open, which
//! is just when its value can be seen, so nothing is ever removed from the table. Convergent ops are not entered.
//!
//! ```text
//! %1 FMul %a %b                   %1 FMul %a %b
//! Store $sum %1                   Store $sum %1
//! %2 FMul %b %a
//! %3 FAdd (Load $sum) %2          %3 FAdd %1 %1
//! ```

mod memory;

use std::hash::{BuildHasher, Hash, Hasher};

use cranelift_entity::EntityRef;
use hashbrown::HashTable;
use hashbrown::hash_table::Entry;
use nanoshade_ir::ssa::{Builder, Edit, Event, Function, InstId, Module, Terminator, Value, Walk};
use nanoshade_ir::{Context, Op, Pass, Properties, Run};
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use self::memory::Memory;

/// The pass.
pub const PASS: Pass =
    Pass::new("number-values", "Reuses what has been computed, loaded or stored before.", Run::Ssa(run))
        .only_if(super::is_asked_for);

fn run(cx: &mut Context, module: &mut Module) {
    module.edit_all(cx, |b| {
        let table = HashTable::with_capacity(b.function.insts.len() / 2);
        let mut numbering = Numbering { table, regions: Regions::default(), memory: Memory::default() };
        let mut walk = Walk::new(b.function.entry);
        numbering.regions.open();
        while let Some(event) = walk.next(&b.function) {
            numbering.step(b, event);
        }
    });
}

/// A region, by how deep it lies and how many were opened before it.
#[derive(Clone, Copy)]
struct Region {
    depth: u32,
    serial: u32,
}

/// The regions that enclose the walk.
#[derive(Default)]
struct Regions {
    serials: SmallVec<[u32; 16]>,
    opened: u32,
}

impl Regions {
    fn open(&mut self) {
        self.serials.push(self.opened);
        self.opened += 1;
    }

    fn close(&mut self) {
        self.serials.pop();
    }

    fn innermost(&self) -> Region {
        let depth = self.serials.len() - 1;
        Region { depth: depth as u32, serial: self.serials[depth] }
    }

    fn is_open(&self, region: Region) -> bool {
        self.serials.get(region.depth as usize) == Some(&region.serial)
    }
}

struct Numbering {
    table: HashTable<(InstId, Region)>,
    regions: Regions,
    memory: Memory,
}

impl Numbering {
    fn step(&mut self, b: &mut Builder, event: Event) {
        match event {
            Event::Block(block) => b.rewrite_block(block, |b, id| self.inst(b, id)),
            Event::Enter(owner) => {
                self.regions.open();
                if let Terminator::Loop { .. } = b.function[owner].terminator {
                    self.memory.forget();
                }
            }
            Event::NextRegion(_) => {
                self.regions.close();
                self.regions.open();
            }
            Event::Leave(_) => self.regions.close(),
        }
    }

    fn inst(&mut self, b: &mut Builder, id: InstId) -> Edit {
        match (b.function[id].op, b.function.operands(id)) {
            (Op::Variable, _) => Edit::Keep,
            (Op::Load, &[pointer]) => {
                let known = self.memory.recall(&self.regions, pointer);
                known.map(Edit::Replace).unwrap_or_else(|| {
                    let part = self.part_of_known(b, id, pointer);
                    self.memory.note(
                        b,
                        self.regions.innermost(),
                        Op::Load,
                        pointer,
                        part.unwrap_or(id.into()),
                    );
                    part.into()
                })
            }
            (Op::Store, &[pointer, value]) => {
                self.memory.note(b, self.regions.innermost(), Op::Store, pointer, value);
                Edit::Keep
            }
            (op, _) if op.is_pure() => self.number(&b.function, id).into(),
            (op, _) => {
                // A load with memory operands may acquire what others have written.
                if op.is(Properties::WRITES) || op == Op::Load {
                    self.memory.forget();
                }
                Edit::Keep
            }
        }
    }

    /// An earlier instruction that gives the same as `id`, which is entered if there is none.
    fn number(&mut self, function: &Function, id: InstId) -> Option<Value> {
        let (inst, operands) = (&function[id], function.operands(id));
        let is_same = |&(other, _): &(InstId, Region)| {
            (function[other].ty, function[other].flags) == (inst.ty, inst.flags)
                && computes(function, other, inst.op, operands)
        };
        let rehash = |&(id, _): &(InstId, Region)| hash(function[id].op, function.operands(id));
        match self.table.entry(hash(inst.op, operands), is_same, rehash) {
            Entry::Occupied(entry) if self.regions.is_open(entry.get().1) => Some(entry.get().0.into()),
            entry => {
                entry.insert((id, self.regions.innermost()));
                None
            }
        }
    }

    /// What `load` gives, if `pointer` picks a component of a vector whose value is known.
    fn part_of_known(&mut self, b: &mut Builder, load: InstId, pointer: Value) -> Option<Value> {
        let (Op::AccessChain, [outer @ .., last]) = b.function.definition(pointer)? else { return None };
        // A device may be able to load a narrow component, but not to extract it.
        let index =
            b.cx.constant_index(*last)
                .filter(|_| b.function[load].ty.scalar().is_some_and(|it| it.bits() >= 32))?;
        let whole = match outer {
            &[base] => base,
            _ => {
                let is_outer =
                    |&(id, _): &(InstId, Region)| computes(&b.function, id, Op::AccessChain, outer);
                self.table.find(hash(Op::AccessChain, outer), is_outer)?.0.into()
            }
        };
        let whole = self.memory.recall(&self.regions, whole)?;
        b.flags = b.function[load].flags;
        (Some(index) < b.cx.part_count(b.ty(whole))).then(|| b.extract(whole, index))
    }
}

fn computes(function: &Function, id: InstId, op: Op, operands: &[Value]) -> bool {
    let own = function.operands(id);
    function[id].op == op
        && (own == operands || (op.is(Properties::COMMUTATIVE) && own.iter().rev().eq(operands)))
}

fn hash(op: Op, operands: &[Value]) -> u64 {
    let mut hasher = FxBuildHasher.build_hasher();
    op.hash(&mut hasher);
    match operands {
        [left, right] if op.is(Properties::COMMUTATIVE) => {
            hasher.write_usize(left.index().min(right.index()));
            hasher.write_usize(left.index().max(right.index()));
        }
        _ => operands.iter().for_each(|operand| hasher.write_usize(operand.index())),
    }
    hasher.finish()
}
