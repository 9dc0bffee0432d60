//! The types of textures, buffers and streams, and the descriptor heaps that any of them can come from.
//!
//! A buffer is a pointer to a block. The block of a `ConstantBuffer<T>` has the members of `T`; any other has one.

use nanoshade_ir::options::BufferLayout;
use nanoshade_ir::spv::{BuiltIn, Decoration, Dim, ExecutionMode, ImageFormat, StorageClass};
use nanoshade_ir::typed::{ExprId, ExprKind, PlaceKind, VariableId};
use nanoshade_ir::{
    Contents, Decorations, Image, Member, Packing, Scalar, Shape, Span, Struct, Symbol, Type, TypeKind,
    Variable,
};
use rustc_hash::FxHashMap;

use super::Checker;
use super::templates::Argument;
use super::types::{Spelled, TextureKind, Traits};
use crate::sym;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum BufferKind {
    Constant,
    Texture,
    PushConstant,
    ShaderRecord,
    Structured,
    WritableStructured,
    AppendStructured,
    ConsumeStructured,
    Bytes,
    WritableBytes,
    /// `vk::BufferPointer`
    Pointer,
}

impl BufferKind {
    pub fn class(self) -> StorageClass {
        match self {
            BufferKind::Constant => StorageClass::Uniform,
            BufferKind::PushConstant => StorageClass::PushConstant,
            BufferKind::ShaderRecord => StorageClass::ShaderRecordBufferKHR,
            BufferKind::Pointer => StorageClass::PhysicalStorageBuffer,
            _ => StorageClass::StorageBuffer,
        }
    }

    /// Whether the buffer is used as if it were the struct that it holds.
    pub fn is_transparent(self) -> bool {
        matches!(self, Self::Constant | Self::Texture | Self::PushConstant | Self::ShaderRecord)
    }

    pub fn holds_bytes(self) -> bool {
        matches!(self, BufferKind::Bytes | BufferKind::WritableBytes)
    }

    pub fn is_read_only_storage(self) -> bool {
        matches!(self, BufferKind::Texture | BufferKind::Structured | BufferKind::Bytes)
    }
}

/// What a struct stands for that the source did not declare.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Object {
    /// The block of a buffer whose keyword is `name`.
    Buffer {
        name: Symbol,
        kind: BufferKind,
        element: Type,
        order: Option<Decoration>,
        alignment: Option<u32>,
    },
    /// Its members are the stream's number and a vertex.
    Stream(ExecutionMode, Type),
    Record(Symbol),
    Heap,
    /// Its member is an index into a heap.
    Descriptor,
    /// `texture.mips` or `texture.sample`.
    Levels(Type),
    /// Those with the level or the sample picked.
    Level(Type),
}

#[derive(Default)]
pub struct Objects {
    meanings: FxHashMap<Type, Object>,
    types: FxHashMap<Object, Type>,
    /// The view of a heap for each type of resource, and whether it is coherent.
    heaps: FxHashMap<(Type, bool), VariableId>,
    /// Whether a `globallycoherent` variable is being initialised.
    pub wants_coherence: bool,
    builtins: Vec<(BuiltIn, VariableId)>,
    /// The globals through which values of each type are passed to other shaders.
    pub payloads: FxHashMap<(StorageClass, Type), VariableId>,
    /// Whether a variable has moved to other memory since it was declared.
    pub has_moved: bool,
}

impl Objects {
    pub fn get(&self, ty: Type) -> Option<Object> {
        self.meanings.get(&ty).copied()
    }
}

/// The type that the source sees a texel as.
pub fn texel_type(image: Image) -> Type {
    if image.seen_as == Type::VOID { Type::vector(image.texel, image.components) } else { image.seen_as }
}

fn member(name: Symbol, ty: Type) -> Member {
    Member { name, ty, decorations: Decorations::default(), span: Span::NONE }
}

impl Checker<'_> {
    fn object_type(&mut self, object: Object, define: impl FnOnce(&mut Self) -> Struct) -> Type {
        if let Some(&known) = self.lang.objects.types.get(&object) {
            return known;
        }
        let definition = define(self);
        let ty = self.b.cx.types.add_struct(definition);
        self.lang.objects.types.insert(object, ty);
        self.lang.objects.meanings.insert(ty, object);
        ty
    }

    /// The struct for `object`, whose members have no names.
    pub(super) fn helper_type(&mut self, object: Object, name: Symbol, parts: &[Type]) -> Type {
        let members = parts.iter().map(|&ty| member(Symbol::EMPTY, ty)).collect();
        self.object_type(object, |_| Struct { name, members, ..Struct::default() })
    }

    pub(super) fn record_type(&mut self, name: Symbol, fields: &[(Symbol, u8)]) -> Type {
        let members =
            fields.iter().map(|&(name, size)| member(name, Type::vector(Scalar::F32, size))).collect();
        self.object_type(Object::Record(name), |_| Struct { name, members, ..Struct::default() })
    }

    pub(super) fn stream_type(&mut self, name: Symbol, mode: ExecutionMode, vertex: Type) -> Type {
        let ty = self.helper_type(Object::Stream(mode, vertex), name, &[Type::U32, vertex]);
        let id = self.b.cx.types.as_struct(ty).expect("a struct");
        self.b.cx.types[id].decorations.set_number(Decoration::OutputStream, mode.0);
        ty
    }

    /// Vulkan's images hold only scalars of 32 bits, and integers of 64.
    pub(super) fn texture_type(&mut self, image: Image, kind: TextureKind, element: Spelled) -> Spelled {
        let mut scalars = Vec::new();
        let count = self.b.cx.leaf_count(element.ty).filter(|count| (1..=4).contains(count));
        count.into_iter().for_each(|_| self.leaf_types(element.ty, &mut scalars));
        let is_uniform = scalars.iter().all(|&each| each == scalars[0]);
        let texel = match scalars.first().and_then(|first| first.scalar()).filter(|_| is_uniform) {
            _ if element.ty == Type::ERROR => return element,
            Some(scalar @ (Scalar::I64 | Scalar::U64)) => scalar,
            _ if element.ty.shape().is_none()
                && kind != TextureKind::Sampled
                && (image.dim != Dim::DimSubpassData || !self.follows_glslang()) =>
            {
                return self.no_type(
                    "the texel of a writable texture or of a subpass input must be a scalar or a vector",
                );
            }
            Some(Scalar::F16 | Scalar::F32) => Scalar::F32,
            Some(scalar) if scalar != Scalar::F64 => Scalar::integer(32, scalar.is_signed()),
            _ => {
                return self
                    .no_type("a texel must be from one to four scalars of one type, other than `double`");
            }
        };
        let components = scalars.len() as u8;
        let seen_as = if element.ty == Type::vector(texel, components) { Type::VOID } else { element.ty };
        let storage = matches!(kind, TextureKind::Storage | TextureKind::Ordered);
        let image = Image { texel, components, seen_as, storage, ..image };
        let ty = self.b.cx.types.intern(match kind {
            TextureKind::Combined => TypeKind::SampledImage { image },
            TextureKind::Sampled if self.b.cx.options.combines_samplers && image.dim != Dim::DimBuffer => {
                TypeKind::SampledImage { image }
            }
            _ => TypeKind::Image { image },
        });
        let order = if kind == TextureKind::Ordered { Traits::ORDERED } else { Traits::empty() };
        Spelled::from(ty).with((element.traits - Traits::CONST) | order)
    }

    /// The format that a storage image or a texel buffer has unless it is given one.
    pub(super) fn implied_format(&self, spelled: Spelled) -> Option<ImageFormat> {
        use ImageFormat as F;
        let image = self.b.cx.types.as_image(self.b.cx.types.innermost(spelled.ty))?;
        let has_format = (image.storage && image.dim != Dim::DimSubpassData) || image.dim == Dim::DimBuffer;
        let is_16bit = spelled.traits.contains(Traits::RELAXED)
            || image.seen_as.scalar().is_some_and(|scalar| scalar.bits() == 16);
        let [one, two, four] = match (image.texel, is_16bit && !self.follows_glslang()) {
            _ if !has_format || self.b.cx.options.hlsl.unknown_image_formats => return None,
            (Scalar::I64, _) => [F::R64i, F::Unknown, F::Unknown],
            (Scalar::U64, _) => [F::R64ui, F::Unknown, F::Unknown],
            (Scalar::I32, false) => [F::R32i, F::Rg32i, F::Rgba32i],
            (Scalar::I32, true) => [F::R16i, F::Rg16i, F::Rgba16i],
            (Scalar::U32, false) => [F::R32ui, F::Rg32ui, F::Rgba32ui],
            (Scalar::U32, true) => [F::R16ui, F::Rg16ui, F::Rgba16ui],
            (_, false) => [F::R32f, F::Rg32f, F::Rgba32f],
            (_, true) => [F::R16f, F::Rg16f, F::Rgba16f],
        };
        let three = if self.follows_glslang() { four } else { F::Unknown };
        Some([one, two, three, four][usize::from(image.components) - 1])
            .filter(|&format| format != F::Unknown)
    }

    pub(super) fn packing(&self, kind: BufferKind) -> Packing {
        let options = &self.b.cx.options.hlsl;
        let is_constant = kind == BufferKind::Constant
            || (kind == BufferKind::Texture && options.layout == BufferLayout::DirectX);
        if is_constant { options.constant_packing() } else { options.storage_packing() }
    }

    /// A block with no members yet.
    pub(super) fn empty_block(&self, name: Symbol, kind: BufferKind) -> Struct {
        let mut block =
            Struct { name, packing: Some(self.packing(kind)), span: self.b.span, ..Struct::default() };
        block.decorations.add(Decoration::Block);
        block
    }

    pub(super) fn buffer_type(&mut self, name: Symbol, kind: BufferKind, arguments: &[Argument]) -> Type {
        let (element, alignment) = match *arguments {
            [] if kind.holds_bytes() => (Type::U32.into(), None),
            [Argument::Type(element)] if !kind.holds_bytes() => (element, None),
            [Argument::Type(element), alignment] if kind == BufferKind::Pointer => {
                (element, self.size_argument(alignment, 1 << 28))
            }
            _ => {
                return self
                    .no_type(format!("`{}` cannot take these template arguments", self.text(name)))
                    .ty;
            }
        };
        let problem = match self.b.cx.types.contents(element.ty) {
            _ if element.ty == Type::ERROR => return Type::ERROR,
            _ if kind.is_transparent() && self.class_scope(element.ty).is_none() => "must hold a struct",
            contents
                if element.ty == Type::VOID || contents.intersects(Contents::HANDLE | Contents::UNSIZED) =>
            {
                "can hold only numbers, and structs and arrays of them"
            }
            _ => {
                let order = self.majorness(element);
                let object = Object::Buffer { name, kind, element: element.ty, order, alignment };
                let block = self.object_type(object, |c| c.buffer_block(object, element.traits));
                return self.b.cx.types.pointer(kind.class(), block);
            }
        };
        self.error_about(name, problem);
        Type::ERROR
    }

    fn buffer_block(&mut self, object: Object, traits: Traits) -> Struct {
        let Object::Buffer { name, kind, element, order, alignment } = object else {
            return Struct::default();
        };
        // Under glslang's names, a block is called after the first variable to use it.
        let (name, data) = match (self.follows_glslang(), kind) {
            (true, _) => (Symbol::EMPTY, self.intern("@data")),
            (false, _) if kind.holds_bytes() => {
                (self.intern(&format!("type.{}", self.text(name))), Symbol::EMPTY)
            }
            _ => {
                (self.intern(&format!("type.{}.{}", self.text(name), self.dxc_name(element))), Symbol::EMPTY)
            }
        };
        let mut block = self.empty_block(name, kind);
        if let Some(id) = self.b.cx.types.as_struct(element).filter(|_| kind.is_transparent()) {
            block.members = self.b.cx.types[id].members.clone();
        } else {
            let ty = if kind == BufferKind::Pointer { element } else { self.b.cx.types.array(element, None) };
            let mut data = member(data, ty);
            let precision = traits.contains(Traits::RELAXED).then_some(Decoration::RelaxedPrecision);
            order.into_iter().chain(precision).for_each(|decoration| data.decorations.add(decoration));
            block.members.push(data);
        }
        if kind.is_read_only_storage() {
            block.members.iter_mut().for_each(|member| member.decorations.add(Decoration::NonWritable));
        }
        if let BufferKind::AppendStructured | BufferKind::ConsumeStructured = kind {
            block.decorations.add(Decoration::Counted);
        }
        alignment.into_iter().for_each(|bytes| block.decorations.set_number(Decoration::Align, bytes));
        block
    }

    /// How DXC writes a type in the name of a block.
    fn dxc_name(&self, ty: Type) -> String {
        let scalar = self.type_name(ty.with_shape(Shape::Scalar));
        match ty.shape() {
            Some(Shape::Vector { size }) => format!("v{size}{scalar}"),
            Some(Shape::Matrix { columns, rows }) => format!("mat{columns}v{rows}{scalar}"),
            _ => scalar,
        }
    }

    /// The kind and the element of a buffer type.
    pub(super) fn as_buffer(&self, ty: Type) -> Option<(BufferKind, Type)> {
        let (_, block) = self.b.cx.types.as_pointer(ty)?;
        let Object::Buffer { kind, element, .. } = self.lang.objects.get(block)? else { return None };
        Some((kind, element))
    }

    /// The block that a buffer points to.
    pub(super) fn block_of(&mut self, buffer: ExprId) -> ExprId {
        let block = match self.b.module[buffer].kind {
            ExprKind::Address { place } => place,
            _ => self.b.place(PlaceKind::Pointee { pointer: buffer }),
        };
        self.b.load(block)
    }

    /// `value`, unless it loads the block of a global buffer, whose address is what the source means.
    pub(super) fn as_handle(&mut self, value: ExprId) -> ExprId {
        let (ty, types) = (self.b.ty(value), &mut self.b.cx.types);
        let block = types.as_struct(ty).filter(|&id| types[id].packing.is_some());
        let (Some(id), Some(place)) = (block, self.b.module.as_load(value)) else { return value };
        if let (Symbol::EMPTY, Some(variable)) = (types[id].name, self.b.module.root_variable(place)) {
            // glslang has one block for all the structured buffers that are laid out alike.
            let meanings = &self.lang.objects.meanings;
            let contents = |ty: &Type| match meanings.get(ty) {
                Some(&Object::Buffer { kind, element, order, .. })
                    if !kind.is_transparent() && !kind.holds_bytes() =>
                {
                    Some((kind.is_read_only_storage(), element, order))
                }
                _ => None,
            };
            let twins =
                meanings.keys().filter(|other| contents(&ty).is_some() && contents(other) == contents(&ty));
            let name = twins
                .filter_map(|&twin| Some(types[types.as_struct(twin)?].name))
                .find(|&name| name != Symbol::EMPTY);
            types[id].name = name.unwrap_or(self.b.module[variable].name);
        }
        self.b.address(place)
    }

    /// The memory and the type of a global resource of type `ty`.
    pub(super) fn resource_storage(&mut self, ty: Type) -> (StorageClass, Type) {
        match self.b.cx.types.as_pointer(self.b.cx.types.innermost(ty)) {
            Some((class, block)) if class != StorageClass::PhysicalStorageBuffer => {
                (class, self.b.cx.types.with_innermost(ty, block))
            }
            _ => (StorageClass::UniformConstant, ty),
        }
    }

    /// Either heap. What is taken from it decides which.
    pub(super) fn heap(&mut self) -> ExprId {
        let ty = self.helper_type(Object::Heap, sym::ResourceDescriptorHeap, &[]);
        self.b.construct(ty, &[])
    }

    /// The resource of type `ty` that a descriptor stands for.
    pub(super) fn heap_resource(&mut self, descriptor: ExprId, ty: Type) -> ExprId {
        let key = (ty, self.lang.objects.wants_coherence);
        let heap = self.lang.objects.heaps.get(&key).copied().unwrap_or_else(|| {
            let is_sampler = matches!(self.b.cx.types.kind(ty), TypeKind::Sampler { .. });
            let name = if is_sampler { sym::SamplerDescriptorHeap } else { sym::ResourceDescriptorHeap };
            let array = self.b.cx.types.array(ty, None);
            let (class, array) = self.resource_storage(array);
            let mut heap = Variable::new(name, array, class, self.b.span);
            heap.decorations.set_number(Decoration::Heap, is_sampler.into());
            if key.1 {
                heap.decorations.add(Decoration::Coherent);
            }
            if let Some(format) = self.implied_format(ty.into()) {
                heap.decorations.set_number(Decoration::Format, format.0);
            }
            self.b.global(heap)
        });
        self.lang.objects.heaps.insert(key, heap);
        let (base, index) = (self.b.whole(heap), self.only_part(descriptor, 0));
        let place = self.b.place(PlaceKind::Index { base, index });
        let resource = self.b.load(place);
        self.as_handle(resource)
    }

    /// A part of a helper struct whose other parts have no effects.
    pub(super) fn only_part(&mut self, helper: ExprId, index: u32) -> ExprId {
        match self.b.module[helper].kind {
            ExprKind::Op { op: nanoshade_ir::Op::CompositeConstruct, operands } => {
                self.b.module[operands][index as usize]
            }
            _ => self.b.part(helper, index),
        }
    }

    /// The value of a builtin input, which joins the module when it is first used.
    pub(super) fn builtin_input(&mut self, builtin: BuiltIn, ty: Type) -> ExprId {
        let known = self.lang.objects.builtins.iter().find(|&&(each, _)| each == builtin);
        let variable = known.map(|&(_, variable)| variable).unwrap_or_else(|| {
            let mut input = Variable::new(Symbol::EMPTY, ty, StorageClass::Input, self.b.span);
            input.decorations.set_number(Decoration::BuiltIn, builtin.0);
            let variable = self.b.global(input);
            self.lang.objects.builtins.push((builtin, variable));
            variable
        });
        let place = self.b.whole(variable);
        self.b.load(place)
    }

    /// Brings up to date what was built before all was known.
    pub(super) fn finish_objects(&mut self) {
        // A pointer may be declared inside the struct that it points to.
        for (&object, &ty) in &self.lang.objects.types {
            if let (Object::Buffer { kind: BufferKind::Pointer, .. }, Some(id)) =
                (object, self.b.cx.types.as_struct(ty))
            {
                let definition = self.b.cx.types[id].clone();
                self.b.cx.types.define_struct(id, definition);
            }
        }
        if self.lang.objects.has_moved {
            self.b.rewrite_exprs(|b, expr| match expr.kind {
                ExprKind::Address { place } => Some(b.address(place)),
                _ => None,
            });
        }
    }
}
