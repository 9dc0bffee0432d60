//! Reads read-only memory directly, instead of a local copy of it that is never changed.
//!
//! Passing an array by value makes such a copy, and a run-time index keeps it from being promoted.
//!
//! ```text
//! %lights Variable
//! Store %lights (Load $lights)
//! %1 AccessChain %lights %i       %1 AccessChain $lights %i
//! ```

use nanoshade_ir::ssa::{Builder, Edit, InstId, Module, Value};
use nanoshade_ir::{Context, Forms, Op, Pass, Run};

use super::locals::{Local, Locals};

/// The pass.
pub const PASS: Pass = Pass::new(
    "forward-copies",
    "Reads read-only memory directly instead of a local copy of it.",
    Run::Ssa(run),
)
.triggered_by(Forms::LocalAggregate)
.only_if(super::is_optimizing);

fn run(cx: &mut Context, module: &mut Module) {
    module.edit_all(cx, forward);
}

/// Forwards the copies of one function.
pub(crate) fn forward(b: &mut Builder) {
    let locals = Locals::of(b);
    if !locals.all.iter().any(|local| local.first_use.is_some_and(|(id, _)| source(b, local, id).is_some())) {
        return;
    }
    b.rewrite(|b, id| {
        b.follow_class_of_base(id);
        let local = b.function.operands(id).first().and_then(|&pointer| locals.root(pointer));
        let Some(local) = local.map(|number| &locals[number]) else { return Edit::Keep };
        source(b, local, id).map_or(Edit::Keep, |source| {
            b.replace(local.id, source);
            Edit::Delete
        })
    });
}

/// The memory that `store` copies to `local`, if that can stand in for it from there on.
fn source(b: &Builder, local: &Local, store: InstId) -> Option<Value> {
    let is_set_once = !local.escapes && local.stores == 1 && local.first_use == Some((store, local.block));
    let is_aggregate = b.cx.types.depth(local.ty) > 0;
    let (Op::Store, &[_, value]) =
        b.function.definition(store.into()).filter(|_| is_set_once && is_aggregate)?
    else {
        return None;
    };
    b.read_only_source(value)
}
