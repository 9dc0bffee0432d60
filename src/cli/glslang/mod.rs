//! glslang's command line.

mod listings;
pub mod query;
mod tree;

use nanoshade_ir::options::{
    Api, DebugInfo, Language, MovedBlock, Optimization, ResourceKind, UniformLocation,
};
use nanoshade_ir::spv::StorageClass;
use nanoshade_ir::{Pass, Run};

use super::bindings::{resource_sets, shift};
use super::command::{Command, Product};
use super::encoding::{self, Encoding};
use super::flags::Flag::{Operands, Switch, Value};
use super::flags::{self, Args, Flag, set};
use super::messages::error_count;
use super::{Personality, Result};
use crate::{Compilation, Message, Options, Stage, Style, conventions};

pub static PERSONALITY: Personality = Personality {
    defaults,
    flags: FLAGS,
    respell: |arg| arg.starts_with("--").then(|| arg.to_lowercase()),
    prepare,
    options_for,
    default_output: |_, _, options| format!("{}.spv", options.stage.map_or("unknown", Stage::extension)),
    report,
    complain: |fault| format!("glslang: Error: {fault} (use -h for usage)\n"),
    run: listings::run,
    failure_status: 2,
};

/// The version of glslang that this stands in for. Builds read it from `--version`.
const VERSION: &str = "16.6.0";

static FLAGS: &[Flag] = &[
    Switch("-V -V100", |c| target(c, Api::Vulkan)),
    Switch("-G -G100", |c| target(c, Api::Opengl)),
    Value("--client", client),
    Value("--target-env", |c, name| {
        target(c, c.options.api);
        flags::target_env(c, name)
    }),
    Switch("-R", flags::relax),
    Operands("--sdub --set-default-uniform-block", |c, args| {
        let rules = c.options.relaxed.get_or_insert_default();
        rules.uniform_block = Some(flags::operand(args)?);
        rules.uniform_set = flags::number(&flags::operand(args)?)?;
        set(&mut rules.uniform_binding, flags::number(&flags::operand(args)?)?)
    }),
    Operands("--sacb --set-atomic-counter-block", |c, args| {
        let rules = c.options.relaxed.get_or_insert_default();
        rules.counter_block = Some(flags::operand(args)?);
        rules.counter_set = flags::number(&flags::operand(args)?)?;
        Ok(())
    }),
    // glslang documents the last of these names, and takes only the other two.
    Operands("--sbs --set-block-storage --set-block-backing", move_block),
    Switch("-E", |c| c.product = Product::Preprocessed),
    Switch("-D", |c| c.language = Some(Language::Hlsl)),
    Value("-D --D --define-macro", |c, definition| flags::define(c, definition, "")),
    Value("-U --U --undef-macro", flags::undefine),
    Value("-P --P --p --preamble-text", |c, text| {
        c.options.preamble.extend([text, "\n"]);
        Ok(())
    }),
    Value("-I", flags::include_folder),
    Value("-S", flags::stage),
    Value("-e --entry-point", |c, name| set(&mut c.options.entry_point, name)),
    Value("--source-entrypoint --sep", |c, name| set(&mut c.options.source_entry_point, name)),
    Value("-o", |c, path| set(&mut c.output, path)),
    Value("--depfile", flags::depfile),
    Switch("-x", |c| {
        if c.encoding == Encoding::Binary {
            c.encoding = Encoding::Numbers
        }
    }),
    Value("--vn --variable-name", |c, name| {
        encoding::identifier(name).map(|name| c.encoding = Encoding::Words(name))
    }),
    Switch("--stdin", |c| c.inputs.push("-".into())),
    Switch("-d", |c| c.options.default_version = conventions::DESKTOP_DEFAULT),
    Value("--glsl-version", flags::force_version),
    Switch("-Od", |c| c.options.optimization = Optimization::Default),
    Switch("-O", |c| c.options.optimization = Optimization::Speed),
    Switch("-Os", |c| c.options.optimization = Optimization::Size),
    Switch("-g", |c| flags::debug_info(c, DebugInfo::Lines, true)),
    Switch("-gV", |c| flags::debug_info(c, DebugInfo::Full, false)),
    Switch("-gVS", |c| flags::debug_info(c, DebugInfo::Full, true)),
    Switch("-g0", flags::strip),
    Switch("-H", |c| {
        target(c, c.options.api);
        c.listing = Some(Style::Readable);
    }),
    Switch("-i", |c| c.lists_tree = true),
    Switch("-q", |c| c.query.is_wanted = true),
    Switch("--reflect-strict-array-suffix", |c| c.query.strict_array_suffix = true),
    Switch("--reflect-basic-array-suffix", |c| c.query.basic_array_suffix = true),
    Switch("--reflect-intermediate-io", |c| c.query.intermediate_io = true),
    Switch("--reflect-separate-buffers", |c| c.query.separate_buffers = true),
    Switch("--reflect-all-block-variables", |c| c.query.all_block_variables = true),
    Switch("--reflect-unwrap-io-blocks", |c| c.query.unwrap_io_blocks = true),
    Switch("--spirv-dis", |c| c.listing = Some(Style::Assembly)),
    Switch("-w --suppress-warnings", |c| c.messages.warnings.are_hidden = true),
    Switch("-l", |c| c.links_inputs = true),
    Switch("--validate-io", |c| (c.links_inputs, c.linking.validates_inputs) = (true, true)),
    Switch("--lto", |c| c.linking.goals.demotes_varyings = true),
    Switch("--no-link", |c| c.options.exports_functions = true),
    Switch("-r --relaxed-errors", |c| c.options.relaxes_errors = true),
    Switch("--bindings-per-resource-type", |c| c.options.bindings_per_kind = true),
    Value("--uniform-base", |c, base| {
        flags::number(base).map(|base| c.options.first_uniform_location = base)
    }),
    Value("-u", place_uniform),
    Switch("--error-column", |c| c.messages.has_columns = true),
    Switch("--nan-clamp", |c| c.options.nan_clamp = true),
    Switch("--quiet", |c| c.echoes_inputs = false),
    Switch("--aml --auto-map-locations", |c| c.options.auto_locations = true),
    Switch("--amb --auto-map-binding --auto-map-bindings", |c| c.options.auto_bindings = true),
    Switch("--hlsl-enable-16bit-types", |c| c.options.hlsl.native_16bit_types = true),
    Switch("--hlsl-dx9-compatible", |c| c.options.hlsl.dx9_semantics = true),
    Switch("--auto-sampled-textures", |c| c.options.combines_samplers = true),
    Switch("--hlsl-dx-position-w", |c| c.options.hlsl.dx_position_w = true),
    Switch("--iy --invert-y", |c| c.options.hlsl.invert_y = true),
    Switch("--nsf --no-storage-format", |c| c.options.hlsl.unknown_image_formats = true),
    Switch("-fhlsl_functionality1", |c| c.options.hlsl.reflect = true),
    Switch("--ku --keep-uncalled", flags::nothing),
    Switch("--hlsl-offsets", |c| c.options.hlsl_offsets = true),
    Operands("--rsb --resource-set-binding --resource-set-bindings", resource_sets),
    Switch("--hlsl-iomap --hlsl-iomapper --hlsl-iomapping", |c| {
        c.options.hlsl.shifts_by_register_class = true
    }),
    Operands("--ssb --shift-sampler-binding --shift-sampler-bindings", |c, a| {
        shift(c, a, ResourceKind::Sampler)
    }),
    Operands("--stb --shift-texture-binding --shift-texture-bindings", |c, a| {
        shift(c, a, ResourceKind::Texture)
    }),
    Operands("--sib --shift-image-binding --shift-image-bindings", |c, a| shift(c, a, ResourceKind::Image)),
    Operands("--suavb --shift-uav-binding --shift-uav-bindings", |c, a| shift(c, a, ResourceKind::Uav)),
    Operands("--sbb --shift-ssbo-binding --shift-ssbo-bindings", |c, a| {
        shift(c, a, ResourceKind::StorageBuffer)
    }),
    Operands("--sub --shift-ubo-binding --shift-ubo-bindings --shift-UBO-binding", shift_uniform_buffers),
    Operands("--scb --shift-cbuffer-binding --shift-cbuffer-bindings", shift_uniform_buffers),
    Operands("--scsb --shift-combined-sampler-binding --shift-combined-sampler-bindings", |c, a| {
        shift(c, a, ResourceKind::CombinedSampler)
    }),
    Operands("--sab --shift-as-binding --shift-as-bindings", |c, a| {
        shift(c, a, ResourceKind::AccelerationStructure)
    }),
    Switch("--fua --flatten-uniform-array --flatten-uniform-arrays", |c| {
        c.options.hlsl.flatten_resource_arrays = true;
        c.pipeline =
            c.pipeline.insert_after("check", REFUSE_RESOURCE_ARRAYS).unwrap_or_else(|_| c.pipeline.clone());
    }),
    Switch("-v --version", |c| {
        c.answer = Some(format!("Glslang Version: 11:{VERSION}\nThis is {}", super::VERSION))
    }),
    Switch("-h --help", help),
    Switch("-c", |c| {
        let limits = conventions::LIMITS.iter().map(|(name, value, _)| format!("{name} {value}\n"));
        c.answer =
            Some(limits.chain(conventions::CAPABILITIES.iter().map(|it| format!("{it} 1\n"))).collect());
    }),
    Switch("-s", |c| (c.messages.is_silent, c.echoes_inputs) = (true, false)),
    Switch("--absolute-path", |c| c.messages.has_absolute_paths = true),
    Switch("--spirv-val", |c| c.debugging.verifies_each = true),
    Switch("-dumpversion -dumpfullversion", |c| c.answer = Some(format!("{VERSION}\n"))),
    // Every error is reported, every file is checked as a whole stage, and messages are always the readable ones.
    Switch("-C -t --enhanced-msgs", flags::nothing),
    // `discard` always terminates, and sets and bindings have no limit but their 32 bits.
    Switch("--discard-is-terminate --relax-set-binding-limits", flags::nothing),
];

/// `--flatten-uniform-arrays` is taken for GLSL where there is nothing to flatten, and refused elsewhere.
const REFUSE_RESOURCE_ARRAYS: Pass = Pass::new(
    "refuse-resource-arrays",
    "Refuses the arrays that --flatten-uniform-arrays would split.",
    Run::Typed(|cx, module| {
        for variable in module.globals.iter().map(|&global| &module[global]) {
            if variable.class == StorageClass::UniformConstant && cx.types.as_array(variable.ty).is_some() {
                let name = &cx.symbols[variable.name];
                cx.error(variable.span, format!("`{name}` stays an array; drop --flatten-uniform-arrays"));
            }
        }
    }),
)
.only_if(|options| !options.is_hlsl());

fn defaults(command: &mut Command) {
    conventions::follow_glslang(&mut command.options);
    command.options.hlsl.glslang_intrinsics = true;
    (command.options.targets_spirv, command.options.implicit_includes) = (false, false);
    (command.product, command.echoes_inputs) = (Product::Nothing, true);
}

fn help(command: &mut Command) {
    command.answer = Some(flags::usage("Usage: glslang [option]... [file]...", FLAGS));
    command.status_of_answer = 1;
}

fn prepare(command: &mut Command) -> Result {
    if command.inputs.is_empty() {
        help(command);
    } else if command.product == Product::Nothing && (command.output.is_some() || command.depfile.is_wanted) {
        return Err("-o and --depfile need a binary to be generated, as by -V".into());
    } else if command.query.is_wanted && !command.links_inputs {
        return Err("-q needs the inputs to be linked, as by -l".into());
    }
    command.echoes_inputs &= command.output.as_deref() != Some("-");
    Ok(())
}

fn target(command: &mut Command, api: Api) {
    (command.options.api, command.options.targets_spirv) = (api, true);
    if command.product == Product::Nothing {
        (command.product, command.links_inputs) = (Product::Module, true);
    }
}

fn client(command: &mut Command, name: &str) -> Result {
    match name {
        "vulkan100" => target(command, Api::Vulkan),
        "opengl100" => target(command, Api::Opengl),
        _ => return Err("the client is `vulkan100` or `opengl100`".into()),
    }
    Ok(())
}

/// `NAME:LOCATION`
fn place_uniform(command: &mut Command, text: &str) -> Result {
    let (name, location) = text.split_once(':').ok_or("expected a name, a colon and a location")?;
    let location = UniformLocation { name: name.into(), location: flags::number(location)? };
    command.options.uniform_locations.push(location);
    Ok(())
}

/// `block storage`
fn move_block(command: &mut Command, args: &mut Args) -> Result {
    const CLASSES: [(&str, StorageClass); 3] = [
        ("uniform", StorageClass::Uniform),
        ("buffer", StorageClass::StorageBuffer),
        ("push_constant", StorageClass::PushConstant),
    ];
    let mut moved = MovedBlock { name: flags::operand(args)?, ..MovedBlock::default() };
    flags::choose(&mut moved.class, &flags::operand(args)?, &CLASSES)?;
    command.options.relaxed.get_or_insert_default().moved_blocks.push(moved);
    Ok(())
}

fn shift_uniform_buffers(command: &mut Command, args: &mut Args) -> Result {
    shift(command, args, ResourceKind::UniformBuffer)
}

fn options_for(command: &Command, input: &str) -> Result<Options> {
    let mut options = command.options_by_name(input);
    if options.stage.is_none() {
        return Err(format!("the name {input} does not say which stage it is; give -S"));
    }
    if options.exports_functions && options.is_hlsl() {
        return Err("--no-link is only for GLSL".into());
    }
    (options.is_whole_stage, options.is_stage_forced) = (command.links_inputs, true);
    Ok(options)
}

fn report(command: &Command, _: &Compilation, messages: &[Message], _: &str) -> String {
    let mut text = String::new();
    for message in messages {
        let severity = message.severity_word().to_uppercase();
        let file = message.location.map(|at| command.messages.path(at.file)).unwrap_or_default();
        text += &match message.location {
            Some(at) if command.messages.has_columns => {
                format!("{severity}: {file}:{}:{}: {}\n", at.line, at.column, message.with_token())
            }
            Some(at) => format!("{severity}: {file}:{}: {}\n", at.line, message.with_token()),
            None => format!("{severity}: {}\n", message.text),
        };
    }
    match error_count(messages) {
        0 => text + "\n",
        count => format!("{text}ERROR: {count} compilation errors.  No code generated.\n\n\n"),
    }
}
