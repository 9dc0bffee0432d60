//! What a command line asks for, and doing it.

use std::cell::RefCell;
use std::io::Read;
use std::path::PathBuf;

use nanoshade_ir::Level;
use nanoshade_ir::options::{Limit, Shift, Version};

use super::debugging::Debugging;
use super::depfile::{self, Depfile};
use super::encoding::Encoding;
use super::messages::{Messages, error_count};
use super::run::{self, Dispatch};
use super::{Personality, Result, output};
use crate::{Compilation, Compiler, FileIncludes, Options, Pipeline, SourceFile, Stage, Step, Style};

#[derive(Default)]
pub struct Command {
    pub pipeline: Pipeline,
    /// Text to print instead of compiling.
    pub answer: Option<String>,
    pub inputs: Vec<String>,
    /// Files in the format of glslang's `.conf`.
    pub limits_files: Vec<String>,
    pub output: Option<String>,
    pub product: Product,
    /// How each module is also printed to stdout.
    pub listing: Option<Style>,
    pub encoding: Encoding,
    pub depfile: Depfile,
    pub options: Options,
    /// A version of SPIR-V that overrides the one that the API implies.
    pub spirv: Option<Version>,
    /// Shifts of bindings, each for one stage or for all.
    pub stage_shifts: Vec<(Option<Stage>, Shift)>,
    /// Likewise, the descriptor set of the resources that name none.
    pub stage_sets: Vec<(Option<Stage>, u32)>,
    pub include_folders: Vec<PathBuf>,
    /// Whether the folders of the files further up a chain of includes go unsearched.
    pub includes_only_beside_includer: bool,
    /// Whether each input's name goes to stdout.
    pub echoes_inputs: bool,
    /// Whether a module is by default named after its input.
    pub names_outputs_after_inputs: bool,
    /// Whether the inputs make one pipeline, in which those of a stage are linked and the stages must agree.
    pub links_inputs: bool,
    pub messages: Messages,
    pub debugging: Debugging,
    pub dispatch: Dispatch,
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
        if let Some(answer) = &self.answer {
            output::to_stdout(answer);
            return Ok(true);
        }
        if self.inputs.is_empty() {
            return Err("there is no input file".into());
        }

        let (mut outputs, mut succeeded) = (Vec::<(String, Vec<u8>)>::new(), true);
        let stages = self.stages(personality)?;
        for files in &stages {
            let input = files[0];
            let mut includes = FileIncludes::new(self.include_folders.clone());
            if !self.includes_only_beside_includer {
                includes = includes.beside_all_includers();
            }
            let watcher = self.debugging.watcher(&self.pipeline).map(RefCell::new);
            let mut observer = watcher.as_ref().map(|it| |step: Step| it.borrow_mut().observe(&step));
            let compilation =
                self.compile(personality, files, &includes, observer.as_mut().map(|it| it as _))?;
            let is_sound = watcher.as_ref().map_or(Ok(true), |it| it.borrow().finish(input, &compilation))?;
            if !(self.report(personality, input, &compilation) && is_sound) {
                succeeded = false;
            } else if let Some(bytes) = self.product_of(&compilation)? {
                if let Some((words, style)) = compilation.words().zip(self.listing) {
                    output::to_stdout(&crate::disassemble(words, style).map_err(|fault| fault.to_string())?);
                }
                let path = self.output.clone().unwrap_or_else(|| match self.product {
                    Product::Preprocessed => "-".into(),
                    _ => (personality.default_output)(self, input, &compilation.cx.options),
                });
                if path != "-" && outputs.iter().any(|(earlier, _)| *earlier == path) {
                    return Err(format!("two inputs would both be written to {path}"));
                }
                self.add_rule(&path, &compilation, &mut outputs);
                if self.product != Product::Dependencies {
                    outputs.push((path, bytes));
                }
            }
        }
        if succeeded && self.links_inputs && stages.len() > 1 {
            succeeded = self.check_across(personality, &stages)?;
        }
        if succeeded {
            outputs.iter().try_for_each(|(path, bytes)| output::write(path, bytes))?;
        }
        Ok(succeeded)
    }

    /// Adds to the `outputs` the rule for the one at `path`, if that is wanted. Several may share a depfile.
    fn add_rule(&self, path: &str, compilation: &Compilation, outputs: &mut Vec<(String, Vec<u8>)>) {
        let depfile = match (self.product, self.depfile.path.clone()) {
            (Product::Dependencies, depfile) => depfile.unwrap_or("-".into()),
            (_, depfile) if self.depfile.is_wanted => depfile.unwrap_or(format!("{path}.d")),
            _ => return,
        };
        let mut sources = depfile::sources(compilation);
        sources.extend(self.limits_files.iter().cloned());
        let rule = depfile::rule(self.depfile.target.as_deref().unwrap_or(path), &sources);
        match outputs.iter_mut().find(|(known, _)| *known == depfile) {
            Some((_, rules)) => rules.extend(rule.bytes()),
            None => outputs.push((depfile, rule.into())),
        }
    }

    /// The inputs, in the groups that each make one module.
    fn stages(&self, personality: &Personality) -> Result<Vec<Vec<&str>>> {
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

    /// Reports where the stages disagree, and returns whether they do nowhere.
    fn check_across(&self, personality: &Personality, stages: &[Vec<&str>]) -> Result<bool> {
        let includes = FileIncludes::new(self.include_folders.clone()).beside_all_includers();
        let check = |files: &Vec<&str>| {
            let (file, linked) =
                (read(files[0])?, files[1..].iter().map(|name| read(name)).collect::<Result<_>>()?);
            let mut compiler = Compiler {
                includes: &includes,
                stop_after: Some("gather-loose-uniforms"),
                ..Compiler::default()
            };
            Ok(compiler.link(file, linked, (personality.options_for)(self, files[0])?))
        };
        let mut compilations = stages.iter().map(check).collect::<Result<Vec<_>>>()?;
        let mismatches = crate::link::mismatches(&compilations);
        let mut last = compilations.swap_remove(0);
        last.cx.diagnostics = Default::default();
        mismatches.into_iter().for_each(|mismatch| _ = last.cx.error(nanoshade_ir::Span::NONE, mismatch));
        Ok(self.report(personality, stages[0][0], &last))
    }

    fn compile<'a>(
        &'a self,
        personality: &Personality,
        files: &[&str],
        includes: &'a FileIncludes,
        observer: Option<&'a mut dyn FnMut(Step)>,
    ) -> Result<Compilation<'a>> {
        let (input, file) = (files[0], read(files[0])?);
        let debugging = &self.debugging;
        let mut compiler = Compiler {
            pipeline: match self.product {
                Product::Nothing => self.pipeline.up_to(Level::Typed),
                Product::Preprocessed | Product::Dependencies => self.pipeline.up_to(Level::Tokens),
                Product::Buffers => self.pipeline.up_to(Level::Ssa),
                Product::Assembly | Product::Module => self.pipeline.clone(),
            },
            includes,
            verifies_each: debugging.verifies_each(),
            runs_idle_passes: debugging.runs_idle_passes,
            stop_after: debugging.stop_after,
            observer,
        };
        if input.ends_with(".ir") {
            return compiler.resume_file(&file).map_err(|error| format!("{input}:{error}"));
        }
        let mut options = (personality.options_for)(self, input)?;
        options.spirv = self.spirv.unwrap_or(options.spirv);
        for file in &self.limits_files {
            options.limits.extend(limits(&read(file)?)?);
        }
        let shifts = self.stage_shifts.iter().filter(|(stage, _)| stage.is_none() || *stage == options.stage);
        options.shifts.extend(shifts.map(|&(_, shift)| shift));
        let set = self.stage_sets.iter().rfind(|(stage, _)| stage.is_none() || *stage == options.stage);
        options.hlsl.default_set = set.map_or(options.hlsl.default_set, |&(_, set)| set);
        if self.echoes_inputs && self.product != Product::Preprocessed {
            files.iter().for_each(|name| output::to_stdout(&format!("{name}\n")));
        }
        Ok(compiler.link(file, files[1..].iter().map(|name| read(name)).collect::<Result<_>>()?, options))
    }

    /// Prints the messages, and returns whether none was an error.
    fn report(&self, personality: &Personality, input: &str, compilation: &Compilation) -> bool {
        let messages = self.messages.of(compilation);
        if !messages.is_empty() {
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
            (Product::Module, Some(words)) => Some(self.encoding.encode(words)),
            // The pipeline was cut short.
            (_, None) => self.output.as_ref().map(|_| compilation.dump().into()),
        })
    }
}

/// The pairs of a name and a number in one of glslang's configuration files.
fn limits(file: &SourceFile) -> Result<Vec<Limit>> {
    let words: Vec<_> = file.text.split_whitespace().collect();
    let limit = |pair: &[&str]| match pair {
        &[name, value] if let Ok(value) = value.parse() => Ok(Limit { name: name.to_owned(), value }),
        _ => Err(format!("{}: `{}` needs a number after it", file.name, pair[0])),
    };
    words.chunks(2).map(limit).collect()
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
