//! What can pass between stages (4.3.4, 4.3.6).

use nanoshade_ir::spv::{BuiltIn, Decoration, ExecutionMode, StorageClass};
use nanoshade_ir::{Contents, Decorations, Stage, Type, Variable};

use super::Checker;

const INTERPOLATION: [Decoration; 4] =
    [Decoration::Flat, Decoration::NoPerspective, Decoration::Centroid, Decoration::Sample];

/// `gl_MaxMeshViewCountNV`
pub const MAX_MESH_VIEWS: u32 = 4;

/// `gl_MaxPatchVertices`
const MAX_PATCH_VERTICES: u32 = 32;

/// The primitives that a geometry shader can take, and the number of vertices in each.
pub const INPUTS: [ExecutionMode; 5] = [
    ExecutionMode::InputPoints,
    ExecutionMode::InputLines,
    ExecutionMode::Triangles,
    ExecutionMode::InputLinesAdjacency,
    ExecutionMode::InputTrianglesAdjacency,
];
const INPUT_VERTICES: [u32; 5] = [1, 2, 3, 4, 6];

/// The builtins of a mesh shader that have elements for each primitive.
const INDICES: [BuiltIn; 4] = [
    BuiltIn::PrimitivePointIndicesEXT,
    BuiltIn::PrimitiveLineIndicesEXT,
    BuiltIn::PrimitiveTriangleIndicesEXT,
    BuiltIn::PrimitiveIndicesNV,
];

impl Checker<'_> {
    /// Checks an input or an output, which may be a block, and gives it what the stage implies.
    pub(super) fn stage_variable(&mut self, variable: &mut Variable) {
        let (types, is_input) = (&self.b.cx.types, variable.class == StorageClass::Input);
        let (contents, innermost) = (types.contents(variable.ty), types.innermost(variable.ty));
        let is_struct = types.as_struct(innermost).is_some();
        let is_interpolated = INTERPOLATION.iter().any(|&decoration| variable.decorations.has(decoration));
        let problem = match (self.dialect.stage, is_input) {
            _ if contents.contains(Contents::BOOL) && !variable.decorations.has(Decoration::BuiltIn) => {
                "holds a `bool`, which cannot pass between stages"
            }
            (Some(Stage::Vertex), true) | (Some(Stage::Fragment), false) if is_struct => {
                "cannot be a struct or a block here"
            }
            (Some(Stage::Vertex), true) | (Some(Stage::Fragment), false) if is_interpolated => {
                "is not interpolated, and so cannot say how"
            }
            (Some(Stage::Fragment), false) if innermost.is_matrix() => {
                "is a fragment output, and so cannot be a matrix"
            }
            (Some(Stage::Fragment), true) if self.needs_flat(variable.ty, &variable.decorations) => {
                "holds integers or doubles, and so must be `flat`"
            }
            _ if self.is_per_vertex(variable) && types.as_array(variable.ty).is_none() => {
                "has a value for each vertex, and so must be an array"
            }
            _ => "",
        };
        if !problem.is_empty() {
            self.error_about(variable.name, problem);
        }
        if !is_input {
            variable.decorations.inherit(&self.lang.defaults.output, |_| true);
        }
        variable.ty = self.with_vertex_count(variable);
        if let Some((element, length)) = self.b.cx.types.as_array(variable.ty) {
            let element = self.with_view_count(element, &variable.decorations);
            variable.ty = self.b.cx.types.array(element, length);
        }
    }

    /// `ty` with a size, if it is an array with an element for each view.
    pub(super) fn with_view_count(&mut self, ty: Type, decorations: &Decorations) -> Type {
        match self.b.cx.types.as_array(ty) {
            Some((element, None)) if decorations.has(Decoration::PerViewNV) => {
                self.b.cx.array_of(element, MAX_MESH_VIEWS)
            }
            _ => ty,
        }
    }

    fn needs_flat(&self, ty: Type, decorations: &Decorations) -> bool {
        let types = &self.b.cx.types;
        let is_exempt = [
            Decoration::BuiltIn,
            Decoration::PerPrimitiveEXT,
            Decoration::Flat,
            Decoration::PerVertexKHR,
            Decoration::ExplicitInterpAMD,
        ]
        .map(|kind| decorations.has(kind));
        !is_exempt.contains(&true)
            && match types.as_struct(types.innermost(ty)).map(|id| &types[id]) {
                Some(block) if block.decorations.has(Decoration::Block) => {
                    block.members.iter().any(|member| self.needs_flat(member.ty, &member.decorations))
                }
                _ => types.contents(ty).contains(Contents::DISCRETE),
            }
    }

    /// Whether a variable's outermost dimension counts vertices or primitives.
    fn is_per_vertex(&self, variable: &Variable) -> bool {
        let has = |decoration| variable.decorations.has(decoration);
        let is_array_or_user =
            !has(Decoration::BuiltIn) || variable.builtin().is_some_and(|builtin| INDICES.contains(&builtin));
        match (self.dialect.stage, variable.class) {
            _ if has(Decoration::Patch) || has(Decoration::PerTaskNV) || !is_array_or_user => false,
            (Some(Stage::TessControl | Stage::TessEvaluation | Stage::Geometry), StorageClass::Input) => true,
            (Some(Stage::TessControl | Stage::Mesh), StorageClass::Output) => true,
            (Some(Stage::Fragment), StorageClass::Input) => has(Decoration::PerVertexKHR),
            _ => false,
        }
    }

    /// The variable's type with the size that the stage's layout gives it, as far as that is declared.
    pub(super) fn with_vertex_count(&mut self, variable: &Variable) -> Type {
        let (Some((element, length)), true) =
            (self.b.cx.types.as_array(variable.ty), self.is_per_vertex(variable))
        else {
            return variable.ty;
        };
        let modes = &self.lang.layout.modes;
        let count = match (self.dialect.stage, variable.class) {
            (Some(Stage::Geometry), _) => {
                INPUTS.iter().position(|&mode| modes.has(mode)).map(|index| INPUT_VERTICES[index])
            }
            (Some(Stage::Fragment), _) => length.is_none().then_some(3),
            (_, StorageClass::Input) => Some(MAX_PATCH_VERTICES),
            _ if variable.builtin() == Some(BuiltIn::PrimitiveIndicesNV) => {
                let corners = [
                    ExecutionMode::OutputPoints,
                    ExecutionMode::OutputLinesEXT,
                    ExecutionMode::OutputTrianglesEXT,
                ];
                let corners = corners.iter().position(|&mode| modes.has(mode)).map(|index| index as u32 + 1);
                modes
                    .number(ExecutionMode::OutputPrimitivesEXT)
                    .zip(corners)
                    .map(|(count, corners)| count.saturating_mul(corners))
            }
            _ if variable.decorations.has(Decoration::PerPrimitiveEXT) || variable.builtin().is_some() => {
                modes.number(ExecutionMode::OutputPrimitivesEXT)
            }
            _ => modes.number(ExecutionMode::OutputVertices),
        };
        let Some(count) = count.filter(|&count| count > 0) else { return variable.ty };
        if length.is_some() && self.b.cx.part_count(variable.ty) != Some(count) {
            self.error_about(
                variable.name,
                &format!("must have {count} elements, as the stage's layout says"),
            );
        }
        self.b.cx.array_of(element, count)
    }
}
