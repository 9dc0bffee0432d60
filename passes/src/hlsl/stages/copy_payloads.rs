//! Passes what one shader hands to another through a global in the memory that SPIR-V has for it, one for each type.
//!
//! ```text
//! TraceRay(..., &hit)        =>   payload = hit; TraceRayKHR(..., &payload); hit = payload
//! ReportHit(t, kind, uv)     =>   payload = uv; ReportIntersectionKHR(t, kind)
//! DispatchMesh(x, y, z, v)   =>   barrier(); payload = v; barrier(); EmitMeshTasksEXT(x, y, z, &payload)
//! ```
//!
//! A `groupshared` variable that is dispatched is not copied: it moves to that memory.

use nanoshade_ir::spv::{MemorySemantics, Scope, StorageClass};
use nanoshade_ir::typed::{Builder, Expr, ExprId, ExprKind, Module, PlaceId, PlaceKind, Steps, VariableId};
use nanoshade_ir::{Contents, Context, Forms, Op, Pass, Run, Type, Variable};

/// The pass.
pub const PASS: Pass =
    super::pass("copy-payloads", "Passes payloads to other shaders through globals.", Run::Typed(run))
        .removes(Forms::LoosePayload)
        .changes_meaning();

/// Each op, the instruction that it becomes, and the memory of its payload.
const OPS: [(Op, Op, StorageClass); 4] = [
    (Op::TraceRay, Op::TraceRayKHR, StorageClass::RayPayloadKHR),
    (Op::CallShader, Op::ExecuteCallableKHR, StorageClass::CallableDataKHR),
    (Op::ReportHit, Op::ReportIntersectionKHR, StorageClass::HitAttributeKHR),
    (Op::DispatchMesh, Op::EmitMeshTasksEXT, StorageClass::TaskPayloadWorkgroupEXT),
];

#[derive(Default)]
struct Payloads {
    globals: Vec<VariableId>,
    has_moved_variables: bool,
}

fn run(cx: &mut Context, module: &mut Module) {
    let (mut b, mut payloads) = (Builder::new(cx, module), Payloads::default());
    b.rewrite_exprs(|b, expr| payloads.expand(b, expr));
    if payloads.has_moved_variables {
        b.rewrite_exprs(readdress);
    }
}

/// Gives an address the memory that its variable is in by now.
pub(super) fn readdress(b: &mut Builder, expr: Expr) -> Option<ExprId> {
    let ExprKind::Address { place } = expr.kind else { return None };
    Some(b.address(place))
}

impl Payloads {
    fn expand(&mut self, b: &mut Builder, expr: Expr) -> Option<ExprId> {
        let ExprKind::Op { op, operands } = expr.kind else { return None };
        let (_, instruction, class) = OPS.into_iter().find(|row| row.0 == op)?;
        let (mut steps, mut operands) = (Steps::new(), Steps::from_slice(&b.module[operands]));
        let (given, mut copy_back) = (operands.pop()?, None);
        operands.iter_mut().for_each(|operand| *operand = b.share(*operand, &mut steps));
        let payload = match op {
            Op::ReportHit => self.copy(b, class, given, &mut steps),
            Op::DispatchMesh => {
                let payload = self.move_shared(b, class, given).unwrap_or_else(|| {
                    steps.push(barrier(b));
                    self.copy(b, class, given, &mut steps)
                });
                steps.push(barrier(b));
                payload
            }
            _ => {
                let source = b.pointee(given);
                let source = b.stabilize(source, &mut steps);
                let value = b.load(source);
                let payload = self.copy(b, class, value, &mut steps);
                let result = b.load(payload);
                copy_back = Some(b.assign(source, result));
                payload
            }
        };
        if op != Op::ReportHit {
            operands.push(b.address(payload));
        }
        let result = b.op(instruction, expr.ty, &operands);
        let Some(copy_back) = copy_back else { return Some(b.sequence(steps, result)) };
        steps.extend([result, copy_back]);
        Some(b.effects(steps))
    }

    /// Copies `value` to the global of its type in `class` memory, among `steps`.
    fn copy(&mut self, b: &mut Builder, class: StorageClass, value: ExprId, steps: &mut Steps) -> PlaceId {
        let ty = b.ty(value);
        if b.cx.types.as_struct(ty).is_none() || b.cx.types.contents(ty).contains(Contents::HANDLE) {
            b.cx.error(b.span, "a payload must be a struct without resources");
        }
        let known =
            self.globals.iter().copied().find(|&id| (b.module[id].class, b.module[id].ty) == (class, ty));
        let global = known.unwrap_or_else(|| {
            let name = b.cx.symbols.intern("payload");
            *self.globals.push_mut(b.global(Variable::new(name, ty, class, b.span)))
        });
        let place = b.whole(global);
        steps.push(b.assign(place, value));
        place
    }

    /// If `value` is the whole of a `groupshared` variable, moves that to `class` memory.
    fn move_shared(&mut self, b: &mut Builder, class: StorageClass, value: ExprId) -> Option<PlaceId> {
        let place = b.module.as_load(value)?;
        let PlaceKind::Variable { variable } = b.module[place].kind else { return None };
        [StorageClass::Workgroup, class].contains(&b.module[variable].class).then(|| {
            (b.module[variable].class, self.has_moved_variables) = (class, true);
            place
        })
    }
}

fn barrier(b: &mut Builder) -> ExprId {
    let semantics = MemorySemantics::WorkgroupMemory.0 | MemorySemantics::AcquireRelease.0;
    let operands =
        [Scope::Workgroup.0, Scope::Workgroup.0, semantics].map(|word| b.number(Type::U32, word.into()));
    b.op(Op::ControlBarrier, Type::VOID, &operands)
}
