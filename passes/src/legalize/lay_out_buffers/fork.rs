//! Makes the laid-out twin of a logical type.

use nanoshade_ir::layout::{self, Layouts, Placement, Rules};
use nanoshade_ir::spv::{Decoration, StorageClass};
use nanoshade_ir::{
    Contents, Context, Member, Packing, Scalar, Shape, Sort, Span, Struct, StructId, Type, TypeKind, Variable,
};
use rustc_hash::FxHashMap;

#[derive(Default)]
pub(super) struct Forks {
    layouts: Layouts,
    structs: FxHashMap<(StructId, Rules), Type>,
    /// The blocks that have been laid out in place.
    referenced: Vec<StructId>,
    /// A fault in a struct would otherwise be reported again for everything that holds it.
    has_failed: bool,
    /// Whether an input or an output has been laid out, as only what a task shader hands on is.
    has_task_block: bool,
}

impl Forks {
    /// The laid-out type of `variable`, if the host sees it.
    pub fn of_variable(&mut self, cx: &mut Context, variable: &Variable) -> Option<Type> {
        let block = cx.types.as_struct(cx.types.innermost(variable.ty))?;
        let packing = match (variable.class, cx.types[block].packing) {
            (class, Some(packing)) if class.is_laid_out() || class == StorageClass::Workgroup => packing,
            (_, Some(packing)) if variable.decorations.has(Decoration::PerTaskNV) => {
                self.has_task_block = true;
                packing
            }
            (StorageClass::Uniform, None) => Packing::Std140,
            (class, None) if class.is_laid_out() => Packing::Std430,
            _ => return None,
        };
        Some(self.of_descriptors(cx, variable.ty, Rules::new(packing), variable.span))
    }

    /// Whether `ty` is a pointer to something that may have been forked. Most point to plain numbers.
    #[inline]
    pub fn may_retype(&self, cx: &Context, ty: Type) -> bool {
        let may_spread = cx.types.has_spread_members();
        cx.types.as_pointer(ty).is_some_and(|(class, pointee)| {
            (class.is_laid_out()
                || class == StorageClass::Workgroup
                || self.has_task_block && class.is_stage_io())
                && (pointee.scalar().is_none_or(|scalar| scalar == Scalar::Bool)
                    || (may_spread && !pointee.is_scalar()))
        })
    }

    /// The blocks of an array lie in separate buffers, so it has no stride.
    fn of_descriptors(&mut self, cx: &mut Context, ty: Type, rules: Rules, span: Span) -> Type {
        let Some((element, length)) = cx.types.as_array(ty) else { return self.of_type(cx, ty, rules, span) };
        let element = self.of_descriptors(cx, element, rules, span);
        cx.types.array(element, length)
    }

    /// A block behind a buffer reference or a descriptor is never a value, and changing it in place keeps their types.
    pub fn lay_out_referenced_blocks(&mut self, cx: &mut Context) {
        let pointee = |kind: &TypeKind| match *kind {
            TypeKind::Pointer { class, pointee } => {
                let id = cx.types.as_struct(pointee)?;
                let is_referenced = class == StorageClass::PhysicalStorageBuffer
                    || cx.types[id].decorations.has(Decoration::InHeap);
                Some((id, cx.types[id].packing.filter(|_| is_referenced)?))
            }
            _ => None,
        };
        for (id, packing) in cx.types.interned().iter().filter_map(pointee).collect::<Vec<_>>() {
            let definition = self.definition(cx, id, Rules::new(packing));
            cx.types.define_struct(id, definition);
            self.referenced.push(id);
        }
    }

    /// Vulkan forbids any trace of a layout on the type of a local.
    pub fn strip_originals(mut self, cx: &mut Context) {
        self.referenced.order_by(|id| id.as_u32());
        let is_logical =
            |id: &StructId| self.referenced.binary_search_by_key(&id.as_u32(), |id| id.as_u32()).is_err();
        for id in self.structs.keys().map(|&(id, _)| id).filter(is_logical) {
            let original = &mut cx.types[id];
            original.decorations.remove(Decoration::Block);
            for member in &mut original.members {
                member.decorations.remove(Decoration::Offset);
            }
        }
        // HLSL gives every matrix an order, even in a struct that no buffer holds.
        for index in 0..cx.types.interned().len() {
            let TypeKind::Struct { id } = cx.types.interned()[index] else { continue };
            for member in
                cx.types[id].members.iter_mut().filter(|it| !it.decorations.has(Decoration::MatrixStride))
            {
                member
                    .decorations
                    .retain(|kind| kind != Decoration::RowMajor && kind != Decoration::ColMajor);
            }
        }
    }

    pub fn of_type(&mut self, cx: &mut Context, ty: Type, mut rules: Rules, span: Span) -> Type {
        match cx.types.kind(ty) {
            TypeKind::Numeric { shape: Shape::Vector { size }, .. } if rules.is_spread => {
                let scalars = cx.array_of(ty.with_shape(Shape::Scalar), size.into());
                self.of_type(cx, scalars, Rules { is_spread: false, ..rules }, span)
            }
            TypeKind::Numeric { scalar: Scalar::Bool, .. }
            | TypeKind::Parametric { scalar: Scalar::Bool, .. } => cx.types.with_scalar(ty, Scalar::U32),
            TypeKind::Array { element, length, .. } => {
                let layout = self.layouts.of(cx, ty, rules);
                let stride = self.report(cx, layout, span).array_stride;
                let element = self.of_type(cx, element, rules, span);
                cx.types.intern(TypeKind::Array { element, length, stride })
            }
            TypeKind::Struct { id } => {
                rules.row_major &= cx.types.contents(ty).contains(Contents::MATRIX);
                self.structs.get(&(id, rules)).copied().unwrap_or_else(|| {
                    let definition = self.definition(cx, id, rules);
                    let fork = cx.types.add_struct(definition);
                    self.structs.insert((id, rules), fork);
                    fork
                })
            }
            _ => ty,
        }
    }

    fn definition(&mut self, cx: &mut Context, id: StructId, rules: Rules) -> Struct {
        let mut definition = cx.types[id].clone();
        // Only the driver knows the size of a descriptor, so `address-heaps` places the members beside one.
        let has_descriptors =
            definition.members.iter().any(|each| cx.types.contents(each.ty).contains(Contents::HANDLE));
        let placements = if has_descriptors {
            let unplaced = |member: &Member| {
                Ok(Placement { offset: 0, layout: self.layouts.of(cx, member.ty, rules.within(member))? })
            };
            definition.members.iter().map(unplaced).collect()
        } else {
            self.layouts.members(cx, id, rules)
        };
        for (member, placement) in
            definition.members.iter_mut().zip(self.report(cx, placements, definition.span))
        {
            let rules = rules.within(member);
            member.ty = self.of_type(cx, member.ty, rules, member.span);
            let decorations = &mut member.decorations;
            decorations.retain(|kind| kind != Decoration::RowMajor && kind != Decoration::ColMajor);
            if !has_descriptors {
                decorations.set_number(Decoration::Offset, placement.offset);
            }
            if let Some(stride) = placement.layout.matrix_stride {
                decorations.add(if rules.row_major { Decoration::RowMajor } else { Decoration::ColMajor });
                decorations.set_number(Decoration::MatrixStride, stride);
            }
        }
        definition
    }

    fn report<T: Default>(&mut self, cx: &mut Context, result: Result<T, layout::Error>, span: Span) -> T {
        result.unwrap_or_else(|error| {
            if !std::mem::replace(&mut self.has_failed, true) {
                cx.error(if error.span == Span::NONE { span } else { error.span }, error.message);
            }
            T::default()
        })
    }
}
