//! `shaderc_compile_options_t`
#![allow(unsafe_code)]

use std::ffi::{c_char, c_int, c_void};

use nanoshade::conventions::{self, StageBindings, Warnings};
use nanoshade::options::{
    Bindable, DebugInfo, Language, Limit, Macro, Optimization, Rebinding, RelaxedRules, Shift, Version,
};
use nanoshade::{Options, Stage};

use crate::includer::{Callbacks, Release, Resolve};
use crate::numbers::{self, PROFILES, RESOURCE_KINDS, pick};
use crate::text;

#[derive(Clone)]
pub struct Settings {
    pub options: Options,
    /// A version of SPIR-V that overrides the one that the API implies.
    pub spirv: Option<Version>,
    pub bindings: StageBindings,
    pub callbacks: Callbacks,
    pub warnings: Warnings,
    pub max_id_bound: u32,
    /// The first value that made no sense. A setter cannot fail, so each compile does.
    pub fault: Option<String>,
}

impl Default for Settings {
    fn default() -> Settings {
        let mut options = Options::default();
        conventions::follow_glslc(&mut options);
        Settings {
            options,
            spirv: None,
            bindings: StageBindings::default(),
            callbacks: Callbacks::default(),
            warnings: Warnings::default(),
            max_id_bound: u32::MAX,
            fault: None,
        }
    }
}

impl Settings {
    fn shift(&mut self, stage: Option<Stage>, kind: c_int, amount: u32) -> Result<(), String> {
        let kind = pick(&RESOURCE_KINDS, kind, "shaderc_uniform_kind")?;
        self.bindings.shifts.push((stage, Shift { kind, set: None, amount }));
        Ok(())
    }

    fn bind(&mut self, stage: Option<Stage>, [name, set, binding]: [String; 3]) -> Result<(), String> {
        let number = |text: &str| text.parse().map_err(|_| format!("`{text}` is not a number"));
        let (set, binding) = (number(&set)?, number(&binding)?);
        self.bindings.places.push((stage, Rebinding { resource: Bindable::Named { name }, set, binding }));
        Ok(())
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn shaderc_compile_options_initialize() -> Box<Settings> {
    Box::default()
}

#[unsafe(no_mangle)]
pub extern "C" fn shaderc_compile_options_clone(settings: Option<&Settings>) -> Box<Settings> {
    Box::new(settings.cloned().unwrap_or_default())
}

#[unsafe(no_mangle)]
pub extern "C" fn shaderc_compile_options_release(_: Option<Box<Settings>>) {}

/// Each row is a function of the settings and some values. Its body may fail with `?`.
macro_rules! setters {
    ($($name:ident($settings:ident $(, $value:ident: $type:ty)*) => $body:expr;)*) => {$(
        /// # Safety
        /// Each pointer is what the header says that it is.
        #[unsafe(no_mangle)]
        pub unsafe extern "C" fn $name(settings: Option<&mut Settings> $(, $value: $type)*) {
            let Some(settings) = settings else { return };
            let set = |$settings: &mut Settings| -> Result<(), String> {
                $body;
                Ok(())
            };
            if let Err(fault) = set(settings) {
                settings.fault.get_or_insert(format!("{}: {fault}", stringify!($name)));
            }
        }
    )*};
}

type Text = *const c_char;

setters! {
    shaderc_compile_options_add_macro_definition(s, name: Text, name_length: usize, value: Text, length: usize) => {
        // SAFETY: the caller's promise.
        let (name, value) = unsafe { (text::counted(name, name_length), text::counted(value, length)) };
        s.options.macros.retain(|earlier| !matches!(earlier, Macro::Define { name: it, .. } if **it == *name));
        s.options.macros.push(Macro::Define { name: name.to_string(), value: value.to_string() });
    };
    shaderc_compile_options_set_source_language(s, language: c_int) =>
        s.options.language = pick(&[Language::Glsl, Language::Hlsl], language, "shaderc_source_language")?;
    shaderc_compile_options_set_generate_debug_info(s) =>
        (s.options.debug_info, s.options.embeds_source) = (DebugInfo::Lines, true);
    shaderc_compile_options_set_optimization_level(s, level: c_int) => {
        let levels = [Optimization::Default, Optimization::Size, Optimization::Speed];
        s.options.optimization = pick(&levels, level, "shaderc_optimization_level")?;
    };
    shaderc_compile_options_set_forced_version_profile(s, version: c_int, profile: c_int) => {
        let profile = pick(&PROFILES, profile, "shaderc_profile")?;
        s.options.forced_version = Some(conventions::glsl_version(&format!("{version}{profile}"))?);
    };
    shaderc_compile_options_set_include_callbacks(
        s, resolve: Option<Resolve>, release: Option<Release>, user_data: *mut c_void
    ) => s.callbacks = Callbacks { resolve, release, user_data };
    shaderc_compile_options_set_target_env(s, environment: c_int, version: u32) =>
        (s.options.api, s.options.spirv) = numbers::target(environment, version)?;
    shaderc_compile_options_set_target_spirv(s, version: u32) => s.spirv = Some(numbers::spirv(version)?);
    shaderc_compile_options_set_limit(s, limit: c_int, value: c_int) => {
        let (name, ..) = pick(conventions::LIMITS, limit, "shaderc_limit")?;
        s.options.limits.push(Limit { name: name.into(), value: value.into() });
    };

    shaderc_compile_options_set_binding_base(s, kind: c_int, base: u32) => s.shift(None, kind, base)?;
    shaderc_compile_options_set_binding_base_for_stage(s, stage: c_int, kind: c_int, base: u32) =>
        s.shift(Some(numbers::stage(stage)?.0), kind, base)?;
    // SAFETY: for these two, the caller's promise.
    shaderc_compile_options_set_hlsl_register_set_and_binding(s, register: Text, set: Text, binding: Text) =>
        s.bind(None, [register, set, binding].map(|it| unsafe { text::terminated(it) }))?;
    shaderc_compile_options_set_hlsl_register_set_and_binding_for_stage(
        s, stage: c_int, register: Text, set: Text, binding: Text
    ) => s.bind(Some(numbers::stage(stage)?.0), [register, set, binding].map(|it| unsafe { text::terminated(it) }))?;

    shaderc_compile_options_set_suppress_warnings(s) => s.warnings.are_hidden = true;
    shaderc_compile_options_set_warnings_as_errors(s) => s.warnings.are_errors = true;
    shaderc_compile_options_set_max_id_bound(s, bound: u32) => s.max_id_bound = bound;
    shaderc_compile_options_set_auto_bind_uniforms(s, on: bool) => s.options.auto_bindings = on;
    shaderc_compile_options_set_auto_map_locations(s, on: bool) => s.options.auto_locations = on;
    shaderc_compile_options_set_auto_combined_image_sampler(s, on: bool) => s.options.combines_samplers = on;
    shaderc_compile_options_set_preserve_bindings(s, on: bool) => s.options.keeps_unused_bindings = on;
    shaderc_compile_options_set_hlsl_io_mapping(s, on: bool) => s.options.hlsl.shifts_by_register_class = on;
    shaderc_compile_options_set_hlsl_offsets(s, on: bool) => s.options.hlsl_offsets = on;
    shaderc_compile_options_set_hlsl_functionality1(s, on: bool) => s.options.hlsl.reflect = on;
    shaderc_compile_options_set_hlsl_16bit_types(s, on: bool) => s.options.hlsl.native_16bit_types = on;
    shaderc_compile_options_set_vulkan_rules_relaxed(s, on: bool) => s.options.relaxed = on.then(RelaxedRules::default);
    shaderc_compile_options_set_invert_y(s, on: bool) => (s.options.inverts_y, s.options.hlsl.invert_y) = (on, on);
    shaderc_compile_options_set_nan_clamp(s, on: bool) => s.options.nan_clamp = on;
}
