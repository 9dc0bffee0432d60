//! The checks across the stages of a pipeline (GLSL 4.60, 4.3.4 and 4.3.9): what two stages both declare must agree.

use nanoshade_ir::spv::{Decoration, StorageClass};
use nanoshade_ir::typed::VariableId;
use nanoshade_ir::{Context, Decorations, Type, TypeKind};

use super::{CheckedStage, neighbors};
use crate::interface::liveness;

/// A variable or a block, in words that do not depend on its compile.
struct Declared {
    /// A block's block name, or else the variable's.
    name: String,
    class: StorageClass,
    shape: String,
    /// Its location, binding and so on, each if it has one.
    numbers: [Option<u32>; 4],
    /// If it is an array, its length, or else the least that its uses need.
    length: Result<u32, u32>,
}

const NUMBERS: [(Decoration, &str); 4] = [
    (Decoration::Location, "location"),
    (Decoration::Component, "component"),
    (Decoration::Binding, "binding"),
    (Decoration::DescriptorSet, "set"),
];

/// Where two stages declare one thing differently.
pub fn differences(stages: &[CheckedStage]) -> Vec<String> {
    let interface = |stage: &CheckedStage| -> Vec<_> {
        let globals = stage.module.globals.iter().filter(|&&id| stage.module[id].builtin().is_none());
        globals.map(|&id| declared(stage, id)).collect()
    };
    let stages: Vec<_> = stages.iter().map(|stage| (stage.stage, interface(stage))).collect();
    let mut found = Vec::new();
    for (index, (producer, earlier)) in stages.iter().enumerate() {
        for (distance, (consumer, later)) in stages[index + 1..].iter().enumerate() {
            let pairs = earlier.iter().flat_map(|first| later.iter().map(move |second| (first, second)));
            let differences =
                pairs.filter_map(|(first, second)| Some((first, difference(first, second, distance == 0)?)));
            let (producer, consumer) = (producer.description(), consumer.description());
            found.extend(differences.map(|(declared, what)| {
                format!("Linking {producer} and {consumer} stages: `{}` differs in its {what}", declared.name)
            }));
        }
    }
    found
}

/// The inputs that a stage reads, and the one before it does not declare.
pub fn unfed_inputs(stages: &[CheckedStage]) -> Vec<String> {
    let mut found = Vec::new();
    for (producer, consumer) in neighbors(stages) {
        let CheckedStage { cx, module, .. } = consumer;
        let read = liveness::mentioned(cx, module, liveness::roots(module));
        for (_, input) in
            consumer.globals().filter(|(id, it)| it.class == StorageClass::Input && read.contains(id))
        {
            let mut outputs = producer.globals().filter(|(_, output)| output.class == StorageClass::Output);
            if !outputs.any(|(_, output)| producer.goes_with(output, consumer, input)) {
                let (first, second) = (producer.stage.description(), consumer.stage.description());
                let name = consumer.name_of(input);
                found.push(format!(
                    "Linking {first} and {second} stages: no output goes with the input `{name}`"
                ));
            }
        }
    }
    found
}

fn difference(first: &Declared, second: &Declared, are_adjacent: bool) -> Option<String> {
    let is_varying =
        are_adjacent && (first.class, second.class) == (StorageClass::Output, StorageClass::Input);
    let is_shared = first.class == second.class
        && (first.class.is_resource() || first.class == StorageClass::PushConstant);
    if first.name != second.name || !(is_varying || is_shared) {
        return None;
    } else if !have_one_shape(&first.shape, &second.shape) {
        return Some(format!("type: {} against {}", first.shape, second.shape));
    }
    if let (Ok(length), Err(least)) | (Err(least), Ok(length)) = (first.length, second.length)
        && least > length
    {
        return Some(format!("size: {length} against at least {least}"));
    }
    let differs =
        |&index: &usize| first.numbers[index].zip(second.numbers[index]).is_some_and(|(a, b)| a != b);
    (0..NUMBERS.len()).find(differs).map(|index| format!("`{}`", NUMBERS[index].1))
}

/// An array without a size takes that of the other stage.
fn have_one_shape(first: &str, second: &str) -> bool {
    let [first, second] = [first, second].map(|shape| shape.split(['[', ']']).collect::<Vec<_>>());
    let is_size = |index: usize| index % 2 == 1;
    let agree =
        |(index, (a, b)): (usize, (&&str, &&str))| a == b || is_size(index) && (a.is_empty() || b.is_empty());
    first.len() == second.len() && first.iter().zip(&second).enumerate().all(agree)
}

fn declared(stage: &CheckedStage, id: VariableId) -> Declared {
    let (cx, variable) = (&stage.cx, &stage.module[id]);
    let ty = stage.side(variable.class).located_type(cx, variable);
    let ty = if variable.class.is_stage_io() { ty } else { variable.ty };
    let numbers = NUMBERS.map(|(decoration, _)| variable.decorations.number(decoration));
    Declared {
        name: stage.name_of(variable).to_owned(),
        class: variable.class,
        shape: shape(cx, ty, &variable.decorations),
        length: cx.part_count(ty).ok_or_else(|| {
            if ty == variable.ty { stage.needed_lengths(id, None).flatten().max().unwrap_or(0) } else { 0 }
        }),
        numbers,
    }
}

/// A type with all that is in it.
fn shape(cx: &Context, ty: Type, decorations: &Decorations) -> String {
    match cx.types.kind(ty) {
        TypeKind::Array { element, length, .. } => {
            let length = length.and_then(|length| cx.constants.default_integer(length));
            format!(
                "{}[{}]",
                shape(cx, element, decorations),
                length.map_or(String::new(), |length| length.to_string())
            )
        }
        TypeKind::Struct { id } => {
            let members = cx.types[id].members.iter().map(|each| {
                format!("{} {}; ", shape(cx, each.ty, &each.decorations), &cx.symbols[each.name])
            });
            format!("{{ {}}}", members.collect::<String>())
        }
        TypeKind::Numeric { scalar, shape } => {
            let order = if decorations.has(Decoration::RowMajor) { "row_major " } else { "" };
            format!("{order}{}", nanoshade_ir::text::numeric_name(scalar, shape))
        }
        TypeKind::Pointer { .. } => "reference".to_owned(),
        TypeKind::Opaque { op, .. } | TypeKind::Parametric { op, .. } => op.name().to_owned(),
        kind => format!("{kind:?}"),
    }
}
