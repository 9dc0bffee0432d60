//! The properties that need outside programs: spirv-val, glslang and a Vulkan driver, such as lavapipe.

mod vulkan;

use std::cell::Cell;
use std::fs;
use std::process::Command;

use nanoshade::interpreter::{self, Setup, Value, bytes};
use nanoshade::ir::spv::{Decoration, StorageClass};
use nanoshade::ir::{Context, Level, Program, Type};
use nanoshade::options::Language;
use nanoshade::{Compilation, Compiler, Options, Pipeline, SourceFile, Stage};
use nanoshade_fuzz::generate::{self, Shader};
use nanoshade_fuzz::{Result, for_choices, properties};

use self::vulkan::{Buffer, Gpu};

/// Runs a tool on a file with this name and contents, and returns what the file then holds.
fn tool(command: &str, name: &str, contents: &[u8]) -> Result<Vec<u8>> {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join(name), contents).unwrap();
    let mut words = command.split(' ');
    let output = Command::new(words.next().unwrap())
        .args(words)
        .arg(name)
        .current_dir(&folder)
        .output()
        .expect(command);
    if !output.status.success() {
        return Err(format!(
            "{command}: {}",
            String::from_utf8_lossy(&[output.stdout, output.stderr].concat())
        ));
    }
    Ok(fs::read(folder.path().join(name)).unwrap())
}

fn validate(module: &[u32]) -> Result {
    let bytes: Vec<_> = module.iter().flat_map(|word| word.to_le_bytes()).collect();
    tool("spirv-val --target-env vulkan1.2 --scalar-block-layout", "a.spv", &bytes).map(drop)
}

fn glslang(text: &str) -> Result<Vec<u32>> {
    let bytes = tool("glslang -V -o a.comp", "a.comp", text.as_bytes())?;
    Ok(bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect())
}

/// A compile that stops with its buffers laid out.
fn before_emission<'a>() -> Compiler<'a> {
    Compiler { pipeline: Pipeline::default().up_to(Level::Ssa), ..Compiler::default() }
}

/// The buffers that a program starts with, and what the interpreter leaves in them.
struct Expectation<'a> {
    cx: &'a Context,
    buffers: Vec<Buffer>,
    results: Vec<(usize, Type, Value)>,
}

impl<'a> Expectation<'a> {
    fn of(Compilation { cx, program, .. }: &'a Compilation, setup: Setup) -> Option<Expectation<'a>> {
        let Program::Ssa(module) = program else { return None };
        let binding = |variable: &nanoshade::ir::Variable| {
            Some(variable.decorations.number(Decoration::Binding)? as usize)
        };
        let mut buffers = vec![Buffer { is_uniform: false, bytes: vec![0] }; 3];
        for variable in module.globals.values().map(|global| &global.variable) {
            let (Some(binding), Some(block)) = (binding(variable), cx.types.as_struct(variable.ty)) else {
                continue;
            };
            let is_uniform =
                variable.class == StorageClass::Uniform && cx.types[block].decorations.has(Decoration::Block);
            buffers[binding] = Buffer {
                is_uniform,
                bytes: bytes::encode(cx, variable.ty, &setup.input(cx, variable).ok()?),
            };
        }
        let globals = interpreter::run(cx, program, setup).ok()?.globals.into_iter();
        let results =
            globals.filter_map(|(variable, value)| Some((binding(&variable)?, variable.ty, value))).collect();
        Some(Expectation { cx, buffers, results })
    }

    fn check(&self, gpu: &Gpu, module: &[u32]) -> Result {
        validate(module)?;
        let computed = gpu.run(module, &self.buffers).map_err(|error| error.to_string())?;
        for (binding, ty, expected) in &self.results {
            let actual =
                bytes::decode(self.cx, *ty, &computed[*binding]).map_err(|reason| reason.to_string())?;
            if !expected.permits(&actual) {
                return Err(format!(
                    "at binding {binding} the interpreter has\n{expected}\nand the driver\n{actual}"
                ));
            }
        }
        Ok(())
    }
}

fn check_shader(gpu: &Gpu, shader: &Shader, setup: Setup, other: Option<&[u32]>) -> Result {
    let Shader { file, options } = shader;
    let ours = properties::module(&Compiler::default().compile(file.clone(), options.clone()))?;
    let laid_out = before_emission().compile(file.clone(), options.clone());
    let expectation = Expectation::of(&laid_out, setup);
    expectation
        .map_or(Ok(()), |it| it.check(gpu, other.unwrap_or(&ours)))
        .map_err(|fault| format!("{fault}\n{shader}"))
}

fn require(result: Result) {
    result.unwrap_or_else(|report| panic!("{report}"));
}

#[test]
#[ignore = "needs spirv-val and a Vulkan driver"]
fn shaders_compute_on_a_driver_what_the_interpreter_says() {
    let gpu = Gpu::new();
    require(for_choices(100, |choices| {
        let language =
            [Language::Glsl, Language::Hlsl][usize::from(choices.first().is_some_and(|&first| first >= 128))];
        check_shader(&gpu, &generate::shader(choices, language), properties::setup(choices), None)
    }));
}

#[test]
#[ignore = "needs spirv-val and a Vulkan driver"]
fn ssa_computes_on_a_driver_what_the_interpreter_says() {
    let gpu = Gpu::new();
    require(for_choices(100, |choices| {
        let [ours, laid_out] = [Compiler::default(), before_emission()].map(|mut compiler| {
            let (cx, module) = generate::ssa(choices);
            compiler.compile_ssa(cx, module)
        });
        let (module, expectation) =
            (properties::module(&ours)?, Expectation::of(&laid_out, properties::setup(choices)));
        expectation
            .map_or(Ok(()), |it| it.check(&gpu, &module))
            .map_err(|fault| format!("{fault}\n{}", laid_out.dump()))
    }));
}

/// This is what ties the checker, and the layouts, to something other than themselves.
#[test]
#[ignore = "needs glslang, spirv-val and a Vulkan driver"]
fn glslangs_modules_compute_the_same() {
    let (gpu, refused) = (Gpu::new(), Cell::new(0));
    require(for_choices(50, |choices| {
        let shader = generate::shader(choices, Language::Glsl);
        let Ok(module) = glslang(&shader.file.text).and_then(|module| validate(&module).map(|()| module))
        else {
            refused.set(refused.get() + 1);
            return Ok(());
        };
        check_shader(&gpu, &shader, properties::setup(choices), Some(&module))
    }));
    println!("glslang gave no valid module for {}", refused.get());
}

#[test]
#[ignore = "needs spirv-val and a Vulkan driver"]
fn the_folder_agrees_with_a_driver_on_each_op() {
    let (gpu, mut faults) = (Gpu::new(), Vec::new());
    let rows = include_str!("ops.txt")
        .lines()
        .filter(|line| !line.starts_with("//"))
        .filter_map(|line| line.split_once(' '));
    for (ty, expression) in
        rows.flat_map(|(ty, list)| list.split("; ").map(move |expression| (ty, expression)))
    {
        let text = format!(
            "#version 450
            #extension GL_EXT_shader_explicit_arithmetic_types : require
            struct Case {{ vec4 a, b, c; ivec4 i, j, k; uvec4 u, v, w; mat4 m, n; }};
            layout(binding = 0) buffer Cases {{ Case cases[32]; }};
            layout(binding = 1) buffer Results {{ {ty} results[32]; }};
            {ty} compute(vec4 a, vec4 b, vec4 c, ivec4 i, ivec4 j, ivec4 k, uvec4 u, uvec4 v, uvec4 w, mat4 m, mat4 n) {{
                vec4 p = abs(c);
                uvec4 s = w & 31;
                int at = k.x & 15, count = k.y & 15;
                return {ty}({expression});
            }}
            void main() {{
                for (int i = 0; i < 32; i++) {{
                    Case x = cases[i];
                    results[i] = compute(x.a, x.b, x.c, x.i, x.j, x.k, x.u, x.v, x.w, x.m, x.n);
                }}
            }}"
        );
        let file = SourceFile { name: "a.comp".into(), text: text.into() };
        let shader = Shader { file, options: Options { stage: Some(Stage::Compute), ..Options::default() } };
        let result = check_shader(&gpu, &shader, Setup { seed: 3, ..Setup::default() }, None);
        faults.extend(result.err().map(|fault| format!("{expression}: {fault:.600}")));
    }
    assert!(faults.is_empty(), "{}", faults.join("\n\n"));
}
