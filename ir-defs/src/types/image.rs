//! What describes an image type.

use super::Type;
use crate::Scalar;
use crate::spv::{Dim, ImageFormat};

ir_record! {
    /// The description of an image type.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub struct Image {
        /// The scalar that reading it gives.
        pub texel: Scalar = Scalar::F32,
        /// How many of them the source sees in a texel. SPIR-V does not record this.
        pub components: u8 = 4,
        /// The type that HLSL source sees a texel as, if that is not `components` times `texel`.
        pub seen_as: Type = Type::VOID,
        /// Its dimensionality.
        pub dim: Dim = Dim::Dim2D,
        /// Whether it has layers.
        pub arrayed: bool = false,
        /// Whether it has several samples in a texel.
        pub multisampled: bool = false,
        /// Whether it is meant for depth comparison.
        pub depth: bool = false,
        /// Whether it is read and written without a sampler.
        pub storage: bool = false,
        /// The format of its texels in memory.
        pub format: ImageFormat = ImageFormat::Unknown,
    }
}

impl Image {
    /// How many coordinates pick a point in one layer.
    pub fn dimensions(self) -> u8 {
        match self.dim {
            Dim::Dim1D | Dim::DimBuffer => 1,
            Dim::Dim3D | Dim::DimCube => 3,
            _ => 2,
        }
    }

    /// How many components its size has, counting the layers.
    pub fn size_components(self) -> u8 {
        self.dimensions() - u8::from(self.dim == Dim::DimCube) + u8::from(self.arrayed)
    }

    /// What GLSL calls the type, with a sampler or without.
    pub fn glsl_name(self, is_combined: bool) -> String {
        let texel = match self.texel {
            Scalar::F32 => "",
            Scalar::I32 => "i",
            Scalar::U32 => "u",
            other => other.name(),
        };
        let dim = self.dim.name().unwrap_or_default().trim_start_matches("Dim");
        let (family, dim) = match self.dim {
            Dim::DimSubpassData => ("subpass", "Input"),
            _ if self.storage => ("image", dim),
            _ => (if is_combined { "sampler" } else { "texture" }, dim),
        };
        let features = [(self.multisampled, "MS"), (self.arrayed, "Array"), (self.depth, "Shadow")];
        let features: String = features.iter().filter(|it| it.0).map(|it| it.1).collect();
        format!("{texel}{family}{}{features}", dim.replace("Rect", "2DRect"))
    }

    /// Whether it can have more than one level of detail.
    pub fn has_levels(self) -> bool {
        !self.storage && !self.multisampled && !matches!(self.dim, Dim::DimRect | Dim::DimBuffer)
    }
}
