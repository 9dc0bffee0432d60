//! On request, gives each texture a sampler of its own, and removes those that the source declares.
//!
//! ```text
//! uniform texture2D map; uniform sampler linear;   =>   uniform sampler2D map;
//! texture(sampler2D(map, linear), uv)                   texture(map, uv)
//! ```

use nanoshade_ir::options::Version;
use nanoshade_ir::spv::{Dim, StorageClass};
use nanoshade_ir::typed::{Builder, Expr, ExprId, ExprKind, Module, Node, Steps};
use nanoshade_ir::{Context, Op, Pass, Run, Type, TypeKind};

/// The pass.
pub const PASS: Pass =
    Pass::new("combine-samplers", "Combines each GLSL texture with a sampler.", Run::Typed(run))
        .changes_meaning()
        .only_if(|options| options.combines_samplers && !options.is_hlsl());

fn run(cx: &mut Context, module: &mut Module) {
    for variable in module.variables.values_mut() {
        variable.ty = combined(cx, variable.ty);
    }
    for place in module.place_ids() {
        module[place].ty = combined(cx, module[place].ty);
    }
    let mut b = Builder::new(cx, module);
    b.rewrite_exprs(rewrite);
    retype_temporaries(cx, module);
    let Module { functions, globals, variables, .. } = module;
    globals.retain(|&global| !is_sampler(cx, variables[global].ty));
    for function in functions.values_mut() {
        function.parameters.retain(|parameter| !is_sampler(cx, variables[parameter.variable].ty));
    }
}

/// A texture does not say whether it is for depth comparison, as the constructor that it has replaced did.
fn retype_temporaries(cx: &Context, module: &mut Module) {
    let mut temps = vec![Type::VOID; module.temp_count as usize];
    for root in module.roots().collect::<Vec<_>>() {
        for node in module.walk_bottom_up(root) {
            let Node::Expr(id) = node else { continue };
            match module[id].kind {
                ExprKind::Let { temp, value } => temps[temp.0 as usize] = module[value].ty,
                ExprKind::Temp { temp } => module[id].ty = temps[temp.0 as usize],
                kind => module[id].ty = module.expr_type(cx, kind).unwrap_or(module[id].ty),
            }
        }
    }
}

fn combined(cx: &mut Context, ty: Type) -> Type {
    match cx.types.kind(cx.types.innermost(ty)) {
        // SPIR-V 1.6 forbids a sampler on a texel buffer.
        TypeKind::Image { image }
            if !image.storage && (image.dim != Dim::DimBuffer || cx.options.spirv < Version::new(1, 6)) =>
        {
            let combined = cx.types.intern(TypeKind::SampledImage { image });
            cx.types.with_innermost(ty, combined)
        }
        _ => ty,
    }
}

/// Whether it is a sampler, an array of them, or the address of either.
fn is_sampler(cx: &Context, ty: Type) -> bool {
    let ty = cx.types.as_pointer(ty).map_or(ty, |(_, pointee)| pointee);
    matches!(cx.types.kind(cx.types.innermost(ty)), TypeKind::Sampler { .. })
}

fn rewrite(b: &mut Builder, expr: Expr) -> Option<ExprId> {
    match expr.kind {
        ExprKind::Load { place } if is_sampler(b.cx, expr.ty) => {
            let (mut steps, nothing) = (Steps::new(), b.cx.constants.undefined(expr.ty));
            b.stabilize(place, &mut steps);
            let nothing = b.constant(nothing);
            Some(b.sequence(steps, nothing))
        }
        ExprKind::Load { place } if b.module[place].ty != expr.ty => {
            let loaded = b.load(place);
            Some(if b.cx.types.as_image(expr.ty).is_some() {
                b.op(Op::Image, expr.ty, &[loaded])
            } else {
                loaded
            })
        }
        ExprKind::Address { place } if b.module.class_of(b.cx, place) == StorageClass::UniformConstant => {
            Some(b.address(place))
        }
        ExprKind::Op { op: Op::SampledImage, operands } => {
            let &[texture, sampler] = &b.module[operands] else { return None };
            let ExprKind::Op { op: Op::Image, operands } = b.module[texture].kind else {
                b.cx.error(expr.span, "only a texture that is named directly can be combined with a sampler");
                return None;
            };
            let (loaded, mut steps) = (b.module[operands][0], Steps::new());
            keep_effects(b, sampler, &mut steps);
            Some(b.sequence(steps, loaded))
        }
        ExprKind::Call { function, arguments } => {
            let (samplers, kept): (Vec<_>, Vec<_>) =
                b.module[arguments].iter().partition(|&&argument| is_sampler(b.cx, b.ty(argument)));
            let mut steps = Steps::new();
            samplers.into_iter().for_each(|sampler| keep_effects(b, sampler, &mut steps));
            let call = b.call(function, &kept);
            Some(b.sequence(steps, call))
        }
        _ => None,
    }
}

/// Evaluates just the indices that pick a sampler.
fn keep_effects(b: &mut Builder, sampler: ExprId, steps: &mut Steps) {
    match b.module[sampler].kind {
        ExprKind::Address { place } => _ = b.stabilize(place, steps),
        ExprKind::Sequence { .. } => steps.push(sampler),
        _ => {}
    }
}
