//! Does without the texel offsets that have not turned out to be constant, where Vulkan demands that they are.
//!
//! ```text
//! ImageFetch t p Offset o   =>   ImageFetch t (p + o)
//! ```
//!
//! A sample's offset counts texels of a level that only the hardware knows, so there it is an error.

use nanoshade_ir::spv::ImageOperands;
use nanoshade_ir::ssa::{Builder, InstId, Module, Value};
use nanoshade_ir::{Context, Forms, Op, Pass, Properties, Run};

/// The pass.
pub const PASS: Pass = super::pass(
    "expand-variable-offsets",
    "Does without the texel offsets that are not constant.",
    Run::Ssa(run),
)
.triggered_by(Forms::VariableOffset);

fn run(cx: &mut Context, module: &mut Module) {
    module.rewrite(cx, |b, id| expand(b, id).into());
}

fn expand(b: &mut Builder, id: InstId) -> Option<Value> {
    let (op, ty) = (b.function[id].op, b.function[id].ty);
    let mut operands = op.is(Properties::SAMPLES).then(|| b.operands(id))?;
    let (at, mask) =
        operands.iter().enumerate().find_map(|(at, operand)| Some((at, operand.as_literal()?)))?;
    let has = |operand: ImageOperands| usize::from(mask & operand.0 != 0);
    let position = at + 1 + has(ImageOperands::Bias) + has(ImageOperands::Lod) + 2 * has(ImageOperands::Grad);
    let offset = *operands.get(position).filter(|offset| offset.as_const().is_none())?;
    if has(ImageOperands::Offset) == 0
        || matches!(
            op,
            Op::ImageGather | Op::ImageDrefGather | Op::ImageSparseGather | Op::ImageSparseDrefGather
        )
    {
        return None;
    } else if !matches!(op, Op::ImageFetch | Op::ImageSparseFetch) {
        b.cx.error(b.span, "the offset of a sample must be a constant")
            .help("if it comes from a loop, mark that `[unroll]`");
        return None;
    }
    // The layer of an array has no offset.
    let (coordinate, zero) = (b.ty(operands[1]), b.cx.constants.i32(0).into());
    let offset = if b.ty(offset) == coordinate {
        offset
    } else {
        b.op(Op::CompositeConstruct, coordinate, &[offset, zero])
    };
    operands[1] = b.op(Op::IAdd, coordinate, &[operands[1], offset]);
    operands[at] = Value::literal(mask ^ ImageOperands::Offset.0);
    operands.remove(position);
    Some(b.op(op, ty, &operands))
}
