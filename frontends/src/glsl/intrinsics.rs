//! `GL_EXT_spirv_intrinsics`: instructions, types, decorations and modes that a shader gives by number.

use nanoshade_ir::hir::{self, ExprKind as Hir};
use nanoshade_ir::spv::{Capability, Decoration, ExecutionMode, StorageClass};
use nanoshade_ir::typed::{ExprId, ExprKind, FunctionId};
use nanoshade_ir::{Const, ConstKind, Encoding, List, Op, Operand, Scalar, Symbol, Type};
use rustc_hash::FxHashMap;

use super::qualifiers::Qualifiers;
use super::{Checker, features};
use crate::sym;

/// The instruction that a function stands for.
#[derive(Clone, Default)]
pub struct Instruction {
    set: Option<Symbol>,
    number: u32,
    /// The positions of the parameters that are `spirv_literal`.
    pub literals: Vec<usize>,
}

pub type Instructions = FxHashMap<FunctionId, Instruction>;

/// The arguments of a `spirv_` qualifier, apart from its requirements.
#[derive(Default)]
struct Arguments {
    instruction: Instruction,
    positional: Vec<hir::ExprId>,
}

impl Checker<'_> {
    /// Sorts the arguments, and adds the extensions and capabilities among them to the module.
    fn spirv_arguments(&mut self, list: List<hir::ExprId>) -> Arguments {
        self.require(&features::SPIRV_INTRINSICS, "this qualifier");
        let (hir, mut arguments) = (self.hir, Arguments::default());
        for &argument in &hir[list] {
            let Hir::Assign { target, value, op: None } = hir[argument].kind else {
                arguments.positional.push(argument);
                continue;
            };
            match (hir[target].kind, hir[value].kind) {
                (Hir::Name { name: sym::id }, _) => {
                    arguments.instruction.number = self.count(value, "an `id`").unwrap_or(0) & 0xffff
                }
                (Hir::Name { name: sym::set }, Hir::String { text }) => {
                    arguments.instruction.set = Some(text)
                }
                (Hir::Name { name: sym::capabilities | sym::extensions }, Hir::Braces { items }) => {
                    hir[items].iter().for_each(|&item| self.spirv_requirement(item));
                }
                _ => _ = self.error("expected `id`, `set`, `extensions` or `capabilities`"),
            }
        }
        arguments
    }

    fn spirv_requirement(&mut self, item: hir::ExprId) {
        if let Hir::String { text } = self.hir[item].kind {
            self.need_extension(text);
        } else if let Some(number) = self.count(item, "a capability") {
            self.need(Capability(number));
        }
    }

    fn spirv_constant(&mut self, expr: hir::ExprId) -> Option<Const> {
        let value = self.expr(expr);
        let constant = self.b.module.as_const(value);
        self.check(constant.is_some() || self.is_error(value), "this operand must be a constant");
        constant
    }

    /// An enumerant's number and its operands, which are ids or else literals.
    fn enumerant(&mut self, positional: &[hir::ExprId], are_ids: bool) -> Option<(u32, Vec<Operand>)> {
        self.check(!positional.is_empty(), "this qualifier needs the number of an enumerant").then_some(())?;
        let number = self.count(positional[0], "an enumerant")?;
        let operand = |&expr: &hir::ExprId| {
            let constant = self.spirv_constant(expr)?;
            Some(match self.b.cx.constants.kind(constant) {
                ConstKind::String(text) => Operand::Text(text),
                ConstKind::Scalar(bits) if !are_ids => Operand::Number(bits as u32),
                _ => Operand::Id(constant),
            })
        };
        Some((number, positional[1..].iter().map(operand).collect::<Option<_>>()?))
    }

    pub(super) fn spirv_qualifier(
        &mut self,
        name: Symbol,
        arguments: List<hir::ExprId>,
        to: &mut Qualifiers,
    ) {
        if name == sym::subroutine {
            self.error("`subroutine` is not available for SPIR-V");
            return;
        }
        let Arguments { instruction, positional } = self.spirv_arguments(arguments);
        if name == sym::spirv_instruction {
            to.instruction = Some(instruction);
        } else if let Some((number, operands)) =
            self.enumerant(&positional, matches!(name, sym::spirv_decorate_id | sym::spirv_execution_mode_id))
        {
            match name {
                sym::spirv_storage_class => to.relocated = Some(StorageClass(number)),
                sym::spirv_execution_mode | sym::spirv_execution_mode_id => {
                    self.lang.layout.modes.set(ExecutionMode(number), &operands)
                }
                _ => to.decorations.set(Decoration(number), &operands),
            }
        }
    }

    /// `spirv_type(id = ..., operands...)`
    pub(super) fn spirv_type(&mut self, arguments: List<hir::ExprId>) -> Option<Type> {
        let Arguments { instruction, positional } = self.spirv_arguments(arguments);
        let mut parameters = vec![Const::literal(instruction.number)];
        for expr in positional {
            parameters.push(match self.hir[expr].kind {
                _ if self.names_type(expr) => {
                    let ty = self.resolve_type(expr);
                    self.b.cx.constants.intern(ty, ConstKind::Type)
                }
                Hir::Name { .. } => self.spirv_constant(expr)?,
                _ => self.spirv_constant(expr).and_then(|constant| self.as_literal(constant))?,
            });
        }
        // A type that the language has too must be the same type.
        let op = Op::all().find(|op| op.encoding() == Encoding::Core(instruction.number as u16));
        let numbers: Vec<_> = parameters[1..].iter().map(|parameter| parameter.as_literal()).collect();
        Some(match (op, &numbers[..]) {
            (Some(Op::TypeFloat), &[Some(bits @ (16 | 32 | 64))]) => {
                Type::of([Scalar::F16, Scalar::F32, Scalar::F64][bits as usize / 32])
            }
            (Some(Op::TypeInt), &[Some(bits @ (8 | 16 | 32 | 64)), Some(signed)]) => {
                Type::of(Scalar::integer(bits, signed != 0))
            }
            (Some(op), _) => self.opaque(op, &parameters[1..]),
            (None, _) => self.opaque(Op::Inline, &parameters),
        })
    }

    /// A scalar constant as an operand that the instruction itself holds.
    pub(super) fn as_literal(&mut self, constant: Const) -> Option<Const> {
        let bits = self.b.cx.constants.bits(constant).filter(|&bits| bits <= Const::MAX_LITERAL.into());
        self.check(
            bits.is_some(),
            &format!("a literal operand must be a fixed number from 0 to {}", Const::MAX_LITERAL),
        );
        bits.map(|bits| Const::literal(bits as u32))
    }

    /// The instruction that `call` stands for, if its function is a `spirv_instruction`, and otherwise `call`.
    pub(super) fn inlined_instruction(&mut self, call: ExprId) -> ExprId {
        let ExprKind::Call { function, arguments } = self.b.module[call].kind else { return call };
        let Some(Instruction { set, number, literals }) = self.lang.instructions.get(&function).cloned()
        else {
            return call;
        };
        let mut operands = self.b.module[arguments].to_vec();
        for index in literals {
            let Some(constant) = self.b.module.as_const(operands[index]) else {
                return self.fail("a `spirv_literal` argument must be a constant");
            };
            let Some(literal) = self.as_literal(constant) else { return self.b.error() };
            operands[index] = self.b.constant(literal);
        }
        if operands.iter().any(|&operand| matches!(self.b.module[operand].kind, ExprKind::CopyOut { .. })) {
            return self.fail("an instruction's `out` parameter must be `spirv_by_reference`");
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
}
