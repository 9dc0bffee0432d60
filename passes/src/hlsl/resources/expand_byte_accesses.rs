//! Moves values to and from a byte-address buffer, which is an array of `uint`, one scalar at a time.
//!
//! ```text
//! LoadBytes :float2 (&buffer, at)   =>   float2(asfloat(buffer[at >> 2]), asfloat(buffer[at + 4 >> 2]))
//! StoreBytes(&buffer, at, x)        =>   buffer[at >> 2] = asuint(x)
//! ```
//!
//! A scalar of 16 bits is stored by two atomics, since another invocation may own the rest of its word.

use nanoshade_ir::spv::Scope;
use nanoshade_ir::typed::{Builder, Expr, ExprId, ExprKind, Module, PlaceId, PlaceKind, Steps};
use nanoshade_ir::{Context, Forms, Op, Pass, Run, Scalar, Type, layout};

/// The pass.
pub const PASS: Pass = super::pass(
    "expand-byte-accesses",
    "Reads and writes byte-address buffers word by word.",
    Run::Typed(run),
)
.removes(Forms::ByteAccess);

const PAIR: Type = Type::vector(Scalar::U32, 2);

/// One access. `words` and `start` may be mentioned any number of times.
struct Access<'a, 'b> {
    b: &'a mut Builder<'b>,
    words: PlaceId,
    start: ExprId,
    steps: Steps,
}

fn run(cx: &mut Context, module: &mut Module) {
    Builder::new(cx, module).rewrite_exprs(expand);
}

fn expand(b: &mut Builder, expr: Expr) -> Option<ExprId> {
    let ExprKind::Op { op: Op::LoadBytes | Op::StoreBytes, operands } = expr.kind else { return None };
    let &[buffer, start, ref stored @ ..] = &b.module[operands] else { return None };
    let (stored, mut steps, mut leaves) = (stored.first().copied(), Steps::new(), Vec::new());
    let scalars = layout::in_byte_buffer(b.cx, stored.map_or(expr.ty, |value| b.ty(value)))?;
    let block = b.pointee(buffer);
    let block = b.stabilize(block, &mut steps);
    let (words, start) = (b.part_place(block, 0), b.share(start, &mut steps));
    let mut access = Access { b, words, start, steps };
    let Some(value) = stored else {
        leaves.extend(scalars.into_iter().map(|(scalar, offset)| access.load(scalar, offset)));
        let value = access.b.assemble(expr.ty, &mut leaves.into_iter());
        return Some(access.b.sequence(access.steps, value));
    };
    access.b.flatten(value, &mut access.steps, &mut leaves);
    for ((scalar, offset), leaf) in scalars.into_iter().zip(leaves) {
        access.store(scalar, offset, leaf);
    }
    Some(access.b.effects(access.steps))
}

impl Access<'_, '_> {
    fn address(&mut self, offset: u32) -> ExprId {
        if offset == 0 { self.start } else { self.b.with_integer(Op::IAdd, self.start, offset.into()) }
    }

    /// The word that holds the byte at `offset`.
    fn word(&mut self, offset: u32) -> PlaceId {
        let address = self.address(offset);
        let index = self.b.with_integer(Op::ShiftRightLogical, address, 2);
        self.b.place(PlaceKind::Index { base: self.words, index })
    }

    fn load_word(&mut self, offset: u32) -> ExprId {
        let word = self.word(offset);
        self.b.load(word)
    }

    fn store_word(&mut self, offset: u32, value: ExprId) {
        let word = self.word(offset);
        self.steps.push(self.b.assign(word, value));
    }

    /// How many bits into its word the 16-bit scalar at `offset` lies.
    fn half_shift(&mut self, offset: u32) -> ExprId {
        let address = self.address(offset);
        let half = self.b.with_integer(Op::BitwiseAnd, address, 2);
        let bits = self.b.with_integer(Op::IMul, half, 8);
        self.b.share(bits, &mut self.steps)
    }

    /// The same bits as a `ty`. A `bool` has none, and is converted.
    fn reinterpret(&mut self, value: ExprId, ty: Type) -> ExprId {
        match self.b.ty(value) {
            from if from == ty || from == Type::BOOL || ty == Type::BOOL => self.b.convert(value, ty),
            _ => self.b.op(Op::Bitcast, ty, &[value]),
        }
    }

    fn load(&mut self, scalar: Scalar, offset: u32) -> ExprId {
        let word = self.load_word(offset);
        let bits = match scalar.bits() {
            16 => {
                let shift = self.half_shift(offset);
                let low = self.b.op(Op::ShiftRightLogical, Type::U32, &[word, shift]);
                self.b.convert_scalars(low, Scalar::U16)
            }
            64 => {
                let high = self.load_word(offset + 4);
                self.b.construct(PAIR, &[word, high])
            }
            _ => word,
        };
        self.reinterpret(bits, Type::of(scalar))
    }

    fn store(&mut self, scalar: Scalar, offset: u32, value: ExprId) {
        match scalar.bits() {
            16 => self.store_half(offset, value),
            64 => {
                let pair = self.reinterpret(value, PAIR);
                let pair = self.b.share(pair, &mut self.steps);
                for index in 0..2 {
                    let word = self.b.part(pair, index);
                    self.store_word(offset + 4 * index, word);
                }
            }
            _ => {
                let word = self.reinterpret(value, Type::U32);
                self.store_word(offset, word);
            }
        }
    }

    fn store_half(&mut self, offset: u32, value: ExprId) {
        let (shift, value) = (self.half_shift(offset), self.reinterpret(value, Type::of(Scalar::U16)));
        let [mask, value] = [self.b.number(Type::U32, 0xffff.into()), self.b.convert(value, Type::U32)]
            .map(|low| self.b.op(Op::ShiftLeftLogical, Type::U32, &[low, shift]));
        for (op, operand) in [(Op::AtomicAnd, self.b.op(Op::Not, Type::U32, &[mask])), (Op::AtomicOr, value)]
        {
            let word = self.word(offset);
            let [scope, semantics] =
                [Scope::Device.0, 0].map(|number| self.b.number(Type::U32, number.into()));
            let operands = [self.b.address(word), scope, semantics, operand];
            self.steps.push(self.b.op(op, Type::U32, &operands));
        }
    }
}
