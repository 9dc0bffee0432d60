//! The reference types of `GL_EXT_buffer_reference`, and the arithmetic that `GL_EXT_buffer_reference2` adds.

use nanoshade_ir::layout::{self, Rules};
use nanoshade_ir::spv::{Decoration, StorageClass};
use nanoshade_ir::typed::{ExprId, PlaceKind};
use nanoshade_ir::{BinaryOp, Contents, List, Op, Packing, Scalar, StructId, Symbol, Type, TypeKind, hir};

use crate::check::{Entity, Operation};
use crate::glsl::declarations::qualifiers::Setting;
use crate::glsl::declarations::sites::Sites;
use crate::glsl::{Checker, features};

const ADDRESS: Type = Type::of(Scalar::U64);
const DISTANCE: Type = Type::of(Scalar::I64);

impl Checker<'_> {
    /// `layout(buffer_reference) buffer name;`
    pub fn forward_reference(&mut self, name: Symbol, list: List<hir::Qualifier>) {
        let is_reference = self.qualifiers(list, Sites::BUFFER_BLOCK).is(Setting::BufferReference);
        if self.check(is_reference, "only a `buffer_reference` block can be declared without its members") {
            self.reference_type(name);
        }
    }

    /// Declares `name` as a reference to a block that has no members yet, unless it is that already.
    pub fn reference_type(&mut self, name: Symbol) -> StructId {
        let types = &mut self.b.cx.types;
        if let Some(Entity::Type(ty)) = self.scopes.get(name)
            && let Some(id) = types.as_pointer(ty).and_then(|(_, block)| types.as_struct(block))
            && types[id].members.is_empty()
        {
            return id;
        }
        let id = types.declare_struct();
        types[id].name = name;
        let block = types.intern(TypeKind::Struct { id });
        let ty = types.pointer(StorageClass::PhysicalStorageBuffer, block);
        self.declare_name(name, Entity::Type(ty), self.b.span);
        id
    }

    /// The block that `value` refers to, if it is a reference or a buffer's descriptor, and otherwise `value` itself.
    pub fn dereferenced(&mut self, value: ExprId) -> ExprId {
        if self.b.cx.types.as_pointer(self.b.ty(value)).is_none() {
            return value;
        }
        let block = self.b.place(PlaceKind::Pointee { pointer: value });
        self.b.load(block)
    }

    pub fn is_reference(&self, ty: Type) -> bool {
        matches!(self.b.cx.types.as_pointer(ty), Some((StorageClass::PhysicalStorageBuffer, _)))
    }

    /// The distance in bytes between two blocks that references of type `ty` would find next to each other.
    fn reference_stride(&mut self, ty: Type) -> Option<f64> {
        let cx = &*self.b.cx;
        let block = cx
            .types
            .as_pointer(ty)
            .map(|(_, block)| block)
            .filter(|&block| !cx.types.contents(block).contains(Contents::UNSIZED))?;
        let definition = &cx.types[cx.types.as_struct(block)?];
        let last = layout::Layouts::default()
            .members(
                cx,
                cx.types.as_struct(block)?,
                Rules::new(definition.packing.unwrap_or(Packing::Std430)),
            )
            .ok()?
            .pop()?;
        let size = (last.offset + last.layout.size)
            .checked_next_multiple_of(definition.decorations.number(Decoration::Align)?)?;
        self.require(&features::REFERENCE_ARITHMETIC, "arithmetic on a reference");
        Some(size.into())
    }

    /// How to step a reference of type `ty` by `count` blocks.
    pub fn reference_step(&mut self, operator: BinaryOp, ty: Type, count: ExprId) -> Option<Operation> {
        let op = [(BinaryOp::Add, Op::IAdd), (BinaryOp::Subtract, Op::ISub)]
            .into_iter()
            .find(|(each, _)| *each == operator)?
            .1;
        self.b.ty(count).scalar().filter(|scalar| scalar.is_integer() && self.b.ty(count).is_scalar())?;
        let stride = self.reference_stride(ty)?;
        let operands = [self.b.convert(count, ADDRESS), self.b.number(ADDRESS, stride)];
        Some(Operation { op, domain: ADDRESS, right: self.b.op(Op::IMul, ADDRESS, &operands) })
    }

    /// `left + right` or `left - right`, where at least one is a reference.
    pub fn reference_arithmetic(
        &mut self,
        operator: BinaryOp,
        left: ExprId,
        right: ExprId,
    ) -> Option<ExprId> {
        let (left_ty, right_ty) = (self.b.ty(left), self.b.ty(right));
        if operator == BinaryOp::Subtract && left_ty == right_ty {
            let stride = self.reference_stride(left_ty)?;
            let addresses = [left, right].map(|reference| self.b.convert(reference, ADDRESS));
            let operands = [self.b.op(Op::ISub, DISTANCE, &addresses), self.b.number(DISTANCE, stride)];
            return Some(self.b.op(Op::SDiv, DISTANCE, &operands));
        }
        let is_swapped = !self.is_reference(left_ty);
        let (reference, count) =
            if is_swapped { (operator == BinaryOp::Add).then_some((right, left))? } else { (left, right) };
        let ty = self.b.ty(reference);
        let Operation { op, right: bytes, .. } = self.reference_step(operator, ty, count)?;
        let address = self.b.convert(reference, ADDRESS);
        let address = self.b.op(op, ADDRESS, &if is_swapped { [bytes, address] } else { [address, bytes] });
        Some(self.b.convert(address, ty))
    }
}
