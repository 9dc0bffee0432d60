//! Counts in the counter of whichever buffer an op has turned out to be given.
//!
//! ```text
//! %buffer AccessChain $queues %i                       %counter AccessChain $counters %i 0
//! %old CounterAdd %buffer 1 $other $its $queues $counters     %old AtomicIAdd %counter 1u 0u 1
//! ```

use nanoshade_ir::spv::Scope;
use nanoshade_ir::ssa::{Builder, Edit, InstId, Module, Value};
use nanoshade_ir::{Context, Forms, Op, Pass, Run, Type};

/// The pass.
pub const PASS: Pass =
    super::pass("trace-counters", "Finds the counter of each buffer that is counted.", Run::Ssa(run))
        .needs_absent(Forms::LooseHandle)
        .removes(Forms::UntracedCounter)
        .changes_meaning();

fn run(cx: &mut Context, module: &mut Module) {
    module.rewrite(cx, |b, id| match b.function[id].op {
        Op::CounterAdd => Edit::Replace(count(b, id).unwrap_or_else(|| {
            b.cx.error(b.span, "cannot tell at compile time which buffer is counted");
            b.undefined(Type::I32)
        })),
        _ => Edit::Keep,
    });
}

fn count(b: &mut Builder, id: InstId) -> Option<Value> {
    let operands = b.operands(id);
    let (buffer, mut indices) = b.function.path_of(operands[0]);
    let counter = operands[2..].chunks(2).find(|pair| pair[0] == buffer)?[1];
    let ty = b.cx.types.part(b.cx.types.innermost(b.pointee(counter).1), 0)?;
    indices.push(b.cx.constants.i32(0).into());
    let step = if ty == Type::I32 { operands[1] } else { b.op(Op::Bitcast, ty, &[operands[1]]) };
    let operands = [
        b.access(counter, &indices, ty),
        b.cx.constants.u32(Scope::Device.0).into(),
        b.cx.constants.u32(0).into(),
        step,
    ];
    let old = b.op(Op::AtomicIAdd, ty, &operands);
    Some(if ty == Type::I32 { old } else { b.op(Op::Bitcast, Type::I32, &[old]) })
}
