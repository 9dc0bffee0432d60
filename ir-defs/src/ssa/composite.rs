//! Builds composites and takes them apart, looking through the instructions that made them.

use super::{Builder, Operands, Value};
use crate::{ConstKind, Op, Shape, Type};

/// How many instructions are looked through, so that a long chain of inserts costs no quadratic time.
const LOOK_THROUGH: usize = 32;

impl Builder<'_> {
    /// Whether `value` is the undefined constant.
    pub fn is_undefined(&self, value: Value) -> bool {
        value.as_const().is_some_and(|constant| self.cx.constants.kind(constant) == ConstKind::Undefined)
    }

    /// A composite of these parts. A vector may also be made of smaller vectors.
    pub fn construct(&mut self, ty: Type, parts: &[Value]) -> Value {
        self.whole_of(ty, parts).unwrap_or_else(|| self.op(Op::CompositeConstruct, ty, parts))
    }

    /// The value of type `ty` that these are the parts of, if there already is one.
    pub fn whole_of(&self, ty: Type, parts: &[Value]) -> Option<Value> {
        let whole = match (parts, self.function.definition(*parts.first()?)) {
            (&[only], _) if self.ty(only) == ty => return Some(only),
            (_, Some((Op::CompositeExtract, &[whole, _]))) if self.ty(whole) == ty => whole,
            _ => return None,
        };
        let is_part = |(index, &part)| {
            self.function.definition(part) == Some((Op::CompositeExtract, &[whole, Value::literal(index)]))
        };
        (0..).zip(parts).all(is_part).then_some(whole)
    }

    /// Component, column, element or member `index` of `base`.
    ///
    /// # Panics
    /// If `base` has no such part.
    pub fn extract(&mut self, base: Value, index: u32) -> Value {
        let ty = self.cx.types.part(self.ty(base), index).expect("a composite");
        match self.origin_of_part(base, index) {
            (part, None) => part,
            (base, _) if self.is_undefined(base) => self.undefined(ty),
            (base, Some(index)) => self.op(Op::CompositeExtract, ty, &[base, Value::literal(index)]),
        }
    }

    /// Where part `index` of `base` comes from: a value as a whole, or some part of an earlier composite.
    pub fn origin_of_part(&self, mut base: Value, mut index: u32) -> (Value, Option<u32>) {
        let width = |value| self.ty(value).shape().map_or(1, |shape| u32::from(shape.count()));
        for _ in 0..LOOK_THROUGH {
            match self.function.definition(base) {
                Some((Op::CompositeConstruct, parts))
                    if matches!(self.ty(base).shape(), Some(Shape::Vector { .. })) =>
                {
                    for &part in parts {
                        base = part;
                        let Some(rest) = index.checked_sub(width(part)) else { break };
                        index = rest;
                    }
                    if self.ty(base).is_scalar() {
                        return (base, None);
                    }
                }
                Some((Op::CompositeConstruct, parts)) if self.cx.part_count(self.ty(base)).is_some() => {
                    return (parts[index as usize], None);
                }
                Some((Op::CompositeInsert, &[_, rest, at, ..])) if at != Value::literal(index) => base = rest,
                Some((Op::CompositeInsert, &[part, _, _])) => return (part, None),
                Some((Op::VectorShuffle, &[first, second, ref picks @ ..]))
                    if let Some(pick) = picks[index as usize].as_literal() =>
                {
                    (base, index) =
                        pick.checked_sub(width(first)).map_or((first, pick), |pick| (second, pick));
                }
                _ => break,
            }
        }
        (base, Some(index))
    }

    /// The part of `base` that `path` leads to.
    pub fn extract_path(&mut self, base: Value, path: &[u32]) -> Value {
        path.iter().fold(base, |base, &index| self.extract(base, index))
    }

    /// `base` with `part` in place of what `path` leads to.
    pub fn insert_path(&mut self, base: Value, path: &[u32], part: Value) -> Value {
        let Some((&index, rest)) = path.split_first() else { return part };
        let inner = if rest.is_empty() { part } else { self.extract(base, index) };
        let part = self.insert_path(inner, rest, part);
        self.op(Op::CompositeInsert, self.ty(base), &[part, base, Value::literal(index)])
    }

    /// A composite of type `ty`, each of whose parts `make_part` gives from its index and its type.
    ///
    /// # Panics
    /// If the number of parts is not known.
    pub fn construct_with(
        &mut self,
        ty: Type,
        mut make_part: impl FnMut(&mut Self, u32, Type) -> Value,
    ) -> Value {
        let count = self.cx.part_count(ty).expect("a composite of known size");
        let part = |index| make_part(self, index, self.cx.types.part(ty, index).unwrap_or(Type::ERROR));
        let parts: Operands = (0..count).map(part).collect();
        self.construct(ty, &parts)
    }

    /// The vector or scalar type `ty` with `scalar` in every component.
    pub fn splat(&mut self, ty: Type, scalar: Value) -> Value {
        self.construct(ty, &[scalar; 4][..ty.shape().map_or(1, Shape::count).into()])
    }
}
