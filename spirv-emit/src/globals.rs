//! Global variables.

use nanoshade_ir::Op;
use nanoshade_ir::spv::{Decoration, StorageClass};
use nanoshade_ir::ssa::{Global, GlobalId};

use crate::section::Words;
use crate::{Emitter, Id};

#[derive(Clone, Copy, Default)]
pub(crate) struct GlobalState {
    id: Id,
    /// The position in `reached` of the last function that mentioned it.
    last_user: Option<u32>,
}

impl Emitter<'_> {
    /// The id of `global`, which the function being written uses.
    #[inline]
    pub fn use_global(&mut self, global: GlobalId) -> Id {
        let user = self.body.position;
        if self.globals[global].last_user.replace(user as u32) != Some(user as u32) {
            self.reached[user].globals.push(global);
            if let Some(builtin) = self.module.globals[global].variable.builtin() {
                self.use_builtin(builtin);
            }
        }
        self.global(global)
    }

    /// The id of `global`.
    #[inline]
    pub fn global(&mut self, global: GlobalId) -> Id {
        if self.globals[global].id == 0 {
            self.globals[global].id = self.write_global(&self.module.globals[global]);
        }
        self.globals[global].id
    }

    fn write_global(&mut self, Global { variable, pointer }: &Global) -> Id {
        self.declare_operands(&variable.decorations);
        let (ty, id) = (self.ty(*pointer), self.fresh_id());
        let (op, class) = match variable.class {
            StorageClass::UntypedConstant => (Op::UntypedVariableKHR, StorageClass::UniformConstant),
            class => (Op::Variable, class),
        };
        let mut words = Words::from_slice(&[ty, id, class.0]);
        words.extend(variable.initializer.map(|value| self.constant(value)));
        self.declarations.write(op, &words);
        self.name(&[id], variable.name);
        self.decorate(&[id], &variable.decorations);
        if !variable.decorations.has(Decoration::RestrictPointer) {
            self.mark_aliasing(id, *pointer);
        }
        self.infer_for_global(variable);
        self.attribute_to(variable.span);
        id
    }
}
