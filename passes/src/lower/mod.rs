//! Lowers the typed tree to SSA.
//!
//! A local that is only read becomes its first value. Any other becomes a `Variable` that is loaded and stored, for
//! `mem2reg` to clean up. Only the functions that an entry point reaches are lowered, and code after a jump is dropped.
//!
//! ```text
//! y = x > 0.0 ? f(x) : 1.0;      %1 FOrdGreaterThan %x 0.0
//!                                if %1 ^2 ^3 ^4
//!                                ^2  jump (^4 (FunctionCall &f %x))
//!                                ^3  jump (^4 1.0)
//!                                ^4 (%2)  Store %y %2
//! ```

mod expressions;
mod matrix_lengths;
mod places;
mod read_only;
mod scopes;
mod statements;

use std::mem;

use cranelift_entity::{EntitySet, ListPool};
use la_arena::ArenaMap;
use nanoshade_ir::spv::{Decoration, SelectionControl};
use nanoshade_ir::ssa::{self, BlockId, Builder, FunctionId, GlobalId, InstId, Terminator, Value};
use nanoshade_ir::typed::{self, ExprId, Mode, Parameter, VariableId};
use nanoshade_ir::{Const, Context, EntryPoint, Flags, Forms, Pass, Run, Span, Type, Variable};
use rustc_hash::FxHashMap;

/// The pass.
pub const PASS: Pass = Pass::new("lower", "Turns the typed tree into structured SSA.", Run::Lower(run))
    .needs_absent(Forms::Error)
    .needs_absent(Forms::CompoundAssign)
    .needs_absent(Forms::AggregateCompare)
    .needs_absent(Forms::SwizzledPlace)
    .needs_absent(Forms::TexelPlace)
    .needs_absent(Forms::CopyOutArgument)
    .needs_absent(Forms::ImplicitThis)
    .needs_absent(Forms::GlobalInitializer)
    .needs_absent(Forms::EntryParameter)
    .introduces(Forms::Call)
    .introduces(Forms::AddressArgument)
    .introduces(Forms::LocalVariable)
    .introduces(Forms::LocalAggregate)
    .introduces(Forms::PrivateGlobal)
    .introduces(Forms::MatrixOp)
    .introduces(Forms::IrregularProduct)
    .introduces(Forms::DegenerateShape)
    .introduces(Forms::LooseHandle)
    .introduces(Forms::TexelOfValue)
    .introduces(Forms::UntracedCounter)
    .introduces(Forms::VertexAttribute)
    .introduces(Forms::InterpolatedValue)
    .introduces(Forms::FarJump)
    .introduces(Forms::WideSelect)
    .introduces(Forms::NonUniformMark)
    .introduces(Forms::CombinedImage)
    .introduces(Forms::VariableOffset);

fn run(cx: &mut Context, mut typed: typed::Module) -> ssa::Module {
    let mut module = ssa::Module { metadata: mem::take(&mut typed.metadata), ..ssa::Module::default() };
    let mut shared = Shared {
        addresses: ArenaMap::with_capacity(typed.variables.len()),
        needing_memory: read_only::needing_memory(cx, &typed),
        held: ArenaMap::with_capacity(typed.variables.len()),
        temps: vec![Value::literal(0); typed.temp_count as usize],
        ..Shared::default()
    };
    module.globals.reserve(typed.globals.len());
    module.interface.reserve(typed.globals.len());
    for &id in &typed.globals {
        let global = &mut typed.variables[id];
        let variable = Variable { decorations: mem::take(&mut global.decorations), ..*global };
        shared.addresses.insert(id, module.add_global(cx, variable).into());
    }
    for EntryPoint { name, stage, function, modes } in mem::take(&mut typed.entry_points) {
        let function = shared.function(cx, &mut module, &typed, function, typed[function].span);
        module.entry_points.push(EntryPoint { name, stage, function, modes });
    }
    for (id, function) in typed.functions.iter() {
        if function.decorations.has(Decoration::LinkageAttributes) {
            shared.function(cx, &mut module, &typed, id, function.span);
        }
    }
    while let Some((source, id)) = shared.waiting.pop() {
        module.edit(cx, id, |b| Lowerer::new(b, &typed, &mut shared).function(id, &typed[source]));
    }
    // A `break` or a `continue` is never far.
    module.forms.set(Forms::FarJump, shared.exits_while_continuing);
    module
}

/// What the functions of a module have in common.
#[derive(Default)]
struct Shared {
    addresses: ArenaMap<VariableId, Value>,
    needing_memory: ArenaMap<VariableId, ()>,
    /// The other locals so far, with their values once those are known.
    held: ArenaMap<VariableId, Option<Value>>,
    temps: Vec<Value>,
    functions: ArenaMap<typed::FunctionId, FunctionId>,
    /// The functions that have been mentioned, and have yet to be lowered.
    waiting: Vec<(typed::FunctionId, FunctionId)>,
    /// The globals that hold constants which are indexed at run time.
    tables: FxHashMap<Const, GlobalId>,
    /// The expressions whose first operand is being lowered.
    chain: Vec<ExprId>,
    exits_while_continuing: bool,
}

impl Shared {
    /// What `source` becomes, which is used at `span`.
    fn function(
        &mut self,
        cx: &mut Context,
        module: &mut ssa::Module,
        typed: &typed::Module,
        source: typed::FunctionId,
        span: Span,
    ) -> FunctionId {
        let function = &typed[source];
        if function.body.is_none() {
            let message = format!("the function '{}' is used but never defined", &cx.symbols[function.name]);
            cx.error(span, message).label(function.span, "declared here");
        }
        *self.functions.entry(source).or_insert_with(|| {
            let id = module.add_function(cx, function.name, function.result, function.span);
            (module[id].decorations, module[id].control) =
                (function.decorations.clone(), function.control.clone());
            self.waiting.push((source, id));
            id
        })
    }
}

/// Lowers one function.
struct Lowerer<'a, 'b> {
    b: &'a mut Builder<'b>,
    typed: &'a typed::Module,
    shared: &'a mut Shared,
    /// Whether control can get here. If not, whatever is built goes to a block that nothing owns.
    is_live: bool,
    /// The blocks that control can get to.
    reached: EntitySet<BlockId>,
    break_target: Option<BlockId>,
    continue_target: Option<BlockId>,
    is_continuing: bool,
    /// The innermost lexical scope, if those are being recorded.
    scope: Option<u32>,
}

impl<'a, 'b> Lowerer<'a, 'b> {
    fn new(b: &'a mut Builder<'b>, typed: &'a typed::Module, shared: &'a mut Shared) -> Self {
        let (reached, break_target, continue_target, is_continuing, scope) = Default::default();
        Lowerer {
            b,
            typed,
            shared,
            is_live: true,
            reached,
            break_target,
            continue_target,
            is_continuing,
            scope,
        }
    }

    fn function(&mut self, id: FunctionId, function: &typed::Function) {
        self.open_function(id);
        let expected = (2 * self.typed.exprs.len() / self.typed.functions.len()).min(256);
        self.b.function.insts.reserve(expected);
        self.b.function.lists = ListPool::with_capacity(4 * expected);
        self.b.function.blocks[self.b.block].insts.reserve(expected);
        for &Parameter { mode, variable: id } in &function.parameters {
            let variable = &self.typed[id];
            let ty = if mode == Mode::In {
                variable.ty
            } else {
                self.b.cx.types.pointer(variable.class, variable.ty)
            };
            self.b.span = self.scoped(variable.span);
            let parameter = self.b.add_parameter(self.b.block, ty);
            self.describe(parameter, variable);
            if mode == Mode::In {
                self.initialize(id, |_| parameter.into());
            } else {
                self.shared.addresses.insert(id, parameter.into());
            }
        }
        function.body.iter().for_each(|&body| self.contents(body));
        let value = (function.result != Type::VOID).then(|| self.b.undefined(function.result));
        self.end(Terminator::Return { value });
    }

    /// The address of a local, whose `Variable` goes here unless it was declared ahead.
    fn declare(&mut self, id: VariableId) -> Value {
        if let Some(&address) = self.shared.addresses.get(id) {
            return address;
        }
        let variable = &self.typed[id];
        let address = self.b.variable(variable.name, variable.ty, variable.initializer);
        address.as_inst().iter().for_each(|&inst| self.describe(inst, variable));
        self.shared.addresses.insert(id, address);
        address
    }

    fn describe(&mut self, id: InstId, variable: &Variable) {
        let span = self.scoped(variable.span);
        let inst = &mut self.b.function[id];
        (inst.name, inst.span) = (variable.name, span);
        inst.flags.set(Flags::RelaxedPrecision, variable.decorations.has(Decoration::RelaxedPrecision));
    }

    /// Ends the block, if control can get here.
    fn end(&mut self, terminator: Terminator) {
        if mem::take(&mut self.is_live) {
            terminator.successors().for_each(|block| _ = self.reached.insert(block));
            self.b.terminate(terminator);
        }
    }

    fn jump(&mut self, target: BlockId, arguments: &[Value]) {
        let edge = self.b.edge(target, arguments);
        self.end(Terminator::Jump { edge });
    }

    /// Goes on in `block`, all of whose predecessors have been lowered.
    fn enter(&mut self, block: BlockId) {
        self.is_live = self.reached.contains(block);
        self.b.block = if self.is_live { block } else { self.b.add_block() };
    }

    /// Ends the block with an `If`, and returns its `then`, `otherwise` and `merge` blocks.
    fn branch(&mut self, condition: Value, hint: Option<SelectionControl>) -> [BlockId; 3] {
        let [then, otherwise, merge] = [(); 3].map(|()| self.b.add_block());
        self.end(Terminator::If { condition, then, otherwise, merge, hint });
        [then, otherwise, merge]
    }
}
