//! Compiles GLSL and HLSL to SPIR-V from a build script.
//!
//! ```no_run
//! use nanoshade_build::{Error, Shader, Stage};
//!
//! fn main() -> Result<(), Error> {
//!     for radius in [1, 3] {
//!         let shader = Shader::new("shaders/blur.hlsl").stage(Stage::Compute).define("RADIUS", radius);
//!         shader.build(&format!("blur{radius}"))?;
//!     }
//!     Ok(())
//! }
//! ```
//!
//! The crate then has `const BLUR: &[u32] = include!(concat!(env!("OUT_DIR"), "/blur3.rs"));`.

use std::path::{Path, PathBuf};
use std::{env, fmt, fs};

use nanoshade::options::{Macro, Optimization, Version};
use nanoshade::{Compiler, FileIncludes, SourceFile, conventions};
pub use nanoshade::{Options, Stage, options};

/// A file, and how to compile it. The defaults are those of the `nanoshade` command.
#[derive(Clone, Debug)]
pub struct Shader {
    path: PathBuf,
    /// Where to look for included files, after the folders of the files that include them.
    pub include_folders: Vec<PathBuf>,
    /// All else, of which the methods set what is most often wanted.
    pub options: Options,
}

/// A shader that compiled.
#[derive(Clone, Debug)]
pub struct Compiled {
    /// The module.
    pub words: Vec<u32>,
    /// The shader, and each file that it includes.
    pub files: Vec<PathBuf>,
    /// Each with the source lines that it is about.
    pub warnings: Vec<String>,
}

/// Why there is no module. It prints as the compiler's messages, even when `main` returns it.
#[derive(Clone, PartialEq, Eq)]
pub struct Error {
    /// Each with the source lines that it is about.
    pub messages: Vec<String>,
}

impl Shader {
    /// The shader in this file. A name such as `a.frag` or `a.comp.hlsl` gives its stage and language.
    pub fn new(path: impl Into<PathBuf>) -> Shader {
        let (path, mut options) = (path.into(), Options::default());
        options.stage = conventions::stage_of_file(&path.to_string_lossy());
        options.language = conventions::language_of_file(&path.to_string_lossy()).unwrap_or(options.language);
        Shader { path, include_folders: Vec::new(), options }
    }

    /// Sets the stage.
    pub fn stage(mut self, stage: Stage) -> Shader {
        (self.options.stage, self.options.is_stage_forced) = (Some(stage), true);
        self
    }

    /// Names the entry point, which is otherwise `main`.
    pub fn entry(mut self, name: &str) -> Shader {
        self.options.entry_point = Some(name.into());
        self
    }

    /// Defines a macro.
    pub fn define(mut self, name: &str, value: impl ToString) -> Shader {
        self.options.macros.push(Macro::Define { name: name.into(), value: value.to_string() });
        self
    }

    /// Adds a folder to look in for included files.
    pub fn include(mut self, folder: impl Into<PathBuf>) -> Shader {
        self.include_folders.push(folder.into());
        self
    }

    /// Sets the version of SPIR-V, which is otherwise 1.0. Vulkan 1.1 takes 1.3, 1.2 takes 1.5, and 1.3 takes 1.6.
    pub fn spirv(mut self, major: u8, minor: u8) -> Shader {
        self.options.spirv = Version::new(major, minor);
        self
    }

    /// Optimises for speed.
    pub fn optimize(mut self) -> Shader {
        self.options.optimization = Optimization::Speed;
        self
    }

    /// Compiles it, and writes and prints nothing.
    pub fn compile(&self) -> Result<Compiled, Error> {
        let name = self.path.to_string_lossy();
        let bytes = fs::read(&self.path).map_err(|error| format!("cannot read {name}: {error}"))?;
        let mut options = self.options.clone();
        conventions::target(&format!("spirv{}", options.spirv))?;
        conventions::follow_nanoshade(&mut options, &name)?;
        let includes = FileIncludes::new(self.include_folders.clone()).beside_all_includers();
        let file = SourceFile { name: name.into(), text: nanoshade::decode(&bytes) };
        let compilation = Compiler { includes: &includes, ..Compiler::default() }.compile(file, options);

        let messages = compilation.messages().map(|message| compilation.render(message, false)).collect();
        let Some(words) = compilation.words() else { return Err(Error { messages }) };
        let included = includes.files_read().into_iter().map(|name| PathBuf::from(&*name));
        let files = std::iter::once(self.path.clone()).chain(included).collect();
        Ok(Compiled { words: words.into(), files, warnings: messages })
    }

    /// Compiles it into `OUT_DIR`: as the module `{name}.spv`, and as `{name}.rs`, an expression of type `&[u32]`.
    /// Cargo is told to show the warnings, and to build again when a file changes. Returns the module's path.
    pub fn build(&self, name: &str) -> Result<PathBuf, Error> {
        let out_dir =
            env::var_os("OUT_DIR").ok_or_else(|| "only a build script has an OUT_DIR".to_owned())?;
        let Compiled { words, files, warnings } = self.compile()?;
        files.iter().for_each(|file| println!("cargo::rerun-if-changed={}", file.display()));
        warnings.concat().lines().for_each(|line| println!("cargo::warning={line}"));

        let write = |extension: &str, bytes: Vec<u8>| {
            let path = Path::new(&out_dir).join(format!("{name}.{extension}"));
            let written = fs::create_dir_all(path.with_file_name("")).and_then(|()| fs::write(&path, bytes));
            written.map_err(|error| format!("cannot write {}: {error}", path.display())).map(|()| path)
        };
        write("rs", format!("{{ const WORDS: &[u32] = &{words:?}; WORDS }}\n").into())?;
        Ok(write("spv", words.iter().flat_map(|word| word.to_le_bytes()).collect())?)
    }
}

impl From<String> for Error {
    fn from(fault: String) -> Error {
        Error { messages: vec![format!("error: {fault}\n")] }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.messages.concat())
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "a shader did not compile\n{self}")
    }
}

impl std::error::Error for Error {}

#[test]
fn a_compile_lists_its_files_or_says_what_is_wrong() {
    let folder = tempfile::tempdir().unwrap();
    let (main, header) = (folder.path().join("a.hlsl"), folder.path().join("size.h"));
    fs::write(&main, "#include <size.h>\n[numthreads(SIZE, 1, 1)] [odd] void fill() {}").unwrap();
    fs::write(&header, "#define SIZE (2 * HALF)").unwrap();
    let shader = Shader::new(&main).stage(Stage::Compute).entry("fill").include(folder.path()).spirv(1, 3);

    assert!(shader.compile().unwrap_err().to_string().contains("HALF"));
    let Compiled { words, files, warnings } = shader.define("HALF", 21).compile().unwrap();
    assert_eq!((words[1], files, warnings.len()), (0x10300, vec![main, header], 1));
    assert!(nanoshade::disassemble(&words, nanoshade::Style::Assembly).unwrap().contains("LocalSize 42 1 1"));
}
