//! The rules of GLSL's builtin functions that their signatures cannot state.
//!
//! ```text
//! float local; atomicAdd(local, 1.0);   =>   error: an atomic function needs a buffer or `shared` variable
//! ```

mod generics;

use nanoshade_ir::options::Version;
use nanoshade_ir::spv::{
    Decoration, ExecutionMode, GroupOperation, ImageFormat, ImageOperands, MemorySemantics, Scope,
    StorageClass,
};
use nanoshade_ir::typed::{ExprId, ExprKind, Module, PlaceId, PlaceKind};
use nanoshade_ir::{Const, Context, Op, Pass, Properties, Run, Scalar, Stage, Type};

use super::has_extension;

/// The pass.
pub const PASS: Pass =
    Pass::new("check-builtin-calls", "Checks the arguments of GLSL's builtin functions.", Run::Typed(run))
        .only_if(|options| !options.is_hlsl());

/// Each gives `None` where it does not apply or has no complaint.
const RULES: [fn(&Call) -> Option<String>; 12] = [
    subgroup,
    atomic,
    atomic_type,
    semantics,
    image_access,
    sampling,
    interpolation,
    derivative,
    generics::tensor,
    generics::tensor_operands,
    generics::cooperative_memory,
    generics::matrix_function,
];

struct Call<'a> {
    cx: &'a Context,
    module: &'a Module,
    op: Op,
    operands: &'a [ExprId],
    result: Type,
}

fn run(cx: &mut Context, module: &mut Module) {
    for expr in module.exprs.values() {
        if let ExprKind::Op { op, operands } = expr.kind
            && (!op.is_pure() || op.is(Properties::SAMPLES))
            && module[operands].iter().all(|&operand| module[operand].ty != Type::ERROR)
        {
            let call = Call { cx, module, op, operands: &module[operands], result: expr.ty };
            if let Some(complaint) = RULES.iter().find_map(|rule| rule(&call)) {
                cx.error(expr.span, complaint);
            }
        }
    }
}

fn unless(is_fine: bool, complaint: &str) -> Option<String> {
    (!is_fine).then(|| complaint.to_owned())
}

impl Call<'_> {
    fn is_named(&self, prefix: &str) -> Option<()> {
        self.op.name().starts_with(prefix).then_some(())
    }

    fn ty(&self, index: usize) -> Type {
        self.module[self.operands[index]].ty
    }

    /// The expression that computes an operand, looking through the temporary that may hold it.
    fn source(&self, index: usize) -> Option<ExprKind> {
        let operand = *self.operands.get(index)?;
        let ExprKind::Temp { temp } = self.module[operand].kind else {
            return Some(self.module[operand].kind);
        };
        // A temporary's use is made straight after its `Let`.
        let before = u32::from(operand.into_raw()).checked_sub(1)?;
        match self.module[ExprId::from_raw(before.into())].kind {
            ExprKind::Let { temp: named, value } if named == temp => Some(self.module[value].kind),
            _ => None,
        }
    }

    fn constant(&self, index: usize) -> Option<Const> {
        self.module.as_const(*self.operands.get(index)?)
    }

    fn integer(&self, index: usize) -> Option<i64> {
        self.cx.constants.integer(self.constant(index)?)
    }

    fn place(&self, index: usize) -> Option<PlaceId> {
        let (ExprKind::Load { place } | ExprKind::Address { place }) = self.source(index)? else {
            return None;
        };
        Some(place)
    }

    fn has(&self, place: PlaceId, decoration: Decoration) -> bool {
        self.module.decorations_of(self.cx, place).any(|each| each.has(decoration))
    }
}

fn subgroup(call: &Call) -> Option<String> {
    call.is_named("GroupNonUniform")?;
    let (options, types) = (&call.cx.options, &call.cx.types);
    if options.targets_spirv && options.spirv < Version::new(1, 3) {
        return Some(
            "a subgroup operation needs SPIR-V 1.3: give `--target-env vulkan1.1` or later".to_owned(),
        );
    }
    let small = (0..call.operands.len()).find_map(|index| match types.scalar_of(call.ty(index))? {
        Scalar::I8 | Scalar::U8 => Some("int8"),
        Scalar::I16 | Scalar::U16 => Some("int16"),
        Scalar::I64 | Scalar::U64 => Some("int64"),
        Scalar::F16 => Some("float16"),
        _ => None,
    });
    let extension = small.map(|suffix| format!("GL_EXT_shader_subgroup_extended_types_{suffix}"));
    if let Some(extension) = extension.filter(|name| !has_extension(call.cx, call.module, name)) {
        return Some(format!("a subgroup operation on this type needs `#extension {extension} : require`"));
    } else if matches!(call.op, Op::GroupNonUniformBroadcast | Op::GroupNonUniformQuadBroadcast) {
        let is_fine = call.constant(2).is_some() || options.spirv >= Version::new(1, 5);
        return unless(is_fine, "the invocation to broadcast from must be a constant before SPIR-V 1.5");
    }
    call.constant(1)?.as_literal().filter(|&operation| operation == GroupOperation::ClusteredReduce.0)?;
    unless((call.integer(3)? as u32).is_power_of_two(), "a cluster's size must be a power of 2")
}

fn atomic(call: &Call) -> Option<String> {
    call.is_named("Atomic")?;
    if let ExprKind::Op { op: Op::ImageTexelPointer, operands } = call.source(0)? {
        let image = call.cx.types.as_image(call.module[call.module[operands][0]].ty)?;
        let formats =
            [ImageFormat::R32i, ImageFormat::R32ui, ImageFormat::R32f, ImageFormat::R64i, ImageFormat::R64ui];
        let is_halves = call.result.scalar() == Some(Scalar::F16)
            && [ImageFormat::Rg16f, ImageFormat::Rgba16f].contains(&image.format);
        return unless(
            is_halves || formats.contains(&image.format),
            "an atomic function needs an image of one 32- or 64-bit channel, such as `r32ui`",
        );
    }
    let place = call.place(0)?;
    let is_shared = matches!(
        call.module.class_of(call.cx, place),
        StorageClass::StorageBuffer
            | StorageClass::PhysicalStorageBuffer
            | StorageClass::Workgroup
            | StorageClass::AtomicCounter
            | StorageClass::TaskPayloadWorkgroupEXT
    );
    unless(is_shared, "an atomic function needs a member of a buffer, or a `shared` variable").or_else(|| {
        unless(
            call.op == Op::AtomicLoad || !call.has(place, Decoration::NonWritable),
            "an atomic function cannot change what is `readonly`",
        )
    })
}

/// The extension with scopes declares its functions for every type.
fn atomic_type(call: &Call) -> Option<String> {
    call.is_named("Atomic")
        .filter(|()| !has_extension(call.cx, call.module, "GL_KHR_memory_scope_semantics"))?;
    let (class, ty) = call.cx.types.as_pointer(call.ty(0))?;
    let extension = match (ty.scalar().filter(|_| ty.is_scalar())?, call.op) {
        (Scalar::I64 | Scalar::U64, _) if class != StorageClass::Image => "EXT_shader_atomic_int64",
        (Scalar::F16, _) | (_, Op::AtomicFMinEXT | Op::AtomicFMaxEXT) => "EXT_shader_atomic_float2",
        _ => return None,
    };
    let has =
        |vendor| has_extension(call.cx, call.module, &format!("GL_{vendor}{}", &extension["EXT".len()..]));
    unless(
        has("EXT") || has("NV"),
        &format!("this atomic function needs `#extension GL_{extension} : require` for its type"),
    )
}

/// `GL_KHR_memory_scope_semantics`
fn semantics(call: &Call) -> Option<String> {
    use MemorySemantics as S;
    let position = match call.op {
        Op::MemoryBarrier => 1,
        Op::ControlBarrier | Op::ControlBarrierArriveEXT | Op::ControlBarrierWaitEXT => 2,
        _ => call.is_named("Atomic").map(|()| 2)?,
    };
    if !(usize::from(call.is_named("Atomic").is_some())..position).all(|scope| call.constant(scope).is_some())
    {
        return Some("a scope must be a constant".to_owned());
    }
    let waits_for = call.is_named("ControlBarrier").and(call.integer(0)).map(|scope| Scope(scope as u32));
    let bits = call.integer(position)? as u32;
    let (order, has) =
        (bits & (S::Acquire.0 | S::Release.0 | S::AcquireRelease.0), |bit: S| bits & bit.0 != 0);
    let (acquires, releases) =
        (has(S::Acquire) || has(S::AcquireRelease), has(S::Release) || has(S::AcquireRelease));
    let storage = S::UniformMemory.0
        | S::WorkgroupMemory.0
        | S::AtomicCounterMemory.0
        | S::ImageMemory.0
        | S::OutputMemory.0;
    let known = order | storage | S::MakeAvailable.0 | S::MakeVisible.0 | S::Volatile.0;
    let rules = [
        (
            waits_for.is_none_or(|scope| scope == Scope::Workgroup || scope == Scope::Subgroup),
            "a barrier can wait only for a workgroup or a subgroup",
        ),
        (bits & !known == 0, "these semantics have a bit that means nothing"),
        (order.count_ones() <= 1, "semantics can have just one of acquire, release and acquire-release"),
        ((order == 0) == (bits & storage == 0), "an ordering and storage semantics each need the other"),
        (order != 0 || call.op != Op::MemoryBarrier, "a memory barrier must acquire or release"),
        (
            !acquires || !matches!(call.op, Op::AtomicStore | Op::ControlBarrierArriveEXT),
            "this function cannot acquire",
        ),
        (
            !releases || !matches!(call.op, Op::AtomicLoad | Op::ControlBarrierWaitEXT),
            "this function cannot release",
        ),
        (releases || !has(S::MakeAvailable), "`gl_SemanticsMakeAvailable` needs a release"),
        (acquires || !has(S::MakeVisible), "`gl_SemanticsMakeVisible` needs an acquire"),
        (!has(S::Volatile) || call.is_named("Atomic").is_some(), "a barrier cannot be volatile"),
    ];
    rules.into_iter().find_map(|(is_fine, complaint)| unless(is_fine, complaint))
}

fn image_access(call: &Call) -> Option<String> {
    let (forbidden, complaint) = match call.op {
        Op::ImageRead | Op::ImageSparseRead | Op::TensorReadARM => {
            (Decoration::NonReadable, "this is `writeonly`, and so cannot be read")
        }
        Op::ImageWrite | Op::TensorWriteARM => {
            (Decoration::NonWritable, "this is `readonly`, and so cannot be written")
        }
        _ => return None,
    };
    unless(!call.has(call.place(0)?, forbidden), complaint)
}

fn sampling(call: &Call) -> Option<String> {
    let is_gather = call.op.is(Properties::SAMPLES).then(|| call.op.name().contains("Gather"))?;
    if is_gather
        && !call.op.name().contains("Dref")
        && call.integer(2).is_some_and(|component| !(0..4).contains(&component))
    {
        return Some("the component to gather must be from 0 to 3".to_owned());
    }
    let (at, mask) = (0..call.operands.len()).find_map(|at| Some((at, call.constant(at)?.as_literal()?)))?;
    let has = |operand: ImageOperands| usize::from(mask & operand.0 != 0);
    let position = at + 1 + has(ImageOperands::Bias) + has(ImageOperands::Lod) + 2 * has(ImageOperands::Grad);
    let (offset, constants) = (
        call.constant(position).filter(|_| has(ImageOperands::Offset) == 1 && !is_gather)?,
        &call.cx.constants,
    );
    let range = call.cx.options.limit("MinProgramTexelOffset", -8)
        ..=call.cx.options.limit("MaxProgramTexelOffset", 7);
    let components = [offset].into_iter().chain(constants.parts(offset).iter().copied());
    let outlier = components
        .filter_map(|component| constants.integer(component))
        .find(|value| !range.contains(value))?;
    Some(format!("the offset {outlier} is outside the range from {} to {}", range.start(), range.end()))
}

fn interpolation(call: &Call) -> Option<String> {
    call.is_named("InterpolateAt")?;
    let (module, place) = (call.module, call.place(0)?);
    let is_field = |part: PlaceId| matches!(module[part].kind, PlaceKind::Member { field, .. } if !call.cx.types[field.owner].decorations.has(Decoration::Block));
    let is_component = |part: PlaceId| match module[part].kind {
        PlaceKind::Index { base, .. } => module[base].ty.shape().is_some(),
        kind => matches!(kind, PlaceKind::Components { .. }),
    };
    let is_too_fine =
        module.enclosing(place).any(|part| module.metadata.es && (is_field(part) || is_component(part)));
    unless(
        module.class_of(call.cx, place) == StorageClass::Input && !is_too_fine,
        "only a fragment input can be interpolated",
    )
}

fn derivative(call: &Call) -> Option<String> {
    let entry_point =
        call.module.entry_points.first().filter(|entry_point| entry_point.stage != Stage::Fragment)?;
    call.is_named("DPd").or(call.is_named("Fwidth"))?;
    let groups = [ExecutionMode::DerivativeGroupQuadsKHR, ExecutionMode::DerivativeGroupLinearKHR];
    let is_zero = entry_point.stage == Stage::Compute
        && has_extension(call.cx, call.module, "GL_NV_compute_shader_derivatives");
    unless(
        is_zero || groups.iter().any(|&mode| entry_point.modes.has(mode)),
        "a derivative here needs `layout(derivative_group_quadsKHR) in;` or its linear form",
    )
}
