//! The types of textures, and their formats.

use nanoshade_ir::spv::{Dim, ImageFormat};
use nanoshade_ir::{Image, Scalar, Type, TypeKind};

use super::{Spelled, Traits};
use crate::hlsl::Checker;

#[derive(Clone, Copy, PartialEq)]
pub enum TextureKind {
    Sampled,
    Combined,
    Storage,
    Ordered,
}

/// The type that the source sees a texel as.
pub fn texel_type(image: Image) -> Type {
    if image.seen_as == Type::VOID { Type::vector(image.texel, image.components) } else { image.seen_as }
}

impl Checker<'_> {
    /// Vulkan's images hold only scalars of 32 bits, and integers of 64.
    pub fn texture_type(&mut self, image: Image, kind: TextureKind, element: Spelled) -> Spelled {
        let mut scalars = Vec::new();
        if let Some(1..=4) = self.b.cx.leaf_count(element.ty) {
            self.leaf_types(element.ty, &mut scalars);
        }
        let is_uniform = scalars.iter().all(|&each| each == scalars[0]);
        let texel = match scalars.first().and_then(|first| first.scalar()).filter(|_| is_uniform) {
            _ if element.ty == Type::ERROR => return element,
            Some(scalar @ (Scalar::I64 | Scalar::U64)) => scalar,
            _ if element.ty.shape().is_none()
                && kind != TextureKind::Sampled
                && (image.dim != Dim::DimSubpassData || !self.follows_glslang()) =>
            {
                return self.no_type(
                    "the texel of a writable texture or of a subpass input must be a scalar or a vector",
                );
            }
            Some(Scalar::F16 | Scalar::F32) => Scalar::F32,
            Some(scalar) if scalar != Scalar::F64 => Scalar::integer(32, scalar.is_signed()),
            _ => {
                return self
                    .no_type("a texel must be from one to four scalars of one type, other than `double`");
            }
        };
        let components = scalars.len() as u8;
        let seen_as = if element.ty == Type::vector(texel, components) { Type::VOID } else { element.ty };
        let storage = matches!(kind, TextureKind::Storage | TextureKind::Ordered);
        let image = Image { texel, components, seen_as, storage, ..image };
        let ty = self.b.cx.types.intern(match kind {
            TextureKind::Combined => TypeKind::SampledImage { image },
            TextureKind::Sampled if self.b.cx.options.combines_samplers && image.dim != Dim::DimBuffer => {
                TypeKind::SampledImage { image }
            }
            _ => TypeKind::Image { image },
        });
        let order = if kind == TextureKind::Ordered { Traits::ORDERED } else { Traits::empty() };
        Spelled::from(ty).with((element.traits - Traits::CONST) | order)
    }

    /// The format that a storage image or a texel buffer has unless it is given one.
    pub fn implied_format(&self, spelled: Spelled) -> Option<ImageFormat> {
        use ImageFormat as F;
        let image = self.b.cx.types.as_image(self.b.cx.types.innermost(spelled.ty))?;
        let has_format = (image.storage && image.dim != Dim::DimSubpassData) || image.dim == Dim::DimBuffer;
        let is_16bit = spelled.traits.contains(Traits::RELAXED)
            || image.seen_as.scalar().is_some_and(|scalar| scalar.bits() == 16);
        let [one, two, four] = match (image.texel, is_16bit && !self.follows_glslang()) {
            _ if !has_format || self.b.cx.options.hlsl.unknown_image_formats => return None,
            (Scalar::I64, _) => [F::R64i, F::Unknown, F::Unknown],
            (Scalar::U64, _) => [F::R64ui, F::Unknown, F::Unknown],
            (Scalar::I32, false) => [F::R32i, F::Rg32i, F::Rgba32i],
            (Scalar::I32, true) => [F::R16i, F::Rg16i, F::Rgba16i],
            (Scalar::U32, false) => [F::R32ui, F::Rg32ui, F::Rgba32ui],
            (Scalar::U32, true) => [F::R16ui, F::Rg16ui, F::Rgba16ui],
            (_, false) => [F::R32f, F::Rg32f, F::Rgba32f],
            (_, true) => [F::R16f, F::Rg16f, F::Rgba16f],
        };
        let three = if self.follows_glslang() { four } else { F::Unknown };
        Some([one, two, three, four][usize::from(image.components) - 1])
            .filter(|&format| format != F::Unknown)
    }

    /// The types of the scalars and resources in a `ty`.
    fn leaf_types(&self, ty: Type, leaves: &mut Vec<Type>) {
        match self.b.cx.part_count(ty) {
            Some(count) => (0..count)
                .filter_map(|index| self.b.cx.types.part(ty, index))
                .for_each(|part| self.leaf_types(part, leaves)),
            None => leaves.push(ty),
        }
    }
}
