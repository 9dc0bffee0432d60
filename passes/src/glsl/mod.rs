//! The passes for what only GLSL has.

pub mod mark_nonuniform_loads;
pub mod size_implicit_arrays;
pub mod split_builtin_blocks;
