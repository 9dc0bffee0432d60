//! Passes `out` and `inout` arguments through temporaries, as calls are by value and result.
//!
//! ```text
//! f(a[i++], g)   =>   let k = i++; t1 = a[k]; t2 = g; f(&t1, &t2); a[k] = t1; g = t2
//! ```
//!
//! A local that no other argument mentions is passed as it is, since the callee cannot tell the difference.

use nanoshade_ir::spv::StorageClass;
use nanoshade_ir::typed::{Builder, Expr, ExprId, ExprKind, Mode, Module, Node, PlaceId, PlaceKind, Steps};
use nanoshade_ir::{Context, Forms, Pass, Run, Symbol, Type};

/// The pass.
pub const PASS: Pass =
    Pass::new("copy-out-arguments", "Copies `out` arguments back after their call.", Run::Typed(run))
        .needs_absent(Forms::ImplicitThis)
        .removes(Forms::CopyOutArgument);

fn run(cx: &mut Context, module: &mut Module) {
    Builder::new(cx, module).rewrite_exprs_where(|_, kind| matches!(kind, ExprKind::Call { .. }), expand);
}

pub(crate) fn expand(b: &mut Builder, expr: Expr) -> Option<ExprId> {
    let ExprKind::Call { function, arguments } = expr.kind else { return None };
    b.module[arguments]
        .iter()
        .find(|&&argument| matches!(b.module[argument].kind, ExprKind::CopyOut { .. }))?;
    let arguments = b.module[arguments].to_vec();
    let (mut steps, mut passed, mut copies) = (Steps::new(), Vec::new(), Vec::new());
    for (index, &argument) in arguments.iter().enumerate() {
        let Expr { kind: ExprKind::CopyOut { mut place }, ty, .. } = b.module[argument] else {
            passed.push(b.share(argument, &mut steps));
            continue;
        };
        if !is_unshared_local(b.module, place, ty, &arguments) {
            let target = b.stabilize(place, &mut steps);
            let first =
                (b.module[function].parameters[index].mode == Mode::InOut).then(|| converted(b, target, ty));
            place = b.local(Symbol::EMPTY, ty, first, &mut steps);
            copies.push((target, place));
        }
        passed.push(b.address(place));
    }
    let call = b.call(function, &passed);
    let result = if expr.ty == Type::VOID {
        steps.push(call);
        b.nothing()
    } else {
        b.share(call, &mut steps)
    };
    for (target, temporary) in copies {
        let value = converted(b, temporary, b.module[target].ty);
        steps.push(b.assign(target, value));
    }
    Some(b.sequence(steps, result))
}

fn converted(b: &mut Builder, place: PlaceId, ty: Type) -> ExprId {
    let value = b.load(place);
    b.convert(value, ty)
}

fn is_unshared_local(module: &Module, place: PlaceId, ty: Type, arguments: &[ExprId]) -> bool {
    let PlaceKind::Variable { variable } = module[place].kind else { return false };
    let is_mention = |node: &Node| matches!(*node, Node::Place(other) if matches!(module[other].kind, PlaceKind::Variable { variable: same } if same == variable));
    let mentions =
        arguments.iter().flat_map(|&argument| module.walk(Node::Expr(argument))).filter(is_mention);
    module[variable].class == StorageClass::Function && module[variable].ty == ty && mentions.count() == 1
}
