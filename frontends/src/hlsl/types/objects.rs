//! The structs that stand for builtin objects, which the source does not declare.

use nanoshade_ir::spv::{Decoration, ExecutionMode};
use nanoshade_ir::typed::{ExprId, ExprKind};
use nanoshade_ir::{Member, Op, Scalar, Struct, Symbol, Type, TypeKind};
use rustc_hash::FxHashMap;

use super::buffers::BufferKind;
use crate::hlsl::Checker;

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
    pub(super) meanings: FxHashMap<Type, Object>,
    pub(super) types: FxHashMap<Object, Type>,
}

impl Objects {
    pub fn get(&self, ty: Type) -> Option<Object> {
        self.meanings.get(&ty).copied()
    }
}

impl Checker<'_> {
    pub fn object_type(&mut self, object: Object, define: impl FnOnce(&mut Self) -> Struct) -> Type {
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
    pub fn helper_type(&mut self, object: Object, name: Symbol, parts: &[Type]) -> Type {
        let members = parts.iter().map(|&ty| Member::new(Symbol::EMPTY, ty)).collect();
        self.object_type(object, |_| Struct { name, members, ..Struct::default() })
    }

    pub fn record_type(&mut self, name: Symbol, fields: &[(Symbol, u8)]) -> Type {
        let members =
            fields.iter().map(|&(name, size)| Member::new(name, Type::vector(Scalar::F32, size))).collect();
        self.object_type(Object::Record(name), |_| Struct { name, members, ..Struct::default() })
    }

    pub fn stream_type(&mut self, name: Symbol, mode: ExecutionMode, vertex: Type) -> Type {
        let ty = self.helper_type(Object::Stream(mode, vertex), name, &[Type::U32, vertex]);
        let id = self.b.cx.types.as_struct(ty).expect("a struct");
        self.b.cx.types[id].decorations.set_number(Decoration::OutputStream, mode.0);
        ty
    }

    /// A part of a helper struct whose other parts have no effects.
    pub fn only_part(&mut self, helper: ExprId, index: u32) -> ExprId {
        match self.b.module[helper].kind {
            ExprKind::Op { op: Op::CompositeConstruct, operands } => self.b.module[operands][index as usize],
            _ => self.b.part(helper, index),
        }
    }

    pub fn is_query(&self, ty: Type) -> bool {
        let innermost = self.b.cx.types.kind(self.b.cx.types.innermost(ty));
        matches!(innermost, TypeKind::Opaque { op: Op::TypeRayQueryKHR, .. })
    }
}
