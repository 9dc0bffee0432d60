//! A lint on the typed tree: it warns of `==` and `!=` on floats.
//!
//! `cargo run --example lint -- shader.frag`

use nanoshade::Pipeline;
use nanoshade::ir::typed::{ExprKind, Module, Node};
use nanoshade::ir::{Context, Op, Pass, Run};

const LINT: Pass = Pass::new("float-equality", "Warns of exact comparisons of floats.", Run::Typed(lint));

fn lint(cx: &mut Context, module: &mut Module) {
    for node in module.roots().flat_map(|root| module.walk(root)) {
        if let Node::Expr(expr) = node
            && let ExprKind::Op { op: Op::FOrdEqual | Op::FUnordNotEqual, .. } = module[expr].kind
        {
            cx.warning("float-equality", module[expr].span, "floats are compared exactly")
                .help("compare their difference with a tolerance");
        }
    }
}

fn pipeline() -> Pipeline {
    Pipeline::default().insert_after("check", LINT).expect("a place for the lint")
}

fn main() -> std::process::ExitCode {
    nanoshade::cli::main(pipeline())
}

#[test]
fn only_the_comparison_of_floats_is_reported() {
    use nanoshade::{Compiler, Options, SourceFile, Stage};

    let text = "#version 450
        layout(binding = 0) buffer B { float x; int n; };
        void main() {
            if (n == 1) n++;
            if (x == 0.1) n++;
        }";
    let options = Options { stage: Some(Stage::Compute), ..Options::default() };
    let mut compiler = Compiler { pipeline: pipeline(), ..Compiler::default() };
    let compilation = compiler.compile(SourceFile { name: "a.comp".into(), text: text.into() }, options);
    let warnings: Vec<_> = compilation.messages().map(|it| (it.location.unwrap().line, it.text)).collect();
    assert_eq!(warnings, [(5, "floats are compared exactly")]);
    assert!(compilation.words().is_some());
}
