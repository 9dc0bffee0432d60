//! Gives each resource a descriptor set and a binding, and applies the shifts that the options ask for.
//!
//! ```text
//! Texture2D albedo : register(t0, space1);   =>   set 1, binding 0
//! SamplerState nearest;                           set 0, binding 0: the first that is free
//! ```
//!
//! DXC numbers every resource, and shifts only registers. glslang numbers only when asked, and only what is
//! live, leaving the rest at 0; it shifts by type, and counts on from the shift.

use nanoshade_ir::options::{Api, ResourceKind};
use nanoshade_ir::spv::{Decoration, Dim, StorageClass};
use nanoshade_ir::typed::{Module, VariableId};
use nanoshade_ir::{Context, Forms, Op, Operand, Pass, Run, Sort, Symbol, TypeKind, Variable};
use rustc_hash::FxHashMap;

use super::liveness;
use super::slots::Slots;

/// The pass.
pub const PASS: Pass =
    Pass::new("assign-bindings", "Gives each resource a set and a binding.", Run::Typed(run))
        .removes(Forms::UnboundResource)
        .always();

fn run(cx: &mut Context, module: &mut Module) {
    let mut unbound = Vec::new();
    for &id in &module.globals {
        let has_set = module[id].decorations.has(Decoration::DescriptorSet)
            || module[id].decorations.has(Decoration::Space);
        if is_descriptor(cx, module, &module[id]) && !bind_as_declared(cx, &mut module.variables[id]) {
            unbound.push((id, has_set));
        }
    }
    if unbound.is_empty() {
        return;
    }
    if cx.options.follows_dxc() {
        unbound.order_by(|&(id, _)| module[id].decorations.number(Decoration::Heap));
        allocate(cx, module, unbound.iter().map(|&(id, _)| id));
    } else if cx.options.auto_bindings {
        let live = liveness::mentioned(cx, module, liveness::roots(module));
        unbound.order_by(|&(_, has_set)| !has_set);
        allocate(cx, module, unbound.iter().map(|&(id, _)| id).filter(|id| live.contains(id)));
    }
    for (id, _) in unbound {
        if !module[id].decorations.has(Decoration::Binding) {
            module[id].decorations.set_number(Decoration::Binding, 0);
        }
    }
}

fn is_descriptor(cx: &Context, module: &Module, variable: &Variable) -> bool {
    // glslang numbers OpenGL's uniform structs among the blocks, which moves the resources after them.
    let is_numbered = cx.options.auto_bindings && cx.types.innermost_struct(variable.ty).is_some();
    variable.class.is_resource()
        && variable.builtin().is_none()
        && !variable.decorations.has(Decoration::InHeap)
        && (is_numbered || !module.global_forms(cx, variable).contains(Forms::LooseUniform))
}

/// Settles the set, and the binding too if the source gives one. Returns whether it does.
fn bind_as_declared(cx: &mut Context, variable: &mut Variable) -> bool {
    let decorations = &variable.decorations;
    let explicit = decorations.number(Decoration::Binding);
    let register = match decorations.get(Decoration::Register) {
        Some(&[Operand::Text(letter), Operand::Number(number)]) => Some((letter, number)),
        _ => None,
    };
    let is_dxc = cx.options.follows_dxc();
    let space = decorations.number(Decoration::Space).filter(|_| !(is_dxc && explicit.is_some()));
    let set = decorations.number(Decoration::DescriptorSet).or(space).unwrap_or(cx.options.hlsl.default_set);
    let declared = match (explicit, register) {
        (Some(number), _) if is_dxc => Some((number, None)),
        (None, Some((letter, number))) if is_dxc => Some((number, register_kind(cx, letter))),
        (Some(number), _) | (None, Some((_, number))) => Some((number, type_kind(cx, variable))),
        (None, None) => None,
    };
    if cx.options.api == Api::Vulkan || set != 0 {
        variable.decorations.set_number(Decoration::DescriptorSet, set);
    }
    let Some((number, kind)) = declared else { return false };
    let binding = number.checked_add(shift(cx, kind, set)).unwrap_or_else(|| {
        cx.error(variable.span, "the shifted binding does not fit in 32 bits");
        0
    });
    variable.decorations.set_number(Decoration::Binding, binding);
    true
}

fn allocate(cx: &Context, module: &mut Module, unbound: impl Iterator<Item = VariableId>) {
    let set_of = |variable: &Variable| variable.decorations.number(Decoration::DescriptorSet).unwrap_or(0);
    // In OpenGL each element of an array has its own binding. DXC counts so too, once it splits any resource.
    let is_split = |&id: &VariableId| module[id].decorations.has(Decoration::BindingRun);
    let counts_elements = cx.options.api != Api::Vulkan || module.globals.iter().any(is_split);
    let count = |variable: &Variable| if counts_elements { element_count(cx, variable) } else { 1 };

    let range_of = |variable: &Variable| {
        let kind = type_kind(cx, variable).filter(|_| cx.options.bindings_per_kind);
        (set_of(variable), kind.map(|kind| kind as u8))
    };

    let mut sets = FxHashMap::<_, Slots>::default();
    cx.options
        .hlsl
        .bindings
        .iter()
        .for_each(|given| sets.entry((given.set, None)).or_default().reserve(given.binding, 1));
    for variable in module.globals.iter().map(|&id| &module[id]) {
        if let Some(binding) = variable.decorations.number(Decoration::Binding) {
            sets.entry(range_of(variable)).or_default().reserve(binding, count(variable));
        }
    }
    let (mut heaps, mut next_in_run) = (FxHashMap::default(), 0);
    for id in unbound {
        let (variable, set) = (&module[id], set_of(&module[id]));
        let is_shifted = !cx.options.follows_dxc() || cx.options.hlsl.shift_auto_bindings;
        let first = if is_shifted { shift(cx, type_kind(cx, variable), set) } else { 0 };
        let mut allocate = |count| sets.entry(range_of(variable)).or_default().allocate(first, count);
        let binding =
            match [Decoration::Heap, Decoration::BindingRun].map(|kind| variable.decorations.number(kind)) {
                // All the views of one descriptor heap share a binding.
                [Some(heap), _] => *heaps.entry(heap).or_insert_with(|| allocate(1)),
                [_, Some(0)] => next_in_run,
                [_, run] => allocate(run.unwrap_or(count(variable))),
            };
        if variable.decorations.has(Decoration::BindingRun) {
            next_in_run = binding.saturating_add(count(variable));
        }
        module[id].decorations.set_number(Decoration::Binding, binding);
    }
}

/// How many resources a variable holds. An array without a size counts as one.
pub(crate) fn element_count(cx: &Context, variable: &Variable) -> u32 {
    let arrays =
        std::iter::successors(cx.types.as_array(variable.ty), |&(element, _)| cx.types.as_array(element));
    let lengths = arrays.filter_map(|(_, length)| cx.constants.default_integer(length?));
    lengths.fold(1, |count, length| count.saturating_mul(length as u32))
}

/// A shift for one set outranks a shift for all, and a later one an earlier.
fn shift(cx: &Context, kind: Option<ResourceKind>, set: u32) -> u32 {
    let shifts = cx
        .options
        .shifts
        .iter()
        .filter(|each| Some(each.kind) == kind && each.set.is_none_or(|only| only == set));
    shifts.max_by_key(|each| each.set.is_some()).map_or(0, |each| each.amount)
}

fn register_kind(cx: &Context, letter: Symbol) -> Option<ResourceKind> {
    match &cx.symbols[letter] {
        "b" | "B" => Some(ResourceKind::UniformBuffer),
        "s" | "S" => Some(ResourceKind::Sampler),
        "t" | "T" => Some(ResourceKind::Texture),
        "u" | "U" => Some(ResourceKind::Uav),
        _ => None,
    }
}

fn type_kind(cx: &Context, variable: &Variable) -> Option<ResourceKind> {
    let as_registers =
        cx.options.follows_dxc() || (cx.options.is_hlsl() && cx.options.hlsl.shifts_by_register_class);
    Some(match cx.types.kind(cx.types.innermost(variable.ty)) {
        TypeKind::Sampler { .. } => ResourceKind::Sampler,
        TypeKind::SampledImage { .. } => ResourceKind::CombinedSampler,
        TypeKind::Image { image } if !image.storage || image.dim == Dim::DimSubpassData => {
            ResourceKind::Texture
        }
        TypeKind::Image { .. } if as_registers => ResourceKind::Uav,
        TypeKind::Image { .. } => ResourceKind::Image,
        TypeKind::Struct { .. } if variable.class != StorageClass::StorageBuffer => {
            ResourceKind::UniformBuffer
        }
        TypeKind::Struct { id } if as_registers => {
            let is_read_only =
                cx.types[id].members.iter().all(|each| each.decorations.has(Decoration::NonWritable));
            if is_read_only { ResourceKind::Texture } else { ResourceKind::Uav }
        }
        TypeKind::Struct { .. } => ResourceKind::StorageBuffer,
        TypeKind::Opaque { op: Op::TypeAccelerationStructureKHR, .. } => ResourceKind::AccelerationStructure,
        _ => return None,
    })
}
