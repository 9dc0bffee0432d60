//! Structs, and the members that blocks have too (4.1.8).

use nanoshade_ir::hir::{self, ExprKind as Hir, StmtKind};
use nanoshade_ir::spv::StorageClass;
use nanoshade_ir::{Contents, List, Member, Span, Struct, Symbol, Type};
use rustc_hash::FxHashMap;

use crate::check::Entity;
use crate::glsl::Checker;
use crate::glsl::declarations::qualifiers::Qualifiers;
use crate::glsl::declarations::sites::Sites;

impl Checker<'_> {
    pub(super) fn struct_type(&mut self, name: Option<hir::ExprId>, body: hir::StmtId) -> Type {
        let name = match name.map(|name| self.hir[name].kind) {
            Some(Hir::Name { name }) => name,
            _ => Symbol::EMPTY,
        };
        let (span, StmtKind::Block { body }) = (self.b.span, self.hir[body].kind) else { return Type::ERROR };
        let members = self.members(body, Sites::FIELD, None);
        for member in &members {
            if self.b.cx.types.contents(member.ty).contains(Contents::UNSIZED) {
                self.b.cx.error(member.span, "an array in a struct needs a size");
            }
        }
        self.b.span = span;
        let linked = self.linked_struct(name, &members);
        let ty = linked.unwrap_or_else(|| {
            self.b.cx.types.add_struct(Struct { name, members, span, ..Struct::default() })
        });
        let ty = self.within_nesting_limit(ty);
        self.declare_name(name, Entity::Type(ty), span);
        ty
    }

    /// The members of a struct, or of a block with the storage `class`.
    pub fn members(
        &mut self,
        body: List<hir::StmtId>,
        site: Sites,
        class: Option<StorageClass>,
    ) -> Vec<Member> {
        let (hir, mut members) = (self.hir, Vec::with_capacity(body.len()));
        self.check(!body.is_empty(), "a struct or a block needs at least one member");
        for &stmt in &hir[body] {
            self.b.span = hir[stmt].span;
            match hir[stmt].kind {
                StmtKind::Variables { qualifiers, ty, declarators } => {
                    let qualifiers = self.qualifiers(qualifiers, site);
                    self.check(
                        qualifiers.class.is_none() || qualifiers.class == class || site == Sites::HEAP_MEMBER,
                        "a member cannot have storage of its own",
                    );
                    self.check(
                        !matches!(hir[ty].kind, Hir::Struct { .. }),
                        "a struct cannot be defined inside a struct or a block",
                    );
                    let base = self.qualified_type(ty, &qualifiers);
                    members.extend(
                        hir[declarators]
                            .iter()
                            .map(|declarator| self.member_of(declarator, base, &qualifiers)),
                    );
                }
                StmtKind::Interface { name, qualifiers, instance, members: body }
                    if site == Sites::HEAP_MEMBER && !self.is_heap(qualifiers) =>
                {
                    let base = self.interface_block(name, qualifiers, List::EMPTY, body, true);
                    self.check(!instance.is_empty(), "a block in a heap needs an instance name");
                    members.extend(
                        hir[instance].iter().map(|each| self.member_of(each, base, &Qualifiers::default())),
                    );
                }
                StmtKind::Directive { directive } => self.directive(directive),
                StmtKind::Error | StmtKind::Empty => {}
                _ => _ = self.error("expected a member"),
            }
        }
        self.check_distinct_names(&members);
        members
    }

    fn member_of(&mut self, declarator: &hir::Declarator, base: Type, qualifiers: &Qualifiers) -> Member {
        self.b.span = declarator.span;
        let (ty, mut decorations) =
            (self.with_dimensions(base, &self.hir[declarator.dimensions]), qualifiers.decorations.clone());
        self.check(declarator.initializer.is_none(), "a member cannot have an initializer");
        let ty = if self.check(ty != Type::VOID, "a member cannot be `void`") { ty } else { Type::ERROR };
        self.apply_precision(qualifiers.is_relaxed, ty, &mut decorations);

        Member { name: declarator.name, ty, decorations, span: declarator.span }
    }

    /// Reports each member that has the name of an earlier one.
    fn check_distinct_names(&mut self, members: &[Member]) {
        let mut seen = FxHashMap::<Symbol, Span>::with_capacity_and_hasher(members.len(), Default::default());
        for member in members {
            if let Some(earlier) = seen.insert(member.name, member.span) {
                self.redefinition(member.name, member.span, earlier);
            }
        }
    }
}
