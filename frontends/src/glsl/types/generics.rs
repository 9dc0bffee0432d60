//! The types that take arguments: cooperative matrices and vectors, long vectors, and tensors.

use nanoshade_ir::spv::Capability;
use nanoshade_ir::typed::{ExprId, Steps};
use nanoshade_ir::{Const, ConstKind, Flags, List, Op, Scalar, ScalarKind, Type, TypeKind, hir};

use crate::Extension;
use crate::gate::Condition;
use crate::glsl::{Checker, features};

/// What a generic type's keyword stands for.
#[derive(Clone, Copy, PartialEq)]
pub enum Family {
    /// `coopmat<type, scope, rows, columns, use>`
    Matrix,
    /// `fcoopmatNV<bits, scope, rows, columns>` and its like.
    MatrixOfWidth(ScalarKind),
    /// `coopvecNV<type, length>`
    CooperativeVector,
    /// `vector<type, length>`
    Vector,
    /// `tensorARM<type, rank>`
    Tensor,
    /// `tensorLayoutNV<rank, clamping>`
    TensorLayout,
    /// `tensorViewNV<rank, has dimensions, permutation...>`
    TensorView,
}

/// The bits of `CooperativeMatrixOperands` that say which of A, B, C and the result are signed.
const SIGNED_OPERANDS: [u32; 3] = [0b0001, 0b0010, 0b1100];

impl Checker<'_> {
    pub fn generic_type(&mut self, family: Family, arguments: List<hir::ExprId>) -> Option<Type> {
        let (span, arguments) = (self.b.span, &self.hir[arguments]);
        let takes_scalar =
            !matches!(family, Family::MatrixOfWidth(_) | Family::TensorLayout | Family::TensorView);
        let (scalar, arguments) = match arguments {
            [first, rest @ ..] if takes_scalar => (Some(self.resolve_type(*first)), rest),
            _ => (None, arguments),
        };
        let values: Vec<_> = arguments.iter().map(|&argument| self.expr(argument)).collect();
        self.b.span = span;
        if scalar == Some(Type::ERROR) || values.iter().any(|&value| self.is_error(value)) {
            return None;
        }
        let scalar = scalar.filter(|ty| ty.is_scalar()).and_then(Type::scalar);
        let ty =
            self.type_parameters(&values).and_then(|parameters| self.instantiate(family, scalar, parameters));
        self.check(
            ty.is_some(),
            "these arguments do not fit the type: it needs its scalar type, and constant sizes",
        );
        ty
    }

    /// The constants that the `values` are. Fixed integers become `uint`s, so that equal types are one type.
    fn type_parameters(&mut self, values: &[ExprId]) -> Option<Vec<Const>> {
        let parameter = |&value: &ExprId| {
            let (constant, constants) = (self.b.module.as_const(value)?, &mut self.b.cx.constants);
            constants
                .ty(constant)
                .scalar()
                .filter(|scalar| !scalar.is_float() && constants.ty(constant).is_scalar())?;
            Some(match constants.integer(constant) {
                Some(number) => constants.u32(number.try_into().ok()?),
                None => constant,
            })
        };
        values.iter().map(parameter).collect()
    }

    fn instantiate(
        &mut self,
        family: Family,
        mut scalar: Option<Scalar>,
        mut parameters: Vec<Const>,
    ) -> Option<Type> {
        let constants = &mut self.b.cx.constants;
        let first = constants.integer(*parameters.first()?);
        let (op, capability) = match (family, parameters.len()) {
            (Family::Matrix | Family::CooperativeVector, _) if scalar == Some(Scalar::Bool) => return None,
            (Family::Matrix, 4) if constants.integer(parameters[3]) > Some(2) => return None,
            (Family::MatrixOfWidth(ScalarKind::Float), _) if first == Some(8) => return None,
            (Family::Matrix, 4) => (Op::TypeCooperativeMatrixKHR, Capability::VulkanMemoryModel),
            (Family::MatrixOfWidth(kind), 4) => {
                parameters.remove(0);
                let is_wanted = |each: &&Scalar| each.kind() == kind && Some(each.bits().into()) == first;
                scalar = Scalar::ALL[..=Scalar::F64 as usize].iter().rfind(is_wanted).copied();
                (Op::TypeCooperativeMatrixNV, Capability::VulkanMemoryModel)
            }
            (Family::Vector, 1) if let Some(size @ 2..=4) = first => {
                return Some(Type::vector(scalar?, size as u8));
            }
            (Family::Vector, 1) if first != Some(0) => (Op::TypeVectorIdEXT, Capability::LongVectorEXT),
            (Family::CooperativeVector, 1) if first != Some(0) => {
                self.need(Capability::VulkanMemoryModel);
                (Op::TypeVectorIdEXT, Capability::CooperativeVectorNV)
            }
            (Family::Tensor, 1) if first != Some(0) => {
                parameters.insert(0, constants.intern(Type::of(scalar?), ConstKind::Type));
                let extension = match scalar? {
                    Scalar::BF16 => Extension::ARM_tensors_bfloat16,
                    Scalar::E4M3 => Extension::ARM_tensors_float_e4m3,
                    Scalar::E5M2 => Extension::ARM_tensors_float_e5m2,
                    _ => Extension::ARM_tensors,
                };
                self.require(&Condition::since(0, 0, &[extension]), "a tensor of this type");
                return Some(self.opaque(Op::TypeTensorARM, &parameters));
            }
            (Family::TensorLayout, count @ 1..=2) => {
                parameters.extend((count == 1).then(|| constants.u32(0)));
                return Some(self.opaque(Op::TypeTensorLayoutNV, &parameters));
            }
            (Family::TensorView, count) => {
                parameters.extend((count == 1).then(|| constants.bool(false)));
                let given = parameters.len() as i64 - 2;
                parameters.extend(
                    (given..constants.default_integer(parameters[0])?.min(5))
                        .map(|axis| constants.u32(axis as u32)),
                );
                return Some(self.opaque(Op::TypeTensorViewNV, &parameters));
            }
            _ => return None,
        };
        self.need(capability);
        let parameters = self.b.cx.constants.tuple(&parameters);
        Some(self.b.cx.types.intern(TypeKind::Parametric { op, scalar: scalar?, parameters }))
    }

    /// A cooperative matrix or a long vector, from a scalar, from another of its kind, or from its components.
    pub fn construct_parametric(&mut self, ty: Type, arguments: &[ExprId]) -> Option<ExprId> {
        let (types, from) = (&mut self.b.cx.types, self.b.module[arguments[0]].ty);
        let scalar = types.scalar_of(ty)?;
        match (types.kind(from), types.kind(ty), arguments) {
            (_, _, &[value]) if from.is_scalar() || types.with_scalar(from, scalar) == ty => {
                Some(self.b.convert(value, ty))
            }
            // Extensions convert between an accumulator and an operand.
            (
                TypeKind::Parametric { op: Op::TypeCooperativeMatrixKHR, parameters: old, .. },
                TypeKind::Parametric { op: Op::TypeCooperativeMatrixKHR, parameters: new, .. },
                &[value],
            ) => {
                self.require(&features::MATRIX_FUNCTIONS, "a conversion between uses of a matrix");
                let fits = self.b.cx.constants.parts(old)[..3] == self.b.cx.constants.parts(new)[..3];
                fits.then(|| self.change_use(value, ty, Flags::empty()))
            }
            _ => self.vector_of_components(ty, arguments),
        }
    }

    /// A cooperative matrix as one of type `ty`, which has another use.
    pub fn change_use(&mut self, matrix: ExprId, ty: Type, flags: Flags) -> ExprId {
        if self.dialect.enabled.contains(Extension::EXT_cooperative_matrix_maintenance1) {
            self.need(Capability::CooperativeMatrixConversionsEXT);
        }
        let matrix = self.b.convert_scalars(matrix, self.b.cx.types.scalar_of(ty).unwrap_or(Scalar::F32));
        let converted = self.b.op(Op::CooperativeMatrixConvertNV, ty, &[matrix]);
        self.b.module[converted].flags = flags;
        converted
    }

    /// A vector of any length from the first components of the arguments, of which only the last may have some to spare.
    pub fn vector_of_components(&mut self, ty: Type, arguments: &[ExprId]) -> Option<ExprId> {
        let (mut steps, mut scalars) = (Steps::new(), Vec::new());
        let count = self.b.cx.part_count(ty).map_or(1, |count| {
            count as usize
                * self.b.cx.types.part(ty, 0).and_then(Type::shape).map_or(1, |shape| shape.count().into())
        });
        let is_fixed = ty.shape().is_some() || self.b.cx.part_count(ty).is_some();
        for &argument in arguments {
            let from = self.b.ty(argument);
            self.b.cx.types.scalar_of(from).filter(|_| !is_fixed || scalars.len() < count)?;
            match self.b.cx.long_vector_length(from).filter(|_| self.b.cx.part_count(from).is_none()) {
                Some(_) => {
                    let vector = self.b.share(argument, &mut steps);
                    scalars.extend(
                        (0..count.saturating_sub(scalars.len()) as u32)
                            .map(|index| self.b.part(vector, index))
                            .collect::<Vec<_>>(),
                    );
                }
                None => self.b.flatten(argument, &mut steps, &mut scalars),
            }
        }
        let value = if is_fixed {
            (scalars.len() >= count).then(|| self.b.assemble(ty, &mut scalars.into_iter()))?
        } else {
            let component =
                self.b.cx.types.part(ty, 0).filter(|_| self.b.cx.long_vector_length(ty).is_some())?;
            let parts: Vec<_> = scalars.into_iter().map(|scalar| self.b.convert(scalar, component)).collect();
            self.b.op(Op::CompositeConstruct, ty, &parts)
        };
        Some(self.b.sequence(steps, value))
    }

    /// `value`, which must be a vector of `length` such as `component`, or else integers that hold the bits of one.
    pub fn as_long_vector(&mut self, value: ExprId, component: ExprId, length: ExprId) -> ExprId {
        let scalar = self.b.ty(component).scalar();
        let ty = self
            .type_parameters(&[length])
            .and_then(|length| self.instantiate(Family::Vector, scalar, length))
            .unwrap_or(Type::ERROR);
        if self.b.ty(value).shape().is_some() {
            self.b.op(Op::Bitcast, ty, &[value])
        } else {
            self.coerce(value, ty)
        }
    }

    /// How many components of a parametric type one invocation holds.
    pub fn parametric_length(&mut self, ty: Type, op: Op) -> ExprId {
        if let Some(length) = self.b.cx.long_vector_length(ty) {
            return self.b.constant(length);
        }
        let op = if op == Op::TypeCooperativeMatrixNV {
            Op::CooperativeMatrixLengthNV
        } else {
            Op::CooperativeMatrixLengthKHR
        };
        let ty = self.b.cx.constants.intern(ty, ConstKind::Type);
        // Only the driver knows it, so it is a specialisation constant with a stand-in for a default.
        let default = self.b.cx.constants.u32(1);
        let length =
            self.b.cx.constants.intern(Type::U32, ConstKind::Operation { op, operands: &[ty], default });
        self.b.constant(length)
    }

    /// `createTensorLayoutNV` or `createTensorViewNV`, whose arguments are those of its type.
    pub fn create_tensor_addressing(&mut self, family: Family, op: Op, arguments: &[ExprId]) -> ExprId {
        match self
            .type_parameters(arguments)
            .and_then(|parameters| self.instantiate(family, None, parameters))
        {
            Some(ty) => self.b.op(op, ty, &[]),
            None => self.fail("the arguments must be the constants that describe the result's type"),
        }
    }

    /// `coopMatMulAdd(a, b, c, operands)`
    pub fn matrix_multiply_add(&mut self, arguments: &[ExprId]) -> ExprId {
        let (matrices, given) = arguments.split_at(3);
        self.check(
            self.can_multiply_add(matrices),
            "the matrices must be an A of M by K, a B of K by N and an accumulator of M by N, in one scope",
        );
        let given =
            given.first().and_then(|&mask| self.b.cx.constants.integer(self.b.module.as_const(mask)?));
        let mask =
            self.signedness(matrices.iter().copied().zip(SIGNED_OPERANDS), given.unwrap_or(0) as u32 & 0xff);
        self.b.op(
            Op::CooperativeMatrixMulAddKHR,
            self.b.ty(matrices[2]),
            &[matrices[0], matrices[1], matrices[2], mask],
        )
    }

    /// Whether nothing that is fixed in the scopes, the sizes and the uses of three matrices speaks against it.
    fn can_multiply_add(&self, matrices: &[ExprId]) -> bool {
        let cx = &*self.b.cx;
        let [a, b, c] = [0, 1, 2].map(|index| match cx.types.kind(self.b.ty(matrices[index])) {
            TypeKind::Parametric { parameters, .. } => {
                [0, 1, 2, 3].map(|at| cx.constants.integer(cx.constants.parts(parameters)[at]))
            }
            _ => [None; 4],
        });
        let pairs = [(a[0], b[0]), (a[0], c[0]), (a[1], c[1]), (a[2], b[1]), (b[2], c[2])];
        let uses = [(a[3], Some(0)), (b[3], Some(1)), (c[3], Some(2))];
        pairs
            .into_iter()
            .chain(uses)
            .all(|(one, other)| one.zip(other).is_none_or(|(one, other)| one == other))
    }

    /// A literal of `mask` and the bits of those `operands` that are signed.
    pub fn signedness(&mut self, operands: impl Iterator<Item = (ExprId, u32)>, mask: u32) -> ExprId {
        let is_signed = |&(operand, _): &(ExprId, u32)| {
            self.b.cx.types.scalar_of(self.b.ty(operand)).is_some_and(Scalar::is_signed)
        };
        let mask = operands.filter(is_signed).fold(mask, |mask, (_, bit)| mask | bit);
        self.b.literal(mask)
    }
}
