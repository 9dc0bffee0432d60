//! `GL_EXT_spirv_intrinsics`: instructions, types, decorations and modes that a shader gives by number.

use nanoshade_ir::hir::{self, ExprKind as Hir};
use nanoshade_ir::spv::{Capability, Decoration, ExecutionMode, StorageClass};
use nanoshade_ir::{ConstKind, List, Symbol, Type};

use super::qualifiers::Qualifiers;
use crate::check::Instruction;
use crate::glsl::{Checker, features};
use crate::sym;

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
                (Hir::Name { name: sym::spirv_id }, _) => arguments.positional.push(argument),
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

    pub fn spirv_qualifier(&mut self, name: Symbol, arguments: List<hir::ExprId>, to: &mut Qualifiers) {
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
    pub fn spirv_type(&mut self, arguments: List<hir::ExprId>) -> Option<Type> {
        let Arguments { instruction, positional } = self.spirv_arguments(arguments);
        let mut parameters = Vec::new();
        for expr in positional {
            parameters.push(match self.hir[expr].kind {
                _ if self.names_type(expr) => {
                    let ty = self.resolve_type(expr);
                    self.b.cx.constants.intern(ty, ConstKind::Type)
                }
                Hir::Name { .. } => self.spirv_constant(expr)?,
                Hir::Assign { value, .. } => self.spirv_constant(value)?,
                _ => self.spirv_constant(expr).and_then(|constant| self.as_literal(constant))?,
            });
        }
        Some(self.inline_type(instruction.number, &parameters))
    }
}
