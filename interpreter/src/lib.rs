//! The reference interpreter: it says what a typed tree or an SSA module computes.
//!
//! - Arithmetic is the constant folder's, so the compiler and the interpreter cannot drift apart.
//! - Whatever the shader is not [given](Setup::given) is made up from a seed, by its name and its member path.
//!   Passes keep those, so a shader sees the same inputs after every pass.
//! - What a CPU cannot model, such as sampling or tracing a ray, is a fixed function of its operands. If it has
//!   an effect, it is also an output.
//! - [`Value::Undefined`] spreads through arithmetic. Branching on it, or storing through it, ends the run.
//! - The invocations of a workgroup take turns, each running until its next barrier.
//! - Nothing recurses but on the nesting of types, and every run has a bound on its steps.

pub mod bytes;
mod effects;
mod inputs;
mod machine;
mod memory;
mod ops;
mod outcome;
mod ssa;
mod typed;
mod value;

use std::fmt;

use nanoshade_ir::{Context, Program, Span, Variable};

use self::machine::Machine;
pub use self::memory::Pointer;
pub use self::outcome::{Difference, Outcome};
pub use self::value::Value;

/// What to run a shader on.
#[derive(Clone, Copy)]
pub struct Setup<'a> {
    /// What a global holds at the start, if that is not to be made up.
    pub given: &'a dyn Fn(&Variable) -> Option<Value>,
    /// Decides the inputs that are made up. Their floats are multiples of 1/4 from -4 to 4. Their integers are
    /// small enough to be indices, except that every fourth seed also gives large ones.
    pub seed: u64,
    /// How many elements a made-up array has if its type does not say.
    pub runtime_length: u32,
    /// How many workgroups to run in each dimension.
    pub workgroups: [u32; 3],
    /// How many invocations of each to run, unless the shader has shared memory and so needs them all.
    pub invocations: u32,
    /// How many steps the whole run may take.
    pub steps: u64,
    /// Whether to act as a robust device may: what was never set, or is out of bounds, reads as zero, and a store out
    /// of bounds does nothing. A correct pass may change what such a run computes.
    pub is_robust: bool,
}

impl Default for Setup<'_> {
    fn default() -> Self {
        Setup {
            given: &|_| None,
            seed: 0,
            runtime_length: 32,
            workgroups: [1; 3],
            invocations: 2,
            steps: 1 << 20,
            is_robust: false,
        }
    }
}

/// Why a run did not finish.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reason {
    /// It took more steps than it may.
    OutOfSteps,
    /// It branched on an undefined value.
    UndefinedBranch,
    /// It stored out of bounds, or at an undefined index.
    WildStore,
    /// It got to a block that is marked as unreachable, or called a function that has no code.
    Unreachable,
    /// A variable has more scalars than the interpreter holds.
    TooLarge,
    /// The program is neither a typed tree nor SSA, or has errors.
    NotRunnable,
}

/// The end of a run that did not finish.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stop {
    /// Why.
    pub reason: Reason,
    /// Where.
    pub span: Span,
}

type Result<T = (), E = Reason> = std::result::Result<T, E>;

/// Runs each entry point of a typed tree or of an SSA module.
pub fn run(cx: &Context, program: &Program, setup: Setup) -> Result<Outcome, Stop> {
    let mut machine = Machine::new(cx, setup);
    let result = match program {
        _ if cx.diagnostics.error_count() > 0 => Err(Reason::NotRunnable),
        Program::Typed(module) => typed::run(&mut machine, module),
        Program::Ssa(module) => ssa::run(&mut machine, module),
        _ => Err(Reason::NotRunnable),
    };
    match result {
        Ok(()) => Ok(machine.finish()),
        Err(reason) => Err(Stop { reason, span: machine.span }),
    }
}

impl Stop {
    /// Its reason, with its file and line.
    pub fn describe(self, cx: &Context) -> String {
        let place = cx.sources.locate(self.span).map(|place| format!(" ({}:{})", place.file, place.line));
        format!("{}{}", self.reason, place.unwrap_or_default())
    }
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Reason::OutOfSteps => "it does not finish within its steps",
            Reason::UndefinedBranch => "it branches on an undefined value",
            Reason::WildStore => "it stores out of bounds",
            Reason::Unreachable => "it gets to code that is missing or marked as unreachable",
            Reason::TooLarge => "a variable is too large to interpret",
            Reason::NotRunnable => "there is no typed tree or SSA to run",
        })
    }
}
