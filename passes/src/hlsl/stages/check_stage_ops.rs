//! Refuses what an entry point still does, once its dead code is gone, that its stage or the target cannot.
//!
//! ```text
//! [numthreads(1, 1, 1)] void main() { discard; }   =>   error: this is available only in fragment shaders
//! ```

use nanoshade_ir::options::Version;
use nanoshade_ir::spv::{BuiltIn, Capability, Decoration, Dim, ExecutionMode, StorageClass};
use nanoshade_ir::ssa::{Function, FunctionId, Module, Terminator, Value};
use nanoshade_ir::{Context, EntryPoint, Op, Pass, Run, Span, Stage};

use super::enable_derivatives::takes_derivatives;

/// The pass.
pub const PASS: Pass =
    super::pass("check-stage-ops", "Refuses what an entry point's stage cannot do.", Run::Ssa(run));

const HITS: &[Stage] = &[Stage::Intersection, Stage::AnyHit, Stage::ClosestHit];
const RAYS: &[Stage] = &[Stage::Intersection, Stage::AnyHit, Stage::ClosestHit, Stage::Miss];
const GRAPHICS: &[Stage] =
    &[Stage::Vertex, Stage::TessControl, Stage::TessEvaluation, Stage::Geometry, Stage::Fragment];
const GROUPS: &[Stage] = &[Stage::Compute, Stage::Task, Stage::Mesh];

fn run(cx: &mut Context, module: &mut Module) {
    for entry_point in &module.entry_points {
        let traces_rays = entry_point.stage as u8 >= Stage::RayGeneration as u8;
        if traces_rays
            && cx.options.spirv < Version::new(1, 4)
            && !cx.options.hlsl.names("SPV_NV_ray_tracing")
        {
            cx.error(module[entry_point.function].span, "ray tracing needs SPIR-V 1.4, as in Vulkan 1.2");
            return;
        }
        if let Some((span, problem)) = first_problem(cx, module, entry_point) {
            cx.error(span, problem);
            return;
        }
    }
}

/// Looks through the entry point's function, and then those that it calls.
fn first_problem(
    cx: &Context,
    module: &Module,
    entry_point: &EntryPoint<FunctionId>,
) -> Option<(Span, String)> {
    let (mut functions, mut next) = (vec![entry_point.function], 0);
    while let Some(function) = functions.get(next).map(|&id| &module[id]) {
        for block in function.walk().map(|block| &function[block]) {
            let insts =
                block.insts.iter().map(|&id| (function[id].op, function.operands(id), function[id].span));
            let exit = match block.terminator {
                Terminator::Exit { op, .. } => Some((op, &[][..], block.span)),
                _ => None,
            };
            for (op, operands, span) in insts.chain(exit) {
                let callee = operands.first().and_then(|operand| operand.as_function());
                functions.extend(callee.filter(|callee| !functions.contains(callee)));
                if let Some(problem) = problem(cx, module, entry_point, function, op, operands) {
                    return Some((span, problem));
                }
            }
        }
        next += 1;
    }
    None
}

fn problem(
    cx: &Context,
    module: &Module,
    entry_point: &EntryPoint<FunctionId>,
    function: &Function,
    op: Op,
    operands: &[Value],
) -> Option<String> {
    let first = || Some(module.type_of(cx, function, *operands.first()?));
    let stages: &[Stage] = match op {
        Op::Load
            if entry_point.stage == Stage::Mesh
                && cx.types.as_pointer(first()?)?.0 == StorageClass::Output =>
        {
            let is_allowed = module.metadata.capabilities.contains(&Capability::MeshShadingNV);
            return (!is_allowed).then(|| "a mesh shader cannot read its outputs".into());
        }
        Op::Load | Op::Store | Op::AccessChain => {
            let variable = &module[operands[0].as_global()?].variable;
            match variable.class {
                StorageClass::Workgroup => GROUPS,
                StorageClass::UniformConstant
                    if cx.types.as_image(cx.types.innermost(variable.ty))?.dim == Dim::DimSubpassData =>
                {
                    let has_index = variable.decorations.has(Decoration::InputAttachmentIndex);
                    return (!has_index)
                        .then(|| "a subpass input needs `[[vk::input_attachment_index(N)]]`".into());
                }
                StorageClass::Input if variable.decorations.has(Decoration::Location) => GRAPHICS,
                StorageClass::Input => stages_of(variable.builtin()?)?,
                _ => return None,
            }
        }
        Op::Kill | Op::DemoteToHelperInvocation | Op::IsHelperInvocationEXT => &[Stage::Fragment],
        Op::InterpolateAtCentroid | Op::InterpolateAtSample | Op::InterpolateAtOffset => &[Stage::Fragment],
        Op::ImageRead if cx.types.as_image(first()?)?.dim == Dim::DimSubpassData => &[Stage::Fragment],
        Op::AppendVertex | Op::RestartStrip | Op::EmitVertex | Op::EndPrimitive => &[Stage::Geometry],
        Op::SetMeshOutputsEXT if exceeds_outputs(cx, entry_point, operands) => {
            return Some("this is more vertices or primitives than the outputs have room for".into());
        }
        Op::SetMeshOutputsEXT => &[Stage::Mesh],
        Op::EmitMeshTasksEXT => &[Stage::Task],
        Op::TraceRayKHR => &[Stage::RayGeneration, Stage::ClosestHit, Stage::Miss],
        Op::ExecuteCallableKHR => &[Stage::RayGeneration, Stage::ClosestHit, Stage::Miss, Stage::Callable],
        Op::ReportIntersectionKHR => &[Stage::Intersection],
        Op::IgnoreIntersectionKHR | Op::TerminateRayKHR => &[Stage::AnyHit],
        Op::ControlBarrier => &[Stage::Compute, Stage::Task, Stage::Mesh, Stage::TessControl],
        _ if (Op::AtomicLoad..=Op::AtomicXor).contains(&op) => match cx.types.as_pointer(first()?)?.0 {
            StorageClass::Function | StorageClass::Private | StorageClass::Output => {
                return Some("an atomic operation needs `groupshared` memory, a buffer or a texel".into());
            }
            StorageClass::Workgroup => GROUPS,
            _ => return None,
        },
        _ if (Op::GroupNonUniformElect..=Op::GroupNonUniformQuadSwap).contains(&op)
            || [
                Op::GroupNonUniformPartitionEXT,
                Op::GroupNonUniformQuadAnyKHR,
                Op::GroupNonUniformQuadAllKHR,
            ]
            .contains(&op) =>
        {
            return (cx.options.spirv < Version::new(1, 3))
                .then(|| "wave operations need a target of Vulkan 1.1 or later".into());
        }
        _ if takes_derivatives(op) && !has_quads(cx, entry_point) => {
            return Some(
                "derivatives need a pixel shader, or a group of threads that divides into quads".into(),
            );
        }
        _ => return None,
    };
    (!stages.contains(&entry_point.stage))
        .then(|| format!("this is not available in a {} shader", entry_point.stage.description()))
}

/// Whether a constant among the `counts` of vertices and of primitives is more than is declared.
fn exceeds_outputs(cx: &Context, entry_point: &EntryPoint<FunctionId>, counts: &[Value]) -> bool {
    let modes = [ExecutionMode::OutputVertices, ExecutionMode::OutputPrimitivesEXT];
    counts.iter().zip(modes).any(|(count, mode)| {
        let count = count.as_const().and_then(|count| cx.constants.bits(count));
        count.zip(entry_point.modes.number(mode)).is_some_and(|(count, most)| count > most.into())
    })
}

fn has_quads(cx: &Context, entry_point: &EntryPoint<FunctionId>) -> bool {
    let groups = [ExecutionMode::DerivativeGroupQuadsKHR, ExecutionMode::DerivativeGroupLinearKHR];
    let is_nv_mesh = entry_point.stage != Stage::Compute && cx.options.spirv < Version::new(1, 4);
    entry_point.stage == Stage::Fragment
        || (!is_nv_mesh && groups.iter().any(|&mode| entry_point.modes.has(mode)))
}

/// The stages that have a builtin which others can mention too.
fn stages_of(builtin: BuiltIn) -> Option<&'static [Stage]> {
    use BuiltIn as B;
    Some(match builtin {
        B::LaunchIdKHR | B::LaunchSizeKHR => &[
            Stage::RayGeneration,
            Stage::Intersection,
            Stage::AnyHit,
            Stage::ClosestHit,
            Stage::Miss,
            Stage::Callable,
        ],
        B::WorldRayOriginKHR
        | B::WorldRayDirectionKHR
        | B::RayTminKHR
        | B::RayTmaxKHR
        | B::IncomingRayFlagsKHR => RAYS,
        B::ObjectRayOriginKHR | B::ObjectRayDirectionKHR | B::ObjectToWorldKHR | B::WorldToObjectKHR => HITS,
        B::InstanceId | B::InstanceCustomIndexKHR | B::RayGeometryIndexKHR => HITS,
        B::PointSize => &[Stage::TessControl, Stage::TessEvaluation, Stage::Geometry],
        B::HitKindKHR => &[Stage::AnyHit, Stage::ClosestHit],
        _ => return None,
    })
}
