//! Numbers OpenGL's uniforms outside blocks, each scalar, vector, matrix or handle taking one location.
//!
//! ```text
//! uniform vec4 colors[2];   =>   layout(location = 0) uniform vec4 colors[2];
//! uniform mat4 model;            layout(location = 2) uniform mat4 model;
//! ```
//!
//! As in glslang, those with a binding come first. Explicit locations are stepped over, unless their uniforms are
//! never used, and so are not active in OpenGL.

use nanoshade_ir::options::Api;
use nanoshade_ir::spv::{Decoration, StorageClass};
use nanoshade_ir::typed::Module;
use nanoshade_ir::{Context, Pass, Run, Sort, layout};

use super::liveness;
use super::slots::Slots;

/// The pass.
pub const PASS: Pass =
    Pass::new("assign-uniform-locations", "Gives OpenGL's loose uniforms their locations.", Run::Typed(run))
        .only_if(|options| options.api == Api::Opengl && options.auto_locations);

fn run(cx: &mut Context, module: &mut Module) {
    let (mut slots, mut unlocated) = (Slots::default(), Vec::new());
    let active = liveness::mentioned(cx, module, liveness::roots(module));
    for &id in &module.globals {
        let uniform = &mut module.variables[id];
        if uniform.class != StorageClass::UniformConstant {
            continue;
        }
        let given = cx.options.uniform_locations.iter().rfind(|given| given.name == cx.symbols[uniform.name]);
        let count = layout::uniform_locations(cx, uniform.ty);
        match uniform.decorations.number(Decoration::Location).or(given.map(|given| given.location)) {
            Some(location) => {
                uniform.decorations.set_number(Decoration::Location, location);
                if active.contains(&id) {
                    slots.reserve(location, count);
                }
            }
            None => unlocated.push((id, count)),
        }
    }
    unlocated.order_by(|&(id, _)| !module[id].decorations.has(Decoration::Binding));
    let mut next = cx.options.first_uniform_location;
    for (id, count) in unlocated {
        let location = slots.allocate(next, count);
        module[id].decorations.set_number(Decoration::Location, location);
        next = location.saturating_add(count);
    }
}
