//! Inputs that are the stages of one pipeline.

use nanoshade_ir::{Context, Program, Span};

use super::command::{Command, Product};
use super::{Personality, Result};
use crate::link::{self, Goals, Linkage};
use crate::{Compilation, Compiler, Pipeline};

/// What the flags ask of a link.
#[derive(Default)]
pub struct Linking {
    pub goals: Goals,
    /// Whether each input that a stage reads must be an output of the one before.
    pub validates_inputs: bool,
}

/// The passes to compile each of the `stages` with, and an empty compile whose errors say where they disagree.
pub fn link(
    command: &Command,
    personality: &Personality,
    stages: &[Vec<&str>],
) -> Result<(Pipeline, Option<Compilation<'static>>)> {
    if !command.links_inputs || stages.len() == 1 || command.product == Product::Preprocessed {
        return Ok((command.pipeline.clone(), None));
    }
    let includes = command.includes();
    let check = |files: &Vec<&str>| {
        let compiler = Compiler { includes: &includes, stop_after: Some(link::AFTER), ..Compiler::default() };
        command.compile_with(personality, compiler, files, |_| {})
    };
    let compilations = stages.iter().map(check).collect::<Result<Vec<_>>>()?;
    // Each stage reports its own errors when it is compiled again.
    if !compilations.iter().all(Compilation::succeeded) {
        return Ok((command.pipeline.clone(), None));
    }
    let linkage = Linkage::new(compilations);
    let mut mismatches = linkage.mismatches();
    if command.linking.validates_inputs {
        mismatches.extend(linkage.unfed_inputs());
    }
    if mismatches.is_empty() {
        let pipeline = linkage.pipeline(&command.pipeline, command.linking.goals);
        return Ok((pipeline.map_err(|fault| fault.to_string())?, None));
    }
    let mut cx = Context::default();
    mismatches.into_iter().for_each(|mismatch| _ = cx.error(Span::NONE, mismatch));
    Ok((command.pipeline.clone(), Some(Compilation::new(cx, Program::Spirv(Vec::new())))))
}
