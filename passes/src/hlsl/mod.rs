//! The passes that only HLSL needs. Most of them turn its entry points and globals into SPIR-V's interface.

pub mod adjust_builtins;
pub mod apply_image_formats;
pub mod call_patch_constant;
pub mod check_bindings;
pub mod check_stage_ops;
pub mod collect_globals;
pub mod counter_buffers;
pub mod enable_derivatives;
pub mod expand_variable_offsets;
pub mod explicit_this;
pub mod flatten_resource_dimensions;
pub mod interlock_ordered_views;
pub mod map_semantics;
pub mod read_at_vertex;
pub mod rebind_resources;
mod semantics;
mod split;
pub mod split_io_structs;
pub mod split_resources;
mod stage_call;
pub mod trace_counters;
pub mod use_nv_mesh_shading;
pub mod use_nv_ray_tracing;
pub mod wrap_entry_point;

use nanoshade_ir::{Forms, Options, Pass, Run};

/// A pass that runs on HLSL without errors.
const fn pass(name: &'static str, summary: &'static str, run: Run) -> Pass {
    Pass::new(name, summary, run).needs_absent(Forms::Error).only_if(Options::is_hlsl)
}
