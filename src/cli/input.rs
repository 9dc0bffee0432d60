//! Reading inputs.

use std::io::Read;

use super::Result;
use crate::SourceFile;

/// The text of a file, or of stdin for `-`.
pub fn read(input: &str) -> Result<SourceFile> {
    let name = if input == "-" { "<stdin>" } else { input };
    Ok(SourceFile { name: name.into(), text: crate::decode(&read_bytes(input)?) })
}

/// Likewise, its bytes.
pub fn read_bytes(input: &str) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let read = if input == "-" {
        std::io::stdin().read_to_end(&mut bytes).map(|_| bytes)
    } else {
        std::fs::read(input)
    };
    read.map_err(|error| format!("cannot read {input}: {error}"))
}
