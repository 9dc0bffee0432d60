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
use rustc_hash::FxHashSet;

/// The pass.
pub const PASS: Pass =
    Pass::new("check-recursion", "Refuses functions that call themselves, directly or not.", Run::Typed(run))
        .triggered_by(Forms::ForwardCall);

fn run(cx: &mut Context, module: &mut Module) {
    let calls = calls(cx, module);
    let mut graph = DiGraph::<(), ()>::new();
    module.functions.iter().for_each(|_| _ = graph.add_node(()));
    graph.extend_with_edges(calls.iter().map(|&(caller, callee, _)| (node(caller), node(callee))));

    let mut cycle_of = vec![0; graph.node_count()];
    for (index, component) in kosaraju_scc(&graph).into_iter().enumerate() {
        component.into_iter().for_each(|member| cycle_of[member.index()] = index);
    }
    let mut is_reported = vec![false; graph.node_count()];
    for (caller, callee, span) in calls {
        let cycle = cycle_of[node(caller).index()];
        if cycle == cycle_of[node(callee).index()] && !std::mem::replace(&mut is_reported[cycle], true) {
            let [caller, callee] = [caller, callee].map(|function| &cx.symbols[module[function].name]);
            cx.error(span, format!("recursion detected: `{caller}` calls `{callee}`"));
        }
    }
}

fn node(function: FunctionId) -> NodeIndex {
    NodeIndex::new(function.into_raw().into_u32() as usize)
}

/// The caller, the callee and the place of every call that the language minds.
fn calls(cx: &Context, module: &Module) -> Vec<(FunctionId, FunctionId, Span)> {
    let mut callers: Vec<_> = match cx.options.is_hlsl() {
        true => module.entry_points.iter().map(|entry_point| entry_point.function).collect(),
        false => module.called_ahead.clone(),
    };
    let (mut listed, mut calls, mut next) = (FxHashSet::default(), Vec::new(), 0);
    callers.retain(|&caller| listed.insert(caller));
    while let Some(&caller) = callers.get(next) {
        for node in module[caller].body.into_iter().flat_map(|body| module.walk(Node::Stmt(body))) {
            if let Node::Expr(id) = node
                && let ExprKind::Call { function: callee, .. } = module[id].kind
            {
                calls.push((caller, callee, module[id].span));
                callers.extend(listed.insert(callee).then_some(callee));
            }
        }
        next += 1;
    }
    calls.sort_by_cached_key(|&(caller, ..)| node(caller).index());
    calls
}
