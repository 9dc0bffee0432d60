//! Runs a hull shader's patch-constant function once its control points are made. Vulkan has one shader for both.
//!
//! ```text
//! void main() { points[id] = @main(...); }   =>   void main() {
//!                                                     points[id] = @main(...);
//!                                                     barrier();
//!                                                     if (id == 0) @patchConstantOutput = constants(...);
//!                                                 }
//! ```

use nanoshade_ir::spv::{Decoration, Scope};
use nanoshade_ir::typed::{Builder, Module, StmtKind};
use nanoshade_ir::{Context, Forms, Op, Pass, Run, Type};

use super::stage_call::StageCall;

/// The pass.
pub const PASS: Pass =
    super::pass("call-patch-constant", "Calls a hull shader's patch-constant function.", Run::Typed(run))
        .needs_absent(Forms::EntryParameter)
        .introduces(Forms::Call.union(Forms::IoStruct).union(Forms::Semantic).union(Forms::LooseUniform))
        .introduces(Forms::UnlocatedIo.union(Forms::UnboundResource))
        .changes_meaning();

fn run(cx: &mut Context, module: &mut Module) {
    let mut b = Builder::new(cx, module);
    for entry in 0..b.module.entry_points.len() {
        let main = b.module.entry_points[entry].function;
        let Some(link) = b.module[main].decorations.number(Decoration::PatchConstants) else { continue };
        let linked = b
            .module
            .functions
            .iter()
            .filter(|(_, each)| each.decorations.number(Decoration::PatchConstants) == Some(link));
        let function =
            linked.map(|(id, _)| id).find(|&id| b.module.entry_points.iter().all(|each| each.function != id));
        let Some(function) = function else { continue };

        let mut call = StageCall { b: &mut b, entry, is_per_patch: true };
        let (constants, id) = (call.call(function, "@patchConstantOutput"), call.invocation());
        let operands =
            [Scope::Workgroup.0, Scope::Invocation.0, 0].map(|word| b.number(Type::U32, word.into()));
        let (barrier, zero) = (b.op(Op::ControlBarrier, Type::VOID, &operands), b.number(Type::U32, 0.0));
        let (condition, then) = (b.op(Op::IEqual, Type::BOOL, &[id, zero]), b.evaluate(constants));
        let after =
            [b.evaluate(barrier), b.stmt(StmtKind::If { condition, then, otherwise: None, hint: None })];
        b.module[main].body = Some(b.block(b.module[main].body.into_iter().chain(after)));
    }
}
