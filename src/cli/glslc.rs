//! glslc's command line.

use std::path::Path;

use nanoshade_ir::options::{DebugInfo, Optimization, ResourceKind};

use super::command::{Command, Product};
use super::encoding::Encoding;
use super::flags::Flag::{Operands, Switch, Value};
use super::flags::{self, Flag, set};
use super::glslang::{self, shift};
use super::messages::{error_count, severity_word};
use super::{Personality, native};
use crate::{Compilation, Message, Options};

pub static PERSONALITY: Personality = Personality {
    defaults: |command| {
        glslang::share_defaults(&mut command.options);
        command.options.default_version = glslang::DESKTOP_DEFAULT;
        command.includes_only_beside_includer = true;
    },
    flags: FLAGS,
    options_for: |command, input| Ok(native::options_by_name(command, input)),
    default_output,
    report,
    complain: |fault| format!("glslc: error: {fault}\n"),
    run: Command::run,
    failure_status: 1,
};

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
    Value("-x", native::language),
    Value("-D", |c, definition| flags::define(c, definition, "")),
    Value("-I", flags::include_folder),
    Value("-std", |c, text| set(&mut c.options.forced_version, flags::glsl_version(text)?)),
    Value("--target-env --target-spv", flags::target_env),
    Value("-fshader-stage", flags::stage),
    Value("-fentry-point", |c, name| set(&mut c.options.entry_point, name)),
    Switch("-O0", |c| c.options.optimization = Optimization::Default),
    Switch("-O", |c| c.options.optimization = Optimization::Speed),
    Switch("-Os", |c| c.options.optimization = Optimization::Size),
    Switch("-fpreserve-bindings", |c| c.options.keeps_unused_bindings = true),
    Switch("-g", |c| flags::debug_info(c, DebugInfo::Lines, true)),
    Switch("-w", |c| c.messages.hides_warnings = true),
    Switch("-Werror", |c| c.messages.fails_on_warnings = true),
    Switch("-fhlsl-offsets", |c| c.options.hlsl_offsets = true),
    Switch("-finvert-y", |c| (c.options.inverts_y, c.options.hlsl.invert_y) = (true, true)),
    Switch("-fnan-clamp", |c| c.options.nan_clamp = true),
    Switch("-fauto-map-locations", |c| c.options.auto_locations = true),
    Switch("-fauto-bind-uniforms", |c| c.options.auto_bindings = true),
    Switch("-fhlsl-16bit-types", |c| c.options.hlsl.native_16bit_types = true),
    Switch("-fhlsl-iomap", |c| c.options.hlsl.shifts_by_register_class = true),
    Operands("-fsampler-binding-base", |c, args| shift(c, args, ResourceKind::Sampler)),
    Operands("-ftexture-binding-base", |c, args| shift(c, args, ResourceKind::Texture)),
    Operands("-fimage-binding-base", |c, args| shift(c, args, ResourceKind::Image)),
    Operands("-fubo-binding-base -fcbuffer-binding-base", |c, args| {
        shift(c, args, ResourceKind::UniformBuffer)
    }),
    Operands("-fssbo-binding-base", |c, args| shift(c, args, ResourceKind::StorageBuffer)),
    Operands("-fuav-binding-base", |c, args| shift(c, args, ResourceKind::Uav)),
    Switch("--version", native::version),
];

/// In the current folder. An extension that names the stage is kept, and any other is replaced.
fn default_output(command: &Command, input: &str, _: &Options) -> String {
    if !command.names_outputs_after_inputs {
        return "a.spv".into();
    }
    let path = Path::new(input);
    let names_stage = path.extension().and_then(|it| crate::Stage::from_extension(it.to_str()?)).is_some();
    let stem = if names_stage { path.file_name() } else { path.file_stem() }.unwrap_or_default();
    format!("{}.{}", stem.display(), if command.product == Product::Assembly { "spvasm" } else { "spv" })
}

fn report(_: &Command, _: &Compilation, messages: &[Message], input: &str) -> String {
    let mut text = String::new();
    for message in messages {
        let severity = severity_word(message);
        text += &match message.location {
            Some(at) => format!("{}:{}: {severity}: {}\n", at.file, at.line, glslang::with_token(message)),
            None => format!("{input}: {severity}: {}\n", message.text),
        };
    }
    let errors = error_count(messages);
    let counts = [(messages.len() - errors, "warning"), (errors, "error")].into_iter().filter(|it| it.0 > 0);
    let counts: Vec<_> =
        counts.map(|(count, noun)| format!("{count} {noun}{}", if count > 1 { "s" } else { "" })).collect();
    format!("{text}{} generated.\n", counts.join(" and "))
}
