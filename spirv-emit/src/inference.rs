//! The capabilities that the grammar cannot express, because they depend on types, operands or the stage.

use nanoshade_ir::options::Version;
use nanoshade_ir::spv::{
    BuiltIn, Capability, Decoration, Dim, GroupOperation, ImageFormat, ImageOperands, Scope, StorageClass,
};
use nanoshade_ir::ssa::{Function, Inst, Value};
use nanoshade_ir::{Flags, Image, Op, Scalar, Stage, Type, TypeKind, Variable};

use crate::types::Scalars;
use crate::{Emitter, Id};

// The capability of each newer small float covers its storage too.
pub(crate) const BITS_8: Scalars = Scalars::of(&[Scalar::I8, Scalar::U8]);
pub(crate) const BITS_16: Scalars = Scalars::of(&[Scalar::I16, Scalar::U16, Scalar::F16]);

/// What it takes to do more with a small type than to load, store and convert it.
const ARITHMETIC: [(Scalars, Capability); 3] = [
    (Scalars::of(&[Scalar::I8, Scalar::U8]), Capability::Int8),
    (Scalars::of(&[Scalar::I16, Scalar::U16]), Capability::Int16),
    (Scalars::of(&[Scalar::F16]), Capability::Float16),
];

/// What it takes to keep small types in memory that the outside world sees.
const STORAGE: [(StorageClass, Scalars, Capability); 10] = [
    (StorageClass::StorageBuffer, BITS_8, Capability::StorageBuffer8BitAccess),
    (StorageClass::StorageBuffer, BITS_16, Capability::StorageBuffer16BitAccess),
    (StorageClass::PhysicalStorageBuffer, BITS_8, Capability::StorageBuffer8BitAccess),
    (StorageClass::PhysicalStorageBuffer, BITS_16, Capability::StorageBuffer16BitAccess),
    (StorageClass::Uniform, BITS_8, Capability::UniformAndStorageBuffer8BitAccess),
    (StorageClass::Uniform, BITS_16, Capability::UniformAndStorageBuffer16BitAccess),
    (StorageClass::PushConstant, BITS_8, Capability::StoragePushConstant8),
    (StorageClass::PushConstant, BITS_16, Capability::StoragePushConstant16),
    (StorageClass::Input, BITS_16, Capability::StorageInputOutput16),
    (StorageClass::Output, BITS_16, Capability::StorageInputOutput16),
];

/// The `TensorAddressingOperands` that pass a function.
const DECODE: u32 = 2;
const DECODE_VECTOR: u32 = 4;

/// The capabilities of float atomics on 16, 32 and 64 bits.
const ATOMIC_ADD: [Capability; 3] =
    [Capability::AtomicFloat16AddEXT, Capability::AtomicFloat32AddEXT, Capability::AtomicFloat64AddEXT];
const ATOMIC_MIN_MAX: [Capability; 3] = [
    Capability::AtomicFloat16MinMaxEXT,
    Capability::AtomicFloat32MinMaxEXT,
    Capability::AtomicFloat64MinMaxEXT,
];

impl Emitter<'_> {
    fn require(&mut self, capability: Capability) {
        self.requirements.capability(capability);
    }

    fn require_if(&mut self, condition: bool, capability: Capability) {
        if condition {
            self.require(capability);
        }
    }

    /// Notes that values with these scalars are computed with.
    #[inline]
    pub fn compute_with(&mut self, scalars: Scalars) {
        if scalars.intersects(self.types.only_stored) {
            for (small, capability) in ARITHMETIC.into_iter().filter(|row| scalars.intersects(row.0)) {
                self.require(capability);
                self.types.only_stored.remove(small);
            }
        }
    }

    /// The id of `ty`, values of which are computed with.
    pub fn computed_type(&mut self, ty: Type) -> Id {
        let declared = self.declared(ty);
        self.compute_with(declared.scalars);
        declared.id
    }

    /// Notes that memory of `class` holds these scalars.
    pub fn store_in(&mut self, class: StorageClass, scalars: Scalars) {
        for width in [BITS_8, BITS_16].into_iter().filter(|&width| scalars.intersects(width)) {
            match STORAGE.iter().find(|row| (row.0, row.1) == (class, width)) {
                Some(&(.., capability)) => self.require(capability),
                None => self.compute_with(scalars),
            }
        }
    }

    /// Even to declare a small type takes one capability or another.
    pub fn settle_small_types(&mut self) {
        for (small, capability) in ARITHMETIC {
            if self.types.scalars.intersects(small) {
                let is_stored =
                    STORAGE.iter().any(|row| row.1.intersects(small) && self.requirements.has(row.2));
                self.require_if(!is_stored, capability);
            }
        }
    }

    pub fn infer_for_image(&mut self, image: Image) {
        let (sampled, storage) = match image.dim {
            Dim::Dim1D => (Capability::Sampled1D, Capability::Image1D),
            Dim::DimBuffer => (Capability::SampledBuffer, Capability::ImageBuffer),
            Dim::DimRect => (Capability::SampledRect, Capability::ImageRect),
            Dim::DimCube if image.arrayed => (Capability::SampledCubeArray, Capability::ImageCubeArray),
            dim => {
                self.requirements.add(dim.requirement());
                (Capability::Shader, Capability::Shader)
            }
        };
        self.require(if image.storage { storage } else { sampled });
        if image.storage && image.multisampled && image.dim == Dim::Dim2D {
            self.require(Capability::StorageImageMultisample);
            self.require_if(image.arrayed, Capability::ImageMSArray);
        }
        self.requirements.add(image.format.requirement());
        self.require_if(matches!(image.texel, Scalar::I64 | Scalar::U64), Capability::Int64ImageEXT);
        self.require_if(image.texel == Scalar::F16, Capability::Float16ImageAMD);
    }

    pub fn infer_for_opaque_type(&mut self, op: Op, scalars: Scalars) {
        self.requirements.add(op.requirement());
        self.compute_with(scalars);
        if op == Op::TypeCooperativeMatrixKHR {
            let has = |some: &[Scalar]| scalars.intersects(Scalars::of(some));
            self.require_if(has(&[Scalar::BF16]), Capability::BFloat16CooperativeMatrixKHR);
            self.require_if(has(&[Scalar::E4M3, Scalar::E5M2]), Capability::Float8CooperativeMatrixEXT);
        }
    }

    pub fn infer_for_global(&mut self, variable: &Variable) {
        let is_unsized = matches!(self.cx.types.as_array(variable.ty), Some((_, None)));
        self.require_if(is_unsized && variable.class.is_resource(), Capability::RuntimeDescriptorArray);
        let scalars = self.declared(variable.ty).scalars;
        if variable.class == StorageClass::Workgroup && self.is_struct_with(variable.ty, Decoration::Block) {
            self.require(Capability::WorkgroupMemoryExplicitLayoutKHR);
            self.require_if(
                scalars.intersects(BITS_8),
                Capability::WorkgroupMemoryExplicitLayout8BitAccessKHR,
            );
            self.require_if(
                scalars.intersects(BITS_16),
                Capability::WorkgroupMemoryExplicitLayout16BitAccessKHR,
            );
        } else if scalars.intersects(BITS_8) || scalars.intersects(BITS_16) {
            // `SPV_KHR_8bit_storage` counts a `BufferBlock` as a uniform buffer.
            self.store_in(variable.class, scalars.among(BITS_8));
            self.store_in(self.effective_class(variable), scalars.among(BITS_16));
        }
    }

    fn is_struct_with(&self, ty: Type, decoration: Decoration) -> bool {
        let types = &self.cx.types;
        types.as_struct(types.innermost(ty)).is_some_and(|id| types[id].decorations.has(decoration))
    }

    fn effective_class(&self, variable: &Variable) -> StorageClass {
        let is_buffer_block = self.is_struct_with(variable.ty, Decoration::BufferBlock);
        if is_buffer_block { StorageClass::StorageBuffer } else { variable.class }
    }

    fn has_stage(&self, stages: &[Stage]) -> bool {
        self.module.entry_points.iter().any(|entry_point| stages.contains(&entry_point.stage))
    }

    pub fn declare_builtin(&mut self, builtin: BuiltIn) {
        let (late, early) = match builtin {
            // Every `gl_PerVertex` has these, so they count only when they are used.
            BuiltIn::ClipDistance | BuiltIn::CullDistance => return,
            BuiltIn::Layer => (Capability::Geometry, Capability::ShaderLayer),
            BuiltIn::ViewportIndex => (Capability::MultiViewport, Capability::ShaderViewportIndex),
            _ => return self.requirements.add(builtin.requirement()),
        };
        self.require_if(self.has_stage(&[Stage::Geometry, Stage::Fragment]), late);
        let is_core = self.cx.options.spirv >= Version::new(1, 5);
        self.require_if(
            self.has_stage(&[Stage::Vertex, Stage::TessControl, Stage::TessEvaluation]),
            if is_core { early } else { Capability::ShaderViewportIndexLayerEXT },
        );
    }

    pub fn use_builtin(&mut self, builtin: BuiltIn) {
        match builtin {
            BuiltIn::ClipDistance | BuiltIn::CullDistance => self.requirements.add(builtin.requirement()),
            BuiltIn::PointSize => {
                self.require_if(self.has_stage(&[Stage::Geometry]), Capability::GeometryPointSize);
                let is_tessellation = self.has_stage(&[Stage::TessControl, Stage::TessEvaluation]);
                self.require_if(is_tessellation, Capability::TessellationPointSize);
            }
            _ => {}
        }
    }

    #[inline]
    pub fn infer_for_instruction(&mut self, function: &Function, inst: &Inst, operands: &[Value]) {
        if self.types.scalars.intersects(self.types.only_stored) {
            self.infer_small_arithmetic(function, inst, operands);
        }
        let first_literal = || operands.iter().find_map(|operand| operand.as_literal());
        let is_between = |first: Op, last: Op| (first..=last).contains(&inst.op);
        match inst.op {
            Op::AccessChain | Op::InBoundsAccessChain => self.infer_for_access(function, inst, operands),
            Op::AtomicFAddEXT => return self.infer_for_float_atomic(inst, ATOMIC_ADD),
            Op::AtomicFMinEXT | Op::AtomicFMaxEXT => {
                return self.infer_for_float_atomic(inst, ATOMIC_MIN_MAX);
            }
            Op::InterpolateAtCentroid | Op::InterpolateAtSample | Op::InterpolateAtOffset
                if inst.ty.scalar() == Some(Scalar::F16) =>
            {
                self.require(Capability::InterpolationFunction);
                self.requirements.extension(&["SPV_AMD_gpu_shader_half_float"]);
            }
            Op::AtomicExchange if !inst.ty.is_scalar() => self.require(Capability::AtomicFloat16VectorNV),
            Op::CooperativeMatrixLoadKHR | Op::CooperativeMatrixStoreKHR => {
                let layout = operands[if inst.op == Op::CooperativeMatrixLoadKHR { 1 } else { 2 }].as_const();
                let is_blocked = layout.and_then(|layout| self.cx.constants.integer(layout)) > Some(1);
                self.require_if(is_blocked, Capability::CooperativeMatrixLayoutsARM);
            }
            Op::CooperativeMatrixLoadTensorNV => {
                let mask = operands.iter().rev().find_map(|operand| operand.as_literal()).unwrap_or(0);
                self.require_if(mask & DECODE != 0, Capability::CooperativeMatrixBlockLoadsNV);
                self.require_if(mask & DECODE_VECTOR != 0, Capability::CooperativeMatrixDecodeVectorNV);
            }
            Op::ImageGatherQCOM => {
                let is_linear =
                    operands[3].as_const().and_then(|mode| self.cx.constants.integer(mode)) == Some(0);
                self.require(if is_linear {
                    Capability::ImageGatherLinearQCOM
                } else {
                    Capability::ImageGatherExtendedModesQCOM
                });
                self.infer_for_image_access(inst.op, Type::VOID, first_literal().unwrap_or(0));
            }
            Op::BufferPointerEXT if let Some((class, block)) = self.cx.types.as_pointer(inst.ty) => {
                let scalars = self.declared(block).scalars;
                self.store_in(class, scalars);
            }
            Op::ControlBarrier => self.infer_for_scope(operands[1]),
            Op::MemoryBarrier => self.infer_for_scope(operands[0]),
            Op::Dot => self.require_if(inst.ty == Type::of(Scalar::BF16), Capability::BFloat16DotProductKHR),
            _ if is_between(Op::AtomicLoad, Op::AtomicXor) => {
                let pointee = self.cx.types.as_pointer(self.type_of(function, operands[0]));
                let scalar = pointee.and_then(|(_, pointee)| pointee.scalar());
                self.require_if(matches!(scalar, Some(Scalar::I64 | Scalar::U64)), Capability::Int64Atomics);
                self.infer_for_scope(operands[1]);
            }
            _ if is_between(Op::ImageSampleImplicitLod, Op::ImageWrite)
                || is_between(Op::ImageSparseSampleImplicitLod, Op::ImageSparseDrefGather)
                || matches!(inst.op, Op::ImageSparseRead | Op::ImageSampleFootprintNV) =>
            {
                let image = self.type_of(function, operands[0]);
                self.infer_for_image_access(inst.op, image, first_literal().unwrap_or(0));
            }
            _ if is_between(Op::GroupNonUniformIAdd, Op::GroupNonUniformLogicalXor) => {
                return match first_literal().map(GroupOperation) {
                    Some(operation) if operation >= GroupOperation::ClusteredReduce => {
                        self.requirements.add(operation.requirement());
                    }
                    _ => self.require(Capability::GroupNonUniformArithmetic),
                };
            }
            _ if is_between(Op::SDot, Op::SUDotAccSat) => {
                let factor = self.type_of(function, operands[0]);
                let is_bytes = [Scalar::I8, Scalar::U8].map(|byte| Type::vector(byte, 4)).contains(&factor);
                self.require(match (factor.is_scalar(), is_bytes) {
                    (true, _) => Capability::DotProductInput4x8BitPacked,
                    (_, true) => Capability::DotProductInput4x8Bit,
                    _ => Capability::DotProductInputAll,
                });
            }
            _ => {}
        }
        self.requirements.add(inst.op.requirement());
    }

    fn infer_small_arithmetic(&mut self, function: &Function, inst: &Inst, operands: &[Value]) {
        let only_moves = matches!(
            inst.op,
            Op::Load | Op::Store | Op::CopyObject | Op::FConvert | Op::SConvert | Op::UConvert
        );
        for value in operands.iter().map(Some).chain([None]) {
            let ty = value.map_or(inst.ty, |&value| self.type_of(function, value));
            if ty != Type::VOID && !(only_moves && ty.shape().is_some()) {
                self.computed_type(ty);
            }
        }
    }

    fn infer_for_scope(&mut self, scope: Value) {
        let scope = scope.as_const().and_then(|scope| self.cx.constants.integer(scope));
        let Some(scope) = scope.map(|scope| Scope(scope as u32)) else { return };
        self.requirements.add(scope.requirement());
        let is_vulkan_model = self.requirements.has(Capability::VulkanMemoryModel);
        self.require_if(scope == Scope::Device && is_vulkan_model, Capability::VulkanMemoryModelDeviceScope);
    }

    fn infer_for_float_atomic(&mut self, inst: &Inst, by_width: [Capability; 3]) {
        let width =
            [Scalar::F16, Scalar::F32, Scalar::F64].iter().position(|&each| inst.ty == Type::of(each));
        let Some(width) = width else { return self.require(Capability::AtomicFloat16VectorNV) };
        self.requirements.extension(inst.op.requirement().extensions);
        self.require(by_width[width]);
    }

    fn infer_for_image_access(&mut self, op: Op, image: Type, mask: u32) {
        for bit in (0..u32::BITS - mask.leading_zeros()).map(|shift| 1 << shift).filter(|bit| mask & bit != 0)
        {
            self.requirements.add(ImageOperands(bit).requirement());
        }
        let picks_level = mask & (ImageOperands::Bias.0 | ImageOperands::Lod.0) != 0;
        let without_format = match op {
            Op::ImageRead | Op::ImageSparseRead => Capability::StorageImageReadWithoutFormat,
            Op::ImageWrite => Capability::StorageImageWriteWithoutFormat,
            Op::ImageGather | Op::ImageSparseGather => {
                return self.require_if(picks_level, Capability::ImageGatherBiasLodAMD);
            }
            _ => return,
        };
        let lacks_format =
            |image: Image| image.format == ImageFormat::Unknown && image.dim != Dim::DimSubpassData;
        self.require_if(self.cx.types.as_image(image).is_some_and(lacks_format), without_format);
        self.require_if(picks_level, Capability::ImageReadWriteLodAMD);
    }

    fn infer_for_access(&mut self, function: &Function, inst: &Inst, operands: &[Value]) {
        let types = &self.cx.types;
        let Some((class, mut ty)) = types.as_pointer(self.type_of(function, operands[0])) else { return };
        if class.is_stage_io() {
            for index in &operands[1..] {
                let index = index.as_const().and_then(|index| self.cx.constants.integer(index)).unwrap_or(0);
                let member = types.as_struct(ty).and_then(|id| types[id].members.get(index as usize));
                if let Some(builtin) =
                    member.and_then(|member| member.decorations.number(Decoration::BuiltIn))
                {
                    self.use_builtin(BuiltIn(builtin));
                }
                ty = types.part(ty, index as u32).unwrap_or(ty);
            }
        } else if inst.flags.contains(Flags::NonUniform)
            && let Some(global) = operands[0].as_global()
            && types.as_array(ty).is_some()
        {
            self.infer_for_nonuniform_index(&self.module.globals[global].variable);
        }
    }

    fn infer_for_nonuniform_index(&mut self, array: &Variable) {
        self.require(match self.cx.types.kind(self.cx.types.innermost(array.ty)) {
            TypeKind::Image { image } | TypeKind::SampledImage { image } => {
                match (image.dim, image.storage) {
                    (Dim::DimSubpassData, _) => Capability::InputAttachmentArrayNonUniformIndexing,
                    (Dim::DimBuffer, false) => Capability::UniformTexelBufferArrayNonUniformIndexing,
                    (Dim::DimBuffer, true) => Capability::StorageTexelBufferArrayNonUniformIndexing,
                    (_, false) => Capability::SampledImageArrayNonUniformIndexing,
                    (_, true) => Capability::StorageImageArrayNonUniformIndexing,
                }
            }
            TypeKind::Sampler { .. } => Capability::SampledImageArrayNonUniformIndexing,
            _ => match self.effective_class(array) {
                StorageClass::Uniform => Capability::UniformBufferArrayNonUniformIndexing,
                StorageClass::StorageBuffer => Capability::StorageBufferArrayNonUniformIndexing,
                _ => return,
            },
        });
    }
}
