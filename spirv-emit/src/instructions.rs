//! The instructions inside a block.

use nanoshade_ir::spv::{MemoryAccess, StorageClass};
use nanoshade_ir::ssa::{Function, InstId, Value};
use nanoshade_ir::{ConstKind, Encoding, Op, Properties, Type};

use crate::{Emitter, Id};

impl<'a> Emitter<'a> {
    #[inline]
    pub fn instruction(&mut self, function: &Function, id: InstId) {
        let inst = &function[id];
        let (op, operands) = (inst.op, &function[inst.operands]);
        if op == Op::DebugValue {
            return self.describe_local(function, id);
        }
        self.locate(inst.span);
        if op == Op::Variable {
            self.variable(function, id, operands.first().copied());
            return self.describe_local(function, id);
        } else if op == Op::Inline || op == Op::InlineExtended {
            return self.inline(function, id);
        }
        let start = self.code.begin();
        if op.is(Properties::HAS_TYPE) {
            let ty = self.ty(inst.ty);
            self.code.push(ty);
        }
        if op.is(Properties::HAS_RESULT) {
            let result = self.define(id);
            self.code.push(result);
            self.mark_flags(result, inst.flags);
        }
        if let Encoding::Extended { set, number } = op.encoding() {
            let set = self.instruction_set(set);
            self.code.extend(&[set, number]);
        }
        let rest =
            op.memory_mask_position().map_or(operands, |at| self.memory_access(function, at, operands));
        self.operands(rest);
        self.code.end(start, op);
        self.infer_for_instruction(function, inst, operands);
        self.attribute_to(inst.span);
    }

    fn inline(&mut self, function: &Function, id: InstId) {
        let (inst, start, cx) = (&function[id], self.code.begin(), self.cx);
        let (first, operands) = function[inst.operands].split_first().expect("an opcode or a set");
        let set = first.as_const().and_then(|set| {
            if let ConstKind::String(name) = cx.constants.kind(set) { Some(name) } else { None }
        });
        if inst.ty != Type::VOID || set.is_some() {
            let words = [self.computed_type(inst.ty), self.define(id)];
            self.code.extend(&words);
        }
        let set = set.map(|name| self.instruction_set(&cx.symbols[name]));
        self.code.extend(set.as_slice());
        self.operands(operands);
        self.code.end_as(start, first.as_literal().unwrap_or(spirv::Op::ExtInst as u32));
        self.attribute_to(inst.span);
    }

    #[inline]
    pub fn operands(&mut self, operands: &[Value]) {
        for &operand in operands {
            let word = self.value(operand);
            self.code.push(word);
        }
    }

    /// Writes an access through a physical pointer as far as the alignment that it must state, which is at
    /// least that of its widest scalar. Returns the operands that remain.
    fn memory_access<'v>(
        &mut self,
        function: &Function,
        position: usize,
        operands: &'v [Value],
    ) -> &'v [Value] {
        let pointer = self.cx.types.as_pointer(self.type_of(function, operands[0]));
        let Some((StorageClass::PhysicalStorageBuffer, pointee)) = pointer else { return operands };
        let scalars = self.declared(pointee).scalars;
        let (fixed, optional) = operands.split_at(position);
        let mask = optional.first().map_or(0, |&mask| self.value(mask));
        let is_stated = mask & MemoryAccess::Aligned.0 != 0;
        let stated = optional.get(1).filter(|_| is_stated).and_then(|alignment| alignment.as_literal());
        self.operands(fixed);
        self.code.extend(&[mask | MemoryAccess::Aligned.0, scalars.widest().max(stated.unwrap_or(1))]);
        optional.get(1 + usize::from(is_stated)..).unwrap_or_default()
    }

    /// The variable is hoisted, so its initialiser becomes a store unless it would run just once anyway.
    fn variable(&mut self, function: &Function, inst: InstId, initializer: Option<Value>) {
        let variable = &function[inst];
        let (ty, id) = (self.ty(variable.ty), self.define(inst));
        let class = StorageClass::Function.0;
        match initializer.map(|value| (value.as_const(), self.value(value))) {
            Some((Some(_), value)) if self.body.flow.is_in_first_block() => {
                self.body.variables.write(Op::Variable, &[ty, id, class, value]);
            }
            initializer => {
                self.body.variables.write(Op::Variable, &[ty, id, class]);
                if let Some((_, value)) = initializer {
                    self.code.write(Op::Store, &[id, value]);
                }
            }
        }
        self.name(&[id], variable.name);
        self.mark_flags(id, variable.flags);
        self.mark_aliasing(id, variable.ty);
        if let Some((_, pointee)) = self.cx.types.as_pointer(variable.ty) {
            self.computed_type(pointee);
        }
        self.attribute_to(variable.span);
    }

    pub fn instruction_set(&mut self, name: &'a str) -> Id {
        if let Some(&(_, id)) = self.instruction_sets.iter().find(|&&(known, _)| known == name) {
            return id;
        }
        if name.starts_with("NonSemantic.") {
            self.requirements.extension(&["SPV_KHR_non_semantic_info"]);
        }
        let id = self.fresh_id();
        self.instruction_sets.push((name, id));
        id
    }
}
