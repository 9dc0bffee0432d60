//! Folders as inputs, and `--out-dir`.

use std::fs;
use std::path::{Path, PathBuf};

use crate::cli::batch::Batch;
use crate::cli::{Command, Result};
use crate::conventions::{language_of_file, stage_of_file};

/// A test of a file's name.
type Filter<'a> = dyn Fn(&str) -> bool + Sync + 'a;

/// Replaces each folder among the inputs by the shaders under it, in the order of their paths.
pub fn expand(command: &mut Command) -> Result {
    // Without a stage, `a.glsl` and `a.hlsl` are taken for headers.
    let has_stage = command.options.stage.is_some();
    let is_shader =
        |name: &str| stage_of_file(name).is_some() || (has_stage && language_of_file(name).is_some());
    for input in std::mem::take(&mut command.inputs) {
        if input == "-" || !Path::new(&input).is_dir() {
            command.inputs.push(input);
            continue;
        }
        let shaders =
            walk(&input, &is_shader, Batch { workers: command.workers(usize::MAX), shows_progress: false })?;
        if shaders.is_empty() {
            return Err(format!("no file under {input} has a name such as a.frag or a.comp.hlsl"));
        }
        command.inputs.extend(shaders);
        command.input_folders.push(input);
    }
    Ok(())
}

/// Lists a level of folders at a time. On one thread, that would be a tenth of the time that small shaders take.
fn walk(root: &str, is_shader: &Filter, batch: Batch) -> Result<Vec<String>> {
    let (mut shaders, mut level) = (Vec::new(), vec![PathBuf::from(root)]);
    while !level.is_empty() {
        for listing in batch.map(&std::mem::take(&mut level), |folder| list(folder, is_shader)) {
            let (files, folders) = listing?;
            shaders.extend(files);
            level.extend(folders);
        }
    }
    shaders.sort_unstable();
    Ok(shaders)
}

/// The shaders and the folders in a folder. It passes over what is hidden, and follows no link to a folder.
fn list(folder: &Path, is_shader: &Filter) -> Result<(Vec<String>, Vec<PathBuf>)> {
    let complain = |error| format!("cannot read {}: {error}", folder.display());
    let (mut shaders, mut folders) = (Vec::new(), Vec::new());
    for entry in fs::read_dir(folder).map_err(complain)? {
        let entry = entry.map_err(complain)?;
        match &*entry.file_name().to_string_lossy() {
            name if name.starts_with('.') => {}
            _ if entry.file_type().is_ok_and(|kind| kind.is_dir()) => folders.push(entry.path()),
            name if is_shader(name) => shaders.push(crate::cli::flags::text(entry.path().into())?),
            _ => {}
        }
    }
    Ok((shaders, folders))
}

/// Where an input belongs under `out_dir`: at its path within the folder that it was found in, or else at the top.
pub fn place(command: &Command, input: &str, out_dir: &str) -> String {
    let input = Path::new(input);
    let within = command.input_folders.iter().find_map(|folder| input.strip_prefix(folder).ok());
    let within = within.filter(|path| path.is_relative() && path.iter().all(|part| part != ".."));
    let name = within.or(input.file_name().map(Path::new)).unwrap_or(input);
    Path::new(out_dir).join(name).display().to_string()
}
