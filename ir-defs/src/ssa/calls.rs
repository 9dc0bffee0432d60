//! The call graph, and what it reaches.

use cranelift_entity::EntitySet;
use petgraph::graph::{DiGraph, NodeIndex};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Function, FunctionId, GlobalId, InstId, Module};
use crate::spv::Decoration;
use crate::{Forms, Properties};

impl Function {
    /// The functions that its instructions name, in order and with repeats.
    pub fn callees(&self) -> impl Iterator<Item = FunctionId> {
        let may_call = |&id: &InstId| self[id].op.is(Properties::WRITES);
        self.walk_insts().filter(may_call).flat_map(|id| self.operands(id)).filter_map(|it| it.as_function())
    }
}

impl Module {
    /// The functions that the outside calls: those of the entry points, or else those that a library exports.
    pub fn roots(&self) -> impl Iterator<Item = FunctionId> {
        let library = self.functions.iter().take(if self.entry_points.is_empty() { usize::MAX } else { 0 });
        let exported =
            library.filter(|(_, function)| function.decorations.has(Decoration::LinkageAttributes));
        self.entry_points.iter().map(|entry| entry.function).chain(exported.map(|(id, _)| id))
    }

    /// The functions that will be emitted: the roots, then the rest in the order of first mention.
    pub fn reachable_functions(&self) -> SmallVec<[FunctionId; 8]> {
        let mut reached = SmallVec::new();
        if let ([entry_point], false) = (&self.entry_points[..], self.forms.contains(Forms::Call)) {
            reached.push(entry_point.function);
            return reached;
        }
        let mut seen = EntitySet::new();
        reached.extend(self.roots().filter(|&id| seen.insert(id)));
        let mut searched = 0;
        while let Some(&caller) = reached.get(searched) {
            self[caller].callees().filter(|&id| seen.insert(id)).for_each(|id| reached.push(id));
            searched += 1;
        }
        reached
    }

    /// The globals that the reachable functions use.
    pub fn used_globals(&self) -> EntitySet<GlobalId> {
        let mut used = EntitySet::with_capacity(self.globals.len());
        for function in self.reachable_functions().into_iter().map(|id| &self[id]) {
            for block in function.walk() {
                let operands = function[block].insts.iter().flat_map(|&id| function.operands(id)).copied();
                operands
                    .chain(function[block].terminator.uses(function))
                    .for_each(|value| used.extend(value.as_global()));
            }
        }
        used
    }

    /// The reachable functions, with an edge for each call.
    pub fn call_graph(&self) -> DiGraph<FunctionId, ()> {
        let (mut graph, functions) = (DiGraph::new(), self.reachable_functions());
        let nodes: FxHashMap<FunctionId, NodeIndex> =
            functions.iter().map(|&id| (id, graph.add_node(id))).collect();
        for caller in functions {
            for callee in self[caller].callees() {
                graph.add_edge(nodes[&caller], nodes[&callee], ());
            }
        }
        graph
    }
}
