//! Gives each entry point a caller that passes it the stage's variables, since SPIR-V's take no parameters.
//!
//! ```text
//! float4 main(float2 uv : UV) : SV_Target   =>   in float2 uv : UV;
//!                                                out float4 @entryPointOutput : SV_Target;
//!                                                void main() { @entryPointOutput = @main(uv); }
//! ```
//!
//! A geometry shader's streams and a mesh shader's arrays are written wherever the code writes them.

use nanoshade_ir::spv::{Decoration, ExecutionMode};
use nanoshade_ir::typed::{Builder, Function, Module};
use nanoshade_ir::{Context, Forms, Pass, Run, Stage, Type};

use super::geometry::{PRIMITIVES, use_streams};
use super::mesh_outputs::use_mesh_outputs;
use super::stage_call::StageCall;

/// The pass.
pub const PASS: Pass = super::pass(
    "wrap-entry-point",
    "Turns an entry point's parameters into stage variables.",
    Run::Typed(run),
)
.needs_absent(Forms::ImplicitThis)
.removes(Forms::EntryParameter)
.introduces(Forms::Call.union(Forms::IoStruct).union(Forms::Semantic).union(Forms::LooseUniform))
.introduces(Forms::TransformFeedback)
.introduces(Forms::UnlocatedIo.union(Forms::IntegerInputNotFlat).union(Forms::UnboundResource))
.changes_meaning()
.always();

fn run(cx: &mut Context, module: &mut Module) {
    let mut b = Builder::new(cx, module);
    for entry in 0..b.module.entry_points.len() {
        let (inner, stage) = (b.module.entry_points[entry].function, b.module.entry_points[entry].stage);
        let Function { name, span, .. } = b.module[inner];
        let call = StageCall { b: &mut b, entry, is_per_patch: false }.call(inner, "@entryPointOutput");
        let call = b.evaluate(call);
        let mut outer = Function { body: Some(b.block([call])), ..Function::new(name, Type::VOID, span) };
        outer.decorations.inherit(&b.module[inner].decorations, |kind| kind == Decoration::PatchConstants);
        b.module[inner].decorations.remove(Decoration::PatchConstants);
        b.module[inner].name = b.cx.symbols.intern(&format!("@{}", &b.cx.symbols[name]));
        b.module.entry_points[entry].function = b.function(outer);
        check_modes(&mut b, entry);
        if stage == Stage::Mesh && b.cx.diagnostics.error_count() == 0 {
            use_mesh_outputs(&mut b, entry);
        }
    }
    use_streams(&mut b);
}

/// Some modes come from parameters, which the shader must therefore have.
fn check_modes(b: &mut Builder, entry: usize) {
    use ExecutionMode as M;
    let entry_point = &b.module.entry_points[entry];
    let count = |modes: &[M]| modes.iter().filter(|&&mode| entry_point.modes.has(mode)).count();
    let message = match entry_point.stage {
        Stage::Geometry if count(&PRIMITIVES.map(|(mode, _)| mode)) == 0 => {
            "a geometry shader needs a parameter for its primitive, such as `triangle Vertex vertices[3]`"
        }
        Stage::Geometry if count(&[M::OutputPoints, M::OutputLineStrip, M::OutputTriangleStrip]) != 1 => {
            "a geometry shader needs output streams of exactly one kind"
        }
        Stage::Mesh
            if count(&[M::OutputVertices, M::OutputPrimitivesEXT]) != 2
                && b.cx.diagnostics.error_count() == 0 =>
        {
            "a mesh shader needs parameters for its `vertices` and its `indices`"
        }
        _ => return,
    };
    b.cx.error(b.module[entry_point.function].span, message);
}
