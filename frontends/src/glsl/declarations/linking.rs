//! Several files that make one stage (4.3.9, 6.1). Each has its own scopes, but their globals, blocks, structs and
//! functions are the same where their names are, and must then agree.

use nanoshade_ir::hir::GlslVersion;
use nanoshade_ir::spv::{Decoration, StorageClass};
use nanoshade_ir::typed::VariableId;
use nanoshade_ir::{Annotation, Member, StructId, Symbol, Type, Variable};
use rustc_hash::FxHashMap;

use crate::check::{Entity, OverloadSet, Scopes};
use crate::gate::Extensions;
use crate::glsl::Checker;

/// What the files before this one have declared.
#[derive(Default)]
pub struct Earlier {
    /// How many globals they have.
    globals: usize,
    structs: FxHashMap<Symbol, Type>,
    functions: FxHashMap<Symbol, OverloadSet>,
}

impl Checker<'_> {
    /// Ends a file, and starts the next.
    pub fn next_file(&mut self, version: GlslVersion) {
        let earlier = &mut self.lang.earlier;
        earlier.globals = self.b.module.globals.len();
        for (name, entity) in self.scopes.iter() {
            match entity {
                Entity::Type(ty) => _ = earlier.structs.insert(name, ty),
                Entity::Functions(set) => _ = earlier.functions.insert(name, set),
                _ => {}
            }
        }
        let was_es = self.dialect.is_es();
        (self.dialect.version, self.dialect.profile) =
            (crate::glsl::version_number(version), version.profile);
        self.check(!was_es && !self.dialect.is_es(), "a stage of GLSL ES must be just one file");
        (self.scopes, self.dialect.enabled) = (Scopes::new(self.b.cx.symbols.count()), Extensions::default());
        (self.lang.defaults, self.lang.block_names) = Default::default();
        self.lang.layout.constant_ids.clear();
    }

    /// The set that functions of this name join.
    pub fn linked_overload_set(&mut self, name: Symbol) -> OverloadSet {
        if let (Some(&set), None) = (self.lang.earlier.functions.get(&name), self.scopes.get_local(name)) {
            self.declare(name, Entity::Functions(set), self.b.span);
        }
        self.overload_set(name)
    }

    /// The struct of an earlier file that has this name and these members.
    pub fn linked_struct(&self, name: Symbol, members: &[Member]) -> Option<Type> {
        let ty = *self.lang.earlier.structs.get(&name)?;
        let earlier = &self.b.cx.types[self.b.cx.types.as_struct(ty)?].members;
        earlier
            .iter()
            .map(|each| (each.name, each.ty))
            .eq(members.iter().map(|each| (each.name, each.ty)))
            .then_some(ty)
    }

    fn block_of(&self, variable: &Variable) -> Option<StructId> {
        let types = &self.b.cx.types;
        types
            .as_struct(types.innermost(variable.ty))
            .filter(|&id| types[id].decorations.has(Decoration::Block))
    }

    /// Adds a global to the module, unless an earlier file has it.
    pub fn linked_global(&mut self, variable: Variable) -> VariableId {
        // A block goes by its block name within its storage, and anything else by its own name.
        let key = |c: &Self, each: &Variable| match c.block_of(each) {
            Some(_) if each.class == StorageClass::PushConstant => (Symbol::EMPTY, Some(each.class)),
            Some(block) => (c.b.cx.types[block].name, Some(each.class)),
            None => (each.name, None),
        };
        let earlier = &self.b.module.globals[..self.lang.earlier.globals];
        let Some(id) =
            earlier.iter().copied().find(|&id| key(self, &self.b.module[id]) == key(self, &variable))
        else {
            return self.b.global(variable);
        };
        if let Err(difference) = self.merge(id, &variable) {
            let name = self.block_of(&variable).map_or(variable.name, |block| self.b.cx.types[block].name);
            let earlier = self.b.module[id].span;
            self.error_about(name, &format!("has another {difference} in another file"))
                .label(earlier, "the other declaration");
            return self.b.variable(variable);
        }
        id
    }

    fn merge(&mut self, id: VariableId, later: &Variable) -> Result<(), &'static str> {
        let earlier = self.b.module[id].clone();
        let agree = |condition: bool, what| if condition { Ok(()) } else { Err(what) };
        agree(earlier.class == later.class, "storage qualifier")?;
        let mut later_ty = later.ty;
        if let (Some(own), Some(other)) = (self.block_of(&earlier), self.block_of(later)) {
            let (first, mut second) = (self.b.cx.types[own].clone(), self.b.cx.types[other].clone());
            agree(
                earlier.class.is_stage_io()
                    || (earlier.name == Symbol::EMPTY) == (later.name == Symbol::EMPTY),
                "instance name",
            )?;
            agree((first.name, first.packing) == (second.name, second.packing), "name or layout")?;
            agree(first.members.len() == second.members.len(), "number of members")?;
            for (first, second) in first.members.iter().zip(&mut second.members) {
                agree(first.name == second.name && first.decorations == second.decorations, "member")?;
                second.ty = self.merged_type(first.ty, second.ty).ok_or("type of member")?;
            }
            self.b.cx.types.define_struct(own, second);
            self.lang.has_resized = true;
            later_ty = self.b.cx.types.with_innermost(later.ty, self.b.cx.types.innermost(earlier.ty));
        }
        let ty = self.merged_type(earlier.ty, later_ty).ok_or("type")?;
        // One file may leave out a number that another gives.
        let is_shared =
            |each: &Annotation<Decoration>, other: &Variable| match other.decorations.get(each.kind) {
                Some(operands) => *operands == *each.operands,
                None => !each.operands.is_empty() || each.kind.is_internal(),
            };
        agree(earlier.decorations.iter().all(|each| is_shared(each, later)), "qualifier")?;
        agree(later.decorations.iter().all(|each| is_shared(each, &earlier)), "qualifier")?;
        agree(earlier.initializer.zip(later.initializer).is_none_or(|(a, b)| a == b), "initializer")?;
        self.resize(id, ty);
        self.b.module[id].initializer = earlier.initializer.or(later.initializer);
        self.b.module[id].decorations.inherit(&later.decorations, |_| true);
        Ok(())
    }

    /// The more complete of two types that differ at most in leaving out the size of an array.
    fn merged_type(&self, first: Type, second: Type) -> Option<Type> {
        [(first, second), (second, first)]
            .into_iter()
            .find(|&(a, b)| a == b || self.completes(a, b))
            .map(|(complete, _)| complete)
    }
}
