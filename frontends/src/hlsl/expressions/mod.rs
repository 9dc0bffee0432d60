//! Expressions: operators, conversions, members, calls, casts and initialisers.

mod arguments;
pub mod calls;
mod casts;
pub mod conversions;
mod flattening;
mod initializers;
mod members;
pub mod narrow;
mod operators;
