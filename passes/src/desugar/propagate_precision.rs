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
use nanoshade_ir::typed::{Expr, ExprId, ExprKind, Module, PlaceId, PlaceKind};
use nanoshade_ir::{Context, Flags, Forms, Op, Pass, Properties, Run, Scalar, Type};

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

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Precision {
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
    module: &'a Module,
    known: ArenaMap<ExprId, Precision>,
    /// The value of each temporary.
    temps: Vec<Option<ExprId>>,
}

fn run(cx: &mut Context, module: &mut Module) {
    let mut temps = vec![None; module.temp_count as usize];
    for expr in module.exprs.values() {
        if let ExprKind::Let { temp, value } = expr.kind {
            temps[temp.0 as usize] = Some(value);
        }
    }
    let mut propagation =
        Propagation { cx, module, known: ArenaMap::with_capacity(module.exprs.len()), temps };
    let is_relaxed = |(id, expr): &(ExprId, &Expr)| {
        !matches!(expr.kind, ExprKind::Error | ExprKind::Const { .. })
            && propagation.of(*id) == Precision::Relaxed
            && matches!(expr.kind, ExprKind::Op { .. } | ExprKind::Load { .. } | ExprKind::Swizzle { .. })
            && expr.ty.scalar().is_some_and(|scalar| scalar.bits() == 32)
    };
    for id in module.exprs.iter().filter(is_relaxed).map(|(id, _)| id).collect::<Vec<_>>() {
        module[id].flags |= Flags::RelaxedPrecision;
    }
}

impl Propagation<'_> {
    /// In the order of the arena, the operands of a chain are known already, so this recurses only a little.
    #[inline]
    fn of(&mut self, id: ExprId) -> Precision {
        self.known.get(id).copied().unwrap_or_else(|| {
            let precision = self.find(self.module[id]);
            self.known.insert(id, precision);
            precision
        })
    }

    fn highest(&mut self, exprs: &[ExprId]) -> Precision {
        exprs.iter().fold(Precision::None, |highest, &expr| highest.max(self.of(expr)))
    }

    fn find(&mut self, Expr { kind, ty, flags, .. }: Expr) -> Precision {
        let module = self.module;
        match kind {
            _ if ty.scalar() == Some(Scalar::Bool) => Precision::None,
            // The result of a builtin function that is declared so.
            _ if flags.contains(Flags::RelaxedPrecision) => Precision::Relaxed,
            ExprKind::Load { place } | ExprKind::Address { place } | ExprKind::Assign { place, .. } => {
                self.of_place(place)
            }
            ExprKind::Op { op, operands } => self.of_op(op, ty, &module[operands]),
            ExprKind::Swizzle { base, .. } => self.of(base),
            ExprKind::Conditional { then, otherwise, .. } => self.highest(&[then, otherwise]),
            ExprKind::Sequence { steps } => self.highest(&module[steps.skip(steps.len().saturating_sub(1))]),
            ExprKind::Temp { temp } => {
                self.temps[temp.0 as usize].map_or(Precision::None, |value| self.of(value))
            }
            ExprKind::Call { function, .. } => {
                Precision::declared(module[function].decorations.has(Decoration::RelaxedPrecision))
            }
            _ => Precision::None,
        }
    }

    fn of_op(&mut self, op: Op, ty: Type, operands: &[ExprId]) -> Precision {
        let first = operands.first().map_or(Type::VOID, |&first| self.module[first].ty);
        let reinterprets = op == Op::Bitcast && [first, ty].iter().any(|ty| ty.scalar() == Some(Scalar::F32));
        let is_shift = matches!(op, Op::ShiftLeftLogical | Op::ShiftRightLogical | Op::ShiftRightArithmetic);
        if reinterprets || ALWAYS_HIGH.contains(&op) || op.is(Properties::WRITES) {
            Precision::High
        } else if is_shift || self.cx.types.as_image(first).is_some() {
            self.of(operands[0])
        } else {
            self.highest(operands)
        }
    }

    fn of_place(&mut self, place: PlaceId) -> Precision {
        match self.module.decorations_of(self.cx, place).next() {
            Some(innermost) => Precision::declared(innermost.has(Decoration::RelaxedPrecision)),
            None if let PlaceKind::Copy { value } = self.module.root(place) => self.of(value),
            None => Precision::High,
        }
    }
}
