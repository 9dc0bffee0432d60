//! Declarations of variables and constants (4.3).

use nanoshade_ir::hir::{self, ExprKind as Hir, QualifierKind};
use nanoshade_ir::spv::{Decoration, StorageClass};
use nanoshade_ir::typed::{ExprId, ExprKind, PlaceKind, VariableId};
use nanoshade_ir::{ConstKind, Forms, List, Span, Symbol, Type, Variable};

use super::qualifiers::{Qualifiers, Setting};
use super::sites::Sites;
use crate::check::Entity;
use crate::glsl::{Checker, GlslEntity, features};
use crate::sym;
use crate::table::{Table, include_table};

static RESERVED: Table<()> = include_table!("glsl_reserved");

impl Checker<'_> {
    /// Binds a name that the shader has chosen.
    pub fn declare_name(&mut self, name: Symbol, entity: Entity<GlslEntity>, span: Span) {
        self.check_not_reserved(name, span);
        self.declare(name, entity, span);
    }

    pub fn check_not_reserved(&mut self, name: Symbol, span: Span) {
        let problem = match self.b.cx.symbols.bytes(name) {
            [b'g', b'l', b'_', ..] if !self.dialect.allows(&features::SPIRV_INTRINSICS) => {
                "starts with `gl_`, which is reserved"
            }
            _ if self.is_type_keyword(name) || self.is_qualifier(name) => "is a keyword",
            _ if RESERVED.get(name).iter().any(|(gate, _)| self.dialect.allows(gate)) => "is a reserved word",
            _ => return,
        };
        self.b.span = span;
        self.error_about(name, problem);
    }

    pub fn variables(
        &mut self,
        list: List<hir::Qualifier>,
        ty: hir::ExprId,
        declarators: List<hir::Declarator>,
    ) {
        let class = self.storage_class(list);
        if let (Hir::Name { name }, Some(StorageClass::StorageBuffer), true) =
            (self.hir[ty].kind, class, declarators.is_empty())
        {
            return self.forward_reference(name, list);
        }
        let site = match class {
            _ if self.function.is_some() => Sites::LOCAL,
            None if self.hir[list].iter().any(|each| {
                matches!(each.kind, QualifierKind::Applied { name: sym::spirv_storage_class, .. })
            }) =>
            {
                Sites::SHARED
            }
            None => Sites::GLOBAL,
            _ => Sites::of(class, [Sites::IN, Sites::OUT, Sites::UNIFORM, Sites::SHARED]),
        };
        let mut qualifiers = self.qualifiers(list, site);
        if self.is_atomic_counter(ty)
            && self.check(site == Sites::UNIFORM, "an atomic counter must be `uniform`")
        {
            qualifiers.relocated = Some(StorageClass::AtomicCounter);
        }
        let base = self.qualified_type(ty, &qualifiers);
        for declarator in &self.hir[declarators] {
            self.b.span = declarator.span;
            let ty = self.with_dimensions(base, &self.hir[declarator.dimensions]);
            let ty =
                if self.check(ty != Type::VOID, "a variable cannot be `void`") { ty } else { Type::ERROR };
            let value = declarator.initializer.map(|value| self.initializer(value, ty));
            self.b.span = declarator.span;
            match value.map_or(ty, |value| if self.is_error(value) { ty } else { self.b.ty(value) }) {
                Type::ERROR => self.declare(declarator.name, Entity::Error, declarator.span),
                ty => self.variable(declarator.name, ty, &qualifiers, value),
            }
        }
    }

    fn variable(&mut self, name: Symbol, ty: Type, qualifiers: &Qualifiers, value: Option<ExprId>) {
        let default_class =
            if self.function.is_some() { StorageClass::Function } else { StorageClass::Private };
        let mut variable = Variable::new(name, ty, qualifiers.class.unwrap_or(default_class), self.b.span);
        variable.decorations = qualifiers.decorations.clone();
        self.apply_precision(qualifiers.is_relaxed, ty, &mut variable.decorations);
        self.add_modes(&qualifiers.modes);
        if qualifiers.is(Setting::Const) {
            if let Some(entity) = self.constant(name, qualifiers, value) {
                return match name {
                    sym::gl_EnableOpacityMicromapEXT if self.is_builtin(name) && ty == Type::BOOL => {
                        self.declare(name, entity, variable.span)
                    }
                    _ => self.declare_name(name, entity, variable.span),
                };
            }
            variable.decorations.add(Decoration::NonWritable);
        } else if qualifiers.is(Setting::ConstantId) {
            self.error("`constant_id` needs `const`");
        }
        if self.redeclare_builtin(&variable) || self.redeclare_array(&variable) {
            return;
        }
        self.settle_storage(&mut variable, qualifiers.relocated);
        let id = if variable.class == StorageClass::Function {
            self.local(variable, value)
        } else {
            self.global(variable, value)
        };
        self.declare_name(name, Entity::Variable(id), self.b.module[id].span);
    }

    /// What a `const` name stands for, unless it is a local whose value is known only at run time.
    fn constant(
        &mut self,
        name: Symbol,
        qualifiers: &Qualifiers,
        value: Option<ExprId>,
    ) -> Option<Entity<GlslEntity>> {
        self.check(qualifiers.class.is_none(), "a constant cannot have a storage qualifier");
        let problem = match value.map(|value| (value, self.b.module.as_const(value))) {
            None => "is `const`, and so needs an initializer",
            Some((value, _)) if self.is_error(value) => return Some(Entity::Error),
            Some((_, Some(default))) => {
                let Some(id) = qualifiers.settings.number(Setting::ConstantId) else {
                    return Some(Entity::Constant(default));
                };
                let constants = &mut self.b.cx.constants;
                if constants.bits(default).is_some() {
                    let constant = constants
                        .intern(constants.ty(default), ConstKind::Specialization { id, name, default });
                    self.claim_constant_id(id);
                    return Some(Entity::Constant(constant));
                }
                "has a `constant_id`, and so must be a scalar with a fixed default"
            }
            Some(_) if self.function.is_some() => {
                self.require(&features::SHADING_LANGUAGE_420, "a `const` whose initializer is not constant");
                return None;
            }
            Some(_) => "is a global `const`, and so needs a constant initializer",
        };
        self.error_about(name, problem);
        Some(Entity::Error)
    }

    /// A second declaration that gives an array its size (4.1.9).
    fn redeclare_array(&mut self, variable: &Variable) -> bool {
        let Some((Entity::Variable(id), _)) = self.scopes.get_local(variable.name) else { return false };
        let (earlier, types) = (&self.b.module[id], &self.b.cx.types);
        let completes = matches!((types.as_array(earlier.ty), types.as_array(variable.ty)), (Some((a, None)), Some((b, _))) if a == b);
        if completes {
            self.resize(id, variable.ty);
        }
        completes
    }

    pub fn resize(&mut self, variable: VariableId, ty: Type) {
        self.lang.has_resized |= std::mem::replace(&mut self.b.module[variable].ty, ty) != ty;
    }

    fn local(&mut self, variable: Variable, value: Option<ExprId>) -> VariableId {
        let variable = self.b.variable(variable);
        let declaration = self.b.expr(ExprKind::Declare { variable, value }, Type::VOID);
        self.emit(declaration);
        variable
    }

    fn global(&mut self, mut variable: Variable, value: Option<ExprId>) -> VariableId {
        variable.initializer = value.and_then(|value| self.b.module.as_const(value));
        let (class, is_constant) = (variable.class, variable.initializer.is_some());
        let id = self.linked_global(variable);
        match (value.filter(|&value| !self.is_error(value)), class) {
            (None, _) => {}
            (Some(_), StorageClass::Private | StorageClass::UniformConstant) if is_constant => {}
            (Some(_), StorageClass::Workgroup)
                if self.b.module[id].initializer == Some(self.b.cx.constants.zero(self.b.module[id].ty)) =>
            {
                self.require(&features::NULL_INITIALIZERS, "an initializer on a `shared` variable");
                self.b.module[id].initializer =
                    Some(self.b.cx.constants.intern(self.b.module[id].ty, ConstKind::Null));
            }
            (Some(value), StorageClass::Private) => {
                self.require(&features::NON_CONSTANT_GLOBALS, "a global whose initializer is not constant");
                let place = self.b.whole(id);
                let assignment = self.b.assign(place, value);
                self.emit(assignment);
            }
            (Some(_), StorageClass::UniformConstant) => {
                _ = self.error("a uniform's initializer must be constant")
            }
            (Some(_), _) => _ = self.error("a variable with this storage cannot have an initializer"),
        }
        id
    }

    /// `invariant x;` or `precise x;` (4.8, 4.9).
    pub fn requalify(&mut self, list: List<hir::Qualifier>, names: List<hir::Declarator>) {
        if let (Some(StorageClass::StorageBuffer), [declarator]) =
            (self.storage_class(list), &self.hir[names])
        {
            return self.forward_reference(declarator.name, list);
        }
        let qualifiers = self.qualifiers(list, Sites::OUT | Sites::GLOBAL);
        let is_addable = |kind| kind == Decoration::Invariant || kind == Decoration::Precise;
        let is_plain =
            qualifiers.class.is_none() && qualifiers.decorations.iter().all(|each| is_addable(each.kind));
        self.check(
            is_plain,
            "only `invariant` and `precise` can be added to a variable that is already declared",
        );
        for declarator in &self.hir[names] {
            self.b.span = declarator.span;
            let value = self.name(declarator.name);
            if qualifiers.is(Setting::ConstantId)
                && self.check(
                    self.is_builtin(declarator.name),
                    "only a builtin constant can be given a `constant_id` afterwards",
                )
            {
                let entity =
                    self.constant(declarator.name, &qualifiers, Some(value)).unwrap_or(Entity::Error);
                self.declare(declarator.name, entity, declarator.span);
            }
            let place = self.b.module.as_load(value).map(|place| self.b.module[place].kind);
            let decorations = match place {
                Some(PlaceKind::Variable { variable }) => &mut self.b.module[variable].decorations,
                Some(PlaceKind::Member { field, .. }) => {
                    &mut self.b.cx.types[field.owner].members[field.index as usize].decorations
                }
                _ => continue,
            };
            decorations.inherit(&qualifiers.decorations, is_addable);
            if qualifiers.decorations.has(Decoration::Precise) {
                self.b.module.forms |= Forms::PreciseDeclaration;
            }
        }
    }
}
