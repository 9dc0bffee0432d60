//! [`include_spirv!`], which compiles GLSL and HLSL to SPIR-V as a crate builds.

use std::path::{Path, PathBuf};

use nanoshade::conventions;
use nanoshade::options::{DebugInfo, Optimization};
use nanoshade_build::{Compiled, Shader};
use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::parse::{ParseStream, Parser};
use syn::{Ident, LitStr, Token};

/// The module of a shader file, as a constant `&'static [u32]`.
///
/// ```ignore
/// const LIGHTING: &[u32] = include_spirv!("shaders/lighting.frag");
/// const BLUR: &[u32] = include_spirv!("shaders/blur.hlsl", stage = "compute", define = "RADIUS=3");
/// ```
///
/// Paths start at the folder of the crate's `Cargo.toml`. The crate builds again when the shader or a file that it
/// includes changes, and the shader's errors and warnings are the crate's.
///
/// | Key | Value |
/// |---|---|
/// | `stage` | `vertex`, `fragment`, `compute` and so on, or a file extension; by default, from the file's name |
/// | `language` | `glsl` or `hlsl`; by default, from the file's name |
/// | `entry` | the entry point; by default, `main` |
/// | `define` | `NAME` or `NAME=VALUE`, as often as you like |
/// | `include` | a folder of included files, likewise |
/// | `target_env` | `vulkan1.0` (the default) to `vulkan1.4`, `opengl`, or `spirv1.0` to `spirv1.6` |
/// | `optimize` | `speed` or `size` |
/// | `debug` | `stripped`, `names` (the default), `lines` or `full` |
#[proc_macro]
pub fn include_spirv(input: proc_macro::TokenStream) -> proc_macro::TokenStream {
    let root = PathBuf::from(std::env::var_os("CARGO_MANIFEST_DIR").unwrap_or_default());
    expand(input.into(), &root).into()
}

fn expand(input: TokenStream, root: &Path) -> TokenStream {
    let (path, shader) = match (|input: ParseStream| parse(input, root)).parse2(input) {
        Ok(parsed) => parsed,
        Err(error) => return error.to_compile_error(),
    };
    let Compiled { words, files, warnings } = match shader.compile() {
        Ok(compiled) => compiled,
        Err(error) => {
            // rustc says `error: ` itself.
            let errors =
                error.messages.iter().filter_map(|message| message.trim_end().strip_prefix("error: "));
            return quote_spanned!(path.span()=> { #(::core::compile_error!(#errors);)* &[] });
        }
    };
    // Stable Rust lets a macro neither track a file nor warn. `include_bytes!` and `#[deprecated]` do those for it.
    let files = files.iter().map(|file| std::path::absolute(file).unwrap_or_default().display().to_string());
    let warnings = warnings.iter().map(|warning| warning.trim_end()).map(|warning| {
        quote_spanned!(path.span()=> const _: () = { #[deprecated = #warning] const SHADER: () = (); SHADER };)
    });
    quote!({
        #(const _: &[u8] = ::core::include_bytes!(#files);)*
        #(#warnings)*
        const WORDS: &[u32] = &[#(#words),*];
        WORDS
    })
}

fn parse(input: ParseStream, root: &Path) -> syn::Result<(LitStr, Shader)> {
    let path: LitStr = input.parse()?;
    let mut shader = Shader::new(root.join(path.value()));
    while !input.is_empty() {
        input.parse::<Token![,]>()?;
        if !input.is_empty() {
            let (key, _, value): (Ident, Token![=], LitStr) =
                (input.parse()?, input.parse()?, input.parse()?);
            let result = set(shader, &key.to_string(), &value.value(), root);
            shader = result.map_err(|fault| syn::Error::new(key.span(), fault))?;
        }
    }
    Ok((path, shader))
}

fn set(mut shader: Shader, key: &str, value: &str, root: &Path) -> Result<Shader, String> {
    let options = &mut shader.options;
    match (key, value) {
        ("stage", _) => return Ok(shader.stage(conventions::stage(value)?)),
        ("entry", _) => return Ok(shader.entry(value)),
        ("include", _) => return Ok(shader.include(root.join(value))),
        ("language", _) => options.language = conventions::language(value)?,
        ("define", _) => options.macros.push(conventions::definition(value, "1")),
        ("target_env", _) => {
            let (api, spirv) = conventions::target(value)?;
            (options.api, options.spirv) = (api.unwrap_or(options.api), spirv);
        }
        ("optimize", "speed") => options.optimization = Optimization::Speed,
        ("optimize", "size") => options.optimization = Optimization::Size,
        ("optimize", _) => return Err("`optimize` is `speed` or `size`".into()),
        ("debug", "stripped") => options.debug_info = DebugInfo::Stripped,
        ("debug", "names") => options.debug_info = DebugInfo::Names,
        ("debug", "lines") => (options.debug_info, options.embeds_source) = (DebugInfo::Lines, true),
        ("debug", "full") => (options.debug_info, options.embeds_source) = (DebugInfo::Full, true),
        ("debug", _) => return Err("`debug` is `stripped`, `names`, `lines` or `full`".into()),
        _ => {
            let keys = "stage, language, entry, define, include, target_env, optimize and debug";
            return Err(format!("there is no key `{key}`; there are {keys}"));
        }
    }
    Ok(shader)
}

#[test]
fn a_call_becomes_words_or_errors() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("a.glsl"), "#version 450\n#include \"b.h\"\nvoid main() { N; }")
        .unwrap();
    std::fs::write(folder.path().join("b.h"), "#extension GL_EXT_unheard_of : warn\n").unwrap();
    let words = format!("[119734787u32 , {}u32", 0x10500);
    for (input, parts) in [
        (
            quote!("a.glsl", stage = "comp", define = "N", target_env = "vulkan1.2",),
            &[&words, "b.h\")", "deprecated"][..],
        ),
        (quote!("a.glsl", stage = "comp"), &["compile_error", "a.glsl:3:15"]),
        (quote!("c.glsl"), &["compile_error", "cannot read"]),
        (quote!("a.glsl", stag = "comp"), &["compile_error", "no key `stag`"]),
    ] {
        let output = expand(input, folder.path()).to_string();
        assert!(parts.iter().all(|part| output.contains(part)), "{output}");
    }
}
