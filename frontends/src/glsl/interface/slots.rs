//! What OpenGL's loose uniforms take up: the locations of values (4.4.3) and the offsets of atomic counters (4.4.6).

use std::collections::BTreeMap;

use nanoshade_ir::spv::Decoration;
use nanoshade_ir::{Symbol, Variable};
use rustc_hash::FxHashMap;

use crate::glsl::Checker;

#[derive(Default)]
pub struct Slots {
    /// For each binding, where the next atomic counter goes.
    next_offsets: FxHashMap<Option<u32>, u32>,
    /// The end and the owner of each range that is taken, by its binding and its start. Locations have no binding.
    taken: BTreeMap<(Option<u32>, u32), (u32, Symbol)>,
}

impl Checker<'_> {
    /// Gives an atomic counter the offset after the last one of its binding, unless it has its own.
    pub fn place_counter(&mut self, counter: &mut Variable) {
        let binding = counter.decorations.number(Decoration::Binding);
        self.check(
            binding.is_some() || self.b.cx.options.targets_spirv,
            "an atomic counter needs a `binding`",
        );
        let next = self.lang.slots.next_offsets.entry(binding).or_default();
        let offset = counter.decorations.number(Decoration::Offset).unwrap_or(*next);
        let end = offset.saturating_add(4 * self.b.cx.leaf_count(counter.ty).unwrap_or(1) as u32);
        *next = end;
        counter.decorations.set_number(Decoration::Offset, offset);
        if self.check(offset.is_multiple_of(4), "an atomic counter's offset must be a multiple of 4")
            && binding.is_some()
        {
            self.claim(counter.name, binding, offset, end);
        }
    }

    /// Takes one location for each element of a uniform, which is the least that it needs.
    pub fn claim_locations(&mut self, uniform: &Variable) {
        if let Some(start) = uniform.decorations.number(Decoration::Location) {
            let count = self.b.cx.types.as_array(uniform.ty).and(self.b.cx.part_count(uniform.ty));
            self.claim(uniform.name, None, start, start.saturating_add(count.unwrap_or(1)));
        }
    }

    fn claim(&mut self, name: Symbol, binding: Option<u32>, start: u32, end: u32) {
        match self.lang.slots.taken.range((binding, 0)..(binding, end)).next_back() {
            // Several files may declare the same uniform.
            Some((_, &(other_end, other))) if other_end > start && other != name => {
                self.error_about(name, &format!("overlaps `{}`", self.text(other)));
            }
            _ => _ = self.lang.slots.taken.insert((binding, start), (end, name)),
        }
    }
}
