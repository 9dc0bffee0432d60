//! The passes that only HLSL needs. Most of them turn its entry points and globals into SPIR-V's interface.

pub mod desugar;
pub mod resources;
mod split;
pub mod stages;

use nanoshade_ir::{Forms, Options, Pass, Run};

/// A pass that runs on HLSL without errors.
const fn pass(name: &'static str, summary: &'static str, run: Run) -> Pass {
    Pass::new(name, summary, run).needs_absent(Forms::Error).only_if(Options::is_hlsl)
}
