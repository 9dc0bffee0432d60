//! The passes that reduce the typed tree to loads, stores, ops and calls, ready for lowering.

pub mod copy_out_arguments;
pub mod drop_unreached;
pub mod expand_aggregate_comparisons;
pub mod expand_compound_assignments;
pub mod expand_texel_accesses;
pub mod hoist_global_initializers;
pub mod propagate_precise;
pub mod propagate_precision;
pub mod split_swizzled_stores;
