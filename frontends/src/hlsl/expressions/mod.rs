//! Expressions: operators, conversions, members, calls and aggregates.

mod aggregates;
mod arguments;
pub mod calls;
pub mod conversions;
mod members;
mod operators;
pub mod views;
