//! Makes and traces addresses, loads and stores.

use super::{Builder, Function, GlobalId, InstId, Operands, Value};
use crate::spv::{BuiltIn, Decoration, StorageClass};
use crate::{Const, Op, Symbol, Type};

impl Function {
    /// The address of the whole that `pointer` points into.
    pub fn root_of(&self, mut pointer: Value) -> Value {
        while let Some((Op::AccessChain, &[base, ..])) = self.definition(pointer) {
            pointer = base;
        }
        pointer
    }

    /// Likewise, with the indices that lead from there.
    pub fn path_of(&self, mut pointer: Value) -> (Value, Operands) {
        let mut indices = Operands::new();
        while let Some((Op::AccessChain, &[base, ref inner @ ..])) = self.definition(pointer) {
            indices.insert_from_slice(0, inner);
            pointer = base;
        }
        (pointer, indices)
    }
}

impl Builder<'_> {
    /// The storage class of `pointer`, and the type that it points to.
    ///
    /// # Panics
    /// If it is not a pointer.
    pub fn pointee(&self, pointer: Value) -> (StorageClass, Type) {
        self.cx.types.as_pointer(self.ty(pointer)).expect("a pointer")
    }

    /// The address of a new local that holds a `ty`.
    pub fn variable(&mut self, name: Symbol, ty: Type, initializer: Option<Const>) -> Value {
        let pointer = self.cx.types.pointer(StorageClass::Function, ty);
        let id = self.inst(Op::Variable, pointer, initializer.map(Value::from).as_slice());
        self.function[id].name = name;
        id.into()
    }

    /// What `pointer` points to.
    pub fn load(&mut self, pointer: Value) -> Value {
        self.inst(Op::Load, self.pointee(pointer).1, &[pointer]).into()
    }

    /// Stores `value` at `pointer`.
    pub fn store(&mut self, pointer: Value, value: Value) {
        self.inst(Op::Store, Type::VOID, &[pointer, value]);
    }

    /// The address of the part of `base` that `indices` pick, which is a `ty`.
    pub fn access(&mut self, base: Value, indices: &[Value], ty: Type) -> Value {
        if indices.is_empty() {
            return base;
        }
        let class = self.pointee(base).0;
        let pointer = self.cx.types.pointer(class, ty);
        let start = match self.function.definition(base) {
            // SPIRV-Cross cannot follow one chain through another into the inputs of a patch.
            Some((Op::AccessChain, outer)) if class == StorageClass::Input => outer,
            _ => std::slice::from_ref(&base),
        };
        let mut operands = Operands::new();
        start.iter().chain(indices).for_each(|&operand| operands.push(operand));
        self.inst(Op::AccessChain, pointer, &operands).into()
    }

    /// If `id` is an access chain, makes it point into the same memory as its base, which may have been replaced.
    #[inline]
    pub fn follow_class_of_base(&mut self, id: InstId) {
        if self.function[id].op == Op::AccessChain {
            let ((wanted, _), (class, ty)) =
                (self.pointee(self.function.operands(id)[0]), self.pointee(id.into()));
            if class != wanted {
                self.function[id].ty = self.cx.types.pointer(wanted, ty);
            }
        }
    }

    /// Whether a global, or some member of the block that it is, has a memory qualifier.
    pub fn is_qualified(&self, global: GlobalId, qualifier: Decoration) -> bool {
        let (variable, types) = (&self.module[global].variable, &self.cx.types);
        variable.decorations.has(qualifier)
            || (!variable.class.is_read_only()
                && types.as_struct(types.innermost(variable.ty)).is_some_and(|block| {
                    types[block].members.iter().any(|member| member.decorations.has(qualifier))
                }))
    }

    /// Whether `pointer` points into a global that may change though nothing stores to it.
    pub fn is_volatile(&self, pointer: Value) -> bool {
        self.function.root_of(pointer).as_global().is_some_and(|global| {
            self.is_qualified(global, Decoration::Volatile)
                || self.module[global].variable.builtin() == Some(BuiltIn::HelperInvocation)
        })
    }

    /// The address that `value` was loaded from, if loading it again at any time would give the same.
    pub fn read_only_source(&self, value: Value) -> Option<Value> {
        let (Op::Load, &[pointer]) = self.function.definition(value)? else { return None };
        self.pointee(pointer).0.is_read_only().then_some(pointer)
    }
}
