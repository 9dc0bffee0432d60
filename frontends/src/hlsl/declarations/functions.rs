//! Declarations of functions.

use std::collections::VecDeque;

use la_arena::ArenaMap;
use nanoshade_ir::hir::{self, ExprKind as HirExpr, StmtKind as HirStmt};
use nanoshade_ir::spv::{Decoration, StorageClass};
use nanoshade_ir::typed::{Function, FunctionId, Mode, Parameter};
use nanoshade_ir::{Contents, List, Span, Symbol, Type};
use smallvec::SmallVec;

use super::qualifiers::{FunctionAttributes, Words};
use crate::check::OverloadSet;
use crate::hlsl::scope::ScopeId;
use crate::hlsl::templates::Origin;
use crate::hlsl::types::Traits;
use crate::hlsl::types::objects::Object;
use crate::hlsl::{Checker, Entity};
use crate::sym;

/// What tells apart overloads whose parameters have the same types here, such as `f(half)` and `f(float)`.
type Spelling = SmallVec<[(Mode, Traits); 4]>;

/// What is known of a function besides its [`Function`].
#[derive(Default)]
pub struct Declaration {
    pub scope: ScopeId,
    /// Those of the declaration that gives default arguments.
    pub parameters: List<hir::Parameter>,
    required: usize,
    pub spelling: Spelling,
    /// The overloads that differ from this one in their spelling alone, each in a set of its own.
    pub twins: Vec<(OverloadSet, FunctionId)>,
    pub attributes: Option<Box<FunctionAttributes>>,
    pub words: Words,
    pub has_body: bool,
    /// Whether that body follows `template <>`, and so overrides any that a template gives.
    pub is_specialized: bool,
    /// A body that has yet to be checked, and the scope that it stands in.
    pub(super) body: Option<(ScopeId, hir::StmtId)>,
    /// Where it is first called, and from which function.
    pub(super) first_call: Option<(Span, Option<FunctionId>)>,
    /// Whether its body waited for that call, as that of a template does.
    pub(super) is_on_demand: bool,
    pub origin: Option<Box<Origin>>,
}

impl Declaration {
    pub fn is_const(&self) -> bool {
        self.words.contains(Words::CONST_THIS)
    }

    fn is_spelt_like(&self, other: &Declaration) -> bool {
        self.spelling == other.spelling && self.is_const() == other.is_const()
    }
}

#[derive(Default)]
pub struct Declarations {
    pub all: ArenaMap<FunctionId, Declaration>,
    pub(super) waiting: VecDeque<FunctionId>,
    pub(super) waiting_instances: VecDeque<FunctionId>,
}

impl Declarations {
    pub fn required_arguments(&self, function: FunctionId) -> usize {
        self.all[function].required
    }

    pub fn note_call(&mut self, function: FunctionId, span: Span, caller: Option<FunctionId>) {
        if self.all[function].first_call.is_none() {
            self.all[function].first_call = Some((span, caller));
            self.waiting_instances.push_back(function);
        }
    }
}

impl Checker<'_> {
    pub fn function(&mut self, stmt: hir::StmtId) {
        let HirStmt::Function { name, result, body, .. } = self.hir[stmt].kind else { return };
        if self.function.is_some() {
            if self.check(body.is_none(), "a function cannot be defined in another") {
                self.within(ScopeId::GLOBAL, |c| c.function(stmt));
            }
            return;
        }
        match self.hir[name].kind {
            HirExpr::Name { mut name } => {
                if name == sym::operator {
                    let ty = self.resolve_type(result).ty;
                    name = self.conversion_name(ty);
                    let is_member = self.lang.names.scope(self.lang.names.current).class.is_some();
                    self.check(is_member, "a conversion must be a member of a struct");
                }
                let set = self.function_set(name);
                self.declare_in(set, name, stmt);
            }
            HirExpr::Scoped { scope, name } => {
                if let Some((scope, _)) = self.named_scope(scope) {
                    self.define_outside(scope, scope, name, stmt);
                }
            }
            _ => _ = self.error("a specialization must follow `template <>`"),
        }
    }

    /// Defines the function `name` of `owner`, with the names of `scope` in sight.
    pub fn define_outside(&mut self, owner: ScopeId, scope: ScopeId, name: Symbol, stmt: hir::StmtId) {
        let Some(Entity::Functions(set)) = self.lang.names.own(owner, name) else {
            self.error_about(name, "is not declared in this scope");
            return;
        };
        let Some((function, declaration)) = self.within(scope, |c| c.signature(name, stmt)) else { return };
        self.b.span = function.span;
        match self.earlier_declaration(set, &function, &declaration) {
            Some(id) if self.lang.functions.all[id].is_specialized => {}
            Some(_) => _ = self.add_function(set, function, declaration),
            None => _ = self.error_about(name, "is not declared with these parameters in this scope"),
        }
    }

    /// The function of `set` that this declares again.
    pub fn earlier_declaration(
        &self,
        set: OverloadSet,
        function: &Function,
        new: &Declaration,
    ) -> Option<FunctionId> {
        let types = function.parameters.iter().map(|each| self.b.module[each.variable].ty).collect();
        let (first, all) = (self.overloads.exact(set, types)?, &self.lang.functions.all);
        let twins = all[first].twins.iter().map(|&(_, twin)| twin);
        [first].into_iter().chain(twins).find(|&id| all[id].is_spelt_like(new))
    }

    /// The set that functions of this name join when they are declared here.
    pub fn function_set(&mut self, name: Symbol) -> OverloadSet {
        if let Some(Entity::Functions(set)) = self.declared_here(name) {
            return set;
        }
        let set = self.new_overload_set();
        self.bind_name(name, Entity::Functions(set), self.b.span);
        set
    }

    /// The function that a declaration describes, without its body.
    pub fn signature(&mut self, name: Symbol, stmt: hir::StmtId) -> Option<(Function, Declaration)> {
        let hir::Stmt { kind: HirStmt::Function { qualifiers, result, parameters, body, .. }, span } =
            self.hir[stmt]
        else {
            return None;
        };
        let (qualifiers, scope) = (self.qualifiers(qualifiers), self.lang.names.current);
        let result = self.resolve_type(result);
        let mut function =
            Function { decorations: qualifiers.decorations, ..Function::new(name, result.ty, span) };
        result.decorate(&mut function.decorations);
        function.receiver =
            self.lang.names.scope(scope).class.filter(|_| !qualifiers.words.contains(Words::STATIC));
        self.b.span = span;
        self.check(
            function.receiver.is_some() || !qualifiers.words.contains(Words::CONST_THIS),
            "only a member function that is not `static` can be `const`",
        );
        let mut declaration = Declaration {
            scope,
            parameters,
            attributes: qualifiers.function,
            words: qualifiers.words,
            has_body: body.is_some(),
            body: body.map(|body| (scope, body)),
            ..Declaration::default()
        };
        for (index, parameter) in self.hir[parameters].iter().enumerate() {
            let (declared, traits, words) = self.parameter(parameter);
            function.parameters.push(declared);
            declaration
                .spelling
                .push((declared.mode, traits & (Traits::NARROW | Traits::RELAXED | Traits::NORMALIZED)));
            if parameter.declarator.initializer.is_none() {
                self.check(
                    declaration.required == index,
                    "a parameter after one with a default needs a default too",
                );
                declaration.required = index + 1;
            }
            let instruction =
                declaration.attributes.as_mut().and_then(|attributes| attributes.instruction.as_mut());
            if let Some(instruction) = instruction.filter(|_| words.contains(Words::LITERAL)) {
                instruction.literals.push(index);
            }
        }
        if let Some(attributes) = &declaration.attributes {
            function.control = attributes.control.clone();
        }
        self.b.span = span;
        Some((function, declaration))
    }

    fn parameter(&mut self, parameter: &hir::Parameter) -> (Parameter, Traits, Words) {
        let (qualifiers, base) = (self.qualifiers(parameter.qualifiers), self.resolve_type(parameter.ty));
        let declared = self.declarator(qualifiers, base, &parameter.declarator);
        let (ty, traits, words) = (declared.spelled.ty, declared.spelled.traits, declared.qualifiers.words);
        self.check(declared.qualifiers.width.is_none(), "a parameter cannot be a bit-field");
        let is_stream = matches!(self.lang.objects.get(ty), Some(Object::Stream(..)));
        let mode = match (declared.is(Words::IN), declared.is(Words::OUT)) {
            _ if self.is_query(ty) || declared.is(Words::REFERENCE | Words::GROUPSHARED) => Mode::Reference,
            (_, false) => Mode::In,
            _ if is_stream => Mode::In,
            (false, true) => Mode::Out,
            (true, true) => Mode::InOut,
        };
        let is_const = declared.is_const();
        let mut variable = declared.into_variable(StorageClass::Function);
        if ty == Type::VOID || self.b.cx.types.contents(ty).contains(Contents::UNSIZED) {
            variable.ty = self.no_type("a parameter must have a type whose size is known").ty;
        }
        if is_const {
            variable.decorations.add(Decoration::NonWritable);
        }
        if words.contains(Words::UNIFORM) {
            variable.decorations.add(Decoration::UniformParameter);
        }
        (Parameter { mode, variable: self.b.variable(variable) }, traits, words)
    }

    pub fn declare_in(&mut self, set: OverloadSet, name: Symbol, stmt: hir::StmtId) -> Option<FunctionId> {
        let (function, declaration) = self.signature(name, stmt)?;
        Some(self.add_function(set, function, declaration))
    }

    pub fn add_function(&mut self, mut set: OverloadSet, function: Function, new: Declaration) -> FunctionId {
        let types = function.parameters.iter().map(|each| self.b.module[each.variable].ty).collect();
        let all = &self.lang.functions.all;
        let is_alike = |id: FunctionId| all[id].is_spelt_like(&new);
        let rival = self.overloads.exact(set, types).filter(|&first| !is_alike(first));
        let twin = rival.and_then(|first| all[first].twins.iter().copied().find(|&(_, twin)| is_alike(twin)));
        if rival.is_some() {
            set = twin.map_or_else(|| self.new_overload_set(), |(set, _)| set);
        }
        let (name, id) = (function.name, self.declare_function(set, function, new.has_body));

        let is_instance = self.lang.names.scope(new.scope).is_instance;
        let functions = &mut self.lang.functions;
        if let (Some(first), None) = (rival, twin) {
            functions.all[first].twins.push((set, id));
        }
        functions.waiting.extend((new.has_body && !is_instance).then_some(id));
        let Some(known) = functions.all.get_mut(id) else {
            functions.all.insert(id, new);
            return id;
        };
        let repeats_default = new.required.max(known.required) < new.parameters.len();
        if new.required < known.required {
            (known.required, known.parameters) = (new.required, new.parameters);
        }
        let is_redefined = new.has_body && known.body.is_some();
        (known.has_body, known.body) = (known.has_body || new.has_body, known.body.or(new.body));
        known.attributes = new.attributes.or(known.attributes.take());
        functions.waiting_instances.extend((new.has_body && known.first_call.is_some()).then_some(id));
        if is_redefined {
            self.error_about(name, "already has a body");
        } else if repeats_default && !self.follows_glslang() {
            self.error_about(name, "already has its default arguments");
        }
        id
    }

    /// Gives an instance the body of a later definition of its template, or that of an explicit specialisation.
    pub fn replace_definition(&mut self, id: FunctionId, function: Function, new: Declaration) {
        let known = &mut self.lang.functions.all[id];
        (known.body, known.has_body) = (new.body, new.has_body);
        known.attributes = new.attributes.or(known.attributes.take());
        self.b.module[id].parameters = function.parameters;
    }
}
