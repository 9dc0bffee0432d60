//! Source locations.
//!
//! Every file, and every expansion of a macro, gets its own region of one address space. A [`Span`] is a
//! range of that space, so it is small, and still says which expansion a token came from. Lines are worked
//! out only when someone asks.

use std::ops::Range;
use std::sync::Arc;
use std::sync::OnceLock;

use crate::Symbol;

/// A range of the [`SourceMap`]'s addresses. The default is [`Span::NONE`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Span {
    /// The first address.
    pub start: u32,
    /// One past the last address.
    pub end: u32,
}

impl Span {
    /// The location of what has none, such as a command-line option.
    pub const NONE: Span = Span { start: 0, end: 0 };
}

/// A place as messages and debug information give it: after `#line`, and outside any macro.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Location<'a> {
    /// The file's name.
    pub file: &'a str,
    /// Counted from 1, unless `#line` says otherwise.
    pub line: u32,
    /// In bytes, counted from 1.
    pub column: u32,
}

/// A file that the compile has read.
pub struct File {
    /// Its name, as given or as the include resolver found it.
    pub name: Arc<str>,
    /// Its contents.
    pub text: Arc<str>,
    /// The `#include` that brought it in, or [`Span::NONE`].
    pub included_from: Span,
    renumberings: Vec<Renumbering>,
    line_starts: OnceLock<Vec<u32>>,
}

/// The effect of a `#line`.
struct Renumbering {
    offset: u32,
    line: u32,
    name: Arc<str>,
}

/// One use of a macro.
#[derive(Clone, Copy, Debug)]
pub struct Expansion {
    /// The macro.
    pub name: Symbol,
    /// Its replacement text, which the expansion's addresses mirror.
    pub body: Span,
    /// Where it was used.
    pub call: Span,
}

/// The lexical scope that some code stands in, and how it came there.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Frame {
    /// An index into [`Module::scopes`](crate::ssa::Module::scopes).
    pub scope: u32,
    /// The call that it has replaced.
    pub inlined_at: Option<Span>,
}

enum Region {
    /// Another span, with what a debugger needs to know of it. So passes keep that by keeping locations.
    Scoped(Span, Frame),
    File(Box<File>),
    Expansion(Expansion),
    /// A file, a line and a column that a dump mentions.
    Point(Arc<str>, u32, u32),
}

/// What each address stands for.
#[derive(Default)]
pub struct SourceMap {
    regions: Vec<Region>,
    /// The first address of each, in order. They stand apart so that a search touches little memory.
    starts: Vec<u32>,
    last_address: u32,
}

impl SourceMap {
    /// Gives a file its addresses and returns the first, or `None` when there are none left.
    pub fn add_file(&mut self, name: Arc<str>, text: Arc<str>, included_from: Span) -> Option<u32> {
        let size = u32::try_from(text.len()).ok()?;
        let file = File { name, text, included_from, renumberings: Vec::new(), line_starts: OnceLock::new() };
        self.add(size, Region::File(Box::new(file)))
    }

    /// Gives an expansion addresses that mirror those of its macro's body, and returns the first.
    #[inline]
    pub fn add_expansion(&mut self, expansion: Expansion) -> Option<u32> {
        self.add(expansion.body.end - expansion.body.start, Region::Expansion(expansion))
    }

    /// A span that stands for a place in a file whose text is not at hand.
    pub fn add_point(&mut self, file: Arc<str>, line: u32, column: u32) -> Span {
        self.add(0, Region::Point(file, line, column)).map_or(Span::NONE, |start| Span { start, end: start })
    }

    /// A span that stands for `span` in a `frame`.
    pub fn add_scoped(&mut self, span: Span, frame: Frame) -> Span {
        let span = self.unscoped(span);
        self.add(0, Region::Scoped(span, frame)).map_or(span, |start| Span { start, end: start })
    }

    /// The span that `span` stands for, in whatever frame.
    pub fn unscoped(&self, span: Span) -> Span {
        if let Some((_, &Region::Scoped(plain, _))) = self.region(span) { plain } else { span }
    }

    /// The frame that `span` stands in.
    pub fn frame(&self, span: Span) -> Option<Frame> {
        let (_, &Region::Scoped(_, frame)) = self.region(span)? else { return None };
        Some(frame)
    }

    /// The calls that the code at `span` has been inlined at, innermost first.
    pub fn calls_around(&self, span: Span) -> impl Iterator<Item = Span> {
        std::iter::successors(Some(span), |&span| self.frame(span)?.inlined_at).skip(1)
    }

    #[inline]
    fn add(&mut self, size: u32, region: Region) -> Option<u32> {
        let start = self.last_address.checked_add(1)?;
        self.last_address = start.checked_add(size)?;
        self.regions.push(region);
        self.starts.push(start);
        Some(start)
    }

    /// Records a `#line`: the line that holds `address` is `line` of the file `name`, or of the same file.
    pub fn renumber(&mut self, address: u32, line: u32, name: Option<Arc<str>>) {
        if let Some((index, offset)) = self.find(address)
            && let Region::File(file) = &mut self.regions[index]
        {
            let name = name
                .unwrap_or_else(|| file.renumberings.last().map_or(&file.name, |last| &last.name).clone());
            file.renumberings.push(Renumbering { offset, line, name });
        }
    }

    /// The files in the order that they were read, the main one first.
    pub fn files(&self) -> impl Iterator<Item = &File> {
        self.regions.iter().filter_map(|region| match region {
            Region::File(file) => Some(&**file),
            _ => None,
        })
    }

    /// The name of the first file.
    pub fn main_file(&self) -> &str {
        self.files().next().map_or("", |file| &file.name)
    }

    /// The index of the region that holds `address`, and how far into it that is.
    fn find(&self, address: u32) -> Option<(usize, u32)> {
        let index = self.starts.partition_point(|&start| start <= address).checked_sub(1)?;
        Some((index, address - self.starts[index]))
    }

    fn region(&self, span: Span) -> Option<(u32, &Region)> {
        self.find(span.start).map(|(index, offset)| (offset, &self.regions[index]))
    }

    /// The [`outermost`](Self::outermost) span, with its region.
    fn outermost_region(&self, mut span: Span) -> (Span, Option<(u32, &Region)>) {
        loop {
            span = match self.region(span) {
                Some((_, &Region::Scoped(outer, _) | &Region::Expansion(Expansion { call: outer, .. }))) => {
                    outer
                }
                region => return (span, region),
            };
        }
    }

    /// The macro use that produced the text at `span`, and where in the macro's body that text stands.
    pub fn expansion(&self, span: Span) -> Option<(Expansion, Span)> {
        let span = self.unscoped(span);
        let (offset, &Region::Expansion(expansion)) = self.region(span)? else { return None };
        let start = expansion.body.start + offset;
        Some((expansion, Span { start, end: start + (span.end - span.start) }))
    }

    /// `span` itself, or the outermost macro use that produced it.
    pub fn outermost(&self, span: Span) -> Span {
        self.outermost_region(span).0
    }

    /// The file and the bytes of it that [`outermost`](Self::outermost) covers.
    pub fn text(&self, span: Span) -> Option<(&File, Range<usize>)> {
        let (span, Some((offset, Region::File(file)))) = self.outermost_region(span) else { return None };
        let end = offset as usize + span.end.saturating_sub(span.start) as usize;
        Some((file, offset as usize..end.min(file.text.len())))
    }

    /// A key that sorts spans as the preprocessor met them: where each file on the way was included, then the span.
    pub fn position(&self, span: Span) -> Vec<u32> {
        let includer = |&span: &Span| Some(self.text(span)?.0.included_from).filter(|&it| it != Span::NONE);
        let mut starts: Vec<_> =
            std::iter::successors(Some(span), includer).map(|it| self.outermost(it).start).collect();
        starts.reverse();
        starts
    }

    /// Where `span` starts.
    pub fn locate(&self, span: Span) -> Option<Location<'_>> {
        match self.outermost_region(span).1? {
            (offset, Region::File(file)) => Some(file.locate(offset)),
            (_, &Region::Point(ref file, line, column)) => Some(Location { file, line, column }),
            (_, Region::Expansion(_) | Region::Scoped(..)) => None,
        }
    }

    /// Likewise, whatever `#line` says.
    pub fn locate_physically(&self, span: Span) -> Option<Location<'_>> {
        let (file, bytes) = self.text(span)?;
        let (index, line_start) = file.physical_line(bytes.start as u32);
        Some(Location { file: &file.name, line: index + 1, column: bytes.start as u32 - line_start + 1 })
    }
}

impl File {
    fn locate(&self, offset: u32) -> Location<'_> {
        let (index, line_start) = self.physical_line(offset);
        let earlier = self.renumberings.partition_point(|each| each.offset <= offset);
        let (file, line) = match self.renumberings[..earlier].last() {
            Some(last) => (&last.name, last.line.wrapping_add(index - self.physical_line(last.offset).0)),
            None => (&self.name, index + 1),
        };
        Location { file, line, column: offset - line_start + 1 }
    }

    /// The index of the line that holds `offset`, and the offset of its start. A line ends at LF, CR or CRLF.
    fn physical_line(&self, offset: u32) -> (u32, u32) {
        let starts = self.line_starts.get_or_init(|| {
            let bytes = self.text.as_bytes();
            let ends =
                memchr::memchr2_iter(b'\n', b'\r', bytes).filter(|&at| !bytes[at..].starts_with(b"\r\n"));
            std::iter::once(0).chain(ends.map(|at| at as u32 + 1)).collect()
        });
        let index = starts.partition_point(|&start| start <= offset) - 1;
        (index as u32, starts[index])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at(start: u32) -> Span {
        Span { start, end: start + 1 }
    }

    #[test]
    fn lines_follow_every_ending_and_renumbering() {
        let mut map = SourceMap::default();
        let base = map.add_file("a".into(), "x\r\ny\rz\nu\n v".into(), Span::NONE).unwrap();
        map.renumber(base + 7, 40, Some("b".into()));
        let located = [0, 3, 5, 10].map(|offset| map.locate(at(base + offset)).unwrap());
        assert_eq!(
            located.map(|l| (l.file, l.line, l.column)),
            [("a", 1, 1), ("a", 2, 1), ("a", 3, 1), ("b", 41, 2)]
        );
        assert_eq!(map.locate(Span::NONE), None);
    }

    #[test]
    fn an_expansion_is_located_at_its_call_and_remembers_its_body() {
        let mut map = SourceMap::default();
        let base = map.add_file("a".into(), "#define M xy\nM".into(), Span::NONE).unwrap();
        let body = Span { start: base + 10, end: base + 12 };
        let start = map.add_expansion(Expansion { name: Symbol::EMPTY, body, call: at(base + 13) }).unwrap();
        assert_eq!(map.locate(at(start + 1)).unwrap().line, 2);
        assert_eq!(map.expansion(at(start + 1)).unwrap().1, at(base + 11));
    }
}
