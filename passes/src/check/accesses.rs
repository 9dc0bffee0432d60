//! The rules on where GLSL may read, write and wait, which depend on more than the expression itself.
//!
//! ```text
//! gl_out[0].gl_Position = p;   =>   error: an invocation can write only the outputs at `gl_InvocationID`
//! ```

use nanoshade_ir::spv::{BuiltIn, Decoration, StorageClass};
use nanoshade_ir::typed::{ExprId, ExprKind, FunctionId, Mode, Module, Node, PlaceId, PlaceKind, StmtKind};
use nanoshade_ir::{Contents, Context, Decorations, Op, Pass, Run, Stage, Type};

use super::has_extension;

/// The pass.
pub const PASS: Pass = Pass::new(
    "check-accesses",
    "Checks GLSL's memory qualifiers, and what a stage may write.",
    Run::Typed(run),
)
.only_if(|options| !options.is_hlsl());

/// What an argument cannot lose by being passed (GLSL 4.60, 4.10).
const KEPT: [(Decoration, &str); 4] = [
    (Decoration::NonWritable, "readonly"),
    (Decoration::NonReadable, "writeonly"),
    (Decoration::Coherent, "coherent"),
    (Decoration::Volatile, "volatile"),
];

fn run(cx: &mut Context, module: &mut Module) {
    let is_qualified = |decorations: &Decorations| {
        decorations.has(Decoration::NonReadable) || decorations.has(Decoration::Coherent)
    };
    let has_rules = module.globals.iter().map(|&global| &module[global]).any(|global| {
        let block = cx.types.as_struct(cx.types.innermost(global.ty));
        is_qualified(&global.decorations)
            || global.class == StorageClass::Private && is_query(cx, global.ty)
            || global.class == StorageClass::UniformConstant
                && global.decorations.has(Decoration::NonWritable)
            || block.is_some_and(|block| {
                cx.types[block].members.iter().any(|member| is_qualified(&member.decorations))
            })
    });
    let stage = cx.options.stage;
    if stage == Some(Stage::Fragment) && has_extension(cx, module, "GL_ARB_fragment_shader_interlock") {
        check_interlocks(cx, module);
    }
    if !has_rules
        && !matches!(stage, Some(Stage::TessControl | Stage::Mesh | Stage::AnyHit | Stage::ClosestHit))
    {
        return;
    }
    module.visit(module.roots(), |node| {
        let Node::Expr(expr) = node else { return };
        let complaint = match module[expr].kind {
            ExprKind::Assign { place, .. } if is_query(cx, module[place].ty) => {
                Some("a ray query or a hit object cannot be assigned".to_owned())
            }
            ExprKind::Load { place } => read(cx, module, place),
            // glslang lets `*=` and its like read what is `writeonly`, and real shaders rely on that.
            ExprKind::Assign { place, .. } | ExprKind::Update { place, .. } | ExprKind::CopyOut { place } => {
                write(cx, module, place)
            }
            ExprKind::Call { function, arguments } => call(cx, module, function, &module[arguments]),
            ExprKind::Op { op, operands }
                if !op.is_pure()
                    && op.name().starts_with("Atomic")
                    && let ExprKind::Address { place } = module[module[operands][0]].kind =>
            {
                write(cx, module, place)
            }
            _ => None,
        };
        complaint.into_iter().for_each(|complaint| _ = cx.error(module[expr].span, complaint));
    });
    if stage == Some(Stage::TessControl) {
        check_barriers(cx, module);
    }
}

fn is_query(cx: &Context, ty: Type) -> bool {
    cx.types.kind(cx.types.innermost(ty)).is_query()
}

fn read(cx: &Context, module: &Module, place: PlaceId) -> Option<String> {
    let is_handle = || cx.types.contents(module[place].ty).contains(Contents::HANDLE);
    let is_write_only = module.decorations_of(cx, place).any(|each| each.has(Decoration::NonReadable));
    (is_write_only && !is_handle()).then(|| "this is `writeonly`, and so cannot be read".to_owned())
}

fn write(cx: &Context, module: &Module, place: PlaceId) -> Option<String> {
    let variable = &module[module.root_variable(place)?];
    let complaint = match (cx.options.stage?, variable.class) {
        (Stage::AnyHit | Stage::ClosestHit, StorageClass::HitAttributeKHR) => {
            "only an intersection shader can write a hit attribute"
        }
        (Stage::Mesh, StorageClass::TaskPayloadWorkgroupEXT) => {
            "only a task shader can write the task payload"
        }
        (Stage::TessControl, StorageClass::Output)
            if !module.decorations_of(cx, place).any(|each| each.has(Decoration::Patch)) =>
        {
            let outermost = module.enclosing(place).collect::<Vec<_>>().into_iter().nth_back(1)?;
            let PlaceKind::Index { index, .. } = module[outermost].kind else { return None };
            let builtin =
                module.as_load(index).and_then(|index| module[module.root_variable(index)?].builtin());
            (builtin != Some(BuiltIn::InvocationId))
                .then_some("an invocation can write only the outputs at `gl_InvocationID`")?
        }
        _ => return None,
    };
    Some(complaint.to_owned())
}

fn call(cx: &Context, module: &Module, function: FunctionId, arguments: &[ExprId]) -> Option<String> {
    module[function].parameters.iter().zip(arguments).find_map(|(parameter, &argument)| {
        let (Mode::Reference, ExprKind::Address { place }) = (parameter.mode, module[argument].kind) else {
            return None;
        };
        let is_dropped = |&&(kind, _): &&(Decoration, &str)| {
            module.decorations_of(cx, place).any(|each| each.has(kind))
                && !module[parameter.variable].decorations.has(kind)
        };
        KEPT.iter()
            .find(is_dropped)
            .map(|(_, word)| format!("this argument is `{word}`, and so its parameter must be too"))
    })
}

/// In a tessellation control shader, `barrier()` must stand directly in `main`, before any `return` (8.16).
fn check_barriers(cx: &mut Context, module: &Module) {
    let is_barrier = |cx: &Context, expr: ExprId| match module[expr].kind {
        // The form with scopes of its own, from `GL_KHR_memory_scope_semantics`, may stand anywhere.
        ExprKind::Op { op: Op::ControlBarrier, operands } => {
            module.as_const(module[operands][2]).and_then(|bits| cx.constants.integer(bits)) == Some(0)
        }
        _ => false,
    };
    check_directly_in_main(cx, module, "`barrier()`", &is_barrier);
}

/// `GL_ARB_fragment_shader_interlock` asks the same of its functions, and that they are called once each, in order.
fn check_interlocks(cx: &mut Context, module: &Module) {
    const OPS: [Op; 2] = [Op::BeginInvocationInterlockEXT, Op::EndInvocationInterlockEXT];
    let position = |expr: ExprId| {
        OPS.iter().position(|&wanted| matches!(module[expr].kind, ExprKind::Op { op, .. } if op == wanted))
    };
    check_directly_in_main(cx, module, "each end of an interlock", &|_, expr| position(expr).is_some());
    let calls = module.exprs.iter().filter_map(|(expr, _)| Some((expr, position(expr)?)));
    if let Some((_, (expr, _))) = calls.enumerate().find(|&(count, (_, position))| count != position) {
        cx.error(module[expr].span, "an interlock must begin once, and then end once");
    }
}

fn check_directly_in_main(
    cx: &mut Context,
    module: &Module,
    subject: &str,
    is_meant: &dyn Fn(&Context, ExprId) -> bool,
) {
    let mut misplaced = Vec::new();
    for (id, function) in module.functions.iter() {
        let mut is_allowed = module.entry_points.iter().any(|entry_point| entry_point.function == id);
        let mut pending = Vec::from_iter(function.body);
        while let Some(stmt) = pending.pop() {
            match module[stmt].kind {
                StmtKind::Block { body } => pending.extend(module[body].iter().rev()),
                StmtKind::Do { expr } if is_allowed && is_meant(cx, expr) => {}
                _ => module.walk(Node::Stmt(stmt)).for_each(|node| match node {
                    Node::Expr(expr) if is_meant(cx, expr) => misplaced.push(module[expr].span),
                    Node::Stmt(stmt) if matches!(module[stmt].kind, StmtKind::Return { .. }) => {
                        is_allowed = false
                    }
                    _ => {}
                }),
            }
        }
    }
    for span in misplaced {
        cx.error(
            span,
            format!("{subject} must be directly in `main`, outside any control flow and before any `return`"),
        );
    }
}
