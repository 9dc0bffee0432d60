//! The front ends: source text to the typed tree.

mod extension;
mod parse;
mod preprocess;
mod sym;

pub use extension::Extension;
pub use parse::PARSE;
pub use preprocess::{PREPROCESS, glsl_version, stage_named};
pub use sym::PREDEFINED;
