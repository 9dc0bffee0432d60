//! `cbuffer` and `tbuffer`.

use nanoshade_ir::hir::{self, StmtKind as Hir};
use nanoshade_ir::spv::{Decoration, StorageClass};
use nanoshade_ir::typed::VariableId;
use nanoshade_ir::{Contents, List, StructId, Symbol, Type, TypeKind, Variable};

use super::Declared;
use super::qualifiers::Words;
use crate::check::Language;
use crate::hlsl::types::Spelled;
use crate::hlsl::types::buffers::BufferKind;
use crate::hlsl::{Checker, Entity, Hlsl};

impl Checker<'_> {
    /// Its members are names of the enclosing scope. Whatever else it holds is declared as if it stood outside.
    pub fn constant_buffer(&mut self, name: Symbol, list: List<hir::Qualifier>, members: List<hir::StmtId>) {
        let (span, qualifiers) = (self.b.span, self.qualifiers(list));
        if !self.check(self.function.is_none(), "a buffer cannot be declared in a function") {
            return;
        }
        let kind = match qualifiers.class {
            Some(StorageClass::PushConstant) => BufferKind::PushConstant,
            Some(StorageClass::ShaderRecordBufferKHR) => BufferKind::ShaderRecord,
            _ if qualifiers.words.contains(Words::TBUFFER) => BufferKind::Texture,
            _ => BufferKind::Constant,
        };
        let (variable_name, block_name) = match self.follows_glslang() {
            true => (Symbol::EMPTY, name),
            false => (name, self.intern(&format!("type.{}", self.text(name)))),
        };
        let mut block = self.empty_block(block_name, kind);
        block.packing = qualifiers.packing.or(block.packing);
        let id = self.b.cx.types.declare_struct();
        self.b.cx.types.define_struct(id, block);
        let ty = self.b.cx.types.intern(TypeKind::Struct { id });
        let mut decorations = qualifiers.decorations;
        decorations.remove(Decoration::Semantic);
        let variable =
            self.b.global(Variable { decorations, ..Variable::new(variable_name, ty, kind.class(), span) });

        for &member in &self.hir[members] {
            let Hir::Variables { qualifiers: own, ty, declarators } = self.hir[member].kind else {
                Hlsl::declaration(self, member);
                continue;
            };
            self.declarators(own, ty, declarators, |c, mut declared| {
                let spelled = declared.spelled;
                declared.spelled = Spelled { traits: qualifiers.traits, ..spelled }.with(spelled.traits);
                c.buffer_member(variable, id, kind, declared)
            });
        }
        let block = self.b.cx.types[id].clone();
        self.b.cx.types.define_struct(id, block);
        self.b.module.note_declaration(self.b.cx, variable);
    }

    fn buffer_member(&mut self, variable: VariableId, block: StructId, kind: BufferKind, declared: Declared) {
        let (name, span, contents) =
            (declared.name, declared.span, self.b.cx.types.contents(declared.spelled.ty));
        if !self.is_uniform(&declared)
            || contents.contains(Contents::HANDLE)
            || declared.spelled.ty == Type::ERROR
        {
            return self.variable(declared);
        } else if declared.initializer.is_some() {
            let message = format!("`{}` is in a buffer, so its initializer has no effect", self.text(name));
            self.b.cx.warning("ignored-initializer", span, message);
        }
        let mut member = self.member_from(declared);
        if kind.is_read_only_storage() {
            member.decorations.add(Decoration::NonWritable);
        }
        let members = &mut self.b.cx.types[block].members;
        members.push(member);
        let index = members.len() as u32 - 1;
        self.bind_name(name, Entity::Member(variable, index), span);
    }
}
