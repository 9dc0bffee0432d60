//! Asks glslang which builtins it has, and what it accepts.

use std::fs;
use std::path::Path;
use std::process::{Command, Output};

use crate::calls::{Overload, Setting, Target, validate_file};

/// Each scalar with the prefix of its vectors.
const SCALARS: &str = "bool b,int i,uint u,float ,double d,float16_t f16,int8_t i8,uint8_t u8,int16_t i16,uint16_t u16,\
    int64_t i64,uint64_t u64,bfloat16_t bf16,floate4m3_t fe4m3,floate5m2_t fe5m2";

/// Runs glslang on sources, which are named by their numbers.
fn run(setting: Setting, flags: &[&str], sources: &[&String], folder: &Path) -> Output {
    let mut glslang = Command::new("glslang");
    if setting.target == Target::Vulkan {
        glslang.args(["--target-env", "vulkan1.3", "--amb", "--aml", "-o", "glslang.spv"]);
    }
    for (number, source) in sources.iter().enumerate() {
        let name = format!("{number}.{}", setting.stage.extension());
        fs::write(folder.join(&name), source).unwrap();
        glslang.arg(name);
    }
    glslang.args(flags).current_dir(folder).output().expect("glslang")
}

/// A line for each builtin. There are none if the version lacks the stage.
pub fn list(setting: Setting, folder: &Path) -> String {
    let source = format!("#version {}\nvoid main() {{}}", setting.version);
    let output = run(setting, &["--dump-builtin-symbols"], &[&source], folder);
    let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    if text.contains("ERROR: #version") { String::new() } else { text }
}

/// Whether each source passes when it is only checked.
pub fn accepts(setting: Setting, sources: &[&String], folder: &Path) -> Vec<bool> {
    let (mut verdicts, ending) = (Vec::new(), format!(".{}", setting.stage.extension()));
    for line in String::from_utf8_lossy(&run(setting, &[], sources, folder).stdout).lines() {
        if line.strip_suffix(&ending).is_some_and(|name| name.parse() == Ok(verdicts.len())) {
            verdicts.push(true);
        } else if let Some(last) = verdicts.last_mut().filter(|_| line.starts_with("ERROR")) {
            *last = false;
        }
    }
    // One source that crashes glslang takes the verdicts of the others with it.
    match sources.len() {
        count if count == verdicts.len() => verdicts,
        1 => vec![run(setting, &[], sources, folder).status.success()],
        count => sources.chunks(count.div_ceil(2)).flat_map(|half| accepts(setting, half, folder)).collect(),
    }
}

pub fn makes_valid_module(setting: Setting, source: &String, folder: &Path) -> bool {
    run(setting, &[], &[source], folder).status.success()
        && validate_file(&folder.join("glslang.spv"), "vulkan1.3").is_ok()
}

/// Reads `gl_Name:  ... <EXTENSION,>`.
pub fn variable(line: &str) -> Option<(&str, String)> {
    let (name, rest) = line.split_once(':').filter(|_| line.starts_with("gl_"))?;
    Some((name, extensions(rest)))
}

/// Reads `name:  global RESULT name( in TYPE name, ...) <EXTENSION,>`, unless a type is generic.
pub fn overload(line: &str, number: usize) -> Option<Overload> {
    let (name, rest) = line.split_once(":  global ")?;
    let (result, rest) = rest.split_once(&format!(" {name}("))?;
    let (parameters, rest) = rest.rsplit_once(')')?;
    let parameter = |text: &str| {
        let mut words: Vec<_> = text.split(' ').collect();
        words.pop();
        let direction = words.iter().position(|word| ["in", "out", "inout"].contains(word))?;
        let passing = match words[direction] {
            _ if words.contains(&"coherent") => "ref",
            "in" => "in",
            _ => "out",
        };
        Some((passing, spell(&words[direction + 1..].join(" "))?))
    };
    let parameters =
        parameters.split(',').filter(|text| !text.is_empty()).map(parameter).collect::<Option<_>>()?;
    Some(Overload {
        number,
        name: name.into(),
        result: spell(result)?,
        parameters,
        extensions: extensions(rest),
    })
}

fn extensions(line: &str) -> String {
    line.split_once("<GL_").map_or(String::new(), |(_, list)| format!("GL_{}", list.replace(['>', ','], " ")))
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
        let size = size.to_lowercase();
        return Some(format!(
            "{}mat{}",
            prefix(scalar)?,
            if size[..1] == size[2..] { &size[..1] } else { &size }
        ));
    }
    let is_opaque = ["sampler", "texture", "image", "subpass", "rayQuery", "hitObject", "accel"]
        .iter()
        .any(|it| text.contains(it));
    (prefix(&text).is_some() || text == "void" || is_opaque && !text.contains(' ')).then_some(text)
}
