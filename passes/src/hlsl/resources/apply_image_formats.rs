//! Puts the format of each image variable into its type. HLSL's types have none, so that any function can take it.
//!
//! ```text
//! $heights :image<f32, storage> [Format R16f]   =>   $heights :image<f32, storage, R16f>
//! ```

use nanoshade_ir::spv::{Decoration, ImageFormat};
use nanoshade_ir::ssa::{Builder, Edit, InstId, Module};
use nanoshade_ir::{Context, Forms, Image, Op, Pass, Run, TypeKind};

/// The pass.
pub const PASS: Pass =
    super::pass("apply-image-formats", "Gives each image's type the format of its variable.", Run::Ssa(run))
        .needs_absent(Forms::LooseHandle);

fn run(cx: &mut Context, module: &mut Module) {
    let (mut has_changed, mut misfits) = (false, Vec::new());
    for &id in &module.interface {
        let global = &mut module.globals[id];
        if let Some(format) = global.variable.decorations.number(Decoration::Format).map(ImageFormat)
            && let TypeKind::Image { image } = cx.types.kind(cx.types.innermost(global.variable.ty))
        {
            if format.texel() != image.texel {
                misfits.push(id);
                continue;
            }
            let image = cx.types.intern(TypeKind::Image { image: Image { format, ..image } });
            global.variable.ty = cx.types.with_innermost(global.variable.ty, image);
            global.pointer = cx.types.pointer(global.variable.class, global.variable.ty);
            has_changed = true;
        }
    }
    for variable in
        misfits.into_iter().filter(|&id| module.used_globals().contains(id)).map(|id| &module[id].variable)
    {
        cx.error(
            variable.span,
            format!("`{}` has a format that does not suit its texels", &cx.symbols[variable.name]),
        );
    }
    if has_changed {
        module.rewrite(cx, |b, id| {
            retype(b, id);
            Edit::Keep
        });
    }
}

fn retype(b: &mut Builder, id: InstId) -> Option<()> {
    let (op, &[source, ..]) = b.function.definition(id.into())? else { return None };
    let held = |b: &Builder, ty| b.cx.types.as_pointer(ty).map_or(ty, |(_, pointee)| pointee);
    let ty = matches!(op, Op::AccessChain | Op::Load | Op::CopyObject | Op::NonUniform)
        .then_some(b.function[id].ty)?;
    b.cx.types.as_image(b.cx.types.innermost(held(b, ty)))?;
    let (old, image) = (held(b, ty), b.cx.types.innermost(held(b, b.ty(source))));
    let new = b.cx.types.with_innermost(old, image);
    b.function[id].ty = b.cx.types.as_pointer(ty).map_or(new, |(class, _)| b.cx.types.pointer(class, new));
    Some(())
}
