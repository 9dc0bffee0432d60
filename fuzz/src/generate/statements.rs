//! Statements.

use nanoshade::ir::Scalar::U32;

use super::types::{BOOL, INT, Ty};
use super::{Generator, Variable};

/// How deeply statements nest, and how deeply the operators of one expression do.
const DEPTH: usize = 3;

/// Where a statement stands.
#[derive(Clone, Copy, Default)]
pub(super) struct Position {
    depth: usize,
    can_break: bool,
    can_continue: bool,
}

impl Generator<'_> {
    pub(super) fn statements(&mut self, position: Position) {
        for _ in 0..self.choices.below(5) {
            self.statement(position);
        }
    }

    /// The inside of a pair of braces.
    fn block(&mut self, position: Position) {
        let outer = self.scope.len();
        self.statements(Position { depth: position.depth + 1, ..position });
        for variable in self.scope.split_off(outer) {
            self.observe(&variable);
        }
    }

    /// Makes the shader's result depend on something in `variable`.
    pub(super) fn observe(&mut self, variable: &Variable) {
        if let Ty::Vector(scalar, _) = self.type_within(&variable.ty, false)
            && !self.function.is_pure
        {
            let value = self.part_of(variable, &Ty::Vector(scalar, 1), false, 0);
            self.line(format!("hash = hash * 31u + {};", self.convert(&value, scalar, U32, 1)));
        }
    }

    fn statement(&mut self, position: Position) {
        let kinds = if position.depth < DEPTH { 14 } else { 9 };
        match self.choices.below(kinds) {
            0 | 1 => {
                let (ty, name) = (self.any_type(), self.name("v"));
                let value = match self.choices.below(2) {
                    0 => self.with_spare(|g| g.storable(&ty, DEPTH)),
                    _ => self.initializer(&ty, |g, ty| g.storable(ty, 1)),
                };
                self.line(format!("{} = {value};", self.declaration(&ty, &name)));
                self.add_variable(&name, &ty, true, true);
            }
            2..5 => _ = self.with_spare(Self::assignment),
            5 | 6 => _ = self.call(),
            7 => {
                let variable = self.choices.pick(&self.scope);
                self.observe(&variable);
            }
            8 => self.early_exit(position),
            9 | 10 => self.if_chain(position),
            11 => self.switch(Position { can_break: true, ..position }),
            _ => self.repeat(Position { can_break: true, can_continue: true, ..position }),
        }
    }

    /// Runs `generate` with a local set aside for an operand to change.
    fn with_spare<T>(&mut self, generate: impl FnOnce(&mut Self) -> T) -> T {
        let Some(at) = self.scope.iter().rposition(|it| it.is_local && it.is_writable && it.ty == INT) else {
            return generate(self);
        };
        if !self.choices.one_in(2) {
            return generate(self);
        }
        let variable = self.scope.remove(at);
        self.spare = Some(variable.name.clone());
        let result = generate(self);
        self.spare = None;
        self.scope.insert(at, variable);
        result
    }

    fn condition(&mut self) -> String {
        self.with_spare(|g| g.expr(&BOOL, 2))
    }

    fn assignment(&mut self) -> Option<()> {
        let types: Vec<_> =
            self.scope.iter().rev().filter(|it| self.can_write(it)).map(|it| it.ty.clone()).collect();
        let whole = self.choices.try_pick(&types)?;
        let ty = self.type_within(&whole, true);
        let target = self.writable(&ty, &mut Vec::new())?;
        let is_integer = matches!(ty, Ty::Vector(scalar, _) if scalar.is_integer());
        match if is_integer {
            self.choices.pick(&["=", "+=", "-=", "*=", "^=", "|=", "++", "--"])
        } else {
            "="
        } {
            step @ ("++" | "--") => self.line(format!("{target}{step};")),
            operator => {
                let value = self.storable(&ty, DEPTH);
                self.line(format!("{target} {operator} {value};"));
            }
        }
        Some(())
    }

    fn call(&mut self) -> Option<()> {
        let callable = self.functions.iter().filter(|it| it.is_pure || !self.function.is_pure);
        let function = self.choices.try_pick(&callable.cloned().collect::<Vec<_>>())?;
        let (mut arguments, mut taken) = (Vec::new(), Vec::new());
        for (qualifier, ty) in &function.parameters {
            arguments.push(if *qualifier == "in" {
                self.storable(ty, 2)
            } else {
                self.writable(ty, &mut taken)?
            });
        }
        let call = format!("{}({})", function.name, arguments.join(", "));
        match &function.result {
            None => self.line(format!("{call};")),
            Some(ty) => {
                let name = self.name("v");
                self.line(format!("{} = {call};", self.declaration(ty, &name)));
                self.add_variable(&name, ty, true, true);
            }
        }
        Some(())
    }

    /// Returns from the function.
    pub(super) fn leave(&mut self) {
        if self.function.name.is_empty() {
            self.line("result[1] = hash;");
        }
        let value = self.function.result.clone().map(|ty| format!(" {}", self.storable(&ty, DEPTH)));
        self.line(format!("return{};", value.unwrap_or_default()));
    }

    fn early_exit(&mut self, position: Position) {
        let is_bare = position.depth > 0 && self.choices.one_in(4);
        let opening = if is_bare { "{".into() } else { format!("if ({}) {{", self.condition()) };
        self.line(opening);
        match self.choices.below(3) {
            0 if position.can_break => self.line("break;"),
            1 if position.can_continue => self.line("continue;"),
            _ if position.depth > 0 || !self.function.name.is_empty() => self.leave(),
            _ => {}
        }
        self.line("}");
    }

    fn if_chain(&mut self, position: Position) {
        for arm in 0..1 + self.choices.below(2) {
            let condition = self.condition();
            self.line(format!("{}if ({condition}) {{", if arm == 0 { "" } else { "} else " }));
            self.block(position);
        }
        if self.choices.one_in(2) {
            self.line("} else {");
            self.block(position);
        }
        self.line("}");
    }

    fn switch(&mut self, position: Position) {
        let selector = self.with_spare(|g| g.expr(&INT, 2));
        self.line(format!("switch ({selector} & 3) {{"));
        let mut labels = vec!["case 0:", "case 1:", "default:", "case 2:"];
        for _ in 0..1 + self.choices.below(3) {
            for _ in 0..1 + usize::from(labels.len() > 3 && self.choices.one_in(3)) {
                let label = labels.remove(self.choices.below(labels.len()));
                self.line(label);
            }
            self.line("{");
            self.block(position);
            if !self.choices.one_in(3) {
                self.line("break;");
            }
            self.line("}");
        }
        self.line("}");
    }

    fn repeat(&mut self, position: Position) {
        let (counter, trips, kind) = (self.name("i"), 1 + self.choices.below(3), self.choices.below(3));
        let also = if self.choices.one_in(3) { format!(" && {}", self.condition()) } else { String::new() };
        if kind > 0 {
            self.line(format!("int {counter} = 0;"));
        }
        self.line(match kind {
            0 => format!("for (int {counter} = 0; {counter} < {trips}{also}; {counter}++) {{"),
            1 => format!("while ({counter}++ < {trips}{also}) {{"),
            _ => "do {".into(),
        });
        self.add_variable(&counter, &INT, true, false);
        self.block(position);
        self.line(if kind == 2 { format!("}} while (++{counter} < {trips}{also});") } else { "}".into() });
        if kind == 0 {
            self.scope.pop();
        }
    }
}
