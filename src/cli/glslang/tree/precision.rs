//! The precision that glslang shows for each declaration and expression.

use nanoshade_ir::options::Api;
use nanoshade_ir::spv::{BuiltIn, Decoration};
use nanoshade_ir::typed::{ExprId, ExprKind, Node, PlaceId};
use nanoshade_ir::{Decorations, Type};

use super::Printer;

/// `lowp` is not told from `mediump`, since SPIR-V has one word for both.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Precision {
    #[default]
    None,
    Medium,
    High,
}

impl Printer<'_> {
    pub fn declared_precision(&self, decorations: &Decorations) -> Precision {
        let (options, is_es) = (&self.cx.options, self.module.metadata.es);
        let is_for_vulkan = options.targets_spirv && options.api == Api::Vulkan && !options.is_hlsl();
        // The desktop's builtins from before compute shaders have none.
        let is_old_builtin =
            decorations.number(Decoration::BuiltIn).is_some_and(|it| it < BuiltIn::NumWorkgroups.0);
        match is_es || (is_for_vulkan && !is_old_builtin) {
            true if decorations.has(Decoration::RelaxedPrecision) => Precision::Medium,
            true => Precision::High,
            false => Precision::None,
        }
    }

    /// Gives each expression the highest precision of its operands.
    pub(super) fn find_precisions(&mut self) {
        let module = self.module;
        self.temps = vec![None; module.temp_count as usize];
        self.precisions = vec![Precision::None; module.exprs.len()];
        for node in module.roots().flat_map(|root| module.walk_bottom_up(root)) {
            let Node::Expr(id) = node else { continue };
            let mut precision = Precision::None;
            match module[id].kind {
                ExprKind::Let { temp, value } => self.temps[temp.0 as usize] = Some(value),
                ExprKind::Temp { temp } if let Some(value) = self.temps[temp.0 as usize] => {
                    precision = self.precision(value);
                }
                ExprKind::Call { function, .. } => {
                    precision = self.declared_precision(&module[function].decorations)
                }
                ExprKind::Load { place }
                | ExprKind::Assign { place, .. }
                | ExprKind::Update { place, .. } => {
                    precision = self.place_precision(place);
                }
                _ => module.children(node, |child| {
                    precision = precision.max(match child {
                        Node::Expr(operand) if module[operand].ty != Type::BOOL => self.precision(operand),
                        Node::Place(place) => self.place_precision(place),
                        _ => Precision::None,
                    })
                }),
            }
            self.precisions[id.into_raw().into_u32() as usize] = precision;
        }
    }

    pub(super) fn precision(&self, id: ExprId) -> Precision {
        self.precisions[id.into_raw().into_u32() as usize]
    }

    pub(super) fn place_precision(&self, place: PlaceId) -> Precision {
        let innermost = self.module.decorations_of(self.cx, place).next();
        innermost.map_or(Precision::None, |decorations| self.declared_precision(decorations))
    }
}
