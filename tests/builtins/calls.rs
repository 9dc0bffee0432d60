//! Writes shaders that call builtin functions, and compiles them.

use std::fmt::Write;
use std::fs;
use std::path::Path;
use std::process::Command;

use nanoshade::options::{Api, Version};
use nanoshade::{Options, Severity, Stage};

/// Between them, these have every function.
pub const STAGES: [Stage; 10] = [
    Stage::Fragment,
    Stage::Compute,
    Stage::Geometry,
    Stage::TessControl,
    Stage::RayGeneration,
    Stage::Intersection,
    Stage::AnyHit,
    Stage::Mesh,
    Stage::Task,
    Stage::Vertex,
];

/// Those that give the types, which a function's own extensions may not.
const EXTENSIONS: &str = "EXT_shader_explicit_arithmetic_types EXT_shader_image_int64 EXT_shader_image_load_formatted \
    EXT_shader_atomic_float EXT_shader_atomic_float2 EXT_shader_atomic_int64 EXT_samplerless_texture_functions \
    EXT_shader_subgroup_extended_types_int8 EXT_shader_subgroup_extended_types_int16 EXT_texture_shadow_lod \
    EXT_shader_subgroup_extended_types_int64 EXT_shader_subgroup_extended_types_float16 EXT_ray_tracing EXT_ray_query \
    KHR_memory_scope_semantics AMD_shader_ballot ARB_texture_query_lod AMD_gpu_shader_half_float_fetch \
    NV_shader_invocation_reorder EXT_shader_invocation_reorder EXT_long_vector";

/// How many of a call's last integer arguments are constant, and how many of those are 0 rather than 1.
const CONSTANTS: [(usize, usize); 5] = [(0, 0), (1, 0), (9, 2), (9, 4), (9, 0)];

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Target {
    Vulkan,
    RelaxedVulkan,
    Opengl,
    /// The source is only checked.
    Text,
}

/// What a shader is compiled as.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Setting {
    pub version: &'static str,
    pub target: Target,
    pub stage: Stage,
}

pub struct Refusal {
    pub source: String,
    pub complaint: String,
}

impl Refusal {
    /// Whether the source lacks only an extension that the specification asks for, and glslang forgets to.
    pub fn is_for_extension(&self, setting: Setting) -> bool {
        let directive = self.complaint.split('`').find(|part| part.starts_with("#extension"));
        directive.is_some_and(|line| {
            setting.compile(&self.source.replacen('\n', &format!("\n{line}\n"), 1)).is_ok()
        })
    }
}

impl Setting {
    pub fn latest(stage: Stage) -> Setting {
        Setting { version: "460", target: Target::Vulkan, stage }
    }

    fn is_es(self) -> bool {
        self.version == "100" || self.version.ends_with("es")
    }

    /// A shader that is to use the builtin `name`.
    pub fn shader(self, name: &str, extensions: &str, globals: &str, main: &str) -> String {
        let mut source = format!("#version {}\n", self.version);
        let has_every_type = self.target != Target::Text && !self.is_es();
        let for_types = EXTENSIONS.split_whitespace().filter(|_| has_every_type);
        for name in for_types.chain(extensions.split_whitespace().map(|name| &name["GL_".len()..])) {
            writeln!(source, "#extension GL_{name} : enable").unwrap();
        }
        source += match self.stage {
            Stage::Fragment if self.is_es() => "precision highp float;",
            _ if self.target == Target::Text => "",
            Stage::Compute | Stage::Task => "layout(local_size_x = 4) in;",
            Stage::Mesh => {
                "layout(local_size_x = 4) in; layout(points, max_vertices = 1, max_primitives = 1) out;"
            }
            Stage::Geometry => "layout(points) in; layout(points, max_vertices = 1) out;",
            Stage::TessControl => "layout(vertices = 1) out;",
            Stage::RayGeneration => {
                "layout(location = 1) rayPayloadEXT float payload; layout(location = 1) callableDataEXT float data;"
            }
            _ => "",
        };
        if name.starts_with("hitObject") && self.target != Target::Text {
            let vendor = if name.ends_with("NV") { "NV" } else { "EXT" };
            write!(source, "layout(location = 1) hitObjectAttribute{vendor} float attributes;").unwrap();
        }
        format!("{source}\n{globals}\nvoid main() {{ {main} }}")
    }

    pub fn compile(self, source: &str) -> Result<Vec<u32>, String> {
        let options = Options {
            stage: Some(self.stage),
            api: if self.target < Target::Opengl { Api::Vulkan } else { Api::Opengl },
            spirv: Version::new(1, if self.target < Target::Opengl { 6 } else { 0 }),
            relaxed: (self.target == Target::RelaxedVulkan).then(Default::default),
            targets_spirv: self.target != Target::Text,
            is_whole_stage: self.target != Target::Text,
            auto_bindings: true,
            auto_locations: true,
            ..Options::default()
        };
        let compilation = nanoshade::compile("call", source, options);
        match compilation.succeeded() {
            true => Ok(compilation.words().unwrap_or_default().into()),
            false => Err(compilation
                .messages()
                .filter(|it| it.severity == Severity::Error)
                .take(1)
                .map(|it| it.text)
                .collect()),
        }
    }

    pub fn attempt(self, source: String) -> Result<(), Refusal> {
        self.compile(&source).map(drop).map_err(|complaint| Refusal { source, complaint })
    }
}

pub struct Overload {
    /// Tells its names from those of the others in a batch.
    pub number: usize,
    pub name: String,
    pub result: String,
    /// How each is passed, as `BuiltinFunction` has it, and its type.
    pub parameters: Vec<(&'static str, String)>,
    pub extensions: String,
}

/// Some globals, and a block that makes a call with them.
pub struct Call(String, String);

impl Overload {
    /// A call that nanoshade accepts.
    pub fn call(&self, setting: Setting) -> Result<Call, Refusal> {
        let attempt = |constants| {
            let call = self.write_call(setting, constants);
            setting.attempt(setting.shader(&self.name, &self.extensions, &call.0, &call.1)).map(|()| call)
        };
        CONSTANTS[1..]
            .iter()
            .fold(attempt(CONSTANTS[0]), |call, &constants| call.or_else(|_| attempt(constants)))
    }

    fn write_call(&self, setting: Setting, (constant, zero): (usize, usize)) -> Call {
        let (mut globals, mut arguments) = (String::new(), Vec::new());
        for (from_last, (passing, ty)) in self.parameters.iter().rev().enumerate() {
            let is_integer =
                ["int", "uint", "bool", "ivec", "uvec"].iter().any(|prefix| ty.starts_with(prefix));
            if self.name.contains("Barrier") {
                let order = match self.name.as_str() {
                    "controlBarrierWait" => "gl_SemanticsAcquire",
                    _ => "gl_SemanticsRelease",
                };
                arguments.push(
                    [order, "gl_StorageSemanticsBuffer", "gl_ScopeSubgroup", "gl_ScopeSubgroup"][from_last]
                        .into(),
                );
            } else if is_integer && from_last < constant && ["in", "const"].contains(passing) {
                let value = |ty| format!("{ty}({})", u8::from(from_last >= zero));
                let elements = ty.split_once("[4]").map(|(element, _)| vec![value(element); 4].join(", "));
                arguments.push(elements.map_or(value(ty), |elements| format!("{ty}({elements})")));
            } else {
                let name = arguments.push_mut(format!("a{}_{from_last}", self.number));
                globals += &self.declaration(setting, self.parameters.len() - 1 - from_last, name);
            }
        }
        arguments.reverse();
        let before = match self.result.as_str() {
            _ if self.name == "endInvocationInterlockARB" => "beginInvocationInterlockARB(); ".into(),
            "void" => String::new(),
            result => format!("{result} r = "),
        };
        Call(globals, format!("{{ {before}{}({}); }}", self.name, arguments.join(", ")))
    }

    /// Declares the variable `name` for a parameter.
    fn declaration(&self, setting: Setting, index: usize, name: &str) -> String {
        let (passing, ty) = &self.parameters[index];
        let has = |word| ty.contains(word);
        let uniform = if setting.is_es() { "uniform highp" } else { "uniform" };
        let storage = match () {
            _ if has("image") => format!("layout({}) {uniform}", self.format(ty)),
            _ if has("subpass") => format!("layout(input_attachment_index = {}) {uniform}", self.number),
            _ if has("attachment") => format!("layout(location = {}) tileImageEXT", self.number),
            _ if has("ampler") || has("texture") || has("accel") => uniform.into(),
            _ if index > 0 || has("rayQuery") || has("hitObject") => String::new(),
            _ if self.name.starts_with("atomicCounter") => {
                return format!("layout(binding = 0) uniform atomic_uint {name};");
            }
            _ if self.name == "interpolateAtVertexAMD" => "__explicitInterpAMD in".into(),
            _ if self.name.starts_with("interpolate") => "flat in".into(),
            _ if *passing == "ref" => return format!("buffer B{name} {{ {ty} {name}; }};"),
            _ => String::new(),
        };
        format!("{storage} {ty} {name};")
    }

    fn format(&self, image: &str) -> &'static str {
        const FORMATS: [(&str, &str); 5] =
            [("i64", "r64i"), ("u64", "r64ui"), ("ii", "r32i"), ("u", "r32ui"), ("f16", "rgba16f")];
        match self.result.as_str() {
            "f16vec2" => "rg16f",
            "f16vec4" => "rgba16f",
            _ => FORMATS.iter().find(|(prefix, _)| image.starts_with(prefix)).map_or("r32f", |row| row.1),
        }
    }

    pub fn batch(&self, setting: Setting) -> Batch {
        // Vulkan has no rectangle textures, no texels of 16 bits, and no integer input that is not flat.
        let is_foreign =
            |ty: &String| ty.contains("Rect") || ty.starts_with("f16") && !ty.starts_with("f16vec");
        let is_vulkan = setting.target < Target::Opengl
            && self.name != "interpolateAtVertexAMD"
            && !self.parameters.iter().any(|(_, ty)| is_foreign(ty));
        let environment = if is_vulkan { "vulkan1.3" } else { "spv1.6" };
        Batch { name: self.name.clone(), extensions: self.extensions.clone(), setting, environment }
    }
}

/// What the calls that share a module have in common.
#[derive(PartialEq, Eq, Hash)]
pub struct Batch {
    name: String,
    extensions: String,
    setting: Setting,
    environment: &'static str,
}

impl Batch {
    pub fn validate(&self, calls: &[Call], folder: &Path) -> Result<(), String> {
        let (globals, main): (String, String) = calls.iter().map(|call| (&*call.0, &*call.1)).collect();
        let words = self.setting.compile(&self.setting.shader(&self.name, &self.extensions, &globals, &main));
        let verdict = words.and_then(|words| {
            if self.setting.target == Target::Text {
                Ok(())
            } else {
                validate(&words, self.environment, folder)
            }
        });
        verdict.map_err(|complaint| format!("{}: {}", self.name, complaint.trim()))
    }
}

pub fn validate(words: &[u32], environment: &str, folder: &Path) -> Result<(), String> {
    let path = folder.join("a.spv");
    fs::write(&path, words.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<_>>()).unwrap();
    validate_file(&path, environment)
}

pub fn validate_file(path: &Path, environment: &str) -> Result<(), String> {
    let output =
        Command::new("spirv-val").args(["--target-env", environment]).arg(path).output().expect("spirv-val");
    if output.status.success() { Ok(()) } else { Err(String::from_utf8_lossy(&output.stderr).into()) }
}
