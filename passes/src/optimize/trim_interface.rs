//! Drops the globals that no code uses, as DXC and glslang do for HLSL.
//!
//! Outputs stay, since the next stage may declare inputs that must match them. Bindings and locations have
//! been assigned by now, so those of the other globals do not move.

use nanoshade_ir::spv::StorageClass;
use nanoshade_ir::ssa::Module;
use nanoshade_ir::{Context, Pass, Run};

/// The pass.
pub const PASS: Pass = Pass::new(
    "trim-interface",
    "Drops the resources, inputs and other globals that no code uses.",
    Run::Ssa(run),
)
.only_if(super::is_optimizing);

fn run(cx: &mut Context, module: &mut Module) {
    let used = module.used_globals();
    let stays_unused = |class| match class {
        StorageClass::Output => true,
        StorageClass::Input => cx.options.keeps_unused_inputs,
        class => class.is_resource() && cx.options.keeps_unused_bindings,
    };
    module.interface.retain(|&id| used.contains(id) || stays_unused(module.globals[id].variable.class));
}
