//! The front ends: source text to the typed tree.

mod extension;
mod sym;

pub use extension::Extension;
pub use sym::PREDEFINED;
