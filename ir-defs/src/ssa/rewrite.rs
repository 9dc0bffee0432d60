//! Rewrites a function in one walk.
//!
//! There are no use lists. A replaced value is noted in a table, and each use is looked up when the walk
//! reaches it, which in owner order is after its definition.

use std::mem;

use cranelift_entity::SecondaryMap;
use cranelift_entity::packed_option::PackedOption;

use super::{BlockId, Builder, Function, InstId, Module, Value, Walk};
use crate::{Context, Flags};

/// What becomes of an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Edit {
    /// It stays, after whatever has been built.
    Keep,
    /// It goes, and this value takes its place in every use.
    Replace(Value),
    /// It goes. Nothing that stays may use it.
    Delete,
}

impl From<Option<Value>> for Edit {
    fn from(replacement: Option<Value>) -> Edit {
        replacement.map_or(Edit::Keep, Edit::Replace)
    }
}

/// What has replaced each instruction or parameter.
pub(super) type Replacements = SecondaryMap<InstId, PackedOption<Value>>;

#[inline]
fn resolve(replacements: &Replacements, mut value: Value) -> Value {
    while let Some(replacement) = value.as_inst().and_then(|id| replacements[id].expand()) {
        value = replacement;
    }
    value
}

impl Module {
    /// Runs [`Builder::rewrite`] on each reachable function.
    ///
    /// ```
    /// use nanoshade_ir::ssa::{Edit, Module};
    /// use nanoshade_ir::{Context, Op};
    ///
    /// fn subtract_by_adding(cx: &mut Context, module: &mut Module) {
    ///     module.rewrite(cx, |b, id| {
    ///         let (Op::FSub, &[left, right]) = (b.function[id].op, b.function.operands(id)) else {
    ///             return Edit::Keep;
    ///         };
    ///         let negated = b.op(Op::FNegate, b.ty(right), &[right]);
    ///         Edit::Replace(b.op(Op::FAdd, b.ty(left), &[left, negated]))
    ///     });
    /// }
    /// ```
    pub fn rewrite(&mut self, cx: &mut Context, mut edit: impl FnMut(&mut Builder, InstId) -> Edit) {
        self.edit_all(cx, |b| b.rewrite(&mut edit));
    }
}

impl Builder<'_> {
    /// Asks `edit` about each instruction in owner order. Its operands are up to date, and the builder stands
    /// just before it, with its location and no flags. `edit` may build anything there, constructs included,
    /// and is not asked about what it builds.
    pub fn rewrite(&mut self, mut edit: impl FnMut(&mut Self, InstId) -> Edit) {
        let mut walk = Walk::new(self.function.entry);
        while let Some(block) = walk.next_block(&self.function) {
            self.rewrite_block(block, &mut edit);
            walk.resume_after(self.block);
        }
    }

    /// Does the same for one block. The builder then stands just before the terminator, whose uses are up to
    /// date, and which has moved to a new block if `edit` built a construct.
    pub fn rewrite_block(&mut self, block: BlockId, mut edit: impl FnMut(&mut Self, InstId) -> Edit) {
        let (mut terminator, span) =
            (mem::take(&mut self.function[block].terminator), self.function[block].span);
        self.block = block;
        if !self.function[block].insts.is_empty() {
            self.spare.reserve(self.function[block].insts.len());
            let mut insts = mem::replace(&mut self.function[block].insts, mem::take(&mut self.spare));
            for id in insts.drain(..) {
                if !self.replacements.is_empty() {
                    self.function
                        .operands_mut(id)
                        .iter_mut()
                        .for_each(|value| *value = resolve(&self.replacements, *value));
                }
                (self.span, self.flags) = (self.function[id].span, Flags::empty());
                match edit(self, id) {
                    Edit::Keep => self.function[self.block].insts.push(id),
                    Edit::Replace(value) => self.replace(id, value),
                    Edit::Delete => {}
                }
            }
            self.spare = insts;
        }
        terminator
            .change_uses(&mut self.function.lists, |value| *value = resolve(&self.replacements, *value));
        (self.span, self.flags) = (span, Flags::empty());
        let last = &mut self.function[self.block];
        (last.terminator, last.span) = (terminator, span);
    }

    /// Brings the uses in `block` up to date, as a rewrite that kept everything would.
    pub fn update_uses(&mut self, block: BlockId) {
        let Function { blocks, insts, lists, .. } = &mut self.function;
        let update = |value: &mut Value| *value = resolve(&self.replacements, *value);
        for &id in &blocks[block].insts {
            insts[id].operands.as_mut_slice(lists).iter_mut().for_each(update);
        }
        blocks[block].terminator.change_uses(lists, update);
    }

    /// Makes `value` stand for an instruction or a parameter in the uses that a rewrite has yet to reach.
    #[inline]
    pub fn replace(&mut self, id: InstId, value: Value) {
        if self.replacements.is_empty() {
            self.replacements.resize(self.function.insts.len());
        }
        self.replacements[id] = self.resolve(value).into();
    }

    /// What has replaced `value`, or else itself.
    #[inline]
    pub fn resolve(&self, value: Value) -> Value {
        resolve(&self.replacements, value)
    }
}
