//! Constructors and casts.

use nanoshade_ir::typed::{ExprId, Steps};
use nanoshade_ir::{Contents, Scalar, Shape, Symbol, Type};

use super::calls::Call;
use super::conversions::shape_rank;
use crate::hlsl::Checker;
use crate::hlsl::types::Spelled;
use crate::hlsl::types::buffers::BufferKind;

impl Checker<'_> {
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
    pub(super) fn build(&mut self, ty: Type, values: &[ExprId]) -> ExprId {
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
            _ if from == ty => {
                self.lang.wide_twins.remove(&value);
                value
            }
            (None, _) if let Some(call) = self.call_conversion(value, ty) => call,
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

    /// The name of the member function that converts to `ty`.
    pub fn conversion_name(&mut self, ty: Type) -> Symbol {
        self.intern(&format!("operator {}", self.type_name(ty)))
    }

    /// Calls the `operator ty()` of a struct, if it has one.
    fn call_conversion(&mut self, object: ExprId, ty: Type) -> Option<ExprId> {
        let (scope, name) = (self.class_scope(self.b.ty(object))?, self.conversion_name(ty));
        self.lang.names.members(scope, name).next()?;
        Some(self.method(object, Call { name, explicit: None, arguments: &[] }))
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
}
