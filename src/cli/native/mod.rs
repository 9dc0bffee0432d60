//! nanoshade's own command line.

mod completions;
mod disassemble;
mod folders;
mod links;
pub mod run;

use std::num::NonZero;

use nanoshade_ir::options::{Abi, DebugInfo, Optimization};

use super::command::{Command, Product};
use super::flags::Flag::{Switch, Value};
use super::flags::{self, Flag, set};
use super::{Personality, Result, messages};
use crate::{Options, Style, conventions};

pub static PERSONALITY: Personality = Personality {
    defaults: |command| command.shows_progress = true,
    flags: FLAGS,
    respell: |_| None,
    prepare,
    options_for: |command, input| {
        let mut options = command.options_by_name(input);
        conventions::follow_nanoshade(&mut options, input).map(|()| options)
    },
    default_output,
    report: messages::report,
    complain: |fault| format!("error: {fault}\n"),
    run: Command::run,
    failure_status: 1,
};

/// `nanoshade check`.
pub static CHECK: Personality = Personality {
    defaults: |command| {
        (command.product, command.options.targets_spirv, command.shows_progress) =
            (Product::Nothing, false, true)
    },
    ..PERSONALITY
};

/// `nanoshade run`.
pub static RUN: Personality =
    Personality { defaults: |command| command.product = Product::Buffers, ..PERSONALITY };

/// `nanoshade disassemble`.
pub static DISASSEMBLE: Personality = Personality {
    flags: &[
        Switch("-H", |c| c.listing = Some(Style::Readable)),
        Value("-o --output", |c, path| set(&mut c.output, path)),
        Switch("-h --help", help),
    ],
    run: disassemble::run,
    ..LINKS
};

/// `nanoshade links`.
pub static LINKS: Personality =
    Personality { flags: &[Switch("-h --help", help)], prepare: |_| Ok(()), run: links::run, ..PERSONALITY };

/// `nanoshade completions`.
pub static COMPLETIONS: Personality = Personality { run: completions::run, ..LINKS };

const HELP: &str = include_str!("help.txt");

static FLAGS: &[Flag] = &[
    Value("-o --output", |c, path| set(&mut c.output, path)),
    Value("--out-dir", |c, folder| set(&mut c.out_dir, folder)),
    Value("-j --jobs", |c, count| {
        set(
            &mut c.jobs,
            count.parse::<NonZero<usize>>().map_err(|_| format!("`{count}` is not a number above 0"))?,
        )
    }),
    Value("--depfile", flags::depfile),
    Value("--stage", flags::stage),
    Value("--entry", |c, name| set(&mut c.options.entry_point, name)),
    Value("--language", flags::language),
    Value("--target-env", |c, name| {
        c.options.targets_spirv = true;
        flags::target_env(c, name)
    }),
    Value("-D", |c, definition| flags::define(c, definition, "1")),
    Value("-U", flags::undefine),
    Value("-I", flags::include_folder),
    Switch("-O", |c| c.options.optimization = Optimization::Speed),
    Switch("-Os", |c| c.options.optimization = Optimization::Size),
    Switch("--keep-bindings", |c| c.options.keeps_unused_bindings = true),
    Switch("-g", |c| flags::debug_info(c, DebugInfo::Lines, true)),
    Switch("-gV", |c| flags::debug_info(c, DebugInfo::Full, false)),
    Switch("-gVS", |c| flags::debug_info(c, DebugInfo::Full, true)),
    Switch("-g0", flags::strip),
    Switch("--link", |c| (c.links_inputs, c.linking.goals.matches_numbers) = (true, true)),
    Switch("-E", |c| c.product = Product::Preprocessed),
    Switch("-S", |c| c.product = Product::Assembly),
    Switch("-w", |c| c.messages.warnings.are_hidden = true),
    Value("-W", messages::warning),
    Value("--message-format", messages::format),
    Switch("--relaxed", flags::relax),
    Switch("--nan-clamp", |c| c.options.nan_clamp = true),
    Switch("--auto-bindings", |c| c.options.auto_bindings = true),
    Switch("--auto-locations", |c| c.options.auto_locations = true),
    Value("--hlsl-abi", abi),
    Switch("--hlsl-16bit-types", |c| c.options.hlsl.native_16bit_types = true),
    Value("--shift", shift),
    Value("--buffers", |c, path| set(&mut running(c)?.dispatch.buffers, path)),
    Value("--workgroups", |c, counts| run::workgroups(running(c)?, counts)),
    Value("--steps", |c, count| set(&mut running(c)?.dispatch.steps, flags::number(count)?)),
    Switch("-h --help", help),
    Switch("-V --version", flags::version),
];

fn running(command: &mut Command) -> Result<&mut Command> {
    if command.product == Product::Buffers {
        Ok(command)
    } else {
        Err("only `nanoshade run` has this option".into())
    }
}

fn help(command: &mut Command) {
    command.answer = Some(HELP.into());
}

fn prepare(command: &mut Command) -> Result {
    let is_written = command.output.is_some() || command.out_dir.is_some() || command.depfile.is_wanted;
    if command.product == Product::Nothing && is_written {
        Err("`nanoshade check` writes nothing; drop -o, --out-dir and --depfile".into())
    } else if command.output.is_some() && command.out_dir.is_some() {
        Err("give -o or --out-dir, and not both".into())
    } else if command.out_dir.is_some() && command.inputs.iter().any(|input| input == "-") {
        Err("--out-dir: stdin has no name; give -o".into())
    } else {
        folders::expand(command)
    }
}

fn default_output(command: &Command, input: &str, _: &Options) -> String {
    let extension = match command.product {
        Product::Assembly => "spvasm",
        Product::Preprocessed => "i",
        Product::Buffers => "json",
        _ => "spv",
    };
    match &command.out_dir {
        Some(out_dir) => format!("{}.{extension}", folders::place(command, input, out_dir)),
        None if command.product == Product::Module && input != "-" => format!("{input}.{extension}"),
        None => "-".into(),
    }
}

/// Such as `t=16`.
fn shift(command: &mut Command, text: &str) -> Result {
    use nanoshade_ir::options::{ResourceKind, Shift};
    let (kind, amount) = match text.split_once('=') {
        Some(("b", amount)) => (ResourceKind::UniformBuffer, amount),
        Some(("s", amount)) => (ResourceKind::Sampler, amount),
        Some(("t", amount)) => (ResourceKind::Texture, amount),
        Some(("u", amount)) => (ResourceKind::Uav, amount),
        _ => return Err("a shift is `b`, `s`, `t` or `u`, then `=` and a number".into()),
    };
    command.options.hlsl.shifts_by_register_class = true;
    command.options.shifts.push(Shift { kind, set: None, amount: flags::number(amount)? });
    Ok(())
}

fn abi(command: &mut Command, name: &str) -> Result {
    command.options.hlsl.abi = match name {
        "dxc" => Abi::Dxc,
        "glslang" => Abi::Glslang,
        _ => return Err("the ABI is `dxc` or `glslang`".into()),
    };
    Ok(())
}
