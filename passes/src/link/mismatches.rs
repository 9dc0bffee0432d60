//! The checks across the stages of a pipeline (GLSL 4.60, 4.3.4 and 4.3.9): what two stages both declare must agree.

use nanoshade_ir::spv::{Decoration, ImageFormat, StorageClass};
use nanoshade_ir::typed::VariableId;
use nanoshade_ir::{Context, Decorations, Type, TypeKind, Variable, text};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{CheckedStage, neighbors};
use crate::interface::liveness;

const NUMBERS: [(Decoration, &str); 4] = [
    (Decoration::Location, "location"),
    (Decoration::Component, "component"),
    (Decoration::Binding, "binding"),
    (Decoration::DescriptorSet, "set"),
];

/// A global, or a part of one, as one stage declares it.
#[derive(Clone, Copy)]
struct Part<'a> {
    cx: &'a Context,
    ty: Type,
    /// Those of the variable or of the member.
    decorations: &'a Decorations,
}

/// How two declarations differ.
struct Difference {
    /// The members that lead there, each after a dot.
    path: String,
    what: String,
}

/// Where two stages declare one thing differently.
pub fn differences(stages: &[CheckedStage]) -> Vec<String> {
    let mut found = Vec::new();
    for (index, earlier) in stages.iter().enumerate() {
        for (distance, later) in stages[index + 1..].iter().enumerate() {
            let by_name: FxHashMap<_, _> = interface(later)
                .map(|(id, variable)| ((variable.class, later.name_of(variable)), id))
                .collect();
            let mut alike = FxHashSet::default();
            for (id, variable) in interface(earlier) {
                let class = match variable.class {
                    StorageClass::Output if distance == 0 => StorageClass::Input,
                    class if class.is_resource() || class == StorageClass::PushConstant => class,
                    _ => continue,
                };
                let name = earlier.name_of(variable);
                if let Some(&other) = by_name.get(&(class, name))
                    && let Some(Difference { path, what }) =
                        of_globals([(earlier, id), (later, other)], &mut alike)
                {
                    found.push(format!("{}: `{name}{path}` differs in its {what}", heading(earlier, later)));
                }
            }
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
                let name = consumer.name_of(input);
                found
                    .push(format!("{}: no output goes with the input `{name}`", heading(producer, consumer)));
            }
        }
    }
    found
}

fn heading(earlier: &CheckedStage, later: &CheckedStage) -> String {
    format!("Linking {} and {} stages", earlier.stage.description(), later.stage.description())
}

fn interface(stage: &CheckedStage) -> impl Iterator<Item = (VariableId, &Variable)> {
    let globals = stage.module.globals.iter().map(|&id| (id, &stage.module[id]));
    globals.filter(|(_, variable)| variable.builtin().is_none())
}

fn differs(what: String) -> Option<Difference> {
    Some(Difference { path: String::new(), what })
}

/// `alike` has the pairs of structs that are known to agree, since one struct may stand in another many times.
fn of_globals(
    globals: [(&CheckedStage, VariableId); 2],
    alike: &mut FxHashSet<[Type; 2]>,
) -> Option<Difference> {
    let parts = globals.map(|(stage, id)| {
        let (cx, variable) = (&stage.cx, &stage.module[id]);
        let is_varying = variable.class.is_stage_io();
        let ty = if is_varying { stage.side(variable.class).located_type(cx, variable) } else { variable.ty };
        Part { cx, ty, decorations: &variable.decorations }
    });
    if let Some(difference) = of_parts(parts, alike) {
        return Some(difference);
    }
    // An array without a size takes that of the other stage, which must hold all that it uses.
    for (sized, (open, (stage, id))) in parts.into_iter().rev().zip(parts.into_iter().zip(globals)) {
        if let (Some(length), None) = (sized.cx.part_count(sized.ty), open.cx.part_count(open.ty))
            && open.ty == stage.module[id].ty
            && let Some(least) =
                stage.needed_lengths(id, None).flatten().max().filter(|&least| least > length)
        {
            return differs(format!("size: {length} against at least {least}"));
        }
    }
    let (_, word) = NUMBERS.iter().find(|&&(kind, _)| {
        matches!(parts.map(|part| part.decorations.number(kind)), [Some(first), Some(second)] if first != second)
    })?;
    differs(format!("`{word}`"))
}

fn of_parts(parts @ [first, second]: [Part; 2], alike: &mut FxHashSet<[Type; 2]>) -> Option<Difference> {
    match parts.map(|part| part.cx.types.kind(part.ty)) {
        [TypeKind::Array { element: a, .. }, TypeKind::Array { element: b, .. }] => {
            match parts.map(|part| part.cx.constants.default_integer(part.cx.types.as_array(part.ty)?.1?)) {
                [Some(a), Some(b)] if a != b => differs(format!("size: {a} against {b}")),
                _ => of_parts([Part { ty: a, ..first }, Part { ty: b, ..second }], alike),
            }
        }
        [TypeKind::Struct { .. }, TypeKind::Struct { .. }] if alike.contains(&[first.ty, second.ty]) => None,
        [TypeKind::Struct { id: a }, TypeKind::Struct { id: b }] => {
            let (ours, theirs) = (&first.cx.types[a].members, &second.cx.types[b].members);
            for (a, b) in ours.iter().zip(theirs) {
                let (name, other) = (&first.cx.symbols[a.name], &second.cx.symbols[b.name]);
                if name != other {
                    return differs(format!("members: `{name}` against `{other}`"));
                }
                let members = [(first.cx, a), (second.cx, b)];
                let members =
                    members.map(|(cx, member)| Part { cx, ty: member.ty, decorations: &member.decorations });
                if let Some(Difference { path, what }) = of_parts(members, alike) {
                    return Some(Difference { path: format!(".{name}{path}"), what });
                }
            }
            if ours.len() != theirs.len() {
                return differs(format!("members: {} against {}", ours.len(), theirs.len()));
            }
            alike.insert([first.ty, second.ty]);
            None
        }
        _ => match parts.map(describe) {
            [first, second] if first != second => differs(format!("type: {first} against {second}")),
            _ => None,
        },
    }
}

/// All that must agree of a type, apart from what is in it, in words that do not depend on its compile.
fn describe(Part { cx, ty, decorations }: Part) -> String {
    match cx.types.kind(ty) {
        TypeKind::Numeric { scalar, shape } => {
            let order =
                if ty.is_matrix() && decorations.has(Decoration::RowMajor) { "row_major " } else { "" };
            format!("{order}{}", text::numeric_name(scalar, shape))
        }
        TypeKind::Image { image } if image.format != ImageFormat::Unknown => {
            format!("{:?} {}", image.format, image.glsl_name(false))
        }
        TypeKind::Image { image } => image.glsl_name(false),
        TypeKind::SampledImage { image } => image.glsl_name(true),
        TypeKind::Sampler { comparison } => if comparison { "samplerShadow" } else { "sampler" }.into(),
        TypeKind::Opaque { op, .. } | TypeKind::Parametric { op, .. } => op.name().into(),
        TypeKind::Array { .. } => "an array".into(),
        TypeKind::Struct { .. } => "a struct".into(),
        TypeKind::Pointer { .. } => "a reference".into(),
        TypeKind::Void | TypeKind::Error => "void".into(),
    }
}
