//! What a stage variable and its semantic must keep to.

use nanoshade_ir::spv::{BuiltIn, Decoration, StorageClass};
use nanoshade_ir::typed::VariableId;
use nanoshade_ir::{Stage, Variable};

use super::{INTERPOLATION, Mapper};
use crate::hlsl::stages::semantics::{self, Semantic};

impl Mapper<'_> {
    pub(super) fn check_placement(&mut self, id: VariableId, stage: Stage) {
        let Variable { ty, class, ref decorations, .. } = self.b.module[id];
        let is_discrete = self.b.cx.types.innermost(ty).scalar().is_some_and(|scalar| !scalar.is_float());
        let is_interpolated =
            stage == Stage::Fragment && INTERPOLATION[1..].iter().any(|&kind| decorations.has(kind));
        let is_attribute = decorations.has(Decoration::Arrayed) || class == StorageClass::Input;
        let message = match decorations.number(Decoration::Index) {
            Some(2..) => "the index of a blend source is 0 or 1",
            _ if is_discrete && is_interpolated && self.b.cx.options.follows_dxc() => {
                "an integer or a `bool` cannot be interpolated"
            }
            _ if decorations.has(Decoration::Arrayed) && matches!(stage, Stage::Vertex | Stage::Fragment) => {
                "a vertex or a pixel shader takes no patch, and no array of vertices"
            }
            _ if stage == Stage::Mesh && !is_attribute => {
                "each output of a mesh shader must be `vertices`, `indices` or `primitives`"
            }
            _ => return,
        };
        self.b.cx.error(self.b.span, message);
    }

    pub(super) fn semantic_problem(
        &mut self,
        entry: usize,
        class: StorageClass,
        semantic: Semantic,
        builtin: Option<BuiltIn>,
    ) -> Option<&'static str> {
        let stage = self.b.module.entry_points[entry].stage;
        let has_locations = match stage {
            Stage::Vertex
            | Stage::TessControl
            | Stage::TessEvaluation
            | Stage::Geometry
            | Stage::Fragment => true,
            // glslang minds only the inputs that are used.
            _ if class == StorageClass::Input => !self.b.cx.options.follows_dxc(),
            _ => stage == Stage::Mesh,
        };
        if !builtin.map_or(has_locations, |builtin| semantics::allows(builtin, stage, class)) {
            return Some("has no meaning on this side of this stage");
        } else if !self.b.cx.options.follows_dxc() || builtin.is_some() && semantic.name.is_empty() {
            return None;
        } else if semantic.name.is_empty() {
            return Some("passes between stages, and so needs a semantic");
        }
        // Each stream of a geometry shader has its own semantics.
        let key = (entry, class, semantic.name.to_ascii_uppercase(), semantic.index);
        let is_repeated = self.seen.contains(&key)
            && (stage, class) != (Stage::Geometry, StorageClass::Output)
            && stage != Stage::TessControl
            && stage != Stage::TessEvaluation;
        self.seen.push(key);
        is_repeated.then_some("is used more than once")
    }
}
