//! What may be indexed by what (4.1.7, 4.1.9, 4.3.9).

use nanoshade_ir::spv::{BuiltIn, Decoration, StorageClass};
use nanoshade_ir::typed::{ExprId, PlaceKind};
use nanoshade_ir::{Contents, Scalar, Stage, Type};

use crate::glsl::{Checker, features};

impl Checker<'_> {
    /// SPIR-V takes an index as signed, so `#pragma promote_uint32_indices` widens those into runtime arrays.
    pub fn promoted_index(&mut self, base: ExprId, index: ExprId) -> ExprId {
        let is_runtime = || matches!(self.b.cx.types.as_array(self.b.ty(base)), Some((_, None)));
        let is_promoted = self.lang.promotes_indices && self.b.ty(index) == Type::U32 && is_runtime();
        if is_promoted { self.b.convert(index, Type::of(Scalar::U64)) } else { index }
    }

    pub fn check_index_width(&mut self, index: ExprId) {
        if self.b.ty(index).scalar().is_some_and(|scalar| scalar.is_integer() && scalar.bits() == 64) {
            self.require(&features::WIDE_INDICES, "an index of 64 bits");
        }
    }

    pub fn check_index(&mut self, base: ExprId, index: ExprId) {
        self.check_index_width(index);
        let (cx, module) = (&*self.b.cx, &*self.b.module);
        let (Some((element, length)), Some(place)) =
            (cx.types.as_array(module[base].ty), module.as_load(base))
        else {
            return;
        };
        if let Some(index) = module.as_const(index) {
            let default = length.filter(|&length| {
                cx.constants.is_specializable(length) && cx.constants.parts(length).is_empty()
            });
            let is_beyond = cx
                .constants
                .integer(index)
                .zip(default.and_then(|length| cx.constants.default_integer(length)))
                .is_some_and(|(at, end)| at >= end);
            let limit = match module.root_variable(place).and_then(|root| module[root].builtin()) {
                Some(BuiltIn::ClipDistance) => cx.options.limit("MaxClipDistances", 8),
                Some(BuiltIn::CullDistance) => cx.options.limit("MaxCullDistances", 8),
                _ => i64::MAX,
            };
            let is_too_many = length.is_none() && cx.constants.integer(index) >= Some(limit);
            self.check(!is_too_many, "this index is beyond the limit on the number of distances");
            self.check(!is_beyond, "this index is out of range for the array's default size");
            return;
        }
        let class = module.class_of(cx, place);
        let whole = if let PlaceKind::Variable { variable } = module[place].kind {
            Some(&module[variable])
        } else {
            None
        };
        let is_resource = whole.is_some()
            && class.is_resource()
            && class != StorageClass::AtomicCounter
            && (class != StorageClass::UniformConstant
                || cx.types.contents(element).contains(Contents::HANDLE));
        let is_last_member = matches!(module[place].kind, PlaceKind::Member { field, .. } if field.index as usize + 1 == cx.types[field.owner].members.len());
        let is_buffer = class.is_laid_out()
            && (class != StorageClass::Uniform || self.dialect.allows(&features::UNSIZED_UNIFORM_ARRAYS));
        let (is_es, version) = (self.dialect.is_es(), self.dialect.version);
        match length {
            None if whole.is_some_and(|variable| variable.decorations.has(Decoration::InHeap)) => {}
            None if is_resource => {
                _ = self.require(
                    &features::RUNTIME_DESCRIPTOR_ARRAYS,
                    "a variable index into an array of resources without a size",
                )
            }
            None if is_last_member && is_buffer
                || whole.is_some_and(|variable| self.is_per_vertex(variable)) => {}
            None => _ = self.error("an array must be given a size before it is indexed by a variable"),
            Some(_) if is_resource && is_es && class == StorageClass::StorageBuffer => {
                _ = self.error("an array of buffers needs a constant index in GLSL ES")
            }
            // Earlier versions allow the index of a loop, which the driver unrolls.
            Some(_) if is_resource && version >= 130 && (is_es || class == StorageClass::UniformConstant) => {
                self.require(
                    &features::DYNAMIC_RESOURCE_INDICES,
                    "a variable index into an array of resources",
                );
            }
            Some(_)
                if is_es
                    && version >= 300
                    && class == StorageClass::Output
                    && self.dialect.stage == Some(Stage::Fragment) =>
            {
                self.check(
                    whole.is_some_and(|output| output.builtin().is_some()),
                    "a fragment output needs a constant index in GLSL ES",
                );
            }
            Some(_) => {}
        }
    }
}
