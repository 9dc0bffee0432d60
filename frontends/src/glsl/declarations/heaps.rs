//! The arrays of `GL_EXT_descriptor_heap`, which have no binding and need no size, and the blocks of
//! `GL_EXT_structured_descriptor_heap`, which hold data and descriptors side by side.

use nanoshade_ir::options::Version;
use nanoshade_ir::spv::{Decoration, StorageClass};
use nanoshade_ir::typed::{ExprId, Node, PlaceKind, VariableId};
use nanoshade_ir::{Const, Contents, List, Member, Packing, Struct, Symbol, Type, TypeKind, Variable, hir};
use rustc_hash::FxHashSet;

use super::qualifiers::Qualifiers;
use super::sites::Sites;
use crate::check::{Entity, Language};
use crate::glsl::{Checker, Glsl, GlslEntity};

/// A `resourceheap` or `samplerheap` block.
#[derive(Clone, Copy)]
pub struct HeapBlock {
    /// An array of the block, with an element at each byte of the heap.
    variable: VariableId,
    offset: Offset,
}

#[derive(Clone, Copy)]
enum Offset {
    Constant(Const),
    /// A global that is set when the shader starts.
    Variable(VariableId),
}

impl Checker<'_> {
    /// Checks what a resource says about the heaps, and returns whether it is in one.
    pub fn is_in_heap(&mut self, variable: &Variable) -> bool {
        let (types, has) = (&self.b.cx.types, |decoration| variable.decorations.has(decoration));
        let stride = variable.decorations.number(Decoration::HeapStride);
        let element = types.as_array(variable.ty).map(|(element, _)| types.kind(element));
        let problem = match element {
            _ if !has(Decoration::InHeap) && stride.is_none() => return false,
            _ if !has(Decoration::InHeap) => "has a `descriptor_stride`, and so needs `descriptor_heap`",
            _ if has(Decoration::Binding) || has(Decoration::DescriptorSet) => {
                "is in a heap, and so cannot have a `set` or a `binding`"
            }
            _ if !stride.is_none_or(u32::is_power_of_two) => {
                "has a `descriptor_stride` that is not a power of 2"
            }
            Some(TypeKind::SampledImage { .. }) => {
                "cannot be in a heap: declare its texture and its sampler apart"
            }
            None | Some(TypeKind::Array { .. }) => "is in a heap, and so must be an array of one dimension",
            _ => "",
        };
        if !problem.is_empty() {
            self.error_about(variable.name, problem);
        } else {
            self.use_heaps();
        }
        true
    }

    /// A heap has no `BufferBlock`s.
    fn use_heaps(&mut self) {
        if self.b.cx.options.spirv < Version::new(1, 3) {
            self.use_storage_buffers();
        }
    }

    pub fn is_heap(&self, qualifiers: List<hir::Qualifier>) -> bool {
        self.storage_class(qualifiers).is_some_and(StorageClass::is_heap)
    }

    /// Declares a block as the type of a descriptor, which is a pointer to it.
    pub fn buffer_type(&mut self, mut block: Struct, class: StorageClass, qualifiers: &Qualifiers) -> Type {
        let (name, span, has) = (block.name, block.span, |kind| qualifiers.decorations.has(kind));
        let is_bound = has(Decoration::Binding) || has(Decoration::DescriptorSet);
        self.check(
            class.is_resource() && !is_bound,
            "a buffer in a heap must be `uniform` or `buffer`, without a `set` or a `binding`",
        );
        block.decorations.add(Decoration::InHeap);
        let block = self.b.cx.types.add_struct(block);
        let ty = self.b.cx.types.pointer(class, block);
        self.declare_name(name, Entity::Type(ty), span);
        ty
    }

    pub fn heap_block(
        &mut self,
        name: Symbol,
        heap: StorageClass,
        list: List<hir::Qualifier>,
        instance: Option<&hir::Declarator>,
        body: List<hir::StmtId>,
    ) {
        let (span, qualifiers) = (self.b.span, self.qualifiers(list, Sites::HEAP_BLOCK));
        self.check(self.function.is_none(), "a block must be declared outside any function");
        self.check(instance.is_none_or(|each| each.dimensions.is_empty()), "a heap block cannot be an array");
        self.use_heaps();
        let offset = self.heap_offset(qualifiers.heap_offset);
        let mut members = self.members(body, Sites::HEAP_MEMBER, None);
        members.iter().for_each(|member| self.heap_member(member, heap));
        self.b.span = span;
        let has_implicit_size = self.settle_members(&mut members, heap, &qualifiers);
        self.check(!has_implicit_size, "only the last member of a heap block can lack a size");

        let names: Vec<_> = match instance {
            Some(instance) => vec![(instance.name, None, instance.span)],
            None => members
                .iter()
                .zip(0..)
                .map(|(member, index)| (member.name, Some(index), member.span))
                .collect(),
        };
        let mut block = Struct {
            name,
            members,
            packing: qualifiers.packing.or(Some(Packing::Scalar)),
            span,
            ..Struct::default()
        };
        block.decorations.add(Decoration::Block);
        let block = self.b.cx.types.add_struct(block);
        let ty = self.b.cx.types.array(block, None);
        let mut variable = Variable::new(
            instance.map_or(Symbol::EMPTY, |each| each.name),
            self.within_nesting_limit(ty),
            heap,
            span,
        );
        variable.decorations.add(Decoration::InHeap);
        let block = HeapBlock { variable: self.b.global(variable), offset };
        self.declare_name(name, Entity::Language(GlslEntity::Block), span);
        for (name, member, span) in names {
            self.declare_name(name, Entity::Language(GlslEntity::Heap(block, member)), span);
        }
    }

    fn heap_offset(&mut self, written: Option<hir::ExprId>) -> Offset {
        let offset = match written {
            Some(written) => self.with_operands([written], |c, [offset]| Glsl::integer(c, offset)),
            None => self.b.number(Type::U32, 0.0),
        };
        let offset = self.b.convert(offset, Type::U32);
        if let Some(constant) = self.b.module.as_const(offset) {
            return Offset::Constant(constant);
        }
        let is_writable = |node| matches!(node, Node::Expr(expr) if self.b.module.as_load(expr).is_some_and(|place| self.is_writable(place)));
        let can_change = self.b.module.walk(Node::Expr(offset)).any(is_writable);
        self.check(!can_change, "a `heap_offset` cannot come from something that the shader can write");
        let variable =
            self.b.global(Variable::new(Symbol::EMPTY, Type::U32, StorageClass::Private, self.b.span));
        if !self.is_error(offset) {
            let place = self.b.whole(variable);
            let assignment = self.b.assign(place, offset);
            self.emit(assignment);
        }
        Offset::Variable(variable)
    }

    /// Checks that a member's descriptors belong in `heap`.
    fn heap_member(&mut self, member: &Member, heap: StorageClass) {
        self.b.span = member.span;
        let (types, mut pending, mut seen) = (&mut self.b.cx.types, vec![member.ty], FxHashSet::default());
        let (size, mut fits) = (member.decorations.number(Decoration::HeapStride), true);
        while let Some(ty) = pending.pop().map(|ty| types.innermost(ty)) {
            match types.kind(ty) {
                _ if !types.contents(ty).contains(Contents::HANDLE) || !seen.insert(ty) => {}
                TypeKind::Struct { id } => pending.extend(types[id].members.iter().map(|each| each.ty)),
                TypeKind::SampledImage { .. } => fits = false,
                kind => {
                    fits &= matches!(kind, TypeKind::Sampler { .. }) == (heap == StorageClass::SamplerHeap)
                }
            }
            // SPIR-V has no place for these on a descriptor, so they hold for every buffer of its type.
            if let Some((class, block)) = types.as_pointer(ty).filter(|(class, _)| class.is_resource())
                && let Some(block) = types.as_struct(block).filter(|_| class == StorageClass::StorageBuffer)
            {
                let is_kept = |kind| matches!(kind, Decoration::Coherent | Decoration::Volatile);
                types[block]
                    .members
                    .iter_mut()
                    .for_each(|each| each.decorations.inherit(&member.decorations, is_kept));
            }
        }
        let element = types.innermost(member.ty);
        let is_descriptor =
            types.contents(element).contains(Contents::HANDLE) && types.as_struct(element).is_none();
        if !fits {
            self.error_about(member.name, "is in the wrong heap: samplers go in a `samplerheap`, and textures, images and buffers in a `resourceheap`");
        } else if size.is_some_and(|size| size == 0 || !is_descriptor) {
            self.error_about(
                member.name,
                "can have a `descriptor_size` only if it is a descriptor, and only one above 0",
            );
        }
    }

    /// What the name of a heap block, or of one of its members, stands for.
    pub fn heap_value(&mut self, HeapBlock { variable, offset }: HeapBlock, member: Option<u32>) -> ExprId {
        let index = match offset {
            Offset::Constant(constant) => self.b.constant(constant),
            Offset::Variable(variable) => {
                let place = self.b.whole(variable);
                self.b.load(place)
            }
        };
        let base = self.b.whole(variable);
        let block = self.b.place(PlaceKind::Index { base, index });
        let place = member.map_or(block, |member| self.b.part_place(block, member));
        self.b.load(place)
    }

    /// Keeps the module from spelling storage buffers as SPIR-V did before 1.3.
    pub fn use_storage_buffers(&mut self) {
        let name = self.b.cx.symbols.intern("SPV_KHR_storage_buffer_storage_class");
        self.need_extension(name);
    }
}
