//! What memory is known to hold.
//!
//! Time counts changes in owner order. Every path between two points passes only what lies between them in
//! that order, but for a loop's back edge; so a fact holds if nothing since could have changed it, and a loop's
//! start counts as a change to everything.

use cranelift_entity::SecondaryMap;
use nanoshade_ir::Op;
use nanoshade_ir::spv::{Decoration, StorageClass};
use nanoshade_ir::ssa::{Builder, GlobalId, Value};
use rustc_hash::FxHashMap;

use super::{Region, Regions};

/// Memory that no address outside it can reach.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Area {
    /// All that cannot change.
    ReadOnly,
    /// One local, private or output variable.
    Variable(Value),
    /// Buffers, which the application may bind to the same memory, and the rest that may overlap.
    Shared,
}

/// What an address held at some time.
#[derive(Clone, Copy)]
struct Fact {
    value: Value,
    area: Area,
    region: Region,
    time: u32,
}

#[derive(Default)]
pub(super) struct Memory {
    facts: FxHashMap<Value, Fact>,
    /// When each area was last stored to.
    written_at: FxHashMap<Area, u32>,
    forgotten_at: u32,
    now: u32,
    /// The area of each global that has been met, or `None` for one whose every access must stay.
    areas: SecondaryMap<GlobalId, Option<Option<Area>>>,
}

impl Memory {
    /// Notes that anything may have changed.
    pub fn forget(&mut self) {
        self.now += 1;
        self.forgotten_at = self.now;
    }

    /// What `pointer` points to, if that is known.
    pub fn recall(&self, regions: &Regions, pointer: Value) -> Option<Value> {
        let fact = self.facts.get(&pointer).filter(|fact| regions.is_open(fact.region))?;
        let changed_at = || self.written_at.get(&fact.area).map_or(0, |&time| time).max(self.forgotten_at);
        (fact.area == Area::ReadOnly || fact.time >= changed_at()).then_some(fact.value)
    }

    /// Notes that `pointer` points to `value`, which has been put there or found there as `access` says.
    pub fn note(&mut self, b: &Builder, region: Region, access: Op, pointer: Value, value: Value) {
        let Some(area) = self.area(b, pointer) else { return self.forget() };
        if access == Op::Store {
            self.now += 1;
            self.written_at.insert(area, self.now);
        }
        self.facts.insert(pointer, Fact { value, area, region, time: self.now });
    }

    /// The area that `pointer` points into, unless something else may change what is there.
    fn area(&mut self, b: &Builder, pointer: Value) -> Option<Area> {
        let root = b.function.root_of(pointer);
        let Some(global) = root.as_global() else {
            return match (b.function.definition(root)?.0, b.pointee(root).0) {
                (Op::Variable, _) => Some(Area::Variable(root)),
                (Op::Parameter, StorageClass::Function) => Some(Area::Shared),
                (_, StorageClass::UniformConstant) => Some(Area::ReadOnly),
                _ => None,
            };
        };
        *self.areas[global].get_or_insert_with(|| match b.module[global].variable.class {
            _ if b.is_volatile(root) || b.is_qualified(global, Decoration::Coherent) => None,
            StorageClass::Private | StorageClass::Output => Some(Area::Variable(root)),
            class if class.is_read_only() => Some(Area::ReadOnly),
            _ => Some(Area::Shared),
        })
    }
}
