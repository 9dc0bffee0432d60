//! Replaces the numeric types that SPIR-V lacks, wherever they stand, as DXC's `docs/SPIR-V.rst` maps them.
//!
//! | type | becomes |
//! |---|---|
//! | a vector of one component, or a 1×1 matrix | a scalar |
//! | a matrix with one row or one column | a vector |
//! | any other matrix that is not of floats | an array of its columns |
//!
//! An index into a dimension of 1 is dropped. Each new type has the layout of the old one.

use std::mem;

use cranelift_entity::EntitySet;
use nanoshade_ir::spv::Decoration;
use nanoshade_ir::ssa::{Builder, Edit, Inst, InstId, Module, Operands, Value, Walk};
use nanoshade_ir::{
    Const, ConstKind, Contents, Context, Forms, Op, Pass, Run, Shape, Sort, StructId, Type, TypeKind,
};
use rustc_hash::{FxHashMap, FxHashSet};

/// The pass.
pub const PASS: Pass =
    Pass::new("legalize-shapes", "Replaces the vector and matrix types that SPIR-V lacks.", Run::Ssa(run))
        .needs_absent(Forms::MatrixOp)
        .needs_absent(Forms::IrregularProduct)
        .removes(Forms::DegenerateShape)
        .introduces(Forms::LocalAggregate);

fn run(cx: &mut Context, module: &mut Module) {
    let mut shapes = Shapes::default();
    module.edit_all(cx, |b| shapes.function(b));
    for &id in &module.interface {
        let global = &mut module.globals[id];
        (global.pointer, global.variable.ty) =
            (shapes.ty(cx, global.pointer), shapes.ty(cx, global.variable.ty));
        global.variable.initializer = global.variable.initializer.map(|value| shapes.constant(cx, value));
    }
    shapes.redefine_structs(cx);
}

/// Whether `ty` has just one part, and becomes that part.
fn is_wrapper(ty: Type) -> bool {
    matches!(ty.shape(), Some(Shape::Vector { size: 1 } | Shape::Matrix { columns: 1, .. }))
}

/// Makes an instruction right for the new types, and returns whether that changed it. One that no longer does
/// anything becomes a `CopyObject`.
fn adapt(b: &mut Builder, id: InstId) -> bool {
    let (Inst { op, ty, .. }, mut operands) = (b.function[id], b.operands(id));
    let (op, operands) = match op {
        Op::AccessChain | Op::CompositeExtract | Op::CompositeInsert => {
            let first = if op == Op::CompositeInsert { 2 } else { 1 };
            let whole =
                if op == Op::AccessChain { b.pointee(operands[0]).1 } else { b.ty(operands[first - 1]) };
            let (mut kept, mut indexed) = (Operands::from_slice(&operands[..first]), whole);
            for &index in &operands[first..] {
                kept.extend((!is_wrapper(indexed)).then_some(index));
                indexed = b.cx.part_at(indexed, index).unwrap_or(Type::ERROR);
            }
            match kept.len() {
                count if count == operands.len() => return false,
                count if count == first => (Op::CopyObject, &operands[..1]),
                _ => {
                    operands = kept;
                    (op, &operands[..])
                }
            }
        }
        Op::CompositeConstruct if is_wrapper(ty) => (Op::CopyObject, &operands[..1]),
        Op::VectorExtractDynamic if is_wrapper(b.ty(operands[0])) => (Op::CopyObject, &operands[..1]),
        Op::VectorInsertDynamic if is_wrapper(ty) => (Op::CopyObject, &operands[1..2]),
        Op::VectorShuffle if [ty, b.ty(operands[0]), b.ty(operands[1])].into_iter().any(is_wrapper) => {
            operands = (0..operands.len() as u32 - 2).map(|index| component(b, id, index)).collect();
            (if is_wrapper(ty) { Op::CopyObject } else { Op::CompositeConstruct }, &operands[..])
        }
        _ => return false,
    };
    b.function[id] = Inst { op, operands: b.list(operands), ..b.function[id] };
    true
}

/// The scalar that a shuffle picks for `index`.
fn component(b: &mut Builder, shuffle: InstId, index: u32) -> Value {
    match b.origin_of_part(shuffle.into(), index) {
        (vector, Some(index)) if !is_wrapper(b.ty(vector)) => b.extract(vector, index),
        (scalar, _) => scalar,
    }
}

/// Maps types and constants. A struct keeps its identity, since pointers may refer to it in cycles.
#[derive(Default)]
struct Shapes {
    constants: FxHashMap<Const, Const>,
    /// The structs that have been met, as a list and as a set.
    structs: Vec<StructId>,
    met: FxHashSet<StructId>,
}

impl Shapes {
    fn function(&mut self, b: &mut Builder) {
        // Indices are dropped while everything still has its old type.
        let mut adapted = EntitySet::new();
        b.rewrite(|b, id| {
            adapted.extend(adapt(b, id).then_some(id));
            Edit::Keep
        });
        b.function.result = self.ty(b.cx, b.function.result);
        let mut walk = Walk::new(b.function.entry);
        while let Some(block) = walk.next_block(&b.function) {
            for &id in &b.function.blocks[block].parameters {
                b.function.insts[id].ty = self.ty(b.cx, b.function.insts[id].ty);
            }
            let mut terminator = mem::take(&mut b.function[block].terminator);
            terminator.change_uses(&mut b.function.lists, |value| self.value(b.cx, value));
            b.function[block].terminator = terminator;
            b.rewrite_block(block, |b, id| {
                b.function.operands_mut(id).iter_mut().for_each(|operand| self.value(b.cx, operand));
                b.function[id].ty = self.ty(b.cx, b.function[id].ty);
                b.note_forms(id);
                let is_idle = b.function[id].op == Op::CopyObject && adapted.contains(id);
                is_idle.then(|| b.function.operands(id)[0]).into()
            });
        }
    }

    fn ty(&mut self, cx: &mut Context, ty: Type) -> Type {
        let kind = match cx.types.kind(ty) {
            TypeKind::Numeric { scalar, shape: shape @ Shape::Matrix { columns, rows } } => {
                match (columns, rows) {
                    (1, _) | (_, 1) => return Type::vector(scalar, shape.count()),
                    _ if scalar.is_float() => return ty,
                    _ => return cx.array_of(Type::vector(scalar, rows), columns.into()),
                }
            }
            TypeKind::Numeric { scalar, shape } => return Type::vector(scalar, shape.count()),
            TypeKind::Array { element, length, stride } => {
                TypeKind::Array { element: self.ty(cx, element), length, stride }
            }
            TypeKind::Pointer { class, pointee } => {
                TypeKind::Pointer { class, pointee: self.ty(cx, pointee) }
            }
            TypeKind::Struct { id } => {
                self.structs.extend(self.met.insert(id).then_some(id));
                return ty;
            }
            _ => return ty,
        };
        cx.types.intern(kind)
    }

    fn value(&mut self, cx: &mut Context, value: &mut Value) {
        *value = value.as_const().map_or(*value, |constant| self.constant(cx, constant).into());
    }

    fn constant(&mut self, cx: &mut Context, constant: Const) -> Const {
        let old = cx.constants.ty(constant);
        if !cx.types.contents(old).contains(Contents::DEGENERATE) && cx.types.as_pointer(old).is_none() {
            return constant;
        } else if let Some(&known) = self.constants.get(&constant) {
            return known;
        }
        let (ty, mut parts) = (self.ty(cx, old), cx.constants.parts(constant).to_vec());
        parts.iter_mut().for_each(|part| *part = self.constant(cx, *part));
        let new = match cx.constants.kind(constant) {
            ConstKind::Composite(_) if is_wrapper(old) => parts[0],
            ConstKind::Composite(_) => cx.constants.composite(ty, &parts),
            ConstKind::Operation { op, default, .. } => {
                let default = self.constant(cx, default);
                cx.constants.intern(ty, ConstKind::Operation { op, operands: &parts, default })
            }
            ConstKind::Null => cx.constants.zero(ty),
            ConstKind::Type => cx.constants.intern(ty, ConstKind::Type),
            _ => cx.constants.undefined(ty),
        };
        self.constants.insert(constant, new);
        new
    }

    fn redefine_structs(&mut self, cx: &mut Context) {
        let mut changed = Vec::new();
        while let Some(id) = self.structs.pop() {
            let (mut definition, old) = (cx.types[id].clone(), cx.types.intern(TypeKind::Struct { id }));
            for member in &mut definition.members {
                let is_degenerate = cx.types.contents(member.ty).contains(Contents::DEGENERATE);
                member.ty = self.ty(cx, member.ty);
                if is_degenerate && !cx.types.contents(member.ty).contains(Contents::MATRIX) {
                    member
                        .decorations
                        .retain(|kind| !matches!(kind, Decoration::RowMajor | Decoration::ColMajor));
                }
            }
            changed.push((cx.types.depth(old), id, definition));
        }
        // What a struct contains is worked out from its members, so the inner ones go first.
        changed.order_by(|&(depth, ..)| depth);
        changed.into_iter().for_each(|(_, id, definition)| cx.types.define_struct(id, definition));
    }
}
