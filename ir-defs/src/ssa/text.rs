//! The text of SSA.
//!
//! ```text
//! function :f32 &magnitude
//!   ^1 (%x :f32)
//!     %1 :bool FOrdLessThan %x 0.0
//!     if %1 ^2 ^3 ^4
//!     ^2
//!       %2 :f32 FNegate %x
//!       jump (^4 %2)
//!     ^3
//!       jump (^4 %x)
//!   ^4 (%result :f32)
//!     return %result
//! ```
//!
//! `$name` is a global, `&name` a function, `^name` a block and `%name` a value; the last two are local to their
//! function. A function's first block is its entry. Where the others stand is only for the reader's eye.

use cranelift_entity::{EntityRef, EntitySet};

use super::{
    Block, BlockId, Case, Edge, Function, FunctionId, Global, GlobalId, Inst, InstId, Module, Scope,
    Terminator, Value, ValueKind, Values, Walk,
};
use crate::source::Frame;
use crate::spv::StorageClass;
use crate::text::{Field, Reader, Result, Writer, read_variable, write_variable};
use crate::{Const, Context, EntryPoint, Flags, Forms, Metadata, Op, Span, Symbol, Type, Variable};

/// Blocks in deeper constructs than this are not indented further.
const MAX_DEPTH: u32 = 24;

pub(crate) fn write_items(w: &mut Writer) {
    let module = w.ssa;
    module.metadata.write(w);
    module
        .scopes
        .iter()
        .enumerate()
        .for_each(|(index, scope)| w.definition(|w| write_scope(w, index, scope)));
    for &id in &module.interface {
        let name = global_name(w, id);
        write_variable(w, name, &module[id].variable);
    }
    let mut written = EntitySet::new();
    for id in module.reachable_functions().into_iter().filter(|&id| written.insert(id)) {
        write_function(w, id, |w, function| write_region(w, function.entry, 0));
    }
    for id in module.scopes.iter().map(|scope| scope.function).filter(|&id| written.insert(id)) {
        write_function(w, id, write_parameters_alone);
    }
    module.entry_points.iter().for_each(|entry_point| entry_point.write(w));
}

pub(crate) fn read_item(r: &mut Reader) -> Result<()> {
    match r.peek() {
        Some("metadata") => r.ssa.metadata = Metadata::read(r)?,
        Some("lexical-scope") => read_scope(r)?,
        Some("function") => read_function(r)?,
        Some("entry-point") => EntryPoint::read(r).map(|entry_point| r.ssa.entry_points.push(entry_point))?,
        _ => {
            let id = GlobalId(r.define(sigiled(r, '$', "a `$global` or a function")?, add_global)?);
            let variable = read_variable(r)?;
            r.ssa[id] = Global { pointer: r.cx.types.pointer(variable.class, variable.ty), variable };
            r.ssa.interface.push(id);
        }
    }
    Ok(())
}

/// Works out what the text leaves unsaid. Ownership has yet to be verified, so this cannot walk.
pub(crate) fn finish(mut module: Module, cx: &Context) -> Module {
    let of_function = |function: &Function| module.function_forms(cx, function, function.blocks.keys());
    module.forms = module.functions.values().map(of_function).collect::<Forms>()
        | module.interface_forms(cx)
        | Forms::FarJump;
    module
}

/// The head of the next item, which must be a name with this sigil.
fn sigiled<'a>(r: &Reader<'a>, sigil: char, what: &str) -> Result<&'a str> {
    r.peek().filter(|name| name.starts_with(sigil)).ok_or_else(|| r.expected(what))
}

fn written<'a>(w: &Writer<'a>) -> &'a Function {
    &w.ssa[FunctionId(w.function)]
}

fn being_read<'r>(r: &'r mut Reader) -> &'r mut Function {
    &mut r.ssa[FunctionId(r.function)]
}

fn global_name(w: &mut Writer, id: GlobalId) -> String {
    w.name("$", id.index(), &w.cx.symbols[w.ssa[id].variable.name]).0
}

/// What has no source name goes by a number.
fn local_name(w: &mut Writer, sigil: &'static str, index: usize, source_name: Symbol) -> String {
    let (name, _) = w.name(sigil, index, &w.cx.symbols[source_name]);
    if source_name == Symbol::EMPTY { name.replace('#', "") } else { name }
}

fn inst_name(w: &mut Writer, id: InstId) -> String {
    local_name(w, "%", id.index(), written(w)[id].name)
}

fn block_name(w: &mut Writer, id: BlockId) -> String {
    local_name(w, "^", id.index(), Symbol::EMPTY)
}

fn add_global(r: &mut Reader) -> u32 {
    let variable = Variable::new(Symbol::EMPTY, Type::ERROR, StorageClass::Private, Span::NONE);
    r.ssa.globals.push(Global { variable, pointer: Type::ERROR }).0
}

fn add_function(r: &mut Reader) -> u32 {
    r.ssa.functions.push(Function::without_blocks(Symbol::EMPTY, Type::VOID, Span::NONE)).0
}

fn add_block(r: &mut Reader) -> u32 {
    being_read(r).blocks.push(Block::default()).0
}

fn add_inst(r: &mut Reader) -> u32 {
    let (flags, operands, span) = Default::default();
    being_read(r)
        .insts
        .push(Inst { op: Op::Parameter, flags, ty: Type::ERROR, operands, name: Symbol::EMPTY, span })
        .0
}

/// `lexical-scope ~name &function ~parent`
fn write_scope(w: &mut Writer, index: usize, scope: &Scope) {
    let write_fields = |w: &mut Writer| {
        w.atom(format!("~{index}"));
        scope.function.write(w);
        scope.parent.map(|parent| format!("~{parent}")).write(w);
    };
    w.at(scope.span, |w| w.list("lexical-scope", write_fields));
}

fn read_scope(r: &mut Reader) -> Result<()> {
    r.at(|r, span| {
        r.list(|r, _| {
            let name = sigiled(r, '~', "a `~scope`")?;
            let function = r.skip_atom().and_then(|()| FunctionId::read(r))?;
            let parent = Option::<Frame>::read(r)?.map(|frame| frame.scope);
            r.define(name, |r| r.ssa.scopes.len() as u32)?;
            r.ssa.scopes.push(Scope { function, parent, span });
            Ok(())
        })
    })
}

/// The body of a function that has been inlined wherever it was called. Debug information still describes it.
fn write_parameters_alone(w: &mut Writer, function: &Function) {
    let name = block_name(w, function.entry);
    w.list(name, |w| {
        function.parameters().iter().for_each(|&id| write_inst(w, id));
        Terminator::Unreachable.write(w);
    });
}

fn write_function(w: &mut Writer, id: FunctionId, write_body: fn(&mut Writer, &Function)) {
    let function = &w.ssa[id];
    let write_fields = |w: &mut Writer| {
        id.write(w);
        w.note(':', |w| function.result.write(w));
        w.annotate(&function.decorations);
        function.control.iter().for_each(|hint| w.note('=', |w| hint.write(w)));
        w.in_function(id.0, |w| write_body(w, function));
    };
    w.at(function.span, |w| w.list("function", write_fields));
}

fn read_function(r: &mut Reader) -> Result<()> {
    r.at(|r, span| {
        let mut function = Function::without_blocks(Symbol::EMPTY, r.note(':')?.unwrap_or(Type::VOID), span);
        (function.decorations, function.control) = (r.annotations()?, r.notes('=')?.into_iter().collect());
        r.list(|r, _| {
            let name = sigiled(r, '&', "a `&function`")?;
            let id = FunctionId(r.define(name, add_function)?);
            FunctionId::read(r)?;
            r.ssa[id] = Function { name: r.source_name("&", name), ..function };
            r.in_function(id.0, |r| read_block(r).and_then(|()| r.many(read_block)).map(drop))
        })
    })
}

fn write_region(w: &mut Writer, start: BlockId, depth: u32) {
    let function = written(w);
    if depth == MAX_DEPTH {
        let mut walk = Walk::new(start);
        while let Some(block) = walk.next_block(function) {
            write_block(w, block);
        }
        return;
    }
    for block in std::iter::successors(Some(start), |&block| function[block].terminator.merge()) {
        write_block(w, block);
        w.amend(|w| {
            function[block].terminator.inner_blocks().for_each(|inner| write_region(w, inner, depth + 1))
        });
    }
}

fn write_block(w: &mut Writer, id: BlockId) {
    let (block, name) = (&written(w)[id], block_name(w, id));
    w.list(name, |w| {
        w.start_line();
        block.parameters.iter().chain(&block.insts).for_each(|&id| write_inst(w, id));
        w.at(block.span, |w| block.terminator.write(w));
        w.amend(Writer::start_line);
    });
}

fn read_block(r: &mut Reader) -> Result<()> {
    let id = BlockId(r.define(sigiled(r, '^', "a `^block`")?, add_block)?);
    r.list(|r, _| {
        let mut block = Block::default();
        while r
            .peek()
            .is_some_and(|head| head.starts_with(|first: char| first == '%' || first.is_ascii_uppercase()))
        {
            let inst = read_inst(r)?;
            let is_parameter = being_read(r)[inst].op == Op::Parameter;
            if is_parameter { &mut block.parameters } else { &mut block.insts }.push(inst);
        }
        (block.terminator, block.span) = r.at(|r, span| Ok((Terminator::read(r)?, span)))?;
        being_read(r)[id] = block;
        r.many(read_block).map(drop)
    })
}

/// `%name :type Op operand...`. A parameter has no op, and what gives nothing has no name or type,
/// unless it speaks of a source variable.
fn write_inst(w: &mut Writer, id: InstId) {
    let Inst { op, flags, ty, operands, name, span } = written(w)[id];
    let is_named = ty != Type::VOID || name != Symbol::EMPTY;
    let head = if is_named { inst_name(w, id) } else { op.name().to_owned() };
    let write_fields = |w: &mut Writer| {
        if is_named {
            w.note(':', |w| ty.write(w));
        }
        if op != Op::Parameter {
            w.start_line();
            is_named.then(|| op.write(w));
            operands.write(w);
        }
        flags.iter().for_each(|flag| w.note('!', |w| flag.write(w)));
    };
    w.at(span, |w| w.list(head, write_fields));
}

fn read_inst(r: &mut Reader) -> Result<InstId> {
    r.at(|r, span| {
        let (ty, flags) = (r.note(':')?, r.notes::<Flags>('!')?.into_iter().collect());
        let head = r.peek().unwrap_or_default();
        let (id, name, op, ty) = if let Some(name) = head.strip_prefix('%') {
            let is_numbered = name.bytes().all(|byte| byte.is_ascii_digit());
            let name = if is_numbered { Symbol::EMPTY } else { r.source_name("%", head) };
            (r.define(head, add_inst)?, name, None, ty.ok_or_else(|| r.error("a value needs a `:type`"))?)
        } else {
            let op = Op::from_name(head).ok_or_else(|| r.expected("an op"))?;
            (add_inst(r), Symbol::EMPTY, Some(op), Type::VOID)
        };
        r.list(|r, _| {
            let op = if op.is_some() { op } else { Field::read(r)? }.unwrap_or(Op::Parameter);
            being_read(r)[InstId(id)] = Inst { op, flags, ty, operands: Values::read(r)?, name, span };
            Ok(InstId(id))
        })
    })
}

impl Field for FunctionId {
    fn write(&self, w: &mut Writer) {
        let (name, _) = w.name("&", self.index(), &w.cx.symbols[w.ssa[*self].name]);
        w.atom(name);
    }

    fn read(r: &mut Reader) -> Result<Self> {
        let id = r.mention(sigiled(r, '&', "a `&function`")?, add_function);
        r.skip_atom().map(|()| FunctionId(id))
    }
}

impl Field for BlockId {
    fn write(&self, w: &mut Writer) {
        let name = block_name(w, *self);
        w.atom(name);
    }

    fn read(r: &mut Reader) -> Result<Self> {
        let id = r.mention(sigiled(r, '^', "a `^block`")?, add_block);
        r.skip_atom().map(|()| BlockId(id))
    }
}

impl Field for Value {
    fn write(&self, w: &mut Writer) {
        let name = match self.kind() {
            ValueKind::Inst(id) => inst_name(w, id),
            ValueKind::Global(id) => global_name(w, id),
            ValueKind::Const(constant) => return constant.write(w),
            ValueKind::Function(id) => return id.write(w),
        };
        w.atom(name);
    }

    fn read(r: &mut Reader) -> Result<Self> {
        let value = match r.peek() {
            Some(name) if name.starts_with('%') => InstId(r.mention(name, add_inst)).into(),
            Some(name) if name.starts_with('$') => GlobalId(r.mention(name, add_global)).into(),
            Some(name) if name.starts_with('&') => return FunctionId::read(r).map(Value::from),
            _ => return Const::read(r).map(Value::from),
        };
        r.skip_atom().map(|()| value)
    }
}

impl Field for Values {
    fn write(&self, w: &mut Writer) {
        written(w)[*self].to_vec().write(w);
    }

    fn read(r: &mut Reader) -> Result<Self> {
        let values = Vec::read(r)?;
        Ok(Values::from_slice(&values, &mut being_read(r).lists))
    }
}

/// `(^target argument...)`
impl Field for Edge {
    fn write(&self, w: &mut Writer) {
        let name = block_name(w, self.target);
        w.list(name, |w| self.arguments.write(w));
    }

    fn read(r: &mut Reader) -> Result<Self> {
        let target = BlockId(r.mention(sigiled(r, '^', "a `^block`")?, add_block));
        r.list(|r, _| Ok(Edge { target, arguments: Values::read(r)? }))
    }
}

/// `(case edge value...)` or `(default edge value...)`
impl Field for Case {
    fn write(&self, w: &mut Writer) {
        w.list(if self.is_default { "default" } else { "case" }, |w| {
            self.entry.write(w);
            self.values.write(w);
        });
    }

    fn read(r: &mut Reader) -> Result<Self> {
        let is_default = r.peek() == Some("default");
        r.named(if is_default { "default" } else { "case" }, |r| {
            Ok(Case { is_default, entry: Edge::read(r)?, values: Vec::read(r)? })
        })
    }
}
