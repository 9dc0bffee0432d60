//! nanoshade among other programs: build systems, Cargo, shells and spirv-cross.
#![cfg(target_os = "linux")]

mod support;

use std::fs;
use std::path::Path;
use std::process::Command;

use support::{files, folder_of, nanoshade, text};
use tempfile::TempDir;

/// A folder outside the checkout, with spaces in the path of its `bin`, where the links are.
fn sandbox() -> TempDir {
    let folder = tempfile::Builder::new().prefix("a b ").tempdir().unwrap();
    assert!(nanoshade(folder.path(), "links bin").status.success());
    std::os::unix::fs::symlink(support::PROGRAM, folder.path().join("bin/nanoshade")).unwrap();
    folder
}

/// Runs a script that must succeed, with the folder's `bin` first on `PATH`, and returns what it prints.
fn shell(folder: &Path, script: &str) -> String {
    let mut command = Command::new("bash");
    command.args(["-ec", &format!("exec 2>&1; PATH=\"$PWD/bin:$PATH\"\n{script}")]).current_dir(folder);
    let output = command.env("HERE", env!("CARGO_MANIFEST_DIR")).output().unwrap();
    assert!(output.status.success(), "{script}\n{}", text(&output.stdout));
    text(&output.stdout)
}

fn rebuilds_just_what_a_header_reaches(configure: &str) {
    let folder = sandbox();
    let (folder, build) = (folder.path(), folder.path().join("my build"));
    shell(
        folder,
        &format!(r#"cp -r "$HERE/examples/project" "my source"; {configure}; ninja -C "my build""#),
    );
    assert_eq!(fs::read(build.join("sky.frag.spv")).unwrap()[8..12], [0; 4], "the generator is nanoshade");

    let is_output = |name: &String| !name.contains('/') && (name.ends_with(".spv") || name.ends_with(".h"));
    let outputs: Vec<_> = files(&build).into_iter().filter(is_output).collect();
    let time = |name: &String| fs::metadata(build.join(name)).unwrap().modified().unwrap();
    for (header, expected) in [
        ("unused.h", &[][..]),
        ("water.h", &["wet ground.frag.h", "wet ground.frag.spv"]),
        ("sun light.h", &["sky.frag.h", "sky.frag.spv", "wet ground.frag.h", "wet ground.frag.spv"]),
    ] {
        let before: Vec<_> = outputs.iter().map(time).collect();
        shell(folder, &format!(r#"sleep 0.1; echo >> "my source/shaders/{header}"; ninja -C "my build""#));
        let rebuilt = outputs.iter().zip(before).filter(|(name, before)| time(name) != *before);
        assert_eq!(
            (outputs.len(), rebuilt.map(|it| it.0.as_str()).collect()),
            (6, expected.to_vec()),
            "{header}"
        );
    }
}

#[test]
#[ignore = "needs CMake, Ninja and Vulkan's headers"]
fn cmake_finds_the_links_and_follows_includes() {
    rebuilds_just_what_a_header_reaches(r#"cmake -G Ninja -S "my source" -B "my build""#);
}

#[test]
#[ignore = "needs Meson and Ninja"]
fn meson_finds_the_links_and_follows_includes() {
    rebuilds_just_what_a_header_reaches(r#"meson setup "my build" "my source""#);
}

#[test]
#[ignore = "needs zsh and fish"]
fn shells_complete_flags_and_their_values() {
    let script = r#"eval "$(nanoshade completions bash)"
        for line in "--out-d nanoshade" "fr --stage" "mem2 --dump-after" "lin nanoshade"; do
            COMP_CWORD=1; [[ $line == *nanoshade ]] || COMP_CWORD=2
            _nanoshade nanoshade $line || true; echo "${COMPREPLY[0]}"
        done
        fish -c 'nanoshade completions fish | source; complete -C "nanoshade --target-env open"' | cut -f1
        nanoshade completions zsh > _nanoshade
        zsh -c '_arguments() { print -l $@ }; source _nanoshade' | grep -o 'value:(glsl hlsl)'"#;
    assert_eq!(
        shell(sandbox().path(), script),
        "--out-dir\nfrag\nmem2reg\nlinks\nopengl\nvalue:(glsl hlsl)\n"
    );
}

#[test]
#[ignore = "needs util-linux's script"]
fn only_a_terminal_gets_a_progress_bar() {
    let folder =
        folder_of(&[("a.vert", "#version 450\nvoid main() {}"), ("b.vert", "#version 450\nvoid main() {}")]);
    let shown =
        shell(folder.path(), &format!("TERM=xterm script -qec \"'{}' .\" /dev/null", support::PROGRAM));
    assert!(shown.contains("] 1/2") && shown.ends_with("\r\x1b[K"), "{shown:?}");
    assert_eq!(nanoshade(folder.path(), ".").stderr, b"");
}

#[test]
#[ignore = "needs glslang and spirv-cross"]
fn spirv_cross_translates_what_it_can_of_glslangs_modules() {
    let script = r#"both=0
        while IFS= read -r shader; do
            for flag in -Od -O; do
                flags=(-V --quiet --target-env vulkan1.2 $flag "$shader")
                PATH=${PATH#*:} glslang "${flags[@]}" -o theirs >/dev/null 2>&1 || continue
                nanoshade glslang -w "${flags[@]}" -o ours
                for language in --vulkan-semantics "--msl --msl-version 30000"; do
                    spirv-cross theirs $language >/dev/null 2>&1 || continue
                    spirv-cross ours $language >/dev/null && ((++both)) || { echo "$shader $flag $language"; missed=1; }
                done
            done
        done < <(find "${SHADERS:-$HERE/examples}" -regextype egrep -regex '.*\.(vert|tes[ce]|geom|frag|comp|task|mesh|r[a-z]{3,4})')
        echo "$both translations"; ((both > 0 && !missed))"#;
    print!("{}", shell(sandbox().path(), script));
}

/// Builds with no optimisation and in one folder, so that the compiler is built as few times as can be.
const CARGO: &str = r#"export CARGO_TARGET_DIR=$PWD/target CARGO_PROFILE_DEV_DEBUG=0
    compiles() { "$1/bin/nanoshade" "$HERE/examples/shaders/lighting.frag" -o "$1/a.spv" && test -s "$1/a.spv"; }
"#;

#[test]
#[ignore = "needs git and a registry, and builds the compiler again"]
fn the_command_installs_from_git() {
    let install =
        r#"cargo install -q --debug --locked --git "file://$HERE" --root git nanoshade; compiles git"#;
    shell(sandbox().path(), &[CARGO, install].concat());
}

#[test]
#[ignore = "needs a registry and Vulkan, and builds the compiler again"]
fn the_packages_give_a_command_a_macro_and_a_build_helper() {
    let folder = sandbox();
    let run = |script: &str| shell(folder.path(), &[CARGO, script].concat());
    run(r#"cargo package -q --manifest-path "$HERE/Cargo.toml" --workspace --no-verify --allow-dirty
        mkdir .cargo; echo '[patch.crates-io]' > .cargo/config.toml
        for package in target/package/*.crate; do
            tar xf "$package"; name=$(basename "$package" .crate)
            test -s "$name/LICENSE-MIT" -a -s "$name/LICENSE-APACHE" -a -s "$name/README.md"
            grep -q '^rust-version' "$name/Cargo.toml"
            echo "${name%-*}.path = '$name'" >> .cargo/config.toml
        done
        cargo install -q --debug --path nanoshade-[0-9]* --root packaged; compiles packaged
        mkdir app; cp -r "$HERE"/examples/dispatch/{build.rs,shaders,src} app
        sed 's/, path = "[^"]*"//' "$HERE/examples/dispatch/Cargo.toml" > app/Cargo.toml"#);
    assert_eq!(run("cd app; cargo run -q").lines().last().unwrap(), "[1, 4, 7, 10, 13, 16, 19, 22]");

    // The macro and the build script each see that the header has changed.
    let halved = run("cd app; sed -i s/8/4/ shaders/group.h; cargo run -q");
    assert!(halved.ends_with("[1, 4, 7, 10, 4, 5, 6, 7]\n"), "{halved}");
    let warned = run("cd app; sed -i 's/^void/[odd] void/' shaders/scale.hlsl; cargo build");
    assert!(warned.contains("`odd` is not a known attribute"), "{warned}");
    let failed = run("cd app; sed -i s/FACTOR/factor/ shaders/scale.hlsl; ! cargo build");
    assert!(failed.contains("shaders/scale.hlsl:7:23") && failed.contains("--> src/main.rs:6"), "{failed}");
    let failed = run("cd app; sed -i s/OFFSET/offset/ shaders/offset.comp; ! cargo build");
    assert!(failed.contains("shaders/offset.comp:8:41"), "{failed}");
}
