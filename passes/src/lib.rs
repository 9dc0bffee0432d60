//! The passes between the checker and the emitter, one to a file.

pub mod check;
pub mod desugar;
pub mod glsl;
pub mod hlsl;
pub mod interface;
pub mod legalize;
pub mod link;
pub mod lower;
pub mod optimize;
