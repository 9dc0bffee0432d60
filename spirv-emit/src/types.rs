//! Type declarations.

use nanoshade_ir::spv::{Capability, Decoration, FPEncoding, StorageClass};
use nanoshade_ir::{Const, Contents, Image, Op, Scalar, Shape, StructId, Type, TypeKind};
use rustc_hash::FxHashMap;

use crate::inference::{BITS_8, BITS_16};
use crate::section::{Words, opcode};
use crate::target::Feature;
use crate::{Emitter, Id, slot};

/// A set of scalar types.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Scalars(u32);

impl Scalars {
    pub const fn of(scalars: &[Scalar]) -> Scalars {
        match scalars {
            [] => Scalars(0),
            [first, rest @ ..] => Scalars(1 << *first as u32 | Scalars::of(rest).0),
        }
    }

    pub fn intersects(self, other: Scalars) -> bool {
        self.0 & other.0 != 0
    }

    /// Those that `other` has too.
    pub fn among(self, other: Scalars) -> Scalars {
        Scalars(self.0 & other.0)
    }

    pub fn add(&mut self, other: Scalars) {
        self.0 |= other.0;
    }

    pub fn remove(&mut self, other: Scalars) {
        self.0 &= !other.0;
    }

    /// The size in bytes of the widest.
    pub fn widest(self) -> u32 {
        let present = Scalar::ALL.iter().filter(|&&scalar| self.intersects(Scalars::of(&[scalar])));
        present.map(|scalar| scalar.bits().div_ceil(8)).max().unwrap_or(1)
    }
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Declared {
    pub id: Id,
    /// The scalars that a value of the type holds.
    pub scalars: Scalars,
}

pub(crate) struct TypeTable {
    declared: Vec<Declared>,
    /// Every scalar type that has been declared.
    pub scalars: Scalars,
    /// The 8- and 16-bit ones that nothing has computed with so far.
    pub only_stored: Scalars,
    /// The declarations that several [`Type`]s can share, since SPIR-V records less of a handle than they do.
    shared: FxHashMap<(Op, Words), Id>,
    /// Physical pointers that have only a forward declaration, each with its pointee.
    forward: Vec<(Id, Type)>,
    /// How many declarations are waiting for their parts.
    depth: u32,
}

impl Default for TypeTable {
    fn default() -> TypeTable {
        let (scalars, shared, forward) = Default::default();
        let only_stored = Scalars(BITS_8.0 | BITS_16.0);
        TypeTable { declared: Vec::with_capacity(1280), scalars, only_stored, shared, forward, depth: 0 }
    }
}

impl Emitter<'_> {
    /// The id of `ty`.
    #[inline]
    pub fn ty(&mut self, ty: Type) -> Id {
        self.declared(ty).id
    }

    #[inline]
    pub fn declared(&mut self, ty: Type) -> Declared {
        match self.types.declared.get(ty.index()) {
            Some(&known) if known.id != 0 => known,
            _ => self.declare_type(ty),
        }
    }

    fn declare_type(&mut self, ty: Type) -> Declared {
        self.types.depth += 1;
        let declared = self.write_type(ty);
        *slot(&mut self.types.declared, ty.index()) = declared;
        // Pointers are followed only from the top, so neither a cycle nor a long chain of them recurses.
        while self.types.depth == 1
            && let Some((id, pointee)) = self.types.forward.pop()
        {
            let pointee = self.physical_pointee(pointee);
            self.declarations.write(Op::TypePointer, &[id, StorageClass::PhysicalStorageBuffer.0, pointee]);
        }
        self.types.depth -= 1;
        declared
    }

    fn write_type(&mut self, ty: Type) -> Declared {
        let id = match self.cx.types.kind(ty) {
            TypeKind::Numeric { scalar, shape } => {
                return Declared { id: self.numeric(ty, scalar, shape), scalars: Scalars::of(&[scalar]) };
            }
            TypeKind::Array { element, length, stride } => return self.array(element, length, stride),
            TypeKind::Struct { id } => return self.structure(id),
            TypeKind::Pointer { class: StorageClass::PhysicalStorageBuffer, pointee } => {
                return Declared { id: self.physical_pointer(pointee), scalars: Scalars::of(&[Scalar::U64]) };
            }
            TypeKind::Pointer { class: StorageClass::UntypedConstant, .. } => {
                self.untyped_pointer(StorageClass::UniformConstant)
            }
            TypeKind::Pointer { class: StorageClass::UntypedImage, .. } => {
                self.untyped_pointer(StorageClass::Image)
            }
            TypeKind::Pointer { class, pointee } => {
                self.requirements.add(class.requirement());
                let operands = [class.0, self.ty(pointee)];
                self.derived_type(pointee, Op::TypePointer, &operands)
            }
            TypeKind::Image { image } => self.image(image),
            TypeKind::SampledImage { image } => {
                let image = self.image(image);
                self.shared_type(Op::TypeSampledImage, &[image])
            }
            TypeKind::Sampler { .. } => self.shared_type(Op::TypeSampler, &[]),
            TypeKind::Parametric { op, scalar, parameters } => {
                return self.parametric(ty, op, scalar, parameters);
            }
            TypeKind::Opaque { op: Op::TypeHeapArray, parameters } => self.heap_array(parameters),
            TypeKind::Opaque { op: Op::TypeText, parameters } => self.text(parameters),
            TypeKind::Opaque { op, parameters } => return self.opaque(op, parameters),
            TypeKind::Void | TypeKind::Error => self.new_type(Op::TypeVoid, &[]),
        };
        Declared { id, scalars: Scalars::default() }
    }

    fn new_type(&mut self, op: Op, operands: &[u32]) -> Id {
        let (opcode, operands) = match operands {
            [opcode, rest @ ..] if op == Op::Inline => (*opcode, rest),
            _ => (opcode(op), operands),
        };
        let (id, start) = (self.fresh_id(), self.declarations.begin());
        self.declarations.push(id);
        self.declarations.extend(operands);
        self.declarations.end_as(start, opcode);
        id
    }

    /// Declares a type, unless the same declaration has been written before.
    pub fn shared_type(&mut self, op: Op, operands: &[u32]) -> Id {
        let key = (op, Words::from_slice(operands));
        self.types.shared.get(&key).copied().unwrap_or_else(|| {
            let id = self.new_type(op, operands);
            self.types.shared.insert(key, id);
            id
        })
    }

    /// Declares an array of, or a pointer to, `base`.
    fn derived_type(&mut self, base: Type, op: Op, operands: &[u32]) -> Id {
        let is_handle = self.cx.types.contents(base).contains(Contents::HANDLE);
        if is_handle { self.shared_type(op, operands) } else { self.new_type(op, operands) }
    }

    fn numeric(&mut self, ty: Type, scalar: Scalar, shape: Shape) -> Id {
        let (op, part, count) = match shape {
            Shape::Scalar => return self.scalar(scalar),
            Shape::Vector { size } => (Op::TypeVector, Shape::Scalar, size),
            Shape::Matrix { columns, rows } => (Op::TypeMatrix, Shape::Vector { size: rows }, columns),
        };
        let part = self.ty(ty.with_shape(part));
        self.new_type(op, &[part, count.into()])
    }

    fn scalar(&mut self, scalar: Scalar) -> Id {
        self.types.scalars.add(Scalars::of(&[scalar]));
        let (capability, encoding) = match scalar {
            Scalar::I64 | Scalar::U64 => (Capability::Int64, None),
            Scalar::F64 => (Capability::Float64, None),
            Scalar::BF16 => (Capability::BFloat16TypeKHR, Some(FPEncoding::BFloat16KHR)),
            Scalar::E4M3 => (Capability::Float8EXT, Some(FPEncoding::Float8E4M3EXT)),
            Scalar::E5M2 => (Capability::Float8EXT, Some(FPEncoding::Float8E5M2EXT)),
            Scalar::E2M3 => (Capability::Float6EXT, Some(FPEncoding::Float6E2M3EXT)),
            Scalar::E3M2 => (Capability::Float6EXT, Some(FPEncoding::Float6E3M2EXT)),
            Scalar::E2M1 => (Capability::Float4EXT, Some(FPEncoding::Float4E2M1EXT)),
            Scalar::UE8M0 => (Capability::Float8UnsignedE8M0EXT, Some(FPEncoding::Float8UnsignedE8M0EXT)),
            Scalar::MI8 => (Capability::MXInt8EXT, Some(FPEncoding::MXInt8EXT)),
            _ => (Capability::Shader, None),
        };
        self.requirements.capability(capability);
        match encoding {
            Some(encoding) => self.new_type(Op::TypeFloat, &[scalar.bits(), encoding.0]),
            None if scalar.is_float() => self.new_type(Op::TypeFloat, &[scalar.bits()]),
            None if scalar == Scalar::Bool => self.new_type(Op::TypeBool, &[]),
            None => self.new_type(Op::TypeInt, &[scalar.bits(), scalar.is_signed().into()]),
        }
    }

    fn array(&mut self, element: Type, length: Option<Const>, stride: Option<u32>) -> Declared {
        let Declared { id: element_id, scalars } = self.declared(element);
        let id = match length.map(|length| self.constant(length)) {
            Some(length) => self.derived_type(element, Op::TypeArray, &[element_id, length]),
            None => self.derived_type(element, Op::TypeRuntimeArray, &[element_id]),
        };
        if let Some(stride) = stride {
            self.decorations.write(Op::Decorate, &[id, Decoration::ArrayStride.0, stride]);
        }
        Declared { id, scalars }
    }

    fn structure(&mut self, id: StructId) -> Declared {
        let definition = &self.cx.types[id];
        let (mut members, mut scalars) = (Words::new(), Scalars::default());
        for member in &definition.members {
            let declared = self.declared(member.ty);
            self.declare_operands(&member.decorations);
            members.push(declared.id);
            scalars.add(declared.scalars);
        }
        let id = self.new_type(Op::TypeStruct, &members);
        self.name(&[id], definition.name);
        self.decorate(&[id], &definition.decorations);
        for (index, member) in (0..).zip(&definition.members) {
            self.name(&[id, index], member.name);
            self.decorate(&[id, index], &member.decorations);
        }
        Declared { id, scalars }
    }

    fn physical_pointer(&mut self, pointee: Type) -> Id {
        let class = StorageClass::PhysicalStorageBuffer;
        self.requirements.add(class.requirement());
        let is_known = self.types.declared.get(pointee.index()).is_some_and(|known| known.id != 0);
        if is_known || self.cx.types.as_struct(pointee).is_none() {
            let pointee = self.physical_pointee(pointee);
            return self.new_type(Op::TypePointer, &[class.0, pointee]);
        }
        let id = self.new_type(Op::TypeForwardPointer, &[class.0]);
        self.types.forward.push((id, pointee));
        id
    }

    fn physical_pointee(&mut self, pointee: Type) -> Id {
        let declared = self.declared(pointee);
        self.store_in(StorageClass::PhysicalStorageBuffer, declared.scalars);
        declared.id
    }

    fn untyped_pointer(&mut self, class: StorageClass) -> Id {
        self.requirements.add(Op::TypeUntypedPointerKHR.requirement());
        self.shared_type(Op::TypeUntypedPointerKHR, &[class.0])
    }

    fn heap_array(&mut self, parameters: Const) -> Id {
        let mut operands: Words =
            self.cx.constants.parts(parameters).iter().map(|&part| self.constant(part)).collect();
        let stride = operands.remove(1);
        let id =
            self.new_type(if operands.len() == 1 { Op::TypeRuntimeArray } else { Op::TypeArray }, &operands);
        self.requirements.feature(Feature::DecorationId(Decoration::ArrayStrideIdEXT));
        self.decorations.write(Op::DecorateId, &[id, Decoration::ArrayStrideIdEXT.0, stride]);
        id
    }

    fn text(&mut self, parameters: Const) -> Id {
        let parameters = self.cx.constants.parts(parameters);
        let operands = [self.computed_type(Type::of(Scalar::I8)), self.constant(parameters[0])];
        let id = self.new_type(Op::TypeArray, &operands);
        self.mark(id, Decoration::UTFEncodedKHR);
        if let Some(stride) = parameters.get(1).and_then(|stride| stride.as_literal()) {
            self.decorations.write(Op::Decorate, &[id, Decoration::ArrayStride.0, stride]);
        }
        id
    }

    fn image(&mut self, image: Image) -> Id {
        self.infer_for_image(image);
        let Image { dim, depth, arrayed, multisampled, format, .. } = image;
        let (texel, sampled) = (self.ty(Type::of(image.texel)), if image.storage { 2 } else { 1 });
        let operands = [texel, dim.0, depth.into(), arrayed.into(), multisampled.into(), sampled, format.0];
        self.shared_type(Op::TypeImage, &operands)
    }

    fn parametric(&mut self, ty: Type, op: Op, scalar: Scalar, parameters: Const) -> Declared {
        let Declared { id: component, scalars } = self.declared(Type::of(scalar));
        self.infer_for_opaque_type(op, scalars);
        if let Some(count) =
            self.cx.part_count(ty).filter(|_| !self.requirements.has(Capability::CooperativeVectorNV))
        {
            return Declared { id: self.new_type(Op::TypeVector, &[component, count]), scalars };
        }
        let mut operands = Words::from_slice(&[component]);
        operands
            .extend(self.cx.constants.parts(parameters).iter().map(|&parameter| self.constant(parameter)));
        Declared { id: self.shared_type(op, &operands), scalars }
    }

    fn opaque(&mut self, op: Op, parameters: Const) -> Declared {
        let constants = &self.cx.constants;
        let (mut operands, mut scalars) = (Words::new(), Scalars::default());
        for &parameter in constants.parts(parameters) {
            operands.push(self.constant(parameter));
            if constants.kind(parameter) == nanoshade_ir::ConstKind::Type {
                scalars.add(self.declared(constants.ty(parameter)).scalars);
            }
        }
        self.infer_for_opaque_type(op, scalars);
        Declared { id: self.shared_type(op, &operands), scalars }
    }
}
