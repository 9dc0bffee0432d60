//! Refuses recursion, which no shader may have.
//!
//! ```text
//! int f(int n) { return f(n - 1); }   =>   error: recursion detected: `f` calls `f`
//! ```
//!
//! GLSL forbids it even in functions that are never called. HLSL minds only what an entry point reaches.

use nanoshade_ir::typed::{ExprKind, FunctionId, Module, Node};
use nanoshade_ir::{Context, Forms, Pass, Run, Span};
use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::{Dfs, VisitMap};

/// The pass.
pub const PASS: Pass =
    Pass::new("check-recursion", "Refuses functions that call themselves, directly or not.", Run::Typed(run))
        .triggered_by(Forms::Call);

fn run(cx: &mut Context, module: &mut Module) {
    // Only what is called can be in a cycle, and most shaders define each function before its callers.
    let mut is_called = vec![false; module.functions.len()];
    for expr in module.exprs.values() {
        if let ExprKind::Call { function, .. } = expr.kind {
            is_called[node(function).index()] = true;
        }
    }
    let suspects = calls(module, |caller| is_called[node(caller).index()]);
    if suspects.iter().all(|&(caller, callee, _)| node(callee) < node(caller)) {
        return;
    }
    let calls = calls(module, |_| true);
    let mut graph = DiGraph::<(), ()>::new();
    module.functions.iter().for_each(|_| _ = graph.add_node(()));
    graph.extend_with_edges(calls.iter().map(|&(caller, callee, _)| (node(caller), node(callee))));

    let mut reached = Dfs::empty(&graph);
    reached.stack.extend(module.entry_points.iter().map(|entry_point| node(entry_point.function)));
    while reached.next(&graph).is_some() {}

    let mut cycle_of = vec![0; graph.node_count()];
    for (index, component) in kosaraju_scc(&graph).into_iter().enumerate() {
        component.into_iter().for_each(|member| cycle_of[member.index()] = index);
    }
    let mut is_reported = vec![false; graph.node_count()];
    for (caller, callee, span) in calls {
        let cycle = cycle_of[node(caller).index()];
        if cycle == cycle_of[node(callee).index()]
            && (!cx.options.is_hlsl() || reached.discovered.is_visited(&node(caller)))
            && !std::mem::replace(&mut is_reported[cycle], true)
        {
            let [caller, callee] = [caller, callee].map(|function| &cx.symbols[module[function].name]);
            cx.error(span, format!("recursion detected: `{caller}` calls `{callee}`"));
        }
    }
}

fn node(function: FunctionId) -> NodeIndex {
    NodeIndex::new(function.into_raw().into_u32() as usize)
}

/// The caller, the callee and the place of every call in the functions that are `wanted`.
fn calls(module: &Module, wanted: impl Fn(FunctionId) -> bool) -> Vec<(FunctionId, FunctionId, Span)> {
    let mut calls = Vec::new();
    for (caller, function) in module.functions.iter().filter(|&(id, _)| wanted(id)) {
        for node in function.body.into_iter().flat_map(|body| module.walk(Node::Stmt(body))) {
            if let Node::Expr(id) = node
                && let ExprKind::Call { function: callee, .. } = module[id].kind
            {
                calls.push((caller, callee, module[id].span));
            }
        }
    }
    calls
}
