//! Types with their qualifiers, as in `layout( location=0) smooth in highp 2-component vector of float`.

use std::fmt::Write;

use nanoshade_ir::options::Version;
use nanoshade_ir::spv::{BuiltIn, Decoration, Dim, ImageFormat};
use nanoshade_ir::typed::{Field, FunctionId, VariableId};
use nanoshade_ir::{Image, Op, Packing, Scalar, Shape, StructId, Type, TypeKind};

use super::precision::Precision;
use super::qualifiers::Qualifiers;
use super::{Printer, words};

/// How long the text of one type may grow. Nested structs can double it at each level.
const MAX_LENGTH: usize = 1 << 14;

pub fn scalar_name(scalar: Scalar) -> String {
    match scalar {
        Scalar::Bool => "bool".into(),
        Scalar::I32 | Scalar::LiteralInt => "int".into(),
        Scalar::U32 => "uint".into(),
        Scalar::F32 | Scalar::LiteralFloat => "float".into(),
        Scalar::F64 => "double".into(),
        Scalar::F16 => "float16_t".into(),
        Scalar::BF16 => "bfloat16_t".into(),
        _ if scalar.is_float() => format!("float{}_t", scalar.name()),
        _ => format!("{}int{}_t", if scalar.is_signed() { "" } else { "u" }, scalar.bits()),
    }
}

/// What a scalar puts before `vec4` or `sampler2D`.
fn prefix(scalar: Scalar) -> &'static str {
    match scalar {
        Scalar::F32 | Scalar::LiteralFloat => "",
        Scalar::F64 => "d",
        Scalar::Bool | Scalar::I32 | Scalar::U32 => &scalar.name()[..1],
        _ => scalar.name(),
    }
}

/// GLSL's name for a numeric type.
pub fn constructor_name(scalar: Scalar, shape: Shape) -> String {
    match shape {
        Shape::Scalar => scalar_name(scalar),
        Shape::Vector { size } => format!("{}vec{size}", prefix(scalar)),
        Shape::Matrix { columns, rows } if columns == rows => format!("{}mat{rows}", prefix(scalar)),
        Shape::Matrix { columns, rows } => format!("{}mat{columns}x{rows}", prefix(scalar)),
    }
}

impl Printer<'_> {
    pub fn variable_type(&self, id: VariableId) -> String {
        self.qualified(self.module[id].ty, &self.variable_qualifiers(id))
    }

    pub fn value_type(&self, storage: &'static str, ty: Type, precision: Precision) -> String {
        self.qualified(ty, &Qualifiers { storage, precision, ..Qualifiers::default() })
    }

    pub fn qualified(&self, ty: Type, qualifiers: &Qualifiers) -> String {
        let mut text = String::new();
        self.write_type(&mut text, ty, qualifiers);
        text
    }

    fn write_layout(
        &self,
        text: &mut String,
        ty: Type,
        Qualifiers { decorations, rules, .. }: &Qualifiers,
        last: &str,
    ) {
        let mut layout = String::new();
        let number = |layout: &mut String, (kind, word): (Decoration, &str)| {
            _ = decorations.number(kind).map(|number| write!(layout, " {word}={number}"));
        };
        words::NUMBERS.iter().for_each(|&row| number(&mut layout, row));
        if let Some(rules) = rules {
            layout += if rules.row_major { " row_major" } else { " column_major" };
            layout += match rules.packing {
                Packing::Std140 | Packing::RelaxedStd140 | Packing::DirectXConstant => " std140",
                Packing::Std430 | Packing::RelaxedStd430 => " std430",
                Packing::Scalar | Packing::DirectXStructured => " scalar",
            };
        }
        number(&mut layout, (Decoration::Offset, "offset"));
        let format = self.cx.types.as_image(self.cx.types.innermost(ty)).map(|image| image.format);
        if let Some(name) =
            format.filter(|&format| format != ImageFormat::Unknown).and_then(ImageFormat::name)
        {
            _ = write!(layout, " {}", name.to_lowercase().replace("snorm", "_snorm"));
        }
        number(&mut layout, (Decoration::InputAttachmentIndex, "input_attachment_index"));
        layout += last;
        if !layout.is_empty() {
            _ = write!(text, "layout({layout})");
        }
    }

    fn write_type(&self, text: &mut String, mut ty: Type, qualifiers: &Qualifiers) {
        let Qualifiers { storage, precision, decorations, .. } = qualifiers;
        self.write_layout(
            text,
            ty,
            qualifiers,
            if qualifiers.is_push_constant { " push_constant" } else { "" },
        );
        for (_, word) in words::QUALIFIERS.iter().filter(|(kind, _)| decorations.has(*kind)) {
            _ = write!(text, " {word}");
        }
        _ = write!(text, " {storage} ");
        while let Some((element, length)) = self.cx.types.as_array(ty) {
            _ = match length.and_then(|length| self.cx.constants.default_integer(length)) {
                Some(length) => write!(text, "{length}-element array of "),
                None => write!(text, "runtime-sized array of "),
            };
            ty = element;
        }
        let kind = self.cx.types.kind(ty);
        let is_plain = matches!(ty.scalar(), Some(Scalar::F32 | Scalar::I32 | Scalar::U32));
        if is_plain
            || matches!(
                kind,
                TypeKind::Image { .. } | TypeKind::SampledImage { .. } | TypeKind::Sampler { .. }
            )
        {
            *text += ["", "mediump ", "highp "][*precision as usize];
        }
        _ = match kind {
            TypeKind::Numeric { scalar, shape: Shape::Scalar } => write!(text, "{}", scalar_name(scalar)),
            TypeKind::Numeric { scalar, shape: Shape::Vector { size } } => {
                write!(text, "{size}-component vector of {}", scalar_name(scalar))
            }
            TypeKind::Numeric { scalar, shape: Shape::Matrix { columns, rows } } => {
                write!(text, "{columns}X{rows} matrix of {}", scalar_name(scalar))
            }
            TypeKind::Struct { id } => return self.write_struct(text, id, qualifiers),
            TypeKind::Image { image } => write!(text, "{}", self.image_name(image, false)),
            TypeKind::SampledImage { image } => write!(text, "{}", self.image_name(image, true)),
            TypeKind::Sampler { comparison } => {
                write!(text, "sampler{}", if comparison { "Shadow" } else { "" })
            }
            TypeKind::Pointer { .. } => write!(text, "reference"),
            TypeKind::Parametric { op, scalar, parameters } => {
                let sizes = self.cx.constants.parts(parameters).iter();
                let sizes: Vec<_> =
                    sizes.map(|&it| self.cx.constants.default_integer(it).unwrap_or(0).to_string()).collect();
                let family = if op == Op::TypeVectorIdEXT { "vector" } else { "coopmat" };
                write!(text, "{family}<{}> {}", sizes.join(", "), scalar_name(scalar))
            }
            TypeKind::Opaque { op: Op::TypeAccelerationStructureKHR, .. } => {
                write!(text, "accelerationStructureNV")
            }
            TypeKind::Opaque { op: Op::TypeRayQueryKHR, .. } => write!(text, "rayQueryEXT"),
            TypeKind::Opaque { op, .. } => write!(text, "{}", op.name().trim_start_matches("Type")),
            // What failed to check is a `float` to glslang.
            TypeKind::Error => write!(text, "float"),
            TypeKind::Void | TypeKind::Array { .. } => write!(text, "void"),
        };
        if let Some(name) = decorations.number(Decoration::BuiltIn).and_then(|number| BuiltIn(number).name())
        {
            _ = write!(text, " {}", words::builtin_variable(name));
        }
    }

    fn write_struct(&self, text: &mut String, owner: StructId, outer: &Qualifiers) {
        let definition = &self.cx.types[owner];
        *text += if definition.decorations.has(Decoration::Block) { "block{" } else { "structure{" };
        for (index, member) in (0..).zip(&definition.members) {
            *text += if index == 0 { "" } else { ", " };
            if text.len() > MAX_LENGTH {
                *text += "...";
                break;
            }
            self.write_type(text, member.ty, &self.member_qualifiers(Field { owner, index }, outer));
            _ = write!(text, " {}", &self.cx.symbols[member.name]);
        }
        text.push('}');
    }

    fn image_name(&self, image: Image, is_combined: bool) -> String {
        // From SPIR-V 1.6 on, a `samplerBuffer` has no sampler.
        let was_combined = image.dim == Dim::DimBuffer && self.cx.options.spirv >= Version::new(1, 6);
        image.glsl_name(is_combined || was_combined)
    }

    /// A function's mangled name and its result, as in `f(vf2;i1; ( global void)`.
    pub fn signature(&self, id: FunctionId) -> String {
        let (function, symbols, mut text) = (&self.module[id], &self.cx.symbols, String::new());
        let mut parameters = function.parameters.iter().map(|it| &self.module[it.variable]).peekable();
        let this = parameters.next_if(|first| &symbols[first.name] == "@this").map(|this| this.ty);
        if let Some(owner) = this.or(function.receiver).and_then(|ty| self.cx.types.as_struct(ty)) {
            _ = write!(text, "{}::", &symbols[self.cx.types[owner].name]);
        }
        _ = write!(text, "{}(", &symbols[function.name]);
        for parameter in parameters {
            self.mangle(&mut text, parameter.ty);
            text.push(';');
        }
        let storage = if self.cx.options.is_hlsl() { "temp" } else { "global" };
        format!(
            "{text} ({})",
            self.value_type(storage, function.result, self.declared_precision(&function.decorations))
        )
    }

    fn mangle(&self, text: &mut String, ty: Type) {
        let types = &self.cx.types;
        let letter = |scalar| if scalar == Scalar::F32 { "f" } else { prefix(scalar) };
        _ = match types.kind(types.innermost(ty)) {
            TypeKind::Numeric { scalar, shape: Shape::Scalar } => write!(text, "{}1", letter(scalar)),
            TypeKind::Numeric { scalar, shape: Shape::Vector { size } } => {
                write!(text, "v{}{size}", letter(scalar))
            }
            TypeKind::Numeric { scalar, shape: Shape::Matrix { columns, rows } } => {
                write!(text, "m{}{columns}{rows}", letter(scalar))
            }
            TypeKind::Struct { id } if text.len() < MAX_LENGTH => {
                _ = write!(text, "struct-{}", &self.cx.symbols[types[id].name]);
                for member in &types[id].members {
                    text.push('-');
                    self.mangle(text, member.ty);
                }
                write!(text, "1")
            }
            kind @ (TypeKind::Image { image } | TypeKind::SampledImage { image }) => {
                let family = if image.storage {
                    "I"
                } else if kind == (TypeKind::Image { image }) {
                    "t"
                } else {
                    "s"
                };
                let (arrayed, shadow) =
                    (["", "A"][usize::from(image.arrayed)], ["", "S"][usize::from(image.depth)]);
                let dim = image.dim.name().and_then(|name| name.get(3..4)).unwrap_or_default();
                let samples = ["", "M"][usize::from(image.multisampled)];
                write!(text, "{}{family}{arrayed}{shadow}{dim}{samples}1", prefix(image.texel))
            }
            TypeKind::Sampler { .. } => write!(text, "p1"),
            _ => write!(text, "1"),
        };
        for (_, length) in std::iter::successors(types.as_array(ty), |&(element, _)| types.as_array(element))
        {
            _ = write!(
                text,
                "[{}]",
                length.and_then(|it| self.cx.constants.default_integer(it)).unwrap_or(0)
            );
        }
    }
}
