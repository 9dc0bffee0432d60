//! The shaders under test, and nanoshade's compile of one.

use std::path::Path;

use nanoshade::options::{Language, Optimization, Version};
use nanoshade::{Compiler, FileIncludes, Options, Pipeline, SourceFile, Stage};

use crate::Result;

pub struct Shader {
    pub file: SourceFile,
    pub stage: Stage,
    pub is_hlsl: bool,
}

/// Every shader under `folder`. One that includes files is preprocessed first, so that no compiler's time has I/O.
pub fn load(folder: &Path, is_hlsl: bool) -> Result<Vec<Shader>> {
    let includes = FileIncludes::new(vec![folder.into()]);
    let pipeline = Pipeline::default().up_to(nanoshade::ir::Level::Tokens);
    let mut preprocessor = Compiler { pipeline, includes: &includes, ..Compiler::default() };
    let mut shaders = Vec::new();
    for entry in walkdir::WalkDir::new(folder).sort_by_file_name() {
        let path = entry?.into_path();
        let name = path.to_string_lossy();
        let extension = name.trim_end_matches(".glsl").trim_end_matches(".hlsl").rsplit('.').next();
        let Some(stage) = extension.and_then(Stage::from_extension).filter(|_| path.is_file()) else {
            continue;
        };
        let file = SourceFile { name: name.into(), text: nanoshade::decode(&std::fs::read(&path)?) };
        let mut shader = Shader { file, stage, is_hlsl };
        if shader.file.text.contains("#include") {
            shader.file.text = preprocessor.compile(shader.file.clone(), shader.options(false)).text().into();
        }
        shaders.push(shader);
    }
    Ok(shaders)
}

impl Shader {
    /// Whether its stage needs Vulkan 1.2 rather than 1.0.
    pub fn needs_vulkan_1_2(&self) -> bool {
        self.stage as u8 > Stage::Compute as u8
    }

    fn options(&self, optimizes: bool) -> Options {
        Options {
            language: if self.is_hlsl { Language::Hlsl } else { Language::Glsl },
            stage: Some(self.stage),
            spirv: Version::new(1, if self.needs_vulkan_1_2() { 5 } else { 0 }),
            optimization: if optimizes { Optimization::Speed } else { Optimization::Default },
            ..Options::default()
        }
    }

    /// Returns whether there was a module.
    pub fn compile(&self, optimizes: bool) -> bool {
        nanoshade::compile(&self.file.name, &self.file.text, self.options(optimizes)).words().is_some()
    }
}
