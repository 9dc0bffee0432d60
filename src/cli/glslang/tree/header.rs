//! The lines before the tree: the version, the extensions and the stage's layout.

use std::fmt::Write;

use nanoshade_ir::spv::ExecutionMode as Mode;
use nanoshade_ir::typed::Module;
use nanoshade_ir::{Context, Operand, Sort, Stage};

/// What each mode says, in the order of the lines. `#` stands for its operands.
const LINES: &[(Mode, &str)] = &[
    (Mode::Xfb, "in xfb mode"),
    (Mode::SubgroupUniformControlFlowKHR, "subgroup_uniform_control_flow"),
    (Mode::MaximallyReconvergesKHR, "maximally_reconverges"),
    (Mode::Invocations, "invocations = #"),
    (Mode::OutputVertices, "max_vertices = #"),
    (Mode::OutputPrimitivesEXT, "max_primitives = #"),
    (Mode::InputPoints, "input primitive = points"),
    (Mode::InputLines, "input primitive = lines"),
    (Mode::InputLinesAdjacency, "input primitive = lines_adjacency"),
    (Mode::Triangles, "input primitive = triangles"),
    (Mode::InputTrianglesAdjacency, "input primitive = triangles_adjacency"),
    (Mode::Quads, "input primitive = quads"),
    (Mode::Isolines, "input primitive = isolines"),
    (Mode::OutputPoints, "output primitive = points"),
    (Mode::OutputLineStrip, "output primitive = line_strip"),
    (Mode::OutputTriangleStrip, "output primitive = triangle_strip"),
    (Mode::OutputLinesEXT, "output primitive = lines"),
    (Mode::OutputTrianglesEXT, "output primitive = triangles"),
    (Mode::SpacingEqual, "vertex spacing = equal_spacing"),
    (Mode::SpacingFractionalEven, "vertex spacing = fractional_even_spacing"),
    (Mode::SpacingFractionalOdd, "vertex spacing = fractional_odd_spacing"),
    (Mode::VertexOrderCw, "triangle order = cw"),
    (Mode::VertexOrderCcw, "triangle order = ccw"),
    (Mode::PointMode, "using point mode"),
    (Mode::PixelCenterInteger, "gl_FragCoord pixel center is integer"),
    (Mode::OriginUpperLeft, "gl_FragCoord origin is upper left"),
    (Mode::EarlyFragmentTests, "using early_fragment_tests"),
    (Mode::PostDepthCoverage, "using post_depth_coverage"),
    (Mode::DepthGreater, "using depth_greater"),
    (Mode::DepthLess, "using depth_less"),
    (Mode::DepthUnchanged, "using depth_unchanged"),
    (Mode::PixelInterlockOrderedEXT, "interlock ordering = pixel_interlock_ordered"),
    (Mode::PixelInterlockUnorderedEXT, "interlock ordering = pixel_interlock_unordered"),
    (Mode::SampleInterlockOrderedEXT, "interlock ordering = sample_interlock_ordered"),
    (Mode::SampleInterlockUnorderedEXT, "interlock ordering = sample_interlock_unordered"),
    (Mode::LocalSize, "local_size = (#)"),
];

/// What glslang calls every version of HLSL.
const HLSL_VERSION: u32 = 500;

pub fn print(cx: &Context, module: &Module) -> String {
    let version = if cx.options.is_hlsl() { HLSL_VERSION } else { module.metadata.source_version };
    let mut text = format!("Shader version: {version}\n");
    let mut extensions: Vec<_> =
        module.metadata.source_extensions.iter().map(|&name| &cx.symbols[name]).collect();
    extensions.order_by(|&name| name);
    extensions.iter().for_each(|name| _ = writeln!(text, "Requested {name}"));
    let Some(entry_point) = module.entry_points.first() else { return text };
    for &(mode, line) in LINES {
        let is_implied =
            mode == Mode::OriginUpperLeft && cx.options.is_hlsl() && entry_point.stage == Stage::Fragment;
        let Some(operands) = entry_point.modes.get(mode).or(is_implied.then_some(&[])) else { continue };
        let line =
            if entry_point.stage == Stage::TessControl { line.trim_start_matches("max_") } else { line };
        _ = writeln!(
            text,
            "{}",
            line.replace('#', &operands.iter().map(|&it| number(cx, it)).collect::<Vec<_>>().join(", "))
        );
    }
    text
}

/// An operand of a mode, with its default if it is specialisable.
pub fn number(cx: &Context, operand: Operand) -> String {
    match operand {
        Operand::Number(number) => number.to_string(),
        Operand::Id(constant) => cx.constants.default_integer(constant).unwrap_or(0).to_string(),
        Operand::Text(text) => cx.symbols[text].to_owned(),
    }
}
