//! Gives everything in host-visible memory a type with offsets and strides.
//!
//! Values keep their logical types, so a load or a store of an aggregate converts it. A `bool` is kept as a `uint`.
//!
//! ```text
//! p: ptr<Uniform, bool> = AccessChain block 0        p: ptr<Uniform, u32> = AccessChain block 0
//! x: bool = Load p                              =>   n: u32 = Load p
//!                                                    x: bool = INotEqual n 0
//! ```

mod abort;
mod copy;
mod fork;

use nanoshade_ir::layout::Rules;
use nanoshade_ir::ssa::{Builder, Edit, Function, Inst, InstId, Module, Value};
use nanoshade_ir::{Context, Forms, Op, Packing, Pass, Run};

use self::fork::Forks;

/// The pass.
pub const PASS: Pass =
    Pass::new("lay-out-buffers", "Gives the types in buffers their offsets and strides.", Run::Ssa(run))
        .needs_absent(Forms::DegenerateShape)
        .introduces(Forms::LocalVariable.union(Forms::LocalAggregate));

fn run(cx: &mut Context, module: &mut Module) {
    let errors = cx.diagnostics.error_count();
    let mut forks = Forks::default();
    for global in module.globals.values_mut() {
        if let Some(ty) = forks.of_variable(cx, &global.variable) {
            global.variable.ty = ty;
            global.pointer = cx.types.pointer(global.variable.class, ty);
        }
    }
    forks.lay_out_referenced_blocks(cx);
    let has_work = |function: &Function| is_affected(cx, module, function, &forks) || abort::aborts(function);
    if cx.diagnostics.error_count() == errors && module.functions.values().any(has_work) {
        module.edit_all(cx, |b| {
            if is_affected(b.cx, b.module, &b.function, &forks) {
                b.rewrite(|b, id| retype(b, id, &mut forks));
            }
            if abort::aborts(&b.function) {
                abort::pack_messages(b, &mut forks);
            }
        });
    }
    forks.strip_originals(cx);
}

/// Whether `function` has an address whose type may have changed.
fn is_affected(cx: &Context, module: &Module, function: &Function, forks: &Forks) -> bool {
    function.insts.values().any(|inst| match inst.op {
        Op::Load | Op::Store => {
            let global = function[inst.operands][0].as_global();
            global.is_some_and(|global| forks.may_retype(cx, module[global].pointer))
        }
        _ => forks.may_retype(cx, inst.ty),
    })
}

fn retype(b: &mut Builder, id: InstId, forks: &mut Forks) -> Edit {
    let Inst { op, ty, flags, .. } = b.function[id];
    match (op, b.function.operands(id)) {
        (Op::Load, &[pointer, ..]) if b.pointee(pointer).1 != ty => {
            b.flags = flags;
            return Edit::Replace(copy::load(b, pointer, ty, &b.operands(id)[1..]));
        }
        (Op::Store, &[pointer, value, ..]) if b.pointee(pointer).1 != b.ty(value) => {
            copy::store(b, pointer, value, &b.operands(id)[2..]);
            return Edit::Delete;
        }
        _ if !forks.may_retype(b.cx, ty) => {}
        (Op::AccessChain | Op::InBoundsAccessChain, &[base, ref indices @ ..]) => {
            let (class, whole) = b.pointee(base);
            let part = |ty, index: &Value| {
                let index = index.as_const().and_then(|index| b.cx.constants.integer(index));
                b.cx.types.part(ty, index.unwrap_or(0) as u32)
            };
            if let Some(part) = indices.iter().try_fold(whole, part) {
                b.function[id].ty = b.cx.types.pointer(class, part);
            }
        }
        (Op::CopyObject | Op::NonUniform, &[pointer]) => b.function[id].ty = b.ty(pointer),
        // A raw address of something that is no block.
        (Op::ConvertUToPtr | Op::Bitcast, _) => {
            let (class, pointee) = b.pointee(id.into());
            if b.cx.types.as_struct(pointee).is_none_or(|id| b.cx.types[id].packing.is_none()) {
                let pointee = forks.of_type(b.cx, pointee, Rules::new(Packing::RelaxedStd430), b.span);
                b.function[id].ty = b.cx.types.pointer(class, pointee);
            }
        }
        _ => {}
    }
    Edit::Keep
}
