//! Chains are not nesting: they have no limit, and cost no stack in SSA or in its text.

use nanoshade::options::Optimization;
use nanoshade::{Compiler, Options, SourceFile, Stage, Step};

/// Compiles a shader on a small stack, and goes on from its dump after some passes to the same module.
fn check(functions: String, body: String) {
    let text = format!(
        "#version 450\nlayout(binding = 0) buffer B {{ int x; }};\n{functions}\nvoid main() {{ {body} }}"
    );
    let run = move || {
        let mut dumps = Vec::new();
        let mut observer = |step: Step| {
            dumps.extend(["lower", "propagate-constants"].contains(&step.pass.name).then(|| step.dump()));
        };
        let options =
            Options { stage: Some(Stage::Compute), optimization: Optimization::Speed, ..Options::default() };
        let file = SourceFile { name: "a".into(), text: text.into() };
        let module = Compiler { observer: Some(&mut observer), ..Compiler::default() }
            .compile(file, options)
            .words()
            .expect("a module")
            .to_vec();
        assert_eq!(dumps.len(), 2);
        for dump in dumps {
            let resumed = Compiler::default().resume(nanoshade::parse_dump(&dump).unwrap());
            assert!(resumed.words() == Some(&module[..]));
        }
    };
    std::thread::Builder::new().stack_size(2 << 20).spawn(run).unwrap().join().unwrap();
}

#[test]
fn a_sum_of_ten_thousand_terms() {
    check(String::new(), format!("x = {};", vec!["x"; 10_000].join(" + ")));
}

#[test]
fn a_thousand_else_ifs() {
    let arms: String = (0..1000).map(|n| format!("if (x == {n}) y = {n}; else ")).collect();
    check(String::new(), format!("int y; {arms} y = -1; x = y;"));
}

#[test]
fn a_thousand_calls_that_return_early() {
    let caller = |n| format!("int f{n}(int a) {{ if (a == {n}) return 1; return f{}(a + x); }}\n", n - 1);
    let callers: String = (1..=1000).map(caller).collect();
    check(format!("int f0(int a) {{ return a; }}\n{callers}"), "x = f1000(x);".into());
}
