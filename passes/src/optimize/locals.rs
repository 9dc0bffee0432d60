//! How a function uses each of its `Variable`s.

use std::ops::Index;

use cranelift_entity::SecondaryMap;
use nanoshade_ir::ssa::{BlockId, Builder, InstId, Value};
use nanoshade_ir::{Context, Op, Type};

/// The uses of one variable.
pub(super) struct Local {
    /// Its `Variable` instruction.
    pub id: InstId,
    /// The block that it stands in.
    pub block: BlockId,
    /// What it holds.
    pub ty: Type,
    /// Whether its address, or that of a part, is used other than to load and to store.
    pub escapes: bool,
    /// Whether some index into it is not a constant within bounds.
    pub has_unknown_index: bool,
    /// Likewise, for the index that picks one of its outermost parts.
    pub has_unknown_first_index: bool,
    /// Whether a part of it is stored to.
    pub has_partial_store: bool,
    /// How many instructions store to it or to a part, counting an initialiser.
    pub stores: u32,
    /// The first instruction that uses it, and the block of that.
    pub first_use: Option<(InstId, BlockId)>,
}

/// The variables of the blocks that have been [`add`](Locals::add)ed, numbered in owner order.
#[derive(Default)]
pub(super) struct Locals {
    pub all: Vec<Local>,
    /// For the address of a variable or of a part, one more than the variable's number.
    roots: SecondaryMap<InstId, u32>,
}

impl Locals {
    /// Those of the whole function.
    pub fn of(b: &Builder) -> Locals {
        let mut locals = Locals::default();
        b.function.walk().for_each(|block| locals.add(b, block, |_| {}));
        locals
    }

    /// The number of the variable that `pointer` points into.
    #[inline]
    pub fn root(&self, pointer: Value) -> Option<usize> {
        (self.roots[pointer.as_inst()?] as usize).checked_sub(1)
    }

    /// Notes what `block` does, and tells `on_store` of each variable that it stores to.
    pub fn add(&mut self, b: &Builder, block: BlockId, mut on_store: impl FnMut(usize)) {
        for &id in &b.function[block].insts {
            let (op, operands) = (b.function[id].op, b.function.operands(id));
            if op == Op::Variable {
                self.declare(b, block, id);
                continue;
            }
            for (position, &operand) in operands.iter().enumerate() {
                let Some(number) = self.root(operand) else { continue };
                let local = &mut self.all[number];
                let is_whole = operand == local.id.into();
                local.first_use.get_or_insert((id, block));
                match (op, position) {
                    (Op::Load, 0) => {}
                    (Op::Store, 0) => {
                        local.stores += 1;
                        local.has_partial_store |= !is_whole;
                        on_store(number);
                    }
                    (Op::AccessChain, 0) if operands.len() > 1 => {
                        let known = known_indices(b, b.pointee(operand).1, &operands[1..]);
                        local.has_unknown_index |= known < operands.len() - 1;
                        local.has_unknown_first_index |= known == 0 && is_whole;
                        self.roots[id] = number as u32 + 1;
                    }
                    _ => local.escapes = true,
                }
            }
        }
        for value in b.function[block].terminator.uses(&b.function) {
            self.root(value).iter().for_each(|&number| self.all[number].escapes = true);
        }
    }

    fn declare(&mut self, b: &Builder, block: BlockId, id: InstId) {
        if self.all.is_empty() {
            self.roots.resize(b.function.insts.len());
            self.all.reserve(16);
        }
        self.all.push(Local {
            id,
            block,
            ty: b.pointee(id.into()).1,
            escapes: false,
            has_unknown_index: false,
            has_unknown_first_index: false,
            has_partial_store: false,
            stores: b.function.operands(id).len() as u32,
            first_use: None,
        });
        self.roots[id] = self.all.len() as u32;
    }
}

impl Index<usize> for Locals {
    type Output = Local;

    fn index(&self, number: usize) -> &Local {
        &self.all[number]
    }
}

/// Whether the parts of `ty`, their parts and so on are within a `budget`, where `count` says which types have any.
pub(super) fn has_at_most(
    cx: &Context,
    ty: Type,
    budget: &mut u32,
    count: impl Fn(Type) -> Option<u32> + Copy,
) -> bool {
    let parts = count(ty).unwrap_or(0);
    let Some(rest) = budget.checked_sub(parts) else { return false };
    *budget = rest;
    (0..parts).filter_map(|index| cx.types.part(ty, index)).all(|part| has_at_most(cx, part, budget, count))
}

/// How many of the leading `indices` into a `ty` are constants within bounds.
fn known_indices(b: &Builder, mut ty: Type, indices: &[Value]) -> usize {
    let step = |&index: &Value| {
        let index = b.cx.constant_index(index).filter(|&index| Some(index) < b.cx.part_count(ty))?;
        b.cx.types.part(ty, index).map(|part| ty = part)
    };
    indices.iter().map_while(step).count()
}
