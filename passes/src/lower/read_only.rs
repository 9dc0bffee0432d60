//! Locals that are only read after their declaration. Most are, and they can be values from the start.

use la_arena::ArenaMap;
use nanoshade_ir::options::DebugInfo;
use nanoshade_ir::ssa::Value;
use nanoshade_ir::typed::{ExprId, ExprKind, Module, PlaceId, PlaceKind, VariableId};
use nanoshade_ir::{Context, Flags};

use super::Lowerer;

/// The variables that are assigned to, passed by address, or indexed by what is known only at run time.
pub(super) fn needing_memory(cx: &Context, typed: &Module) -> ArenaMap<VariableId, ()> {
    let mut variables = ArenaMap::with_capacity(typed.variables.len());
    let mut add = |place| typed.root_variable(place).map(|variable| variables.insert(variable, ()));
    for expr in typed.exprs.values() {
        if let ExprKind::Assign { place, .. } | ExprKind::Address { place } = expr.kind {
            add(place);
        }
    }
    for place in typed.places.values() {
        if let PlaceKind::Index { base, index } = place.kind
            && known_index(cx, typed, base, index).is_none()
        {
            add(base);
        }
    }
    variables
}

/// The value of an `index` into `base`, if it is a constant within bounds.
fn known_index(cx: &Context, typed: &Module, base: PlaceId, index: ExprId) -> Option<u32> {
    let index = cx.constant_index(typed.as_const(index)?.into())?;
    (index < cx.part_count(typed[base].ty)?).then_some(index)
}

impl Lowerer<'_, '_> {
    /// Gives a local or a parameter its `first` value.
    pub(super) fn initialize(&mut self, id: VariableId, first: impl FnOnce(&mut Self) -> Value) {
        // A debugger can show a variable at any time only while it is in memory.
        if self.shared.needing_memory.contains_idx(id)
            || self.shared.addresses.contains_idx(id)
            || self.b.cx.options.debug_info == DebugInfo::Full
        {
            let (address, value) = (self.declare(id), first(self));
            return self.b.store(address, value);
        }
        // In HLSL the initialiser itself can read the variable.
        self.shared.held.insert(id, None);
        let value = first(self);
        self.shared.held[id] = Some(value);
        self.b.name_after(value, self.typed[id].name);
    }

    /// What `place` holds, if it is part of a variable that has no memory.
    pub(super) fn held(&mut self, place: PlaceId, flags: Flags) -> Option<Value> {
        let (whole, index) = match self.typed[place].kind {
            PlaceKind::Variable { variable } => {
                let value = *self.shared.held.get(variable)?;
                return Some(value.unwrap_or_else(|| self.b.undefined(self.typed[place].ty)));
            }
            PlaceKind::Member { base, field } => (self.held(base, flags)?, field.index),
            PlaceKind::Index { base, index } => {
                (self.held(base, flags)?, known_index(self.b.cx, self.typed, base, index)?)
            }
            _ => return None,
        };
        Some(self.b.flagged(flags, |b| b.extract(whole, index)))
    }
}
