//! Gathers once for each of four offsets, where they have not turned out to be constant as SPIR-V demands.
//!
//! ```text
//! ImageGather s p 0 ConstOffsets (a, b, c, d)   =>   (ImageGather s p 0 Offset a).w, and so on
//! ```

use nanoshade_ir::spv::ImageOperands;
use nanoshade_ir::ssa::{Builder, InstId, Module, Operands, Value};
use nanoshade_ir::{Context, Forms, Pass, Properties, Run};

/// The pass.
pub const PASS: Pass =
    Pass::new("split-gathers", "Gathers once for each of four offsets that vary.", Run::Ssa(run))
        .triggered_by(Forms::VariableOffset);

fn run(cx: &mut Context, module: &mut Module) {
    module.rewrite(cx, |b, id| split(b, id).into());
}

fn split(b: &mut Builder, id: InstId) -> Option<Value> {
    let (op, ty) = (b.function[id].op, b.function[id].ty);
    let mut operands = op.is(Properties::SAMPLES).then(|| b.operands(id))?;
    let [.., mask, offsets] = operands[..] else { return None };
    if mask.as_literal() != Some(ImageOperands::ConstOffsets.0) || offsets.as_const().is_some() {
        return None;
    }
    let at = operands.len() - 2;
    operands[at] = Value::literal(ImageOperands::Offset.0);
    let gathers = [0, 1, 2, 3].map(|index| {
        operands[at + 1] = b.extract(offsets, index);
        b.op(op, ty, &operands)
    });
    Some(join(b, gathers))
}

/// Takes from each gather the texel that its offset points at, which is its last. A status is the first gather's.
fn join(b: &mut Builder, gathers: [Value; 4]) -> Value {
    let ty = b.ty(gathers[0]);
    if ty.shape().is_some() {
        let texels: Operands = gathers.into_iter().map(|gather| b.extract(gather, 3)).collect();
        return b.construct(ty, &texels);
    }
    let texels = gathers.map(|gather| b.extract(gather, 1));
    let parts = [b.extract(gathers[0], 0), join(b, texels)];
    b.construct(ty, &parts)
}
