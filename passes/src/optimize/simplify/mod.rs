//! Replaces instructions with simpler ones that give exactly the same.
//!
//! No rule changes a NaN, an infinity or the sign of a zero, so `x + 0.0` and `x * 0.0` stay.
//!
//! ```text
//! %1 IMul %i 1                        %2 IAdd %i 7
//! %2 IAdd (IAdd %1 3) 4
//! %3 CompositeConstruct %v.z %v.x     %3 VectorShuffle %v %v #2 #0
//! ```

mod algebra;
mod vectors;

use nanoshade_ir::ssa::{Builder, Inst, InstId, Module, Operands, Value};
use nanoshade_ir::{Context, Op, Pass, Run};

/// The pass.
pub const PASS: Pass =
    Pass::new("simplify", "Applies the identities of arithmetic and of vectors.", Run::Ssa(run))
        .only_if(super::is_asked_for);

fn run(cx: &mut Context, module: &mut Module) {
    module.rewrite(cx, |b, id| simplify(b, id).into());
}

fn simplify(b: &mut Builder, id: InstId) -> Option<Value> {
    let Inst { op, ty, flags, .. } = b.function[id];
    b.flags = flags;
    match (op, b.function.operands(id)) {
        (Op::CompositeConstruct | Op::CompositeInsert | Op::VectorShuffle, _) => vectors::regroup(b, id),
        (Op::AccessChain, &[base, ref inner @ ..]) => {
            let (Op::AccessChain, outer) = b.function.definition(base)? else { return None };
            let operands: Operands = outer.iter().chain(inner).copied().collect();
            b.flags |= b.function[base.as_inst()?].flags;
            Some(b.inst(op, ty, &operands).into())
        }
        _ if !op.is_pure() => None,
        (_, &[operand]) => algebra::unary(b, op, ty, operand),
        (_, &[left, right]) => algebra::binary(b, op, ty, left, right),
        (Op::Select, &[condition, then, otherwise]) => algebra::select(b, ty, condition, then, otherwise),
        _ => None,
    }
}
