//! The command on a whole folder, with one thread and with two.

use std::ffi::OsStr;
use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::Instant;

use crate::Result;

const RUNS: u32 = 40;

pub fn compare(nanoshade: &OsStr, folder: &Path) -> Result {
    let outputs = std::env::temp_dir().join(format!("nanoshade-bench-{}", std::process::id()));
    for (label, are_new) in [("new", true), ("up to date", false)] {
        let mut least = [f64::MAX; 2];
        for _ in 0..RUNS {
            for (threads, least) in ["-j1", "-j2"].into_iter().zip(&mut least) {
                if are_new {
                    _ = fs::remove_dir_all(&outputs);
                }
                *least = least.min(milliseconds(nanoshade, folder, threads, &outputs)?);
            }
        }
        let [one, two] = least;
        println!("outputs {label}: {one:.1} ms on one core and {two:.1} ms on two, {:.2} times", one / two);
    }
    Ok(fs::remove_dir_all(outputs)?)
}

fn milliseconds(nanoshade: &OsStr, folder: &Path, threads: &str, outputs: &Path) -> Result<f64> {
    let mut command = Command::new(nanoshade);
    command.arg(folder).args([threads, "--target-env", "vulkan1.2", "--out-dir"]).arg(outputs);
    let start = Instant::now();
    let output = command.env_remove("LD_LIBRARY_PATH").output()?;
    let elapsed = start.elapsed().as_secs_f64() * 1e3;
    if output.status.success() { Ok(elapsed) } else { Err(String::from_utf8_lossy(&output.stderr).into()) }
}
