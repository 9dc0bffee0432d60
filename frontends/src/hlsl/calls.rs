//! What looks like a call: a constructor, a function, an intrinsic, or the `operator()` of a struct.

use nanoshade_ir::hir::{self, ExprKind as Hir};
use nanoshade_ir::layout::{self, Rules};
use nanoshade_ir::spv::Decoration;
use nanoshade_ir::typed::{ExprId, ExprKind, FunctionId, Mode, PlaceKind, Steps};
use nanoshade_ir::{Flags, List, Op, Packing, Scalar, Symbol, Type};
use smallvec::SmallVec;

use super::scope::is_type;
use super::templates::Argument;
use super::types::{Traits, keyword};
use super::{Checker, Entity, Hlsl};
use crate::check::{Arguments, Callee, Language, OverloadSet};
use crate::sym;

/// A call whose function has yet to be picked.
#[derive(Clone, Copy)]
pub struct Call<'a> {
    pub name: Symbol,
    /// The template arguments that are written out.
    pub explicit: Option<&'a [Argument]>,
    pub arguments: &'a [ExprId],
}

impl Checker<'_> {
    pub(super) fn call_expr(&mut self, callee: hir::ExprId, arguments: List<hir::ExprId>) -> ExprId {
        let span = self.b.span;
        let (head, explicit) = match self.hir[callee].kind {
            Hir::Generic { base, arguments } => (base, Some(arguments)),
            _ => (callee, None),
        };
        let path = if explicit.is_some() { self.template_path(head) } else { self.path(head) };
        let (object, name, entity) = match (self.hir[head].kind, path) {
            (Hir::Member { base, name }, _) => (Some(self.expr(base)), name, None),
            (_, Some((sym::sizeof, None))) => return self.size_of(self.hir[arguments][0]),
            (_, Some((name, entity @ Some(Entity::Functions(_))))) => (None, name, entity),
            (_, Some((name, None))) if keyword(name).is_none() => (None, name, None),
            (_, path)
                if path.map_or_else(
                    || self.names_type(callee),
                    |(_, entity)| entity.is_none_or(|it| is_type(&it)),
                ) =>
            {
                let ty = self.resolve_type(callee);
                self.b.span = span;
                let Some(arguments) = self.arguments(arguments) else { return self.b.error() };
                return self.construct(ty, &arguments);
            }
            _ => (Some(self.expr(callee)), self.intern("operator()"), None),
        };
        let explicit = explicit.map(|list| self.template_arguments(list));
        self.b.span = span;
        let arguments =
            self.arguments(arguments).filter(|_| object.is_none_or(|object| !self.is_error(object)));
        let (Some(arguments), None | Some(Some(_))) = (arguments, &explicit) else { return self.b.error() };
        let call = Call {
            name,
            explicit: explicit.as_ref().and_then(|list| list.as_deref()),
            arguments: &arguments,
        };
        match (object, entity) {
            (Some(object), _) => self.method(object, call),
            (None, Some(Entity::Functions(set))) => {
                let sets = self.visible_sets(head, name, set);
                self.call_declared(&sets, None, call)
            }
            _ => self.intrinsic(call),
        }
    }

    /// The set that a name was found in, and those that `using namespace` has put beside it.
    fn visible_sets(
        &mut self,
        path: hir::ExprId,
        name: Symbol,
        found: OverloadSet,
    ) -> SmallVec<[OverloadSet; 2]> {
        let mut sets = SmallVec::from_iter([found]);
        let names = &self.lang.names;
        let scope = names.enclosing().find(|&scope| names.members(scope, name).next().is_some());
        if let (Hir::Name { .. }, Some(scope)) = (self.hir[path].kind, scope)
            && self.lang.names.scope(scope).class.is_none()
        {
            let others = self.lang.names.members(scope, name).skip(1);
            sets.extend(
                others
                    .filter_map(|entity| if let Entity::Functions(set) = entity { Some(set) } else { None }),
            );
        }
        sets
    }

    fn intrinsic(&mut self, call: Call) -> ExprId {
        let Call { name, arguments, .. } = call;
        if Hlsl::functions().signatures.get(name).is_empty() {
            return self.irregular_intrinsic(call);
        } else if call.explicit.is_some() {
            return self.fail(format!("`{}` is not a template", self.text(name)));
        }
        match *arguments {
            [matrix, ref rest @ ..]
                if self.b.ty(matrix).is_matrix()
                    && matches!(self.text(name).get(..4), Some("Wave" | "Quad")) =>
            {
                self.map_parts(name, matrix, rest)
            }
            [target, ..] if self.text(name).starts_with("Interlocked") && self.writable(target).is_none() => {
                self.b.error()
            }
            [target, ..] if self.text(name).starts_with("Interlocked") && self.is_part_of_texel(target) => {
                self.fail("an atomic operation needs a whole texel of one component")
            }
            _ => self.call_builtin(Hlsl::functions(), name, arguments),
        }
    }

    fn is_part_of_texel(&self, value: ExprId) -> bool {
        let module = &*self.b.module;
        let is_texel = |kind| matches!(kind, PlaceKind::Texel { .. });
        module
            .as_load(value)
            .is_some_and(|place| is_texel(module.root(place)) && !is_texel(module[place].kind))
    }

    /// Applies an intrinsic to each row or component of `whole`, and puts the results together likewise.
    pub(super) fn map_parts(&mut self, name: Symbol, whole: ExprId, rest: &[ExprId]) -> ExprId {
        let (ty, mut steps) = (self.b.ty(whole), Steps::new());
        let whole = self.b.share(whole, &mut steps);
        let mut arguments: Arguments =
            [whole].iter().chain(rest).map(|&each| self.b.share(each, &mut steps)).collect();
        let mut parts = Arguments::new();
        for index in 0..self.b.cx.part_count(ty).unwrap_or(0) {
            arguments[0] = self.b.part(whole, index);
            let part = self.call_builtin(Hlsl::functions(), name, &arguments);
            let Some(scalar) = self.b.ty(part).scalar() else { return part };
            parts.push(self.b.convert(part, self.b.ty(arguments[0]).with_scalar(scalar)));
        }
        let result =
            self.b.construct(ty.with_scalar(self.b.ty(parts[0]).scalar().unwrap_or(Scalar::Bool)), &parts);
        self.b.sequence(steps, result)
    }

    /// Calls the best function of `sets`, or else the intrinsic of the same name.
    pub(super) fn call_declared(
        &mut self,
        sets: &[OverloadSet],
        object: Option<ExprId>,
        call: Call,
    ) -> ExprId {
        let types: SmallVec<[Type; 4]> = call.arguments.iter().map(|&argument| self.b.ty(argument)).collect();
        let exact = self.overloads.exact(sets[0], types.clone()).filter(|_| call.explicit.is_none());
        let function = match exact {
            Some(function) => function,
            None => {
                let mut candidates = SmallVec::<[FunctionId; 8]>::new();
                for &set in sets {
                    candidates.extend_from_slice(if call.explicit.is_none() {
                        self.overloads(set)
                    } else {
                        &[]
                    });
                    self.add_instances(set, &call, &mut candidates);
                }
                let intrinsics = object.is_none().then(Hlsl::functions);
                if candidates.is_empty()
                    && intrinsics.is_none_or(|table| table.signatures.get(call.name).is_empty())
                {
                    let problem = "no matching overloaded function found: no template takes these arguments";
                    return self.fail(format!("`{}` {problem}", self.text(call.name)));
                }
                match self.resolve_among(call.name, &candidates, intrinsics, &types) {
                    Some(Callee::Function(function)) => function,
                    Some(Callee::Builtin(_)) => return self.intrinsic(call),
                    None => return self.b.error(),
                }
            }
        };
        let function = self.best_twin(function, call.arguments);
        self.call_resolved(function, object, call.arguments)
    }

    /// Of overloads that differ only in how their types are written, that which is most like the arguments.
    fn best_twin(&self, first: FunctionId, arguments: &[ExprId]) -> FunctionId {
        let all = &self.lang.functions.all;
        let differences = |&function: &FunctionId| {
            let differs = |&(&(_, traits), &argument): &(&(Mode, Traits), &ExprId)| {
                traits.contains(Traits::NARROW) != self.is_narrow(argument, 8).unwrap_or(false)
            };
            all[function].spelling.iter().zip(arguments).filter(differs).count()
        };
        let twins = all[first].twins.iter().map(|&(_, twin)| twin);
        if all[first].twins.is_empty() {
            first
        } else {
            [first].into_iter().chain(twins).min_by_key(differences).unwrap_or(first)
        }
    }

    /// Whether the source sees `value` as having 16 bits. A constant takes after what it meets.
    pub(super) fn is_narrow(&self, value: ExprId, depth: u32) -> Option<bool> {
        let module = &*self.b.module;
        let all = |parts: &[ExprId]| {
            parts.iter().filter_map(|&part| self.is_narrow(part, depth.checked_sub(1)?)).reduce(|a, b| a && b)
        };
        match module[value].kind {
            _ if let Some(&is_narrow) = self.lang.views.casts.get(&value) => Some(is_narrow),
            _ if module[value].flags.contains(Flags::RelaxedPrecision) => Some(true),
            ExprKind::Load { place } => {
                module.decorations_of(self.b.cx, place).next().map(|it| it.has(Decoration::Narrow))
            }
            ExprKind::Call { function, .. } => Some(module[function].decorations.has(Decoration::Narrow)),
            ExprKind::Swizzle { base, .. } => all(&[base]),
            ExprKind::Conditional { then, otherwise, .. } => all(&[then, otherwise]),
            ExprKind::Op { op, operands } if !matches!(op, Op::Bitcast | Op::Select) => {
                all(&module[operands])
            }
            _ => None,
        }
    }

    fn call_resolved(&mut self, function: FunctionId, object: Option<ExprId>, given: &[ExprId]) -> ExprId {
        self.lang.functions.note_call(function, self.b.span, self.function);
        let (declaration, mut steps) = (&self.lang.functions.all[function], Steps::new());
        let (scope, parameters, attributes) =
            (declaration.scope, declaration.parameters, declaration.attributes.clone());
        self.meet_requirements(attributes.as_deref());
        if let Some(instruction) = attributes.and_then(|attributes| attributes.instruction) {
            self.instructions.insert(function, instruction);
        }
        let receiver = match self.b.module[function].receiver {
            Some(class) => match self.object_address(function, class, object) {
                Some(address) => Some(address),
                None => return self.b.error(),
            },
            None => {
                steps.extend(object.filter(|&object| self.b.module.as_load(object).is_none()));
                None
            }
        };
        let mut arguments = Arguments::from_slice(given);
        for (index, parameter) in self.hir[parameters].iter().enumerate().skip(given.len()) {
            let ty = self.b.module[self.b.module[function].parameters[index].variable].ty;
            let check = |c: &mut Self| Some(c.initializer(parameter.declarator.initializer?, ty));
            let Some(default) = self.deeper(|c| c.within(scope, check)) else { return self.b.error() };
            arguments.push(default);
        }
        let call = self.pass_arguments(function, receiver, arguments, 0);
        let call = self.inlined_instruction(call);
        self.b.sequence(steps, call)
    }

    /// Makes the call, once the `out` arguments from `start` on are places of the right kind.
    fn pass_arguments(
        &mut self,
        function: FunctionId,
        receiver: Option<ExprId>,
        mut arguments: Arguments,
        start: usize,
    ) -> ExprId {
        for index in start..arguments.len() {
            let parameter = self.b.module[function].parameters[index];
            let (argument, ty) = (arguments[index], self.b.module[parameter.variable].ty);
            if parameter.mode == Mode::In {
                continue;
            } else if self.is_view(argument) {
                let changed: &mut dyn FnMut(&mut Checker, ExprId) -> ExprId = &mut |c, stand_in| {
                    arguments[index] = stand_in;
                    c.pass_arguments(function, receiver, arguments.clone(), index + 1)
                };
                return self.through_view(argument, changed);
            } else if ty.shape().is_none() {
                arguments[index] = self.base_part(argument, ty).unwrap_or(argument);
                // A global resource cannot change, so there is nothing to copy back to.
                if self.is_global_resource(arguments[index]) && parameter.mode != Mode::Reference {
                    let mut steps = Steps::new();
                    let copy = self.b.local(Symbol::EMPTY, ty, Some(arguments[index]), &mut steps);
                    arguments[index] = self.b.load(copy);
                    let call = self.pass_arguments(function, receiver, arguments, index + 1);
                    return self.b.sequence(steps, call);
                }
            }
        }
        self.call_function(function, receiver, &arguments)
    }

    fn is_global_resource(&self, value: ExprId) -> bool {
        let is_handle = self.b.cx.types.contents(self.b.ty(value)).contains(nanoshade_ir::Contents::HANDLE);
        match self.b.module[value].kind {
            ExprKind::Load { place } | ExprKind::Address { place } => {
                is_handle && self.b.module.class_of(self.b.cx, place).is_resource()
            }
            _ => false,
        }
    }

    /// The address that a member function of `class` gets. It may write there, so what is read-only is copied.
    fn object_address(
        &mut self,
        function: FunctionId,
        class: Type,
        object: Option<ExprId>,
    ) -> Option<ExprId> {
        let this = || {
            self.receiver()
                .map(|receiver| self.b.place_of_type(PlaceKind::This, receiver))
                .map(|this| self.b.load(this))
        };
        let Some(object) = object.or_else(this).and_then(|object| self.base_part(object, class)) else {
            self.error_about(self.b.module[function].name, "is a member function, and needs an object");
            return None;
        };
        let place = self
            .b
            .module
            .as_load(object)
            .filter(|&place| self.b.ty(object) == class && self.is_writable(place));
        let place = place.unwrap_or_else(|| {
            let value = self.struct_from_block(object, class);
            self.b.place(PlaceKind::Copy { value })
        });
        Some(self.b.address(place))
    }

    /// The size that an expression or a type has in a structured buffer.
    fn size_of(&mut self, operand: hir::ExprId) -> ExprId {
        let ty = if self.names_type(operand) {
            self.resolve_type(operand).ty
        } else {
            let value = self.expr(operand);
            let value = self.settled(value);
            self.b.ty(value)
        };
        let has_size = ty != Type::VOID
            && !self
                .b
                .cx
                .types
                .contents(ty)
                .intersects(nanoshade_ir::Contents::HANDLE | nanoshade_ir::Contents::UNSIZED);
        match layout::of(self.b.cx, ty, Rules::new(Packing::DirectXStructured)) {
            Ok(layout) if has_size => self.scalar(Scalar::U32, layout.size.into()),
            _ => self.fail(format!("`{}` has no size", self.type_name(ty))),
        }
    }
}
