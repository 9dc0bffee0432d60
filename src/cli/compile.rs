//! From the files of one stage to the outputs that the command wants of them.

use std::cell::RefCell;

use nanoshade_ir::{Context, Level, Program};

use super::command::{Command, Product};
use super::delivery::Output;
use super::depfile;
use super::input::read;
use super::messages::error_count;
use super::native::run;
use super::{Personality, Result, output};
use crate::{Compilation, Compiler, FileIncludes, Options, Pipeline, SourceFile, Step, conventions};

impl Command {
    /// Compiles the files of one stage, and returns what to write unless that fails.
    pub(super) fn make(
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
        // Only the source may say which stage this is, and a look at it has its cost.
        let is_in_doubt = self.bindings.depend_on_stage() && !options.is_stage_forced;
        let stage = if is_in_doubt { compiler.stage_of(&file, &options) } else { options.stage };
        self.bindings.add_to(&mut options, stage);
        adjust(&mut options);
        Ok(compiler.link(file, files[1..].iter().map(|name| read(name)).collect::<Result<_>>()?, options))
    }

    /// Prints the messages, and returns whether none was an error.
    pub(super) fn report(&self, personality: &Personality, input: &str, compilation: &Compilation) -> bool {
        let messages = self.messages.warnings.shown(compilation);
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
