//! The flags for those who work on passes, which every personality has.

use nanoshade_ir::Level;

use super::command::Command;
use super::flags::Flag::{self, Switch, Value};
use super::flags::set;
use super::{Result, output};
use crate::debug::{self, Explorer, Oracle, Verdict};
use crate::{Compilation, Pipeline, PipelineError, Step};

pub static FLAGS: &[Flag] = &[
    Value("--reflect", |c, path| {
        c.options.reflects = true;
        super::flags::set(&mut c.reflection, path)
    }),
    Switch("--list-passes", list_passes),
    Value("--dump-before", dump_before),
    Value("--dump-after", |c, names| known(c, names).map(|names| c.debugging.dump_after.extend(names))),
    Switch("--dump-changed", |c| c.debugging.dumps_changes = true),
    Switch("--dump-cfg", |c| c.debugging.dumps_cfg = true),
    Value("--stop-after", |c, name| {
        let position = c.pipeline.position(name).map_err(complain)?;
        set(&mut c.debugging.stop_after, c.pipeline.passes()[position].name)
    }),
    Value("--skip", |c, names| c.pipeline.skip(names.split(',')).map(|it| c.pipeline = it).map_err(complain)),
    Value("--passes", |c, names| {
        c.pipeline.select(names.split(',')).map(|it| c.pipeline = it).map_err(complain)
    }),
    Switch("--verify-each", |c| c.debugging.verifies_each = true),
    Switch("--check-each", |c| c.debugging.checks_each = true),
    Switch("--run-idle-passes", |c| c.debugging.runs_idle_passes = true),
    Switch("--time-passes", |c| c.debugging.times_passes = true),
    Value("--explore", |c, path| set(&mut c.debugging.page, path)),
];

/// What those flags ask for.
#[derive(Default, PartialEq)]
pub struct Debugging {
    dump_before: Vec<&'static str>,
    dump_after: Vec<&'static str>,
    dumps_changes: bool,
    dumps_cfg: bool,
    pub stop_after: Option<&'static str>,
    pub verifies_each: bool,
    checks_each: bool,
    pub runs_idle_passes: bool,
    times_passes: bool,
    page: Option<String>,
}

/// Does what they ask during one compile.
pub struct Watcher<'a> {
    asked: &'a Debugging,
    pipeline: &'a Pipeline,
    /// The last program, and its text.
    last_text: Option<(Level, String)>,
    last_ssa: Option<String>,
    oracle: Option<Oracle>,
    explorer: Option<Explorer>,
}

fn complain(error: PipelineError) -> String {
    error.to_string()
}

fn list_passes(command: &mut Command) {
    let lines = command.pipeline.passes().iter().map(|pass| format!("{:<31} {}\n", pass.name, pass.summary));
    command.answer = Some(lines.collect());
}

fn dump_before(command: &mut Command, names: &str) -> Result {
    if let Some(first) = names.split(',').find(|name| command.pipeline.position(name) == Ok(0)) {
        return Err(format!("`{first}` is the first pass, so it is given the input itself"));
    }
    known(command, names).map(|names| command.debugging.dump_before.extend(names))
}

fn known(command: &Command, names: &str) -> Result<Vec<&'static str>> {
    let named =
        if names == "all" { Ok(command.pipeline.clone()) } else { command.pipeline.select(names.split(',')) };
    Ok(named.map_err(complain)?.passes().iter().map(|pass| pass.name).collect())
}

impl Debugging {
    /// The interpreter relies on what the verifier checks.
    pub fn verifies_each(&self) -> bool {
        self.verifies_each || self.checks_each
    }

    pub fn is_wanted(&self) -> bool {
        *self != Debugging::default()
    }

    /// Nothing watches a plain compile.
    pub fn watcher<'a>(&'a self, pipeline: &'a Pipeline) -> Option<Watcher<'a>> {
        self.is_wanted().then(|| Watcher {
            asked: self,
            pipeline,
            last_text: None,
            last_ssa: None,
            oracle: self.checks_each.then(Oracle::default),
            explorer: self.page.is_some().then(Explorer::default),
        })
    }
}

impl Watcher<'_> {
    pub fn observe(&mut self, step: &Step) {
        let (name, level) = (step.pass.name, step.program.level());
        let next = self.pipeline.passes().iter().skip_while(|pass| pass.name != name).nth(1);
        if self.asked.dump_after.contains(&name)
            || next.is_some_and(|next| self.asked.dump_before.contains(&next.name))
        {
            output::to_stdout(&step.dump());
        }
        if self.asked.dumps_changes && step.time.is_some() {
            self.show_change(name, level, step.text());
        }
        if self.asked.dumps_cfg && level == Level::Ssa {
            self.last_ssa = Some(step.dump());
        }
        if self.asked.times_passes {
            output::to_stderr(&match step.time {
                Some(time) => format!("{name:<32}{:>10.1} µs\n", time.as_secs_f64() * 1e6),
                None => format!("{name:<32}{:>13}\n", "skipped"),
            });
        }
        self.oracle.iter_mut().for_each(|oracle| oracle.observe(step));
        self.explorer.iter_mut().for_each(|explorer| explorer.observe(step));
    }

    /// A pass that leads to another IR changes everything, so its result is shown whole.
    fn show_change(&mut self, name: &str, level: Level, text: String) {
        match self.last_text.take().filter(|(earlier, _)| *earlier == level) {
            Some((_, before)) if before == text => {}
            Some((_, before)) => output::to_stdout(&format!("=== {name}\n{}", debug::diff(&before, &text))),
            None => output::to_stdout(&format!("=== {name}\n{text}")),
        }
        self.last_text = Some((level, text));
    }

    /// Returns whether no pass was seen to miscompile.
    pub fn finish(&self, input: &str, compilation: &Compilation) -> Result<bool> {
        match &self.last_ssa {
            Some(dump) => output::to_stdout(&debug::dot(dump)),
            None if self.asked.dumps_cfg && compilation.succeeded() => {
                return Err("--dump-cfg: no pass gave SSA".into());
            }
            None => {}
        }
        if let (Some(explorer), Some(path)) = (&self.explorer, &self.asked.page) {
            output::write(path, explorer.page(compilation).as_bytes())?;
        }
        let verdict = self.oracle.as_ref().map(Oracle::verdict);
        let differs = matches!(verdict, Some(Verdict::Differs(_)));
        if let Some(verdict) = verdict.filter(|_| differs || compilation.succeeded()) {
            output::to_stderr(&format!("{input}: {verdict}\n"));
        }
        Ok(!differs)
    }
}
