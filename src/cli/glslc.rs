//! glslc's command line.

use std::path::Path;

use nanoshade_ir::options::{DebugInfo, Language, Optimization, ResourceKind};
use rustc_hash::FxHashMap;

use super::bindings::{resource_sets, shift};
use super::command::{Command, Product};
use super::encoding::Encoding;
use super::flags::Flag::{Operands, Switch, Value};
use super::flags::{self, Flag, set};
use super::messages::error_count;
use super::{Personality, Result};
use crate::{Compilation, Message, Options, Stage, conventions};

pub static PERSONALITY: Personality = Personality {
    defaults: |command| {
        conventions::follow_glslc(&mut command.options);
        command.includes_only_beside_includer = true;
    },
    flags: FLAGS,
    respell: |_| None,
    prepare,
    options_for,
    default_output,
    report,
    complain: |fault| format!("glslc: error: {fault}\n"),
    run: Command::run,
    failure_status: 1,
};

/// The version of shaderc that this stands in for.
const VERSION: &str = "2026.3";

/// How each input is to be read. `-x`, `-fshader-stage` and `-fentry-point` apply only to the inputs after them.
#[derive(Default)]
pub struct Readings {
    next: Reading,
    by_input: FxHashMap<String, Reading>,
    /// How many inputs have come before one of those flags.
    settled: usize,
}

#[derive(Clone, Default)]
struct Reading {
    language: Option<Language>,
    stage: Option<Stage>,
    entry_point: Option<String>,
}

static FLAGS: &[Flag] = &[
    Switch("-c", |c| c.names_outputs_after_inputs = true),
    Switch("-E", |c| c.product = Product::Preprocessed),
    Switch("-S", |c| (c.product, c.names_outputs_after_inputs) = (Product::Assembly, true)),
    Value("-o", |c, path| set(&mut c.output, path)),
    Switch("-M -MM", |c| (c.product, c.names_outputs_after_inputs) = (Product::Dependencies, true)),
    Switch("-MD", |c| c.depfile.is_wanted = true),
    Value("-MF", |c, path| set(&mut c.depfile.path, path)),
    Value("-MT", |c, target| set(&mut c.depfile.target, target)),
    Value("-mfmt", |c, name| {
        let choices = [("bin", Encoding::Binary), ("num", Encoding::Numbers), ("c", Encoding::Initializer)];
        flags::choose(&mut c.encoding, name, &choices)
    }),
    Value("-flimit-file", |c, path| {
        c.limits_files.push(path.into());
        Ok(())
    }),
    Value("-flimit", |c, text| conventions::limits(text).map(|limits| c.options.limits.extend(limits))),
    Switch("--show-limits", |c| {
        c.answer =
            Some(conventions::LIMITS.iter().map(|(name, _, value)| format!("{name} {value}\n")).collect())
    }),
    Value("-x", |c, name| set(&mut next_reading(c).language, conventions::language(name)?)),
    Value("-D", |c, definition| flags::define(c, definition, "")),
    Value("-I", flags::include_folder),
    Value("-std", flags::force_version),
    Value("--target-env --target-spv", flags::target_env),
    Value("-fshader-stage", |c, name| set(&mut next_reading(c).stage, conventions::stage(name)?)),
    Value("-fentry-point", |c, name| set(&mut next_reading(c).entry_point, name)),
    Switch("-O0", |c| c.options.optimization = Optimization::Default),
    Switch("-O", |c| c.options.optimization = Optimization::Speed),
    Switch("-Os", |c| c.options.optimization = Optimization::Size),
    Switch("-fpreserve-bindings", |c| c.options.keeps_unused_bindings = true),
    Switch("-g", |c| flags::debug_info(c, DebugInfo::Lines, true)),
    Switch("-w", |c| c.messages.warnings.are_hidden = true),
    Switch("-Werror", |c| c.messages.warnings.are_errors = true),
    Switch("-fhlsl-offsets", |c| c.options.hlsl_offsets = true),
    Switch("-finvert-y", |c| (c.options.inverts_y, c.options.hlsl.invert_y) = (true, true)),
    Switch("-fnan-clamp", |c| c.options.nan_clamp = true),
    Switch("-fauto-map-locations", |c| c.options.auto_locations = true),
    Switch("-fauto-bind-uniforms", |c| c.options.auto_bindings = true),
    Switch("-fhlsl-16bit-types", |c| c.options.hlsl.native_16bit_types = true),
    Switch("-fhlsl-iomap", |c| c.options.hlsl.shifts_by_register_class = true),
    Switch("-fauto-combined-image-sampler", |c| c.options.combines_samplers = true),
    Switch("-fhlsl_functionality1 -fhlsl-functionality1", |c| c.options.hlsl.reflect = true),
    Operands("-fresource-set-binding", resource_sets),
    Operands("-fsampler-binding-base", |c, args| shift(c, args, ResourceKind::Sampler)),
    Operands("-ftexture-binding-base", |c, args| shift(c, args, ResourceKind::Texture)),
    Operands("-fimage-binding-base", |c, args| shift(c, args, ResourceKind::Image)),
    Operands("-fubo-binding-base -fcbuffer-binding-base", |c, args| {
        shift(c, args, ResourceKind::UniformBuffer)
    }),
    Operands("-fssbo-binding-base", |c, args| shift(c, args, ResourceKind::StorageBuffer)),
    Operands("-fuav-binding-base", |c, args| shift(c, args, ResourceKind::Uav)),
    Switch("-h --help", |c| c.answer = Some(flags::usage("Usage: glslc [options] file...", FLAGS))),
    Switch("--version", |c| {
        c.answer = Some(format!("shaderc v{VERSION}\nThis is {}\nTarget: SPIR-V 1.0\n", super::VERSION))
    }),
];

/// Settles how the inputs so far are read, and returns how the later ones are.
fn next_reading(Command { inputs, glslc: readings, .. }: &mut Command) -> &mut Reading {
    let unsettled = &inputs[std::mem::replace(&mut readings.settled, inputs.len())..];
    readings.by_input.extend(unsettled.iter().map(|input| (input.clone(), readings.next.clone())));
    &mut readings.next
}

fn prepare(command: &mut Command) -> Result {
    let (depfile, lists_only) = (&mut command.depfile, command.product == Product::Dependencies);
    if (depfile.path.is_some() || depfile.target.is_some()) && !(depfile.is_wanted || lists_only) {
        return Err("-MF and -MT need -M or -MD".into());
    } else if command.encoding != Encoding::Binary && command.product != Product::Module {
        return Err("-mfmt is only for a module, and not for -E, -M or -S".into());
    } else if command.inputs.len() > 1
        && !command.names_outputs_after_inputs
        && command.product == Product::Module
    {
        return Err("several files cannot be linked; give -c to compile each".into());
    }
    if lists_only {
        depfile.path = command.output.take().or(depfile.path.take());
        command.messages.warnings.are_hidden = true;
    }
    Ok(())
}

fn options_for(command: &Command, input: &str) -> Result<Options> {
    let Reading { language, stage, entry_point } =
        command.glslc.by_input.get(input).unwrap_or(&command.glslc.next).clone();
    let mut options = command.options_by_name(input);
    (options.language, options.entry_point) = (language.unwrap_or(options.language), entry_point);
    (options.stage, options.is_stage_forced) = (stage.or(options.stage), stage.is_some());
    conventions::settle_for_glslc(&mut options);
    Ok(options)
}

/// In the current folder. An extension that names the stage is kept, and any other is replaced.
fn default_output(command: &Command, input: &str, _: &Options) -> String {
    if !command.names_outputs_after_inputs {
        return "a.spv".into();
    }
    let path = Path::new(input);
    let names_stage = path.extension().and_then(|it| Stage::from_extension(it.to_str()?)).is_some();
    let stem = if names_stage { path.file_name() } else { path.file_stem() }.unwrap_or_default();
    format!("{}.{}", stem.display(), if command.product == Product::Assembly { "spvasm" } else { "spv" })
}

fn report(_: &Command, _: &Compilation, messages: &[Message], input: &str) -> String {
    let text: String = messages.iter().map(|message| message.as_glslc(input)).collect();
    let errors = error_count(messages);
    let counts = [(messages.len() - errors, "warning"), (errors, "error")].into_iter().filter(|it| it.0 > 0);
    let counts: Vec<_> =
        counts.map(|(count, noun)| format!("{count} {noun}{}", if count > 1 { "s" } else { "" })).collect();
    format!("{text}{} generated.\n", counts.join(" and "))
}
