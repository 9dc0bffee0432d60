//! Calls every overload of every GLSL builtin function, and validates the modules. Then holds the tables against
//! the builtins that glslang lists.

mod calls;
mod glslang;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::Path;

use nanoshade::Stage;
use nanoshade_frontends::{BuiltinFunction, glsl_functions};

use self::calls::{Overload, STAGES, Setting, Target, validate};

/// Between them, these have every function.
const SETTINGS: [(&str, Target); 8] = [
    ("460", Target::Vulkan),
    ("460", Target::Opengl),
    ("460", Target::RelaxedVulkan),
    ("320 es", Target::Vulkan),
    ("140", Target::Text),
    ("130", Target::Text),
    ("320 es", Target::Text),
    ("100", Target::Text),
];

/// What is said of the builtins that glslang accepts although no specification has them or no module can, and of
/// those that cannot merely be mentioned.
const LENIENCIES: [&str; 10] = [
    "exelGradFetch",
    "`texelProj",
    "`gl_ObjectRayOriginNV` is available only",
    "`gl_ObjectRayDirectionNV` is available only",
    "`ftransform()` was removed",
    "float)` was removed in version 420",
    "InterlockARB()` is not available in GLSL ES",
    "no matching overloaded function found for ()",
    "can be used only a member at a time",
    "before the workgroup size is declared",
];

/// A call to each function whose parameters are generic or variadic.
const GENERIC: &str = include_str!("generic.comp");

/// A row may stand for overloads that do not exist, such as an atomic on `f64vec3`. Those must be refused, which
/// leaves it to the comparison with glslang to say that no others are.
#[test]
#[ignore = "needs spirv-val"]
fn every_overload_gives_a_valid_module_or_an_error() {
    let scratch = tempfile::tempdir().unwrap();
    let (mut faults, mut batches) = (Vec::new(), HashMap::<_, Vec<_>>::new());
    let (mut total, mut called) = (0, 0);
    for function in glsl_functions().iter().filter(|function| !function.overloads.is_empty()) {
        let overloads: Vec<_> = overloads(function, total).collect();
        total += overloads.len();
        // Some functions are in every stage, but their types or their scopes are not.
        let own = [
            ("hitObject", Stage::RayGeneration),
            ("control", Stage::Compute),
            ("fetchMicro", Stage::Compute),
        ];
        let own =
            own.into_iter().filter(|(prefix, _)| function.name.starts_with(prefix)).map(|(_, stage)| stage);
        let stages = own.chain(STAGES).filter(|stage| function.stages.contains(stage)).take(1);
        let mut settings =
            stages.flat_map(|stage| SETTINGS.map(|(version, target)| Setting { version, target, stage }));
        let found = settings.find_map(|setting| {
            let calls: Vec<_> =
                overloads.iter().filter_map(|it| Some((it, it.call(setting).ok()?))).collect();
            (!calls.is_empty()).then_some((setting, calls))
        });
        let Some((setting, calls)) = found else {
            faults.push(format!(
                "{}({}) cannot be called",
                function.name,
                function.overloads[0].1.join(", ")
            ));
            continue;
        };
        called += calls.len();
        for (overload, call) in calls {
            batches.entry(overload.batch(setting)).or_default().push(call);
        }
    }
    faults.extend(batches.iter().filter_map(|(batch, calls)| batch.validate(calls, scratch.path()).err()));
    println!("{called} of {total} overloads called");
    assert!(called > 0 && faults.is_empty(), "{}", faults.join("\n"));
}

fn overloads(function: &BuiltinFunction, first: usize) -> impl Iterator<Item = Overload> {
    function.overloads.iter().zip(first..).map(|((result, types), number)| Overload {
        number,
        name: function.name.clone(),
        result: result.clone(),
        parameters: function.passing.iter().copied().zip(types.iter().cloned()).collect(),
        extensions: function.extensions.join(" "),
    })
}

#[test]
fn every_generic_function_is_called() {
    let code = GENERIC.split_once("void main()").unwrap().1;
    let is_called = |function: &BuiltinFunction| {
        let (opening, least) = (format!(" {}(", function.name), function.passing.len());
        let mut counts = code.split(&opening).skip(1).map(argument_count);
        counts.any(|count| count == least || function.is_variadic && count > least)
    };
    // Those only move a depth reference and call another row, and glslang lists each of their overloads.
    let forwards = |function: &BuiltinFunction| function.extensions == ["GL_AMD_gpu_shader_half_float_fetch"];
    let functions = glsl_functions();
    let missing = functions.iter().filter(|it| it.overloads.is_empty() && !forwards(it) && !is_called(it));
    assert_eq!(missing.map(|it| (&it.name, it.passing.len())).collect::<Vec<_>>(), []);
    Setting::latest(Stage::Compute).compile(GENERIC).unwrap();
}

/// The number of arguments before the parenthesis that closes a call.
fn argument_count(text: &str) -> usize {
    let (mut depth, mut count) = (0, 1);
    for character in text.chars() {
        match (character, depth) {
            (')', 0) => break,
            (',', 0) => count += 1,
            ('(', _) => depth += 1,
            (')', _) => depth -= 1,
            _ => {}
        }
    }
    count
}

#[test]
#[ignore = "needs spirv-val"]
fn the_generic_functions_give_a_valid_module() {
    let words = Setting::latest(Stage::Compute).compile(GENERIC).unwrap();
    validate(&words, "vulkan1.3", tempfile::tempdir().unwrap().path()).unwrap();
}

/// An overload that nanoshade refuses is a fault only if glslang makes a valid module of the same call.
#[test]
#[ignore = "needs glslang and spirv-val"]
fn every_overload_that_glslang_lists_gives_a_valid_module() {
    let scratch = tempfile::tempdir().unwrap();
    let (mut seen, mut tried, mut faults) = (BTreeSet::new(), BTreeSet::new(), Vec::new());
    let mut batches = HashMap::<_, Vec<_>>::new();
    for setting in STAGES.map(Setting::latest) {
        let list = glslang::list(setting, scratch.path());
        let lines = list.lines().filter(|line| seen.insert(line.to_string()));
        for overload in lines.enumerate().filter_map(|(number, line)| glslang::overload(line, number)) {
            match overload.call(setting) {
                Ok(call) => batches.entry(overload.batch(setting)).or_default().push(call),
                Err(refusal) if refusal.is_for_extension(setting) => {}
                // One try for each name and length keeps this quick.
                Err(refusal) if tried.insert((overload.name.clone(), overload.parameters.len())) => {
                    let is_legal = glslang::makes_valid_module(setting, &refusal.source, scratch.path());
                    faults.extend(is_legal.then(|| format!("{}: {}", overload.name, refusal.complaint)));
                }
                Err(_) => {}
            }
        }
    }
    faults.extend(batches.iter().filter_map(|(batch, calls)| batch.validate(calls, scratch.path()).err()));
    let called: usize = batches.values().map(Vec::len).sum();
    println!("{called} overloads called");
    assert!(called > 0 && faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
#[ignore = "needs glslang"]
fn each_version_and_stage_has_what_glslang_has() {
    const VERSIONS: &str =
        "100,300 es,310 es,320 es,110,120,130,140,150,330,400,410,420,430,440,450,460,460 compatibility";
    let scratch = tempfile::tempdir().unwrap();
    let (mut faults, mut tried) = (BTreeMap::<_, BTreeSet<_>>::new(), 0);
    for version in VERSIONS.split(',') {
        for stage in Stage::all() {
            let setting = Setting { version, target: Target::Text, stage };
            for (name, complaint) in lacking(setting, &mut tried, scratch.path()) {
                faults
                    .entry(format!("{name}: {complaint}"))
                    .or_default()
                    .insert(format!("{version} {}", stage.extension()));
            }
        }
    }
    println!("{tried} builtins tried");
    let faults: Vec<_> = faults.iter().map(|(fault, places)| format!("{fault} in {places:?}")).collect();
    assert!(tried > 0 && faults.is_empty(), "{}", faults.join("\n"));
}

/// The builtins that glslang lists and accepts, and nanoshade refuses. Of a function's overloads, one is tried for
/// each first type and length, and glslang is asked about three with each complaint.
fn lacking(setting: Setting, tried: &mut usize, folder: &Path) -> Vec<(String, String)> {
    let (mut seen, mut asked, mut refused) = (BTreeSet::new(), BTreeSet::new(), Vec::new());
    for line in glslang::list(setting, folder).lines() {
        let (name, refusal) = if let Some((name, extensions)) = glslang::variable(line) {
            let statement =
                if line.contains(":  temp structure") { format!("{name} x;") } else { format!("{name};") };
            (name.to_owned(), setting.attempt(setting.shader(name, &extensions, "", &statement)).err())
        } else if let Some(it) = glslang::overload(line, 0)
            && seen.insert((it.name.clone(), it.parameters.len(), it.parameters.first().cloned()))
        {
            (it.name.clone(), it.call(setting).err())
        } else {
            continue;
        };
        *tried += 1;
        // A rectangle has no levels to clamp.
        if let Some(refusal) = refusal
            && !(name.contains("Clamp") && line.contains("Rect"))
            && !LENIENCIES.iter().any(|text| refusal.complaint.contains(text))
            && (0..3).any(|nth| asked.insert((refusal.complaint.clone(), nth)))
        {
            refused.push((name, refusal));
        }
    }
    let sources: Vec<_> = refused.iter().map(|(_, refusal)| &refusal.source).collect();
    let verdicts = glslang::accepts(setting, &sources, folder);
    let lacking = refused
        .into_iter()
        .zip(verdicts)
        .filter(|((_, refusal), is_accepted)| *is_accepted && !refusal.is_for_extension(setting));
    lacking.map(|((name, refusal), _)| (name, refusal.complaint)).collect()
}
