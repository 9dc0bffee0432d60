//! Which messages the user sees, and the native command's formats for them.

use std::io::IsTerminal;

use nanoshade_ir::source::Location;
use serde_json::json;

use super::Result;
use super::command::Command;
use crate::conventions::Warnings;
use crate::{Compilation, Message, Severity};

/// What the flags say about messages.
#[derive(Default)]
pub struct Messages {
    pub warnings: Warnings,
    /// Whether a one-line format gives the column too.
    pub has_columns: bool,
    pub has_absolute_paths: bool,
    /// Whether even errors show only in the exit status.
    pub is_silent: bool,
    pub format: Format,
}

#[derive(Clone, Copy, Default)]
pub enum Format {
    /// With the source, in rustc's manner.
    #[default]
    Human,
    /// One line each.
    Short,
    /// One JSON object a line.
    Json,
}

impl Messages {
    /// What to call a file.
    pub fn path(&self, file: &str) -> String {
        let absolute = self.has_absolute_paths.then(|| std::path::absolute(file).ok()).flatten();
        absolute.map_or_else(|| file.into(), |path| path.display().to_string())
    }
}

/// `--message-format NAME`
pub fn format(command: &mut Command, name: &str) -> Result {
    command.messages.format = match name {
        "human" => Format::Human,
        "short" => Format::Short,
        "json" => Format::Json,
        _ => return Err("the format is `human`, `short` or `json`".into()),
    };
    Ok(())
}

/// `-Werror`, or `-Wno-NAME`.
pub fn warning(command: &mut Command, word: &str) -> Result {
    match word.strip_prefix("no-") {
        Some(name) => command.messages.warnings.hidden.push(name.to_owned()),
        None if word == "error" => command.messages.warnings.are_errors = true,
        None => return Err("expected `-Werror` or `-Wno-NAME`".into()),
    }
    Ok(())
}

pub fn report(command: &Command, compilation: &Compilation, messages: &[Message], _: &str) -> String {
    let has_color = std::io::stderr().is_terminal() && std::env::var_os("NO_COLOR").is_none();
    let text = |&message: &Message| match (command.messages.format, message.location) {
        (Format::Human, _) => compilation.render(message, has_color),
        (Format::Json, _) => format!("{}\n", to_json(compilation, message)),
        (Format::Short, Some(Location { file, line, column, .. })) => {
            format!("{file}:{line}:{column}: {}: {}\n", message.severity_word(), message.text)
        }
        (Format::Short, None) => format!("{}: {}\n", message.severity_word(), message.text),
    };
    messages.iter().map(text).collect()
}

fn to_json(compilation: &Compilation, message: Message) -> serde_json::Value {
    let place =
        |at: Option<Location>| at.map(|at| json!({ "file": at.file, "line": at.line, "column": at.column }));
    let labels = message.details.labels.iter();
    let labels = labels
        .map(|(span, text)| json!({ "text": text, "location": place(compilation.cx.sources.locate(*span)) }));
    json!({
        "severity": message.severity_word(),
        "name": if let Severity::Warning(name) = message.details.severity { Some(name) } else { None },
        "text": message.text,
        "location": place(message.location),
        "labels": labels.collect::<Vec<_>>(),
        "help": message.details.help,
        "rendered": compilation.render(message, false),
    })
}

pub fn error_count(messages: &[Message]) -> usize {
    messages.iter().filter(|message| message.severity == Severity::Error).count()
}
