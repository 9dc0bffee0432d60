//! Spells storage buffers as SPIR-V did before 1.3, which needs no extension.
//!
//! ```text
//! StorageBuffer variable of a Block   =>   Uniform variable of a BufferBlock
//! ```

use nanoshade_ir::options::Version;
use nanoshade_ir::spv::{Decoration, StorageClass};
use nanoshade_ir::ssa::Module;
use nanoshade_ir::{Context, Pass, Run, Type};

/// The pass.
pub const PASS: Pass =
    Pass::new("use-buffer-blocks", "Spells storage buffers as SPIR-V did before 1.3.", Run::Ssa(run))
        .only_if(|options| options.spirv < Version::new(1, 3));

/// A source that demands one of these wants the newer spelling.
const EXTENSIONS: [&str; 2] = ["SPV_KHR_storage_buffer_storage_class", "SPV_KHR_variable_pointers"];

fn run(cx: &mut Context, module: &mut Module) {
    let is_hlsl = cx.options.is_hlsl();
    // GLSL declares a shader record as a `buffer`.
    let is_buffer = |class| {
        class == StorageClass::StorageBuffer || class == StorageClass::ShaderRecordBufferKHR && !is_hlsl
    };
    if !module.globals.values().any(|global| is_buffer(global.variable.class))
        || module.metadata.extensions.iter().any(|&name| EXTENSIONS.contains(&&cx.symbols[name]))
    {
        return;
    }
    for global in module.globals.values_mut().filter(|each| is_buffer(each.variable.class)) {
        if global.variable.class == StorageClass::StorageBuffer {
            global.variable.class = StorageClass::Uniform;
        }
        retype(cx, &mut global.pointer);
        if let Some(block) = cx.types.innermost_struct(global.variable.ty) {
            cx.types[block].decorations.remove(Decoration::Block);
            cx.types[block].decorations.add(Decoration::BufferBlock);
        }
    }
    for inst in module.functions.values_mut().flat_map(|function| function.insts.values_mut()) {
        retype(cx, &mut inst.ty);
    }
}

fn retype(cx: &mut Context, ty: &mut Type) {
    if let Some((StorageClass::StorageBuffer, pointee)) = cx.types.as_pointer(*ty) {
        *ty = cx.types.pointer(StorageClass::Uniform, pointee);
    }
}
