//! Reflection as JSON, in the format of `docs/reflection.md`.
//!
//! Users store this, so each key and word is spelled out here and follows no Rust name.

use nanoshade_ir::Scalar;
use nanoshade_ir::spv::{BuiltIn, ImageFormat};
use serde_json::Value;

use super::{
    Count, EntryPoint, Member, Reflection, Resource, ResourceKind, SpecializationConstant, StageVariable,
    Struct, Type,
};

impl Reflection {
    /// The version of the JSON format. It goes up when a key is removed or changes its meaning, but not for a new one.
    pub const FORMAT_VERSION: u32 = 1;

    /// All of it as JSON text.
    pub fn to_json(&self) -> String {
        let document = object(&mut [
            ("format_version", Reflection::FORMAT_VERSION.into()),
            ("entry_points", list(&self.entry_points, entry_point)),
            ("resources", list(&self.resources, resource)),
            ("inputs", list(&self.inputs, stage_variable)),
            ("outputs", list(&self.outputs, stage_variable)),
            ("specialization_constants", list(&self.specialization_constants, constant)),
            ("structs", list(&self.structs, structure)),
        ]);
        format!("{document:#}\n")
    }
}

/// The fields that are not `null`.
fn object(fields: &mut [(&str, Value)]) -> Value {
    fields.iter_mut().filter(|(_, value)| !value.is_null()).map(|(key, value)| (*key, value.take())).collect()
}

fn list<T>(items: &[T], convert: fn(&T) -> Value) -> Value {
    items.iter().map(convert).collect()
}

fn entry_point(entry_point: &EntryPoint) -> Value {
    object(&mut [
        ("name", entry_point.name.as_str().into()),
        ("stage", entry_point.stage.extension().into()),
        ("workgroup_size", entry_point.workgroup_size.map(|size| list(&size, count)).into()),
    ])
}

fn count(count: &Count) -> Value {
    match *count {
        Count::Fixed(value) => value.into(),
        Count::Specialized { id, default } => object(&mut [("default", default.into()), ("id", id.into())]),
        Count::Computed(default) => object(&mut [("default", default.into())]),
    }
}

fn resource(resource: &Resource) -> Value {
    let kind = match resource.kind {
        ResourceKind::Sampler => "sampler",
        ResourceKind::CombinedImageSampler => "combined_image_sampler",
        ResourceKind::SampledImage => "sampled_image",
        ResourceKind::StorageImage => "storage_image",
        ResourceKind::UniformTexelBuffer => "uniform_texel_buffer",
        ResourceKind::StorageTexelBuffer => "storage_texel_buffer",
        ResourceKind::UniformBuffer => "uniform_buffer",
        ResourceKind::StorageBuffer => "storage_buffer",
        ResourceKind::InputAttachment => "input_attachment",
        ResourceKind::AccelerationStructure => "acceleration_structure",
        ResourceKind::Tensor => "tensor",
        ResourceKind::PushConstants => "push_constants",
        ResourceKind::ShaderRecord => "shader_record",
        ResourceKind::AtomicCounter => "atomic_counter",
        ResourceKind::Uniform => "uniform",
    };
    object(&mut [
        ("name", resource.name.as_str().into()),
        ("kind", kind.into()),
        ("set", resource.set.into()),
        ("binding", resource.binding.into()),
        ("location", resource.location.into()),
        ("input_attachment_index", resource.input_attachment_index.into()),
        ("readable", resource.is_readable.into()),
        ("writable", resource.is_writable.into()),
        ("used_by", resource.used_by.as_slice().into()),
        ("type", ty(&resource.ty)),
    ])
}

fn stage_variable(variable: &StageVariable) -> Value {
    object(&mut [
        ("name", variable.name.as_str().into()),
        ("location", variable.location.into()),
        ("component", variable.component.into()),
        ("index", variable.index.into()),
        ("builtin", builtin(variable.builtin)),
        ("used_by", variable.used_by.as_slice().into()),
        ("type", ty(&variable.ty)),
    ])
}

fn builtin(builtin: Option<BuiltIn>) -> Value {
    builtin.map(|builtin| builtin.name().map_or(builtin.0.to_string(), String::from)).into()
}

fn constant(&SpecializationConstant { ref name, id, scalar, default }: &SpecializationConstant) -> Value {
    let value = match scalar {
        Scalar::Bool => (default != 0).into(),
        _ if scalar.is_signed() => scalar.sign_extend(default).into(),
        _ if scalar.is_integer() => default.into(),
        _ => match scalar.to_f64(default) {
            value if value.is_finite() => value.into(),
            value => value.to_string().into(),
        },
    };
    object(&mut [
        ("name", name.as_str().into()),
        ("id", id.into()),
        ("scalar", scalar.name().into()),
        ("default", value),
    ])
}

fn ty(described: &Type) -> Value {
    match *described {
        Type::Numeric { scalar, rows, columns } => object(&mut [
            ("kind", "numeric".into()),
            ("scalar", scalar.name().into()),
            ("rows", rows.into()),
            ("columns", columns.into()),
        ]),
        Type::Array { ref element, length, stride } => object(&mut [
            ("kind", "array".into()),
            ("length", length.as_ref().map(count).into()),
            ("stride", stride.into()),
            ("element", ty(element)),
        ]),
        Type::Struct(index) => object(&mut [("kind", "struct".into()), ("index", index.into())]),
        Type::Reference(ref pointee) => object(&mut [("kind", "reference".into()), ("pointee", ty(pointee))]),
        Type::Image(image) => object(&mut [
            ("kind", "image".into()),
            ("scalar", image.texel.name().into()),
            ("dim", image.dim.name().map(|name| name.trim_start_matches("Dim")).into()),
            ("arrayed", image.arrayed.into()),
            ("multisampled", image.multisampled.into()),
            ("depth", image.depth.into()),
            ("format", image.format.name().filter(|_| image.format != ImageFormat::Unknown).into()),
        ]),
        Type::Opaque(op) => object(&mut [("kind", "opaque".into()), ("op", format!("Op{op:?}").into())]),
    }
}

fn structure(definition: &Struct) -> Value {
    object(&mut [
        ("name", definition.name.as_str().into()),
        ("size", definition.size.into()),
        ("members", list(&definition.members, member)),
    ])
}

fn member(member: &Member) -> Value {
    object(&mut [
        ("name", member.name.as_str().into()),
        ("offset", member.offset.into()),
        ("size", member.size.into()),
        ("matrix_stride", member.matrix_stride.into()),
        ("row_major", member.matrix_stride.map(|_| member.is_row_major).into()),
        ("location", member.location.into()),
        ("builtin", builtin(member.builtin)),
        ("type", ty(&member.ty)),
    ])
}
