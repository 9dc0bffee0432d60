//! The arrays that a mesh shader writes, for `wrap-entry-point`.

use nanoshade_ir::spv::{BuiltIn, Decoration, ExecutionMode, StorageClass};
use nanoshade_ir::typed::{Builder, ExprId, ExprKind, Mode, Node, Parameter, PlaceKind, VariableId};
use nanoshade_ir::{Scalar, Type};

use super::stage_call::StageCall;
use crate::interface::liveness;

/// The decorations by which the parameters of a mesh shader say what they are.
pub(super) const MESH_OUTPUTS: [Decoration; 3] =
    [Decoration::MeshVertices, Decoration::MeshIndices, Decoration::MeshPrimitives];

impl StageCall<'_, '_> {
    /// All invocations write these arrays, so the code will name the global itself, and the argument is a dummy.
    pub(super) fn mesh_output(&mut self, parameter: Parameter, role: Decoration) -> ExprId {
        let mut variable = self.b.module[parameter.variable].clone();
        let (ty, modes) = (variable.ty, &mut self.b.module.entry_points[self.entry].modes);
        let mode = if role == Decoration::MeshVertices {
            ExecutionMode::OutputVertices
        } else {
            ExecutionMode::OutputPrimitivesEXT
        };
        let topologies = [
            (ExecutionMode::OutputPoints, BuiltIn::PrimitivePointIndicesEXT),
            (ExecutionMode::OutputLinesEXT, BuiltIn::PrimitiveLineIndicesEXT),
            (ExecutionMode::OutputTrianglesEXT, BuiltIn::PrimitiveTriangleIndicesEXT),
        ];
        let corners = topologies.iter().position(|&(topology, _)| modes.has(topology)).unwrap_or(0);
        let element = self.b.cx.types.as_array(ty).map(|(element, _)| element);
        let problem =
            match self.b.cx.part_count(ty).filter(|_| element.is_some() && parameter.mode == Mode::Out) {
                None => Some("this must be an `out` array"),
                Some(_)
                    if role == Decoration::MeshIndices
                        && element != Some(Type::vector(Scalar::U32, corners as u8 + 1)) =>
                {
                    Some("this needs a `uint` for each vertex of a primitive")
                }
                Some(count)
                    if modes
                        .number(mode)
                        .is_some_and(|other| other != count || mode == ExecutionMode::OutputVertices) =>
                {
                    Some("this disagrees with another parameter on the number of vertices or primitives")
                }
                Some(count) => {
                    modes.set_number(mode, count);
                    None
                }
            };
        if let Some(problem) = problem {
            self.b.cx.error(variable.span, problem);
        }
        match role {
            Decoration::MeshIndices => {
                variable.decorations.set_number(Decoration::BuiltIn, topologies[corners].1.0)
            }
            Decoration::MeshPrimitives => variable.decorations.add(Decoration::PerPrimitiveEXT),
            _ => {}
        }
        variable.decorations.add(Decoration::Arrayed);
        self.global(variable, StorageClass::Output);
        self.b.nothing()
    }
}

/// Makes each parameter that is marked as one of a mesh's arrays stand for that array.
pub(super) fn use_mesh_outputs(b: &mut Builder, entry: usize) {
    let module = &*b.module;
    let output_for = |parameter: VariableId| {
        let role = MESH_OUTPUTS.into_iter().find(|&role| module[parameter].decorations.has(role))?;
        module.globals.iter().copied().find(|&id| {
            let decorations = &module[id].decorations;
            decorations.has(role)
                && decorations.number(Decoration::Entry) == Some(entry as u32)
                && module[id].ty == module[parameter].ty
        })
    };
    let mut found = Vec::new();
    liveness::visit(b.cx, module, [module.entry_points[entry].function], |node| {
        if let Node::Expr(call) = node
            && let ExprKind::Call { function, .. } = module[call].kind
        {
            let parameters = module[function].parameters.iter().enumerate();
            found.extend(
                parameters.filter_map(|(index, each)| Some((function, index, output_for(each.variable)?))),
            );
        }
    });
    found.sort_unstable();
    found.dedup();
    for (function, index, output) in found {
        let parameter = &mut b.module.functions[function].parameters[index];
        parameter.mode = Mode::In;
        for place in b.module.places.values_mut() {
            if matches!(place.kind, PlaceKind::Variable { variable } if variable == parameter.variable) {
                place.kind = PlaceKind::Variable { variable: output };
            }
        }
        let dummy = b.cx.constants.undefined(b.module[output].ty);
        for call in b.module.expr_ids() {
            if let ExprKind::Call { function: callee, arguments } = b.module[call].kind
                && callee == function
            {
                b.module.expr_lists[arguments][index] = b.constant(dummy);
            }
        }
    }
}
