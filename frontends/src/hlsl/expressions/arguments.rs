//! A call to a function that has been picked: its object, its default arguments and its `out` arguments.

use nanoshade_ir::typed::{ExprId, ExprKind, FunctionId, Mode, Parameter, PlaceKind, Steps};
use nanoshade_ir::{Contents, Symbol, Type};

use crate::check::Arguments;
use crate::hlsl::Checker;

impl Checker<'_> {
    pub fn call_resolved(
        &mut self,
        function: FunctionId,
        object: Option<ExprId>,
        given: &[ExprId],
    ) -> ExprId {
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
        for (index, argument) in arguments.iter_mut().enumerate() {
            let parameter = self.b.module[function].parameters[index];
            if parameter.mode != Mode::In {
                *argument = self.out_argument(*argument, parameter, &mut steps);
            }
        }
        let call = self.call_function(function, receiver, &arguments);
        let call = self.inlined_instruction(call);
        self.b.sequence(steps, call)
    }

    /// A load of the place that `argument` stands for, once `steps` are done.
    fn out_argument(&mut self, argument: ExprId, parameter: Parameter, steps: &mut Steps) -> ExprId {
        let (argument, ty) = (self.assignment_target(argument, steps), self.b.module[parameter.variable].ty);
        self.check_not_const_member(argument);
        if let Some(&bits) = self.lang.flags.get(&argument).filter(|_| ty == Type::BOOL) {
            return bits;
        } else if ty == Type::ERROR || (ty.shape().is_some() && self.b.ty(argument).shape().is_some()) {
            return argument;
        }
        let Some(argument) = self.base_part(argument, ty) else {
            return self.fail(format!(
                "an `out` argument for a `{}` cannot be a `{}`",
                self.type_name(ty),
                self.type_of(argument)
            ));
        };
        if !self.is_global_resource(argument) || parameter.mode == Mode::Reference {
            return argument;
        }
        // A global resource cannot change, so there is nothing to copy back to.
        let copy = self.b.local(Symbol::EMPTY, ty, Some(argument), steps);
        self.b.load(copy)
    }

    /// Whether the function that is being checked is a `const` member.
    pub(super) fn is_in_const_function(&self) -> bool {
        self.function.is_some_and(|function| self.lang.functions.all[function].is_const())
    }

    fn is_part_of_const_this(&self, value: ExprId) -> bool {
        let is_in_this = |place| matches!(self.b.module.root(place), PlaceKind::This);
        self.is_in_const_function() && self.b.module.as_load(value).is_some_and(is_in_this)
    }

    pub(super) fn is_const_object(&self, object: ExprId) -> bool {
        match self.b.module.as_load(object) {
            Some(place) => !self.is_writable(place) || self.is_part_of_const_this(object),
            None => self.are_constant(&[object]),
        }
    }

    /// Reports a `target` that a `const` member function must leave alone.
    pub fn check_not_const_member(&mut self, target: ExprId) {
        let target = self.lang.flags.get(&target).copied().unwrap_or(target);
        self.check(!self.is_part_of_const_this(target), "a `const` member function cannot change its object");
    }

    fn is_global_resource(&self, value: ExprId) -> bool {
        let is_handle = self.b.cx.types.contents(self.b.ty(value)).contains(Contents::HANDLE);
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
        let Some(object) = object.or_else(|| self.this()).and_then(|object| self.base_part(object, class))
        else {
            self.error_about(self.b.module[function].name, "is a member function, and needs an object");
            return None;
        };
        let place = self
            .b
            .module
            .as_load(object)
            .filter(|&place| self.b.ty(object) == class && self.is_writable(place));
        let place = place
            .filter(|_| !self.is_part_of_const_this(object) || self.lang.functions.all[function].is_const());
        let place = place.unwrap_or_else(|| {
            let value = self.struct_from_block(object, class);
            self.b.place(PlaceKind::Copy { value })
        });
        Some(self.b.address(place))
    }
}
