//! A rewrite of SSA: it lets the ops that you choose be computed with 16 bits.
//!
//! It also rounds their results to 16 bits, so that a desktop GPU, or `run`, shows what a phone would.
//!
//! `RELAX=FMul,Sqrt cargo run --example relax -- shader.frag --dump-changed`

use nanoshade::Pipeline;
use nanoshade::ir::ssa::{Edit, Inst};
use nanoshade::ir::{Flags, Forms, Op, Pass, Run, Scalar};

fn pipeline(chosen: Vec<Op>) -> Pipeline {
    let run = Run::ssa(move |cx, module| {
        module.rewrite(cx, |b, id| {
            let Inst { op, ty, flags, .. } = b.function[id];
            let is_precise = flags.contains(Flags::NoContraction);
            if !chosen.contains(&op) || ty.scalar() != Some(Scalar::F32) || ty.is_matrix() || is_precise {
                return Edit::Keep;
            }
            let relaxed = b.flagged(flags | Flags::RelaxedPrecision, |b| b.op(op, ty, &b.operands(id)));
            Edit::Replace(b.op(Op::QuantizeToF16, ty, &[relaxed]))
        });
    });
    let pass = Pass::new("relax", "Lowers the precision of chosen ops.", run)
        .needs_absent(Forms::DegenerateShape)
        .changes_meaning();
    Pipeline::default().insert_after("legalize-shapes", pass).expect("a place for the pass")
}

fn main() -> std::process::ExitCode {
    let names = std::env::var("RELAX").unwrap_or_else(|_| "FMul".into());
    let chosen = names.split(',').map(|name| Op::from_name(name).expect("RELAX lists SPIR-V ops"));
    nanoshade::cli::main(pipeline(chosen.collect()))
}

#[test]
fn a_product_loses_bits_and_a_sum_keeps_them() {
    use nanoshade::interpreter::{self, Setup};
    use nanoshade::{Compiler, Options, SourceFile, Stage};

    let text = "#version 450
        layout(binding = 0) buffer B { float zero, product, sum; };
        void main() { float x = zero + 1.0; product = x * 0.1; sum = x + 0.1; }";
    let options = Options { stage: Some(Stage::Compute), ..Options::default() };
    let pipeline = pipeline(vec![Op::FMul]).up_to(nanoshade::ir::Level::Ssa);
    let mut compiler = Compiler { pipeline, verifies_each: true, ..Compiler::default() };
    let done = compiler.compile(SourceFile { name: "a.comp".into(), text: text.into() }, options);
    assert_eq!(done.text().matches("!RelaxedPrecision").count(), 1);

    let zeros =
        Setup { given: &|buffer| Setup::default().zero(&done.cx, buffer.ty).ok(), ..Setup::default() };
    let outcome = interpreter::run(&done.cx, &done.program, zeros).unwrap();
    assert_eq!(outcome.globals[0].1.to_string(), "[0.0, 0.099975586, 1.1]");
}
