//! What must hold for every generated program.
//!
//! - The verifier accepts it after every pass, and every pass keeps its promises.
//! - No pass changes what the interpreter computes.
//! - Running the idle passes too gives the same module.
//! - So does going on from the dump after some pass.
//! - Its GLSL and its HLSL compute the same.

use nanoshade::debug::{Oracle, Verdict};
use nanoshade::interpreter::{self, Outcome, Reason, Setup};
use nanoshade::ir::{Level, Pass, Run};
use nanoshade::options::{Language, Optimization};
use nanoshade::{Compilation, Compiler, Options, Pipeline, SourceFile, Stage, Step};

use crate::{Result, generate};

/// The inputs for the program that `choices` make. Its integers may be large.
pub fn setup(choices: &[u8]) -> Setup<'static> {
    Setup { seed: 4 * u64::from(first(choices)) + 3, runtime_length: 4, ..Setup::default() }
}

/// Settings come from the first choice, so that they stay the same while the rest shrinks.
fn first(choices: &[u8]) -> u8 {
    choices.first().copied().unwrap_or(0)
}

/// Checks every property on the shader that `choices` make, and returns its module in each language.
pub fn of_shader(pipeline: &Pipeline, choices: &[u8]) -> Result<[Vec<u32>; 2]> {
    let shaders = [Language::Glsl, Language::Hlsl].map(|language| generate::shader(choices, language));
    let [glsl, hlsl] = shaders.each_ref().map(|shader| {
        let compile =
            |mut compiler: Compiler| module(&compiler.compile(shader.file.clone(), shader.options.clone()));
        of_program(pipeline, choices, compile).map_err(|fault| format!("{fault}\n\n{shader}"))
    });
    let ((glsl, of_glsl), (hlsl, of_hlsl)) = (glsl?, hlsl?);
    if let (Some(a), Some(b)) = (of_glsl, of_hlsl)
        && let Some(difference) = a.difference(&b).or_else(|| b.difference(&a))
    {
        let [glsl, hlsl] = shaders;
        return Err(format!("the languages disagree: {difference}\n\n{glsl}\n{hlsl}"));
    }
    Ok([glsl, hlsl])
}

/// Likewise for the SSA that `choices` make.
pub fn of_ssa(pipeline: &Pipeline, choices: &[u8]) -> Result<Vec<u32>> {
    // An observer sees a program only after a pass.
    let first = Pass::new("generate", "Leaves the generated SSA as it is.", Run::Ssa(|_, _| {}));
    let pipeline = pipeline.insert_after("lower", first).map_err(|error| error.to_string())?;
    let compile = |mut compiler: Compiler| {
        let (cx, ssa) = generate::ssa(choices);
        module(&compiler.compile_ssa(cx, ssa))
    };
    let (module, _) = of_program(&pipeline, choices, compile).map_err(|fault| {
        let (cx, ssa) = generate::ssa(choices);
        let mut compiler = Compiler { pipeline, stop_after: Some("generate"), ..Compiler::default() };
        format!("{fault}\n\n{}", compiler.compile_ssa(cx, ssa).dump())
    })?;
    Ok(module)
}

/// Returns the module, and what the program computes unless it takes too long.
fn of_program(
    pipeline: &Pipeline,
    choices: &[u8],
    compile: impl Fn(Compiler) -> Result<Vec<u32>>,
) -> Result<(Vec<u32>, Option<Outcome>)> {
    let compiler = || Compiler { pipeline: pipeline.clone(), ..Compiler::default() };
    let dumped = pipeline.passes()[usize::from(first(choices)) % pipeline.passes().len()].name;
    let (mut oracle, mut outcome, mut dump) =
        (Oracle::new([setup(choices)]).without_diffs(), Err(Reason::NotRunnable), None);
    let mut observer = |step: Step| {
        oracle.observe(&step);
        if ["lower", "generate"].contains(&step.pass.name) && matches!(outcome, Err(Reason::NotRunnable)) {
            outcome = interpreter::run(step.cx, step.program, setup(choices)).map_err(|stop| stop.reason);
        }
        if step.pass.name == dumped && (Level::Hir..=Level::Ssa).contains(&step.program.level()) {
            dump = Some(step.dump());
        }
    };
    let checked = compile(Compiler { verifies_each: true, observer: Some(&mut observer), ..compiler() })?;
    if let Verdict::Differs(_) = oracle.verdict() {
        let mut oracle = Oracle::new([setup(choices)]);
        compile(Compiler { observer: Some(&mut |step: Step| oracle.observe(&step)), ..compiler() })?;
        return Err(oracle.verdict().to_string());
    }
    let outcome = match outcome {
        Ok(outcome) if outcome.globals.iter().all(|(_, value)| value.is_defined()) => Some(outcome),
        Ok(_) => return Err("it leaves something undefined in a buffer".into()),
        Err(Reason::OutOfSteps) => None,
        Err(reason) => return Err(reason.to_string()),
    };
    if compile(Compiler { runs_idle_passes: true, ..compiler() })? != checked {
        return Err("running the idle passes gives another module".into());
    }
    if let Some(dump) = dump {
        let parsed = nanoshade::parse_dump(&dump).map_err(|error| format!("{error} in\n{dump}"))?;
        if module(&compiler().resume(parsed))? != checked {
            return Err(format!("going on from the dump after `{dumped}` gives another module"));
        }
    }
    Ok((checked, outcome))
}

/// The module of a compile that must succeed.
pub fn module(compilation: &Compilation) -> Result<Vec<u32>> {
    let errors = || compilation.messages().map(|message| compilation.render(message, false)).collect();
    compilation.words().map(<[u32]>::to_vec).ok_or_else(errors)
}

/// What must hold for any file at all: it gets a module or an ordinary error, with the verifier on. Its length
/// picks the stage, and whether to optimise.
pub fn of_any_source(pipeline: Pipeline, bytes: &[u8], language: Language) -> Result {
    let stages: Vec<_> =
        [Stage::Fragment, Stage::Compute, Stage::Vertex].repeat(4).into_iter().chain(Stage::all()).collect();
    let stage = Some(stages[bytes.len() % stages.len()]);
    let optimization = if bytes.len() % 7 < 2 { Optimization::Speed } else { Optimization::Default };
    let (auto_bindings, auto_locations) = (true, true);
    let options =
        Options { language, stage, optimization, auto_bindings, auto_locations, ..Options::default() };
    let file = SourceFile { name: "a".into(), text: nanoshade::decode(bytes) };
    is_ordinary(&Compiler { pipeline, verifies_each: true, ..Compiler::default() }.compile(file, options))
}

/// Likewise, any text that reads as a dump gets past the verifier or is refused.
pub fn of_any_dump(bytes: &[u8]) -> Result {
    let mut compiler =
        Compiler { pipeline: Pipeline::default().select([]).expect("no names"), ..Compiler::default() };
    compiler
        .resume_file(&SourceFile { name: "a.ir".into(), text: nanoshade::decode(bytes) })
        .map_or(Ok(()), |it| is_ordinary(&it))
}

fn is_ordinary(compilation: &Compilation) -> Result {
    let rendered: Vec<_> = compilation.messages().map(|message| compilation.render(message, false)).collect();
    rendered.into_iter().find(|text| text.starts_with("error: internal error")).map_or(Ok(()), Err)
}
