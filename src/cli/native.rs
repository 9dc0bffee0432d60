//! nanoshade's own command line.

use std::io::IsTerminal;

use nanoshade_ir::options::{Abi, Language, Optimization};

use super::command::{Command, Product};
use super::flags::Flag::{Switch, Value};
use super::flags::{self, Flag, set};
use super::{Personality, Result};
use crate::{Compilation, Message, Options};

pub static PERSONALITY: Personality = Personality {
    defaults: flags::nothing,
    flags: FLAGS,
    options_for,
    default_output: |command, input, _| match command.product {
        Product::Module if input != "-" => format!("{input}.spv"),
        _ => "-".into(),
    },
    report,
    complain: |fault| format!("error: {fault}\n"),
    failure_status: 1,
};

const HELP: &str = "\
Compiles GLSL and HLSL to SPIR-V.

Usage: nanoshade [OPTIONS] FILE...
       nanoshade glslang|glslc|dxc ARGS      take that tool's flags, and answer as it does

A file's name gives its language and stage: a.frag, a.comp.glsl, a.vert.hlsl. A file a.ir is a dump.

  -o, --output FILE       where the module goes; by default, the input's name and .spv
      --stage STAGE       vertex, fragment, compute, ... or a file extension such as frag
      --entry NAME        the entry point; by default, main
      --language NAME     glsl or hlsl
      --target-env NAME   vulkan1.0 (the default) to vulkan1.4, opengl, or spirv1.0 to spirv1.6
  -D NAME[=VALUE]         define a macro
  -U NAME                 undefine one
  -I FOLDER               look here for included files
  -O, -Os                 optimise for speed, or for size
  -E                      print the preprocessed source
  -S                      print SPIR-V assembly
  -w, -Werror             hide warnings, or fail on them
      --auto-bindings     give a binding to each GLSL resource that has none
      --auto-locations    give a location to each GLSL input and output that has none
      --hlsl-abi NAME     whose bindings, locations and packing HLSL gets: dxc (the default) or glslang

      --list-passes       print the passes in order
      --dump-after PASSES print the program after each of these passes, or after all
      --stop-after PASS   run no further pass
      --passes PASSES     run only these
      --verify-each       check the program, and each pass's promises, after every pass
      --run-idle-passes   run even the passes that have nothing to do
      --time-passes       print how long each pass takes
  -h, --help              print this
  -V, --version           print the version
";

static FLAGS: &[Flag] = &[
    Value("-o --output", |c, path| set(&mut c.output, path)),
    Value("--stage", flags::stage),
    Value("--entry", |c, name| set(&mut c.options.entry_point, name)),
    Value("--language", language),
    Value("--target-env", flags::target_env),
    Value("-D", |c, definition| flags::define(c, definition, "1")),
    Value("-U", flags::undefine),
    Value("-I", flags::include_folder),
    Switch("-O", |c| c.options.optimization = Optimization::Speed),
    Switch("-Os", |c| c.options.optimization = Optimization::Size),
    Switch("-E", |c| c.product = Product::Preprocessed),
    Switch("-S", |c| c.product = Product::Assembly),
    Switch("-w", |c| c.hides_warnings = true),
    Switch("-Werror", |c| c.fails_on_warnings = true),
    Switch("--auto-bindings", |c| c.options.auto_bindings = true),
    Switch("--auto-locations", |c| c.options.auto_locations = true),
    Value("--hlsl-abi", abi),
    Switch("-h --help", |c| c.answer = Some(HELP.into())),
    Switch("-V --version", version),
];

/// The aids for those who work on passes, which every personality has.
pub static DEBUGGING_FLAGS: &[Flag] = &[
    Switch("--list-passes", list_passes),
    Value("--dump-after", dump_after),
    Value("--stop-after", |c, name| {
        known_pass(c, name).and_then(|()| set(&mut c.debugging.stop_after, name))
    }),
    Value("--passes", select_passes),
    Switch("--verify-each", |c| c.debugging.verifies_each = true),
    Switch("--run-idle-passes", |c| c.debugging.runs_idle_passes = true),
    Switch("--time-passes", |c| c.debugging.times_passes = true),
];

pub fn version(command: &mut Command) {
    command.answer = Some(concat!("nanoshade ", env!("CARGO_PKG_VERSION"), "\n").into());
}

pub fn language(command: &mut Command, name: &str) -> Result {
    command.options.language = match name {
        "glsl" => Language::Glsl,
        "hlsl" => Language::Hlsl,
        _ => return Err("the language is `glsl` or `hlsl`".into()),
    };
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

fn list_passes(command: &mut Command) {
    let lines = command.pipeline.passes().iter().map(|pass| format!("{:<31} {}\n", pass.name, pass.summary));
    command.answer = Some(lines.collect());
}

fn known_pass(command: &Command, name: &str) -> Result {
    command.pipeline.position(name).map(drop).map_err(|error| format!("{error}; see --list-passes"))
}

fn dump_after(command: &mut Command, names: &str) -> Result {
    names.split(',').filter(|&name| name != "all").try_for_each(|name| known_pass(command, name))?;
    command.debugging.dump_after.extend(names.split(',').map(String::from));
    Ok(())
}

fn select_passes(command: &mut Command, names: &str) -> Result {
    command.pipeline = command.pipeline.select(names.split(',')).map_err(|error| error.to_string())?;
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

fn report(compilation: &Compilation, messages: &[Message], _: &str) -> String {
    let has_color = std::io::stderr().is_terminal() && std::env::var_os("NO_COLOR").is_none();
    messages.iter().map(|&message| compilation.render(message, has_color)).collect()
}
