//! The types that instructions and terminators demand, beyond the rules of [`Op::check_types`].

use super::verify::{Checked, require};
use super::{BlockId, Function, InstId, Module, Terminator, Value};
use crate::spv::StorageClass;
use crate::{Context, Op, Properties, Scalar, Type, TypeKind};

fn is_integer(ty: Type) -> bool {
    ty.is_scalar() && ty.scalar().is_some_and(Scalar::is_integer)
}

impl Context {
    /// The value of an index that is a literal, or a constant that cannot be specialised.
    pub fn constant_index(&self, index: Value) -> Option<u32> {
        index.as_literal().or_else(|| self.constants.integer(index.as_const()?)?.try_into().ok())
    }

    /// The type of the part of a `ty` that `index` picks.
    pub fn part_at(&self, ty: Type, index: Value) -> Option<Type> {
        self.types.part(ty, self.constant_index(index).unwrap_or(u32::MAX))
    }

    /// Whether `indices` lead from a `whole` to a `part`. The parts of opaque types are not known, so any will do.
    fn leads_to(&self, mut whole: Type, indices: &[Value], part: Type) -> bool {
        for &index in indices {
            let is_beyond =
                index.as_literal().zip(self.part_count(whole)).is_some_and(|(at, count)| at >= count);
            match self.part_at(whole, index) {
                Some(inner) if !is_beyond => whole = inner,
                _ => return matches!(self.types.kind(whole), TypeKind::Opaque { .. }),
            }
        }
        whole == part
    }
}

impl Module {
    pub(super) fn check_inst_types(&self, cx: &Context, function: &Function, id: InstId) -> Checked {
        let (op, ty, operands) = (function[id].op, function[id].ty, function.operands(id));
        let types: Vec<Type> = operands.iter().map(|&operand| self.type_of(cx, function, operand)).collect();
        let pointee = |pointer| cx.types.as_pointer(pointer).map(|(_, pointee)| pointee);
        let are_literals = |indices: &[Value]| indices.iter().all(|index| index.as_literal().is_some());
        require(!op.is(Properties::TERMINATOR), "an op that ends a block is among its instructions")?;
        let fits = match (op, &types[..]) {
            (Op::Variable, [] | [_]) => cx.types.as_pointer(ty).is_some_and(|(class, held)| {
                class == StorageClass::Function
                    && operands
                        .iter()
                        .zip(&types)
                        .all(|(value, &ty)| value.as_const().is_some() && ty == held)
            }),
            (Op::Load, &[pointer, ..]) => pointee(pointer) == Some(ty),
            (Op::Store, &[pointer, value, ..]) => pointee(pointer) == Some(value) && ty == Type::VOID,
            (Op::AccessChain, &[base, ref indices @ ..]) => {
                cx.types.as_pointer(base).zip(cx.types.as_pointer(ty)).is_some_and(|(whole, part)| {
                    whole.0 == part.0
                        && indices.iter().copied().all(is_integer)
                        && cx.leads_to(whole.1, &operands[1..], part.1)
                })
            }
            (Op::CompositeExtract, &[whole, _, ..]) => {
                are_literals(&operands[1..]) && cx.leads_to(whole, &operands[1..], ty)
            }
            (Op::CompositeInsert, &[part, whole, _, ..]) => {
                whole == ty && are_literals(&operands[2..]) && cx.leads_to(whole, &operands[2..], part)
            }
            (Op::VectorShuffle, [_, _, picks @ ..]) => {
                are_literals(&operands[2..])
                    && cx.part_count(ty).is_none_or(|count| count as usize == picks.len())
            }
            // An argument may be a pointer into other memory than its parameter says, until the call is inlined.
            (Op::FunctionCall, [_, arguments @ ..]) => operands[0].as_function().is_some_and(|callee| {
                let callee = &self[callee];
                let fits = |(&parameter, &given): (&InstId, &Type)| {
                    let wanted = callee[parameter].ty;
                    wanted == given || pointee(wanted).is_some_and(|held| Some(held) == pointee(given))
                };
                callee.result == ty
                    && callee.parameters().len() == arguments.len()
                    && callee.parameters().iter().zip(arguments).all(fits)
            }),
            (
                Op::Variable
                | Op::Load
                | Op::Store
                | Op::AccessChain
                | Op::CompositeExtract
                | Op::CompositeInsert
                | Op::VectorShuffle
                | Op::FunctionCall,
                _,
            ) => false,
            _ => return op.check_types(cx, ty, &types),
        };
        require(fits, "the operands of an op do not fit it or its result")
    }

    pub(super) fn check_terminator_types(
        &self,
        cx: &Context,
        function: &Function,
        block: BlockId,
    ) -> Checked {
        let ty = |value| self.type_of(cx, function, value);
        let terminator = &function[block].terminator;
        for edge in terminator.edges() {
            let wanted = function[edge.target].parameters.iter().map(|&parameter| function[parameter].ty);
            let given = function[edge.arguments].iter().map(|&argument| ty(argument));
            require(wanted.eq(given), "the arguments of an edge do not fit the parameters of its target")?;
        }
        if let Terminator::If { .. } | Terminator::Scope { .. } = terminator {
            let is_plain = |inner: BlockId| function[inner].parameters.is_empty();
            require(terminator.inner_blocks().all(is_plain), "a block has parameters that nothing sets")?;
        }
        match *terminator {
            Terminator::If { condition, .. } | Terminator::BackEdgeIf { condition, .. } => {
                require(ty(condition) == Type::BOOL, "a condition is not a `bool`")
            }
            Terminator::Switch { selector, ref cases, .. } => {
                let fits =
                    |&value| cx.constants.ty(value) == ty(selector) && cx.constants.bits(value).is_some();
                require(is_integer(ty(selector)), "a selector is not an integer")?;
                require(
                    cases.iter().flat_map(|case| &case.values).all(fits),
                    "a case does not fit its selector",
                )?;
                require(
                    cases.iter().all(|case| case.is_default || !case.values.is_empty()),
                    "nothing picks a case",
                )?;
                require(
                    cases.iter().filter(|case| case.is_default).count() == 1,
                    "a switch needs one default",
                )
            }
            Terminator::Return { value } => {
                require(value.map_or(Type::VOID, ty) == function.result, "a `return` has the wrong type")
            }
            Terminator::Exit { op, .. } => {
                require(op.is(Properties::TERMINATOR), "this op cannot end a block")
            }
            _ => Ok(()),
        }
    }
}
