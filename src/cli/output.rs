//! Writing results.

use std::cell::RefCell;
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

#[derive(Clone, Copy)]
pub enum Stream {
    Stdout,
    Stderr,
}

/// What a job would have printed.
pub type Transcript = Vec<(Stream, String)>;

thread_local! {
    static HELD_BACK: RefCell<Option<Transcript>> = const { RefCell::new(None) };
}

pub fn to_stdout(text: &str) {
    print(Stream::Stdout, text);
}

pub fn to_stderr(text: &str) {
    print(Stream::Stderr, text);
}

/// Unlike `print!`, this does not panic when nobody is reading.
fn print(stream: Stream, text: &str) {
    HELD_BACK.with_borrow_mut(|transcript| match (transcript, stream) {
        (Some(transcript), _) => transcript.push((stream, text.into())),
        (None, Stream::Stdout) => _ = io::stdout().write_all(text.as_bytes()),
        (None, Stream::Stderr) => _ = io::stderr().write_all(text.as_bytes()),
    });
}

/// Does `work`, and returns what it prints instead of printing that.
pub fn hold_back(work: impl FnOnce()) -> Transcript {
    HELD_BACK.set(Some(Transcript::new()));
    work();
    HELD_BACK.take().unwrap_or_default()
}

pub fn replay(transcript: Transcript) {
    transcript.iter().for_each(|(stream, text)| print(*stream, text));
}
