//! The parts of a module that the typed tree and SSA have in common: what the outside world sees.

use crate::spv::{BuiltIn, Capability, Decoration, ExecutionMode, StorageClass};
use crate::{Annotations, Const, Context, Decorations, Span, Stage, Symbol, Type};

/// A named piece of memory.
#[derive(Clone, Debug)]
pub struct Variable {
    /// Its name, which need not be unique. An anonymous block's is empty.
    pub name: Symbol,
    /// The type of what it holds.
    pub ty: Type,
    /// Where it lives. A storage buffer is in `StorageBuffer`, whatever the SPIR-V version.
    pub class: StorageClass,
    /// Its binding, location, qualifiers and so on.
    pub decorations: Decorations,
    /// What a global holds when the shader starts.
    pub initializer: Option<Const>,
    /// Where it is declared.
    pub span: Span,
}

impl Variable {
    /// A variable with no decorations and no initialiser.
    pub fn new(name: Symbol, ty: Type, class: StorageClass, span: Span) -> Variable {
        Variable { name, ty, class, decorations: Decorations::default(), initializer: None, span }
    }

    /// A builtin without a name.
    pub fn for_builtin(builtin: BuiltIn, ty: Type, class: StorageClass, span: Span) -> Variable {
        let mut variable = Variable::new(Symbol::EMPTY, ty, class, span);
        variable.decorations.set_number(Decoration::BuiltIn, builtin.0);
        variable
    }

    /// What the host knows a global by: its name or, for a block without one, the block's.
    pub fn host_name<'a>(&self, cx: &'a Context) -> &'a str {
        let block = cx.types.innermost_struct(self.ty).filter(|_| self.name == Symbol::EMPTY);
        &cx.symbols[block.map_or(self.name, |id| cx.types[id].name)]
    }

    /// The builtin that it is.
    pub fn builtin(&self) -> Option<BuiltIn> {
        self.decorations.number(Decoration::BuiltIn).map(BuiltIn)
    }
}

/// A function that a pipeline stage can run. `F` is the IR's handle for functions.
#[derive(Clone, Debug)]
pub struct EntryPoint<F> {
    /// The name by which the application asks for it.
    pub name: Symbol,
    /// Its stage.
    pub stage: Stage,
    /// Its code.
    pub function: F,
    /// Its execution modes. The workgroup size is `LocalSize`, with ids for any specialisable dimensions.
    pub modes: Annotations<ExecutionMode>,
}

impl<F> EntryPoint<F> {
    /// Whether it groups its invocations so as to have derivatives, as a fragment shader does anyway.
    pub fn has_derivative_groups(&self) -> bool {
        self.modes.has(ExecutionMode::DerivativeGroupQuadsKHR)
            || self.modes.has(ExecutionMode::DerivativeGroupLinearKHR)
    }
}

ir_record! {
    /// What a module says of itself.
    #[derive(Clone, Debug, PartialEq)]
    pub struct Metadata {
        /// The GLSL `#version`, or the HLSL shader model times 100.
        pub source_version: u32 = 0,
        /// Whether the source is GLSL ES.
        pub es: bool = false,
        /// The extensions that the source enabled.
        pub source_extensions: Vec<Symbol> = Vec::new(),
        /// Capabilities that the source demands outright. The emitter infers all others.
        pub capabilities: Vec<Capability> = Vec::new(),
        /// Likewise, SPIR-V extensions.
        pub extensions: Vec<Symbol> = Vec::new(),
    }
}
