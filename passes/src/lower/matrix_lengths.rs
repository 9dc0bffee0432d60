//! The length of a cooperative matrix is a constant that only the driver knows. Code asks for it by an instruction,
//! since Mesa cannot evaluate it in an `OpSpecConstantOp`.

use std::collections::BTreeSet;

use nanoshade_ir::ssa::{Operands, Value};
use nanoshade_ir::{Const, ConstKind, Op};
use rustc_hash::FxHashMap;

use super::Lowerer;

impl Lowerer<'_, '_> {
    /// Computes a constant that depends on such a length.
    pub(super) fn compute_constant(&mut self, root: Const) -> Value {
        let constants = &self.b.cx.constants;
        let (mut needed, mut pending) = (BTreeSet::new(), vec![root]);
        while let Some(constant) = pending.pop() {
            if constants.depends_on_matrix_length(constant) && needed.insert(constant) {
                pending.extend(constants.parts(constant));
            }
        }
        // A constant is interned after its parts.
        let mut values = FxHashMap::<Const, Value>::default();
        for constant in needed {
            let constants = &self.b.cx.constants;
            let op = match constants.kind(constant) {
                ConstKind::Operation { op, .. } => op,
                _ => Op::CompositeConstruct,
            };
            let value = |&part: &Const| values.get(&part).copied().unwrap_or(part.into());
            let operands: Operands = constants.parts(constant).iter().map(value).collect();
            let ty = constants.ty(constant);
            values.insert(constant, self.b.inst(op, ty, &operands).into());
        }
        values[&root]
    }
}
