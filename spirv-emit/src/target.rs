//! What the target's version of SPIR-V is too old for.

use std::fmt::{Arguments, Debug};

use nanoshade_ir::Options;
use nanoshade_ir::options::Version;
use nanoshade_ir::spv::{Capability, Decoration, ExecutionMode};

/// Each extension that builds on a later SPIR-V than 1.0, with that minor version.
const OLDEST_FOR: &[(&str, u8)] = &[
    ("SPV_KHR_vulkan_memory_model", 3),
    ("SPV_QCOM_cooperative_matrix_conversion", 3),
    ("SPV_EXT_mesh_shader", 4),
    ("SPV_EXT_shader_invocation_reorder", 4),
    ("SPV_KHR_opacity_micromap", 4),
    ("SPV_KHR_workgroup_memory_explicit_layout", 4),
    ("SPV_NV_cluster_acceleration_structure", 4),
    ("SPV_NV_linear_swept_spheres", 4),
    ("SPV_NV_shader_invocation_reorder", 4),
    ("SPV_QCOM_image_processing", 4),
    ("SPV_QCOM_image_processing2", 4),
];

/// Something that a module uses, and that not every target has.
#[derive(Clone, Copy)]
pub(crate) enum Feature {
    Capability(Capability),
    /// With operands that are ids.
    DecorationId(Decoration),
    /// Likewise.
    ModeId(ExecutionMode),
}

/// Why the target lacks the feature, if it does.
pub(crate) fn refuses(options: &Options, feature: Feature) -> Option<String> {
    let with_ids =
        |kind: &dyn Debug| (options.spirv < Version::new(1, 2)).then(|| needs(format_args!("{kind:?}"), 2));
    match feature {
        Feature::Capability(capability) => {
            // Any one of them will do.
            let mut refusals =
                capability.requirement().extensions.iter().map(|name| refuses_extension(options, name));
            refusals.try_fold(None, |_, refusal| refusal.map(Some))?
        }
        Feature::DecorationId(decoration) => with_ids(&decoration),
        Feature::ModeId(mode) => with_ids(&mode),
    }
}

/// Likewise, an extension.
pub(crate) fn refuses_extension(options: &Options, name: &str) -> Option<String> {
    let too_new = |&&(each, minor): &&(&str, u8)| {
        options.targets_spirv && options.spirv < Version::new(1, minor) && each == name
    };
    OLDEST_FOR.iter().find(too_new).map(|&(_, minor)| needs(format_args!("{name}"), minor))
}

fn needs(what: Arguments, minor: u8) -> String {
    let vulkan = if minor > 3 { 2 } else { 1 };
    format!("`{what}`, which this uses, needs SPIR-V 1.{minor}: target Vulkan 1.{vulkan} or later")
}
