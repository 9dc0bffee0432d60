//! Inputs that are the stages of one pipeline.

use nanoshade_ir::{Context, Program, Span};

use super::command::{Command, Product, read};
use super::{Personality, Result};
use crate::link::{self, Goals, Linkage};
use crate::{Compilation, Compiler, FileIncludes, Pipeline};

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
    let includes = FileIncludes::new(command.include_folders.clone()).beside_all_includers();
    let check = |files: &Vec<&str>| {
        let (file, linked) =
            (read(files[0])?, files[1..].iter().map(|name| read(name)).collect::<Result<_>>()?);
        let mut compiler =
            Compiler { includes: &includes, stop_after: Some(link::AFTER), ..Compiler::default() };
        Ok(compiler.link(file, linked, (personality.options_for)(command, files[0])?))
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
    Ok((
        command.pipeline.clone(),
        Some(Compilation { cx, program: Program::Spirv(Vec::new()), last_pass: "" }),
    ))
}
