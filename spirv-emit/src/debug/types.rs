//! Types, for a debugger.

use nanoshade_ir::spv::{Decoration, StorageClass};
use nanoshade_ir::{Op, Scalar, Shape, Span, StructId, Type, TypeKind};
use spirv::NonsemanticShaderDebuginfo100Op as DebugOp;

use super::Subject;
use super::scopes::IS_PUBLIC;
use crate::section::Words;
use crate::{Emitter, Id};

/// The value of `DebugCompositeType` that says `Structure`.
const STRUCTURE: u32 = 1;

impl Emitter<'_> {
    pub(super) fn debug_type(&mut self, ty: Type) -> Id {
        self.once(Subject::Type(ty), |this| match this.cx.types.kind(ty) {
            TypeKind::Void | TypeKind::Error => this.ty(Type::VOID),
            TypeKind::Numeric { scalar, shape } => this.debug_numeric(scalar, shape),
            TypeKind::Array { element, length, .. } => {
                let length = length.and_then(|length| this.cx.constants.default_integer(length));
                let operands = [this.debug_type(element), this.numbers([length.unwrap_or(0) as u32])[0]];
                this.describe(DebugOp::DebugTypeArray, &operands)
            }
            TypeKind::Struct { id } => this.debug_struct(id),
            // It may point to the struct that holds it, and nothing here may refer forward.
            TypeKind::Pointer { class: StorageClass::PhysicalStorageBuffer, .. } => {
                this.debug_type(Type::of(Scalar::U64))
            }
            TypeKind::Pointer { pointee, .. } => this.debug_type(pointee),
            TypeKind::Image { .. } => this.debug_opaque(Op::TypeImage),
            TypeKind::SampledImage { .. } => this.debug_opaque(Op::TypeSampledImage),
            TypeKind::Sampler { .. } => this.debug_opaque(Op::TypeSampler),
            TypeKind::Parametric { op, .. } | TypeKind::Opaque { op, .. } => this.debug_opaque(op),
        })
    }

    fn debug_numeric(&mut self, scalar: Scalar, shape: Shape) -> Id {
        match shape {
            Shape::Scalar => self.debug_scalar(scalar),
            Shape::Vector { size: 1 } => self.debug_type(Type::of(scalar)),
            Shape::Vector { size } => {
                let operands = [self.debug_type(Type::of(scalar)), self.numbers([size.into()])[0]];
                self.describe(DebugOp::DebugTypeVector, &operands)
            }
            // The signature of an inlined function may have a shape that SPIR-V lacks.
            Shape::Matrix { columns: 1, rows: size } | Shape::Matrix { columns: size, rows: 1 } => {
                self.debug_type(Type::vector(scalar, size))
            }
            Shape::Matrix { columns, rows } => {
                let (column, [count]) =
                    (self.debug_type(Type::vector(scalar, rows)), self.numbers([columns.into()]));
                let (boolean, is_column_major) = (self.ty(Type::BOOL), self.fresh_id());
                self.declarations.write(Op::ConstantTrue, &[boolean, is_column_major]);
                self.describe(DebugOp::DebugTypeMatrix, &[column, count, is_column_major])
            }
        }
    }

    fn debug_scalar(&mut self, scalar: Scalar) -> Id {
        // With each, its `DebugBaseTypeAttributeEncoding`.
        let (kind, encoding) = match scalar {
            Scalar::Bool => ("bool", 2),
            _ if scalar.is_float() => ("float", 3),
            _ if scalar.is_signed() => ("int", 4),
            _ => ("uint", 6),
        };
        let bits = if scalar == Scalar::Bool { 32 } else { scalar.bits() };
        let name = match scalar {
            _ if bits == 32 => kind.to_owned(),
            Scalar::F64 => "double".to_owned(),
            _ if scalar.is_float() && scalar != Scalar::F16 => scalar.name().to_owned(),
            _ => format!("{kind}{bits}_t"),
        };
        let (name, [bits, encoding, flags]) = (self.debug_string(&name), self.numbers([bits, encoding, 0]));
        self.describe(DebugOp::DebugTypeBasic, &[name, bits, encoding, flags])
    }

    fn debug_struct(&mut self, id: StructId) -> Id {
        let (cx, mut members) = (self.cx, Words::new());
        for member in &cx.types[id].members {
            let (name, ty) = (self.debug_string(&cx.symbols[member.name]), self.debug_type(member.ty));
            let [source, line, column] = self.position(member.span);
            let offset = member.decorations.number(Decoration::Offset).unwrap_or(0).wrapping_mul(8);
            let [offset, size, flags] = self.numbers([offset, 0, IS_PUBLIC]);
            let operands = [name, ty, source, line, column, offset, size, flags];
            members.push(self.describe(DebugOp::DebugTypeMember, &operands));
        }
        let [size] = self.numbers([0]);
        self.debug_composite(&cx.symbols[cx.types[id].name], cx.types[id].span, size, &members)
    }

    /// The instruction set has an opaque type be a struct of no size, whose name starts with `@`.
    fn debug_opaque(&mut self, op: Op) -> Id {
        let size = self.bare(DebugOp::DebugInfoNone);
        self.debug_composite(&format!("@{}", op.name().trim_start_matches("Type")), Span::NONE, size, &[])
    }

    fn debug_composite(&mut self, name: &str, span: Span, size: Id, members: &[Id]) -> Id {
        let (name, unit, [tag, flags]) =
            (self.debug_string(name), self.compilation_unit(), self.numbers([STRUCTURE, IS_PUBLIC]));
        let [source, line, column] = self.position(span);
        let operands = [&[name, tag, source, line, column, unit, name, size, flags], members].concat();
        self.describe(DebugOp::DebugTypeComposite, &operands)
    }
}
