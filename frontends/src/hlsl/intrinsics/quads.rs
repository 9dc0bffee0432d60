//! The intrinsics on quads whose instructions depend on their arguments or on the options.

use nanoshade_ir::spv::{BuiltIn, Scope};
use nanoshade_ir::typed::{ExprId, Steps};
use nanoshade_ir::{Op, Scalar, Type};

use crate::hlsl::Checker;

impl Checker<'_> {
    fn in_subgroup(&mut self, op: Op, value: ExprId, operand: ExprId) -> ExprId {
        let scope = self.scalar(Scalar::U32, Scope::Subgroup.0.into());
        self.b.op(op, self.b.ty(value), &[scope, value, operand])
    }

    /// A broadcast needs the same lane everywhere, so any other is read by a shuffle.
    pub(super) fn read_quad_lane(&mut self, value: ExprId, lane: ExprId) -> ExprId {
        if self.are_constant(&[lane]) {
            return self.in_subgroup(Op::GroupNonUniformQuadBroadcast, value, lane);
        }
        let own = self.builtin_input(BuiltIn::SubgroupLocalInvocationId, Type::U32);
        let first = self.b.with_integer(Op::BitwiseAnd, own, !3);
        let lane = self.b.op(Op::IAdd, Type::U32, &[first, lane]);
        self.in_subgroup(Op::GroupNonUniformShuffle, value, lane)
    }

    /// Joins the quad's values across, and then down.
    pub(super) fn quad_vote(&mut self, join: Op, mut value: ExprId) -> ExprId {
        if self.b.cx.options.hlsl.allows("SPV_KHR_quad_control") {
            let op = if join == Op::LogicalOr {
                Op::GroupNonUniformQuadAnyKHR
            } else {
                Op::GroupNonUniformQuadAllKHR
            };
            return self.b.op(op, Type::BOOL, &[value]);
        }
        let mut steps = Steps::new();
        for direction in [0, 1] {
            let (own, direction) = (self.b.share(value, &mut steps), self.scalar(Scalar::U32, direction));
            let other = self.in_subgroup(Op::GroupNonUniformQuadSwap, own, direction);
            value = self.b.op(join, Type::BOOL, &[own, other]);
        }
        self.b.sequence(steps, value)
    }
}
