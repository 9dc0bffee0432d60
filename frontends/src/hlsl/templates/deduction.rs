//! Finds the values of a template's parameters that make a type as written into a given one.

use nanoshade_ir::hir::{self, ExprKind as Hir};
use nanoshade_ir::{Shape, Symbol, Type};

use super::{Argument, Arguments, Head, Pattern, template_of};
use crate::hlsl::Checker;
use crate::hlsl::expressions::literals::{is_literal, settled_scalar};
use crate::hlsl::types::keywords::{Keyword, keyword};
use crate::hlsl::types::textures::texel_type;
use crate::hlsl::types::{Spelled, Traits};

pub struct Deduction {
    pattern: Pattern,
    /// What is known of each parameter.
    pub values: Vec<Option<Argument>>,
    /// How many of them were written out, and so are not to be deduced.
    explicit: usize,
    /// A bit for each that has been met.
    met: u64,
    /// How much structure has been matched. Of two templates that fit, the more detailed is the better.
    pub detail: u32,
}

impl Deduction {
    pub fn new(pattern: Pattern, explicit: &[Argument]) -> Deduction {
        let mut values: Vec<_> = explicit.iter().copied().map(Some).collect();
        values.resize(pattern.parameters.len().max(explicit.len()), None);
        Deduction { pattern, values, explicit: explicit.len(), met: 0, detail: 0 }
    }
}

impl Checker<'_> {
    pub fn are_same(&self, a: Argument, b: Argument) -> bool {
        let constants = &self.b.cx.constants;
        match (a, b) {
            (Argument::Type(a), Argument::Type(b)) => {
                a.ty == b.ty && !(a.traits ^ b.traits).contains(Traits::NARROW)
            }
            (Argument::Value(a), Argument::Value(b)) => {
                a == b || constants.bits(a).is_some_and(|bits| Some(bits) == constants.bits(b))
            }
            (Argument::Template(a), Argument::Template(b)) => a == b,
            _ => false,
        }
    }

    /// Matches the arguments of a call. A literal counts only where nothing else has decided.
    pub fn deduce_call(
        &mut self,
        deduction: &mut Deduction,
        parameters: &[hir::Parameter],
        arguments: &[Spelled],
    ) -> Option<()> {
        (arguments.len() <= parameters.len()).then_some(())?;
        for takes_literals in [false, true] {
            for (parameter, &argument) in
                parameters.iter().zip(arguments).filter(|(_, it)| is_literal(it.ty) == takes_literals)
            {
                let mut ty = argument
                    .ty
                    .scalar()
                    .map_or(argument.ty, |scalar| argument.ty.with_scalar(settled_scalar(scalar)));
                for &dimension in &self.hir[parameter.declarator.dimensions] {
                    ty = self.deduce_length(deduction, dimension, ty)?;
                }
                let matched =
                    self.deduce(deduction, parameter.ty, Argument::Type(Spelled { ty, ..argument }));
                (matched.is_some() || takes_literals).then_some(())?;
            }
        }
        Some(())
    }

    /// Matches the length of an array, and returns its element.
    fn deduce_length(
        &mut self,
        deduction: &mut Deduction,
        written: hir::ExprId,
        array: Type,
    ) -> Option<Type> {
        let (element, length) = self.b.cx.types.as_array(array)?;
        deduction.detail += 1;
        self.deduce(deduction, written, Argument::Value(length?)).map(|()| element)
    }

    /// Fails only on a conflict. What does not fit for another reason is found out once the values are put in.
    pub fn deduce(
        &mut self,
        deduction: &mut Deduction,
        written: hir::ExprId,
        argument: Argument,
    ) -> Option<()> {
        match (self.hir[written].kind, argument) {
            (Hir::Name { name }, _) if let Some(index) = self.parameter_named(deduction.pattern, name) => {
                match (*deduction.values[index].get_or_insert(argument), argument) {
                    (Argument::Type(known), Argument::Type(given)) if known.ty == given.ty => {}
                    (known, _) => {
                        (index < deduction.explicit || self.are_same(known, argument)).then_some(())?
                    }
                }
                // `f(T, T)` is more special than `f(T, U)`.
                let bit = 1 << (index % 64);
                deduction.detail += u32::from(deduction.met & bit != 0);
                deduction.met |= bit;
            }
            (Hir::Qualified { ty, .. }, _) => self.deduce(deduction, ty, argument)?,
            (Hir::Index { base, index }, Argument::Type(array)) => {
                let ty = self.deduce_length(deduction, index, array.ty)?;
                self.deduce(deduction, base, Argument::Type(Spelled { ty, ..array }))?;
            }
            (Hir::Generic { base, arguments }, Argument::Type(instance)) => {
                let head = self.deduce_head(deduction, base, instance.ty)?;
                deduction.detail += 1;
                for (&written, argument) in self.hir[arguments].iter().zip(self.arguments_of(head, instance))
                {
                    self.deduce(deduction, written, argument)?;
                }
            }
            // `float3` is more special than any `vector<T, 3>`.
            (_, Argument::Type(_)) => deduction.detail += 16,
            _ => deduction.detail += 2,
        }
        Some(())
    }

    /// The template that `written` stands for. If it is a parameter, that is the one which gave `instance`.
    fn deduce_head(
        &mut self,
        deduction: &mut Deduction,
        written: hir::ExprId,
        instance: Type,
    ) -> Option<Head> {
        if let Hir::Name { name } = self.hir[written].kind
            && self.parameter_named(deduction.pattern, name).is_some()
        {
            let (Head::Declared(id), _) = *self.lang.templates.origins.get(&instance)? else { return None };
            return self.deduce(deduction, written, Argument::Template(id)).map(|()| Head::Declared(id));
        }
        deduction.detail += 1;
        let (name, entity) = self.within(deduction.pattern.scope, |c| c.template_path(written))?;
        Some(entity.and_then(template_of).map_or(Head::Builtin(name), Head::Declared))
    }

    fn parameter_named(&self, pattern: Pattern, name: Symbol) -> Option<usize> {
        self.hir[pattern.parameters].iter().position(|parameter| parameter.declarator.name == name)
    }

    /// The arguments with which `head` gives `instance` or a base of it, or none.
    fn arguments_of(&mut self, head: Head, instance: Spelled) -> Arguments {
        let builtin = if let Head::Builtin(name) = head { keyword(name) } else { None };
        let (element, sizes) = match (builtin, instance.ty.shape(), self.b.cx.types.as_image(instance.ty)) {
            (Some(Keyword::Vector), Some(Shape::Vector { size }), _) => {
                (instance.ty.with_shape(Shape::Scalar), vec![size])
            }
            (Some(Keyword::Matrix), Some(Shape::Matrix { columns, rows }), _) => {
                (instance.ty.with_shape(Shape::Scalar), vec![columns, rows])
            }
            (Some(Keyword::Texture(..)), _, Some(image)) => (texel_type(image), Vec::new()),
            _ => {
                let base = |&ty: &Type| {
                    self.b.cx.types.part(ty, 0).filter(|&base| self.path_to_base(ty, base).is_some())
                };
                let mut origins = std::iter::successors(Some(instance.ty), base)
                    .filter_map(|ty| self.lang.templates.origins.get(&ty));
                return origins
                    .find(|(own, _)| *own == head)
                    .map(|(_, arguments)| arguments.clone())
                    .unwrap_or_default();
            }
        };
        let sizes = sizes.into_iter().map(|size| Argument::Value(self.b.cx.constants.i32(size.into())));
        [Argument::Type(Spelled { ty: element, ..instance })].into_iter().chain(sizes).collect()
    }
}
