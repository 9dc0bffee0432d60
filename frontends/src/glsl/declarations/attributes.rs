//! `[[attributes]]` on statements and functions (`GL_EXT_control_flow_attributes` and its successors).

use nanoshade_ir::hir::{self, QualifierKind};
use nanoshade_ir::spv::{ExecutionMode, FunctionControl, LoopControl, SelectionControl};
use nanoshade_ir::{Annotations, List, Operand};

use crate::check::Hints;
use crate::glsl::Checker;
use crate::table::{Table, include_table};

#[derive(Clone, Copy)]
enum Attribute {
    Selection(SelectionControl),
    Loop(LoopControl),
    /// A loop control that takes a number.
    LoopCount(LoopControl),
    /// One whose number may be left out.
    LoopCountOrZero(LoopControl),
    Function(FunctionControl),
    Mode(ExecutionMode),
}

static ATTRIBUTES: Table<Attribute> = {
    use Attribute::*;
    include_table!("glsl_attributes")
};

impl Checker<'_> {
    /// Each attribute in a list of qualifiers, with its numbers.
    fn attributes(&mut self, qualifiers: List<hir::Qualifier>) -> Vec<(Attribute, Vec<Operand>)> {
        let mut found = Vec::new();
        for qualifier in &self.hir[qualifiers] {
            let QualifierKind::Attribute { name, arguments, .. } = qualifier.kind else { continue };
            self.b.span = qualifier.span;
            let Some(&attribute) = self.look_up(&ATTRIBUTES, name) else {
                let message = format!("`{}` is not a known attribute, and has no effect", self.text(name));
                self.b.cx.warning("unknown-attribute", qualifier.span, message);
                continue;
            };
            if let (Attribute::LoopCountOrZero(_), true) = (attribute, arguments.is_empty()) {
                found.push((attribute, vec![Operand::Number(0)]));
                continue;
            }
            let expected =
                usize::from(matches!(attribute, Attribute::LoopCount(_) | Attribute::LoopCountOrZero(_)));
            if arguments.len() != expected {
                let takes = ["no arguments", "one argument"][expected];
                let message = format!("`{}` takes {takes}, and so has no effect here", self.text(name));
                self.b.cx.warning("unknown-attribute", qualifier.span, message);
                continue;
            }
            let numbers = self.hir[arguments]
                .iter()
                .filter_map(|&argument| self.count(argument, "an attribute's argument"));
            found.push((attribute, numbers.map(Operand::Number).collect()));
        }
        found
    }

    pub fn statement_attributes(&mut self, attributes: List<hir::Qualifier>) -> Hints {
        let mut hints = Hints::default();
        for (attribute, numbers) in self.attributes(attributes) {
            match attribute {
                Attribute::LoopCount(LoopControl::IterationMultiple) if numbers == [Operand::Number(0)] => {
                    _ = self.error("`iteration_multiple` must be at least 1")
                }
                Attribute::Selection(control) => hints.selection = Some(control),
                Attribute::Loop(control)
                | Attribute::LoopCount(control)
                | Attribute::LoopCountOrZero(control) => hints.loops.set(control, &numbers),
                Attribute::Function(_) | Attribute::Mode(_) => {
                    _ = self.error("this attribute applies only to a function")
                }
            }
        }
        hints
    }

    pub fn function_attributes(
        &mut self,
        qualifiers: List<hir::Qualifier>,
        control: &mut Annotations<FunctionControl>,
    ) {
        for (attribute, _) in self.attributes(qualifiers) {
            match attribute {
                Attribute::Function(hint) => control.add(hint),
                Attribute::Mode(mode) => self.lang.layout.modes.add(mode),
                _ => _ = self.error("this attribute applies only to a statement"),
            }
        }
    }
}
