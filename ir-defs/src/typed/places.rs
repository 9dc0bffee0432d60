//! What a place is part of.

use super::{ExprKind, Module, PlaceId, PlaceKind, VariableId};
use crate::{Context, Decorations};

impl ExprKind {
    /// The place that it loads, assigns to or takes the address of.
    #[inline]
    pub fn place(self) -> Option<PlaceId> {
        use ExprKind::*;
        let (Load { place } | Address { place } | Assign { place, .. }) = self else { return None };
        Some(place)
    }
}

impl PlaceKind {
    /// The place that it is part of.
    #[inline]
    pub fn base_mut(&mut self) -> Option<&mut PlaceId> {
        use PlaceKind::*;
        let (Member { base, .. }
        | Index { base, .. }
        | Components { base, .. }
        | Elements { base, .. }
        | Bits { base, .. }) = self
        else {
            return None;
        };
        Some(base)
    }
}

impl Module {
    /// `place`, what it is part of, and so on outwards.
    pub fn enclosing(&self, place: PlaceId) -> impl Iterator<Item = PlaceId> {
        std::iter::successors(Some(place), |&place| { self[place].kind }.base_mut().copied())
    }

    /// The whole that `place` is part of.
    #[inline]
    pub fn root(&self, place: PlaceId) -> PlaceKind {
        self[self.enclosing(place).last().unwrap_or(place)].kind
    }

    /// The decorations of the members that `place` is in, from the innermost, and then those of its variable.
    pub fn decorations_of<'a>(
        &'a self,
        cx: &'a Context,
        place: PlaceId,
    ) -> impl Iterator<Item = &'a Decorations> {
        self.enclosing(place).filter_map(|part| match self[part].kind {
            PlaceKind::Variable { variable } => Some(&self[variable].decorations),
            PlaceKind::Member { field, .. } => {
                Some(&cx.types[field.owner].members[field.index as usize].decorations)
            }
            _ => None,
        })
    }

    /// The variable that `place` is, or is part of.
    #[inline]
    pub fn root_variable(&self, place: PlaceId) -> Option<VariableId> {
        let PlaceKind::Variable { variable } = self.root(place) else { return None };
        Some(variable)
    }
}
