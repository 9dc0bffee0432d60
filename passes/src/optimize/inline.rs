//! Replaces calls with the code of their callees.
//!
//! It works from the entry points down, so each instruction of the result is copied once. A callee goes into a
//! `Scope` that its returns leave, and the scope dissolves if they all come at its end.
//!
//! ```text
//! %y FunctionCall &twice %x       %y FMul %x 2.0
//! ```
//!
//! A call stays if its callee is `DontInline` or the module has grown past [`limits::INLINED`], unless SPIR-V
//! could not pass its arguments.

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{EntitySet, SecondaryMap};
use nanoshade_ir::spv::FunctionControl;
use nanoshade_ir::ssa::{
    Block, BlockId, Builder, Edge, Edit, FunctionId, Inst, InstId, Module, Terminator, Value, Values, Walk,
};
use nanoshade_ir::{Contents, Context, Forms, Op, Pass, Run, Type, limits};

/// The pass.
pub const PASS: Pass = Pass::new("inline", "Replaces calls with the code of their callees.", Run::Ssa(run))
    .triggered_by(Forms::Call)
    .introduces(Forms::FarJump)
    .introduces(Forms::LooseHandle)
    .only_if(super::is_optimizing);

fn run(cx: &mut Context, module: &mut Module) {
    inline_calls(cx, module, Policy::All);
}

/// Which calls to inline.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Policy {
    #[default]
    All,
    /// Those of the form `AddressArgument`.
    AddressArguments,
}

pub(crate) fn inline_calls(cx: &mut Context, module: &mut Module, policy: Policy) {
    let (mut inliner, mut done) = (Inliner { policy, ..Inliner::default() }, EntitySet::new());
    let mut entries = 0..module.entry_points.len();
    let mut has_calls = false;
    while let Some(id) =
        inliner.functions.pop().or_else(|| Some(module.entry_points[entries.next()?].function))
    {
        if done.insert(id) {
            module.edit(cx, id, |b| inliner.function(b));
        }
        has_calls |= !inliner.functions.is_empty();
    }
    if !has_calls {
        module.forget_forms(Forms::Call | Forms::AddressArgument);
    }
}

#[derive(Default)]
struct Inliner {
    policy: Policy,
    /// The callees of the calls that stay, which have yet to be worked on.
    functions: Vec<FunctionId>,
    /// How many instructions and blocks have been copied.
    growth: usize,
    has_failed: bool,
    /// What the values and the blocks of the callee have become.
    values: SecondaryMap<InstId, PackedOption<Value>>,
    blocks: SecondaryMap<BlockId, PackedOption<BlockId>>,
}

impl Inliner {
    fn function(&mut self, b: &mut Builder) {
        let growth = self.growth;
        // The walk goes on into each scope that is made, and so finds the callee's own calls.
        let mut walk = Walk::new(b.function.entry);
        while let Some(block) = walk.next_block(&b.function) {
            b.rewrite_block(block, |b, id| {
                b.follow_class_of_base(id);
                match b.function.operands(id).first().and_then(|operand| operand.as_function()) {
                    Some(callee) if self.should_inline(b, id, callee) => self.inline(b, id, callee),
                    _ => {
                        self.functions
                            .extend(b.function.operands(id).iter().filter_map(|each| each.as_function()));
                        Edit::Keep
                    }
                }
            });
        }
        if self.growth > growth {
            b.dissolve_scopes();
        }
    }

    fn should_inline(&mut self, b: &mut Builder, call: InstId, callee: FunctionId) -> bool {
        // The function being edited has no blocks in the module.
        if b.function[call].op != Op::FunctionCall || b.module[callee].blocks.is_empty() || self.has_failed {
            return false;
        } else if self.policy == Policy::AddressArguments {
            if !b.module.inst_forms(b.cx, &b.function, &b.function[call]).contains(Forms::AddressArgument) {
                return false;
            }
        } else if self.growth < limits::INLINED && !b.module[callee].control.has(FunctionControl::DontInline)
        {
            return true;
        } else if is_legal(b, call, callee) {
            return false;
        }
        self.has_failed = self.growth >= limits::INLINED_OF_NECESSITY;
        if self.has_failed {
            let limit = limits::INLINED_OF_NECESSITY;
            b.cx.error(
                b.span,
                format!("this call must be inlined, but that exceeds the limit of {limit} instructions"),
            );
        }
        !self.has_failed
    }

    fn inline(&mut self, b: &mut Builder, call: InstId, callee: FunctionId) -> Edit {
        let (Inst { ty, flags, .. }, operands) = (b.function[call], b.operands(call));
        let [body, merge] = b.scope();
        self.copy(b, callee, &operands[1..], body, merge);
        (b.block, b.flags) = (merge, flags);
        if ty == Type::VOID { Edit::Delete } else { Edit::Replace(b.add_parameter(merge, ty).into()) }
    }

    /// Copies `callee` so that it starts at `body`, and returns by jumping to `merge`.
    fn copy(
        &mut self,
        b: &mut Builder,
        callee: FunctionId,
        arguments: &[Value],
        body: BlockId,
        merge: BlockId,
    ) {
        let (source, target) = (&b.module.functions[callee], &mut b.function);
        target.insts.reserve(source.insts.len());
        source
            .parameters()
            .iter()
            .zip(arguments)
            .for_each(|(&id, &argument)| self.values[id] = argument.into());
        self.blocks[source.entry] = body.into();
        source
            .walk()
            .skip(1)
            .for_each(|block| self.blocks[block] = target.blocks.push(Block::default()).into());

        for block in source.walk() {
            let original = &source[block];
            let parameters = if block == source.entry { &[][..] } else { &original.parameters };
            let mut copy_inst = |&id: &InstId| {
                let operands = Values::from_iter(
                    source.operands(id).iter().map(|&each| self.value(each)),
                    &mut target.lists,
                );
                let copy = target.insts.push(Inst { operands, ..source[id] });
                self.values[id] = Value::from(copy).into();
                copy
            };
            let parameters = parameters.iter().map(&mut copy_inst).collect();
            let insts = original.insts.iter().map(&mut copy_inst).collect();

            let mut terminator = original.terminator.clone();
            terminator.change_blocks(|block| *block = self.blocks[*block].unwrap());
            terminator.change_lists(|list| *list = Values::from_slice(&source[*list], &mut target.lists));
            terminator.change_uses(&mut target.lists, |value| *value = self.value(*value));
            if let Terminator::Return { value } = terminator {
                let arguments = Values::from_slice(value.as_slice(), &mut target.lists);
                terminator = Terminator::Jump { edge: Edge { target: merge, arguments } };
            }
            target[self.blocks[block].unwrap()] =
                Block { parameters, insts, terminator, span: original.span };
            self.growth += 1 + original.insts.len();
        }
    }

    fn value(&self, original: Value) -> Value {
        original.as_inst().map_or(original, |id| self.values[id].unwrap())
    }
}

/// Whether a call can stand in a module: it passes no resource, and no address but that of a whole local.
fn is_legal(b: &Builder, call: InstId, callee: FunctionId) -> bool {
    let callee = &b.module[callee];
    let has_handle = |ty| b.cx.types.contents(ty).contains(Contents::HANDLE);
    let can_pass = |(&parameter, &argument): (&InstId, &Value)| match b.function.definition(argument) {
        Some((Op::Variable | Op::Parameter, _))
            if let Some((_, held)) = b.cx.types.as_pointer(b.ty(argument)) =>
        {
            callee[parameter].ty == b.ty(argument) && !has_handle(held)
        }
        _ => !has_handle(b.ty(argument)),
    };
    !has_handle(callee.result)
        && callee.parameters().iter().zip(&b.function.operands(call)[1..]).all(can_pass)
}
