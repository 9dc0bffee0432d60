//! Makes an input that is read at some vertex an array of all three. Its other uses read the first vertex.
//!
//! ```text
//! $color :f32x3 Input Flat                  $color :f32x3[3] Input PerVertexKHR
//! %c AttributeAtVertex $color %i       =>   %c Load (AccessChain $color %i)
//! ```

use nanoshade_ir::spv::{Decoration, StorageClass};
use nanoshade_ir::ssa::{Builder, GlobalId, InstId, Module, Value};
use nanoshade_ir::{Context, Forms, Op, Pass, Run};

use crate::optimize::remove_dead_code;

/// The pass.
pub const PASS: Pass =
    super::pass("read-at-vertex", "Makes the inputs that are read at a vertex arrays.", Run::Ssa(run))
        .needs_absent(Forms::InterpolatedValue)
        .removes(Forms::VertexAttribute)
        .changes_meaning();

fn run(cx: &mut Context, module: &mut Module) {
    let mut inputs = Vec::new();
    for function in module.reachable_functions().into_iter().map(|id| &module[id]) {
        for id in function.walk_insts().filter(|&id| function[id].op == Op::AttributeAtVertex) {
            match function.root_of(function.operands(id)[0]).as_global() {
                Some(input) if module[input].variable.builtin().is_some() => {
                    _ = cx.error(function[id].span, "a system value cannot be read at a vertex")
                }
                Some(input) if module[input].variable.decorations.has(Decoration::Flat) => {
                    inputs.extend((!inputs.contains(&input)).then_some(input))
                }
                _ => {
                    _ = cx.error(function[id].span, "only a `nointerpolation` input can be read at a vertex")
                }
            }
        }
    }
    if inputs.is_empty() {
        return;
    }
    for &id in &inputs {
        let global = &mut module.globals[id];
        global.variable.ty = cx.array_of(global.variable.ty, 3);
        global.pointer = cx.types.pointer(StorageClass::Input, global.variable.ty);
        global.variable.decorations.add(Decoration::PerVertexKHR);
    }
    module.edit_all(cx, |b| {
        b.rewrite(|b, id| pick_vertex(b, id, &inputs).into());
        remove_dead_code::remove(b);
    });
}

fn pick_vertex(b: &mut Builder, id: InstId, inputs: &[GlobalId]) -> Option<Value> {
    let (pointer, vertex) = match b.function.definition(id.into())? {
        (Op::AttributeAtVertex, &[pointer, vertex]) => (pointer, vertex),
        (Op::Load, &[pointer]) => (pointer, b.cx.constants.u32(0).into()),
        _ => return None,
    };
    let (input, mut indices) = b.function.path_of(pointer);
    input.as_global().filter(|input| inputs.contains(input))?;
    indices.insert(0, vertex);
    let pointer = b.access(input, &indices, b.function[id].ty);
    Some(b.load(pointer))
}
