//! Refuses two resources in use that have one binding and cannot share a descriptor. Direct3D's `b0` and `t0` are
//! apart, and Vulkan's are not.
//!
//! ```text
//! cbuffer Frame : register(b0) { ... }
//! Texture2D albedo : register(t0);       =>   error: `albedo` and `Frame` both have binding 0 of set 0
//! ```
//!
//! Textures may alias one another, and a sampler, since a combined descriptor serves both.

use nanoshade_ir::spv::{Decoration, Dim, StorageClass};
use nanoshade_ir::ssa::Module;
use nanoshade_ir::{Context, Pass, Run, TypeKind, Variable};
use rustc_hash::FxHashMap;

/// The pass.
pub const PASS: Pass =
    super::pass("check-bindings", "Refuses resources of different kinds at one binding.", Run::Ssa(run))
        .only_if(|options| options.is_hlsl() && options.hlsl.refuse_clashing_bindings);

/// The kinds of descriptor.
#[derive(PartialEq)]
enum Kind {
    Combined,
    Image { is_storage: bool, dim: Option<Dim> },
    Other(StorageClass),
}

fn kind(cx: &Context, variable: &Variable) -> Kind {
    match cx.types.kind(cx.types.innermost(variable.ty)) {
        TypeKind::Image { image } if image.storage || image.dim == Dim::DimBuffer => Kind::Image {
            is_storage: image.storage,
            dim: matches!(image.dim, Dim::DimBuffer | Dim::DimSubpassData).then_some(image.dim),
        },
        TypeKind::Image { .. } | TypeKind::SampledImage { .. } | TypeKind::Sampler { .. } => Kind::Combined,
        _ => Kind::Other(variable.class),
    }
}

fn run(cx: &mut Context, module: &mut Module) {
    let (used, mut first_at) = (module.used_globals(), FxHashMap::default());
    for variable in module.interface.iter().filter(|&&id| used.contains(id)).map(|&id| &module[id].variable) {
        let number = |kind| variable.decorations.number(kind);
        let (Some(set), Some(binding), None) =
            (number(Decoration::DescriptorSet), number(Decoration::Binding), number(Decoration::Heap))
        else {
            continue;
        };
        let first: &Variable = first_at.entry((set, binding)).or_insert(variable);
        // An explicit binding, unlike a register, is meant as it is written.
        let is_register =
            variable.decorations.has(Decoration::Register) || first.decorations.has(Decoration::Register);
        if is_register && kind(cx, first) != kind(cx, variable) {
            let [name, other] = [variable, first].map(|each| &cx.symbols[each.name]);
            cx.error(variable.span, format!("`{name}` and `{other}` both have binding {binding} of set {set}, but are of different kinds"))
                .label(first.span, "the other resource")
                .help("move the registers of one class with `--shift`, as in `--shift t=16`, or give `[[vk::binding(N)]]`");
        }
    }
}
