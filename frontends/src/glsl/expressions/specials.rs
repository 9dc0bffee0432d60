//! The builtin functions that no recipe can give, whose rows say `@name`.

use nanoshade_ir::spv::{Capability, Decoration, Scope, StorageClass};
use nanoshade_ir::typed::{ExprId, ExprKind, PlaceKind};
use nanoshade_ir::{Contents, Flags, Op, Scalar, Symbol, Type, Variable};

use crate::glsl::Checker;
use crate::glsl::types::generics::Family;
use crate::sym;

impl Checker<'_> {
    pub fn special_call(&mut self, name: Symbol, arguments: &[ExprId], result: Type) -> ExprId {
        match name {
            sym::wide_offset => {
                self.check_index_width(arguments[0]);
                arguments[0]
            }
            sym::non_uniform => self.non_uniform(arguments[0]),
            sym::ray_payload => self.at_location(
                arguments[0],
                &[StorageClass::RayPayloadKHR, StorageClass::IncomingRayPayloadKHR],
            ),
            sym::callable_data => self.at_location(
                arguments[0],
                &[StorageClass::CallableDataKHR, StorageClass::IncomingCallableDataKHR],
            ),
            sym::hit_object_attribute => self.at_location(
                arguments[0],
                &[StorageClass::HitObjectAttributeNV, StorageClass::HitObjectAttributeEXT],
            ),
            // What the functions without a scope call the device is, under the Vulkan model, the queue family.
            sym::device_scope => {
                let is_vulkan_model =
                    self.b.module.metadata.capabilities.contains(&Capability::VulkanMemoryModel);
                self.scalar(
                    Scalar::U32,
                    if is_vulkan_model { Scope::QueueFamily.0 } else { Scope::Device.0 }.into(),
                )
            }
            sym::emit_mesh_tasks => self.emit_mesh_tasks(arguments),
            sym::element_address => {
                self.check_index_width(arguments[1]);
                let element = self.index(arguments[0], arguments[1]);
                if self.is_error(element) { element } else { self.reference(element) }
            }
            sym::literal => {
                match self.b.module.as_const(arguments[0]).and_then(|constant| self.as_literal(constant)) {
                    Some(literal) => self.b.constant(literal),
                    None => self.b.error(),
                }
            }
            sym::saturated => self.saturated(arguments[0], result),
            sym::transposed => self.change_use(arguments[0], result, Flags::Transposed),
            sym::relaxed => {
                self.b.module[arguments[0]].flags |= Flags::RelaxedPrecision;
                arguments[0]
            }
            sym::debug_printf => self.message(Op::DebugPrintf, arguments),
            sym::abort => self.message(Op::AbortKHR, arguments),
            sym::matrix_multiply_add => self.matrix_multiply_add(arguments),
            sym::vector_signedness => self.signedness(arguments.iter().copied().zip([0b0010, 0b1000]), 0),
            sym::as_long_vector => self.as_long_vector(arguments[0], arguments[1], arguments[2]),
            sym::per_element => self.per_element(arguments),
            sym::create_tensor_layout => {
                self.create_tensor_addressing(Family::TensorLayout, Op::CreateTensorLayoutNV, arguments)
            }
            sym::create_tensor_view => {
                self.create_tensor_addressing(Family::TensorView, Op::CreateTensorViewNV, arguments)
            }
            _ => unreachable!("`@{}` has no code", self.text(name)),
        }
    }

    /// The address of the global in one of these `classes` that has the constant `location`.
    fn at_location(&mut self, location: ExprId, classes: &[StorageClass]) -> ExprId {
        let module = &*self.b.module;
        let wanted = module.as_const(location).and_then(|location| self.b.cx.constants.integer(location));
        let is_wanted = |global: &Variable| {
            classes.contains(&global.class)
                && global.decorations.number(Decoration::Location).map(i64::from) == wanted
        };
        let Some(global) = module.globals.iter().copied().find(|&global| is_wanted(&module[global])) else {
            return self.fail("no payload or attribute of the right kind is declared with this `location`");
        };
        let place = self.b.whole(global);
        self.b.address(place)
    }

    /// `EmitMeshTasksEXT`, which passes on the task payload if there is one.
    fn emit_mesh_tasks(&mut self, counts: &[ExprId]) -> ExprId {
        let payload = self
            .b
            .module
            .globals
            .iter()
            .copied()
            .find(|&global| self.b.module[global].class == StorageClass::TaskPayloadWorkgroupEXT);
        let payload = payload.map(|payload| self.b.whole(payload)).map(|payload| self.b.address(payload));
        self.b.op(Op::EmitMeshTasksEXT, Type::VOID, &[counts, payload.as_slice()].concat())
    }

    /// `value` converted to an 8-bit float, with the largest finite value in place of an overflow.
    fn saturated(&mut self, mut value: ExprId, ty: Type) -> ExprId {
        let largest = match self.b.cx.types.scalar_of(ty) {
            Some(Scalar::E4M3) => 448.0,
            Some(Scalar::E5M2) => 57344.0,
            _ => return self.fail("the result of a saturated conversion must be an 8-bit float"),
        };
        // Folding knows nothing of saturation, so a constant is first cut to the range.
        if let (Some(shape), true) = (self.b.ty(value).shape(), self.are_constant(&[value])) {
            let single = Type::numeric(Scalar::F32, shape);
            let operands = [
                self.b.convert(value, single),
                self.b.number(single, -largest),
                self.b.number(single, largest),
            ];
            value = self.b.op(Op::FClamp, single, &operands);
        }
        let converted = self.construct(ty, &[value]);
        let conversion = match self.b.module[converted].kind {
            ExprKind::Op { op: Op::CooperativeMatrixConvertNV, operands } => self.b.module[operands][0],
            _ => converted,
        };
        self.b.module[conversion].flags |= Flags::Saturated;
        converted
    }

    /// `coopMatPerElementNV(result, matrix, function, operands...)`, without the result.
    fn per_element(&mut self, arguments: &[ExprId]) -> ExprId {
        let ExprKind::Function { function } = self.b.module[arguments[1]].kind else {
            return self.fail("expected the name of a function");
        };
        let extra: Vec<_> = self.b.module[function]
            .parameters
            .iter()
            .skip(3)
            .map(|each| self.b.module[each.variable].ty)
            .collect();
        if extra.len() + 2 != arguments.len() {
            return self
                .fail("the function must take a row, a column, an element and then the further arguments");
        }
        let mut operands = arguments.to_vec();
        for (operand, ty) in operands[2..].iter_mut().zip(extra) {
            // A matrix among them is passed an element at a time.
            if self.rank(self.b.ty(*operand), ty).is_some() {
                *operand = self.b.convert(*operand, ty);
            }
        }
        self.b.op(Op::CooperativeMatrixPerElementOpNV, self.b.ty(arguments[0]), &operands)
    }

    /// `nonuniformEXT(value)`. A resource stays a place, with the mark on the indices that pick it.
    fn non_uniform(&mut self, value: ExprId) -> ExprId {
        let ty = self.b.ty(value);
        let is_resource = self.b.cx.types.contents(ty).contains(Contents::HANDLE)
            || self.b.cx.types.as_struct(ty).is_some();
        let Some(place) = self.b.module.as_load(value).filter(|_| is_resource) else {
            return self.b.op(Op::NonUniform, ty, &[value]);
        };
        for part in self.b.module.enclosing(place).collect::<Vec<_>>() {
            if let PlaceKind::Index { base, index } = self.b.module[part].kind {
                let index = self.b.op(Op::NonUniform, self.b.ty(index), &[index]);
                self.b.module[part].kind = PlaceKind::Index { base, index };
            }
        }
        value
    }
}
