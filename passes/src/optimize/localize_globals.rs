//! Turns the `Private` globals that only entry points use into their locals, for `mem2reg` to promote.
//!
//! ```text
//! $seed :u32 Private =0u          function &main
//! function &main                    %seed Variable 0u
//!   Store $seed %x                  Store %seed %x
//! ```

use std::mem;

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{EntitySet, SecondaryMap};
use nanoshade_ir::spv::{Decoration, StorageClass};
use nanoshade_ir::ssa::{Builder, Edit, GlobalId, Module, Value};
use nanoshade_ir::{Context, Flags, Forms, Op, Pass, Run};

/// The pass.
pub const PASS: Pass = Pass::new(
    "localize-globals",
    "Turns private globals that only an entry point uses into locals.",
    Run::Ssa(run),
)
.triggered_by(Forms::PrivateGlobal)
.introduces(Forms::LocalVariable)
.introduces(Forms::LocalAggregate)
.only_if(super::is_optimizing);

fn run(cx: &mut Context, module: &mut Module) {
    let Some(shared) = shared_globals(module) else { return };
    let is_local =
        |&id: &GlobalId| module[id].variable.class == StorageClass::Private && !shared.contains(id);
    let (localized, kept): (Vec<_>, Vec<_>) = module.interface.iter().partition(|id| is_local(id));
    module.interface = kept;
    for index in (0..module.entry_points.len()).filter(|_| !localized.is_empty()) {
        module.edit(cx, module.entry_points[index].function, |b| localize(b, &localized));
    }
}

/// The globals that other functions see, or `None` if an entry point is itself called.
fn shared_globals(module: &Module) -> Option<EntitySet<GlobalId>> {
    let mut entries = EntitySet::new();
    entries.extend(module.entry_points.iter().map(|entry| entry.function));
    let mut shared = EntitySet::new();
    for id in module.reachable_functions() {
        let function = &module[id];
        let mut share = |value| shared.extend(function.root_of(value).as_global());
        for block in function.walk() {
            function[block].terminator.uses(function).for_each(&mut share);
            for &inst in &function[block].insts {
                let (is_call, operands) = (function[inst].op == Op::FunctionCall, function.operands(inst));
                if is_call && operands[0].as_function().is_some_and(|callee| entries.contains(callee)) {
                    return None;
                } else if is_call || !entries.contains(id) {
                    operands.iter().copied().for_each(&mut share);
                }
            }
        }
    }
    Some(shared)
}

fn localize(b: &mut Builder, globals: &[GlobalId]) {
    let mut locals = SecondaryMap::<GlobalId, PackedOption<Value>>::new();
    let code = mem::take(&mut b.function.blocks[b.block].insts);
    for &id in globals {
        let variable = &b.module[id].variable;
        b.span = variable.span;
        b.flags.set(Flags::RelaxedPrecision, variable.decorations.has(Decoration::RelaxedPrecision));
        locals[id] = b.variable(variable.name, variable.ty, variable.initializer).into();
    }
    b.function.blocks[b.block].insts.extend(code);
    b.rewrite(|b, id| {
        for operand in b.function.operands_mut(id) {
            *operand = operand.as_global().and_then(|global| locals[global].expand()).unwrap_or(*operand);
        }
        b.follow_class_of_base(id);
        Edit::Keep
    });
}
