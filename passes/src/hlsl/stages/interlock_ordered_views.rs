//! Makes a pixel shader that uses a rasterizer-ordered view one critical section.
//!
//! ```text
//! void main() { ... }   =>   void main() { BeginInvocationInterlockEXT(); ...; EndInvocationInterlockEXT(); }
//! ```

use nanoshade_ir::spv::{BuiltIn, Decoration, ExecutionMode};
use nanoshade_ir::typed::{Builder, Module};
use nanoshade_ir::{Context, Forms, Op, Pass, Run, Stage, Type};

use crate::interface::liveness;

/// The pass.
pub const PASS: Pass = super::pass(
    "interlock-ordered-views",
    "Orders the pixel shaders that use ordered views.",
    Run::Typed(run),
)
.needs_absent(Forms::EntryParameter.union(Forms::Semantic));

fn run(cx: &mut Context, module: &mut Module) {
    let views: Vec<_> = module
        .globals
        .iter()
        .copied()
        .filter(|&id| module[id].decorations.has(Decoration::Ordered))
        .collect();
    views.iter().for_each(|&view| module[view].decorations.add(Decoration::Coherent));
    let mut b = Builder::new(cx, module);
    for index in (0..b.module.entry_points.len()).filter(|_| !views.is_empty()) {
        let (main, stage) = (b.module.entry_points[index].function, b.module.entry_points[index].stage);
        let used = liveness::mentioned(b.cx, b.module, [main]);
        if stage != Stage::Fragment || !views.iter().any(|view| used.contains(view)) {
            continue;
        }
        let reads = |builtin| used.iter().any(|&id| b.module[id].builtin() == Some(builtin));
        let mode = match (reads(BuiltIn::SampleId), reads(BuiltIn::ShadingRateKHR)) {
            (true, _) => ExecutionMode::SampleInterlockOrderedEXT,
            (_, true) => ExecutionMode::ShadingRateInterlockOrderedEXT,
            _ => ExecutionMode::PixelInterlockOrderedEXT,
        };
        b.module.entry_points[index].modes.add(mode);
        b.span = b.module[main].span;
        let [begin, end] = [Op::BeginInvocationInterlockEXT, Op::EndInvocationInterlockEXT].map(|op| {
            let op = b.op(op, Type::VOID, &[]);
            b.evaluate(op)
        });
        b.module[main].body = Some(b.block([begin].into_iter().chain(b.module[main].body).chain([end])));
    }
}
