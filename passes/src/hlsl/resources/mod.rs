//! The passes that make uniforms, buffers and textures what Vulkan can bind and use.

pub mod apply_image_formats;
pub mod check_bindings;
pub mod collect_globals;
pub mod counter_buffers;
pub mod expand_append_consume;
pub mod expand_byte_accesses;
pub mod expand_variable_offsets;
pub mod flatten_resource_dimensions;
pub mod rebind_resources;
pub mod split_resources;
pub mod trace_counters;

use super::pass;
