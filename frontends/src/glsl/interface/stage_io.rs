//! What can pass between stages (4.3.4, 4.3.6).

use nanoshade_ir::spv::{BuiltIn, Decoration, ExecutionMode, StorageClass};
use nanoshade_ir::{Contents, Decorations, Scalar, Shape, Stage, Symbol, Type, Variable};

use crate::glsl::{Checker, features};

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

/// The primitives that a mesh shader can give, by their number of vertices.
const MESH_OUTPUTS: [ExecutionMode; 3] =
    [ExecutionMode::OutputPoints, ExecutionMode::OutputLinesEXT, ExecutionMode::OutputTrianglesEXT];

/// The builtins of a mesh shader that have elements for each primitive: one for each of those, and one for any.
const INDICES: [BuiltIn; 4] = [
    BuiltIn::PrimitivePointIndicesEXT,
    BuiltIn::PrimitiveLineIndicesEXT,
    BuiltIn::PrimitiveTriangleIndicesEXT,
    BuiltIn::PrimitiveIndicesNV,
];

impl Checker<'_> {
    /// Checks an input or an output, which may be a block, and gives it what the stage implies.
    pub fn stage_variable(&mut self, variable: &mut Variable) {
        let (types, is_input) = (&self.b.cx.types, variable.class == StorageClass::Input);
        let (contents, innermost) = (types.contents(variable.ty), types.innermost(variable.ty));
        let definition = types.as_struct(innermost).map(|id| &types[id]);
        let (is_struct, members) =
            (definition.is_some(), definition.map_or(&[][..], |definition| &definition.members));
        let is_plain_struct =
            definition.is_some_and(|definition| !definition.decorations.has(Decoration::Block));
        let has_located_members = members.iter().any(|member| member.decorations.has(Decoration::Location));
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
            (Some(Stage::Task), false) | (Some(Stage::Mesh), true)
                if !variable.decorations.has(Decoration::PerTaskNV)
                    && !variable.decorations.has(Decoration::BuiltIn) =>
            {
                "passes from a task shader to a mesh shader, and so must be `taskNV`"
            }
            (Some(Stage::Fragment), true)
                if self.is_per_vertex(variable) && self.b.cx.part_count(variable.ty) > Some(3) =>
            {
                "cannot have values for more than 3 vertices"
            }
            (Some(Stage::Fragment), true) if self.needs_flat(variable.ty, &variable.decorations) => {
                "holds integers or doubles, and so must be `flat`"
            }
            (Some(Stage::Vertex), true) if self.dialect.is_es() && innermost != variable.ty => {
                "cannot be an array in GLSL ES"
            }
            (Some(Stage::Vertex), true)
                if innermost.scalar() == Some(Scalar::F64)
                    && !self.dialect.allows(&features::DOUBLE_ATTRIBUTES) =>
            {
                "holds doubles, which needs `#version 410` or `#extension GL_ARB_vertex_attrib_64bit : require`"
            }
            (Some(Stage::Vertex), false) | (Some(Stage::Fragment), true)
                if is_plain_struct && !self.dialect.allows(&features::VARYING_STRUCTS) =>
            {
                "cannot be a struct in this version"
            }
            (Some(Stage::Vertex), false) | (Some(Stage::Fragment), true)
                if is_plain_struct && self.dialect.is_es() && types.depth(variable.ty) > 1 =>
            {
                "cannot nest arrays and structs in GLSL ES"
            }
            (_, true)
                if variable.decorations.has(Decoration::Invariant)
                    && (self.dialect.stage == Some(Stage::Vertex)
                        || self.dialect.allows(&features::INVARIANT_OUTPUTS_ONLY)) =>
            {
                "is an input, and so cannot be `invariant`"
            }
            _ if variable.decorations.number(Decoration::Index) > Some(1) => {
                "has an `index` other than 0 or 1"
            }
            _ if has_located_members
                && !variable.decorations.has(Decoration::Location)
                && !members.iter().all(|member| member.decorations.has(Decoration::Location)) =>
            {
                "needs a `location`, since only some of its members have one"
            }
            _ if has_located_members
                && types.depth(variable.ty) - types.depth(innermost)
                    > self.is_per_vertex(variable).into() =>
            {
                "is an array of blocks, whose members cannot have locations"
            }
            _ if members
                .iter()
                .map(|member| member.ty)
                .chain([innermost])
                .any(|ty| self.is_reference(types.innermost(ty))) =>
            {
                "holds a reference, which cannot pass between stages: convert it to a `uvec2`"
            }
            _ if self.is_per_vertex(variable)
                && types.as_array(variable.ty).is_none()
                && !variable.decorations.has(Decoration::PassthroughNV) =>
            {
                "has a value for each vertex, and so must be an array"
            }
            _ => "",
        };
        if !problem.is_empty() {
            self.error_about(variable.name, problem);
        }
        self.check_varying_qualifiers(variable.name, variable.ty, &variable.decorations);
        if !is_input {
            variable.decorations.inherit(&self.lang.defaults.output, |_| true);
        }
        variable.ty = self.with_vertex_count(variable);
        if let Some((element, length)) = self.b.cx.types.as_array(variable.ty).filter(|_| !is_struct) {
            let element = self.with_view_count(element, &variable.decorations);
            variable.ty = self.b.cx.types.array(element, length);
        }
    }

    /// `ty` with a size, if it is an array with an element for each view.
    pub fn with_view_count(&mut self, ty: Type, decorations: &Decorations) -> Type {
        match self.b.cx.types.as_array(ty) {
            _ if !decorations.has(Decoration::PerViewNV) => ty,
            Some((element, _)) if self.b.cx.part_count(ty).is_none_or(|count| count == MAX_MESH_VIEWS) => {
                let is_sized = !self.b.cx.types.contents(element).contains(Contents::UNSIZED);
                self.check(
                    is_sized || decorations.has(Decoration::BuiltIn),
                    "only the sizes for vertices and for views can be left out",
                );
                self.b.cx.array_of(element, MAX_MESH_VIEWS)
            }
            _ => {
                self.error("`perviewNV` needs an array of `gl_MaxMeshViewCountNV` elements");
                ty
            }
        }
    }

    /// The rules that hold for an input or an output and for a member of a block of them alike.
    pub fn check_varying_qualifiers(&mut self, name: Symbol, ty: Type, decorations: &Decorations) {
        let count = |kinds: &[Decoration]| kinds.iter().filter(|&&kind| decorations.has(kind)).count();
        let interpolations = count(&[Decoration::Flat, Decoration::Smooth, Decoration::NoPerspective]);
        let width = self
            .b
            .cx
            .types
            .innermost(ty)
            .as_numeric()
            .filter(|(_, shape)| !matches!(shape, Shape::Matrix { .. }));
        let problem = match (decorations.number(Decoration::Component), width) {
            _ if interpolations > 1 => "can have just one of `flat`, `smooth` and `noperspective`",
            _ if count(&[Decoration::Centroid, Decoration::Sample, Decoration::Patch]) > 1 => {
                "can have just one of `centroid`, `sample` and `patch`"
            }
            _ if interpolations > 0 && decorations.has(Decoration::Patch) => {
                "is for a whole patch, and so is not interpolated"
            }
            (Some(_), None) => "has a `component`, and so must be a scalar or a vector",
            (Some(first), Some((scalar, shape))) => {
                match (scalar.bits().div_ceil(32), u32::from(shape.count())) {
                    (words, count) if first + words * count > 4 => {
                        "does not fit in the 4 components of a location"
                    }
                    (words, _) if first % words != 0 => {
                        "holds doubles, and so must start at an even `component`"
                    }
                    _ => return,
                }
            }
            (None, _) => return,
        };
        self.error_about(name, problem);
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
    pub fn is_per_vertex(&self, variable: &Variable) -> bool {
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
    pub fn with_vertex_count(&mut self, variable: &Variable) -> Type {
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
                let corners =
                    MESH_OUTPUTS.iter().position(|&mode| modes.has(mode)).map(|index| index as u32 + 1);
                modes
                    .number(ExecutionMode::OutputPrimitivesEXT)
                    .zip(corners)
                    .map(|(count, corners)| count.saturating_mul(corners))
            }
            _ if let Some(own) = INDICES.iter().position(|&each| Some(each) == variable.builtin())
                && MESH_OUTPUTS
                    .iter()
                    .position(|&mode| modes.has(mode))
                    .is_some_and(|declared| declared != own) =>
            {
                self.error_about(variable.name, "is for another primitive than the stage's layout says");
                None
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
