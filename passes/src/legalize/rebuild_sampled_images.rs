//! SPIR-V wants an `OpSampledImage` in the block of whatever uses it, so each use gets its own.
//!
//! ```text
//! s = SampledImage t u                if c {
//! if c {                         =>       s = SampledImage t u
//!     x = ImageSample s uv                x = ImageSample s uv
//! }                                   }
//! ```

use nanoshade_ir::ssa::{Builder, Edit, InstId, Module};
use nanoshade_ir::{Context, Forms, Op, Pass, Run};

/// The pass.
pub const PASS: Pass =
    Pass::new("rebuild-sampled-images", "Combines an image with its sampler beside each use.", Run::Ssa(run))
        .needs_absent(Forms::LooseHandle.union(Forms::NonUniformMark))
        .triggered_by(Forms::CombinedImage);

fn run(cx: &mut Context, module: &mut Module) {
    module.edit_where(cx, |_, _, inst| inst.op == Op::SampledImage, |b| b.rewrite(rebuild));
}

fn rebuild(b: &mut Builder, id: InstId) -> Edit {
    if b.function[id].op == Op::SampledImage {
        return Edit::Delete;
    }
    let mut operands = b.function[id].operands;
    for index in 0..b.function[operands].len() {
        let definition = b.function[operands][index].as_inst();
        if let Some(original) = definition.filter(|&each| b.function[each].op == Op::SampledImage) {
            b.flags = b.function[original].flags;
            let copy = b.inst(Op::SampledImage, b.function[original].ty, &b.operands(original));
            operands.as_mut_slice(&mut b.function.lists)[index] = copy.into();
        }
    }
    Edit::Keep
}
