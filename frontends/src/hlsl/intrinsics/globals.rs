//! The globals that the source uses without declaring them. Each joins the module when it is first needed.

use nanoshade_ir::spv::{BuiltIn, Decoration, StorageClass};
use nanoshade_ir::typed::{ExprId, PlaceKind, VariableId};
use nanoshade_ir::{Type, TypeKind, Variable};
use rustc_hash::FxHashMap;

use crate::hlsl::Checker;
use crate::hlsl::types::objects::Object;
use crate::sym;

#[derive(Default)]
pub struct ImplicitGlobals {
    /// The view of a heap for each type of resource, and whether it is coherent.
    heaps: FxHashMap<(Type, bool), VariableId>,
    /// Whether a `globallycoherent` variable is being initialised.
    pub wants_coherence: bool,
    builtins: Vec<(BuiltIn, VariableId)>,
}

impl Checker<'_> {
    /// Either heap. What is taken from it decides which.
    pub fn heap(&mut self) -> ExprId {
        let ty = self.helper_type(Object::Heap, sym::ResourceDescriptorHeap, &[]);
        self.b.construct(ty, &[])
    }

    /// The resource of type `ty` that a descriptor stands for.
    pub fn heap_resource(&mut self, descriptor: ExprId, ty: Type) -> ExprId {
        let key = (ty, self.lang.globals.wants_coherence);
        let heap = self.lang.globals.heaps.get(&key).copied().unwrap_or_else(|| {
            let is_sampler = matches!(self.b.cx.types.kind(ty), TypeKind::Sampler { .. });
            let name = if is_sampler { sym::SamplerDescriptorHeap } else { sym::ResourceDescriptorHeap };
            let array = self.b.cx.types.array(ty, None);
            let (class, array) = self.resource_storage(array);
            let mut heap = Variable::new(name, array, class, self.b.span);
            heap.decorations.set_number(Decoration::Heap, is_sampler.into());
            if key.1 {
                heap.decorations.add(Decoration::Coherent);
            }
            if let Some(format) = self.implied_format(ty.into()) {
                heap.decorations.set_number(Decoration::Format, format.0);
            }
            self.b.global(heap)
        });
        self.lang.globals.heaps.insert(key, heap);
        let (base, index) = (self.b.whole(heap), self.only_part(descriptor, 0));
        let place = self.b.place(PlaceKind::Index { base, index });
        let resource = self.b.load(place);
        self.as_handle(resource)
    }

    /// The value of a builtin input, which joins the module when it is first used.
    pub fn builtin_input(&mut self, builtin: BuiltIn, ty: Type) -> ExprId {
        let known = self.lang.globals.builtins.iter().find(|&&(each, _)| each == builtin);
        let variable = known.map(|&(_, variable)| variable).unwrap_or_else(|| {
            let variable =
                self.b.global(Variable::for_builtin(builtin, ty, StorageClass::Input, self.b.span));
            self.lang.globals.builtins.push((builtin, variable));
            variable
        });
        let place = self.b.whole(variable);
        self.b.load(place)
    }
}
