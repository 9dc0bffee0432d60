//! Expressions: operators, conversions, calls, constructors and initialisers.

mod calls;
mod constructors;
mod conversions;
mod indexing;
mod initializers;
mod messages;
mod operators;
mod specials;
