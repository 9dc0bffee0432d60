//! The static form of the files in `tables/`.

use nanoshade_ir::Symbol;

use crate::gate::Gate;

/// Rows of `T`, found by name.
pub struct Table<T: 'static> {
    /// The rows of symbol `n` are `rows[starts[n]..starts[n + 1]]`.
    pub starts: &'static [u16],
    pub rows: &'static [(Gate, T)],
}

impl<T> Table<T> {
    /// The rows with this name, in the order of the file.
    #[inline]
    pub fn get(&self, name: Symbol) -> &'static [(Gate, T)] {
        match self.starts.get(name.index()..) {
            Some(&[start, end, ..]) => &self.rows[start.into()..end.into()],
            _ => &[],
        }
    }

    /// Every row, with its name.
    pub fn iter(&self) -> impl Iterator<Item = (Symbol, Gate, &'static T)> {
        let names = (0..self.starts.len()).map(Symbol::from_index);
        names.flat_map(|name| self.get(name).iter().map(move |(gate, row)| (name, *gate, row)))
    }
}

/// The compiled form of the table `name`.
macro_rules! include_table {
    ($name:literal) => {
        include!(concat!(env!("OUT_DIR"), "/", $name, ".rs"))
    };
}

pub(crate) use include_table;
