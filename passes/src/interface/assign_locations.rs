//! Numbers the stage variables that have no location, inputs and outputs apart, in the order of their declarations.
//!
//! ```text
//! in mat3 basis;   =>   layout(location = 0) in mat3 basis;
//! in vec2 uv;           layout(location = 3) in vec2 uv;
//! ```
//!
//! Explicit locations are stepped over.

use nanoshade_ir::spv::{Decoration, StorageClass};
use nanoshade_ir::typed::{Module, VariableId};
use nanoshade_ir::{Context, Forms, Pass, Run, Sort, Stage, layout};

use super::slots::Slots;
use super::stage_io::{self, Side};

/// The pass.
pub const PASS: Pass =
    Pass::new("assign-locations", "Gives each stage variable a location.", Run::Typed(run))
        .needs_absent(Forms::EntryParameter.union(Forms::IoStruct).union(Forms::Semantic))
        .removes(Forms::UnlocatedIo);

fn run(cx: &mut Context, module: &mut Module) {
    for mut side in stage_io::sides(cx, module) {
        // DXC matches these two stages by semantic, which ends the name, since their structs often differ.
        let is_between_tessellation_stages = matches!(
            (side.stage, side.class),
            (Stage::TessControl, StorageClass::Output) | (Stage::TessEvaluation, StorageClass::Input)
        );
        if (is_between_tessellation_stages || cx.options.hlsl.alphabetical_locations)
            && cx.options.follows_dxc()
        {
            side.variables.order_by(|&id| &cx.symbols[module[id].name]);
        } else if is_between_tessellation_stages && cx.options.is_hlsl() {
            side.variables.order_by(|&id| module[id].decorations.has(Decoration::Patch));
        }
        assign(cx, module, &side);
    }
    // What no entry point uses needs no place of its own.
    for &id in &module.globals {
        if is_unlocated(cx, module, id) {
            module.variables[id].decorations.set_number(Decoration::Location, 0);
        }
    }
}

fn is_unlocated(cx: &Context, module: &Module, id: VariableId) -> bool {
    module.global_forms(cx, &module[id]).contains(Forms::UnlocatedIo)
}

fn assign(cx: &Context, module: &mut Module, side: &Side) {
    let mut slots = Slots::default();
    for run in side.variables.iter().flat_map(|&id| side.runs(cx, &module[id])) {
        slots.reserve(run.start, run.end - run.start);
    }
    let mut next = 0;
    for &id in &side.variables {
        if !is_unlocated(cx, module, id) {
            continue;
        }
        let count = layout::locations(cx, side.located_type(cx, &module[id]));
        let location = slots.allocate(next, count);
        module[id].decorations.set_number(Decoration::Location, location);
        next = location.saturating_add(count);
    }
}
