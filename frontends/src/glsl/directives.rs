//! The effects of `#extension` and `#pragma` (3.3).

use nanoshade_ir::hir::{Behavior, Directive};

use nanoshade_ir::spv::Capability;

use super::Checker;
use crate::Extension;

impl Checker<'_> {
    pub(super) fn directive(&mut self, directive: Directive) {
        match directive {
            Directive::Extension { name, behavior } => match Extension::named(name) {
                Some(extension) => {
                    self.set_extension(extension, behavior != Behavior::Disable);
                    let listed = &mut self.b.module.metadata.source_extensions;
                    listed.extend((behavior != Behavior::Disable && !listed.contains(&name)).then_some(name));
                }
                None => Extension::all()
                    .for_each(|extension| self.set_extension(extension, behavior != Behavior::Disable)),
            },
            Directive::NextFile { version } => self.next_file(version),
            Directive::Pragma { text } => match self.text(text) {
                "STDGL invariant ( all )" => self.lang.layout.is_invariant = true,
                "use_vulkan_memory_model" => self.need(Capability::VulkanMemoryModel),
                "use_variable_pointers" => self.need(Capability::VariablePointers),
                "use_storage_buffer" => {
                    let name = self.b.cx.symbols.intern("SPV_KHR_storage_buffer_storage_class");
                    self.need_extension(name);
                }
                _ => {}
            },
        }
    }

    fn set_extension(&mut self, extension: Extension, is_enabled: bool) {
        self.dialect.enabled.set(extension, is_enabled);
        extension.implies().iter().for_each(|&implied| self.set_extension(implied, is_enabled));
    }
}
