//! The last resort for a resource that is one of several globals: a number says which, and each use branches.
//!
//! ```text
//! jump (^4 $day)                  jump (^4 0u)
//! jump (^4 $night)                jump (^4 1u)
//! ^4 (%map)                       ^4 (%which)
//!   ImageFetch (Load %map) %at      if (%which < 1u) { ImageFetch (Load $day) %at } else { .. $night .. }
//! ```

use std::mem;

use cranelift_entity::SecondaryMap;
use nanoshade_ir::ssa::{BlockId, Builder, Edit, Inst, InstId, Operands, Value};
use nanoshade_ir::{Op, Type};

use super::has_handle;

/// Among how many resources a function may choose.
const MAX_OPTIONS: u32 = u64::BITS;

/// Turns each load at a run-time index from a local array of resources into a choice among its elements.
pub(super) fn expand_indices(b: &mut Builder) {
    b.rewrite(|b, id| {
        let (Op::Load, &[pointer]) = (b.function[id].op, b.function.operands(id)) else { return Edit::Keep };
        let (root, mut indices) = path_of(b, pointer);
        let is_local = matches!(b.function.definition(root), Some((Op::Variable, _)));
        if !is_local || !has_handle(b, b.pointee(root).1) {
            return Edit::Keep;
        }
        let mut ty = b.pointee(root).1;
        for (position, index) in indices.clone().into_iter().enumerate() {
            if let (None, Some(count @ 1..=MAX_OPTIONS)) = (b.cx.constant_index(index), b.cx.part_count(ty)) {
                return Edit::Replace(pick(b, index, &Vec::from_iter(0..count), &mut |b, element| {
                    indices[position] = b.cx.constants.u32(element).into();
                    let pointer = b.access(root, &indices, b.function[id].ty);
                    b.load(pointer)
                }));
            }
            ty = b.cx.part_at(ty, index).unwrap_or(Type::ERROR);
        }
        Edit::Keep
    });
}

/// The whole that `pointer` points into, and the indices that lead from there.
fn path_of(b: &Builder, mut pointer: Value) -> (Value, Operands) {
    let mut path = Operands::new();
    while let Some((Op::AccessChain, &[base, ref indices @ ..])) = b.function.definition(pointer) {
        path.insert_from_slice(0, indices);
        pointer = base;
    }
    (pointer, path)
}

/// Selects the `option` for the one of the ascending `numbers` that `selector` is.
fn pick(
    b: &mut Builder,
    selector: Value,
    numbers: &[u32],
    option: &mut impl FnMut(&mut Builder, u32) -> Value,
) -> Value {
    let (low, high) = numbers.split_at(numbers.len() / 2);
    if low.is_empty() {
        return option(b, high[0]);
    }
    let bound = b.cx.constants.number(b.ty(selector), high[0].into()).into();
    let is_low = b.op(Op::ULessThan, Type::BOOL, &[selector, bound]);
    let [low, high] = [low, high].map(|half| pick(b, selector, half, option));
    b.op(Op::Select, b.ty(low), &[is_low, low, high])
}

/// Replaces the block parameters that are resources with branches at their uses, if all of them can be.
pub(super) fn branch_at_uses(b: &mut Builder) {
    let blocks: Vec<BlockId> = b.function.walk().collect();
    let Some(choices) = Choices::of(b, &blocks) else { return };
    choices.pass_numbers(b, &blocks);
    b.rewrite(|b, id| {
        let (inst, operands) = (b.function[id], b.operands(id));
        if inst.op == Op::Select || first_choice(b, &operands).is_none() {
            return Edit::Keep;
        }
        let value = distribute(b, inst, operands);
        if inst.ty == Type::VOID { Edit::Delete } else { Edit::Replace(value) }
    });
}

#[derive(Default)]
struct Choices {
    /// Each resource that is passed to a block: a global, and constant indices into it.
    options: Vec<(Value, Operands)>,
    /// For each parameter, a bit for each option that it may be.
    possible: SecondaryMap<InstId, u64>,
}

impl Choices {
    fn of(b: &Builder, blocks: &[BlockId]) -> Option<Choices> {
        let (mut choices, mut has_changed) = (Choices::default(), true);
        while mem::take(&mut has_changed) {
            for edge in blocks.iter().flat_map(|&block| b.function[block].terminator.edges()) {
                let passed = b.function[edge.target].parameters.iter().zip(&b.function[edge.arguments]);
                for (&parameter, &argument) in passed.filter(|&(_, &argument)| has_handle(b, b.ty(argument)))
                {
                    let bits = choices.add(b, argument)?;
                    has_changed |= bits & !choices.possible[parameter] != 0;
                    choices.possible[parameter] |= bits;
                }
            }
        }
        Some(choices)
    }

    /// The options that `argument` may be.
    fn add(&mut self, b: &Builder, argument: Value) -> Option<u64> {
        match argument.as_inst() {
            Some(id) if b.function[id].op == Op::Parameter => {
                return (!b.function.parameters().contains(&id)).then_some(self.possible[id]);
            }
            _ if b.is_undefined(argument) => return Some(0),
            _ => {}
        }
        let option = path_of(b, argument);
        if option.0.as_global().is_none() || option.1.iter().any(|index| index.as_const().is_none()) {
            return None;
        }
        let number = self.options.iter().position(|known| *known == option).unwrap_or_else(|| {
            self.options.push(option);
            self.options.len() - 1
        });
        1_u64.checked_shl(number as u32)
    }

    /// Passes the number of each resource in its place, and selects the resource at the start of the block.
    fn pass_numbers(&self, b: &mut Builder, blocks: &[BlockId]) {
        let mut numbers = SecondaryMap::<InstId, Option<Value>>::new();
        for &block in blocks {
            let code = mem::take(&mut b.function[block].insts);
            for index in 0..b.function[block].parameters.len() {
                let id = b.function[block].parameters[index];
                let options =
                    Vec::from_iter((0..MAX_OPTIONS).filter(|bit| self.possible[id] >> bit & 1 == 1));
                if options.is_empty() {
                    continue;
                }
                (b.block, b.span) = (block, b.function[id].span);
                let number = b.add_parameter(block, Type::U32).into();
                b.function[block].parameters.swap_remove(index);
                numbers[id] = Some(number);
                let resource = pick(b, number, &options, &mut |b, option| {
                    let (global, indices) = &self.options[option as usize];
                    b.access(*global, indices, b.pointee(id.into()).1)
                });
                b.replace(id, resource);
            }
            b.function[block].insts.extend(code);
        }
        for &block in blocks {
            for mut edge in Vec::from_iter(b.function[block].terminator.edges().copied()) {
                for index in 0..b.function[edge.arguments].len() {
                    let argument = b.function[edge.arguments][index];
                    if b.ty(argument) == b.function[b.function[edge.target].parameters[index]].ty {
                        continue;
                    }
                    let passed_on = argument.as_inst().and_then(|id| numbers[id]);
                    let number = self.options.iter().position(|option| *option == path_of(b, argument));
                    edge.arguments.as_mut_slice(&mut b.function.lists)[index] =
                        passed_on.unwrap_or_else(|| b.cx.constants.u32(number.unwrap_or(0) as u32).into());
                }
            }
        }
    }
}

/// The position of the first operand that selects a resource, and the operands of that `Select`.
fn first_choice(b: &Builder, operands: &[Value]) -> Option<(usize, [Value; 3])> {
    operands.iter().enumerate().find_map(|(position, &operand)| match b.function.definition(operand)? {
        (Op::Select, &[condition, then, otherwise]) if has_handle(b, b.ty(operand)) => {
            Some((position, [condition, then, otherwise]))
        }
        _ => None,
    })
}

/// Repeats `inst` for each resource that its `operands` may select.
fn distribute(b: &mut Builder, inst: Inst, operands: Operands) -> Value {
    let Some((position, [condition, then, otherwise])) = first_choice(b, &operands) else {
        return b.flagged(inst.flags, |b| b.inst(inst.op, inst.ty, &operands).into());
    };
    let with = |b: &mut Builder, resource| {
        let mut operands = operands.clone();
        operands[position] = resource;
        distribute(b, inst, operands)
    };
    if has_handle(b, inst.ty) {
        let [then, otherwise] = [then, otherwise].map(|resource| with(b, resource));
        return b.inst(Op::Select, inst.ty, &[condition, then, otherwise]).into();
    }
    let [then_block, otherwise_block, merge] = b.branch(condition);
    let result = (inst.ty != Type::VOID).then(|| b.add_parameter(merge, inst.ty));
    for (block, resource) in [(then_block, then), (otherwise_block, otherwise)] {
        b.block = block;
        let value = with(b, resource);
        b.jump(merge, result.and(Some(value)).as_slice());
    }
    b.block = merge;
    result.map_or(condition, Value::from)
}
