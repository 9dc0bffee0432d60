//! `object.name(arguments)`, for structs and for the builtin objects.

use nanoshade_ir::typed::ExprId;
use nanoshade_ir::{Image, Op, Symbol, Type, TypeKind};

use crate::check::Arguments;
use crate::check::builtin::Functions;
use crate::hlsl::expressions::calls::Call;
use crate::hlsl::types::objects::Object;
use crate::hlsl::{Checker, Entity};
use crate::sym;
use crate::table::include_table;

static METHODS: Functions = {
    use crate::check::builtin::prelude::*;
    include_table!("hlsl_methods")
};

impl Checker<'_> {
    pub fn method(&mut self, object: ExprId, call: Call) -> ExprId {
        let (ty, Call { name, arguments, .. }) = (self.b.ty(object), call);
        let result = match (self.b.cx.types.as_image(ty), self.as_buffer(ty), self.lang.objects.get(ty)) {
            (Some(image), ..) => self.texture_method(object, image, name, arguments),
            (_, Some((kind, _)), _) if kind.holds_bytes() => self.byte_method(object, kind, &call),
            (_, Some((kind, element)), _) if !kind.is_transparent() => {
                self.buffer_method(object, kind, element, &call)
            }
            (.., Some(Object::Stream(_, vertex))) => match (name, arguments) {
                (sym::Append, &[value]) => {
                    let value = self.coerce(value, vertex);
                    Some(self.b.op(Op::AppendVertex, Type::VOID, &[object, value]))
                }
                (sym::RestartStrip, []) => Some(self.b.op(Op::RestartStrip, Type::VOID, &[object])),
                _ => None,
            },
            _ if self.is_query(ty) => self.table_method(object, name, arguments),
            _ => {
                let object = self.opened(object);
                match self.class_member(self.b.ty(object), name) {
                    Some(Entity::Functions(set)) => Some(self.call_declared(&[set], Some(object), call)),
                    Some(Entity::Error) => Some(self.b.error()),
                    Some(_) => {
                        let (callee, name) = (self.member_of(object, name), self.intern("operator()"));
                        Some(self.method(callee, Call { name, ..call }))
                    }
                    None => None,
                }
            }
        };
        result.unwrap_or_else(|| {
            self.fail(format!(
                "`{}` is not a method of `{}` that takes these arguments",
                self.text(name),
                self.type_name(ty)
            ))
        })
    }

    fn table_method(&mut self, object: ExprId, name: Symbol, arguments: &[ExprId]) -> Option<ExprId> {
        METHODS.signatures.get(name).first()?;
        let arguments: Arguments = [object].iter().chain(arguments).copied().collect();
        Some(self.call_builtin(&METHODS, name, &arguments))
    }

    fn texture_method(
        &mut self,
        texture: ExprId,
        image: Image,
        name: Symbol,
        arguments: &[ExprId],
    ) -> Option<ExprId> {
        let is_combined = matches!(self.b.cx.types.kind(self.b.ty(texture)), TypeKind::SampledImage { .. });
        let needs_sampler =
            !matches!(name, sym::Load | sym::SubpassLoad | sym::GetDimensions | sym::GetSamplePosition);
        let (object, arguments) = match (is_combined, needs_sampler) {
            (false, true) => {
                let (&sampler, rest) = arguments.split_first()?;
                let compares = self.text(name).contains("Cmp");
                let ty = self.b.cx.types.intern(TypeKind::Sampler { comparison: compares });
                let is_either =
                    !compares && self.follows_glslang() || self.text(name).starts_with("Calculate");
                let is_sampler = matches!(self.b.cx.types.kind(self.b.ty(sampler)), TypeKind::Sampler { .. });
                let sampler = if is_either && is_sampler { sampler } else { self.coerce(sampler, ty) };
                let combined = self.b.cx.types.intern(TypeKind::SampledImage { image });
                (self.b.op(Op::SampledImage, combined, &[texture, sampler]), rest)
            }
            (true, false) => {
                let ty = self.b.cx.types.intern(TypeKind::Image { image });
                (self.b.op(Op::Image, ty, &[texture]), arguments)
            }
            (true, true) if self.b.cx.options.combines_samplers => (texture, arguments.get(1..)?),
            _ => (texture, arguments),
        };
        let result = self.table_method(object, name, arguments)?;
        let gives_texel = matches!(
            name,
            sym::Load | sym::SubpassLoad | sym::Sample | sym::SampleBias | sym::SampleGrad | sym::SampleLevel
        );
        Some(match image.seen_as.scalar() {
            _ if image.seen_as == Type::VOID || self.is_error(result) => result,
            _ if gives_texel => self.cast(result, image.seen_as.into()),
            Some(scalar) if self.text(name).starts_with("Gather") => self.b.convert_scalars(result, scalar),
            _ => result,
        })
    }
}
