//! Vulkan wants a location on a block or on each of its members, and never on both (VUID-StandaloneSpirv-Location-04918).
//!
//! ```text
//! layout(location = 2) out B { vec4 a; layout(location = 7) vec4 b; vec4 c; };
//!   =>   out B { layout(location = 2) vec4 a; layout(location = 7) vec4 b; layout(location = 8) vec4 c; };
//! ```

use nanoshade_ir::spv::Decoration;
use nanoshade_ir::typed::Module;
use nanoshade_ir::{Context, Forms, Pass, Run};

use super::stage_io;

/// The pass.
pub const PASS: Pass = Pass::new(
    "spread-block-locations",
    "Moves a block's location to its members, if any of them has its own.",
    Run::Typed(run),
)
.removes(Forms::LocatedTwice);

fn run(cx: &mut Context, module: &mut Module) {
    for side in stage_io::sides(cx, module) {
        for &id in &side.variables {
            if module.global_forms(cx, &module[id]).contains(Forms::LocatedTwice)
                && let Some(block) = cx.types.innermost_struct(module[id].ty)
            {
                let mut definition = cx.types[block].clone();
                for (member, run) in definition.members.iter_mut().zip(side.runs(cx, &module[id])) {
                    member.decorations.set_number(Decoration::Location, run.start);
                }
                cx.types.define_struct(block, definition);
                module[id].decorations.remove(Decoration::Location);
            }
        }
    }
}
