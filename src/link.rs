//! The checks across the stages of a pipeline (GLSL 4.60, 4.3.4 and 4.3.9): what two stages both declare must agree.

use nanoshade_ir::spv::{Decoration, StorageClass};
use nanoshade_ir::typed::{Module, PlaceKind, VariableId};
use nanoshade_ir::{Context, Decorations, Program, Type, TypeKind};

use crate::{Compilation, Stage};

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

/// What is wrong between some stages, each compiled as far as the typed tree. They may be in any order.
pub fn mismatches(stages: &[Compilation]) -> Vec<String> {
    let mut stages: Vec<_> = stages.iter().filter_map(interface).collect();
    stages
        .sort_by_cached_key(|&(stage, _)| if stage == Stage::Fragment { usize::MAX } else { stage as usize });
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

fn interface(compilation: &Compilation) -> Option<(Stage, Vec<Declared>)> {
    let (cx, Program::Typed(module)) = (&compilation.cx, &compilation.program) else { return None };
    let stage = cx.options.stage?;
    let globals = module.globals.iter().copied().filter(|&id| module[id].builtin().is_none());
    Some((stage, globals.map(|id| declared(cx, module, stage, id)).collect()))
}

/// One more than the largest constant index that is used on a variable.
fn least_length(cx: &Context, module: &Module, id: VariableId) -> u32 {
    let indices = module.places.values().filter_map(|place| match place.kind {
PlaceKind::Index { base, index } if matches!(module[base].kind, PlaceKind::Variable { variable } if variable == id) => cx.constants.integer(module.as_const(index)?),
_ => None,
});
    indices.max().map_or(0, |index| (index as u32).saturating_add(1))
}

fn declared(cx: &Context, module: &Module, stage: Stage, id: VariableId) -> Declared {
    let variable = &module[id];
    let has = |decoration| variable.decorations.has(decoration);
    let is_per_vertex = match (stage, variable.class) {
        (Stage::TessControl | Stage::TessEvaluation | Stage::Geometry, StorageClass::Input)
        | (Stage::TessControl | Stage::Mesh, StorageClass::Output) => !has(Decoration::Patch),
        _ => has(Decoration::PerVertexKHR),
    };
    let ty =
        cx.types.as_array(variable.ty).filter(|_| is_per_vertex).map_or(variable.ty, |(element, _)| element);
    let block = cx
        .types
        .as_struct(cx.types.innermost(ty))
        .map(|id| &cx.types[id])
        .filter(|block| block.decorations.has(Decoration::Block));
    let name = block.map_or(variable.name, |block| block.name);
    let numbers = NUMBERS.map(|(decoration, _)| variable.decorations.number(decoration));
    Declared {
        name: cx.symbols[name].to_owned(),
        class: variable.class,
        shape: shape(cx, ty, &variable.decorations),
        length: cx.part_count(ty).ok_or_else(|| if is_per_vertex { 0 } else { least_length(cx, module, id) }),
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
