//! The text of the fields that any IR may hold.

use std::any::Any;
use std::fmt::Debug;
use std::str::FromStr;

use super::{Field, Ir, Reader, Result, Writer};
use crate::options::Version;
use crate::spv::{BuiltIn, Decoration, StorageClass};
use crate::{
    Annotation, Annotations, Const, EntryPoint, Flags, List, Operand, Pool, Scalar, Symbol, Variable,
};

macro_rules! written_as_rust_does {
    ($($ty:ty: $what:literal $format:literal,)*) => {$(
        impl<M: Ir> Field<M> for $ty {
            fn write(&self, w: &mut Writer<M>) {
                w.formatted(format_args!($format, self));
            }

            fn read(r: &mut Reader<M>) -> Result<Self> {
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

impl<M: Ir> Field<M> for Symbol {
    fn write(&self, w: &mut Writer<M>) {
        w.atom(&w.cx.symbols[*self]);
    }

    fn read(r: &mut Reader<M>) -> Result<Self> {
        let text = r.parse("a name", Some)?;
        Ok(r.cx.symbols.intern(text))
    }
}

impl<M: Ir> Field<M> for Scalar {
    fn write(&self, w: &mut Writer<M>) {
        w.atom(self.name());
    }

    fn read(r: &mut Reader<M>) -> Result<Self> {
        r.parse("a scalar type", |text| Scalar::ALL.iter().copied().find(|scalar| scalar.name() == text))
    }
}

/// One flag. A set of them is written as one `!` note each.
impl<M: Ir> Field<M> for Flags {
    fn write(&self, w: &mut Writer<M>) {
        w.atom(self.iter_names().next().map_or("", |(name, _)| name));
    }

    fn read(r: &mut Reader<M>) -> Result<Self> {
        r.parse("a flag", Flags::from_name)
    }
}

impl<M: Ir, T: Field<M>> Field<M> for Option<T> {
    fn write(&self, w: &mut Writer<M>) {
        match self {
            Some(value) => value.write(w),
            None => w.absent(),
        }
    }

    fn read(r: &mut Reader<M>) -> Result<Self> {
        if r.absent() { Ok(None) } else { T::read(r).map(Some) }
    }

    fn children(&self, module: &M, visit: &mut impl FnMut(M::Child)) {
        self.iter().for_each(|value| value.children(module, visit));
    }
}

impl<M: Ir, T: Field<M>> Field<M> for Vec<T> {
    fn write(&self, w: &mut Writer<M>) {
        w.brackets(|w| self.iter().for_each(|item| item.write(w)));
    }

    fn read(r: &mut Reader<M>) -> Result<Self> {
        r.many(T::read)
    }

    fn children(&self, module: &M, visit: &mut impl FnMut(M::Child)) {
        self.iter().for_each(|item| item.children(module, visit));
    }
}

/// A module that keeps lists of `T`.
pub trait Pooled<T> {
    fn pool(&self) -> &Pool<T>;
    fn pool_mut(&mut self) -> &mut Pool<T>;
}

impl<M: Ir + Pooled<T>, T: Field<M>> Field<M> for List<T> {
    fn write(&self, w: &mut Writer<M>) {
        w.brackets(|w| w.module.pool()[*self].iter().for_each(|item| item.write(w)));
    }

    fn read(r: &mut Reader<M>) -> Result<Self> {
        let items = r.many(T::read)?;
        Ok(r.module.pool_mut().add(items))
    }

    fn children(&self, module: &M, visit: &mut impl FnMut(M::Child)) {
        module.pool()[*self].iter().for_each(|item| item.children(module, visit));
    }
}

/// A number is bare, a builtin goes by its name, and anything else is `(id constant)` or `(text string)`.
impl<M: Ir, K: FromStr + Debug + Any> Field<M> for Annotation<K> {
    fn write(&self, w: &mut Writer<M>) {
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

    fn read(r: &mut Reader<M>) -> Result<Self> {
        let kind =
            r.peek().and_then(|head| head.parse().ok()).ok_or_else(|| r.expected("a SPIR-V enumerant"))?;
        let operand = |r: &mut Reader<M>| match r.peek() {
            Some("id") => r.named("id", Const::read).map(Operand::Id),
            Some("text") => r.named("text", Symbol::read).map(Operand::Text),
            _ => BuiltIn::read(r).map(|number| Operand::Number(number.0)),
        };
        r.list(|r, _| Ok(Annotation { kind, operands: r.many(operand)?.into() }))
    }
}

impl<M: Ir, K: Copy + PartialEq> Field<M> for Annotations<K>
where
    Annotation<K>: Field<M>,
{
    fn write(&self, w: &mut Writer<M>) {
        w.brackets(|w| self.iter().for_each(|annotation| annotation.write(w)));
    }

    fn read(r: &mut Reader<M>) -> Result<Self> {
        Ok(r.many(Annotation::read)?.into_iter().collect())
    }
}

impl<M: Ir> Writer<'_, M> {
    /// Adds one `!` note to the open node for each annotation.
    pub fn annotate<K: Copy + PartialEq>(&mut self, annotations: &Annotations<K>)
    where
        Annotation<K>: Field<M>,
    {
        annotations.iter().for_each(|annotation| self.note('!', |w| annotation.write(w)));
    }
}

impl<M: Ir> Reader<'_, M> {
    /// Reads the `!` notes of the next item.
    pub fn annotations<K: Copy + PartialEq>(&mut self) -> Result<Annotations<K>>
    where
        Annotation<K>: Field<M>,
    {
        Ok(self.notes('!')?.into_iter().collect())
    }
}

impl<M: Ir, F: Field<M>> Field<M> for EntryPoint<F> {
    fn write(&self, w: &mut Writer<M>) {
        w.list("entry-point", |w| {
            self.name.write(w);
            self.stage.write(w);
            self.function.write(w);
            w.annotate(&self.modes);
        });
    }

    fn read(r: &mut Reader<M>) -> Result<Self> {
        let modes = r.annotations()?;
        r.named("entry-point", |r| {
            Ok(EntryPoint { name: Field::read(r)?, stage: Field::read(r)?, function: F::read(r)?, modes })
        })
    }
}

/// Writes `($name :type Class !decoration... =initializer)`. The class `Function` goes unsaid.
pub fn write_variable<M: Ir>(w: &mut Writer<M>, name: String, variable: &Variable) {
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
pub fn read_variable<M: Ir>(r: &mut Reader<M>) -> Result<Variable> {
    r.at(|r, span| {
        let ty = r.note(':')?.ok_or_else(|| r.error("a variable needs a `:type`"))?;
        let (decorations, initializer) = (r.annotations()?, r.note('=')?);
        r.list(|r, name| {
            let class = Option::read(r)?.unwrap_or(StorageClass::Function);
            Ok(Variable { name: r.source_name("$", name), ty, class, decorations, initializer, span })
        })
    })
}
