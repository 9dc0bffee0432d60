//! Interned constants, specialisation constants among them.

use std::hash::BuildHasher;

use hashbrown::HashTable;
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use crate::{Context, Op, Scalar, Shape, Symbol, Type, TypeKind, limits};

/// A constant. Two are the same exactly when they are equal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Const(pub(crate) u32);

impl Const {
    /// The largest number that [`Const::literal`] takes.
    pub const MAX_LITERAL: u32 = Const::LITERAL - 1;
    const LITERAL: u32 = 1 << 29;

    /// An operand that SPIR-V holds in the instruction itself, such as an index or a mask.
    pub const fn literal(number: u32) -> Const {
        assert!(number <= Const::MAX_LITERAL);
        Const(Const::LITERAL | number)
    }

    /// The number of a [`Const::literal`].
    #[inline]
    pub const fn as_literal(self) -> Option<u32> {
        self.0.checked_sub(Const::LITERAL)
    }

    /// For all but a literal, a small number that no other constant has, for side tables.
    pub const fn index(self) -> usize {
        self.0 as usize
    }
}

/// What a [`Const`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ConstKind<'a> {
    /// The bits of a [`Scalar`].
    Scalar(u64),
    /// The components, columns, elements or members. With the type `void`, a tuple of anything.
    Composite(&'a [Const]),
    /// All zeros, for an array, a struct or an opaque type. Zeros of a numeric type are spelled out.
    Null,
    /// Any value of its type.
    Undefined,
    /// A scalar that the application may override.
    Specialization {
        /// The `SpecId`.
        id: u32,
        /// Its name in the source.
        name: Symbol,
        /// Its value unless overridden.
        default: Const,
    },
    /// The result of an op on constants of which some are specialisable.
    Operation {
        /// What is computed.
        op: Op,
        /// From what.
        operands: &'a [Const],
        /// The result when nothing is overridden.
        default: Const,
    },
    /// See [`Const::literal`].
    Literal(u32),
    /// Text, as an operand of `debugPrintfEXT` and the like.
    String(Symbol),
    /// No value: the constant's type is itself the operand.
    Type,
}

struct Entry {
    ty: Type,
    /// The kind with its list of constants emptied; `parts` has those.
    kind: ConstKind<'static>,
    parts: (u32, u32),
    is_specializable: bool,
    depends_on_matrix_length: bool,
}

/// The constants of one compile.
pub struct Constants {
    entries: Vec<Entry>,
    parts: Vec<Const>,
    /// Most are scalars, which have a table with a simpler key.
    scalars: FxHashMap<(Type, u64), Const>,
    others: HashTable<(u64, Const)>,
}

impl Default for Constants {
    fn default() -> Constants {
        let scalars = FxHashMap::with_capacity_and_hasher(28, FxBuildHasher);
        Constants { entries: Vec::with_capacity(24), parts: Vec::new(), scalars, others: HashTable::new() }
    }
}

impl Constants {
    /// The constant of this type and kind.
    pub fn intern(&mut self, ty: Type, kind: ConstKind) -> Const {
        match kind {
            ConstKind::Literal(number) => return Const::literal(number),
            ConstKind::Scalar(bits) => return self.intern_scalar(ty, bits),
            _ => {}
        }
        let hash = FxBuildHasher.hash_one((ty, kind));
        let is_same = |&(other, known): &_| other == hash && self.ty(known) == ty && self.kind(known) == kind;
        self.others.find(hash, is_same).map(|&(_, known)| known).unwrap_or_else(|| {
            let constant = self.add(ty, kind);
            self.others.insert_unique(hash, (hash, constant), |&(hash, _)| hash);
            constant
        })
    }

    fn intern_scalar(&mut self, ty: Type, bits: u64) -> Const {
        self.scalars.get(&(ty, bits)).copied().unwrap_or_else(|| self.add(ty, ConstKind::Scalar(bits)))
    }

    fn add(&mut self, ty: Type, kind: ConstKind) -> Const {
        let constant = Const(self.entries.len() as u32);
        let (kind, parts): (_, &[Const]) = match kind {
            ConstKind::Literal(number) => return Const::literal(number),
            ConstKind::Composite(parts) => (ConstKind::Composite(&[]), parts),
            ConstKind::Operation { op, operands, default } => {
                (ConstKind::Operation { op, operands: &[], default }, operands)
            }
            ConstKind::Specialization { id, name, default } => {
                (ConstKind::Specialization { id, name, default }, &[])
            }
            ConstKind::Scalar(bits) => {
                self.scalars.insert((ty, bits), constant);
                (ConstKind::Scalar(bits), &[])
            }
            ConstKind::String(text) => (ConstKind::String(text), &[]),
            ConstKind::Null => (ConstKind::Null, &[]),
            ConstKind::Undefined => (ConstKind::Undefined, &[]),
            ConstKind::Type => (ConstKind::Type, &[]),
        };
        let is_specializable = matches!(kind, ConstKind::Specialization { .. } | ConstKind::Operation { .. })
            || parts.iter().any(|&part| self.is_specializable(part));
        let is_length = |op| matches!(op, Op::CooperativeMatrixLengthKHR | Op::CooperativeMatrixLengthNV);
        let depends_on_matrix_length = is_specializable
            && (matches!(kind, ConstKind::Operation { op, .. } if is_length(op))
                || parts.iter().any(|&part| self.depends_on_matrix_length(part)));
        let start = self.parts.len() as u32;
        self.parts.extend_from_slice(parts);
        let parts = (start, self.parts.len() as u32);
        self.entries.push(Entry { ty, kind, parts, is_specializable, depends_on_matrix_length });
        constant
    }

    /// Every constant so far, other than literals.
    pub fn all(&self) -> impl Iterator<Item = Const> + use<> {
        (0..self.entries.len() as u32).map(Const)
    }

    /// What `constant` is.
    #[inline]
    pub fn kind(&self, constant: Const) -> ConstKind<'_> {
        let Some(entry) = self.entries.get(constant.index()) else {
            return ConstKind::Literal(constant.0 - Const::LITERAL);
        };
        let parts = || &self.parts[entry.parts.0 as usize..entry.parts.1 as usize];
        match entry.kind {
            ConstKind::Composite(_) => ConstKind::Composite(parts()),
            ConstKind::Operation { op, default, .. } => {
                ConstKind::Operation { op, operands: parts(), default }
            }
            kind => kind,
        }
    }

    /// Its type. A literal's is `void`.
    #[inline]
    pub fn ty(&self, constant: Const) -> Type {
        self.entries.get(constant.index()).map_or(Type::VOID, |entry| entry.ty)
    }

    /// Whether its value depends on a specialisation constant.
    #[inline]
    pub fn is_specializable(&self, constant: Const) -> bool {
        self.entries.get(constant.index()).is_some_and(|entry| entry.is_specializable)
    }

    /// Whether its value depends on the length of a cooperative matrix.
    #[inline]
    pub fn depends_on_matrix_length(&self, constant: Const) -> bool {
        self.entries.get(constant.index()).is_some_and(|entry| entry.depends_on_matrix_length)
    }

    /// The constants that it is made of or computed from.
    #[inline]
    pub fn parts(&self, constant: Const) -> &[Const] {
        match self.kind(constant) {
            ConstKind::Composite(parts) | ConstKind::Operation { operands: parts, .. } => parts,
            _ => &[],
        }
    }

    /// A scalar with these bits, cut to its width.
    #[inline]
    pub fn scalar(&mut self, scalar: Scalar, bits: u64) -> Const {
        self.intern_scalar(Type::of(scalar), scalar.truncate(bits))
    }

    /// A `bool`.
    pub fn bool(&mut self, value: bool) -> Const {
        self.scalar(Scalar::Bool, value.into())
    }

    /// An `int`.
    pub fn i32(&mut self, value: i32) -> Const {
        self.scalar(Scalar::I32, value as u64)
    }

    /// A `uint`.
    pub fn u32(&mut self, value: u32) -> Const {
        self.scalar(Scalar::U32, value.into())
    }

    /// A composite of these parts.
    pub fn composite(&mut self, ty: Type, parts: &[Const]) -> Const {
        self.intern(ty, ConstKind::Composite(parts))
    }

    /// A list of constants of any types, as the parameters of an opaque type.
    pub fn tuple(&mut self, parts: &[Const]) -> Const {
        self.composite(Type::VOID, parts)
    }

    /// Any value of `ty`.
    pub fn undefined(&mut self, ty: Type) -> Const {
        self.intern(ty, ConstKind::Undefined)
    }

    /// The numeric type `ty` with `scalar` in every component.
    pub fn splat(&mut self, ty: Type, scalar: Const) -> Const {
        let (part, count) = match ty.shape() {
            Some(Shape::Vector { size }) => (scalar, size),
            Some(Shape::Matrix { columns, rows }) => {
                (self.splat(ty.with_shape(Shape::Vector { size: rows }), scalar), columns)
            }
            _ => return scalar,
        };
        self.composite(ty, &[part; 4][..count.into()])
    }

    /// The numeric type `ty` with `value` in every component.
    pub fn number(&mut self, ty: Type, value: f64) -> Const {
        let scalar = ty.scalar().expect("a numeric type");
        let component = self.scalar(scalar, scalar.encode(value));
        self.splat(ty, component)
    }

    /// All zeros, of any type.
    pub fn zero(&mut self, ty: Type) -> Const {
        if ty.scalar().is_some() { self.number(ty, 0.0) } else { self.intern(ty, ConstKind::Null) }
    }

    /// The bits of a scalar that cannot be specialised.
    #[inline]
    pub fn bits(&self, constant: Const) -> Option<u64> {
        let ConstKind::Scalar(bits) = self.entries.get(constant.index())?.kind else { return None };
        Some(bits)
    }

    /// The value of an integer that cannot be specialised.
    #[inline]
    pub fn integer(&self, constant: Const) -> Option<i64> {
        let scalar = self.ty(constant).scalar().filter(|scalar| scalar.is_integer())?;
        self.bits(constant)
            .map(|bits| if scalar.is_signed() { scalar.sign_extend(bits) } else { bits as i64 })
    }

    /// The value of an integer when no specialisation constant is overridden.
    pub fn default_integer(&self, constant: Const) -> Option<i64> {
        match self.kind(constant) {
            ConstKind::Specialization { default, .. } | ConstKind::Operation { default, .. } => {
                self.integer(default)
            }
            _ => self.integer(constant),
        }
    }

    /// The value of `constant` when no specialisation constant is overridden.
    pub fn default_value(&mut self, constant: Const) -> Const {
        match self.kind(constant) {
            ConstKind::Specialization { default, .. } | ConstKind::Operation { default, .. } => default,
            ConstKind::Composite(parts) if self.is_specializable(constant) => {
                let mut parts: SmallVec<[Const; 4]> = parts.into();
                for part in &mut parts {
                    *part = self.default_value(*part);
                }
                self.composite(self.ty(constant), &parts)
            }
            _ => constant,
        }
    }
}

impl Context {
    /// How many components, columns, elements or members `ty` has, unless that is unknown or specialisable.
    pub fn part_count(&self, ty: Type) -> Option<u32> {
        match self.types.kind(ty) {
            TypeKind::Numeric {
                shape: Shape::Vector { size: count } | Shape::Matrix { columns: count, .. },
                ..
            } => Some(count.into()),
            TypeKind::Array { length, .. } => self.constants.integer(length?)?.try_into().ok(),
            TypeKind::Struct { id } => Some(self.types[id].members.len() as u32),
            _ => self.constants.integer(self.long_vector_length(ty)?)?.try_into().ok(),
        }
    }

    /// The length of a vector whose type is parametric.
    #[inline]
    pub fn long_vector_length(&self, ty: Type) -> Option<Const> {
        let TypeKind::Parametric { op: Op::TypeVectorIdEXT, parameters, .. } = self.types.kind(ty) else {
            return None;
        };
        self.constants.parts(parameters).first().copied()
    }

    /// How many scalars and handles `ty` holds, unless that is unknown or above [`limits::CONSTANT_SCALARS`].
    pub fn leaf_count(&self, ty: Type) -> Option<u64> {
        let count = match self.types.kind(ty) {
            TypeKind::Numeric { shape, .. } => shape.count().into(),
            TypeKind::Array { element, .. } => u64::from(self.part_count(ty)?) * self.leaf_count(element)?,
            TypeKind::Struct { id } => self.types[id].members.iter().try_fold(0, |sum, member| {
                Some(sum + self.leaf_count(member.ty)?).filter(|&sum| sum <= limits::CONSTANT_SCALARS)
            })?,
            _ => 1,
        };
        (count <= limits::CONSTANT_SCALARS).then_some(count)
    }

    /// An array type of `length` elements. Every fixed length is a `uint`, so that equal arrays are one type.
    pub fn array_of(&mut self, element: Type, length: u32) -> Type {
        let length = self.constants.u32(length);
        self.types.array(element, Some(length))
    }
}
