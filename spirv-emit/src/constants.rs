//! Constants, specialisation constants and strings.

use nanoshade_ir::spv::Decoration;
use nanoshade_ir::{Const, ConstKind, Op, Scalar, TypeKind};
use smallvec::{SmallVec, smallvec};

use crate::section::{Words, opcode};
use crate::{Emitter, Id, slot};

impl Emitter<'_> {
    /// The word that stands for `constant` as an operand: its id, or the number of a literal.
    #[inline]
    pub fn constant(&mut self, constant: Const) -> u32 {
        self.known_constant(constant).unwrap_or_else(|| self.declare_constant(constant))
    }

    #[inline]
    pub fn known_constant(&self, constant: Const) -> Option<u32> {
        constant.as_literal().or_else(|| self.constants.get(constant.index()).copied().filter(|&id| id != 0))
    }

    /// Declares `root` after its parts. A chain of operations can be of any length, so this does not recurse.
    fn declare_constant(&mut self, root: Const) -> Id {
        let constants = &self.cx.constants;
        let mut pending: SmallVec<[_; 4]> = smallvec![(root, constants.parts(root).iter())];
        while let Some((constant, parts)) = pending.last_mut() {
            let constant = *constant;
            if let Some(&part) = parts.find(|&&part| self.known_constant(part).is_none()) {
                pending.push((part, constants.parts(part).iter()));
            } else {
                *slot(&mut self.constants, constant.index()) = self.write_constant(constant);
                pending.pop();
            }
        }
        self.constants[root.index()]
    }

    fn write_constant(&mut self, constant: Const) -> Id {
        let constants = &self.cx.constants;
        let (ty, kind) = (constants.ty(constant), constants.kind(constant));
        if let ConstKind::String(text) = kind {
            let id = self.fresh_id();
            self.sources.write_text(Op::String, &[id], &self.cx.symbols[text]);
            return id;
        }
        let declared = self.declared(ty);
        if kind == ConstKind::Type {
            return declared.id;
        }
        self.compute_with(declared.scalars);
        let id = self.fresh_id();
        let mut words = Words::from_slice(&[declared.id, id]);
        let mut scalar = |bits: u64, [if_false, if_true, otherwise]: [Op; 3]| match ty.scalar() {
            Some(Scalar::Bool) | None => [if_false, if_true][usize::from(bits != 0)],
            Some(scalar) => {
                words.extend(literal(scalar, bits));
                otherwise
            }
        };
        let op = match kind {
            ConstKind::Scalar(bits) => scalar(bits, [Op::ConstantFalse, Op::ConstantTrue, Op::Constant]),
            ConstKind::Specialization { id: spec_id, name, default } => {
                self.name(&[id], name);
                self.decorations.write(Op::Decorate, &[id, Decoration::SpecId.0, spec_id]);
                let ops = [Op::SpecConstantFalse, Op::SpecConstantTrue, Op::SpecConstant];
                scalar(constants.bits(default).unwrap_or(0), ops)
            }
            ConstKind::Composite(_)
                if self
                    .cx
                    .long_vector_length(ty)
                    .is_some_and(|length| constants.is_specializable(length))
                    && constants.parts(constant).len() == 1 =>
            {
                self.requirements.add(Op::ConstantCompositeReplicateEXT.requirement());
                [Op::ConstantCompositeReplicateEXT, Op::SpecConstantCompositeReplicateEXT]
                    [usize::from(constants.is_specializable(constant))]
            }
            ConstKind::Composite(bytes)
                if matches!(self.cx.types.kind(ty), TypeKind::Opaque { op: Op::TypeText, .. }) =>
            {
                let pack = |bytes: &[Const]| {
                    bytes.iter().rfold(0, |word, byte| word << 8 | byte.as_literal().unwrap_or(0))
                };
                words.extend(bytes.chunks(4).map(pack));
                self.declarations.write(Op::ConstantDataKHR, &words);
                return id;
            }
            ConstKind::Composite(_) if constants.is_specializable(constant) => Op::SpecConstantComposite,
            ConstKind::Composite(_) => Op::ConstantComposite,
            ConstKind::Operation { op: Op::ConstantSizeOfEXT, .. } => Op::ConstantSizeOfEXT,
            ConstKind::Operation { op, .. } => {
                words.push(opcode(op));
                Op::SpecConstantOp
            }
            ConstKind::Null => Op::ConstantNull,
            _ => Op::Undef,
        };
        words.extend(constants.parts(constant).iter().filter_map(|&part| self.known_constant(part)));
        self.declarations.write(op, &words);
        id
    }
}

/// A number as literal words, low-order first. A narrow signed integer is sign-extended.
pub(crate) fn literal(scalar: Scalar, bits: u64) -> impl Iterator<Item = u32> {
    let bits = if scalar.is_signed() { scalar.sign_extend(bits) as u64 } else { bits };
    [bits as u32, (bits >> 32) as u32].into_iter().take(scalar.bits().div_ceil(32) as usize)
}
