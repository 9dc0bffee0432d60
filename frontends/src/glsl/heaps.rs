//! The arrays of `GL_EXT_descriptor_heap`, which have no binding and need no size.

use nanoshade_ir::options::Version;
use nanoshade_ir::spv::Decoration;
use nanoshade_ir::{TypeKind, Variable};

use super::Checker;

impl Checker<'_> {
    /// Checks what a resource says about the heaps, and returns whether it is in one.
    pub(super) fn is_in_heap(&mut self, variable: &Variable) -> bool {
        let (types, has) = (&self.b.cx.types, |decoration| variable.decorations.has(decoration));
        let stride = variable.decorations.number(Decoration::HeapStride);
        let element = types.as_array(variable.ty).map(|(element, _)| types.kind(element));
        let problem = match element {
            _ if !has(Decoration::InHeap) && stride.is_none() => return false,
            _ if !has(Decoration::InHeap) => "has a `descriptor_stride`, and so needs `descriptor_heap`",
            _ if has(Decoration::Binding) || has(Decoration::DescriptorSet) => {
                "is in a heap, and so cannot have a `set` or a `binding`"
            }
            _ if !stride.is_none_or(u32::is_power_of_two) => {
                "has a `descriptor_stride` that is not a power of 2"
            }
            Some(TypeKind::SampledImage { .. }) => {
                "cannot be in a heap: declare its texture and its sampler apart"
            }
            None | Some(TypeKind::Array { .. }) => "is in a heap, and so must be an array of one dimension",
            _ => "",
        };
        if !problem.is_empty() {
            self.error_about(variable.name, problem);
        } else if self.b.cx.options.spirv < Version::new(1, 3) {
            self.use_storage_buffers();
        }
        true
    }

    /// Keeps the module from spelling storage buffers as SPIR-V did before 1.3.
    pub(super) fn use_storage_buffers(&mut self) {
        let name = self.b.cx.symbols.intern("SPV_KHR_storage_buffer_storage_class");
        self.need_extension(name);
    }
}
