use super::*;
use crate::{ConstKind, Scalar, Shape, Symbol};

/// A type and its components.
type Literal = (Type, &'static [f64]);

const VEC2: Type = Type::vector(Scalar::F32, 2);
const VEC3: Type = Type::vector(Scalar::F32, 3);
const MAT2: Type = Type::numeric(Scalar::F32, Shape::Matrix { columns: 2, rows: 2 });
const MAT2X3: Type = Type::numeric(Scalar::F32, Shape::Matrix { columns: 2, rows: 3 });
const INT: Type = Type::I32;
const UINT: Type = Type::U32;

fn constant(cx: &mut Context, (ty, values): Literal) -> Const {
    let bits = values.iter().map(|&value| ty.scalar().unwrap().encode(value));
    Numbers::from_bits(ty, bits).unwrap().intern(&mut cx.constants)
}

#[test]
fn ops_give_their_specified_values() {
    let tall: Literal = (MAT2X3, &[1., 2., 3., 4., 5., 6.]);
    let square: Literal = (MAT2, &[1., 2., 3., 4.]);
    let cases: &[(Op, &[Literal], Literal)] = &[
        (Op::SMod, &[(INT, &[-7.]), (INT, &[3.])], (INT, &[2.])),
        (Op::SRem, &[(INT, &[-7.]), (INT, &[3.])], (INT, &[-1.])),
        (Op::SDiv, &[(INT, &[7.]), (INT, &[0.])], (INT, &[2147483647.])),
        (Op::ShiftRightArithmetic, &[(INT, &[-64.]), (INT, &[34.])], (INT, &[-16.])),
        (Op::FindSMsb, &[(INT, &[-1.])], (INT, &[-1.])),
        (Op::FindILsb, &[(UINT, &[24.])], (INT, &[3.])),
        (Op::BitFieldSExtract, &[(INT, &[240.]), (INT, &[3.]), (INT, &[5.])], (INT, &[-2.])),
        (Op::BitFieldInsert, &[(INT, &[255.]), (INT, &[1.]), (INT, &[4.]), (INT, &[2.])], (INT, &[223.])),
        (Op::FMod, &[(VEC2, &[-1., 5.]), (VEC2, &[3., 3.])], (VEC2, &[2., 2.])),
        (Op::PackHalf2x16, &[(VEC2, &[1., -2.])], (UINT, &[0xc000_3c00_u32 as f64])),
        (Op::UnpackSnorm2x16, &[(UINT, &[0x8000_7fff_u32 as f64])], (VEC2, &[1., -1.])),
        (Op::Bitcast, &[(Type::of(Scalar::U8), &[114.])], (Type::vector(Scalar::E2M1, 2), &[1., 6.])),
        (Op::Bitcast, &[(UINT, &[65538.])], (Type::vector(Scalar::U16, 2), &[2., 1.])),
        (Op::SUDot, &[(UINT, &[0x02ff as f64]), (UINT, &[0x03ff as f64])], (INT, &[-249.])),
        (Op::Cross, &[(VEC3, &[1., 2., 3.]), (VEC3, &[4., 5., 6.])], (VEC3, &[-3., 6., -3.])),
        (Op::MatrixTimesVector, &[tall, (VEC2, &[1., 10.])], (VEC3, &[41., 52., 63.])),
        (Op::VectorTimesMatrix, &[(VEC3, &[1., 10., 100.]), tall], (VEC2, &[321., 654.])),
        (Op::MatrixTimesMatrix, &[tall, square], (MAT2X3, &[9., 12., 15., 19., 26., 33.])),
        (Op::MatrixInverse, &[square], (MAT2, &[-2., 1., 1.5, -0.5])),
        (Op::CompositeConstruct, &[(VEC2, &[1., 2.]), (Type::F32, &[3.])], (VEC3, &[1., 2., 3.])),
    ];
    let cx = &mut Context::default();
    for &(op, operands, expected) in cases {
        let operands: Parts = operands.iter().map(|&operand| constant(cx, operand)).collect();
        assert_eq!(evaluate(cx, op, expected.0, &operands), Some(constant(cx, expected)), "{op:?}");
    }
}

#[test]
fn any_operands_give_nothing_or_the_type_asked_for() {
    let cx = &mut Context::default();
    let literals: [Literal; 3] = [(Type::of(Scalar::I64), &[-1.]), (VEC3, &[0., 1., 2.]), (MAT2, &[0.; 4])];
    let mut values = literals.map(|each| constant(cx, each)).to_vec();
    values.push(Const::literal(7));
    for op in Op::all().filter(|op| op.is_pure()) {
        for (&a, &b) in values.iter().flat_map(|a| values.iter().map(move |b| (a, b))) {
            for (count, ty) in (0..=4).flat_map(|count| [INT, VEC3, MAT2].map(|ty| (count, ty))) {
                let result = evaluate(cx, op, ty, &[a, b, b, a][..count]);
                assert!(result.is_none_or(|result| cx.constants.ty(result) == ty), "{op:?}");
            }
        }
    }
}

#[test]
fn a_specialisable_operand_defers_what_the_driver_can_compute() {
    let cx = &mut Context::default();
    let default = cx.constants.i32(-1);
    let size = cx.constants.intern(INT, ConstKind::Specialization { id: 0, name: Symbol::EMPTY, default });
    let unsigned = evaluate(cx, Op::Bitcast, UINT, &[size]).unwrap();
    assert!(matches!(cx.constants.kind(unsigned), ConstKind::Operation { op: Op::IAdd, .. }));
    let long = evaluate(cx, Op::UConvert, Type::of(Scalar::U64), &[unsigned]).unwrap();
    assert_eq!(cx.constants.default_integer(long), Some(0xffff_ffff));
    assert_eq!(evaluate(cx, Op::ConvertSToF, Type::F32, &[size]), None);
}
