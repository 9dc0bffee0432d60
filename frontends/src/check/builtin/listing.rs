//! Expands a row into its overloads, which a compile never does.

use nanoshade_ir::{Image, Op, Shape, Type, TypeKind};

use super::matching::Bindings;
use super::{Form, Functions, Numeric, Pattern, Signature, Size};
use crate::check::{Checker, Language};

impl<L: Language> Checker<'_, L> {
    /// The result and the parameter types of each overload of a row, given the language's image types and the ops of
    /// its plain opaque types. There are none if a parameter is generic.
    pub fn overloads_of(
        &mut self,
        table: &Functions,
        signature: &Signature,
        images: &[Type],
        opaques: &[Op],
    ) -> Vec<(Type, Vec<Type>)> {
        let patterns: Vec<_> = table.parameters_of(signature).iter().map(|&(_, pattern)| pattern).collect();
        let mut all = vec![Bindings::NONE];
        for (index, set) in signature.sets.into_iter().enumerate() {
            vary(&mut all, set.iter(), |bindings, scalar| bindings.scalars[index] = scalar);
        }
        let forms = patterns.iter().filter_map(|pattern| match *pattern {
            Pattern::Numeric(Numeric { form, .. }) => Some(form),
            _ => None,
        });
        if forms.clone().any(|form| matches!(form, Form::ScalarOrVector | Form::Any)) {
            vary(&mut all, (1..=4).map(Shape::of_size), |bindings, shape| bindings.shape = shape);
        }
        for index in (0..4).filter(|&index| forms.clone().any(|form| mentions(form, index))) {
            vary(&mut all, 2..=4, |bindings, size| bindings.sizes[usize::from(index)] = size);
        }
        if let Some(&first) = patterns.iter().find(|pattern| matches!(pattern, Pattern::Image(_))) {
            let fitting = images.iter().filter_map(|&ty| self.as_image_of(first, ty));
            vary(&mut all, fitting, |bindings, image| bindings.image = Some(image));
        }
        let overload = |bindings: &Bindings| {
            let ty = |&pattern: &Pattern| match pattern {
                Pattern::Any | Pattern::Like(_) => None,
                Pattern::Opaque(op) if !opaques.contains(&op) => None,
                Pattern::Image(_) => {
                    let fitting = images.iter().filter_map(|&ty| Some((ty, self.as_image_of(pattern, ty)?)));
                    fitting.min_by_key(|&(_, image)| Some(image) != bindings.image).map(|(ty, _)| ty)
                }
                _ => self.pattern_type(pattern, bindings, &[]),
            };
            let parameters: Vec<_> = patterns.iter().map(ty).collect::<Option<_>>()?;
            Some((self.pattern_type(signature.result, bindings, &parameters)?, parameters))
        };
        all.iter().filter_map(overload).filter(|_| !signature.is_variadic).collect()
    }

    fn as_image_of(&self, pattern: Pattern, ty: Type) -> Option<Image> {
        match (pattern, self.b.cx.types.kind(ty)) {
            (Pattern::Image(pattern), TypeKind::Image { image }) if pattern.matches(image, false) => {
                Some(image)
            }
            (Pattern::Image(pattern), TypeKind::SampledImage { image }) if pattern.matches(image, true) => {
                Some(image)
            }
            _ => None,
        }
    }
}

fn mentions(form: Form, variable: u8) -> bool {
    let is_it = |size| matches!(size, Size::Variable(index) if index == variable);
    match form {
        Form::Vector(size) => is_it(size),
        Form::Matrix(columns, rows) => is_it(columns) || is_it(rows),
        _ => false,
    }
}

/// Replaces each of `all` with a copy for each value, if there are any.
fn vary<T: Copy>(all: &mut Vec<Bindings>, values: impl Iterator<Item = T>, set: impl Fn(&mut Bindings, T)) {
    let mut varied = Vec::new();
    for value in values {
        for mut bindings in all.iter().copied() {
            set(&mut bindings, value);
            varied.push(bindings);
        }
    }
    if !varied.is_empty() {
        *all = varied;
    }
}
