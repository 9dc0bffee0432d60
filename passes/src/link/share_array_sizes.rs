//! Gives an array of a uniform or a buffer that has no size the same one in all stages (GLSL 4.60, 4.1.9).
//!
//! ```text
//! vertex:     uniform float weights[];  ... weights[2]   =>   uniform float weights[3];
//! fragment:   uniform float weights[];  ... weights[0]        uniform float weights[3];
//! ```
//!
//! That is the size that some stage declares, or else the least that all their constant indices need. An array that a
//! variable indexes is left to `size-implicit-arrays`.

use nanoshade_ir::spv::StorageClass;
use nanoshade_ir::typed::Module;
use nanoshade_ir::{Context, Pass, Run, Type, Variable};

use super::{CheckedStage, Stages, block_of, linked_name};

/// The pass, for any of these stages.
pub fn pass(stages: Stages) -> Pass {
    let run = Run::typed(move |cx, module| run(cx, module, &stages));
    Pass::new("share-array-sizes", "Gives an array without a size the same one in all stages.", run)
}

fn run(cx: &mut Context, module: &mut Module, stages: &[CheckedStage]) {
    for &id in &module.globals {
        let variable = &mut module.variables[id];
        if !(variable.class.is_resource() || variable.class == StorageClass::PushConstant) {
            continue;
        }
        variable.ty = sized(cx, stages, variable, None, variable.ty);
        let block = block_of(cx, variable).cloned();
        let Some((mut block, id)) = block.zip(cx.types.innermost_struct(variable.ty)) else {
            continue;
        };
        // The last member of a buffer takes its size at run time.
        let count =
            block.members.len().saturating_sub((variable.class == StorageClass::StorageBuffer).into());
        for (index, member) in (0..).zip(&mut block.members[..count]) {
            member.ty = sized(cx, stages, variable, Some(index), member.ty);
        }
        cx.types.define_struct(id, block);
    }
    module.refresh_array_types(cx);
}

/// `ty`, which is that of `variable` or of a `member` of it, with any size that the stages settle.
fn sized(
    cx: &mut Context,
    stages: &[CheckedStage],
    variable: &Variable,
    member: Option<u32>,
    ty: Type,
) -> Type {
    let Some((element, None)) = cx.types.as_array(ty) else { return ty };
    let mut least = Some(1);
    for stage in stages {
        let is_same = |other: &Variable| {
            other.class == variable.class && stage.name_of(other) == linked_name(cx, variable)
        };
        let Some((id, other)) = stage.globals().find(|(_, other)| is_same(other)) else { continue };
        let types = &stage.cx.types;
        let declared = member.map_or(Some(other.ty), |index| types.part(types.innermost(other.ty), index));
        if let Some(length) = declared.and_then(|declared| stage.cx.part_count(declared)) {
            return cx.array_of(element, length);
        }
        least = stage.needed_lengths(id, member).fold(least, |least, needed| Some(least?.max(needed?)));
    }
    least.map_or(ty, |length| cx.array_of(element, length))
}
