//! Matches the arguments of a call to a row.
//!
//! Sizes are read off the arguments: the smallest that is not a scalar's, since a language may splat or truncate
//! but never widen. A scalar variable is the arguments' own scalar where they agree on one of its set, and is
//! otherwise tried with each. Whether the arguments convert to the result is then the language's business.

use nanoshade_ir::spv::StorageClass;
use nanoshade_ir::{Image, Op, Scalar, Shape, Symbol, Type, TypeKind};

use super::{Element, Form, Functions, Numeric, Pattern, Scalars, Signature, Size};
use crate::check::function::ParameterTypes;
use crate::check::overload::{Callee, Candidate, Rank, Ranks};
use crate::check::{Checker, Language};

/// A row with a value for each of its variables.
#[derive(Clone, Copy)]
pub struct Instance {
    pub(super) table: &'static Functions,
    pub(super) signature: &'static Signature,
    pub(super) bindings: Bindings,
}

impl Instance {
    pub fn precedes(&self, other: &Instance) -> bool {
        self.signature.first_step < other.signature.first_step
    }

    pub fn is_same(&self, other: &Instance) -> bool {
        self.signature.first_step == other.signature.first_step && self.bindings == other.bindings
    }
}

/// A size that only scalars have been offered for. Any would do.
const UNDECIDED: u8 = u8::MAX;

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Bindings {
    pub scalars: [Scalar; 2],
    pub shape: Shape,
    /// 0 until an argument mentions it.
    pub sizes: [u8; 4],
    pub image: Option<Image>,
    /// A parametric vector, whose length then stands in for `shape` and for every size variable.
    long: Option<Type>,
}

impl Bindings {
    pub const NONE: Bindings =
        Bindings { scalars: [Scalar::F32; 2], shape: Shape::Scalar, sizes: [0; 4], image: None, long: None };

    pub fn size(&self, size: Size) -> u8 {
        match size {
            Size::Fixed(size) => size,
            Size::Variable(index) => self.sizes[usize::from(index)],
            Size::Image(measure, extra) => self.image.map_or(0, |image| measure.of(image)) + extra,
        }
    }

    #[inline]
    fn scalar(&self, element: Element) -> Option<Scalar> {
        match element {
            Element::Fixed(scalar) => Some(scalar),
            Element::Variable(index) => Some(self.scalars[usize::from(index)]),
            Element::Texel => self.image.map(|image| image.texel),
        }
    }

    #[inline]
    fn numeric(&self, Numeric { element, form }: Numeric) -> Option<Type> {
        let scalar = self.scalar(element)?;
        let size = |size| Some(self.size(size)).filter(|size| (1..=4).contains(size));
        let shape = match form {
            Form::Vector(count @ Size::Variable(_)) => Shape::Vector { size: size(count)? },
            Form::Vector(count) => Shape::of_size(size(count)?),
            Form::Matrix(columns, rows) => Shape::Matrix { columns: size(columns)?, rows: size(rows)? },
            Form::Scalar => Shape::Scalar,
            Form::Long => return None,
            Form::ScalarOrVector | Form::Any => self.shape,
        };
        Some(Type::numeric(scalar, shape))
    }

    /// Takes an argument's shape into account, unless it cannot fit `form`.
    #[inline]
    fn bind_shape(&mut self, form: Form, shape: Shape) -> Option<()> {
        let mut bind = |size, offered: u8| {
            if let Size::Variable(index) = size {
                let bound = &mut self.sizes[usize::from(index)];
                *bound = if *bound == 0 { offered } else { offered.min(*bound) };
            }
        };
        match (form, shape) {
            (Form::Vector(count), Shape::Scalar) => bind(count, UNDECIDED),
            (Form::Vector(count), Shape::Vector { size }) => bind(count, size),
            (Form::Matrix(c, r), Shape::Scalar) => [c, r].into_iter().for_each(|size| bind(size, UNDECIDED)),
            (Form::Matrix(c, r), Shape::Matrix { columns, rows }) => {
                [(c, columns), (r, rows)].into_iter().for_each(|(size, offered)| bind(size, offered))
            }
            (Form::ScalarOrVector, Shape::Scalar | Shape::Vector { .. }) | (Form::Any, _) => {
                let is_single = |shape: Shape| shape.count() == 1;
                if self.shape == Shape::Scalar
                    || (!is_single(shape) && (is_single(self.shape) || shape.count() < self.shape.count()))
                {
                    self.shape = shape;
                }
            }
            (Form::Scalar, _) if shape.count() == 1 => {}
            (Form::Vector(Size::Fixed(_) | Size::Image(..)), _) => {}
            _ => return None,
        }
        Some(())
    }
}

impl<L: Language> Checker<'_, L> {
    /// Reads the sizes and the image off the arguments, and narrows each set to the scalars worth trying.
    fn bind(
        &self,
        table: &Functions,
        signature: &Signature,
        arguments: &[Type],
    ) -> Option<(Bindings, [Scalars; 2])> {
        let mut bindings = Bindings::NONE;
        let mut offered = [Scalars::of(&[]); 2];
        let mut offer = |element, scalar| {
            if let Element::Variable(index) = element {
                offered[usize::from(index)].0 |= Scalars::of(&[scalar]).0;
            }
        };
        for (&(_, pattern), &argument) in table.parameters_of(signature).iter().zip(arguments) {
            match (pattern, self.b.cx.types.kind(argument)) {
                (Pattern::Numeric(Numeric { element, form }), TypeKind::Numeric { scalar, shape }) => {
                    bindings.bind_shape(form, shape)?;
                    offer(element, scalar);
                }
                (
                    Pattern::Image(pattern),
                    kind @ (TypeKind::Image { image } | TypeKind::SampledImage { image }),
                ) if pattern.matches(image, matches!(kind, TypeKind::SampledImage { .. })) => {
                    bindings.image.get_or_insert(image);
                }
                (
                    Pattern::Numeric(Numeric {
                        element,
                        form: Form::ScalarOrVector | Form::Long | Form::Vector(Size::Variable(_)),
                    }),
                    TypeKind::Parametric { op: Op::TypeVectorIdEXT, scalar, .. },
                ) => {
                    bindings.long.get_or_insert(argument);
                    offer(element, scalar);
                }
                (Pattern::Opaque(wanted), TypeKind::Opaque { op, .. } | TypeKind::Parametric { op, .. })
                    if op == wanted => {}
                (Pattern::Sampler, TypeKind::Sampler { .. })
                | (Pattern::Struct(_), TypeKind::Struct { .. })
                | (Pattern::Array(..) | Pattern::Any | Pattern::Like(_), _) => {}
                _ => return None,
            }
        }
        let narrow = |index: usize| match (signature.sets[index], offered[index].without_literals()) {
            (Scalars(0), _) => Scalars::of(&[Scalar::F32]),
            (set, offered) if offered.0.is_power_of_two() && set.0 & offered.0 != 0 => offered,
            (set, _) => Scalars(
                set.iter()
                    .filter(|&scalar| L::has_scalar(self, scalar))
                    .map(|scalar| 1 << scalar as u32)
                    .sum(),
            ),
        };
        Some((bindings, [narrow(0), narrow(1)]))
    }

    /// Offers `accept` each way to instantiate a row for these arguments, and returns the first that it takes.
    #[inline]
    fn find_instance(
        &mut self,
        table: &'static Functions,
        signature: &'static Signature,
        arguments: &[Type],
        mut accept: impl FnMut(&mut Self, &Instance) -> bool,
    ) -> Option<Instance> {
        let (bindings, [firsts, seconds]) = self.bind(table, signature, arguments)?;
        let mut instance = Instance { table, signature, bindings };
        for size in if bindings.sizes.into_iter().max() == Some(UNDECIDED) { 2..5 } else { 0..1 } {
            instance.bindings.sizes =
                bindings.sizes.map(|bound| if bound == UNDECIDED { size } else { bound });
            for first in firsts.iter() {
                for second in seconds.iter() {
                    instance.bindings.scalars = [first, second];
                    if accept(self, &instance) {
                        return Some(instance);
                    }
                }
            }
        }
        None
    }

    /// The instance of a row that takes exactly these arguments. Those that need conversions join `inexact`.
    pub(in crate::check) fn match_builtin(
        &mut self,
        table: &'static Functions,
        signature: &'static Signature,
        arguments: &[Type],
        inexact: &mut Vec<Candidate>,
    ) -> Option<Instance> {
        self.find_instance(table, signature, arguments, |c, instance| {
            let mut ranks = Ranks::new();
            for (&(passing, pattern), &argument) in table.parameters_of(signature).iter().zip(arguments) {
                let rank = c.parameter_type(pattern, &instance.bindings, argument, arguments).and_then(
                    |parameter| {
                        // A long vector is never converted to fit, as in glslang: the specification has no rule for it.
                        c.argument_rank(passing.mode(), argument, parameter).filter(|_| {
                            argument == parameter || c.b.cx.long_vector_length(argument).is_none()
                        })
                    },
                );
                let Some(rank) = rank else { return false };
                ranks.push(rank);
            }
            let is_exact = ranks.iter().all(|&rank| rank == Rank::EXACT);
            if !is_exact {
                inexact.push(Candidate { callee: Callee::Builtin(*instance), ranks });
            }
            is_exact
        })
    }

    /// The type that a parameter has when it is given `argument`, one of `arguments`.
    #[inline]
    pub(super) fn parameter_type(
        &mut self,
        pattern: Pattern,
        bindings: &Bindings,
        argument: Type,
        arguments: &[Type],
    ) -> Option<Type> {
        match pattern {
            Pattern::Image(_) | Pattern::Sampler | Pattern::Opaque(_) | Pattern::Any => Some(argument),
            _ => self.pattern_type(pattern, bindings, arguments),
        }
    }

    /// The one type that a pattern stands for.
    #[inline]
    pub(super) fn pattern_type(
        &mut self,
        pattern: Pattern,
        bindings: &Bindings,
        arguments: &[Type],
    ) -> Option<Type> {
        match pattern {
            Pattern::Numeric(numeric) if bindings.long.is_none() => bindings.numeric(numeric),
            _ => self.interned_type(pattern, bindings, arguments),
        }
    }

    fn interned_type(&mut self, pattern: Pattern, bindings: &Bindings, arguments: &[Type]) -> Option<Type> {
        let cx = &mut *self.b.cx;
        Some(match pattern {
            Pattern::Numeric(Numeric {
                element,
                form: Form::ScalarOrVector | Form::Long | Form::Vector(Size::Variable(_)),
            }) if let Some(long) = bindings.long => cx.types.with_scalar(long, bindings.scalar(element)?),
            Pattern::Numeric(numeric) => bindings.numeric(numeric)?,
            Pattern::Void | Pattern::Any => Type::VOID,
            Pattern::Array(element, length) => cx.array_of(bindings.numeric(element)?, length.into()),
            Pattern::TexelPointer(texel) => cx.types.pointer(StorageClass::Image, bindings.numeric(texel)?),
            Pattern::Struct(name) => L::builtin_struct(self, name),
            Pattern::Like(index) => *arguments.get(usize::from(index))?,
            Pattern::Sampler => cx.types.intern(TypeKind::Sampler { comparison: false }),
            Pattern::Opaque(op) => {
                cx.types.intern(TypeKind::Opaque { op, parameters: cx.constants.tuple(&[]) })
            }
            Pattern::Image(pattern) => {
                let image = bindings.image?;
                let is_combined = pattern.required.contains(super::Traits::COMBINED);
                cx.types.intern(if is_combined {
                    TypeKind::SampledImage { image }
                } else {
                    TypeKind::Image { image }
                })
            }
        })
    }

    /// The parameter types of the overloads of `name` that come nearest to taking these arguments.
    pub(in crate::check) fn nearest_builtins(
        &mut self,
        table: &'static Functions,
        name: Symbol,
        arguments: &[Type],
    ) -> Vec<ParameterTypes> {
        let mut nearest = Vec::new();
        for (gate, signature) in table.signatures.get(name) {
            if let Some(instance) =
                self.find_instance(table, signature, arguments, |c, _| c.dialect.allows(gate))
            {
                let given = arguments.iter().copied().chain(std::iter::repeat(Type::ERROR));
                let parameters = table.parameters_of(signature).iter().zip(given);
                let ty = |(&(_, pattern), argument)| {
                    self.parameter_type(pattern, &instance.bindings, argument, arguments)
                };
                nearest.extend(parameters.map(ty).collect::<Option<ParameterTypes>>());
            }
        }
        nearest
    }
}
