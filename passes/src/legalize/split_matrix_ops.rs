//! Applies componentwise ops to one column of a matrix at a time, since SPIR-V defines them only for vectors.
//!
//! ```text
//! %c FAdd %a %b       %0 FAdd (CompositeExtract %a #0) (CompositeExtract %b #0)
//!                     %1 FAdd (CompositeExtract %a #1) (CompositeExtract %b #1)
//!                     %c CompositeConstruct %0 %1
//! ```

use nanoshade_ir::ssa::{Edit, Inst, Module, Operands};
use nanoshade_ir::{Context, Forms, Pass, Properties, Run};

/// The pass.
pub const PASS: Pass =
    Pass::new("split-matrix-ops", "Applies componentwise ops on matrices to each column.", Run::Ssa(run))
        .removes(Forms::MatrixOp);

fn run(cx: &mut Context, module: &mut Module) {
    module.rewrite(cx, |b, id| {
        let Inst { op, ty, flags, .. } = b.function[id];
        if !(ty.is_matrix() && op.is(Properties::COMPONENTWISE)) {
            return Edit::Keep;
        }
        let operands = b.operands(id);
        Edit::Replace(b.construct_with(ty, |b, index, column| {
            let column_of =
                |&operand| if b.ty(operand).is_matrix() { b.extract(operand, index) } else { operand };
            let columns: Operands = operands.iter().map(column_of).collect();
            b.flagged(flags, |b| b.op(op, column, &columns))
        }))
    });
}
