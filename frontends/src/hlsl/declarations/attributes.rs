//! What the rows of the tables of keywords and attributes do to a declaration.

use nanoshade_ir::hir::{self, ExprKind as Hir};
use nanoshade_ir::options::{Bindable, Rebinding};
use nanoshade_ir::spv::{
    BuiltIn, Capability, Decoration, ExecutionMode, FunctionControl, ImageFormat, LoopControl,
    SelectionControl, StorageClass,
};
use nanoshade_ir::{Operand, Packing, Stage, Symbol, Type};

use super::qualifiers::{FunctionAttributes, Qualifiers, Words};
use crate::check::Instruction;
use crate::hlsl::Checker;
use crate::hlsl::types::Traits;
use crate::table::{Table, include_table};

#[derive(Clone, Copy)]
pub(super) enum Effect {
    Nothing,
    Word(Words),
    Trait(Traits),
    Class(StorageClass),
    Packed(Packing),
    Decorate(Decoration),
    /// Each argument is the number of one decoration. All but the first may be left out.
    Numbers(&'static [Decoration]),
    GlobalsBinding,
    BuiltIn,
    Format,
    Primitive(ExecutionMode),
    Loop(LoopControl),
    Selection(SelectionControl),
    Control(FunctionControl),
    /// An execution mode that takes this many numbers.
    Mode(ExecutionMode, usize),
    /// The execution mode that a string picks.
    Choice(&'static [(&'static str, ExecutionMode)]),
    Shader,
    PatchFunction,
    Capability,
    Extension,
    AnyMode,
    /// Any decoration, and whether its operands are ids.
    AnyDecoration(bool),
    AnyClass,
    BuiltInVariable(StorageClass),
    Instruction,
}

macro_rules! effects {
    ($($name:ident = $table:literal;)*) => {$(
        pub(super) static $name: Table<Effect> = {
            use Effect::*;
            include_table!($table)
        };
    )*};
}

effects! {
    KEYWORDS = "hlsl_qualifiers";
    ATTRIBUTES = "hlsl_attributes";
    VULKAN = "hlsl_vulkan";
}

/// What `[shader(...)]` calls each stage.
const STAGES: [&str; 14] = [
    "vertex",
    "hull",
    "domain",
    "geometry",
    "pixel",
    "compute",
    "amplification",
    "mesh",
    "raygeneration",
    "intersection",
    "anyhit",
    "closesthit",
    "miss",
    "callable",
];

/// The formats whose names in `[[vk::image_format]]` are not SPIR-V's.
const FORMATS: [(&str, ImageFormat); 2] =
    [("r11g11b10f", ImageFormat::R11fG11fB10f), ("rgb10a2ui", ImageFormat::Rgb10a2ui)];

fn format_named(name: &str) -> Option<ImageFormat> {
    let name = name.replace('_', "");
    let is_named = |format: &ImageFormat| format.name().is_some_and(|own| own.eq_ignore_ascii_case(&name));
    let irregular = FORMATS.iter().find(|(own, _)| *own == name).map(|&(_, format)| format);
    irregular.or((0..=ImageFormat::R64i.0).map(ImageFormat).find(is_named))
}

impl Qualifiers {
    fn attributes(&mut self) -> &mut FunctionAttributes {
        self.function.get_or_insert_default()
    }
}

impl Checker<'_> {
    pub(super) fn attribute(
        &mut self,
        table: &Table<Effect>,
        name: Symbol,
        arguments: &[hir::ExprId],
        to: &mut Qualifiers,
    ) {
        let effect = self.look_up(table, name).or_else(|| {
            let lower = self.intern(&self.text(name).to_ascii_lowercase());
            self.look_up(table, lower)
        });
        if let Some(&effect) = effect {
            let errors = self.b.cx.diagnostics.error_count();
            if self.apply(effect, arguments, to).is_none() && self.b.cx.diagnostics.error_count() == errors {
                self.error_about(name, "cannot take these arguments");
            }
        } else if let Some(format) = format_named(self.text(name).trim_start_matches("format_")) {
            to.decorations.set_number(Decoration::Format, format.0);
        } else {
            let message = format!("`{}` is not a known attribute, and has no effect", self.text(name));
            self.b.cx.warning("unknown-attribute", self.b.span, message);
        }
    }

    fn number(&mut self, argument: Option<&hir::ExprId>) -> Option<u32> {
        self.count(*argument?, "an attribute's argument")
    }

    fn string(&self, argument: Option<&hir::ExprId>) -> Option<Symbol> {
        let Hir::String { text } = self.hir[*argument?].kind else { return None };
        Some(text)
    }

    fn apply(&mut self, effect: Effect, arguments: &[hir::ExprId], to: &mut Qualifiers) -> Option<()> {
        let (first, decorations) = (arguments.first(), &mut to.decorations);
        match effect {
            Effect::Nothing => {}
            Effect::Word(word) => to.words |= word,
            Effect::Trait(traits) => to.traits |= traits,
            Effect::Class(class) => (to.class, to.class_span) = (Some(class), self.b.span),
            Effect::Packed(packing) => to.packing = Some(packing),
            Effect::Decorate(decoration) => decorations.add(decoration),
            Effect::Primitive(mode) => decorations.set_number(Decoration::InputPrimitive, mode.0),
            Effect::Numbers(kinds) => {
                (1..=kinds.len()).contains(&arguments.len()).then_some(())?;
                for (&kind, argument) in kinds.iter().zip(arguments) {
                    decorations.set_number(kind, self.number(Some(argument))?);
                }
            }
            Effect::GlobalsBinding => {
                let set = arguments.get(1).map_or(Some(0), |set| self.number(Some(set)))?;
                let binding = self.number(first)?;
                self.b.cx.options.hlsl.bindings.push(Rebinding { resource: Bindable::Globals, set, binding });
            }
            Effect::BuiltIn => decorations
                .set_number(Decoration::BuiltIn, BuiltIn::from_name(self.text(self.string(first)?))?.0),
            Effect::Format => {
                decorations.set_number(Decoration::Format, format_named(self.text(self.string(first)?))?.0)
            }
            Effect::Loop(control) => to.hints.loops.add(control),
            Effect::Selection(control) => to.hints.selection = Some(control),
            Effect::Control(control) => to.attributes().control.add(control),
            Effect::Mode(mode, count) => {
                let operands = arguments.iter().map(|&argument| self.mode_operand(argument));
                let operands =
                    operands.collect::<Option<Vec<_>>>().filter(|operands| operands.len() == count)?;
                to.attributes().modes.set(mode, &operands);
            }
            Effect::Choice(choices) => {
                let text = self.text(self.string(first)?);
                to.attributes()
                    .modes
                    .add(choices.iter().find(|(name, _)| name.eq_ignore_ascii_case(text))?.1);
            }
            Effect::Shader => match self.text(self.string(first)?) {
                "node" => _ = self.error("work graphs are not available for Vulkan"),
                text => {
                    to.attributes().stage = Stage::all().nth(STAGES.iter().position(|&name| name == text)?)
                }
            },
            Effect::PatchFunction => to.attributes().patch_function = Some(self.string(first)?),
            Effect::Capability => to.attributes().capabilities.push(Capability(self.number(first)?)),
            Effect::Extension => to.attributes().extensions.push(self.string(first)?),
            Effect::AnyMode => to.attributes().modes.add(ExecutionMode(self.number(first)?)),
            Effect::AnyClass => to.class = Some(StorageClass(self.number(first)?)),
            Effect::AnyDecoration(are_ids) => {
                let (kind, operands) = self.enumerant(arguments, are_ids)?;
                decorations.set(Decoration(kind), &operands);
            }
            Effect::BuiltInVariable(class) => {
                decorations.set_number(Decoration::BuiltIn, self.number(first)?);
                to.class.replace(class).is_none().then_some(())?;
            }
            Effect::Instruction => {
                let set = self.string(arguments.get(1)).filter(|&set| set != Symbol::EMPTY);
                let number = self.number(first)? & 0xffff;
                to.attributes().instruction = Some(Instruction { set, number, literals: Vec::new() });
            }
        }
        Some(())
    }

    /// A positive number, which may be a specialisation constant.
    fn mode_operand(&mut self, argument: hir::ExprId) -> Option<Operand> {
        let constant = self.integer_constant(argument, "an attribute's argument")?;
        match self.b.cx.constants.integer(constant) {
            Some(number) => number.try_into().ok().map(Operand::Number),
            None => {
                let value = self.b.constant(constant);
                let value = self.b.convert(value, Type::U32);
                self.b.module.as_const(value).map(Operand::Id)
            }
        }
    }
}
