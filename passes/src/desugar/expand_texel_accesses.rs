//! Turns the texels that HLSL indexes like memory into reads and writes of their image.
//!
//! ```text
//! image[p] = v      =>   ImageWrite(image, p, v)
//! image[p].y = x    =>   t = ImageRead(image, p); t.y = x; ImageWrite(image, p, t)
//! &image[p]         =>   ImageTexelPointer(image, p, 0)
//! ```

use nanoshade_ir::typed::{Builder, Expr, ExprId, ExprKind, Module, Place, PlaceId, PlaceKind, Steps};
use nanoshade_ir::{Context, Forms, Op, Pass, Run, Shape, Symbol, Type};

/// The pass.
pub const PASS: Pass =
    Pass::new("expand-texel-accesses", "Reads and writes indexed texels by image ops.", Run::Typed(run))
        .needs_absent(Forms::CompoundAssign.union(Forms::CopyOutArgument))
        .removes(Forms::TexelPlace);

fn run(cx: &mut Context, module: &mut Module) {
    Builder::new(cx, module).rewrite_exprs(expand);
}

fn expand(b: &mut Builder, expr: Expr) -> Option<ExprId> {
    let place = expr.kind.place()?;
    let PlaceKind::Texel { .. } = b.module.root(place) else { return None };
    let mut steps = Steps::new();
    let place = b.stabilize(place, &mut steps);
    let texel = b.module.enclosing(place).last()?;
    let Place { kind: PlaceKind::Texel { image, coordinate }, ty } = b.module[texel] else { return None };

    let result = match expr.kind {
        ExprKind::Address { .. } => {
            let sample = b.number(Type::U32, 0.0);
            b.op(Op::ImageTexelPointer, expr.ty, &[image, coordinate, sample])
        }
        ExprKind::Assign { value, .. } if place == texel => {
            let value = b.share(value, &mut steps);
            steps.push(b.op(Op::ImageWrite, Type::VOID, &[image, coordinate, value]));
            value
        }
        ExprKind::Assign { value, .. } => {
            let value = b.share(value, &mut steps);
            let (copy, part) = read(b, place, [image, coordinate], ty, &mut steps);
            steps.push(b.assign(part, value));
            let changed = b.load(copy);
            steps.push(b.op(Op::ImageWrite, Type::VOID, &[image, coordinate, changed]));
            value
        }
        _ => {
            let (_, part) = read(b, place, [image, coordinate], ty, &mut steps);
            b.load(part)
        }
    };
    Some(b.sequence(steps, result))
}

/// Reads a texel into a local. Returns that, and the part of it that `place` is of the texel.
fn read(
    b: &mut Builder,
    place: PlaceId,
    operands: [ExprId; 2],
    ty: Type,
    steps: &mut Steps,
) -> (PlaceId, PlaceId) {
    // Vulkan always reads four components.
    let texel = b.op(Op::ImageRead, ty.with_shape(Shape::Vector { size: 4 }), &operands);
    let texel = b.convert(texel, ty);
    let copy = b.local(Symbol::EMPTY, ty, Some(texel), steps);
    (copy, b.rebase(place, copy))
}
