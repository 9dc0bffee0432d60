//! How messages write types.

use nanoshade_ir::spv::Dim;
use nanoshade_ir::{Op, Scalar, Shape, Type, TypeKind};

use super::keywords::{KEYWORDS, Keyword};
use super::objects::Object;
use super::textures::texel_type;
use crate::hlsl::Checker;

impl Checker<'_> {
    pub fn spell_type(&self, ty: Type) -> String {
        let cx = &*self.b.cx;
        match cx.types.kind(ty) {
            TypeKind::Void => "void".into(),
            TypeKind::Numeric { scalar, shape: Shape::Scalar } => scalar_name(scalar).into(),
            TypeKind::Numeric { scalar, shape: Shape::Vector { size } } => {
                format!("{}{size}", scalar_name(scalar))
            }
            TypeKind::Numeric { scalar, shape: Shape::Matrix { columns, rows } } => {
                format!("{}{columns}x{rows}", scalar_name(scalar))
            }
            TypeKind::Array { .. } => {
                let arrays =
                    std::iter::successors(cx.types.as_array(ty), |&(inner, _)| cx.types.as_array(inner));
                let lengths =
                    arrays.map(|(_, length)| length.and_then(|length| cx.constants.default_integer(length)));
                let brackets =
                    lengths.map(|length| length.map_or("[]".into(), |length| format!("[{length}]")));
                self.spell_type(cx.types.innermost(ty)) + &brackets.collect::<String>()
            }
            TypeKind::Pointer { pointee, .. } => self.spell_type(pointee),
            TypeKind::Struct { id } => match self.lang.objects.get(ty) {
                Some(Object::Buffer { name, kind, .. }) if kind.holds_bytes() => self.text(name).into(),
                Some(Object::Buffer { name, element, .. }) => {
                    format!("{}<{}>", self.text(name), self.spell_type(element))
                }
                _ => self.text(cx.types[id].name).into(),
            },
            TypeKind::Sampler { comparison } => {
                ["SamplerState", "SamplerComparisonState"][usize::from(comparison)].into()
            }
            TypeKind::Image { image } | TypeKind::SampledImage { image } => {
                let is_alike = |(_, _, keyword): &(_, _, &Keyword)| {
                    matches!(keyword, Keyword::Texture(row, _)
                        if (row.dim, row.arrayed, row.multisampled) == (image.dim, image.arrayed, image.multisampled))
                };
                let names = KEYWORDS.iter().filter(is_alike).map(|(name, ..)| self.text(name));
                let name =
                    names.filter(|&name| name != "texture").min_by_key(|name| name.len()).unwrap_or_default();
                let prefix = if image.storage && image.dim != Dim::DimSubpassData { "RW" } else { "" };
                format!("{prefix}{name}<{}>", self.spell_type(texel_type(image)))
            }
            TypeKind::Opaque { op: Op::TypeRayQueryKHR, .. } => "RayQuery".into(),
            TypeKind::Opaque { op: Op::TypeAccelerationStructureKHR, .. } => {
                "RaytracingAccelerationStructure".into()
            }
            TypeKind::Error => "?".into(),
            _ => "vk::SpirvType".into(),
        }
    }
}

fn scalar_name(scalar: Scalar) -> &'static str {
    match scalar {
        Scalar::I16 => "int16_t",
        Scalar::U16 => "uint16_t",
        Scalar::I32 | Scalar::LiteralInt => "int",
        Scalar::U32 => "uint",
        Scalar::I64 => "int64_t",
        Scalar::U64 => "uint64_t",
        Scalar::F16 => "half",
        Scalar::F32 | Scalar::LiteralFloat => "float",
        Scalar::F64 => "double",
        _ => scalar.name(),
    }
}
