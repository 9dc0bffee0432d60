//! The pass manager.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::{Duration, Instant};

use nanoshade_ir::text::{self, Dump};
use nanoshade_ir::{
    Context, Forms, Includes, Level, Options, Pass, Program, Source, SourceFile, Span, Stage, ssa,
};

use crate::compilation::{dump, program_text};
use crate::pipeline::{names, unhandled};
use crate::{Compilation, Pipeline};

/// How to run the passes. Start from `Compiler::default()`, and set the fields that differ.
pub struct Compiler<'a> {
    /// The passes.
    pub pipeline: Pipeline,
    /// Finds included files. The default finds none; [`FileIncludes`](crate::FileIncludes) looks on disk.
    pub includes: &'a dyn Includes,
    /// Whether to check the IR's invariants, and each pass's promises about forms, after every pass.
    pub verifies_each: bool,
    /// Whether to run even the passes that have nothing to do. The module must come out the same.
    pub runs_idle_passes: bool,
    /// The name of the last pass to run.
    pub stop_after: Option<&'a str>,
    /// Called after each pass that the compile reaches, skipped or not.
    pub observer: Option<&'a mut dyn FnMut(Step)>,
}

/// What an observer sees after a pass.
pub struct Step<'a> {
    /// The pass.
    pub pass: &'a Pass,
    /// How long it took, unless it was skipped.
    pub time: Option<Duration>,
    /// All that the program refers to.
    pub cx: &'a Context,
    /// The program as the pass left it.
    pub program: &'a Program<'a>,
}

impl Step<'_> {
    /// The program as text: preprocessed source, an IR, or SPIR-V assembly.
    pub fn text(&self) -> String {
        program_text(self.cx, self.program)
    }

    /// Likewise. For one of the three IRs, this is a dump that can be read back.
    pub fn dump(&self) -> String {
        dump(self.cx, self.program, self.pass.name)
    }
}

struct NoIncludes;

impl Includes for NoIncludes {
    fn resolve(&self, _: &str, _: &str, _: bool) -> Result<SourceFile, String> {
        Err("the compile was given no include resolver".into())
    }
}

impl Default for Compiler<'_> {
    fn default() -> Self {
        Compiler {
            pipeline: Pipeline::default(),
            includes: &NoIncludes,
            verifies_each: false,
            runs_idle_passes: false,
            stop_after: None,
            observer: None,
        }
    }
}

impl<'a> Compiler<'a> {
    /// Compiles a shader.
    pub fn compile(&mut self, file: SourceFile, options: Options) -> Compilation<'a> {
        self.link(file, Vec::new(), options)
    }

    /// Compiles several GLSL files into one stage.
    pub fn link(&mut self, file: SourceFile, linked: Vec<SourceFile>, options: Options) -> Compilation<'a> {
        let cx = Context::new(options, &nanoshade_frontends::PREDEFINED);
        let mut compilation =
            Compilation::new(cx, Program::Source(Source { file, linked, includes: self.includes }));
        self.run(&mut compilation, 0, true);
        compilation
    }

    /// The stage that a compile would have, since `#pragma shader_stage` may give it.
    pub fn stage_of(&self, file: &SourceFile, options: &Options) -> Option<Stage> {
        let pipeline = self.pipeline.up_to(Level::Tokens);
        let mut preprocessor = Compiler { pipeline, includes: self.includes, ..Compiler::default() };
        preprocessor.compile(file.clone(), options.clone()).cx.options.stage
    }

    /// Goes on from the pass after the one that a dump records, or from the start if it records none.
    pub fn resume(&mut self, Dump { after, cx, program }: Dump) -> Compilation<'a> {
        let mut compilation = Compilation::new(cx, program);
        let start = match self.pipeline.position(&after) {
            Ok(index) => Ok(index + 1),
            // Passes that were picked by hand start with the first that takes the dump's IR.
            Err(_) if after.is_empty() || !self.pipeline.is_checked => {
                let takes_it = |pass: &Pass| pass.run.levels().0 == compilation.program.level();
                Ok(self.pipeline.passes().iter().position(takes_it).unwrap_or(0))
            }
            Err(error) => Err(error),
        };
        match (start, compilation.program.verify(&compilation.cx)) {
            (Err(error), _) => _ = compilation.cx.error(Span::NONE, error.to_string()),
            (_, Err(violation)) => _ = compilation.cx.error(violation.span, violation.message),
            (Ok(start), Ok(forms)) => {
                if forms.contains(Forms::Error) {
                    compilation.cx.error(Span::NONE, "this dump is of a shader with errors");
                }
                self.run(&mut compilation, start, false);
            }
        }
        compilation
    }

    /// Likewise from a dump's text. What is wrong with that is an error at its own line and column.
    pub fn resume_file(&mut self, file: &SourceFile) -> text::Result<Compilation<'a>> {
        let mut dump = crate::parse_dump(&file.text)?;
        if dump.program.verify(&dump.cx).is_err() {
            dump = text::parse_in_place(file, &nanoshade_frontends::PREDEFINED)?;
        }
        Ok(self.resume(dump))
    }

    /// Takes SSA that was built by hand through the passes that follow lowering.
    ///
    /// ```
    /// use nanoshade::ir::spv::ExecutionMode;
    /// use nanoshade::ir::ssa::{Module, Terminator};
    /// use nanoshade::ir::{Annotations, Context, EntryPoint, Operand, Span, Stage, Type};
    ///
    /// let (mut cx, mut module) = (Context::default(), Module::default());
    /// let name = cx.symbols.intern("main");
    /// let function = module.add_function(&cx, name, Type::VOID, Span::NONE);
    /// module.edit(&mut cx, function, |b| b.terminate(Terminator::Return { value: None }));
    /// let mut modes = Annotations::default();
    /// modes.set(ExecutionMode::LocalSize, &[Operand::Number(1); 3]);
    /// module.entry_points.push(EntryPoint { name, stage: Stage::Compute, function, modes });
    ///
    /// let compilation = nanoshade::Compiler::default().compile_ssa(cx, module);
    /// assert_eq!(compilation.to_rspirv().unwrap().functions.len(), 1);
    /// ```
    pub fn compile_ssa(&mut self, cx: Context, module: ssa::Module) -> Compilation<'a> {
        self.resume(Dump { after: String::new(), cx, program: Program::Ssa(module) })
    }

    /// `is_from_source` says that the program has only the forms that the pipeline's order allows for.
    fn run(
        &mut self,
        Compilation { cx, program, last_pass, reflection }: &mut Compilation,
        start: usize,
        is_from_source: bool,
    ) {
        let mut verified = if self.verifies_each { program.verify(cx).ok() } else { None };
        let mut possible = program.possible_forms(cx);
        for pass in &self.pipeline.passes()[start..] {
            let (takes, gives) = pass.run.levels();
            let has_errors = cx.diagnostics.error_count() > 0;
            if cx.diagnostics.is_fatal() || (has_errors && gives > Level::Typed) {
                return;
            }
            if takes != program.level() {
                cx.error(Span::NONE, format!("`{}` takes {takes:?}, not {:?}", pass.name, program.level()));
                return;
            }
            let is_idle = !pass.triggers.is_empty() && !pass.triggers.intersects(possible);
            let is_skipped = (is_idle && takes == gives && !self.runs_idle_passes)
                || !(pass.is_enabled)(&cx.options)
                || (has_errors && takes == Level::Typed && !only_checks(pass, possible));

            if !(is_skipped || (is_from_source && self.pipeline.is_checked))
                && pass.needs_absent.intersects(possible)
                && let Ok(forms) = program.verify(cx)
                && pass.needs_absent.intersects(forms)
            {
                cx.error(Span::NONE, unhandled(pass, pass.needs_absent & forms));
                return;
            }

            let mut time = None;
            if !is_skipped {
                if let (Level::Spirv, Program::Ssa(module), true) = (gives, &*program, cx.options.reflects) {
                    guarded(pass, cx, |cx| *reflection = Some(crate::reflection::reflect(cx, module)));
                }
                let started = self.observer.is_some().then(Instant::now);
                guarded(pass, cx, |cx| pass.run.apply(cx, program));
                time = started.map(|started| started.elapsed());
                if let Some(before) = verified.as_mut().filter(|_| cx.diagnostics.error_count() == 0) {
                    guarded(pass, cx, |cx| match verify(pass, cx, program, *before) {
                        Ok(forms) => *before = forms,
                        Err((span, fault)) => report_fault(pass, cx, span, &fault),
                    });
                }
                program.forget_forms(pass.removes - pass.introduces);
                // The tests hold the standard passes to their promises, which spares a look at the interface.
                let adds_nothing =
                    takes == gives && pass.introduces.is_empty() && self.pipeline.is_standard();
                possible = match adds_nothing && cx.diagnostics.error_count() == 0 {
                    true => possible - pass.removes,
                    false => program.possible_forms(cx),
                };
            }
            // What a faulty pass has left may not even print.
            if let Some(observer) =
                self.observer.as_mut().filter(|_| !(cx.diagnostics.is_fatal() && gives >= Level::Typed))
            {
                observer(Step { pass, time, cx, program });
            }
            *last_pass = pass.name;
            if self.stop_after == Some(pass.name) {
                return;
            }
        }
    }
}

/// Whether a pass can still say something useful about a typed tree with errors.
fn only_checks(pass: &Pass, possible: Forms) -> bool {
    pass.removes.union(pass.introduces).is_empty() && !pass.needs_absent.intersects(possible | Forms::Error)
}

/// Holds a pass to its promises, and returns the forms that it has left.
fn verify(pass: &Pass, cx: &Context, program: &Program, before: Forms) -> Result<Forms, (Span, String)> {
    let after = program.verify(cx).map_err(|violation| (violation.span, violation.message))?;
    let untracked =
        if program.level() == Level::Hir { Forms::empty() } else { after - program.possible_forms(cx) };
    let broken_promises = [
        (before & pass.needs_absent, "was given what it cannot handle"),
        ((after & pass.removes) - pass.introduces, "left what it promises to remove"),
        (after - before - pass.introduces, "introduced what it does not declare"),
        (untracked, "left what the module does not know that it may contain"),
    ];
    match broken_promises.into_iter().find(|(forms, _)| !forms.is_empty()) {
        Some((forms, complaint)) => Err((Span::NONE, format!("it {complaint}: {}", names(forms)))),
        None => Ok(after),
    }
}

/// Turns a panic into an error that names the pass.
fn guarded(pass: &Pass, cx: &mut Context, work: impl FnOnce(&mut Context)) {
    if let Err(panic) = catch_unwind(AssertUnwindSafe(|| work(cx))) {
        report_fault(pass, cx, Span::NONE, panic_text(&*panic));
    }
}

fn panic_text(panic: &dyn Any) -> &str {
    let formatted = panic.downcast_ref::<String>().map(String::as_str);
    formatted.or_else(|| panic.downcast_ref::<&str>().copied()).unwrap_or("it panicked")
}

fn report_fault(pass: &Pass, cx: &mut Context, span: Span, fault: &str) {
    cx.diagnostics.give_up(span, format!("internal error in the pass `{}`: {fault}", pass.name));
}
