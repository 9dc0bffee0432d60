//! A library with shaderc's C API, loaded at run time.

use std::ffi::{CStr, CString, OsStr, c_char, c_int, c_void};

use libloading::Library;
use nanoshade::{Includes, SourceFile, Stage};

use crate::Result;
use crate::includes::Remembered;
use crate::shaders::Shader;
use crate::task::Task;

type Handle = *mut c_void;
type Setter = unsafe extern "C" fn(Handle, c_int);
type Action = unsafe extern "C" fn(Handle);
type Compile =
    unsafe extern "C" fn(Handle, *const u8, usize, c_int, *const c_char, *const c_char, Handle) -> Handle;
type Resolver =
    unsafe extern "C" fn(&Remembered, *const c_char, c_int, *const c_char, usize) -> Box<Included>;
type Releaser = extern "C" fn(&Remembered, Box<Included>);

const HLSL: c_int = 1;
const FOR_PERFORMANCE: c_int = 2;
const STANDARD_INCLUDE: c_int = 1;

pub struct Shaderc {
    compiler: Handle,
    new_options: unsafe extern "C" fn() -> Handle,
    set_language: Setter,
    set_optimization: Setter,
    set_debug_info: Action,
    set_target: unsafe extern "C" fn(Handle, c_int, u32),
    set_includes: unsafe extern "C" fn(Handle, Resolver, Releaser, &Remembered),
    add_macro: unsafe extern "C" fn(Handle, *const u8, usize, *const u8, usize),
    compile: Compile,
    preprocess: Compile,
    status: unsafe extern "C" fn(Handle) -> c_int,
    release_result: Action,
    release_options: Action,
    _library: Library,
}

/// A `shaderc_include_result`, whose user data keeps its text alive.
#[repr(C)]
struct Included {
    name: *const u8,
    name_length: usize,
    text: *const u8,
    text_length: usize,
    file: Box<SourceFile>,
}

impl Shaderc {
    pub fn load(path: &OsStr) -> Result<Shaderc> {
        // SAFETY: the user vouches that this is libshaderc, whose header gives these functions these types.
        unsafe {
            let library = Library::new(path)?;
            Ok(Shaderc {
                compiler: library.get::<unsafe extern "C" fn() -> Handle>(b"shaderc_compiler_initialize")?(),
                new_options: *library.get(b"shaderc_compile_options_initialize")?,
                set_language: *library.get(b"shaderc_compile_options_set_source_language")?,
                set_optimization: *library.get(b"shaderc_compile_options_set_optimization_level")?,
                set_debug_info: *library.get(b"shaderc_compile_options_set_generate_debug_info")?,
                set_target: *library.get(b"shaderc_compile_options_set_target_env")?,
                set_includes: *library.get(b"shaderc_compile_options_set_include_callbacks")?,
                add_macro: *library.get(b"shaderc_compile_options_add_macro_definition")?,
                compile: *library.get(b"shaderc_compile_into_spv")?,
                preprocess: *library.get(b"shaderc_compile_into_preprocessed_text")?,
                status: *library.get(b"shaderc_result_get_compilation_status")?,
                release_result: *library.get(b"shaderc_result_release")?,
                release_options: *library.get(b"shaderc_compile_options_release")?,
                _library: library,
            })
        }
    }

    /// Returns whether it got what it asked for.
    pub fn run(&self, task: Task, shader: &Shader) -> bool {
        let (SourceFile { name, text }, Some(stage)) = (&shader.file, shader.options.stage) else {
            return false;
        };
        let [name, entry] =
            [name, shader.options.entry_name()].map(|it| CString::new(it).unwrap_or_default());
        let run = if task == Task::Preprocess { self.preprocess } else { self.compile };
        // SAFETY: each handle comes from the library, and is released once, after its last use.
        unsafe {
            let options = (self.new_options)();
            (self.set_target)(options, 0, 1 << 22 | shader.vulkan_minor() << 12);
            (self.set_includes)(options, resolve, release, &shader.includes);
            for (name, value) in shader.macros() {
                (self.add_macro)(options, name.as_ptr(), name.len(), value.as_ptr(), value.len());
            }
            if shader.options.is_hlsl() {
                (self.set_language)(options, HLSL);
            }
            match task {
                Task::Optimize => (self.set_optimization)(options, FOR_PERFORMANCE),
                Task::Debug => (self.set_debug_info)(options),
                _ => {}
            }
            let result = run(
                self.compiler,
                text.as_ptr(),
                text.len(),
                kind(stage),
                name.as_ptr(),
                entry.as_ptr(),
                options,
            );
            let succeeded = (self.status)(result) == 0;
            (self.release_result)(result);
            (self.release_options)(options);
            succeeded != (task == Task::Fail)
        }
    }
}

/// # Safety
/// `path` and `includer` must be C strings.
unsafe extern "C" fn resolve(
    includes: &Remembered,
    path: *const c_char,
    kind: c_int,
    includer: *const c_char,
    _depth: usize,
) -> Box<Included> {
    let [path, includer] = [path, includer].map(|text| unsafe { CStr::from_ptr(text) }.to_string_lossy());
    let file = includes.resolve(&path, &includer, kind == STANDARD_INCLUDE);
    let file = Box::new(file.unwrap_or_else(|error| SourceFile { name: "".into(), text: error.into() }));
    let (name, text) = (&file.name, &file.text);
    Box::new(Included {
        name: name.as_ptr(),
        name_length: name.len(),
        text: text.as_ptr(),
        text_length: text.len(),
        file,
    })
}

extern "C" fn release(_: &Remembered, _: Box<Included>) {}

/// The stage's `shaderc_shader_kind`.
fn kind(stage: Stage) -> c_int {
    match stage {
        Stage::Vertex => 0,
        Stage::Fragment => 1,
        Stage::Compute => 2,
        Stage::Geometry => 3,
        Stage::TessControl => 4,
        Stage::TessEvaluation => 5,
        Stage::RayGeneration => 14,
        Stage::AnyHit => 15,
        Stage::ClosestHit => 16,
        Stage::Miss => 17,
        Stage::Intersection => 18,
        Stage::Callable => 19,
        Stage::Task => 26,
        Stage::Mesh => 27,
    }
}
