//! Gates: in which versions, stages and targets, and with which extensions, a row of a table exists.

use std::ops::Range;

use nanoshade_ir::hir::Profile;
use nanoshade_ir::{Context, Stage};

use crate::Extension;
use crate::table::include_table;

/// A [`Condition`] that some heading states.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Gate(pub u16);

static CONDITIONS: &[Condition] = &include_table!("gates");

/// When something exists: in one of the stages and targets, and in one of the versions or with an extension.
pub struct Condition {
    pub desktop: Range<u16>,
    pub es: Range<u16>,
    /// One bit for each [`Stage`].
    pub stages: u16,
    /// Any target will do if this is empty.
    pub targets: Targets,
    pub extensions: Extensions,
}

impl Condition {
    /// From these versions on, or with one of these extensions. A version of 0 means never.
    pub const fn since(desktop: u16, es: u16, extensions: &[Extension]) -> Condition {
        const fn from(version: u16) -> Range<u16> {
            version..if version == 0 { 0 } else { u16::MAX }
        }
        let extensions = Extensions::of(extensions);
        Condition {
            desktop: from(desktop),
            es: from(es),
            stages: u16::MAX,
            targets: Targets::empty(),
            extensions,
        }
    }
}

impl std::ops::Deref for Gate {
    type Target = Condition;

    #[inline]
    fn deref(&self) -> &'static Condition {
        &CONDITIONS[usize::from(self.0)]
    }
}

bitflags::bitflags! {
    /// The APIs of GLSL, and the dialects of HLSL.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Targets: u8 {
        const VULKAN = 1 << 0;
        const OPENGL = 1 << 1;
        const DXC = 1 << 2;
        const GLSLANG = 1 << 3;
        /// GLSL that becomes SPIR-V, for either API.
        const SPIRV = 1 << 4;
        /// GLSL that is only checked, as OpenGL would take its text.
        const TEXT = 1 << 5;
        /// Vulkan under `GL_EXT_vulkan_glsl_relaxed`.
        const RELAXED = 1 << 6;
    }
}

/// A set of extensions.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Extensions([u64; Extension::COUNT.div_ceil(64)]);

impl Extensions {
    pub const fn of(mut extensions: &[Extension]) -> Extensions {
        let mut set = Extensions([0; _]);
        while let [first, rest @ ..] = extensions {
            set.set(*first, true);
            extensions = rest;
        }
        set
    }

    pub const fn set(&mut self, extension: Extension, is_member: bool) {
        let (word, bit) = (&mut self.0[extension.index() / 64], extension.index() % 64);
        *word = *word & !(1 << bit) | (is_member as u64) << bit;
    }

    pub fn contains(&self, extension: Extension) -> bool {
        self.0[extension.index() / 64] >> (extension.index() % 64) & 1 != 0
    }

    #[inline]
    pub fn intersects(&self, other: &Extensions) -> bool {
        self.0.iter().zip(other.0).any(|(a, b)| a & b != 0)
    }

    pub fn iter(self) -> impl Iterator<Item = Extension> {
        Extension::all().filter(move |&extension| self.contains(extension))
    }
}

/// The language as it stands at some point of the source.
pub struct Dialect {
    /// The GLSL version, or ten times the shader model.
    pub version: u16,
    pub profile: Profile,
    /// A library has none, and may use what any stage has.
    pub stage: Option<Stage>,
    pub target: Targets,
    pub enabled: Extensions,
}

impl Dialect {
    pub fn is_vulkan(&self) -> bool {
        self.target.contains(Targets::VULKAN)
    }

    pub fn is_es(&self) -> bool {
        self.profile == Profile::Es
    }

    #[inline]
    pub fn allows(&self, condition: &Condition) -> bool {
        (self.has_version(condition) || self.enabled.intersects(&condition.extensions))
            && self.is_concerned(condition)
    }

    /// Whether the version alone suffices.
    #[inline]
    pub fn has_version(&self, Condition { desktop, es, .. }: &Condition) -> bool {
        match self.profile {
            Profile::Es => es.contains(&self.version),
            Profile::Core => desktop.contains(&self.version),
            Profile::Compatibility => !desktop.is_empty() && desktop.start <= self.version,
        }
    }

    /// Whether the stage and the target are right, so that a directive could supply the rest.
    #[inline]
    pub fn is_concerned(&self, condition: &Condition) -> bool {
        self.stage.is_none_or(|stage| condition.stages >> stage as u16 & 1 != 0)
            && (condition.targets.is_empty() || condition.targets.intersects(self.target))
    }

    /// Why a condition does not hold, as the end of a sentence whose subject is the thing that has it.
    pub fn explain(&self, cx: &Context, condition: &Condition) -> String {
        if !condition.targets.is_empty() && !condition.targets.intersects(self.target) {
            let target = match self.target {
                _ if condition.targets == Targets::TEXT => "SPIR-V",
                target if target.contains(Targets::VULKAN) => "Vulkan",
                _ => "this target",
            };
            return format!("is not available for {target}");
        } else if !self.is_concerned(condition) {
            let stages = Stage::all().filter(|&stage| condition.stages >> stage as u16 & 1 != 0);
            return format!(
                "is available only in {} shaders",
                join_or(stages.map(|stage| stage.description().into()))
            );
        }
        let versions = if self.is_es() { &condition.es } else { &condition.desktop };
        let version = match versions.start {
            first if cx.options.is_hlsl() => format!("Shader Model {}.{}", first / 10, first % 10),
            first => format!("`#version {first}{}`", if self.is_es() { " es" } else { "" }),
        };
        let extensions = condition.extensions.iter().filter(|extension| extension.is_in(self.profile));
        let directives =
            extensions.map(|extension| format!("`#extension {} : require`", &cx.symbols[extension.name()]));
        match join_or((self.version < versions.start).then_some(version).into_iter().chain(directives)) {
            ways if !ways.is_empty() => format!("needs {ways}"),
            _ if !versions.is_empty() => format!("was removed in version {}", versions.end),
            _ => format!("is not available in {}", if self.is_es() { "GLSL ES" } else { "desktop GLSL" }),
        }
    }
}

fn join_or(items: impl Iterator<Item = String>) -> String {
    let items: Vec<_> = items.collect();
    match items.split_last() {
        Some((last, others @ [_, ..])) => format!("{} or {last}", others.join(", ")),
        _ => items.concat(),
    }
}
