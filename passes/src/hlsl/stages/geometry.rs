//! The input primitive and the output streams of a geometry shader, for `wrap-entry-point`.

use nanoshade_ir::spv::{Decoration, ExecutionMode, StorageClass};
use nanoshade_ir::typed::{Builder, Expr, ExprId, ExprKind, Steps, VariableId};
use nanoshade_ir::{Op, Type, Variable};

use super::stage_call::StageCall;

/// Each kind of input primitive, and how many vertices it has.
pub(super) const PRIMITIVES: [(ExecutionMode, u32); 5] = [
    (ExecutionMode::InputPoints, 1),
    (ExecutionMode::InputLines, 2),
    (ExecutionMode::Triangles, 3),
    (ExecutionMode::InputLinesAdjacency, 4),
    (ExecutionMode::InputTrianglesAdjacency, 6),
];

impl StageCall<'_, '_> {
    pub(super) fn set_primitive(&mut self, mode: ExecutionMode, ty: Type) {
        let modes = &mut self.b.module.entry_points[self.entry].modes;
        let length = self.b.cx.types.as_array(ty).and(self.b.cx.part_count(ty));
        if PRIMITIVES
            .iter()
            .any(|&(other, count)| if other == mode { length != Some(count) } else { modes.has(other) })
        {
            self.b.cx.error(
                self.b.span,
                "this must be an array with an element for each vertex of the shader's one primitive",
            );
        }
        modes.add(mode);
    }

    /// The argument holds the stream's number, for [`use_streams`] to find its variable by.
    pub(super) fn stream(&mut self, mut variable: Variable, mode: ExecutionMode) -> ExprId {
        let (ty, module) = (variable.ty, &mut *self.b.module);
        module.entry_points[self.entry].modes.add(mode);
        let number =
            module.globals.iter().filter(|&&id| module[id].decorations.has(Decoration::OutputStream)).count()
                as u32;
        variable.ty = self.b.cx.types.part(ty, 1).unwrap_or(Type::ERROR);
        variable.decorations.set_number(Decoration::OutputStream, number);
        let parts = [self.b.cx.constants.u32(number), self.b.cx.constants.undefined(variable.ty)];
        self.global(variable, StorageClass::Output);
        let stream = self.b.cx.constants.composite(ty, &parts);
        self.b.constant(stream)
    }
}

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
