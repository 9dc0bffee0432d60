//! The passes that leave only what SPIR-V can say.

pub mod address_heaps;
pub mod align_references;
pub mod apply_memory_model;
pub mod expand_products;
pub mod group_view_builtins;
pub mod inline_by_reference;
pub mod lay_out_buffers;
pub mod legalize_exits;
pub mod legalize_shapes;
pub mod mark_processed_images;
pub mod narrow_selects;
pub mod propagate_nonuniform;
pub mod rebuild_sampled_images;
pub mod replace_kill;
pub mod resolve_handles;
pub mod split_gathers;
pub mod split_matrix_ops;
pub mod trace_interpolants;
pub mod trace_texel_pointers;
pub mod use_buffer_blocks;
pub mod use_constant_offsets;
pub mod use_explicit_lod;
pub mod widen_stored_constants;
