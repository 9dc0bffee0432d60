//! The builtins that give the host a text and some values: `debugPrintfEXT` and `abortEXT`.

use nanoshade_ir::typed::ExprId;
use nanoshade_ir::{ConstKind, Contents, Op, Symbol, Type};

use crate::glsl::Checker;

impl Checker<'_> {
    /// `op` of a string, which may be left out if nothing follows, and of the values after it.
    pub fn message(&mut self, op: Op, arguments: &[ExprId]) -> ExprId {
        let Some((&text, values)) = arguments.split_first() else {
            let text = self.b.cx.constants.intern(Type::VOID, ConstKind::String(Symbol::EMPTY));
            let text = self.b.constant(text);
            return self.b.op(op, Type::VOID, &[text]);
        };
        let is_data = |&value: &ExprId| {
            let ty = self.b.ty(value);
            ty != Type::VOID && !self.b.cx.types.contents(ty).intersects(Contents::HANDLE | Contents::UNSIZED)
        };
        let kind = self.b.module.as_const(text).map(|text| self.b.cx.constants.kind(text));
        if !matches!(kind, Some(ConstKind::String(_))) {
            self.fail("a message must start with a string in quotes")
        } else if !values.iter().all(is_data) {
            self.fail("only plain data can follow the string of a message")
        } else {
            self.b.op(op, Type::VOID, arguments)
        }
    }
}
