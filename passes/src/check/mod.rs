//! Checks that can wait until the typed tree is whole.

pub mod accesses;
pub mod builtin_calls;
pub mod limits;
pub mod linkage;
pub mod recursion;
pub mod storage_only_types;

use nanoshade_ir::Context;
use nanoshade_ir::typed::Module;

/// Whether the source enables an extension anywhere.
pub(crate) fn has_extension(cx: &Context, module: &Module, name: &str) -> bool {
    module.metadata.source_extensions.iter().any(|&extension| &cx.symbols[extension] == name)
}
