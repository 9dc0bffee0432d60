//! nanoshade's own command line.

use nanoshade_ir::options::{Abi, DebugInfo, Language, Optimization};

use super::command::{Command, Product};
use super::flags::Flag::{Switch, Value};
use super::flags::{self, Flag, set};
use super::{Personality, Result, messages};
use crate::{Options, Style};

pub static PERSONALITY: Personality = Personality {
    defaults: flags::nothing,
    flags: FLAGS,
    options_for,
    default_output: |command, input, _| match command.product {
        Product::Module if input != "-" => format!("{input}.spv"),
        _ => "-".into(),
    },
    report: messages::report,
    complain: |fault| format!("error: {fault}\n"),
    run: Command::run,
    failure_status: 1,
};

/// `nanoshade check`.
pub static CHECK: Personality = Personality {
    defaults: |command| (command.product, command.options.targets_spirv) = (Product::Nothing, false),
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
        Switch("-h --help", |c| c.answer = Some(HELP.into())),
    ],
    run: super::disassemble::run,
    ..PERSONALITY
};

pub const VERSION: &str = concat!("nanoshade ", env!("CARGO_PKG_VERSION"), "\n");

const HELP: &str = "\
Compiles GLSL and HLSL to SPIR-V.

Usage: nanoshade [OPTIONS] FILE...
       nanoshade check [OPTIONS] FILE...     only say whether it is legal: for OpenGL, or for a --target-env
       nanoshade run [OPTIONS] FILE          run a compute shader on the CPU, and print its buffers
       nanoshade disassemble [-H] FILE       print any SPIR-V module as assembly, or as glslang lists it
       nanoshade glslang|glslc|dxc ARGS      take that tool's flags, and answer as it does

A file's name gives its language and stage: a.frag, a.comp.glsl, a.vert.hlsl. A file a.ir is a dump.

  -o, --output FILE       where the module goes; by default, the input's name and .spv
      --depfile FILE      also write the files that it was made from, for Make or Ninja
      --stage STAGE       vertex, fragment, compute, ... or a file extension such as frag
      --entry NAME        the entry point; by default, main
      --language NAME     glsl or hlsl
      --target-env NAME   vulkan1.0 (the default) to vulkan1.4, opengl, or spirv1.0 to spirv1.6
  -D NAME[=VALUE]         define a macro
  -U NAME                 undefine one
  -I FOLDER               look here for included files
  -O, -Os                 optimise for speed, or for size
  --keep-bindings         keep the resources that no code uses
  -g, -g0                 add lines and source text, or strip even the names
  -gV, -gVS               add all that a debugger needs, without or with the source text
  -E                      print the preprocessed source
  -S                      print SPIR-V assembly
  -w, -Werror             hide warnings, or fail on them
  -Wno-NAME               hide the warning that has this name in brackets
      --message-format F  human (the default), short or json
      --link              make one module of the GLSL files of each stage, and check across the stages
      --relaxed           take OpenGL's loose uniforms, atomic counters and gl_VertexID for Vulkan
      --nan-clamp         make min, max and clamp give the operand that is not NaN
      --auto-bindings     give a binding to each GLSL resource that has none
      --auto-locations    give a location to each GLSL input and output that has none
      --hlsl-abi NAME     whose bindings, locations and packing HLSL gets: dxc (the default) or glslang
      --shift CLASS=N     add N to the bindings of HLSL's b, s, t or u registers

To run a shader:
      --buffers FILE      what the buffers hold, as a JSON object by name or by SET.BINDING; by default, zeros
      --workgroups X,Y,Z  how many to run; by default, one
      --steps N           give up after this many instructions; by default, a billion

To work on passes, under any tool's flags:
      --list-passes       print the passes in order
      --dump-before NAMES print the program before each of these passes, or before all
      --dump-after NAMES  likewise after them; a dump can be edited, and given as an input
      --dump-changed      print a diff for each pass that changes the program
      --dump-cfg          print the control flow of the last SSA, in Graphviz's DOT
      --explore FILE      write a web page of the program after each pass
      --stop-after NAME   run no further pass, and write the dump to the output, if one is given
      --skip NAMES        leave these passes out
      --passes NAMES      run only these
      --verify-each       check the program, and each pass's promises, after every pass
      --check-each        also interpret it, and name the first pass that changes what it computes
      --run-idle-passes   run even the passes that have nothing to do
      --time-passes       print how long each pass takes

  -h, --help              print this
  -V, --version           print the version
";

static FLAGS: &[Flag] = &[
    Value("-o --output", |c, path| set(&mut c.output, path)),
    Value("--depfile", flags::depfile),
    Value("--stage", flags::stage),
    Value("--entry", |c, name| set(&mut c.options.entry_point, name)),
    Value("--language", language),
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
    Switch("--link", |c| c.links_inputs = true),
    Switch("-E", |c| c.product = Product::Preprocessed),
    Switch("-S", |c| c.product = Product::Assembly),
    Switch("-w", |c| c.messages.hides_warnings = true),
    Value("-W", messages::warning),
    Value("--message-format", messages::format),
    Switch("--relaxed", flags::relax),
    Switch("--nan-clamp", |c| c.options.nan_clamp = true),
    Switch("--auto-bindings", |c| c.options.auto_bindings = true),
    Switch("--auto-locations", |c| c.options.auto_locations = true),
    Value("--hlsl-abi", abi),
    Value("--shift", shift),
    Value("--buffers", |c, path| set(&mut running(c)?.dispatch.buffers, path)),
    Value("--workgroups", |c, counts| super::run::workgroups(running(c)?, counts)),
    Value("--steps", |c, count| set(&mut running(c)?.dispatch.steps, flags::number(count)?)),
    Switch("-h --help", |c| c.answer = Some(HELP.into())),
    Switch("-V --version", version),
];

fn running(command: &mut Command) -> Result<&mut Command> {
    if command.product == Product::Buffers {
        Ok(command)
    } else {
        Err("only `nanoshade run` has this option".into())
    }
}

pub fn version(command: &mut Command) {
    command.answer = Some(VERSION.into());
}

pub fn language(command: &mut Command, name: &str) -> Result {
    command.options.language = match name {
        "glsl" => Language::Glsl,
        "hlsl" => Language::Hlsl,
        _ => return Err("the language is `glsl` or `hlsl`".into()),
    };
    Ok(())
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

/// The flags' options, with the language and the stage that the input's name implies.
pub fn options_by_name(command: &Command, input: &str) -> Options {
    let mut options = command.options.clone();
    options.stage = options.stage.or_else(|| flags::stage_of_file(input));
    if input.ends_with(".hlsl") {
        options.language = Language::Hlsl;
    }
    options
}

fn options_for(command: &Command, input: &str) -> Result<Options> {
    let mut options = options_by_name(command, input);
    options.targets_spirv |= options.is_hlsl();
    if options.is_hlsl() {
        if options.stage.is_none() && options.entry_point.is_some() {
            return Err(format!(
                "the name {input} does not say which stage the entry point is; give --stage"
            ));
        }
        (options.auto_bindings, options.auto_locations) = (true, true);
    }
    Ok(options)
}
