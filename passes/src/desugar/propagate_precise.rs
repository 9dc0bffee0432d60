//! Forbids contraction in all arithmetic whose result ends up in something `precise` (GLSL 4.60, 4.9).
//!
//! ```text
//! float t = a * b; precise float p = t + c;   =>   both the product and the sum are !NoContraction
//! ```
//!
//! The search goes backwards from the precise places, through whatever is assigned to the variables that they
//! read. It tracks whole variables, so it may mark more than it must, which costs speed but never accuracy.

use nanoshade_ir::spv::Decoration;
use nanoshade_ir::typed::{
    ExprId, ExprKind, Function, Module, Node, PlaceKind, Steps, StmtKind, Temp, VariableId,
};
use nanoshade_ir::{Contents, Context, Flags, Forms, Op, Pass, Run};
use rustc_hash::FxHashMap;

/// The pass.
pub const PASS: Pass =
    Pass::new("propagate-precise", "Marks the arithmetic that feeds `precise` values.", Run::Typed(run))
        .needs_absent(Forms::CompoundAssign)
        .triggered_by(Forms::PreciseDeclaration);

const CONTRACTIBLE: [Op; 15] = [
    Op::FAdd,
    Op::FSub,
    Op::FMul,
    Op::FDiv,
    Op::FMod,
    Op::FRem,
    Op::FNegate,
    Op::Fma,
    Op::Dot,
    Op::VectorTimesScalar,
    Op::MatrixTimesScalar,
    Op::VectorTimesMatrix,
    Op::MatrixTimesVector,
    Op::MatrixTimesMatrix,
    Op::OuterProduct,
];

/// Something that holds a value between its computation and its use.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Holder {
    Variable(VariableId),
    Temp(Temp),
}

fn run(cx: &mut Context, module: &mut Module) {
    let (mut precise, mut sources) = assignments(cx, module);
    while let Some(value) = precise.pop() {
        for node in module.walk(Node::Expr(value)).collect::<Vec<_>>() {
            let holder = match node {
                Node::Place(place) if let PlaceKind::Variable { variable } = module[place].kind => {
                    Holder::Variable(variable)
                }
                Node::Expr(expr) if let ExprKind::Temp { temp } = module[expr].kind => Holder::Temp(temp),
                Node::Expr(expr) if matches!(module[expr].kind, ExprKind::Op { op, .. } if CONTRACTIBLE.contains(&op)) =>
                {
                    module[expr].flags |= Flags::NoContraction;
                    continue;
                }
                _ => continue,
            };
            precise.extend(sources.remove(&holder).into_iter().flatten());
        }
    }
}

/// The values that go straight into something precise, and all the others by what they go into.
fn assignments(cx: &Context, module: &Module) -> (Vec<ExprId>, FxHashMap<Holder, Steps>) {
    let (mut precise, mut sources) = (Vec::new(), FxHashMap::<_, Steps>::default());
    let has_precise_part = |ty| cx.types.contents(ty).contains(Contents::PRECISE);
    for expr in module.exprs.values() {
        let (value, is_precise, holder) = match expr.kind {
            ExprKind::Let { temp, value } => (value, false, Some(Holder::Temp(temp))),
            ExprKind::Declare { variable, value: Some(value) } => (
                value,
                module[variable].decorations.has(Decoration::Precise),
                Some(Holder::Variable(variable)),
            ),
            ExprKind::Assign { place, value } => {
                let is_precise = module.decorations_of(cx, place).any(|each| each.has(Decoration::Precise));
                (value, is_precise, module.root_variable(place).map(Holder::Variable))
            }
            _ => continue,
        };
        if is_precise || has_precise_part(module[value].ty) {
            precise.push(value);
        } else if let Some(holder) = holder {
            sources.entry(holder).or_default().push(value);
        }
    }
    let returns_precise =
        |it: &&Function| it.decorations.has(Decoration::Precise) || has_precise_part(it.result);
    let bodies = module.functions.values().filter(returns_precise).filter_map(|function| function.body);
    module.visit(bodies.map(Node::Stmt), |node| {
        if let Node::Stmt(stmt) = node
            && let StmtKind::Return { value } = module[stmt].kind
        {
            precise.extend(value);
        }
    });
    (precise, sources)
}
