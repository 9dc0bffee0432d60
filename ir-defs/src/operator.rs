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
    operator: BinaryOp,
    spelling: &'static str,
    precedence: u8,
    /// In the order of [`ScalarKind`].
    ops: [Option<Op>; 4],
}

macro_rules! operators {
    (@op _) => { None };
    (@op $op:ident) => { Some(Op::$op) };
    ($([$operator:ident $spelling:literal $precedence:literal $($op:tt)*])*) => {
        [$(Row { operator: BinaryOp::$operator, spelling: $spelling, precedence: $precedence, ops: [$(operators!(@op $op)),*] }),*]
    };
}

/// In the order of [`BinaryOp`].
static OPERATORS: [Row; 19] = operators! {
    //                    bool            signed               unsigned          float
    [Multiply     "*"  11 _               IMul                 IMul              FMul]
    [Divide       "/"  11 _               SDiv                 UDiv              FDiv]
    [Remainder    "%"  11 _               SRem                 UMod              FRem]
    [Add          "+"  10 _               IAdd                 IAdd              FAdd]
    [Subtract     "-"  10 _               ISub                 ISub              FSub]
    [ShiftLeft    "<<"  9 _               ShiftLeftLogical     ShiftLeftLogical  _]
    [ShiftRight   ">>"  9 _               ShiftRightArithmetic ShiftRightLogical _]
    [Less         "<"   8 _               SLessThan            ULessThan         FOrdLessThan]
    [Greater      ">"   8 _               SGreaterThan         UGreaterThan      FOrdGreaterThan]
    [LessEqual    "<="  8 _               SLessThanEqual       ULessThanEqual    FOrdLessThanEqual]
    [GreaterEqual ">="  8 _               SGreaterThanEqual    UGreaterThanEqual FOrdGreaterThanEqual]
    [Equal        "=="  7 LogicalEqual    IEqual               IEqual            FOrdEqual]
    [NotEqual     "!="  7 LogicalNotEqual INotEqual            INotEqual         FUnordNotEqual]
    [BitAnd       "&"   6 _               BitwiseAnd           BitwiseAnd        _]
    [BitXor       "^"   5 _               BitwiseXor           BitwiseXor        _]
    [BitOr        "|"   4 _               BitwiseOr            BitwiseOr         _]
    [And          "&&"  3 LogicalAnd      _                    _                 _]
    [Xor          "^^"  2 LogicalNotEqual _                    _                 _]
    [Or           "||"  1 LogicalOr       _                    _                 _]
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

    /// The first operator and kind for which [`BinaryOp::op`] gives `op`.
    pub fn giving(op: Op) -> Option<(BinaryOp, ScalarKind)> {
        use ScalarKind::{Bool, Float, Signed, Unsigned};
        let mut uses =
            OPERATORS.iter().flat_map(|row| [Bool, Signed, Unsigned, Float].map(|kind| (row.operator, kind)));
        uses.find(|&(operator, kind)| operator.op(kind) == Some(op))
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
