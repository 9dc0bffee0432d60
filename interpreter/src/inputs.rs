//! Names for the parts of inputs and outputs, and values that are made up from those names.

use std::hash::{BuildHasher, Hash};

use nanoshade_ir::spv::{Decoration, StorageClass};
use nanoshade_ir::{Context, Decorations, Scalar, Symbol, Type, TypeKind, Variable};
use rustc_hash::FxBuildHasher;

use crate::{Pointer, Reason, Result, Setup, Value};

/// How many parts a value may have in all.
const MOST_PARTS: usize = 1 << 20;

/// How many components of a cooperative matrix an invocation holds.
const COOPERATIVE_LENGTH: u32 = 4;

/// A number that depends on all of `things`, in every bit.
pub fn digest(things: impl Hash) -> u64 {
    let spread = |bits: u64| (bits ^ bits >> 31).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let mixed = spread(spread(FxBuildHasher.hash_one(things)));
    mixed ^ mixed >> 32
}

/// The identity of part of a variable, which stays the same when a pass rearranges the interface.
///
/// Names and indices count apart, so `gl_in[1].gl_Position` is `gl_Position[1]`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Key {
    names: u64,
    indices: u64,
}

impl Key {
    pub fn new(identity: impl Hash) -> Key {
        Key { names: digest(identity), indices: 0 }
    }

    pub fn of(cx: &Context, variable: &Variable) -> Key {
        // The ray payloads of a library's entry points often share a name.
        let is_named_apart =
            variable.class.is_stage_io() || variable.class.is_resource() || variable.class.is_laid_out();
        let root = if is_named_apart { Key::default() } else { Key::new((variable.class, variable.span)) };
        root.named(cx, variable.name, &variable.decorations)
    }

    pub fn index(self, index: usize) -> Key {
        Key { indices: digest((self.indices, index, 1u8)), ..self }
    }

    /// A builtin is the same wherever it is declared. A name that the compiler made up does not count, and one such
    /// as `lights[1].map` is the path that it spells.
    pub fn named(self, cx: &Context, name: Symbol, decorations: &Decorations) -> Key {
        if let Some(builtin) = decorations.number(Decoration::BuiltIn) {
            return Key { names: digest(builtin), ..self };
        }
        let steps = cx.symbols[name]
            .split(['.', '['])
            .filter(|step| !(step.is_empty() || step.starts_with(['$', '@'])));
        steps.fold(self, |key, step| match step.strip_suffix(']').and_then(|index| index.parse().ok()) {
            Some(index) => key.index(index),
            None => Key { names: digest((key.names, step)), ..key },
        })
    }

    /// The key of a part of a value of type `whole`. A dimension of 1 does not count, as a pass removes it.
    pub fn part(self, cx: &Context, whole: Type, index: usize) -> Key {
        match cx.types.kind(whole) {
            TypeKind::Struct { id } => {
                let member = &cx.types[id].members[index];
                self.named(cx, member.name, &member.decorations)
            }
            TypeKind::Numeric { .. } if cx.part_count(whole) == Some(1) => self,
            _ => self.index(index),
        }
    }
}

impl Setup<'_> {
    /// What a global that the host or another stage provides holds at the start.
    pub fn input(&self, cx: &Context, variable: &Variable) -> Result<Value> {
        (self.given)(variable).map_or_else(|| self.made_up(cx, variable.ty, Key::of(cx, variable)), Ok)
    }

    /// All zeros. An array whose type has no length gets [`runtime_length`](Self::runtime_length).
    pub fn zero(&self, cx: &Context, ty: Type) -> Result<Value> {
        self.filled(cx, ty, &|ty, _| match cx.types.kind(ty) {
            TypeKind::Numeric { scalar, .. } => Value::Scalar(scalar, 0),
            TypeKind::Pointer { pointee, .. } => Pointer::physical(0, pointee),
            TypeKind::Void => Value::Undefined,
            _ => Value::Opaque(0),
        })
    }

    /// A ray query and its like start in a known state.
    pub(crate) fn undefined(&self, cx: &Context, ty: Type) -> Result<Value> {
        if self.is_robust {
            return self.zero(cx, ty);
        }
        self.filled(cx, ty, &|ty, _| match cx.types.kind(ty) {
            TypeKind::Opaque { .. } => Value::Opaque(0),
            _ => Value::Undefined,
        })
    }

    pub(crate) fn made_up(&self, cx: &Context, ty: Type, key: Key) -> Result<Value> {
        let leaf = |ty, key| {
            let random = digest((self.seed, key));
            match cx.types.kind(ty) {
                TypeKind::Numeric { scalar, .. } => Value::Scalar(scalar, self.scalar(scalar, random)),
                TypeKind::Pointer { class: StorageClass::PhysicalStorageBuffer, pointee } => {
                    Pointer::physical(random & 0xffff_ffff_ff00, pointee)
                }
                TypeKind::Void => Value::Undefined,
                _ => Value::Opaque(random),
            }
        };
        self.build(cx, ty, key, &leaf, &mut { MOST_PARTS })
    }

    fn scalar(&self, scalar: Scalar, random: u64) -> u64 {
        if scalar.is_float() {
            let quarters = (1 + random % if self.seed.is_multiple_of(2) { 4 } else { 16 }) as f64;
            let is_negative = !self.seed.is_multiple_of(2) && random >> 63 != 0;
            return scalar.encode(if is_negative { -quarters } else { quarters } / 4.0);
        }
        let integer = scalar.truncate(match self.seed % 4 {
            3 if random.is_multiple_of(2) => random.rotate_right(8),
            kind => (random >> 8) % [2, 4, 3, 9][kind as usize],
        });
        // A buffer's `bool` becomes a `uint`, and must then be just as true.
        if scalar == Scalar::Bool { (integer != 0).into() } else { integer }
    }

    fn filled(&self, cx: &Context, ty: Type, leaf: &dyn Fn(Type, Key) -> Value) -> Result<Value> {
        self.build(cx, ty, Key::default(), leaf, &mut { MOST_PARTS })
    }

    fn build(
        &self,
        cx: &Context,
        ty: Type,
        key: Key,
        leaf: &dyn Fn(Type, Key) -> Value,
        room: &mut usize,
    ) -> Result<Value> {
        let Some(count) = self.part_count(cx, ty) else { return Ok(leaf(ty, key)) };
        *room = room.checked_sub(count).ok_or(Reason::TooLarge)?;
        let part = |index| {
            let part = cx.types.part(ty, index as u32).unwrap_or(Type::ERROR);
            self.build(cx, part, key.part(cx, ty, index), leaf, room)
        };
        (0..count).map(part).collect()
    }

    /// How many parts a new value of `ty` has, if it is a composite.
    pub(crate) fn part_count(&self, cx: &Context, ty: Type) -> Option<usize> {
        let (length, otherwise) = match cx.types.kind(ty) {
            TypeKind::Array { length, .. } => (length, self.runtime_length),
            TypeKind::Parametric { .. } => (cx.long_vector_length(ty), COOPERATIVE_LENGTH),
            _ => return cx.part_count(ty).map(|count| count as usize),
        };
        Some(length.and_then(|length| cx.constants.default_integer(length)).unwrap_or(otherwise.into())
            as usize)
    }
}
