//! Overload resolution, among the shader's functions and the builtin ones together.
//!
//! A candidate is better than another if it converts no argument worse and some argument better. The call goes
//! to the candidate that is better than all the others (GLSL 4.60, 6.1). HLSL compares the sums of the ranks.

use nanoshade_ir::typed::{ExprId, FunctionId, Mode, Parameter};
use nanoshade_ir::{Sort, Symbol, Type};
use smallvec::SmallVec;

use super::builtin::{Functions, Instance};
use super::function::{OverloadSet, ParameterTypes};
use super::{Checker, Entity, Language};
use crate::gate::Gate;

/// How much an implicit conversion changes a value. Less is better.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Rank(pub u16);

impl Rank {
    pub const EXACT: Rank = Rank(0);
}

pub(super) type Ranks = SmallVec<[Rank; 8]>;

/// What a call can go to.
#[derive(Clone, Copy)]
pub enum Callee {
    Function(FunctionId),
    Builtin(Instance),
}

pub(super) struct Candidate {
    pub callee: Callee,
    pub ranks: Ranks,
}

impl Candidate {
    /// A function of the shader's wins a tie with a builtin one, and a builtin row with those after it.
    fn is_better_than<L: Language>(&self, other: &Candidate) -> bool {
        let wins_tie = match (self.callee, other.callee) {
            (Callee::Builtin(own), Callee::Builtin(other)) => own.precedes(&other),
            (_, other) => matches!(other, Callee::Builtin(_)),
        };
        if L::SUMS_RANKS {
            let cost =
                |candidate: &Candidate| candidate.ranks.iter().map(|rank| u32::from(rank.0)).sum::<u32>();
            return cost(self) < cost(other) + u32::from(wins_tie);
        }
        self.ranks.iter().zip(&other.ranks).all(|(own, other)| own <= other)
            && (wins_tie || self.ranks != other.ranks)
    }
}

impl<L: Language> Checker<'_, L> {
    /// Calls the function that `name` means here.
    pub fn call(&mut self, name: Symbol, arguments: &[ExprId]) -> ExprId {
        match self.scopes.get(name) {
            Some(Entity::Functions(set)) => self.call_among(name, Some(set), Some(L::functions()), arguments),
            Some(Entity::Error) => self.b.error(),
            Some(_) => self.fail(format!("`{}` is not a function", self.text(name))),
            None => self.call_builtin(L::functions(), name, arguments),
        }
    }

    /// Calls the function `name` of a table.
    pub fn call_builtin(&mut self, table: &'static Functions, name: Symbol, arguments: &[ExprId]) -> ExprId {
        self.call_among(name, None, Some(table), arguments)
    }

    fn call_among(
        &mut self,
        name: Symbol,
        set: Option<OverloadSet>,
        table: Option<&'static Functions>,
        arguments: &[ExprId],
    ) -> ExprId {
        match self.resolve(name, set, table, arguments) {
            Some(Callee::Function(function)) => self.call_function(function, None, arguments),
            Some(Callee::Builtin(instance)) => self.expand(name, instance, arguments),
            None => self.b.error(),
        }
    }

    /// The best of the functions in `set` and the rows of `name` in `table`. Reports why there is none.
    pub fn resolve(
        &mut self,
        name: Symbol,
        set: Option<OverloadSet>,
        table: Option<&'static Functions>,
        arguments: &[ExprId],
    ) -> Option<Callee> {
        let types = self.types_of(arguments);
        let Some(set) = set else { return self.resolve_among(name, &[], table, &types) };
        self.overloads.exact(set, ParameterTypes::from_slice(&types)).map(Callee::Function).or_else(|| {
            let functions = SmallVec::<[FunctionId; 4]>::from_slice(self.overloads.members(set));
            self.resolve_among(name, &functions, table, &types)
        })
    }

    /// The type of each of these.
    #[inline]
    pub fn types_of(&self, exprs: &[ExprId]) -> ParameterTypes {
        let mut types = ParameterTypes::new();
        exprs.iter().for_each(|&expr| types.push(self.b.ty(expr)));
        types
    }

    /// Like [`Checker::resolve`], for any `functions`, and arguments of these `types`.
    pub fn resolve_among(
        &mut self,
        name: Symbol,
        functions: &[FunctionId],
        table: Option<&'static Functions>,
        types: &[Type],
    ) -> Option<Callee> {
        let mut candidates = Vec::new();
        for (gate, signature) in table.map_or(&[][..], |table| table.signatures.get(name)) {
            if signature.takes(types.len())
                && self.dialect.allows(gate)
                && let Some(exact) = self.match_builtin(table?, signature, types, &mut candidates)
            {
                return Some(Callee::Builtin(exact));
            }
        }
        candidates.extend(functions.iter().filter_map(|&function| self.match_function(function, types)));

        let best = candidates
            .iter()
            .reduce(|best, other| if other.is_better_than::<L>(best) { other } else { best });
        let is_unrivalled = |best: &&Candidate| {
            // Rows that differ only in their gates are no rivals.
            let is_same = |other: &Candidate| match (best.callee, other.callee) {
                (Callee::Builtin(best), Callee::Builtin(other)) => best.is_same(&other),
                _ => std::ptr::eq(*best, other),
            };
            candidates.iter().all(|other| is_same(other) || best.is_better_than::<L>(other))
        };
        let callee = best.filter(is_unrivalled).map(|best| best.callee);
        if callee.is_none() {
            let enabled = self.dialect.enabled;
            self.report_unresolved(name, functions, table, types, !candidates.is_empty());
            // Where errors are relaxed, that has enabled the extension that was missing.
            if self.dialect.enabled != enabled {
                return self.resolve_among(name, functions, table, types);
            }
        }
        callee
    }

    fn match_function(&self, function: FunctionId, arguments: &[Type]) -> Option<Candidate> {
        let parameters = &self.b.module[function].parameters;
        if arguments.len() > parameters.len() || arguments.len() < L::required_arguments(self, function) {
            return None;
        }
        let rank = |(parameter, &argument): (&Parameter, _)| {
            self.argument_rank(parameter.mode, argument, self.b.module[parameter.variable].ty)
        };
        let ranks = parameters.iter().zip(arguments).map(rank).collect::<Option<_>>()?;
        Some(Candidate { callee: Callee::Function(function), ranks })
    }

    #[inline]
    pub(super) fn argument_rank(&self, mode: Mode, argument: Type, parameter: Type) -> Option<Rank> {
        match mode {
            _ if argument == parameter || parameter == Type::ERROR => Some(Rank::EXACT),
            Mode::In => self.rank(argument, parameter),
            Mode::Out | Mode::InOut if L::has_base(self, argument, parameter) => {
                self.rank(argument, parameter)
            }
            Mode::Out => self.rank(parameter, argument),
            Mode::InOut => {
                self.rank(argument, parameter).zip(self.rank(parameter, argument)).map(|(a, b)| a.max(b))
            }
            Mode::Reference => None,
        }
    }

    #[cold]
    fn report_unresolved(
        &mut self,
        name: Symbol,
        functions: &[FunctionId],
        table: Option<&'static Functions>,
        types: &[Type],
        is_ambiguous: bool,
    ) {
        let list =
            |c: &Self, types: &[Type]| types.iter().map(|&ty| c.type_name(ty)).collect::<Vec<_>>().join(", ");
        let rows = table.map_or(&[][..], |table| table.signatures.get(name));
        if is_ambiguous {
            self.error_about(
                name,
                &format!(
                    "ambiguous best function under implicit type conversion for ({})",
                    list(self, types)
                ),
            );
        } else if let Some(gate) = table.and_then(|table| self.gate_in_the_way(table, name, types)) {
            self.require(&gate, &format!("`{}({})`", self.text(name), list(self, types)));
        } else if functions.is_empty() && rows.is_empty() {
            let declared = self
                .scopes
                .iter()
                .filter(|(_, entity)| matches!(entity, Entity::Functions(_) | Entity::Type(_)));
            let builtin = table.into_iter().flat_map(|table| self.names_in(&table.signatures));
            let known: Vec<_> = declared.map(|(name, _)| name).chain(builtin).collect();
            self.unknown(
                name,
                "no matching overloaded function found: nothing of this name is declared",
                &known,
            );
        } else {
            let mut signatures = table.map_or(Vec::new(), |table| self.nearest_builtins(table, name, types));
            for &function in functions {
                let parameters = &self.b.module[function].parameters;
                signatures.push(parameters.iter().map(|each| self.b.module[each.variable].ty).collect());
            }
            let unlike =
                |signature: &ParameterTypes| signature.iter().zip(types).filter(|(a, b)| a != b).count();
            signatures.order_by(|signature| (signature.len().abs_diff(types.len()), unlike(signature)));
            signatures.dedup();
            let describe = |signature: &ParameterTypes| {
                format!("there is `{}({})`", self.text(name), list(self, signature))
            };
            let help: Vec<_> = signatures.iter().take(4).map(describe).collect();
            self.error_about(
                name,
                &format!("no matching overloaded function found for ({})", list(self, types)),
            )
            .help = help;
        }
    }

    /// The gate of a row that would take these arguments, did it exist here.
    fn gate_in_the_way(&mut self, table: &'static Functions, name: Symbol, types: &[Type]) -> Option<Gate> {
        let mut rows: Vec<_> = table.signatures.get(name).iter().collect();
        // What another API or dialect has is no use to this shader, unless there is nothing else of the name.
        if rows.iter().any(|(gate, _)| self.dialect.allows(gate)) {
            rows.retain(|(gate, _)| gate.targets.is_empty() || gate.targets.intersects(self.dialect.target));
        }
        rows.order_by(|(gate, _)| !self.dialect.is_concerned(gate));
        rows.into_iter().find_map(|(gate, signature)| {
            let mut inexact = Vec::new();
            let is_exact = signature.takes(types.len())
                && self.match_builtin(table, signature, types, &mut inexact).is_some();
            (is_exact || !inexact.is_empty()).then_some(*gate)
        })
    }
}
