//! The rules of HLSL. Names in brackets, such as [Conv.Flat], are sections of its draft specification.
//!
//! The checker leaves entry points, loose uniforms, `this` and accesses as they are written, for the passes in
//! `passes/src/hlsl`. Only locals are in the shared stack of scopes; see [`scope`] for all other names.

mod declarations;
mod entry;
mod expressions;
mod inline;
mod intrinsics;
mod paths;
mod scope;
mod templates;
mod types;

use nanoshade_ir::hir::{self, Directive, ExprKind as HirExpr, Profile, StmtKind as HirStmt};
use nanoshade_ir::options::Abi;
use nanoshade_ir::spv::Capability;
use nanoshade_ir::typed::{self, Builder, ExprId, Steps};
use nanoshade_ir::{BinaryOp, Context, List, Scalar, Symbol, Type};

use self::declarations::functions::Declarations;
use self::declarations::static_members::StaticMembers;
use self::expressions::literals::WideTwins;
use self::expressions::narrow::Casts;
use self::intrinsics::globals::ImplicitGlobals;
use self::scope::{HlslEntity, Names};
use self::templates::Templates;
use self::types::bit_fields::Flags;
use self::types::objects::Objects;
use self::types::structs::Classes;
use crate::check::builtin::Functions;
use crate::check::{self, Hints, Language, Operation, Rank};
use crate::gate::{Dialect, Extensions, Targets};
use crate::sym;
use crate::table::include_table;

type Checker<'a> = check::Checker<'a, Hlsl>;
type Entity = check::Entity<HlslEntity>;

/// What the checker must remember of an HLSL shader.
#[derive(Default)]
pub struct Hlsl {
    names: Names,
    classes: Classes,
    functions: Declarations,
    templates: Templates,
    objects: Objects,
    globals: ImplicitGlobals,
    casts: Casts,
    wide_twins: WideTwins,
    flags: Flags,
    static_members: StaticMembers,
    /// Whether matrices are row-major unless they are declared otherwise, as `#pragma pack_matrix` last said.
    is_row_major: bool,
    /// The variable whose initializer is being checked, which can read it before it has a value.
    initializing: Option<(Symbol, Type)>,
}

/// Checks an HLSL translation unit.
pub fn check(cx: &mut Context, hir: &hir::Module) -> typed::Module {
    let (mut module, options) = (typed::Module::default(), &cx.options.hlsl);
    let dialect = Dialect {
        version: u16::from(options.shader_model.major) * 10 + u16::from(options.shader_model.minor.min(9)),
        profile: Profile::Core,
        stage: None,
        target: if options.glslang_intrinsics { Targets::GLSLANG } else { Targets::DXC },
        enabled: Extensions::default(),
    };
    module.metadata.source_version = u32::from(dialect.version) * 10;
    let hlsl = Hlsl { is_row_major: options.row_major, ..Hlsl::default() };

    let mut checker = Checker::new(Builder::new(cx, &mut module), hir, dialect, hlsl);
    if checker.b.cx.options.hlsl.vulkan_memory_model {
        checker.need(Capability::VulkanMemoryModel);
    }
    checker.items(hir.items);
    checker.check_instances();
    checker.find_entry_points();
    checker.complete_pointees();
    module
}

impl Checker<'_> {
    /// The declarations of a file or a namespace.
    fn items(&mut self, items: List<hir::StmtId>) {
        for &item in &self.hir[items] {
            Hlsl::declaration(self, item);
            self.check_waiting_bodies();
        }
    }

    /// Whether names, packing and old syntax are to be glslang's.
    fn follows_glslang(&self) -> bool {
        self.b.cx.options.hlsl.abi == Abi::Glslang
    }

    fn is_version(&self, year: u32) -> bool {
        self.b.cx.options.hlsl.version >= year
    }

    fn intern(&mut self, name: &str) -> Symbol {
        self.b.cx.symbols.intern(name)
    }

    fn pragma(&mut self, text: Symbol) {
        match self.text(text).to_ascii_lowercase().replace(' ', "").as_str() {
            "pack_matrix(row_major)" => self.lang.is_row_major = true,
            "pack_matrix(column_major)" => self.lang.is_row_major = false,
            _ => {}
        }
    }
}

impl Language for Hlsl {
    type Entity = HlslEntity;

    const LOOP_BODY_IS_SCOPE: bool = true;
    const CAN_RETURN_VOID: bool = true;
    const SUMS_RANKS: bool = true;

    #[allow(clippy::approx_constant, reason = "a table can only write numbers out")]
    fn functions() -> &'static Functions {
        use crate::check::builtin::prelude::*;
        static FUNCTIONS: Functions = include_table!("hlsl_functions");
        &FUNCTIONS
    }

    fn required_arguments(c: &Checker, function: typed::FunctionId) -> usize {
        c.lang.functions.required_arguments(function)
    }

    fn builtin_struct(c: &mut Checker, name: Symbol) -> Type {
        c.named_type(name, None).ty
    }

    fn keeps_loop_variables(c: &Checker) -> bool {
        !c.is_version(2021) && !c.follows_glslang()
    }

    fn type_name(c: &Checker, ty: Type) -> String {
        c.spell_type(ty)
    }

    fn has_scalar(c: &Checker, scalar: Scalar) -> bool {
        scalar.bits() != 16 || c.b.cx.options.hlsl.native_16bit_types
    }

    fn declaration(c: &mut Checker, stmt: hir::StmtId) {
        c.b.span = c.hir[stmt].span;
        match c.hir[stmt].kind {
            HirStmt::Error | HirStmt::Empty => {}
            HirStmt::Variables { qualifiers, ty, declarators } => {
                c.declarators(qualifiers, ty, declarators, Checker::variable)
            }
            HirStmt::Typedef { qualifiers, ty, declarators } => {
                let is_name = matches!(c.hir[ty].kind, HirExpr::Name { .. });
                let named = is_name.then(|| c.path(ty)).flatten().and_then(|(_, entity)| entity);
                c.declarators(qualifiers, ty, declarators, |c, declared| c.alias(declared, named))
            }
            HirStmt::Function { .. } => c.function(stmt),
            HirStmt::Interface { name, qualifiers, members, .. } => {
                c.constant_buffer(name, qualifiers, members)
            }
            HirStmt::Namespace { name, body } => c.namespace(name, body),
            HirStmt::NamespaceAlias { name, path } => c.alias_namespace(name, path),
            HirStmt::Using { path, whole: true } => c.use_namespace(path),
            HirStmt::Using { path, whole: false } => c.use_name(path),
            HirStmt::Template { parameters, declaration } => c.template(parameters, declaration),
            HirStmt::Directive { directive: Directive::Pragma { text } } => c.pragma(text),
            HirStmt::Directive { .. } => {}
            // The parser allows only a `static_assert` here.
            HirStmt::Expr { expr } => _ = c.expr(expr),
            _ => _ = c.error("expected a declaration"),
        }
    }

    fn hints(c: &mut Checker, attributes: List<hir::Qualifier>) -> Hints {
        c.qualifiers(attributes).hints
    }

    fn other_expr(c: &mut Checker, expr: hir::ExprId) -> ExprId {
        match c.hir[expr].kind {
            HirExpr::Call { callee, arguments } => c.call_expr(callee, arguments),
            HirExpr::Int { value, scalar } => c.integer_literal(value, scalar),
            HirExpr::Float { value, scalar } => c.float_literal(value, scalar),
            HirExpr::Cast { ty, value } => {
                let ty = c.resolve_type(ty);
                c.b.span = c.hir[expr].span;
                c.with_operands([value], |c, [value]| c.cast(value, ty))
            }
            HirExpr::Scoped { .. } | HirExpr::Generic { .. } => {
                let Some((name, entity)) = c.path(expr) else { return c.fail("expected a value") };
                c.named_value(name, entity)
            }
            _ => c.fail("expected a value"),
        }
    }

    fn other_name(c: &mut Checker, name: Symbol, entity: Option<Entity>) -> Option<ExprId> {
        if name == sym::this
            && let Some(this) = c.this()
        {
            return Some(this);
        }
        if entity.is_none() {
            c.check_unambiguous(None, name);
        }
        let entity = entity.or_else(|| c.find(name)).or_else(|| {
            let (_, ty) = c.lang.initializing.filter(|&(own, _)| own == name && !c.follows_glslang())?;
            Some(Entity::Constant(c.b.cx.constants.undefined(ty)))
        });
        Some(c.named_value(name, entity))
    }

    fn conversion(c: &Checker, from: Type, to: Type) -> Option<Rank> {
        c.implicit_conversion(from, to)
    }

    fn has_base(c: &Checker, derived: Type, base: Type) -> bool {
        derived.shape().is_none() && c.path_to_base(derived, base).is_some()
    }

    fn convert(c: &mut Checker, value: ExprId, to: Type) -> ExprId {
        c.convert_implicitly(value, to)
    }

    fn value_of_type(c: &mut Checker, value: hir::ExprId, ty: Type) -> ExprId {
        c.initializer(value, ty)
    }

    fn modify(
        c: &mut Checker,
        target: ExprId,
        change: impl FnOnce(&mut Checker, ExprId) -> ExprId,
    ) -> ExprId {
        let mut steps = Steps::new();
        let target = c.assignment_target(target, &mut steps);
        c.check_not_const_member(target);
        let result = match c.lang.flags.get(&target) {
            Some(&bits) => c.modify_flag(bits, change, &mut steps),
            None => change(c, target),
        };
        c.b.sequence(steps, result)
    }

    fn condition(c: &mut Checker, value: ExprId) -> ExprId {
        match c.b.ty(value).shape() {
            Some(shape) if shape.count() == 1 => c.b.convert(value, Type::BOOL),
            _ => c.fail(format!("a condition must be a scalar, but this is a `{}`", c.type_of(value))),
        }
    }

    fn integer(c: &mut Checker, value: ExprId) -> ExprId {
        let value = c.settled(value);
        match c.b.ty(value).as_numeric() {
            Some((scalar, shape)) if shape.count() == 1 => {
                c.b.convert(value, if scalar.is_integer() { Type::of(scalar) } else { Type::I32 })
            }
            _ => c.fail(format!("expected a scalar, but this is a `{}`", c.type_of(value))),
        }
    }

    fn unary(c: &mut Checker, op: hir::UnaryOp, operand: ExprId) -> ExprId {
        c.with_twin([operand], |c, [operand]| c.unary_operator(op, operand))
    }

    fn binary(c: &mut Checker, op: BinaryOp, left: ExprId, right: ExprId) -> ExprId {
        c.with_twin([left, right], |c, [left, right]| c.binary_operator(op, left, right))
    }

    fn compound(c: &mut Checker, op: BinaryOp, target: Type, right: ExprId) -> Option<Operation> {
        c.compound_operator(op, target, right)
    }

    fn conditional(c: &mut Checker, condition: ExprId, then: ExprId, otherwise: ExprId) -> ExprId {
        c.with_twin([then, otherwise], |c, [then, otherwise]| {
            c.conditional_operator(condition, then, otherwise)
        })
    }

    fn member(c: &mut Checker, base: ExprId, name: Symbol) -> ExprId {
        c.with_twin([base], |c, [base]| c.member_of(base, name))
    }

    fn index(c: &mut Checker, base: ExprId, index: ExprId) -> ExprId {
        c.subscript(base, index)
    }

    fn special(c: &mut Checker, name: Symbol, arguments: &[ExprId], result: Type) -> ExprId {
        c.special_call(name, arguments, result)
    }
}
