//! Pointers, and the memory behind them.
//!
//! Memory is a tree of values for each variable, so a pointer is a variable and a path. Device addresses and
//! texels each get a tree of their own on first use; two addresses never overlap.

use std::cell::RefCell;
use std::rc::Rc;

use nanoshade_ir::fold::Lane;
use nanoshade_ir::typed::Swizzle;
use nanoshade_ir::{Scalar, Type, layout};
use smallvec::SmallVec;

use crate::inputs::{Key, digest};
use crate::machine::Machine;
use crate::{Reason, Result, Value};

pub type Cell = Rc<RefCell<Value>>;

/// The address of a variable, or of part of one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pointer {
    root: Root,
    path: SmallVec<[usize; 4]>,
    piece: Piece,
}

/// How much a place of the typed tree takes of the value at the end of its path.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Piece {
    Whole,
    Components(Swizzle),
    Elements { columns: Swizzle, rows: Swizzle },
    Bits { offset: u8, width: u8 },
}

impl Piece {
    /// The path to each scalar of a swizzle.
    fn paths(self) -> Vec<SmallVec<[usize; 4]>> {
        let indices: &[Swizzle] = match self {
            Piece::Components(components) => &[components],
            Piece::Elements { columns, rows } => &[columns, rows],
            _ => return Vec::new(),
        };
        (0..indices[0].len()).map(|at| indices.iter().map(|each| usize::from(each[at])).collect()).collect()
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum Root {
    Cell(Cell),
    Physical { address: u64, ty: Type },
    Texel { identity: u64, scalar: Scalar },
}

impl Pointer {
    fn whole(root: Root) -> Value {
        Value::Pointer(Rc::new(Pointer { root, path: SmallVec::new(), piece: Piece::Whole }))
    }

    pub(crate) fn to(cell: Cell) -> Value {
        Pointer::whole(Root::Cell(cell))
    }

    /// The address of a new variable.
    pub(crate) fn holding(value: Value) -> Value {
        Pointer::to(Rc::new(RefCell::new(value)))
    }

    pub(crate) fn physical(address: u64, ty: Type) -> Value {
        Pointer::whole(Root::Physical { address, ty })
    }

    /// The address of a texel, as the scalar or the vector `ty`.
    pub(crate) fn texel(identity: u64, ty: Type) -> Value {
        let Some((scalar, shape)) = ty.as_numeric() else { return Value::Undefined };
        let texel = Pointer::whole(Root::Texel { identity, scalar });
        match shape.count() {
            _ if ty.is_scalar() => texel.access([Some(0)]),
            count => texel.piece(Piece::Components(Swizzle::new(0..count.min(4)))),
        }
    }

    pub(crate) fn is_physical(&self) -> bool {
        matches!(self.root, Root::Physical { .. })
    }

    /// The number that a device address converts to.
    pub(crate) fn address(&self) -> u64 {
        let Root::Physical { address, .. } = self.root else { return 0 };
        self.path.iter().fold(address, |address, index| digest((address, index)))
    }
}

impl Value {
    /// The address of a part of what it points to. That is undefined if an index is.
    pub(crate) fn access(&self, indices: impl IntoIterator<Item = Option<usize>>) -> Value {
        let Value::Pointer(whole) = self else { return Value::Undefined };
        let mut part = Pointer::clone(whole);
        for index in indices {
            let index = match std::mem::replace(&mut part.piece, Piece::Whole) {
                Piece::Components(components) => index.and_then(|at| Some((*components.get(at)?).into())),
                _ => index,
            };
            let Some(index) = index else { return Value::Undefined };
            part.path.push(index);
        }
        Value::Pointer(Rc::new(part))
    }

    /// The address of a piece of what it points to.
    pub(crate) fn piece(&self, piece: Piece) -> Value {
        let Value::Pointer(whole) = self else { return Value::Undefined };
        let piece = match (whole.piece, piece) {
            (Piece::Components(inner), Piece::Components(outer)) => Piece::Components(inner.then(outer)),
            _ => piece,
        };
        Value::Pointer(Rc::new(Pointer { piece, ..Pointer::clone(whole) }))
    }
}

impl Machine<'_> {
    fn cell(&mut self, root: &Root) -> Result<Cell> {
        match *root {
            Root::Cell(ref cell) => Ok(cell.clone()),
            Root::Physical { address, ty } => {
                // Laying a type out makes a new one, of the same name and the same parts.
                let innermost = self.cx.types.innermost(ty);
                let name =
                    self.cx.types.as_struct(innermost).map(|id| &self.cx.symbols[self.cx.types[id].name]);
                let key = Key::new((address, name, innermost.shape(), self.setup.part_count(self.cx, ty)));
                self.outside(key, ty, || format!("(*{address:#x})"))
            }
            Root::Texel { identity, scalar } => {
                self.outside(Key::new((identity, scalar)), Type::vector(scalar, 4), || "a texel".into())
            }
        }
    }

    /// What `pointer` points to, unless it is undefined or out of bounds.
    pub fn try_load(&mut self, pointer: &Value) -> Result<Option<Value>> {
        let Value::Pointer(pointer) = pointer else { return Ok(None) };
        let cell = self.cell(&pointer.root)?;
        let whole = cell.borrow();
        Ok(whole.at(&pointer.path).and_then(|value| match pointer.piece {
            Piece::Whole => Some(value.clone()),
            Piece::Bits { offset, width } => value.lane().map(|Lane { scalar, bits }| {
                let top = bits << (64 - offset - width);
                let field = if scalar.is_signed() {
                    (top as i64 >> (64 - width)) as u64
                } else {
                    top >> (64 - width)
                };
                Value::Scalar(scalar, scalar.truncate(field))
            }),
            swizzle => swizzle.paths().iter().map(|path| value.at(path).cloned()).collect(),
        }))
    }

    pub fn load(&mut self, pointer: &Value, ty: Type) -> Result<Value> {
        self.try_load(pointer)?.map_or_else(|| self.undefined(ty), Ok)
    }

    pub fn store(&mut self, pointer: &Value, value: Value) -> Result {
        match self.store_in_bounds(pointer, value) {
            Err(Reason::WildStore) if self.setup.is_robust => Ok(()),
            result => result,
        }
    }

    fn store_in_bounds(&mut self, pointer: &Value, value: Value) -> Result {
        let Value::Pointer(pointer) = pointer else { return Err(Reason::WildStore) };
        let cell = self.cell(&pointer.root)?;
        let mut whole = cell.borrow_mut();
        let target = whole.at_mut(&pointer.path).ok_or(Reason::WildStore)?;
        match pointer.piece {
            Piece::Whole => *target = value,
            Piece::Bits { offset, width } => {
                let mask = u64::MAX >> (64 - width) << offset;
                *target = target.lane().zip(value.lane()).map_or(Value::Undefined, |(old, new)| {
                    Value::Scalar(old.scalar, old.bits & !mask | new.bits << offset & mask)
                });
            }
            swizzle => {
                for (path, component) in swizzle.paths().iter().zip(value.components()) {
                    *target.at_mut(path).ok_or(Reason::WildStore)? = component.clone();
                }
            }
        }
        Ok(())
    }

    /// Loads a `ty` from `start` in a byte-address buffer or, given a value, stores that there.
    pub fn access_bytes(
        &mut self,
        buffer: &Value,
        start: &Value,
        ty: Type,
        stored: Option<&Value>,
    ) -> Result<Value> {
        let mut value = stored.cloned().map_or_else(|| self.undefined(ty), Ok)?;
        let mut leaves = Vec::new();
        value.add_leaves(&mut leaves);
        for (leaf, (scalar, offset)) in
            leaves.into_iter().zip(layout::in_byte_buffer(self.cx, ty).unwrap_or_default())
        {
            let byte = start.index().map(|start| (start as u32).wrapping_add(offset) as usize);
            let half = Piece::Bits { offset: byte.map_or(0, |byte| byte as u8 % 4 / 2 * 16), width: 16 };
            let mut loaded = Some(0);
            for index in 0..scalar.bits().div_ceil(32) as usize {
                let word = buffer.access([Some(0), byte.map(|byte| byte / 4 + index)]);
                let word = if scalar.bits() == 16 { word.piece(half) } else { word };
                if stored.is_some() {
                    let bits = leaf.lane().map(|lane| u64::from((lane.bits >> (32 * index)) as u32));
                    self.store(
                        &word,
                        bits.map_or(Value::Undefined, |bits| Value::Scalar(Scalar::U32, bits)),
                    )?;
                }
                let bits = self.load(&word, Type::U32)?.lane();
                loaded = loaded.zip(bits).map(|(low, lane)| low | lane.bits << (32 * index));
            }
            let loaded = loaded.map(|bits| if scalar == Scalar::Bool { bits.min(1) } else { bits });
            *leaf = loaded.map_or(Value::Undefined, |bits| Value::Scalar(scalar, bits));
        }
        Ok(value)
    }
}
