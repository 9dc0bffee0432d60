//! Chains have no limit and cost no stack, and nesting up to its limit fits a stack of 2 MiB.

use nanoshade::ir::{Level, limits};
use nanoshade::options::Optimization;
use nanoshade::{Compiler, Options, SourceFile, Stage, Step};

/// Compiles a shader on a small stack. After each pass that runs, its dump must read back as itself, and after
/// each that leads to a new IR, it must go on to the same module.
fn check(functions: String, body: String) {
    let text = format!(
        "#version 450\nlayout(binding = 0) buffer B {{ int x; }};\n{functions}\nvoid main() {{ {body} }}"
    );
    let run = move || {
        let (mut last_text, mut modules) = (String::new(), Vec::new());
        let mut observer = |step: Step| {
            let (takes, gives) = step.pass.run.levels();
            if step.time.is_none() || !(Level::Hir..=Level::Ssa).contains(&gives) {
                return;
            }
            let dump = step.dump();
            let (_, text) = dump.split_once('\n').unwrap();
            if text != last_text {
                let parsed = nanoshade::parse_dump(&dump).unwrap();
                assert!(text.ends_with(&nanoshade::ir::text::print(&parsed.cx, &parsed.program).unwrap()));
                if takes != gives {
                    modules.push(Compiler::default().resume(parsed).words().map(<[u32]>::to_vec));
                }
                last_text = text.into();
            }
        };
        let options =
            Options { stage: Some(Stage::Compute), optimization: Optimization::Speed, ..Options::default() };
        let file = SourceFile { name: "a".into(), text: text.into() };
        let compilation =
            Compiler { observer: Some(&mut observer), ..Compiler::default() }.compile(file, options);
        assert_eq!(compilation.messages().next().map(|message| message.text), None);
        let module = compilation.words().map(<[u32]>::to_vec);
        assert!(modules == [module.clone(), module.clone(), module]);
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

/// Leaves room for the function and the statement that the nest stands in.
const DEPTH: usize = limits::NESTING as usize - 6;

#[test]
fn statements_nested_to_the_limit() {
    for opening in ["if (x > 0) ", "while (x-- > 0) ", "for (int i = 0; i < x; i++) "] {
        check(String::new(), format!("{} x++;", opening.repeat(DEPTH)));
    }
    check(String::new(), format!("{} x++; {}", "{".repeat(DEPTH), "}".repeat(DEPTH)));
}

#[test]
fn expressions_nested_to_the_limit() {
    let declarations = "int a[2] = { 1, 0 }; int f(int b) { return b ^ x; }";
    for (opening, closing) in [("(", ")"), ("f(", ")"), ("a[", "]"), ("abs(", ")"), ("- ", ""), ("x += ", "")]
    {
        check(declarations.into(), format!("x = {}x{};", opening.repeat(DEPTH), closing.repeat(DEPTH)));
    }
}

#[test]
fn types_nested_to_the_limit() {
    let structs: String = (1..DEPTH).map(|n| format!("struct S{n} {{ S{} m; }};\n", n - 1)).collect();
    let last = DEPTH - 1;
    let declarations =
        format!("struct S0 {{ bool m; }};\n{structs} layout(binding = 1) buffer C {{ S{last} a, b; }};");
    check(declarations, format!("S{last} c = a; x = int(c == b); b = c;"));
}

#[test]
fn inlining_stays_within_the_nesting_that_spirv_allows() {
    let caller = |n| format!("void f{n}() {{ if (x-- > 0) f{}(); }}\n", n - 1);
    let callers: String = (1..=2000).map(caller).collect();
    let text = format!(
        "#version 450\nlayout(binding = 0) buffer B {{ int x; }};\nvoid f0() {{}}\n{callers} void main() {{ f2000(); }}"
    );
    let options =
        Options { stage: Some(Stage::Compute), optimization: Optimization::Speed, ..Options::default() };
    let assembly = nanoshade::compile("a", &text, options).text();
    // Each branch is inside the one before.
    let depths = assembly.split("OpFunctionEnd").map(|function| function.matches("OpSelectionMerge").count());
    assert!((1..=1023).contains(&depths.max().unwrap()));
}
