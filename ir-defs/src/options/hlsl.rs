//! The options that concern HLSL alone.

use super::Version;
use crate::Packing;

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
