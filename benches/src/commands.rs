//! The two commands, each started afresh for every shader.

use std::ffi::OsStr;
use std::process::{Command, Stdio};

use crate::Result;
use crate::shaders::Shader;
use crate::task::Task;

struct Usage {
    milliseconds: f64,
    mebibytes: f64,
}

pub fn compare(nanoshade: &OsStr, glslang: &OsStr, task: Task, shaders: &[Shader]) -> Result {
    let output = std::env::temp_dir().join(format!("nanoshade-bench-{}.spv", std::process::id()));
    let flag = match task {
        Task::Compile => None,
        Task::Optimize => Some("-Os"),
        Task::Debug => Some("-gVS"),
        Task::Preprocess | Task::Fail => {
            return Err("commands are compared on tasks that give a module".into());
        }
    };
    let run = |mut command: Command, shader: &Shader| {
        command.args(["-V", &shader.file.name]).args(flag).arg("-o").arg(&output);
        command.args(shader.options.stage.iter().flat_map(|stage| ["-S", stage.extension()]));
        command.args(
            shader.options.is_hlsl().then(|| ["-D", "-e", shader.options.entry_name()]).iter().flatten(),
        );
        command.args(shader.macros().map(|(name, value)| format!("-D{name}={value}")));
        command.args(["--target-env", &format!("vulkan1.{}", shader.vulkan_minor())]);
        // `cargo run` adds folders to this, which the loader would search at each start.
        measure(command.env_remove("LD_LIBRARY_PATH"))
    };
    // As in a build, one compiler does all the shaders, and the other does not empty its caches in between.
    let build = |program: &OsStr, subcommand: Option<&str>| {
        let of_shader = |shader| {
            let mut command = Command::new(program);
            command.args(subcommand);
            run(command, shader)
        };
        shaders.iter().map(of_shader).collect::<Result<Vec<_>>>()
    };
    let (ours, theirs) = (build(nanoshade, Some("glslang"))?, build(glslang, None)?);
    let rows: Vec<_> = ours.into_iter().zip(theirs).filter_map(|(ours, theirs)| ours.zip(theirs)).collect();
    _ = std::fs::remove_file(output);

    let mean = |value: fn(&(Usage, Usage)) -> f64| rows.iter().map(value).sum::<f64>() / rows.len() as f64;
    let (ours, theirs) = (mean(|row| row.0.milliseconds), mean(|row| row.1.milliseconds));
    println!(
        "glslang, {} shaders: {theirs:.2} ms of CPU against {ours:.2} ms, {:.1} times",
        rows.len(),
        theirs / ours
    );
    println!(
        "peak memory: {:.1} MiB against {:.1} MiB",
        mean(|row| row.1.mebibytes),
        mean(|row| row.0.mebibytes)
    );
    Ok(())
}

/// What a command uses, if it succeeds.
fn measure(command: &mut Command) -> Result<Option<Usage>> {
    let child = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
    let mut status = 0;
    // SAFETY: `rusage` is plain numbers, and both pointers are to live locals.
    let (waited, usage) = unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        (libc::wait4(child.id() as libc::pid_t, &mut status, 0, &mut usage), usage)
    };
    if waited < 0 {
        return Err(std::io::Error::last_os_error().into());
    }
    let milliseconds = |time: libc::timeval| time.tv_sec as f64 * 1e3 + time.tv_usec as f64 / 1e3;
    let units_per_mebibyte = if cfg!(target_os = "macos") { 1024.0 * 1024.0 } else { 1024.0 };
    Ok((status == 0).then(|| Usage {
        milliseconds: milliseconds(usage.ru_utime) + milliseconds(usage.ru_stime),
        mebibytes: usage.ru_maxrss as f64 / units_per_mebibyte,
    }))
}
