//! What a command line asks for, and doing it.

use std::cell::RefCell;
use std::io::Read;
use std::num::NonZero;
use std::path::PathBuf;

use nanoshade_ir::options::{Language, Rebinding, Shift, Version};
use nanoshade_ir::{Context, Level, Program};

use super::batch::Batch;
use super::debugging::Debugging;
use super::delivery::{Delivery, Output};
use super::depfile::{self, Depfile};
use super::encoding::Encoding;
use super::messages::{Messages, error_count};
use super::query::Query;
use super::run::{self, Dispatch};
use super::stages::{self, Linking};
use super::{Personality, Result, dxc, glslc, output};
use crate::{
    Compilation, Compiler, FileIncludes, Options, Pipeline, SourceFile, Stage, Step, Style, conventions,
};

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
    /// Shifts of bindings, each for one stage or for all.
    pub stage_shifts: Vec<(Option<Stage>, Shift)>,
    /// Likewise, the descriptor set of the resources that name none.
    pub stage_sets: Vec<(Option<Stage>, u32)>,
    /// Likewise, the places of single resources.
    pub stage_bindings: Vec<(Option<Stage>, Rebinding)>,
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
        let (pipeline, mismatches) = stages::link(self, personality, &stages)?;
        // The aids time passes, and write one page for all inputs.
        let threads = if stages.len() == 1 || self.debugging.is_wanted() { 1 } else { self.cores() };
        let batch = Batch { threads, shows_progress: self.shows_progress };
        Delivery { batch, makes_folders: self.out_dir.is_some() }.run(
            &stages,
            |files| self.make(personality, &pipeline, files),
            || mismatches.is_none_or(|it| self.report(personality, stages[0][0], &it)),
        )
    }

    /// How many threads to use when there is work for several.
    pub fn cores(&self) -> usize {
        self.jobs.or_else(|| std::thread::available_parallelism().ok()).map_or(1, NonZero::get)
    }

    pub(super) fn includes(&self) -> FileIncludes {
        let includes = FileIncludes::new(self.include_folders.clone());
        if self.includes_only_beside_includer { includes } else { includes.beside_all_includers() }
    }

    /// Compiles the files of one stage, and returns what to write unless that fails.
    fn make(
        &self,
        personality: &Personality,
        pipeline: &Pipeline,
        files: &[&str],
    ) -> Result<Option<Vec<Output>>> {
        let input = files[0];
        let includes = self.includes();
        let watcher = self.debugging.watcher(pipeline).map(RefCell::new);
        let mut observer = watcher.as_ref().map(|it| |step: Step| it.borrow_mut().observe(&step));
        let compilation =
            self.compile(personality, pipeline, files, &includes, observer.as_mut().map(|it| it as _))?;
        let is_sound = watcher.as_ref().map_or(Ok(true), |it| it.borrow().finish(input, &compilation))?;
        if !(self.report(personality, input, &compilation) && is_sound) {
            return Ok(None);
        }
        let mut outputs = Vec::new();
        if let Some(path) = self.reflection.clone() {
            let reflection = compilation.reflection.as_ref().ok_or("--reflect needs a module to be made")?;
            outputs.push(Output::new(path, reflection.to_json().into()));
        }
        let Some(bytes) = self.product_of(&compilation)? else { return Ok(Some(outputs)) };
        if let Some(words) = compilation.words() {
            if let Some(style) = self.listing {
                output::to_stdout(&crate::disassemble(words, style).map_err(|fault| fault.to_string())?);
            }
            for (path, encoding) in &self.copies {
                outputs.push(Output::new(path.clone(), encoding.encode(words)?));
            }
        }
        let path = self.output.clone().unwrap_or_else(|| match self.product {
            Product::Preprocessed if self.out_dir.is_none() => "-".into(),
            _ => (personality.default_output)(self, input, &compilation.cx.options),
        });
        outputs.extend(self.rule(&path, files, &includes));
        if self.product != Product::Dependencies {
            outputs.push(Output::new(path, bytes));
        }
        Ok(Some(outputs))
    }

    /// The rule for the output at `path`, if that is wanted.
    fn rule(&self, path: &str, inputs: &[&str], includes: &FileIncludes) -> Option<Output> {
        let beside = || format!("{}.d", if path == "-" { inputs[0] } else { path });
        let depfile = match (self.product, self.depfile.path.clone()) {
            (Product::Dependencies, depfile) => depfile.unwrap_or("-".into()),
            (_, depfile) if self.depfile.is_wanted => depfile.unwrap_or_else(beside),
            _ => return None,
        };
        let (included, limits) = (includes.files_read(), self.limits_files.iter().map(String::as_str));
        let sources = inputs.iter().copied().chain(included.iter().map(|name| &**name)).chain(limits);
        let rule = depfile::rule(self.depfile.target.as_deref().unwrap_or(path), sources);
        Some(Output::rule(depfile, rule))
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

    fn compile<'a>(
        &'a self,
        personality: &Personality,
        pipeline: &Pipeline,
        files: &[&str],
        includes: &'a FileIncludes,
        observer: Option<&'a mut dyn FnMut(Step)>,
    ) -> Result<Compilation<'a>> {
        let debugging = &self.debugging;
        let compiler = Compiler {
            pipeline: match self.product {
                Product::Nothing => pipeline.up_to(Level::Typed),
                Product::Preprocessed | Product::Dependencies => pipeline.up_to(Level::Tokens),
                Product::Buffers => pipeline.up_to(Level::Ssa),
                Product::Assembly | Product::Module => pipeline.clone(),
            },
            includes,
            verifies_each: debugging.verifies_each(),
            runs_idle_passes: debugging.runs_idle_passes,
            stop_after: debugging.stop_after,
            observer,
        };
        if self.echoes_inputs && self.product != Product::Preprocessed && !files[0].ends_with(".ir") {
            files.iter().for_each(|name| output::to_stdout(&format!("{name}\n")));
        }
        self.compile_with(personality, compiler, files, |_| {})
    }

    /// Compiles the files of one stage with the options that the flags give them, once `adjust` has seen those.
    pub(super) fn compile_with<'a>(
        &self,
        personality: &Personality,
        mut compiler: Compiler<'a>,
        files: &[&str],
        adjust: fn(&mut Options),
    ) -> Result<Compilation<'a>> {
        let (input, file) = (files[0], read(files[0])?);
        if input.ends_with(".ir") {
            return compiler.resume_file(&file).map_err(|error| format!("{input}:{error}"));
        }
        let mut options = (personality.options_for)(self, input)?;
        options.spirv = self.spirv.unwrap_or(options.spirv);
        if input.ends_with(".spvasm") {
            return Ok(assemble(file, options));
        }
        options.is_only_preprocessed = matches!(self.product, Product::Preprocessed);
        for name in &self.limits_files {
            let limits =
                conventions::limits(&read(name)?.text).map_err(|fault| format!("{name}: {fault}"))?;
            options.limits.extend(limits);
        }
        self.add_bindings(&mut options, |options| compiler.stage_of(&file, options));
        adjust(&mut options);
        Ok(compiler.link(file, files[1..].iter().map(|name| read(name)).collect::<Result<_>>()?, options))
    }

    /// Adds what the flags say about the bindings of this stage. That costs a look at the source only if it must.
    fn add_bindings(&self, options: &mut Options, stage_of: impl Fn(&Options) -> Option<Stage>) {
        let stages = self.stage_shifts.iter().map(|it| it.0).chain(self.stage_sets.iter().map(|it| it.0));
        let is_of_one_stage = stages.chain(self.stage_bindings.iter().map(|it| it.0)).any(|it| it.is_some());
        let stage =
            if is_of_one_stage && !options.is_stage_forced { stage_of(options) } else { options.stage };
        let applies = |meant: Option<Stage>| meant.is_none() || meant == stage;
        options.shifts.extend(self.stage_shifts.iter().filter(|it| applies(it.0)).map(|it| it.1));
        options
            .hlsl
            .bindings
            .extend(self.stage_bindings.iter().filter(|it| applies(it.0)).map(|it| it.1.clone()));
        let set = self.stage_sets.iter().rfind(|it| applies(it.0));
        options.hlsl.default_set = set.map_or(options.hlsl.default_set, |it| it.1);
    }

    /// Prints the messages, and returns whether none was an error.
    fn report(&self, personality: &Personality, input: &str, compilation: &Compilation) -> bool {
        let messages = self.messages.of(compilation);
        if !(messages.is_empty() || self.messages.is_silent) {
            output::to_stderr(&(personality.report)(self, compilation, &messages, input));
        }
        error_count(&messages) == 0
    }

    fn product_of(&self, compilation: &Compilation) -> Result<Option<Vec<u8>>> {
        Ok(match (self.product, compilation.words()) {
            (Product::Nothing, _) => None,
            (Product::Dependencies, _) => Some(Vec::new()),
            (Product::Buffers, _) => Some(run::run(compilation, &self.dispatch)?.into()),
            (Product::Preprocessed, _) | (Product::Assembly, Some(_)) => Some(compilation.text().into()),
            (Product::Module, Some(words)) => Some(self.encoding.encode(words)?),
            // The pipeline was cut short.
            (_, None) => self.output.as_ref().map(|_| compilation.dump().into()),
        })
    }
}

fn assemble(file: SourceFile, options: Options) -> Compilation<'static> {
    let assembled = crate::assemble(&file.text, options.spirv);
    let mut cx = Context::new(options, &nanoshade_frontends::PREDEFINED);
    let words = assembled.unwrap_or_else(|fault| {
        let span = cx.sources.add_point(file.name, fault.line as u32, 1);
        cx.error(span, fault.message);
        Vec::new()
    });
    Compilation::new(cx, Program::Spirv(words))
}

pub fn read(input: &str) -> Result<SourceFile> {
    let name = if input == "-" { "<stdin>" } else { input };
    Ok(SourceFile { name: name.into(), text: crate::decode(&read_bytes(input)?) })
}

/// The contents of a file, or of stdin for `-`.
pub fn read_bytes(input: &str) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let read = if input == "-" {
        std::io::stdin().read_to_end(&mut bytes).map(|_| bytes)
    } else {
        std::fs::read(input)
    };
    read.map_err(|error| format!("cannot read {input}: {error}"))
}
