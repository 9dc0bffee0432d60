//! Puts NVIDIA's builtins for viewports and views back in a block, where a stage has one for each vertex. Vulkan
//! describes only `gl_Position` and its like as arrays of their own.
//!
//! ```text
//! AccessChain $gl_ViewportMask vertex 0   =>   AccessChain $gl_out vertex 0 0
//! ```

use nanoshade_ir::spv::{BuiltIn, Decoration, StorageClass};
use nanoshade_ir::ssa::{Edit, GlobalId, Module};
use nanoshade_ir::{Context, Member, Op, Pass, Run, Stage, Struct, Variable};

/// The pass.
pub const PASS: Pass = Pass::new(
    "group-view-builtins",
    "Puts the vertices' builtins for several views in a block.",
    Run::Ssa(run),
)
.only_if(|options| {
    matches!(options.stage, Some(Stage::TessControl | Stage::TessEvaluation | Stage::Geometry))
});

const GROUPED: [BuiltIn; 4] = [
    BuiltIn::ViewportMaskNV,
    BuiltIn::ViewportMaskPerViewNV,
    BuiltIn::SecondaryPositionNV,
    BuiltIn::SecondaryViewportMaskNV,
];

fn run(cx: &mut Context, module: &mut Module) {
    group(cx, module, StorageClass::Input, "gl_in");
    if cx.options.stage == Some(Stage::TessControl) {
        group(cx, module, StorageClass::Output, "gl_out");
    }
}

fn group(cx: &mut Context, module: &mut Module, class: StorageClass, name: &str) {
    let is_grouped = |id: &mut GlobalId| {
        let variable = &module.globals[*id].variable;
        variable.class == class
            && cx.types.as_array(variable.ty).is_some()
            && variable.builtin().is_some_and(|builtin| GROUPED.contains(&builtin))
    };
    let arrays: Vec<_> = module.interface.extract_if(.., is_grouped).collect();
    let Some(&first) = arrays.first() else { return };
    let member = |&id: &GlobalId| {
        let Variable { name, ty, ref decorations, span, .. } = module[id].variable;
        Some(Member { name, ty: cx.types.part(ty, 0)?, decorations: decorations.clone(), span })
    };
    let members = arrays.iter().filter_map(member).collect();
    let mut block = Struct { name: cx.symbols.intern("gl_PerVertex"), members, ..Struct::default() };
    block.decorations.add(Decoration::Block);
    let (block, Variable { ty, span, .. }) = (cx.types.add_struct(block), &module[first].variable);
    let ty = cx.types.array(block, cx.types.as_array(*ty).and_then(|(_, length)| length));
    let blocks = Variable::new(cx.symbols.intern(name), ty, class, *span);
    let blocks = module.add_global(cx, blocks);
    module.rewrite(cx, |b, id| {
        if let (Op::AccessChain, &[base, _, ..]) = (b.function[id].op, b.function.operands(id))
            && let Some(index) = arrays.iter().position(|&array| base == array.into())
        {
            let mut operands = b.operands(id);
            operands[0] = blocks.into();
            operands.insert(2, b.cx.constants.i32(index as i32).into());
            b.function[id].operands = b.list(&operands);
        }
        Edit::Keep
    });
}
