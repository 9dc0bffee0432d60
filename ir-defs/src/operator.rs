//! The binary operators of the source languages, and the op that each becomes.

use crate::{Op, ScalarKind};

ir_enum! {
    /// A binary operator.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub enum BinaryOp {
        /// `*`
        Multiply,
        /// `/`
        Divide,
        /// `%`
        Remainder,
        /// `+`
        Add,
        /// `-`
        Subtract,
        /// `<<`
        ShiftLeft,
        /// `>>`
        ShiftRight,
        /// `<`
        Less,
        /// `>`
        Greater,
        /// `<=`
        LessEqual,
        /// `>=`
        GreaterEqual,
        /// `==`
        Equal,
        /// `!=`
        NotEqual,
        /// `&`
        BitAnd,
        /// `^`
        BitXor,
        /// `|`
        BitOr,
        /// `&&`
        And,
        /// `^^`
        Xor,
        /// `||`
        Or,
    }
}

struct Row {
    spelling: &'static str,
    precedence: u8,
    /// In the order of [`ScalarKind`].
    ops: [Option<Op>; 4],
}

macro_rules! operators {
    (@op _) => { None };
    (@op $op:ident) => { Some(Op::$op) };
    ($([$spelling:literal $precedence:literal $($op:tt)*])*) => {
        [$(Row { spelling: $spelling, precedence: $precedence, ops: [$(operators!(@op $op)),*] }),*]
    };
}

/// In the order of [`BinaryOp`].
static OPERATORS: [Row; 19] = operators! {
    //       bool            signed               unsigned          float
    ["*"  11 _               IMul                 IMul              FMul]
    ["/"  11 _               SDiv                 UDiv              FDiv]
    ["%"  11 _               SRem                 UMod              FRem]
    ["+"  10 _               IAdd                 IAdd              FAdd]
    ["-"  10 _               ISub                 ISub              FSub]
    ["<<"  9 _               ShiftLeftLogical     ShiftLeftLogical  _]
    [">>"  9 _               ShiftRightArithmetic ShiftRightLogical _]
    ["<"   8 _               SLessThan            ULessThan         FOrdLessThan]
    [">"   8 _               SGreaterThan         UGreaterThan      FOrdGreaterThan]
    ["<="  8 _               SLessThanEqual       ULessThanEqual    FOrdLessThanEqual]
    [">="  8 _               SGreaterThanEqual    UGreaterThanEqual FOrdGreaterThanEqual]
    ["=="  7 LogicalEqual    IEqual               IEqual            FOrdEqual]
    ["!="  7 LogicalNotEqual INotEqual            INotEqual         FUnordNotEqual]
    ["&"   6 _               BitwiseAnd           BitwiseAnd        _]
    ["^"   5 _               BitwiseXor           BitwiseXor        _]
    ["|"   4 _               BitwiseOr            BitwiseOr         _]
    ["&&"  3 LogicalAnd      _                    _                 _]
    ["^^"  2 LogicalNotEqual _                    _                 _]
    ["||"  1 LogicalOr       _                    _                 _]
};

impl BinaryOp {
    /// How it is written.
    #[inline]
    pub fn spelling(self) -> &'static str {
        OPERATORS[self as usize].spelling
    }

    /// How tightly it binds, from 1 for `||`. All binary operators associate to the left.
    #[inline]
    pub fn precedence(self) -> u8 {
        OPERATORS[self as usize].precedence
    }

    /// The op that applies it to each component of operands of this kind, if it is defined on them.
    #[inline]
    pub fn op(self, kind: ScalarKind) -> Option<Op> {
        OPERATORS[self as usize].ops[kind as usize]
    }

    /// Whether it compares its operands.
    #[inline]
    pub fn is_comparison(self) -> bool {
        (BinaryOp::Less as u8..=BinaryOp::NotEqual as u8).contains(&(self as u8))
    }

    /// Whether it is `<<` or `>>`.
    #[inline]
    pub fn is_shift(self) -> bool {
        matches!(self, BinaryOp::ShiftLeft | BinaryOp::ShiftRight)
    }

    /// Whether it is `&&`, `^^` or `||`.
    #[inline]
    pub fn is_logical(self) -> bool {
        matches!(self, BinaryOp::And | BinaryOp::Xor | BinaryOp::Or)
    }
}
