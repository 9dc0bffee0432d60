//! Interface blocks (4.3.9).

use nanoshade_ir::spv::{Decoration, StorageClass};
use nanoshade_ir::{Contents, List, Member, Packing, Span, Struct, Symbol, Type, TypeKind, Variable, hir};

use super::qualifiers::{Qualifiers, Setting};
use super::sites::Sites;
use crate::check::Entity;
use crate::glsl::{Checker, GlslEntity, features};
use crate::sym;

/// What a block says of all its members.
const INHERITED: [Decoration; 10] = [
    Decoration::CoherentWithin,
    Decoration::NonPrivate,
    Decoration::Nontemporal,
    Decoration::NonWritable,
    Decoration::NonReadable,
    Decoration::Coherent,
    Decoration::Volatile,
    Decoration::Restrict,
    Decoration::Align,
    Decoration::Precise,
];
const MAJORNESS: [Decoration; 2] = [Decoration::RowMajor, Decoration::ColMajor];

impl Checker<'_> {
    /// Declares a block. If that is a type, as a member of a heap block always is, returns it.
    pub fn interface_block(
        &mut self,
        name: Symbol,
        list: List<hir::Qualifier>,
        instance: List<hir::Declarator>,
        body: List<hir::StmtId>,
        is_member: bool,
    ) -> Type {
        let (span, written_class, instance) =
            (self.b.span, self.storage_class(list), self.hir[instance].first());
        if let Some(heap) = written_class.filter(|class| class.is_heap()) {
            self.heap_block(name, heap, list, instance, body);
            return Type::ERROR;
        }
        let is_buffer =
            matches!(written_class, None | Some(StorageClass::StorageBuffer | StorageClass::Workgroup));
        let other = if is_buffer { Sites::BUFFER_BLOCK } else { Sites::PAYLOAD_BLOCK };
        let site = Sites::of(written_class, [Sites::IN_BLOCK, Sites::OUT_BLOCK, Sites::UNIFORM_BLOCK, other]);
        // What a task shader hands on is laid out as a buffer is.
        let is_task =
            self.hir[list].iter().any(|it| matches!(it.kind, hir::QualifierKind::Word { name: sym::taskNV }));
        let or_buffer = |site, buffer| if is_task { site | buffer } else { site };
        let mut qualifiers = self.qualifiers(list, or_buffer(site, Sites::BUFFER_BLOCK));
        self.move_block(name, &mut qualifiers);
        let class = self.block_class(&mut qualifiers);
        let reference = qualifiers.is(Setting::BufferReference).then(|| self.reference_type(name));

        let site = Sites::of(
            written_class,
            [Sites::IN_MEMBER, Sites::OUT_MEMBER, Sites::UNIFORM_MEMBER, Sites::BUFFER_MEMBER],
        );
        let mut members = self.members(body, or_buffer(site, Sites::BUFFER_MEMBER), written_class);
        self.b.span = span;
        if self.text(name).starts_with("gl_") {
            self.redeclare_builtin_block(name, &qualifiers, members, instance);
            return Type::ERROR;
        }
        let has_implicit_size = self.settle_members(&mut members, class, &qualifiers);
        let mut block = Struct { name, members, packing: qualifiers.packing, span, ..Struct::default() };
        block.decorations.add(Decoration::Block);
        if let Some(id) = reference {
            let alignment = qualifiers.settings.number(Setting::ReferenceAlignment).unwrap_or(16);
            self.check(alignment.is_power_of_two(), "`buffer_reference_align` must be a power of 2");
            block.decorations.set_number(Decoration::Align, alignment);
            self.b.cx.types.define_struct(id, block.clone());
            if instance.is_none() {
                let block = self.b.cx.types.intern(TypeKind::Struct { id });
                return self.b.cx.types.pointer(StorageClass::PhysicalStorageBuffer, block);
            }
            block.decorations.remove(Decoration::Align);
        } else if is_member || qualifiers.is(Setting::BufferType) {
            self.check(instance.is_none(), "a `buffer_type` cannot have an instance name");
            self.check(!has_implicit_size, "only the last member of a buffer block can lack a size");
            return self.buffer_type(block, class, &qualifiers);
        } else if !matches!(self.scopes.get_local(name), Some((Entity::Language(GlslEntity::Block), _))) {
            self.declare_name(name, Entity::Language(GlslEntity::Block), span);
        } else if self.lang.block_names.contains(&(name, class)) {
            self.error_about(name, "is already the name of a block with this storage");
        }
        self.lang.block_names.push((name, class));

        let ty = self.b.cx.types.add_struct(block);
        let mut variable = Variable::new(Symbol::EMPTY, self.within_nesting_limit(ty), class, span);
        variable.decorations = qualifiers.decorations;
        variable.decorations.retain(|kind| kind != Decoration::Align && !MAJORNESS.contains(&kind));
        if class == StorageClass::Workgroup {
            variable.decorations.add(Decoration::Aliased);
        }
        if has_implicit_size {
            variable.decorations.add(Decoration::Implicit);
        }
        self.block_instance(variable, instance);
        Type::ERROR
    }

    /// `GL_EXT_vulkan_glsl_relaxed` lets the options give a block other storage than it declares.
    fn move_block(&self, name: Symbol, qualifiers: &mut Qualifiers) {
        let rules = self.b.cx.options.relaxed.as_ref();
        let Some(class) = rules.and_then(|rules| rules.storage_of(self.text(name))) else { return };
        if qualifiers.class.is_some_and(StorageClass::is_resource) {
            qualifiers.relocated = Some(class);
            qualifiers
                .packing
                .take_if(|packing| class == StorageClass::Uniform && *packing == Packing::Std430);
            let is_number = |kind| kind == Decoration::Binding || kind == Decoration::DescriptorSet;
            qualifiers.decorations.retain(|kind| class.is_resource() || !is_number(kind));
        }
    }

    /// The storage of a block. Fills in the layout that the defaults give it.
    fn block_class(&mut self, qualifiers: &mut Qualifiers) -> StorageClass {
        self.check(self.function.is_none(), "a block must be declared outside any function");
        if (qualifiers.class, qualifiers.relocated, qualifiers.packing)
            == (Some(StorageClass::Uniform), None, Some(Packing::Std430))
        {
            self.require(&features::STD430_UNIFORMS, "`std430` on a uniform block");
        }
        let defaults = &self.lang.defaults;
        let (class, defaults, packing) = match qualifiers.relocated.or(qualifiers.class) {
            Some(class @ StorageClass::PushConstant) => (class, &defaults.uniform, Packing::Std430),
            Some(class @ StorageClass::Uniform) => (class, &defaults.uniform, Packing::Std140),
            Some(class @ (StorageClass::StorageBuffer | StorageClass::ShaderRecordBufferKHR)) => {
                (class, &defaults.buffer, Packing::Std430)
            }
            Some(class @ StorageClass::Workgroup) => (class, &defaults.shared, Packing::Std430),
            Some(class) if qualifiers.decorations.has(Decoration::PerTaskNV) => {
                (class, &defaults.shared, Packing::Std430)
            }
            Some(class) => {
                self.require(&features::IO_BLOCKS, "a block of inputs or outputs");
                return class;
            }
            None => {
                self.error("a block needs `uniform`, `buffer`, `in` or `out`");
                return StorageClass::Private;
            }
        };
        qualifiers.packing = qualifiers
            .packing
            .or(defaults.packing.filter(|_| class != StorageClass::PushConstant))
            .or(Some(packing))
            .map(|packing| match packing {
                Packing::Std140 if self.b.cx.options.hlsl_offsets => Packing::RelaxedStd140,
                Packing::Std430 if self.b.cx.options.hlsl_offsets => Packing::RelaxedStd430,
                _ => packing,
            });
        if !MAJORNESS.iter().any(|&kind| qualifiers.decorations.has(kind)) {
            qualifiers.decorations.inherit(&defaults.decorations, |_| true);
        }
        self.require(&features::UNIFORM_BLOCKS, "a block");
        let is_bound = [Decoration::Binding, Decoration::DescriptorSet]
            .iter()
            .any(|&kind| qualifiers.decorations.has(kind));
        self.check(class.is_resource() || !is_bound, "this block cannot have a `binding` or a `set`");
        let is_banked = qualifiers.decorations.has(Decoration::BankNV)
            || qualifiers.decorations.has(Decoration::MemberOffsetNV);
        self.check(
            class == StorageClass::PushConstant || !is_banked,
            "only push constants can have a `bank` or a `member_offset`",
        );
        class
    }

    /// Gives the members what the block says of them all. Returns whether one takes its size from its uses.
    pub fn settle_members(
        &mut self,
        members: &mut [Member],
        class: StorageClass,
        block: &Qualifiers,
    ) -> bool {
        let (span, count, mut has_implicit_size) = (self.b.span, members.len(), false);
        for (index, Member { name, ty, decorations, span }) in members.iter_mut().enumerate() {
            self.b.span = *span;
            decorations.inherit(&block.decorations, |kind| kind == Decoration::PerViewNV);
            *ty = self.with_view_count(*ty, decorations);
            let contents = self.b.cx.types.contents(*ty);
            let has_majorness = MAJORNESS.iter().any(|&kind| decorations.has(kind));
            let takes_majorness = contents.contains(Contents::MATRIX) && !has_majorness;
            decorations.inherit(&block.decorations, |kind| {
                INHERITED.contains(&kind) || (takes_majorness && MAJORNESS.contains(&kind))
            });
            if class.is_stage_io() {
                self.check_varying_qualifiers(*name, *ty, decorations);
            }
            let contradicts = |&kind: &Decoration| {
                block.decorations.number(kind).zip(decorations.number(kind)).is_some_and(|(a, b)| a != b)
            };
            if [Decoration::XfbBuffer, Decoration::Stream].iter().any(contradicts) {
                self.error_about(*name, "cannot have another stream or buffer than its block");
            } else if self.holds_matrix_or_query(*ty) {
                self.error_about(*name, "has a type that cannot be in a block");
            } else if self.is_bound(*ty) && !class.is_heap() {
                self.error_about(*name, "holds a sampler or an image, and so cannot be in a block");
            } else if !decorations.number(Decoration::Align).is_none_or(u32::is_power_of_two) {
                self.error_about(*name, "has an `align` that is not a power of 2");
            } else if contents.contains(Contents::UNSIZED) {
                let is_buffer =
                    matches!(class, StorageClass::StorageBuffer | StorageClass::ShaderRecordBufferKHR)
                        || class.is_heap();
                let is_last = index + 1 == count;
                if is_last
                    && class == StorageClass::Uniform
                    && self.dialect.allows(&features::UNSIZED_UNIFORM_ARRAYS)
                {
                    decorations.add(Decoration::Implicit);
                    has_implicit_size = true;
                } else if !(is_buffer && is_last) {
                    has_implicit_size = true;
                    self.check(
                        !self.dialect.is_es() || class.is_stage_io(),
                        "only the last member of a buffer block can lack a size",
                    );
                }
            }
        }
        self.b.span = span;
        has_implicit_size
    }

    fn holds_matrix_or_query(&self, ty: Type) -> bool {
        let ty = self.b.cx.types.innermost(ty);
        match self.b.cx.types.kind(ty) {
            TypeKind::Parametric { .. } => self.b.cx.long_vector_length(ty).is_none(),
            kind => kind.is_query(),
        }
    }

    fn block_instance(&mut self, mut variable: Variable, instance: Option<&hir::Declarator>) {
        let block = variable.ty;
        if let Some(instance) = instance {
            variable.name = instance.name;
            variable.ty = self.with_dimensions(block, &self.hir[instance.dimensions]);
        }
        if variable.class.is_stage_io() {
            self.stage_variable(&mut variable);
        }
        let is_array = self.b.cx.types.as_array(variable.ty).is_some();
        self.check(
            !(is_array && variable.class == StorageClass::PushConstant),
            "push constants cannot be an array of blocks",
        );
        self.mark_unsized(&mut variable);
        let (name, span) = (variable.name, variable.span);
        let id = self.linked_global(variable);
        if instance.is_some() {
            return self.declare_name(name, Entity::Variable(id), span);
        }
        let members =
            self.b.cx.types.as_struct(block).map_or(&[][..], |block| &self.b.cx.types[block].members);
        let names: Vec<(Symbol, Span)> = members.iter().map(|member| (member.name, member.span)).collect();
        for (index, (name, span)) in names.into_iter().enumerate() {
            self.declare_name(name, Entity::Member(id, index as u32), span);
        }
    }
}
