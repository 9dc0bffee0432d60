//! The layout of types that hold descriptors. Only the driver knows a descriptor's size, so offsets and
//! strides are constants that it computes.

use nanoshade_ir::layout::{Layouts, Rules};
use nanoshade_ir::spv::Decoration;
use nanoshade_ir::{
    Const, ConstKind, Contents, Context, Op, Operand, Packing, StructId, Type, TypeKind, fold,
};
use rustc_hash::FxHashMap;

/// A type as it lies in a heap.
#[derive(Clone, Copy)]
struct Extent {
    ty: Type,
    size: Const,
    alignment: Const,
}

#[derive(Default)]
pub(super) struct Extents {
    layouts: Layouts,
    structs: FxHashMap<StructId, Extent>,
}

impl Extents {
    /// What SPIR-V calls `ty` in a heap. Its descriptors take `descriptor_size` bytes each, if that is given.
    pub fn heap_type(&mut self, cx: &mut Context, ty: Type, descriptor_size: Option<u32>) -> Type {
        self.of(cx, ty, Rules::new(Packing::Scalar), descriptor_size).ty
    }

    fn of(&mut self, cx: &mut Context, ty: Type, rules: Rules, descriptor_size: Option<u32>) -> Extent {
        let descriptor = match cx.types.kind(ty) {
            // `lay-out-buffers` has laid out plain data, and reported any fault in it.
            _ if !cx.types.contents(ty).contains(Contents::HANDLE) => {
                let layout = self.layouts.of(cx, ty, rules).unwrap_or_default();
                let [size, alignment] = [layout.size, layout.alignment].map(|bytes| cx.constants.u32(bytes));
                return Extent { ty, size, alignment };
            }
            TypeKind::Array { element, length, .. } => {
                let Extent { ty, size, alignment } = self.of(cx, element, rules, descriptor_size);
                let (element, stride) = (type_operand(cx, ty), round_up(cx, size, alignment));
                let ty = opaque(cx, Op::TypeHeapArray, &[&[element, stride], length.as_slice()].concat());
                let size = length.map_or(stride, |length| compute(cx, Op::IMul, &[stride, length]));
                return Extent { ty, size, alignment };
            }
            TypeKind::Struct { id } => return self.of_struct(cx, id, rules),
            TypeKind::Pointer { class, .. } => opaque(cx, Op::TypeBufferEXT, &[Const::literal(class.0)]),
            _ => ty,
        };
        let (operands, default) =
            (&[type_operand(cx, descriptor)], cx.constants.u32(descriptor_size.unwrap_or(1)));
        let size = match descriptor_size {
            Some(_) => default,
            None => cx
                .constants
                .intern(Type::U32, ConstKind::Operation { op: Op::ConstantSizeOfEXT, operands, default }),
        };
        Extent { ty: descriptor, size, alignment: size }
    }

    fn of_struct(&mut self, cx: &mut Context, id: StructId, rules: Rules) -> Extent {
        if let Some(&known) = self.structs.get(&id) {
            return known;
        }
        let mut definition = cx.types[id].clone();
        let rules = definition.packing.map_or(rules, Rules::new);
        let (mut size, mut alignment) = (cx.constants.u32(0), None);
        for member in &mut definition.members {
            let part = self.of(
                cx,
                member.ty,
                rules.within(member),
                member.decorations.number(Decoration::HeapStride),
            );
            let offset = match member.decorations.number(Decoration::Offset) {
                Some(offset) => cx.constants.u32(offset),
                None => round_up(cx, size, part.alignment),
            };
            member.ty = part.ty;
            member.decorations.retain(|kind| {
                matches!(kind, Decoration::RowMajor | Decoration::ColMajor | Decoration::MatrixStride)
            });
            member.decorations.set(Decoration::OffsetIdEXT, &[Operand::Id(offset)]);
            size = compute(cx, Op::IAdd, &[offset, part.size]);
            alignment = Some(alignment.map_or(part.alignment, |so_far| larger(cx, so_far, part.alignment)));
        }
        let extent =
            Extent { ty: cx.types.add_struct(definition), size, alignment: alignment.unwrap_or(size) };
        self.structs.insert(id, extent);
        extent
    }
}

fn compute(cx: &mut Context, op: Op, operands: &[Const]) -> Const {
    let ty = if op == Op::UGreaterThan { Type::BOOL } else { Type::U32 };
    fold::evaluate(cx, op, ty, operands).expect("integer arithmetic always folds")
}

fn round_up(cx: &mut Context, offset: Const, alignment: Const) -> Const {
    if offset == alignment || cx.constants.bits(offset) == Some(0) {
        return offset;
    }
    let one = cx.constants.u32(1);
    let steps = [(Op::IAdd, alignment), (Op::ISub, one), (Op::UDiv, alignment), (Op::IMul, alignment)];
    steps.into_iter().fold(offset, |value, (op, operand)| compute(cx, op, &[value, operand]))
}

fn larger(cx: &mut Context, left: Const, right: Const) -> Const {
    if left == right {
        return left;
    }
    let is_left = compute(cx, Op::UGreaterThan, &[left, right]);
    compute(cx, Op::Select, &[is_left, left, right])
}

fn opaque(cx: &mut Context, op: Op, parameters: &[Const]) -> Type {
    let parameters = cx.constants.tuple(parameters);
    cx.types.intern(TypeKind::Opaque { op, parameters })
}

/// `ty` as an operand.
pub(super) fn type_operand(cx: &mut Context, ty: Type) -> Const {
    cx.constants.intern(ty, ConstKind::Type)
}
