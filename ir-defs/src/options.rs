//! Everything that a user can ask of a compile. Each command-line personality is a table onto [`Options`].

use crate::Packing;
use crate::hir::{GlslVersion, Profile};
use crate::spv::{ExecutionModel, StorageClass};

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

ir_record! {
    /// The options that concern HLSL alone.
    #[derive(Clone, Debug, PartialEq)]
    pub struct HlslOptions {
        /// Whose bindings, locations, packing and names to follow.
        pub abi: Abi = Abi::Dxc,
        /// The year of the language version.
        pub version: u32 = 2021,
        /// The shader model.
        pub shader_model: Version = Version::new(6, 0),
        /// Whether `half` and the minimum-precision types really have 16 bits.
        pub native_16bit_types: bool = false,
        /// Whether matrices are row-major unless declared otherwise.
        pub row_major: bool = false,
        /// Under glslang's ABI, whether buffers and images take the shifts of `t` and `u` registers.
        pub shifts_by_register_class: bool = false,
        /// Whether intrinsics lack the overloads that glslang lacks, such as `normalize` of a scalar.
        pub glslang_intrinsics: bool = false,
        /// Whether `sampler2D` and the semantics `COLOR`, `DEPTH`, `POSITION`, `PSIZE` and `VPOS` mean what they did in Direct3D 9.
        pub dx9_semantics: bool = false,
        /// The rules for offsets in buffers.
        pub layout: BufferLayout = BufferLayout::Default,
        /// Whether the matrices in a byte-address buffer lie row by row.
        pub row_major_byte_buffers: bool = false,
        /// Whether each element of an array of textures or samplers is a variable with its own binding.
        pub flatten_resource_arrays: bool = false,
        /// Whether storage images and texel buffers have no format unless they are given one.
        pub unknown_image_formats: bool = false,
        /// Whether locations follow the alphabetical order of the semantics.
        pub alphabetical_locations: bool = false,
        /// Whether the `y` of an output `SV_Position` is negated.
        pub invert_y: bool = false,
        /// Whether the `w` of a pixel shader's `SV_Position` is Direct3D's, the reciprocal of Vulkan's.
        pub dx_position_w: bool = false,
        /// Whether `SV_VertexID` counts from the draw's first vertex, as in Direct3D.
        pub subtract_base_vertex: bool = false,
        /// Whether `SV_InstanceID` counts from the draw's first instance, as in Direct3D.
        pub subtract_base_instance: bool = false,
        /// Whether the module records semantics and counter buffers, for reflection.
        pub reflect: bool = false,
        /// Whether signed zeros, infinities and NaNs must be preserved.
        pub strict_ieee: bool = false,
        /// Whether 32-bit denormals are preserved or flushed, if either is demanded.
        pub preserve_denormals: Option<bool> = None,
        /// Whether the module uses the Vulkan memory model.
        pub vulkan_memory_model: bool = false,
        /// Whether invocations reconverge as soon as they can.
        pub maximal_reconvergence: bool = false,
        /// The SPIR-V extensions that the user has named. They decide between a vendor's and its successor.
        pub extensions: Vec<String> = Vec::new(),
        /// The descriptor set of a resource that names none.
        pub default_set: u32 = 0,
        /// Under DXC's ABI, whether a resource without a register counts on from the shift of its class.
        pub shift_auto_bindings: bool = false,
        /// Whether it is an error for registers to put resources of different kinds at one binding.
        pub refuse_clashing_bindings: bool = true,
        /// Sets and bindings that replace the usual ones.
        pub bindings: Vec<Rebinding> = Vec::new(),
    }
}

impl HlslOptions {
    /// The rules for offsets in a constant buffer.
    pub fn constant_packing(&self) -> Packing {
        match self.layout {
            BufferLayout::Default if self.abi == Abi::Dxc => Packing::RelaxedStd140,
            BufferLayout::Default | BufferLayout::DirectX => Packing::DirectXConstant,
            BufferLayout::Opengl => Packing::Std140,
            BufferLayout::Scalar => Packing::DirectXStructured,
        }
    }

    /// The rules for offsets in any other buffer.
    pub fn storage_packing(&self) -> Packing {
        match self.layout {
            BufferLayout::Default => Packing::RelaxedStd430,
            BufferLayout::Opengl => Packing::Std430,
            BufferLayout::DirectX | BufferLayout::Scalar => Packing::DirectXStructured,
        }
    }

    /// Whether the user has named this SPIR-V extension.
    pub fn names(&self, extension: &str) -> bool {
        self.extensions.iter().any(|each| each == extension)
    }

    /// Whether an extension may be used where there is also a way without it.
    pub fn allows(&self, extension: &str) -> bool {
        self.extensions.is_empty()
            || self.names(extension)
            || (self.names("KHR") && extension.starts_with("SPV_KHR"))
    }
}

ir_enum! {
    /// The rules for offsets in HLSL's buffers.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub enum BufferLayout {
        /// Those of the [`Abi`].
        Default,
        /// `std140` and `std430`.
        Opengl,
        /// Direct3D's.
        DirectX,
        /// Everything aligned as its scalars are.
        Scalar,
    }
}

ir_record! {
    /// Where some HLSL resource is to be bound.
    #[derive(Clone, Debug, PartialEq, Eq)]
    pub struct Rebinding {
        /// Which resource.
        pub resource: Bindable = Bindable::Globals,
        /// Its descriptor set.
        pub set: u32 = 0,
        /// Its binding.
        pub binding: u32 = 0,
    }
}

ir_enum! {
    /// What a [`Rebinding`] applies to.
    #[derive(Clone, Debug, PartialEq, Eq)]
    pub enum Bindable {
        /// The buffer of the uniforms that are in no other.
        Globals,
        /// The descriptor heap of resources (`kind` 0), samplers (1) or counters (2).
        Heap { kind: u32 },
        /// What is declared in this `register`, such as `t0`, of this `space`.
        Register { register: String, space: u32 },
        /// The resource that has this `name`, or is in the register of that name.
        Named { name: String },
    }
}

ir_record! {
    /// Where `GL_EXT_vulkan_glsl_relaxed` puts what OpenGL has outside blocks.
    #[derive(Clone, Debug, PartialEq, Eq)]
    pub struct RelaxedRules {
        /// The name of the block of uniforms. The default is `gl_DefaultUniformBlock`.
        pub uniform_block: Option<String> = None,
        /// Its descriptor set.
        pub uniform_set: u32 = 0,
        /// Its binding. By default that is automatic, or else 0.
        pub uniform_binding: Option<u32> = None,
        /// What a block of counters is called, before their binding. The default is `gl_AtomicCounterBlock`.
        pub counter_block: Option<String> = None,
        /// Their descriptor set.
        pub counter_set: u32 = 0,
        /// The blocks that are to have other storage than they are declared with.
        pub moved_blocks: Vec<MovedBlock> = Vec::new(),
    }
}

impl RelaxedRules {
    /// The storage that the block with this name is moved to.
    pub fn storage_of(&self, block: &str) -> Option<StorageClass> {
        self.moved_blocks.iter().rfind(|moved| moved.name == block).map(|moved| moved.class)
    }
}

ir_record! {
    /// Other storage for a block.
    #[derive(Clone, Debug, PartialEq, Eq)]
    pub struct MovedBlock {
        /// Its block name.
        pub name: String = String::new(),
        /// `Uniform`, `StorageBuffer` or `PushConstant`.
        pub class: StorageClass = StorageClass::Uniform,
    }
}

ir_record! {
    /// The location of one of OpenGL's uniforms.
    #[derive(Clone, Debug, PartialEq, Eq)]
    pub struct UniformLocation {
        /// The uniform's name.
        pub name: String = String::new(),
        /// Its location.
        pub location: u32 = 0,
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
    /// The two established ways to map HLSL onto Vulkan.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub enum Abi {
        /// That of `dxc -spirv`.
        Dxc,
        /// That of `glslang -D`.
        Glslang,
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
    /// An offset for the binding numbers of one kind of resource.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Shift {
        /// The resources that it applies to.
        pub kind: ResourceKind = ResourceKind::UniformBuffer,
        /// The descriptor set that it applies to, or all of them.
        pub set: Option<u32> = None,
        /// What to add.
        pub amount: u32 = 0,
    }
}

ir_enum! {
    /// The kinds of resource that can be shifted separately.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub enum ResourceKind {
        /// Samplers; HLSL's `s` registers.
        Sampler,
        /// Sampled images; HLSL's `t` registers.
        Texture,
        /// Images combined with samplers.
        CombinedSampler,
        /// Acceleration structures, except under DXC's ABI.
        AccelerationStructure,
        /// Storage images.
        Image,
        /// Uniform buffers; HLSL's `b` registers.
        UniformBuffer,
        /// Storage buffers.
        StorageBuffer,
        /// HLSL's unordered-access views; its `u` registers.
        Uav,
    }
}

/// A version number of two parts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Version {
    /// The part before the dot.
    pub major: u8,
    /// The part after it.
    pub minor: u8,
}

impl Version {
    /// The version `major.minor`.
    pub const fn new(major: u8, minor: u8) -> Version {
        Version { major, minor }
    }
}

impl std::fmt::Display for Version {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{}.{}", self.major, self.minor)
    }
}

impl std::str::FromStr for Version {
    type Err = std::num::ParseIntError;

    fn from_str(text: &str) -> Result<Version, Self::Err> {
        let (major, minor) = text.split_once('.').unwrap_or((text, ""));
        Ok(Version::new(major.parse()?, minor.parse()?))
    }
}

ir_enum! {
    /// A pipeline stage.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub enum Stage {
        /// The vertex stage.
        Vertex,
        /// Tessellation control; HLSL's hull shader.
        TessControl,
        /// Tessellation evaluation; HLSL's domain shader.
        TessEvaluation,
        /// The geometry stage.
        Geometry,
        /// The fragment stage; HLSL's pixel shader.
        Fragment,
        /// The compute stage.
        Compute,
        /// The task stage; HLSL's amplification shader.
        Task,
        /// The mesh stage.
        Mesh,
        /// Ray generation.
        RayGeneration,
        /// Ray intersection.
        Intersection,
        /// Any hit of a ray.
        AnyHit,
        /// The closest hit of a ray.
        ClosestHit,
        /// A ray's miss.
        Miss,
        /// A callable shader.
        Callable,
    }
}

/// Each stage with its file extension, its description and its execution model.
const STAGES: [(Stage, &str, &str, ExecutionModel); 14] = [
    (Stage::Vertex, "vert", "vertex", ExecutionModel::Vertex),
    (Stage::TessControl, "tesc", "tessellation control", ExecutionModel::TessellationControl),
    (Stage::TessEvaluation, "tese", "tessellation evaluation", ExecutionModel::TessellationEvaluation),
    (Stage::Geometry, "geom", "geometry", ExecutionModel::Geometry),
    (Stage::Fragment, "frag", "fragment", ExecutionModel::Fragment),
    (Stage::Compute, "comp", "compute", ExecutionModel::GLCompute),
    (Stage::Task, "task", "task", ExecutionModel::TaskEXT),
    (Stage::Mesh, "mesh", "mesh", ExecutionModel::MeshEXT),
    (Stage::RayGeneration, "rgen", "ray generation", ExecutionModel::RayGenerationKHR),
    (Stage::Intersection, "rint", "intersection", ExecutionModel::IntersectionKHR),
    (Stage::AnyHit, "rahit", "any-hit", ExecutionModel::AnyHitKHR),
    (Stage::ClosestHit, "rchit", "closest-hit", ExecutionModel::ClosestHitKHR),
    (Stage::Miss, "rmiss", "miss", ExecutionModel::MissKHR),
    (Stage::Callable, "rcall", "callable", ExecutionModel::CallableKHR),
];

impl Stage {
    /// Every stage.
    pub fn all() -> impl Iterator<Item = Stage> {
        STAGES.iter().map(|&(stage, ..)| stage)
    }

    /// The stage whose GLSL files have this extension.
    pub fn from_extension(extension: &str) -> Option<Stage> {
        Stage::all().find(|stage| stage.extension() == extension)
    }

    /// The extension of its GLSL files, such as `frag`.
    pub fn extension(self) -> &'static str {
        STAGES[self as usize].1
    }

    /// Its name in messages, such as `fragment`.
    pub fn description(self) -> &'static str {
        STAGES[self as usize].2
    }

    /// Its name in SPIR-V.
    pub fn execution_model(self) -> ExecutionModel {
        STAGES[self as usize].3
    }
}
