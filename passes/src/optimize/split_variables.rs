//! Replaces a local struct or small array with one variable for each of its parts, level by level.
//!
//! Each part can then be promoted, or found dead, on its own. A variable that is set once as a whole and read at
//! constant indices is left to `mem2reg`, which does as well with it.
//!
//! ```text
//! %light Variable                 %color Variable
//! %1 AccessChain %light 1         %range Variable
//! Store %1 9.0                    Store %range 9.0
//! ```

use nanoshade_ir::options::DebugInfo;
use nanoshade_ir::spv::Decoration;
use nanoshade_ir::ssa::{Builder, Edit, InstId, Module, Value};
use nanoshade_ir::{Contents, Context, Flags, Forms, Op, Pass, Run, Symbol, Type, TypeKind};

use super::locals::{Local, Locals, has_at_most};

/// The pass.
pub const PASS: Pass = Pass::new(
    "split-variables",
    "Gives each part of a local struct or array a variable of its own.",
    Run::Ssa(run),
)
.triggered_by(Forms::LocalAggregate)
.only_if(super::is_optimizing);

/// The length of the longest array of data that is split. One of resources has to be, whatever its length.
const MAX_LENGTH: u32 = 32;

/// How many variables one may turn into.
const MAX_PIECES: u32 = 4096;

fn run(cx: &mut Context, module: &mut Module) {
    module.edit_all(cx, split);
}

/// Splits the variables of one function.
pub(crate) fn split(b: &mut Builder) {
    loop {
        let locals = Locals::of(b);
        if !locals.all.iter().any(|local| is_worth_splitting(b.cx, local)) {
            return;
        }
        let mut splitter = Splitter { pieces: Vec::new(), firsts: vec![None; locals.all.len()], locals };
        b.rewrite(|b, id| splitter.inst(b, id));
        if !splitter.pieces.iter().any(|&piece| piece_count(b.cx, b.pointee(piece).1).is_some()) {
            return;
        }
    }
}

fn is_worth_splitting(cx: &Context, local: &Local) -> bool {
    let is_left_whole = local.stores <= 1 && !local.has_partial_store && !local.has_unknown_index;
    !(local.escapes || local.has_unknown_first_index || is_left_whole)
        && piece_count(cx, local.ty).is_some()
        && has_at_most(cx, local.ty, &mut { MAX_PIECES }, |ty| piece_count(cx, ty))
}

/// How many parts `ty` has, if it is of a kind that is split.
fn piece_count(cx: &Context, ty: Type) -> Option<u32> {
    let is_split = |&count: &u32| match cx.types.kind(ty) {
        TypeKind::Array { .. } => count <= MAX_LENGTH || cx.types.contents(ty).contains(Contents::HANDLE),
        kind => matches!(kind, TypeKind::Struct { .. }),
    };
    cx.part_count(ty).filter(is_split)
}

struct Splitter {
    locals: Locals,
    /// The new variables.
    pieces: Vec<Value>,
    /// For each variable that is split, where its pieces start.
    firsts: Vec<Option<usize>>,
}

impl Splitter {
    fn inst(&mut self, b: &mut Builder, id: InstId) -> Edit {
        let inst = b.function[id];
        let pointer = match inst.op {
            Op::Variable => return self.declare(b, id),
            Op::Load | Op::Store | Op::AccessChain => b.function.operands(id)[0],
            _ => return Edit::Keep,
        };
        let whole = self.locals.root(pointer).filter(|&number| pointer == self.locals[number].id.into());
        let Some(first) = whole.and_then(|number| self.firsts[number]) else { return Edit::Keep };
        let (pieces, operands) = (&self.pieces[first..], b.operands(id));
        match inst.op {
            Op::Load => {
                Edit::Replace(b.construct_with(inst.ty, |b, index, _| b.load(pieces[index as usize])))
            }
            Op::Store => {
                store_parts(b, pieces, operands[1]);
                Edit::Delete
            }
            _ => {
                let piece = pieces[b.cx.constant_index(operands[1]).expect("a known index") as usize];
                Edit::Replace(b.access(piece, &operands[2..], b.pointee(id.into()).1))
            }
        }
    }

    fn declare(&mut self, b: &mut Builder, id: InstId) -> Edit {
        let number =
            self.locals.root(id.into()).filter(|&number| is_worth_splitting(b.cx, &self.locals[number]));
        let Some(number) = number else { return Edit::Keep };
        let (whole, ty, first) = (b.function[id], self.locals[number].ty, self.pieces.len());
        for index in 0..piece_count(b.cx, ty).unwrap_or(0) {
            let member = b.cx.types.as_struct(ty).map(|owner| &b.cx.types[owner].members[index as usize]);
            let is_relaxed =
                member.is_some_and(|member| member.decorations.has(Decoration::RelaxedPrecision));
            b.flags = if is_relaxed { Flags::RelaxedPrecision } else { whole.flags };
            let (name, part) =
                (piece_name(b.cx, whole.name, member.map(|it| it.name), index), b.cx.types.part(ty, index));
            self.pieces.push(b.variable(name, part.unwrap_or(Type::ERROR), None));
        }
        b.flags = Flags::empty();
        b.operands(id).into_iter().for_each(|initializer| store_parts(b, &self.pieces[first..], initializer));
        self.firsts[number] = Some(first);
        Edit::Delete
    }
}

/// What to call part `index` of the variable `whole`. A debugger needs the full path.
fn piece_name(cx: &mut Context, whole: Symbol, member: Option<Symbol>, index: u32) -> Symbol {
    let path = match member {
        _ if cx.options.debug_info != DebugInfo::Full => return member.unwrap_or(whole),
        _ if whole == Symbol::EMPTY => return whole,
        Some(member) => format!("{}.{}", &cx.symbols[whole], &cx.symbols[member]),
        None => format!("{}[{index}]", &cx.symbols[whole]),
    };
    cx.symbols.intern(&path)
}

fn store_parts(b: &mut Builder, pieces: &[Value], whole: Value) {
    for (index, &piece) in (0..b.cx.part_count(b.ty(whole)).unwrap_or(0)).zip(pieces) {
        let part = b.extract(whole, index);
        b.store(piece, part);
    }
}
