//! The intrinsics whose rows say `@name`, since no recipe can give them.

use nanoshade_ir::spv::{BuiltIn, Decoration};
use nanoshade_ir::typed::{ExprId, ExprKind, Steps};
use nanoshade_ir::{BinaryOp, ConstKind, Op, Scalar, Symbol, Type};

use crate::check::{Arguments, Language};
use crate::hlsl::{Checker, Hlsl};
use crate::sym;

/// Direct3D's standard sample positions for 1, 2, 4, 8 and 16 samples, in sixteenths of a pixel from its centre.
/// Those for `n` samples start at index `n`.
#[rustfmt::skip]
const SAMPLE_POSITIONS: [[i8; 2]; 32] = [
    [0, 0], [0, 0],
    [4, 4], [-4, -4],
    [-2, -6], [6, -2], [-6, 2], [2, 6],
    [1, -3], [-1, 3], [5, 1], [-3, -5], [-5, 5], [-7, -1], [3, 7], [7, -7],
    [1, 1], [-1, -3], [-3, 2], [4, -1], [-5, -2], [2, 5], [5, 3], [3, -5],
    [-2, 6], [0, -7], [-4, -6], [-6, 4], [-8, 0], [7, -4], [6, 7], [-7, -8],
];

const WORDS: Type = Type::vector(Scalar::U32, 2);

impl Checker<'_> {
    pub fn special_call(&mut self, name: Symbol, arguments: &[ExprId], result: Type) -> ExprId {
        match (name, arguments) {
            (sym::reinterpret, &[value]) => self.reinterpret(value, result),
            (sym::from_halves, &[value]) => self.map_parts(sym::f16tof32, value, &[]),
            (sym::to_halves, &[value]) => self.map_parts(sym::f32tof16, value, &[]),
            (sym::each_equal, &[value]) => self.map_parts(sym::WaveActiveAllEqual, value, &[]),
            (sym::join_double, &[low, high]) => self.join_double(low, high, result),
            (sym::split_double, &[value, low, high]) => self.split_double(value, [low, high]),
            (sym::split_rows, &[matrix, exponents]) => self.split_rows(matrix, exponents),
            (sym::clip, &[value]) => self.clip(value),
            (sym::print, _) => self.print(arguments),
            (sym::sample_position, &[texture, sample]) => self.sample_position(texture, sample),
            (sym::read_quad_lane, &[value, lane]) => self.read_quad_lane(value, lane),
            (sym::quad_any, &[value]) => self.quad_vote(Op::LogicalOr, value),
            (sym::quad_all, &[value]) => self.quad_vote(Op::LogicalAnd, value),
            (sym::start_query, _) => self.start_query(arguments),
            _ => {
                let builtin =
                    BuiltIn::from_name(self.text(name)).expect("each special has code, or is a builtin");
                self.builtin_input(builtin, result)
            }
        }
    }

    fn reinterpret(&mut self, value: ExprId, ty: Type) -> ExprId {
        if self.b.ty(value) == ty { self.b.as_value(value) } else { self.b.op(Op::Bitcast, ty, &[value]) }
    }

    fn scalars_of(&mut self, value: ExprId, steps: &mut Steps) -> Vec<ExprId> {
        let mut scalars = Vec::new();
        self.b.flatten(value, steps, &mut scalars);
        scalars
    }

    fn join_double(&mut self, low: ExprId, high: ExprId, result: Type) -> ExprId {
        let mut steps = Steps::new();
        let [low, high] = [low, high].map(|words| self.scalars_of(words, &mut steps));
        let join = |(low, high)| {
            let words = self.b.construct(WORDS, &[low, high]);
            self.reinterpret(words, Type::of(Scalar::F64))
        };
        let doubles: Vec<_> = low.into_iter().zip(high).map(join).collect();
        let doubles = self.b.assemble(result, &mut doubles.into_iter());
        self.b.sequence(steps, doubles)
    }

    fn split_double(&mut self, value: ExprId, halves: [ExprId; 2]) -> ExprId {
        let (ty, mut steps) = (self.b.ty(value).with_scalar(Scalar::U32), Steps::new());
        let mut pairs = self.scalars_of(value, &mut steps);
        for double in &mut pairs {
            let words = self.reinterpret(*double, WORDS);
            *double = self.b.share(words, &mut steps);
        }
        for (index, target) in [0, 1].into_iter().zip(halves) {
            let words: Vec<_> = pairs.iter().map(|&pair| self.b.part(pair, index)).collect();
            let words = self.b.assemble(ty, &mut words.into_iter());
            steps.push(self.store_to(target, words));
        }
        self.b.effects(steps)
    }

    /// `frexp` of a matrix.
    fn split_rows(&mut self, matrix: ExprId, exponents: ExprId) -> ExprId {
        let (ty, mut steps) = (self.b.ty(matrix), Steps::new());
        let (matrix, exponents) = (self.b.share(matrix, &mut steps), self.b.in_memory(exponents));
        let (exponents, mut rows) = (self.b.stabilize(exponents, &mut steps), Steps::new());
        for index in 0..self.b.cx.part_count(ty).unwrap_or(0) {
            let target = self.b.part_place(exponents, index);
            let arguments = [self.b.part(matrix, index), self.b.load(target)];
            rows.push(self.call_builtin(Hlsl::functions(), sym::frexp, &arguments));
        }
        let fractions = self.b.construct(ty, &rows);
        self.b.sequence(steps, fractions)
    }

    fn clip(&mut self, value: ExprId) -> ExprId {
        let zero = self.b.number(Type::F32, 0.0);
        let is_negative = self.binary_operator(BinaryOp::Less, value, zero);
        let condition = self.call_builtin(Hlsl::functions(), sym::any, &[is_negative]);
        let (then, otherwise) = (self.b.op(Op::Kill, Type::VOID, &[]), self.b.nothing());
        self.b.expr(ExprKind::Conditional { condition, then, otherwise }, Type::VOID)
    }

    fn print(&mut self, arguments: &[ExprId]) -> ExprId {
        let format = self.b.module.as_const(arguments[0]).map(|format| self.b.cx.constants.kind(format));
        if !matches!(format, Some(ConstKind::String(_))) {
            return self.fail("the format of `printf` must be a string");
        }
        let operands: Arguments = arguments.iter().map(|&argument| self.settled(argument)).collect();
        self.b.op(Op::DebugPrintf, Type::VOID, &operands)
    }

    /// Vulkan cannot be asked, so this assumes the standard positions, and gives the centre for any other sample.
    fn sample_position(&mut self, texture: ExprId, sample: ExprId) -> ExprId {
        let (position, mut steps) = (Type::vector(Scalar::F32, 2), Steps::new());
        let scalars: Vec<_> = SAMPLE_POSITIONS
            .as_flattened()
            .iter()
            .map(|&part| self.b.number(Type::F32, f64::from(part) / 16.0))
            .collect();
        let table = self.b.cx.array_of(position, SAMPLE_POSITIONS.len() as u32);
        let table = self.b.assemble(table, &mut scalars.into_iter());
        let count = self.b.op(Op::ImageQuerySamples, Type::U32, &[texture]);
        let [count, sample] =
            [count, self.b.convert(sample, Type::U32)].map(|value| self.b.share(value, &mut steps));
        let [most, centre] = [16, 0].map(|number| self.scalar(Scalar::U32, number));
        let conditions = [
            self.binary_operator(BinaryOp::Less, sample, count),
            self.binary_operator(BinaryOp::LessEqual, count, most),
        ];
        let operands = [
            self.b.op(Op::LogicalAnd, Type::BOOL, &conditions),
            self.binary_operator(BinaryOp::Add, count, sample),
            centre,
        ];
        let index = self.b.op(Op::Select, Type::U32, &operands);
        let result = self.index(table, index);
        self.b.sequence(steps, result)
    }

    /// `TraceRayInline`, whose flags join those of the query's type.
    fn start_query(&mut self, arguments: &[ExprId]) -> ExprId {
        let (query, mut steps) = (self.b.in_memory(arguments[0]), Steps::new());
        let own_flags =
            self.b.module.decorations_of(self.b.cx, query).find_map(|each| each.number(Decoration::RayFlags));
        let [scene, flags, mask, ray] = [1, 2, 3, 4].map(|index| self.b.share(arguments[index], &mut steps));
        let flags = self.b.with_integer(Op::BitwiseOr, flags, own_flags.unwrap_or(0).into());
        let mut operands = Arguments::from_slice(&[self.b.address(query), scene, flags, mask]);
        operands.extend((0..4).map(|index| self.b.part(ray, index)));
        let start = self.b.op(Op::RayQueryInitializeKHR, Type::VOID, &operands);
        self.b.sequence(steps, start)
    }
}
