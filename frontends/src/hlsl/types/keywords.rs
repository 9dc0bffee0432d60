//! The builtin names of types, and of templates of types.

use nanoshade_ir::spv::{Dim, ExecutionMode};
use nanoshade_ir::{Image, Op, Scalar, Shape, Symbol, Type, TypeKind};

use super::buffers::BufferKind;
use super::textures::TextureKind;
use super::{Spelled, Traits};
use crate::hlsl::Checker;
use crate::hlsl::templates::{Argument, Head};
use crate::sym;
use crate::table::{Table, include_table};

/// What a builtin name of a type stands for.
#[derive(Clone, Copy)]
pub enum Keyword {
    Void,
    Text,
    /// A scalar with what holds unless 16-bit types are enabled, then its rows and columns, or 0 for none.
    Number(Scalar, Traits, u8, u8),
    Vector,
    Matrix,
    Sampler(bool),
    /// In Direct3D 9, a texture with its sampler.
    OldSampler(Dim),
    Texture(Image, TextureKind),
    /// A buffer, and whether it is rasterizer-ordered.
    Buffer(BufferKind, bool),
    Patch(Traits),
    Stream(ExecutionMode),
    AccelerationStructure,
    RayQuery,
    /// A struct of `float` vectors, with their sizes.
    Record(&'static [(Symbol, u8)]),
    /// `vk::SpirvType`, and how many of its arguments describe its layout.
    Inline(usize),
    /// `vk::integral_constant` or `vk::Literal`, which stand for an operand of an inline type.
    Operand(bool),
    /// `vk::ext_result_id`, which is its argument.
    Same,
}

pub static KEYWORDS: Table<Keyword> = {
    use TextureKind::{Combined as COMBINED, Ordered as ORDERED, Sampled as SAMPLED, Storage as STORAGE};
    use {Keyword::*, Scalar::*};
    const FULL: Traits = Traits::empty();
    const HALF: Traits = Traits::NARROW;
    const MINIMUM: Traits = Traits::NARROW.union(Traits::RELAXED);
    const fn image(dim: Dim, arrayed: bool, multisampled: bool) -> Image {
        Image { dim, arrayed, multisampled, ..Image::DEFAULT }
    }
    include_table!("hlsl_types")
};

pub fn keyword(name: Symbol) -> Option<Keyword> {
    KEYWORDS.get(name).first().map(|&(_, keyword)| keyword)
}

impl Checker<'_> {
    pub fn builtin_type(&mut self, name: Symbol, keyword: Keyword, arguments: &[Argument]) -> Spelled {
        use Argument::{Type as Of, Value};
        let float = Spelled::from(Type::F32);
        let spelled = match (keyword, arguments) {
            (Keyword::Number(scalar, traits, rows, columns), []) => {
                return self.number_type(name, scalar, traits, [rows, columns]);
            }
            (Keyword::Void, []) => return Type::VOID.into(),
            (Keyword::Text, []) => return Spelled::from(Type::VOID).with(Traits::TEXT),
            (Keyword::OldSampler(dim), []) if self.b.cx.options.hlsl.dx9_semantics => {
                let image = Image { dim, ..Image::DEFAULT };
                self.b.cx.types.intern(TypeKind::SampledImage { image }).into()
            }
            (Keyword::OldSampler(_), []) => self.builtin_type(name, Keyword::Sampler(false), &[]),
            (Keyword::Vector, []) => self.shaped(float, [None]),
            (Keyword::Vector, &[Of(scalar)]) => self.shaped(scalar, [None]),
            (Keyword::Vector, &[Of(scalar), size]) => self.shaped(scalar, [Some(size)]),
            (Keyword::Matrix, []) => self.shaped(float, [None, None]),
            (Keyword::Matrix, &[Of(scalar), ref sizes @ ..]) if sizes.len() <= 2 => {
                self.shaped(scalar, [0, 1].map(|index| sizes.get(index).copied()))
            }
            (Keyword::Sampler(comparison), []) => {
                self.b.cx.types.intern(TypeKind::Sampler { comparison }).into()
            }
            (Keyword::Texture(image, kind), []) => {
                self.texture_type(image, kind, Type::vector(Scalar::F32, 4).into())
            }
            (Keyword::Texture(image, kind), &[Of(texel)] | &[Of(texel), Value(_)]) => {
                self.texture_type(image, kind, texel)
            }
            (Keyword::Buffer(kind, is_ordered), _) => {
                let traits = if is_ordered { Traits::ORDERED } else { Traits::empty() };
                Spelled::from(self.buffer_type(name, kind, arguments)).with(traits)
            }
            (Keyword::Patch(role), &[Of(point), count]) => match self.size_argument(count, 32) {
                Some(count) => Spelled { ty: self.b.cx.array_of(point.ty, count), ..point }.with(role),
                None => Type::ERROR.into(),
            },
            (Keyword::Stream(mode), &[Of(vertex)]) => self.stream_type(name, mode, vertex.ty).into(),
            (Keyword::AccelerationStructure, []) => self.opaque(Op::TypeAccelerationStructureKHR, &[]).into(),
            (Keyword::RayQuery, &[Value(flags)] | &[Value(flags), Value(_)]) => {
                let ray_flags = self.b.cx.constants.integer(flags).unwrap_or(0) as u32;
                Spelled { ray_flags, ..self.opaque(Op::TypeRayQueryKHR, &[]).into() }
            }
            (Keyword::Record(members), []) => self.record_type(name, members).into(),
            (Keyword::Inline(skipped), &[Value(opcode), ref rest @ ..]) if rest.len() >= skipped => {
                self.spirv_type(opcode, &rest[skipped..]).into()
            }
            (Keyword::Operand(is_literal), _) => self.operand_type(is_literal, arguments).into(),
            (Keyword::Same, &[Of(same)]) => return same,
            _ => return self.no_type(format!("`{}` cannot take these template arguments", self.text(name))),
        };
        if !arguments.is_empty() && spelled.ty.shape().is_none() {
            self.lang.templates.note_origin(spelled.ty, Head::Builtin(name), arguments);
        }
        spelled
    }

    /// The type of a [`Keyword::Number`]. `traits` hold only if it gets more bits than are `written`.
    fn number_type(&mut self, name: Symbol, written: Scalar, traits: Traits, sizes: [u8; 2]) -> Spelled {
        let scalar = self.narrow_scalar(written);
        if scalar != written && traits.is_empty() {
            self.error_about(name, "needs 16-bit types to be enabled");
        }
        let shape = match sizes {
            [0, 0] => Shape::Scalar,
            [0, size] => Shape::Vector { size },
            [rows, columns] => Shape::Matrix { columns: rows, rows: columns },
        };
        let traits = if scalar == written { Traits::empty() } else { traits };
        Spelled::from(Type::numeric(scalar, shape)).with(traits)
    }

    /// A scalar type that has 16 bits only if such types are enabled.
    pub fn narrow_scalar(&self, scalar: Scalar) -> Scalar {
        match scalar {
            _ if scalar.bits() != 16 || self.b.cx.options.hlsl.native_16bit_types => scalar,
            Scalar::F16 => Scalar::F32,
            _ => Scalar::integer(32, scalar.is_signed()),
        }
    }

    /// `vector<scalar, size>` or `matrix<scalar, rows, columns>`. A size that is left out is 4.
    fn shaped<const N: usize>(&mut self, scalar: Spelled, sizes: [Option<Argument>; N]) -> Spelled {
        let shape = match sizes.map(|size| size.map_or(Some(4), |size| self.size_argument(size, 4)))[..] {
            [Some(size)] => Shape::Vector { size: size as u8 },
            [Some(rows), Some(columns)] => Shape::Matrix { columns: rows as u8, rows: columns as u8 },
            _ => return Type::ERROR.into(),
        };
        if !scalar.ty.is_scalar() && scalar.ty != Type::ERROR {
            return self.no_type(format!("there is no vector or matrix of `{}`", self.type_name(scalar.ty)));
        }
        Spelled { ty: scalar.ty.with_shape(shape), ..scalar }
    }

    pub fn size_argument(&mut self, argument: Argument, most: u32) -> Option<u32> {
        let size =
            if let Argument::Value(size) = argument { self.b.cx.constants.integer(size) } else { None };
        let size = size.filter(|size| (1..=most.into()).contains(size)).map(|size| size as u32);
        self.check(size.is_some(), &format!("this template argument must be a number from 1 to {most}"));
        size
    }
}
