//! `object.name(arguments)`, for structs and for the builtin objects.

use nanoshade_ir::layout::{self, Rules};
use nanoshade_ir::typed::{ExprId, Steps};
use nanoshade_ir::{Image, Op, Scalar, Symbol, Type, TypeKind};

use crate::check::Arguments;
use crate::check::builtin::Functions;
use crate::hlsl::expressions::calls::Call;
use crate::hlsl::types::buffers::BufferKind;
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
            (_, Some((kind, _)), _) if kind.holds_bytes() => self.byte_method(object, &call),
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

    fn buffer_method(
        &mut self,
        buffer: ExprId,
        kind: BufferKind,
        element: Type,
        call: &Call,
    ) -> Option<ExprId> {
        use BufferKind::{AppendStructured, ConsumeStructured, Pointer, Structured, WritableStructured};
        let mut steps = Steps::new();
        let result = match (kind, call.name, call.arguments) {
            (Pointer, sym::Get, []) => {
                let block = self.block_of(buffer);
                self.b.part(block, 0)
            }
            (Pointer, ..) => return None,
            (Structured | WritableStructured, sym::Load, &[index]) => {
                let value = self.element(buffer, index);
                self.b.as_value(value)
            }
            (WritableStructured, sym::IncrementCounter, []) => self.count_up(buffer),
            (WritableStructured, sym::DecrementCounter, []) => self.count_down(buffer),
            (AppendStructured, sym::Append, &[value]) => {
                let (buffer, value) = (self.shared_buffer(buffer, &mut steps), self.coerce(value, element));
                let (value, [counted, stored]) =
                    (self.b.share(value, &mut steps), [(); 2].map(|()| buffer(self)));
                let index = self.count_up(counted);
                let target = self.element(stored, index);
                let place = self.b.in_memory(target);
                steps.push(self.b.assign(place, value));
                self.b.nothing()
            }
            (ConsumeStructured, sym::Consume, []) => {
                let buffer = self.shared_buffer(buffer, &mut steps);
                let [counted, loaded] = [(); 2].map(|()| buffer(self));
                let index = self.count_down(counted);
                let value = self.element(loaded, index);
                self.b.as_value(value)
            }
            (_, sym::GetDimensions, &[count, stride]) => {
                let (_, block) = self.b.cx.types.as_pointer(self.b.ty(buffer))?;
                let data = &self.b.cx.types[self.b.cx.types.as_struct(block)?].members[0];
                let bytes = layout::of(self.b.cx, data.ty, Rules::new(self.packing(kind)).within(data))
                    .ok()?
                    .array_stride?;
                let (length, bytes) = (self.buffer_length(buffer), self.scalar(Scalar::U32, bytes.into()));
                steps.extend([self.store_to(count, length), self.store_to(stride, bytes)]);
                self.b.nothing()
            }
            _ => return None,
        };
        Some(self.b.sequence(steps, result))
    }

    /// Evaluates a buffer among `steps`, and returns a way to mention it. A global one stays in plain sight.
    pub fn shared_buffer(
        &mut self,
        buffer: ExprId,
        steps: &mut Steps,
    ) -> impl Fn(&mut Checker) -> ExprId + use<> {
        let block = self.block_of(buffer);
        let block = self.b.in_memory(block);
        let block = self.b.stabilize(block, steps);
        move |c| c.b.address(block)
    }

    pub fn buffer_length(&mut self, buffer: ExprId) -> ExprId {
        let member = self.b.literal(0);
        self.b.op(Op::ArrayLength, Type::U32, &[buffer, member])
    }

    /// Assigns to an `out` argument.
    pub fn store_to(&mut self, target: ExprId, value: ExprId) -> ExprId {
        self.through_view(target, |c, target| {
            let Some(place) = c.writable(target) else { return c.b.error() };
            let value = c.coerce(value, c.b.ty(target));
            c.b.assign(place, value)
        })
    }

    /// Gives the counter's old value.
    fn count_up(&mut self, buffer: ExprId) -> ExprId {
        let one = self.b.number(Type::I32, 1.0);
        let old = self.b.op(Op::CounterAdd, Type::I32, &[buffer, one]);
        self.b.convert(old, Type::U32)
    }

    /// Gives the counter's new value.
    fn count_down(&mut self, buffer: ExprId) -> ExprId {
        let step = self.b.number(Type::I32, -1.0);
        let old = self.b.op(Op::CounterAdd, Type::I32, &[buffer, step]);
        self.b.op(Op::IAdd, Type::U32, &[old, step])
    }
}
