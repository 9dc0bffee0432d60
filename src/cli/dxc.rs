//! The command line of `dxc -spirv`.

use std::path::Path;

use nanoshade_ir::options::{
    Bindable, BufferLayout, DebugInfo, Language, Optimization, Rebinding, ResourceKind, Shift, Version,
};

use super::command::{Command, Product};
use super::encoding::{self, Encoding};
use super::flags::Flag::{Operands, Switch, Value};
use super::flags::{self, Args, Flag, choose, set};
use super::{Personality, Result};
use crate::{Compilation, Message, Options, Stage};

pub static PERSONALITY: Personality = Personality {
    defaults,
    flags: FLAGS,
    respell,
    prepare,
    options_for,
    default_output: |command, input, _| {
        if command.product == Product::Dependencies { input } else { "-" }.into()
    },
    report,
    complain: |fault| format!("dxc failed : {fault}\n"),
    run: Command::run,
    failure_status: 1,
};

/// The shader model until `-T` gives one.
const NO_MODEL: Version = Version::new(0, 0);

/// The files that the flags ask for, any of which may go together.
#[derive(Default)]
pub struct Outputs {
    header: Option<String>,
    /// What the header calls its array.
    variable: Option<String>,
    assembly: Option<String>,
    preprocessed: Option<String>,
    lack_debug_info: bool,
}

static FLAGS: &[Flag] = &[
    Switch("-spirv", |c| c.options.targets_spirv = true),
    Value("-T", profile),
    Value("-E", |c, name| set(&mut c.options.entry_point, name)),
    Value("-fspv-entrypoint-name", |c, name| set(&mut c.options.source_entry_point, name)),
    Value("-Fo", |c, path| set(&mut c.output, path)),
    Value("-Fc", |c, path| set(&mut c.dxc.assembly, path)),
    Value("-Fh", |c, path| set(&mut c.dxc.header, path)),
    Value("-Vn", |c, name| set(&mut c.dxc.variable, encoding::identifier(name)?)),
    Switch("-M", |c| c.product = Product::Dependencies),
    Switch("-MD", |c| c.depfile.is_wanted = true),
    Value("-MF", flags::depfile),
    Switch("-P", |c| c.product = Product::Preprocessed),
    Value("-Fi", |c, path| set(&mut c.dxc.preprocessed, path)),
    Value("-D", |c, definition| flags::define(c, definition, "1")),
    Value("-I", flags::include_folder),
    Value("-HV", language_version),
    Value("-fspv-target-env", |c, name| flags::target_env(c, &name.replace("universal", "spirv"))),
    Switch("-enable-16bit-types", |c| c.options.hlsl.native_16bit_types = true),
    Switch("-Zpr", |c| c.options.hlsl.row_major = true),
    Switch("-Zpc", |c| c.options.hlsl.row_major = false),
    Switch("-Od -O0", |c| c.options.optimization = Optimization::Default),
    Switch("-Os", |c| c.options.optimization = Optimization::Size),
    Switch("-O -O1 -O2 -O3", |c| c.options.optimization = Optimization::Speed),
    Switch("-fspv-preserve-bindings", |c| c.options.keeps_unused_bindings = true),
    Switch("-fspv-preserve-interface", |c| c.options.keeps_unused_inputs = true),
    Switch("-Zi", |c| flags::debug_info(c, DebugInfo::Lines, true)),
    Switch("-Qstrip_debug", |c| c.dxc.lack_debug_info = true),
    Value("-fspv-debug", debug_info),
    Switch("-no-warnings", |c| c.messages.warnings.are_hidden = true),
    Switch("-WX", |c| c.messages.warnings.are_errors = true),
    Value("-W", super::messages::warning),
    Operands("-fvk-b-shift", |c, args| shift(c, args, ResourceKind::UniformBuffer)),
    Operands("-fvk-s-shift", |c, args| shift(c, args, ResourceKind::Sampler)),
    Operands("-fvk-t-shift", |c, args| shift(c, args, ResourceKind::Texture)),
    Operands("-fvk-u-shift", |c, args| shift(c, args, ResourceKind::Uav)),
    Switch("-fvk-auto-shift-bindings", |c| c.options.hlsl.shift_auto_bindings = true),
    Value("-auto-binding-space", |c, set| flags::number(set).map(|set| c.options.hlsl.default_set = set)),
    Operands("-fvk-bind-globals", |c, args| bind(c, args, Bindable::Globals)),
    Operands("-fvk-bind-resource-heap", |c, args| bind(c, args, Bindable::Heap { kind: 0 })),
    Operands("-fvk-bind-sampler-heap", |c, args| bind(c, args, Bindable::Heap { kind: 1 })),
    Operands("-fvk-bind-counter-heap", |c, args| bind(c, args, Bindable::Heap { kind: 2 })),
    Operands("-fvk-bind-register -vkbr", |c, args| {
        let (register, space) = (flags::operand(args)?, flags::number(&flags::operand(args)?)?);
        bind(c, args, Bindable::Register { register, space })
    }),
    Switch("-fvk-use-gl-layout", |c| c.options.hlsl.layout = BufferLayout::Opengl),
    Switch("-fvk-use-dx-layout", |c| c.options.hlsl.layout = BufferLayout::DirectX),
    Switch("-fvk-use-scalar-layout", |c| c.options.hlsl.layout = BufferLayout::Scalar),
    Switch("-fvk-invert-y", |c| c.options.hlsl.invert_y = true),
    Switch("-fvk-use-dx-position-w", |c| c.options.hlsl.dx_position_w = true),
    Switch("-fvk-support-nonzero-base-vertex", |c| c.options.hlsl.subtract_base_vertex = true),
    Switch("-fvk-support-nonzero-base-instance", |c| c.options.hlsl.subtract_base_instance = true),
    Value("-fvk-stage-io-order", |c, order| {
        choose(&mut c.options.hlsl.alphabetical_locations, order, &[("decl", false), ("alpha", true)])
    }),
    Value("-denorm", |c, mode| {
        choose(
            &mut c.options.hlsl.preserve_denormals,
            mode,
            &[("any", None), ("preserve", Some(true)), ("ftz", Some(false))],
        )
    }),
    Switch("-Gis", |c| c.options.hlsl.strict_ieee = true),
    Switch("-fspv-flatten-resource-arrays", |c| c.options.hlsl.flatten_resource_arrays = true),
    Switch("-fspv-use-unknown-image-format", |c| c.options.hlsl.unknown_image_formats = true),
    Switch("-fspv-use-legacy-buffer-matrix-order", |c| c.options.hlsl.row_major_byte_buffers = true),
    Switch("-fspv-enable-maximal-reconvergence", |c| c.options.hlsl.maximal_reconvergence = true),
    Switch("-fspv-use-vulkan-memory-model", |c| c.options.hlsl.vulkan_memory_model = true),
    Switch("-fspv-reflect", |c| c.options.hlsl.reflect = true),
    Value("-fspv-extension", |c, name| {
        c.options.hlsl.extensions.push(name.into());
        Ok(())
    }),
    // These only permit or tune optimisations, or work around what does not happen here.
    Switch(
        "-ffinite-math-only -fno-finite-math-only -fspv-fix-func-call-arguments -fspv-reduce-load-size",
        flags::nothing,
    ),
    Switch("-all-resources-bound -all_resources_bound -res-may-alias -Ges -Gfa -Gfp", flags::nothing),
    // There is no banner and no separate validator, and debug information has nowhere to go but the module.
    Switch("-nologo -Vd -Qembed_debug", flags::nothing),
    Switch("-? -help --help", |c| c.answer = Some(flags::usage("USAGE: dxc [options] <inputs>", FLAGS))),
    Switch("--version", flags::version),
];

fn defaults(command: &mut Command) {
    let options = &mut command.options;
    (options.language, options.hlsl.shader_model) = (Language::Hlsl, NO_MODEL);
    (options.targets_spirv, options.auto_bindings, options.auto_locations) = (false, true, true);
    options.hlsl.refuse_clashing_bindings = false;
}

/// A flag may start with `/`, as on Windows, unless that makes it the path of a file.
fn respell(arg: &str) -> Option<String> {
    arg.strip_prefix('/').filter(|_| !Path::new(arg).exists()).map(|flag| format!("-{flag}"))
}

fn prepare(command: &mut Command) -> Result {
    let Outputs { header, variable, assembly, preprocessed, lack_debug_info } =
        std::mem::take(&mut command.dxc);
    let input = match &command.inputs[..] {
        [] => return Ok(()),
        [input] => Path::new(input),
        [_, second, ..] => return Err(format!("{second}: there can be only one input file")),
    };
    if command.product == Product::Preprocessed {
        if command.output.is_some() || header.is_some() || assembly.is_some() {
            return Err("-P writes no module; name its output with -Fi".into());
        }
        let beside = || (input != "-").then(|| input.with_extension("i").display().to_string());
        command.output = preprocessed.or_else(beside);
        return Ok(());
    } else if preprocessed.is_some() {
        return Err("-Fi needs -P".into());
    }

    let options = &mut command.options;
    if lack_debug_info {
        (options.debug_info, options.embeds_source) = (DebugInfo::Names, false);
    }
    if let Some(path) = header {
        let variable =
            variable.map_or_else(|| encoding::identifier(&format!("g_{}", options.entry_name())), Ok)?;
        command.copies.push((path, Encoding::Bytes(variable)));
    }
    command.copies.extend(assembly.map(|path| (path, Encoding::Assembly)));
    // The first file is the one that a depfile is about.
    if command.output.is_none() {
        let first = (!command.copies.is_empty()).then(|| command.copies.remove(0));
        (command.output, command.encoding) =
            first.map_or((None, Encoding::Assembly), |it| (Some(it.0), it.1));
    }
    Ok(())
}

/// Such as `ps_6_0`.
fn profile(command: &mut Command, profile: &str) -> Result {
    let invalid = || format!("`{profile}` is not a target profile");
    let (stage, model) = profile.split_once('_').ok_or_else(invalid)?;
    command.options.stage = match stage {
        "vs" => Some(Stage::Vertex),
        "hs" => Some(Stage::TessControl),
        "ds" => Some(Stage::TessEvaluation),
        "gs" => Some(Stage::Geometry),
        "ps" => Some(Stage::Fragment),
        "cs" => Some(Stage::Compute),
        "as" => Some(Stage::Task),
        "ms" => Some(Stage::Mesh),
        "lib" => None,
        _ => return Err(invalid()),
    };
    // `lib_6_x` stands for a model later than any other.
    let model: Version = model.replace("_x", "_15").replace('_', ".").parse().map_err(|_| invalid())?;
    command.options.hlsl.shader_model = model.max(Version::new(6, 0));
    Ok(())
}

fn language_version(command: &mut Command, year: &str) -> Result {
    command.options.hlsl.version = match year {
        "2016" | "2017" | "2018" | "2021" => flags::number(year)?,
        "202x" => 2029,
        _ => return Err(format!("`{year}` is not a version of HLSL")),
    };
    Ok(())
}

/// `binding set`
fn bind(command: &mut Command, args: &mut Args, resource: Bindable) -> Result {
    let (binding, set) = (flags::number(&flags::operand(args)?)?, flags::number(&flags::operand(args)?)?);
    command.options.hlsl.bindings.push(Rebinding { resource, set, binding });
    Ok(())
}

fn debug_info(command: &mut Command, kind: &str) -> Result {
    let (level, embeds_source) = match kind {
        "file" | "line" | "tool" => (DebugInfo::Lines, false),
        "source" => (DebugInfo::Lines, true),
        "rich" | "vulkan" => (DebugInfo::Full, false),
        // DXC's `-test` only cuts the text into shorter pieces.
        "rich-with-source" | "vulkan-with-source" | "vulkan-with-source-test" => (DebugInfo::Full, true),
        _ => return Err(format!("`{kind}` is not a kind of debug information")),
    };
    flags::debug_info(command, level, embeds_source);
    Ok(())
}

/// `amount space`, where the space may be `all`.
fn shift(command: &mut Command, args: &mut Args, kind: ResourceKind) -> Result {
    let (amount, space) = (flags::number(&flags::operand(args)?)?, flags::operand(args)?);
    let set = (space != "all").then(|| flags::number(&space)).transpose()?;
    command.options.shifts.push(Shift { kind, set, amount });
    Ok(())
}

fn options_for(command: &Command, _: &str) -> Result<Options> {
    let mut options = command.options.clone();
    if command.product != Product::Preprocessed {
        if !options.targets_spirv {
            return Err("nanoshade makes only SPIR-V; give -spirv".into());
        } else if options.hlsl.shader_model == NO_MODEL {
            return Err("the target profile is missing; give -T".into());
        }
    }
    // The flags were stored the other way round, since `-E` names both unless the module's name is given.
    if let Some(module_name) = options.source_entry_point.take() {
        options.source_entry_point = Some(options.entry_name().into());
        options.entry_point = Some(module_name);
    }
    Ok(options)
}

fn report(_: &Command, _: &Compilation, messages: &[Message], _: &str) -> String {
    let line = |message: &Message| {
        let place = message.location.map(|at| format!("{}:{}:{}: ", at.file, at.line, at.column));
        format!("{}{}: {}\n", place.unwrap_or_default(), message.severity_word(), message.text)
    };
    messages.iter().map(line).collect()
}
