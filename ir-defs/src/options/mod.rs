//! Everything that a user can ask of a compile. Each command-line personality is a table onto [`Options`].

mod bindings;
mod hlsl;
mod stage;
mod version;

pub use self::bindings::{MovedBlock, RelaxedRules, ResourceKind, Shift, UniformLocation};
pub use self::hlsl::{Abi, Bindable, BufferLayout, HlslOptions, Rebinding};
pub use self::stage::Stage;
pub use self::version::Version;
use crate::hir::{GlslVersion, Profile};

ir_record! {
    /// How to compile one shader. Start from `Options::default()`, and set the fields that differ.
    #[derive(Clone, Debug, PartialEq)]
    pub struct Options {
        /// The source language.
        pub language: Language = Language::Glsl,
        /// The stage. GLSL may give it by `#pragma shader_stage` instead; HLSL without one is a library.
        pub stage: Option<Stage> = None,
        /// Whether that stage holds even against the pragma.
        pub is_stage_forced: bool = false,
        /// The entry point's name in the module. The default is `main`.
        pub entry_point: Option<String> = None,
        /// The entry point's name in HLSL source, if that is different.
        pub source_entry_point: Option<String> = None,
        /// The API that will consume the module.
        pub api: Api = Api::Vulkan,
        /// The SPIR-V version.
        pub spirv: Version = Version::new(1, 0),
        /// Whether the source is meant for SPIR-V. If not, it is only checked, and `VULKAN` is not defined.
        pub targets_spirv: bool = true,
        /// The GLSL version of a source without `#version`.
        pub default_version: GlslVersion = GlslVersion { number: 100, profile: Profile::Es },
        /// A GLSL version that overrides `#version`.
        pub forced_version: Option<GlslVersion> = None,
        /// Macros to define and undefine before the source is read, in order.
        pub macros: Vec<Macro> = Vec::new(),
        /// Text to read after those macros and before the source.
        pub preamble: String = String::new(),
        /// Whether GLSL may use `#include` without enabling an extension for it.
        pub implicit_includes: bool = true,
        /// How hard to optimise.
        pub optimization: Optimization = Optimization::Default,
        /// How much the module says of its source.
        pub debug_info: DebugInfo = DebugInfo::Names,
        /// Whether it holds the text of the source too.
        pub embeds_source: bool = false,
        /// Whether the compile also describes the module's interface.
        pub reflects: bool = false,
        /// Whether the optimiser keeps the resources that no code uses.
        pub keeps_unused_bindings: bool = false,
        /// Likewise, the stage inputs. Outputs always stay.
        pub keeps_unused_inputs: bool = false,
        /// Whether GLSL stage variables without a location get one. Otherwise they are errors.
        pub auto_locations: bool = false,
        /// Whether resources without a binding get one. Otherwise they are errors, except under DXC's ABI.
        pub auto_bindings: bool = false,
        /// Whether automatic bindings count each kind of resource apart, as OpenGL does.
        pub bindings_per_kind: bool = false,
        /// The first automatic location of OpenGL's uniforms.
        pub first_uniform_location: u32 = 0,
        /// Locations for those of them that declare none.
        pub uniform_locations: Vec<UniformLocation> = Vec::new(),
        /// Whether every texture is combined with a sampler, which takes the place of those in the source.
        pub combines_samplers: bool = false,
        /// Whether GLSL's mistakes whose meaning is plain, such as a missing `#extension`, are only warnings.
        pub relaxes_errors: bool = false,
        /// Whether GLSL is a library, without `main`, that exports each of its functions.
        pub exports_functions: bool = false,
        /// Whether GLSL that was written for OpenGL may be compiled for Vulkan, and how.
        pub relaxed: Option<RelaxedRules> = None,
        /// Whether a vector in a GLSL block needs only its scalar's alignment, as in HLSL.
        pub hlsl_offsets: bool = false,
        /// Whether the `y` of each `gl_Position` is negated.
        pub inverts_y: bool = false,
        /// Whether `min`, `max` and `clamp` give the other operand when one is NaN.
        pub nan_clamp: bool = false,
        /// Whether the source is a whole stage, and so must have `main` and all that it calls.
        pub is_whole_stage: bool = true,
        /// Whether the preprocessed text is all that is wanted, so that no parser will look at its literals.
        pub is_only_preprocessed: bool = false,
        /// The limits of the implementation that differ from the defaults.
        pub limits: Vec<Limit> = Vec::new(),
        /// Offsets added to binding numbers.
        pub shifts: Vec<Shift> = Vec::new(),
        /// What concerns HLSL alone.
        pub hlsl: HlslOptions = HlslOptions::DEFAULT,
    }
}

impl Options {
    /// The entry point's name in the module.
    pub fn entry_name(&self) -> &str {
        self.entry_point.as_deref().unwrap_or("main")
    }

    /// The limit that glslang's configuration files call `name`.
    pub fn limit(&self, name: &str, default: i64) -> i64 {
        self.limits.iter().rfind(|limit| limit.name == name).map_or(default, |limit| limit.value)
    }

    /// Whether the source is HLSL.
    pub fn is_hlsl(&self) -> bool {
        self.language == Language::Hlsl
    }

    /// Whether the source is HLSL, and is to get DXC's bindings, locations, packing and names.
    pub fn follows_dxc(&self) -> bool {
        self.is_hlsl() && self.hlsl.abi == Abi::Dxc
    }
}

ir_enum! {
    /// A source language.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub enum Language {
        /// The OpenGL Shading Language.
        Glsl,
        /// The High-Level Shading Language.
        Hlsl,
    }
}

ir_enum! {
    /// A graphics API.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub enum Api {
        /// Vulkan.
        Vulkan,
        /// OpenGL with `ARB_gl_spirv`.
        Opengl,
    }
}

ir_enum! {
    /// How hard to optimise.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub enum Optimization {
        /// Only what is quick, and what HLSL needs to be legal.
        Default,
        /// For the time that the shader takes.
        Speed,
        /// For the size of the module.
        Size,
    }
}

ir_enum! {
    /// How much a module says of its source. Each level has all that those before it have.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
    pub enum DebugInfo {
        /// Nothing.
        Stripped,
        /// The language, and the names of variables, structs and functions.
        Names,
        /// The file and the line of each instruction.
        Lines,
        /// Types, scopes, inlined calls and where each variable is, as `NonSemantic.Shader.DebugInfo.100`.
        Full,
    }
}

ir_enum! {
    /// A change to the predefined macros.
    #[derive(Clone, Debug, PartialEq, Eq)]
    pub enum Macro {
        /// As `#define name value`. The name may have a parameter list.
        Define { name: String, value: String },
        /// As `#undef name`.
        Undefine { name: String },
    }
}

ir_record! {
    /// A limit of the implementation.
    #[derive(Clone, Debug, PartialEq, Eq)]
    pub struct Limit {
        /// Its name in glslang's configuration files, such as `MaxDrawBuffers`.
        pub name: String = String::new(),
        /// Its value.
        pub value: i64 = 0,
    }
}
