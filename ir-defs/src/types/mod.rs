//! Interned types.
//!
//! A type says what values look like and nothing else: precision and qualifiers belong to variables and
//! members, and offsets and strides appear only when buffers are laid out, just before emission.

mod image;
mod numeric;
mod structs;

use std::ops::{Index, IndexMut};

use cranelift_entity::PrimaryMap;
use rustc_hash::FxHashMap;

pub use self::image::Image;
pub use self::numeric::Shape;
pub use self::structs::{Member, Packing, Struct, StructId};
use crate::spv::{Decoration, StorageClass};
use crate::{Const, Op, Scalar};

/// A type. Two are the same exactly when they are equal.
///
/// A scalar, vector or matrix type is encoded in the number itself, so it needs no [`Types`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Type(u32);

impl Type {
    /// The type of what failed to check. It converts to everything, so that one error does not cause more.
    pub const ERROR: Type = Type(Type::NUMERIC_COUNT);
    /// No value.
    pub const VOID: Type = Type(Type::NUMERIC_COUNT + 1);
    /// `bool`.
    pub const BOOL: Type = Type::of(Scalar::Bool);
    /// `int`.
    pub const I32: Type = Type::of(Scalar::I32);
    /// `uint`.
    pub const U32: Type = Type::of(Scalar::U32);
    /// `float`.
    pub const F32: Type = Type::of(Scalar::F32);

    const NUMERIC_COUNT: u32 = (Scalar::ALL.len() as u32) << 6;
    const FIRST_INTERNED: u32 = Type::NUMERIC_COUNT + 2;

    /// A small number that no other type has, for side tables.
    pub const fn index(self) -> usize {
        self.0 as usize
    }
}

ir_enum! {
    /// What a [`Type`] is.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub enum TypeKind {
        /// See [`Type::ERROR`].
        Error,
        /// No value.
        Void,
        /// `scalar`s in some `shape`.
        Numeric { scalar: Scalar, shape: Shape },
        /// `length` times `element`, or an unknown number of times. Only a laid-out array has a `stride`.
        Array { element: Type, length: Option<Const>, stride: Option<u32> },
        /// The struct or block `id`. Structs are nominal.
        Struct { id: StructId },
        /// An `image` without a sampler.
        Image { image: Image },
        /// An `image` combined with a sampler.
        SampledImage { image: Image },
        /// A sampler. The sources tell those for depth `comparison` apart, though SPIR-V does not.
        Sampler { comparison: bool },
        /// The address of a `pointee` in `class` memory.
        Pointer { class: StorageClass, pointee: Type },
        /// `scalar`s in an arrangement that a tuple of `parameters` describes: a cooperative matrix, or a vector of
        /// any length. `op` declares it, from the scalar and the parameters. Componentwise ops take it.
        Parametric { op: Op, scalar: Scalar, parameters: Const },
        /// Any other SPIR-V type: the `op` that declares it, and its operands as a tuple of `parameters`.
        Opaque { op: Op, parameters: Const },
    }
}

bitflags::bitflags! {
    /// What can be found in a type, looking through arrays and structs but not pointers.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Contents: u16 {
        /// Booleans.
        const BOOL = 1 << 0;
        /// Integers or 64-bit floats, which cannot be interpolated.
        const DISCRETE = 1 << 1;
        /// Matrices.
        const MATRIX = 1 << 2;
        /// A numeric type that SPIR-V lacks; see [`Shape`].
        const DEGENERATE = 1 << 3;
        /// An image, a sampler, a logical pointer or the like, which no ordinary variable may hold.
        const HANDLE = 1 << 4;
        /// An array without a length.
        const UNSIZED = 1 << 5;
        /// A member of relaxed precision.
        const RELAXED = 1 << 6;
        /// A `precise` member.
        const PRECISE = 1 << 7;
        /// A member that has the decoration `Spread`.
        const SPREAD = 1 << 12;
    }
}

/// The types of one compile. Indexing by a [`StructId`] gives the struct.
#[derive(Default)]
pub struct Types {
    kinds: Vec<TypeKind>,
    interned: FxHashMap<TypeKind, Type>,
    /// Every address has one of these, so they have a table with a simpler key.
    pointers: FxHashMap<(StorageClass, Type), Type>,
    structs: PrimaryMap<StructId, StructEntry>,
    has_spread_members: bool,
}

/// A struct with what is known of its members, so that queries need not descend into them.
#[derive(Default)]
struct StructEntry {
    definition: Struct,
    contents: Contents,
    depth: u32,
}

impl Types {
    /// The type of this kind.
    pub fn intern(&mut self, kind: TypeKind) -> Type {
        match kind {
            TypeKind::Error => Type::ERROR,
            TypeKind::Void => Type::VOID,
            TypeKind::Numeric { scalar, shape } => Type::numeric(scalar, shape),
            TypeKind::Pointer { class, pointee } => self.pointer(class, pointee),
            _ => *self.interned.entry(kind).or_insert_with(|| add(&mut self.kinds, kind)),
        }
    }

    /// What `ty` is.
    #[inline]
    pub fn kind(&self, ty: Type) -> TypeKind {
        match (ty.as_numeric(), self.interned_kind(ty)) {
            (Some((scalar, shape)), _) => TypeKind::Numeric { scalar, shape },
            (_, Some(&kind)) => kind,
            _ if ty == Type::VOID => TypeKind::Void,
            _ => TypeKind::Error,
        }
    }

    #[inline]
    fn interned_kind(&self, ty: Type) -> Option<&TypeKind> {
        self.kinds.get(ty.0.wrapping_sub(Type::FIRST_INTERNED) as usize)
    }

    /// The kinds of all the types so far that are not numeric.
    pub fn interned(&self) -> &[TypeKind] {
        &self.kinds
    }

    /// An array type without a layout.
    pub fn array(&mut self, element: Type, length: Option<Const>) -> Type {
        self.intern(TypeKind::Array { element, length, stride: None })
    }

    /// A pointer type.
    pub fn pointer(&mut self, class: StorageClass, pointee: Type) -> Type {
        self.pointers.get(&(class, pointee)).copied().unwrap_or_else(|| self.add_pointer(class, pointee))
    }

    #[inline(never)]
    fn add_pointer(&mut self, class: StorageClass, pointee: Type) -> Type {
        let ty = add(&mut self.kinds, TypeKind::Pointer { class, pointee });
        self.pointers.insert((class, pointee), ty);
        ty
    }

    /// A new struct type, distinct from all others.
    pub fn add_struct(&mut self, definition: Struct) -> Type {
        let id = self.declare_struct();
        self.define_struct(id, definition);
        self.intern(TypeKind::Struct { id })
    }

    /// A new struct with no members yet, so that they can refer to it.
    pub fn declare_struct(&mut self) -> StructId {
        self.structs.push(StructEntry::default())
    }

    /// Sets a struct's definition. A change to its members' types must come through here.
    pub fn define_struct(&mut self, id: StructId, definition: Struct) {
        let (mut contents, mut depth) = (Contents::empty(), 1);
        for Member { ty, decorations, .. } in &definition.members {
            contents |= self.contents(*ty)
                | only_if(decorations.has(Decoration::RelaxedPrecision), Contents::RELAXED)
                | only_if(decorations.has(Decoration::Precise), Contents::PRECISE)
                | only_if(decorations.has(Decoration::Spread), Contents::SPREAD);
            depth = depth.max(1 + self.depth(*ty));
        }
        self.has_spread_members |= contents.contains(Contents::SPREAD);
        self.structs[id] = StructEntry { definition, contents, depth };
    }

    /// Whether any struct so far has a member that is [`Contents::SPREAD`].
    pub fn has_spread_members(&self) -> bool {
        self.has_spread_members
    }

    /// The struct that `ty` is.
    #[inline]
    pub fn as_struct(&self, ty: Type) -> Option<StructId> {
        let TypeKind::Struct { id } = *self.interned_kind(ty)? else { return None };
        Some(id)
    }

    /// The element and the length of an array type.
    #[inline]
    pub fn as_array(&self, ty: Type) -> Option<(Type, Option<Const>)> {
        let TypeKind::Array { element, length, .. } = *self.interned_kind(ty)? else { return None };
        Some((element, length))
    }

    /// The storage class and the pointee of a pointer type.
    #[inline]
    pub fn as_pointer(&self, ty: Type) -> Option<(StorageClass, Type)> {
        let TypeKind::Pointer { class, pointee } = *self.interned_kind(ty)? else { return None };
        Some((class, pointee))
    }

    /// The image of an image or sampled-image type.
    #[inline]
    pub fn as_image(&self, ty: Type) -> Option<Image> {
        let (TypeKind::Image { image } | TypeKind::SampledImage { image }) = *self.interned_kind(ty)? else {
            return None;
        };
        Some(image)
    }

    /// The scalar of a numeric or a parametric type.
    #[inline]
    pub fn scalar_of(&self, ty: Type) -> Option<Scalar> {
        let Some(&TypeKind::Parametric { scalar, .. }) = self.interned_kind(ty) else { return ty.scalar() };
        Some(scalar)
    }

    /// Whether `ty` is a cooperative matrix or a long vector.
    #[inline]
    pub fn is_parametric(&self, ty: Type) -> bool {
        matches!(self.interned_kind(ty), Some(TypeKind::Parametric { .. }))
    }

    /// Like [`Type::with_scalar`], for a parametric type too.
    #[inline]
    pub fn with_scalar(&mut self, ty: Type, scalar: Scalar) -> Type {
        let Some(&TypeKind::Parametric { op, parameters, .. }) = self.interned_kind(ty) else {
            return ty.with_scalar(scalar);
        };
        self.intern(TypeKind::Parametric { op, scalar, parameters })
    }

    /// `ty` without any array dimensions.
    #[inline]
    pub fn innermost(&self, mut ty: Type) -> Type {
        while let Some((element, _)) = self.as_array(ty) {
            ty = element;
        }
        ty
    }

    /// The struct that `ty` is, or is an array of.
    pub fn innermost_struct(&self, ty: Type) -> Option<StructId> {
        self.as_struct(self.innermost(ty))
    }

    /// Likewise, if that is an interface block.
    pub fn innermost_block(&self, ty: Type) -> Option<StructId> {
        self.innermost_struct(ty).filter(|&id| self[id].decorations.has(Decoration::Block))
    }

    /// `ty` with `innermost` inside its array dimensions.
    pub fn with_innermost(&mut self, ty: Type, innermost: Type) -> Type {
        let Some((element, length)) = self.as_array(ty) else { return innermost };
        let element = self.with_innermost(element, innermost);
        self.array(element, length)
    }

    /// The type of component, column, element or member `index`. Only a struct looks at the index.
    #[inline]
    pub fn part(&self, ty: Type, index: u32) -> Option<Type> {
        match self.kind(ty) {
            TypeKind::Numeric { scalar, shape: Shape::Vector { .. } } => Some(Type::of(scalar)),
            TypeKind::Numeric { shape: Shape::Matrix { rows, .. }, .. } => {
                Some(ty.with_shape(Shape::Vector { size: rows }))
            }
            TypeKind::Parametric { scalar, .. } => Some(Type::of(scalar)),
            TypeKind::Array { element, .. } => Some(element),
            TypeKind::Struct { id } => self[id].members.get(index as usize).map(|member| member.ty),
            _ => None,
        }
    }

    /// What can be found in `ty`.
    #[inline]
    pub fn contents(&self, ty: Type) -> Contents {
        ty.numeric_contents().unwrap_or_else(|| self.contents_of_other(ty))
    }

    fn contents_of_other(&self, ty: Type) -> Contents {
        match self.kind(ty) {
            TypeKind::Array { element, length, .. } => {
                self.contents(element) | only_if(length.is_none(), Contents::UNSIZED)
            }
            TypeKind::Struct { id } => self.structs[id].contents,
            TypeKind::Pointer { class: StorageClass::PhysicalStorageBuffer, .. } => Contents::DISCRETE,
            TypeKind::Parametric { scalar, .. } => self.contents(Type::of(scalar)),
            TypeKind::Opaque { op: Op::TypeAccelerationStructureKHR | Op::TypeTensorARM, .. } => {
                Contents::HANDLE
            }
            TypeKind::Error | TypeKind::Void | TypeKind::Opaque { .. } => Contents::empty(),
            _ => Contents::HANDLE,
        }
    }

    /// How many arrays and structs nest in `ty`. Front ends keep this within [`NESTING`](crate::limits::NESTING).
    pub fn depth(&self, ty: Type) -> u32 {
        match self.kind(ty) {
            TypeKind::Array { element, .. } => 1 + self.depth(element),
            TypeKind::Struct { id } => self.structs[id].depth,
            _ => 0,
        }
    }
}

fn add(kinds: &mut Vec<TypeKind>, kind: TypeKind) -> Type {
    kinds.push(kind);
    Type(Type::FIRST_INTERNED + kinds.len() as u32 - 1)
}

const fn only_if(condition: bool, contents: Contents) -> Contents {
    if condition { contents } else { Contents::empty() }
}

impl Index<StructId> for Types {
    type Output = Struct;

    fn index(&self, id: StructId) -> &Struct {
        &self.structs[id].definition
    }
}

impl IndexMut<StructId> for Types {
    fn index_mut(&mut self, id: StructId) -> &mut Struct {
        &mut self.structs[id].definition
    }
}

impl TypeKind {
    /// Whether it is a ray query or a hit object, which can only be passed by reference.
    pub fn is_query(self) -> bool {
        matches!(
            self,
            TypeKind::Opaque { op: Op::TypeRayQueryKHR | Op::TypeHitObjectNV | Op::TypeHitObjectEXT, .. }
        )
    }
}
