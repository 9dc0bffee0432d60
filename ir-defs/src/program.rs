//! The [`Program`] that passes work on, from source text to SPIR-V.

use std::sync::Arc;

use crate::token::Tokens;
use crate::{Context, Forms, Span, hir, ssa, typed};

/// The text of a file, and the name to report it under.
#[derive(Clone, Debug)]
pub struct SourceFile {
    /// Its name. Includes are resolved relative to this, and `#pragma once` tells files apart by it.
    pub name: Arc<str>,
    /// Its contents.
    pub text: Arc<str>,
}

/// Finds the files that a shader includes. The compiler itself does no I/O.
pub trait Includes {
    /// The file that `#include "path"` means in the file `includer`, or `<path>` if `is_system`.
    /// An error says why there is none.
    fn resolve(&self, path: &str, includer: &str, is_system: bool) -> Result<SourceFile, String>;
}

/// What a compile starts from.
pub struct Source<'a> {
    /// The main file.
    pub file: SourceFile,
    /// Further GLSL files of the same stage, to link with it.
    pub linked: Vec<SourceFile>,
    /// How to find the files that they include.
    pub includes: &'a dyn Includes,
}

/// The shader at some point of the pipeline.
pub enum Program<'a> {
    /// Before preprocessing.
    Source(Source<'a>),
    /// Before parsing.
    Tokens(Tokens),
    /// Before checking.
    Hir(hir::Module),
    /// Before lowering.
    Typed(typed::Module),
    /// Before emission.
    Ssa(ssa::Module),
    /// The finished module.
    Spirv(Vec<u32>),
}

ir_enum! {
    /// Which kind of [`Program`] a pass takes or gives.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
    pub enum Level {
        /// Source text.
        Source,
        /// Tokens.
        Tokens,
        /// The untyped tree.
        Hir,
        /// The typed tree.
        Typed,
        /// SSA.
        Ssa,
        /// SPIR-V words.
        Spirv,
    }
}

/// A broken invariant of an IR: a fault in a pass, or in a dump that was edited.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Violation {
    /// The source of the offending node.
    pub span: Span,
    /// What is wrong with it.
    pub message: String,
}

impl Program<'_> {
    /// Which kind it is.
    pub fn level(&self) -> Level {
        match self {
            Program::Source(_) => Level::Source,
            Program::Tokens(_) => Level::Tokens,
            Program::Hir(_) => Level::Hir,
            Program::Typed(_) => Level::Typed,
            Program::Ssa(_) => Level::Ssa,
            Program::Spirv(_) => Level::Spirv,
        }
    }

    /// The forms that it may contain. This is quick, and errs only by naming too many.
    pub fn possible_forms(&self, cx: &Context) -> Forms {
        match self {
            Program::Typed(module) => module.possible_forms(cx),
            Program::Ssa(module) => module.possible_forms(),
            _ => Forms::empty(),
        }
    }

    /// Takes a pass's word that these forms are gone.
    pub fn forget_forms(&mut self, forms: Forms) {
        match self {
            Program::Typed(module) => module.forms -= forms,
            Program::Ssa(module) => module.forget_forms(forms),
            _ => {}
        }
    }

    /// Checks the invariants of its IR, and returns exactly the forms that it contains.
    pub fn verify(&self, cx: &Context) -> Result<Forms, Violation> {
        match self {
            Program::Hir(module) => module.verify(),
            Program::Typed(module) => module.verify(cx),
            Program::Ssa(module) => module.verify(cx),
            _ => Ok(Forms::empty()),
        }
    }
}
