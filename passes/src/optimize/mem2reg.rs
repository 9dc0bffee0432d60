//! Turns local variables into SSA values.
//!
//! One walk finds the variables that each construct stores to. A second keeps the current value of every
//! variable, and passes those that a construct changes to the blocks where its paths meet. Parameters that
//! turn out dead or redundant are then removed. A part at a constant index is extracted or inserted.
//!
//! ```text
//! %x Variable                     if %c ^2 ^3 ^4
//! Store %x 1.0                    ^2  jump (^4 2.0)
//! if %c ^2 ^3 ^4                  ^3  jump (^4 1.0)
//! ^2  Store %x 2.0; jump ^4       ^4 (%x)  return %x
//! ^3  jump ^4
//! ^4  return (Load %x)
//! ```

use std::ops::Range;

use cranelift_entity::{EntitySet, SecondaryMap};
use nanoshade_ir::options::DebugInfo;
use nanoshade_ir::ssa::{BlockId, Builder, Edit, Event, Inst, InstId, Module, Terminator, Value, Walk};
use nanoshade_ir::{Contents, Context, Flags, Forms, Op, Pass, Run, Symbol, Type};
use smallvec::SmallVec;

use super::locals::{Local, Locals, has_at_most};
use super::parameters;

/// The pass.
pub const PASS: Pass = Pass::new("mem2reg", "Turns local variables into SSA values.", Run::Ssa(run))
    .triggered_by(Forms::LocalVariable)
    // A debugger can show a variable at any time only while it is in memory.
    .only_if(|options| options.debug_info != DebugInfo::Full || super::is_optimizing(options));

/// A variable that is stored in parts stays in memory if it has more parts than this, at all levels, since
/// each insert makes a copy of the whole.
const MAX_PARTS: u32 = 32;

fn run(cx: &mut Context, module: &mut Module) {
    let mut has_variables = false;
    module.edit_all(cx, |b| has_variables |= promote(b));
    if !has_variables {
        module.forget_forms(Forms::LocalVariable | Forms::LocalAggregate);
    }
}

/// Promotes the variables of one function, and returns whether any are left.
pub(crate) fn promote(b: &mut Builder) -> bool {
    if b.function.insts.values().all(|inst| inst.op != Op::Variable) {
        return false;
    }
    let mut promoter = Promoter::default();
    promoter.survey(b);
    let first_value = |local| is_promotable(b.cx, local).then_some(Value::literal(0));
    promoter.values = promoter.locals.all.iter().map(first_value).collect();
    if promoter.values.iter().any(Option::is_some) {
        promoter.rewrite(b);
    }
    if promoter.has_added_parameters {
        parameters::prune(b);
    }
    promoter.values.contains(&None)
}

fn is_promotable(cx: &Context, local: &Local) -> bool {
    let aggregate_size = |ty: Type| cx.part_count(ty).filter(|_| ty.scalar().is_none());
    let is_small = || has_at_most(cx, local.ty, &mut { MAX_PARTS }, aggregate_size);
    !local.escapes && !local.has_unknown_index && (!local.has_partial_store || is_small())
}

#[derive(Default)]
struct Promoter {
    locals: Locals,
    /// For each construct in turn, the variables from outside it that it stores to.
    changed: Vec<usize>,
    /// For a block where paths meet, the part of `changed` that it needs parameters for.
    carried: SecondaryMap<BlockId, Range<u32>>,
    /// The current value of each variable that is being promoted.
    values: Vec<Option<Value>>,
    has_added_parameters: bool,
}

impl Promoter {
    fn survey(&mut self, b: &Builder) {
        let (mut stored, mut marks) = (Vec::new(), SmallVec::<[(usize, usize); 8]>::new());
        let mut jumped_to = EntitySet::new();
        for event in b.function.events() {
            match event {
                Event::Block(block) => {
                    self.locals.add(b, block, |number| stored.extend((!marks.is_empty()).then_some(number)));
                    if let Terminator::Jump { edge } = b.function[block].terminator {
                        jumped_to.insert(edge.target);
                    }
                }
                Event::Enter(_) => marks.push((stored.len(), self.locals.all.len())),
                Event::NextRegion(_) => {}
                Event::Leave(owner) => {
                    let ((mark, outer_count), start) = (marks.pop().unwrap_or_default(), self.changed.len());
                    stored[mark..].sort_unstable();
                    let distinct = stored[mark..].chunk_by(usize::eq).map(|run| run[0]);
                    self.changed.extend(distinct.filter(|&number| number < outer_count));
                    stored.truncate(mark);
                    stored.extend(&self.changed[start..]);

                    let terminator = &b.function[owner].terminator;
                    let is_loop = matches!(terminator, Terminator::Loop { .. });
                    let joins =
                        terminator.inner_blocks().filter(|&inner| is_loop || jumped_to.contains(inner));
                    for join in joins.chain(terminator.merge()).filter(|_| start < self.changed.len()) {
                        self.carried[join] = start as u32..self.changed.len() as u32;
                    }
                }
            }
        }
    }

    fn carried(&self, block: BlockId) -> Range<usize> {
        self.carried[block].start as usize..self.carried[block].end as usize
    }

    fn rewrite(&mut self, b: &mut Builder) {
        // The values that the open constructs change, as they were on entry.
        let mut saved: Vec<Option<Value>> = Vec::new();
        let mut walk = Walk::new(b.function.entry);
        while let Some(event) = walk.next(&b.function) {
            let changed = match event {
                Event::Block(block) => {
                    self.block(b, block);
                    continue;
                }
                Event::Enter(owner) | Event::NextRegion(owner) | Event::Leave(owner) => {
                    &self.changed
                        [b.function[owner].terminator.merge().map_or(0..0, |merge| self.carried(merge))]
                }
            };
            match event {
                Event::Enter(_) => saved.extend(changed.iter().map(|&number| self.values[number])),
                Event::Leave(_) => saved.truncate(saved.len() - changed.len()),
                _ => changed
                    .iter()
                    .rev()
                    .zip(saved.iter().rev())
                    .for_each(|(&number, &value)| self.values[number] = value),
            }
        }
    }

    fn block(&mut self, b: &mut Builder, block: BlockId) {
        for &number in &self.changed[self.carried(block)] {
            let Some(value) = &mut self.values[number] else { continue };
            let variable = b.function[self.locals[number].id];
            (b.span, b.flags) = (variable.span, variable.flags);
            let parameter = b.add_parameter(block, self.locals[number].ty);
            b.function[parameter].name = variable.name;
            (*value, self.has_added_parameters) = (parameter.into(), true);
        }
        b.rewrite_block(block, |b, id| self.inst(b, id));
        for edge in b.function.blocks[block].terminator.edges_mut() {
            for value in
                self.changed[self.carried(edge.target)].iter().filter_map(|&number| self.values[number])
            {
                edge.arguments.push(value, &mut b.function.lists);
            }
        }
    }

    fn inst(&mut self, b: &mut Builder, id: InstId) -> Edit {
        let op = b.function[id].op;
        let pointer = match op {
            Op::Variable | Op::AccessChain => id.into(),
            Op::Load | Op::Store => b.function.operands(id)[0],
            _ => return Edit::Keep,
        };
        let Some(number) = self.locals.root(pointer) else { return Edit::Keep };
        let (local, Some(value)) = (&self.locals[number], &mut self.values[number]) else {
            return Edit::Keep;
        };
        match op {
            Op::Variable => {
                *value = b.function.operands(id).first().copied().unwrap_or_else(|| b.undefined(local.ty));
            }
            Op::Load => {
                b.flags = b.function[id].flags;
                return Edit::Replace(b.extract_path(*value, &path_of(b, pointer)));
            }
            Op::Store => {
                b.flags = b.function[local.id].flags;
                *value = b.insert_path(*value, &path_of(b, pointer), b.function.operands(id)[1]);
                b.name_after(*value, b.function[local.id].name);
            }
            _ => {}
        }
        if b.cx.options.debug_info == DebugInfo::Full && op != Op::AccessChain {
            tell_debugger(b, local, *value);
        }
        Edit::Delete
    }
}

/// Leaves a note that `local` now holds `value`.
fn tell_debugger(b: &mut Builder, local: &Local, value: Value) {
    let Inst { name, span, .. } = b.function[local.id];
    if name != Symbol::EMPTY
        && !b.is_undefined(value)
        && !b.cx.types.contents(local.ty).contains(Contents::HANDLE)
    {
        b.flags = Flags::empty();
        let note = b.inst(Op::DebugValue, Type::VOID, &[value]);
        (b.function[note].name, b.function[note].span) = (name, span);
    }
}

/// The indices that lead from a variable to `pointer`.
#[inline]
fn path_of(b: &Builder, mut pointer: Value) -> SmallVec<[u32; 4]> {
    let mut path = SmallVec::new();
    while let Some((Op::AccessChain, &[base, ref indices @ ..])) = b.function.definition(pointer) {
        path.extend(indices.iter().rev().filter_map(|&index| b.cx.constant_index(index)));
        pointer = base;
    }
    path.reverse();
    path
}
