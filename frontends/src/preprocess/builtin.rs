//! The predefined macros. Each is worked out when it is looked up, so none costs anything at start-up.

use nanoshade_ir::hir::Profile;
use nanoshade_ir::options::Api;
use nanoshade_ir::token::{Token, TokenKind, quote};
use nanoshade_ir::{Stage, Symbol};

use super::Preprocessor;
use crate::{Extension, sym};

const GLSL_STAGES: [(Stage, Symbol); 14] = [
    (Stage::Vertex, sym::GL_VERTEX_SHADER),
    (Stage::TessControl, sym::GL_TESSELLATION_CONTROL_SHADER),
    (Stage::TessEvaluation, sym::GL_TESSELLATION_EVALUATION_SHADER),
    (Stage::Geometry, sym::GL_GEOMETRY_SHADER),
    (Stage::Fragment, sym::GL_FRAGMENT_SHADER),
    (Stage::Compute, sym::GL_COMPUTE_SHADER),
    (Stage::Task, sym::GL_TASK_SHADER_EXT),
    (Stage::Mesh, sym::GL_MESH_SHADER_EXT),
    (Stage::RayGeneration, sym::GL_RAY_GENERATION_SHADER_EXT),
    (Stage::Intersection, sym::GL_INTERSECTION_SHADER_EXT),
    (Stage::AnyHit, sym::GL_ANY_HIT_SHADER_EXT),
    (Stage::ClosestHit, sym::GL_CLOSEST_HIT_SHADER_EXT),
    (Stage::Miss, sym::GL_MISS_SHADER_EXT),
    (Stage::Callable, sym::GL_CALLABLE_SHADER_EXT),
];

const HLSL_LIBRARY: u32 = 6;
const HLSL_STAGES: [(Stage, Symbol, u32); 8] = [
    (Stage::Fragment, sym::__SHADER_STAGE_PIXEL, 0),
    (Stage::Vertex, sym::__SHADER_STAGE_VERTEX, 1),
    (Stage::Geometry, sym::__SHADER_STAGE_GEOMETRY, 2),
    (Stage::TessControl, sym::__SHADER_STAGE_HULL, 3),
    (Stage::TessEvaluation, sym::__SHADER_STAGE_DOMAIN, 4),
    (Stage::Compute, sym::__SHADER_STAGE_COMPUTE, 5),
    (Stage::Mesh, sym::__SHADER_STAGE_MESH, 13),
    (Stage::Task, sym::__SHADER_STAGE_AMPLIFICATION, 14),
];

impl Preprocessor<'_> {
    pub(super) fn is_builtin(&self, name: Symbol) -> bool {
        match name {
            sym::__LINE__ | sym::__FILE__ => true,
            sym::__COUNTER__ | sym::__has_include | sym::__has_feature => self.cx.options.follows_dxc(),
            _ => self.builtin_constant(name).is_some(),
        }
    }

    /// What `token` expands to, if it names a predefined macro.
    pub(super) fn expand_builtin(&mut self, token: Token) -> Option<Token> {
        let location = || self.cx.sources.locate(token.span);
        let text = match token.text {
            sym::__LINE__ => (location()?.line as i32).to_string(),
            sym::__FILE__ => match self.file.string_number {
                None if self.allows_named_lines => quote(location()?.file),
                number => number.unwrap_or(0).to_string(),
            },
            sym::__COUNTER__ if self.cx.options.follows_dxc() => {
                self.expander.counter += 1;
                (self.expander.counter - 1).to_string()
            }
            name => self.builtin_constant(name)?.to_string(),
        };
        let kind = if text.starts_with('"') { TokenKind::Quoted } else { TokenKind::Number };
        Some(Token { kind, text: self.cx.symbols.intern(&text), ..token })
    }

    fn builtin_constant(&self, name: Symbol) -> Option<u32> {
        match self.cx.options.follows_dxc() {
            _ if !sym::may_be_builtin_macro(name) => None,
            true => self.dxc_constant(name),
            false => self.glslang_constant(name),
        }
    }

    /// glslang defines these for HLSL too.
    fn glslang_constant(&self, name: Symbol) -> Option<u32> {
        let (options, version) = (&self.cx.options, self.output.version);
        let number = if options.is_hlsl() { 500 } else { version.number };
        let is_es = version.profile == Profile::Es;
        let is_defined = match name {
            sym::__VERSION__ => return Some(number),
            sym::VULKAN => return (options.targets_spirv && options.api == Api::Vulkan).then_some(100),
            sym::GL_SPIRV => return (options.targets_spirv && options.api == Api::Opengl).then_some(100),
            sym::GL_ES => is_es,
            sym::GL_FRAGMENT_PRECISION_HIGH => is_es || number >= 130,
            sym::GL_core_profile => !is_es && number >= 150,
            sym::GL_compatibility_profile => version.profile == Profile::Compatibility,
            _ => match Extension::named(name) {
                Some(extension) => extension.is_in(version.profile),
                None => {
                    (options.is_hlsl() || !is_es)
                        && options.stage.is_some_and(|it| GLSL_STAGES.contains(&(it, name)))
                }
            },
        };
        is_defined.then_some(1)
    }

    fn dxc_constant(&self, name: Symbol) -> Option<u32> {
        let options = &self.cx.options;
        Some(match name {
            sym::__hlsl_dx_compiler | sym::__spirv__ | sym::__DXC_VERSION_MAJOR => 1,
            sym::__DXC_VERSION_MINOR => 9,
            sym::__DXC_VERSION_RELEASE | sym::__DXC_VERSION_COMMITS => 0,
            sym::__HLSL_VERSION => options.hlsl.version,
            sym::__HLSL_ENABLE_16_BIT if options.hlsl.native_16bit_types => 1,
            sym::__SPIRV_MAJOR_VERSION__ => options.spirv.major.into(),
            sym::__SPIRV_MINOR_VERSION__ => options.spirv.minor.into(),
            sym::__SHADER_TARGET_MAJOR => options.hlsl.shader_model.major.into(),
            sym::__SHADER_TARGET_MINOR => options.hlsl.shader_model.minor.into(),
            sym::__SHADER_STAGE_LIBRARY => HLSL_LIBRARY,
            sym::__SHADER_TARGET_STAGE => {
                HLSL_STAGES.iter().find(|row| Some(row.0) == options.stage).map_or(HLSL_LIBRARY, |row| row.2)
            }
            _ => HLSL_STAGES.iter().find(|row| row.1 == name)?.2,
        })
    }
}
