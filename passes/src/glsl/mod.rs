//! The passes for what only GLSL has.

pub mod assign_xfb_offsets;
pub mod drop_unreached_builtins;
pub mod gather_loose_uniforms;
pub mod invert_y;
pub mod mark_nonuniform_loads;
pub mod prefer_numbers;
pub mod size_implicit_arrays;
pub mod split_builtin_blocks;
pub mod zero_derivatives;
