//! Writing results.

use std::fs;
use std::io::{self, Write};

use super::Result;

/// Writes a file, or stdout for `-`. A reader sees the old contents or the new, and never a part of them.
pub fn write(path: &str, bytes: &[u8]) -> Result {
    let result = if path == "-" {
        let mut stdout = io::stdout().lock();
        stdout.write_all(bytes).and_then(|()| stdout.flush())
    } else if fs::symlink_metadata(path).is_ok_and(|existing| !existing.is_file()) {
        // A device, a pipe or a link is written through, not replaced.
        fs::write(path, bytes)
    } else {
        let temporary = format!("{path}.{}.tmp", std::process::id());
        let result = fs::write(&temporary, bytes).and_then(|()| fs::rename(&temporary, path));
        result.inspect_err(|_| _ = fs::remove_file(&temporary))
    };
    match result {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(format!("cannot write {path}: {error}"))
        }
        _ => Ok(()),
    }
}

/// Unlike `print!`, this does not panic when nobody is reading.
pub fn to_stdout(text: &str) {
    _ = io::stdout().write_all(text.as_bytes());
}

pub fn to_stderr(text: &str) {
    _ = io::stderr().write_all(text.as_bytes());
}
