//! The passes that shape what an application binds to.

pub mod assign_bindings;
pub mod assign_locations;
pub mod assign_uniform_locations;
pub mod check_locations;
pub mod flatten_integer_inputs;
pub(crate) mod liveness;
pub mod require_layouts;
pub(crate) mod slots;
pub mod spread_block_locations;
pub(crate) mod stage_io;
