//! Copies regions of code, for the inliner and the unroller.

use cranelift_entity::SecondaryMap;
use cranelift_entity::packed_option::PackedOption;
use nanoshade_ir::ssa::{Block, BlockId, Function, Inst, InstId, Insts, Value, Values};

/// What the values and the blocks of an original have become. Those that it has not met stand for themselves.
#[derive(Default)]
pub(super) struct Copier {
    values: SecondaryMap<InstId, PackedOption<Value>>,
    blocks: SecondaryMap<BlockId, PackedOption<BlockId>>,
    /// How many instructions and blocks have been copied.
    pub growth: usize,
}

impl Copier {
    /// Makes copies use `arguments` in place of `parameters`.
    pub fn bind(&mut self, parameters: &[InstId], arguments: &[Value]) {
        parameters.iter().zip(arguments).for_each(|(&id, &argument)| self.values[id] = argument.into());
    }

    /// Makes copies jump to `copy` in place of `original`.
    pub fn redirect(&mut self, original: BlockId, copy: BlockId) {
        self.blocks[original] = copy.into();
    }

    /// Copies the region of `source` that begins at `start`, whose parameters must be bound, so that it begins
    /// at the empty block `into`. Lets `finish` change each block that it makes.
    pub fn region(
        &mut self,
        (source, start): (&Function, BlockId),
        (target, into): (&mut Function, BlockId),
        mut finish: impl FnMut(&mut Function, BlockId),
    ) {
        self.redirect(start, into);
        for block in source.walk_from(start) {
            let (original, copy) = (&source[block], self.block(block));
            if block != start {
                target[copy].parameters = self.insts(source, target, &original.parameters);
            }
            target[copy].insts = self.insts(source, target, &original.insts);

            let mut terminator = original.terminator.clone();
            for owned in terminator.inner_blocks().chain(terminator.merge()) {
                self.redirect(owned, target.blocks.push(Block::default()));
            }
            terminator.change_blocks(|block| *block = self.block(*block));
            terminator.change_lists(|list| *list = Values::from_slice(&source[*list], &mut target.lists));
            terminator.change_uses(&mut target.lists, |value| *value = self.value(*value));
            (target[copy].terminator, target[copy].span) = (terminator, original.span);
            self.growth += 1 + original.insts.len();
            finish(target, copy);
        }
    }

    fn insts(&mut self, source: &Function, target: &mut Function, originals: &[InstId]) -> Insts {
        let copy = |&id: &InstId| {
            let operands = Values::from_slice(source.operands(id), &mut target.lists);
            let copy = target.insts.push(Inst { operands, ..source[id] });
            target.operands_mut(copy).iter_mut().for_each(|value| *value = self.value(*value));
            self.values[id] = Value::from(copy).into();
            copy
        };
        originals.iter().map(copy).collect()
    }

    fn value(&self, original: Value) -> Value {
        original.as_inst().and_then(|id| self.values[id].expand()).unwrap_or(original)
    }

    fn block(&self, original: BlockId) -> BlockId {
        self.blocks[original].expand().unwrap_or(original)
    }
}
