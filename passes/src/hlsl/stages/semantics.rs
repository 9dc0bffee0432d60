//! The system values, and the builtin that each is in each stage.

use nanoshade_ir::spv::{BuiltIn, ExecutionMode, StorageClass};
use nanoshade_ir::{Scalar, Stage};

/// A semantic, such as `TEXCOORD3`.
#[derive(Clone, Copy)]
pub(super) struct Semantic<'a> {
    pub name: &'a str,
    pub index: u32,
}

/// A set of stages' inputs and outputs.
#[derive(Clone, Copy)]
struct Sides(u32);

const fn inputs(stages: &[Stage]) -> Sides {
    match stages {
        [] => Sides(0),
        [first, rest @ ..] => Sides(1 << *first as u32 | inputs(rest).0),
    }
}

const fn outputs(stages: &[Stage]) -> Sides {
    Sides(inputs(stages).0 << 16)
}

const fn both(read_by: &[Stage], written_by: &[Stage]) -> Sides {
    Sides(inputs(read_by).0 | outputs(written_by).0)
}

impl Sides {
    fn contains(self, stage: Stage, class: StorageClass) -> bool {
        self.0 & if class == StorageClass::Input { inputs(&[stage]) } else { outputs(&[stage]) }.0 != 0
    }
}

/// The type that Vulkan demands of a builtin.
#[derive(Clone, Copy)]
pub(super) enum Demand {
    Vector(Scalar, u8),
    Array(Scalar, u32),
    /// An array of `float` that all the semantics of its name share.
    Distances,
    /// Whatever the shader declares.
    Declared,
}

/// Each builtin with its semantic, the sides on which that means it, and its type. Elsewhere the semantic is one
/// like any other.
const BUILTINS: [(&str, BuiltIn, Sides, Demand); 33] = {
    use {BuiltIn as B, Demand::*, Scalar::*, Stage::*};
    const WORD: Demand = Vector(U32, 1);
    const GROUPS: Sides = inputs(&[Compute, Task, Mesh]);
    const PIXEL: Sides = inputs(&[Fragment]);
    const FINAL: &[Stage] = &[Vertex, TessEvaluation, Geometry, Mesh];
    const MAKERS: &[Stage] = &[Vertex, TessControl, TessEvaluation, Geometry, Mesh];
    const DISTANCES: Sides = both(&[TessControl, TessEvaluation, Geometry, Fragment], MAKERS);
    const FACTORS: Sides = both(&[TessEvaluation], &[TessControl]);
    [
        ("SV_Position", B::FragCoord, PIXEL, Vector(F32, 4)),
        ("SV_Position", B::Position, both(&[TessControl, TessEvaluation, Geometry], MAKERS), Vector(F32, 4)),
        ("SV_ClipDistance", B::ClipDistance, DISTANCES, Distances),
        ("SV_CullDistance", B::CullDistance, DISTANCES, Distances),
        ("SV_VertexID", B::VertexIndex, inputs(&[Vertex]), WORD),
        ("SV_InstanceID", B::InstanceIndex, inputs(&[Vertex]), WORD),
        ("SV_StartVertexLocation", B::BaseVertex, inputs(&[Vertex]), Vector(I32, 1)),
        ("SV_StartInstanceLocation", B::BaseInstance, inputs(&[Vertex]), WORD),
        ("SV_DispatchThreadID", B::GlobalInvocationId, GROUPS, Vector(U32, 3)),
        ("SV_GroupID", B::WorkgroupId, GROUPS, Vector(U32, 3)),
        ("SV_GroupThreadID", B::LocalInvocationId, GROUPS, Vector(U32, 3)),
        ("SV_GroupIndex", B::LocalInvocationIndex, GROUPS, WORD),
        ("SV_OutputControlPointID", B::InvocationId, inputs(&[TessControl]), WORD),
        ("SV_GSInstanceID", B::InvocationId, inputs(&[Geometry]), WORD),
        ("SV_DomainLocation", B::TessCoord, inputs(&[TessEvaluation]), Vector(F32, 3)),
        ("SV_TessFactor", B::TessLevelOuter, FACTORS, Array(F32, 4)),
        ("SV_InsideTessFactor", B::TessLevelInner, FACTORS, Array(F32, 2)),
        (
            "SV_PrimitiveID",
            B::PrimitiveId,
            both(&[TessControl, TessEvaluation, Geometry, Fragment], &[Geometry, Mesh]),
            WORD,
        ),
        ("SV_RenderTargetArrayIndex", B::Layer, both(&[Fragment], FINAL), WORD),
        ("SV_ViewportArrayIndex", B::ViewportIndex, both(&[Fragment], FINAL), WORD),
        (
            "SV_ViewID",
            B::ViewIndex,
            inputs(&[Vertex, TessControl, TessEvaluation, Geometry, Fragment, Task, Mesh]),
            WORD,
        ),
        ("SV_ShadingRate", B::ShadingRateKHR, PIXEL, WORD),
        ("SV_ShadingRate", B::PrimitiveShadingRateKHR, outputs(&[Vertex, Geometry, Mesh]), WORD),
        ("SV_CullPrimitive", B::CullPrimitiveEXT, outputs(&[Mesh]), Vector(Bool, 1)),
        ("SV_IsFrontFace", B::FrontFacing, PIXEL, Vector(Bool, 1)),
        ("SV_SampleIndex", B::SampleId, PIXEL, WORD),
        ("SV_Coverage", B::SampleMask, both(&[Fragment], &[Fragment]), Array(U32, 1)),
        ("SV_InnerCoverage", B::FullyCoveredEXT, PIXEL, Vector(Bool, 1)),
        ("SV_Barycentrics", B::BaryCoordKHR, PIXEL, Vector(F32, 3)),
        ("SV_StencilRef", B::FragStencilRefEXT, outputs(&[Fragment]), WORD),
        ("SV_Depth", B::FragDepth, outputs(&[Fragment]), Vector(F32, 1)),
        ("SV_DepthGreaterEqual", B::FragDepth, outputs(&[Fragment]), Vector(F32, 1)),
        ("SV_DepthLessEqual", B::FragDepth, outputs(&[Fragment]), Vector(F32, 1)),
    ]
};

/// The builtins that only `[[vk::builtin]]` gives, where that is not everywhere.
const NAMED_ONLY: [(BuiltIn, Sides); 6] = {
    use {BuiltIn as B, Stage::*};
    [
        (
            B::PointSize,
            // A pixel shader may declare it, so as to share a struct with the stage before.
            both(
                &[TessControl, TessEvaluation, Geometry, Fragment],
                &[Vertex, TessControl, TessEvaluation, Geometry, Mesh],
            ),
        ),
        (B::HelperInvocation, inputs(&[Fragment])),
        (B::BaseVertex, inputs(&[Vertex])),
        (B::BaseInstance, inputs(&[Vertex])),
        (B::DrawIndex, inputs(&[Vertex, Task, Mesh])),
        (B::DeviceIndex, Sides(0xffff)),
    ]
};

/// Whether a variable on this side may be declared to be `builtin`.
pub(super) fn allows(builtin: BuiltIn, stage: Stage, class: StorageClass) -> bool {
    NAMED_ONLY.iter().all(|&(each, sides)| each != builtin || sides.contains(stage, class))
}

/// Whether a builtin that `[[vk::builtin]]` gives is an integer.
pub(super) fn is_index(builtin: BuiltIn) -> bool {
    matches!(builtin, BuiltIn::BaseVertex | BuiltIn::BaseInstance | BuiltIn::DrawIndex | BuiltIn::DeviceIndex)
}

impl Semantic<'_> {
    pub fn parse(text: &str) -> Semantic<'_> {
        let name = text.trim_end_matches(|character: char| character.is_ascii_digit());
        Semantic { name, index: text[name.len()..].parse().unwrap_or(0) }
    }

    pub fn is(self, name: &str) -> bool {
        self.name.eq_ignore_ascii_case(name)
    }

    pub fn is_system_value(self) -> bool {
        self.name.get(..3).is_some_and(|prefix| prefix.eq_ignore_ascii_case("SV_"))
    }

    /// What a semantic of Direct3D 9 has become.
    pub fn modernized(self, stage: Stage, class: StorageClass) -> Self {
        let renamed = [
            ("POSITION", outputs(&[Stage::Vertex]), "SV_Position"),
            ("VPOS", inputs(&[Stage::Fragment]), "SV_Position"),
            ("COLOR", outputs(&[Stage::Fragment]), "SV_Target"),
            ("DEPTH", outputs(&[Stage::Fragment]), "SV_Depth"),
        ];
        let row = renamed.into_iter().find(|&(old, sides, _)| self.is(old) && sides.contains(stage, class));
        row.map_or(self, |(.., name)| Semantic { name, ..self })
    }

    pub fn builtin(self, stage: Stage, class: StorageClass) -> Option<(BuiltIn, Demand)> {
        let mut rows = BUILTINS.iter().filter(|_| self.is_system_value());
        rows.find(|&&(name, _, sides, _)| self.is(name) && sides.contains(stage, class))
            .map(|&(_, builtin, _, demand)| (builtin, demand))
    }

    /// The execution mode that writing it implies.
    pub fn mode(self) -> Option<ExecutionMode> {
        let modes = [
            ("SV_DepthGreaterEqual", ExecutionMode::DepthGreater),
            ("SV_DepthLessEqual", ExecutionMode::DepthLess),
        ];
        modes.into_iter().find(|&(name, _)| self.is(name)).map(|(_, mode)| mode)
    }
}
