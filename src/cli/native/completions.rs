//! `nanoshade completions`. The scripts are made from `--help`, so the two cannot disagree.

use super::HELP;
use crate::Stage;
use crate::cli::{Command, Personality, Result, output};

/// One name of a flag, with what `--help` says of it.
struct Entry {
    name: &'static str,
    value: Value,
    summary: String,
}

enum Value {
    None,
    File,
    Folder,
    /// One of these words, with spaces between them. If there are none, any text.
    Words(String),
}

pub fn run(command: &Command, _: &Personality) -> Result<bool> {
    let script = match command.inputs.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["bash"] => bash,
        ["zsh"] => zsh,
        ["fish"] => fish,
        _ => return Err("give one shell: `bash`, `zsh` or `fish`".into()),
    };
    let forms = HELP.lines().filter_map(|line| line.strip_prefix("       nanoshade ")?.split(' ').next());
    let subcommands = forms.collect::<Vec<_>>().join(" ").replace('|', " ");
    output::write("-", script(&entries(command), &subcommands).as_bytes()).map(|()| true)
}

fn entries(command: &Command) -> Vec<Entry> {
    let mut entries = Vec::new();
    for line in HELP.lines().map(str::trim_start).filter(|line| line.starts_with('-')) {
        let (synopsis, summary) = line.split_once("  ").unwrap_or((line, ""));
        let (names, placeholder): (Vec<_>, Vec<_>) =
            synopsis.split(' ').partition(|word| word.starts_with('-'));
        // It goes between the quotes and brackets of three shells.
        let summary = summary.trim().replace(['\'', '[', ']', '\\'], "");
        for name in names.into_iter().map(|name| name.trim_end_matches(',').trim_end_matches("NAME")) {
            let value = placeholder.first().map_or(Value::None, |&placeholder| value(command, placeholder));
            entries.push(Entry { name, value, summary: summary.clone() });
        }
    }
    entries
}

fn value(command: &Command, placeholder: &str) -> Value {
    Value::Words(match placeholder {
        "FILE" => return Value::File,
        "FOLDER" => return Value::Folder,
        "STAGE" => Stage::all().map(Stage::extension).collect::<Vec<_>>().join(" "),
        "PASS" | "PASSES" => command.pipeline.passes().iter().map(|it| it.name).collect::<Vec<_>>().join(" "),
        "TARGET" => "vulkan1.0 vulkan1.1 vulkan1.2 vulkan1.3 vulkan1.4 opengl".into(),
        "LANGUAGE" => "glsl hlsl".into(),
        "FORMAT" => "human short json".into(),
        "ABI" => "dxc glslang".into(),
        _ => String::new(),
    })
}

fn bash(entries: &[Entry], subcommands: &str) -> String {
    let case = |Entry { name, value, .. }: &Entry| match value {
        Value::None | Value::File => String::new(),
        Value::Folder => format!("        {name}) compopt -o dirnames +o default; return ;;\n"),
        Value::Words(words) => format!("        {name}) words='{words}' ;;\n"),
    };
    let cases: String = entries.iter().map(case).collect();
    let names = entries.iter().map(|entry| entry.name).collect::<Vec<_>>().join(" ");
    format!(
        r#"_nanoshade() {{
    local words=
    case $3 in
{cases}        *) if [[ $2 == -* ]]; then words='{names}'; elif ((COMP_CWORD == 1)); then words='{subcommands}'; fi ;;
    esac
    COMPREPLY=($(compgen -W "$words" -- "$2"))
    if ((COMP_CWORD == 1 && ${{#COMPREPLY[@]}})); then
        compopt -o filenames 2>/dev/null
        while IFS= read -r words; do COMPREPLY+=("$words"); done < <(compgen -f -- "$2")
    fi
}}
complete -o default -F _nanoshade nanoshade
"#
    )
}

fn zsh(entries: &[Entry], subcommands: &str) -> String {
    let line = |Entry { name, value, summary }: &Entry| {
        let value = match value {
            Value::None => String::new(),
            Value::File => ":file:_files".into(),
            Value::Folder => ":folder:_files -/".into(),
            Value::Words(words) => format!(":value:({words})"),
        };
        format!("    '*{name}[{summary}]{value}' \\\n")
    };
    let lines: String = entries.iter().map(line).collect();
    let first = format!(r#"_alternative "commands:command:({subcommands})" files:file:_files"#);
    format!("#compdef nanoshade\n_arguments \\\n{lines}    '1:input:{{{first}}}' \\\n    '*:file:_files'\n")
}

fn fish(entries: &[Entry], subcommands: &str) -> String {
    let line = |Entry { name, value, summary }: &Entry| {
        let style = if name.starts_with("--") { "-l" } else { "-o" };
        let value = match value {
            Value::None => String::new(),
            Value::File => " -r".into(),
            Value::Folder => " -x -a '(__fish_complete_directories)'".into(),
            Value::Words(words) => format!(" -x -a '{words}'"),
        };
        format!("complete -c nanoshade {style} {}{value} -d '{summary}'\n", name.trim_start_matches('-'))
    };
    let lines: String = entries.iter().map(line).collect();
    format!("complete -c nanoshade -n __fish_use_subcommand -a '{subcommands}'\n{lines}")
}

#[test]
fn the_help_has_every_flag() {
    let entries = entries(&Command::default());
    let flags = super::PERSONALITY.flags.iter().chain(crate::cli::debugging::FLAGS);
    for name in flags.flat_map(crate::cli::flags::Flag::names).filter(|&name| name != "-W") {
        assert!(entries.iter().any(|entry| entry.name == name), "{name}");
    }
}
