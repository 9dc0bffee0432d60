//! Initialiser lists, constructors and casts, which all work on the flattened scalars of a value ([Conv.Flat],
//! [Decl.Init.Agg]).

use nanoshade_ir::hir::{self, ExprKind as Hir};
use nanoshade_ir::typed::{ExprId, Steps};
use nanoshade_ir::{Contents, List, Member, Scalar, Shape, Type};

use super::conversions::shape_rank;
use crate::hlsl::Checker;
use crate::hlsl::types::Spelled;
use crate::hlsl::types::buffers::BufferKind;
use crate::hlsl::types::structs::Bits;

/// An item of an initialiser list.
enum Item {
    Value(ExprId),
    List(Vec<Item>),
}

impl Item {
    fn values(&self, all: &mut Vec<ExprId>) {
        match self {
            Item::Value(value) => all.push(*value),
            Item::List(items) => items.iter().for_each(|item| item.values(all)),
        }
    }
}

impl Checker<'_> {
    /// Checks the first value of something of type `ty`. The result's type has every array size.
    pub fn initializer(&mut self, value: hir::ExprId, ty: Type) -> ExprId {
        let Hir::Braces { items } = self.hir[value].kind else {
            let (span, value) = (self.b.span, self.expr(value));
            self.b.span = span;
            let element =
                |ty| self.b.cx.types.as_array(ty).map(|(element, length)| (element, length.is_some()));
            let completes = matches!((element(self.b.ty(value)), element(ty)), (Some((a, true)), Some((b, false))) if a == b);
            return if completes { value } else { self.coerce(value, ty) };
        };
        let (list, mut values) = (self.checked_list(items), Vec::new());
        self.b.span = self.hir[value].span;
        list.values(&mut values);
        if ty == Type::ERROR || values.iter().any(|&value| self.is_error(value)) {
            return self.b.error();
        }
        let given = values.iter().map(|&value| self.flat_count(self.b.ty(value))).sum::<Option<u64>>();
        let ty = match (self.b.cx.types.as_array(ty), given) {
            (Some((element, None)), Some(given @ 1..)) if let Some(each @ 1..) = self.flat_count(element) => {
                self.b.cx.array_of(element, given.div_ceil(each) as u32)
            }
            _ => ty,
        };
        if self.follows_glslang() && self.flat_count(ty) > given {
            return self.padded(Some(&list), ty);
        }
        self.build(ty, &values)
    }

    fn checked_list(&mut self, items: List<hir::ExprId>) -> Item {
        let hir = self.hir;
        let item = |&item: &hir::ExprId| match hir[item].kind {
            Hir::Braces { items } => self.checked_list(items),
            _ => Item::Value(self.expr(item)),
        };
        Item::List(hir[items].iter().map(item).collect())
    }

    /// glslang fills with zeros whatever each list leaves out.
    fn padded(&mut self, item: Option<&Item>, ty: Type) -> ExprId {
        match (item, self.b.cx.part_count(ty)) {
            (Some(Item::Value(value)), _) => self.cast(*value, ty.into()),
            (Some(Item::List(items)), Some(count)) if items.len() <= count as usize => {
                let part = |index| {
                    self.padded(
                        items.get(index as usize),
                        self.b.cx.types.part(ty, index).unwrap_or(Type::ERROR),
                    )
                };
                let parts: Vec<_> = (0..count).map(part).collect();
                self.b.construct(ty, &parts)
            }
            (Some(Item::List(items)), _) if items.len() > 1 => {
                self.fail(format!("this list does not fit `{}`", self.type_name(ty)))
            }
            (Some(Item::List(items)), _) => self.padded(items.first(), ty),
            (None, _) => {
                let zero = self.b.number(Type::I32, 0.0);
                self.cast(zero, ty.into())
            }
        }
    }

    /// `type(arguments)`
    pub fn construct(&mut self, to: Spelled, arguments: &[ExprId]) -> ExprId {
        let result = match *arguments {
            _ if to.ty == Type::ERROR => self.b.error(),
            [] if self.is_query(to.ty) => {
                let fresh = self.b.cx.constants.undefined(to.ty);
                self.b.constant(fresh)
            }
            [only] => self.cast(only, to),
            _ => self.build(to.ty, arguments),
        };
        self.note_cast(result, to)
    }

    /// A `ty` from exactly as many scalars as it holds, in values of any types.
    fn build(&mut self, ty: Type, values: &[ExprId]) -> ExprId {
        let given = values.iter().map(|&value| self.flat_count(self.b.ty(value))).sum::<Option<u64>>();
        match (self.flat_count(ty), given) {
            (Some(wanted), Some(given)) if wanted == given => {}
            (Some(wanted), Some(given)) => {
                return self.fail(format!(
                    "`{}` needs {wanted} elements, but there are {given}",
                    self.type_name(ty)
                ));
            }
            _ => return self.fail(format!("`{}` cannot be made of these values", self.type_name(ty))),
        }
        if let Some(parts) = self.as_parts(ty, values) {
            return self.b.construct(ty, &parts);
        }
        let (mut steps, mut leaves) = (Steps::new(), Vec::new());
        values.iter().for_each(|&value| self.flatten(value, &mut steps, &mut leaves));
        let result = self.assemble(ty, &mut leaves.into_iter());
        self.b.sequence(steps, result)
    }

    /// `values` as the operands that construct a `ty`, where each needs no more than its scalars converted.
    fn as_parts(&mut self, ty: Type, values: &[ExprId]) -> Option<Steps> {
        let wanted =
            |c: &Self, index: usize, given: Type| match (ty.as_numeric(), given.shape()) {
                (
                    Some((scalar, Shape::Vector { size: 2.. })),
                    Some(shape @ (Shape::Scalar | Shape::Vector { size: 2.. })),
                ) => Some(Type::numeric(scalar, shape)),
                _ if c.b.cx.part_count(ty) != Some(values.len() as u32) => None,
                _ => c.b.cx.types.part(ty, index as u32).filter(|&part| {
                    part == given || (part.shape().is_some() && part.shape() == given.shape())
                }),
            };
        let types: smallvec::SmallVec<[Type; 4]> = values
            .iter()
            .enumerate()
            .map(|(index, &value)| wanted(self, index, self.b.ty(value)))
            .collect::<Option<_>>()?;
        self.bit_fields(ty)
            .is_empty()
            .then(|| values.iter().zip(types).map(|(&value, ty)| self.convert_numbers(value, ty)).collect())
    }

    pub fn cast(&mut self, value: ExprId, to: Spelled) -> ExprId {
        let (from, ty) = (self.b.ty(value), to.ty);
        let is_address = |c: &Self, ty| c.as_buffer(ty).is_some_and(|(kind, _)| kind == BufferKind::Pointer);
        let result = match (from.shape(), ty.shape()) {
            _ if ty == Type::ERROR => self.b.error(),
            _ if from == ty => value,
            _ if ty == Type::VOID => {
                let value = self.settled(value);
                self.b.effects(Steps::from_slice(&[value]))
            }
            (Some(old), Some(new))
                if shape_rank(old, new).is_some()
                    || (new.count() <= old.count() && !(from.is_matrix() && ty.is_matrix())) =>
            {
                self.convert_numbers(value, ty)
            }
            (Some(Shape::Scalar), None) if is_address(self, ty) => {
                let address = self.convert_numbers(value, Type::of(Scalar::U64));
                self.b.convert(address, ty)
            }
            (None, Some(Shape::Scalar)) if is_address(self, from) => {
                let address = self.b.convert(value, Type::of(Scalar::U64));
                self.b.convert(address, ty)
            }
            (None, None) if self.rank(from, ty).is_some() => self.convert_implicitly(value, ty),
            (Some(_), Some(_)) => self.bad_cast(from, ty),
            _ => self.flat_cast(value, ty),
        };
        self.note_cast(result, to)
    }

    fn bad_cast(&mut self, from: Type, to: Type) -> ExprId {
        self.fail(format!("cannot convert `{}` to `{}`", self.type_name(from), self.type_name(to)))
    }

    /// One scalar fills all of the result. Anything else gives its first scalars.
    fn flat_cast(&mut self, value: ExprId, ty: Type) -> ExprId {
        let value = match self.as_buffer(self.b.ty(value)) {
            Some((kind, element)) if kind.is_transparent() => self.convert_implicitly(value, element),
            _ => value,
        };
        let (from, mut steps, mut leaves) = (self.b.ty(value), Steps::new(), Vec::new());
        let is_splat = from.shape().is_some_and(|shape| shape.count() == 1);
        let is_zero = self
            .b
            .module
            .as_const(value)
            .is_some_and(|constant| self.b.cx.constants.bits(constant) == Some(0));
        if is_zero
            && !self.b.cx.types.contents(ty).intersects(Contents::HANDLE | Contents::UNSIZED)
            && !self.is_incomplete(ty)
        {
            let zero = self.b.cx.constants.zero(ty);
            return self.b.constant(zero);
        }
        match (self.flat_count(from), self.flat_count(ty)) {
            (Some(given), Some(wanted)) if is_splat || given >= wanted => {
                self.flatten(value, &mut steps, &mut leaves)
            }
            _ => return self.bad_cast(from, ty),
        }
        let result = if is_splat {
            let scalar = self.b.share(leaves[0], &mut steps);
            self.assemble(ty, &mut std::iter::repeat(scalar))
        } else {
            self.assemble(ty, &mut leaves.into_iter())
        };
        self.b.sequence(steps, result)
    }

    fn bit_fields(&self, ty: Type) -> &[(u32, Bits)] {
        if ty.shape().is_some() { &[] } else { self.class(ty).map_or(&[], |class| &class.bit_fields) }
    }

    /// The bit-fields that share member `index` of `ty`.
    fn bits_in(&self, ty: Type, index: u32) -> Vec<Bits> {
        self.bit_fields(ty).iter().filter(|&&(member, _)| member == index).map(|&(_, bits)| bits).collect()
    }

    /// How many scalars, bit-fields and resources a `ty` holds, unless that is unknown or too many.
    fn flat_count(&self, ty: Type) -> Option<u64> {
        if let Some(shape) = ty.shape() {
            return Some(shape.count().into());
        }
        let (types, mut leaves) = (&self.b.cx.types, self.b.cx.leaf_count(ty).filter(|_| ty != Type::VOID)?);
        if let Some((element, _)) = types.as_array(ty) {
            return Some(u64::from(self.b.cx.part_count(ty)?) * self.flat_count(element)?);
        } else if let Some(id) = types.as_struct(ty) {
            let count = |(index, member): (usize, &Member)| {
                Some(self.flat_count(member.ty)?.max(self.bits_in(ty, index as u32).len() as u64))
            };
            leaves = types[id].members.iter().enumerate().map(count).sum::<Option<u64>>()?;
        }
        Some(leaves)
    }

    /// The types of the scalars and resources in a `ty`.
    pub fn leaf_types(&self, ty: Type, leaves: &mut Vec<Type>) {
        match self.b.cx.part_count(ty) {
            Some(count) => (0..count)
                .filter_map(|index| self.b.cx.types.part(ty, index))
                .for_each(|part| self.leaf_types(part, leaves)),
            None => leaves.push(ty),
        }
    }

    /// Like [`Builder::flatten`](Builder::flatten), with each bit-field on its own.
    fn flatten(&mut self, value: ExprId, steps: &mut Steps, leaves: &mut Vec<ExprId>) {
        let ty = self.b.ty(value);
        let Some(count) = self.b.cx.part_count(ty).filter(|_| ty.shape().is_none()) else {
            return self.b.flatten(value, steps, leaves);
        };
        let whole = self.b.share(value, steps);
        for index in 0..count {
            let fields = self.bits_in(ty, index);
            for &bits in &fields {
                let word = self.b.part(whole, index);
                leaves.push(self.b.bits(word, bits.offset, bits.width));
            }
            if fields.is_empty() {
                let part = self.b.part(whole, index);
                self.flatten(part, steps, leaves);
            }
        }
    }

    /// The inverse of [`Checker::flatten`]. A number leaves a resource undefined.
    fn assemble(&mut self, ty: Type, leaves: &mut dyn Iterator<Item = ExprId>) -> ExprId {
        let Some(count) = self.b.cx.part_count(ty) else {
            return match leaves.next() {
                Some(leaf)
                    if self.b.ty(leaf).is_scalar()
                        && self.b.cx.types.contents(ty).contains(Contents::HANDLE) =>
                {
                    let undefined = self.b.cx.constants.undefined(ty);
                    self.b.constant(undefined)
                }
                Some(leaf) if self.b.ty(leaf).is_scalar() && self.as_buffer(ty).is_some() => {
                    self.cast(leaf, ty.into())
                }
                Some(leaf) => self.coerce(leaf, ty),
                None => self.b.error(),
            };
        };
        let mut parts = Steps::new();
        for index in 0..count {
            let (part, fields) =
                (self.b.cx.types.part(ty, index).unwrap_or(Type::ERROR), self.bits_in(ty, index));
            let first =
                if fields.is_empty() { self.assemble(part, leaves) } else { self.b.number(part, 0.0) };
            parts.push(fields.into_iter().fold(first, |word, bits| {
                let value = self.assemble(part, leaves);
                if self.is_error(value) {
                    value
                } else {
                    self.b.with_bits(word, bits.offset, bits.width, value)
                }
            }));
        }
        parts
            .iter()
            .copied()
            .find(|&part| self.is_error(part))
            .unwrap_or_else(|| self.b.construct(ty, &parts))
    }
}
