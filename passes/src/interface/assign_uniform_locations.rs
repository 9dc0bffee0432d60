//! Numbers OpenGL's uniforms outside blocks, each scalar, vector, matrix or handle taking one location.
//!
//! ```text
//! uniform vec4 colors[2];   =>   layout(location = 0) uniform vec4 colors[2];
//! uniform mat4 model;            layout(location = 2) uniform mat4 model;
//! ```

use nanoshade_ir::options::Api;
use nanoshade_ir::spv::{Decoration, StorageClass};
use nanoshade_ir::typed::Module;
use nanoshade_ir::{Context, Pass, Run, layout};

use super::slots::Slots;

/// The pass.
pub const PASS: Pass =
    Pass::new("assign-uniform-locations", "Gives OpenGL's loose uniforms their locations.", Run::Typed(run))
        .only_if(|options| options.api == Api::Opengl && options.auto_locations);

fn run(cx: &mut Context, module: &mut Module) {
    let (mut slots, mut unlocated) = (Slots::default(), Vec::new());
    for &id in module.globals.iter().filter(|&&id| module[id].class == StorageClass::UniformConstant) {
        let count = layout::uniform_locations(cx, module[id].ty);
        match module[id].decorations.number(Decoration::Location) {
            Some(location) => slots.reserve(location, count),
            None => unlocated.push((id, count)),
        }
    }
    let mut next = 0;
    for (id, count) in unlocated {
        let location = slots.allocate(next, count);
        module[id].decorations.set_number(Decoration::Location, location);
        next = location.saturating_add(count);
    }
}
