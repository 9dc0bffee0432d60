//! Structs.
//!
//! Each base of a struct is a member without a name, ahead of the others.

use nanoshade_ir::hir::{self, ExprKind as HirExpr, StmtKind as HirStmt};
use nanoshade_ir::spv::{Decoration, StorageClass};
use nanoshade_ir::typed::ExprId;
use nanoshade_ir::{Contents, List, Member, Struct, Symbol, Type, TypeKind, Variable, limits};
use rustc_hash::FxHashMap;

use super::bit_fields::Bits;
use super::objects::Object;
use crate::check::Language;
use crate::hlsl::declarations::Declared;
use crate::hlsl::declarations::qualifiers::Words;
use crate::hlsl::scope::{HlslEntity, ScopeId};
use crate::hlsl::{Checker, Entity, Hlsl};

/// A member that is not `static`.
#[derive(Clone, Copy)]
pub struct Field {
    pub owner: Type,
    pub index: u32,
    pub bits: Option<Bits>,
}

#[derive(Default)]
pub struct Class {
    scope: ScopeId,
    is_defined: bool,
    bases: u32,
    /// How many empty structs it is or holds.
    empties: u32,
    /// Its bit-fields in order, each with the index of its member.
    pub bit_fields: Vec<(u32, Bits)>,
}

pub type Classes = FxHashMap<Type, Class>;

impl Checker<'_> {
    /// The struct that `ty` is, or that it is the block of.
    fn class_of(&self, ty: Type) -> Type {
        match self.lang.objects.get(ty) {
            Some(Object::Buffer { kind, element, .. }) if kind.is_transparent() => element,
            _ => ty,
        }
    }

    pub fn class(&self, ty: Type) -> Option<&Class> {
        self.lang.classes.get(&ty).or_else(|| self.lang.classes.get(&self.class_of(ty)))
    }

    pub fn class_scope(&self, ty: Type) -> Option<ScopeId> {
        self.class(ty).map(|class| class.scope)
    }

    pub fn is_incomplete(&self, ty: Type) -> bool {
        ty.shape().is_none()
            && self.class(self.b.cx.types.innermost(ty)).is_some_and(|class| !class.is_defined)
    }

    /// The members that lead from a struct to its `base`, the innermost first.
    pub fn path_to_base(&self, derived: Type, base: Type) -> Option<Vec<u32>> {
        if derived == base || self.class_of(derived) == base {
            return Some(Vec::new());
        }
        (0..self.class(derived)?.bases).find_map(|index| {
            let mut path = self.path_to_base(self.b.cx.types.part(derived, index)?, base)?;
            path.push(index);
            Some(path)
        })
    }

    /// The part of a struct that is a `base`, if it has one. That may be the block of a buffer of a `base`.
    pub fn base_part(&mut self, value: ExprId, base: Type) -> Option<ExprId> {
        let path = self.path_to_base(self.b.ty(value), base)?;
        Some(path.into_iter().rev().fold(value, |value, index| self.b.part(value, index)))
    }

    /// A struct that is yet to be defined.
    pub fn new_class(&mut self, name: Symbol) -> Type {
        let id = self.b.cx.types.declare_struct();
        self.b.cx.types[id].name = name;
        let (ty, scope) = (self.b.cx.types.intern(TypeKind::Struct { id }), self.nested_scope());
        self.lang.names.scope(scope).class = Some(ty);
        self.within(scope, |c| c.bind_name(name, Entity::Type(ty), c.b.span));
        self.lang.classes.insert(ty, Class { scope, ..Class::default() });
        ty
    }

    pub fn structure(
        &mut self,
        name: Option<hir::ExprId>,
        bases: List<hir::ExprId>,
        members: Option<hir::StmtId>,
    ) -> Type {
        let (name, earlier) = match name.map(|name| (name, self.hir[name].kind)) {
            None => (Symbol::EMPTY, None),
            Some((_, HirExpr::Name { name })) => (name, self.declared_here(name)),
            Some((path, _)) => self.path(path).unwrap_or_default(),
        };
        let ty = match earlier {
            Some(Entity::Type(ty)) if members.is_none() || self.is_incomplete(ty) => ty,
            _ => {
                let ty = self.new_class(name);
                self.bind_name(name, Entity::Type(ty), self.b.span);
                ty
            }
        };
        members.map_or(ty, |members| self.define_class(ty, bases, members))
    }

    pub fn define_class(&mut self, ty: Type, bases: List<hir::ExprId>, body: hir::StmtId) -> Type {
        let (Some(id), Some(scope), HirStmt::Block { body }) =
            (self.b.cx.types.as_struct(ty), self.class_scope(ty), self.hir[body].kind)
        else {
            return Type::ERROR;
        };
        let (span, mut class) = (self.b.span, Class { scope, is_defined: true, ..Class::default() });
        let mut members = Vec::with_capacity(body.len());
        self.within(scope, |c| {
            for &base in &c.hir[bases] {
                let ty = c.resolve_type(base).ty;
                if let Some(inherited) = c.class(ty).filter(|base| base.is_defined).map(|base| base.scope) {
                    c.lang.names.import(scope, inherited);
                    members.push(Member { name: Symbol::EMPTY, ty, decorations: Default::default(), span });
                } else if ty != Type::ERROR {
                    c.error("a base must be a struct that is already defined");
                }
            }
            class.bases = members.len() as u32;
            for &item in &c.hir[body] {
                match c.hir[item].kind {
                    HirStmt::Variables { qualifiers, ty: written, declarators } => {
                        c.declarators(qualifiers, written, declarators, |c, declared| {
                            c.data_member(ty, &mut class, &mut members, declared)
                        })
                    }
                    _ => Hlsl::declaration(c, item),
                }
            }
        });
        class.empties =
            members.iter().map(|member| self.empties_in(member.ty)).reduce(u32::saturating_add).unwrap_or(1);
        if class.empties > limits::EMPTY_STRUCTS {
            self.error(format!("this type holds more than {} empty structs", limits::EMPTY_STRUCTS));
            (members, class.empties, class.bases) = (Vec::new(), 0, 0);
        }
        let name = self.b.cx.types[id].name;
        self.b.cx.types.define_struct(id, Struct { name, members, span, ..Struct::default() });
        self.lang.classes.insert(ty, class);
        self.within_nesting_limit(ty)
    }

    fn empties_in(&self, ty: Type) -> u32 {
        match self.b.cx.types.as_array(ty) {
            Some((element, _)) => {
                self.empties_in(element).saturating_mul(self.b.cx.part_count(ty).unwrap_or(1))
            }
            None => self.lang.classes.get(&ty).map_or(0, |class| class.empties),
        }
    }

    fn data_member(&mut self, owner: Type, class: &mut Class, members: &mut Vec<Member>, declared: Declared) {
        let (name, span) = (declared.name, declared.span);
        if declared.is(Words::STATIC) || declared.spelled.ty == Type::ERROR {
            let entity = self.own_variable(declared);
            return self.bind_name(name, entity, span);
        }
        self.check(
            declared.initializer.is_none() || self.follows_glslang(),
            "only a `static` member can have an initializer",
        );
        let is_global_only =
            declared.qualifiers.class.is_some() || declared.qualifiers.decorations.has(Decoration::Binding);
        self.check(
            !is_global_only || self.follows_glslang(),
            "only a global can have a binding or a storage class",
        );
        self.warn_of_named_width(&declared);
        let (width, member) = (declared.qualifiers.width, self.member_from(declared));
        let bits = match width {
            Some(width) => self.add_bit_field(&mut class.bit_fields, members, member, width),
            None => {
                self.check(name != Symbol::EMPTY, "only a bit-field can be without a name");
                members.push(member);
                None
            }
        };
        let index = members.len().saturating_sub(1) as u32;
        self.bind_name(name, Entity::Language(HlslEntity::Field(Field { owner, index, bits })), span);
    }

    /// A member of a struct or a buffer.
    pub fn member_from(&mut self, declared: Declared) -> Member {
        let spelled = declared.spelled;
        let Variable { name, mut ty, mut decorations, span, .. } =
            declared.into_variable(StorageClass::Function);
        self.add_majorness(spelled, &mut decorations);
        if ty == Type::VOID
            || self.is_incomplete(ty)
            || self.b.cx.types.contents(ty).contains(Contents::UNSIZED)
        {
            self.error_about(name, "is a member, and so must have a type whose size is known");
            ty = Type::F32;
        }
        Member { name, ty, decorations, span }
    }
}
