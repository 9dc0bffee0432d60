//! libshaderc, loaded at run time through its C API.

use std::ffi::{OsStr, c_char, c_int, c_void};

use libloading::Library;
use nanoshade::Stage;

use crate::Result;
use crate::shaders::Shader;

type Handle = *mut c_void;
type Setter = unsafe extern "C" fn(Handle, c_int);
type Release = unsafe extern "C" fn(Handle);
type Compile =
    unsafe extern "C" fn(Handle, *const u8, usize, c_int, *const c_char, *const c_char, Handle) -> Handle;

const HLSL: c_int = 1;
const FOR_PERFORMANCE: c_int = 2;
const VULKAN_1_2: u32 = 1 << 22 | 2 << 12;

pub struct Shaderc {
    compiler: Handle,
    new_options: unsafe extern "C" fn() -> Handle,
    set_language: Setter,
    set_optimization: Setter,
    set_target: unsafe extern "C" fn(Handle, c_int, u32),
    compile: Compile,
    status: unsafe extern "C" fn(Handle) -> c_int,
    release_result: Release,
    release_options: Release,
    _library: Library,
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
                set_target: *library.get(b"shaderc_compile_options_set_target_env")?,
                compile: *library.get(b"shaderc_compile_into_spv")?,
                status: *library.get(b"shaderc_result_get_compilation_status")?,
                release_result: *library.get(b"shaderc_result_release")?,
                release_options: *library.get(b"shaderc_compile_options_release")?,
                _library: library,
            })
        }
    }

    /// Returns whether there was a module.
    pub fn compile(&self, shader: &Shader, optimizes: bool) -> bool {
        let (text, kind) = (&shader.file.text, kind(shader.stage));
        // SAFETY: each handle comes from the library, and is released once, after its last use.
        unsafe {
            let options = (self.new_options)();
            if shader.is_hlsl {
                (self.set_language)(options, HLSL);
            }
            if optimizes {
                (self.set_optimization)(options, FOR_PERFORMANCE);
            }
            if shader.needs_vulkan_1_2() {
                (self.set_target)(options, 0, VULKAN_1_2);
            }
            let (name, entry) = (c"shader".as_ptr(), c"main".as_ptr());
            let result = (self.compile)(self.compiler, text.as_ptr(), text.len(), kind, name, entry, options);
            let succeeded = (self.status)(result) == 0;
            (self.release_result)(result);
            (self.release_options)(options);
            succeeded
        }
    }
}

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
