//! Removes the places that are several components of a vector.
//!
//! ```text
//! local.zx = v    =>   local = VectorShuffle(local, v, 5, 1, 4)
//! buffer.zx = v   =>   buffer[2] = v.x; buffer[0] = v.y
//! ```
//!
//! Memory that other invocations can see is written a component at a time, since they may own the rest of it.

use nanoshade_ir::spv::StorageClass;
use nanoshade_ir::typed::{Builder, Expr, ExprId, ExprKind, Module, PlaceId, PlaceKind, Steps, Swizzle};
use nanoshade_ir::{Context, Forms, Op, Pass, Run, Shape};

/// The pass.
pub const PASS: Pass =
    Pass::new("split-swizzled-stores", "Stores to a swizzle through its vector.", Run::Typed(run))
        .needs_absent(Forms::CompoundAssign.union(Forms::CopyOutArgument).union(Forms::TexelPlace))
        .removes(Forms::SwizzledPlace);

fn run(cx: &mut Context, module: &mut Module) {
    let may_split = |module: &Module, kind: &ExprKind| match *kind {
        ExprKind::Assign { place, .. } | ExprKind::Load { place } => as_components(module, place).is_some(),
        ExprKind::Op { op, .. } => !op.is_pure(),
        _ => false,
    };
    Builder::new(cx, module).rewrite_exprs_where(may_split, split);
}

fn as_components(module: &Module, place: PlaceId) -> Option<(PlaceId, Swizzle)> {
    let PlaceKind::Components { base, components } = module[place].kind else { return None };
    Some((base, components))
}

fn split(b: &mut Builder, expr: Expr) -> Option<ExprId> {
    let (whole, components) = match expr.kind {
        ExprKind::Assign { place, value } => {
            let (vector, components) = as_components(b.module, place)?;
            return Some(store(b, vector, components, value));
        }
        ExprKind::Load { place } => {
            let (vector, components) = as_components(b.module, place)?;
            (b.load(vector), components)
        }
        // The `InterpolateAt` ops read through an address.
        ExprKind::Op { op, operands } => {
            let ExprKind::Address { place } = b.module[*b.module[operands].first()?].kind else {
                return None;
            };
            let (vector, components) = as_components(b.module, place)?;
            let mut operands = b.module[operands].to_vec();
            operands[0] = b.address(vector);
            (b.op(op, b.module[vector].ty, &operands), components)
        }
        _ => return None,
    };
    Some(b.swizzle(whole, components))
}

fn store(b: &mut Builder, vector: PlaceId, components: Swizzle, value: ExprId) -> ExprId {
    let (mut steps, ty) = (Steps::new(), b.module[vector].ty);
    let vector = b.stabilize(vector, &mut steps);
    let value = b.share(value, &mut steps);
    if let StorageClass::Function | StorageClass::Private = b.module.class_of(b.cx, vector) {
        let size = ty.shape().map_or(0, Shape::count);
        let mut operands = vec![b.load(vector), value];
        for kept in 0..size {
            let source =
                components.iter().position(|&component| component == kept).map_or(kept, |at| size + at as u8);
            operands.push(b.literal(source.into()));
        }
        let merged = b.op(Op::VectorShuffle, ty, &operands);
        steps.push(b.assign(vector, merged));
    } else {
        for (index, &component) in components.iter().enumerate() {
            let (target, part) = (b.part_place(vector, component.into()), b.part(value, index as u32));
            steps.push(b.assign(target, part));
        }
    }
    b.sequence(steps, value)
}
