//! Packs the text and the values that `abortEXT` gives the host into one struct, by the scalar rules.

use nanoshade_ir::layout::Rules;
use nanoshade_ir::ssa::{Builder, Edit, Function, Operands, Terminator, Value, Walk};
use nanoshade_ir::{Const, ConstKind, Member, Op, Packing, Scalar, Struct, Symbol, Type, TypeKind};

use super::copy;
use super::fork::Forks;

pub(super) fn aborts(function: &Function) -> bool {
    function
        .blocks
        .values()
        .any(|block| matches!(block.terminator, Terminator::Exit { op: Op::AbortKHR, .. }))
}

pub(super) fn pack_messages(b: &mut Builder, forks: &mut Forks) {
    let mut walk = Walk::new(b.function.entry);
    while let Some(block) = walk.next_block(&b.function) {
        b.rewrite_block(block, |_, _| Edit::Keep);
        if let Terminator::Exit { op: op @ Op::AbortKHR, operands } = b.function[block].terminator
            && let Some(operands) = message(b, &Operands::from_slice(&b.function[operands]), forks)
        {
            let operands = b.list(&operands);
            b.terminate(Terminator::Exit { op, operands });
        }
    }
}

/// The type that the host sees, and the value, whose text SPIR-V wants without a stride.
fn message(b: &mut Builder, operands: &[Value], forks: &mut Forks) -> Option<[Value; 2]> {
    let (text, values) = operands.split_first()?;
    let ConstKind::String(text) = b.cx.constants.kind(text.as_const()?) else { return None };
    let mut bytes: Vec<_> = b.cx.symbols[text].bytes().map(|byte| Const::literal(byte.into())).collect();
    bytes.resize((bytes.len() + 1).next_multiple_of(4), Const::literal(0));
    let length = b.cx.constants.u32(bytes.len() as u32);
    let [text, laid_out_text] = [&[length][..], &[length, Const::literal(1)]].map(|parameters| {
        let parameters = b.cx.constants.tuple(parameters);
        b.cx.types.intern(TypeKind::Opaque { op: Op::TypeText, parameters })
    });

    let mut types = vec![b.cx.types.array(Type::of(Scalar::I8), Some(length))];
    types.extend(values.iter().map(|&value| b.ty(value)));
    let logical = structure(b, &types);
    let laid_out = forks.of_type(b.cx, logical, Rules::new(Packing::Scalar), b.span);
    let id = b.cx.types.as_struct(laid_out)?;
    let mut definition = b.cx.types[id].clone();
    definition.members[0].ty = laid_out_text;

    let mut parts = vec![Value::from(b.cx.constants.composite(text, &bytes))];
    parts.extend(
        values
            .iter()
            .zip(&definition.members[1..])
            .map(|(&value, member)| copy::convert(b, value, member.ty)),
    );
    b.cx.types.define_struct(id, definition);
    let ty = structure(b, &parts.iter().map(|&part| b.ty(part)).collect::<Vec<_>>());
    Some([
        b.cx.constants.intern(laid_out, ConstKind::Type).into(),
        b.inst(Op::CompositeConstruct, ty, &parts).into(),
    ])
}

fn structure(b: &mut Builder, types: &[Type]) -> Type {
    let member = |&ty| Member { name: Symbol::EMPTY, ty, decorations: Default::default(), span: b.span };
    b.cx.types.add_struct(Struct { members: types.iter().map(member).collect(), ..Struct::default() })
}
