//! The members of a struct template that are defined outside it. Each such definition is put into every instance that
//! it fits, whichever of the two comes first.

use nanoshade_ir::List;
use nanoshade_ir::hir::{self, ExprKind as HirExpr, StmtKind as HirStmt};

use super::instances::Instance;
use super::outlines::Outline;
use super::{Path, Pattern, TemplateId};
use crate::check::Language;
use crate::hlsl::scope::ScopeId;
use crate::hlsl::{Checker, Entity, Hlsl};

/// `template <parameters> type Struct<written>::name ...`
#[derive(Clone, Copy)]
pub struct Outlying {
    pattern: Pattern,
    written: List<hir::ExprId>,
    path: Path,
}

impl Checker<'_> {
    /// Notes a declaration if it is of a member of whatever instances its parameters can give.
    pub(super) fn add_outlying(&mut self, pattern: Pattern, path: Path) -> Option<()> {
        let (hir, mut owner) = (self.hir, path.owner?);
        let (id, written) = loop {
            owner = match hir[owner].kind {
                HirExpr::Generic { base, arguments }
                    if Outline::of_arguments(hir, pattern, arguments).is_dependent() =>
                {
                    break (self.named_template(base)?, arguments);
                }
                _ => Path::split(hir, owner)?.owner?,
            };
        };
        let member = Outlying { pattern, written, path };
        self.lang.templates.all[id.0].outlying.push(member);
        for instance in self.lang.templates.all[id.0].instances.clone() {
            self.put_member(&instance, member);
        }
        Some(())
    }

    /// Gives an instance that has just been defined the members so far.
    pub(super) fn put_members(&mut self, id: TemplateId, instance: &Instance) {
        for member in self.lang.templates.all[id.0].outlying.clone() {
            self.put_member(instance, member);
        }
    }

    fn put_member(
        &mut self,
        instance: &Instance,
        Outlying { pattern, written, path }: Outlying,
    ) -> Option<()> {
        // The members of a partial specialisation repeat its arguments, and so are just as detailed.
        let (detail, scope, _) = self.match_pattern(pattern, written, &instance.arguments)?;
        (Some(detail) == instance.detail).then_some(())?;
        let (owner, _) = self.within(scope, |c| c.named_scope(path.owner))?;
        let (_, scope, _) =
            self.match_pattern(Pattern { scope: owner, ..pattern }, written, &instance.arguments)?;
        self.within(scope, |c| {
            c.b.span = c.hir[pattern.declaration].span;
            match c.hir[pattern.declaration].kind {
                HirStmt::Function { .. } => c.define_outside(owner, scope, path.name, pattern.declaration),
                HirStmt::Template { parameters, declaration } => {
                    c.declare_template(Pattern { parameters, declaration, scope }, owner, path)
                }
                _ => c.define_data_member(owner, path, pattern.declaration, false),
            }
        });
        Some(())
    }

    /// Defines a `static` member or a nested struct.
    fn define_data_member(&mut self, owner: ScopeId, path: Path, stmt: hir::StmtId, is_specialized: bool) {
        let HirStmt::Variables { qualifiers, ty, declarators } = self.hir[stmt].kind else { return };
        if let Some(Entity::Type(nested)) = self.lang.names.own(owner, path.name) {
            self.show_parameters(nested, self.lang.names.current);
            return Hlsl::declaration(self, stmt);
        }
        self.declarators(qualifiers, ty, declarators, |c, declared| {
            c.define_static_member(owner, declared, is_specialized)
        });
    }

    /// `template <> type Struct<arguments>::name ...`, unless that is the specialisation of a member template.
    pub(super) fn specialize_member(&mut self, owner: ScopeId, path: Path, stmt: hir::StmtId) -> Option<()> {
        self.lang.names.scope(owner).is_instance.then_some(())?;
        match (self.hir[stmt].kind, self.lang.names.own(owner, path.name)?) {
            (HirStmt::Template { parameters, declaration }, entity) => {
                let pattern = Pattern { parameters, declaration, scope: owner };
                if let Entity::Functions(set) = entity {
                    self.drop_definition(set, pattern);
                }
                self.declare_template(pattern, owner, path);
            }
            _ if path.arguments.is_some() => return None,
            (HirStmt::Function { .. }, Entity::Functions(set)) => {
                let (function, declaration) = self.signature(path.name, stmt)?;
                let id = self.earlier_declaration(set, &function, &declaration)?;
                self.override_body(id, function, declaration);
            }
            (HirStmt::Variables { .. }, _) => self.define_data_member(owner, path, stmt, true),
            _ => return None,
        }
        Some(())
    }
}
