//! Makes `Flat` the fragment inputs that cannot be interpolated: integers, booleans and doubles.
//!
//! ```text
//! in uint id;   =>   flat in uint id;
//! ```

use nanoshade_ir::spv::Decoration;
use nanoshade_ir::typed::Module;
use nanoshade_ir::{Context, Forms, Pass, Run};

/// The pass.
pub const PASS: Pass =
    Pass::new("flatten-integer-inputs", "Makes a fragment shader's integer inputs flat.", Run::Typed(run))
        .needs_absent(Forms::EntryParameter.union(Forms::IoStruct).union(Forms::Semantic))
        .removes(Forms::IntegerInputNotFlat);

const INTERPOLATION: [Decoration; 3] = [Decoration::NoPerspective, Decoration::Centroid, Decoration::Sample];

fn run(cx: &mut Context, module: &mut Module) {
    for &global in &module.globals {
        if module.global_forms(cx, &module[global]).contains(Forms::IntegerInputNotFlat) {
            let decorations = &mut module.variables[global].decorations;
            decorations.retain(|kind| !INTERPOLATION.contains(&kind));
            decorations.add(Decoration::Flat);
        }
    }
}
