//! The text form of the IRs, which parses back.
//!
//! ```text
//! function &brighten :f32x4 @4
//!   in ($color :f32x4)
//!   block
//!     return (FMul $color (f32x4 2.0 2.0 2.0 1.0)) @5
//! ```
//!
//! A node is a head, its fields, and notes: `:type`, `!decoration`, `=initializer` and `@line`. Fields follow
//! on the same line, or each on an indented line of its own; parentheses do the same job as a line. A list is
//! in brackets unless it is the last field, `_` is an absent field, and `;` starts a comment. A type is left
//! out where the fields imply it, and a location where it is the enclosing node's.
//!
//! An IR's nodes get their syntax from their definitions, through the macros of
//! `derive.rs` and one [`Field`] impl for each type of field. Children are never visited by recursion:
//! the [`Writer`] and the [`Reader`] defer them to a work list, so a tree may be of any depth.

#[macro_use]
mod derive;
mod constants;
mod fields;
mod layout;
mod locations;
mod reader;
mod syntax;
mod tree;
mod types;
mod writer;

use std::fmt;

pub(crate) use fields::{Pooled, read_variable, write_variable};
pub(crate) use locations::Site;
pub use reader::Reader;
pub use types::numeric_name;
pub use writer::Writer;

use crate::symbol::Predefined;
use crate::{Context, Level, Options, Program, SourceFile, Span, hir, ssa, typed};

/// The version of the text form. A reader takes every version up to its own.
pub const FORMAT_VERSION: u32 = 1;

/// The first word of every dump.
const MAGIC: &str = "nanoshade-ir";

/// What starts the name of a value or a block.
const LOCAL_SIGILS: [char; 2] = ['%', '^'];

/// Something that a node can hold.
pub trait Field: Sized {
    /// Writes it as exactly one item.
    fn write(&self, w: &mut Writer);

    /// Reads it from the next item.
    fn read(r: &mut Reader) -> Result<Self>;
}

/// Why some text is not a dump.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    /// Counted from 1.
    pub line: u32,
    /// In bytes, counted from 1.
    pub column: u32,
    /// What was expected there.
    pub message: String,
}

impl Error {
    fn at((line, column): (u32, u32), message: String) -> Box<Error> {
        Box::new(Error { line: line.max(1), column: column.max(1), message })
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}:{}: {}", self.line, self.column, self.message)
    }
}

impl std::error::Error for Error {}

/// The result of reading text. Thousands of calls pass the error on, and a box keeps their code small.
pub type Result<T> = std::result::Result<T, Box<Error>>;

/// A compile as it stood after some pass.
pub struct Dump {
    /// The pass.
    pub after: String,
    /// The options, and all that the program refers to.
    pub cx: Context,
    /// The program.
    pub program: Program<'static>,
}

/// The lines that open a dump, and say where in the pipeline it was made and under which options.
/// They end with any source text that the module is to embed.
pub fn header(cx: &Context, level: Level, after: &str) -> String {
    writer::text_of(cx, None, &|w| write_header(w, level, after))
}

fn write_header(w: &mut Writer, level: Level, after: &str) {
    let cx = w.cx;
    w.list(MAGIC, |w| {
        FORMAT_VERSION.write(w);
        level.write(w);
        w.list("after", |w| w.atom(after));
        w.list("file", |w| w.atom(cx.sources.main_file()));
    });
    cx.options.write(w);
    for file in cx.embedded_files() {
        w.list("source", |w| {
            file.name.to_string().write(w);
            file.text.split_inclusive('\n').for_each(|line| w.list(line, Writer::start_line));
        });
    }
}

/// The text of a program that is in one of the IRs. After a [`header`], it is a dump.
pub fn print(cx: &Context, program: &Program) -> Option<String> {
    let write_items = match program {
        Program::Hir(_) => hir::text::write_items,
        Program::Typed(_) => typed::text::write_items,
        Program::Ssa(_) => ssa::text::write_items,
        _ => return None,
    };
    Some(writer::text_of(cx, Some(program), &write_items))
}

/// Reads a dump. The program is well formed as text, but has yet to be verified.
pub fn parse(text: &str, predefined: &'static Predefined) -> Result<Dump> {
    read(text, None, predefined)
}

/// Likewise, but each node is located where it stands in `file`, for the sake of messages about the dump itself.
pub fn parse_in_place(file: &SourceFile, predefined: &'static Predefined) -> Result<Dump> {
    read(&file.text, Some(file), predefined)
}

fn read(text: &str, own_file: Option<&SourceFile>, predefined: &'static Predefined) -> Result<Dump> {
    let tree = syntax::parse(text)?;
    let mut cx = Context::new(Options::default(), predefined);
    let mut r = Reader::new(&mut cx, &tree, tree.top_level());
    let (level, after) = r.named(MAGIC, |r| {
        r.parse("a format version that this release reads", |text| {
            text.parse().ok().filter(|&v: &u32| v <= FORMAT_VERSION)
        })?;
        let level = Level::read(r)?;
        let after = r.named("after", String::read)?;
        let file = r.named("file", String::read)?;
        r.cx.sources.add_file(file.into(), "".into(), Span::NONE);
        Ok((level, after))
    })?;
    r.cx.options = Options::read(&mut r)?;
    while r.peek() == Some("source") {
        let (name, lines) = r.list(|r, _| Ok((String::read(r)?, Vec::<String>::read(r)?)))?;
        r.cx.sources.add_file(name.into(), lines.concat().into(), Span::NONE);
    }
    let rest = &tree.top_level()[tree.top_level().len() - r.items_left()..];
    drop(r);
    let base =
        own_file.and_then(|file| cx.sources.add_file(file.name.clone(), file.text.clone(), Span::NONE));
    let line_starts =
        |base| [base].into_iter().chain(text.match_indices('\n').map(move |(at, _)| base + at as u32 + 1));
    let lines: Vec<_> = base.into_iter().flat_map(line_starts).collect();
    let program = Reader::new(&mut cx, &tree, rest).program(level, &lines)?;
    Ok(Dump { after, cx, program })
}
