//! Traces rays by `SPV_NV_ray_tracing`, if the options name that and not its successor. It finds a payload by a number.
//!
//! ```text
//! TraceRayKHR(scene, ..., &payload)   =>   TraceNV(scene, ..., 0)    with `payload` at location 0
//! ```

use nanoshade_ir::spv::{Capability, Decoration, StorageClass};
use nanoshade_ir::typed::{Builder, Expr, ExprId, ExprKind, Module};
use nanoshade_ir::{Context, Forms, Op, Pass, Run, Type};

/// The pass.
pub const PASS: Pass =
    super::pass("use-nv-ray-tracing", "Uses NVIDIA's older ray-tracing instructions.", Run::Typed(run))
        .needs_absent(Forms::LoosePayload)
        .changes_meaning()
        .only_if(|options| {
            options.hlsl.names("SPV_NV_ray_tracing") && !options.hlsl.names("SPV_KHR_ray_tracing")
        });

const OPS: [(Op, Op); 4] = [
    (Op::TraceRayKHR, Op::TraceNV),
    (Op::ExecuteCallableKHR, Op::ExecuteCallableNV),
    (Op::IgnoreIntersectionKHR, Op::IgnoreIntersectionNV),
    (Op::TerminateRayKHR, Op::TerminateRayNV),
];

fn run(cx: &mut Context, module: &mut Module) {
    module.metadata.capabilities.push(Capability::RayTracingNV);
    for class in [StorageClass::RayPayloadKHR, StorageClass::CallableDataKHR] {
        let payloads: Vec<_> =
            module.globals.iter().copied().filter(|&id| module[id].class == class).collect();
        (0..)
            .zip(payloads)
            .for_each(|(location, id)| module[id].decorations.set_number(Decoration::Location, location));
    }
    Builder::new(cx, module).rewrite_exprs(replace);
}

fn replace(b: &mut Builder, expr: Expr) -> Option<ExprId> {
    let ExprKind::Op { op, operands } = expr.kind else { return None };
    let (_, older) = OPS.into_iter().find(|&(newer, _)| newer == op)?;
    let mut operands = b.module[operands].to_vec();
    if let Some(payload) = operands.last_mut() {
        let ExprKind::Address { place } = b.module[*payload].kind else { return None };
        let location = b.module[b.module.root_variable(place)?].decorations.number(Decoration::Location)?;
        *payload = b.number(Type::U32, location.into());
    }
    Some(b.op(older, expr.ty, &operands))
}
