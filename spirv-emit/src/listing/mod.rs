//! Any SPIR-V module as text: standard assembly, or the listing that `glslang -H` prints. And assembly as a module.

mod assembler;
mod assembly;
mod readable;
mod reader;
mod syntax;

use std::fmt;

pub use assembler::{AssemblyError, assemble};

/// A way to print a module.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    /// What `spirv-as` reads.
    Assembly,
    /// glslang's columns of ids, types and instructions.
    Readable,
}

/// Why some words are no SPIR-V module.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Malformed {
    /// They do not start as one.
    Header,
    /// The instruction at this word is empty, or runs past the end.
    Length(usize),
}

/// The text of a module of either byte order. An instruction that no grammar describes is given as numbers.
pub fn disassemble(words: &[u32], style: Style) -> Result<String, Malformed> {
    let module = reader::read(words)?;
    Ok(match style {
        Style::Assembly => assembly::print(&module),
        Style::Readable => readable::print(&module),
    })
}

impl fmt::Display for Malformed {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Malformed::Header => f.write_str("it does not start with the header of a SPIR-V module"),
            Malformed::Length(word) => write!(f, "the instruction at word {word} has an impossible length"),
        }
    }
}

impl std::error::Error for Malformed {}
