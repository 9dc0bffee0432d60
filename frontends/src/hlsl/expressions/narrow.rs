//! Which values the source sees as having 16 bits, where they have 32. That tells `f(half)` from `f(float)`.

use nanoshade_ir::Op;
use nanoshade_ir::spv::Decoration;
use nanoshade_ir::typed::{ExprId, ExprKind, FunctionId};
use rustc_hash::FxHashMap;

use crate::hlsl::Checker;
use crate::hlsl::types::{Spelled, Traits};

/// The values that were cast, and whether to a narrow type. It is empty until one is.
pub type Casts = FxHashMap<ExprId, bool>;

/// How many levels of operators to look through.
const DEPTH: u32 = 8;

impl Checker<'_> {
    /// Notes the precision that a cast or a constructor has given `value`, and returns that value.
    pub fn note_cast(&mut self, value: ExprId, to: Spelled) -> ExprId {
        let is_narrow = to.traits.contains(Traits::NARROW);
        if is_narrow || !self.lang.casts.is_empty() {
            self.lang.casts.insert(value, is_narrow);
        }
        value
    }

    pub fn is_narrow(&self, value: ExprId) -> bool {
        self.b.ty(value).shape().is_some() && self.narrowness(value, DEPTH) == Some(true)
    }

    /// `None` for a constant, which takes after what it meets.
    fn narrowness(&self, value: ExprId, depth: u32) -> Option<bool> {
        let module = &*self.b.module;
        let all = |parts: &[ExprId]| {
            parts
                .iter()
                .filter_map(|&part| self.narrowness(part, depth.checked_sub(1)?))
                .reduce(|a, b| a && b)
        };
        match module[value].kind {
            _ if let Some(&is_narrow) = self.lang.casts.get(&value) => Some(is_narrow),
            ExprKind::Load { place } => {
                module.decorations_of(self.b.cx, place).next().map(|it| it.has(Decoration::Narrow))
            }
            ExprKind::Call { function, .. } => Some(module[function].decorations.has(Decoration::Narrow)),
            ExprKind::Swizzle { base, .. } => all(&[base]),
            ExprKind::Conditional { then, otherwise, .. } => all(&[then, otherwise]),
            ExprKind::Op { op, operands } if !matches!(op, Op::Bitcast | Op::Select | Op::LoadBytes) => {
                all(&module[operands])
            }
            _ => None,
        }
    }

    /// Of overloads that differ only in how their types are written or in `const`, that which is most like the call.
    pub fn best_twin(&self, first: FunctionId, object: Option<ExprId>, arguments: &[ExprId]) -> FunctionId {
        let all = &self.lang.functions.all;
        if all[first].twins.is_empty() {
            return first;
        }
        let is_const = object.map_or(self.is_in_const_function(), |object| self.is_const_object(object));
        let differences = |&function: &FunctionId| {
            let pairs = all[function].spelling.iter().zip(arguments);
            let misspelt = pairs
                .filter(|&(&(_, traits), &argument)| {
                    traits.contains(Traits::NARROW) != self.is_narrow(argument)
                })
                .count();
            (misspelt, all[function].is_const() != is_const)
        };
        [first]
            .into_iter()
            .chain(all[first].twins.iter().map(|&(_, twin)| twin))
            .min_by_key(differences)
            .unwrap_or(first)
    }
}
