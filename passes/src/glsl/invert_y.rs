//! Where the options ask for it, turns upside down each position that leaves the stage.
//!
//! ```text
//! void main() { draw(); }   =>   void main() { draw(); gl_Position.y = -gl_Position.y; }
//! EmitVertex()              =>   (gl_Position.y = -gl_Position.y, EmitVertex())
//! ```

use nanoshade_ir::spv::{BuiltIn, StorageClass};
use nanoshade_ir::typed::{Builder, ExprId, ExprKind, Function, Module, Steps, VariableId};
use nanoshade_ir::{Context, Forms, Op, Pass, Run, Stage, Type};

/// The pass.
pub const PASS: Pass = Pass::new("invert-y", "Negates the `y` of each GLSL position.", Run::Typed(run))
    .needs_absent(Forms::BuiltinBlock)
    .introduces(Forms::Call)
    .changes_meaning()
    .only_if(|options| options.inverts_y && !options.is_hlsl());

fn run(cx: &mut Context, module: &mut Module) {
    let is_position = |&id: &VariableId| {
        module[id].class == StorageClass::Output && module[id].builtin() == Some(BuiltIn::Position)
    };
    let (Some(position), Some(entry)) =
        (module.globals.iter().copied().find(is_position), module.entry_points.first())
    else {
        return;
    };
    let (stage, main) = (entry.stage, entry.function);
    let mut b = Builder::new(cx, module);
    b.span = b.module[main].span;
    match stage {
        Stage::Vertex | Stage::TessEvaluation => {
            let steps = [b.call(main, &[]), negate(&mut b, position)].map(|step| b.evaluate(step));
            let body = Some(b.block(steps));
            let wrapper = Function { body, ..Function::new(b.module[main].name, Type::VOID, b.span) };
            b.module.entry_points[0].function = b.function(wrapper);
        }
        Stage::Geometry => b.rewrite_exprs(|b, expr| {
            let ExprKind::Op { op: Op::EmitVertex | Op::EmitStreamVertex, .. } = expr.kind else {
                return None;
            };
            let (negation, emission) = (negate(b, position), b.expr(expr.kind, expr.ty));
            Some(b.sequence(Steps::from_slice(&[negation]), emission))
        }),
        Stage::Mesh => {
            _ = b
                .cx
                .error(b.span, "the positions of a mesh shader cannot be inverted: negate them in the source")
        }
        _ => {}
    }
}

fn negate(b: &mut Builder, position: VariableId) -> ExprId {
    let [source, target] = [(); 2].map(|()| {
        let whole = b.whole(position);
        b.part_place(whole, 1)
    });
    let y = b.load(source);
    let negated = b.op(Op::FNegate, Type::F32, &[y]);
    b.assign(target, negated)
}
