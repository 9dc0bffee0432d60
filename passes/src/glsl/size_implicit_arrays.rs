//! Sizes each array that was declared without a size by the largest constant index used on it (GLSL 4.60, 4.1.9).
//!
//! ```text
//! out float gl_ClipDistance[]; gl_ClipDistance[2] = d;   =>   out float gl_ClipDistance[3];
//! ```
//!
//! An array of resources that is indexed by a variable stays without one: its size is the descriptor count.
//! So does a member that is marked `Implicit` itself, as the last of a uniform block may be.

use nanoshade_ir::spv::{Decoration, StorageClass};
use nanoshade_ir::typed::{ExprKind, Module, PlaceKind, VariableId};
use nanoshade_ir::{Contents, Context, Forms, Pass, Run, Span, Type};
use rustc_hash::{FxHashMap, FxHashSet};

/// The pass.
pub const PASS: Pass =
    Pass::new("size-implicit-arrays", "Sizes arrays by the indices used on them.", Run::Typed(run))
        .needs_absent(Forms::BuiltinBlock)
        .removes(Forms::ImplicitArraySize);

/// A variable, or one member of it, with the type of the array in it that lacks a size.
type Array = (VariableId, Option<u32>, Type);

#[derive(Clone, Copy)]
enum Size {
    AtLeast(u32),
    /// It is indexed by a variable here.
    Unknown(Span),
}

fn run(cx: &mut Context, module: &mut Module) {
    let sizes = indices_used(cx, module);
    let implicit = module
        .variables
        .iter_mut()
        .filter_map(|(id, variable)| variable.decorations.remove(Decoration::Implicit).then_some(id));
    for id in implicit.collect::<Vec<_>>() {
        let variable = &mut module[id];
        variable.ty =
            sized(cx, variable.ty, &|ty| sizes.get(&(id, None, ty)).copied(), variable.class.is_resource());
        let is_buffer =
            matches!(variable.class, StorageClass::StorageBuffer | StorageClass::ShaderRecordBufferKHR);
        if let Some(block) = cx.types.innermost_struct(variable.ty) {
            let mut definition = cx.types[block].clone();
            let sized_members = definition.members.len() - usize::from(is_buffer);
            for (member, index) in definition.members[..sized_members].iter_mut().zip(0..) {
                let can_stay_open = member.decorations.remove(Decoration::Implicit);
                member.ty =
                    sized(cx, member.ty, &|ty| sizes.get(&(id, Some(index), ty)).copied(), can_stay_open);
            }
            cx.types.define_struct(block, definition);
        }
    }
    module.refresh_array_types(cx);
}

fn indices_used(cx: &mut Context, module: &Module) -> FxHashMap<Array, Size> {
    let (mut sizes, mut offsets) = (FxHashMap::default(), FxHashSet::default());
    for expr in module.exprs.values() {
        match expr.kind {
            // Where a cooperative matrix starts in an array is an argument in the source, and not an index.
            ExprKind::Op { op, operands }
                if !op.is_pure()
                    && let Some(&first) = module[operands].first()
                    && let ExprKind::Address { place } = module[first].kind
                    && op.name().starts_with("CooperativeMatrix") =>
            {
                _ = offsets.insert(place)
            }
            ExprKind::Assign { place, .. }
                if cx.types.contents(module[place].ty).contains(Contents::UNSIZED) =>
            {
                cx.error(expr.span, "an array without a size cannot be assigned as a whole");
            }
            _ => {}
        }
    }
    for place in module.place_ids() {
        if let PlaceKind::Index { base, index } = module[place].kind
            && let Some((_, None)) = cx.types.as_array(module[base].ty)
            && let Some(variable) = module.root_variable(base).filter(|_| !offsets.contains(&place))
        {
            let member = if let PlaceKind::Member { field, .. } = module[base].kind {
                Some(field.index)
            } else {
                None
            };
            let size = sizes.entry((variable, member, module[base].ty)).or_insert(Size::AtLeast(1));
            *size = match (*size, module.as_integer(cx, index)) {
                (Size::AtLeast(least), Some(index)) => {
                    Size::AtLeast(least.max(u32::try_from(index).unwrap_or(u32::MAX).saturating_add(1)))
                }
                (Size::AtLeast(_), None) => Size::Unknown(module[index].span),
                (unknown, _) => unknown,
            };
        }
    }
    sizes
}

/// `ty` with a size for each of its dimensions, unless it `can_stay_open`.
fn sized(cx: &mut Context, ty: Type, size_of: &dyn Fn(Type) -> Option<Size>, can_stay_open: bool) -> Type {
    let Some((element, length)) = cx.types.as_array(ty) else { return ty };
    let element = sized(cx, element, size_of, false);
    match (length, size_of(ty)) {
        (Some(_), _) => cx.types.array(element, length),
        (None, Some(Size::AtLeast(size))) => cx.array_of(element, size),
        (None, None) => cx.array_of(element, 1),
        (None, Some(Size::Unknown(span))) => {
            if !can_stay_open {
                cx.error(span, "an array must be given a size before it is indexed by a variable");
            }
            cx.types.array(element, None)
        }
    }
}
