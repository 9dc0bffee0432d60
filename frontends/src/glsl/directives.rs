//! The effects of `#extension` and `#pragma` (3.3).

use nanoshade_ir::hir::{Behavior, Directive};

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
            Directive::Pragma { text } => {
                if self.text(text) == "STDGL invariant ( all )" {
                    self.lang.layout.is_invariant = true;
                }
            }
        }
    }

    fn set_extension(&mut self, extension: Extension, is_enabled: bool) {
        self.dialect.enabled.set(extension, is_enabled);
        extension.implies().iter().for_each(|&implied| self.set_extension(implied, is_enabled));
    }
}
