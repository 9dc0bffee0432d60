//! Numbers the stage variables that have no location, inputs and outputs apart, in the order of their declarations.
//!
//! ```text
//! in mat3 basis;   =>   layout(location = 0) in mat3 basis;
//! in vec2 uv;           layout(location = 3) in vec2 uv;
//! ```
//!
//! Explicit locations are stepped over. In GLSL a missing location is an error, unless the options ask for this.

use nanoshade_ir::spv::{Decoration, StorageClass};
use nanoshade_ir::typed::{Module, VariableId};
use nanoshade_ir::{Context, Forms, Pass, Run, Stage, Variable, layout};

use super::liveness;
use super::slots::Slots;

/// The pass.
pub const PASS: Pass =
    Pass::new("assign-locations", "Gives each stage variable a location.", Run::Typed(run))
        .needs_absent(Forms::EntryParameter.union(Forms::IoStruct).union(Forms::Semantic))
        .removes(Forms::UnlocatedIo);

fn run(cx: &mut Context, module: &mut Module) {
    for index in 0..module.entry_points.len() {
        let (stage, function) = (module.entry_points[index].stage, module.entry_points[index].function);
        let own = (module.entry_points.len() > 1).then(|| liveness::mentioned(cx, module, [function]));
        for class in [StorageClass::Input, StorageClass::Output] {
            let is_wanted = |&id: &VariableId| {
                module[id].class == class && own.as_ref().is_none_or(|own| own.contains(&id))
            };
            let mut variables: Vec<_> = module.globals.iter().copied().filter(is_wanted).collect();
            // DXC matches these two stages by semantic, which ends the name, since their structs often differ.
            let is_between_tessellation_stages = matches!(
                (stage, class),
                (Stage::TessControl, StorageClass::Output) | (Stage::TessEvaluation, StorageClass::Input)
            );
            if is_between_tessellation_stages && cx.options.follows_dxc() {
                variables.sort_by_key(|&id| &cx.symbols[module[id].name]);
            }
            assign(cx, module, stage, &variables);
        }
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

fn assign(cx: &mut Context, module: &mut Module, stage: Stage, variables: &[VariableId]) {
    let mut slots = Slots::default();
    for variable in variables.iter().map(|&id| &module[id]) {
        if let Some(location) = variable.decorations.number(Decoration::Location) {
            slots.reserve(location, location_count(cx, stage, variable));
        }
    }
    let mut next = 0;
    for &id in variables {
        if !is_unlocated(cx, module, id) {
            continue;
        }
        if !cx.options.is_hlsl() && !cx.options.auto_locations {
            cx.error(module[id].span, "'location' : SPIR-V requires location for user input/output")
                .help("add `layout(location = N)`, or ask for automatic locations");
        }
        let count = location_count(cx, stage, &module[id]);
        let location = slots.allocate(next, count);
        module[id].decorations.set_number(Decoration::Location, location);
        next = location.saturating_add(count);
    }
}

/// An array that runs over vertices or primitives takes the locations of one element.
fn location_count(cx: &Context, stage: Stage, variable: &Variable) -> u32 {
    let block = cx.types.as_struct(cx.types.innermost(variable.ty));
    let first_member = block.and_then(|id| cx.types[id].members.first());
    let has =
        |kind| variable.decorations.has(kind) || first_member.is_some_and(|each| each.decorations.has(kind));
    let is_arrayed = match (stage, variable.class) {
        (Stage::TessControl, _) | (Stage::TessEvaluation, StorageClass::Input) => !has(Decoration::Patch),
        (Stage::Geometry, StorageClass::Input) | (Stage::Mesh, StorageClass::Output) => true,
        _ => has(Decoration::PerVertexKHR),
    };
    let element = cx.types.as_array(variable.ty).filter(|_| is_arrayed);
    layout::locations(cx, element.map_or(variable.ty, |(element, _)| element))
}
