//! What a compiler is asked to do, and nanoshade doing it through its Rust API.

use nanoshade::ir::Level;
use nanoshade::options::{DebugInfo, Optimization};
use nanoshade::{Compiler, Pipeline};

use crate::shaders::Shader;

#[derive(Clone, Copy, PartialEq)]
pub enum Task {
    Preprocess,
    Compile,
    Optimize,
    /// With full debug information and the source text.
    Debug,
    /// The text of the errors in a shader that is [`spoilt`].
    Fail,
}

pub const NAMES: [(&str, Task); 5] = [
    ("preprocess", Task::Preprocess),
    ("compile", Task::Compile),
    ("optimize", Task::Optimize),
    ("debug", Task::Debug),
    ("fail", Task::Fail),
];

/// Gives a shader a mistake at its very end, so that no compiler can stop early.
pub fn spoilt(mut shader: Shader) -> Shader {
    let mistake = "\nfloat spoilt[undeclared];\n";
    shader.file.text = [&shader.file.text, mistake].concat().into();
    shader
}

impl Task {
    /// Returns whether it got what it asked for.
    pub fn run(self, shader: &Shader) -> bool {
        let mut compiler = Compiler { includes: &shader.includes, ..Compiler::default() };
        let mut options = shader.options.clone();
        match self {
            Task::Preprocess => compiler.pipeline = Pipeline::default().up_to(Level::Tokens),
            Task::Optimize => options.optimization = Optimization::Speed,
            Task::Debug => (options.debug_info, options.embeds_source) = (DebugInfo::Full, true),
            Task::Compile | Task::Fail => {}
        }
        let compilation = compiler.compile(shader.file.clone(), options);
        let messages = || compilation.messages().map(|message| compilation.render(message, false));
        match self {
            Task::Preprocess => compilation.succeeded() && !compilation.text().is_empty(),
            Task::Fail => !compilation.succeeded() && !messages().collect::<String>().is_empty(),
            _ => compilation.words().is_some(),
        }
    }
}
