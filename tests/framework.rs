//! Editing the pipeline, and catching a faulty pass.

use std::collections::HashSet;
use std::path::Path;
use std::{env, fs};

use nanoshade::debug::{Explorer, Oracle, Verdict};
use nanoshade::ir::ssa::{Edit, Module, Terminator};
use nanoshade::ir::{Context, Forms, Level, Op, Pass, Run, typed};
use nanoshade::options::{Abi, Language, Version};
use nanoshade::{Compilation, Compiler, Options, Pipeline, SourceFile, Stage, Step};

const SHADER: &str = "#version 450
    layout(binding = 0) buffer B { int a, b, c; };
    void main() { if (a < 9) b = a - 3; c += b; } // </script><b>";

fn compile<'a>(pipeline: Pipeline, observer: &'a mut dyn FnMut(Step)) -> Compilation<'a> {
    let options = Options { stage: Some(Stage::Compute), ..Options::default() };
    Compiler { pipeline, verifies_each: true, observer: Some(observer), ..Compiler::default() }
        .compile(SourceFile { name: "a.comp".into(), text: SHADER.into() }, options)
}

fn planted(after: &str, run: Run) -> Pipeline {
    Pipeline::default().insert_after(after, Pass::new("planted", "Is wrong.", run)).unwrap()
}

fn first_error(pipeline: Pipeline) -> String {
    compile(pipeline, &mut |_| {}).messages().next().unwrap().text.into()
}

fn oracle(pipeline: Pipeline) -> Oracle {
    let mut oracle = Oracle::default();
    assert!(compile(pipeline, &mut |step| oracle.observe(&step)).succeeded());
    oracle
}

#[test]
fn a_miscompile_of_ssa_is_named_with_its_input_its_values_and_its_diff() {
    let run = Run::Ssa(|cx, module| {
        module.rewrite(cx, |b, id| match b.function[id].op {
            Op::ISub => Edit::Replace(b.op(Op::IAdd, b.function[id].ty, &b.operands(id))),
            _ => Edit::Keep,
        })
    });
    let oracle = oracle(planted("mem2reg", run));
    let Verdict::Differs(miscompile) = oracle.verdict() else { panic!("{}", oracle.verdict()) };
    let a: i32 = miscompile.inputs[0].strip_prefix("B = [").unwrap()[..1].parse().unwrap();
    assert_eq!(miscompile.pass, "planted");
    assert_eq!(miscompile.difference, format!("`b` was {}, and is now {}", a - 3, a + 3));
    let changed = |mark, op| miscompile.diff.lines().any(|line| line.starts_with(mark) && line.contains(op));
    assert!(changed('-', "ISub") && changed('+', "IAdd"), "{}", miscompile.diff);
}

#[test]
fn a_miscompile_of_the_typed_tree_is_named() {
    let run = Run::Typed(|_, module| {
        for expr in module.exprs.values_mut() {
            if let typed::ExprKind::Update { place, value, .. } = expr.kind {
                expr.kind = typed::ExprKind::Assign { place, value };
            }
        }
    });
    assert!(matches!(oracle(planted("check", run)).verdict(), Verdict::Differs(it) if it.pass == "planted"));
    assert!(matches!(oracle(Pipeline::default()).verdict(), Verdict::Same));
}

#[test]
fn a_pass_that_breaks_dominance_is_named() {
    /// Moves the first instruction into one arm of the `if` that uses it.
    fn sink(_: &mut Context, module: &mut Module) {
        let function = module.functions.values_mut().next().unwrap();
        let entry = function.entry;
        let Terminator::If { then, .. } = function[entry].terminator else { panic!("no `if`") };
        let first = function[entry].insts.remove(0);
        function[then].insts.push(first);
    }
    assert_eq!(
        first_error(planted("lower", Run::Ssa(sink))),
        "internal error in the pass `planted`: a value is used where its definition does not dominate"
    );
}

#[test]
fn a_pass_that_breaks_its_promise_is_named() {
    let idle = Pass::new("idle", "Forgets to work.", Run::Typed(|_, _| {})).removes(Forms::CompoundAssign);
    assert_eq!(
        first_error(Pipeline::default().replace("expand-compound-assignments", idle).unwrap()),
        "internal error in the pass `idle`: it left what it promises to remove: CompoundAssign"
    );
}

#[test]
fn an_edit_that_breaks_the_order_is_refused() {
    let (standard, pass) = (Pipeline::default(), Pass::new("mine", "Does nothing.", Run::Ssa(|_, _| {})));
    let refusals = [
        (
            standard.insert_before("lower", pass.clone()),
            "`mine` takes Ssa, but would be given Typed; `lower` makes Ssa",
        ),
        (
            standard.insert_after("mem2rag", pass.clone()),
            "there is no pass called `mem2rag`; the nearest is `mem2reg`",
        ),
        (standard.insert_after("lower", Pass { name: "mem2reg", ..pass }), "two passes are called `mem2reg`"),
        (standard.remove("split-swizzled-stores"), "; it needs `split-swizzled-stores` in between"),
    ];
    for (result, expected) in refusals {
        let message = result.unwrap_err().to_string();
        assert!(message.ends_with(expected), "{message}");
    }
    assert!(standard.remove("mem2reg").is_ok());
}

#[test]
fn the_explorer_keeps_shader_text_as_text() {
    let mut explorer = Explorer::default();
    let Compilation { cx, last_pass, .. } = compile(Pipeline::default(), &mut |step| explorer.observe(&step));
    let page = explorer
        .page(&Compilation { last_pass, ..Compilation::new(cx, nanoshade::ir::Program::Spirv(Vec::new())) });
    assert!(
        page.contains(r"// \u003c/script>\u003cb>")
            && page.contains(r#""name":"expand-compound-assignments""#)
    );
    assert_eq!(page.matches("</script>").count(), 1);
}

#[test]
fn hlsl_goes_on_from_every_dump_to_the_same_module() {
    let shaders = [
        (
            Stage::Geometry,
            "int3 steps;
            struct Vertex { float4 position : SV_Position; float2 uv : UV; };
            [maxvertexcount(1)] void main(line Vertex ends[2], inout PointStream<Vertex> points) {
                ends[1].uv.x += dot(steps, steps);
                points.Append(ends[1]);
            }",
        ),
        (
            Stage::Mesh,
            "struct Vertex { float4 position : SV_Position; };
            [outputtopology(\"line\")] [numthreads(1, 1, 1)]
            void main(out indices uint2 ends[1], out vertices Vertex corners[2]) {
                SetMeshOutputCounts(2, 1);
                corners[1].position.x = 1;
            }
            void unused(out indices uint2 ends[1], out vertices Vertex corners[2]) { main(ends, corners); }",
        ),
    ];
    for (stage, text) in shaders {
        let mut options = Options {
            language: Language::Hlsl,
            stage: Some(stage),
            spirv: Version::new(1, 4),
            ..Options::default()
        };
        (options.hlsl.abi, options.auto_bindings, options.auto_locations) = (Abi::Glslang, true, true);
        let (mut dumps, mut oracle) = (Vec::new(), Oracle::default());
        let mut observer = |step: Step| {
            oracle.observe(&step);
            if (Level::Hir..=Level::Ssa).contains(&step.program.level()) {
                dumps.push(nanoshade::parse_dump(&step.dump()).unwrap());
            }
        };
        let compilation =
            Compiler { verifies_each: true, observer: Some(&mut observer), ..Compiler::default() }
                .compile(SourceFile { name: "a.hlsl".into(), text: text.into() }, options);
        assert_eq!(compilation.messages().next().map(|message| message.text), None);
        let module = compilation.words().map(<[u32]>::to_vec);
        assert_eq!(oracle.verdict().to_string(), "same");
        dumps
            .into_iter()
            .for_each(|dump| assert!(Compiler::default().resume(dump).words() == module.as_deref()));
    }
}

#[test]
fn every_pass_has_a_text_test() {
    fn add_tested(path: &Path, tested: &mut HashSet<String>) {
        for path in fs::read_dir(path).unwrap().map(|entry| entry.unwrap().path()) {
            let Ok(text) = fs::read_to_string(&path) else {
                add_tested(&path, tested);
                continue;
            };
            let lists = text.lines().filter_map(|line| line.strip_prefix("pass: ")?.split(' ').next());
            tested.extend(lists.flat_map(|list| list.split(',')).map(String::from));
        }
    }
    let mut tested = HashSet::new();
    add_tested(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/text"), &mut tested);
    let names = Pipeline::default().passes().iter().map(|pass| pass.name).collect::<Vec<_>>();
    let untested: Vec<_> = names.into_iter().filter(|&name| !tested.contains(name)).collect();
    assert!(untested.is_empty(), "no file under tests/text has a `pass:` line for {untested:?}");
}

#[test]
fn the_page_of_passes_is_that_of_the_pipeline() {
    let names = |forms: Forms| forms.iter_names().map(|(name, _)| name).collect::<Vec<_>>().join(", ");
    let mut page = String::from(
        "# The passes\n\nIn order. A pass is skipped when the program has none of the forms that give it work; `ir::Forms` \
         describes each form.\n`BLESS=1 cargo test --test framework` writes this page from the table in `src/pipeline.rs`.\n",
    );
    for group in Pipeline::default().passes().chunk_by(|a, b| a.run.levels().1 == b.run.levels().1) {
        page += &format!(
            "\n## {:?}\n\n| Pass | Does | Needs absent | Removes |\n|---|---|---|---|\n",
            group[0].run.levels().1
        );
        for Pass { name, summary, needs_absent, removes, changes_meaning, .. } in group {
            let summary =
                summary.replace('|', "\\|") + if *changes_meaning { " It changes the meaning." } else { "" };
            page += &format!("| `{name}` | {summary} | {} | {} |\n", names(*needs_absent), names(*removes));
        }
    }
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("docs/passes.md");
    if env::var_os("BLESS").is_some() {
        fs::write(&path, &page).unwrap();
    }
    let written = fs::read_to_string(path).unwrap().replace("\r\n", "\n");
    assert!(written == page, "docs/passes.md is out of date; run again with BLESS=1");
}
