//! Decorates the textures and samplers that Qualcomm's image-processing ops take, as their extensions demand: the
//! pointer that each is loaded through, and the variable behind it.
//!
//! ```text
//! p = AccessChain $weights i                   p = AccessChain $weights i   [WeightTexture]
//! w = Load p                              =>   ...
//! x = ImageSampleWeightedQCOM image uv w       $weights !WeightTextureQCOM
//! ```

use nanoshade_ir::ssa::{Builder, Edit, InstId, Module, Value, ValueKind};
use nanoshade_ir::{Context, Flags, Op, Pass, Run};

/// The pass.
pub const PASS: Pass = Pass::new(
    "mark-processed-images",
    "Decorates the textures of Qualcomm's image processing.",
    Run::Ssa(run),
);

const MARKS: Flags = Flags::WeightTexture.union(Flags::BlockMatchTexture).union(Flags::BlockMatchSampler);

fn run(cx: &mut Context, module: &mut Module) {
    let mut extensions = module.metadata.source_extensions.iter();
    let mut has_work = extensions.any(|&name| cx.symbols[name].starts_with("GL_QCOM_image_processing"));
    // Each round takes the marks on parameters one call further out.
    while std::mem::take(&mut has_work) {
        module.rewrite(cx, |b, id| {
            has_work |= mark_operands(b, id);
            Edit::Keep
        });
    }
}

/// Returns whether a mark is new.
fn mark_operands(b: &mut Builder, id: InstId) -> bool {
    let (operands, mut is_new) = (b.operands(id), false);
    let (positions, of_texture, of_sampler): (&[usize], _, _) = match b.function[id].op {
        Op::ImageSampleWeightedQCOM => (&[2], Flags::WeightTexture, Flags::empty()),
        Op::ImageBlockMatchSADQCOM
        | Op::ImageBlockMatchSSDQCOM
        | Op::ImageBlockMatchGatherSADQCOM
        | Op::ImageBlockMatchGatherSSDQCOM => (&[0, 2], Flags::BlockMatchTexture, Flags::empty()),
        Op::ImageBlockMatchWindowSADQCOM | Op::ImageBlockMatchWindowSSDQCOM => {
            (&[0, 2], Flags::BlockMatchTexture, Flags::BlockMatchSampler)
        }
        Op::FunctionCall if let Some(callee) = operands[0].as_function() => {
            for (index, &argument) in operands[1..].iter().enumerate() {
                let callee = &b.module[callee];
                is_new |= mark(b, argument, callee[callee.parameters()[index]].flags & MARKS);
            }
            return is_new;
        }
        _ => return false,
    };
    for combined in positions.iter().map(|&position| operands[position]) {
        let (texture, sampler) = match b.function.definition(combined) {
            Some((Op::SampledImage, &[texture, sampler])) => (texture, sampler),
            _ => (combined, combined),
        };
        for (handle, flags) in [(texture, of_texture), (sampler, of_sampler)] {
            if let Some((Op::Load, &[pointer, ..])) = b.function.definition(handle) {
                is_new |= mark(b, pointer, flags);
            }
        }
    }
    is_new
}

fn mark(b: &mut Builder, pointer: Value, flags: Flags) -> bool {
    let mut is_new = false;
    for value in [pointer, b.function.root_of(pointer)] {
        match value.kind() {
            ValueKind::Inst(id) => {
                is_new |= !b.function[id].flags.contains(flags);
                b.function[id].flags |= flags;
            }
            ValueKind::Global(id) => {
                flags.decorations().for_each(|each| b.module[id].variable.decorations.add(each))
            }
            _ => {}
        }
    }
    is_new
}
