//! Lists of child nodes, kept in one pool so that a node needs no allocation of its own.

use std::fmt;
use std::marker::PhantomData;
use std::ops::{Index, IndexMut, Range};

/// A run of items in a [`Pool`].
pub struct List<T> {
    start: u32,
    len: u32,
    item: PhantomData<fn() -> T>,
}

impl<T> List<T> {
    /// The list with no items, which is in every pool.
    pub const EMPTY: List<T> = List { start: 0, len: 0, item: PhantomData };

    /// How many items it has.
    pub fn len(self) -> usize {
        self.len as usize
    }

    /// Whether it has none.
    pub fn is_empty(self) -> bool {
        self.len == 0
    }

    /// The list without its first `count` items.
    pub fn skip(self, count: usize) -> List<T> {
        let count = self.len.min(count as u32);
        List { start: self.start + count, len: self.len - count, item: PhantomData }
    }

    fn range(self) -> Range<usize> {
        self.start as usize..(self.start + self.len) as usize
    }
}

// Derived impls would demand the same of `T`.
impl<T> Copy for List<T> {}

impl<T> Clone for List<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Default for List<T> {
    fn default() -> Self {
        List::EMPTY
    }
}

impl<T> fmt::Debug for List<T> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.range().fmt(f)
    }
}

/// The items of many [`List`]s. Indexing by a list gives its slice.
#[derive(Clone, Debug)]
pub struct Pool<T>(Vec<T>);

impl<T> Pool<T> {
    /// A pool with room for this many items.
    pub fn with_capacity(capacity: usize) -> Pool<T> {
        Pool(Vec::with_capacity(capacity))
    }

    /// Makes a list.
    #[inline]
    pub fn add(&mut self, items: impl IntoIterator<Item = T>) -> List<T> {
        let start = self.0.len();
        self.0.extend(items);
        List { start: start as u32, len: (self.0.len() - start) as u32, item: PhantomData }
    }
}

impl<T> Default for Pool<T> {
    fn default() -> Self {
        Pool(Vec::new())
    }
}

impl<T> Index<List<T>> for Pool<T> {
    type Output = [T];

    #[inline]
    fn index(&self, list: List<T>) -> &[T] {
        &self.0[list.range()]
    }
}

impl<T> IndexMut<List<T>> for Pool<T> {
    #[inline]
    fn index_mut(&mut self, list: List<T>) -> &mut [T] {
        &mut self.0[list.range()]
    }
}

/// Lets a module be indexed by the ids of its arenas.
macro_rules! index_arenas {
    ($module:ident { $($field:ident: $node:ty),* }) => {$(
        impl Index<Idx<$node>> for $module {
            type Output = $node;

            #[inline]
            fn index(&self, id: Idx<$node>) -> &$node {
                &self.$field[id]
            }
        }

        impl IndexMut<Idx<$node>> for $module {
            #[inline]
            fn index_mut(&mut self, id: Idx<$node>) -> &mut $node {
                &mut self.$field[id]
            }
        }
    )*};
}

/// Lets the module of an IR be indexed by the lists of its pools.
macro_rules! index_pools {
    ($ir:ident { $($field:ident: $item:ty),* }) => {$(
        impl Index<List<$item>> for $crate::$ir::Module {
            type Output = [$item];

            #[inline]
            fn index(&self, list: List<$item>) -> &[$item] {
                &self.$field[list]
            }
        }

        impl $crate::text::Pooled for $item {
            fn pool<'a>(w: &$crate::text::Writer<'a>) -> &'a Pool<$item> {
                &w.$ir.$field
            }

            fn pool_mut<'r>(r: &'r mut $crate::text::Reader) -> &'r mut Pool<$item> {
                &mut r.$ir.$field
            }
        }
    )*};
}

/// The nodes of a tree of any depth, each before its children, which `push_children` adds to a list.
pub(crate) fn preorder<N: Copy>(root: N, push_children: impl Fn(N, &mut Vec<N>)) -> impl Iterator<Item = N> {
    let mut pending = Vec::with_capacity(32);
    pending.push(root);
    std::iter::from_fn(move || {
        let node = pending.pop()?;
        let siblings = pending.len();
        push_children(node, &mut pending);
        match &mut pending[siblings..] {
            [] | [_] => {}
            [first, last] | [first, _, last] => std::mem::swap(first, last),
            children => children.reverse(),
        }
        Some(node)
    })
}
