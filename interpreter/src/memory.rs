//! Pointers, and the memory behind them.
//!
//! Memory is a tree of values for each variable, so a pointer is a variable and a path. Device addresses and
//! texels each get a tree of their own on first use; two addresses never overlap.

use std::cell::RefCell;
use std::rc::Rc;

use nanoshade_ir::typed::Swizzle;
use nanoshade_ir::{Scalar, Type};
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
    /// For a place of the typed tree, some components of the vector at the end of the path.
    components: Option<Swizzle>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum Root {
    Cell(Cell),
    Physical { address: u64, ty: Type },
    Texel { identity: u64, scalar: Scalar },
}

impl Pointer {
    fn whole(root: Root) -> Value {
        Value::Pointer(Rc::new(Pointer { root, path: SmallVec::new(), components: None }))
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
            count => texel.swizzled(Swizzle::new(0..count.min(4))),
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
            let picked = |components: Swizzle| components.get(index?).map(|&index| index.into());
            let Some(index) = part.components.take().map_or(index, picked) else { return Value::Undefined };
            part.path.push(index);
        }
        Value::Pointer(Rc::new(part))
    }

    pub(crate) fn swizzled(&self, outer: Swizzle) -> Value {
        let Value::Pointer(vector) = self else { return Value::Undefined };
        let components = Some(vector.components.map_or(outer, |inner| inner.then(outer)));
        Value::Pointer(Rc::new(Pointer { components, ..Pointer::clone(vector) }))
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
        Ok(whole.at(&pointer.path).and_then(|value| match pointer.components {
            None => Some(value.clone()),
            Some(components) => components.iter().map(|&index| value.at(&[index.into()]).cloned()).collect(),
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
        let Some(components) = pointer.components else {
            *target = value;
            return Ok(());
        };
        for (&index, component) in components.iter().zip(value.components()) {
            *target.at_mut(&[index.into()]).ok_or(Reason::WildStore)? = component.clone();
        }
        Ok(())
    }
}
