//! Refuses GLSL that leaves out a location or a binding, unless the options ask for automatic ones.
//!
//! ```text
//! uniform sampler2D albedo;   =>   error: a sampler, texture or image requires a binding
//! ```

use nanoshade_ir::options::Api;
use nanoshade_ir::spv::{Decoration, StorageClass};
use nanoshade_ir::typed::Module;
use nanoshade_ir::{Context, Forms, Pass, Run, Type, TypeKind, Variable};

/// The pass.
pub const PASS: Pass =
    Pass::new("require-layouts", "Refuses GLSL that lacks a location or a binding.", Run::Typed(run))
        .triggered_by(Forms::UnlocatedIo.union(Forms::UnboundResource).union(Forms::LooseUniform))
        .only_if(|options| !options.is_hlsl() && options.targets_spirv);

fn run(cx: &mut Context, module: &mut Module) {
    for variable in module.globals.iter().map(|&id| &module[id]).filter(|each| each.ty != Type::ERROR) {
        let (forms, has) = (module.global_forms(cx, variable), |kind| variable.decorations.has(kind));
        let (subject, layout) = match forms {
            _ if forms.contains(Forms::UnlocatedIo) && !cx.options.auto_locations => {
                (Some("a user input or output"), "location")
            }
            Forms::LooseUniform if !cx.options.auto_locations && !has(Decoration::Location) => {
                ((cx.options.api == Api::Opengl).then_some("a uniform outside a block"), "location")
            }
            Forms::UnboundResource if !cx.options.auto_bindings && !has(Decoration::Binding) => {
                (kind_that_needs_binding(cx, variable), "binding")
            }
            _ => continue,
        };
        if let Some(subject) = subject {
            cx.error(variable.span, format!("{subject} requires a {layout}"))
                .help(format!("add `layout({layout} = N)`, or ask for automatic {layout}s"));
        }
    }
}

/// Other resources have binding 0 by default.
fn kind_that_needs_binding(cx: &Context, variable: &Variable) -> Option<&'static str> {
    match (variable.class, cx.types.kind(cx.types.innermost(variable.ty))) {
        (StorageClass::AtomicCounter, _) => Some("an atomic counter"),
        (StorageClass::Uniform | StorageClass::StorageBuffer, _) => Some("a uniform or buffer block"),
        (_, TypeKind::Image { .. } | TypeKind::SampledImage { .. } | TypeKind::Sampler { .. }) => {
            (cx.options.api == Api::Vulkan).then_some("a sampler, texture or image")
        }
        _ => None,
    }
}
