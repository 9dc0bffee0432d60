//! Gives a flag to each `static` local whose first value is computed at run time, so that this happens once.
//!
//! ```text
//! static float seed = hash(x);   =>   seed@ready || (seed = hash(x), seed@ready = true)
//! ```
//!
//! A resource must be the same on every path, so one that is `static` is set each time.

use nanoshade_ir::spv::StorageClass;
use nanoshade_ir::typed::{Builder, Expr, ExprId, ExprKind, Module, Steps};
use nanoshade_ir::{Contents, Context, Forms, Pass, Run, Type, Variable};

/// The pass.
pub const PASS: Pass =
    super::pass("guard-static-locals", "Sets each `static` local only the first time.", Run::Typed(run))
        .removes(Forms::StaticInitializer);

fn run(cx: &mut Context, module: &mut Module) {
    Builder::new(cx, module).rewrite_exprs(guard);
}

fn guard(b: &mut Builder, expr: Expr) -> Option<ExprId> {
    let ExprKind::Initialize { place, value } = expr.kind else { return None };
    let mut steps = Steps::from_slice(&[b.assign(place, value)]);
    if !b.cx.types.contents(b.ty(value)).contains(Contents::HANDLE) {
        let name =
            b.module.root_variable(place).map_or("", |variable| &b.cx.symbols[b.module[variable].name]);
        let name = b.cx.symbols.intern(&[name, "@ready"].concat());
        let initializer = Some(b.cx.constants.bool(false));
        let flag = b.global(Variable {
            initializer,
            ..Variable::new(name, Type::BOOL, StorageClass::Private, b.span)
        });
        let (flag, yes) = (b.whole(flag), b.number(Type::BOOL, 1.0));
        let (left, set) = (b.load(flag), b.assign(flag, yes));
        let right = b.sequence(steps, set);
        steps = Steps::from_slice(&[b.expr(ExprKind::Or { left, right }, Type::BOOL)]);
    }
    Some(b.effects(steps))
}
