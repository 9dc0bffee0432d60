//! `nanoshade links`, which lets a build find this program under the names of the tools that it stands in for.

use std::path::Path;
use std::{env, fs, io};

use crate::cli::{Command, Personality, Result, TOOLS, output};

/// Makes the links in the one folder that the command names. Another program of such a name is never replaced.
pub fn run(command: &Command, _: &Personality) -> Result<bool> {
    let [folder] = &command.inputs[..] else { return Err("give one folder to make the links in".into()) };
    let program = env::current_exe().and_then(fs::canonicalize);
    let program = program.map_err(|error| format!("cannot find this program: {error}"))?;
    let links =
        TOOLS.map(|(name, _)| Path::new(folder).join(name).with_extension(env::consts::EXE_EXTENSION));

    let is_ours = |link: &Path| fs::read_link(link).is_ok_and(|to| to.file_name() == program.file_name());
    if let Some(taken) = links.iter().find(|link| link.symlink_metadata().is_ok() && !is_ours(link)) {
        return Err(format!("{} is already there; remove it, or give another folder", taken.display()));
    }
    for link in &links {
        _ = fs::remove_file(link);
        let made = fs::create_dir_all(folder).and_then(|()| make(&program, link));
        made.map_err(|error| format!("cannot make {}: {error}", link.display()))?;
        output::to_stdout(&format!("{}\n", link.display()));
    }
    Ok(true)
}

#[cfg(unix)]
fn make(program: &Path, link: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(program, link)
}

/// A symbolic link would need privileges.
#[cfg(not(unix))]
fn make(program: &Path, link: &Path) -> io::Result<()> {
    fs::hard_link(program, link).or_else(|_| fs::copy(program, link).map(drop))
}
