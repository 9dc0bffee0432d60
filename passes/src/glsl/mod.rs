//! The passes for what only GLSL has.

pub mod assign_xfb_offsets;
pub mod combine_samplers;
pub mod export_functions;
pub mod extract_uniform_handles;
pub mod gather_loose_uniforms;
pub mod invert_y;
pub mod mark_nonuniform_loads;
pub mod prefer_numbers;
pub mod size_implicit_arrays;
pub mod split_builtin_blocks;
pub mod zero_derivatives;

use nanoshade_ir::options::{Api, Options};

/// Whether the rules of `GL_EXT_vulkan_glsl_relaxed` hold.
pub(crate) fn is_relaxed(options: &Options) -> bool {
    options.relaxed.is_some() && options.api == Api::Vulkan && !options.is_hlsl()
}
