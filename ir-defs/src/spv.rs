//! SPIR-V's enumerants, as numbers with names.
//!
//! Each kind is a plain number rather than a Rust enum, since inline SPIR-V may use values that no grammar
//! lists.
#![allow(non_upper_case_globals)]

use std::fmt;

use crate::Scalar;
use crate::grammar::{Entry, Enumeration};
use crate::text::{Field, Reader, Result, Writer};

/// What a module must declare in order to use something: one of the capabilities and one of the extensions.
#[derive(Clone, Copy, Debug, Default)]
pub struct Requirement {
    /// Any one of these will do.
    pub capabilities: &'static [Capability],
    /// Any one of these will do, and none is needed in a SPIR-V version that includes it.
    pub extensions: &'static [&'static str],
}

macro_rules! enumerants {
    ($kind:ident = $index:literal: $($doc:literal $name:ident = $value:literal;)*) => {
        #[doc = concat!("A SPIR-V `", stringify!($kind), "`.")]
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $kind(pub u32);

        impl $kind {
            $(#[doc = $doc] pub const $name: $kind = $kind($value);)*

            const ENUMERATION: Enumeration = Enumeration($index);

            /// The enumerant that the specification calls `name`.
            pub fn from_name(name: &str) -> Option<$kind> {
                Self::ENUMERATION.named(name).map(|entry| $kind(entry.number))
            }

            /// Its name in the specification, if the grammar has it.
            pub fn name(self) -> Option<&'static str> {
                Self::ENUMERATION.find(self.0).map(Entry::name)
            }

            /// What the grammar says it needs. For a capability, the capabilities are those it implies.
            pub fn requirement(self) -> Requirement {
                Self::ENUMERATION.find(self.0).map(Entry::requirement).unwrap_or_default()
            }
        }

        impl fmt::Debug for $kind {
            fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
                match self.name() {
                    Some(name) => f.write_str(name),
                    None => self.0.fmt(f),
                }
            }
        }

        /// By name or by number.
        impl std::str::FromStr for $kind {
            type Err = std::num::ParseIntError;

            fn from_str(text: &str) -> std::result::Result<Self, Self::Err> {
                Self::from_name(text).map_or_else(|| text.parse().map($kind), Ok)
            }
        }

        impl Field for $kind {
            fn write(&self, w: &mut Writer) {
                w.formatted(format_args!("{self:?}"));
            }

            fn read(r: &mut Reader) -> Result<Self> {
                r.parse(stringify!($kind), |text| text.parse().ok())
            }
        }
    };
}

include!(concat!(env!("OUT_DIR"), "/enumerants.rs"));

impl Decoration {
    /// Whether this is a note between passes, which the emitter leaves out.
    pub fn is_internal(self) -> bool {
        self >= Decoration::Precise
    }
}

impl ImageFormat {
    /// The scalar that an image of this format is read as.
    pub fn texel(self) -> Scalar {
        match self.name().unwrap_or_default() {
            "R64ui" => Scalar::U64,
            "R64i" => Scalar::I64,
            name if name.ends_with("ui") => Scalar::U32,
            name if name.ends_with('i') => Scalar::I32,
            _ => Scalar::F32,
        }
    }
}

impl StorageClass {
    /// Whether variables of this class pass between pipeline stages.
    pub fn is_stage_io(self) -> bool {
        matches!(self, Self::Input | Self::Output)
    }

    /// Whether variables of this class are bound through descriptors.
    pub fn is_resource(self) -> bool {
        matches!(self, Self::UniformConstant | Self::Uniform | Self::StorageBuffer | Self::AtomicCounter)
    }

    /// Whether this is a descriptor heap that is seen through a block.
    pub fn is_heap(self) -> bool {
        matches!(self, Self::ResourceHeap | Self::SamplerHeap)
    }

    /// Whether this memory stays the same while a shader runs.
    pub fn is_read_only(self) -> bool {
        matches!(self, Self::UniformConstant | Self::Uniform | Self::PushConstant | Self::Input)
            || self.is_heap()
    }

    /// Whether the host sees this memory, so that its types need offsets and strides.
    pub fn is_laid_out(self) -> bool {
        matches!(
            self,
            Self::Uniform
                | Self::StorageBuffer
                | Self::PushConstant
                | Self::PhysicalStorageBuffer
                | Self::ShaderRecordBufferKHR
        ) || self.is_heap()
    }
}
