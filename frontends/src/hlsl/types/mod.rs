//! Types as they are written.

pub mod bit_fields;
pub mod buffers;
mod enums;
pub mod keywords;
pub mod objects;
mod spelling;
pub mod structs;
pub mod textures;

use nanoshade_ir::hir::{self, ExprKind as Hir};
use nanoshade_ir::spv::Decoration;
use nanoshade_ir::{Decorations, List, Shape, Symbol, Type};

use self::keywords::keyword;
use super::paths::is_type;
use super::scope::HlslEntity;
use super::{Checker, Entity};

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

impl Checker<'_> {
    /// Whether an expression is a type rather than a value.
    pub fn names_type(&mut self, expr: hir::ExprId) -> bool {
        match self.hir[expr].kind {
            Hir::Qualified { .. } | Hir::Struct { .. } | Hir::Enum { .. } => true,
            Hir::Index { base, .. } => self.names_type(base),
            _ => self.path(expr).is_some_and(|(name, entity)| {
                entity.map_or(keyword(name).is_some(), |entity| is_type(&entity))
            }),
        }
    }

    pub fn resolve_type(&mut self, expr: hir::ExprId) -> Spelled {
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
    pub fn named_type(&mut self, name: Symbol, entity: Option<Entity>) -> Spelled {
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
    pub fn no_type(&mut self, message: impl Into<String>) -> Spelled {
        self.error(message);
        Type::ERROR.into()
    }

    /// The SPIR-V order of the matrices in a member of this type. Its rows and columns are HLSL's swapped.
    pub fn majorness(&self, Spelled { ty, traits, .. }: Spelled) -> Option<Decoration> {
        let is_row_major = traits.contains(Traits::ROW_MAJOR)
            || (self.lang.is_row_major && !traits.contains(Traits::COLUMN_MAJOR));
        let order = if is_row_major { Decoration::ColMajor } else { Decoration::RowMajor };
        self.b.cx.types.innermost(ty).is_matrix().then_some(order)
    }

    /// Says how the matrices of a member of this type lie in memory.
    pub fn add_majorness(&self, spelled: Spelled, decorations: &mut Decorations) {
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
