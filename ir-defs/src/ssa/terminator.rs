//! The parts of a [`Terminator`], whichever kind it is.

use cranelift_entity::ListPool;

use super::{BlockId, Edge, Function, Terminator, Value, Values};

/// The edges of a terminator, by shared or by mutable reference.
macro_rules! edges {
    ($terminator:expr, $iter:ident $(, $mut:tt)?) => {{
        let (first, second, cases) = match $terminator {
            Terminator::Loop { body: edge, .. }
            | Terminator::Jump { edge }
            | Terminator::BackEdge { repeat: edge } => (Some(edge), None, Default::default()),
            Terminator::BackEdgeIf { repeat, exit, .. } => (Some(repeat), Some(exit), Default::default()),
            Terminator::Switch { cases, .. } => (None, None, cases.$iter()),
            _ => (None, None, Default::default()),
        };
        Parts { first, second, cases: cases.map(|case| &$($mut)? case.entry) }
    }};
}

/// Up to two parts, or one for each case. A chain of the standard iterators makes every walk slower.
struct Parts<T, I> {
    first: Option<T>,
    second: Option<T>,
    cases: I,
}

impl<T, I: Iterator<Item = T>> Iterator for Parts<T, I> {
    type Item = T;

    #[inline(always)]
    fn next(&mut self) -> Option<T> {
        std::mem::replace(&mut self.first, self.second.take()).or_else(|| self.cases.next())
    }
}

impl<T, I: DoubleEndedIterator<Item = T>> DoubleEndedIterator for Parts<T, I> {
    #[inline(always)]
    fn next_back(&mut self) -> Option<T> {
        self.cases.next_back().or_else(|| self.second.take()).or_else(|| self.first.take())
    }
}

impl Terminator {
    /// The block that follows it, if it is a construct.
    #[inline]
    pub fn merge(&self) -> Option<BlockId> {
        match *self {
            Terminator::If { merge, .. }
            | Terminator::Switch { merge, .. }
            | Terminator::Loop { merge, .. }
            | Terminator::Scope { merge, .. } => Some(merge),
            _ => None,
        }
    }

    /// The blocks that start its regions, in order, if it is a construct.
    #[inline]
    pub fn inner_blocks(&self) -> impl DoubleEndedIterator<Item = BlockId> {
        let (first, second, cases) = match *self {
            Terminator::If { then, otherwise, .. } => (Some(then), Some(otherwise), &[][..]),
            Terminator::Switch { ref cases, .. } => (None, None, &cases[..]),
            Terminator::Loop { body, continuing, .. } => (Some(body.target), Some(continuing), &[][..]),
            Terminator::Scope { body, .. } => (Some(body), None, &[][..]),
            _ => (None, None, &[][..]),
        };
        Parts { first, second, cases: cases.iter().map(|case| case.entry.target) }
    }

    /// Its transfers of control that can carry arguments: all but those into an `If` or a `Scope`.
    #[inline]
    pub fn edges(&self) -> impl Iterator<Item = &Edge> {
        edges!(self, iter)
    }

    /// Likewise, to change them.
    #[inline]
    pub fn edges_mut(&mut self) -> impl Iterator<Item = &mut Edge> {
        edges!(self, iter_mut, mut)
    }

    /// The blocks that can run next.
    #[inline]
    pub fn successors(&self) -> impl Iterator<Item = BlockId> {
        let has_plain_arms = matches!(self, Terminator::If { .. } | Terminator::Scope { .. });
        let arms = self.inner_blocks().take(if has_plain_arms { 2 } else { 0 });
        arms.chain(self.edges().map(|edge| edge.target))
    }

    /// The values that it uses itself, apart from the arguments of its edges.
    #[inline]
    pub fn operands<'a>(&'a self, function: &'a Function) -> &'a [Value] {
        match self {
            Terminator::If { condition: value, .. }
            | Terminator::Switch { selector: value, .. }
            | Terminator::BackEdgeIf { condition: value, .. }
            | Terminator::Return { value: Some(value) } => std::slice::from_ref(value),
            Terminator::Exit { operands, .. } => &function[*operands],
            _ => &[],
        }
    }

    /// Its operands, and then the arguments of its edges.
    #[inline]
    pub fn uses<'a>(&'a self, function: &'a Function) -> impl Iterator<Item = Value> {
        self.operands(function).iter().chain(self.edges().flat_map(|edge| &function[edge.arguments])).copied()
    }

    /// Lets `change` replace each of its [`uses`](Self::uses).
    pub fn change_uses(&mut self, lists: &mut ListPool<Value>, mut change: impl FnMut(&mut Value)) {
        match self {
            Terminator::If { condition: value, .. }
            | Terminator::Switch { selector: value, .. }
            | Terminator::BackEdgeIf { condition: value, .. }
            | Terminator::Return { value: Some(value) } => change(value),
            Terminator::Exit { operands, .. } => {
                operands.as_mut_slice(lists).iter_mut().for_each(&mut change)
            }
            _ => {}
        }
        self.edges_mut().for_each(|edge| edge.arguments.as_mut_slice(lists).iter_mut().for_each(&mut change));
    }

    /// Lets `change` replace each of its lists, which a clone shares with its original.
    pub fn change_lists(&mut self, mut change: impl FnMut(&mut Values)) {
        if let Terminator::Exit { operands, .. } = self {
            change(operands);
        }
        self.edges_mut().for_each(|edge| change(&mut edge.arguments));
    }

    /// Lets `change` replace each block that it names.
    pub fn change_blocks(&mut self, mut change: impl FnMut(&mut BlockId)) {
        match self {
            Terminator::If { then, otherwise, merge, .. } => {
                [then, otherwise, merge].into_iter().for_each(&mut change)
            }
            Terminator::Switch { merge, .. } => change(merge),
            Terminator::Loop { continuing: inner, merge, .. } | Terminator::Scope { body: inner, merge } => {
                [inner, merge].into_iter().for_each(&mut change)
            }
            _ => {}
        }
        self.edges_mut().for_each(|edge| change(&mut edge.target));
    }
}
