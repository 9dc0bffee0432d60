//! Which parts of SSA are of which [`Forms`]. The builder notes these, and the verifier recomputes them.

use super::{BlockId, Function, Global, Inst, Module, Terminator};
use crate::options::Version;
use crate::spv::{ImageOperands, StorageClass};
use crate::{Contents, Context, Forms, Op, Properties, Scalar, Type, TypeKind};

fn only_if(condition: bool, forms: Forms) -> Forms {
    if condition { forms } else { Forms::empty() }
}

fn is_degenerate(cx: &Context, ty: Type) -> bool {
    let held = cx.types.as_pointer(ty).map_or(ty, |(_, pointee)| pointee);
    cx.types.contents(held).contains(Contents::DEGENERATE)
}

fn has_handle(cx: &Context, ty: Type) -> bool {
    cx.types.contents(ty).contains(Contents::HANDLE)
}

fn is_aggregate(cx: &Context, ty: Type) -> bool {
    matches!(cx.types.kind(ty), TypeKind::Array { .. } | TypeKind::Struct { .. })
}

pub(super) fn of_global(cx: &Context, global: &Global) -> Forms {
    let is_private = global.variable.class == StorageClass::Private;
    only_if(is_degenerate(cx, global.variable.ty), Forms::DegenerateShape)
        | only_if(is_private, Forms::PrivateGlobal)
        | only_if(is_private && has_handle(cx, global.variable.ty), Forms::LooseHandle)
}

/// The forms of a function that returns `ty`.
pub(super) fn of_result(cx: &Context, ty: Type) -> Forms {
    only_if(is_degenerate(cx, ty), Forms::DegenerateShape) | only_if(has_handle(cx, ty), Forms::LooseHandle)
}

/// The forms of a parameter of `ty`. Only a function's may be a handle.
pub(super) fn of_parameter(cx: &Context, ty: Type, is_of_function: bool) -> Forms {
    let (has_handle, is_aggregate) = (has_handle(cx, ty), is_aggregate(cx, ty));
    only_if(is_degenerate(cx, ty), Forms::DegenerateShape)
        | only_if(has_handle && (is_aggregate || !is_of_function), Forms::LooseHandle)
        | only_if(has_handle && is_aggregate && !is_of_function, Forms::LocalAggregate)
}

/// Whether a jump is far depends on what encloses it, so this errs by naming too much.
pub(super) fn of_terminator(terminator: &Terminator) -> Forms {
    only_if(terminator.merge().is_some(), Forms::FarJump)
}

impl Module {
    pub(super) fn interface_forms(&self, cx: &Context) -> Forms {
        self.interface.iter().map(|&id| of_global(cx, &self[id])).collect()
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
            forms.extend(parameters.map(|&id| of_parameter(cx, function[id].ty, block == function.entry)));
            forms
                .extend(function[block].insts.iter().map(|&id| self.inst_forms(cx, function, &function[id])));
        }
        forms
    }

    /// The forms of one instruction of `function`.
    pub fn inst_forms(&self, cx: &Context, function: &Function, inst: &Inst) -> Forms {
        let operand_types = || function[inst.operands].iter().map(|&each| self.type_of(cx, function, each));
        let has_degenerate_operand = || operand_types().any(|ty| is_degenerate(cx, ty));
        let is_degenerate = is_degenerate(cx, inst.ty);
        let of_op = match inst.op {
            Op::Variable => {
                let held = cx.types.as_pointer(inst.ty).map_or(inst.ty, |(_, pointee)| pointee);
                Forms::LocalVariable
                    | only_if(is_aggregate(cx, held), Forms::LocalAggregate)
                    | only_if(has_handle(cx, held), Forms::LooseHandle)
            }
            Op::FunctionCall => Forms::Call,
            Op::NonUniform => Forms::NonUniformMark,
            Op::SampledImage => Forms::CombinedImage,
            Op::CompositeConstruct | Op::CompositeInsert | Op::CompositeExtract | Op::Select => {
                only_if(has_handle(cx, inst.ty), Forms::LooseHandle)
            }
            Op::ImageTexelPointer => {
                only_if(operand_types().any(|ty| cx.types.as_image(ty).is_some()), Forms::TexelOfValue)
            }
            Op::Any | Op::All | Op::VectorExtractDynamic => {
                only_if(has_degenerate_operand(), Forms::DegenerateShape)
            }
            Op::Dot
            | Op::VectorTimesScalar
            | Op::MatrixTimesScalar
            | Op::MatrixTimesVector
            | Op::VectorTimesMatrix
            | Op::MatrixTimesMatrix
            | Op::OuterProduct
            | Op::Transpose
            | Op::Determinant => {
                let is_integer = inst.ty.scalar().is_some_and(Scalar::is_integer);
                only_if(is_integer || is_degenerate || has_degenerate_operand(), Forms::IrregularProduct)
            }
            op if op.is(Properties::SAMPLES) => {
                let mask =
                    function[inst.operands].iter().find_map(|operand| operand.as_const()?.as_literal());
                only_if(mask.unwrap_or(0) & ImageOperands::Offset.0 != 0, Forms::VariableOffset)
            }
            _ => Forms::empty(),
        };
        let is_wide_select = inst.op == Op::Select
            && !inst.ty.is_scalar()
            && cx.options.spirv < Version::new(1, 4)
            && operand_types().next() == Some(Type::BOOL);
        of_op
            | only_if(is_wide_select, Forms::WideSelect)
            | only_if(is_degenerate, Forms::DegenerateShape)
            | only_if(inst.ty.is_matrix() && inst.op.is(Properties::COMPONENTWISE), Forms::MatrixOp)
    }
}
