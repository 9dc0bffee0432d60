//! Declarations and definitions of the shader's own functions, and calls to them.

use nanoshade_ir::typed::{ExprId, ExprKind, Function, FunctionId, Mode};
use nanoshade_ir::{Symbol, Type, hir};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Arguments, Checker, Entity, Language};

/// The functions that share a name in one scope.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct OverloadSet(u32);

pub type ParameterTypes = SmallVec<[Type; 4]>;

#[derive(Default)]
pub struct Overloads {
    sets: Vec<SmallVec<[FunctionId; 2]>>,
    by_signature: FxHashMap<(OverloadSet, ParameterTypes), FunctionId>,
}

impl Overloads {
    pub fn members(&self, set: OverloadSet) -> &[FunctionId] {
        &self.sets[set.0 as usize]
    }

    /// Makes the functions of `from` candidates in `set` too, without declaring them there.
    pub fn adopt(&mut self, set: OverloadSet, from: OverloadSet) {
        for function in self.sets[from.0 as usize].clone() {
            let members = &mut self.sets[set.0 as usize];
            members.extend((!members.contains(&function)).then_some(function));
        }
    }

    /// The member of `set` whose parameters have exactly these types.
    pub fn exact(&self, set: OverloadSet, types: ParameterTypes) -> Option<FunctionId> {
        self.by_signature.get(&(set, types)).copied()
    }
}

impl<L: Language> Checker<'_, L> {
    /// A set with no functions yet.
    pub fn new_overload_set(&mut self) -> OverloadSet {
        self.overloads.sets.push(SmallVec::new());
        OverloadSet(self.overloads.sets.len() as u32 - 1)
    }

    /// The functions in `set`.
    pub fn overloads(&self, set: OverloadSet) -> &[FunctionId] {
        self.overloads.members(set)
    }

    /// The set that functions of this name join when they are declared in the innermost scope.
    pub fn overload_set(&mut self, name: Symbol) -> OverloadSet {
        if let Some((Entity::Functions(set), _)) = self.scopes.get_local(name) {
            return set;
        }
        let set = self.new_overload_set();
        self.declare(name, Entity::Functions(set), self.b.span);
        set
    }

    /// Adds a function to `set`, or returns its earlier declaration. A definition's parameters replace those.
    pub fn declare_function(
        &mut self,
        set: OverloadSet,
        function: Function,
        is_definition: bool,
    ) -> FunctionId {
        let types: ParameterTypes =
            function.parameters.iter().map(|each| self.b.module[each.variable].ty).collect();
        let Some(id) = self.overloads.exact(set, types.clone()) else {
            let id = self.b.function(function);
            self.overloads.sets[set.0 as usize].push(id);
            self.overloads.by_signature.insert((set, types), id);
            return id;
        };
        let earlier = &self.b.module[id];
        let modes_agree = earlier.parameters.iter().zip(&function.parameters).all(|(a, b)| a.mode == b.mode);
        let problem = match () {
            _ if is_definition && earlier.body.is_some() => "already has a body",
            _ if earlier.result != function.result => "was declared with another return type",
            _ if !modes_agree => "was declared with other `in` and `out` qualifiers",
            _ => {
                if is_definition {
                    let earlier = &mut self.b.module[id];
                    (earlier.parameters, earlier.span) = (function.parameters, function.span);
                    earlier.control.inherit(&function.control, |_| true);
                    earlier.decorations.inherit(&function.decorations, |_| true);
                }
                return id;
            }
        };
        let earlier = earlier.span;
        self.b.span = function.span;
        self.error_about(function.name, problem).label(earlier, "the earlier declaration");
        self.b.function(function)
    }

    /// Checks the body of a function.
    pub fn define_function(&mut self, id: FunctionId, body: hir::StmtId) {
        let outer = self.function.replace(id);
        let body = self.scoped(|c| {
            for index in 0..c.b.module[id].parameters.len() {
                let variable = c.b.module[id].parameters[index].variable;
                let declared = &c.b.module[variable];
                c.declare(declared.name, Entity::Variable(variable), declared.span);
            }
            c.function_body(body)
        });
        self.b.module[id].body = Some(body);
        self.function = outer;
    }

    /// Calls a function that the `arguments` are known to fit. A member function's `receiver` is an address.
    pub fn call_function(
        &mut self,
        function: FunctionId,
        receiver: Option<ExprId>,
        arguments: &[ExprId],
    ) -> ExprId {
        let mut passed = Arguments::from_iter(receiver);
        for (index, &argument) in arguments.iter().enumerate() {
            let parameter = self.b.module[function].parameters[index];
            let ty = self.b.module[parameter.variable].ty;
            passed.push(match parameter.mode {
                Mode::In => self.coerce(argument, ty),
                Mode::Reference => self.reference(argument),
                Mode::Out | Mode::InOut => match self.writable(argument) {
                    Some(place) => self.b.expr(ExprKind::CopyOut { place }, ty),
                    None => self.b.error(),
                },
            });
        }
        self.b.call(function, &passed)
    }

    /// The address of what `argument` reads.
    pub fn reference(&mut self, argument: ExprId) -> ExprId {
        match self.b.module.as_load(argument) {
            Some(place) => self.b.address(place),
            None => self.fail(format!(
                "this `{}` argument must be a variable, or a part of one",
                self.type_of(argument)
            )),
        }
    }
}
