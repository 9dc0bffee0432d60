//! The GLSL extensions, from `tables/glsl/extensions.def`.
#![allow(non_upper_case_globals)]

use nanoshade_ir::Symbol;
use nanoshade_ir::hir::Profile;

/// A GLSL extension that is implemented.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Extension(u16);

struct Row {
    name: Symbol,
    in_desktop: bool,
    in_es: bool,
    implies: &'static [Extension],
}

macro_rules! extensions {
    ($($name:ident = $index:literal, $symbol:literal, $desktop:literal, $es:literal, [$($implied:ident)*];)*) => {
        #[allow(dead_code)]
        impl Extension {
            $(pub(crate) const $name: Extension = Extension($index);)*
        }

        const ROWS: &[Row] = &[$(Row {
            name: Symbol::from_index($symbol),
            in_desktop: $desktop,
            in_es: $es,
            implies: &[$(Extension::$implied),*],
        }),*];
    };
}

include!(concat!(env!("OUT_DIR"), "/extensions.rs"));

impl Extension {
    /// How many there are.
    pub const COUNT: usize = ROWS.len();

    /// Every extension.
    pub fn all() -> impl Iterator<Item = Extension> {
        (0..Extension::COUNT as u16).map(Extension)
    }

    /// The extension with this name, `GL_` and all.
    pub fn named(name: Symbol) -> Option<Extension> {
        ROWS.binary_search_by_key(&name.index(), |row| row.name.index())
            .ok()
            .map(|index| Extension(index as u16))
    }

    /// Its name, `GL_` and all.
    pub fn name(self) -> Symbol {
        ROWS[self.index()].name
    }

    /// Whether shaders of this profile have it, and so its macro.
    pub fn is_in(self, profile: Profile) -> bool {
        let row = &ROWS[self.index()];
        if profile == Profile::Es { row.in_es } else { row.in_desktop }
    }

    /// The others that enabling it enables.
    pub fn implies(self) -> &'static [Extension] {
        ROWS[self.index()].implies
    }

    /// Its position in [`Extension::all`].
    pub const fn index(self) -> usize {
        self.0 as usize
    }
}
