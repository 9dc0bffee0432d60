//! Keeps arithmetic away from the types that a GLSL shader may only store and convert: the 8- and 16-bit ones
//! without an extension for their arithmetic, `bfloat16_t`, and the 8-bit floats.
//!
//! ```text
//! #extension GL_EXT_shader_16bit_storage : require
//! buffer.half * buffer.half   =>   error: this needs GL_EXT_shader_explicit_arithmetic_types_float16
//! ```

use nanoshade_ir::spv::StorageClass;
use nanoshade_ir::typed::{ExprKind, Module};
use nanoshade_ir::{Context, Op, Pass, Properties, Run, Scalar, Sort, Span, Type, TypeKind};

use super::has_extension;

/// The pass.
pub const PASS: Pass = Pass::new(
    "check-storage-only-types",
    "Refuses arithmetic on types that are only for storage.",
    Run::Typed(run),
)
.only_if(|options| !options.is_hlsl());

/// Each family of scalars with its name in the extensions, and a vendor's extension that has its arithmetic.
const FAMILIES: [(&[Scalar], &str, &str); 3] = [
    (&[Scalar::I8, Scalar::U8], "int8", "GL_NV_gpu_shader5"),
    (&[Scalar::I16, Scalar::U16], "int16", "GL_AMD_gpu_shader_int16"),
    (&[Scalar::F16], "float16", "GL_AMD_gpu_shader_half_float"),
];

const CONVERSIONS: [Op; 8] = [
    Op::FConvert,
    Op::SConvert,
    Op::UConvert,
    Op::ConvertFToS,
    Op::ConvertFToU,
    Op::ConvertSToF,
    Op::ConvertUToF,
    Op::Bitcast,
];

fn run(cx: &mut Context, module: &mut Module) {
    let has = |name: &str| has_extension(cx, module, name);
    let mut restricted = Vec::new();
    if has("GL_EXT_shader_16bit_storage") || has("GL_EXT_shader_8bit_storage") {
        for (scalars, suffix, vendors) in FAMILIES {
            let own = format!("GL_EXT_shader_explicit_arithmetic_types_{suffix}");
            let others = [
                "GL_EXT_shader_explicit_arithmetic_types",
                "GL_NV_gpu_shader5",
                vendors,
                &format!("GL_EXT_shader_subgroup_extended_types_{suffix}"),
            ];
            if !has(&own) && !others.into_iter().any(has) {
                restricted.push((
                    scalars,
                    format!("this use of a type that is only for storage needs `#extension {own} : require`"),
                ));
            }
        }
    }
    let has_exotic_floats = has("GL_EXT_bfloat16")
        || module
            .metadata
            .source_extensions
            .iter()
            .any(|&name| cx.symbols[name].starts_with("GL_EXT_float_"));
    // One look at all the families together spares most shaders a look at each.
    let all: Vec<_> = restricted.iter().flat_map(|(scalars, _)| *scalars).copied().collect();
    if !all.is_empty() && !misuses(cx, module, &all).is_empty() {
        for (scalars, complaint) in restricted {
            misuses(cx, module, scalars).into_iter().for_each(|span| _ = cx.error(span, &complaint));
        }
    }
    if has_exotic_floats {
        check_exotic_floats(cx, module);
    }
}

#[inline]
fn holds(cx: &Context, ty: Type, scalars: &[Scalar]) -> bool {
    ty.scalar().map_or_else(|| has_part_with(cx, ty, scalars), |scalar| scalars.contains(&scalar))
}

fn has_part_with(cx: &Context, ty: Type, scalars: &[Scalar]) -> bool {
    match cx.types.kind(ty) {
        TypeKind::Array { element, .. } => holds(cx, element, scalars),
        TypeKind::Struct { id } => cx.types[id].members.iter().any(|member| holds(cx, member.ty, scalars)),
        _ => false,
    }
}

/// Where these `scalars` are used for more than storage.
fn misuses(cx: &Context, module: &Module, scalars: &[Scalar]) -> Vec<Span> {
    let is_small = |ty| holds(cx, ty, scalars);
    let is_misplaced = |class: StorageClass| !class.is_laid_out() && !class.is_stage_io();
    let variables = module
        .variables
        .values()
        .filter(|each| is_misplaced(each.class) && is_small(each.ty))
        .map(|each| each.span);
    let functions = module.functions.values().filter(|each| is_small(each.result)).map(|each| each.span);
    let exprs = module.exprs.values().filter(|expr| match expr.kind {
        ExprKind::Op { op, .. } if CONVERSIONS.contains(&op) || op == Op::CompositeExtract => false,
        ExprKind::Op { operands, .. } => {
            is_small(expr.ty) || module[operands].iter().any(|&operand| is_small(module[operand].ty))
        }
        ExprKind::Swizzle { .. } | ExprKind::Update { .. } => is_small(expr.ty),
        ExprKind::Equal { left, .. } => is_small(module[left].ty),
        ExprKind::Assign { .. } => is_small(expr.ty) && expr.ty.shape().is_none(),
        _ => false,
    });
    let mut spans: Vec<_> = variables.chain(functions).chain(exprs.map(|expr| expr.span)).collect();
    spans.order_by(|span| span.start);
    spans.dedup();
    spans
}

fn check_exotic_floats(cx: &mut Context, module: &Module) {
    use Scalar::{BF16, E2M1, E2M3, E3M2, E4M3, E5M2, MI8, UE8M0};
    const EXOTIC: &[Scalar] = &[BF16, E2M1, E2M3, E3M2, E4M3, E5M2, MI8, UE8M0];
    let blocks = cx
        .types
        .interned()
        .iter()
        .filter_map(|kind| if let TypeKind::Struct { id } = *kind { Some(&cx.types[id]) } else { None });
    let members = blocks
        .filter(|block| block.packing.is_some())
        .flat_map(|block| &block.members)
        .map(|member| (member.ty, member.span));
    let shared = module
        .variables
        .values()
        .filter(|variable| variable.class == StorageClass::Workgroup)
        .map(|variable| (variable.ty, variable.span));
    for (_, span) in
        members.chain(shared).filter(|&(ty, _)| holds(cx, ty, &[E2M1, E2M3, E3M2])).collect::<Vec<_>>()
    {
        cx.error(
            span,
            "a float of less than 8 bits cannot be in shared memory or in a buffer: pack it first",
        );
    }
    for variable in module.variables.values().filter(|variable| variable.class.is_stage_io()) {
        if holds(cx, variable.ty, EXOTIC) {
            cx.error(variable.span, "`bfloat16_t` and the floats of up to 8 bits cannot pass between stages");
        }
    }
    for expr in module.exprs.values() {
        let (op, operand) = match expr.kind {
            ExprKind::Op { op, operands } if !operands.is_empty() => (op, module[module[operands][0]].ty),
            ExprKind::Update { op, domain, .. } => (op, domain),
            _ => continue,
        };
        // The microscaling floats convert only to other floats.
        let is_scaled = |ty| {
            cx.types.scalar_of(ty).is_some_and(|scalar| [E2M1, E2M3, E3M2, MI8, UE8M0].contains(&scalar))
        };
        if CONVERSIONS.contains(&op)
            && op != Op::Bitcast
            && (is_scaled(expr.ty) || is_scaled(operand) && op != Op::FConvert)
        {
            cx.error(
                expr.span,
                "a microscaling float converts only to a wider float, and only from a constant",
            );
        }
        let computes =
            op.is(Properties::COMPONENTWISE) || op == Op::VectorTimesScalar || op == Op::MatrixTimesScalar;
        if computes
            && !CONVERSIONS.contains(&op)
            && cx.types.scalar_of(operand).is_some_and(|scalar| EXOTIC.contains(&scalar))
        {
            cx.error(
                expr.span,
                "there is no arithmetic on `bfloat16_t` or the floats of up to 8 bits: convert to `float` first",
            );
        }
    }
}
