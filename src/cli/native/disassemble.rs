//! `nanoshade disassemble`.

use crate::Style;
use crate::cli::input::read_bytes;
use crate::cli::{Command, Personality, Result, output};

/// Prints the one module that the command names.
pub fn run(command: &Command, _: &Personality) -> Result<bool> {
    let [input] = &command.inputs[..] else { return Err("give one module to disassemble".into()) };
    let bytes = read_bytes(input)?;
    let (words, []) = bytes.as_chunks() else {
        return Err(format!("{input}: it ends in the middle of a word"));
    };
    let words: Vec<u32> = words.iter().copied().map(u32::from_le_bytes).collect();
    let text = crate::disassemble(&words, command.listing.unwrap_or(Style::Assembly));
    let text = text.map_err(|fault| format!("{input}: {fault}"))?;
    output::write(command.output.as_deref().unwrap_or("-"), text.as_bytes()).map(|()| true)
}
