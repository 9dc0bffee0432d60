//! The stage variables of each entry point, and how they take up locations.

use nanoshade_ir::spv::{Decoration, StorageClass};
use nanoshade_ir::typed::{Module, VariableId};
use nanoshade_ir::{Context, Decorations, Span, Stage, Type, Variable, layout};
use smallvec::SmallVec;

use super::liveness;

/// The inputs or the outputs of one entry point, which share a range of locations.
pub(crate) struct Side {
    pub stage: Stage,
    pub class: StorageClass,
    /// In the order of their declarations.
    pub variables: SmallVec<[VariableId; 16]>,
}

/// Both sides of every entry point. One that is alone in its module also has the variables that it never uses.
pub(super) fn sides(cx: &Context, module: &Module) -> SmallVec<[Side; 2]> {
    let mut sides = SmallVec::new();
    for entry_point in &module.entry_points {
        let own =
            (module.entry_points.len() > 1).then(|| liveness::mentioned(cx, module, [entry_point.function]));
        let globals =
            module.globals.iter().copied().filter(|id| own.as_ref().is_none_or(|own| own.contains(id)));
        for class in [StorageClass::Input, StorageClass::Output] {
            let variables = globals.clone().filter(|&id| module[id].class == class).collect();
            sides.push(Side { stage: entry_point.stage, class, variables });
        }
    }
    sides
}

impl Side {
    /// The type of `variable` without any array that runs over vertices or primitives, which takes no locations.
    pub fn located_type(&self, cx: &Context, variable: &Variable) -> Type {
        let Some((element, _)) = cx.types.as_array(variable.ty) else { return variable.ty };
        let first_member = cx.types.innermost_struct(element).and_then(|id| cx.types[id].members.first());
        let has = |kind| {
            variable.decorations.has(kind) || first_member.is_some_and(|each| each.decorations.has(kind))
        };
        let is_arrayed = match (self.stage, self.class) {
            (Stage::TessControl, _) | (Stage::TessEvaluation, StorageClass::Input) => !has(Decoration::Patch),
            (Stage::Geometry, StorageClass::Input) | (Stage::Mesh, StorageClass::Output) => true,
            _ => has(Decoration::PerVertexKHR),
        };
        if is_arrayed { element } else { variable.ty }
    }

    /// The runs of locations that `variable` declares: one, or for a block one for each member.
    pub fn runs<'a>(
        &self,
        cx: &'a Context,
        variable: &'a Variable,
    ) -> impl Iterator<Item = Run<'a>> + use<'a> {
        let ty = self.located_type(cx, variable);
        let block =
            cx.types.as_struct(ty).map(|id| &cx.types[id]).filter(|it| it.decorations.has(Decoration::Block));
        let members =
            block.into_iter().flat_map(|block| &block.members).map(|it| (it.ty, &it.decorations, it.span));
        let mut next = variable.decorations.number(Decoration::Location);
        members.chain(block.is_none().then_some((ty, &variable.decorations, variable.span))).filter_map(
            move |(ty, decorations, span)| {
                // Each view has the same locations.
                let ty =
                    cx.types.part(ty, 0).filter(|_| decorations.has(Decoration::PerViewNV)).unwrap_or(ty);
                let start = decorations.number(Decoration::Location).or(next)?;
                let end = *next.insert(start.saturating_add(layout::locations(cx, ty)));
                Some(Run { start, end, ty, decorations, span })
            },
        )
    }
}

/// The locations of a variable, or of a member of a block.
pub(crate) struct Run<'a> {
    pub start: u32,
    pub end: u32,
    pub ty: Type,
    pub decorations: &'a Decorations,
    pub span: Span,
}
