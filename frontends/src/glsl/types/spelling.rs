//! How a message writes a type.

use nanoshade_ir::{Image, Op, Symbol, Type, TypeKind};

use super::generics::Family;
use super::{KEYWORDS, Keyword};
use crate::glsl::Checker;

impl Checker<'_> {
    pub fn spell_type(&self, ty: Type) -> String {
        let (types, mut dimensions, mut element) = (&self.b.cx.types, String::new(), ty);
        while let Some((inner, length)) = types.as_array(element) {
            let length = length.and_then(|length| self.b.cx.constants.default_integer(length));
            dimensions += &format!("[{}]", length.map_or(String::new(), |length| length.to_string()));
            element = inner;
        }
        let keyword = match types.kind(element) {
            TypeKind::Struct { id } => return self.text(types[id].name).to_owned() + &dimensions,
            TypeKind::Pointer { pointee, .. } => return self.spell_type(pointee) + &dimensions,
            TypeKind::SampledImage { image } => Keyword::Combined(image),
            TypeKind::Image { image } => Keyword::Separate(Image { format: Image::DEFAULT.format, ..image }),
            TypeKind::Sampler { comparison } => Keyword::Sampler(comparison),
            TypeKind::Parametric { op, scalar, parameters } => {
                let sizes = self
                    .b
                    .cx
                    .constants
                    .parts(parameters)
                    .iter()
                    .filter_map(|&size| self.b.cx.constants.default_integer(size));
                let sizes: String = sizes.map(|size| format!(", {size}")).collect();
                let name = if op == Op::TypeVectorIdEXT { "vector" } else { "coopmat" };
                return format!("{name}<{}{sizes}>{dimensions}", self.spell_type(Type::of(scalar)));
            }
            TypeKind::Opaque { op: Op::TypeTensorARM, .. } => Keyword::Generic(Family::Tensor),
            TypeKind::Opaque { op: Op::TypeTensorLayoutNV, .. } => Keyword::Generic(Family::TensorLayout),
            TypeKind::Opaque { op: Op::TypeTensorViewNV, .. } => Keyword::Generic(Family::TensorView),
            TypeKind::Opaque { op, .. } => Keyword::Opaque(op),
            _ => Keyword::Plain(element),
        };
        let names = KEYWORDS.iter().filter(|(.., row)| **row == keyword);
        let shortest = names
            .map(|(name, gate, _)| (!self.dialect.allows(&gate), self.text(name).len(), name.index()))
            .min();
        shortest.map_or("spirv_type", |(.., name)| self.text(Symbol::from_index(name))).to_owned()
            + &dimensions
    }
}
