//! Removes the builtin variables that only uncalled functions use. One would still demand its capability, and
//! `gl_SampleID` would make the shader run once for each sample. Unused ray queries and hit objects go too, since even the
//! local ones are globals by now.
//!
//! ```text
//! int unused() { return gl_SampleID; } void main() {}   =>   void main() {}
//! ```

use nanoshade_ir::spv::StorageClass;
use nanoshade_ir::typed::{ExprKind, Module, Node, PlaceKind};
use nanoshade_ir::{Context, Forms, Pass, Run, TypeKind, Variable};
use rustc_hash::FxHashSet;

/// The pass.
pub const PASS: Pass = Pass::new(
    "drop-unreached-builtins",
    "Removes the builtins that only uncalled code uses.",
    Run::Typed(run),
)
.needs_absent(Forms::GlobalInitializer)
.only_if(|options| !options.is_hlsl());

fn run(cx: &mut Context, module: &mut Module) {
    let has_other_functions = module.functions.len() > 1;
    let may_go = |global: &Variable| match global.class {
        StorageClass::Private => {
            matches!(cx.types.kind(cx.types.innermost(global.ty)), TypeKind::Opaque { .. })
        }
        _ => has_other_functions && global.builtin().is_some(),
    };
    if !module.globals.iter().any(|&global| may_go(&module[global])) {
        return;
    }
    let mut pending: Vec<_> = crate::interface::liveness::roots(module).collect();
    let (mut reached, mut used): (FxHashSet<_>, _) =
        (pending.iter().copied().collect(), FxHashSet::default());
    while let Some(function) = pending.pop() {
        for node in module[function].body.into_iter().flat_map(|body| module.walk(Node::Stmt(body))) {
            match node {
                Node::Place(place) if let PlaceKind::Variable { variable } = module[place].kind => {
                    _ = used.insert(variable)
                }
                Node::Expr(expr)
                    if let ExprKind::Call { function, .. } | ExprKind::Function { function } =
                        module[expr].kind =>
                {
                    pending.extend(reached.insert(function).then_some(function));
                }
                _ => {}
            }
        }
    }
    module
        .functions
        .iter_mut()
        .filter(|(id, _)| !reached.contains(id))
        .for_each(|(_, function)| function.body = None);
    module.globals.retain(|global| used.contains(global) || !may_go(&module.variables[*global]));
}
