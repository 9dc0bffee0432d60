//! Which parts of SSA are of which [`Forms`]. The builder notes these, and the verifier recomputes them.

use super::{BlockId, Function, GlobalId, Inst, InstId, Module, Terminator, Value};
use crate::options::Version;
use crate::spv::{Decoration, ImageOperands, StorageClass};
use crate::{ConstKind, Contents, Context, Forms, Op, Properties, Scalar, Type, TypeKind};

fn only_if(condition: bool, forms: Forms) -> Forms {
    if condition { forms } else { Forms::empty() }
}

#[inline]
fn is_degenerate(cx: &Context, ty: Type) -> bool {
    let held = cx.types.as_pointer(ty).map_or(ty, |(_, pointee)| pointee);
    held != Type::VOID && cx.types.contents(held).contains(Contents::DEGENERATE)
}

#[inline]
fn has_handle(cx: &Context, ty: Type) -> bool {
    ty.scalar().is_none() && ty != Type::VOID && cx.types.contents(ty).contains(Contents::HANDLE)
}

fn is_aggregate(cx: &Context, ty: Type) -> bool {
    matches!(cx.types.kind(ty), TypeKind::Array { .. } | TypeKind::Struct { .. })
}

/// The forms of a function that returns `ty`.
pub(super) fn of_result(cx: &Context, ty: Type) -> Forms {
    only_if(is_degenerate(cx, ty), Forms::DegenerateShape) | only_if(has_handle(cx, ty), Forms::LooseHandle)
}

impl Function {
    /// The forms of a parameter of `block`. Only a function's may be a handle.
    pub fn parameter_forms(&self, cx: &Context, block: BlockId, id: InstId) -> Forms {
        let ty = self[id].ty;
        only_if(is_degenerate(cx, ty), Forms::DegenerateShape)
            | only_if(has_handle(cx, ty) && (is_aggregate(cx, ty) || block != self.entry), Forms::LooseHandle)
    }
}

impl Op {
    /// Whether it is of the form `IrregularProduct`, given the types of its result and its operands.
    #[inline]
    pub fn is_irregular_product(
        self,
        cx: &Context,
        result: Type,
        mut operands: impl Iterator<Item = Type>,
    ) -> bool {
        let takes_vectors = matches!(self, Op::Dot | Op::Any | Op::All | Op::VectorTimesScalar);
        let takes_matrices = matches!(
            self,
            Op::MatrixTimesScalar
                | Op::MatrixTimesVector
                | Op::VectorTimesMatrix
                | Op::MatrixTimesMatrix
                | Op::OuterProduct
                | Op::Transpose
                | Op::Determinant
        );
        (takes_vectors || takes_matrices)
            && (result.scalar().is_some_and(Scalar::is_integer)
                || is_degenerate(cx, result)
                || operands.next().is_some_and(|first| first.is_scalar() || is_degenerate(cx, first))
                || operands.any(|ty| is_degenerate(cx, ty)))
    }
}

/// Whether a jump is far depends on what encloses it, so this errs by naming too much.
pub(super) fn of_terminator(terminator: &Terminator) -> Forms {
    only_if(terminator.merge().is_some(), Forms::FarJump)
}

impl Module {
    /// The forms of one global.
    pub fn global_forms(&self, cx: &Context, id: GlobalId) -> Forms {
        let (ty, is_private) = (self[id].variable.ty, self[id].variable.class == StorageClass::Private);
        only_if(is_degenerate(cx, ty), Forms::DegenerateShape)
            | only_if(is_private, Forms::PrivateGlobal)
            | only_if(is_private && has_handle(cx, ty), Forms::LooseHandle)
    }

    pub(super) fn interface_forms(&self, cx: &Context) -> Forms {
        self.interface.iter().map(|&id| self.global_forms(cx, id)).collect()
    }

    /// The forms of a function's result and of these blocks of it, apart from `FarJump`.
    pub(super) fn function_forms(
        &self,
        cx: &Context,
        function: &Function,
        blocks: impl Iterator<Item = BlockId>,
    ) -> Forms {
        let mut forms = of_result(cx, function.result);
        for block in blocks {
            let parameters = function[block].parameters.iter();
            forms.extend(parameters.map(|&id| function.parameter_forms(cx, block, id)));
            forms
                .extend(function[block].insts.iter().map(|&id| self.inst_forms(cx, function, &function[id])));
        }
        forms
    }

    /// The forms of one instruction of `function`.
    pub fn inst_forms(&self, cx: &Context, function: &Function, inst: &Inst) -> Forms {
        self.op_forms(cx, function, inst.op, inst.ty, &function[inst.operands])
    }

    /// Likewise, from its parts.
    pub(super) fn op_forms(
        &self,
        cx: &Context,
        function: &Function,
        op: Op,
        ty: Type,
        operands: &[Value],
    ) -> Forms {
        let operand_types = || operands.iter().map(|&each| self.type_of(cx, function, each));
        let of_op = match op {
            Op::Load | Op::Store | Op::AccessChain => Forms::empty(),
            Op::Variable => {
                let held = cx.types.as_pointer(ty).map_or(ty, |(_, pointee)| pointee);
                Forms::LocalVariable
                    | only_if(is_aggregate(cx, held), Forms::LocalAggregate)
                    | only_if(has_handle(cx, held), Forms::LooseHandle)
            }
            Op::FunctionCall => only_if(
                operands.iter().any(|&each| self.is_unpassable_address(cx, function, each)),
                Forms::AddressArgument,
            ),
            Op::NonUniform => Forms::NonUniformMark,
            Op::CounterAdd => Forms::UntracedCounter,
            Op::AttributeAtVertex => {
                let is_value = operand_types().next().is_some_and(|ty| ty.shape().is_some());
                Forms::VertexAttribute | only_if(is_value, Forms::InterpolatedValue)
            }
            Op::SampledImage => Forms::CombinedImage,
            Op::CompositeConstruct | Op::CompositeInsert | Op::CompositeExtract | Op::Select => {
                only_if(has_handle(cx, ty), Forms::LooseHandle)
            }
            Op::ImageTexelPointer => {
                only_if(operand_types().any(|ty| cx.types.as_image(ty).is_some()), Forms::TexelOfValue)
            }
            Op::InterpolateAtCentroid | Op::InterpolateAtSample | Op::InterpolateAtOffset => only_if(
                operand_types().next().is_some_and(|ty| ty.shape().is_some()),
                Forms::InterpolatedValue,
            ),
            Op::VectorExtractDynamic | Op::DebugValue => {
                only_if(operand_types().any(|ty| is_degenerate(cx, ty)), Forms::DegenerateShape)
            }
            op if op.is(Properties::SAMPLES) => {
                let mask = operands.iter().find_map(|operand| operand.as_const()?.as_literal());
                only_if(
                    mask.unwrap_or(0) & (ImageOperands::Offset.0 | ImageOperands::ConstOffsets.0) != 0,
                    Forms::VariableOffset,
                )
            }
            op => only_if(op.is_irregular_product(cx, ty, operand_types()), Forms::IrregularProduct),
        };
        let of_operand = |operand: &Value| match operand.as_const() {
            // What is left of a resource that was never set.
            Some(constant) => only_if(
                has_handle(cx, cx.constants.ty(constant)) && cx.constants.kind(constant) != ConstKind::Type,
                Forms::LooseHandle,
            ),
            None => only_if(operand.as_function().is_some(), Forms::Call),
        };
        let is_wide_select = op == Op::Select
            && !ty.is_scalar()
            && cx.options.spirv < Version::new(1, 4)
            && operand_types().next() == Some(Type::BOOL);
        of_op
            | operands.iter().map(of_operand).collect()
            | only_if(is_wide_select, Forms::WideSelect)
            | only_if(is_degenerate(cx, ty), Forms::DegenerateShape)
            | only_if(ty.is_matrix() && op.is(Properties::COMPONENTWISE), Forms::MatrixOp)
    }

    /// Whether `argument` points into a heap, or is a pointer that SPIR-V lets no call pass.
    fn is_unpassable_address(&self, cx: &Context, function: &Function, argument: Value) -> bool {
        let definition = function.definition(argument);
        let is_passable = matches!(
            cx.types.as_pointer(self.type_of(cx, function, argument)),
            None | Some((StorageClass::UniformConstant | StorageClass::PhysicalStorageBuffer, _))
        ) || matches!(definition, Some((Op::Variable | Op::Parameter, _)));
        let base = definition.and_then(|(_, operands)| operands.first()?.as_global());
        !is_passable || base.is_some_and(|base| self[base].variable.decorations.has(Decoration::InHeap))
    }
}
