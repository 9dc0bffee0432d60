//! What a module would declare, which only writing it settles.

use cranelift_entity::EntitySet;
use nanoshade_ir::ssa::{GlobalId, Module};
use nanoshade_ir::{Const, Context};

use crate::{Emitter, entry_points};

/// The declarations of an emitted module.
pub struct Contents {
    /// Its globals in the order of the interface, each with the indices of the entry points that statically use it.
    pub globals: Vec<(GlobalId, Vec<usize>)>,
    /// Its constants.
    pub constants: Vec<Const>,
}

/// What `module` is written with.
pub fn contents(cx: &mut Context, module: &Module) -> Contents {
    let workgroup_sizes = entry_points::specializable_workgroup_sizes(cx, module);
    let zero = cx.constants.u32(0);
    let mut emitter = Emitter::new(cx, module, zero);
    emitter.contents(&workgroup_sizes);
    let used: Vec<_> = module.entry_points.iter().map(|entry| emitter.used_globals(entry.function)).collect();
    let users = |global| (0..used.len()).filter(|&index| used[index].contains(global)).collect();
    let unlisted = used.iter().flat_map(EntitySet::iter);
    let mut seen = EntitySet::new();
    let globals = module.interface.iter().copied().chain(unlisted).filter(|&global| seen.insert(global));
    Contents {
        globals: globals.map(|global| (global, users(global))).collect(),
        constants: cx
            .constants
            .all()
            .filter(|&constant| emitter.known_constant(constant).is_some())
            .collect(),
    }
}
