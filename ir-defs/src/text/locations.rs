//! The text of where a node stands.
//!
//! ```text
//! @7                        line 7 of the enclosing node's file
//! @(7 light.glsl)           of another file
//! @7:12                     with its column, under debug information
//! @(7:12 :(~3 *1))          in the lexical scope `~3`, inlined at the call `*1`
//! ```

use std::mem;
use std::sync::Arc;

use super::{Field, Reader, Result, Writer};
use crate::options::DebugInfo;
use crate::source::{Frame, Location};
use crate::{Context, Span};

/// All that the text says of a span. Line 0 means no location, and column 0 that none is given.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Site<'a> {
    at: Location<'a>,
    frame: Option<Frame>,
}

impl<'a> Site<'a> {
    /// The site of what no node encloses.
    pub fn top_level(cx: &'a Context) -> Self {
        Site { at: Location { file: cx.sources.main_file(), line: 0, column: 0 }, frame: None }
    }

    /// The site of `span`, for a node that stands inside this one.
    #[inline(never)]
    pub fn inner(self, cx: &'a Context, span: Span) -> Self {
        let at = match cx.options.debug_info >= DebugInfo::Lines {
            true => cx.locate_for_debugger(span),
            false => cx.sources.locate(span).map(|at| Location { column: 0, ..at }),
        };
        Site { at: at.unwrap_or(Location { line: 0, column: 0, ..self.at }), frame: cx.sources.frame(span) }
    }
}

impl<'a> Writer<'a> {
    /// Whether `span` is where the enclosing node is, and so would not be written.
    pub fn is_here(&self, span: Span) -> bool {
        self.site.inner(self.cx, span) == self.site
    }

    /// Writes one node that stands at `span`.
    pub fn at(&mut self, span: Span, write: impl FnOnce(&mut Self)) {
        let site = self.site.inner(self.cx, span);
        let outer = mem::replace(&mut self.site, site);
        write(self);
        self.note_site(outer);
    }

    #[inline(never)]
    fn note_site(&mut self, outer: Site<'a>) {
        let site @ Site { at: Location { file, line, column }, frame } = mem::replace(&mut self.site, outer);
        let head = if column == 0 { line.to_string() } else { format!("{line}:{column}") };
        let write_fields = |w: &mut Self| {
            frame.iter().for_each(|frame| w.note(':', |w| frame.write(w)));
            (file != outer.at.file).then(|| w.atom(file));
        };
        if site != outer {
            self.amend(|w| w.note('@', |w| w.list(head, write_fields)));
        }
    }

    /// The name of an inlined call. It is defined ahead of the module, after the calls around it.
    fn call_name(&mut self, call: Span) -> String {
        let name = |w: &mut Self, call: Span| w.name("*", call.start as usize, "").0.replace('#', "");
        let chain = [call].into_iter().chain(self.cx.sources.calls_around(call));
        let undefined: Vec<_> = chain.take_while(|call| !self.is_named("*", call.start as usize)).collect();
        for call in undefined.into_iter().rev() {
            let name = name(self, call);
            self.definition(|w| w.at(call, |w| w.list("inlined-call", |w| w.atom(name))));
        }
        name(self, call)
    }
}

impl Reader<'_> {
    /// Reads the next item, given its location.
    pub fn at<T>(&mut self, read: impl FnOnce(&mut Self, Span) -> Result<T>) -> Result<T> {
        let outer = (self.cursor.file.clone(), self.cursor.span);
        let value = self.enter_site().and_then(|()| read(self, self.cursor.span))?;
        (self.cursor.file, self.cursor.span) = outer;
        Ok(value)
    }

    #[inline(never)]
    fn enter_site(&mut self) -> Result<()> {
        let read_site = |r: &mut Self| {
            let (line, column) =
                r.peek().and_then(line_and_column).ok_or_else(|| r.expected("a line number"))?;
            let frame = r.note(':')?;
            r.list(|r, _| Ok((line, column, frame, Option::<String>::read(r)?)))
        };
        if let Some((line, column, frame, file)) = self.notes_with('@', read_site)?.pop() {
            self.cursor.file = file.map_or(self.cursor.file.clone(), Arc::from);
            let sources = &mut self.cx.sources;
            let span = if line == 0 {
                Span::NONE
            } else {
                sources.add_point(self.cursor.file.clone(), line, column)
            };
            self.cursor.span = frame.map_or(span, |frame| sources.add_scoped(span, frame));
        }
        self.cursor.span = self.span_in_own_text().unwrap_or(self.cursor.span);
        Ok(())
    }

    /// Reads `inlined-call *name @site`.
    pub(super) fn call_definition(&mut self) -> Result<()> {
        self.at(|r, span| {
            r.list(|r, _| {
                let name = r.parse("a `*call`", |name| name.starts_with('*').then_some(name))?;
                r.define(name, |_| span.start).map(drop)
            })
        })
    }

    /// The index of the entity that the next item names. It must have this `sigil`, and have been defined.
    fn earlier(&self, sigil: char, what: &str) -> Result<u32> {
        let name = self.peek().filter(|name| name.starts_with(sigil));
        name.and_then(|name| self.defined(name)).ok_or_else(|| self.expected(what))
    }
}

fn line_and_column(text: &str) -> Option<(u32, u32)> {
    let (line, column) = text.split_once(':').unwrap_or((text, "1"));
    Some((line.parse().ok()?, column.parse().ok()?))
}

/// `~scope` or `(~scope *call)`
impl Field for Frame {
    fn write(&self, w: &mut Writer) {
        let call = self.inlined_at.map(|call| w.call_name(call));
        w.list(format!("~{}", self.scope), |w| call.write(w));
    }

    fn read(r: &mut Reader) -> Result<Self> {
        let scope = r.earlier('~', "a `~scope` that is defined above")?;
        r.list(|r, _| {
            if r.at_end() {
                return Ok(Frame { scope, inlined_at: None });
            }
            let start = r.earlier('*', "a `*call` that is defined above")?;
            r.skip_atom().map(|()| Frame { scope, inlined_at: Some(Span { start, end: start }) })
        })
    }
}
