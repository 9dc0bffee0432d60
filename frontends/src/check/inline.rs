//! Inline SPIR-V: instructions and enumerants that a shader gives by number.

use nanoshade_ir::spv::StorageClass;
use nanoshade_ir::typed::{ExprId, ExprKind};
use nanoshade_ir::{Const, ConstKind, Encoding, Op, Operand, Scalar, Symbol, Type, TypeKind, Variable, hir};

use super::{Checker, Entity, Language};

/// The instruction that a function stands for.
#[derive(Clone, Default)]
pub struct Instruction {
    pub set: Option<Symbol>,
    pub number: u32,
    /// The positions of the parameters that are literal operands.
    pub literals: Vec<usize>,
}

impl<L: Language> Checker<'_, L> {
    /// The opaque type that `op` declares with these operands.
    pub fn opaque(&mut self, op: Op, operands: &[Const]) -> Type {
        let parameters = self.b.cx.constants.tuple(operands);
        self.b.cx.types.intern(TypeKind::Opaque { op, parameters })
    }

    pub fn spirv_constant(&mut self, expr: hir::ExprId) -> Option<Const> {
        let value = self.expr(expr);
        let constant = self.b.module.as_const(value);
        self.check(constant.is_some() || self.is_error(value), "this operand must be a constant");
        constant
    }

    /// An enumerant's number and its operands, which are ids or else literals.
    pub fn enumerant(&mut self, positional: &[hir::ExprId], are_ids: bool) -> Option<(u32, Vec<Operand>)> {
        self.check(!positional.is_empty(), "this qualifier needs the number of an enumerant").then_some(())?;
        let number = self.count(positional[0], "an enumerant")?;
        let operand = |&expr: &hir::ExprId| {
            if are_ids && let Some(global) = self.named_global(expr) {
                return Some(Operand::Id(global));
            }
            let constant = self.spirv_constant(expr)?;
            Some(match self.b.cx.constants.kind(constant) {
                ConstKind::String(text) => Operand::Text(text),
                ConstKind::Scalar(bits) if !are_ids => Operand::Number(bits as u32),
                _ => Operand::Id(constant),
            })
        };
        Some((number, positional[1..].iter().map(operand).collect::<Option<_>>()?))
    }

    /// The constant that stands for the id of the global variable that `expr` names, if it names one.
    fn named_global(&mut self, expr: hir::ExprId) -> Option<Const> {
        let hir::ExprKind::Name { name } = self.hir[expr].kind else { return None };
        let Entity::Variable(variable) = self.scopes.get(name)? else { return None };
        let Variable { name, class, .. } = self.b.module[variable];
        let constants = &mut self.b.cx.constants;
        let name = constants.intern(Type::VOID, ConstKind::String(name));
        let global = ConstKind::Operation { op: Op::Variable, operands: &[name], default: name };
        (class != StorageClass::Function).then(|| constants.intern(Type::VOID, global))
    }

    /// A scalar constant as an operand that the instruction itself holds.
    pub fn as_literal(&mut self, constant: Const) -> Option<Const> {
        let bits = self.b.cx.constants.bits(constant).filter(|&bits| bits <= Const::MAX_LITERAL.into());
        self.check(
            bits.is_some(),
            &format!("a literal operand must be a fixed number from 0 to {}", Const::MAX_LITERAL),
        );
        bits.map(|bits| Const::literal(bits as u32))
    }

    /// The instruction that `call` stands for, if its function is declared to be one, and otherwise `call`.
    pub fn inlined_instruction(&mut self, call: ExprId) -> ExprId {
        let ExprKind::Call { function, arguments } = self.b.module[call].kind else { return call };
        let Some(Instruction { set, number, literals }) = self.instructions.get(&function).cloned() else {
            return call;
        };
        let mut operands = self.b.module[arguments].to_vec();
        for index in literals {
            let Some(constant) = self.b.module.as_const(operands[index]) else {
                return self.fail("an argument that is a literal operand must be a constant");
            };
            let Some(literal) = self.as_literal(constant) else { return self.b.error() };
            operands[index] = self.b.constant(literal);
        }
        if operands.iter().any(|&operand| matches!(self.b.module[operand].kind, ExprKind::CopyOut { .. })) {
            return self.fail("an instruction's `out` parameter must be passed by reference");
        }
        let name = set.map(|name| self.b.cx.constants.intern(Type::VOID, ConstKind::String(name)));
        operands.splice(
            ..0,
            name.into_iter()
                .chain([Const::literal(number)])
                .map(|operand| self.b.constant(operand))
                .collect::<Vec<_>>(),
        );
        self.b.op(if set.is_some() { Op::InlineExtended } else { Op::Inline }, self.b.ty(call), &operands)
    }

    /// The type that the instruction `opcode` declares with these operands.
    pub fn inline_type(&mut self, opcode: u32, operands: &[Const]) -> Type {
        // A type that the language has too must be the same type.
        let op = Op::all().find(|op| op.encoding() == Encoding::Core(opcode as u16));
        let numbers: Vec<_> = operands.iter().map(|operand| operand.as_literal()).collect();
        match (op, &numbers[..]) {
            (Some(Op::TypeFloat), &[Some(bits @ (16 | 32 | 64))]) => {
                Type::of([Scalar::F16, Scalar::F32, Scalar::F64][bits as usize / 32])
            }
            (Some(Op::TypeInt), &[Some(bits @ (8 | 16 | 32 | 64)), Some(signed)]) => {
                Type::of(Scalar::integer(bits, signed != 0))
            }
            (Some(op), _) => self.opaque(op, operands),
            (None, _) => self.opaque(Op::Inline, &[&[Const::literal(opcode)], operands].concat()),
        }
    }
}
