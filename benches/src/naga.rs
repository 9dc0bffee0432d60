//! naga at its fastest: GLSL in, no validation beyond the analysis that its back end needs, SPIR-V out.

use naga::valid::{Capabilities, ValidationFlags, Validator};
use naga::{ShaderStage, back, front};
use nanoshade::Stage;

use crate::shaders::Shader;

/// Returns whether there was a module.
pub fn compile(shader: &Shader) -> bool {
    let stage = match shader.options.stage {
        _ if shader.options.is_hlsl() => return false,
        Some(Stage::Vertex) => ShaderStage::Vertex,
        Some(Stage::Fragment) => ShaderStage::Fragment,
        Some(Stage::Compute) => ShaderStage::Compute,
        _ => return false,
    };
    let words = || {
        let defines = shader.macros().map(|(name, value)| (name.into(), value.into())).collect();
        let module = front::glsl::Frontend::default()
            .parse(&front::glsl::Options { stage, defines }, &shader.file.text)
            .ok()?;
        let info = Validator::new(ValidationFlags::empty(), Capabilities::all()).validate(&module).ok()?;
        back::spv::write_vec(&module, &info, &back::spv::Options::default(), None).ok()
    };
    // Without validation, naga may panic on a shader that it does not support.
    std::panic::catch_unwind(std::panic::AssertUnwindSafe(words)).is_ok_and(|words| words.is_some())
}
