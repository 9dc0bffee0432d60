//! Makes plain globals of the inputs that a stage never reads, and of the outputs that the next one does not.
//!
//! ```text
//! vertex:     out vec2 uv; out vec3 normal;   =>   out vec2 uv; vec3 normal;
//! fragment:   in vec2 uv; in vec3 normal;          in vec2 uv; vec3 normal;     if it reads only `uv`
//! ```
//!
//! Blocks stay, and so does what transform feedback captures or other invocations can read.

use nanoshade_ir::spv::{Decoration, StorageClass};
use nanoshade_ir::typed::{ExprKind, Module, VariableId};
use nanoshade_ir::{Context, Pass, Run, Stage, Variable};
use rustc_hash::FxHashSet;

use super::{CheckedStage, Stages, block_of, linked_name, neighbors};
use crate::interface::liveness;

/// The pass, for any of these stages.
pub fn pass(stages: Stages) -> Pass {
    let run = Run::typed(move |cx, module| run(cx, module, &stages));
    Pass::new("demote-varyings", "Takes what no stage reads out of the interface.", run).changes_meaning()
}

fn run(cx: &mut Context, module: &mut Module, stages: &[CheckedStage]) {
    let mut unread = FxHashSet::default();
    for (producer, consumer) in neighbors(stages) {
        let needed = needed_inputs(consumer);
        let (needed, spare): (Vec<_>, Vec<_>) = consumer
            .globals()
            .filter(|(_, input)| input.class == StorageClass::Input)
            .partition(|(id, input)| needed.contains(id) || block_of(&consumer.cx, input).is_some());
        if cx.options.stage == Some(consumer.stage) {
            unread.extend(spare.iter().map(|(_, input)| (input.class, consumer.name_of(input))));
        } else if cx.options.stage == Some(producer.stage) {
            let outputs = producer.globals().filter(|(_, output)| can_go(producer, output));
            let is_read =
                |output| needed.iter().any(|(_, input)| producer.goes_with(output, consumer, input));
            unread.extend(outputs.filter(|it| !is_read(it.1)).map(|it| (it.1.class, producer.name_of(it.1))));
        }
    }
    for &id in &module.globals {
        let variable = &mut module.variables[id];
        if unread.contains(&(variable.class, linked_name(cx, variable))) {
            variable.class = StorageClass::Private;
            variable.decorations.retain(|kind| kind == Decoration::RelaxedPrecision || kind.is_internal());
        }
    }
    for expr in module.expr_ids() {
        if let ExprKind::Address { place } = module[expr].kind
            && module.class_of(cx, place) == StorageClass::Private
        {
            module[expr].ty = cx.types.pointer(StorageClass::Private, module[place].ty);
        }
    }
}

/// What live code mentions, and what any code interpolates, which only an input can be.
fn needed_inputs(CheckedStage { cx, module, .. }: &CheckedStage) -> FxHashSet<VariableId> {
    let mut needed = liveness::mentioned(cx, module, liveness::roots(module));
    needed.extend(module.exprs.values().filter_map(|expr| match expr.kind {
        ExprKind::Address { place } => module.root_variable(place),
        _ => None,
    }));
    needed
}

fn can_go(producer: &CheckedStage, output: &Variable) -> bool {
    output.class == StorageClass::Output
        && !matches!(producer.stage, Stage::TessControl | Stage::Mesh)
        && block_of(&producer.cx, output).is_none()
        && !output.decorations.has(Decoration::Offset)
}
