//! The passes between the checker and the emitter, one to a file.

pub mod check;
pub mod interface;
pub mod legalize;
