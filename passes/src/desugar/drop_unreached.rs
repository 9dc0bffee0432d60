//! Removes the code of the functions that nothing calls, so that no later pass spends time on it.
//!
//! ```text
//! int unused() { return gl_SampleID; } void main() {}   =>   int unused(); void main() {}
//! ```
//!
//! In GLSL the builtin variables that only such code uses go too. One would still demand its capability, and
//! `gl_SampleID` would make the shader run once for each sample. So do unused ray queries and hit objects, since even the
//! local ones are globals by now.

use la_arena::Idx;
use nanoshade_ir::spv::{Decoration, StorageClass};
use nanoshade_ir::typed::{ExprKind, FunctionId, Module, Node, PlaceKind};
use nanoshade_ir::{Context, Forms, Pass, Run, TypeKind, Variable};

use crate::interface::liveness;

/// The pass.
pub const PASS: Pass = Pass::new(
    "drop-unreached",
    "Removes uncalled code, and the builtins that only it uses.",
    Run::Typed(run),
)
.needs_absent(Forms::GlobalInitializer);

fn run(cx: &mut Context, module: &mut Module) {
    // HLSL's entry point has a wrapper by now.
    let has_other_functions = module.functions.len() > 1 + usize::from(cx.options.is_hlsl());
    let may_go = |global: &Variable| match global.class {
        _ if cx.options.is_hlsl() => false,
        StorageClass::Private => {
            matches!(cx.types.kind(cx.types.innermost(global.ty)), TypeKind::Opaque { .. })
        }
        _ => {
            has_other_functions
                && global.builtin().is_some()
                && !global.decorations.has(Decoration::PassthroughNV)
        }
    };
    if !(has_other_functions || module.globals.iter().any(|&global| may_go(&module[global]))) {
        return;
    }
    let reached = Reached::of(module);
    module.globals.retain(|&global| reached.variables[index(global)] || !may_go(&module.variables[global]));
    let functions = module.functions.values_mut().zip(reached.functions);
    functions.filter(|&(_, is_reached)| !is_reached).for_each(|(function, _)| function.body = None);
    // Passes scan the arena, and all of them step over an error.
    let exprs = module.exprs.values_mut().zip(reached.exprs);
    exprs.filter(|&(_, is_reached)| !is_reached).for_each(|(expr, _)| expr.kind = ExprKind::Error);
}

/// For each function, expression and variable, whether the outside can get to it.
struct Reached {
    functions: Vec<bool>,
    exprs: Vec<bool>,
    variables: Vec<bool>,
}

impl Reached {
    fn of(module: &Module) -> Reached {
        let [functions, exprs, variables] =
            [module.functions.len(), module.exprs.len(), module.variables.len()]
                .map(|count| vec![false; count]);
        let (mut reached, mut pending) = (Reached { functions, exprs, variables }, Vec::with_capacity(64));
        liveness::roots(module).for_each(|root| pending.extend(reached.call(module, root)));
        while let Some(node) = pending.pop() {
            match node {
                Node::Place(id) if let PlaceKind::Variable { variable } = module[id].kind => {
                    reached.variables[index(variable)] = true;
                }
                Node::Expr(id) => {
                    reached.exprs[index(id)] = true;
                    if let ExprKind::Call { function, .. } | ExprKind::Function { function } = module[id].kind
                    {
                        pending.extend(reached.call(module, function));
                    }
                }
                _ => {}
            }
            module.children(node, |child| pending.push(child));
        }
        reached
    }

    /// Notes a call, and returns the function's body if it is the first.
    fn call(&mut self, module: &Module, function: FunctionId) -> Option<Node> {
        let is_first = !std::mem::replace(&mut self.functions[index(function)], true);
        module[function].body.filter(|_| is_first).map(Node::Stmt)
    }
}

fn index<T>(id: Idx<T>) -> usize {
    id.into_raw().into_u32() as usize
}
