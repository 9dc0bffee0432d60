//! Builds bit-fields and swizzles of matrices. Those of a load are loads too, so that they can be assigned to.

use super::{Builder, ExprId, PlaceKind, Steps, Swizzle};
use crate::{Op, Scalar, Shape};

impl Builder<'_> {
    /// The elements of `matrix` that lie in these `columns` and `rows`, as a vector.
    pub fn elements(&mut self, matrix: ExprId, columns: Swizzle, rows: Swizzle) -> ExprId {
        if let Some(base) = self.module.as_load(matrix) {
            let place = self.place(PlaceKind::Elements { base, columns, rows });
            return self.load(place);
        }
        let (mut steps, mut parts) = (Steps::new(), Steps::new());
        let matrix = self.share(matrix, &mut steps);
        for (&column, &row) in columns.iter().zip(&*rows) {
            let column = self.part(matrix, column.into());
            parts.push(self.part(column, row.into()));
        }
        let vector = self.construct(self.ty(matrix).with_shape(Shape::of_size(rows.len() as u8)), &parts);
        self.sequence(steps, vector)
    }

    /// `width` bits of the integer `word`, from bit `offset` up. Vulkan's instruction for this takes only 32 bits.
    pub fn bits(&mut self, word: ExprId, offset: u8, width: u8) -> ExprId {
        if let Some(base) = self.module.as_load(word) {
            let place = self.place(PlaceKind::Bits { base, offset, width });
            return self.load(place);
        }
        let scalar = self.ty(word).scalar().unwrap_or(Scalar::U32);
        let spare = u64::from(scalar.bits()) - u64::from(width);
        let top = self.with_integer(Op::ShiftLeftLogical, word, spare - u64::from(offset));
        self.with_integer(
            if scalar.is_signed() { Op::ShiftRightArithmetic } else { Op::ShiftRightLogical },
            top,
            spare,
        )
    }

    /// `word` with those bits replaced by the lowest of `value`.
    pub fn with_bits(&mut self, word: ExprId, offset: u8, width: u8, value: ExprId) -> ExprId {
        let mask = u64::MAX >> (64 - width) << offset;
        let moved = self.with_integer(Op::ShiftLeftLogical, value, offset.into());
        let parts =
            [self.with_integer(Op::BitwiseAnd, word, !mask), self.with_integer(Op::BitwiseAnd, moved, mask)];
        self.op(Op::BitwiseOr, self.ty(word), &parts)
    }

    /// `op` applied to the integer `value`, and to a constant of the same type.
    pub fn with_integer(&mut self, op: Op, value: ExprId, bits: u64) -> ExprId {
        let ty = self.ty(value);
        let constant = self.cx.constants.scalar(ty.scalar().unwrap_or(Scalar::U32), bits);
        let constant = self.constant(constant);
        self.op(op, ty, &[value, constant])
    }
}
