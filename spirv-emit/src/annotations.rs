//! Names and decorations.

use nanoshade_ir::options::{DebugInfo, Version};
use nanoshade_ir::spv::{BuiltIn, Decoration, StorageClass};
use nanoshade_ir::{Annotation, Const, ConstKind, Decorations, Flags, Op, Operand, Symbol, Type};

use crate::section::{Words, string};
use crate::target::Feature;
use crate::{Emitter, Id};

impl Emitter<'_> {
    /// Names `target`: an id, or the id of a struct and the index of a member.
    pub fn name(&mut self, target: &[u32], name: Symbol) {
        if name != Symbol::EMPTY && self.cx.options.debug_info != DebugInfo::Stripped {
            let op = if target.len() == 1 { Op::Name } else { Op::MemberName };
            self.names.write_text(op, target, &self.cx.symbols[name]);
        }
    }

    /// Decorates `target`, which is as for [`Emitter::name`].
    #[inline]
    pub fn decorate(&mut self, target: &[u32], decorations: &Decorations) {
        for annotation in decorations.iter().filter(|each| !each.kind.is_internal()) {
            self.write_decoration(target, annotation);
        }
    }

    fn write_decoration(&mut self, target: &[u32], Annotation { kind, operands }: &Annotation<Decoration>) {
        let mut words = Words::from_slice(target);
        words.push(kind.0);
        self.push_operands(&mut words, operands);
        let op = match (target, &operands[..]) {
            ([_], [Operand::Id(_), ..]) => Op::DecorateId,
            ([_], [Operand::Text(_)]) => Op::DecorateString,
            ([_], _) => Op::Decorate,
            (_, [Operand::Id(_), ..]) => Op::MemberDecorateIdEXT,
            (_, [Operand::Text(_)]) => Op::MemberDecorateString,
            _ => Op::MemberDecorate,
        };
        if op != Op::DecorateId || self.cx.options.spirv < Version::new(1, 2) {
            self.requirements.add(op.requirement());
        }
        // The extension for counter buffers brings the instruction with it.
        if op == Op::DecorateId && *kind != Decoration::CounterBuffer {
            self.requirements.feature(Feature::DecorationId(*kind));
        }
        match (*kind, &operands[..]) {
            (Decoration::BuiltIn, &[Operand::Number(builtin)]) => self.declare_builtin(BuiltIn(builtin)),
            _ => self.requirements.add(kind.requirement()),
        }
        self.decorations.write(op, &words);
    }

    /// Declares what `decorations` refer to, which must come before what they decorate.
    pub fn declare_operands(&mut self, decorations: &Decorations) {
        for operand in decorations.iter().flat_map(|each| &each.operands) {
            if let Operand::Id(constant) = *operand {
                self.id_operand(constant);
            }
        }
    }

    /// The id of a constant, or of the global that it names.
    fn id_operand(&mut self, constant: Const) -> Id {
        let (constants, module) = (&self.cx.constants, self.module);
        if let ConstKind::Operation { op: Op::Variable, operands: &[name], .. } = constants.kind(constant)
            && let ConstKind::String(name) = constants.kind(name)
            && let Some(global) = module.globals.keys().find(|&global| module[global].variable.name == name)
        {
            return self.global(global);
        }
        self.constant(constant)
    }

    pub fn push_operands(&mut self, words: &mut Words, operands: &[Operand]) {
        for &operand in operands {
            match operand {
                Operand::Number(number) => words.push(number),
                Operand::Id(constant) => words.push(self.id_operand(constant)),
                Operand::Text(text) => words.extend(string(&self.cx.symbols[text])),
            }
        }
    }

    /// Gives `id` a decoration that has no operands.
    pub fn mark(&mut self, id: Id, decoration: Decoration) {
        self.requirements.add(decoration.requirement());
        self.decorations.write(Op::Decorate, &[id, decoration.0]);
    }

    #[inline]
    pub fn mark_flags(&mut self, id: Id, flags: Flags) {
        if !flags.is_empty() {
            flags.decorations().for_each(|decoration| self.mark(id, decoration));
        }
    }

    /// A variable or a parameter of type `ty` that is, or points to, a physical pointer must say if it may alias.
    pub fn mark_aliasing(&mut self, id: Id, ty: Type) {
        let types = &self.cx.types;
        let as_pointer = |ty| types.as_pointer(types.innermost(ty));
        match as_pointer(ty).map(|(class, pointee)| (class, as_pointer(pointee))) {
            Some((StorageClass::PhysicalStorageBuffer, _)) => self.mark(id, Decoration::Aliased),
            Some((_, Some((StorageClass::PhysicalStorageBuffer, _)))) => {
                self.mark(id, Decoration::AliasedPointer);
            }
            _ => {}
        }
    }
}
