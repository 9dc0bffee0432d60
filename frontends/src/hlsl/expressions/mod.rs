//! Expressions: operators, conversions, members, calls, casts and initialisers.

mod arguments;
pub mod calls;
mod casts;
mod conversions;
mod flattening;
mod initializers;
pub mod literals;
mod members;
pub mod narrow;
mod operators;
