//! Folders as inputs, and `--out-dir`.

use std::path::Path;
use std::{fs, io};

use super::{Command, Result};
use crate::conventions::{language_of_file, stage_of_file};

/// Replaces each folder among the inputs by the shaders under it, in the order of their names.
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
        let earlier = command.inputs.len();
        walk(Path::new(&input), &is_shader, &mut command.inputs)?;
        if command.inputs.len() == earlier {
            return Err(format!("no file under {input} has a name such as a.frag or a.comp.hlsl"));
        }
        command.input_folders.push(input);
    }
    Ok(())
}

/// Passes over what is hidden, and follows no link to a folder.
fn walk(folder: &Path, is_shader: &dyn Fn(&str) -> bool, found: &mut Vec<String>) -> Result {
    let entries = fs::read_dir(folder).and_then(Iterator::collect::<io::Result<Vec<_>>>);
    let mut entries = entries.map_err(|error| format!("cannot read {}: {error}", folder.display()))?;
    entries.sort_by_cached_key(fs::DirEntry::file_name);
    for entry in entries {
        match &*entry.file_name().to_string_lossy() {
            name if name.starts_with('.') => {}
            _ if entry.file_type().is_ok_and(|kind| kind.is_dir()) => walk(&entry.path(), is_shader, found)?,
            name if is_shader(name) => found.push(super::flags::text(entry.path().into())?),
            _ => {}
        }
    }
    Ok(())
}

/// Where an input belongs under `out_dir`: at its path within the folder that it was found in, or else at the top.
pub fn place(command: &Command, input: &str, out_dir: &str) -> String {
    let input = Path::new(input);
    let within = command.input_folders.iter().find_map(|folder| input.strip_prefix(folder).ok());
    let within = within.filter(|path| path.is_relative() && path.iter().all(|part| part != ".."));
    let name = within.or(input.file_name().map(Path::new)).unwrap_or(input);
    Path::new(out_dir).join(name).display().to_string()
}
