//! C and C++ programs on the installed library. `NANOSHADE_PEERS` is a prefix where shaderc itself is installed.
#![cfg(target_os = "linux")]

use std::collections::BTreeSet;
use std::path::Path;
use std::process::Command;
use std::{env, fs};

use tempfile::TempDir;

const VALGRIND: &str = r#"valgrind -q --error-exitcode=1 --num-callers=100 --suppressions="$HERE/tests/valgrind.supp" \
    --leak-check=full --show-leak-kinds=all --errors-for-leak-kinds=all"#;

/// Builds the libraries as this test was built, and installs them in a new prefix.
fn install() -> TempDir {
    let test = env::current_exe().unwrap();
    let built = test.ancestors().nth(2).unwrap();
    let profile = built.file_name().unwrap().to_str().unwrap().replace("debug", "dev");
    let prefix = tempfile::tempdir().unwrap();
    let build = format!("cd \"$HERE\" && \"$CARGO\" build -q -p nanoshade-shaderc --profile {profile}");
    shell(prefix.path(), &format!("({build}) && \"$HERE/install\" . '{}'", built.display()));
    prefix
}

/// Runs a script that must succeed, and returns what it prints.
fn shell(prefix: &Path, script: &str) -> String {
    let mut command = Command::new("sh");
    command.args(["-ec", script]).current_dir(prefix).env("HERE", env!("CARGO_MANIFEST_DIR"));
    command.env("LD_LIBRARY_PATH", prefix.join("lib")).env("PKG_CONFIG_PATH", prefix.join("lib/pkgconfig"));
    let output = command.env("CARGO", env!("CARGO")).output().unwrap();
    assert!(output.status.success(), "{script}\n{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

#[test]
#[ignore = "needs a C compiler, valgrind and shaderc"]
fn a_program_built_for_shaderc_runs_clean_on_this_library() {
    let script = format!(
        r#"cc -g -pthread "$HERE/tests/client.c" -I"$NANOSHADE_PEERS/include" -L"$NANOSHADE_PEERS/lib" -lshaderc \
               -Wl,--allow-shlib-undefined
           LD_LIBRARY_PATH="$NANOSHADE_PEERS/lib" ./a.out
           ldd a.out | grep -F "$PWD/lib/libshaderc"
           {VALGRIND} ./a.out"#
    );
    shell(install().path(), &script);
}

#[test]
#[ignore = "needs C and C++ compilers, pkg-config and shaderc's headers"]
fn programs_build_with_pkg_config_and_with_the_static_library() {
    let script = r#"strict="-Wall -Wextra -Werror -pthread"
        cc $strict "$HERE/tests/client.c" $(pkg-config --cflags --libs shaderc); ./a.out
        cc $strict "$HERE/tests/client.c" -Iinclude -Llib -lshaderc_combined -lm -ldl; LD_LIBRARY_PATH= ./a.out
        c++ -std=c++11 -pedantic $strict "$HERE/tests/client.cpp" $(pkg-config --cflags --libs shaderc); ./a.out
        c++ "$HERE/tests/client.cpp" -I"$NANOSHADE_PEERS/include" $(pkg-config --libs shaderc); ./a.out"#;
    shell(install().path(), script);
}

#[test]
#[ignore = "needs a C compiler and shaderc's headers"]
fn the_header_and_the_library_have_all_that_shaderc_declares() {
    let prefix = install();
    let theirs = shell(
        prefix.path(),
        r#"cc -E -P -I"$NANOSHADE_PEERS/include" -include shaderc/shaderc.h -xc /dev/null"#,
    );
    let names = |text: &str| -> BTreeSet<String> {
        let words = text.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
        words.filter(|word| word.starts_with("shaderc_")).map(String::from).collect()
    };
    let bodies = theirs.split("enum ").skip(1).filter_map(|rest| rest.split_once('{')?.1.split('}').next());
    let prints: String =
        bodies.flat_map(names).map(|name| format!("printf(\"{name} %d\\n\", {name});\n")).collect();
    let functions = names(&theirs).into_iter().filter(|name| theirs.contains(&format!("{name}(")));
    let functions: Vec<_> = functions.collect();
    assert!(prints.lines().count() > 150 && functions.len() > 40);

    let program = format!("void *functions[] = {{ {} }};\nint main() {{ {prints} }}", functions.join(", "));
    fs::write(prefix.path().join("a.c"), program).unwrap();
    let values = |folder| {
        let flags = "-include stdio.h -include shaderc/shaderc.h -Llib -lshaderc_shared";
        shell(prefix.path(), &format!("cc a.c -I\"{folder}\" {flags}; ./a.out"))
    };
    assert_eq!(values("include"), values("$NANOSHADE_PEERS/include"));
}
