//! Declarations: variables, blocks and functions, and their qualifiers.

mod attributes;
mod blocks;
mod functions;
pub mod heaps;
pub mod linking;
pub mod qualifiers;
pub mod sites;
mod spirv;
mod storage;
mod variables;
