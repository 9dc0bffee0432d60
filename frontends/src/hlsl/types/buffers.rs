//! The types of buffers.
//!
//! A buffer is a pointer to a block. The block of a `ConstantBuffer<T>` has the members of `T`; any other has one.

use nanoshade_ir::options::BufferLayout;
use nanoshade_ir::spv::{Decoration, StorageClass};
use nanoshade_ir::typed::ExprId;
use nanoshade_ir::{Contents, Member, Packing, Shape, Struct, Symbol, Type};

use super::Traits;
use super::objects::Object;
use crate::hlsl::Checker;
use crate::hlsl::templates::Argument;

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

    pub fn has_counter(self) -> bool {
        matches!(self, Self::WritableStructured | Self::AppendStructured | Self::ConsumeStructured)
    }

    pub fn holds_bytes(self) -> bool {
        matches!(self, BufferKind::Bytes | BufferKind::WritableBytes)
    }

    pub fn is_read_only_storage(self) -> bool {
        matches!(self, BufferKind::Texture | BufferKind::Structured | BufferKind::Bytes)
    }
}

impl Checker<'_> {
    pub fn packing(&self, kind: BufferKind) -> Packing {
        let options = &self.b.cx.options.hlsl;
        let is_constant = kind == BufferKind::Constant
            || (kind == BufferKind::Texture && options.layout == BufferLayout::DirectX);
        if is_constant { options.constant_packing() } else { options.storage_packing() }
    }

    /// A block with no members yet.
    pub fn empty_block(&self, name: Symbol, kind: BufferKind) -> Struct {
        let mut block =
            Struct { name, packing: Some(self.packing(kind)), span: self.b.span, ..Struct::default() };
        block.decorations.add(Decoration::Block);
        block
    }

    pub fn buffer_type(&mut self, name: Symbol, kind: BufferKind, arguments: &[Argument]) -> Type {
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
            let mut data = Member::new(data, ty);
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
        if let Some(bytes) = alignment {
            block.decorations.set_number(Decoration::Align, bytes);
        }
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
    pub fn as_buffer(&self, ty: Type) -> Option<(BufferKind, Type)> {
        let (_, block) = self.b.cx.types.as_pointer(ty)?;
        let Object::Buffer { kind, element, .. } = self.lang.objects.get(block)? else { return None };
        Some((kind, element))
    }

    /// The block that a buffer points to.
    pub fn block_of(&mut self, buffer: ExprId) -> ExprId {
        let block = self.b.pointee(buffer);
        self.b.load(block)
    }

    /// `value`, unless it loads the block of a global buffer, whose address is what the source means.
    pub fn as_handle(&mut self, value: ExprId) -> ExprId {
        let (ty, types) = (self.b.ty(value), &self.b.cx.types);
        let block = types.as_struct(ty).filter(|&id| types[id].packing.is_some());
        let (Some(id), Some(place)) = (block, self.b.module.as_load(value)) else { return value };
        if let (Symbol::EMPTY, Some(variable)) = (types[id].name, self.b.module.root_variable(place)) {
            self.b.cx.types[id].name = self.name_of_like_block(ty).unwrap_or(self.b.module[variable].name);
        }
        self.b.address(place)
    }

    /// glslang has one block, and so one name, for all the structured buffers that are laid out alike.
    fn name_of_like_block(&self, block: Type) -> Option<Symbol> {
        let (objects, types) = (&self.lang.objects, &self.b.cx.types);
        let contents = |ty: Type| match objects.get(ty)? {
            Object::Buffer { kind, element, order, .. } if !kind.is_transparent() && !kind.holds_bytes() => {
                Some((kind.is_read_only_storage(), element, order))
            }
            _ => None,
        };
        let own = contents(block)?;
        let twins = objects.meanings.keys().filter(|&&other| contents(other) == Some(own));
        twins.filter_map(|&twin| Some(types[types.as_struct(twin)?].name)).find(|&name| name != Symbol::EMPTY)
    }

    /// The memory and the type of a global resource of type `ty`.
    pub fn resource_storage(&mut self, ty: Type) -> (StorageClass, Type) {
        match self.b.cx.types.as_pointer(self.b.cx.types.innermost(ty)) {
            Some((class, block)) if class != StorageClass::PhysicalStorageBuffer => {
                (class, self.b.cx.types.with_innermost(ty, block))
            }
            _ => (StorageClass::UniformConstant, ty),
        }
    }

    /// Defines the blocks of pointers again, since one may be declared inside the struct that it points to.
    pub fn complete_pointees(&mut self) {
        for (&object, &ty) in &self.lang.objects.types {
            if let (Object::Buffer { kind: BufferKind::Pointer, .. }, Some(id)) =
                (object, self.b.cx.types.as_struct(ty))
            {
                let definition = self.b.cx.types[id].clone();
                self.b.cx.types.define_struct(id, definition);
            }
        }
    }
}
