//! Gives `ImageTexelPointer` the address of its image, where HLSL has given it the image as a value.
//!
//! ```text
//! %image Load $counts
//! %texel ImageTexelPointer %image %at 0u      %texel ImageTexelPointer $counts %at 0u
//! ```

use nanoshade_ir::ssa::{Edit, Module};
use nanoshade_ir::{Context, Flags, Forms, Op, Pass, Run};

/// The pass.
pub const PASS: Pass = Pass::new(
    "trace-texel-pointers",
    "Finds the variable of each image that an atomic works on.",
    Run::Ssa(run),
)
.needs_absent(Forms::LooseHandle)
.removes(Forms::TexelOfValue);

fn run(cx: &mut Context, module: &mut Module) {
    module.rewrite(cx, |b, id| {
        while let Some((Op::ImageTexelPointer, &[image, ..])) = b.function.definition(id.into())
            && b.cx.types.as_image(b.ty(image)).is_some()
        {
            let Some((op @ (Op::Load | Op::CopyObject | Op::NonUniform), &[source, ..])) =
                b.function.definition(image)
            else {
                b.cx.error(b.span, "cannot tell which image this atomic operation works on");
                break;
            };
            let flags = image.as_inst().map_or(Flags::empty(), |image| b.function[image].flags);
            if op == Op::NonUniform || flags.contains(Flags::NonUniform) {
                b.function[id].flags |= Flags::NonUniform;
            }
            b.function.operands_mut(id)[0] = source;
        }
        Edit::Keep
    });
}
