//! naga at its fastest: GLSL in, no validation beyond the analysis that its back end needs, SPIR-V out.

use naga::valid::{Capabilities, ValidationFlags, Validator};
use naga::{ShaderStage, back, front};
use nanoshade::Stage;

use crate::shaders::Shader;

/// Returns whether there was a module.
pub fn compile(shader: &Shader) -> bool {
    let stage = match shader.stage {
        Stage::Vertex => ShaderStage::Vertex,
        Stage::Fragment => ShaderStage::Fragment,
        Stage::Compute => ShaderStage::Compute,
        _ => return false,
    };
    let words = || {
        let module = front::glsl::Frontend::default().parse(&stage.into(), &shader.file.text).ok()?;
        let info = Validator::new(ValidationFlags::empty(), Capabilities::all()).validate(&module).ok()?;
        back::spv::write_vec(&module, &info, &back::spv::Options::default(), None).ok()
    };
    // Without validation, naga may panic on a shader that it does not support.
    std::panic::catch_unwind(words).is_ok_and(|words| words.is_some())
}
