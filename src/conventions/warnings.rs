//! What `-w`, `-Wno-NAME` and `-Werror` do.

use crate::{Compilation, Message, Severity};

/// How to treat warnings.
#[derive(Clone, Debug, Default)]
pub struct Warnings {
    /// Whether to hide them all.
    pub are_hidden: bool,
    /// The names of single ones to hide.
    pub hidden: Vec<String>,
    /// Whether the others count as errors.
    pub are_errors: bool,
}

impl Warnings {
    /// The messages that are to be shown, each with the severity that it then has.
    pub fn shown<'a>(&self, compilation: &'a Compilation) -> Vec<Message<'a>> {
        let shown = |message: Message<'a>| match message.severity {
            Severity::Warning(name) if self.are_hidden || self.hidden.iter().any(|it| it == name) => None,
            _ if self.are_errors => Some(Message { severity: Severity::Error, ..message }),
            _ => Some(message),
        };
        compilation.messages().filter_map(shown).collect()
    }
}
