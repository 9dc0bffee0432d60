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
use nanoshade_ir::{Context, Decorations, Op, Pass, Properties, Run, StructId, TypeKind};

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
                if self.is_vulkan_model
                    && matches!(
                        variable.class,
                        StorageClass::Workgroup | StorageClass::TaskPayloadWorkgroupEXT
                    )
                {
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
        let (op, mut operands) = (b.function[id].op, b.operands(id));
        let Some(&first) = operands.first() else { return };
        let (mut qualifiers, pointer) = (self.of(b, first), b.cx.types.as_pointer(b.ty(first)));
        match (op, pointer) {
            (Op::AccessChain, Some((_, mut ty))) => {
                for index in &operands[1..] {
                    let index = index.as_const().and_then(|index| b.cx.constants.integer(index)).unwrap_or(0);
                    if let Some(owner) = b.cx.types.as_struct(ty) {
                        qualifiers = qualifiers.add(
                            &b.cx.types[owner].members[index as usize].decorations,
                            self.is_vulkan_model,
                        );
                    }
                    ty = b.cx.types.part(ty, index as u32).unwrap_or(ty);
                }
                self.known[id] = qualifiers;
            }
            (Op::Load, Some((StorageClass::UniformConstant | StorageClass::ResourceHeap, _)))
            | (Op::ImageTexelPointer | Op::CopyObject, _) => self.known[id] = qualifiers,
            _ if qualifiers.is_volatile && op.name().starts_with("Atomic") => {
                // An atomic that states its semantics says for itself whether it is volatile.
                let semantics = &mut operands[if op == Op::AtomicCompareExchange { 2..4 } else { 2..3 }];
                if semantics[0].as_const().and_then(|bits| b.cx.constants.bits(bits)) == Some(0) {
                    semantics.fill(b.cx.constants.u32(MemorySemantics::Volatile.0).into());
                }
            }
            _ if qualifiers == Qualifiers::default() => {}
            _ if let Some((at, bits)) = mask_of(op) => {
                if pointer.is_some_and(|(class, _)| {
                    !class.is_laid_out()
                        && ![StorageClass::Workgroup, StorageClass::TaskPayloadWorkgroupEXT].contains(&class)
                }) {
                    (qualifiers.coherent_within, qualifiers.is_non_private) = (None, false);
                }
                let Qualifiers { coherent_within, is_non_private, is_volatile, is_nontemporal } = qualifiers;
                // It is only a hint, which no texel can have before SPIR-V 1.6.
                let is_nontemporal =
                    is_nontemporal && (pointer.is_some() || b.cx.options.spirv >= Version::new(1, 6));
                let wanted = [coherent_within.is_some(), is_non_private, is_volatile, is_nontemporal];
                let old = operands.get(at).and_then(|mask| mask.as_literal()).unwrap_or(0);
                let mask = bits
                    .into_iter()
                    .zip(wanted)
                    .fold(old, |mask, (bit, is_wanted)| mask | (bit * u32::from(is_wanted)));
                operands.resize(operands.len().max(at + 1), Value::literal(0));
                operands[at] = Value::literal(mask);
                // Every other operand of the mask belongs to a lower bit, and so comes first.
                let end = if pointer.is_some() {
                    at + 1 + usize::from(old & MemoryAccess::Aligned.0 != 0)
                } else {
                    operands.len()
                };
                operands.insert_many(end, coherent_within.map(|scope| b.cx.constants.u32(scope.0).into()));
            }
            _ => {}
        }
        b.function[id].operands = b.list(&operands);
    }
}
