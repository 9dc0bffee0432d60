//! Declarations of variables, and the storage of those that the shader itself gives their values.

use nanoshade_ir::spv::{Decoration, StorageClass};
use nanoshade_ir::typed::{ExprId, ExprKind, VariableId};
use nanoshade_ir::{Const, ConstKind, Contents, Symbol, Type, hir};

use super::Declared;
use super::qualifiers::Words;
use crate::hlsl::types::Traits;
use crate::hlsl::{Checker, Entity};

impl Checker<'_> {
    pub fn variable(&mut self, declared: Declared) {
        let (name, span) = (declared.name, declared.span);
        if let Some(path) = declared.qualifiers.path
            && let hir::ExprKind::Scoped { scope, name: last } = self.hir[path].kind
            && last == name
        {
            return self.static_member_outside(scope, declared);
        }
        self.check(!declared.is(Words::INOUT), "only a parameter can be `in` or `out`");
        let entity = match declared.qualifiers.class {
            _ if declared.spelled.ty == Type::ERROR => Entity::Error,
            Some(class @ (StorageClass::PushConstant | StorageClass::ShaderRecordBufferKHR)) => {
                self.special_block(declared, class)
            }
            Some(class) => self.inline_variable(declared, class),
            None if self.function.is_none() && self.is_uniform(&declared) => self.uniform(declared),
            None => self.own_variable(declared),
        };
        self.bind_name(name, entity, span);
    }

    /// A variable that the shader itself gives its values.
    pub fn own_variable(&mut self, mut declared: Declared) -> Entity {
        self.lang.globals.wants_coherence = declared.qualifiers.decorations.has(Decoration::Coherent);
        let is_sized = || !self.b.cx.types.contents(declared.spelled.ty).contains(Contents::UNSIZED);
        self.lang.initializing = Some((declared.name, declared.spelled.ty)).filter(|_| is_sized());
        let value = declared.initializer.map(|value| self.first_value(value, declared.spelled.ty));
        self.lang.initializing = None;
        (self.b.span, self.lang.globals.wants_coherence) = (declared.span, false);
        let constant = value.and_then(|value| self.b.module.as_const(value));
        declared.spelled.ty = value.map_or(declared.spelled.ty, |value| self.b.ty(value));

        let ty = declared.spelled.ty;
        let problem = match (constant, declared.qualifiers.decorations.number(Decoration::SpecId)) {
            _ if ty == Type::ERROR => return Entity::Error,
            (_, Some(id)) => return self.specialization_constant(&declared, id, constant),
            (Some(constant), _) if declared.is_const() || ty == Type::VOID => {
                return Entity::Constant(constant);
            }
            (None, _)
                if ty == Type::VOID
                    && self.follows_glslang()
                    && declared.spelled.traits.contains(Traits::TEXT) =>
            {
                return Entity::Constant(self.b.cx.constants.intern(ty, ConstKind::String(Symbol::EMPTY)));
            }
            _ if ty == Type::VOID => "cannot be `void`, and a `string` needs a constant initializer",
            _ if self.b.cx.types.contents(ty).contains(Contents::UNSIZED) => "needs a size for its array",
            _ if declared.qualifiers.decorations.has(Decoration::InputAttachmentIndex) => {
                "has an `input_attachment_index`, but is no uniform"
            }
            _ if self.is_incomplete(ty) => "has a type that is not yet defined",
            _ if value.is_some() && declared.is(Words::GROUPSHARED) && !self.follows_glslang() => {
                let message = "the initializer of a `groupshared` variable has no effect";
                self.b.cx.warning("ignored-initializer", declared.span, message);
                return Entity::Variable(self.allocate(declared, None));
            }
            _ => return Entity::Variable(self.allocate(declared, value)),
        };
        self.error_about(declared.name, problem);
        Entity::Error
    }

    /// The type `void` stands for one that is to be taken from the value.
    fn first_value(&mut self, value: hir::ExprId, ty: Type) -> ExprId {
        if ty != Type::VOID {
            return self.initializer(value, ty);
        }
        let value = self.expr(value);
        self.settled(value)
    }

    fn allocate(&mut self, declared: Declared, value: Option<ExprId>) -> VariableId {
        let class = match self.function {
            _ if declared.is(Words::GROUPSHARED) => StorageClass::Workgroup,
            Some(_) if !declared.is(Words::STATIC) => StorageClass::Function,
            _ => StorageClass::Private,
        };
        let is_const = declared.is_const();
        let mut variable = declared.into_variable(class);
        variable.decorations.retain(|kind| kind == Decoration::RelaxedPrecision || kind.is_internal());
        if is_const && self.b.cx.types.as_pointer(variable.ty).is_none() {
            variable.decorations.add(Decoration::NonWritable);
        }
        if class == StorageClass::Function {
            // A query cannot be copied, and starts afresh anyway.
            let value = value.filter(|_| !self.is_query(variable.ty));
            let variable = self.b.variable(variable);
            let declaration = self.b.expr(ExprKind::Declare { variable, value }, Type::VOID);
            self.emit(declaration);
            return variable;
        }
        let is_plain =
            !self.b.cx.types.contents(variable.ty).contains(Contents::HANDLE) && !self.is_query(variable.ty);
        let constant = value.and_then(|value| self.b.module.as_const(value));
        if class == StorageClass::Private && is_plain && self.b.cx.types.as_pointer(variable.ty).is_none() {
            variable.initializer =
                constant.or_else(|| value.is_none().then(|| self.b.cx.constants.zero(variable.ty)));
        }
        let value = value.filter(|_| variable.initializer.is_none() && class == StorageClass::Private);
        let variable = self.b.global(variable);
        if let Some(value) = value {
            self.initialize_once(variable, value);
        }
        variable
    }

    /// Sets a `static` before the entry point or, in a function, when control first gets there.
    pub(super) fn initialize_once(&mut self, variable: VariableId, value: ExprId) {
        let place = self.b.whole(variable);
        let assignment = match self.function {
            Some(_) => self.b.expr(ExprKind::Initialize { place, value }, Type::VOID),
            None => self.b.assign(place, value),
        };
        self.emit(assignment);
    }

    fn specialization_constant(&mut self, declared: &Declared, id: u32, default: Option<Const>) -> Entity {
        let is_global = self.function.is_none() && !declared.is(Words::STATIC) || self.follows_glslang();
        let constants = &mut self.b.cx.constants;
        let Some(default) = default.filter(|&default| constants.bits(default).is_some() && is_global) else {
            self.error_about(
                declared.name,
                "has a `constant_id`, and so must be a global scalar with a fixed default",
            );
            return Entity::Error;
        };
        let kind = ConstKind::Specialization { id, name: declared.name, default };
        Entity::Constant(constants.intern(constants.ty(default), kind))
    }
}
