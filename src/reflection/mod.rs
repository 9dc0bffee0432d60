//! What an application must know of a module to use it: its entry points, resources, stage variables and constants.
//!
//! ```
//! use nanoshade::reflection::{ResourceKind, Type};
//! use nanoshade::{Options, Stage};
//!
//! let source = "#version 450\nlayout(binding = 2) buffer Sums { vec3 last; uint all[]; }; void main() { all[0]++; }";
//! let options = Options { stage: Some(Stage::Compute), reflects: true, ..Options::default() };
//! let reflection = nanoshade::compile("a.comp", source, options).reflection.unwrap();
//!
//! let sums = &reflection.resources[0];
//! assert_eq!((sums.kind, sums.set, sums.binding), (ResourceKind::StorageBuffer, Some(0), Some(2)));
//! let Type::Struct(index) = sums.ty else { panic!() };
//! assert_eq!(reflection.structs[index].members[1].offset, Some(12));
//! ```

mod build;
#[cfg(feature = "json")]
mod json;

use nanoshade_ir::spv::BuiltIn;
use nanoshade_ir::{Image, Op, Scalar, Stage};

pub(crate) use self::build::reflect;

/// The interface of a module as it was emitted. Its names are the source's, even if the module was stripped of them.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Reflection {
    /// Its entry points.
    pub entry_points: Vec<EntryPoint>,
    /// What the application supplies: descriptors, push constants, shader records and OpenGL's uniforms.
    pub resources: Vec<Resource>,
    /// Its stage inputs, builtins among them.
    pub inputs: Vec<StageVariable>,
    /// Likewise, its outputs.
    pub outputs: Vec<StageVariable>,
    /// Its specialisation constants, in the order of their ids.
    pub specialization_constants: Vec<SpecializationConstant>,
    /// The structs that [`Type::Struct`] refers to.
    pub structs: Vec<Struct>,
}

/// A function that a pipeline stage can run.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct EntryPoint {
    /// The name by which the application asks for it.
    pub name: String,
    /// Its stage.
    pub stage: Stage,
    /// The size of its workgroups, if it has those.
    pub workgroup_size: Option<[Count; 3]>,
}

/// A length or a size, which specialisation may change.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Count {
    /// It is always this.
    Fixed(u32),
    /// It is a specialisation constant.
    Specialized {
        /// The constant's id.
        id: u32,
        /// Its value unless overridden.
        default: u32,
    },
    /// It is computed from specialisation constants, and is this when none is overridden.
    Computed(u32),
}

impl Count {
    /// Its value when no specialisation constant is overridden.
    pub fn default_value(self) -> u32 {
        let (Count::Fixed(value) | Count::Specialized { default: value, .. } | Count::Computed(value)) = self;
        value
    }
}

/// Something that the application supplies, or an array of them.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Resource {
    /// The variable's name, or for an anonymous block its block name.
    pub name: String,
    /// What it is.
    pub kind: ResourceKind,
    /// Its type, with any arrays.
    pub ty: Type,
    /// Its descriptor set.
    pub set: Option<u32>,
    /// Its binding.
    pub binding: Option<u32>,
    /// The location of one of OpenGL's uniforms.
    pub location: Option<u32>,
    /// The index of an input attachment.
    pub input_attachment_index: Option<u32>,
    /// Whether its declaration lets the shader read it.
    pub is_readable: bool,
    /// Likewise, write it.
    pub is_writable: bool,
    /// The indices of the entry points that statically use it.
    pub used_by: Vec<usize>,
}

/// What a [`Resource`] is. Most are one of Vulkan's descriptor types.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ResourceKind {
    /// A sampler alone.
    Sampler,
    /// An image with a sampler.
    CombinedImageSampler,
    /// An image that takes a separate sampler.
    SampledImage,
    /// An image that is read and written without one.
    StorageImage,
    /// A buffer of texels that is only fetched from.
    UniformTexelBuffer,
    /// A buffer of texels that is read and written.
    StorageTexelBuffer,
    /// A uniform buffer.
    UniformBuffer,
    /// A storage buffer.
    StorageBuffer,
    /// A subpass input.
    InputAttachment,
    /// An acceleration structure.
    AccelerationStructure,
    /// A tensor.
    Tensor,
    /// A block of push constants.
    PushConstants,
    /// The data of a record in a shader binding table.
    ShaderRecord,
    /// One of OpenGL's atomic counters.
    AtomicCounter,
    /// One of OpenGL's uniforms outside a block.
    Uniform,
}

/// An input or an output of a stage.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct StageVariable {
    /// The variable's name, or for an anonymous block its block name.
    pub name: String,
    /// Its type, with any array over vertices or primitives.
    pub ty: Type,
    /// Its first location. A block may give one to each member instead.
    pub location: Option<u32>,
    /// Its first component.
    pub component: Option<u32>,
    /// Which input of dual-source blending it is.
    pub index: Option<u32>,
    /// The builtin that it is.
    pub builtin: Option<BuiltIn>,
    /// The indices of the entry points that statically use it.
    pub used_by: Vec<usize>,
}

/// A scalar that the application may override.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct SpecializationConstant {
    /// Its name, which is empty if it has only an id.
    pub name: String,
    /// Its id.
    pub id: u32,
    /// Its type.
    pub scalar: Scalar,
    /// The bits of its value unless overridden.
    pub default: u64,
}

/// A type as SPIR-V has it: a `bool` in a buffer is a `u32`, and an HLSL row is a column.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Type {
    /// A scalar, a vector or a matrix.
    Numeric {
        /// What it is made of.
        scalar: Scalar,
        /// The components of a vector or a column, and otherwise 1.
        rows: u32,
        /// The columns of a matrix, and otherwise 1.
        columns: u32,
    },
    /// An array.
    Array {
        /// What it holds.
        element: Box<Type>,
        /// How many, unless that is known only at run time.
        length: Option<Count>,
        /// In a buffer, the bytes from one element to the next.
        stride: Option<u32>,
    },
    /// The struct with this index in [`Reflection::structs`].
    Struct(usize),
    /// The device address of a value of this type.
    Reference(Box<Type>),
    /// An image, with or without a sampler.
    Image(Image),
    /// Any other type, by the instruction that declares it.
    Opaque(Op),
}

/// A struct or a block. One that is laid out in two ways is two structs.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Struct {
    /// Its name.
    pub name: String,
    /// In a buffer, the bytes up to the end of its last member.
    pub size: Option<u32>,
    /// Its members, in order.
    pub members: Vec<Member>,
}

/// A member of a [`Struct`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Member {
    /// Its name.
    pub name: String,
    /// Its type.
    pub ty: Type,
    /// The bytes from the start of the struct.
    pub offset: Option<u32>,
    /// If it has an offset, the bytes that it spans. An array without a length spans none.
    pub size: Option<u32>,
    /// For a matrix or an array of them, the bytes from one column to the next, or if it is row-major, one row.
    pub matrix_stride: Option<u32>,
    /// Whether such a matrix lies row by row.
    pub is_row_major: bool,
    /// Its first location, in a block of a stage.
    pub location: Option<u32>,
    /// The builtin that it is.
    pub builtin: Option<BuiltIn>,
}
