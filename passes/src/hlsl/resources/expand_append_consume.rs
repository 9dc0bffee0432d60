//! Turns `Append` and `Consume` into a step of the buffer's counter, and an access to the element that it picks.
//!
//! ```text
//! AppendElement(&queue, v)   =>   queue[CounterAdd(&queue, 1)] = v
//! ConsumeElement(&queue)     =>   queue[CounterAdd(&queue, -1) - 1]
//! ```

use nanoshade_ir::typed::{Builder, Expr, ExprId, ExprKind, Module, PlaceKind, Steps};
use nanoshade_ir::{Context, Forms, Op, Pass, Run, Type};

/// The pass.
pub const PASS: Pass =
    super::pass("expand-append-consume", "Appends and consumes by a buffer's counter.", Run::Typed(run))
        .removes(Forms::AppendConsume)
        .changes_meaning();

fn run(cx: &mut Context, module: &mut Module) {
    Builder::new(cx, module).rewrite_exprs(expand);
}

fn expand(b: &mut Builder, expr: Expr) -> Option<ExprId> {
    let ExprKind::Op { op: Op::AppendElement | Op::ConsumeElement, operands } = expr.kind else {
        return None;
    };
    let (mut steps, appended) = (Steps::new(), b.module[operands].get(1).copied());
    let block = b.pointee(*b.module[operands].first()?);
    let block = b.stabilize(block, &mut steps);
    let appended = appended.map(|value| b.share(value, &mut steps));
    let [buffer, step] = [b.address(block), b.number(Type::I32, if appended.is_some() { 1.0 } else { -1.0 })];
    let old = b.op(Op::CounterAdd, Type::I32, &[buffer, step]);
    let index =
        if appended.is_some() { b.convert(old, Type::U32) } else { b.op(Op::IAdd, Type::U32, &[old, step]) };
    let base = b.part_place(block, 0);
    let element = b.place(PlaceKind::Index { base, index });
    let Some(value) = appended else {
        let value = b.load(element);
        return Some(b.sequence(steps, value));
    };
    steps.push(b.assign(element, value));
    Some(b.effects(steps))
}
