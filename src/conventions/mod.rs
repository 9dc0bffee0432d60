//! What the command line and the bindings agree on: how stages, targets and limits are named, and each tool's defaults.

mod bindings;
mod limits;
mod warnings;

use nanoshade_ir::hir::{GlslVersion, Profile};
use nanoshade_ir::options::{Abi, Api, Language, Limit, Macro, Version};

pub use self::bindings::StageBindings;
pub use self::limits::{CAPABILITIES, LIMITS, limits};
pub use self::warnings::Warnings;
use crate::{Options, Stage};

/// What a shader without `#version` is under glslc, and under `glslang -d`.
pub const DESKTOP_DEFAULT: GlslVersion = GlslVersion { number: 110, profile: Profile::Core };

/// The stage that is called `vertex`, `pixel` or the like, or has this file extension.
pub fn stage(name: &str) -> Result<Stage, String> {
    nanoshade_frontends::stage_named(name).ok_or_else(|| format!("`{name}` is not a stage"))
}

/// The stage that a name such as `a.frag`, `a.frag.glsl` or `a.frag.hlsl` implies.
pub fn stage_of_file(name: &str) -> Option<Stage> {
    let name = name.strip_suffix(".glsl").or(name.strip_suffix(".hlsl")).unwrap_or(name);
    Stage::from_extension(name.rsplit_once('.')?.1)
}

/// `glsl` or `hlsl`.
pub fn language(name: &str) -> Result<Language, String> {
    match name {
        "glsl" => Ok(Language::Glsl),
        "hlsl" => Ok(Language::Hlsl),
        _ => Err("the language is `glsl` or `hlsl`".into()),
    }
}

/// The language that a name ending in `.glsl` or `.hlsl` implies.
pub fn language_of_file(name: &str) -> Option<Language> {
    language(name.rsplit_once('.')?.1).ok()
}

/// `450`, `450core`, `310es` and the like.
pub fn glsl_version(text: &str) -> Result<GlslVersion, String> {
    let (number, profile) = text.split_at(text.bytes().take_while(u8::is_ascii_digit).count());
    nanoshade_frontends::glsl_version(number, profile)
}

/// An API such as `vulkan1.2`, with the newest SPIR-V that it must take; or only a version, such as `spirv1.4`.
pub fn target(name: &str) -> Result<(Option<Api>, Version), String> {
    let (api, minor) = match name {
        "vulkan" | "vulkan1.0" => (Api::Vulkan, 0),
        "vulkan1.1" => (Api::Vulkan, 3),
        "vulkan1.1spirv1.4" => (Api::Vulkan, 4),
        "vulkan1.2" => (Api::Vulkan, 5),
        "vulkan1.3" | "vulkan1.4" => (Api::Vulkan, 6),
        "opengl" | "opengl4.5" => (Api::Opengl, 0),
        _ => {
            let version =
                name.strip_prefix("spirv").or(name.strip_prefix("spv")).and_then(|it| it.parse().ok());
            let version = version.filter(|it| (Version::new(1, 0)..=Version::new(1, 6)).contains(it));
            return Ok((None, version.ok_or_else(|| format!("`{name}` is not a target"))?));
        }
    };
    Ok((Some(api), Version::new(1, minor)))
}

/// `NAME` or `NAME=VALUE`. The tools differ on the value that the first has.
pub fn definition(text: &str, default: &str) -> Macro {
    let text = text.lines().next().unwrap_or_default();
    let (name, value) = text.split_once('=').unwrap_or((text, default));
    Macro::Define { name: name.into(), value: value.into() }
}

/// Completes the options for a file as nanoshade's own command does, once its language and stage are settled.
pub fn follow_nanoshade(options: &mut Options, file: &str) -> Result<(), String> {
    if options.is_hlsl() {
        if options.stage.is_none() && options.entry_point.is_some() {
            return Err(format!("the name {file} does not say which stage the entry point is; give --stage"));
        }
        (options.targets_spirv, options.auto_bindings, options.auto_locations) = (true, true, true);
    }
    Ok(())
}

/// Selects the HLSL that glslang compiles.
pub fn follow_glslang(options: &mut Options) {
    (options.hlsl.abi, options.hlsl.version) = (Abi::Glslang, 2016);
    options.hlsl.refuse_clashing_bindings = false;
}

/// Selects the defaults of glslc and libshaderc.
pub fn follow_glslc(options: &mut Options) {
    follow_glslang(options);
    options.default_version = DESKTOP_DEFAULT;
    let differing = LIMITS.iter().filter(|(_, ours, theirs)| ours != theirs);
    options.limits.extend(differing.map(|&(name, _, value)| Limit { name: name.into(), value }));
}

/// Holds the options to what glslc and libshaderc do with the language that they now have.
pub fn settle_for_glslc(options: &mut Options) {
    if !options.is_hlsl() {
        options.entry_point = None;
    }
}
