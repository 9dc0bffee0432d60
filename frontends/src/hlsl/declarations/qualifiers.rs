//! What keywords, attributes and semantics say of a declaration.

use nanoshade_ir::hir::{self, QualifierKind};
use nanoshade_ir::spv::{Capability, Decoration, ExecutionMode, FunctionControl, StorageClass};
use nanoshade_ir::{Annotations, Decorations, List, Operand, Packing, Span, Stage, Symbol};

use super::attributes::{ATTRIBUTES, KEYWORDS, VULKAN};
use crate::check::{Hints, Instruction};
use crate::hlsl::Checker;
use crate::hlsl::types::Traits;
use crate::sym;

bitflags::bitflags! {
    /// The qualifiers that the checker itself acts on.
    #[derive(Clone, Copy, Default, PartialEq)]
    pub struct Words: u16 {
        const STATIC = 1 << 0;
        const UNIFORM = 1 << 1;
        const GROUPSHARED = 1 << 2;
        const IN = 1 << 3;
        const OUT = 1 << 4;
        const INOUT = Words::IN.bits() | Words::OUT.bits();
        const TBUFFER = 1 << 5;
        const HELPER_LANES = 1 << 6;
        const REFERENCE = 1 << 7;
        const LITERAL = 1 << 8;
        const COMBINED = 1 << 9;
        /// The `const` that follows the parameters of a member function.
        const CONST_THIS = 1 << 10;
    }
}

/// What is said of a declaration or a statement.
#[derive(Clone, Default)]
pub struct Qualifiers {
    pub words: Words,
    pub traits: Traits,
    pub decorations: Decorations,
    pub class: Option<StorageClass>,
    /// Where the attribute that gives `class` stands.
    pub class_span: Span,
    pub packing: Option<Packing>,
    /// The width of a bit-field.
    pub width: Option<u32>,
    /// The name of a variable, where that is more than one word.
    pub path: Option<hir::ExprId>,
    pub hints: Hints,
    pub function: Option<Box<FunctionAttributes>>,
}

/// What is said only of functions, and seldom.
#[derive(Clone, Default)]
pub struct FunctionAttributes {
    pub control: Annotations<FunctionControl>,
    pub modes: Annotations<ExecutionMode>,
    pub stage: Option<Stage>,
    pub patch_function: Option<Symbol>,
    pub instruction: Option<Instruction>,
    pub capabilities: Vec<Capability>,
    pub extensions: Vec<Symbol>,
}

impl Checker<'_> {
    pub fn qualifiers(&mut self, list: List<hir::Qualifier>) -> Qualifiers {
        let mut qualifiers = Qualifiers::default();
        self.add_qualifiers(list, &mut qualifiers);
        qualifiers
    }

    pub fn add_qualifiers(&mut self, list: List<hir::Qualifier>, to: &mut Qualifiers) {
        let (hir, span) = (self.hir, self.b.span);
        for qualifier in &hir[list] {
            self.b.span = qualifier.span;
            match qualifier.kind {
                QualifierKind::Word { name } => self.attribute(&KEYWORDS, name, &[], to),
                QualifierKind::Layout { name, value } => self.attribute(&VULKAN, name, value.as_slice(), to),
                QualifierKind::Attribute { namespace, name, arguments } => {
                    let table = if namespace.is_some() { &VULKAN } else { &ATTRIBUTES };
                    self.attribute(table, name, &hir[arguments], to)
                }
                QualifierKind::Semantic { name } => {
                    to.decorations.set(Decoration::Semantic, &[Operand::Text(name)])
                }
                QualifierKind::BitField { width } => to.width = self.count(width, "a bit-field's width"),
                QualifierKind::Applied { name: sym::register, arguments } => {
                    self.register(&hir[arguments], to)
                }
                QualifierKind::Applied { name: sym::packoffset, arguments } => {
                    self.pack_offset(&hir[arguments], to)
                }
                QualifierKind::Applied { name: sym::template, arguments } => {
                    to.path = hir[arguments].first().copied()
                }
                QualifierKind::Applied { name: sym::r#const, .. } => to.words |= Words::CONST_THIS,
                // Such as the `read(caller)` of a ray's payload, which Vulkan has no use for.
                QualifierKind::Applied { name, .. } if matches!(self.text(name), "read" | "write") => {}
                QualifierKind::Applied { name, .. } => _ = self.error_about(name, "takes no arguments here"),
            }
        }
        self.b.span = span;
    }
}
