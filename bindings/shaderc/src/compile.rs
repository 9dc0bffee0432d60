//! `shaderc_compiler_t`, and the functions that make a result.
#![allow(unsafe_code)]

use std::ffi::{c_char, c_int, c_uint};
use std::panic::{AssertUnwindSafe, catch_unwind};

use nanoshade::ir::Level;
use nanoshade::{Compilation, Compiler, Severity, SourceFile, conventions};

use crate::includer::Includer;
use crate::numbers::{self, PROFILES};
use crate::options::Settings;
use crate::result::{Outcome, Product, Status};
use crate::text;

/// Compiles share nothing, so there is nothing in it. It has a size so that each has an address of its own.
#[derive(Default)]
pub struct Handle {
    _unused: u8,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Wanted {
    Module,
    Assembly,
    Preprocessed,
}

/// The word of a module's header that is above every id.
const BOUND: usize = 3;

#[unsafe(no_mangle)]
pub extern "C" fn shaderc_compiler_initialize() -> Box<Handle> {
    Box::default()
}

#[unsafe(no_mangle)]
pub extern "C" fn shaderc_compiler_release(_: Option<Box<Handle>>) {}

macro_rules! compilers {
    ($($name:ident => $wanted:expr;)*) => {$(
        /// # Safety
        /// Each pointer is what the header says that it is.
        #[unsafe(no_mangle)]
        pub unsafe extern "C" fn $name(
            _: Option<&Handle>,
            source: *const c_char,
            length: usize,
            kind: c_int,
            name: *const c_char,
            entry_point: *const c_char,
            settings: Option<&Settings>,
        ) -> Box<Outcome> {
            guarded(settings, |settings| {
                // SAFETY: the caller's promise.
                let (text, name, entry_point) =
                    unsafe { (text::counted(source, length), text::terminated(name), text::terminated(entry_point)) };
                compile(SourceFile { name: name.into(), text }, kind, entry_point, settings, $wanted)
            })
        }
    )*};
}

compilers! {
    shaderc_compile_into_spv => Wanted::Module;
    shaderc_compile_into_spv_assembly => Wanted::Assembly;
    shaderc_compile_into_preprocessed_text => Wanted::Preprocessed;
}

/// # Safety
/// `source` is null, or points to `length` bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn shaderc_assemble_into_spv(
    _: Option<&Handle>,
    source: *const c_char,
    length: usize,
    settings: Option<&Settings>,
) -> Box<Outcome> {
    guarded(settings, |settings| {
        // SAFETY: the caller's promise.
        let source = unsafe { text::counted(source, length) };
        match nanoshade::assemble(&source, settings.spirv.unwrap_or(settings.options.spirv)) {
            Ok(words) => {
                let product = Some(Product::Words(words));
                Outcome { status: Status::Success, product, messages: vec![0], errors: 0, warnings: 0 }
            }
            Err(fault) => Outcome::failure(Status::InvalidAssembly, &format!("{fault}\n")),
        }
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn shaderc_get_spv_version(version: Option<&mut c_uint>, revision: Option<&mut c_uint>) {
    version.into_iter().for_each(|version| *version = 0x0001_0600);
    revision.into_iter().for_each(|revision| *revision = 1);
}

/// # Safety
/// `text` is null, or ends with a zero.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn shaderc_parse_version_profile(
    text: *const c_char,
    version: Option<&mut c_int>,
    profile: Option<&mut c_int>,
) -> bool {
    // SAFETY: the caller's promise.
    let text = unsafe { text::terminated(text) };
    let (number, name) = text.split_at(text.bytes().take_while(u8::is_ascii_digit).count());
    // Whether the two go together is for a compile to say.
    let known = ["", "es"].iter().find_map(|name| conventions::glsl_version(&format!("{number}{name}")).ok());
    let parsed = known.zip(PROFILES.iter().position(|&profile| profile == name));
    let (Some((known, index)), Some(version), Some(profile)) = (parsed, version, profile) else {
        return false;
    };
    (*version, *profile) = (known.number as c_int, index as c_int);
    true
}

/// Keeps a panic from crossing into C.
pub fn guarded(settings: Option<&Settings>, work: impl FnOnce(&Settings) -> Outcome) -> Box<Outcome> {
    let outcome = catch_unwind(AssertUnwindSafe(|| match settings {
        Some(Settings { fault: Some(fault), .. }) => {
            Outcome::failure(Status::ConfigurationError, &format!("error: {fault}\n"))
        }
        Some(settings) => work(settings),
        None => work(&Settings::default()),
    }));
    Box::new(
        outcome.unwrap_or_else(|_| Outcome::failure(Status::InternalError, "internal error in nanoshade\n")),
    )
}

fn compile(
    file: SourceFile,
    kind: c_int,
    entry_point: String,
    settings: &Settings,
    wanted: Wanted,
) -> Outcome {
    let name = file.name.clone();
    let failure = |status, fault: &str| Outcome::failure(status, &format!("{name}: error: {fault}\n"));
    let mut options = settings.options.clone();
    options.spirv = settings.spirv.unwrap_or(options.spirv);
    options.entry_point = Some(entry_point).filter(|name| !name.is_empty());
    if let Ok((stage, is_forced)) = numbers::stage(kind) {
        (options.stage, options.is_stage_forced) = (Some(stage), is_forced);
    }
    conventions::settle_for_glslc(&mut options);

    let includer = Includer::new(settings.callbacks);
    let mut compiler = Compiler { includes: &includer, ..Compiler::default() };
    if wanted == Wanted::Preprocessed {
        compiler.pipeline = compiler.pipeline.up_to(Level::Tokens);
    } else if !options.is_stage_forced {
        options.stage = compiler.stage_of(&file, &options);
        if options.stage.is_none() {
            return failure(
                Status::InvalidStage,
                "the stage is not known; give a kind, or `#pragma shader_stage`",
            );
        }
    }
    let stage = options.stage;
    settings.bindings.add_to(&mut options, stage);
    let compilation = compiler.compile(file, options);
    match compilation.words().map(|words| words[BOUND]).filter(|&bound| bound > settings.max_id_bound) {
        Some(bound) => {
            failure(Status::CompilationError, &format!("the id bound, {bound}, is above the one set"))
        }
        None => outcome(&compilation, &name, settings, wanted),
    }
}

fn outcome(compilation: &Compilation, name: &str, settings: &Settings, wanted: Wanted) -> Outcome {
    let messages = settings.warnings.shown(compilation);
    let errors = messages.iter().filter(|message| message.severity == Severity::Error).count();
    let product = (errors == 0).then(|| match compilation.words() {
        Some(words) if wanted == Wanted::Module => Product::Words(words.into()),
        _ => Product::Text(text::for_c(&compilation.text())),
    });
    let status = match product {
        Some(_) => Status::Success,
        None if messages.iter().any(|it| it.text.starts_with("internal error")) => Status::InternalError,
        None => Status::CompilationError,
    };
    let lines: String = messages.iter().map(|message| message.as_glslc(name)).collect();
    Outcome { status, product, messages: text::for_c(&lines), errors, warnings: messages.len() - errors }
}
