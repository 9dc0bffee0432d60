//! The command line: nanoshade's own, and those of glslang, glslc and DXC.
//!
//! A personality is a table of flags onto one `Command`, with a few functions for what its tool prints.

mod command;
mod debugging;
mod depfile;
mod disassemble;
mod dxc;
mod encoding;
mod flags;
mod glslang;
mod glslc;
mod messages;
mod native;
mod output;
mod run;

use std::path::Path;
use std::process::ExitCode;

use command::Command;
use flags::Flag;

use crate::{Compilation, Message, Options, Pipeline};

/// The result of anything that can find fault with the command line or its files.
type Result<T = ()> = std::result::Result<T, String>;

/// How one tool behaves.
struct Personality {
    /// What it does when no flag says otherwise.
    defaults: fn(&mut Command),
    flags: &'static [Flag],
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

/// Runs the process's command line with this pipeline.
pub fn main(pipeline: Pipeline) -> ExitCode {
    let mut args = std::env::args_os().peekable();
    let program = args.next().unwrap_or_default();
    let by_link = Path::new(&program)
        .file_stem()
        .filter(|&stem| stem != "check" && stem != "disassemble" && stem != "run")
        .and_then(|stem| personality(stem.to_str()?));
    let by_subcommand = || personality(args.peek()?.to_str()?).inspect(|_| _ = args.next());
    let personality = by_link.or_else(by_subcommand).unwrap_or(&native::PERSONALITY);

    let mut command = Command { pipeline, ..Command::default() };
    (personality.defaults)(&mut command);
    match flags::parse(personality.flags, args, &mut command)
        .and_then(|()| (personality.run)(&command, personality))
    {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => personality.failure_status.into(),
        Err(fault) => {
            output::to_stderr(&(personality.complain)(&fault));
            ExitCode::FAILURE
        }
    }
}

fn personality(name: &str) -> Option<&'static Personality> {
    match name {
        "glslang" | "glslangValidator" => Some(&glslang::PERSONALITY),
        "glslc" => Some(&glslc::PERSONALITY),
        "dxc" => Some(&dxc::PERSONALITY),
        "disassemble" => Some(&native::DISASSEMBLE),
        "check" => Some(&native::CHECK),
        "run" => Some(&native::RUN),
        _ => None,
    }
}
