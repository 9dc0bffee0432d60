//! What the command does to files. Its messages are tested in `text/cli`.

mod support;

use std::fs;
use std::path::Path;
use std::process::Command;

use support::{files, folder_of, nanoshade, text};

const EMPTY: &str = "#version 450\nvoid main() {}";

#[test]
fn a_failure_leaves_the_output_as_it_was() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    fs::write(folder.join("a.comp"), "#version 450\nvoid main() {").unwrap();
    fs::write(folder.join("out"), "earlier").unwrap();
    for (args, status) in [("a.comp -o out", 1), ("glslang -V a.comp -o out", 2), ("glslc a.comp -o out", 1)]
    {
        assert_eq!(nanoshade(folder, args).status.code(), Some(status), "{args}");
        assert_eq!(fs::read_to_string(folder.join("out")).unwrap(), "earlier");
        assert_eq!(files(folder), ["a.comp", "out"]);
    }
}

#[test]
fn the_passes_are_listed_name_first() {
    let listing = String::from_utf8(nanoshade(Path::new("."), "--list-passes").stdout).unwrap();
    let names: Vec<_> = listing.lines().filter_map(|line| line.split(' ').next()).collect();
    assert_eq!((&names[..2], names.last()), (&["preprocess", "parse"][..], Some(&"emit")));
}

#[test]
fn each_tool_names_its_output_in_its_own_way() {
    let runs = [
        ("a.comp", "a.comp.spv"),
        ("glslang -V a.comp", "comp.spv"),
        ("glslc -c a.comp", "a.comp.spv"),
        ("glslc a.comp", "a.spv"),
        ("glslc -o b a.comp", "b"),
    ];
    for (args, output) in runs {
        let folder = tempfile::tempdir().unwrap();
        let folder = folder.path();
        fs::write(folder.join("a.comp"), "#version 450\nvoid main() {}").unwrap();
        assert_eq!(nanoshade(folder, args).stderr, b"", "{args}");
        assert_eq!(files(folder), ["a.comp", output], "{args}");
        assert!(fs::read(folder.join(output)).unwrap().starts_with(&0x0723_0203u32.to_le_bytes()));
    }
}

#[test]
fn a_dump_goes_on_to_the_same_module() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    let source =
        "#version 450\nlayout(binding = 0) buffer B { uint n; };\nvoid main() { if (n > 1) n *= 2; }";
    fs::write(folder.join("a.comp"), source).unwrap();
    for pass in ["parse", "check", "lower"] {
        let dump = nanoshade(folder, &format!("a.comp --target-env vulkan1.2 --dump-after {pass}")).stdout;
        fs::write(folder.join("b.ir"), dump).unwrap();
        let module = fs::read(folder.join("a.comp.spv")).unwrap();
        assert_eq!(nanoshade(folder, "b.ir -o -").stdout, module, "{pass}");
    }
}

#[test]
fn a_folder_is_mirrored_and_every_input_is_in_the_depfile() {
    let including =
        "#version 450\n#include \"../common.glsl\"\n#if __has_include(\"flag.h\")\n#endif\nvoid main() {}";
    let folder = folder_of(&[
        ("in/a.vert", EMPTY),
        ("in/common.glsl", ""),
        ("in/deep/b.frag.glsl", including),
        ("in/deep/flag.h", ""),
        ("in/.hidden/c.vert", "wrong"),
        ("other/d.comp.hlsl", "[numthreads(1, 1, 1)] void main() {}"),
    ]);
    let folder = folder.path();
    assert_eq!(text(&nanoshade(folder, "in other/d.comp.hlsl --out-dir out --depfile all.d").stderr), "");
    assert_eq!(files(&folder.join("out")), ["a.vert.spv", "d.comp.hlsl.spv", "deep/b.frag.glsl.spv"]);
    let rules = [
        "out/a.vert.spv: in/a.vert\n",
        "out/deep/b.frag.glsl.spv: in/deep/b.frag.glsl in/deep/../common.glsl in/deep/flag.h\n",
        "out/d.comp.hlsl.spv: other/d.comp.hlsl\n",
    ];
    assert_eq!(fs::read_to_string(folder.join("all.d")).unwrap().replace('\\', "/"), rules.concat());
}

/// Shaders of very different sizes, so that they finish out of order.
fn many_shaders(statement: &str) -> tempfile::TempDir {
    let shader = |index: usize| {
        let body = "x += x * 2.0;".repeat(if index.is_multiple_of(8) { 500 } else { 1 });
        let source =
            format!("#version 450\nlayout(location = 0) out float x;\nvoid main() {{ {body} {statement} }}");
        (format!("in/{index:02}.frag"), source)
    };
    folder_of(&(0..40).map(shader).collect::<Vec<_>>())
}

#[test]
fn messages_come_in_the_order_of_the_inputs() {
    let folder = many_shaders("y;");
    let output = nanoshade(folder.path(), "in -j 8 --message-format short");
    let names: Vec<_> = text(&output.stderr).lines().map(|line| line[3..10].to_owned()).collect();
    assert_eq!(output.status.code(), Some(1));
    assert_eq!(names, files(&folder.path().join("in")));
}

#[test]
fn modules_depend_on_neither_the_threads_nor_the_place() {
    let (first, second) = (many_shaders(""), many_shaders(""));
    nanoshade(first.path(), "in -g -O -j 1");
    nanoshade(second.path(), "in -g -O -j 8");
    assert_eq!(files(first.path()).len(), 80);
    for name in files(first.path()) {
        assert_eq!(fs::read(first.path().join(&name)).unwrap(), fs::read(second.path().join(&name)).unwrap());
    }
}

#[test]
fn a_batch_that_cannot_be_whole_writes_nothing() {
    let inputs = [("a/x.vert", EMPTY), ("b/x.vert", EMPTY), ("c/y.vert", "wrong"), ("d/notes.txt", "")];
    let folder = folder_of(&inputs);
    for (args, complaint) in [
        ("a b --out-dir out", "would both be written"),
        ("a c --out-dir out", "y.vert"),
        ("a d --out-dir out", "no file under d"),
        ("a --out-dir out -o x", "not both"),
        ("a -j 0", "above 0"),
    ] {
        let output = nanoshade(folder.path(), args);
        assert!(!output.status.success() && text(&output.stderr).contains(complaint), "{args}: {output:?}");
        assert_eq!(files(folder.path()), inputs.map(|(name, _)| name));
    }
}

#[test]
fn response_files_nest_but_not_for_ever() {
    let outer = "\u{feff}@inner\r\n'a b.vert'\r\n";
    let folder =
        folder_of(&[("a b.vert", EMPTY), ("outer", outer), ("inner", "-o \"c d\""), ("loop", "@loop")]);
    for tool in ["", "glslc ", "glslang -V "] {
        assert!(nanoshade(folder.path(), &format!("{tool}@outer")).status.success());
        fs::remove_file(folder.path().join("c d")).unwrap();
    }
    assert!(text(&nanoshade(folder.path(), "@loop").stderr).contains("nest deeper"));
}

#[test]
fn links_answer_the_probes_of_a_build() {
    let folder = folder_of(&[("taken/glslc", "another"), ("taken/glslc.exe", "another")]);
    assert!(nanoshade(folder.path(), "links bin").status.success());
    for (tool, flag, status, start) in [
        ("glslang", "--version", 0, "Glslang Version: 11:16.6.0\nThis is nanoshade"),
        ("glslangValidator", "--help", 1, "Usage: glslang"),
        ("glslc", "--version", 0, "shaderc v"),
        ("glslc", "--help", 0, "Usage: glslc"),
        ("dxc", "/?", 0, "USAGE: dxc"),
    ] {
        let output = Command::new(folder.path().join("bin").join(tool)).arg(flag).output().unwrap();
        assert!(
            output.status.code() == Some(status) && text(&output.stdout).starts_with(start),
            "{output:?}"
        );
    }
    assert_eq!(nanoshade(folder.path(), "links bin").status.success(), cfg!(unix));
    assert!(text(&nanoshade(folder.path(), "links taken").stderr).contains("already there"));
    assert_eq!(files(&folder.path().join("taken")), ["glslc", "glslc.exe"]);
}

#[test]
fn dxc_writes_all_its_outputs_and_takes_a_shift_for_each_space() {
    let source = "RWBuffer<uint> b : register(u1, space7); [numthreads(1, 1, 1)] void fill() { b[0] = 1; }";
    let folder = folder_of(&[("a.hlsl", source)]);
    let shifts = (0..8)
        .flat_map(|space| ["s", "t", "b", "u"].map(|class| format!("-fvk-{class}-shift {space}00 {space}")));
    let shifts = shifts.collect::<Vec<_>>().join(" ");
    let args = format!("dxc -spirv /T cs_6_0 /Efill a.hlsl -Fh a.h -Fo a.spv -Fc a.txt -MD {shifts}");
    assert_eq!(text(&nanoshade(folder.path(), &args).stderr), "");
    let read = |name| fs::read(folder.path().join(name)).unwrap();
    assert!(read("a.spv").starts_with(&[3, 2, 0x23, 7]));
    assert!(text(&read("a.h")).starts_with("const unsigned char g_fill[] = {\n0x03,0x02,0x23,0x07,"));
    assert!(text(&read("a.txt")).contains("OpDecorate %b Binding 701"));
    assert_eq!(text(&read("a.spv.d")), "a.spv: a.hlsl\n");
}

#[test]
fn glslc_gives_each_input_the_stage_that_comes_before_it() {
    let with_pragma =
        "#version 450\n#pragma shader_stage(compute)\nbuffer B { int n; };\nvoid main() { n++; }";
    let folder = folder_of(&[("a.vert", with_pragma), ("b.glsl", EMPTY), ("c.glsl", with_pragma)]);
    let flags = "-S -o - -fauto-bind-uniforms -fssbo-binding-base compute 7";
    let args = format!("glslc {flags} a.vert -fshader-stage=vert b.glsl -fshader-stage=frag c.glsl");
    let listing = text(&nanoshade(folder.path(), &args).stdout);
    let after = |word| {
        listing.split(word).skip(1).flat_map(|rest| rest.split_whitespace().next()).collect::<Vec<_>>()
    };
    assert_eq!(after("OpEntryPoint"), ["GLCompute", "Vertex", "Fragment"]);
    assert_eq!(after("Binding"), ["7", "0"]);
}

#[test]
fn a_module_on_stdout_is_nothing_but_the_module() {
    let folder = folder_of(&[("a.vert", EMPTY)]);
    let module = nanoshade(folder.path(), "a.vert -o -").stdout;
    assert!(module.starts_with(&[3, 2, 0x23, 7]));
    for tool in ["glslc -fshader-stage=vert -", "glslang -V --stdin -S vert", "--stage vert -"] {
        let mut command = Command::new(support::PROGRAM);
        command
            .args(tool.split(' '))
            .args(["-o", "-"])
            .stdin(fs::File::open(folder.path().join("a.vert")).unwrap());
        assert_eq!(command.output().unwrap().stdout, module, "{tool}");
    }
}

#[test]
fn the_listed_limits_are_the_ones_in_force() {
    for (list, compile) in [("glslang -c", "glslang -V a.vert"), ("glslc --show-limits", "glslc a.vert")] {
        let mut source = "#version 450\nvoid main() {\n".to_owned();
        for (name, value) in
            text(&nanoshade(Path::new("."), list).stdout).lines().flat_map(|it| it.split_once(' '))
        {
            let is_of_desktop = !["NV", "EXT", "putVectors"].iter().any(|end| name.ends_with(end));
            let is_constant = name.starts_with('M') && is_of_desktop;
            let name = match name.split_at(name.len() - 1) {
                (vector, axis @ ("X" | "Y" | "Z")) => format!("{vector}.{}", axis.to_lowercase()),
                _ => name.to_owned(),
            };
            if is_constant {
                source += &format!("{{ int holds[int(gl_{name} == {value})]; }}\n");
            }
        }
        assert!(source.lines().count() > 80);
        assert_eq!(text(&nanoshade(folder_of(&[("a.vert", source + "}")]).path(), compile).stderr), "");
    }
}

#[test]
fn an_output_is_always_new_to_the_build() {
    let folder = folder_of(&[("a.vert", EMPTY)]);
    let (path, module) = (folder.path().join("a.vert.spv"), nanoshade(folder.path(), "a.vert -o -").stdout);
    for old in [module.clone(), vec![0; module.len()], Vec::new()] {
        fs::write(&path, old).unwrap();
        fs::File::options().write(true).open(&path).unwrap().set_modified(std::time::UNIX_EPOCH).unwrap();
        nanoshade(folder.path(), "a.vert");
        assert_eq!(fs::read(&path).unwrap(), module);
        assert_ne!(path.metadata().unwrap().modified().unwrap(), std::time::UNIX_EPOCH);
    }
}
