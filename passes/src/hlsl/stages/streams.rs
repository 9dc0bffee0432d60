//! The output streams of a geometry shader, for `wrap-entry-point`.

use nanoshade_ir::spv::Decoration;
use nanoshade_ir::typed::{Builder, Expr, ExprId, ExprKind, Steps, VariableId};
use nanoshade_ir::{Op, Type};

/// Rewrites each `Append` and `RestartStrip` to use the variables of the streams.
pub(super) fn use_streams(b: &mut Builder) {
    let is_stream = |&id: &VariableId| b.module[id].decorations.has(Decoration::OutputStream);
    let streams: Vec<_> = b.module.globals.iter().copied().filter(is_stream).collect();
    if !streams.is_empty() {
        b.rewrite_exprs(|b, expr| use_stream(b, expr, &streams));
    }
}

/// `Append` sets the variable of a stream and emits it. Which stream it is will be known after inlining.
fn use_stream(b: &mut Builder, expr: Expr, streams: &[VariableId]) -> Option<ExprId> {
    let ExprKind::Op { op: op @ (Op::AppendVertex | Op::RestartStrip), operands } = expr.kind else {
        return None;
    };
    let (mut steps, operands) = (Steps::new(), b.module[operands].to_vec());
    let operands: Steps = operands.into_iter().map(|operand| b.share(operand, &mut steps)).collect();
    let vertex_ty = b.cx.types.part(b.ty(operands[0]), 1)?;
    for (number, &stream) in streams.iter().enumerate() {
        let entry = b.module[stream].decorations.number(Decoration::Entry);
        let siblings: Vec<_> = streams
            .iter()
            .filter(|&&each| b.module[each].decorations.number(Decoration::Entry) == entry)
            .collect();
        if b.module[stream].ty != vertex_ty {
            continue;
        }
        let position = siblings.iter().position(|&&each| each == stream)? as u32;
        let (place, index) = (b.whole(stream), b.number(Type::U32, position.into()));
        let store = operands.get(1).map(|&vertex| b.assign(place, vertex));
        let [alone, among_others] = if op == Op::AppendVertex {
            [Op::EmitVertex, Op::EmitStreamVertex]
        } else {
            [Op::EndPrimitive, Op::EndStreamPrimitive]
        };
        let emit = if siblings.len() == 1 {
            b.op(alone, Type::VOID, &[])
        } else {
            b.op(among_others, Type::VOID, &[index])
        };
        if siblings.len() > 1 {
            b.module[stream].decorations.set_number(Decoration::Stream, position);
        }
        let (then, otherwise) = (b.sequence(store.into_iter().collect(), emit), b.nothing());
        let numbers = [b.part(operands[0], 0), b.number(Type::U32, number as f64)];
        let condition = b.op(Op::IEqual, Type::BOOL, &numbers);
        steps.push(if streams.len() == 1 {
            then
        } else {
            b.expr(ExprKind::Conditional { condition, then, otherwise }, Type::VOID)
        });
    }
    Some(b.effects(steps))
}
