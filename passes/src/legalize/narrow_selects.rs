//! Before SPIR-V 1.4, `OpSelect` takes only scalars and vectors, with a condition for each component.
//!
//! ```text
//! v: vec2 = Select c a b   =>   v: vec2 = Select (CompositeConstruct c c) a b
//! s: Light = Select c a b  =>   if c { jump merge(a) } else { jump merge(b) }  merge(s: Light)
//! ```

use nanoshade_ir::ssa::{Builder, Edit, InstId, Module};
use nanoshade_ir::{Context, Forms, Op, Pass, Run, Scalar, Shape};

/// The pass.
pub const PASS: Pass =
    Pass::new("narrow-selects", "Rewrites the selects that SPIR-V lacks before 1.4.", Run::Ssa(run))
        .needs_absent(Forms::LooseHandle.union(Forms::MatrixOp).union(Forms::DegenerateShape))
        .removes(Forms::WideSelect);

fn run(cx: &mut Context, module: &mut Module) {
    module.edit_where(cx, |_, _, inst| inst.op == Op::Select && !inst.ty.is_scalar(), |b| b.rewrite(narrow));
}

fn narrow(b: &mut Builder, id: InstId) -> Edit {
    let inst = b.function[id];
    let (Op::Select, &[condition, then, otherwise]) = (inst.op, b.function.operands(id)) else {
        return Edit::Keep;
    };
    if !b.module.inst_forms(b.cx, &b.function, &inst).contains(Forms::WideSelect) {
        return Edit::Keep;
    }
    if let Some(Shape::Vector { .. }) = inst.ty.shape() {
        let conditions = b.splat(inst.ty.with_scalar(Scalar::Bool), condition);
        b.function[id].operands = b.list(&[conditions, then, otherwise]);
        return Edit::Keep;
    }
    Edit::Replace(b.choose(condition, then, otherwise))
}
