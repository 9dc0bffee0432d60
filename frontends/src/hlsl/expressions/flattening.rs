//! A value as the list of its scalars, bit-fields and resources, on which lists, constructors and casts work ([Conv.Flat]).

use nanoshade_ir::typed::{ExprId, Steps};
use nanoshade_ir::{Contents, Member, Type};

use crate::hlsl::Checker;
use crate::hlsl::types::bit_fields::Bits;

impl Checker<'_> {
    pub(super) fn bit_fields(&self, ty: Type) -> &[(u32, Bits)] {
        if ty.shape().is_some() { &[] } else { self.class(ty).map_or(&[], |class| &class.bit_fields) }
    }

    /// The named bit-fields in member `index` of `ty`, unless that is an ordinary member.
    fn bits_in(&self, ty: Type, index: u32) -> Option<Vec<Bits>> {
        let mut fields = self.bit_fields(ty).iter().filter(|&&(member, _)| member == index).peekable();
        fields.peek()?;
        Some(fields.map(|&(_, bits)| bits).filter(|bits| bits.is_named).collect())
    }

    /// How many scalars, bit-fields and resources a `ty` holds, unless that is unknown or too many.
    pub(super) fn flat_count(&self, ty: Type) -> Option<u64> {
        if let Some(shape) = ty.shape() {
            return Some(shape.count().into());
        }
        let (types, mut leaves) = (&self.b.cx.types, self.b.cx.leaf_count(ty).filter(|_| ty != Type::VOID)?);
        if let Some((element, _)) = types.as_array(ty) {
            return Some(u64::from(self.b.cx.part_count(ty)?) * self.flat_count(element)?);
        } else if let Some(id) = types.as_struct(ty) {
            let count = |(index, member): (usize, &Member)| {
                self.bits_in(ty, index as u32)
                    .map(|fields| fields.len() as u64)
                    .or_else(|| self.flat_count(member.ty))
            };
            leaves = types[id].members.iter().enumerate().map(count).sum::<Option<u64>>()?;
        }
        Some(leaves)
    }

    /// Like [`Builder::flatten`](Builder::flatten), with each bit-field on its own.
    pub(super) fn flatten(&mut self, value: ExprId, steps: &mut Steps, leaves: &mut Vec<ExprId>) {
        let ty = self.b.ty(value);
        let Some(count) = self.b.cx.part_count(ty).filter(|_| ty.shape().is_none()) else {
            return self.b.flatten(value, steps, leaves);
        };
        let whole = self.b.share(value, steps);
        for index in 0..count {
            let Some(fields) = self.bits_in(ty, index) else {
                let part = self.b.part(whole, index);
                self.flatten(part, steps, leaves);
                continue;
            };
            for bits in fields {
                let word = self.b.part(whole, index);
                leaves.push(self.bit_field(word, bits));
            }
        }
    }

    /// The inverse of [`Checker::flatten`]. A number leaves a resource undefined.
    pub(super) fn assemble(&mut self, ty: Type, leaves: &mut dyn Iterator<Item = ExprId>) -> ExprId {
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
            let first = if fields.is_none() { self.assemble(part, leaves) } else { self.b.number(part, 0.0) };
            parts.push(fields.into_iter().flatten().fold(first, |word, bits| {
                let value = self.assemble(if bits.is_bool { Type::BOOL } else { part }, leaves);
                if self.is_error(value) {
                    value
                } else {
                    let value = self.b.convert(value, part);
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
