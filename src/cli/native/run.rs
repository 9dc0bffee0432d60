//! `nanoshade run`: a compute shader on the CPU, with its buffers in JSON.

use nanoshade_interpreter::{self as interpreter, Setup, Value, bytes};
use nanoshade_ir::spv::Decoration;
use nanoshade_ir::{Context, Program, Scalar, Stage, Type, Variable};
use serde_json::{Map, Value as Json, json};

use crate::Compilation;
use crate::cli::{Command, Result, flags, input};

/// What to run a shader on.
#[derive(Default)]
pub struct Dispatch {
    /// The file of JSON.
    pub buffers: Option<String>,
    pub workgroups: Option<[u32; 3]>,
    pub steps: Option<u32>,
}

const DEFAULT_STEPS: u32 = 1_000_000_000;

/// The one key of an object that gives a buffer as the host lays it out.
const WORDS: &str = "@words";

pub fn workgroups(command: &mut Command, counts: &str) -> Result {
    let mut counts = counts.split(',').map(flags::number).collect::<Result<Vec<_>>>()?;
    counts.resize(counts.len().max(3), 1);
    flags::set(
        &mut command.dispatch.workgroups,
        <[u32; 3]>::try_from(counts).map_err(|_| "there are three dimensions")?,
    )
}

/// Runs the shader, and returns its buffers as they are afterwards.
pub fn run(Compilation { cx, program, .. }: &Compilation, dispatch: &Dispatch) -> Result<String> {
    let Program::Ssa(module) = program else { return Err("the pipeline does not end in SSA".into()) };
    if !matches!(&module.entry_points[..], [only] if only.stage == Stage::Compute) {
        return Err("only a compute shader can be run".into());
    }
    let mut given = match &dispatch.buffers {
        Some(path) => {
            serde_json::from_str(&input::read(path)?.text).map_err(|error| format!("{path}: {error}"))?
        }
        None => Map::new(),
    };
    let mut buffers = Vec::new();
    for variable in module.globals.values().map(|global| &global.variable).filter(|it| it.class.is_laid_out())
    {
        let (name, binding) = (variable.host_name(cx), variable.decorations.number(Decoration::Binding));
        let set = variable.decorations.number(Decoration::DescriptorSet).unwrap_or(0);
        let json =
            given.remove(name).or_else(|| given.remove(&format!("{set}.{}", binding?))).unwrap_or_default();
        buffers.push((variable, json.get(WORDS).is_some(), buffer(cx, variable.ty, &json, name)?));
    }
    if let Some(unknown) = given.keys().next() {
        let names: Vec<_> = buffers.iter().map(|(variable, ..)| variable.host_name(cx)).collect();
        return Err(format!("the shader has no buffer `{unknown}`; it has: {}", names.join(", ")));
    }

    let is_same = |a: &Variable, b: &Variable| (a.name, a.ty, a.span) == (b.name, b.ty, b.span);
    let setup = Setup {
        given: &|wanted| buffers.iter().find(|it| is_same(it.0, wanted)).map(|it| it.2.clone()),
        workgroups: dispatch.workgroups.unwrap_or([1; 3]),
        invocations: u32::MAX,
        steps: dispatch.steps.unwrap_or(DEFAULT_STEPS).into(),
        ..Setup::default()
    };
    let outcome = interpreter::run(cx, program, setup)
        .map_err(|stop| format!("the shader stopped: {}", stop.describe(cx)))?;
    if let Some(op) = outcome.stand_in {
        return Err(format!("the shader uses `{op:?}`, which needs a GPU"));
    }
    let line = |(variable, is_raw, first): &(&Variable, bool, Value)| {
        let value = outcome.globals.iter().find(|it| is_same(&it.0, variable)).map_or(first, |it| &it.1);
        let json = if *is_raw {
            words(&bytes::encode(cx, variable.ty, value))
        } else {
            to_json(cx, variable.ty, value)
        };
        format!("  {}: {json}", json!(variable.host_name(cx)))
    };
    Ok(format!("{{\n{}\n}}\n", buffers.iter().map(line).collect::<Vec<_>>().join(",\n")))
}

fn words(bytes: &[u8]) -> Json {
    let word = |bytes: &[u8]| bytes.iter().rfold(0u32, |word, &byte| word << 8 | u32::from(byte));
    json!({ WORDS: bytes.chunks(4).map(word).collect::<Vec<_>>() })
}

fn buffer(cx: &Context, ty: Type, json: &Json, name: &str) -> Result<Value> {
    let Some(words) = json.get(WORDS) else { return from_json(cx, ty, json, name) };
    let words: Vec<u32> =
        serde_json::from_value(words.clone()).map_err(|error| format!("{name}: {error}"))?;
    let bytes: Vec<_> = words.into_iter().flat_map(u32::to_le_bytes).collect();
    bytes::decode(cx, ty, &bytes).map_err(|reason| format!("{name}: {reason}"))
}

/// The type of the one member of an HLSL structured buffer, which has no name to show.
fn wrapped(cx: &Context, ty: Type) -> Option<Type> {
    let [only] = &cx.types[cx.types.as_struct(ty)?].members[..] else { return None };
    Some(only.ty).filter(|_| !cx.symbols[only.name].starts_with(char::is_alphabetic) && cx.options.is_hlsl())
}

/// What is absent or `null` is zero.
fn from_json(cx: &Context, ty: Type, json: &Json, path: &str) -> Result<Value> {
    let zero = || {
        Setup { runtime_length: 0, ..Setup::default() }
            .zero(cx, ty)
            .map_err(|reason| format!("{path}: {reason}"))
    };
    match (json, cx.types.as_struct(ty), cx.types.part(ty, 0)) {
        (Json::Null, ..) => zero(),
        _ if let Some(inner) = wrapped(cx, ty) => [from_json(cx, inner, json, path)].into_iter().collect(),
        (Json::Object(fields), Some(id), _) => {
            let members = cx.types[id].members.iter().map(|member| (&cx.symbols[member.name], member.ty));
            if let Some(unknown) = fields.keys().find(|key| members.clone().all(|(name, _)| name != *key)) {
                return Err(format!("{path} has no member `{unknown}`"));
            }
            members.map(|(name, ty)| from_json(cx, ty, &json[name], &format!("{path}.{name}"))).collect()
        }
        (Json::Array(items), None, Some(part)) => {
            let is_open = matches!(cx.types.as_array(ty), Some((_, None)));
            let count = if is_open { items.len() } else { zero()?.parts().len() };
            if items.len() > count {
                return Err(format!("{path} has room for {count} items, not {}", items.len()));
            }
            (0..count).map(|index| from_json(cx, part, &json[index], &format!("{path}[{index}]"))).collect()
        }
        (_, None, None) if let Some(value) = ty.scalar().and_then(|it| scalar(it, json)) => Ok(value),
        (_, Some(_), _) => Err(format!("{path} must be an object")),
        (_, _, Some(_)) => Err(format!("{path} must be an array")),
        _ => Err(format!("{path} cannot hold {json}")),
    }
}

fn scalar(scalar: Scalar, json: &Json) -> Option<Value> {
    let bits = match json {
        _ if scalar.is_float() => scalar.encode(json.as_f64().or_else(|| json.as_str()?.parse().ok())?),
        Json::Bool(truth) => (*truth).into(),
        _ if scalar.is_signed() => json.as_i64().filter(|&it| scalar.sign_extend(it as u64) == it)? as u64,
        _ => json.as_u64().filter(|&it| scalar.truncate(it) == it)?,
    };
    Some(Value::Scalar(scalar, scalar.truncate(bits)))
}

/// What is undefined is `null`, and a float that JSON lacks is a string.
fn to_json(cx: &Context, ty: Type, value: &Value) -> Json {
    let part = |(index, value)| to_json(cx, cx.types.part(ty, index).unwrap_or(Type::ERROR), value);
    let mut parts = (0..).zip(value.parts()).map(part);
    match (value, cx.types.as_struct(ty)) {
        (Value::Undefined, _) => Json::Null,
        _ if wrapped(cx, ty).is_some() => parts.next().unwrap_or_default(),
        (_, Some(id)) => {
            cx.types[id].members.iter().map(|member| &cx.symbols[member.name]).zip(parts).collect()
        }
        (Value::Composite(_), _) => parts.collect(),
        _ => value.to_string().parse().unwrap_or_else(|_| value.to_string().into()),
    }
}
