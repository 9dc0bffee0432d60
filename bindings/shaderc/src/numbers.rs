//! What the values of the header's enumerations mean.

use std::ffi::c_int;

use nanoshade::options::{Api, ResourceKind, Version};
use nanoshade::{Stage, conventions};

/// Each stage with the `shaderc_shader_kind` that forces it, and the one that makes it the default.
const KINDS: [(Stage, c_int, c_int); 14] = [
    (Stage::Vertex, 0, 7),
    (Stage::Fragment, 1, 8),
    (Stage::Compute, 2, 9),
    (Stage::Geometry, 3, 10),
    (Stage::TessControl, 4, 11),
    (Stage::TessEvaluation, 5, 12),
    (Stage::RayGeneration, 14, 20),
    (Stage::AnyHit, 15, 21),
    (Stage::ClosestHit, 16, 22),
    (Stage::Miss, 17, 23),
    (Stage::Intersection, 18, 24),
    (Stage::Callable, 19, 25),
    (Stage::Task, 26, 28),
    (Stage::Mesh, 27, 29),
];

/// By `shaderc_uniform_kind`.
pub const RESOURCE_KINDS: [ResourceKind; 6] = [
    ResourceKind::Image,
    ResourceKind::Sampler,
    ResourceKind::Texture,
    ResourceKind::UniformBuffer,
    ResourceKind::StorageBuffer,
    ResourceKind::Uav,
];

/// By `shaderc_profile`.
pub const PROFILES: [&str; 4] = ["", "core", "compatibility", "es"];

/// The stage of a `shaderc_shader_kind`, and whether it holds against `#pragma shader_stage`.
pub fn stage(kind: c_int) -> Result<(Stage, bool), String> {
    let row = KINDS.into_iter().find(|&(_, forced, default)| kind == forced || kind == default);
    row.map(|(stage, forced, _)| (stage, kind == forced))
        .ok_or_else(|| format!("{kind} is the kind of no stage"))
}

/// The one of the `values` that an enumerator stands for.
pub fn pick<T: Copy>(values: &[T], number: c_int, enumeration: &str) -> Result<T, String> {
    let value = usize::try_from(number).ok().and_then(|index| values.get(index));
    value.copied().ok_or_else(|| format!("{number} is no {enumeration}"))
}

/// A `shaderc_target_env` and a `shaderc_env_version`.
pub fn target(environment: c_int, version: u32) -> Result<(Api, Version), String> {
    let name = match (environment, version) {
        (0, 0) => "vulkan".into(),
        (0, _) => format!("vulkan{}.{}", version >> 22, version >> 12 & 0x3FF),
        (1, 0 | 450 | 460) => "opengl".into(),
        _ => {
            return Err(format!("there is no SPIR-V for version {version} of the environment {environment}"));
        }
    };
    conventions::target(&name).map(|(api, spirv)| (api.unwrap_or(Api::Vulkan), spirv))
}

/// A `shaderc_spirv_version`.
pub fn spirv(word: u32) -> Result<Version, String> {
    conventions::target(&format!("spirv{}.{}", word >> 16, word >> 8 & 0xFF)).map(|(_, spirv)| spirv)
}
