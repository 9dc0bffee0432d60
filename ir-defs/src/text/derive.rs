//! Macros that take an ordinary definition, and add its printer, its parser and its traversal.

/// An enum whose variants are written `(variant-name field...)`. A variant's documentation covers its fields.
macro_rules! ir_enum {
    (
        $(#[$meta:meta])*
        pub enum $name:ident {
            $($(#[$doc:meta])* $variant:ident $({ $($field:ident: $ty:ty),* $(,)? })?,)*
        }
    ) => {
        $(#[$meta])*
        pub enum $name {
            $($(#[$doc])* $variant $({ $(#[doc = concat!("The variant's `", stringify!($field), "`.")] $field: $ty),* })?,)*
        }

        #[allow(unused_variables)]
        impl<M: $crate::text::Ir> $crate::text::Field<M> for $name
        where
            $($($($ty: $crate::text::Field<M>,)*)?)*
        {
            fn write(&self, w: &mut $crate::text::Writer<M>) {
                match self {
                    $($name::$variant $({ $($field),* })? => {
                        w.list($crate::text::to_head(stringify!($variant)), |w| { $($($field.write(w);)*)? })
                    })*
                }
            }

            fn read(r: &mut $crate::text::Reader<M>) -> $crate::text::Result<Self> {
                $(if r.peek().is_some_and(|head| $crate::text::is_head(head, stringify!($variant))) {
                    return r.list(|r, _| Ok($name::$variant $({ $($field: $crate::text::Field::read(r)?),* })?));
                })*
                let heads = [$(stringify!($variant)),*].map($crate::text::to_head);
                Err(r.expected(&format!("one of {}", heads.join(", "))))
            }

            fn children(&self, module: &M, visit: &mut impl FnMut(M::Child)) {
                match self {
                    $($name::$variant $({ $($field),* })? => { $($($field.children(module, visit);)*)? })*
                }
            }
        }
    };
}

/// A struct that is written `(struct-name field... @line)`. It gets a `span` besides the fields given.
macro_rules! ir_struct {
    (
        $(#[$meta:meta])*
        pub struct $name:ident { $($(#[$doc:meta])* pub $field:ident: $ty:ty,)* }
    ) => {
        $(#[$meta])*
        pub struct $name {
            $($(#[$doc])* pub $field: $ty,)*
            /// Where it stands.
            pub span: $crate::Span,
        }

        impl<M: $crate::text::Ir> $crate::text::Field<M> for $name
        where
            $($ty: $crate::text::Field<M>,)*
        {
            fn write(&self, w: &mut $crate::text::Writer<M>) {
                let head = $crate::text::to_head(stringify!($name));
                w.at(self.span, |w| w.list(head, |w| { $(self.$field.write(w);)* }));
            }

            fn read(r: &mut $crate::text::Reader<M>) -> $crate::text::Result<Self> {
                let head = $crate::text::to_head(stringify!($name));
                r.at(|r, span| r.named(&head, |r| Ok($name { $($field: $crate::text::Field::read(r)?,)* span })))
            }

            fn children(&self, module: &M, visit: &mut impl FnMut(M::Child)) {
                $(self.$field.children(module, visit);)*
            }
        }
    };
}

/// A struct with a default for each field, written `(struct-name (field-name value)...)` without the fields
/// that have theirs. Text written before a field was added therefore still reads.
macro_rules! ir_record {
    (
        $(#[$meta:meta])*
        pub struct $name:ident { $($(#[$doc:meta])* pub $field:ident: $ty:ty = $default:expr,)* }
    ) => {
        $(#[$meta])*
        pub struct $name {
            $($(#[$doc])* pub $field: $ty,)*
        }

        impl $name {
            /// The default, as a constant.
            pub const DEFAULT: $name = $name { $($field: $default,)* };
        }

        impl Default for $name {
            fn default() -> Self {
                $name::DEFAULT
            }
        }

        impl<M: $crate::text::Ir> $crate::text::Field<M> for $name {
            fn write(&self, w: &mut $crate::text::Writer<M>) {
                let default = Self::default();
                w.list($crate::text::to_head(stringify!($name)), |w| {
                    $(if self.$field != default.$field {
                        w.list($crate::text::to_head(stringify!($field)), |w| self.$field.write(w));
                    })*
                });
            }

            fn read(r: &mut $crate::text::Reader<M>) -> $crate::text::Result<Self> {
                let mut record = Self::default();
                r.named(&$crate::text::to_head(stringify!($name)), |r| {
                    while let Some(head) = r.peek() {
                        $(if $crate::text::is_head(head, stringify!($field)) {
                            record.$field = r.list(|r, _| $crate::text::Field::read(r))?;
                            continue;
                        })*
                        let heads = [$(stringify!($field)),*].map($crate::text::to_head);
                        return Err(r.expected(&format!("one of {}", heads.join(", "))));
                    }
                    Ok(())
                })?;
                Ok(record)
            }
        }
    };
}

/// How a Rust name is written: `DoWhile` and `do_while` are both `do-while`.
pub(crate) fn to_head(name: &str) -> String {
    head_characters(name).collect()
}

pub(crate) fn is_head(head: &str, name: &str) -> bool {
    head.chars().eq(head_characters(name))
}

fn head_characters(name: &str) -> impl Iterator<Item = char> {
    name.char_indices().flat_map(|(index, character)| {
        let hyphen = character == '_' || (index > 0 && character.is_ascii_uppercase());
        hyphen.then_some('-').into_iter().chain((character != '_').then(|| character.to_ascii_lowercase()))
    })
}
