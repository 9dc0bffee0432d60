//! Says that a texel offset is constant where it has turned out to be, since any other needs a capability, and
//! Vulkan allows one only on gathers.
//!
//! ```text
//! ImageGather s p 0 Offset (1, 2)   =>   ImageGather s p 0 ConstOffset (1, 2)
//! ```

use nanoshade_ir::spv::ImageOperands;
use nanoshade_ir::ssa::{Builder, Edit, InstId, Module};
use nanoshade_ir::{Const, Context, Forms, Pass, Properties, Run};

/// The pass.
pub const PASS: Pass =
    Pass::new("use-constant-offsets", "Marks the texel offsets that are constant.", Run::Ssa(run))
        .triggered_by(Forms::VariableOffset);

fn run(cx: &mut Context, module: &mut Module) {
    module.rewrite(cx, |b, id| {
        mark(b, id);
        Edit::Keep
    });
}

fn mark(b: &mut Builder, id: InstId) -> Option<()> {
    let mut operands = b.function[id].op.is(Properties::SAMPLES).then(|| b.operands(id))?;
    let (at, mask) = operands
        .iter()
        .enumerate()
        .find_map(|(at, operand)| Some((at, operand.as_const()?.as_literal()?)))?;
    let has = |operand: ImageOperands| usize::from(mask & operand.0 != 0);
    let offset = at + 1 + has(ImageOperands::Bias) + has(ImageOperands::Lod) + 2 * has(ImageOperands::Grad);
    if has(ImageOperands::Offset) == 1 && operands[offset].as_const().is_some() {
        operands[at] = Const::literal(mask ^ ImageOperands::Offset.0 ^ ImageOperands::ConstOffset.0).into();
        b.function[id].operands = b.list(&operands);
    }
    Some(())
}
