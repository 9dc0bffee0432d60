//! The rules on a GLSL stage as a whole, which no one declaration breaks.
//!
//! ```text
//! float f(); void main() { f(); }   =>   error: `f` is called, but has no body
//! ```

use nanoshade_ir::spv::{Decoration, ExecutionMode as Mode, StorageClass};
use nanoshade_ir::typed::{Expr, ExprKind, Module, Node};
use nanoshade_ir::{Context, Forms, Operand, Pass, Run, Span, Stage, Variable};
use rustc_hash::{FxHashMap, FxHashSet};

use super::has_extension;

/// The pass.
pub const PASS: Pass =
    Pass::new("check-linkage", "Checks the rules on a GLSL stage as a whole.", Run::Typed(run))
        .only_if(|options| !options.is_hlsl() && options.is_whole_stage);

fn run(cx: &mut Context, module: &mut Module) {
    let lacks_callee =
        |expr: &Expr| matches!(expr.kind, ExprKind::Call { function, .. } if module[function].body.is_none());
    if module.forms.contains(Forms::ForwardCall) && module.exprs.values().any(lacks_callee) {
        check_bodies(cx, module);
    }
    check_storage(cx, module);
    check_attachments(cx, module);
    // What is missing may have been reported already, where it is needed.
    let Some(entry_point) = module.entry_points.first().filter(|_| cx.diagnostics.error_count() == 0) else {
        return;
    };
    let size = |axis| match entry_point.modes.get(Mode::LocalSize)?.get(axis)? {
        &Operand::Number(size) => Some(size),
        _ => None,
    };
    let has = |mode| entry_point.modes.has(mode);
    let complaint = if has(Mode::PostDepthCoverage) && !has(Mode::EarlyFragmentTests) {
        "`post_depth_coverage` needs `early_fragment_tests`"
    } else if has(Mode::DerivativeGroupQuadsKHR)
        && [0, 1].into_iter().filter_map(size).any(|size| size % 2 != 0)
    {
        "derivatives in quads need a workgroup of even width and height"
    } else if has(Mode::DerivativeGroupLinearKHR)
        && (0..3)
            .map(size)
            .try_fold(1u32, |all, size| Some(all.wrapping_mul(size?)))
            .is_some_and(|all| all % 4 != 0)
    {
        "linear derivatives need a workgroup whose size is a multiple of 4"
    } else if has(Mode::DerivativeGroupQuadsKHR) && has(Mode::DerivativeGroupLinearKHR)
        || !has(Mode::DerivativeGroupQuadsKHR)
            && !has(Mode::DerivativeGroupLinearKHR)
            && has_extension(cx, module, "GL_KHR_compute_shader_derivatives")
    {
        "derivatives need exactly one of `derivative_group_quadsKHR` and `derivative_group_linearKHR`"
    } else {
        return;
    };
    cx.error(module[entry_point.function].span, complaint);
}

fn check_bodies(cx: &mut Context, module: &Module) {
    let mut pending: Vec<_> = module.initializers.iter().copied().map(Node::Expr).collect();
    pending.extend(
        module
            .entry_points
            .iter()
            .filter_map(|entry_point| module[entry_point.function].body)
            .map(Node::Stmt),
    );
    let mut reached = FxHashSet::default();
    while let Some(root) = pending.pop() {
        for node in module.walk(root) {
            let Node::Expr(expr) = node else { continue };
            let ExprKind::Call { function, .. } = module[expr].kind else { continue };
            match module[function].body {
                _ if !reached.insert(function) => {}
                Some(body) => pending.push(Node::Stmt(body)),
                None => {
                    let message =
                        format!("`{}` is called, but has no body", &cx.symbols[module[function].name]);
                    cx.error(module[expr].span, message).label(module[function].span, "declared here");
                }
            }
        }
    }
}

/// Fragment outputs and tile images both stand for colour attachments.
fn check_attachments(cx: &mut Context, module: &Module) {
    let globals = || module.globals.iter().map(|&global| &module[global]);
    let is_output = |global: &&Variable| global.class == StorageClass::Output && global.builtin().is_none();
    if cx.options.stage == Some(Stage::Fragment)
        && module.metadata.es
        && !cx.options.targets_spirv
        && globals().filter(is_output).nth(1).is_some()
    {
        for output in
            globals().filter(is_output).filter(|output| !output.decorations.has(Decoration::Location))
        {
            cx.error(output.span, "each of several fragment outputs needs a `location` in GLSL ES");
        }
    }
    for (index, image) in
        globals().enumerate().filter(|(_, global)| global.class == StorageClass::TileImageEXT)
    {
        let attachments = |global: &Variable| {
            let start = global.decorations.number(Decoration::Location)?;
            let ty = cx.types.innermost(global.ty);
            let count = cx.types.as_array(global.ty).and(cx.part_count(global.ty)).unwrap_or(1);
            Some((
                start..start.saturating_add(count),
                ty.scalar().or(cx.types.as_image(ty).map(|it| it.texel)),
            ))
        };
        let clashes = |&(position, other): &(usize, &Variable)| {
            attachments(image).zip(attachments(other)).is_some_and(|((own, texel), (others, scalar))| {
                let is_rival = if is_output(&other) {
                    texel != scalar
                } else {
                    other.class == image.class && position < index
                };
                is_rival && own.start < others.end && others.start < own.end
            })
        };
        if let Some((position, other)) = globals().enumerate().find(clashes) {
            let [later, earlier] = if position < index { [image, other] } else { [other, image] };
            cx.error(
                later.span,
                "an attachment can have just one tile image, of the same type as its output",
            )
            .label(earlier.span, "it is also used here");
        }
    }
}

fn check_storage(cx: &mut Context, module: &Module) {
    let mut seen = FxHashMap::<(StorageClass, Option<u32>), Span>::default();
    let mut shared_as_block = None;
    for Variable { class, ty, decorations, span, .. } in module.globals.iter().map(|&global| &module[global])
    {
        let location = decorations.number(Decoration::Location);
        let (key, complaint) = match *class {
            StorageClass::PushConstant if !has_extension(cx, module, "GL_NV_push_constant_bank") => {
                ((*class, None), "a stage can have just one block of push constants")
            }
            StorageClass::ShaderRecordBufferKHR => {
                ((*class, None), "a stage can have just one shader record")
            }
            StorageClass::TaskPayloadWorkgroupEXT => {
                ((*class, None), "a stage can have just one task payload")
            }
            StorageClass::Input | StorageClass::Output if decorations.has(Decoration::PerTaskNV) => {
                ((*class, None), "a stage can have just one `taskNV` block")
            }
            StorageClass::RayPayloadKHR | StorageClass::IncomingRayPayloadKHR if location.is_some() => {
                ((StorageClass::RayPayloadKHR, location), "another ray payload has this location")
            }
            StorageClass::CallableDataKHR | StorageClass::IncomingCallableDataKHR if location.is_some() => {
                ((StorageClass::CallableDataKHR, location), "other callable data has this location")
            }

            StorageClass::Workgroup => {
                let is_block = cx
                    .types
                    .as_struct(cx.types.innermost(*ty))
                    .is_some_and(|id| cx.types[id].decorations.has(Decoration::Block));
                if *shared_as_block.get_or_insert(is_block) != is_block {
                    cx.error(*span, "`shared` variables must be either all in blocks, or all outside them");
                }
                continue;
            }
            _ => continue,
        };
        if let Some(earlier) = seen.insert(key, *span) {
            cx.error(*span, complaint).label(earlier, "the other one");
        }
    }
}
