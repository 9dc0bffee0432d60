//! Functions, lexical blocks, inlined calls and variables, for a debugger.

use nanoshade_ir::options::DebugInfo;
use nanoshade_ir::spv::StorageClass;
use nanoshade_ir::ssa::{Function, FunctionId, InstId};
use nanoshade_ir::{Op, Span, Symbol, Type};
use spirv::NonsemanticShaderDebuginfo100Op as DebugOp;

use super::Subject;
use crate::inference::{BITS_8, BITS_16};
use crate::section::Words;
use crate::types::Scalars;
use crate::{Emitter, Id};

// Values of the instruction set's `DebugInfoFlags`.
pub(super) const IS_PUBLIC: u32 = 3;
const IS_LOCAL: u32 = 4;
const IS_DEFINITION: u32 = 8;

impl Emitter<'_> {
    fn describes_all(&self) -> bool {
        self.cx.options.debug_info == DebugInfo::Full
    }

    /// Starts the first block of the function being written, whose id is `definition`.
    pub fn describe_definition(&mut self, function: &Function, definition: Id) {
        if self.describes_all() {
            self.locate(function.span);
            let described = self.debug_function(self.reached[self.body.position].function);
            self.annotate_code(DebugOp::DebugFunctionDefinition, &[described, definition]);
            // One that is passed by value is described as the local that it is copied to.
            for &id in function.parameters() {
                if self.cx.types.as_pointer(function[id].ty).is_some_and(|(class, _)| !class.is_laid_out()) {
                    self.describe_local(function, id);
                }
            }
        }
    }

    /// Says where a source variable is: at the address that `id` is, or in the operand of a `DebugValue`.
    pub fn describe_local(&mut self, function: &Function, id: InstId) {
        let inst = &function[id];
        if !self.describes_all() || inst.name == Symbol::EMPTY {
            return;
        }
        let (op, value) = match inst.op {
            Op::DebugValue => (DebugOp::DebugValue, function.operands(id)[0]),
            _ => (DebugOp::DebugDeclare, id.into()),
        };
        let mut ty = self.type_of(function, value);
        if op == DebugOp::DebugDeclare {
            ty = self.cx.types.as_pointer(ty).map_or(ty, |(_, held)| held);
        } else if value.as_const().is_some() && self.has_new_wide_scalar(ty) {
            // No code may need the type, and to describe a module must not ask more of a device.
            return;
        } else if [BITS_8, BITS_16].iter().any(|&narrow| self.declared(ty).scalars.intersects(narrow)) {
            // A device that only stores such values may not use them in any other way.
            return;
        }
        self.enter_scope(inst.span);
        let operands =
            [self.local(inst.name, inst.span, ty), self.value(value), self.bare(DebugOp::DebugExpression)];
        self.annotate_code(op, &operands);
    }

    /// Whether `ty` holds a scalar of 64 bits that the module has not declared so far.
    fn has_new_wide_scalar(&self, ty: Type) -> bool {
        let (types, innermost) = (&self.cx.types, self.cx.types.innermost(ty));
        match (types.as_struct(innermost), types.scalar_of(innermost)) {
            (Some(id), _) => types[id].members.iter().any(|member| self.has_new_wide_scalar(member.ty)),
            (_, scalar) => {
                scalar.is_some_and(|it| it.bits() == 64 && !self.types.scalars.intersects(Scalars::of(&[it])))
            }
        }
    }

    fn local(&mut self, name: Symbol, span: Span, ty: Type) -> Id {
        let (scope, written_at) = (self.scope_of(span), self.cx.locate_for_debugger(span));
        self.once(Subject::Local(scope, name, ty, written_at), |this| {
            let mut operands =
                Words::from_slice(&[this.debug_string(&this.cx.symbols[name]), this.debug_type(ty)]);
            operands.extend(this.position(span));
            operands.extend([scope, this.numbers([IS_LOCAL])[0]]);
            let function = &this.module[this.function_of(span)];
            let is_it = |&id: &InstId| {
                function[id].name == name && this.cx.locate_for_debugger(function[id].span) == written_at
            };
            if let Some(index) = function.parameters().iter().position(is_it) {
                operands.extend(this.numbers([index as u32 + 1]));
            }
            this.describe(DebugOp::DebugLocalVariable, &operands)
        })
    }

    /// Describes the globals and the entry points.
    pub fn describe_interface(&mut self) {
        let (cx, module) = (self.cx, self.module);
        if !self.describes_all() {
            return;
        }
        let (unit, [flags]) = (self.compilation_unit(), self.numbers([IS_DEFINITION]));
        // A descriptor heap is no `OpVariable`, and no variable of the source.
        for &id in
            module.interface.iter().filter(|&&id| module[id].variable.class != StorageClass::UntypedConstant)
        {
            let variable = &module[id].variable;
            let (name, ty) = (self.debug_string(&cx.symbols[variable.name]), self.debug_type(variable.ty));
            let [source, line, column] = self.position(variable.span);
            let operands = [name, ty, source, line, column, unit, name, self.global(id), flags];
            self.describe(DebugOp::DebugGlobalVariable, &operands);
        }
        for entry_point in &module.entry_points {
            let compiler = self.debug_string(concat!("nanoshade ", env!("CARGO_PKG_VERSION")));
            let operands = [self.debug_function(entry_point.function), unit, compiler, self.debug_string("")];
            self.describe(DebugOp::DebugEntryPoint, &operands);
        }
    }

    /// Says that the code which follows is in the scope of `span`.
    pub(super) fn enter_scope(&mut self, span: Span) {
        let (scope, call) = (self.scope_of(span), self.call_of(span));
        if self.debug.scope.replace((scope, call)) != Some((scope, call)) {
            self.annotate_code(DebugOp::DebugScope, &Words::from_iter([scope].into_iter().chain(call)));
        }
    }

    /// The function whose source has `span`.
    fn function_of(&self, span: Span) -> FunctionId {
        match self.cx.sources.frame(span) {
            Some(frame) => self.module.scopes[frame.scope as usize].function,
            None => self.reached[self.body.position].function,
        }
    }

    fn scope_of(&mut self, span: Span) -> Id {
        match self.cx.sources.frame(span) {
            Some(frame) => self.scope(frame.scope),
            None => self.debug_function(self.function_of(span)),
        }
    }

    fn scope(&mut self, number: u32) -> Id {
        let scope = self.module.scopes[number as usize];
        let Some(parent) = scope.parent else { return self.debug_function(scope.function) };
        self.once(Subject::Block(number), |this| {
            let [source, line, column] = this.position(scope.span);
            let parent = this.scope(parent);
            this.describe(DebugOp::DebugLexicalBlock, &[source, line, column, parent])
        })
    }

    /// The call that `span` was inlined at. A chain of those can be of any length, so this does not recurse.
    fn call_of(&mut self, span: Span) -> Option<Id> {
        let (sources, mut undeclared, mut outer) = (&self.cx.sources, Vec::new(), None);
        for call in sources.calls_around(span) {
            outer = self.debug.ids.get(&Subject::Call(call)).copied();
            if outer.is_some() {
                break;
            }
            undeclared.push(call);
        }
        undeclared.into_iter().rfold(outer, |outer, call| {
            let (line, scope) = (self.position(call)[1], self.scope_of(call));
            let id = self.once(Subject::InlinedAt(line, scope, outer), |this| {
                this.describe(
                    DebugOp::DebugInlinedAt,
                    &Words::from_iter([line, scope].into_iter().chain(outer)),
                )
            });
            self.debug.ids.insert(Subject::Call(call), id);
            Some(id)
        })
    }

    fn debug_function(&mut self, id: FunctionId) -> Id {
        self.once(Subject::Function(id), |this| {
            let (function, [flags]) = (&this.module[id], this.numbers([IS_PUBLIC]));
            let types = function.parameters().iter().map(|&parameter| function[parameter].ty);
            let types = [function.result].into_iter().chain(types).map(|ty| this.debug_type(ty));
            let signature: Words = [flags].into_iter().chain(types).collect();
            let ty = this.describe(DebugOp::DebugTypeFunction, &signature);
            let (name, unit) = (this.debug_string(&this.cx.symbols[function.name]), this.compilation_unit());
            let [source, line, column] = this.position(function.span);
            this.describe(DebugOp::DebugFunction, &[name, ty, source, line, column, unit, name, flags, line])
        })
    }
}
