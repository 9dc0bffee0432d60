//! The Rust API and the pass manager.

use nanoshade::ir::{Forms, Level, Pass, Run, hir};
use nanoshade::options::Language;
use nanoshade::{Compilation, Compiler, Includes, Options, Pipeline, SourceFile, Stage, Step};

fn file(name: &str, text: &str) -> SourceFile {
    SourceFile { name: name.into(), text: text.into() }
}

fn options(language: Language) -> Options {
    Options { language, stage: Some(Stage::Compute), ..Options::default() }
}

fn parser<'a>() -> Compiler<'a> {
    Compiler { pipeline: Pipeline::default().up_to(Level::Hir), verifies_each: true, ..Compiler::default() }
}

fn parse(language: Language, text: &str) -> Compilation<'static> {
    parser().compile(file("a", text), options(language))
}

fn texts<'a>(compilation: &'a Compilation) -> Vec<&'a str> {
    compilation.messages().map(|message| message.text).collect()
}

fn with_pass(pass: Pass) -> Compilation<'static> {
    let pipeline = parser().pipeline.insert_after("parse", pass).unwrap();
    Compiler { pipeline, ..parser() }.compile(file("a", "#version 450\nint a;"), options(Language::Glsl))
}

#[test]
fn a_message_is_located_in_the_file_that_the_resolver_gave() {
    struct Library;
    impl Includes for Library {
        fn resolve(&self, path: &str, includer: &str, is_system: bool) -> Result<SourceFile, String> {
            assert_eq!((path, includer, is_system), ("b.h", "a", true));
            Ok(file("library/b.h", "\nint 3;"))
        }
    }
    let source = file("a", "#version 450\n#include <b.h>");
    let compilation = Compiler { includes: &Library, ..parser() }.compile(source, options(Language::Glsl));
    let places: Vec<_> =
        compilation.messages().flat_map(|it| it.location).map(|it| (it.file, it.line, it.column)).collect();
    assert_eq!(places, [("library/b.h", 2, 5)]);
}

#[test]
fn a_file_parses_alike_however_it_was_saved() {
    let clean = "#version 450\n// a\n#define ONE \\\n 1\nint a = ONE;\n";
    let expected = parse(Language::Glsl, clean).text();
    let utf16 = [0xfeff].into_iter().chain(clean.encode_utf16()).flat_map(u16::to_le_bytes).collect();
    let latin1 =
        clean.replace("// a", "// ~").bytes().map(|byte| if byte == b'~' { 0xe9 } else { byte }).collect();
    let texts = [clean.replace('\n', "\r\n"), clean.replace('\n', "\r"), format!("\u{feff}{clean}\x0c")];
    for bytes in texts.map(String::into_bytes).into_iter().chain([utf16, latin1]) {
        let compilation = parse(Language::Glsl, &nanoshade::decode(&bytes));
        assert_eq!((compilation.succeeded(), compilation.text()), (true, expected.clone()), "{bytes:?}");
    }
}

#[test]
fn a_panic_names_its_pass() {
    let compilation = with_pass(Pass::new("faulty", "Panics.", Run::Hir(|_, _| panic!("oops"))));
    assert_eq!(texts(&compilation), ["internal error in the pass `faulty`: oops"]);
}

#[test]
fn a_pass_is_held_to_its_promises() {
    let run =
        Run::Hir(|_, module| module.stmts.values_mut().for_each(|stmt| stmt.kind = hir::StmtKind::Error));
    assert_eq!(
        texts(&with_pass(Pass::new("vandal", "Breaks statements.", run))),
        ["internal error in the pass `vandal`: it introduced what it does not declare: Error"]
    );
}

#[test]
fn an_idle_pass_is_skipped_but_observed() {
    let idle = Pass::new("idle", "Does nothing.", Run::Hir(|_, _| {})).removes(Forms::Call);
    for runs_idle_passes in [false, true] {
        let mut seen = Vec::new();
        let mut observer = |step: Step| seen.push((step.pass.name, step.time.is_some()));
        let pipeline = parser().pipeline.insert_after("parse", idle.clone()).unwrap();
        Compiler { pipeline, runs_idle_passes, observer: Some(&mut observer), ..parser() }
            .compile(file("a", "#version 450"), options(Language::Glsl));
        assert_eq!(seen, [("preprocess", true), ("parse", true), ("idle", runs_idle_passes)]);
    }
}

#[test]
fn a_pass_in_the_wrong_place_is_refused() {
    let pass = |name| Pass::new(name, "Does nothing.", Run::Hir(|_, _| {}));
    let pipeline = parser().pipeline.insert_after("parse", pass("maker").introduces(Forms::Call)).unwrap();
    let pipeline = pipeline.insert_after("maker", pass("remover").removes(Forms::Call)).unwrap();
    let picky = pass("picky").needs_absent(Forms::Call);
    assert_eq!(
        pipeline.insert_after("maker", picky.clone()).unwrap_err().to_string(),
        "`picky` cannot handle Call, which `maker` introduces; put it after `remover`"
    );
    assert!(pipeline.insert_after("remover", picky).is_ok());
}

#[test]
fn nesting_is_accepted_to_200_and_refused_before_the_stack_runs_out() {
    // What opens a level, what stands innermost, and what closes a level.
    let shapes = [
        ("(", "x", " + 1)"),
        ("{", "x;", "}"),
        ("if (x > 1) {", "x = y[0];", "}"),
        ("for (;;) ", "x", ""),
        ("[[a]] do ", "x", "; while (x)"),
        ("- ", "x", ""),
        ("f(", "x", ")"),
        ("", "x", ".m"),
        ("x = ", "x", ""),
        ("x ? x : ", "x", ""),
        ("SAME(", "x", ")"),
        ("struct S { ", "int x", "; } s"),
    ];
    let check = move || {
        for (language, (open, core, close)) in
            shapes.iter().flat_map(|it| [(Language::Glsl, it), (Language::Hlsl, it)])
        {
            let version = if language == Language::Glsl { "#version 450" } else { "" };
            let nest = |depth| {
                let body = [&open.repeat(depth), *core, &close.repeat(depth)].concat();
                parse(language, &format!("{version}\n#define SAME(a) a\nvoid main() {{ {body}; }}"))
            };
            assert_eq!(texts(&nest(200)), [""; 0], "{open}");
            let refusal = nest(5000);
            assert!(matches!(texts(&refusal)[..], [only] if only.contains("limit of 256")), "{open}");
        }
    };
    std::thread::Builder::new().stack_size(2 << 20).spawn(check).unwrap().join().unwrap();
}

#[test]
fn no_truncation_or_deletion_of_a_token_upsets_the_parsers() {
    let samples = [
        (Language::Glsl, include_str!("text/parse/glsl-declarations.test")),
        (Language::Glsl, include_str!("text/parse/glsl-statements.test")),
        (Language::Glsl, include_str!("text/preprocess/conditions.test")),
        (Language::Glsl, include_str!("text/preprocess/rescanning.test")),
        (Language::Hlsl, include_str!("text/parse/hlsl.test")),
        (Language::Hlsl, include_str!("text/preprocess/paste-and-stringize.test")),
    ];
    for (language, test) in samples {
        let source = test.split("--- ").nth(1).unwrap().split_once('\n').unwrap().1;
        for at in 0..source.len() {
            for text in [source[..at].to_owned(), [&source[..at], &source[at + 1..]].concat()] {
                let compilation = parse(language, &text);
                assert!(!compilation.cx.diagnostics.is_fatal() || text.contains("/*"), "{text}");
                assert!(compilation.program.verify(&compilation.cx).is_ok(), "{text}");
            }
        }
    }
}
