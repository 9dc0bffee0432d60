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

        impl $crate::text::Field for $name {
            fn write(&self, w: &mut $crate::text::Writer) {
                w.enter_derived(match self { $($name::$variant { .. } => stringify!($variant),)* });
                match self {
                    $($name::$variant $({ $($field),* })? => { $($($field.write(w);)*)? })*
                }
                w.leave();
            }

            fn read(r: &mut $crate::text::Reader) -> $crate::text::Result<Self> {
                let value = $(if r.enter_if(stringify!($variant))? {
                    $name::$variant $({ $($field: $crate::text::Field::read(r)?),* })?
                } else)* {
                    return Err(r.expected_one_of(&[$(stringify!($variant)),*]));
                };
                r.leave().map(|()| value)
            }
        }

        #[allow(unused_variables)]
        impl<M, N> $crate::children::Children<M, N> for $name
        where
            $($($($ty: $crate::children::Children<M, N>,)*)?)*
        {
            #[inline]
            fn children(&self, module: &M, visit: &mut impl FnMut(N)) {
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

        impl $crate::text::Field for $name {
            fn write(&self, w: &mut $crate::text::Writer) {
                w.at(self.span, |w| w.derived(stringify!($name), |w| { $(self.$field.write(w);)* }));
            }

            fn read(r: &mut $crate::text::Reader) -> $crate::text::Result<Self> {
                r.at(|r, span| {
                    r.named(stringify!($name), |r| Ok($name { $($field: $crate::text::Field::read(r)?,)* span }))
                })
            }
        }

        impl<M, N> $crate::children::Children<M, N> for $name
        where
            $($ty: $crate::children::Children<M, N>,)*
        {
            #[inline]
            fn children(&self, module: &M, visit: &mut impl FnMut(N)) {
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

        impl $crate::text::Field for $name {
            fn write(&self, w: &mut $crate::text::Writer) {
                let default = Self::default();
                w.derived(stringify!($name), |w| {
                    $(w.unless_default(stringify!($field), &self.$field, &default.$field);)*
                });
            }

            fn read(r: &mut $crate::text::Reader) -> $crate::text::Result<Self> {
                let mut record = Self::default();
                r.named(stringify!($name), |r| {
                    while $(r.field(stringify!($field), &mut record.$field)?)||* {}
                    r.peek().map_or(Ok(()), |_| Err(r.expected_one_of(&[$(stringify!($field)),*])))
                })?;
                Ok(record)
            }
        }
    };
}

/// How a Rust name is written: `DoWhile` and `do_while` are both `do-while`.
pub(super) fn to_head(name: &str) -> String {
    head_characters(name).collect()
}

pub(super) fn is_head(head: &str, name: &str) -> bool {
    head.chars().eq(head_characters(name))
}

fn head_characters(name: &str) -> impl Iterator<Item = char> {
    name.char_indices().flat_map(|(index, character)| {
        let hyphen = character == '_' || (index > 0 && character.is_ascii_uppercase());
        hyphen.then_some('-').into_iter().chain((character != '_').then(|| character.to_ascii_lowercase()))
    })
}
