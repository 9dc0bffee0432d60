//! Types as they are written.

use nanoshade_ir::hir::{self, ExprKind as Hir};
use nanoshade_ir::spv::{Decoration, Dim, ExecutionMode};
use nanoshade_ir::{Decorations, Image, List, Op, Scalar, Shape, Symbol, Type, TypeKind};

use super::objects::BufferKind;
use super::scope::{HlslEntity, is_type};
use super::templates::{Argument, Head};
use super::{Checker, Entity};
use crate::sym;
use crate::table::{Table, include_table};

bitflags::bitflags! {
    /// What the source says of a type that is no part of the [`Type`], and goes on declarations instead.
    #[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
    pub struct Traits: u16 {
        const CONST = 1 << 0;
        /// It has 32 bits, but was written as if it had 16.
        const NARROW = 1 << 1;
        /// It has a minimum precision.
        const RELAXED = 1 << 2;
        const NORMALIZED = 1 << 3;
        const ROW_MAJOR = 1 << 4;
        const COLUMN_MAJOR = 1 << 5;
        const INPUT_PATCH = 1 << 6;
        const OUTPUT_PATCH = 1 << 7;
        const ORDERED = 1 << 8;
        /// It is `string`, whose type is `void`.
        const TEXT = 1 << 9;
    }
}

/// A type, with all that the source says of it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Spelled {
    pub ty: Type,
    pub traits: Traits,
    pub ray_flags: u32,
}

impl From<Type> for Spelled {
    fn from(ty: Type) -> Spelled {
        Spelled { ty, traits: Traits::empty(), ray_flags: 0 }
    }
}

impl Spelled {
    pub fn with(self, traits: Traits) -> Spelled {
        let majorness = Traits::ROW_MAJOR | Traits::COLUMN_MAJOR;
        let kept = if traits.intersects(majorness) { self.traits - majorness } else { self.traits };
        Spelled { traits: kept | traits, ..self }
    }

    /// Adds what a declaration of this type must remember.
    pub fn decorate(self, decorations: &mut Decorations) {
        for (wanted, decoration) in [
            (Traits::NARROW, Decoration::Narrow),
            (Traits::RELAXED, Decoration::RelaxedPrecision),
            (Traits::INPUT_PATCH, Decoration::InputPatch),
            (Traits::OUTPUT_PATCH, Decoration::OutputPatch),
            (Traits::ORDERED, Decoration::Ordered),
        ] {
            if self.traits.contains(wanted) {
                decorations.add(decoration);
            }
        }
        if self.ray_flags != 0 {
            decorations.set_number(Decoration::RayFlags, self.ray_flags);
        }
    }
}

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

#[derive(Clone, Copy, PartialEq)]
pub enum TextureKind {
    Sampled,
    Combined,
    Storage,
    Ordered,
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
    /// Whether an expression is a type rather than a value.
    pub(super) fn names_type(&mut self, expr: hir::ExprId) -> bool {
        match self.hir[expr].kind {
            Hir::Qualified { .. } | Hir::Struct { .. } | Hir::Enum { .. } => true,
            Hir::Index { base, .. } => self.names_type(base),
            _ => self.path(expr).is_some_and(|(name, entity)| {
                entity.map_or(keyword(name).is_some(), |entity| is_type(&entity))
            }),
        }
    }

    pub(super) fn resolve_type(&mut self, expr: hir::ExprId) -> Spelled {
        let hir::Expr { kind, span } = self.hir[expr];
        self.b.span = span;
        match kind {
            Hir::Struct { name, bases, members } => self.structure(name, bases, members).into(),
            Hir::Enum { name, scoped, base, values } => self.enumeration(name, scoped, base, values).into(),
            Hir::Qualified { qualifiers, ty } => {
                let traits = self.qualifiers(qualifiers).traits;
                self.resolve_type(ty).with(traits)
            }
            Hir::Index { .. } => {
                let (mut element, mut dimensions) = (expr, Vec::new());
                while let Hir::Index { base, index } = self.hir[element].kind {
                    dimensions.insert(0, index);
                    element = base;
                }
                let element = self.resolve_type(element);
                Spelled { ty: self.array_type(element.ty, &dimensions), ..element }
            }
            _ => match self.path_where(expr, is_type) {
                Some((name, entity)) => self.named_type(name, entity),
                None => self.no_type("expected a type"),
            },
        }
    }

    /// The type of a name that is bound to `entity`, or else is a builtin one.
    pub(super) fn named_type(&mut self, name: Symbol, entity: Option<Entity>) -> Spelled {
        match entity {
            Some(Entity::Type(ty) | Entity::Language(HlslEntity::Enum(_, ty))) => ty.into(),
            Some(Entity::Language(HlslEntity::Alias(spelled))) => spelled,
            Some(Entity::Error) => Type::ERROR.into(),
            Some(Entity::Language(HlslEntity::Template(_))) => {
                let instance = self.specialize(name, entity, List::EMPTY);
                self.named_type(name, Some(instance))
            }
            None if let Some(keyword) = keyword(name) => self.builtin_type(name, keyword, &[]),
            None if self.find(name).is_none() => {
                self.undeclared(name, "is not the name of a type");
                Type::ERROR.into()
            }
            _ => self.no_type(format!("`{}` is not a type", self.text(name))),
        }
    }

    #[cold]
    pub(super) fn no_type(&mut self, message: impl Into<String>) -> Spelled {
        self.error(message);
        Type::ERROR.into()
    }

    /// A scalar type that has 16 bits only if such types are enabled.
    pub(super) fn narrow_scalar(&self, scalar: Scalar) -> Scalar {
        match scalar {
            _ if scalar.bits() != 16 || self.b.cx.options.hlsl.native_16bit_types => scalar,
            Scalar::F16 => Scalar::F32,
            _ => Scalar::integer(32, scalar.is_signed()),
        }
    }

    pub(super) fn builtin_type(&mut self, name: Symbol, keyword: Keyword, arguments: &[Argument]) -> Spelled {
        use Argument::{Type as Of, Value};
        let float = Spelled::from(Type::F32);
        let spelled = match (keyword, arguments) {
            (Keyword::Number(written, traits, rows, columns), []) => {
                let scalar = self.narrow_scalar(written);
                if scalar != written && traits.is_empty() {
                    self.error_about(name, "needs 16-bit types to be enabled");
                }
                let shape = match (rows, columns) {
                    (0, 0) => Shape::Scalar,
                    (0, size) => Shape::Vector { size },
                    _ => Shape::Matrix { columns: rows, rows: columns },
                };
                let traits = if scalar == written { Traits::empty() } else { traits };
                return Spelled::from(Type::numeric(scalar, shape)).with(traits);
            }
            (Keyword::Void, []) => return Type::VOID.into(),
            (Keyword::Text, []) => return Spelled::from(Type::VOID).with(Traits::TEXT),
            (Keyword::OldSampler(dim), []) if self.b.cx.options.hlsl.dx9_semantics => self
                .b
                .cx
                .types
                .intern(TypeKind::SampledImage { image: Image { dim, ..Image::DEFAULT } })
                .into(),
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

    pub(super) fn size_argument(&mut self, argument: Argument, most: u32) -> Option<u32> {
        let size =
            if let Argument::Value(size) = argument { self.b.cx.constants.integer(size) } else { None };
        let size = size.filter(|size| (1..=most.into()).contains(size)).map(|size| size as u32);
        self.check(size.is_some(), &format!("this template argument must be a number from 1 to {most}"));
        size
    }

    /// The SPIR-V order of the matrices in a member of this type. Its rows and columns are HLSL's swapped.
    pub(super) fn majorness(&self, Spelled { ty, traits, .. }: Spelled) -> Option<Decoration> {
        let is_row_major = traits.contains(Traits::ROW_MAJOR)
            || (self.lang.is_row_major && !traits.contains(Traits::COLUMN_MAJOR));
        let order = if is_row_major { Decoration::ColMajor } else { Decoration::RowMajor };
        self.b.cx.types.innermost(ty).is_matrix().then_some(order)
    }

    /// Says how the matrices of a member of this type lie in memory.
    pub(super) fn add_majorness(&self, spelled: Spelled, decorations: &mut Decorations) {
        let Some(order) = self.majorness(spelled) else { return };
        decorations.add(order);
        if let (Some(Shape::Matrix { columns: 1, rows: 2.. }), Decoration::RowMajor)
        | (Some(Shape::Matrix { columns: 2.., rows: 1 }), Decoration::ColMajor) =
            (self.b.cx.types.innermost(spelled.ty).shape(), order)
        {
            decorations.add(Decoration::Spread);
        }
    }
}
