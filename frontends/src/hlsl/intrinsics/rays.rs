//! The intrinsics that start other shaders. SPIR-V passes their payloads in globals, one for each type here.

use nanoshade_ir::spv::{Decoration, MemorySemantics, Scope, StorageClass};
use nanoshade_ir::typed::{ExprId, PlaceId, PlaceKind, Steps};
use nanoshade_ir::{Contents, Op, Scalar, Type, Variable};

use crate::check::Arguments;
use crate::hlsl::Checker;
use crate::sym;

impl Checker<'_> {
    /// Copies `value` to the global of its type in `class` memory, among `steps`.
    fn payload(&mut self, class: StorageClass, value: ExprId, steps: &mut Steps) -> PlaceId {
        let ty = self.b.ty(value);
        let is_plain = self.b.cx.types.as_struct(ty).is_some()
            && !self.b.cx.types.contents(ty).contains(Contents::HANDLE);
        self.check(is_plain, "a payload must be a struct without resources");
        let variable = self.lang.globals.payloads.get(&(class, ty)).copied().unwrap_or_else(|| {
            let name = self.intern("payload");
            self.b.global(Variable::new(name, ty, class, self.b.span))
        });
        self.lang.globals.payloads.insert((class, ty), variable);
        let place = self.b.whole(variable);
        steps.push(self.b.assign(place, value));
        place
    }

    /// Applies `op` to `operands` and to a payload, which is copied from `data` and back.
    fn with_payload(
        &mut self,
        op: Op,
        mut operands: Arguments,
        class: StorageClass,
        data: ExprId,
        mut steps: Steps,
    ) -> ExprId {
        operands.iter_mut().for_each(|operand| *operand = self.b.share(*operand, &mut steps));
        let data = self.b.in_memory(data);
        let data = self.b.stabilize(data, &mut steps);
        let value = self.b.load(data);
        let payload = self.payload(class, value, &mut steps);
        operands.push(self.b.address(payload));
        steps.push(self.b.op(op, Type::VOID, &operands));
        let result = self.b.load(payload);
        steps.push(self.b.assign(data, result));
        let nothing = self.b.nothing();
        self.b.sequence(steps, nothing)
    }

    /// The `arguments`, the last of which is a `RayDesc`, with that replaced by its members.
    fn with_ray(&mut self, arguments: &[ExprId], steps: &mut Steps) -> Arguments {
        let mut operands: Arguments =
            arguments.iter().map(|&argument| self.b.share(argument, steps)).collect();
        let (ray, ty) = (operands.remove(operands.len() - 1), self.named_type(sym::RayDesc, None).ty);
        let ray = self.coerce(ray, ty);
        operands.extend((0..4).map(|index| self.b.part(ray, index)));
        operands
    }

    pub fn trace_ray(&mut self, arguments: &[ExprId]) -> ExprId {
        let (mut steps, (before, payload)) = (Steps::new(), arguments.split_at(arguments.len() - 1));
        let operands = self.with_ray(before, &mut steps);
        self.with_payload(Op::TraceRayKHR, operands, StorageClass::RayPayloadKHR, payload[0], steps)
    }

    pub fn call_shader(&mut self, index: ExprId, data: ExprId) -> ExprId {
        self.with_payload(
            Op::ExecuteCallableKHR,
            Arguments::from_slice(&[index]),
            StorageClass::CallableDataKHR,
            data,
            Steps::new(),
        )
    }

    pub fn report_hit(&mut self, distance: ExprId, kind: ExprId, attributes: ExprId) -> ExprId {
        let mut steps = Steps::new();
        let operands = [distance, kind].map(|operand| self.b.share(operand, &mut steps));
        self.payload(StorageClass::HitAttributeKHR, attributes, &mut steps);
        let is_accepted = self.b.op(Op::ReportIntersectionKHR, Type::BOOL, &operands);
        self.b.sequence(steps, is_accepted)
    }

    /// `TraceRayInline`, whose flags join those of the query's type.
    pub fn start_query(&mut self, arguments: &[ExprId]) -> ExprId {
        let (query, mut steps) = (self.b.in_memory(arguments[0]), Steps::new());
        let flags =
            self.b.module.decorations_of(self.b.cx, query).find_map(|each| each.number(Decoration::RayFlags));
        let mut operands = self.with_ray(&arguments[1..], &mut steps);
        let flags = self.scalar(Scalar::U32, flags.unwrap_or(0).into());
        operands[1] = self.b.op(Op::BitwiseOr, Type::U32, &[operands[1], flags]);
        operands.insert(0, self.b.address(query));
        let start = self.b.op(Op::RayQueryInitializeKHR, Type::VOID, &operands);
        self.b.sequence(steps, start)
    }

    /// A `groupshared` payload moves to the memory that mesh shaders see. Any other is copied there.
    pub fn dispatch_mesh(&mut self, arguments: &[ExprId]) -> ExprId {
        let (class, mut steps) = (StorageClass::TaskPayloadWorkgroupEXT, Steps::new());
        let mut operands: Arguments =
            arguments[..3].iter().map(|&count| self.b.share(count, &mut steps)).collect();
        let payload =
            match self.b.module.as_load(arguments[3]).map(|place| (place, self.b.module[place].kind)) {
                Some((place, PlaceKind::Variable { variable }))
                    if [StorageClass::Workgroup, class].contains(&self.b.module[variable].class) =>
                {
                    (self.b.module[variable].class, self.lang.globals.has_moved) = (class, true);
                    place
                }
                _ => {
                    steps.push(self.workgroup_barrier());
                    self.payload(class, arguments[3], &mut steps)
                }
            };
        steps.push(self.workgroup_barrier());
        operands.push(self.b.address(payload));
        let emit = self.b.op(Op::EmitMeshTasksEXT, Type::VOID, &operands);
        self.b.sequence(steps, emit)
    }

    fn workgroup_barrier(&mut self) -> ExprId {
        let semantics = MemorySemantics::WorkgroupMemory.0 | MemorySemantics::AcquireRelease.0;
        let operands = [Scope::Workgroup.0, Scope::Workgroup.0, semantics]
            .map(|word| self.scalar(Scalar::U32, word.into()));
        self.b.op(Op::ControlBarrier, Type::VOID, &operands)
    }
}
