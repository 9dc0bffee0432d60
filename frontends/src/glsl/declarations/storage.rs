//! Which storage can hold which types (4.3).

use nanoshade_ir::spv::{Decoration, Dim, ImageFormat, StorageClass};
use nanoshade_ir::{Contents, Image, Op, Symbol, TypeKind, Variable};

use crate::Extension;
use crate::glsl::{Checker, features};

impl Checker<'_> {
    /// Checks that the storage can hold the type, and picks the class that SPIR-V has for the two.
    pub(super) fn settle_storage(&mut self, variable: &mut Variable, relocated: Option<StorageClass>) {
        let (types, name) = (&self.b.cx.types, variable.name);
        let (contents, innermost) = (types.contents(variable.ty), types.kind(types.innermost(variable.ty)));
        let is_handle = contents.contains(Contents::HANDLE);
        match variable.class {
            _ if let Some(class) = relocated => variable.class = class,
            StorageClass::TileImageEXT => {
                let is_attachment =
                    matches!(innermost, TypeKind::Image { image } if image.dim == Dim::DimTileImageDataEXT);
                self.check(is_attachment, "only an attachment can be a `tileImageEXT`");
            }
            StorageClass::HitAttributeKHR if variable.decorations.has(Decoration::Location) => {
                _ = self.error_about(name, "is a hit attribute, and so cannot have a `location`")
            }
            StorageClass::Workgroup if matches!(innermost, TypeKind::Parametric { op, .. } if op != Op::TypeVectorIdEXT) => {
                _ = self.error_about(name, "is a cooperative matrix, and so cannot be `shared`")
            }
            _ if is_handle && matches!(innermost, TypeKind::Pointer { .. }) => {
                _ = self.error_about(name, "has a `buffer_type`, and so must be in a `resourceheap` block")
            }
            // A function may be given either a local or a global one, and its parameter has just one class.
            StorageClass::Function if innermost.is_query() => variable.class = StorageClass::Private,
            StorageClass::Uniform => {
                variable.class = StorageClass::UniformConstant;
                let is_gathered = self.b.cx.options.relaxed.is_some();
                if self.dialect.is_vulkan()
                    && !is_gathered
                    && (!is_handle || matches!(innermost, TypeKind::Struct { .. }))
                {
                    self.error_about(
                        name,
                        "is a uniform outside a block, which Vulkan allows only for samplers and the like",
                    )
                    .help("put it in a block: `layout(binding = 0) uniform Name { ... };`");
                }
            }
            StorageClass::StorageBuffer => {
                _ = self.error_about(name, "is a `buffer` variable, and so must be in a block")
            }
            _ if self.is_bound(variable.ty) => {
                _ = self.error_about(name, "holds a sampler or an image, and so must be `uniform`")
            }
            StorageClass::Input | StorageClass::Output => self.stage_variable(variable),
            _ => {}
        }
        let is_image = matches!(innermost, TypeKind::Image { image } if image.storage);
        let is_subpass = matches!(innermost, TypeKind::Image { image } if image.dim == Dim::DimSubpassData);
        let has = |decoration| variable.decorations.has(decoration);
        let needs_index = is_subpass
            && (contents.contains(Contents::UNSIZED)
                || !self.dialect.allows(&features::OPTIONAL_ATTACHMENT_INDEX));
        let is_image = is_image || matches!(innermost, TypeKind::Opaque { .. });
        if has(Decoration::InputAttachmentIndex) && !is_subpass
            || needs_index && !has(Decoration::InputAttachmentIndex)
        {
            self.error_about(name, "needs an `input_attachment_index` exactly if it is a subpass input");
        } else if variable.class == StorageClass::UniformConstant
            && !is_image
            && (has(Decoration::NonWritable) || has(Decoration::NonReadable))
        {
            self.error_about(name, "has a memory qualifier, which only images and buffers can have");
        }
        // Under the relaxed rules, blocks place both.
        match variable.class {
            _ if self.b.cx.options.relaxed.is_some() => {}
            StorageClass::AtomicCounter => self.place_counter(variable),
            StorageClass::UniformConstant => self.claim_locations(variable),
            _ => {}
        }
        self.check_image(variable, innermost);
        self.mark_unsized(variable);
    }

    fn check_image(&mut self, variable: &Variable, kind: TypeKind) {
        let TypeKind::Image { image: Image { storage: true, format, dim, .. } } = kind else { return };
        let has = |decoration| variable.decorations.has(decoration);
        let is_single = [ImageFormat::R32f, ImageFormat::R32i, ImageFormat::R32ui].contains(&format);
        let problem = match dim {
            Dim::DimSubpassData if self.dialect.enabled.contains(Extension::EXT_shader_tile_image) => {
                "cannot be used together with tile images"
            }
            Dim::DimSubpassData | Dim::DimTileImageDataEXT => return,
            _ if format == ImageFormat::Unknown
                && !has(Decoration::NonReadable)
                && !self.dialect.enabled.contains(Extension::EXT_shader_image_load_formatted) =>
            {
                "has no format, and so must be `writeonly`, unless `GL_EXT_shader_image_load_formatted` is enabled"
            }
            _ if self.dialect.is_es()
                && !is_single
                && !has(Decoration::NonReadable)
                && !has(Decoration::NonWritable)
                && variable.class.is_resource() =>
            {
                "must be `readonly` or `writeonly` with this format"
            }
            _ => return,
        };
        self.error_about(variable.name, problem);
    }

    /// An array declared without a size takes it from its uses.
    pub fn mark_unsized(&mut self, variable: &mut Variable) {
        if !self.is_in_heap(variable)
            && let Some((element, length)) = self.b.cx.types.as_array(variable.ty)
        {
            let is_inner_unsized =
                self.b.cx.types.as_array(element).is_some_and(|(_, inner)| inner.is_none());
            self.check(!is_inner_unsized, "only the outermost size of an array can be left out");
            if length.is_none() {
                let may_lack_size = !self.dialect.is_es()
                    || variable.name != Symbol::EMPTY && self.is_builtin(variable.name)
                    || self.is_per_vertex(variable)
                    || variable.class.is_resource()
                        && self.dialect.allows(&features::RUNTIME_DESCRIPTOR_ARRAYS);
                self.check(may_lack_size, "an array needs a size in GLSL ES");
                variable.decorations.add(Decoration::Implicit);
            }
        }
    }
}
