//! Calls each overload of each GLSL builtin function that glslang lists, and validates the modules.
//!
//! An overload that nanoshade refuses is a fault only if glslang makes a valid module of the same call. Those with
//! a generic type, such as a cooperative matrix, are left to the text-file tests.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::fs;
use std::path::Path;
use std::process::Command;

use nanoshade::options::Version;
use nanoshade::{Options, Stage};

const STAGES: [(Stage, &str); 6] = [
    (Stage::Fragment, ""),
    (Stage::Compute, "layout(local_size_x = 4) in;"),
    (Stage::Geometry, "layout(points) in; layout(points, max_vertices = 1) out;"),
    (Stage::TessControl, "layout(vertices = 1) out;"),
    (Stage::RayGeneration, "layout(location = 1) rayPayloadEXT float payload;"),
    (Stage::Intersection, ""),
];

/// Those that give the types, which the list does not mention.
const EXTENSIONS: &str = "EXT_shader_explicit_arithmetic_types EXT_shader_image_int64 EXT_shader_image_load_formatted \
    EXT_shader_atomic_float EXT_shader_atomic_float2 EXT_shader_atomic_int64 EXT_samplerless_texture_functions \
    EXT_shader_subgroup_extended_types_int8 EXT_shader_subgroup_extended_types_int16 EXT_texture_shadow_lod \
    EXT_shader_subgroup_extended_types_int64 EXT_shader_subgroup_extended_types_float16 EXT_ray_tracing \
    KHR_memory_scope_semantics AMD_shader_ballot ARB_texture_query_lod";

/// Each scalar with the prefix of its vectors.
const SCALARS: &str = "bool b,int i,uint u,float ,double d,float16_t f16,int8_t i8,uint8_t u8,int16_t i16,uint16_t u16,\
    int64_t i64,uint64_t u64,bfloat16_t bf16,floate4m3_t fe4m3,floate5m2_t fe5m2";

/// How many of a call's last integer arguments are constant, and how many of those are 0 rather than 1.
const CONSTANTS: [(usize, usize); 5] = [(0, 0), (1, 0), (9, 2), (9, 4), (9, 0)];

struct Overload {
    name: String,
    result: String,
    /// The qualifiers and the type of each.
    parameters: Vec<(String, String)>,
    extensions: String,
}

#[test]
#[ignore = "needs glslang and spirv-val"]
fn every_overload_that_glslang_lists_gives_a_valid_module() {
    let scratch = tempfile::tempdir().unwrap();
    let (mut seen, mut faults, mut called) = (BTreeSet::new(), BTreeMap::new(), 0);
    for (stage, layout) in STAGES {
        let mut batches = BTreeMap::<_, Vec<String>>::new();
        let list = listed(stage, scratch.path());
        for (number, line) in list.lines().filter(|line| seen.insert(line.to_string())).enumerate() {
            let Some(overload) = parse(line) else { continue };
            let calls = CONSTANTS.map(|constants| call(&overload, constants, number));
            let source = |call: &String| shader(&overload.extensions, layout, std::slice::from_ref(call));
            match calls.iter().find(|call| compile(stage, &source(call)).is_ok()) {
                Some(call) => batches
                    .entry((overload.name, overload.extensions, line.contains("Rect")))
                    .or_default()
                    .push(call.clone()),
                None => {
                    let complaint = compile(stage, &source(&calls[4])).unwrap_err();
                    // One try for each name and length keeps this quick.
                    faults.entry((overload.name, overload.parameters.len())).or_insert_with(|| {
                        let is_legal = glslang_compiles(stage, &source(&calls[4]), scratch.path());
                        is_legal.then(|| format!("{line}\n    {complaint}"))
                    });
                }
            }
        }
        for ((name, extensions, is_rectangle), calls) in batches {
            called += calls.len();
            // Vulkan has no rectangle textures.
            let environment = if is_rectangle { "spv1.6" } else { "vulkan1.3" };
            let words = compile(stage, &shader(&extensions, layout, &calls));
            let bytes = |words: Vec<u32>| words.into_iter().flat_map(u32::to_le_bytes).collect::<Vec<_>>();
            if let Err(complaint) =
                words.and_then(|words| validate(&bytes(words), environment, scratch.path()))
            {
                faults.insert((name.clone(), usize::MAX), Some(format!("{name}: {complaint}")));
            }
        }
    }
    let faults: Vec<_> = faults.into_values().flatten().collect();
    println!("{called} overloads called");
    assert!(called > 0 && faults.is_empty(), "{}", faults.join("\n"));
}

fn listed(stage: Stage, folder: &Path) -> String {
    let path = folder.join("empty").with_extension(stage.extension());
    fs::write(&path, "#version 460\nvoid main() {}").unwrap();
    let mut glslang = Command::new("glslang");
    glslang.current_dir(folder).args(["--target-env", "vulkan1.3", "--dump-builtin-symbols"]).arg(path);
    String::from_utf8(glslang.output().expect("glslang").stderr).unwrap()
}

/// Reads `name:  global RESULT name( in TYPE name, ...) <EXTENSION,>`.
fn parse(line: &str) -> Option<Overload> {
    let (name, rest) = line.split_once(":  global ")?;
    let (result, rest) = rest.split_once(&format!(" {name}("))?;
    let (parameters, extensions) = rest.rsplit_once(')')?;
    let parameter = |text: &str| {
        let mut words: Vec<_> = text.split(' ').collect();
        words.pop();
        let direction = words.iter().position(|word| ["in", "out", "inout"].contains(word))?;
        Some((words[..=direction].join(" "), spell(&words[direction + 1..].join(" "))?))
    };
    let parameters =
        parameters.split(',').filter(|text| !text.is_empty()).map(parameter).collect::<Option<_>>()?;
    let extensions = extensions.replace(['<', '>', ','], " ").replace("GL_", "");
    let source = shader(&extensions, "", &[]);
    let is_implemented =
        !compile(Stage::Compute, &source).is_err_and(|text| text.contains("extension not supported"));
    is_implemented.then_some(Overload { name: name.into(), result: spell(result)?, parameters, extensions })
}

/// A type in GLSL, from glslang's words for it.
fn spell(text: &str) -> Option<String> {
    let text =
        ["highp ", "mediump ", "lowp "].iter().fold(text.to_owned(), |text, word| text.replace(word, ""));
    let prefix =
        |scalar: &str| SCALARS.split(',').find_map(|row| row.strip_prefix(scalar)?.strip_prefix(' '));
    if let Some((length, element)) = text.split_once("-element array of ") {
        return Some(format!("{}[{}]", spell(element)?, length.parse::<u32>().ok()?));
    } else if let Some((size, scalar)) = text.split_once("-component vector of ") {
        return Some(format!("{}vec{size}", prefix(scalar)?));
    } else if let Some((size, scalar)) = text.split_once(" matrix of ") {
        return Some(format!("{}mat{}", prefix(scalar)?, size.to_lowercase()));
    }
    let is_opaque =
        ["sampler", "texture", "image", "rayQuery", "hitObject", "accel"].iter().any(|it| text.contains(it));
    (prefix(&text).is_some() || text == "void" || is_opaque && !text.starts_with("f16")).then_some(text)
}

/// The function `f{number}`, which makes the call, after the globals that it needs.
fn call(overload: &Overload, (constant, zero): (usize, usize), number: usize) -> String {
    let (mut globals, mut arguments) = (String::new(), Vec::new());
    for (from_last, (qualifiers, ty)) in overload.parameters.iter().rev().enumerate() {
        let (name, has) = (format!("a{number}_{from_last}"), |word| ty.contains(word));
        let is_integer = ["int", "uint", "bool", "ivec", "uvec"].iter().any(|prefix| ty.starts_with(prefix));
        let formats = [("i64", "r64i"), ("u64", "r64ui"), ("ii", "r32i"), ("u", "r32ui"), ("", "r32f")];
        let storage = match formats.iter().find(|(prefix, _)| ty.starts_with(prefix)) {
            Some((_, format)) if has("image") => format!("layout({format}) uniform"),
            _ if has("sampler") || has("texture") || has("accel") => "uniform".into(),
            _ if overload.name.starts_with("interpolate") && from_last + 1 == overload.parameters.len() => {
                "flat in".into()
            }
            _ if qualifiers.contains("coherent") => {
                writeln!(globals, "buffer B{name} {{ {ty} {name}; }};").unwrap();
                arguments.push(name);
                continue;
            }
            _ if is_integer && from_last < constant && !qualifiers.contains("out") => {
                let value = |ty| format!("{ty}({})", u8::from(from_last >= zero));
                let elements = ty.split_once("[4]").map(|(element, _)| vec![value(element); 4].join(", "));
                arguments.push(elements.map_or(value(ty), |elements| format!("{ty}({elements})")));
                continue;
            }
            _ => String::new(),
        };
        writeln!(globals, "{storage} {ty} {name};").unwrap();
        arguments.push(name);
    }
    arguments.reverse();
    let result = if overload.result == "void" { String::new() } else { format!("{} r = ", overload.result) };
    format!("{globals}void f{number}() {{ {result}{}({}); }}", overload.name, arguments.join(", "))
}

fn shader(extensions: &str, layout: &str, calls: &[String]) -> String {
    let extensions = EXTENSIONS.split_whitespace().chain(extensions.split_whitespace());
    let directives: String = extensions.map(|name| format!("#extension GL_{name} : require\n")).collect();
    let names = calls.iter().filter_map(|call| call.split_once("void ")?.1.split_once(' '));
    let main: String = names.flat_map(|(name, _)| [name, ";"]).collect();
    format!("#version 460\n{directives}{layout}\n{}\nvoid main() {{ {main} }}", calls.join("\n"))
}

fn compile(stage: Stage, source: &str) -> Result<Vec<u32>, String> {
    let (stage, spirv) = (Some(stage), Version::new(1, 6));
    let options = Options { stage, spirv, auto_bindings: true, auto_locations: true, ..Options::default() };
    let compilation = nanoshade::compile("call", source, options);
    compilation.words().map(Vec::from).ok_or_else(|| compilation.messages().map(|it| it.text).collect())
}

fn glslang_compiles(stage: Stage, source: &str, folder: &Path) -> bool {
    let name = format!("call.{}", stage.extension());
    fs::write(folder.join(&name), source).unwrap();
    let mut glslang = Command::new("glslang");
    glslang.current_dir(folder).args([
        "--target-env",
        "vulkan1.3",
        "--amb",
        "--aml",
        "-o",
        "glslang.spv",
        &name,
    ]);
    glslang.output().expect("glslang").status.success()
        && validate(&fs::read(folder.join("glslang.spv")).unwrap(), "vulkan1.3", folder).is_ok()
}

fn validate(module: &[u8], environment: &str, folder: &Path) -> Result<(), String> {
    fs::write(folder.join("a.spv"), module).unwrap();
    let mut validator = Command::new("spirv-val");
    let output = validator
        .current_dir(folder)
        .args(["--target-env", environment, "a.spv"])
        .output()
        .expect("spirv-val");
    if output.status.success() { Ok(()) } else { Err(String::from_utf8_lossy(&output.stderr).into()) }
}
