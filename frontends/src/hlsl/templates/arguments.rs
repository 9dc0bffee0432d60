//! A template's arguments, and the scope in which its parameters stand for them.

use nanoshade_ir::hir::{self, ExprKind as HirExpr};
use nanoshade_ir::{List, Span, Type};

use super::{Argument, Arguments, Pattern, TemplateId, template_of};
use crate::hlsl::scope::{HlslEntity, ScopeId};
use crate::hlsl::types::{Spelled, Traits};
use crate::hlsl::{Checker, Entity};
use crate::sym;

impl Checker<'_> {
    pub fn template_arguments(&mut self, list: List<hir::ExprId>) -> Option<Arguments> {
        let span = self.b.span;
        let arguments = self.hir[list].iter().map(|&argument| self.template_argument(argument)).collect();
        self.b.span = span;
        arguments
    }

    fn template_argument(&mut self, argument: hir::ExprId) -> Option<Argument> {
        let errors = self.b.cx.diagnostics.error_count();
        let is_type = self.names_type(argument);
        if self.b.cx.diagnostics.error_count() > errors {
            return None;
        } else if is_type && let Some(id) = self.bare_template(argument) {
            return Some(Argument::Template(id));
        } else if is_type {
            let spelled = self.resolve_type(argument);
            return (spelled.ty != Type::ERROR)
                .then_some(Argument::Type(Spelled { traits: spelled.traits - Traits::CONST, ..spelled }));
        }
        let value = self.expr(argument);
        let value = self.settled(value);
        let constant = self.b.module.as_const(value);
        self.check(
            constant.is_some() || self.is_error(value),
            "a template argument must be a type or a constant",
        );
        constant.map(Argument::Value)
    }

    /// The template that an argument names, without giving it arguments.
    fn bare_template(&mut self, argument: hir::ExprId) -> Option<TemplateId> {
        matches!(self.hir[argument].kind, HirExpr::Name { .. } | HirExpr::Scoped { .. }).then_some(())?;
        template_of(self.path(argument)?.1?)
    }

    /// A scope in which the parameters have these values or else their `defaults`, and all of the values.
    pub(super) fn bind_parameters(
        &mut self,
        pattern: Pattern,
        defaults: List<hir::Parameter>,
        given: &[Option<Argument>],
    ) -> Option<(ScopeId, Arguments)> {
        let (hir, span, scope) = (self.hir, self.b.span, self.lang.names.add_scope(pattern.scope));
        self.lang.names.scope(scope).is_instance = true;
        self.check(given.len() <= pattern.parameters.len(), "there are too many template arguments")
            .then_some(())?;
        self.within(scope, |c| {
            let mut arguments = Arguments::new();
            for (index, parameter) in hir[pattern.parameters].iter().enumerate() {
                let first_default = hir[defaults].get(index).and_then(|first| first.declarator.initializer);
                let default = parameter.declarator.initializer.or(first_default);
                let argument = match (given.get(index).copied().flatten(), default) {
                    (None, Some(default)) => Some(c.template_argument(default)?),
                    (argument, _) => argument,
                };
                arguments.push(c.bind_parameter(parameter, argument, span)?);
            }
            Some((scope, arguments))
        })
    }

    /// Makes a parameter stand for `argument`, and returns that as converted. The instance is needed at `span`.
    fn bind_parameter(
        &mut self,
        parameter: &hir::Parameter,
        argument: Option<Argument>,
        span: Span,
    ) -> Option<Argument> {
        let is = |word| matches!(self.hir[parameter.ty].kind, HirExpr::Name { name } if name == word);
        let (is_type, is_template) = (is(sym::typename), is(sym::template));
        let (argument, entity) = match argument {
            Some(Argument::Type(spelled)) if is_type => {
                (Argument::Type(spelled), Entity::Language(HlslEntity::Alias(spelled)))
            }
            Some(Argument::Template(id)) if is_template => {
                (Argument::Template(id), Entity::Language(HlslEntity::Template(id)))
            }
            Some(Argument::Value(value)) if !is_type && !is_template => {
                let (ty, value) = (self.resolve_type(parameter.ty).ty, self.b.constant(value));
                let value = self.coerce(value, ty);
                let value = self.b.module.as_const(value)?;
                (Argument::Value(value), Entity::Constant(value))
            }
            _ => {
                self.b.span = span;
                let what = if is_type {
                    "needs a type"
                } else if is_template {
                    "needs a template"
                } else {
                    "needs a constant"
                };
                self.error_about(parameter.declarator.name, &format!("is a template parameter that {what}"));
                return None;
            }
        };
        self.bind_name(parameter.declarator.name, entity, parameter.span);
        Some(argument)
    }
}
