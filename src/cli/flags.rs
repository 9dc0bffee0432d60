//! Tables of flags, and the values that several tools' flags take.
//!
//! The tools mix `-long`, `--long=value` and `-Ivalue` in ways that no argument library accepts together.

use std::ffi::OsString;
use std::iter::Peekable;

use nanoshade_ir::hir::GlslVersion;
use nanoshade_ir::options::{Api, DebugInfo, Macro, Version};

use super::{Command, Result};
use crate::Stage;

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

pub fn parse(flags: &[Flag], args: impl Iterator<Item = OsString>, command: &mut Command) -> Result {
    let args = args.map(|arg| arg.into_string().map_err(|arg| format!("{} is not UTF-8", arg.display())));
    let mut args = args.collect::<Result<Vec<_>>>()?.into_iter().peekable();
    while let Some(arg) = args.next() {
        if arg == "--" {
            command.inputs.extend(&mut args);
        } else if arg.starts_with('-') && arg != "-" {
            apply(flags, &arg, &mut args, command).map_err(|fault| format!("{arg}: {fault}"))?;
        } else if arg.ends_with(".conf") {
            command.limits_files.push(arg);
        } else {
            command.inputs.push(arg);
        }
    }
    Ok(())
}

fn apply(flags: &[Flag], arg: &str, args: &mut Args, command: &mut Command) -> Result {
    let is_named = |names: &str| names.contains(arg) && names.split(' ').any(|name| name == arg);
    let flags = flags.iter().chain(super::debugging::FLAGS);
    for flag in flags.clone() {
        match *flag {
            Flag::Switch(names, effect) if is_named(names) => {
                effect(command);
                return Ok(());
            }
            Flag::Value(names, effect) if is_named(names) => return effect(command, &operand(args)?),
            Flag::Operands(names, effect) if is_named(names) => return effect(command, args),
            _ => {}
        }
    }
    for flag in flags {
        let Flag::Value(names, effect) = *flag else { continue };
        for (name, rest) in names.split(' ').filter_map(|name| Some((name, arg.strip_prefix(name)?))) {
            let is_short = name.len() <= "-Fo".len() && !name.starts_with("--");
            if let Some(value) = rest.strip_prefix('=').or(is_short.then_some(rest)) {
                return effect(command, value);
            }
        }
    }
    Err("nanoshade does not have this option".into())
}

/// The effect of a flag that changes nothing here.
pub fn nothing(_: &mut Command) {}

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
    let stage = nanoshade_frontends::stage_named(name).ok_or_else(|| format!("`{name}` is not a stage"))?;
    set(&mut command.options.stage, stage)
}

/// The stage that a name such as `a.frag`, `a.frag.glsl` or `a.frag.hlsl` implies.
pub fn stage_of_file(name: &str) -> Option<Stage> {
    let name = name.strip_suffix(".glsl").or(name.strip_suffix(".hlsl")).unwrap_or(name);
    Stage::from_extension(name.rsplit_once('.')?.1)
}

/// `NAME` or `NAME=VALUE`. The tools differ on the value that the first has.
pub fn define(command: &mut Command, definition: &str, default: &str) -> Result {
    let definition = definition.lines().next().unwrap_or_default();
    let (name, value) = definition.split_once('=').unwrap_or((definition, default));
    command.options.macros.push(Macro::Define { name: name.into(), value: value.into() });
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

/// `450`, `450core`, `310es` and the like.
pub fn glsl_version(text: &str) -> Result<GlslVersion> {
    let (number, profile) = text.split_at(text.bytes().take_while(u8::is_ascii_digit).count());
    nanoshade_frontends::glsl_version(number, profile)
}

/// An API and its version, which implies the newest SPIR-V that it must take; or a version of SPIR-V.
pub fn target_env(command: &mut Command, name: &str) -> Result {
    let (api, minor) = match name {
        "vulkan" | "vulkan1.0" => (Api::Vulkan, 0),
        "vulkan1.1" => (Api::Vulkan, 3),
        "vulkan1.1spirv1.4" => (Api::Vulkan, 4),
        "vulkan1.2" => (Api::Vulkan, 5),
        "vulkan1.3" | "vulkan1.4" => (Api::Vulkan, 6),
        "opengl" | "opengl4.5" => (Api::Opengl, 0),
        _ => {
            let version =
                name.strip_prefix("spirv").or(name.strip_prefix("spv")).and_then(|it| it.parse().ok());
            let version = version.filter(|it| (Version::new(1, 0)..=Version::new(1, 6)).contains(it));
            return set(&mut command.spirv, version.ok_or_else(|| format!("`{name}` is not a target"))?);
        }
    };
    (command.options.api, command.options.spirv) = (api, Version::new(1, minor));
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
