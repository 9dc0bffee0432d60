//! Decorates the textures and samplers that Qualcomm's image-processing ops take, as their extensions demand.
//!
//! ```text
//! textureWeightedQCOM(image, p, weights)   =>   the variable `weights` is !WeightTextureQCOM
//! ```

use nanoshade_ir::spv::Decoration;
use nanoshade_ir::typed::{ExprId, ExprKind, Module, Node};
use nanoshade_ir::{Context, Op, Pass, Run};

/// The pass.
pub const PASS: Pass = Pass::new(
    "mark-processed-images",
    "Decorates the textures of Qualcomm's image processing.",
    Run::Typed(run),
);

/// The positions of some operands, and what their textures are decorated with.
type Marks = (&'static [usize], Decoration);

const MATCHED: Marks = (&[0, 2], Decoration::BlockMatchTextureQCOM);

/// Each op with its marks, and whether their samplers are decorated too.
const OPS: [(Op, Marks, bool); 7] = [
    (Op::ImageSampleWeightedQCOM, (&[2], Decoration::WeightTextureQCOM), false),
    (Op::ImageBlockMatchSADQCOM, MATCHED, false),
    (Op::ImageBlockMatchSSDQCOM, MATCHED, false),
    (Op::ImageBlockMatchGatherSADQCOM, MATCHED, false),
    (Op::ImageBlockMatchGatherSSDQCOM, MATCHED, false),
    (Op::ImageBlockMatchWindowSADQCOM, MATCHED, true),
    (Op::ImageBlockMatchWindowSSDQCOM, MATCHED, true),
];

fn run(cx: &mut Context, module: &mut Module) {
    if !module
        .metadata
        .source_extensions
        .iter()
        .any(|&name| cx.symbols[name].starts_with("GL_QCOM_image_processing"))
    {
        return;
    }
    for node in module.roots().flat_map(|root| module.walk(root)).collect::<Vec<_>>() {
        let Node::Expr(expr) = node else { continue };
        let ExprKind::Op { op, operands } = module[expr].kind else { continue };
        let Some(&(_, (positions, decoration), marks_sampler)) = OPS.iter().find(|(each, ..)| *each == op)
        else {
            continue;
        };
        for &position in positions {
            let combined = module[operands][position];
            let (texture, sampler) = match module[combined].kind {
                ExprKind::Op { op: Op::SampledImage, operands } => (module[operands][0], module[operands][1]),
                _ => (combined, combined),
            };
            decorate(module, texture, decoration);
            if marks_sampler {
                decorate(module, sampler, Decoration::BlockMatchSamplerQCOM);
            }
        }
    }
}

fn decorate(module: &mut Module, loaded: ExprId, decoration: Decoration) {
    if let Some(variable) = module.as_load(loaded).and_then(|place| module.root_variable(place)) {
        module[variable].decorations.add(decoration);
    }
}
