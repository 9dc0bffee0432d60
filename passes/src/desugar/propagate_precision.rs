//! Marks the expressions that may be computed with relaxed precision.
//!
//! An op has the highest precision of its operands, not counting constants and booleans, which have none
//! (GLSL ES 3.20, 4.7.3).
//!
//! ```text
//! mediump float a; highp float b;
//! (a * 2.0) + b   =>   (a * 2.0 !RelaxedPrecision) + b
//! ```

use la_arena::ArenaMap;
use nanoshade_ir::spv::Decoration;
use nanoshade_ir::typed::{ExprId, ExprKind, Module, Node, PlaceId, PlaceKind};
use nanoshade_ir::{Context, Flags, Forms, Op, Pass, Properties, Run, Scalar};

/// The pass.
pub const PASS: Pass =
    Pass::new("propagate-precision", "Finds the ops that have relaxed precision.", Run::Typed(run))
        .needs_absent(Forms::CompoundAssign)
        .triggered_by(Forms::RelaxedDeclaration);

/// The ops whose results need every bit, whatever their operands' precision.
const ALWAYS_HIGH: [Op; 16] = [
    Op::ImageQuerySize,
    Op::ImageQuerySizeLod,
    Op::ArrayLength,
    Op::PackHalf2x16,
    Op::PackSnorm2x16,
    Op::PackUnorm2x16,
    Op::PackSnorm4x8,
    Op::PackUnorm4x8,
    Op::UnpackSnorm2x16,
    Op::UnpackUnorm2x16,
    Op::BitReverse,
    Op::Ldexp,
    Op::FrexpStruct,
    Op::IAddCarry,
    Op::ISubBorrow,
    Op::ImageTexelPointer,
];

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Precision {
    #[default]
    None,
    Relaxed,
    High,
}

impl Precision {
    fn declared(is_relaxed: bool) -> Precision {
        if is_relaxed { Precision::Relaxed } else { Precision::High }
    }
}

struct Propagation<'a> {
    cx: &'a Context,
    exprs: ArenaMap<ExprId, Precision>,
    temps: Vec<Precision>,
}

fn run(cx: &mut Context, module: &mut Module) {
    let temps = vec![Precision::None; module.temp_count as usize];
    let mut propagation = Propagation { cx, exprs: ArenaMap::with_capacity(module.exprs.len()), temps };
    for root in module.roots().collect::<Vec<_>>() {
        for node in module.walk_bottom_up(root) {
            let Node::Expr(id) = node else { continue };
            let scalar = module[id].ty.scalar();
            let precision =
                if scalar == Some(Scalar::Bool) { Precision::None } else { propagation.of_expr(module, id) };
            propagation.exprs.insert(id, precision);
            let computes = matches!(
                module[id].kind,
                ExprKind::Op { .. } | ExprKind::Load { .. } | ExprKind::Swizzle { .. }
            );
            if precision == Precision::Relaxed && computes && scalar.is_some_and(|scalar| scalar.bits() == 32)
            {
                module[id].flags |= Flags::RelaxedPrecision;
            }
        }
    }
}

impl Propagation<'_> {
    fn of_expr(&mut self, module: &Module, id: ExprId) -> Precision {
        let highest = |exprs: &[ExprId]| exprs.iter().map(|&expr| self.exprs[expr]).max().unwrap_or_default();
        match module[id].kind {
            // The result of a builtin function that is declared so.
            _ if module[id].flags.contains(Flags::RelaxedPrecision) => Precision::Relaxed,
            ExprKind::Load { place } | ExprKind::Address { place } | ExprKind::Assign { place, .. } => {
                self.of_place(module, place)
            }
            ExprKind::Op { op, operands } => {
                let (operands, ty) = (&module[operands], module[id].ty);
                let first = operands.first().map(|&first| module[first].ty);
                let reinterprets = op == Op::Bitcast
                    && [first, Some(ty)].iter().any(|ty| ty.and_then(|ty| ty.scalar()) == Some(Scalar::F32));
                let is_shift =
                    [Op::ShiftLeftLogical, Op::ShiftRightLogical, Op::ShiftRightArithmetic].contains(&op);
                match first.is_some_and(|ty| self.cx.types.as_image(ty).is_some()) {
                    _ if reinterprets || ALWAYS_HIGH.contains(&op) || op.is(Properties::WRITES) => {
                        Precision::High
                    }
                    is_image if is_image || is_shift => highest(&operands[..1]),
                    _ => highest(operands),
                }
            }
            ExprKind::Swizzle { base, .. } => self.exprs[base],
            ExprKind::Conditional { then, otherwise, .. } => highest(&[then, otherwise]),
            ExprKind::Sequence { steps } => highest(&module[steps.skip(steps.len().saturating_sub(1))]),
            ExprKind::Let { temp, value } => {
                self.temps[temp.0 as usize] = self.exprs[value];
                Precision::None
            }
            ExprKind::Temp { temp } => self.temps[temp.0 as usize],
            ExprKind::Call { function, .. } => {
                Precision::declared(module[function].decorations.has(Decoration::RelaxedPrecision))
            }
            _ => Precision::None,
        }
    }

    fn of_place(&self, module: &Module, place: PlaceId) -> Precision {
        match (module.decorations_of(self.cx, place).next(), module.root(place)) {
            (Some(innermost), _) => Precision::declared(innermost.has(Decoration::RelaxedPrecision)),
            (None, PlaceKind::Copy { value }) => self.exprs[value],
            _ => Precision::High,
        }
    }
}
