//! The stages of a pipeline, seen together.
//!
//! ```
//! use nanoshade::link::{self, Linkage};
//! use nanoshade::{Compiler, Options, SourceFile, Stage};
//!
//! let stages = [
//!     (Stage::Vertex, "#version 450\nout vec2 uv; out float fog; void main() { uv = vec2(fog = 1); }"),
//!     (Stage::Fragment, "#version 450\nin float fog; out float color; void main() { color = fog; }"),
//! ];
//! let compile = |mut compiler: Compiler<'static>, (stage, text): (Stage, &str)| {
//!     let options = Options { stage: Some(stage), auto_locations: true, ..Options::default() };
//!     compiler.compile(SourceFile { name: "a".into(), text: text.into() }, options)
//! };
//! let alone = stages.map(|stage| compile(Compiler { stop_after: Some(link::AFTER), ..Compiler::default() }, stage));
//! let linkage = Linkage::new(alone);
//! assert!(linkage.mismatches().is_empty());
//!
//! let pipeline = linkage.pipeline(&Default::default(), link::Goals { matches_numbers: true, ..Default::default() });
//! let fragment = compile(Compiler { pipeline: pipeline.unwrap(), ..Compiler::default() }, stages[1]);
//! assert!(fragment.text().contains("%fog Location 1"));
//! ```

use nanoshade_ir::{Program, Sort};
pub use nanoshade_passes::link::AFTER;
use nanoshade_passes::link::{
    CheckedStage, Stages, demote_varyings, match_numbers, mismatches, share_array_sizes, share_uniforms,
};

use crate::{Compilation, Pipeline, PipelineError, Stage};

/// What each stage of a pipeline declares.
pub struct Linkage(Stages);

/// What linking does on request.
#[derive(Clone, Copy, Debug, Default)]
pub struct Goals {
    /// Whether automatic bindings and locations agree across the stages. glslang chooses them for each alone.
    pub matches_numbers: bool,
    /// Whether the outputs and inputs between stages that nothing reads leave the interface.
    pub demotes_varyings: bool,
}

impl Linkage {
    /// From compiles that have stopped after [`AFTER`], in any order. Those that failed are left out.
    pub fn new<'a>(compilations: impl IntoIterator<Item = Compilation<'a>>) -> Linkage {
        let checked = |Compilation { cx, program, .. }| match program {
            Program::Typed(module) if cx.diagnostics.error_count() == 0 => {
                Some(CheckedStage { stage: cx.options.stage?, cx, module })
            }
            _ => None,
        };
        let mut stages: Vec<_> = compilations.into_iter().filter_map(checked).collect();
        stages.order_by(|each| match each.stage {
            Stage::Fragment => Stage::Mesh as usize * 2 + 1,
            Stage::Compute => usize::MAX,
            stage => stage as usize * 2,
        });
        Linkage(stages.into())
    }

    /// Where two stages declare one thing differently.
    pub fn mismatches(&self) -> Vec<String> {
        mismatches::differences(&self.0)
    }

    /// The inputs that a stage reads, and the one before it does not declare.
    pub fn unfed_inputs(&self) -> Vec<String> {
        mismatches::unfed_inputs(&self.0)
    }

    /// `base` with the passes that make a GLSL stage agree with the others. Compile each stage again with it.
    pub fn pipeline(&self, base: &Pipeline, goals: Goals) -> Result<Pipeline, PipelineError> {
        if self.0.iter().any(|stage| stage.cx.options.is_hlsl()) {
            return Ok(base.clone());
        }
        let mut pipeline = base.insert_after(AFTER, share_array_sizes::pass(self.0.clone()))?;
        pipeline = pipeline.insert_after(AFTER, share_uniforms::pass(self.0.clone()))?;
        if goals.demotes_varyings {
            pipeline = pipeline.insert_after(AFTER, demote_varyings::pass(self.0.clone()))?;
        }
        if goals.matches_numbers {
            pipeline = pipeline.insert_after(match_numbers::AFTER, match_numbers::pass(self.0.clone()))?;
        }
        Ok(pipeline)
    }
}
