//! A compiler from GLSL and HLSL to SPIR-V, built from many small passes.
//!
//! ```
//! use nanoshade::{Options, Stage};
//!
//! let options = Options { stage: Some(Stage::Compute), ..Options::default() };
//! let compilation = nanoshade::compile("a.comp", "#version 450\nvoid main() { return }", options);
//!
//! assert!(compilation.words().is_none());
//! let error = compilation.messages().next().unwrap();
//! assert_eq!((error.location.unwrap().line, error.text), (2, "expected an expression, found `}`"));
//! ```
//!
//! [`compile`] is the short way. A [`Compiler`] also takes an include resolver, a [`Pipeline`] with passes of
//! your own, and an observer that sees the program after each pass. To compile as a crate builds, see the crates
//! `nanoshade-macro` and `nanoshade-build`.

#[cfg(feature = "cli")]
pub mod cli;
mod compilation;
mod compiler;
pub mod conventions;
#[cfg(feature = "debug")]
pub mod debug;
mod files;
pub mod link;
mod pipeline;
pub mod reflection;
mod render;

pub use compilation::{Compilation, Message};
pub use compiler::{Compiler, Step};
pub use files::{FileIncludes, decode};
#[cfg(feature = "debug")]
pub use nanoshade_interpreter as interpreter;
pub use nanoshade_ir as ir;
pub use nanoshade_ir::{Includes, Options, Severity, SourceFile, Stage, options};
pub use nanoshade_passes as passes;
pub use nanoshade_spirv_emit::{AssemblyError, Malformed, Style, assemble, disassemble};
pub use pipeline::{Pipeline, PipelineError};
pub use {petgraph, rspirv};

/// Compiles the code of the manual as tests.
#[cfg(doctest)]
#[doc = include_str!("../docs/writing-a-pass.md")]
struct WritingAPass;

#[cfg(doctest)]
#[doc = include_str!("../docs/embedding.md")]
struct Embedding;

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;

/// Compiles a shader that includes no files. Messages refer to it by `name`.
pub fn compile(name: &str, text: &str, options: Options) -> Compilation<'static> {
    Compiler::default().compile(SourceFile { name: name.into(), text: text.into() }, options)
}

/// Reads a dump, from which [`Compiler::resume`] can go on.
pub fn parse_dump(text: &str) -> ir::text::Result<ir::text::Dump> {
    ir::text::parse(text, &nanoshade_frontends::PREDEFINED)
}
