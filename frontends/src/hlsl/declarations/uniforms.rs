//! The variables that the application supplies: resources, loose uniforms, push constants and shader records.

use nanoshade_ir::spv::{Decoration, Dim, ImageFormat, StorageClass};
use nanoshade_ir::{Contents, Operand, Type, Variable};

use super::Declared;
use super::qualifiers::Words;
use crate::hlsl::scope::HlslEntity;
use crate::hlsl::templates::Argument;
use crate::hlsl::types::buffers::BufferKind;
use crate::hlsl::{Checker, Entity};

/// What means something only on a stage variable.
const STAGE_DECORATIONS: [Decoration; 7] = {
    use Decoration as D;
    [D::Semantic, D::Location, D::BuiltIn, D::Flat, D::NoPerspective, D::Centroid, D::Sample]
};

impl Checker<'_> {
    /// Whether a declaration outside any function is of something that the application supplies.
    pub fn is_uniform(&self, declared: &Declared) -> bool {
        let is_constant =
            declared.is_const() && declared.initializer.is_some() && !declared.is(Words::UNIFORM);
        !(declared.is(Words::STATIC | Words::GROUPSHARED)
            || declared.qualifiers.decorations.has(Decoration::SpecId)
            || declared.spelled.ty == Type::VOID
            || (is_constant && self.follows_glslang()))
    }

    /// A resource, or a uniform that is in no buffer.
    pub fn uniform(&mut self, declared: Declared) -> Entity {
        if declared.initializer.is_some() {
            let message =
                format!("`{}` is a uniform, so its initializer has no effect", self.text(declared.name));
            self.b.cx.warning("ignored-initializer", declared.span, message).help("declare it `static`");
        }
        let (spelled, is_combined) = (declared.spelled, declared.is(Words::COMBINED));
        let kind = self.as_buffer(self.b.cx.types.innermost(spelled.ty)).map(|(kind, _)| kind);
        let (class, ty) = self.resource_storage(spelled.ty);
        let mut variable = Variable { ty, ..declared.into_variable(class) };
        let (decorations, types) = (&mut variable.decorations, &self.b.cx.types);
        decorations.retain(|kind| !STAGE_DECORATIONS.contains(&kind));
        self.add_majorness(spelled, decorations);
        // The sampler of a combined descriptor is shifted as its texture is.
        if let (true, Some(&[_, number])) = (is_combined, decorations.get(Decoration::Register)) {
            decorations.set(Decoration::Register, &[Operand::Text(self.b.cx.symbols.intern("t")), number]);
        }

        let image = types.as_image(types.innermost(ty));
        let format = decorations.number(Decoration::Format).map(ImageFormat).or(self.implied_format(spelled));
        decorations.remove(Decoration::Format);
        if let Some(format) = format.filter(|&format| format != ImageFormat::Unknown && image.is_some()) {
            decorations.set_number(Decoration::Format, format.0);
        }
        if let Some(problem) = self.uniform_problem(&variable, kind, format) {
            self.error_about(variable.name, problem);
        }

        let variable = self.b.global(variable);
        match class {
            StorageClass::UniformConstant => Entity::Variable(variable),
            _ => Entity::Language(HlslEntity::Buffer(variable)),
        }
    }

    /// What does not suit a uniform, which may be a `buffer` or have a `format`.
    fn uniform_problem(
        &self,
        variable: &Variable,
        buffer: Option<BufferKind>,
        format: Option<ImageFormat>,
    ) -> Option<&'static str> {
        let (&Variable { ty, class, ref decorations, .. }, types) = (variable, &self.b.cx.types);
        let is_subpass_input =
            types.as_image(types.innermost(ty)).is_some_and(|image| image.dim == Dim::DimSubpassData);
        let contents = types.contents(ty);
        let is_loose = class == StorageClass::UniformConstant && !contents.contains(Contents::HANDLE);
        Some(if decorations.has(Decoration::InputAttachmentIndex) && !is_subpass_input {
            "has an `input_attachment_index`, but is no subpass input"
        } else if let (Some(image), Some(format)) = (types.as_image(ty), format)
            && format != ImageFormat::Unknown
            && format.texel() != image.texel
            && !self.follows_glslang()
        {
            "has a format that does not suit its texels"
        } else if decorations.has(Decoration::CounterBinding) && !buffer.is_some_and(BufferKind::has_counter)
        {
            "has a `counter_binding`, but no counter"
        } else if is_loose && contents.contains(Contents::UNSIZED) {
            "needs a size for its array"
        } else if is_loose && decorations.has(Decoration::Binding) && !self.follows_glslang() {
            "is in the buffer of globals, and so cannot have a binding of its own"
        } else {
            return None;
        })
    }

    /// Push constants or a shader record, declared as a struct or as a `ConstantBuffer` of one.
    pub fn special_block(&mut self, mut declared: Declared, class: StorageClass) -> Entity {
        let (kind, name) = match class {
            StorageClass::PushConstant => (BufferKind::PushConstant, self.intern("PushConstant")),
            _ => (BufferKind::ShaderRecord, self.intern("ShaderRecordBufferKHR")),
        };
        let held = self.as_buffer(declared.spelled.ty).filter(|&(kind, _)| kind == BufferKind::Constant);
        let element = held.map_or(declared.spelled.ty, |(_, element)| element);
        let is_misplaced =
            self.function.is_some() || declared.qualifiers.decorations.has(Decoration::Binding);
        let is_second = class == StorageClass::PushConstant
            && self.b.cx.options.stage.is_some()
            && self.b.module.globals.iter().any(|&id| self.b.module[id].class == class);
        self.b.span = declared.qualifiers.class_span;
        self.check(
            !is_second || self.follows_glslang(),
            "a shader can have only one block of push constants",
        );
        if is_misplaced || self.class_scope(element).is_none() {
            self.error_about(
                declared.name,
                "must be a global struct without a binding, to have this attribute",
            );
            return Entity::Error;
        }
        self.b.span = declared.span;
        declared.spelled = self.buffer_type(name, kind, &[Argument::Type(element.into())]).into();
        if declared.spelled.ty == Type::ERROR { Entity::Error } else { self.uniform(declared) }
    }
}
