//! Makes up for the builtins that differ between Direct3D and Vulkan, as far as the options ask.
//!
//! ```text
//! Position = p    =>   Position = p * (1, -1, 1, 1)
//! FragCoord       =>   (FragCoord.xyz, 1 / FragCoord.w)
//! VertexIndex     =>   VertexIndex - BaseVertex
//! InstanceIndex   =>   InstanceIndex - BaseInstance
//! ```

use nanoshade_ir::options::HlslOptions;
use nanoshade_ir::spv::{BuiltIn, Decoration, StorageClass};
use nanoshade_ir::typed::{Builder, Expr, ExprId, ExprKind, Module, PlaceId, PlaceKind, Steps, Swizzle};
use nanoshade_ir::{Context, Forms, Op, Pass, Run, Scalar, Stage, Type, Variable};

/// The pass.
pub const PASS: Pass =
    super::pass("adjust-builtins", "Gives positions and indices their Direct3D meanings.", Run::Typed(run))
        .needs_absent(Forms::Semantic)
        .only_if(|options| {
            let HlslOptions { invert_y, dx_position_w, subtract_base_vertex, subtract_base_instance, .. } =
                options.hlsl;
            options.is_hlsl() && (invert_y || dx_position_w || subtract_base_vertex || subtract_base_instance)
        })
        .changes_meaning();

const POSITION: Type = Type::vector(Scalar::F32, 4);

fn run(cx: &mut Context, module: &mut Module) {
    Builder::new(cx, module).rewrite_exprs(adjust);
}

fn adjust(b: &mut Builder, expr: Expr) -> Option<ExprId> {
    let (ExprKind::Load { place } | ExprKind::Assign { place, .. }) = expr.kind else { return None };
    let (variable, options) = (&b.module[b.module.root_variable(place)?], &b.cx.options.hlsl);
    let stage = b.module.entry_points[variable.decorations.number(Decoration::Entry)? as usize].stage;
    match (variable.builtin()?, expr.kind) {
        (BuiltIn::Position, ExprKind::Assign { value, .. })
            if options.invert_y && stage != Stage::TessControl =>
        {
            invert(b, place, value)
        }
        (BuiltIn::FragCoord, _) if options.dx_position_w => {
            let (mut steps, root) = (Steps::new(), b.module.enclosing(place).last()?);
            let position = b.load(root);
            let position = b.share(position, &mut steps);
            let operands = [b.number(Type::F32, 1.0), b.part(position, 3)];
            let parts = [b.swizzle(position, Swizzle::new(0..3)), b.op(Op::FDiv, Type::F32, &operands)];
            let value = b.construct(POSITION, &parts);
            let value = b.sequence(steps, value);
            let copy = b.place(PlaceKind::Copy { value });
            let place = b.rebase(place, copy);
            Some(b.load(place))
        }
        (BuiltIn::VertexIndex, _) if options.subtract_base_vertex => {
            Some(subtract(b, place, BuiltIn::BaseVertex))
        }
        (BuiltIn::InstanceIndex, _) if options.subtract_base_instance => {
            Some(subtract(b, place, BuiltIn::BaseInstance))
        }
        _ => None,
    }
}

/// Stores a position, or some components of one, with its `y` negated.
fn invert(b: &mut Builder, place: PlaceId, value: ExprId) -> Option<ExprId> {
    let (ty, mut steps) = (b.ty(value), Steps::new());
    let (place, value) = (b.stabilize(place, &mut steps), b.share(value, &mut steps));
    let signs = [1.0, -1.0, 1.0, 1.0].map(|sign| b.number(Type::F32, sign));
    let signs = b.construct(POSITION, &signs);
    let signs = match b.module[place].kind {
        _ if ty == POSITION && !matches!(b.module[place].kind, PlaceKind::Components { .. }) => signs,
        PlaceKind::Components { components, .. } => b.swizzle(signs, components),
        PlaceKind::Index { index, .. } => b.op(Op::VectorExtractDynamic, ty, &[signs, index]),
        _ => return None,
    };
    let inverted = b.op(Op::FMul, ty, &[value, signs]);
    steps.push(b.assign(place, inverted));
    Some(b.sequence(steps, value))
}

fn subtract(b: &mut Builder, index: PlaceId, builtin: BuiltIn) -> ExprId {
    let known = b.module.globals.iter().copied().find(|&id| b.module[id].builtin() == Some(builtin));
    let base = known
        .unwrap_or_else(|| b.global(Variable::for_builtin(builtin, Type::U32, StorageClass::Input, b.span)));
    let base = b.whole(base);
    let operands = [b.load(index), b.load(base)];
    b.op(Op::ISub, b.module[index].ty, &operands)
}
