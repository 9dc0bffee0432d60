//! Inlines the calls that are passed the address of a global or of a part of something.
//!
//! SPIR-V lets a function take the address of a whole local, and little else.
//!
//! ```text
//! FunctionCall &reset $color      Store $color 0.0
//! ```

use nanoshade_ir::ssa::Module;
use nanoshade_ir::{Context, Forms, Pass, Run};

use crate::optimize::inline::{self, Policy};

/// The pass.
pub const PASS: Pass = Pass::new(
    "inline-by-reference",
    "Inlines the calls with an address that SPIR-V cannot pass.",
    Run::Ssa(run),
)
.removes(Forms::AddressArgument)
.introduces(Forms::FarJump)
.introduces(Forms::LooseHandle);

fn run(cx: &mut Context, module: &mut Module) {
    inline::inline_calls(cx, module, Policy::AddressArguments);
}
