//! What every part of nanoshade shares: the three IRs, the things they are made of, and the [`Pass`] type.
//!
//! | IR | holds |
//! |---|---|
//! | [`hir`] | the untyped syntax tree of either language |
//! | [`typed`] | resolved names, a type on every expression, and the shader's interface |
//! | [`ssa`] | a structured control-flow graph of SPIR-V-like instructions |
//!
//! Symbols, types and constants are interned once per compile, in the [`Context`].

#[macro_use]
pub mod text;
#[macro_use]
mod list;

mod annotation;
mod children;
mod constant;
mod context;
mod diagnostic;
pub mod fold;
mod form;
pub mod grammar;
pub mod hir;
mod interface;
pub mod layout;
pub mod limits;
mod op;
mod op_types;
mod operator;
pub mod options;
mod pass;
mod program;
mod scalar;
mod sort;
pub mod source;
pub mod spv;
pub mod ssa;
pub mod symbol;
pub mod token;
pub mod typed;
mod types;

pub use annotation::{Annotation, Annotations, Decorations, Flags, Operand};
pub use constant::{Const, ConstKind, Constants};
pub use context::Context;
pub use diagnostic::{Diagnostic, Diagnostics, Severity};
pub use form::Forms;
pub use interface::{EntryPoint, Metadata, Variable};
pub use list::{List, Pool};
pub use op::{Encoding, Op, Properties};
pub use operator::BinaryOp;
pub use options::{Options, Stage};
pub use pass::{Pass, Run};
pub use program::{Includes, Level, Program, Source, SourceFile, Violation};
pub use scalar::{Scalar, ScalarKind};
pub use sort::Sort;
pub use source::Span;
pub use symbol::Symbol;
pub use types::{Contents, Image, Member, Packing, Shape, Struct, StructId, Type, TypeKind, Types};
