//! Expressions: operators, conversions, members, calls and aggregates.

mod aggregates;
mod arguments;
pub mod calls;
pub mod conversions;
mod members;
pub mod narrow;
mod operators;
