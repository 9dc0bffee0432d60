//! Functions, and the ids of their values.

use cranelift_entity::SecondaryMap;
use nanoshade_ir::ssa::{Function, FunctionId, GlobalId, InstId, Value, ValueKind};
use nanoshade_ir::{Op, Type};
use smallvec::SmallVec;

use crate::control_flow::Flow;
use crate::section::{Section, Words};
use crate::{Emitter, Id};

#[derive(Clone, Copy, Default)]
pub(crate) struct FunctionState {
    id: Id,
    /// Its position in `reached`.
    pub position: usize,
}

/// A function that is or will be written, with what it mentions.
pub(crate) struct Reached {
    pub function: FunctionId,
    pub globals: SmallVec<[GlobalId; 16]>,
    pub callees: SmallVec<[FunctionId; 4]>,
}

/// What is known of the function being written. One serves them all, to keep its allocations.
#[derive(Default)]
pub(crate) struct Body {
    /// The function's position in `reached`.
    pub position: usize,
    pub values: SecondaryMap<InstId, Id>,
    /// The variables, which go at the start of the first block.
    pub variables: Section,
    pub flow: Flow,
}

impl Emitter<'_> {
    /// The id of `function`, which is queued for writing when first mentioned.
    pub fn function_id(&mut self, function: FunctionId) -> Id {
        if self.function_ids[function].id == 0 {
            self.function_ids[function] = FunctionState { id: self.fresh_id(), position: self.reached.len() };
            self.reached.push(Reached { function, globals: SmallVec::new(), callees: SmallVec::new() });
        }
        self.function_ids[function].id
    }

    /// Writes the queued functions, and those that they call.
    pub fn functions(&mut self) {
        while let Some(&Reached { function, .. }) = self.reached.get(self.body.position) {
            self.function(self.function_ids[function].id, &self.module.functions[function]);
            self.body.position += 1;
        }
    }

    fn function(&mut self, id: Id, function: &Function) {
        self.body.values.clear();
        self.body.values.resize(function.insts.len());
        let parameters = &function[function.entry].parameters;
        let types = [function.result].into_iter().chain(parameters.iter().map(|&each| function[each].ty));
        let signature: Words = types.map(|ty| self.computed_type(ty)).collect();
        let ty = self.shared_type(Op::TypeFunction, &signature);
        let control = function.control.iter().fold(0, |mask, hint| mask | hint.kind.0);
        self.code.write(Op::Function, &[signature[0], id, control, ty]);
        self.name(&[id], function.name);
        self.decorate(&[id], &function.decorations);

        for (&parameter, &ty) in parameters.iter().zip(&signature[1..]) {
            let (id, inst) = (self.define(parameter), &function[parameter]);
            self.code.write(Op::FunctionParameter, &[ty, id]);
            self.name(&[id], inst.name);
            self.mark_flags(id, inst.flags);
            self.mark_aliasing(id, inst.ty);
        }
        let after_first_label = self.code.len() + 2;
        self.blocks(function, id);
        self.code.write(Op::FunctionEnd, &[]);
        if let Some(origins) = &mut self.origins {
            origins.push((self.code.len(), function.span));
            let first = origins.partition_point(|&(end, _)| end < after_first_label);
            origins.insert(first, (after_first_label, function.span));
            origins[first..].iter_mut().for_each(|(end, _)| *end += self.body.variables.len());
        }
        self.code.insert(after_first_label, &mut self.body.variables);
    }

    /// Gives `inst` its id.
    #[inline]
    pub fn define(&mut self, inst: InstId) -> Id {
        self.body.values[inst] = self.fresh_id();
        self.body.values[inst]
    }

    /// The word that stands for `value` as an operand. Definitions are written before their uses.
    #[inline]
    pub fn value(&mut self, value: Value) -> u32 {
        let known = value.as_inst().map(|inst| self.body.values[inst]);
        known.or_else(|| self.known_constant(value.as_const()?)).unwrap_or_else(|| self.mention(value))
    }

    fn mention(&mut self, value: Value) -> u32 {
        match value.kind() {
            ValueKind::Inst(inst) => self.body.values[inst],
            ValueKind::Const(constant) => self.constant(constant),
            ValueKind::Global(global) => self.use_global(global),
            ValueKind::Function(callee) => {
                self.reached[self.body.position].callees.push(callee);
                self.function_id(callee)
            }
        }
    }

    #[inline]
    pub fn type_of(&self, function: &Function, value: Value) -> Type {
        self.module.type_of(self.cx, function, value)
    }
}
