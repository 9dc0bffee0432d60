//! Declarations of variables and of type aliases.

use nanoshade_ir::spv::{Decoration, Dim, ImageFormat, StorageClass};
use nanoshade_ir::typed::{ExprId, ExprKind, VariableId};
use nanoshade_ir::{
    Const, ConstKind, Contents, List, Op, Operand, Scalar, Span, Symbol, Type, Variable, hir,
};

use super::objects::BufferKind;
use super::qualifiers::{Qualifiers, Words};
use super::scope::HlslEntity;
use super::templates::Argument;
use super::types::{Spelled, Traits};
use super::{Checker, Entity};
use crate::sym;

/// One declared name, with all that is said of it.
pub struct Declared {
    pub name: Symbol,
    pub spelled: Spelled,
    pub qualifiers: Qualifiers,
    pub initializer: Option<hir::ExprId>,
    pub span: Span,
}

impl Declared {
    pub fn is(&self, words: Words) -> bool {
        self.qualifiers.words.intersects(words)
    }

    pub fn is_const(&self) -> bool {
        self.spelled.traits.contains(Traits::CONST)
    }

    pub fn into_variable(self, class: StorageClass) -> Variable {
        let mut decorations = self.qualifiers.decorations;
        self.spelled.decorate(&mut decorations);
        Variable { decorations, ..Variable::new(self.name, self.spelled.ty, class, self.span) }
    }
}

impl Checker<'_> {
    /// Gives each declarator of a declaration to `declare`.
    pub(super) fn declarators(
        &mut self,
        qualifiers: List<hir::Qualifier>,
        ty: hir::ExprId,
        declarators: List<hir::Declarator>,
        mut declare: impl FnMut(&mut Self, Declared),
    ) {
        let qualifiers = self.qualifiers(qualifiers);
        self.meet_requirements(qualifiers.function.as_deref());
        let is_auto =
            matches!(self.hir[ty].kind, hir::ExprKind::Name { name: sym::auto }) && self.is_version(2029);
        let spelled = if is_auto { Type::VOID.into() } else { self.resolve_type(ty) };
        for declarator in &self.hir[declarators] {
            let declared = self.declarator(qualifiers.clone(), spelled, declarator);
            declare(self, declared);
        }
    }

    pub(super) fn declarator(
        &mut self,
        mut qualifiers: Qualifiers,
        base: Spelled,
        written: &hir::Declarator,
    ) -> Declared {
        let hir::Declarator { name, dimensions, initializer, span, .. } = *written;
        self.add_qualifiers(written.qualifiers, &mut qualifiers);
        self.b.span = span;
        let spelled =
            Spelled { ty: self.array_type(base.ty, &self.hir[dimensions]), ..base }.with(qualifiers.traits);
        self.b.span = span;
        Declared { name, spelled, qualifiers, initializer, span }
    }

    /// `named` is what the aliased type is bound to, if it is one name.
    pub(super) fn alias(
        &mut self,
        Declared { name, spelled, qualifiers, span, .. }: Declared,
        named: Option<Entity>,
    ) {
        self.meet_requirements(qualifiers.function.as_deref());
        match self.declared_here(name) {
            None if let Some(same @ Entity::Language(HlslEntity::Enum(_, ty))) = named
                && ty == spelled.ty =>
            {
                self.bind_name(name, same, span)
            }
            Some(Entity::Type(ty)) if ty == spelled.ty => {}
            Some(Entity::Language(HlslEntity::Alias(earlier))) if earlier == spelled => {}
            _ => self.bind_name(name, Entity::Language(HlslEntity::Alias(spelled)), span),
        }
    }

    /// Whether a declaration outside any function is of something that the application supplies.
    pub(super) fn is_uniform(&self, declared: &Declared) -> bool {
        let is_constant =
            declared.is_const() && declared.initializer.is_some() && !declared.is(Words::UNIFORM);
        !(declared.is(Words::STATIC | Words::GROUPSHARED)
            || declared.qualifiers.decorations.has(Decoration::SpecId)
            || declared.spelled.ty == Type::VOID
            || (is_constant && self.follows_glslang()))
    }

    pub(super) fn variable(&mut self, declared: Declared) {
        let (name, span) = (declared.name, declared.span);
        self.check(declared.qualifiers.width.is_none(), "only a member of a struct can be a bit-field");
        if self.function.is_none() && self.text(name).contains("::") {
            return self.define_static_member(declared);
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
    pub(super) fn own_variable(&mut self, mut declared: Declared) -> Entity {
        self.lang.objects.wants_coherence = declared.qualifiers.decorations.has(Decoration::Coherent);
        let is_sized = || !self.b.cx.types.contents(declared.spelled.ty).contains(Contents::UNSIZED);
        self.lang.initializing = Some((declared.name, declared.spelled.ty)).filter(|_| is_sized());
        let value = declared.initializer.map(|value| self.first_value(value, declared.spelled.ty));
        self.lang.initializing = None;
        (self.b.span, self.lang.objects.wants_coherence) = (declared.span, false);
        let constant = value.and_then(|value| self.b.module.as_const(value));
        value.into_iter().for_each(|value| declared.spelled.ty = self.b.ty(value));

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
        value.into_iter().for_each(|value| self.initialize_once(variable, value));
        variable
    }

    pub(super) fn is_query(&self, ty: Type) -> bool {
        let innermost = self.b.cx.types.kind(self.b.cx.types.innermost(ty));
        matches!(innermost, nanoshade_ir::TypeKind::Opaque { op: Op::TypeRayQueryKHR, .. })
    }

    /// Sets a `static` before the entry point or, in a function, when control first gets there.
    fn initialize_once(&mut self, variable: VariableId, value: ExprId) {
        let place = self.b.whole(variable);
        let mut assignment = self.b.assign(place, value);
        // A resource must be the same on every path.
        if self.function.is_some() && !self.b.cx.types.contents(self.b.ty(value)).contains(Contents::HANDLE) {
            let name = self.intern(&format!("{}@ready", self.text(self.b.module[variable].name)));
            let flag = Variable::new(name, Type::BOOL, StorageClass::Private, self.b.span);
            let initializer = Some(self.b.cx.constants.bool(false));
            let flag = self.b.global(Variable { initializer, ..flag });
            let (flag, yes) = (self.b.whole(flag), self.scalar(Scalar::Bool, 1));
            let (is_ready, set) = (self.b.load(flag), self.b.assign(flag, yes));
            let first_time = self.b.sequence([assignment].into_iter().collect(), set);
            assignment = self.b.expr(ExprKind::Or { left: is_ready, right: first_time }, Type::BOOL);
        }
        self.emit(assignment);
    }

    /// `type Struct::name = value;`
    fn define_static_member(&mut self, declared: Declared) {
        let text = self.text(declared.name).to_owned();
        let (path, name) = text.rsplit_once("::").unwrap_or_default();
        let (scope, name) = (self.scope_named(path), self.intern(name));
        let Some(scope) = scope.filter(|&scope| self.lang.names.own(scope, name).is_some()) else {
            self.error_about(declared.name, "is not declared in its struct");
            return;
        };
        let earlier = self.lang.names.own(scope, name);
        self.within(scope, |c| match (earlier, declared.initializer) {
            (Some(Entity::Variable(variable)), Some(value)) if !declared.is_const() => {
                let value = c.initializer(value, c.b.module[variable].ty);
                c.initialize_once(variable, value);
            }
            (_, Some(_)) => {
                let (span, entity) = (declared.span, c.own_variable(declared));
                c.lang.names.insert(scope, name, entity, span);
                // The member functions so far have used the variable.
                if let (Some(Entity::Variable(variable)), Some(value)) = (earlier, c.value_of(entity)) {
                    let value = c.coerce(value, c.b.module[variable].ty);
                    c.initialize_once(variable, value);
                }
            }
            (_, None) => {}
        });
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

    /// A resource, or a uniform that is in no buffer.
    pub(super) fn uniform(&mut self, declared: Declared) -> Entity {
        if declared.initializer.is_some() {
            let message =
                format!("`{}` is a uniform, so its initializer has no effect", self.text(declared.name));
            self.b.cx.warning("ignored-initializer", declared.span, message).help("declare it `static`");
        }
        let (spelled, is_combined) = (declared.spelled, declared.is(Words::COMBINED));
        let kind = self.as_buffer(self.b.cx.types.innermost(spelled.ty)).map(|(kind, _)| kind);
        let has_counter = matches!(
            kind,
            Some(
                BufferKind::WritableStructured | BufferKind::AppendStructured | BufferKind::ConsumeStructured
            )
        );
        let (class, ty) = self.resource_storage(spelled.ty);
        let mut variable = Variable { ty, ..declared.into_variable(class) };
        let (decorations, types) = (&mut variable.decorations, &self.b.cx.types);
        decorations.retain(|kind| !super::structs::STAGE_DECORATIONS.contains(&kind));
        self.add_majorness(spelled, decorations);
        // The sampler of a combined descriptor is shifted as its texture is.
        if let (true, Some(&[_, number])) = (is_combined, decorations.get(Decoration::Register)) {
            decorations.set(Decoration::Register, &[Operand::Text(self.b.cx.symbols.intern("t")), number]);
        }

        let (image, is_handle) =
            (types.as_image(types.innermost(ty)), types.contents(ty).contains(Contents::HANDLE));
        let format = decorations.number(Decoration::Format).map(ImageFormat).or(self.implied_format(spelled));
        decorations.remove(Decoration::Format);
        if let Some(format) = format.filter(|&format| format != ImageFormat::Unknown && image.is_some()) {
            decorations.set_number(Decoration::Format, format.0);
        }
        let mut problem = None;
        if decorations.has(Decoration::InputAttachmentIndex)
            && image.is_none_or(|image| image.dim != Dim::DimSubpassData)
        {
            problem = Some("has an `input_attachment_index`, but is no subpass input");
        } else if let (Some(image), Some(format)) = (types.as_image(ty), format)
            && format != ImageFormat::Unknown
            && format.texel() != image.texel
            && !self.follows_glslang()
        {
            problem = Some("has a format that does not suit its texels");
        } else if decorations.has(Decoration::CounterBinding) && !has_counter {
            problem = Some("has a `counter_binding`, but no counter");
        } else if !is_handle && class == StorageClass::UniformConstant {
            if types.contents(ty).contains(Contents::UNSIZED) {
                problem = Some("needs a size for its array");
            } else if decorations.has(Decoration::Binding) && !self.follows_glslang() {
                problem = Some("is in the buffer of globals, and so cannot have a binding of its own");
            }
        }
        problem.into_iter().for_each(|problem| _ = self.error_about(variable.name, problem));

        let variable = self.b.global(variable);
        match class {
            StorageClass::UniformConstant => Entity::Variable(variable),
            _ => Entity::Language(HlslEntity::Buffer(variable)),
        }
    }

    /// Push constants or a shader record, declared as a struct or as a `ConstantBuffer` of one.
    fn special_block(&mut self, mut declared: Declared, class: StorageClass) -> Entity {
        let (kind, name) = match class {
            StorageClass::PushConstant => (BufferKind::PushConstant, self.intern("PushConstant")),
            _ => (BufferKind::ShaderRecord, self.intern("ShaderRecordBufferKHR")),
        };
        let held = self.as_buffer(declared.spelled.ty).filter(|&(kind, _)| kind == BufferKind::Constant);
        let element = held.map_or(declared.spelled.ty, |(_, element)| element);
        let is_misplaced =
            self.function.is_some() || declared.qualifiers.decorations.has(Decoration::Binding);
        let is_second = class == StorageClass::PushConstant
            && self.b.cx.options.stage.is_some()
            && self.b.module.globals.iter().any(|&id| self.b.module[id].class == class);
        self.check(
            !is_second || self.follows_glslang(),
            "a shader can have only one block of push constants",
        );
        if is_misplaced || self.class_scope(element).is_none() {
            self.b.span = declared.qualifiers.class_span;
            self.error_about(
                declared.name,
                "must be a global struct without a binding, to have this attribute",
            );
            return Entity::Error;
        }
        declared.spelled = self.buffer_type(name, kind, &[Argument::Type(element.into())]).into();
        if declared.spelled.ty == Type::ERROR { Entity::Error } else { self.uniform(declared) }
    }
}
