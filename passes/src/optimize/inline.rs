//! Replaces calls with the code of their callees.
//!
//! It works from the entry points down, so each instruction of the result is copied once. A callee goes into a
//! `Scope` that its returns leave, and the scope dissolves if they all come at its end.
//!
//! ```text
//! %y FunctionCall &twice %x       %y FMul %x 2.0
//! ```
//!
//! A call stays if its callee is `DontInline`, if the code has grown too long or too deep, or if `-Os`
//! is better served by sharing a GLSL function; but not if SPIR-V could not pass its arguments.

use cranelift_entity::EntitySet;
use nanoshade_ir::options::{DebugInfo, Optimization};
use nanoshade_ir::source::{Frame, SourceMap};
use nanoshade_ir::spv::FunctionControl;
use nanoshade_ir::ssa::{
    BlockId, Builder, Edge, Edit, Event, Function, FunctionId, Inst, InstId, Module, Terminator, Value,
    Values, Walk,
};
use nanoshade_ir::{Contents, Context, Forms, Op, Pass, Run, Span, Type, limits};
use rustc_hash::FxHashMap;

use super::copier::Copier;

/// The pass.
pub const PASS: Pass = Pass::new("inline", "Replaces calls with the code of their callees.", Run::Ssa(run))
    .triggered_by(Forms::Call)
    .introduces(Forms::FarJump)
    .introduces(Forms::LooseHandle)
    .only_if(super::is_optimizing);

/// Under `-Os`, how many instructions a function may have, before any is optimised away, to be copied freely.
const SHORT: usize = 24;

/// How deep in constructs a call is still inlined. SPIR-V lets them nest 1023 deep.
const MAX_DEPTH: u32 = 512;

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
    if cx.options.optimization == Optimization::Size && policy == Policy::All && !cx.options.is_hlsl() {
        inliner.shared = shared_functions(module);
    }
    let mut roots = module.roots().collect::<smallvec::SmallVec<[_; 2]>>().into_iter();
    let mut has_calls = false;
    while let Some(id) = inliner.functions.pop().or_else(|| roots.next()) {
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
    /// The functions that are left as such where they can be.
    shared: EntitySet<FunctionId>,
    copier: Copier,
    /// How many constructs enclose the block being worked on.
    depth: u32,
    has_failed: bool,
}

impl Inliner {
    fn function(&mut self, b: &mut Builder) {
        let growth = self.copier.growth;
        // The walk goes on into each scope that is made, and so finds the callee's own calls.
        let mut walk = Walk::new(b.function.entry);
        while let Some(event) = walk.next(&b.function) {
            let Event::Block(block) = event else {
                self.depth += u32::from(matches!(event, Event::Enter(_)));
                self.depth -= u32::from(matches!(event, Event::Leave(_)));
                continue;
            };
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
        if self.copier.growth > growth {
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
        } else if self.copier.growth < limits::INLINED
            && self.depth < MAX_DEPTH
            && !b.module[callee].control.has(FunctionControl::DontInline)
            && !self.shared.contains(callee)
        {
            return true;
        } else if is_legal(b, call, callee) {
            return false;
        }
        self.has_failed = self.copier.growth >= limits::INLINED_OF_NECESSITY;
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
        for (position, &argument) in operands[1..].iter().enumerate() {
            let source = &b.module[callee];
            b.name_after(argument, source[source.parameters()[position]].name);
        }
        let [body, merge] = b.scope();
        let (source, mut site) = (&b.module[callee], CallSite { call: b.span, moved: FxHashMap::default() });
        b.function.insts.reserve(source.insts.len());
        self.copier.bind(source.parameters(), &operands[1..]);
        self.copier.region((source, source.entry), (&mut b.function, body), |function, block| {
            if b.cx.options.debug_info == DebugInfo::Full {
                site.relocate(&mut b.cx.sources, function, block);
            }
            if let Terminator::Return { value } = function[block].terminator {
                let arguments = Values::from_slice(value.as_slice(), &mut function.lists);
                function[block].terminator = Terminator::Jump { edge: Edge { target: merge, arguments } };
            }
        });
        (b.block, b.flags) = (merge, flags);
        if ty == Type::VOID { Edit::Delete } else { Edit::Replace(b.add_parameter(merge, ty).into()) }
    }
}

/// Tells a debugger that copies stand in for a call.
struct CallSite {
    call: Span,
    /// What the locations in the callee have become.
    moved: FxHashMap<Span, Span>,
}

impl CallSite {
    fn relocate(&mut self, sources: &mut SourceMap, function: &mut Function, block: BlockId) {
        let block = &mut function.blocks[block];
        block.span = self.inlined(sources, block.span);
        for &id in block.parameters.iter().chain(&block.insts) {
            function.insts[id].span = self.inlined(sources, function.insts[id].span);
        }
    }

    /// `span`, with this call around any that it was inlined at before.
    fn inlined(&mut self, sources: &mut SourceMap, span: Span) -> Span {
        let chain: Vec<Span> = [span].into_iter().chain(sources.calls_around(span)).collect();
        chain.into_iter().rfold(self.call, |call, span| {
            *self.moved.entry(span).or_insert_with(|| match sources.frame(span) {
                Some(frame) => sources.add_scoped(span, Frame { inlined_at: Some(call), ..frame }),
                None => call,
            })
        })
    }
}

/// The functions that are called from several places, and are longer than a call.
fn shared_functions(module: &Module) -> EntitySet<FunctionId> {
    let (mut called, mut repeated) = (EntitySet::new(), EntitySet::new());
    let callees = module.reachable_functions().into_iter().flat_map(|id| module[id].callees());
    repeated.extend(callees.filter(|&callee| !called.insert(callee)));
    let is_long = |&id: &FunctionId| module[id].insts.len() > SHORT || module[id].callees().next().is_some();
    let mut shared = EntitySet::new();
    shared.extend(repeated.iter().filter(is_long));
    shared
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
