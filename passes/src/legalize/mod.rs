//! The passes that leave only what SPIR-V can say.

pub mod lay_out_buffers;
pub mod narrow_selects;
pub mod propagate_nonuniform;
pub mod rebuild_sampled_images;
pub mod replace_kill;
pub mod use_buffer_blocks;
pub mod use_constant_offsets;
pub mod use_explicit_lod;
