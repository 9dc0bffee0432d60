//! A seeded sample of each property, and proof that the properties catch a faulty pass.

use nanoshade::Pipeline;
use nanoshade::ir::{Context, Op, Pass, Run, ssa};
use nanoshade_fuzz::{Result, for_choices, properties, reduce};

fn require(result: Result) {
    result.unwrap_or_else(|report| panic!("{report}"));
}

#[test]
fn generated_shaders_have_every_property() {
    require(for_choices(50, |choices| properties::of_shader(&Pipeline::default(), choices).map(drop)));
}

#[test]
fn generated_ssa_has_every_property() {
    require(for_choices(100, |choices| properties::of_ssa(&Pipeline::default(), choices).map(drop)));
}

#[test]
fn a_miscompile_is_found_and_shrunk() {
    fn swap(cx: &mut Context, module: &mut ssa::Module) {
        module.rewrite(cx, |b, id| {
            if b.function[id].op == Op::ISub {
                b.function.operands_mut(id).reverse();
            }
            ssa::Edit::Keep
        });
    }
    let pipeline =
        Pipeline::default().insert_after("lower", Pass::new("swap", "Is wrong.", Run::Ssa(swap))).unwrap();
    let report = for_choices(100, |choices| properties::of_ssa(&pipeline, choices).map(drop)).unwrap_err();
    assert!(report.starts_with("differs: after the pass `swap`"), "{report}");
}

#[test]
fn the_reducer_leaves_only_what_matters() {
    let text = "int a;\nvoid f() {\n    if (a > 0) {\n        a = g(1 + abs(bad), 2);\n    }\n    a++;\n}\n";
    let is_balanced = |text: &str| text.matches(['(', '{']).count() == text.matches([')', '}']).count();
    assert_eq!(reduce::reduce(text.into(), |text| is_balanced(text) && text.contains("bad")).trim(), "bad");
}
