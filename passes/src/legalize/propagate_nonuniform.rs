//! Moves the source's `NonUniform` marks to where Vulkan wants them: on the pointer or the resource that an
//! access takes.
//!
//! ```text
//! j = NonUniform i                 j = CopyObject i             [NonUniform]
//! p = AccessChain textures j  =>   p = AccessChain textures j   [NonUniform]
//! t = Load p                       t = Load p                   [NonUniform]
//! ```
//!
//! A mark on a resource itself goes backwards too, to the instructions that picked it.

use cranelift_entity::EntitySet;
use nanoshade_ir::spv::StorageClass;
use nanoshade_ir::ssa::{Builder, Edit, Inst, InstId, Module, Operands, Value, Walk};
use nanoshade_ir::{Contents, Context, Flags, Forms, Op, Pass, Run};

/// The pass.
pub const PASS: Pass =
    Pass::new("propagate-nonuniform", "Marks the resources that a non-uniform index picks.", Run::Ssa(run))
        .needs_absent(Forms::LooseHandle)
        .removes(Forms::NonUniformMark);

fn run(cx: &mut Context, module: &mut Module) {
    let is_mark = |_: &_, _: &_, inst: &Inst| inst.op == Op::NonUniform;
    module.edit_where(cx, is_mark, |b| {
        let mut varying = EntitySet::new();
        let mut walk = Walk::new(b.function.entry);
        while let Some(block) = walk.next_block(&b.function) {
            b.rewrite_block(block, |b, id| propagate(b, id, &mut varying));
            for edge in b.function[block].terminator.edges() {
                for (&argument, &parameter) in
                    b.function[edge.arguments].iter().zip(&b.function[edge.target].parameters)
                {
                    if is_among(&varying, argument) {
                        varying.insert(parameter);
                    }
                }
            }
        }
    });
}

fn is_among(set: &EntitySet<InstId>, value: Value) -> bool {
    value.as_inst().is_some_and(|id| set.contains(id))
}

fn is_handle(b: &Builder, id: InstId) -> bool {
    b.cx.types.contents(b.function[id].ty).contains(Contents::HANDLE)
}

fn propagate(b: &mut Builder, id: InstId, varying: &mut EntitySet<InstId>) -> Edit {
    let (op, is_handle) = (b.function[id].op, is_handle(b, id));
    if op == Op::NonUniform && is_handle {
        let resource = b.function.operands(id)[0];
        mark_origins(b, resource, varying);
        return Edit::Replace(resource);
    } else if op == Op::NonUniform {
        b.function[id].op = Op::CopyObject;
        b.function[id].flags |= Flags::NonUniform;
        varying.insert(id);
    } else if (op.is_pure() || is_handle)
        && b.function.operands(id).iter().any(|&each| is_among(varying, each))
    {
        varying.insert(id);
        let is_local =
            b.cx.types
                .as_pointer(b.function[id].ty)
                .is_some_and(|(class, _)| !class.is_resource() && class != StorageClass::Image);
        if is_handle && !is_local {
            b.function[id].flags |= Flags::NonUniform;
        }
    }
    Edit::Keep
}

fn mark_origins(b: &mut Builder, resource: Value, varying: &mut EntitySet<InstId>) {
    let mut pending = Operands::from_slice(&[resource]);
    while let Some(value) = pending.pop() {
        if let Some(id) = value.as_inst().filter(|&id| is_handle(b, id) && varying.insert(id)) {
            b.function[id].flags |= Flags::NonUniform;
            pending.extend_from_slice(b.function.operands(id));
        }
    }
}
