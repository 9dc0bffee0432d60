//! Numbers OpenGL's uniforms outside blocks, each scalar, vector, matrix or handle taking one location.
//!
//! ```text
//! uniform vec4 colors[2];   =>   layout(location = 0) uniform vec4 colors[2];
//! uniform mat4 model;            layout(location = 2) uniform mat4 model;
//! ```
//!
//! Unless the options ask for this, a handle goes without, and any other missing location is an error.

use nanoshade_ir::options::Api;
use nanoshade_ir::spv::{Decoration, StorageClass};
use nanoshade_ir::typed::Module;
use nanoshade_ir::{Contents, Context, Pass, Run, layout};

use super::slots::Slots;

/// The pass.
pub const PASS: Pass =
    Pass::new("assign-uniform-locations", "Gives OpenGL's loose uniforms their locations.", Run::Typed(run))
        .only_if(|options| options.api == Api::Opengl);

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
        let variable = &mut module[id];
        if cx.options.auto_locations {
            let location = slots.allocate(next, count);
            variable.decorations.set_number(Decoration::Location, location);
            next = location.saturating_add(count);
        } else if !cx.types.contents(variable.ty).contains(Contents::HANDLE) {
            let name = &cx.symbols[variable.name];
            cx.error(variable.span, format!("the uniform `{name}` requires a location"));
        }
    }
}
