//! Builds a module from its [`Tree`].

use std::mem;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::derive::{is_head, to_head};
use super::tree::{Kind, Node, NodeId, Tree};
use super::{Error, Field, Result};
use crate::{Context, Level, Program, Span, Symbol, hir, limits, ssa, typed};

/// Only types and constants are read by recursion, and no compile makes any deeper than this.
const MAX_DEPTH: usize = limits::NESTING as usize + 16;

type Task<'a> = Box<dyn FnOnce(&mut Reader<'a>) -> Result<()> + 'a>;

/// A place in the tree: the items that are still to be read of some node.
#[derive(Clone)]
pub(super) struct Cursor<'a> {
    parent: &'a Node,
    items: &'a [NodeId],
    pub file: Arc<str>,
    pub span: Span,
}

/// Something that has a name, and may be mentioned before it is defined.
struct Entity<'a> {
    index: u32,
    /// Its first mention, while it has no definition.
    undefined_at: Option<&'a Node>,
}

fn all_defined<'a>(entities: impl Iterator<Item = (&'a str, Entity<'a>)>) -> Result<()> {
    match entities.filter_map(|(name, entity)| Some((entity.undefined_at?.position, name))).min() {
        Some((position, name)) => Err(Error::at(position, format!("`{name}` is never defined"))),
        None => Ok(()),
    }
}

/// Reads the nodes of a module. Like the [`Writer`](super::Writer), it has one of each IR, and uses one.
pub struct Reader<'a> {
    /// Receives what the module refers to.
    pub cx: &'a mut Context,
    pub(crate) hir: hir::Module,
    pub(crate) typed: typed::Module,
    pub(crate) ssa: ssa::Module,
    /// The index of the function that is being read; see [`in_function`](Self::in_function).
    pub function: u32,
    /// The blocks and values that have been mentioned.
    locals: Vec<&'a str>,
    tree: &'a Tree,
    pub(super) cursor: Cursor<'a>,
    /// The nodes around the open one, each with its items that are still to be read.
    outer: Vec<(&'a Node, &'a [NodeId])>,
    deferred: Vec<(Cursor<'a>, Task<'a>)>,
    bottom_up: Vec<(Cursor<'a>, Task<'a>)>,
    entities: FxHashMap<&'a str, Entity<'a>>,
    /// The address of each line of the text, if nodes are to be located there and not in their source.
    own_lines: &'a [u32],
}

impl<'a> Reader<'a> {
    pub(super) fn new(cx: &'a mut Context, tree: &'a Tree, items: &'a [NodeId]) -> Self {
        let file = cx.sources.main_file().into();
        Reader {
            cx,
            hir: Default::default(),
            typed: Default::default(),
            ssa: Default::default(),
            function: 0,
            locals: Vec::new(),
            tree,
            cursor: Cursor { parent: &tree[Tree::ROOT], items, file, span: Span::NONE },
            outer: Vec::new(),
            deferred: Vec::new(),
            bottom_up: Vec::new(),
            entities: FxHashMap::default(),
            own_lines: &[],
        }
    }

    /// Reads all the items, as those of a module of this IR.
    pub(super) fn program(mut self, level: Level, own_lines: &'a [u32]) -> Result<Program<'static>> {
        self.own_lines = own_lines;
        Ok(match level {
            Level::Hir => {
                self.items(hir::text::read_item)?;
                Program::Hir(self.hir)
            }
            Level::Typed => {
                self.items(typed::text::read_item)?;
                Program::Typed(typed::text::finish(self.typed, self.cx))
            }
            Level::Ssa => {
                self.items(ssa::text::read_item)?;
                Program::Ssa(ssa::text::finish(self.ssa, self.cx))
            }
            _ => return Err(self.error("only `hir`, `typed` and `ssa` can be read back")),
        })
    }

    fn items(&mut self, read_item: fn(&mut Reader) -> Result<()>) -> Result<()> {
        while !self.at_end() {
            match self.peek() {
                Some("struct") => self.struct_definition()?,
                Some("constant") => self.constant_definition()?,
                Some("inlined-call") => self.call_definition()?,
                _ => read_item(self)?,
            }
        }
        while let Some((cursor, task)) = self.deferred.pop() {
            self.cursor = cursor;
            task(self)?;
        }
        all_defined(self.entities.drain())?;
        while let Some((cursor, task)) = self.bottom_up.pop() {
            self.cursor = cursor;
            task(self)?;
        }
        Ok(())
    }

    pub(super) fn items_left(&self) -> usize {
        self.cursor.items.len()
    }

    fn next(&self) -> Option<&'a Node> {
        self.cursor.items.first().map(|&item| &self.tree[item])
    }

    /// Whether the open node has no more items.
    pub fn at_end(&self) -> bool {
        self.cursor.items.is_empty()
    }

    /// The head of the next item.
    #[inline(never)]
    pub fn peek(&self) -> Option<&'a str> {
        self.next().filter(|node| node.kind == Kind::Headed).map(|node| node.head.as_str())
    }

    /// An error at the next item, or at the open node if it has no more.
    #[cold]
    pub fn error(&self, message: impl Into<String>) -> Box<Error> {
        Error::at(self.next().unwrap_or(self.cursor.parent).position, message.into())
    }

    /// An error that says what should have come next.
    #[cold]
    #[inline(never)]
    pub fn expected(&self, what: &str) -> Box<Error> {
        match self.peek() {
            Some(head) => self.error(format!("expected {what}, found `{head}`")),
            None => self.error(format!("expected {what}")),
        }
    }

    /// Likewise, where that is one of the heads that stand for these names in Rust.
    #[cold]
    #[inline(never)]
    pub fn expected_one_of(&self, names: &[&str]) -> Box<Error> {
        let heads: Vec<_> = names.iter().map(|name| to_head(name)).collect();
        match &heads[..] {
            [only] => self.expected(&format!("`{only}`")),
            _ => self.expected(&format!("one of {}", heads.join(", "))),
        }
    }

    /// Starts on `items`, which belong to `parent`. The callers' closures stay out of this, to keep the code small.
    #[inline(never)]
    fn enter(&mut self, parent: &'a Node, items: &'a [NodeId], rest: &'a [NodeId]) -> Result<()> {
        if self.outer.len() == MAX_DEPTH {
            return Err(self.error("this nests too deeply"));
        }
        self.outer.push((mem::replace(&mut self.cursor.parent, parent), rest));
        self.cursor.items = items;
        Ok(())
    }

    /// Starts on the fields of the next item, and returns its head.
    #[inline(never)]
    fn enter_item(&mut self) -> Result<&'a str> {
        let node = self.next().filter(|node| node.kind == Kind::Headed);
        let node = node.ok_or_else(|| self.expected("another field"))?;
        self.enter(node, &node.items, &self.cursor.items[1..])?;
        Ok(&node.head)
    }

    /// Likewise if its head stands for this name in Rust, and returns whether it does. [`leave`](Self::leave) ends it.
    #[inline(never)]
    pub fn enter_if(&mut self, name: &str) -> Result<bool> {
        Ok(self.peek().is_some_and(|head| is_head(head, name)) && self.enter_item().map(|_| true)?)
    }

    /// Goes on after the open node, all of which must have been read.
    #[inline(never)]
    pub fn leave(&mut self) -> Result<()> {
        if !self.at_end() {
            return Err(self.expected("no more fields"));
        }
        (self.cursor.parent, self.cursor.items) = self.outer.pop().expect("a node to leave");
        Ok(())
    }

    /// Reads the next item, given its head.
    pub fn list<T>(&mut self, read_fields: impl FnOnce(&mut Self, &'a str) -> Result<T>) -> Result<T> {
        let head = self.enter_item()?;
        let value = read_fields(self, head)?;
        self.leave().map(|()| value)
    }

    /// Reads the next item, which must have this head.
    pub fn named<T>(&mut self, head: &str, read_fields: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if !self.enter_if(head)? {
            return Err(self.expected_one_of(&[head]));
        }
        let value = read_fields(self)?;
        self.leave().map(|()| value)
    }

    /// Reads the next item into a field of a record if it is that field, and returns whether it is.
    #[inline(never)]
    pub fn field<T: Field>(&mut self, name: &str, field: &mut T) -> Result<bool> {
        let is_next = self.enter_if(name)?;
        if is_next {
            *field = T::read(self)?;
            self.leave()?;
        }
        Ok(is_next)
    }

    /// Reads a lone head, which `parse` must understand as `what`.
    pub fn parse<T>(&mut self, what: &str, parse: impl FnOnce(&'a str) -> Option<T>) -> Result<T> {
        let value = self.peek().and_then(parse).ok_or_else(|| self.expected(what))?;
        self.skip_atom().map(|()| value)
    }

    /// Skips the next item, which must have no fields.
    #[inline(never)]
    pub fn skip_atom(&mut self) -> Result<()> {
        self.enter_item().and_then(|_| self.leave())
    }

    /// Skips a `_`, and says whether the next field is absent.
    pub fn absent(&mut self) -> bool {
        let is_placeholder = self.next().is_some_and(|node| node.kind == Kind::Absent);
        self.cursor.items = &self.cursor.items[usize::from(is_placeholder)..];
        is_placeholder || self.at_end()
    }

    /// Reads a list: the items in the brackets that come next, or else all that remain.
    pub fn many<T>(&mut self, mut read: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let brackets = self.next().filter(|node| node.kind == Kind::Brackets);
        if let Some(node) = brackets {
            self.enter(node, &node.items, &self.cursor.items[1..])?;
        }
        let mut all = Vec::new();
        while !self.at_end() {
            all.push(read(self)?);
        }
        brackets.map_or(Ok(()), |_| self.leave()).map(|()| all)
    }

    /// Reads each note of the next item that has this `sigil`.
    pub fn notes<T: Field>(&mut self, sigil: char) -> Result<Vec<T>> {
        self.notes_with(sigil, T::read)
    }

    pub(super) fn notes_with<T>(
        &mut self,
        sigil: char,
        read: impl Fn(&mut Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        let Some(node) = self.next() else { return Ok(Vec::new()) };
        let mut all = Vec::new();
        for (_, note) in node.notes.iter().filter(|(each, _)| *each == sigil) {
            self.enter(node, std::slice::from_ref(note), self.cursor.items)?;
            all.push(read(self)?);
            self.leave()?;
        }
        Ok(all)
    }

    /// Reads the note of the next item that has this `sigil`, if there is one.
    pub fn note<T: Field>(&mut self, sigil: char) -> Result<Option<T>> {
        Ok(self.notes(sigil)?.pop())
    }

    /// Where the head of the next item stands in the text itself, if nodes are to be located there.
    pub(super) fn span_in_own_text(&self) -> Option<Span> {
        let Node { position: (line, column), head, .. } = self.next()?;
        let start = self.own_lines.get((*line as usize).checked_sub(1)?)? + column - 1;
        Some(Span { start, end: start + head.len() as u32 })
    }

    fn next_alone(&self) -> Result<Cursor<'a>> {
        let items = self.cursor.items.get(..1).ok_or_else(|| self.expected("another field"))?;
        Ok(Cursor { items, ..self.cursor.clone() })
    }

    /// Skips the next item, and reads it later.
    pub fn defer(&mut self, read: impl FnOnce(&mut Self) -> Result<()> + 'a) -> Result<()> {
        self.deferred.push((self.next_alone()?, Box::new(read)));
        self.cursor.items = &self.cursor.items[1..];
        Ok(())
    }

    /// Runs `finish` for the next item once everything is read, and after the same for all items inside it.
    pub fn bottom_up(&mut self, finish: impl FnOnce(&mut Self) -> Result<()> + 'a) -> Result<()> {
        self.bottom_up.push((self.next_alone()?, Box::new(finish)));
        Ok(())
    }

    /// The index of the entity `name`, which `create` makes at its first mention.
    pub fn mention(&mut self, name: &'a str, create: impl FnOnce(&mut Self) -> u32) -> u32 {
        if let Some(entity) = self.entities.get(name) {
            return entity.index;
        }
        self.locals.extend(name.starts_with(super::LOCAL_SIGILS).then_some(name));
        let entity = Entity { index: create(self), undefined_at: self.next().or(Some(self.cursor.parent)) };
        self.entities.entry(name).or_insert(entity).index
    }

    /// Like [`mention`](Self::mention), for the one place that defines the entity.
    pub fn define(&mut self, name: &'a str, create: impl FnOnce(&mut Self) -> u32) -> Result<u32> {
        let index = self.mention(name, create);
        match self.entities.get_mut(name).and_then(|entity| entity.undefined_at.take()) {
            Some(_) => Ok(index),
            None => Err(self.error(format!("`{name}` is defined twice"))),
        }
    }

    /// Reads the body of a function, whose names for blocks and values are its own.
    pub fn in_function(&mut self, index: u32, read: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        self.function = index;
        read(self)?;
        all_defined(self.locals.drain(..).filter_map(|name| self.entities.remove_entry(name)))
    }

    /// The index of the entity `name`, if its definition has been read.
    pub fn defined(&self, name: &str) -> Option<u32> {
        self.entities.get(name).filter(|entity| entity.undefined_at.is_none()).map(|entity| entity.index)
    }

    /// The source name in a name that [`Writer::name`](super::Writer::name) made.
    pub fn source_name(&mut self, sigil: &str, name: &str) -> Symbol {
        let name = name.strip_prefix(sigil).unwrap_or(name);
        self.cx.symbols.intern(name.rsplit_once('#').map_or(name, |(source_name, _)| source_name))
    }
}
