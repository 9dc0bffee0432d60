//! The capabilities and extensions that a module must declare.
//!
//! Where any of several will do, the choice waits until all else is known, so that nothing is declared in vain.

use nanoshade_ir::options::Version;
use nanoshade_ir::spv::{Capability, Requirement};
use nanoshade_ir::{Context, Metadata, Op, Options, Sort};
use smallvec::SmallVec;

use crate::section::Section;
use crate::target::{self, Feature};

/// Each extension that became part of SPIR-V, with the minor version that first has it.
const INCORPORATED: &[(&str, u8)] = &[
    ("SPV_KHR_shader_draw_parameters", 3),
    ("SPV_KHR_16bit_storage", 3),
    ("SPV_KHR_device_group", 3),
    ("SPV_KHR_multiview", 3),
    ("SPV_KHR_storage_buffer_storage_class", 3),
    ("SPV_KHR_variable_pointers", 3),
    ("SPV_KHR_no_integer_wrap_decoration", 4),
    ("SPV_KHR_float_controls", 4),
    ("SPV_GOOGLE_decorate_string", 4),
    ("SPV_KHR_8bit_storage", 5),
    ("SPV_EXT_descriptor_indexing", 5),
    ("SPV_KHR_physical_storage_buffer", 5),
    ("SPV_KHR_vulkan_memory_model", 5),
    ("SPV_KHR_non_semantic_info", 6),
    ("SPV_KHR_integer_dot_product", 6),
    ("SPV_KHR_terminate_invocation", 6),
    ("SPV_EXT_demote_to_helper_invocation", 6),
];

/// Capabilities that are chosen only when no alternative is offered, the last most reluctantly.
const LAST_RESORTS: [Capability; 5] = [
    Capability::RayTracingKHR,
    Capability::RayTracingNV,
    Capability::MeshShadingNV,
    Capability::Addresses,
    Capability::Kernel,
];

pub(crate) struct Requirements {
    version: Version,
    capabilities: SmallVec<[Capability; 16]>,
    /// What has yet to be held against the target, at the line that is being written.
    unchecked: SmallVec<[Feature; 8]>,
    capability_choices: SmallVec<[&'static [Capability]; 4]>,
    extension_choices: SmallVec<[&'static [&'static str]; 4]>,
}

impl Requirements {
    pub fn new(version: Version, demanded: &[Capability]) -> Requirements {
        let (capabilities, unchecked, capability_choices, extension_choices) = Default::default();
        let mut requirements =
            Requirements { version, capabilities, unchecked, capability_choices, extension_choices };
        requirements.capability(Capability::Shader);
        demanded.iter().for_each(|&capability| requirements.capability(capability));
        // No line of the source is to blame for these.
        requirements.unchecked.clear();
        requirements
    }

    /// Notes what the grammar asks for.
    #[inline]
    pub fn add(&mut self, requirement: Requirement) {
        if !(requirement.capabilities.is_empty() && requirement.extensions.is_empty()) {
            self.add_choice(requirement);
        }
    }

    fn add_choice(&mut self, requirement: Requirement) {
        match *requirement.capabilities {
            [] | [Capability::Shader | Capability::Matrix, ..] => self.extension(requirement.extensions),
            // A capability brings its own extension.
            [only] => self.capability(only),
            _ => push_new(&mut self.capability_choices, requirement.capabilities),
        }
    }

    pub fn capability(&mut self, capability: Capability) {
        if !self.capabilities.contains(&capability) {
            self.capabilities.push(capability);
            self.feature(Feature::Capability(capability));
        }
    }

    /// Notes something that the target may be too old for.
    pub fn feature(&mut self, feature: Feature) {
        self.unchecked.push(feature);
    }

    #[inline]
    pub fn has_unchecked(&self) -> bool {
        !self.unchecked.is_empty()
    }

    /// Why the target refuses what has been noted since the last call, if it does.
    pub fn check(&mut self, options: &Options) -> Option<String> {
        self.unchecked.drain(..).find_map(|feature| target::refuses(options, feature))
    }

    /// Notes that one of these extensions is needed.
    #[inline]
    pub fn extension(&mut self, any_of: &'static [&'static str]) {
        if !any_of.is_empty() {
            push_new(&mut self.extension_choices, any_of);
        }
    }

    /// Whether `wanted` is declared, or implied by something that is.
    pub fn has(&self, wanted: Capability) -> bool {
        fn implies(capability: Capability, wanted: Capability) -> bool {
            let implied = capability.requirement().capabilities;
            capability == wanted || implied.iter().any(|&each| implies(each, wanted))
        }
        self.capabilities
            .iter()
            .any(|&each| each == wanted || each != Capability::Shader && implies(each, wanted))
    }

    /// Makes the choices, and writes the first two sections of the module. Returns why the target refuses
    /// them, if it does.
    pub fn write(&mut self, cx: &Context, metadata: &Metadata, out: &mut Section) -> Option<String> {
        self.capability_choices.order_by(|choice| choice.len());
        for choice in std::mem::take(&mut self.capability_choices) {
            // One that is merely implied is declared all the same, to bring its extension.
            let cost = |&&each: &&Capability| {
                (!self.capabilities.contains(&each), !self.has(each), self.reluctance(each))
            };
            if let Some(&best) = choice.iter().min_by_key(cost) {
                self.capability(best);
            }
        }
        self.capabilities.sort_unstable();
        for capability in self.capabilities.clone() {
            out.write(Op::Capability, &[capability.0]);
            self.extension(capability.requirement().extensions);
        }

        let mut extensions: SmallVec<[&str; 8]> = SmallVec::new();
        metadata.extensions.iter().for_each(|&name| push_new(&mut extensions, &cx.symbols[name]));
        let is_incorporated = |name: &str| {
            INCORPORATED.iter().any(|&(each, minor)| each == name && self.version >= Version::new(1, minor))
        };
        // Of a vendor's extension and its successor, take the one that the source names, or else the newer.
        let preference = |name: &&&str| {
            let is_named = |&source| match &cx.symbols[source] {
                "GL_NV_shading_rate_image" => **name == "SPV_NV_shading_rate",
                source => source.strip_prefix("GL") == name.strip_prefix("SPV"),
            };
            let by_age = ["SPV_KHR", "SPV_EXT"].map(|prefix| !name.starts_with(prefix));
            (!metadata.source_extensions.iter().any(is_named), by_age)
        };
        self.extension_choices.order_by(|choice| choice.len());
        for choice in &self.extension_choices {
            if !choice.iter().any(|name| extensions.contains(name) || is_incorporated(name)) {
                extensions.extend(choice.iter().min_by_key(preference).copied());
            }
        }
        extensions.sort_unstable();
        extensions.iter().for_each(|name| out.write_text(Op::Extension, &[], name));
        // The demanded capabilities have not been held against the target yet.
        self.unchecked.extend(self.capabilities.iter().copied().map(Feature::Capability));
        let refusal = self.check(&cx.options);
        refusal.or_else(|| extensions.iter().find_map(|name| target::refuses_extension(&cx.options, name)))
    }

    fn reluctance(&self, capability: Capability) -> (Option<usize>, bool) {
        // Subgroup operations came with 1.3, and replace those of the ballot extension.
        let is_outdated =
            (capability == Capability::SubgroupBallotKHR) == (self.version >= Version::new(1, 3));
        (LAST_RESORTS.iter().position(|&each| each == capability), is_outdated)
    }
}

fn push_new<T: PartialEq, const N: usize>(list: &mut SmallVec<[T; N]>, item: T) {
    if !list.contains(&item) {
        list.push(item);
    }
}
