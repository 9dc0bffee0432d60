//! Traces each use of a resource back to its global, or reports that it cannot be done.
//!
//! HLSL keeps textures, samplers and buffers in variables and chooses between them, and SPIR-V does neither.
//! The optimiser's passes usually leave nothing to do here. Otherwise they are repeated, in turn with one more
//! rewrite: a resource that arrives as a block parameter is made again from what it was made of.
//!
//! ```text
//! jump (^4 (Load (AccessChain $maps %i)))     jump (^4 %i)
//! jump (^4 (Load (AccessChain $maps 0)))      jump (^4 0)
//! ^4 (%map)                                   ^4 (%index)  %map Load (AccessChain $maps %index)
//! ```
//!
//! What is still open then is a choice between different globals, which becomes a branch around each use.

mod choices;

use std::mem;

use nanoshade_ir::ssa::{BlockId, Builder, Edit, InstId, Module, Operands, Value, Walk};
use nanoshade_ir::{Contents, Context, Forms, Op, Pass, Run, Span, Type};

use crate::optimize::arrivals::Arrivals;
use crate::optimize::{forward_copies, mem2reg, propagate_constants, remove_dead_code, split_variables};

/// The pass.
pub const PASS: Pass =
    Pass::new("resolve-handles", "Traces resources held in variables back to their globals.", Run::Ssa(run))
        .removes(Forms::LooseHandle)
        .introduces(Forms::FarJump);

/// How often the passes are repeated. Each round resolves at least one more level of indirection.
const ROUNDS: u32 = 8;

fn run(cx: &mut Context, module: &mut Module) {
    let errors = cx.diagnostics.error_count();
    module.edit_all(cx, |b| {
        for round in 0..ROUNDS {
            if first_loose(b).is_none() {
                return;
            }
            if round >= ROUNDS / 2 {
                choices::expand_indices(b);
            }
            split_variables::split(b);
            mem2reg::promote(b);
            propagate_constants::propagate(b);
            forward_copies::forward(b);
            rebuild_parameters(b);
            remove_dead_code::remove(b);
        }
        choices::branch_at_uses(b);
        remove_dead_code::remove(b);
        if let Some(span) = first_loose(b) {
            report(b.cx, span);
        }
    });
    // The globals that nothing uses are no one's fault.
    let loose = |&id: &_| module.global_forms(cx, id).contains(Forms::LooseHandle);
    let loose: Vec<_> = module.interface.iter().copied().filter(loose).collect();
    if !loose.is_empty() && cx.diagnostics.error_count() == errors {
        let used = module.used_globals();
        loose.iter().filter(|&&id| used.contains(id)).for_each(|&id| report(cx, module[id].variable.span));
        module.interface.retain(|id| used.contains(*id) || !loose.contains(id));
    }
}

fn report(cx: &mut Context, span: Span) {
    cx.error(span, "cannot tell at compile time which resource this is").help(
        "a texture, sampler or buffer must be set on some path, and be one of 64 globals or an element of one global array",
    );
}

/// Where the first loose handle of the function is.
fn first_loose(b: &Builder) -> Option<Span> {
    let function = &b.function;
    let is_loose = |forms: Forms| forms.contains(Forms::LooseHandle);
    let in_block = |block| {
        let parameter = |&&id: &&InstId| is_loose(function.parameter_forms(b.cx, block, id));
        let inst = |&&id: &&InstId| is_loose(b.module.inst_forms(b.cx, function, &function[id]));
        function[block].parameters.iter().find(parameter).or_else(|| function[block].insts.iter().find(inst))
    };
    let found = function.walk().find_map(in_block).map(|&id| function[id].span);
    found.or(has_handle(b, function.result).then_some(function.span))
}

fn has_handle(b: &Builder, ty: Type) -> bool {
    b.cx.types.contents(ty).contains(Contents::HANDLE)
}

fn rebuild_parameters(b: &mut Builder) {
    b.rewrite(|b, id| match b.function.definition(id.into()) {
        Some((Op::Select, &[condition, then, otherwise])) if has_handle(b, b.ty(then)) => {
            Edit::Replace(b.choose(condition, then, otherwise))
        }
        _ => Edit::Keep,
    });
    let arrivals = Arrivals::of(&b.function);
    let mut walk = Walk::new(b.function.entry);
    while let Some(block) = walk.next_block(&b.function) {
        let sources: Vec<BlockId> = arrivals.at(block).map(|arrival| arrival.from).collect();
        let code = mem::take(&mut b.function[block].insts);
        for index in (0..b.function[block].parameters.len()).filter(|_| !sources.is_empty()) {
            let parameter = b.function[block].parameters[index];
            let ty = b.function[parameter].ty;
            if has_handle(b, ty) {
                let argument = |&from: &BlockId| {
                    let edge = b.function[from].terminator.edges().find(|edge| edge.target == block);
                    b.resolve(b.function[edge.expect("an edge to the block").arguments][index])
                };
                let arguments: Operands = sources.iter().map(argument).collect();
                b.span = b.function[parameter].span;
                let value = Join { b, block, sources: &sources }.rebuild(ty, &arguments);
                b.replace(parameter, value);
            }
        }
        b.function[block].insts.extend(code);
    }
    b.rewrite(|_, _| Edit::Keep);
}

/// A block, and the blocks that jump to it.
struct Join<'a, 'b> {
    b: &'a mut Builder<'b>,
    block: BlockId,
    sources: &'a [BlockId],
}

impl Join<'_, '_> {
    /// A value at the start of the block that is the one of `arguments` from the way that control came.
    fn rebuild(&mut self, ty: Type, arguments: &[Value]) -> Value {
        let defined: Operands =
            arguments.iter().copied().filter(|&value| !self.b.is_undefined(value)).collect();
        let Some(&model) = defined.first() else { return self.b.undefined(ty) };
        if model.as_inst().is_none() && defined.iter().all(|&value| value == model) {
            return model;
        } else if !has_handle(self.b, ty) {
            return self.parameter(ty, arguments);
        }
        let (op, parts) = match self.b.cx.part_count(ty) {
            _ if let Some(model) = model
                .as_inst()
                .filter(|&model| defined.iter().all(|&value| self.is_made_alike(model, value))) =>
            {
                let (inst, operands) = (self.b.function[model], self.b.operands(model));
                let parts = (0..operands.len()).map(|index| {
                    let ty = self.b.ty(operands[index]);
                    self.rebuild_from(ty, arguments, |b, value| match b.function.definition(value) {
                        Some((_, operands)) => b.resolve(operands[index]),
                        None => b.undefined(ty),
                    })
                });
                let parts: Operands = parts.collect();
                self.b.flags = defined
                    .iter()
                    .filter_map(|value| value.as_inst())
                    .map(|id| self.b.function[id].flags)
                    .collect();
                (inst.op, parts)
            }
            Some(count) => {
                let part = |index| {
                    let ty = self.b.cx.types.part(ty, index).unwrap_or(Type::ERROR);
                    self.rebuild_from(ty, arguments, |b, value| b.extract(value, index))
                };
                (Op::CompositeConstruct, (0..count).map(part).collect())
            }
            _ => return self.parameter(ty, arguments),
        };
        self.b.block = self.block;
        let value = self.b.op(op, ty, &parts);
        self.b.flags = Default::default();
        value
    }

    /// Rebuilds what `part` makes of each argument, at the end of the block that passes it.
    fn rebuild_from(
        &mut self,
        ty: Type,
        arguments: &[Value],
        part: impl Fn(&mut Builder, Value) -> Value,
    ) -> Value {
        let part_at = |(&from, &argument)| {
            self.b.block = from;
            part(self.b, argument)
        };
        let parts: Operands = self.sources.iter().zip(arguments).map(part_at).collect();
        self.rebuild(ty, &parts)
    }

    /// Whether `value` comes from the same op as `model`, and that op can be repeated with either's operands.
    fn is_made_alike(&self, model: InstId, value: Value) -> bool {
        let (b, op, wanted) = (&*self.b, self.b.function[model].op, self.b.function.operands(model));
        let Some((_, given)) = b.function.definition(value).filter(|&(other, _)| other == op) else {
            return false;
        };
        let can_repeat = match op {
            Op::Load => b.read_only_source(value).is_some(),
            // The index of a member must stay a constant.
            Op::AccessChain => {
                wanted[1..] == given[1..]
                    || (given.len() == 2 && b.cx.types.as_array(b.pointee(given[0]).1).is_some())
            }
            _ => matches!(
                op,
                Op::SampledImage
                    | Op::Image
                    | Op::NonUniform
                    | Op::CopyObject
                    | Op::ConvertUToAccelerationStructureKHR
            ),
        };
        can_repeat && wanted.iter().map(|&each| b.ty(each)).eq(given.iter().map(|&each| b.ty(each)))
    }

    fn parameter(&mut self, ty: Type, arguments: &[Value]) -> Value {
        let function = &mut self.b.function;
        for (&from, &argument) in self.sources.iter().zip(arguments) {
            for edge in function.blocks[from].terminator.edges_mut().filter(|edge| edge.target == self.block)
            {
                edge.arguments.push(argument, &mut function.lists);
            }
        }
        self.b.add_parameter(self.block, ty).into()
    }
}
