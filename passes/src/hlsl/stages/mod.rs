//! The passes that make entry points, their inputs and their outputs what SPIR-V has for each stage.

pub mod adjust_builtins;
pub mod call_patch_constant;
pub mod check_stage_ops;
pub mod copy_payloads;
pub mod enable_derivatives;
mod geometry;
pub mod interlock_ordered_views;
pub mod map_semantics;
mod mesh_outputs;
pub mod read_at_vertex;
mod semantics;
pub mod split_io_structs;
mod stage_call;
pub mod use_nv_mesh_shading;
pub mod use_nv_ray_tracing;
pub mod wrap_entry_point;

use super::pass;
