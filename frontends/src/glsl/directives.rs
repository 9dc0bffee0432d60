//! The effects of `#extension` and `#pragma` (3.3).

use nanoshade_ir::hir::{Behavior, Directive};
use nanoshade_ir::options::Version;
use nanoshade_ir::spv::{Capability, ExecutionMode};

use super::Checker;
use crate::Extension;

impl Checker<'_> {
    pub(super) fn directive(&mut self, directive: Directive) {
        match directive {
            Directive::Extension { name, behavior } => match Extension::named(name) {
                Some(extension) => {
                    let needs_spirv_14 =
                        extension == Extension::EXT_mesh_shader && behavior != Behavior::Disable;
                    if needs_spirv_14
                        && (self.b.cx.options.spirv < Version::new(1, 4) || !self.b.cx.options.targets_spirv)
                    {
                        self.error_about(name, "needs SPIR-V 1.4")
                            .help("give `--target-env vulkan1.2` or later");
                    }
                    if extension == Extension::ARB_bindless_texture
                        && behavior != Behavior::Disable
                        && self.b.cx.options.targets_spirv
                    {
                        self.error_about(name, "is not available for SPIR-V");
                        return;
                    }
                    self.set_extension(extension, behavior != Behavior::Disable);
                    let listed = &mut self.b.module.metadata.source_extensions;
                    listed.extend((behavior != Behavior::Disable && !listed.contains(&name)).then_some(name));
                }
                None => Extension::all()
                    .filter(|&extension| {
                        extension != Extension::ARB_bindless_texture || behavior == Behavior::Disable
                    })
                    .for_each(|extension| self.set_extension(extension, behavior != Behavior::Disable)),
            },
            Directive::NextFile { version } => self.next_file(version),
            Directive::Pragma { text } => match self.text(text) {
                "STDGL invariant ( all )" => self.lang.layout.is_invariant = true,
                "use_vulkan_memory_model" => self.need(Capability::VulkanMemoryModel),
                "use_variable_pointers" => self.need(Capability::VariablePointers),
                "use_storage_buffer" => self.use_storage_buffers(),
                "shader_64bit_indexing" => self.lang.layout.modes.add(ExecutionMode::Shader64BitIndexingEXT),
                "promote_uint32_indices" => self.lang.promotes_indices = true,
                _ => {}
            },
        }
    }

    fn set_extension(&mut self, extension: Extension, is_enabled: bool) {
        self.dialect.enabled.set(extension, is_enabled);
        extension.implies().iter().for_each(|&implied| self.set_extension(implied, is_enabled));
    }
}
