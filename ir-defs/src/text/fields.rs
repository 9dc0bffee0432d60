//! The text of the fields that any IR may hold.

use std::any::Any;
use std::fmt::Debug;
use std::str::FromStr;

use super::{Field, Reader, Result, Writer};
use crate::options::Version;
use crate::spv::{BuiltIn, Decoration, StorageClass};
use crate::{
    Annotation, Annotations, Const, EntryPoint, Flags, List, Operand, Pool, Scalar, Symbol, Variable,
};

macro_rules! written_as_rust_does {
    ($($ty:ty: $what:literal $format:literal,)*) => {$(
        impl Field for $ty {
            fn write(&self, w: &mut Writer) {
                w.formatted(format_args!($format, self));
            }

            fn read(r: &mut Reader) -> Result<Self> {
                r.parse($what, |text| text.parse().ok())
            }
        }
    )*};
}

written_as_rust_does! {
    bool: "`true` or `false`" "{}",
    u8: "a small number" "{}",
    u32: "a number" "{}",
    u64: "a number" "{}",
    i64: "a number" "{}",
    f64: "a number" "{:?}",
    String: "text" "{}",
    Version: "a version" "{}",
}

impl Field for Symbol {
    fn write(&self, w: &mut Writer) {
        w.atom(&w.cx.symbols[*self]);
    }

    fn read(r: &mut Reader) -> Result<Self> {
        let text = r.parse("a name", Some)?;
        Ok(r.cx.symbols.intern(text))
    }
}

impl Field for Scalar {
    fn write(&self, w: &mut Writer) {
        w.atom(self.name());
    }

    fn read(r: &mut Reader) -> Result<Self> {
        r.parse("a scalar type", |text| Scalar::ALL.iter().copied().find(|scalar| scalar.name() == text))
    }
}

/// One flag. A set of them is written as one `!` note each.
impl Field for Flags {
    fn write(&self, w: &mut Writer) {
        w.atom(self.iter_names().next().map_or("", |(name, _)| name));
    }

    fn read(r: &mut Reader) -> Result<Self> {
        r.parse("a flag", Flags::from_name)
    }
}

impl<T: Field> Field for Option<T> {
    fn write(&self, w: &mut Writer) {
        match self {
            Some(value) => value.write(w),
            None => w.absent(),
        }
    }

    fn read(r: &mut Reader) -> Result<Self> {
        if r.absent() { Ok(None) } else { T::read(r).map(Some) }
    }
}

impl<T: Field> Field for Vec<T> {
    fn write(&self, w: &mut Writer) {
        w.brackets(|w| self.iter().for_each(|item| item.write(w)));
    }

    fn read(r: &mut Reader) -> Result<Self> {
        r.many(T::read)
    }
}

/// What a module keeps [`List`]s of.
pub trait Pooled: Sized + 'static {
    fn pool<'a>(w: &Writer<'a>) -> &'a Pool<Self>;
    fn pool_mut<'r>(r: &'r mut Reader) -> &'r mut Pool<Self>;
}

impl<T: Field + Pooled> Field for List<T> {
    fn write(&self, w: &mut Writer) {
        w.brackets(|w| T::pool(w)[*self].iter().for_each(|item| item.write(w)));
    }

    fn read(r: &mut Reader) -> Result<Self> {
        let items = r.many(T::read)?;
        Ok(T::pool_mut(r).add(items))
    }
}

/// A number is bare, a builtin goes by its name, and anything else is `(id constant)` or `(text string)`.
impl<K: FromStr + Debug + Any> Field for Annotation<K> {
    fn write(&self, w: &mut Writer) {
        let is_builtin = (&self.kind as &dyn Any).downcast_ref() == Some(&Decoration::BuiltIn);
        w.list(format!("{:?}", self.kind), |w| {
            for operand in &self.operands {
                match *operand {
                    Operand::Number(number) if is_builtin => BuiltIn(number).write(w),
                    Operand::Number(number) => number.write(w),
                    Operand::Id(constant) => w.list("id", |w| constant.write(w)),
                    Operand::Text(text) => w.list("text", |w| text.write(w)),
                }
            }
        });
    }

    fn read(r: &mut Reader) -> Result<Self> {
        let kind =
            r.peek().and_then(|head| head.parse().ok()).ok_or_else(|| r.expected("a SPIR-V enumerant"))?;
        let operand = |r: &mut Reader| match r.peek() {
            Some("id") => r.named("id", Const::read).map(Operand::Id),
            Some("text") => r.named("text", Symbol::read).map(Operand::Text),
            _ => BuiltIn::read(r).map(|number| Operand::Number(number.0)),
        };
        r.list(|r, _| Ok(Annotation { kind, operands: r.many(operand)?.into() }))
    }
}

impl<K: Copy + PartialEq> Field for Annotations<K>
where
    Annotation<K>: Field,
{
    fn write(&self, w: &mut Writer) {
        w.brackets(|w| self.iter().for_each(|annotation| annotation.write(w)));
    }

    fn read(r: &mut Reader) -> Result<Self> {
        Ok(r.many(Annotation::read)?.into_iter().collect())
    }
}

impl Writer<'_> {
    /// Adds one `!` note to the open node for each annotation.
    pub fn annotate<K: Copy + PartialEq>(&mut self, annotations: &Annotations<K>)
    where
        Annotation<K>: Field,
    {
        annotations.iter().for_each(|annotation| self.note('!', |w| annotation.write(w)));
    }
}

impl Reader<'_> {
    /// Reads the `!` notes of the next item.
    pub fn annotations<K: Copy + PartialEq>(&mut self) -> Result<Annotations<K>>
    where
        Annotation<K>: Field,
    {
        Ok(self.notes('!')?.into_iter().collect())
    }
}

impl<F: Field> Field for EntryPoint<F> {
    fn write(&self, w: &mut Writer) {
        w.list("entry-point", |w| {
            self.name.write(w);
            self.stage.write(w);
            self.function.write(w);
            w.annotate(&self.modes);
        });
    }

    fn read(r: &mut Reader) -> Result<Self> {
        let modes = r.annotations()?;
        r.named("entry-point", |r| {
            Ok(EntryPoint { name: Field::read(r)?, stage: Field::read(r)?, function: F::read(r)?, modes })
        })
    }
}

/// Writes `($name :type Class !decoration... =initializer)`. The class `Function` goes unsaid.
pub fn write_variable(w: &mut Writer, name: String, variable: &Variable) {
    w.at(variable.span, |w| {
        w.list(name, |w| {
            w.note(':', |w| variable.ty.write(w));
            Some(variable.class).filter(|&class| class != StorageClass::Function).write(w);
            w.annotate(&variable.decorations);
            variable.initializer.iter().for_each(|value| w.note('=', |w| value.write(w)));
        })
    });
}

/// Reads what [`write_variable`] writes.
pub fn read_variable(r: &mut Reader) -> Result<Variable> {
    r.at(|r, span| {
        let ty = r.note(':')?.ok_or_else(|| r.error("a variable needs a `:type`"))?;
        let (decorations, initializer) = (r.annotations()?, r.note('=')?);
        r.list(|r, name| {
            let class = Option::read(r)?.unwrap_or(StorageClass::Function);
            Ok(Variable { name: r.source_name("$", name), ty, class, decorations, initializer, span })
        })
    })
}
