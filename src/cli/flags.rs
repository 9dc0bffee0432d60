//! Tables of flags, and the values that several tools' flags take.
//!
//! The tools mix `-long`, `--long=value` and `-Ivalue` in ways that no argument library accepts together.

use std::ffi::OsString;
use std::iter::Peekable;

use nanoshade_ir::options::{DebugInfo, Macro};

use super::{Command, Personality, Result, VERSION, response_files};
use crate::conventions;

/// The arguments that are left.
pub type Args = Peekable<std::vec::IntoIter<String>>;

/// A flag: its names with spaces between them, and its effect.
pub enum Flag {
    /// Stands alone.
    Switch(&'static str, fn(&mut Command)),
    /// Takes the next argument, or what follows `=`. A short name may also run straight into its value.
    Value(&'static str, fn(&mut Command, &str) -> Result),
    /// Takes as many of the next arguments as it likes.
    Operands(&'static str, fn(&mut Command, &mut Args) -> Result),
}

impl Flag {
    pub fn names(&self) -> impl Iterator<Item = &'static str> + use<> {
        let (Flag::Switch(names, _) | Flag::Value(names, _) | Flag::Operands(names, _)) = *self;
        names.split(' ')
    }
}

pub fn parse(
    personality: &Personality,
    args: impl Iterator<Item = OsString>,
    command: &mut Command,
) -> Result {
    let mut args = response_files::expand(args.map(text).collect::<Result<_>>()?)?.into_iter().peekable();
    while let Some(arg) = args.next() {
        if arg == "--" {
            command.inputs.extend(&mut args);
        } else if let Some(outcome) = apply_as_spelt(personality, &arg, &mut args, command) {
            outcome.map_err(|fault| format!("{arg}: {fault}"))?;
        } else if arg.starts_with('-') && arg != "-" {
            return Err(format!("{arg}: nanoshade does not have this option"));
        } else if arg.ends_with(".conf") {
            command.limits_files.push(arg);
        } else {
            command.inputs.push(arg);
        }
    }
    Ok(())
}

/// Returns `None` if the argument is no flag in any spelling that the tool takes.
fn apply_as_spelt(tool: &Personality, arg: &str, args: &mut Args, command: &mut Command) -> Option<Result> {
    apply(tool.flags, arg, args, command).or_else(|| apply(tool.flags, &(tool.respell)(arg)?, args, command))
}

fn apply(flags: &[Flag], arg: &str, args: &mut Args, command: &mut Command) -> Option<Result> {
    if !arg.starts_with('-') {
        return None;
    }
    let is_named = |names: &str| names.contains(arg) && names.split(' ').any(|name| name == arg);
    let flags = flags.iter().chain(super::debugging::FLAGS);
    for flag in flags.clone() {
        match *flag {
            Flag::Switch(names, effect) if is_named(names) => {
                effect(command);
                return Some(Ok(()));
            }
            Flag::Value(names, effect) if is_named(names) => {
                return Some(operand(args).and_then(|value| effect(command, &value)));
            }
            Flag::Operands(names, effect) if is_named(names) => return Some(effect(command, args)),
            _ => {}
        }
    }
    for flag in flags {
        let Flag::Value(names, effect) = *flag else { continue };
        for (name, rest) in names.split(' ').filter_map(|name| Some((name, arg.strip_prefix(name)?))) {
            let is_short = name.len() <= "-Fo".len() && !name.starts_with("--");
            if let Some(value) = rest.strip_prefix('=').or(is_short.then_some(rest)) {
                return Some(effect(command, value));
            }
        }
    }
    None
}

pub fn text(arg: OsString) -> Result<String> {
    arg.into_string().map_err(|arg| format!("{} is not UTF-8", arg.display()))
}

/// The `--help` of another tool. Builds search it for the flags that they would like to pass.
pub fn usage(synopsis: &str, flags: &[Flag]) -> String {
    let line = |flag: &Flag| {
        let operands = match flag {
            Flag::Switch(..) => "",
            Flag::Value(..) => " <value>",
            Flag::Operands(..) => " <value>...",
        };
        format!("  {}{operands}\n", flag.names().collect::<Vec<_>>().join(" | "))
    };
    let (lines, version) = (flags.iter().map(line).collect::<String>(), VERSION.trim_end());
    format!("{synopsis}\n\nThis is {version}. These options mean what that tool's manual says:\n\n{lines}")
}

/// The effect of a flag that changes nothing here.
pub fn nothing(_: &mut Command) {}

pub fn version(command: &mut Command) {
    command.answer = Some(VERSION.into());
}

/// Stores a flag's value.
pub fn set<T>(field: &mut Option<T>, value: impl Into<T>) -> Result {
    *field = Some(value.into());
    Ok(())
}

pub fn operand(args: &mut Args) -> Result<String> {
    args.next().ok_or_else(|| "a value must follow".into())
}

pub fn number(text: &str) -> Result<u32> {
    text.parse().map_err(|_| format!("`{text}` is not a number"))
}

pub fn stage(command: &mut Command, name: &str) -> Result {
    command.options.is_stage_forced = true;
    set(&mut command.options.stage, conventions::stage(name)?)
}

pub fn language(command: &mut Command, name: &str) -> Result {
    set(&mut command.language, conventions::language(name)?)
}

pub fn define(command: &mut Command, definition: &str, default: &str) -> Result {
    command.options.macros.push(conventions::definition(definition, default));
    Ok(())
}

pub fn undefine(command: &mut Command, name: &str) -> Result {
    command.options.macros.push(Macro::Undefine { name: name.into() });
    Ok(())
}

pub fn include_folder(command: &mut Command, folder: &str) -> Result {
    command.include_folders.push(folder.into());
    Ok(())
}

pub fn force_version(command: &mut Command, text: &str) -> Result {
    set(&mut command.options.forced_version, conventions::glsl_version(text)?)
}

pub fn target_env(command: &mut Command, name: &str) -> Result {
    match conventions::target(name)? {
        (Some(api), spirv) => (command.options.api, command.options.spirv) = (api, spirv),
        (None, spirv) => command.spirv = Some(spirv),
    }
    Ok(())
}

pub fn relax(command: &mut Command) {
    command.options.relaxed.get_or_insert_default();
}

/// Asks for at least this much debug information.
pub fn debug_info(command: &mut Command, level: DebugInfo, embeds_source: bool) {
    command.options.debug_info = command.options.debug_info.max(level);
    command.options.embeds_source |= embeds_source;
}

pub fn strip(command: &mut Command) {
    (command.options.debug_info, command.options.embeds_source) = (DebugInfo::Stripped, false);
}

pub fn depfile(command: &mut Command, path: &str) -> Result {
    command.depfile.is_wanted = true;
    set(&mut command.depfile.path, path)
}

/// Stores the value that `word` names.
pub fn choose<T: Clone>(field: &mut T, word: &str, choices: &[(&str, T)]) -> Result {
    let choice = choices.iter().find(|(name, _)| *name == word);
    *field = choice.ok_or_else(|| format!("`{word}` is not one of its values"))?.1.clone();
    Ok(())
}
