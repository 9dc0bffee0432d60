//! Rewrites the jumps and dead ends that SPIR-V's structured control flow forbids.
//!
//! A branch may leave only the innermost loop, or the innermost switch or scope. A jump that goes further sets a
//! flag and leaves that one construct, and the jump is tried again from its merge.
//!
//! ```text
//! scope ^1 ^4                     scope ^1 ^4
//! ^1  loop ^2 .. ^3               ^1  loop ^2 .. ^3
//!     ^2  jump (^4 %x)                ^2  jump (^3 true %x)
//! ^3  ...                         ^3 (%leaving %y)  if %leaving { jump (^4 %y) } ...
//! ```
//!
//! Every path through a continuing region must reach the back edge. So there an `Unreachable` goes on to the end
//! of its construct, and an op such as `Kill` moves into a function of its own.

use std::mem;

use nanoshade_ir::ssa::{
    BlockId, Builder, Edge, Event, Module, Nesting, Operands, Reach, Terminator, Value, Values, Walk,
};
use nanoshade_ir::{Context, Forms, Op, Pass, Run, Symbol, Type};
use rustc_hash::FxHashMap;

use crate::optimize::mem2reg;

/// The pass.
pub const PASS: Pass = Pass::new(
    "legalize-exits",
    "Relays the jumps that leave more constructs than SPIR-V allows.",
    Run::Ssa(run),
)
.removes(Forms::FarJump)
.introduces(Forms::Call);

fn run(cx: &mut Context, module: &mut Module) {
    module.edit_all(cx, |b| {
        let (mut walk, mut nesting) = (Walk::new(b.function.entry), Nesting::default());
        let (mut relays, mut has_relayed) = (FxHashMap::<BlockId, Vec<Relay>>::default(), false);
        while let Some(event) = walk.next(&b.function) {
            nesting.follow(&b.function, event);
            let Event::Block(block) = event else { continue };
            (b.block, b.span) = (block, b.function[block].span);
            if let Some(arriving) = relays.remove(&block) {
                resume(b, &arriving);
                has_relayed = true;
            }
            match b.function[block].terminator {
                Terminator::Jump { edge }
                    if let Reach::Far(owner) = nesting.reach(&b.function, edge.target) =>
                {
                    let merge = b.function[owner].terminator.merge().expect("a construct");
                    leave(b, edge, owner, merge, relays.entry(merge).or_default());
                }
                Terminator::Exit { op, operands } if nesting.is_within_continuing() => {
                    exit_by_call(b, op, operands);
                    go_on(b, &nesting);
                }
                Terminator::Unreachable if nesting.is_within_continuing() => go_on(b, &nesting),
                _ => {}
            }
        }
        if has_relayed {
            mem2reg::promote(b);
        }
    });
}

/// The variables in which jumps to one target wait at the merge of a construct.
struct Relay {
    target: BlockId,
    is_leaving: Value,
    arguments: Operands,
}

/// Makes the jump along `edge` stop first at the `merge` of the construct that `owner` has.
fn leave(b: &mut Builder, edge: Edge, owner: BlockId, merge: BlockId, relays: &mut Vec<Relay>) {
    let values = Operands::from_slice(&b.function[edge.arguments]);
    let position = relays.iter().position(|relay| relay.target == edge.target).unwrap_or_else(|| {
        let (block, no) = (mem::replace(&mut b.block, owner), b.cx.constants.bool(false));
        let is_leaving = b.variable(Symbol::EMPTY, Type::BOOL, Some(no));
        let arguments = values.iter().map(|&value| b.variable(Symbol::EMPTY, b.ty(value), None)).collect();
        b.block = block;
        relays.push(Relay { target: edge.target, is_leaving, arguments });
        relays.len() - 1
    });
    let (relay, yes) = (&relays[position], b.cx.constants.bool(true));
    b.store(relay.is_leaving, yes.into());
    relay.arguments.iter().zip(values).for_each(|(&variable, value)| b.store(variable, value));
    let edge = b.undefined_edge(merge);
    b.terminate(Terminator::Jump { edge });
}

/// Makes the block start by taking up the jumps that wait there.
fn resume(b: &mut Builder, relays: &[Relay]) {
    let (block, rest) = (b.block, b.add_block());
    b.absorb(rest, block);
    for relay in relays {
        let is_leaving = b.load(relay.is_leaving);
        let [then, otherwise, merge] = b.branch(is_leaving);
        b.block = then;
        let arguments: Operands = relay.arguments.iter().map(|&variable| b.load(variable)).collect();
        b.jump(relay.target, &arguments);
        b.block = otherwise;
        b.jump(merge, &[]);
        b.block = merge;
    }
    b.absorb(b.block, rest);
}

/// Calls a new function that ends the invocation by `op`.
fn exit_by_call(b: &mut Builder, op: Op, operands: Values) {
    let arguments = Operands::from_slice(&b.function[operands]);
    let types: Vec<Type> = arguments.iter().map(|&argument| b.ty(argument)).collect();
    let name = b.cx.symbols.intern(op.name());
    let function = b.module.add_function(b.cx, name, Type::VOID, b.span);
    b.module.edit(b.cx, function, |b| {
        let parameters: Operands = types.iter().map(|&ty| b.add_parameter(b.block, ty).into()).collect();
        let operands = b.list(&parameters);
        b.terminate(Terminator::Exit { op, operands });
    });
    b.call(function, &arguments);
}

/// Ends a block that control never leaves as if it went on to the end of its construct.
fn go_on(b: &mut Builder, nesting: &Nesting) {
    let terminator = match b.function[nesting.owner().expect("a continuing region")].terminator {
        Terminator::Loop { body, .. } if nesting.is_continuing() => {
            Terminator::BackEdge { repeat: b.undefined_edge(body.target) }
        }
        ref construct => Terminator::Jump { edge: b.undefined_edge(construct.merge().expect("a construct")) },
    };
    b.terminate(terminator);
}
