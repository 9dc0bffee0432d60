//! Prototypes and definitions of functions (6.1).

use nanoshade_ir::hir::{self, ExprKind as Hir};
use nanoshade_ir::spv::{Decoration, StorageClass};
use nanoshade_ir::typed::{Function, Mode, Parameter, Stmt, StmtKind};
use nanoshade_ir::{Contents, List, Type, Variable};

use super::qualifiers::{Qualifiers, Setting};
use super::sites::Sites;
use crate::glsl::Checker;
use crate::sym;

impl Checker<'_> {
    pub fn function(
        &mut self,
        name: hir::ExprId,
        list: List<hir::Qualifier>,
        result: hir::ExprId,
        parameters: List<hir::Parameter>,
        body: Option<hir::StmtId>,
    ) {
        let hir::Expr { kind: Hir::Name { name }, span } = self.hir[name] else { return };
        self.b.span = span;
        let qualifiers = self.qualifiers(list, Sites::RESULT);
        let mut function = Function::new(name, self.resolve_type(result), span);
        function.decorations = qualifiers.decorations;
        self.apply_precision(qualifiers.is_relaxed, function.result, &mut function.decorations);
        let contents = self.b.cx.types.contents(function.result);
        self.check(!contents.contains(Contents::UNSIZED), "an array that a function returns needs a size");
        self.check(
            !self.is_bound(function.result) || qualifiers.instruction.is_some(),
            "a function cannot return a sampler or an image",
        );
        let (mut literals, is_instruction) = (Vec::new(), qualifiers.instruction.is_some());
        for (index, parameter) in self.hir[parameters].iter().enumerate() {
            let qualifiers = self.qualifiers(parameter.qualifiers, Sites::PARAMETER);
            literals.extend(qualifiers.is(Setting::Literal).then_some(index));
            let mut checked = self.parameter(parameter, &qualifiers);
            // Only an instruction can take the address of memory in any storage class.
            if qualifiers.is(Setting::ByReference)
                && !is_instruction
                && self.b.module[checked.variable].class == StorageClass::Function
            {
                checked.mode = Mode::InOut;
            }
            if is_instruction && checked.mode == Mode::Reference && !qualifiers.is(Setting::ByReference) {
                checked.mode = Mode::In;
            }
            function.parameters.push(checked);
        }
        self.function_attributes(list, &mut function.control);

        self.b.span = span;
        self.check_not_reserved(name, span);
        let is_main = name == sym::main;
        self.check(
            !is_main || (parameters.is_empty() && function.result == Type::VOID),
            "`main` must be `void main()`",
        );
        self.check(self.function.is_none() || body.is_none(), "a function cannot be defined inside another");
        let set = self.linked_overload_set(name);
        let id = self.declare_function(set, function, body.is_some());
        if let Some(mut instruction) = qualifiers.instruction {
            self.check(body.is_none(), "a `spirv_instruction` cannot have a body");
            instruction.literals = literals;
            self.instructions.insert(id, instruction);
        }
        if let Some(body) = body {
            let (first, errors) = (self.b.module.stmts.len(), self.b.cx.diagnostics.error_count());
            self.define_function(id, body);
            let is_return = |stmt: &Stmt| matches!(stmt.kind, StmtKind::Return { .. });
            if self.b.module[id].result != Type::VOID
                && self.b.cx.diagnostics.error_count() == errors
                && !self.b.module.stmts.values().skip(first).rev().any(is_return)
            {
                self.b.span = span;
                self.error_about(name, "has a result, but no `return`");
            }
            self.lang.layout.main = self.lang.layout.main.or(is_main.then_some(id));
        }
    }

    fn parameter(&mut self, parameter: &hir::Parameter, qualifiers: &Qualifiers) -> Parameter {
        let hir::Declarator { name, dimensions, initializer, span, .. } = parameter.declarator;
        self.b.span = span;
        let base = self.qualified_type(parameter.ty, qualifiers);
        let ty = self.with_dimensions(base, &self.hir[dimensions]);
        let contents = self.b.cx.types.contents(ty);
        self.check(ty != Type::VOID, "a parameter cannot be `void`");
        self.check(!contents.contains(Contents::UNSIZED), "an array parameter needs a size");
        self.check(initializer.is_none(), "a parameter cannot have a default value");
        self.check_not_reserved(name, span);

        let mut mode = match qualifiers.class {
            _ if qualifiers.is(Setting::InOut) => Mode::InOut,
            Some(StorageClass::Output) => Mode::Out,
            _ => Mode::In,
        };
        let mut variable = Variable::new(name, ty, StorageClass::Function, span);
        if self.is_bound(ty) {
            self.check(mode == Mode::In, "a sampler or an image cannot be an `out` parameter");
            (mode, variable.class) = (Mode::Reference, StorageClass::UniformConstant);
        } else if self.b.cx.types.kind(self.b.cx.types.innermost(ty)).is_query() {
            self.check(
                mode == Mode::In,
                "a ray query or a hit object is passed by reference, and cannot be `out`",
            );
            (mode, variable.class) = (Mode::Reference, StorageClass::Private);
        } else if self.is_atomic_counter(parameter.ty) {
            (mode, variable.class) = (Mode::Reference, StorageClass::AtomicCounter);
        } else if qualifiers.is(Setting::ByReference) {
            mode = Mode::Reference;
        } else if qualifiers.is(Setting::Const)
            && self.check(mode == Mode::In, "an `out` parameter cannot be `const`")
        {
            variable.decorations.add(Decoration::NonWritable);
        }
        variable.decorations.inherit(&qualifiers.decorations, |_| true);
        self.apply_precision(qualifiers.is_relaxed, ty, &mut variable.decorations);
        Parameter { mode, variable: self.b.variable(variable) }
    }
}
