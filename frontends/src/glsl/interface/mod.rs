//! What a shader shows the pipeline: builtin variables, inputs and outputs, and the layout of its stage.

pub mod builtins;
mod entry_point;
pub mod layout;
mod redeclarations;
pub mod slots;
pub mod stage_io;
