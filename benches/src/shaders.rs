//! The shaders under test, from a folder or from the commands of a real build.

use std::path::{Path, PathBuf};

use nanoshade::options::{Language, Macro, Version};
use nanoshade::{Options, SourceFile, Stage};

use crate::Result;
use crate::includes::Remembered;

/// DXC's names for stages.
const PROFILES: [(&str, Stage); 8] = [
    ("vs", Stage::Vertex),
    ("hs", Stage::TessControl),
    ("ds", Stage::TessEvaluation),
    ("gs", Stage::Geometry),
    ("ps", Stage::Fragment),
    ("cs", Stage::Compute),
    ("as", Stage::Task),
    ("ms", Stage::Mesh),
];

pub struct Shader {
    pub file: SourceFile,
    pub includes: Remembered,
    pub options: Options,
}

/// Every shader under `folder`. A file's extension gives its stage.
pub fn in_folder(folder: &Path, language: Language) -> Result<Vec<Shader>> {
    let mut shaders = Vec::new();
    for entry in walkdir::WalkDir::new(folder).sort_by_file_name() {
        let path = entry?.into_path();
        if let Some(stage) = stage_of(&path).filter(|_| path.is_file()) {
            let spirv = Version::new(1, if stage as u8 > Stage::Compute as u8 { 5 } else { 0 });
            let options = Options { language, stage: Some(stage), spirv, ..Options::default() };
            shaders.push(Shader::read(&path, vec![folder.into()], options)?);
        }
    }
    Ok(shaders)
}

/// A shader for each line of a manifest, whose format docs/testing.md gives. Of a command's flags, only those
/// for macros, include folders, the entry point, the stage and the target count.
pub fn in_manifest(manifest: &Path, root: &Path) -> Result<Vec<Shader>> {
    let of_line = |line: &str| {
        let case: serde_json::Value = serde_json::from_str(line)?;
        let folder = root.join(case["folder"].as_str().ok_or("a case has no folder")?);
        let args = case["args"].as_array().ok_or("a case has no args")?.iter().filter_map(|arg| arg.as_str());
        of_command(&folder, args, if case["tool"] == "dxc" { Language::Hlsl } else { Language::Glsl })
    };
    std::fs::read_to_string(manifest)?.lines().map(of_line).collect()
}

fn of_command<'a>(
    folder: &Path,
    mut args: impl Iterator<Item = &'a str>,
    language: Language,
) -> Result<Shader> {
    let (mut options, mut folders, mut path) = (Options { language, ..Options::default() }, Vec::new(), None);
    while let Some(arg) = args.next() {
        let mut value =
            |flag| arg.strip_prefix(flag).and_then(|it| if it.is_empty() { args.next() } else { Some(it) });
        if let Some(definition) = value("-D") {
            let (name, value) = definition.split_once('=').unwrap_or((definition, "1"));
            options.macros.push(Macro::Define { name: name.into(), value: value.into() });
        } else if let Some(include) = value("-I") {
            folders.push(folder.join(include));
        } else if let Some(name) = value("-E") {
            options.entry_point = Some(name.into());
        } else if let Some((stage, model)) = value("-T").and_then(|profile| profile.split_once('_')) {
            options.stage = PROFILES.iter().find(|row| row.0 == stage).map(|row| row.1);
            options.hlsl.shader_model =
                model.replace('_', ".").parse().map_err(|_| "a profile is malformed")?;
        } else if let Some(stage) = value("-S") {
            options.stage = Stage::from_extension(stage);
        } else if let Some((_, minor)) = arg.split_once("vulkan1.") {
            options.spirv = Version::new(1, [0, 3, 5, 6, 6][minor.parse::<usize>()?]);
        } else if folder.join(arg).is_file() {
            path = Some(folder.join(arg));
        }
    }
    let path = path.ok_or("a command has no input")?;
    options.stage = options.stage.or(stage_of(&path));
    options.hlsl.refuse_clashing_bindings = false;
    Shader::read(&path, folders, options)
}

fn stage_of(path: &Path) -> Option<Stage> {
    let name = path.to_str()?.trim_end_matches(".glsl").trim_end_matches(".hlsl");
    Stage::from_extension(name.rsplit('.').next()?)
}

impl Shader {
    fn read(path: &Path, folders: Vec<PathBuf>, options: Options) -> Result<Shader> {
        let file = SourceFile {
            name: path.to_string_lossy().into(),
            text: nanoshade::decode(&std::fs::read(path)?),
        };
        Ok(Shader { file, includes: Remembered::new(folders), options })
    }

    /// The minor version of the oldest Vulkan that takes its SPIR-V.
    pub fn vulkan_minor(&self) -> u32 {
        [0, 1, 1, 1, 2, 2, 3][usize::from(self.options.spirv.minor)]
    }

    pub fn macros(&self) -> impl Iterator<Item = (&str, &str)> {
        self.options.macros.iter().filter_map(|each| match each {
            Macro::Define { name, value } => Some((name.as_str(), value.as_str())),
            Macro::Undefine { .. } => None,
        })
    }
}
