//! Gives a buffer of its own to the counter of each structured buffer that needs one.
//!
//! ```text
//! RWStructuredBuffer<T> queue;   =>   RWStructuredBuffer<T> queue;  buffer { int counter; } counter.var.queue;
//! CounterAdd(&queue, 1)               CounterAdd(&queue, 1, &queue, &counter.var.queue)
//! ```
//!
//! An op on a buffer that is not named outright lists every buffer that it might be, for `trace-counters` to pick
//! from. glslang calls the counter `queue@count`.

use nanoshade_ir::spv::{Decoration, StorageClass};
use nanoshade_ir::typed::{Builder, ExprId, ExprKind, Module, Node, VariableId};
use nanoshade_ir::{Context, Forms, Member, Op, Packing, Pass, Run, Struct, Symbol, Type, Variable};
use rustc_hash::FxHashSet;

/// The pass.
pub const PASS: Pass =
    super::pass("counter-buffers", "Gives each counted buffer another for its counter.", Run::Typed(run))
        .needs_absent(Forms::AppendConsume)
        .introduces(Forms::UnboundResource)
        .changes_meaning();

struct Counters<'a> {
    b: Builder<'a>,
    block: Option<Type>,
    /// Each buffer that has a counter, with that.
    pairs: Vec<[VariableId; 2]>,
}

fn run(cx: &mut Context, module: &mut Module) {
    let buffers: Vec<_> = module
        .globals
        .iter()
        .copied()
        .filter(|&id| module[id].class == StorageClass::StorageBuffer)
        .collect();
    if buffers.is_empty() {
        return;
    }
    let mut counters = Counters { b: Builder::new(cx, module), block: None, pairs: Vec::new() };
    for &buffer in &buffers {
        let (variable, types) = (&counters.b.module[buffer], &counters.b.cx.types);
        if types
            .as_struct(types.innermost(variable.ty))
            .is_some_and(|id| types[id].decorations.has(Decoration::Counted))
        {
            counters.counter(buffer, true);
        }
    }
    let is_count =
        |module: &Module, id: ExprId| matches!(module[id].kind, ExprKind::Op { op: Op::CounterAdd, .. });
    if counters.b.module.expr_ids().any(|id| is_count(counters.b.module, id)) {
        let module = &*counters.b.module;
        let exprs = module
            .roots()
            .flat_map(|root| module.walk(root))
            .filter_map(|node| if let Node::Expr(id) = node { Some(id) } else { None });
        let exprs: Vec<_> = exprs.collect();
        let (counts, escaped): (Vec<_>, _) =
            (exprs.iter().copied().filter(|&id| is_count(module, id)).collect(), escaped(module, &exprs));
        counts.into_iter().for_each(|count| counters.list_candidates(count, &escaped));
    }
}

/// The global whose address, or that of an element of which, `expr` is.
fn named_buffer(module: &Module, expr: ExprId) -> Option<VariableId> {
    let ExprKind::Address { place } = module[expr].kind else { return None };
    module.root_variable(place)
}

/// The globals whose addresses are used for more than to count or measure them.
fn escaped(module: &Module, exprs: &[ExprId]) -> Vec<VariableId> {
    let first_operand = |&id: &ExprId| match module[id].kind {
        ExprKind::Op { op: Op::CounterAdd | Op::ArrayLength, operands } => Some(module[operands][0]),
        _ => None,
    };
    let direct: FxHashSet<_> = exprs.iter().filter_map(first_operand).collect();
    let named: FxHashSet<_> =
        exprs.iter().filter(|id| !direct.contains(id)).filter_map(|&id| named_buffer(module, id)).collect();
    module.globals.iter().copied().filter(|id| named.contains(id)).collect()
}

impl Counters<'_> {
    fn list_candidates(&mut self, count: ExprId, escaped: &[VariableId]) {
        let ExprKind::Op { op, operands } = self.b.module[count].kind else { return };
        let mut operands = self.b.module[operands].to_vec();
        let (types, module) = (&self.b.cx.types, &*self.b.module);
        let block = types.as_pointer(module[operands[0]].ty).map(|(_, block)| block);
        let candidates: Vec<_> = match named_buffer(module, operands[0]) {
            Some(buffer) => vec![buffer],
            None => {
                escaped.iter().copied().filter(|&id| Some(types.innermost(module[id].ty)) == block).collect()
            }
        };
        self.b.span = module[count].span;
        for buffer in candidates {
            for variable in [buffer, self.counter(buffer, !self.b.cx.options.follows_dxc())] {
                let place = self.b.whole(variable);
                operands.push(self.b.address(place));
            }
        }
        self.b.module[count].kind = ExprKind::Op { op, operands: self.b.module.expr_lists.add(operands) };
    }

    /// The counter of `buffer`. A new one goes right after the buffer if it `is_adjacent`, and else after all.
    fn counter(&mut self, buffer: VariableId, is_adjacent: bool) -> VariableId {
        if let Some(&[_, counter]) = self.pairs.iter().find(|pair| pair[0] == buffer) {
            return counter;
        }
        let (cx, owner) = (&mut *self.b.cx, &self.b.module[buffer]);
        let (name, is_dxc) = (&cx.symbols[owner.name], cx.options.follows_dxc());
        let name = if is_dxc { format!("counter.var.{name}") } else { format!("{name}@count") };
        let name = cx.symbols.intern(&name);
        let block = *self.block.get_or_insert_with(|| block(cx, name));
        let mut counter = Variable::new(
            name,
            cx.types.with_innermost(owner.ty, block),
            StorageClass::StorageBuffer,
            owner.span,
        );
        let (given, decorations) = (&owner.decorations, &mut counter.decorations);
        let space = given.number(Decoration::Space).filter(|_| !(is_dxc && given.has(Decoration::Binding)));
        let set = given.number(Decoration::DescriptorSet).or(space);
        for (kind, number) in [
            (Decoration::DescriptorSet, set),
            (Decoration::Binding, given.number(Decoration::CounterBinding)),
            (Decoration::Heap, given.has(Decoration::Heap).then_some(2)),
        ] {
            if let Some(number) = number {
                decorations.set_number(kind, number);
            }
        }

        let (counter, globals) = (self.b.variable(counter), &mut self.b.module.globals);
        let after = globals.iter().position(|&id| id == buffer).filter(|_| is_adjacent);
        globals.insert(after.map_or(globals.len(), |position| position + 1), counter);
        self.pairs.push([buffer, counter]);
        counter
    }
}

/// The block of all counters, which glslang calls after the `first`.
fn block(cx: &mut Context, first: Symbol) -> Type {
    let (name, member, ty) = match cx.options.follows_dxc() {
        true => (cx.symbols.intern("type.ACSBuffer.counter"), "counter", Type::I32),
        false => (first, "@count", Type::U32),
    };
    let members = vec![Member::new(cx.symbols.intern(member), ty)];
    let mut block = Struct { name, members, packing: Some(Packing::Std430), ..Struct::default() };
    block.decorations.add(Decoration::Block);
    cx.types.add_struct(block)
}
