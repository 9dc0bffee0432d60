//! The pass manager.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::{Duration, Instant};

use nanoshade_ir::text::{self, Dump};
use nanoshade_ir::{Context, Forms, Includes, Level, Options, Pass, Program, Source, SourceFile, Span};

use crate::compilation::program_text;
use crate::pipeline::names;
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
    /// The program as text. For one of the three IRs, this is a dump that can be read back.
    pub fn dump(&self) -> String {
        let (level, body) = (self.program.level(), program_text(self.cx, self.program));
        let is_ir = (Level::Hir..=Level::Ssa).contains(&level);
        if is_ir { text::header(self.cx, level, self.pass.name) + &body } else { body }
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
            Compilation { cx, program: Program::Source(Source { file, linked, includes: self.includes }) };
        self.run(&mut compilation, 0);
        compilation
    }

    /// Goes on from the pass after the one that a dump records, or from the start if it records none.
    pub fn resume(&mut self, Dump { after, cx, program }: Dump) -> Compilation<'a> {
        let mut compilation = Compilation { cx, program };
        let start =
            if after.is_empty() { Ok(0) } else { self.pipeline.position(&after).map(|index| index + 1) };
        match (start, compilation.program.verify(&compilation.cx)) {
            (Err(error), _) => _ = compilation.cx.error(Span::NONE, error.to_string()),
            (_, Err(violation)) => _ = compilation.cx.error(violation.span, violation.message),
            (Ok(start), Ok(forms)) => {
                if forms.contains(Forms::Error) {
                    compilation.cx.error(Span::NONE, "this dump is of a shader with errors");
                }
                self.run(&mut compilation, start);
            }
        }
        compilation
    }

    fn run(&mut self, Compilation { cx, program }: &mut Compilation, start: usize) {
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

            let mut time = None;
            if !is_skipped {
                let started = self.observer.is_some().then(Instant::now);
                guarded(pass, cx, |cx| pass.run.apply(cx, program));
                time = started.map(|started| started.elapsed());
                program.forget_forms(pass.removes - pass.introduces);
                possible = program.possible_forms(cx);
            }
            if let Some(observer) = &mut self.observer {
                observer(Step { pass, time, cx, program });
            }
            if let Some(before) =
                verified.as_mut().filter(|_| !is_skipped && cx.diagnostics.error_count() == 0)
            {
                guarded(pass, cx, |cx| match verify(pass, cx, program, *before, possible) {
                    Ok(forms) => *before = forms,
                    Err((span, fault)) => report_fault(pass, cx, span, &fault),
                });
            }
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
fn verify(
    pass: &Pass,
    cx: &Context,
    program: &Program,
    before: Forms,
    possible: Forms,
) -> Result<Forms, (Span, String)> {
    let after = program.verify(cx).map_err(|violation| (violation.span, violation.message))?;
    let untracked = if program.level() == Level::Hir { Forms::empty() } else { after - possible };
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
