//! The rules of GLSL. Section numbers refer to version 4.60 of its specification.

mod declarations;
mod directives;
mod expressions;
mod features;
mod interface;
pub mod listing;
mod types;

use nanoshade_ir::hir::{self, ExprKind as HirExpr, StmtKind as HirStmt};
use nanoshade_ir::options::Api;
use nanoshade_ir::typed::{self, Builder, ExprId};
use nanoshade_ir::{BinaryOp, Context, List, Scalar, Span, Symbol, Type};

use self::declarations::{heaps, linking, qualifiers};
use self::interface::{builtins, layout, slots};
use self::types::precision;
use crate::check::builtin::Functions;
use crate::check::{self, Entity, Hints, Language, Operation, Rank};
use crate::gate::{Dialect, Extensions, Targets};
use crate::table::{Table, include_table};

type Checker<'a> = check::Checker<'a, Glsl>;

/// What the checker must remember of a GLSL shader.
#[derive(Default)]
pub struct Glsl {
    builtins: builtins::Declared,
    defaults: qualifiers::Defaults,
    earlier: linking::Earlier,
    /// The name of each block, with its storage.
    block_names: Vec<(Symbol, nanoshade_ir::spv::StorageClass)>,
    layout: layout::Layout,
    precision: precision::State,
    slots: slots::Slots,
    /// Whether an array has been given its size after it was declared, and so perhaps after it was used.
    has_resized: bool,
    /// The builtin structs that the shader has used.
    structs: Vec<(Symbol, Type)>,
    /// Each `float` literal that had to be rounded, in order, with its value before that.
    unrounded: Vec<(ExprId, f64)>,
    /// Whether a pragma has asked for unsigned indices to have their full range.
    promotes_indices: bool,
}

/// What only GLSL binds names to.
#[derive(Clone, Copy)]
pub enum GlslEntity {
    /// The name of an interface block, which is reserved for that.
    Block,
    /// Under the name `precision`: whether the default precision of a type is relaxed.
    DefaultPrecision(Type, bool),
    /// A block in a descriptor heap, or one of its members.
    Heap(heaps::HeapBlock, Option<u32>),
}

/// Checks a GLSL translation unit.
pub fn check(cx: &mut Context, hir: &hir::Module) -> typed::Module {
    let mut module = typed::Module::default();
    let Some(stage) = cx.options.stage else {
        cx.error(Span::NONE, "the shader's stage is not known")
            .help("give it by the file's extension, by an option, or by `#pragma shader_stage(...)`");
        return module;
    };
    let dialect = Dialect {
        version: version_number(hir.version),
        profile: hir.version.profile,
        stage: Some(stage),
        target: match (cx.options.targets_spirv, cx.options.api) {
            (true, Api::Vulkan) if cx.options.relaxed.is_some() => {
                Targets::SPIRV | Targets::VULKAN | Targets::RELAXED
            }
            (true, Api::Vulkan) => Targets::SPIRV | Targets::VULKAN,
            (true, Api::Opengl) => Targets::SPIRV | Targets::OPENGL,
            (false, _) => Targets::TEXT | Targets::OPENGL,
        },
        enabled: Extensions::default(),
    };
    (module.metadata.source_version, module.metadata.es) = (hir.version.number, dialect.is_es());
    let mut checker = Checker::new(Builder::new(cx, &mut module), hir, dialect, Glsl::default());
    for &item in &hir[hir.items] {
        Glsl::declaration(&mut checker, item);
    }
    checker.finish_stage(stage);
    if checker.lang.has_resized {
        module.refresh_array_types(cx);
    }
    module
}

fn version_number(version: hir::GlslVersion) -> u16 {
    version.number.try_into().unwrap_or(u16::MAX - 1)
}

impl Language for Glsl {
    type Entity = GlslEntity;

    const LOOP_BODY_IS_SCOPE: bool = false;
    const CAN_RETURN_VOID: bool = false;

    fn functions() -> &'static Functions {
        use crate::check::builtin::prelude::*;
        static FUNCTIONS: Functions = include_table!("glsl_functions");
        &FUNCTIONS
    }

    fn advice(name: Symbol) -> Option<&'static str> {
        static ADVICE: Table<&str> = include_table!("glsl_advice");
        ADVICE.get(name).first().map(|&(_, advice)| advice)
    }

    fn type_name(c: &Checker, ty: Type) -> String {
        c.spell_type(ty)
    }

    fn has_scalar(c: &Checker, scalar: Scalar) -> bool {
        c.dialect.allows(features::arithmetic(scalar))
    }

    fn has_variable_offsets(c: &Checker) -> bool {
        c.dialect.allows(&features::VARIABLE_OFFSETS)
    }

    fn declaration(c: &mut Checker, stmt: hir::StmtId) {
        c.b.span = c.hir[stmt].span;
        match c.hir[stmt].kind {
            HirStmt::Error | HirStmt::Empty => {}
            HirStmt::Variables { qualifiers, ty, declarators } => c.variables(qualifiers, ty, declarators),
            HirStmt::Function { name, qualifiers, result, parameters, body } => {
                c.function(name, qualifiers, result, parameters, body)
            }
            HirStmt::Interface { name, qualifiers, instance, members } => {
                c.check(name != Symbol::EMPTY || c.is_heap(qualifiers), "a block needs a name");
                c.interface_block(name, qualifiers, instance, members, false);
            }
            HirStmt::Qualifiers { qualifiers, names } if names.is_empty() => c.default_qualifiers(qualifiers),
            HirStmt::Qualifiers { qualifiers, names } => c.requalify(qualifiers, names),
            HirStmt::Precision { qualifier, ty } => c.default_precision(qualifier, ty),
            HirStmt::Directive { directive } => c.directive(directive),
            _ => _ = c.error("expected a declaration"),
        }
    }

    fn hints(c: &mut Checker, attributes: List<hir::Qualifier>) -> Hints {
        c.statement_attributes(attributes)
    }

    fn other_expr(c: &mut Checker, expr: hir::ExprId) -> ExprId {
        match c.hir[expr].kind {
            HirExpr::Call { callee, arguments } => c.call_expr(callee, arguments),
            HirExpr::Cast { ty, value } => c.cast(ty, value),
            HirExpr::Int { value, scalar } => c.integer_literal(value, scalar),
            HirExpr::Float { value, scalar } => c.float_literal(value, scalar),
            _ => c.fail("expected a value"),
        }
    }

    fn other_name(c: &mut Checker, name: Symbol, entity: Option<Entity<GlslEntity>>) -> Option<ExprId> {
        match entity {
            None => c.builtin_value(name),
            Some(Entity::Language(GlslEntity::Heap(block, member))) => Some(c.heap_value(block, member)),
            // `GL_NV_cooperative_matrix2` passes functions to its builtins.
            Some(Entity::Functions(set))
                if let (&[function], true) =
                    (c.overloads(set), c.dialect.allows(&features::MATRIX_FUNCTIONS)) =>
            {
                Some(c.b.expr(typed::ExprKind::Function { function }, Type::VOID))
            }
            Some(_) => None,
        }
    }

    fn conversion(c: &Checker, from: Type, to: Type) -> Option<Rank> {
        c.implicit_conversion(from, to)
    }

    fn convert(c: &mut Checker, value: ExprId, to: Type) -> ExprId {
        c.convert(value, to)
    }

    fn builtin_struct(c: &mut Checker, name: Symbol) -> Type {
        c.builtin_struct(name)
    }

    fn condition(c: &mut Checker, value: ExprId) -> ExprId {
        match c.b.ty(value) {
            Type::BOOL => value,
            ty => {
                let is_vector = ty.scalar() == Some(Scalar::Bool);
                c.error(format!("a condition must be a `bool`, but this is a `{}`", c.type_name(ty))).help(
                    if is_vector {
                        "reduce it with `any` or `all`"
                    } else {
                        "compare it with something, as in `x != 0`"
                    },
                );
                c.b.error()
            }
        }
    }

    fn integer(c: &mut Checker, value: ExprId) -> ExprId {
        match c.b.ty(value) {
            ty if ty.is_scalar() && ty.scalar().is_some_and(Scalar::is_integer) => value,
            _ => c.fail(format!("expected a scalar integer, but this is a `{}`", c.type_of(value))),
        }
    }

    fn unary(c: &mut Checker, op: hir::UnaryOp, operand: ExprId) -> ExprId {
        c.unary_operator(op, operand)
    }

    fn binary(c: &mut Checker, op: BinaryOp, left: ExprId, right: ExprId) -> ExprId {
        c.binary_operator(op, left, right)
    }

    fn compound(c: &mut Checker, op: BinaryOp, target: Type, right: ExprId) -> Option<Operation> {
        c.compound_operator(op, target, right)
    }

    fn conditional(c: &mut Checker, condition: ExprId, then: ExprId, otherwise: ExprId) -> ExprId {
        c.conditional_operator(condition, then, otherwise)
    }

    fn member(c: &mut Checker, base: ExprId, name: Symbol) -> ExprId {
        if c.b.ty(base).is_scalar() {
            c.require(&features::SHADING_LANGUAGE_420, "a swizzle of a scalar");
        }
        let base = c.dereferenced(base);
        if let Some(block) = c.b.cx.types.as_struct(c.b.ty(base)) {
            c.require_member(c.b.cx.types[block].name, name);
        }
        c.member(base, name, &[b"xyzw", b"rgba", b"stpq"])
    }

    fn index(c: &mut Checker, base: ExprId, index: ExprId) -> ExprId {
        if !c.is_reference(c.b.ty(base)) {
            c.check_index(base, index);
            let index = c.promoted_index(base, index);
            return c.index(base, index);
        }
        c.reference_arithmetic(BinaryOp::Add, base, index)
            .unwrap_or_else(|| c.bad_operands("[]", base, index))
    }

    fn special(c: &mut Checker, name: Symbol, arguments: &[ExprId], result: Type) -> ExprId {
        c.special_call(name, arguments, result)
    }
}
