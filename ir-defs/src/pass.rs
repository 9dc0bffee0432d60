//! The [`Pass`] type.

use std::fmt;
use std::sync::Arc;

use crate::token::Tokens;
use crate::{Context, Forms, Level, Options, Program, Source, hir, ssa, typed};

/// One step of the pipeline.
///
/// ```
/// use nanoshade_ir::{Context, Forms, Pass, Run, typed};
///
/// const PASS: Pass = Pass::new("count-globals", "Warns of a shader with many globals.", Run::Typed(run))
///     .needs_absent(Forms::LooseUniform);
///
/// fn run(cx: &mut Context, module: &mut typed::Module) {
///     if let Some(&global) = module.globals.get(100) {
///         cx.warning("many-globals", module[global].span, "more than 100 globals");
///     }
/// }
/// # assert_eq!(PASS.name, "count-globals");
/// ```
#[derive(Clone)]
pub struct Pass {
    /// Its name on the command line.
    pub name: &'static str,
    /// One sentence on what it does.
    pub summary: &'static str,
    /// The forms that it cannot handle. An earlier pass must remove them.
    pub needs_absent: Forms,
    /// The forms that are gone once it has run.
    pub removes: Forms,
    /// The forms that it may create.
    pub introduces: Forms,
    /// It has nothing to do unless one of these forms is present. If there are none, it always runs.
    pub triggers: Forms,
    /// Whether it may change what the shader computes, or which input or output is which.
    pub changes_meaning: bool,
    /// Whether it runs under some options.
    pub is_enabled: fn(&Options) -> bool,
    /// The work itself.
    pub run: Run,
}

/// The work of a [`Pass`].
#[derive(Clone)]
pub enum Run {
    /// Edits the untyped tree.
    Hir(fn(&mut Context, &mut hir::Module)),
    /// Edits the typed tree.
    Typed(fn(&mut Context, &mut typed::Module)),
    /// Edits SSA.
    Ssa(fn(&mut Context, &mut ssa::Module)),
    /// Takes source text to tokens.
    Preprocess(fn(&mut Context, Source) -> Tokens),
    /// Takes tokens to the untyped tree.
    Parse(fn(&mut Context, Tokens) -> hir::Module),
    /// Takes the untyped tree to the typed one.
    Check(fn(&mut Context, hir::Module) -> typed::Module),
    /// Takes the typed tree to SSA.
    Lower(fn(&mut Context, typed::Module) -> ssa::Module),
    /// Takes SSA to SPIR-V.
    Emit(fn(&mut Context, ssa::Module) -> Vec<u32>),
    /// Edits a program of this level, with state of its own. [`Run::ssa`] and its like make one.
    Closure(Level, Arc<Edit>),
}

type Edit = dyn Fn(&mut Context, &mut Program) + Send + Sync;

macro_rules! closures {
    ($($ir:ident $level:ident,)*) => {$(
        #[doc = concat!("Like [`Run::", stringify!($level), "`], for a closure that captures something.")]
        pub fn $ir(edit: impl Fn(&mut Context, &mut $ir::Module) + Send + Sync + 'static) -> Run {
            Run::Closure(Level::$level, Arc::new(move |cx, program| {
                if let Program::$level(module) = program {
                    edit(cx, module);
                }
            }))
        }
    )*};
}

impl Run {
    closures! {
        hir Hir,
        typed Typed,
        ssa Ssa,
    }

    /// The kinds of program that it takes and gives.
    pub const fn levels(&self) -> (Level, Level) {
        match self {
            Run::Preprocess(_) => (Level::Source, Level::Tokens),
            Run::Parse(_) => (Level::Tokens, Level::Hir),
            Run::Hir(_) => (Level::Hir, Level::Hir),
            Run::Check(_) => (Level::Hir, Level::Typed),
            Run::Typed(_) => (Level::Typed, Level::Typed),
            Run::Lower(_) => (Level::Typed, Level::Ssa),
            Run::Ssa(_) => (Level::Ssa, Level::Ssa),
            Run::Emit(_) => (Level::Ssa, Level::Spirv),
            Run::Closure(level, _) => (*level, *level),
        }
    }

    /// Does the work.
    ///
    /// # Panics
    /// If `program` is not of the kind that it takes.
    pub fn apply(&self, cx: &mut Context, program: &mut Program) {
        match (self, &mut *program) {
            (Run::Hir(run), Program::Hir(module)) => run(cx, module),
            (Run::Typed(run), Program::Typed(module)) => run(cx, module),
            (Run::Ssa(run), Program::Ssa(module)) => run(cx, module),
            (Run::Closure(_, run), program) => run(cx, program),
            _ => {
                *program = match (self, std::mem::replace(program, Program::Spirv(Vec::new()))) {
                    (Run::Preprocess(run), Program::Source(source)) => Program::Tokens(run(cx, source)),
                    (Run::Parse(run), Program::Tokens(tokens)) => Program::Hir(run(cx, tokens)),
                    (Run::Check(run), Program::Hir(module)) => Program::Typed(run(cx, module)),
                    (Run::Lower(run), Program::Typed(module)) => Program::Ssa(run(cx, module)),
                    (Run::Emit(run), Program::Ssa(module)) => Program::Spirv(run(cx, module)),
                    (_, other) => panic!("a pass for {:?} was given {:?}", self.levels().0, other.level()),
                }
            }
        }
    }
}

impl Pass {
    /// A pass that always runs, and makes no promises about forms.
    pub const fn new(name: &'static str, summary: &'static str, run: Run) -> Pass {
        let none = Forms::empty();
        Pass {
            name,
            summary,
            needs_absent: none,
            removes: none,
            introduces: none,
            triggers: none,
            changes_meaning: false,
            is_enabled: |_| true,
            run,
        }
    }

    /// Adds to the forms that it cannot handle.
    pub const fn needs_absent(mut self, forms: Forms) -> Pass {
        self.needs_absent = self.needs_absent.union(forms);
        self
    }

    /// Adds to the forms that it removes, and so to those that trigger it.
    pub const fn removes(mut self, forms: Forms) -> Pass {
        self.removes = self.removes.union(forms);
        self.triggered_by(forms)
    }

    /// Adds to the forms that it may create.
    pub const fn introduces(mut self, forms: Forms) -> Pass {
        self.introduces = self.introduces.union(forms);
        self
    }

    /// Adds to the forms that give it work, without promising to remove them.
    pub const fn triggered_by(mut self, forms: Forms) -> Pass {
        self.triggers = self.triggers.union(forms);
        self
    }

    /// Makes it run whichever forms are present. Call this last.
    pub const fn always(mut self) -> Pass {
        self.triggers = Forms::empty();
        self
    }

    /// Says that it changes results or renames the interface on purpose, so that `--check-each` starts afresh after it.
    pub const fn changes_meaning(mut self) -> Pass {
        self.changes_meaning = true;
        self
    }

    /// Makes it run only under the options that `is_enabled` accepts.
    pub const fn only_if(mut self, is_enabled: fn(&Options) -> bool) -> Pass {
        self.is_enabled = is_enabled;
        self
    }
}

impl fmt::Debug for Pass {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.name)
    }
}
