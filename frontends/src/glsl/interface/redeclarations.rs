//! Redeclarations of builtin variables and blocks (7.1).

use nanoshade_ir::spv::{Decoration, StorageClass};
use nanoshade_ir::{Member, Symbol, Variable, hir};

use crate::glsl::declarations::qualifiers::Qualifiers;
use crate::glsl::{Checker, features};
use crate::sym;

impl Checker<'_> {
    /// Takes `declared` as a redeclaration of a builtin (7.1), if there is one of its name.
    pub fn redeclare_builtin(&mut self, declared: &Variable) -> bool {
        let is_candidate = self.function.is_none() && self.is_builtin(declared.name);
        if is_candidate && declared.class == StorageClass::Output && declared.name == sym::gl_Position {
            self.require(&features::REDECLARED_POSITION, "a redeclaration of `gl_Position`");
        }
        let Some((id, is_used)) = is_candidate.then(|| self.redeclarable(declared.name)).flatten() else {
            return false;
        };
        let builtin = &self.b.module[id];
        if declared.class != builtin.class
            || !self.completes(declared.ty, builtin.ty) && declared.ty != builtin.ty
        {
            self.error_about(declared.name, "cannot be redeclared with another type or storage");
        } else if is_used
            && !declared
                .decorations
                .iter()
                .all(|each| each.kind.is_internal() || builtin.decorations.has(each.kind))
        {
            self.error_about(declared.name, "cannot be given new qualifiers after it is used");
        } else {
            self.b.module[id].decorations.inherit(&declared.decorations, |_| true);
            self.b.module.note_declaration(self.b.cx, id);
            self.resize(id, declared.ty);
        }
        true
    }

    /// Adds an input that only passes through a geometry shader, and that the source cannot name.
    fn pass_through(&mut self, mut input: Variable) {
        self.mark_unsized(&mut input);
        let id = self.b.variable(input);
        self.b.module.globals.push(id);
    }

    /// A redeclaration of `gl_PerVertex` or its like (7.1.7).
    pub fn redeclare_builtin_block(
        &mut self,
        name: Symbol,
        qualifiers: &Qualifiers,
        mut members: Vec<Member>,
        instance: Option<&hir::Declarator>,
    ) {
        let (span, builtin) = (self.b.span, self.builtin_members(name));
        let Some(class) = qualifiers.class.filter(|class| class.is_stage_io() && !builtin.is_empty()) else {
            return self.check_not_reserved(name, span);
        };
        self.check(
            !self.lang.block_names.contains(&(name, class)),
            "a builtin block can be redeclared just once",
        );
        self.lang.block_names.push((name, class));
        let mut next_offset = qualifiers.decorations.number(Decoration::Offset);
        members.retain_mut(|member| {
            self.b.span = member.span;
            let Some(original) = builtin.iter().find(|original| original.name == member.name) else {
                self.error_about(member.name, &format!("is not a member of `{}`", self.text(name)));
                return false;
            };
            self.require_member(name, member.name);
            if let Some(offset) =
                next_offset.map(|next| member.decorations.number(Decoration::Offset).unwrap_or(next))
            {
                member.decorations.set_number(Decoration::Offset, offset);
                next_offset =
                    Some(offset.saturating_add(4 * self.b.cx.leaf_count(member.ty).unwrap_or(1) as u32));
            }
            member.decorations.inherit(&qualifiers.decorations, |_| true);
            if class == StorageClass::Output {
                member.decorations.inherit(&self.lang.defaults.output, |_| true);
            }
            member.decorations.inherit(&original.decorations, |_| true);
            member.ty = self.with_view_count(member.ty, &member.decorations);
            let fits = member.ty == original.ty || self.completes(member.ty, original.ty);
            self.check(fits, "a builtin member cannot be redeclared with another type")
        });
        let is_passed = qualifiers.decorations.has(Decoration::PassthroughNV);
        let Some(instance) = instance else {
            for Member { name, ty, decorations, span } in members {
                self.b.span = span;
                let variable = Variable { decorations, ..Variable::new(name, ty, class, span) };
                if is_passed {
                    self.pass_through(variable);
                } else {
                    self.redeclare_builtin(&variable);
                }
            }
            return;
        };
        self.b.span = span;
        match self.redeclarable(instance.name) {
            Some((id, false)) if self.b.module[id].class == class && instance.dimensions.len() == 1 => {
                let (blocks, _) = self.builtin_blocks(name, members);
                self.b.module[id].ty =
                    self.with_dimensions(self.b.cx.types.innermost(blocks), &self.hir[instance.dimensions]);
                self.b.module[id].ty = self.with_vertex_count(&self.b.module[id].clone());
                self.b.module.note_declaration(self.b.cx, id);
                if is_passed {
                    self.b.module[id].decorations.add(Decoration::PassthroughNV);
                    self.builtin_value(instance.name);
                }
            }
            Some((_, true)) => _ = self.error_about(instance.name, "cannot be redeclared after it is used"),
            _ => {
                _ = self
                    .error_about(instance.name, &format!("is not a builtin array of `{}`", self.text(name)))
            }
        }
    }
}
