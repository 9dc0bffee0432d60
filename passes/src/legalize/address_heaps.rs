//! Finds the arrays of `GL_EXT_descriptor_heap` in the two heaps that they are all views of.
//!
//! ```text
//! %block AccessChain $buffers %i      =>   %descriptor UntypedAccessChainKHR buffer[] $resource_heap %i
//!                                          %block BufferPointerEXT %descriptor
//! ```

use nanoshade_ir::spv::{BuiltIn, Decoration, StorageClass};
use nanoshade_ir::ssa::{Builder, Edit, GlobalId, InstId, Module, Value};
use nanoshade_ir::{Const, ConstKind, Context, Op, Pass, Run, Span, Type, TypeKind, Variable};
use rustc_hash::FxHashMap;

/// The pass.
pub const PASS: Pass =
    Pass::new("address-heaps", "Finds each descriptor of a heap array in its heap.", Run::Ssa(run))
        .changes_meaning();

/// How one array sees its heap.
struct View {
    heap: GlobalId,
    /// The type of the array, as an operand.
    array: Const,
    /// The type of the address of one descriptor.
    descriptor: Type,
    /// For an array of buffers, the type of the address of a block.
    block: Option<Type>,
}

fn run(cx: &mut Context, module: &mut Module) {
    let is_view = |id: &mut GlobalId| module.globals[*id].variable.decorations.has(Decoration::InHeap);
    let arrays: Vec<_> = module.interface.extract_if(.., is_view).collect();
    if arrays.is_empty() {
        return;
    }
    let views: FxHashMap<_, _> = arrays.into_iter().map(|array| (array, view(cx, module, array))).collect();
    module.rewrite(cx, |b, id| match (b.function[id].op, &b.operands(id)[..]) {
        (Op::AccessChain, &[base, index, ref rest @ ..])
            if let Some(view) = base.as_global().and_then(|array| views.get(&array)) =>
        {
            Edit::Replace(element(b, id, view, index, rest))
        }
        (Op::ImageTexelPointer, &[image, coordinate, sample])
            if let Some((StorageClass::UntypedConstant, ty)) = b.cx.types.as_pointer(b.ty(image))
                && let Some((_, texel)) = b.cx.types.as_pointer(b.function[id].ty) =>
        {
            let (ty, result) =
                (type_operand(b.cx, ty), b.cx.types.pointer(StorageClass::UntypedImage, texel));
            Edit::Replace(
                b.inst(Op::UntypedImageTexelPointerEXT, result, &[ty.into(), image, coordinate, sample])
                    .into(),
            )
        }
        _ => Edit::Keep,
    });
}

fn element(b: &mut Builder, chain: InstId, view: &View, index: Value, rest: &[Value]) -> Value {
    let operands = [view.array.into(), view.heap.into(), index];
    let descriptor = b.inst(Op::UntypedAccessChainKHR, view.descriptor, &operands).into();
    let Some(block) = view.block else { return descriptor };
    let block = b.inst(Op::BufferPointerEXT, block, &[descriptor]).into();
    b.inst(Op::AccessChain, b.function[chain].ty, &[&[block], rest].concat()).into()
}

fn view(cx: &mut Context, module: &mut Module, array: GlobalId) -> View {
    let Variable { ty, class, ref decorations, .. } = module.globals[array].variable;
    let (element, stride) = (cx.types.innermost(ty), decorations.number(Decoration::HeapStride));
    let (descriptor, block) = match class {
        StorageClass::UniformConstant => (element, None),
        _ => (
            opaque(cx, Op::TypeBufferEXT, &[Const::literal(class.0)]),
            Some(cx.types.pointer(class, element)),
        ),
    };
    let operand = type_operand(cx, descriptor);
    let default = cx.constants.u32(stride.unwrap_or(1));
    let size = ConstKind::Operation { op: Op::ConstantSizeOfEXT, operands: &[operand], default };
    let stride = if stride.is_some() { default } else { cx.constants.intern(Type::U32, size) };
    let array = opaque(cx, Op::TypeHeapArray, &[operand, stride]);
    let (name, builtin) = match cx.types.kind(element) {
        TypeKind::Sampler { .. } => ("sampler_heap", BuiltIn::SamplerHeapEXT),
        _ => ("resource_heap", BuiltIn::ResourceHeapEXT),
    };
    View {
        heap: heap(cx, module, name, builtin),
        array: type_operand(cx, array),
        descriptor: cx.types.pointer(StorageClass::UntypedConstant, descriptor),
        block,
    }
}

fn heap(cx: &mut Context, module: &mut Module, name: &str, builtin: BuiltIn) -> GlobalId {
    let known = module.interface.iter().find(|&&id| module.globals[id].variable.builtin() == Some(builtin));
    known.copied().unwrap_or_else(|| {
        let mut heap =
            Variable::new(cx.symbols.intern(name), Type::U32, StorageClass::UntypedConstant, Span::NONE);
        heap.decorations.set_number(Decoration::BuiltIn, builtin.0);
        module.add_global(cx, heap)
    })
}

fn opaque(cx: &mut Context, op: Op, parameters: &[Const]) -> Type {
    let parameters = cx.constants.tuple(parameters);
    cx.types.intern(TypeKind::Opaque { op, parameters })
}

fn type_operand(cx: &mut Context, ty: Type) -> Const {
    cx.constants.intern(ty, ConstKind::Type)
}
