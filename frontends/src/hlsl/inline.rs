//! Inline SPIR-V: the types, variables and modes that a shader gives by number.

use nanoshade_ir::spv::{Decoration, ExecutionMode, StorageClass};
use nanoshade_ir::typed::ExprId;
use nanoshade_ir::{Const, ConstKind, Op, Operand, Type, TypeKind};

use super::declarations::Declared;
use super::declarations::qualifiers::{FunctionAttributes, Words};
use super::expressions::calls::Call;
use super::templates::Argument;
use super::{Checker, Entity};
use crate::sym;

impl Checker<'_> {
    /// Declares the capabilities and extensions that something in use asks for.
    pub fn meet_requirements(&mut self, attributes: Option<&FunctionAttributes>) {
        let Some(FunctionAttributes { capabilities, extensions, .. }) = attributes else { return };
        capabilities.iter().for_each(|&capability| self.need(capability));
        extensions.iter().for_each(|&name| self.need_extension(name));
    }

    /// `vk::SpirvType<opcode, size, alignment, operands...>`
    pub fn spirv_type(&mut self, opcode: Const, operands: &[Argument]) -> Type {
        let operand = |&argument: &Argument| match argument {
            Argument::Value(_) | Argument::Template(_) => {
                self.error(
                    "an operand of a type must be a type, a `vk::integral_constant` or a `vk::Literal`",
                );
                None
            }
            Argument::Type(spelled) => self
                .held_operand(spelled.ty)
                .or_else(|| Some(self.b.cx.constants.intern(spelled.ty, ConstKind::Type))),
        };
        let operands: Option<Vec<_>> = operands.iter().map(operand).collect();
        let (Some(opcode), Some(operands)) = (self.as_literal(opcode), operands) else { return Type::ERROR };
        self.inline_type(opcode.as_literal().unwrap_or(0) & 0xffff, &operands)
    }

    /// `vk::integral_constant<type, value>` or `vk::Literal<constant>`, as an opaque type that holds the operand.
    pub fn operand_type(&mut self, is_literal: bool, arguments: &[Argument]) -> Type {
        let operand = match (is_literal, arguments) {
            (false, &[Argument::Type(spelled), Argument::Value(value)]) => {
                let value = self.b.constant(value);
                let value = self.coerce(value, spelled.ty);
                self.b.module.as_const(value)
            }
            (true, &[Argument::Type(constant)]) => {
                self.held_operand(constant.ty).and_then(|value| self.as_literal(value))
            }
            _ => None,
        };
        match operand {
            Some(operand) => self.opaque(Op::Constant, &[operand]),
            None => {
                self.no_type("expected `vk::integral_constant<type, value>`, or a `vk::Literal` of one").ty
            }
        }
    }

    fn held_operand(&self, ty: Type) -> Option<Const> {
        let TypeKind::Opaque { op: Op::Constant, parameters } = self.b.cx.types.kind(ty) else { return None };
        self.b.cx.constants.parts(parameters).first().copied()
    }

    /// A variable whose storage class is given by an attribute.
    pub fn inline_variable(&mut self, declared: Declared, class: StorageClass) -> Entity {
        let is_builtin = declared.qualifiers.decorations.has(Decoration::BuiltIn);
        let is_fit = declared.is(Words::STATIC) && (declared.is_const() || class != StorageClass::Input);
        self.check(is_fit || !is_builtin, "a builtin variable must be `static`, and an input also `const`");
        self.check(
            declared.initializer.is_none(),
            "a variable with this attribute cannot have an initializer",
        );
        if class == StorageClass::Function {
            return self.own_variable(declared);
        }
        Entity::Variable(self.b.global(declared.into_variable(class)))
    }

    /// `vk::ext_execution_mode(mode, operands...)`, which applies to the function that it stands in.
    pub fn inline_mode(&mut self, Call { name, arguments, .. }: Call) -> ExprId {
        let operand = |(index, &argument): (usize, &ExprId)| {
            let value = self.settled(argument);
            let constant = self.b.module.as_const(value)?;
            let is_id = index > 0 && name == sym::ext_execution_mode_id;
            if is_id {
                Some(Operand::Id(constant))
            } else {
                self.b.cx.constants.bits(constant).map(|bits| Operand::Number(bits as u32))
            }
        };
        let operands: Option<Vec<_>> = arguments.iter().enumerate().map(operand).collect();
        let (Some([Operand::Number(mode), operands @ ..]), Some(function)) =
            (operands.as_deref(), self.function)
        else {
            return self.fail("an execution mode and its operands must be constants");
        };
        self.lang.functions.all[function]
            .attributes
            .get_or_insert_default()
            .modes
            .set(ExecutionMode(*mode), operands);
        self.b.nothing()
    }
}
