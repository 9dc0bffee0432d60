//! Moves values between logical types and laid-out memory.

use nanoshade_ir::options::Version;
use nanoshade_ir::spv::MemoryAccess;
use nanoshade_ir::ssa::{Builder, Operands, Terminator, Value};
use nanoshade_ir::{Annotations, Const, Contents, Context, Op, Scalar, Symbol, Type};

/// A value with more parts than this is copied piece by piece, its arrays in loops.
const MOST_UNROLLED_PARTS: u32 = 64;

/// What `pointer` points to, as a value of the `logical` type. `access` holds the memory operands.
pub(super) fn load(b: &mut Builder, pointer: Value, logical: Type, access: &[Value]) -> Value {
    if converts_whole(b.cx, logical) {
        let operands: Operands = [pointer].iter().chain(access).copied().collect();
        let value = b.inst(Op::Load, b.pointee(pointer).1, &operands).into();
        return convert(b, value, logical);
    }
    let access = &without_alignment(access);
    let Some((element, Some(length))) = b.cx.types.as_array(logical) else {
        return b.construct_with(logical, |b, index, ty| {
            let member = member_address(b, pointer, index);
            load(b, member, ty, access)
        });
    };
    let local = b.variable(Symbol::EMPTY, logical, None);
    for_each_element(b, length, [pointer, local], |b, [source, target]| {
        let value = load(b, source, element, access);
        b.store(target, value);
    });
    b.load(local)
}

/// Stores a `value` of a logical type at `pointer`.
pub(super) fn store(b: &mut Builder, pointer: Value, value: Value, access: &[Value]) {
    let logical = b.ty(value);
    if converts_whole(b.cx, logical) {
        let value = convert(b, value, b.pointee(pointer).1);
        let operands: Operands = [pointer, value].iter().chain(access).copied().collect();
        b.inst(Op::Store, Type::VOID, &operands);
        return;
    }
    let access = &without_alignment(access);
    let Some((_, Some(length))) = b.cx.types.as_array(logical) else {
        for index in 0..b.cx.part_count(logical).unwrap_or(0) {
            let (member, part) = (member_address(b, pointer, index), b.extract(value, index));
            store(b, member, part, access);
        }
        return;
    };
    let local = b.variable(Symbol::EMPTY, logical, None);
    b.store(local, value);
    for_each_element(b, length, [local, pointer], |b, [source, target]| {
        let value = b.load(source);
        store(b, target, value, access);
    });
}

/// Whether `OpCopyLogical` can convert between `ty` and its twin.
fn copies_logically(cx: &Context, ty: Type) -> bool {
    cx.options.spirv >= Version::new(1, 4)
        && !cx.types.contents(ty).intersects(Contents::BOOL | Contents::SPREAD)
}

fn converts_whole(cx: &Context, logical: Type) -> bool {
    /// What is left of `budget` after the parts of `ty`.
    fn spend(cx: &Context, ty: Type, budget: u32) -> Option<u32> {
        if cx.types.depth(ty) == 0 {
            return Some(budget);
        }
        let count = cx.part_count(ty)?;
        (0..count)
            .try_fold(budget.checked_sub(count)?, |rest, index| spend(cx, cx.types.part(ty, index)?, rest))
    }
    copies_logically(cx, logical) || spend(cx, logical, MOST_UNROLLED_PARTS).is_some()
}

/// `value` in the twin of its type, whichever is the logical one.
pub(super) fn convert(b: &mut Builder, value: Value, to: Type) -> Value {
    let from = b.ty(value);
    match b.cx.types.scalar_of(to) {
        _ if from == to => value,
        _ if from.shape().is_some() != to.shape().is_some() => convert_parts(b, value, to),
        Some(Scalar::Bool) => {
            let zero = b.cx.constants.zero(from).into();
            b.op(Op::INotEqual, to, &[value, zero])
        }
        Some(_) => {
            let (one, zero) = (ones(b, to), b.cx.constants.zero(to).into());
            b.op(Op::Select, to, &[value, one, zero])
        }
        None if copies_logically(b.cx, from) && copies_logically(b.cx, to) => {
            b.op(Op::CopyLogical, to, &[value])
        }
        None => convert_parts(b, value, to),
    }
}

/// A `uint` of 1, or a vector of them.
fn ones(b: &mut Builder, ty: Type) -> Value {
    let Some(length) = b.cx.long_vector_length(ty) else { return b.cx.constants.number(ty, 1.0).into() };
    let one = b.cx.constants.u32(1).into();
    match b.cx.constants.integer(length) {
        Some(length) => b.inst(Op::CompositeConstruct, ty, &vec![one; length as usize]).into(),
        None => b.inst(Op::CompositeConstructReplicateEXT, ty, &[one]).into(),
    }
}

fn convert_parts(b: &mut Builder, value: Value, to: Type) -> Value {
    b.construct_with(to, |b, index, ty| {
        let part = b.extract(value, index);
        convert(b, part, ty)
    })
}

/// The alignment of a whole says nothing of its parts.
fn without_alignment(access: &[Value]) -> Operands {
    match access.first().and_then(|mask| mask.as_literal()) {
        Some(mask) if mask & MemoryAccess::Aligned.0 != 0 => {
            [Value::literal(mask & !MemoryAccess::Aligned.0)].iter().chain(&access[2..]).copied().collect()
        }
        _ => access.into(),
    }
}

fn member_address(b: &mut Builder, base: Value, index: u32) -> Value {
    let ty = b.cx.types.part(b.pointee(base).1, index).expect("twins have the same parts");
    let index = b.cx.constants.u32(index).into();
    b.access(base, &[index], ty)
}

/// Builds a loop that runs `body` on the addresses of each pair of elements of two `arrays`.
fn for_each_element(
    b: &mut Builder,
    length: Const,
    arrays: [Value; 2],
    body: impl FnOnce(&mut Builder, [Value; 2]),
) {
    let ty = b.cx.constants.ty(length);
    let [zero, one] = [0.0, 1.0].map(|number| b.cx.constants.number(ty, number).into());
    let [header, continuing, merge] = [(); 3].map(|()| b.add_block());
    let index = b.add_parameter(header, ty).into();
    let start = b.edge(header, &[zero]);
    b.terminate(Terminator::Loop { body: start, continuing, merge, hints: Annotations::default() });

    b.block = header;
    let elements = arrays.map(|array| {
        let element = b.cx.types.part(b.pointee(array).1, 0).expect("an array");
        b.access(array, &[index], element)
    });
    body(b, elements);
    b.jump(continuing, &[]);

    b.block = continuing;
    let next = b.op(Op::IAdd, ty, &[index, one]);
    let condition = b.op(Op::ULessThan, Type::BOOL, &[next, length.into()]);
    let (repeat, exit) = (b.edge(header, &[next]), b.edge(merge, &[]));
    b.terminate(Terminator::BackEdgeIf { condition, repeat, exit });
    b.block = merge;
}
