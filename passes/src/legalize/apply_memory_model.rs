//! Moves memory qualifiers from variables to their accesses, which is where the Vulkan memory model wants them.
//!
//! ```text
//! $data !Coherent            $data
//! x = Load p        =>       x = Load p MakePointerVisible|NonPrivatePointer QueueFamily
//! ```
//!
//! Under the older model the decorations stay, and only `Nontemporal`, which has none, moves.

use cranelift_entity::SecondaryMap;
use nanoshade_ir::options::Version;
use nanoshade_ir::spv::{
    Capability, Decoration, ImageOperands, MemoryAccess, MemorySemantics, Scope, StorageClass,
};
use nanoshade_ir::ssa::{Builder, Edit, InstId, Module, Value, ValueKind};
use nanoshade_ir::{Context, Decorations, Op, Pass, Properties, Run, StructId, Type, TypeKind};

/// The pass.
pub const PASS: Pass =
    Pass::new("apply-memory-model", "Puts memory qualifiers on loads and stores.", Run::Ssa(run));

/// What is said of some memory.
#[derive(Clone, Copy, Default, PartialEq)]
struct Qualifiers {
    coherent_within: Option<Scope>,
    is_non_private: bool,
    is_volatile: bool,
    is_nontemporal: bool,
}

impl Qualifiers {
    fn add(mut self, decorations: &Decorations, is_vulkan_model: bool) -> Qualifiers {
        self.is_nontemporal |= decorations.has(Decoration::Nontemporal);
        if is_vulkan_model {
            let scope = decorations.number(Decoration::CoherentWithin).map_or(Scope::QueueFamily, Scope);
            self.coherent_within =
                decorations.has(Decoration::Coherent).then_some(scope).or(self.coherent_within);
            self.is_non_private |= self.coherent_within.is_some() || decorations.has(Decoration::NonPrivate);
            self.is_volatile |= decorations.has(Decoration::Volatile);
        }
        self
    }
}

/// The bits of a mask that say: available or visible, non-private, volatile, nontemporal.
type Bits = [u32; 4];

const fn pointer_bits(coherence: MemoryAccess) -> Bits {
    [coherence.0, MemoryAccess::NonPrivatePointer.0, MemoryAccess::Volatile.0, MemoryAccess::Nontemporal.0]
}

const fn texel_bits(coherence: ImageOperands) -> Bits {
    [
        coherence.0,
        ImageOperands::NonPrivateTexel.0,
        ImageOperands::VolatileTexel.0,
        ImageOperands::Nontemporal.0,
    ]
}

const LOAD: Bits = pointer_bits(MemoryAccess::MakePointerVisible);
const STORE: Bits = pointer_bits(MemoryAccess::MakePointerAvailable);

/// The position of the mask of an op that accesses memory through its first operand, and the mask's bits.
fn mask_of(op: Op) -> Option<(usize, Bits)> {
    Some(match op {
        Op::ImageRead | Op::ImageSparseRead => (2, texel_bits(ImageOperands::MakeTexelVisible)),
        Op::ImageWrite => (3, texel_bits(ImageOperands::MakeTexelAvailable)),
        _ => (op.memory_mask_position()?, if op.is(Properties::HAS_RESULT) { LOAD } else { STORE }),
    })
}

fn run(cx: &mut Context, module: &mut Module) {
    let is_vulkan_model = module.metadata.capabilities.contains(&Capability::VulkanMemoryModel);
    let is_nontemporal = |decorations: &Decorations| decorations.has(Decoration::Nontemporal);
    let has_nontemporal = || {
        module.globals.values().any(|global| is_nontemporal(&global.variable.decorations))
            || structs(cx)
                .any(|id| cx.types[id].members.iter().any(|member| is_nontemporal(&member.decorations)))
    };
    if !is_vulkan_model && !has_nontemporal() {
        return;
    }
    // A parameter may stand for any resource, so it is as strict as the strictest.
    let resources = module
        .interface
        .iter()
        .map(|&id| &module[id].variable)
        .filter(|variable| variable.class == StorageClass::UniformConstant);
    let of_parameters =
        resources.fold(Qualifiers::default(), |all, each| all.add(&each.decorations, is_vulkan_model));
    module.edit_all(cx, |b| {
        let mut tracker = Tracker { known: SecondaryMap::new(), of_parameters, is_vulkan_model };
        b.rewrite(|b, id| {
            tracker.visit(b, id);
            Edit::Keep
        });
    });
    if is_vulkan_model {
        let stays = |kind| kind != Decoration::Coherent && kind != Decoration::Volatile;
        module.globals.values_mut().for_each(|global| global.variable.decorations.retain(stays));
        for id in structs(cx).collect::<Vec<_>>() {
            cx.types[id].members.iter_mut().for_each(|member| member.decorations.retain(stays));
        }
    }
}

fn structs(cx: &Context) -> impl Iterator<Item = StructId> {
    cx.types
        .interned()
        .iter()
        .filter_map(|kind| if let TypeKind::Struct { id } = *kind { Some(id) } else { None })
}

/// Follows the qualifiers from variables to the pointers and the images that come of them.
struct Tracker {
    known: SecondaryMap<InstId, Qualifiers>,
    of_parameters: Qualifiers,
    is_vulkan_model: bool,
}

impl Tracker {
    fn of(&self, b: &Builder, value: Value) -> Qualifiers {
        match value.kind() {
            ValueKind::Global(id) => {
                let variable = &b.module[id].variable;
                let mut qualifiers = Qualifiers::default();
                if self.is_vulkan_model && is_of_workgroup(variable.class) {
                    (qualifiers.coherent_within, qualifiers.is_non_private) = (Some(Scope::Workgroup), true);
                }
                qualifiers.add(&variable.decorations, self.is_vulkan_model)
            }
            ValueKind::Inst(id) if b.function[id].op != Op::Parameter => self.known[id],
            _ if matches!(b.cx.types.as_pointer(b.ty(value)), Some((StorageClass::UniformConstant, _))) => {
                self.of_parameters
            }
            _ => Qualifiers::default(),
        }
    }

    fn visit(&mut self, b: &mut Builder, id: InstId) {
        let op = b.function[id].op;
        let Some(&first) = b.function.operands(id).first() else { return };
        let (qualifiers, pointer) = (self.of(b, first), b.cx.types.as_pointer(b.ty(first)));
        match (op, pointer) {
            (Op::AccessChain, Some((_, ty))) => self.known[id] = self.of_part(b, id, ty, qualifiers),
            (Op::Load, Some((StorageClass::UniformConstant | StorageClass::ResourceHeap, _)))
            | (Op::ImageTexelPointer | Op::CopyObject, _) => self.known[id] = qualifiers,
            _ if qualifiers == Qualifiers::default() => {}
            _ if qualifiers.is_volatile && op.name().starts_with("Atomic") => make_atomic_volatile(b, id),
            _ => add_to_mask(b, id, qualifiers, pointer.map(|(class, _)| class)),
        }
    }

    /// Adds those of the members that an access `chain` passes through, from a `ty`.
    fn of_part(&self, b: &Builder, chain: InstId, mut ty: Type, mut qualifiers: Qualifiers) -> Qualifiers {
        for &index in &b.function.operands(chain)[1..] {
            let index = b.cx.constant_index(index).unwrap_or(0);
            if let Some(owner) = b.cx.types.as_struct(ty) {
                let member = &b.cx.types[owner].members[index as usize];
                qualifiers = qualifiers.add(&member.decorations, self.is_vulkan_model);
            }
            ty = b.cx.types.part(ty, index).unwrap_or(ty);
        }
        qualifiers
    }
}

fn is_of_workgroup(class: StorageClass) -> bool {
    matches!(class, StorageClass::Workgroup | StorageClass::TaskPayloadWorkgroupEXT)
}

/// An atomic that states its semantics says for itself whether it is volatile.
fn make_atomic_volatile(b: &mut Builder, id: InstId) {
    let mut operands = b.operands(id);
    let semantics = &mut operands[if b.function[id].op == Op::AtomicCompareExchange { 2..4 } else { 2..3 }];
    if b.cx.constant_index(semantics[0]) == Some(0) {
        semantics.fill(b.cx.constants.u32(MemorySemantics::Volatile.0).into());
        b.function[id].operands = b.list(&operands);
    }
}

/// States the `qualifiers` of an access through a pointer of this `class`, or else to a texel.
fn add_to_mask(b: &mut Builder, id: InstId, mut qualifiers: Qualifiers, class: Option<StorageClass>) {
    let Some((at, bits)) = mask_of(b.function[id].op) else { return };
    if class.is_some_and(|class| !class.is_laid_out() && !is_of_workgroup(class)) {
        (qualifiers.coherent_within, qualifiers.is_non_private) = (None, false);
    }
    // It is only a hint, which no texel can have before SPIR-V 1.6.
    qualifiers.is_nontemporal &= class.is_some() || b.cx.options.spirv >= Version::new(1, 6);
    let Qualifiers { coherent_within, is_non_private, is_volatile, is_nontemporal } = qualifiers;
    let wanted = [coherent_within.is_some(), is_non_private, is_volatile, is_nontemporal];

    let mut operands = b.operands(id);
    let old = operands.get(at).and_then(|mask| mask.as_literal()).unwrap_or(0);
    let mask =
        bits.into_iter().zip(wanted).fold(old, |mask, (bit, is_wanted)| mask | (bit * u32::from(is_wanted)));
    operands.resize(operands.len().max(at + 1), Value::literal(0));
    operands[at] = Value::literal(mask);
    // Every other operand of the mask belongs to a lower bit, and so comes first.
    let end = class.map_or(operands.len(), |_| at + 1 + usize::from(old & MemoryAccess::Aligned.0 != 0));
    operands.insert_many(end, coherent_within.map(|scope| b.cx.constants.u32(scope.0).into()));
    b.function[id].operands = b.list(&operands);
}
