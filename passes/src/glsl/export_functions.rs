//! On request, makes a library: a module with no entry point, which offers all its functions to a SPIR-V linker.
//!
//! ```text
//! float twice(float x) { return 2.0 * x; }   =>   OpDecorate %twice LinkageAttributes "twice" Export
//! ```

use nanoshade_ir::spv::Decoration;
use nanoshade_ir::typed::Module;
use nanoshade_ir::{Context, Operand, Pass, Run};

/// The pass.
pub const PASS: Pass =
    Pass::new("export-functions", "Offers every function of a library to a linker.", Run::Typed(run))
        .only_if(|options| options.exports_functions && !options.is_hlsl());

/// SPIR-V's `LinkageType` of that name.
const EXPORT: u32 = 0;

fn run(cx: &mut Context, module: &mut Module) {
    if let Some(entry_point) = module.entry_points.first() {
        cx.error(module[entry_point.function].span, "`main` cannot be exported");
    }
    for &initializer in &module.initializers {
        cx.error(module[initializer].span, "a global of a library needs a constant initializer");
    }
    for function in module.functions.values_mut().filter(|function| function.body.is_some()) {
        let operands = [Operand::Text(function.name), Operand::Number(EXPORT)];
        function.decorations.set(Decoration::LinkageAttributes, &operands);
    }
}
