//! Reads the interface off the SSA that is about to be emitted.

use nanoshade_ir::spv::{BuiltIn, Decoration, Dim, ExecutionMode, StorageClass};
use nanoshade_ir::{
    self as ir, Const, ConstKind, Context, Op, Operand, Shape, Sort, StructId, Symbol, TypeKind, Variable,
    ssa,
};
use rustc_hash::FxHashMap;

use super::{
    Count, EntryPoint, Member, Reflection, Resource, ResourceKind, SpecializationConstant, StageVariable,
    Struct, Type,
};

struct Reflector<'a> {
    cx: &'a Context,
    /// The structs that have been mentioned, in order, and the index of each.
    structs: Vec<StructId>,
    indices: FxHashMap<StructId, usize>,
    sizes: FxHashMap<StructId, u32>,
}

pub(crate) fn reflect(cx: &mut Context, module: &ssa::Module) -> Reflection {
    let contents = nanoshade_spirv_emit::contents(cx, module);
    let (structs, indices, sizes) = Default::default();
    let (mut reflector, mut reflection) = (Reflector { cx, structs, indices, sizes }, Reflection::default());
    for ir::EntryPoint { name, stage, modes, .. } in &module.entry_points {
        let size = modes.get(ExecutionMode::LocalSize).and_then(|size| <[Operand; 3]>::try_from(size).ok());
        let workgroup_size = size.map(|size| {
            size.map(|dimension| match dimension {
                Operand::Id(constant) => reflector.count(constant),
                Operand::Number(number) => Count::Fixed(number),
                Operand::Text(_) => Count::Fixed(1),
            })
        });
        reflection.entry_points.push(EntryPoint {
            name: reflector.text(*name),
            stage: *stage,
            workgroup_size,
        });
    }
    for (global, used_by) in contents.globals {
        let variable = &module[global].variable;
        match variable.class {
            StorageClass::Input => reflection.inputs.push(reflector.stage_variable(variable, used_by)),
            StorageClass::Output => reflection.outputs.push(reflector.stage_variable(variable, used_by)),
            _ => reflection.resources.extend(reflector.resource(variable, used_by)),
        }
    }
    for constant in contents.constants {
        if let ConstKind::Specialization { id, name, default } = cx.constants.kind(constant)
            && let Some((scalar, default)) =
                cx.constants.ty(constant).scalar().zip(cx.constants.bits(default))
        {
            let name = reflector.text(name);
            reflection.specialization_constants.push(SpecializationConstant { name, id, scalar, default });
        }
    }
    reflection.specialization_constants.order_by(|constant| constant.id);
    // References can make a cycle or a long chain of structs, so these wait in line.
    while let Some(&id) = reflector.structs.get(reflection.structs.len()) {
        reflection.structs.push(reflector.structure(id));
    }
    reflection
}

impl<'a> Reflector<'a> {
    fn text(&self, name: Symbol) -> String {
        self.cx.symbols[name].to_owned()
    }

    fn struct_in(&self, variable: &Variable) -> Option<&'a ir::Struct> {
        let types = &self.cx.types;
        types.innermost_struct(variable.ty).map(|id| &types[id])
    }

    fn count(&self, constant: Const) -> Count {
        let default = self.cx.constants.default_integer(constant).unwrap_or(0) as u32;
        match self.cx.constants.kind(constant) {
            ConstKind::Specialization { id, .. } => Count::Specialized { id, default },
            ConstKind::Operation { .. } => Count::Computed(default),
            _ => Count::Fixed(default),
        }
    }

    fn stage_variable(&mut self, variable: &Variable, used_by: Vec<usize>) -> StageVariable {
        let [location, component, index] = [Decoration::Location, Decoration::Component, Decoration::Index]
            .map(|kind| variable.decorations.number(kind));
        let (name, ty, builtin) =
            (variable.host_name(self.cx).into(), self.ty(variable.ty), variable.builtin());
        StageVariable { name, ty, location, component, index, builtin, used_by }
    }

    fn resource(&mut self, variable: &Variable, used_by: Vec<usize>) -> Option<Resource> {
        use ResourceKind::{AtomicCounter, StorageBuffer, StorageImage, StorageTexelBuffer, Tensor};
        let (kind, number) = (self.kind_of(variable)?, |kind| variable.decorations.number(kind));
        let members = self.struct_in(variable).map_or(&[][..], |block| &block.members);
        let has = |kind| {
            variable.decorations.has(kind)
                || !members.is_empty() && members.iter().all(|member| member.decorations.has(kind))
        };
        let can_write =
            matches!(kind, AtomicCounter | StorageBuffer | StorageImage | StorageTexelBuffer | Tensor);
        Some(Resource {
            name: variable.host_name(self.cx).into(),
            kind,
            ty: self.ty(variable.ty),
            set: number(Decoration::DescriptorSet),
            binding: number(Decoration::Binding),
            location: number(Decoration::Location),
            input_attachment_index: number(Decoration::InputAttachmentIndex),
            is_readable: !has(Decoration::NonReadable),
            is_writable: can_write && !has(Decoration::NonWritable),
            used_by,
        })
    }

    fn kind_of(&self, variable: &Variable) -> Option<ResourceKind> {
        let is_buffer =
            self.struct_in(variable).is_some_and(|it| it.decorations.has(Decoration::BufferBlock));
        Some(match variable.class {
            StorageClass::PushConstant => ResourceKind::PushConstants,
            StorageClass::ShaderRecordBufferKHR => ResourceKind::ShaderRecord,
            StorageClass::AtomicCounter => ResourceKind::AtomicCounter,
            StorageClass::Uniform if !is_buffer => ResourceKind::UniformBuffer,
            StorageClass::Uniform | StorageClass::StorageBuffer => ResourceKind::StorageBuffer,
            StorageClass::UniformConstant => match self.cx.types.kind(self.cx.types.innermost(variable.ty)) {
                TypeKind::Image { image } | TypeKind::SampledImage { image }
                    if image.dim == Dim::DimBuffer =>
                {
                    if image.storage {
                        ResourceKind::StorageTexelBuffer
                    } else {
                        ResourceKind::UniformTexelBuffer
                    }
                }
                TypeKind::Image { image } if image.dim == Dim::DimSubpassData => {
                    ResourceKind::InputAttachment
                }
                TypeKind::Image { image } if image.storage => ResourceKind::StorageImage,
                TypeKind::Image { .. } => ResourceKind::SampledImage,
                TypeKind::SampledImage { .. } => ResourceKind::CombinedImageSampler,
                TypeKind::Sampler { .. } => ResourceKind::Sampler,
                TypeKind::Opaque { op: Op::TypeAccelerationStructureKHR, .. } => {
                    ResourceKind::AccelerationStructure
                }
                TypeKind::Opaque { op: Op::TypeTensorARM, .. } => ResourceKind::Tensor,
                _ => ResourceKind::Uniform,
            },
            _ => return None,
        })
    }

    fn ty(&mut self, ty: ir::Type) -> Type {
        match self.cx.types.kind(ty) {
            TypeKind::Numeric { scalar, shape: Shape::Matrix { columns, rows } } => {
                Type::Numeric { scalar, rows: rows.into(), columns: columns.into() }
            }
            TypeKind::Numeric { scalar, shape } => {
                Type::Numeric { scalar, rows: shape.count().into(), columns: 1 }
            }
            TypeKind::Parametric { scalar, .. } if let Some(length) = self.cx.long_vector_length(ty) => {
                Type::Numeric { scalar, rows: self.count(length).default_value(), columns: 1 }
            }
            TypeKind::Array { element, length, stride } => Type::Array {
                element: self.ty(element).into(),
                length: length.map(|it| self.count(it)),
                stride,
            },
            TypeKind::Struct { id } => Type::Struct(*self.indices.entry(id).or_insert_with(|| {
                self.structs.push(id);
                self.structs.len() - 1
            })),
            TypeKind::Pointer { pointee, .. } => Type::Reference(self.ty(pointee).into()),
            TypeKind::Image { image } | TypeKind::SampledImage { image } => Type::Image(image),
            TypeKind::Sampler { .. } => Type::Opaque(Op::TypeSampler),
            TypeKind::Parametric { op, .. } | TypeKind::Opaque { op, .. } => Type::Opaque(op),
            TypeKind::Void | TypeKind::Error => Type::Opaque(Op::TypeVoid),
        }
    }

    fn structure(&mut self, id: StructId) -> Struct {
        let definition = &self.cx.types[id];
        let members: Vec<_> = definition.members.iter().map(|member| self.member(member)).collect();
        let is_laid_out = members.iter().all(|member| member.offset.is_some());
        Struct { name: self.text(definition.name), size: is_laid_out.then(|| self.struct_size(id)), members }
    }

    fn member(&mut self, member: &ir::Member) -> Member {
        let number = |kind| member.decorations.number(kind);
        let offset = number(Decoration::Offset);
        Member {
            name: self.text(member.name),
            ty: self.ty(member.ty),
            offset,
            size: offset.map(|_| self.member_size(member)),
            matrix_stride: number(Decoration::MatrixStride),
            is_row_major: member.decorations.has(Decoration::RowMajor),
            location: number(Decoration::Location),
            builtin: number(Decoration::BuiltIn).map(BuiltIn),
        }
    }

    fn struct_size(&mut self, id: StructId) -> u32 {
        if let Some(&known) = self.sizes.get(&id) {
            return known;
        }
        let mut size = 0;
        for member in &self.cx.types[id].members {
            let offset = member.decorations.number(Decoration::Offset).unwrap_or(0);
            size = offset.saturating_add(self.member_size(member)).max(size);
        }
        *self.sizes.entry(id).or_insert(size)
    }

    fn member_size(&mut self, member: &ir::Member) -> u32 {
        let (count, each) = match self.ty(member.ty) {
            Type::Array { length, stride, .. } => {
                (length.map_or(0, Count::default_value), stride.unwrap_or(0))
            }
            Type::Numeric { scalar, rows, columns } => {
                match member.decorations.number(Decoration::MatrixStride) {
                    Some(stride) if member.decorations.has(Decoration::RowMajor) => (rows, stride),
                    Some(stride) => (columns, stride),
                    None => (rows * columns, scalar.bits().div_ceil(8)),
                }
            }
            Type::Struct(index) => (1, self.struct_size(self.structs[index])),
            // A reference or a handle.
            _ => (1, 8),
        };
        count.saturating_mul(each)
    }
}
