//! Makes meshes by `SPV_NV_mesh_shader`, if the options name that or the target is too old for its successor.
//!
//! ```text
//! SetMeshOutputsEXT(v, p)              =>   PrimitiveCountNV = p
//! indices[i] = t                            PrimitiveIndicesNV[3 * i] = t.x; ...
//! EmitMeshTasksEXT(x, y, z, &payload)       task = payload; TaskCountNV = x * y * z
//! ```
//!
//! The payload becomes a `PerTaskNV` block, which a mesh shader reads as an input.

use nanoshade_ir::layout::{Layouts, Rules};
use nanoshade_ir::options::Version;
use nanoshade_ir::spv::{BuiltIn, Capability, Decoration, StorageClass};
use nanoshade_ir::typed::{Builder, Expr, ExprId, ExprKind, Module, PlaceId, PlaceKind, Steps, VariableId};
use nanoshade_ir::{Context, Forms, Op, Packing, Pass, Run, Shape, Span, Stage, Type, Variable};

use super::copy_payloads::readdress;

/// The pass.
pub const PASS: Pass =
    super::pass("use-nv-mesh-shading", "Uses NVIDIA's older mesh shaders.", Run::Typed(run))
        .changes_meaning()
        .needs_absent(Forms::CompoundAssign.union(Forms::CopyOutArgument).union(Forms::SwizzledPlace))
        .needs_absent(Forms::LoosePayload)
        .only_if(|options| {
            let is_named =
                options.hlsl.names("SPV_NV_mesh_shader") && !options.hlsl.names("SPV_EXT_mesh_shader");
            options.is_hlsl() && (is_named || options.spirv < Version::new(1, 4))
        });

fn run(cx: &mut Context, module: &mut Module) {
    let Some(stage) = module
        .entry_points
        .iter()
        .map(|each| each.stage)
        .find(|stage| matches!(stage, Stage::Task | Stage::Mesh))
    else {
        return;
    };
    if module.entry_points.len() > 1 {
        cx.error(
            Span::NONE,
            "a library with a mesh or amplification shader needs SPIR-V 1.4 and `SPV_EXT_mesh_shader`",
        );
        return;
    }
    module.metadata.capabilities.push(Capability::MeshShadingNV);
    let mut b = Builder::new(cx, module);
    let builtin = if stage == Stage::Task { BuiltIn::TaskCountNV } else { BuiltIn::PrimitiveCountNV };
    let count = output(&mut b, builtin, Type::U32);
    for id in b.module.globals.clone() {
        if b.module[id].class == StorageClass::TaskPayloadWorkgroupEXT {
            share_payload(&mut b, id, stage);
        } else if b.module[id].decorations.has(Decoration::MeshIndices) {
            flatten_indices(&mut b, id);
        } else if b.module[id].builtin() == Some(BuiltIn::CullPrimitiveEXT) {
            b.cx.error(b.module[id].span, "`SV_CullPrimitive` needs SPIR-V 1.4 and `SPV_EXT_mesh_shader`");
        }
    }
    b.rewrite_exprs(|b, expr| set_count(b, expr, count));
}

fn output(b: &mut Builder, builtin: BuiltIn, ty: Type) -> PlaceId {
    let variable = b.global(Variable::for_builtin(builtin, ty, StorageClass::Output, b.span));
    b.whole(variable)
}

fn set_count(b: &mut Builder, expr: Expr, count: PlaceId) -> Option<ExprId> {
    let ExprKind::Op { op: op @ (Op::SetMeshOutputsEXT | Op::EmitMeshTasksEXT), operands } = expr.kind else {
        return None;
    };
    let operands = b.module[operands].to_vec();
    let (mut steps, value) = match op {
        Op::SetMeshOutputsEXT => (Steps::from_slice(&operands[..1]), operands[1]),
        _ => (
            Steps::new(),
            operands[1..3]
                .iter()
                .fold(operands[0], |product, &each| b.op(Op::IMul, Type::U32, &[product, each])),
        ),
    };
    steps.push(b.assign(count, value));
    Some(b.effects(steps))
}

/// Keeps the payload in ordinary memory, and copies it to or from a block where the stages meet.
fn share_payload(b: &mut Builder, payload: VariableId, stage: Stage) -> Option<()> {
    let id = b.cx.types.as_struct(b.module[payload].ty)?;
    let mut definition = b.cx.types[id].clone();
    let placements = Layouts::default().members(b.cx, id, Rules::new(Packing::Std430)).ok()?;
    definition.decorations.add(Decoration::Block);
    for (member, placement) in definition.members.iter_mut().zip(placements) {
        member.decorations = Default::default();
        member.decorations.add(Decoration::PerTaskNV);
        member.decorations.set_number(Decoration::Offset, placement.offset);
    }
    let (count, ty) = (definition.members.len() as u32, b.cx.types.add_struct(definition));
    let (own, shared) = if stage == Stage::Task {
        (StorageClass::Workgroup, StorageClass::Output)
    } else {
        (StorageClass::Private, StorageClass::Input)
    };
    b.module[payload].class = own;
    let block = b.global(Variable { ty, class: shared, ..b.module[payload].clone() });
    let (block, whole) = (b.whole(block), b.whole(payload));
    b.rewrite_exprs(|b, expr| {
        let (source, target) = match expr.kind {
            ExprKind::Op { op: Op::EmitMeshTasksEXT, .. } => (whole, block),
            ExprKind::Load { place }
                if stage == Stage::Mesh && b.module.root_variable(place) == Some(payload) =>
            {
                (block, whole)
            }
            _ => return readdress(b, expr),
        };
        let copy = |index| {
            let [source, target] = [source, target].map(|place| b.part_place(place, index));
            let value = b.load(source);
            b.assign(target, value)
        };
        let (steps, itself) = ((0..count).map(copy).collect(), b.expr(expr.kind, expr.ty));
        Some(b.sequence(steps, itself))
    });
    Some(())
}

fn flatten_indices(b: &mut Builder, indices: VariableId) -> Option<()> {
    let ty = b.module[indices].ty;
    let corners = u32::from(b.cx.types.innermost(ty).shape().map(Shape::count)?);
    let flat = b.cx.array_of(Type::U32, b.cx.part_count(ty)?.checked_mul(corners)?);
    let flat = output(b, BuiltIn::PrimitiveIndicesNV, flat);
    b.module.globals.retain(|&id| id != indices);
    b.rewrite_exprs(|b, expr| {
        let (ExprKind::Assign { place, .. } | ExprKind::Load { place }) = expr.kind else { return None };
        b.module.root_variable(place).filter(|&root| root == indices)?;
        let ExprKind::Assign { value, .. } = expr.kind else {
            let undefined = b.cx.constants.undefined(expr.ty);
            return Some(b.constant(undefined));
        };
        let (mut steps, mut scalars) = (Steps::new(), Vec::new());
        let index_of = |part: PlaceId| {
            if let PlaceKind::Index { index, .. } = b.module[part].kind { Some(index) } else { None }
        };
        let path: Vec<_> = b.module.enclosing(place).filter_map(index_of).collect();
        let mut first = b.number(Type::U32, 0.0);
        for (&index, scale) in path.iter().rev().zip([corners, 1]) {
            let factors = [b.convert(index, Type::U32), b.number(Type::U32, scale.into())];
            let distance = b.op(Op::IMul, Type::U32, &factors);
            first = b.op(Op::IAdd, Type::U32, &[first, distance]);
        }
        let (first, value) = (b.share(first, &mut steps), b.share(value, &mut steps));
        b.flatten(value, &mut steps, &mut scalars);
        for (offset, scalar) in (0u32..).zip(scalars) {
            let offset = b.number(Type::U32, offset.into());
            let index = b.op(Op::IAdd, Type::U32, &[first, offset]);
            let element = b.place(PlaceKind::Index { base: flat, index });
            steps.push(b.assign(element, scalar));
        }
        Some(b.sequence(steps, value))
    });
    Some(())
}
