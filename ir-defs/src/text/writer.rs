//! Builds the [`Tree`] of a module.

use std::{fmt, mem};

use rustc_hash::FxHashMap;

use super::derive::to_head;
use super::locations::Site;
use super::tree::{Kind, Node, NodeId, Tree};
use super::{Field, layout};
use crate::{Context, Program, StructId, hir, ssa, typed};

type Deferred<'a> = (NodeId, Site<'a>, Box<dyn FnOnce(&mut Writer<'a>) + 'a>);

/// Writes the nodes of a module. Of its three modules, all but that one are empty: were it generic over the IR,
/// all that the IRs share would be compiled three times.
pub struct Writer<'a> {
    /// What the module refers to.
    pub cx: &'a Context,
    pub(crate) hir: &'a hir::Module,
    pub(crate) typed: &'a typed::Module,
    pub(crate) ssa: &'a ssa::Module,
    /// The index of the function that is being written; see [`in_function`](Self::in_function).
    pub function: u32,
    /// The blocks and values that have been named, each with its name less any number.
    locals: Vec<((&'static str, usize), String)>,
    tree: Tree,
    /// The node that items are being added to.
    open: NodeId,
    /// The nodes around that one.
    outer: Vec<NodeId>,
    /// The structs and constants that the text has mentioned, each after those that it needs.
    definitions: NodeId,
    /// Structs that only a pointer has mentioned so far.
    pub(super) pointees: Vec<StructId>,
    deferred: Vec<Deferred<'a>>,
    /// Where the open node stands.
    pub(crate) site: Site<'a>,
    names: FxHashMap<(&'static str, usize), String>,
    name_counts: FxHashMap<String, u32>,
}

/// The text of what `write` writes, of `program` if that is in one of the IRs.
pub(super) fn text_of(cx: &Context, program: Option<&Program>, write: &dyn Fn(&mut Writer)) -> String {
    let empty = Default::default();
    let mut w = Writer::new(cx, &empty);
    match program {
        Some(Program::Hir(module)) => w.hir = module,
        Some(Program::Typed(module)) => w.typed = module,
        Some(Program::Ssa(module)) => w.ssa = module,
        _ => {}
    }
    write(&mut w);
    w.finish()
}

impl<'a> Writer<'a> {
    fn new(cx: &'a Context, (hir, typed, ssa): &'a (hir::Module, typed::Module, ssa::Module)) -> Self {
        let mut tree = Tree::new();
        let definitions = tree.add(Node::default());
        Writer {
            cx,
            hir,
            typed,
            ssa,
            function: 0,
            locals: Vec::new(),
            tree,
            open: Tree::ROOT,
            outer: Vec::new(),
            definitions,
            pointees: Vec::new(),
            deferred: Vec::new(),
            site: Site::top_level(cx),
            names: FxHashMap::default(),
            name_counts: FxHashMap::default(),
        }
    }

    fn finish(mut self) -> String {
        // Reversing each batch makes the stack yield nodes in the order of the text.
        let mut settled = 0;
        loop {
            self.deferred[settled..].reverse();
            let Some((slot, site, write)) = self.deferred.pop() else { break };
            (settled, self.site) = (self.deferred.len(), site);
            write(&mut self);
            let item = self.detach();
            self.tree[slot] = mem::take(&mut self.tree[item]);
        }
        while let Some(id) = self.pointees.pop() {
            self.define_struct(id);
        }
        let definitions = mem::take(&mut self.tree[self.definitions].items);
        self.tree[Tree::ROOT].items.splice(..0, definitions);
        layout::render(&self.tree)
    }

    #[inline(never)]
    fn add(&mut self, kind: Kind, head: &str) -> NodeId {
        let id = self.tree.add(Node { kind, head: head.into(), ..Node::default() });
        self.tree[self.open].items.push(id);
        id
    }

    fn within(&mut self, node: NodeId, write: impl FnOnce(&mut Self)) {
        let outer = mem::replace(&mut self.open, node);
        write(self);
        self.open = outer;
    }

    /// Takes the item that was just written out of the open node.
    #[inline(never)]
    fn detach(&mut self) -> NodeId {
        self.tree[self.open].items.pop().expect("a field writes one item")
    }

    /// Writes a node that is just a head.
    pub fn atom(&mut self, head: impl AsRef<str>) {
        self.add(Kind::Headed, head.as_ref());
    }

    /// Likewise, from what `format_args!` gives.
    #[inline(never)]
    pub fn formatted(&mut self, head: fmt::Arguments) {
        self.atom(head.to_string());
    }

    /// Writes `_`.
    pub fn absent(&mut self) {
        self.add(Kind::Absent, "");
    }

    /// Writes a list in brackets.
    pub fn brackets(&mut self, write_items: impl FnOnce(&mut Self)) {
        let node = self.add(Kind::Brackets, "");
        self.within(node, write_items);
    }

    /// Writes a node with fields. Absent fields at its end are dropped, and so are the brackets of a last list.
    pub fn list(&mut self, head: impl AsRef<str>, write_fields: impl FnOnce(&mut Self)) {
        self.enter(head.as_ref());
        write_fields(self);
        self.leave();
    }

    /// Likewise, under the head that stands for a name in Rust.
    pub(crate) fn derived(&mut self, name: &str, write_fields: impl FnOnce(&mut Self)) {
        self.enter_derived(name);
        write_fields(self);
        self.leave();
    }

    /// Opens a new node. The callers' closures stay out of this, to keep the code small.
    #[inline(never)]
    fn enter(&mut self, head: &str) {
        let node = self.add(Kind::Headed, head);
        self.outer.push(mem::replace(&mut self.open, node));
    }

    /// Likewise, for a name in Rust.
    #[inline(never)]
    pub(crate) fn enter_derived(&mut self, name: &str) {
        self.enter(&to_head(name));
    }

    /// Closes that node.
    #[inline(never)]
    pub(crate) fn leave(&mut self) {
        self.tree.open_last_lists(self.open);
        self.open = self.outer.pop().expect("a node to leave");
    }

    /// Writes a field of a record, unless it has its default.
    #[inline(never)]
    pub fn unless_default<T: Field + PartialEq>(&mut self, name: &str, value: &T, default: &T) {
        if value != default {
            self.derived(name, |w| value.write(w));
        }
    }

    /// Goes back into the node that was just written, to add to it.
    pub fn amend(&mut self, write: impl FnOnce(&mut Self)) {
        self.within(*self.tree[self.open].items.last().expect("a node to amend"), write);
    }

    /// Adds a note to the open node.
    pub fn note(&mut self, sigil: char, write: impl FnOnce(&mut Self)) {
        write(self);
        self.make_note(sigil);
    }

    #[inline(never)]
    fn make_note(&mut self, sigil: char) {
        let note = self.detach();
        self.tree[self.open].notes.push((sigil, note));
    }

    /// Makes the open node start a line.
    pub fn start_line(&mut self) {
        self.tree[self.open].starts_line = true;
    }

    /// Leaves room for one item, and writes it later.
    pub fn defer(&mut self, write: impl FnOnce(&mut Self) + 'a) {
        let slot = self.add(Kind::Headed, "");
        self.deferred.push((slot, self.site, Box::new(write)));
    }

    /// Writes one item among the definitions that precede the module.
    pub(crate) fn definition(&mut self, write: impl FnOnce(&mut Self)) {
        let outer = mem::replace(&mut self.site, Site::top_level(self.cx));
        write(self);
        let item = self.detach();
        self.tree[self.definitions].items.push(item);
        self.site = outer;
    }

    /// The unique name of entity `id` among those with this `sigil`, and whether this is its first mention.
    /// It is the sigil and the source name, with `#2` and so on to tell namesakes apart.
    #[inline(never)]
    pub fn name(&mut self, sigil: &'static str, id: usize, source_name: &str) -> (String, bool) {
        if let Some(name) = self.names.get(&(sigil, id)) {
            return (name.clone(), false);
        }
        let mut name = format!("{sigil}{source_name}");
        if sigil.starts_with(super::LOCAL_SIGILS) {
            self.locals.push(((sigil, id), name.clone()));
        }
        let count = self.name_counts.entry(name.clone()).or_insert(0);
        *count += 1;
        let is_ambiguous = name.contains('#') || (sigil.is_empty() && super::types::is_reserved(&name));
        if *count > 1 || source_name.is_empty() || is_ambiguous {
            name += &format!("#{count}");
        }
        self.names.insert((sigil, id), name.clone());
        (name, true)
    }

    /// Writes the body of a function, whose names for blocks and values are its own.
    pub fn in_function(&mut self, index: u32, write: impl FnOnce(&mut Self)) {
        self.function = index;
        write(self);
        for (entity, name) in self.locals.drain(..) {
            self.names.remove(&entity);
            self.name_counts.remove(&name);
        }
    }

    /// Whether [`name`](Self::name) has been asked for this entity.
    pub fn is_named(&self, sigil: &'static str, id: usize) -> bool {
        self.names.contains_key(&(sigil, id))
    }
}
