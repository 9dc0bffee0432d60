//! The command line: nanoshade's own, and those of glslang, glslc and DXC.
//!
//! A personality is a table of flags onto one `Command`, with a few functions for what its tool prints.
//! Arguments go through `flags` into a `Command`; `compile` makes each input's outputs, and `delivery` writes them.

mod batch;
mod bindings;
mod command;
mod compile;
mod debugging;
mod delivery;
mod depfile;
mod dxc;
mod encoding;
mod flags;
mod glslang;
mod glslc;
mod input;
mod linking;
mod messages;
mod native;
mod output;
mod response_files;

use std::ffi::OsString;
use std::path::Path;
use std::process::ExitCode;

use command::Command;
use flags::Flag;

use crate::{Compilation, Message, Options, Pipeline};

/// The result of anything that can find fault with the command line or its files.
type Result<T = ()> = std::result::Result<T, String>;

const VERSION: &str = concat!("nanoshade ", env!("CARGO_PKG_VERSION"), "\n");

/// How one tool behaves.
struct Personality {
    /// What it does when no flag says otherwise.
    defaults: fn(&mut Command),
    flags: &'static [Flag],
    /// The usual spelling of an argument that is none of those flags as it stands.
    respell: fn(&str) -> Option<String>,
    /// Settles what depends on several arguments, and refuses those that contradict one another.
    prepare: fn(&mut Command) -> Result,
    /// The options for one input, from its name and the flags.
    options_for: fn(&Command, &str) -> Result<Options>,
    /// Where an input's module goes when no flag says.
    default_output: fn(&Command, &str, &Options) -> String,
    /// What it writes to stderr about one compile.
    report: fn(&Command, &Compilation, &[Message], &str) -> String,
    /// What it writes to stderr about a fault of the command line.
    complain: fn(&str) -> String,
    /// Does what the command asks, and returns whether that went well.
    run: fn(&Command, &Personality) -> Result<bool>,
    /// Its exit status after a failed compile.
    failure_status: u8,
}

/// The names that the program answers to, as a link or as a subcommand.
const TOOLS: [(&str, &Personality); 4] = [
    ("glslang", &glslang::PERSONALITY),
    ("glslangValidator", &glslang::PERSONALITY),
    ("glslc", &glslc::PERSONALITY),
    ("dxc", &dxc::PERSONALITY),
];

const SUBCOMMANDS: [(&str, &Personality); 5] = [
    ("check", &native::CHECK),
    ("completions", &native::COMPLETIONS),
    ("disassemble", &native::DISASSEMBLE),
    ("links", &native::LINKS),
    ("run", &native::RUN),
];

/// Runs the process's command line with this pipeline.
pub fn main(pipeline: Pipeline) -> ExitCode {
    let mut args = std::env::args_os().peekable();
    let program = args.next().unwrap_or_default();
    let by_link = TOOLS.into_iter().find(|(name, _)| Path::new(&program).file_stem() == Some(name.as_ref()));
    let by_subcommand =
        || TOOLS.into_iter().chain(SUBCOMMANDS).find(|(name, _)| args.next_if(|arg| arg == name).is_some());
    let personality = by_link.or_else(by_subcommand).map_or(&native::PERSONALITY, |(_, found)| found);
    obey(personality, args, Command { pipeline, ..Command::default() }).unwrap_or_else(|fault| {
        output::to_stderr(&(personality.complain)(&fault));
        ExitCode::FAILURE
    })
}

fn obey(
    personality: &Personality,
    args: impl Iterator<Item = OsString>,
    mut command: Command,
) -> Result<ExitCode> {
    (personality.defaults)(&mut command);
    flags::parse(personality, args, &mut command)?;
    if command.answer.is_none() {
        (personality.prepare)(&mut command)?;
    }
    if let Some(answer) = &command.answer {
        output::to_stdout(answer);
        return Ok(command.status_of_answer.into());
    }
    let succeeded = (personality.run)(&command, personality)?;
    Ok(if succeeded { ExitCode::SUCCESS } else { personality.failure_status.into() })
}
