//! The stages of a pipeline, and their names.

use crate::spv::ExecutionModel;

ir_enum! {
    /// A pipeline stage.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub enum Stage {
        /// The vertex stage.
        Vertex,
        /// Tessellation control; HLSL's hull shader.
        TessControl,
        /// Tessellation evaluation; HLSL's domain shader.
        TessEvaluation,
        /// The geometry stage.
        Geometry,
        /// The fragment stage; HLSL's pixel shader.
        Fragment,
        /// The compute stage.
        Compute,
        /// The task stage; HLSL's amplification shader.
        Task,
        /// The mesh stage.
        Mesh,
        /// Ray generation.
        RayGeneration,
        /// Ray intersection.
        Intersection,
        /// Any hit of a ray.
        AnyHit,
        /// The closest hit of a ray.
        ClosestHit,
        /// A ray's miss.
        Miss,
        /// A callable shader.
        Callable,
    }
}

/// Each stage with its file extension, its description and its execution model.
const STAGES: [(Stage, &str, &str, ExecutionModel); 14] = [
    (Stage::Vertex, "vert", "vertex", ExecutionModel::Vertex),
    (Stage::TessControl, "tesc", "tessellation control", ExecutionModel::TessellationControl),
    (Stage::TessEvaluation, "tese", "tessellation evaluation", ExecutionModel::TessellationEvaluation),
    (Stage::Geometry, "geom", "geometry", ExecutionModel::Geometry),
    (Stage::Fragment, "frag", "fragment", ExecutionModel::Fragment),
    (Stage::Compute, "comp", "compute", ExecutionModel::GLCompute),
    (Stage::Task, "task", "task", ExecutionModel::TaskEXT),
    (Stage::Mesh, "mesh", "mesh", ExecutionModel::MeshEXT),
    (Stage::RayGeneration, "rgen", "ray generation", ExecutionModel::RayGenerationKHR),
    (Stage::Intersection, "rint", "intersection", ExecutionModel::IntersectionKHR),
    (Stage::AnyHit, "rahit", "any-hit", ExecutionModel::AnyHitKHR),
    (Stage::ClosestHit, "rchit", "closest-hit", ExecutionModel::ClosestHitKHR),
    (Stage::Miss, "rmiss", "miss", ExecutionModel::MissKHR),
    (Stage::Callable, "rcall", "callable", ExecutionModel::CallableKHR),
];

impl Stage {
    /// Every stage.
    pub fn all() -> impl Iterator<Item = Stage> {
        STAGES.iter().map(|&(stage, ..)| stage)
    }

    /// The stage whose GLSL files have this extension.
    pub fn from_extension(extension: &str) -> Option<Stage> {
        Stage::all().find(|stage| stage.extension() == extension)
    }

    /// The extension of its GLSL files, such as `frag`.
    pub fn extension(self) -> &'static str {
        STAGES[self as usize].1
    }

    /// Its name in messages, such as `fragment`.
    pub fn description(self) -> &'static str {
        STAGES[self as usize].2
    }

    /// Its name in SPIR-V.
    pub fn execution_model(self) -> ExecutionModel {
        STAGES[self as usize].3
    }
}
