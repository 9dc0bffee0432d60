//! Which variables an entry point mentions.

use nanoshade_ir::Context;
use nanoshade_ir::spv::Decoration;
use nanoshade_ir::typed::{ExprKind, FunctionId, Module, Node, PlaceKind, StmtKind, VariableId};
use rustc_hash::FxHashSet;

/// The functions that the outside calls: those of the entry points, and those that a library exports.
pub(crate) fn roots(module: &Module) -> impl Iterator<Item = FunctionId> {
    let exported =
        module.functions.iter().filter(|(_, it)| it.decorations.has(Decoration::LinkageAttributes));
    module.entry_points.iter().map(|entry| entry.function).chain(exported.map(|(id, _)| id))
}

/// The variables that `roots`, their callees and the initialisers of globals mention, except in the dead arm of
/// an `if` on a constant. That is what glslang counts as live.
pub(crate) fn mentioned(
    cx: &Context,
    module: &Module,
    roots: impl IntoIterator<Item = FunctionId>,
) -> FxHashSet<VariableId> {
    let mut variables = FxHashSet::default();
    visit(cx, module, roots, |node| {
        if let Node::Place(id) = node
            && let PlaceKind::Variable { variable } = module[id].kind
        {
            variables.insert(variable);
        }
    });
    variables
}

/// Visits each node that is live in that sense.
pub(crate) fn visit(
    cx: &Context,
    module: &Module,
    roots: impl IntoIterator<Item = FunctionId>,
    mut visit: impl FnMut(Node),
) {
    let body = |function: FunctionId| module[function].body.map(Node::Stmt);
    let initializers = module.initializers.iter().copied().map(Node::Expr);
    let mut pending: Vec<Node> = roots.into_iter().filter_map(body).chain(initializers).collect();
    let mut functions = FxHashSet::default();
    while let Some(node) = pending.pop() {
        visit(node);
        match node {
            Node::Expr(id) if let ExprKind::Call { function, .. } = module[id].kind => {
                pending.extend(body(function).filter(|_| functions.insert(function)));
            }
            Node::Stmt(id)
                if let StmtKind::If { condition, then, otherwise, .. } = module[id].kind
                    && let Some(bits) =
                        module.as_const(condition).and_then(|each| cx.constants.bits(each)) =>
            {
                pending.extend(if bits != 0 { Some(then) } else { otherwise }.map(Node::Stmt));
                continue;
            }
            _ => {}
        }
        module.children(node, |child| pending.push(child));
    }
}
