//! Finds the arrays of `GL_EXT_descriptor_heap`, and the blocks of `GL_EXT_structured_descriptor_heap`, in the two
//! heaps that they are all views of.
//!
//! ```text
//! %block AccessChain $buffers %i      =>   %descriptor UntypedAccessChainKHR buffer[] $resource_heap %i
//!                                          %block BufferPointerEXT %descriptor
//! ```

mod extents;

use nanoshade_ir::spv::{BuiltIn, Decoration, StorageClass};
use nanoshade_ir::ssa::{Builder, GlobalId, Inst, InstId, Module, Value};
use nanoshade_ir::{Const, Context, Op, Pass, Run, Scalar, Span, Type, TypeKind, Variable};
use rustc_hash::FxHashMap;

use self::extents::{Extents, type_operand};

/// The pass.
pub const PASS: Pass =
    Pass::new("address-heaps", "Finds each descriptor of a heap array or block in its heap.", Run::Ssa(run))
        .changes_meaning();

/// How one global sees its heap.
struct View {
    heap: GlobalId,
    /// The type that the heap is taken to hold, as an operand.
    contents: Const,
    kind: Kind,
}

enum Kind {
    Handles,
    /// Buffers, each of which gives a pointer of this type.
    Buffers(Type),
    /// A block, whose first index is the byte where it starts.
    Block,
}

fn run(cx: &mut Context, module: &mut Module) {
    let is_view = |id: &mut GlobalId| module.globals[*id].variable.decorations.has(Decoration::InHeap);
    let globals: Vec<_> = module.interface.extract_if(.., is_view).collect();
    if globals.is_empty() {
        return;
    }
    let mut extents = Extents::default();
    let views: FxHashMap<_, _> =
        globals.into_iter().map(|id| (id, view(cx, module, id, &mut extents))).collect();
    module.rewrite(cx, |b, id| address(b, id, &views).into());
}

fn address(b: &mut Builder, id: InstId, views: &FxHashMap<GlobalId, View>) -> Option<Value> {
    let (Inst { op, ty, flags, .. }, operands) = (b.function[id], b.operands(id));
    let (&base, rest) = operands.split_first()?;
    let (_, pointee) = b.cx.types.as_pointer(ty)?;
    b.flags = flags;
    if let Some(view) = base.as_global().and_then(|global| views.get(&global)) {
        let (contents, heap, (&first, inner)) = (view.contents.into(), view.heap.into(), rest.split_first()?);
        return Some(match view.kind {
            Kind::Handles => chain(b, pointee, &[contents, heap], rest),
            Kind::Buffers(block) => {
                let descriptor = chain(b, block, &[contents, heap], &[first]);
                let block = b.inst(Op::BufferPointerEXT, block, &[descriptor]).into();
                b.inst(Op::AccessChain, ty, &[&[block], inner].concat()).into()
            }
            Kind::Block => {
                let start = at_byte(b, heap, first);
                chain(b, pointee, &[contents, start], inner)
            }
        });
    }
    let (StorageClass::UntypedConstant, held) = b.cx.types.as_pointer(b.ty(base))? else { return None };
    Some(match op {
        // One chain keeps in sight the member that says how its matrices lie.
        Op::AccessChain => chain(b, pointee, &b.operands(base.as_inst()?), rest),
        Op::Load if b.pointee(id.into()).0 != StorageClass::PhysicalStorageBuffer => {
            b.inst(Op::BufferPointerEXT, ty, &[base]).into()
        }
        Op::ImageTexelPointer => {
            let (image, result) =
                (type_operand(b.cx, held), b.cx.types.pointer(StorageClass::UntypedImage, pointee));
            b.inst(Op::UntypedImageTexelPointerEXT, result, &[&[image.into()], &operands[..]].concat()).into()
        }
        _ => return None,
    })
}

/// The address of a `pointee`. `start` is a type, an address of one, and any first indices.
fn chain(b: &mut Builder, pointee: Type, start: &[Value], indices: &[Value]) -> Value {
    let pointer = b.cx.types.pointer(StorageClass::UntypedConstant, pointee);
    b.inst(Op::UntypedAccessChainKHR, pointer, &[start, indices].concat()).into()
}

fn at_byte(b: &mut Builder, heap: Value, offset: Value) -> Value {
    if offset.as_const().and_then(|offset| b.cx.constants.bits(offset)) == Some(0) {
        return heap;
    }
    let element = Type::of(Scalar::U8);
    let bytes = b.cx.types.intern(TypeKind::Array { element, length: None, stride: Some(1) });
    let bytes = type_operand(b.cx, bytes).into();
    chain(b, element, &[bytes, heap], &[offset])
}

fn view(cx: &mut Context, module: &mut Module, global: GlobalId, extents: &mut Extents) -> View {
    let Variable { ty, class, ref decorations, .. } = module.globals[global].variable;
    let (element, stride) = (cx.types.innermost(ty), decorations.number(Decoration::HeapStride));
    let (contents, kind) = match class {
        _ if class.is_heap() => (element, Kind::Block),
        StorageClass::UniformConstant => (cx.types.array(element, None), Kind::Handles),
        _ => {
            let pointer = cx.types.pointer(class, element);
            (cx.types.array(pointer, None), Kind::Buffers(pointer))
        }
    };
    let contents = extents.heap_type(cx, contents, stride);
    let heap =
        if class == StorageClass::SamplerHeap || matches!(cx.types.kind(element), TypeKind::Sampler { .. }) {
            heap(cx, module, "sampler_heap", BuiltIn::SamplerHeapEXT)
        } else {
            heap(cx, module, "resource_heap", BuiltIn::ResourceHeapEXT)
        };
    View { heap, contents: type_operand(cx, contents), kind }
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
