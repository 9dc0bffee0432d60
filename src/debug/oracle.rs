//! Finds the pass that changes what a shader computes.

use std::fmt;

use nanoshade_interpreter::{self as interpreter, Outcome, Reason, Setup, Stop};
use nanoshade_ir::{Context, Level, Variable};

use crate::Step;

/// How many times as many steps a shader may take after a pass before it counts as never finishing.
const SLOWDOWN: u64 = 20;

/// A longer input is cut short in a report.
const LONGEST_INPUT: usize = 200;

/// Interprets the program after each pass from the typed tree on, and compares each result with the one before.
///
/// ```
/// use nanoshade::debug::{Oracle, Verdict};
/// use nanoshade::{Compiler, Options, SourceFile, Stage, Step};
///
/// let text = "#version 450\nlayout(binding = 0) buffer B { int n; };\nvoid main() { n += 2; }";
/// let options = Options { stage: Some(Stage::Compute), ..Options::default() };
/// let mut oracle = Oracle::default();
/// Compiler { observer: Some(&mut |step: Step| oracle.observe(&step)), ..Compiler::default() }
///     .compile(SourceFile { name: "a.comp".into(), text: text.into() }, options);
/// assert!(matches!(oracle.verdict(), Verdict::Same));
/// ```
pub struct Oracle {
    /// The inputs, each with what the program last did on it.
    trials: Vec<(Setup<'static>, Option<Result<Outcome, Stop>>)>,
    /// The program's last text, unless diffs are not wanted.
    text: Option<String>,
    /// Why some pass could not be checked.
    doubt: Option<String>,
    may_write: bool,
    miscompile: Option<Miscompile>,
}

/// What an [`Oracle`] has found.
#[derive(Debug)]
pub enum Verdict<'a> {
    /// Each pass kept every defined output, and for each pass there was one on some input.
    Same,
    /// A pass changed one.
    Differs(&'a Miscompile),
    /// No difference was seen, but some pass could not be checked, for this reason.
    Inconclusive(&'a str),
    /// The shader finishes on every input, and writes nothing.
    NoOutput,
}

/// The first pass that changed what the shader computes.
#[derive(Clone, Debug)]
pub struct Miscompile {
    /// Its name.
    pub pass: &'static str,
    /// The output with both of its values, or why the shader no longer finishes.
    pub difference: String,
    /// The seed of the inputs.
    pub seed: u64,
    /// The inputs that the shader read, each as `name = value`.
    pub inputs: Vec<String>,
    /// What the pass did to the program.
    pub diff: String,
}

impl Default for Oracle {
    fn default() -> Oracle {
        Oracle::new((0..6).map(|seed| Setup { seed, is_robust: seed >= 4, ..Setup::default() }))
    }
}

impl Oracle {
    /// One that tries these inputs. The default tries four seeds, and two more as a [robust](Setup::is_robust) device,
    /// where agreement counts and a difference does not.
    pub fn new(setups: impl IntoIterator<Item = Setup<'static>>) -> Oracle {
        let trials = setups.into_iter().map(|setup| (setup, None)).collect();
        Oracle { trials, text: Some(String::new()), doubt: None, may_write: false, miscompile: None }
    }

    /// Makes it quicker on small shaders, and its reports lack the diff.
    pub fn without_diffs(self) -> Oracle {
        Oracle { text: None, ..self }
    }

    /// Checks one pass.
    pub fn observe(&mut self, step: &Step) {
        let is_runnable = matches!(step.program.level(), Level::Typed | Level::Ssa);
        if !is_runnable || step.time.is_none() || self.miscompile.is_some() {
            return;
        }
        let earlier_text = self.text.as_mut().map(|text| std::mem::replace(text, step.text()));
        if earlier_text.is_some() && earlier_text == self.text {
            return;
        }
        let (mut is_first, mut is_checked, mut doubt) = (false, false, None);
        for (setup, last) in &mut self.trials {
            last.take_if(|_| step.pass.changes_meaning);
            let steps = match last {
                Some(Ok(before)) => before.steps * SLOWDOWN + setup.steps,
                Some(Err(Stop { reason: Reason::OutOfSteps, .. })) => 0,
                _ => setup.steps,
            };
            let after = interpreter::run(step.cx, step.program, Setup { steps, ..*setup });
            self.may_write |= after.as_ref().map_or(true, Outcome::writes_anything);
            match &*last {
                None => is_first = true,
                Some(Err(stop)) => doubt = doubt.or(Some(*stop)),
                Some(Ok(before)) if setup.is_robust => {
                    is_checked |= before.is_conclusive()
                        && after.is_ok()
                        && difference(step.cx, before, &after).is_none();
                }
                Some(Ok(before)) if let Some(difference) = difference(step.cx, before, &after) => {
                    let diff = earlier_text.zip(self.text.as_ref()).map(|(old, new)| super::diff(&old, new));
                    let (pass, inputs) = (step.pass.name, inputs(step.cx, before));
                    let diff = diff.unwrap_or_default();
                    self.miscompile = Some(Miscompile { pass, difference, seed: setup.seed, inputs, diff });
                    return;
                }
                Some(Ok(before)) => is_checked |= before.is_conclusive() && after.is_ok(),
            }
            // A shader that ran out of steps is not tried again, and the first place is the one to report.
            if steps > 0 {
                *last = Some(after);
            }
        }
        if !(is_first || is_checked) && self.doubt.is_none() {
            let reason =
                doubt.map_or("all that it writes is undefined".into(), |stop| stop.describe(step.cx));
            self.doubt = Some(format!("before `{}`, {reason}", step.pass.name));
        }
    }

    /// What it has found so far.
    pub fn verdict(&self) -> Verdict<'_> {
        match (&self.miscompile, &self.doubt) {
            (Some(miscompile), _) => Verdict::Differs(miscompile),
            _ if self.trials.iter().all(|(_, last)| last.is_none()) => {
                Verdict::Inconclusive("no pass gave an IR that runs")
            }
            _ if !self.may_write => Verdict::NoOutput,
            (_, Some(doubt)) => Verdict::Inconclusive(doubt),
            _ => Verdict::Same,
        }
    }
}

fn difference(cx: &Context, before: &Outcome, after: &Result<Outcome, Stop>) -> Option<String> {
    match after {
        Ok(after) => before.difference(after).map(|difference| difference.to_string()),
        Err(Stop { reason: Reason::TooLarge | Reason::NotRunnable, .. }) => None,
        Err(stop) => Some(format!("the shader finished, but now {}", stop.describe(cx))),
    }
}

fn inputs(cx: &Context, outcome: &Outcome) -> Vec<String> {
    let show = |(variable, value): &(Variable, interpreter::Value)| {
        let mut line = format!("{} = {value}", variable.host_name(cx));
        if line.len() > LONGEST_INPUT {
            line.replace_range(line.floor_char_boundary(LONGEST_INPUT).., " ...");
        }
        line
    };
    outcome.inputs.iter().map(show).collect()
}

impl fmt::Display for Verdict<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Verdict::Same => f.write_str("same"),
            Verdict::Differs(miscompile) => write!(f, "differs: {miscompile}"),
            Verdict::Inconclusive(reason) => write!(f, "inconclusive: {reason}"),
            Verdict::NoOutput => f.write_str("inconclusive: the shader writes nothing"),
        }
    }
}

impl fmt::Display for Miscompile {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Miscompile { pass, difference, seed, inputs, diff } = self;
        write!(f, "after the pass `{pass}`, {difference}\nwith the inputs of seed {seed}:")?;
        inputs.iter().try_for_each(|input| write!(f, "\n  {input}"))?;
        write!(f, "\n{}", diff.trim_end())
    }
}
