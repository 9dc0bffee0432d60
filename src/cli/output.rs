//! Writing results.

use std::cell::RefCell;
use std::fs;
use std::io::{self, Read, Seek, Write};

#[cfg(target_os = "linux")]
use rustix::fs::{CWD, RenameFlags};

use super::Result;

/// Writes a file, or stdout for `-`. A reader sees the old contents or the new, and never a part of them.
pub fn write(path: &str, bytes: &[u8]) -> Result {
    let result = if path == "-" {
        let mut stdout = io::stdout().lock();
        stdout.write_all(bytes).and_then(|()| stdout.flush())
    } else {
        write_file(path, bytes)
    };
    match result {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(format!("cannot write {path}: {error}"))
        }
        _ => Ok(()),
    }
}

fn write_file(path: &str, bytes: &[u8]) -> io::Result<()> {
    match fs::symlink_metadata(path) {
        // A device, a pipe or a link is written through, not replaced.
        Ok(old) if !old.is_file() => fs::write(path, bytes),
        Ok(old) if old.len() == bytes.len() as u64 && touch_if_same(path, bytes).unwrap_or(false) => Ok(()),
        old => {
            let temporary = format!("{path}.{}.tmp", std::process::id());
            let result = fs::write(&temporary, bytes).and_then(|()| match old {
                Ok(_) => replace(&temporary, path),
                Err(_) => fs::rename(&temporary, path),
            });
            result.inspect_err(|_| _ = fs::remove_file(&temporary))
        }
    }
}

/// Renames `new` over `old`. ext4 would wait for the disk before that, for twice as long as the rest of a command
/// takes, but not before an exchange, which readers see just as much at once.
fn replace(new: &str, old: &str) -> io::Result<()> {
    #[cfg(target_os = "linux")]
    if rustix::fs::renameat_with(CWD, new, CWD, old, RenameFlags::EXCHANGE).is_ok() {
        return fs::remove_file(new);
    }
    fs::rename(new, old)
}

/// Replacing a file takes longer than most compiles do. One that is right already need only look new to the build.
fn touch_if_same(path: &str, bytes: &[u8]) -> io::Result<bool> {
    let (mut file, mut old) = (fs::File::options().read(true).write(true).open(path)?, vec![0; bytes.len()]);
    file.read_exact(&mut old)?;
    // Writing a byte over itself takes the time from the file system's own clock, as Make expects.
    let Some(first) = bytes.get(..1).filter(|_| old == bytes) else { return Ok(false) };
    file.rewind().and_then(|()| file.write_all(first)).map(|()| true)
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
