//! GLSL's `#version` and `#extension`.

use nanoshade_ir::hir::{Behavior, Directive, GlslVersion, Profile};
use nanoshade_ir::options::Api;
use nanoshade_ir::token::{Token, TokenKind};
use nanoshade_ir::{Options, Span};

use super::Preprocessor;
use crate::{Extension, sym};

const DESKTOP_VERSIONS: [u32; 13] = [110, 120, 130, 140, 150, 330, 400, 410, 420, 430, 440, 450, 460];
const ES_VERSIONS: [u32; 4] = [100, 300, 310, 320];

/// The version that `#version number profile` names, where the profile may be empty.
pub fn glsl_version(number: &str, profile: &str) -> Result<GlslVersion, String> {
    let is_known = |number: &u32| DESKTOP_VERSIONS.contains(number) || ES_VERSIONS.contains(number);
    let number =
        number.parse().ok().filter(is_known).ok_or_else(|| format!("`{number}` is no version of GLSL"))?;
    let profile = match (profile, ES_VERSIONS.contains(&number)) {
        ("", _) if number == 100 => Profile::Es,
        ("", false) => Profile::Core,
        (_, _) if number < 150 => return Err("versions before 150 take no profile".into()),
        ("es", true) => Profile::Es,
        (_, true) => return Err(format!("version {number} needs the profile `es`")),
        ("core", _) => Profile::Core,
        ("compatibility", _) => Profile::Compatibility,
        _ => return Err(format!("the profile of version {number} is `core` or `compatibility`")),
    };
    Ok(GlslVersion { number, profile })
}

/// Why a version cannot be compiled to SPIR-V, if it cannot.
fn obstacle(version: GlslVersion, options: &Options) -> Option<&'static str> {
    match (version.profile, options.api) {
        _ if !options.targets_spirv => None,
        (Profile::Compatibility, _) => Some("SPIR-V has no compatibility profile"),
        (Profile::Es, _) if version.number < 310 => Some("SPIR-V needs `#version 310 es` or later"),
        (Profile::Core, Api::Vulkan) if version.number < 140 => Some("Vulkan needs `#version 140` or later"),
        (Profile::Core, Api::Opengl) if version.number < 330 => {
            Some("SPIR-V for OpenGL needs `#version 330` or later")
        }
        _ => None,
    }
}

impl Preprocessor<'_> {
    /// Settles the version before anything else is read, since even the predefined macros depend on it.
    pub(super) fn read_version(&mut self) {
        if self.cx.options.is_hlsl() {
            return;
        }
        let start = self.file.lexer.clone();
        let first = self.file.lexer.next(self.cx);
        let written = if first.kind == TokenKind::Hash && self.next_in_line().text == sym::version {
            Some(self.version_operands(first.span))
        } else {
            self.file.lexer = start;
            None
        };
        let options = &self.cx.options;
        let mut version = options.forced_version.or(written).unwrap_or(options.default_version);
        if let Some(obstacle) = obstacle(version, options) {
            let missing = "a shader for SPIR-V must start with its version, such as `#version 450`";
            self.error(
                first.span,
                if written.or(options.forced_version).is_some() { obstacle } else { missing },
            );
            version = GlslVersion { number: 450, profile: Profile::Core };
        }
        self.output.version = version;
        self.file.lexer.continues_comments =
            version.number >= if version.profile == Profile::Es { 300 } else { 420 };
    }

    fn version_operands(&mut self, span: Span) -> GlslVersion {
        let (number, profile) = (self.next_in_line(), self.next_in_line());
        self.finish_directive("version");
        let (number, profile) = (self.spelling(number), self.spelling(profile));
        let text = ["#version ", number, if profile.is_empty() { "" } else { " " }, profile].concat();
        let version = glsl_version(number, profile);
        // After an error, the likeliest meaning gives the fewest further errors.
        let fallback = || ["", "es"].into_iter().find_map(|profile| glsl_version(number, profile).ok());
        let version = version.map_err(|message| (message, fallback()));
        self.keep_line(text, span);
        version.unwrap_or_else(|(message, fallback)| {
            self.error(span, message);
            fallback.unwrap_or(GlslVersion { number: 450, profile: Profile::Core })
        })
    }

    pub(super) fn extension(&mut self, directive: Token) {
        let [name, colon, word] = [(); 3].map(|()| self.next_in_line());
        let behavior = match word.text {
            _ if name.kind != TokenKind::Name => return self.expected("an extension's name", name),
            _ if colon.kind != TokenKind::Colon => return self.expected("`:`", colon),
            sym::require | sym::enable => Behavior::Enable,
            sym::warn => Behavior::Warn,
            sym::disable => Behavior::Disable,
            _ => return self.expected("`require`, `enable`, `warn` or `disable`", word),
        };
        self.finish_directive("extension");
        let text = ["#extension ", self.spelling(name), " : ", self.spelling(word)].concat();
        self.keep_line(text, directive.span);

        let is_on = behavior != Behavior::Disable;
        if name.text == sym::GL_EXT_spirv_intrinsics {
            self.allows_reserved_names = is_on;
        }
        match Extension::named(name.text) {
            _ if name.text == sym::all && behavior == Behavior::Enable => {
                return self.error(word.span, "`all` takes only `warn` or `disable`");
            }
            _ if name.text == sym::all => self.allow_includes(is_on),
            Some(Extension::GOOGLE_include_directive | Extension::ARB_shading_language_include) => {
                self.allow_includes(is_on)
            }
            Some(Extension::GOOGLE_cpp_style_line_directive) => self.allows_named_lines = is_on,
            Some(Extension::ARB_shading_language_420pack) => self.file.lexer.continues_comments |= is_on,
            // As in glslang, a shader may name an extension of the other profile. It just has no macro for it.
            Some(_) => {}
            None => {
                let message = format!("extension not supported: {}", self.spelling(name));
                return match word.text {
                    sym::require => self.error(name.span, message),
                    _ => _ = self.cx.warning("unknown-extension", name.span, message),
                };
            }
        }
        self.pass_on(Directive::Extension { name: name.text, behavior }, name.span);
    }

    fn allow_includes(&mut self, is_on: bool) {
        self.allows_include = is_on || self.cx.options.implicit_includes;
        self.allows_named_lines = self.allows_include;
    }
}
