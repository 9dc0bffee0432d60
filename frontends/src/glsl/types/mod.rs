//! Types (4.1). This file resolves their specifiers.

mod bindless;
pub mod generics;
pub mod precision;
mod references;
mod spelling;
mod structs;

use nanoshade_ir::hir::{self, ExprKind as Hir};
use nanoshade_ir::options::Version;
use nanoshade_ir::spv::Dim;
use nanoshade_ir::{Image, Op, Scalar, ScalarKind, Shape, Symbol, Type, TypeKind};

use crate::check::{Entity, Language};
use crate::glsl::declarations::qualifiers::Qualifiers;
use crate::glsl::types::generics::Family;
use crate::glsl::{Checker, Glsl, features};
use crate::sym;
use crate::table::{Table, include_table};

/// What a type's keyword stands for.
#[derive(Clone, Copy, PartialEq)]
enum Keyword {
    Plain(Type),
    Combined(Image),
    Separate(Image),
    Sampler(bool),
    Opaque(Op),
    /// The builtin struct of the same name.
    Struct,
    Generic(Family),
    /// A `uint` in the storage class of its own.
    AtomicCounter,
}

static KEYWORDS: Table<Keyword> = {
    use Keyword::*;
    use Scalar::*;
    const fn vector(scalar: Scalar, size: u8) -> Keyword {
        Plain(Type::vector(scalar, size))
    }
    const fn matrix(scalar: Scalar, columns: u8, rows: u8) -> Keyword {
        Plain(Type::numeric(scalar, Shape::Matrix { columns, rows }))
    }
    /// An image with these of its flags set.
    macro_rules! image {
        ($texel:ident $dim:ident $($flag:ident)*) => {
            Image { texel: $texel, dim: Dim::$dim, $($flag: true,)* ..Image::DEFAULT }
        };
    }
    include_table!("glsl_types")
};

impl Checker<'_> {
    /// Every image type that has a keyword, and the op of every opaque type that takes no arguments.
    pub fn handle_types(&mut self) -> (Vec<Type>, Vec<Op>) {
        let (mut images, mut opaques) = (Vec::new(), Vec::new());
        for (.., keyword) in KEYWORDS.iter() {
            match *keyword {
                Keyword::Combined(image) => {
                    images.push(self.b.cx.types.intern(TypeKind::SampledImage { image }))
                }
                Keyword::Separate(image) => images.push(self.b.cx.types.intern(TypeKind::Image { image })),
                Keyword::Opaque(op) => opaques.push(op),
                _ => {}
            }
        }
        (images, opaques)
    }

    /// Whether `name` is the keyword of a type here.
    pub fn is_type_keyword(&self, name: Symbol) -> bool {
        KEYWORDS.get(name).iter().any(|(gate, _)| self.dialect.allows(gate))
    }

    /// Whether `name` is a type here, or would be with some extension and is no function instead, as `texture2D` is.
    fn is_meant_as_type(&self, name: Symbol) -> bool {
        !KEYWORDS.get(name).is_empty()
            && (self.is_type_keyword(name) || Glsl::functions().signatures.get(name).is_empty())
    }

    /// Whether an expression is a type rather than a value or a function.
    pub fn names_type(&self, mut expr: hir::ExprId) -> bool {
        loop {
            match self.hir[expr].kind {
                Hir::Index { base, .. } | Hir::Generic { base, .. } => expr = base,
                Hir::Name { name } => {
                    return self.scopes.get(name).map_or_else(
                        || self.is_meant_as_type(name),
                        |entity| matches!(entity, Entity::Type(_)),
                    );
                }
                Hir::Call { callee, .. } => {
                    return matches!(self.hir[callee].kind, Hir::Name { name: sym::spirv_type });
                }
                kind => return matches!(kind, Hir::Struct { .. }),
            }
        }
    }

    #[inline]
    pub fn resolve_type(&mut self, expr: hir::ExprId) -> Type {
        self.plain_type(expr).unwrap_or_else(|| self.resolve_any_type(expr))
    }

    /// The usual specifier: the keyword of a numeric type, or the name of a struct.
    fn plain_type(&self, expr: hir::ExprId) -> Option<Type> {
        let Hir::Name { name } = self.hir[expr].kind else { return None };
        match (self.scopes.get(name), KEYWORDS.get(name)) {
            (Some(Entity::Type(ty)), _) => Some(ty),
            (None, [(gate, Keyword::Plain(ty)), ..]) if self.dialect.allows(gate) => Some(*ty),
            _ => None,
        }
    }

    fn resolve_any_type(&mut self, mut expr: hir::ExprId) -> Type {
        let (span, mut dimensions) = (self.b.span, Vec::new());
        while let Hir::Index { base, index } = self.hir[expr].kind {
            dimensions.insert(0, index);
            expr = base;
        }
        self.b.span = self.hir[expr].span;
        let element = match self.hir[expr].kind {
            Hir::Name { name } => self.named_type(name),
            Hir::Struct { name, members: Some(members), .. } => self.struct_type(name, members),
            Hir::Generic { base, arguments }
                if let Hir::Name { name } = self.hir[base].kind
                    && let Some(&Keyword::Generic(family)) = self.look_up(&KEYWORDS, name) =>
            {
                self.generic_type(family, arguments).unwrap_or(Type::ERROR)
            }
            Hir::Call { arguments, .. } if self.names_type(expr) => {
                self.spirv_type(arguments).unwrap_or(Type::ERROR)
            }
            Hir::Error => Type::ERROR,
            _ => {
                self.error("expected a type");
                Type::ERROR
            }
        };
        let ty = self.with_dimensions(element, &dimensions);
        self.b.span = span;
        ty
    }

    fn named_type(&mut self, name: Symbol) -> Type {
        let keyword = match self.scopes.get(name) {
            Some(Entity::Type(ty)) => return ty,
            Some(Entity::Error) => return Type::ERROR,
            Some(_) => None,
            None => self.look_up(&KEYWORDS, name),
        };
        let kind = match keyword.copied() {
            Some(Keyword::Plain(ty)) => return ty,
            // SPIR-V 1.6 forbids a sampler on a texel buffer, where it never had an effect.
            Some(Keyword::Combined(image))
                if image.dim != Dim::DimBuffer || self.b.cx.options.spirv < Version::new(1, 6) =>
            {
                TypeKind::SampledImage { image }
            }
            Some(Keyword::Combined(image) | Keyword::Separate(image)) => TypeKind::Image { image },
            Some(Keyword::Sampler(comparison)) => TypeKind::Sampler { comparison },
            Some(Keyword::Opaque(op)) => return self.opaque(op, &[]),
            Some(Keyword::AtomicCounter) => return Type::U32,
            Some(Keyword::Struct) => return self.builtin_struct(name),
            Some(Keyword::Generic(_)) => {
                self.error_about(name, "needs arguments in angle brackets");
                TypeKind::Error
            }
            None => {
                let structs = self
                    .scopes
                    .iter()
                    .filter(|(_, entity)| matches!(entity, Entity::Type(_)))
                    .map(|(name, _)| name);
                self.unknown(
                    name,
                    "is not a type",
                    &structs.chain(self.names_in(&KEYWORDS)).collect::<Vec<_>>(),
                );
                TypeKind::Error
            }
        };
        self.b.cx.types.intern(kind)
    }

    /// Whether a type specifier is `atomic_uint`, or an array of it.
    pub fn is_atomic_counter(&self, expr: hir::ExprId) -> bool {
        match self.hir[expr].kind {
            Hir::Index { base, .. } => self.is_atomic_counter(base),
            kind => {
                matches!(kind, Hir::Name { name: sym::atomic_uint } if self.scopes.get(sym::atomic_uint).is_none())
            }
        }
    }

    /// `element` with these array dimensions, the outermost first.
    #[inline]
    pub fn with_dimensions(&mut self, element: Type, dimensions: &[hir::ExprId]) -> Type {
        if dimensions.is_empty() { element } else { self.array_of(element, dimensions) }
    }

    fn array_of(&mut self, element: Type, dimensions: &[hir::ExprId]) -> Type {
        let span = self.b.span;
        if dimensions.len() > 1 || self.b.cx.types.as_array(element).is_some() {
            self.require(&features::ARRAYS_OF_ARRAYS, "an array of arrays");
        }
        let ty = self.array_type(element, dimensions);
        self.b.span = span;
        ty
    }

    /// A declaration's type specifier, with any image format that its qualifiers give.
    pub fn qualified_type(&mut self, expr: hir::ExprId, qualifiers: &Qualifiers) -> Type {
        let ty = self.resolve_type(expr);
        let Some((format, texel)) = qualifiers.format.filter(|_| ty != Type::ERROR) else { return ty };
        let types = &mut self.b.cx.types;
        match types.kind(types.innermost(ty)) {
            TypeKind::Image { image }
                if image.storage
                    && (image.texel == texel || (image.texel, texel) == (Scalar::F16, Scalar::F32)) =>
            {
                let formatted = types.intern(TypeKind::Image { image: Image { format, ..image } });
                return types.with_innermost(ty, formatted);
            }
            TypeKind::Image { image } if image.storage => {
                self.error("this format does not match the image's type of texel")
            }
            _ => self.error("only an image can have a format"),
        };
        ty
    }
}
