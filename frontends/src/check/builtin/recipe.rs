//! Expands the recipe of a builtin function into typed nodes.

use nanoshade_ir::typed::{ExprId, PlaceId, Steps, Swizzle};
use nanoshade_ir::{BinaryOp, Member, Op, Scalar, ScalarKind, Shape, Struct, Symbol, Type};
use smallvec::SmallVec;

use super::{Instance, Output, Passing, Pattern, Step};
use crate::check::function::ParameterTypes;
use crate::check::{Arguments, Checker, Language};

/// What a name in a recipe stands for.
#[derive(Clone, Copy)]
enum Named {
    Value(ExprId),
    Place(PlaceId),
}

struct Expansion<'c, 'a, L: Language> {
    c: &'c mut Checker<'a, L>,
    instance: Instance,
    unread: std::slice::Iter<'static, u16>,
    names: SmallVec<[Named; 8]>,
    types: ParameterTypes,
    rest: Arguments,
    result: Type,
    /// What must be evaluated ahead of the recipe's value.
    steps: Steps,
}

impl<L: Language> Checker<'_, L> {
    /// A call to the builtin function `name`, whose row these arguments match.
    pub(in crate::check) fn expand(
        &mut self,
        name: Symbol,
        instance: Instance,
        arguments: &[ExprId],
    ) -> ExprId {
        let Instance { table, signature, bindings } = instance;
        let given = self.types_of(arguments);
        let mut expansion = Expansion {
            result: self.pattern_type(signature.result, &bindings, &given).unwrap_or(Type::ERROR),
            c: self,
            instance,
            unread: table.recipes[signature.first_step.into()..].iter(),
            names: SmallVec::new(),
            types: ParameterTypes::new(),
            rest: Arguments::from_slice(&arguments[signature.parameter_count.into()..]),
            steps: Steps::new(),
        };
        for (&(passing, pattern), &argument) in table.parameters_of(signature).iter().zip(arguments) {
            let ty = expansion.c.parameter_type(pattern, &bindings, expansion.c.b.ty(argument), &given);
            if expansion.bind_argument(name, passing, argument, ty.unwrap_or(Type::ERROR)).is_none() {
                return self.b.error();
            }
        }
        if !signature.is_direct {
            let Expansion { c, rest, steps, .. } = &mut expansion;
            rest.iter_mut().for_each(|argument| *argument = c.b.share(*argument, steps));
        }
        let mut value = expansion.operand();
        let (mut steps, result) = (expansion.steps, expansion.result);
        // A row without a result may end with an assignment, or with an op whose result it drops.
        if result == Type::VOID
            && !matches!(signature.result, Pattern::Any)
            && self.b.ty(value).shape().is_some()
        {
            steps.push(std::mem::replace(&mut value, self.b.nothing()));
        }
        self.b.sequence(steps, value)
    }

    /// The struct by which an op returns two values.
    pub fn pair(&mut self, first: Type, second: Type) -> Type {
        *self.pairs.entry((first, second)).or_insert_with(|| {
            let (name, span) = Default::default();
            let members =
                [first, second].map(|ty| Member { name, ty, decorations: Default::default(), span });
            self.b.cx.types.add_struct(Struct { members: members.into(), ..Struct::default() })
        })
    }
}

impl<L: Language> Expansion<'_, '_, L> {
    fn peek(&self) -> &'static Step {
        &self.instance.table.steps[usize::from(self.unread.as_slice()[0])]
    }

    fn bind_argument(
        &mut self,
        function: Symbol,
        passing: Passing,
        argument: ExprId,
        ty: Type,
    ) -> Option<()> {
        let (c, is_direct) = (&mut *self.c, self.instance.signature.is_direct);
        let position = self.names.len() + 1;
        self.types.push(ty);
        let named = match passing {
            Passing::Constant | Passing::Offset
                if !(c.are_constant(&[argument])
                    || passing == Passing::Offset && L::has_variable_offsets(c)) =>
            {
                c.error_about(function, &format!("needs a constant expression as argument {position}"));
                return None;
            }
            Passing::Value | Passing::Constant | Passing::Offset => {
                let value = c.coerce(argument, ty);
                Named::Value(if is_direct { value } else { c.b.share(value, &mut self.steps) })
            }
            Passing::Out | Passing::Reference => {
                let place = if passing == Passing::Out {
                    c.writable(argument)?
                } else {
                    c.referenced(function, argument)?
                };
                Named::Place(if is_direct { place } else { c.b.stabilize(place, &mut self.steps) })
            }
        };
        self.names.push(named);
        Some(())
    }

    fn ty(&mut self, pattern: Pattern) -> Type {
        self.c.pattern_type(pattern, &self.instance.bindings, &self.types).unwrap_or(Type::ERROR)
    }

    fn value(&mut self, slot: u8) -> ExprId {
        match self.names[usize::from(slot)] {
            Named::Value(value) => value,
            Named::Place(place) => self.c.b.load(place),
        }
    }

    fn place(&mut self, slot: u8) -> PlaceId {
        match self.names[usize::from(slot)] {
            Named::Value(value) => self.c.b.in_memory(value),
            Named::Place(place) => place,
        }
    }

    fn assign(&mut self, slot: u8, value: ExprId) -> ExprId {
        let (place, value) = (self.place(slot), self.c.b.convert(value, self.types[usize::from(slot)]));
        let value = self.c.b.convert(value, self.c.b.module[place].ty);
        self.c.b.assign(place, value)
    }

    /// The next node, as a `float` if it is a literal that nothing has given a type.
    fn operand(&mut self) -> ExprId {
        let value = self.node();
        if self.c.b.ty(value) == Type::of(Scalar::LiteralFloat) {
            self.c.b.convert(value, Type::F32)
        } else {
            value
        }
    }

    fn operands(&mut self, count: u8) -> Arguments {
        let mut operands = Arguments::new();
        for _ in 0..count {
            if let Step::Rest = self.peek() {
                self.unread.next();
                operands.extend_from_slice(&self.rest);
            } else {
                operands.push(self.operand());
            }
        }
        operands
    }

    fn node(&mut self) -> ExprId {
        let step = self.peek();
        self.unread.next();
        match *step {
            Step::Name(slot) => self.value(slot),
            Step::Address(slot) => {
                let place = self.place(slot);
                self.c.b.address(place)
            }
            Step::Variable(name) => self.c.name(name),
            Step::Number(scalar, value) => self.c.b.number(Type::of(scalar), value),
            Step::Literal(number) => self.c.b.literal(number),
            Step::Word(number) => self.c.scalar(Scalar::U32, number.into()),
            Step::Op { choices, ty, count, output } => self.op(choices, ty, count, output),
            Step::Call(name, count) => {
                let arguments = self.operands(count);
                self.c.call_builtin(L::functions(), name, &arguments)
            }
            Step::Construct(pattern, 1) => {
                let (ty, value) = (self.ty(pattern), self.node());
                self.c.b.convert(value, ty)
            }
            Step::Construct(pattern, count) => {
                let (ty, mut parts) = (self.ty(pattern), self.operands(count));
                if let Some(scalar) = ty.scalar() {
                    parts.iter_mut().for_each(|part| *part = self.c.b.convert_scalars(*part, scalar));
                }
                self.c.b.construct(ty, &parts)
            }
            Step::Binary(op) => self.binary(op),
            Step::Select => {
                let (condition, [then, otherwise]) = (self.node(), self.alike());
                let (condition_ty, ty) = (self.c.b.ty(condition), self.c.b.ty(then));
                let ty = if ty.is_scalar() {
                    ty.with_shape(condition_ty.shape().unwrap_or(Shape::Scalar))
                } else {
                    ty
                };
                let bools = self.c.b.cx.types.with_scalar(ty, Scalar::Bool);
                let condition = self.c.b.convert(condition, bools);
                let [then, otherwise] = [then, otherwise].map(|value| self.c.b.convert(value, ty));
                self.c.b.op(Op::Select, ty, &[condition, then, otherwise])
            }
            Step::Swizzle(indices, count) => {
                let base = self.node();
                self.c.b.swizzle(base, Swizzle::new(indices.into_iter().take(count.into())))
            }
            Step::Part(index) => {
                let base = self.node();
                self.c.b.part(base, self.instance.bindings.size(index).into())
            }
            Step::Let => {
                let value = self.operand();
                let value = self.c.b.share(value, &mut self.steps);
                self.names.push(Named::Value(value));
                self.types.push(self.c.b.ty(value));
                value
            }
            Step::Assign(slot) => {
                let value = self.node();
                self.assign(slot, value)
            }
            Step::Then => {
                let is_let = matches!(self.peek(), Step::Let);
                let first = self.node();
                self.steps.extend((!is_let).then_some(first));
                self.node()
            }
            Step::Special(name) => {
                let mut arguments: Arguments =
                    (0..self.names.len() as u8).map(|slot| self.value(slot)).collect();
                arguments.extend_from_slice(&self.rest);
                L::special(self.c, name, &arguments, self.result)
            }
            Step::Rest => self.c.b.error(),
        }
    }

    fn op(&mut self, choices: [Op; 4], ty: Option<Pattern>, count: u8, output: Option<Output>) -> ExprId {
        let Instance { signature, bindings, .. } = self.instance;
        let texel = bindings.image.filter(|_| signature.sets[0].0 == 0).map(|image| image.texel);
        let op = match texel.unwrap_or(bindings.scalars[0]).kind() {
            ScalarKind::Float => choices[0],
            ScalarKind::Signed => choices[1],
            ScalarKind::Unsigned => choices[2],
            ScalarKind::Bool => choices[3],
        };
        let (ty, operands) = (ty.map_or(self.result, |pattern| self.ty(pattern)), self.operands(count));
        let Some(Output { member, slot }) = output else { return self.c.b.op(op, ty, &operands) };

        let (wanted, mut steps) = (self.types[usize::from(slot)], Steps::new());
        // An exponent has 32 bits, whatever it is assigned to.
        let other =
            if op == Op::FrexpStruct { self.c.b.cx.types.with_scalar(wanted, Scalar::I32) } else { wanted };
        let pair = if member == 0 { self.c.pair(other, ty) } else { self.c.pair(ty, other) };
        let both = self.c.b.op(op, pair, &operands);
        let both = self.c.b.share(both, &mut steps);
        let [value, output] = [1 - member, member].map(|index| self.c.b.part(both, index.into()));
        let output = self.c.b.convert(output, wanted);
        steps.push(self.assign(slot, output));
        self.c.b.sequence(steps, value)
    }

    /// The next two nodes, in the scalar of the one that is no constant and the shape of the larger.
    fn alike(&mut self) -> [ExprId; 2] {
        let operands = [self.node(), self.node()];
        let [left, right] = operands.map(|operand| self.c.b.ty(operand));
        let is_literal =
            |index: usize| self.c.are_constant(&operands[index..=index]) && [left, right][index].is_scalar();
        let takes_right = left.scalar() == Some(Scalar::LiteralFloat) || (is_literal(0) && !is_literal(1));
        let types = &mut self.c.b.cx.types;
        let scalar = types
            .scalar_of(if takes_right { right } else { left })
            .filter(|&scalar| scalar != Scalar::LiteralFloat);
        let ty =
            types.with_scalar(if left.is_scalar() { right } else { left }, scalar.unwrap_or(Scalar::F32));
        operands.map(|operand| self.c.b.convert(operand, ty))
    }

    fn binary(&mut self, operator: BinaryOp) -> ExprId {
        let operands = self.alike();
        let ty = self.c.b.ty(operands[0]);
        let types = &mut self.c.b.cx.types;
        let Some(op) = types.scalar_of(ty).and_then(|scalar| operator.op(scalar.kind())) else {
            return self.c.b.error();
        };
        let result = if operator.is_comparison() { types.with_scalar(ty, Scalar::Bool) } else { ty };
        self.c.b.op(op, result, &operands)
    }
}

impl<L: Language> Checker<'_, L> {
    /// The place that an argument for a `ref` parameter reads.
    fn referenced(&mut self, function: Symbol, argument: ExprId) -> Option<PlaceId> {
        let place = self.b.as_place(argument);
        if place.is_none() {
            self.error_about(
                function,
                "needs a variable, or a part of one, where it is given a temporary value",
            );
        }
        place
    }
}
