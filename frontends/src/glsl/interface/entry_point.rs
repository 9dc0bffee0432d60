//! Makes `main` the entry point, with the execution modes that the shader declares and those that are implied.

use nanoshade_ir::spv::{Capability, Decoration, ExecutionMode as Mode, StorageClass};
use nanoshade_ir::typed::{Expr, ExprKind};
use nanoshade_ir::{Annotations, EntryPoint, Op, Operand, Span, Stage};

use super::layout::{DOMAINS, INTERLOCKS, Layout, ORDERS, OUTPUTS, SPACINGS};
use super::stage_io::INPUTS;
use crate::check::Entity;
use crate::glsl::Checker;
use crate::glsl::declarations::qualifiers::Setting;
use crate::{Extension, sym};

/// The groups of which a stage must declare a mode, with how the shader would say it.
const REQUIRED: [(Stage, &[Mode], &str); 8] = [
    (Stage::TessControl, &[Mode::OutputVertices], "layout(vertices = ...) out;"),
    (Stage::TessEvaluation, &DOMAINS, "layout(triangles) in;"),
    (Stage::Geometry, &INPUTS, "layout(triangles) in;"),
    (Stage::Geometry, &OUTPUTS, "layout(triangle_strip) out;"),
    (Stage::Geometry, &[Mode::OutputVertices], "layout(max_vertices = ...) out;"),
    (Stage::Mesh, &OUTPUTS, "layout(triangles) out;"),
    (Stage::Mesh, &[Mode::OutputVertices], "layout(max_vertices = ...) out;"),
    (Stage::Mesh, &[Mode::OutputPrimitivesEXT], "layout(max_primitives = ...) out;"),
];

/// What a pass-through geometry shader gives for each primitive that it takes, and in how many vertices.
const PASSED_THROUGH: [(Mode, Mode, u32); 3] = [
    (Mode::InputPoints, Mode::OutputPoints, 1),
    (Mode::InputLines, Mode::OutputLineStrip, 2),
    (Mode::Triangles, Mode::OutputTriangleStrip, 3),
];

impl Checker<'_> {
    /// Ends the shader.
    pub fn finish_stage(&mut self, stage: Stage) {
        self.b.span = Span::NONE;
        let mut modes = std::mem::take(&mut self.lang.layout.modes);
        if stage == Stage::Geometry {
            self.imply_passed_output(&mut modes);
        }
        // What is missing after an error may be missing because of it.
        let options = &self.b.cx.options;
        let is_checked =
            options.is_whole_stage && !options.exports_functions && self.b.cx.diagnostics.error_count() == 0;
        if is_checked {
            self.check_required_modes(stage, &modes);
        }
        self.imply_modes(stage, &mut modes);
        if self.dialect.enabled.contains(Extension::EXT_opacity_micromap) {
            self.need(Capability::RayTracingOpacityMicromapEXT);
        }
        self.pick_vendor(stage);
        self.apply_output_defaults();
        let Some(function) = self.lang.layout.main else {
            self.check(!is_checked, "Missing entry point: each stage requires a `void main()`");
            return;
        };
        let cx = &mut *self.b.cx;
        let name = cx.symbols.intern(cx.options.entry_name());
        self.b.module.entry_points.push(EntryPoint { name, stage, function, modes });
    }

    fn check_required_modes(&mut self, stage: Stage, modes: &Annotations<Mode>) {
        for (_, group, example) in REQUIRED.iter().filter(|(required_of, ..)| *required_of == stage) {
            if !group.iter().any(|&mode| modes.has(mode)) {
                self.error(format!(
                    "a {} shader must declare a layout such as `{example}`",
                    stage.description()
                ));
            }
        }
    }

    fn imply_modes(&mut self, stage: Stage, modes: &mut Annotations<Mode>) {
        let workgroup = &self.lang.layout.workgroup;
        let has_size = workgroup.iter().any(|each| !matches!(each.kind, Setting::TileRate(_)));
        let rate = [0, 1, 2].map(|axis| workgroup.number(Setting::TileRate(axis)));
        if rate.iter().any(Option::is_some) {
            modes.set(Mode::TileShadingRateQCOM, &rate.map(|rate| Operand::Number(rate.unwrap_or(1))));
        }
        let mut default_to = |group: &[Mode], operands: &[Operand]| {
            if !group.iter().any(|&mode| modes.has(mode)) {
                modes.set(group[0], operands);
            }
        };
        let is_interlock = |expr: &Expr| {
            matches!(
                expr.kind,
                ExprKind::Op { op: Op::BeginInvocationInterlockEXT | Op::EndInvocationInterlockEXT, .. }
            )
        };
        if self.dialect.enabled.contains(Extension::ARB_fragment_shader_interlock)
            && self.b.module.exprs.values().any(is_interlock)
        {
            default_to(&INTERLOCKS, &[]);
        }
        match stage {
            Stage::TessEvaluation => {
                [&SPACINGS[..], &ORDERS].into_iter().for_each(|group| default_to(group, &[]))
            }
            Stage::Geometry => default_to(&[Mode::Invocations], &[Operand::Number(1)]),
            Stage::Fragment if self.dialect.is_vulkan() => default_to(&[Mode::OriginUpperLeft], &[]),
            Stage::Fragment => default_to(&[Mode::OriginLowerLeft, Mode::OriginUpperLeft], &[]),
            Stage::Compute | Stage::Task | Stage::Mesh if has_size || rate.iter().all(Option::is_none) => {
                let size = self.local_size();
                let operand = |size| {
                    self.b
                        .cx
                        .constants
                        .bits(size)
                        .map_or(Operand::Id(size), |bits| Operand::Number(bits as u32))
                };
                default_to(&[Mode::LocalSize], &size.map(operand));
            }
            _ => {}
        }
        if modes.has(Mode::PostDepthCoverage)
            && self.dialect.enabled.contains(Extension::ARB_post_depth_coverage)
        {
            modes.add(Mode::EarlyFragmentTests);
        }
        if let Some(Entity::Constant(is_enabled)) = self.scopes.get(sym::gl_EnableOpacityMicromapEXT) {
            modes.set(Mode::OpacityMicromapIdKHR, &[Operand::Id(is_enabled)]);
        }
        if !self.lang.layout.xfb_strides.is_empty() {
            modes.add(Mode::Xfb);
        }
    }

    /// A stride or a pragma may follow the outputs that it applies to.
    fn apply_output_defaults(&mut self) {
        for output in
            self.b.module.variables.values_mut().filter(|variable| variable.class == StorageClass::Output)
        {
            let Layout { is_invariant, xfb_strides, .. } = &self.lang.layout;
            let buffer = output.decorations.number(Decoration::XfbBuffer).unwrap_or(0);
            if let Some(&stride) =
                xfb_strides.get(&buffer).filter(|_| !output.decorations.has(Decoration::XfbStride))
            {
                output.decorations.set_number(Decoration::XfbStride, stride);
            }
            if *is_invariant {
                output.decorations.add(Decoration::Invariant);
            }
        }
    }

    /// Mesh shading and ray tracing are each two dialects of SPIR-V, and the extensions in use say which.
    fn pick_vendor(&mut self, stage: Stage) {
        let (vendors, common, capability) = match stage {
            Stage::Vertex | Stage::TessControl | Stage::TessEvaluation | Stage::Geometry | Stage::Compute => {
                return;
            }
            Stage::Task | Stage::Mesh | Stage::Fragment => {
                (Extension::NV_mesh_shader, Extension::EXT_mesh_shader, Capability::MeshShadingNV)
            }
            _ => (Extension::NV_ray_tracing, Extension::EXT_ray_tracing, Capability::RayTracingNV),
        };
        if self.dialect.enabled.contains(vendors) && !self.dialect.enabled.contains(common) {
            self.need(capability);
        }
    }

    /// A geometry shader with a `passthrough` input gives the primitive that it takes.
    fn imply_passed_output(&self, modes: &mut Annotations<Mode>) {
        let module = &self.b.module;
        if module.variables.values().any(|input| input.decorations.has(Decoration::PassthroughNV))
            && let Some(&(_, output, count)) = PASSED_THROUGH.iter().find(|row| modes.has(row.0))
        {
            if !OUTPUTS.iter().any(|&mode| modes.has(mode)) {
                modes.add(output);
            }
            if !modes.has(Mode::OutputVertices) {
                modes.set_number(Mode::OutputVertices, count);
            }
        }
    }
}
