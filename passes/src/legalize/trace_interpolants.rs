//! Gives `InterpolateAt*` the address of its input, where HLSL has given it a value that came from there.
//!
//! ```text
//! %uv VectorShuffle (Load $color) #0 #1       %1 InterpolateAtCentroid $color
//! %2 InterpolateAtCentroid %uv                %2 VectorShuffle %1 #0 #1
//! ```

use nanoshade_ir::spv::StorageClass;
use nanoshade_ir::ssa::{Builder, Edit, Inst, InstId, Module, Operands, Value};
use nanoshade_ir::{Context, Forms, Op, Pass, Run};

/// The pass.
pub const PASS: Pass =
    Pass::new("trace-interpolants", "Finds the input behind each value that is interpolated.", Run::Ssa(run))
        .removes(Forms::InterpolatedValue);

/// How many instructions may lie between the inputs and one interpolation.
const MAX_STEPS: u32 = 64;

fn run(cx: &mut Context, module: &mut Module) {
    module.rewrite(cx, |b, id| {
        if !b.module.inst_forms(b.cx, &b.function, &b.function[id]).contains(Forms::InterpolatedValue) {
            return Edit::Keep;
        }
        let value = interpolate(b, id, b.function.operands(id)[0], &mut { MAX_STEPS });
        if value.is_none() {
            b.cx.error(b.span, "only an input of the shader, or a copy of one, can be interpolated");
        }
        value.into()
    });
}

/// What `value` would be if the inputs that it is made of were interpolated as `model` says.
fn interpolate(b: &mut Builder, model: InstId, value: Value, steps: &mut u32) -> Option<Value> {
    let Some(id) = value.as_inst() else { return Some(value) };
    *steps = steps.checked_sub(1)?;
    let (Inst { op, ty, .. }, mut operands) = (b.function[id], b.operands(id));
    match op {
        Op::Load if b.pointee(operands[0]).0 == StorageClass::Input => {
            Some(interpolate_at(b, model, operands[0]))
        }
        Op::CompositeConstruct
        | Op::CompositeExtract
        | Op::CompositeInsert
        | Op::VectorShuffle
        | Op::INotEqual
        | Op::FConvert => {
            for index in 0..operands.len() {
                operands[index] =
                    match b.function.operands(id)[..index].iter().position(|&it| it == operands[index]) {
                        Some(earlier) => operands[earlier],
                        None => interpolate(b, model, operands[index], steps)?,
                    };
            }
            Some(b.op(op, ty, &operands))
        }
        _ => None,
    }
}

/// Interpolates what `input` points to, a scalar or a vector at a time.
fn interpolate_at(b: &mut Builder, model: InstId, input: Value) -> Value {
    let ty = b.pointee(input).1;
    match ty.scalar() {
        Some(scalar) if !scalar.is_float() && b.function[model].op != Op::AttributeAtVertex => b.load(input),
        Some(_) if !ty.is_matrix() => {
            let operands: Operands =
                [input].iter().chain(&b.function.operands(model)[1..]).copied().collect();
            b.inst(b.function[model].op, ty, &operands).into()
        }
        _ => b.construct_with(ty, |b, index, part| {
            let index = b.cx.constants.i32(index as i32).into();
            let pointer = b.access(input, &[index], part);
            interpolate_at(b, model, pointer)
        }),
    }
}
