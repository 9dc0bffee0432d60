//! The text of types: `f32`, `f32x4`, `f32x4x3` (4 columns), a struct's name, or a derived [`TypeKind`].

use cranelift_entity::EntityRef;

use super::derive::is_head;
use super::{Field, Reader, Result, Writer};
use crate::{Member, Scalar, Shape, Struct, StructId, Symbol, Type, TypeKind, limits};

const DERIVED: [&str; 9] =
    ["Error", "Void", "Array", "Image", "SampledImage", "Sampler", "Pointer", "Parametric", "Opaque"];

/// What starts the names of other things than structs.
const SIGILS: [char; 5] = ['$', '&', '%', '^', '\''];

/// Goes before the name of a struct, such as `$Global`, that starts with one of those.
const ESCAPE: &str = "~";

/// Whether a struct of this name would be mistaken for another type.
pub(super) fn is_reserved(name: &str) -> bool {
    numeric_type(name).is_some() || DERIVED.iter().any(|variant| is_head(name, variant))
}

/// How a dump writes a numeric type, such as `f32x4`.
pub fn numeric_name(scalar: Scalar, shape: Shape) -> String {
    match shape {
        Shape::Scalar => scalar.name().to_owned(),
        Shape::Vector { size } => format!("{}x{size}", scalar.name()),
        Shape::Matrix { columns, rows } => format!("{}x{columns}x{rows}", scalar.name()),
    }
}

pub(super) fn numeric_type(name: &str) -> Option<Type> {
    Scalar::ALL.iter().find_map(|&scalar| {
        let shape = match *name.strip_prefix(scalar.name())?.as_bytes() {
            [] => Shape::Scalar,
            [b'x', size @ b'1'..=b'4'] => Shape::Vector { size: size - b'0' },
            [b'x', columns @ b'1'..=b'4', b'x', rows @ b'1'..=b'4'] => {
                Shape::Matrix { columns: columns - b'0', rows: rows - b'0' }
            }
            _ => return None,
        };
        Some(Type::numeric(scalar, shape))
    })
}

impl Field for Type {
    fn write(&self, w: &mut Writer) {
        match w.cx.types.kind(*self) {
            TypeKind::Numeric { scalar, shape } => w.atom(numeric_name(scalar, shape)),
            TypeKind::Struct { id } => id.write(w),
            // A chain of pointers may be of any length, or a cycle, so a pointee is defined later.
            TypeKind::Pointer { class, pointee } if let Some(id) = w.cx.types.as_struct(pointee) => {
                w.pointees.push(id);
                let name = w.struct_name(id);
                w.list("pointer", |w| {
                    class.write(w);
                    w.atom(name);
                });
            }
            kind => kind.write(w),
        }
    }

    fn read(r: &mut Reader) -> Result<Self> {
        let kind = match r.peek() {
            Some(head) if numeric_type(head).is_some() => return r.parse("a type", numeric_type),
            Some(head) if is_reserved(head) => TypeKind::read(r)?,
            Some(_) => TypeKind::Struct { id: StructId::read(r)? },
            None => return Err(r.expected("a type")),
        };
        Ok(r.cx.types.intern(kind))
    }
}

impl Field for StructId {
    fn write(&self, w: &mut Writer) {
        let name = w.define_struct(*self);
        w.atom(name);
    }

    fn read(r: &mut Reader) -> Result<Self> {
        let name = r.peek().ok_or_else(|| r.expected("a struct"))?;
        let index = r.mention(name, |r| r.cx.types.declare_struct().as_u32());
        r.parse("a struct", |_| (!name.starts_with(SIGILS)).then(|| StructId::from_u32(index)))
    }
}

impl Writer<'_> {
    fn struct_name(&mut self, id: StructId) -> String {
        let name = &self.cx.symbols[self.cx.types[id].name];
        let escape = if name.starts_with(SIGILS) || name.starts_with(ESCAPE) { ESCAPE } else { "" };
        self.name("", id.index(), &[escape, name].concat()).0
    }

    /// Makes sure that the text defines a struct, and returns its name.
    pub(crate) fn define_struct(&mut self, id: StructId) -> String {
        let (name, definition) = (self.struct_name(id), &self.cx.types[id]);
        if !self.name("struct ", id.index(), "").1 {
            return name;
        }
        let write_fields = |w: &mut Self| {
            w.atom(&name);
            definition.packing.iter().for_each(|packing| w.note('=', |w| packing.write(w)));
            w.annotate(&definition.decorations);
            for member in &definition.members {
                w.at(member.span, |w| {
                    w.list(&w.cx.symbols[member.name], |w| {
                        w.start_line();
                        w.note(':', |w| member.ty.write(w));
                        w.annotate(&member.decorations);
                    })
                });
            }
        };
        self.definition(|w| w.at(definition.span, |w| w.list("struct", write_fields)));
        name
    }
}

impl Reader<'_> {
    pub(super) fn struct_definition(&mut self) -> Result<()> {
        self.at(|r, span| {
            let (packing, decorations) = (r.note('=')?, r.annotations()?);
            r.list(|r, _| {
                let name = r.peek().ok_or_else(|| r.expected("the struct's name"))?;
                let id = StructId::read(r)?;
                let members = r.many(Self::member)?;
                r.define(name, |_| id.as_u32())?;
                let name = r.source_name(ESCAPE, name);
                r.cx.types.define_struct(id, Struct { name, members, decorations, packing, span });
                Ok(())
            })
        })
    }

    fn member(&mut self) -> Result<Member> {
        self.at(|r, span| {
            let ty = r.note(':')?.ok_or_else(|| r.error("a member needs a `:type`"))?;
            // Only a struct that is defined has a depth, so this also keeps a struct out of itself.
            let innermost = r.cx.types.innermost(ty);
            if r.cx.types.as_struct(innermost).is_some() && r.cx.types.depth(innermost) == 0 {
                return Err(r.error("a member's struct must be defined first"));
            } else if r.cx.types.depth(ty) > limits::NESTING {
                return Err(r.error("this nests too deeply"));
            }
            Ok(Member { decorations: r.annotations()?, name: Symbol::read(r)?, ty, span })
        })
    }
}
