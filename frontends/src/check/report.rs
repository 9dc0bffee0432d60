//! The messages that many rules share.

use nanoshade_ir::typed::ExprId;
use nanoshade_ir::{Diagnostic, Span, Symbol, Type};

use super::{Checker, Entity, Language};
use crate::gate::Condition;
use crate::table::Table;

impl<L: Language> Checker<'_, L> {
    /// The text of a name.
    pub fn text(&self, name: Symbol) -> &str {
        &self.b.cx.symbols[name]
    }

    /// How the language writes `ty`.
    pub fn type_name(&self, ty: Type) -> String {
        L::type_name(self, ty)
    }

    /// How the language writes the type of `expr`.
    pub fn type_of(&self, expr: ExprId) -> String {
        self.type_name(self.b.ty(expr))
    }

    /// Reports an error at the node being checked.
    #[cold]
    pub fn error(&mut self, message: impl Into<String>) -> &mut Diagnostic {
        self.b.cx.error(self.b.span, message)
    }

    /// Reports an error, and returns the expression that stands for it.
    #[cold]
    pub fn fail(&mut self, message: impl Into<String>) -> ExprId {
        self.error(message);
        self.b.error()
    }

    /// Reports an error whose subject is `name`.
    #[cold]
    pub fn error_about(&mut self, name: Symbol, predicate: &str) -> &mut Diagnostic {
        self.error(format!("`{}` {predicate}", self.text(name)))
    }

    /// Reports an error unless a `rule` holds, and returns whether it does.
    #[inline]
    pub fn check(&mut self, rule: bool, message: &str) -> bool {
        if !rule {
            self.error(message);
        }
        rule
    }

    pub fn is_error(&self, expr: ExprId) -> bool {
        self.b.ty(expr) == Type::ERROR
    }

    #[cold]
    pub fn redefinition(&mut self, name: Symbol, span: Span, earlier: Span) {
        let message = format!("`{}` is already defined", self.text(name));
        self.b.cx.error(span, message).label(earlier, "the earlier definition");
    }

    /// Reports that `name` is unknown, and suggests the nearest of the `known` names.
    #[cold]
    pub fn unknown(&mut self, name: Symbol, predicate: &str, known: &[Symbol]) {
        let text = self.text(name).to_lowercase();
        let (most, others) = (text.len() / 3, known.iter().filter(|&&other| other != name));
        let near = others.map(|&other| self.text(other)).filter(|it| it.len().abs_diff(text.len()) <= most);
        let distances = near.map(|other| (strsim::osa_distance(&text, &other.to_lowercase()), other));
        let nearest =
            distances.min_by_key(|&(distance, _)| distance).filter(|&(distance, _)| distance <= most);
        let help = nearest.map(|(_, other)| format!("did you mean `{other}`?"));
        let help = L::advice(name).map(String::from).or(help);
        self.error_about(name, predicate).help.extend(help);
    }

    /// Reports a name that no scope has. It may be a member of a variable that one has.
    #[cold]
    pub fn undeclared_variable(&mut self, name: Symbol) {
        let types = &self.b.cx.types;
        let has_member =
            |ty| types.as_struct(ty).is_some_and(|id| types[id].members.iter().any(|each| each.name == name));
        let owner = self
            .scopes
            .iter()
            .find(|&(_, entity)| matches!(entity, Entity::Variable(id) if has_member(self.b.module[id].ty)));
        match owner.map(|(owner, _)| format!("did you mean `{}.{}`?", self.text(owner), self.text(name))) {
            Some(help) => _ = self.error_about(name, "is not declared").help(help),
            None => self.unknown(
                name,
                "is not declared",
                &self.scopes.iter().map(|(name, _)| name).collect::<Vec<_>>(),
            ),
        }
    }

    /// The names of a table that exist here.
    pub fn names_in<T>(&self, table: &Table<T>) -> impl Iterator<Item = Symbol> {
        table.iter().filter(|(_, gate, _)| self.dialect.allows(gate)).map(|(name, ..)| name)
    }

    /// Reports an error unless the dialect has `feature`, and returns whether it does.
    #[inline]
    pub fn require(&mut self, condition: &Condition, feature: &str) -> bool {
        self.dialect.allows(condition) || {
            self.report_unmet(condition, feature);
            self.dialect.allows(condition)
        }
    }

    /// Says what `subject` needs. Where errors are relaxed, an extension that would do is enabled from here on.
    #[cold]
    fn report_unmet(&mut self, condition: &Condition, subject: &str) -> &mut Diagnostic {
        let message = format!("{subject} {}", self.dialect.explain(self.b.cx, condition));
        let is_excused = self.b.cx.options.relaxes_errors && self.dialect.is_concerned(condition);
        match condition.extensions.iter().find(|each| is_excused && each.is_in(self.dialect.profile)) {
            Some(extension) => {
                self.dialect.enabled.set(extension, true);
                self.b.cx.relaxable_error(self.b.span, message)
            }
            None => self.error(message),
        }
    }

    /// The first row of `name` that exists here. Failing that, the one that comes nearest, after an error that
    /// says what it needs.
    pub fn look_up<T>(&mut self, table: &Table<T>, name: Symbol) -> Option<&'static T> {
        self.look_up_where(table, name, |_| true)
    }

    /// Like [`Checker::look_up`], among the rows that `fits` accepts.
    pub fn look_up_where<T>(
        &mut self,
        table: &Table<T>,
        name: Symbol,
        fits: impl Fn(&T) -> bool,
    ) -> Option<&'static T> {
        let rows = || table.get(name).iter().filter(|(_, row)| fits(row));
        if let Some((_, row)) = rows().find(|(gate, _)| self.dialect.allows(gate)) {
            return Some(row);
        }
        let (gate, row) = rows().min_by_key(|(gate, _)| !self.dialect.is_concerned(gate))?;
        self.report_gated(gate, name);
        Some(row)
    }

    #[cold]
    fn report_gated(&mut self, condition: &Condition, name: Symbol) {
        let subject = format!("`{}`", self.text(name));
        self.report_unmet(condition, &subject).help.extend(L::advice(name).map(String::from));
    }
}
