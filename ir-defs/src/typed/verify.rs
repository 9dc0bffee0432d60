//! The invariants of the typed tree.

use la_arena::ArenaMap;
use rustc_hash::FxHashMap;

use super::{
    Expr, ExprId, ExprKind, Function, Mode, Module, Node, PlaceId, PlaceKind, StmtId, StmtKind, Temp,
    VariableId,
};
use crate::spv::StorageClass;
use crate::{Context, Forms, Scalar, Span, Type, Violation};

type Checked = Result<(), &'static str>;

fn require(condition: bool, message: &'static str) -> Checked {
    if condition { Ok(()) } else { Err(message) }
}

impl Module {
    /// Checks types, scopes and jumps, and returns exactly the forms that it contains.
    /// A module that holds an error node is held only to its forms.
    pub fn verify(&self, cx: &Context) -> Result<Forms, Violation> {
        let forms = self.node_forms(cx);
        if !self.forms.contains(forms) {
            let message = format!("it contains {:?}, which no builder noted", forms - self.forms);
            return Err(Violation { span: Span::NONE, message });
        }
        if !forms.contains(Forms::Error) {
            let mut verifier = Verifier::new(cx, self);
            let result = verifier.module();
            result.map_err(|message| Violation { span: verifier.span, message: message.to_owned() })?;
        }
        Ok(forms | self.interface_forms(cx))
    }
}

/// What encloses a node.
#[derive(Clone, Copy, Default)]
struct Enclosing {
    in_loop: bool,
    in_switch: bool,
}

enum Step {
    Enter(Node, Enclosing),
    Leave(Node, usize),
}

/// A name that a scope holds.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Name {
    Variable(VariableId),
    Temp(Temp),
}

struct Verifier<'a> {
    cx: &'a Context,
    module: &'a Module,
    span: Span,
    /// The names that can be used here, with their types, and the order in which they came into scope.
    visible: FxHashMap<Name, Type>,
    scope: Vec<Name>,
    seen: ArenaMap<ExprId, ()>,
}

impl<'a> Verifier<'a> {
    fn new(cx: &'a Context, module: &'a Module) -> Self {
        Verifier {
            cx,
            module,
            span: Span::NONE,
            visible: FxHashMap::default(),
            scope: Vec::new(),
            seen: ArenaMap::new(),
        }
    }

    fn module(&mut self) -> Checked {
        let module = self.module;
        for &global in &module.globals {
            self.span = module[global].span;
            require(module[global].class != StorageClass::Function, "a global is in `Function` memory")?;
            let initializer_ty = module[global].initializer.map(|value| self.cx.constants.ty(value));
            require(
                initializer_ty.is_none_or(|ty| ty == module[global].ty),
                "an initialiser has the wrong type",
            )?;
            self.declare(Name::Variable(global), module[global].ty)?;
        }
        module.initializers.iter().try_for_each(|&initializer| self.tree(Node::Expr(initializer), None))?;
        for function in module.functions.values() {
            self.span = function.span;
            let globals = self.scope.len();
            for parameter in &function.parameters {
                self.declare(Name::Variable(parameter.variable), module[parameter.variable].ty)?;
            }
            function.body.map_or(Ok(()), |body| self.tree(Node::Stmt(body), Some(function)))?;
            self.end_scope(globals);
        }
        Ok(())
    }

    fn declare(&mut self, name: Name, ty: Type) -> Checked {
        self.scope.push(name);
        require(self.visible.insert(name, ty).is_none(), "a variable or a temporary is declared twice")
    }

    fn end_scope(&mut self, start: usize) {
        for name in self.scope.drain(start..) {
            self.visible.remove(&name);
        }
    }

    fn tree(&mut self, root: Node, function: Option<&Function>) -> Checked {
        let module = self.module;
        let mut pending = vec![Step::Enter(root, Enclosing::default())];
        while let Some(step) = pending.pop() {
            match step {
                Step::Enter(node, mut enclosing) => {
                    match node {
                        Node::Stmt(id) => self.stmt(id, function, &mut enclosing)?,
                        Node::Expr(id) => self.expr(id)?,
                        Node::Place(id) => self.place(id, function)?,
                    }
                    pending.push(Step::Leave(node, self.scope.len()));
                    let siblings = pending.len();
                    module.children(node, |child| pending.push(Step::Enter(child, enclosing)));
                    pending[siblings..].reverse();
                }
                Step::Leave(Node::Expr(id), start) => match module[id].kind {
                    ExprKind::Let { temp, value } => self.declare(Name::Temp(temp), module[value].ty)?,
                    ExprKind::Declare { variable, .. } => {
                        self.declare(Name::Variable(variable), module[variable].ty)?
                    }
                    ExprKind::Conditional { .. }
                    | ExprKind::And { .. }
                    | ExprKind::Or { .. }
                    | ExprKind::Initialize { .. } => self.end_scope(start),
                    _ => {}
                },
                Step::Leave(Node::Stmt(id), start)
                    if !matches!(module[id].kind, StmtKind::Do { .. } | StmtKind::Case { .. }) =>
                {
                    self.end_scope(start)
                }
                Step::Leave(..) => {}
            }
        }
        Ok(())
    }

    fn condition(&self, condition: ExprId) -> Checked {
        require(self.module[condition].ty == Type::BOOL, "a condition is not a `bool`")
    }

    fn integer(&self, expr: ExprId) -> Checked {
        let ty = self.module[expr].ty;
        require(
            ty.is_scalar() && ty.scalar().is_some_and(Scalar::is_integer),
            "an index or a selector is not an integer",
        )
    }

    fn stmt(&mut self, id: StmtId, function: Option<&Function>, enclosing: &mut Enclosing) -> Checked {
        let module = self.module;
        self.span = module[id].span;
        match module[id].kind {
            StmtKind::Do { .. } | StmtKind::Block { .. } => Ok(()),
            StmtKind::If { condition, .. } => self.condition(condition),
            StmtKind::Loop { condition, .. } => {
                enclosing.in_loop = true;
                condition.map_or(Ok(()), |condition| self.condition(condition))
            }
            StmtKind::DoWhile { condition, .. } => {
                enclosing.in_loop = true;
                self.condition(condition)
            }
            StmtKind::Switch { selector, cases, .. } => {
                enclosing.in_switch = true;
                let fits = |&case: &StmtId| match module[case].kind {
                    StmtKind::Case { value, .. } => {
                        value.is_none_or(|value| self.cx.constants.ty(value) == module[selector].ty)
                    }
                    _ => false,
                };
                require(
                    module[cases].iter().all(fits),
                    "a switch holds something but cases of its selector's type",
                )?;
                self.integer(selector)
            }
            StmtKind::Case { .. } => require(enclosing.in_switch, "a case is outside any switch"),
            StmtKind::Break => {
                require(enclosing.in_loop || enclosing.in_switch, "a `break` has nothing to leave")
            }
            StmtKind::Continue => require(enclosing.in_loop, "a `continue` is outside any loop"),
            StmtKind::Return { value } => {
                let ty = value.map_or(Type::VOID, |value| module[value].ty);
                require(
                    function.is_some_and(|function| function.result == ty),
                    "a `return` has the wrong type",
                )
            }
        }
    }

    fn expr(&mut self, id: ExprId) -> Checked {
        let (cx, module) = (self.cx, self.module);
        let Expr { kind, ty, span, .. } = module[id];
        self.span = span;
        let may_be_shared = matches!(kind, ExprKind::Const { .. } | ExprKind::Temp { .. });
        require(self.seen.insert(id, ()).is_none() || may_be_shared, "an expression has two parents")?;
        require(
            ty != Type::ERROR && module.expr_type(cx, kind).is_none_or(|implied| implied == ty),
            "an expression has the wrong type",
        )?;
        match kind {
            ExprKind::Address { place } => {
                let pointer = (module.class_of(cx, place), module[place].ty);
                require(cx.types.as_pointer(ty) == Some(pointer), "an address has the wrong type")
            }
            ExprKind::Op { op, operands } => {
                let types: Vec<_> = module[operands].iter().map(|&operand| module[operand].ty).collect();
                op.check_types(cx, ty, &types)
            }
            ExprKind::Equal { left, right, .. } => {
                require(module[left].ty == module[right].ty, "unlike types are compared")
            }
            ExprKind::And { left, right } | ExprKind::Or { left, right } => {
                self.condition(left).and(self.condition(right))
            }
            ExprKind::Conditional { condition, otherwise, .. } => self
                .condition(condition)
                .and(require(module[otherwise].ty == ty, "the arms of a conditional differ in type")),
            ExprKind::Temp { temp } => require(
                self.visible.get(&Name::Temp(temp)) == Some(&ty),
                "a temporary is out of scope, or of another type",
            ),
            ExprKind::Declare { variable, value } => {
                require(
                    module[variable].class == StorageClass::Function,
                    "a local is not in `Function` memory",
                )?;
                require(
                    value.is_none_or(|value| module[value].ty == module[variable].ty),
                    "an initialiser has the wrong type",
                )
            }
            ExprKind::Assign { place, value } | ExprKind::Initialize { place, value } => {
                require(module[value].ty == module[place].ty, "an assigned value has the wrong type")
            }
            ExprKind::Update { op, value, domain, .. } => {
                op.check_types(cx, domain, &[domain, module[value].ty])
            }
            ExprKind::Call { function, arguments } => self.call(&module[function], &module[arguments]),
            _ => Ok(()),
        }
    }

    fn call(&self, function: &Function, arguments: &[ExprId]) -> Checked {
        let receiver = function.receiver.map(|ty| (Mode::Reference, ty));
        let parameters =
            function.parameters.iter().map(|parameter| (parameter.mode, self.module[parameter.variable].ty));
        let parameters: Vec<_> = receiver.into_iter().chain(parameters).collect();
        require(parameters.len() == arguments.len(), "a call has the wrong number of arguments")?;
        parameters.into_iter().zip(arguments).try_for_each(|((mode, ty), &argument)| {
            let Expr { kind, ty: given, .. } = self.module[argument];
            let fits = match (mode, kind) {
                (Mode::In | Mode::Reference, ExprKind::CopyOut { .. }) => false,
                (Mode::In, _) | (_, ExprKind::CopyOut { .. }) => given == ty,
                _ => self.cx.types.as_pointer(given).is_some_and(|(_, pointee)| pointee == ty),
            };
            require(fits, "an argument does not fit its parameter")
        })
    }

    fn place(&self, id: PlaceId, function: Option<&Function>) -> Checked {
        let place = self.module[id];
        let implied =
            self.module.place_type(self.cx, place.kind).or(function.and_then(|function| function.receiver));
        require(place.ty != Type::ERROR && implied == Some(place.ty), "a place has the wrong type")?;
        match place.kind {
            PlaceKind::Variable { variable } => require(
                self.visible.contains_key(&Name::Variable(variable)),
                "a variable is used out of its scope",
            ),
            PlaceKind::Index { index, .. } => self.integer(index),
            _ => Ok(()),
        }
    }
}
