//! What a command line asks for.

use std::num::NonZero;
use std::path::PathBuf;
use std::sync::OnceLock;

use nanoshade_ir::options::{Language, Version};
use rayon_core::ThreadPool;

use super::batch::{self, Batch};
use super::debugging::Debugging;
use super::delivery::Delivery;
use super::depfile::Depfile;
use super::encoding::Encoding;
use super::glslang::query::Query;
use super::linking::{self, Linking};
use super::messages::Messages;
use super::native::run::Dispatch;
use super::{Personality, Result, dxc, glslc};
use crate::conventions::StageBindings;
use crate::{FileIncludes, Options, Pipeline, Stage, Style, conventions};

#[derive(Default)]
pub struct Command {
    pub pipeline: Pipeline,
    /// Text to print instead of compiling.
    pub answer: Option<String>,
    pub status_of_answer: u8,
    pub inputs: Vec<String>,
    /// The folders that some of them were found in.
    pub input_folders: Vec<String>,
    /// A language that overrides the one that an input's name implies.
    pub language: Option<Language>,
    /// Files in the format of glslang's `.conf`.
    pub limits_files: Vec<String>,
    pub output: Option<String>,
    pub out_dir: Option<String>,
    /// Further files that get the module, each in its own form.
    pub copies: Vec<(String, Encoding)>,
    pub product: Product,
    /// How each module is also printed to stdout.
    pub listing: Option<Style>,
    /// Where the module's interface goes, as JSON.
    pub reflection: Option<String>,
    pub lists_tree: bool,
    pub query: Query,
    pub encoding: Encoding,
    pub depfile: Depfile,
    pub options: Options,
    /// A version of SPIR-V that overrides the one that the API implies.
    pub spirv: Option<Version>,
    pub bindings: StageBindings,
    pub include_folders: Vec<PathBuf>,
    /// Whether the folders of the files further up a chain of includes go unsearched.
    pub includes_only_beside_includer: bool,
    /// Whether each input's name goes to stdout.
    pub echoes_inputs: bool,
    /// Whether a module is by default named after its input.
    pub names_outputs_after_inputs: bool,
    /// Whether the inputs make one pipeline, in which those of a stage are linked and the stages must agree.
    pub links_inputs: bool,
    /// How many inputs to compile at once, if not one for each core.
    pub jobs: Option<NonZero<usize>>,
    pub workers: OnceLock<Option<ThreadPool>>,
    pub shows_progress: bool,
    pub linking: Linking,
    pub messages: Messages,
    pub debugging: Debugging,
    pub dispatch: Dispatch,
    pub dxc: dxc::Outputs,
    pub glslc: glslc::Readings,
}

/// What to make of each input.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Product {
    /// Only messages.
    Nothing,
    Preprocessed,
    /// Only the rule of a depfile.
    Dependencies,
    Assembly,
    /// What its buffers hold once it has run.
    Buffers,
    #[default]
    Module,
}

impl Command {
    /// Returns whether every input compiled. Nothing is written unless they all did.
    pub(super) fn run(&self, personality: &Personality) -> Result<bool> {
        if self.inputs.is_empty() {
            return Err("there is no input file".into());
        }

        let stages = self.stages(personality)?;
        let (pipeline, mismatches) = linking::link(self, personality, &stages)?;
        // The aids time passes, and write one page for all inputs.
        let workers =
            if stages.len() == 1 || self.debugging.is_wanted() { None } else { self.workers(stages.len()) };
        let batch = Batch { workers, shows_progress: self.shows_progress };
        Delivery { batch, makes_folders: self.out_dir.is_some() }.run(
            &stages,
            |files| self.make(personality, &pipeline, files),
            || mismatches.is_none_or(|it| self.report(personality, stages[0][0], &it)),
        )
    }

    /// The threads that help with work that could keep up to `most` busy. The first call starts them.
    pub fn workers(&self, most: usize) -> Option<&ThreadPool> {
        let cores =
            || self.jobs.or_else(|| std::thread::available_parallelism().ok()).map_or(1, NonZero::get);
        self.workers.get_or_init(|| batch::start_workers(cores().min(most).saturating_sub(1))).as_ref()
    }

    pub(super) fn includes(&self) -> FileIncludes {
        let includes = FileIncludes::new(self.include_folders.clone());
        if self.includes_only_beside_includer { includes } else { includes.beside_all_includers() }
    }

    /// The inputs, in the groups that each make one module.
    pub(super) fn stages(&self, personality: &Personality) -> Result<Vec<Vec<&str>>> {
        let mut stages = Vec::<(Option<Stage>, Vec<&str>)>::new();
        for input in &self.inputs {
            let is_linked =
                self.links_inputs && self.inputs.len() > 1 && self.product != Product::Preprocessed;
            let options = is_linked.then(|| (personality.options_for)(self, input)).transpose()?;
            let stage = options.filter(|options| !options.is_hlsl()).and_then(|options| options.stage);
            match stages.iter_mut().find(|(known, _)| stage.is_some() && *known == stage) {
                Some((_, files)) => files.push(input),
                None => stages.push((stage, vec![input])),
            }
        }
        Ok(stages.into_iter().map(|(_, files)| files).collect())
    }

    /// The flags' options, with the language and the stage that the input's name implies.
    pub fn options_by_name(&self, input: &str) -> Options {
        let mut options = self.options.clone();
        options.stage = options.stage.or_else(|| conventions::stage_of_file(input));
        options.language = self.language.or(conventions::language_of_file(input)).unwrap_or(options.language);
        options
    }
}
