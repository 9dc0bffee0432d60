//! The layout of the stage as a whole (4.4.1, 4.4.2), which becomes the execution modes of its entry point.

use std::fmt;

use nanoshade_ir::spv::{Capability, Decoration, ExecutionMode as Mode, StorageClass};
use nanoshade_ir::typed::{Expr, ExprId, ExprKind, FunctionId};
use nanoshade_ir::{
    Annotations, Const, ConstKind, EntryPoint, Op, Operand, Scalar, Span, Stage, Symbol, Type,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Checker;
use super::qualifiers::{Qualifiers, Setting};
use super::stage_io::INPUTS;
use crate::check::Entity;
use crate::{Extension, sym};

#[derive(Default)]
pub struct Layout {
    pub main: Option<FunctionId>,
    pub modes: Annotations<Mode>,
    /// Whether a pragma has made all outputs invariant.
    pub is_invariant: bool,
    /// The stride that a default qualifier has given each transform feedback buffer.
    xfb_strides: FxHashMap<u32, u32>,
    /// The `LocalSize` and `LocalSizeId` settings.
    workgroup: Annotations<Setting>,
    pub constant_ids: FxHashSet<u32>,
}

const SPACINGS: [Mode; 3] = [Mode::SpacingEqual, Mode::SpacingFractionalEven, Mode::SpacingFractionalOdd];
const ORDERS: [Mode; 2] = [Mode::VertexOrderCcw, Mode::VertexOrderCw];
const DOMAINS: [Mode; 3] = [Mode::Triangles, Mode::Quads, Mode::Isolines];
const OUTPUTS: [Mode; 5] = [
    Mode::OutputPoints,
    Mode::OutputLineStrip,
    Mode::OutputTriangleStrip,
    Mode::OutputLinesEXT,
    Mode::OutputTrianglesEXT,
];
const DEPTHS: [Mode; 3] = [Mode::DepthGreater, Mode::DepthLess, Mode::DepthUnchanged];

const INTERLOCKS: [Mode; 6] = [
    Mode::PixelInterlockOrderedEXT,
    Mode::PixelInterlockUnorderedEXT,
    Mode::SampleInterlockOrderedEXT,
    Mode::SampleInterlockUnorderedEXT,
    Mode::ShadingRateInterlockOrderedEXT,
    Mode::ShadingRateInterlockUnorderedEXT,
];

/// A shader may have just one mode of each group.
const EXCLUSIVE: [&[Mode]; 7] = [&SPACINGS, &ORDERS, &DOMAINS, &OUTPUTS, &INPUTS, &DEPTHS, &INTERLOCKS];

pub fn are_rivals(mode: Mode, other: Mode) -> bool {
    mode != other && EXCLUSIVE.iter().any(|group| group.contains(&mode) && group.contains(&other))
}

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
    /// Holds a layout to the limits, each of which is given here with its default.
    fn check_limits(&mut self, qualifiers: &Qualifiers) {
        let is_nv = !self.dialect.enabled.contains(Extension::EXT_mesh_shader);
        let (vendor, primitives, sizes) =
            if is_nv { ("NV", 512, [32, 1, 1]) } else { ("EXT", 256, [128; 3]) };
        let mut limit = |value: Option<u32>, name: fmt::Arguments, default| {
            let Some((value, name)) = value.map(|value| (value, name.to_string())) else { return };
            let most = self.b.cx.options.limit(&name, default);
            if i64::from(value) > most {
                self.b.cx.error(self.b.span, format!("{value} is above the limit `{name}`, {most}"));
            }
        };
        let vertices = qualifiers.modes.number(Mode::OutputVertices);
        let axes = [(0, 'X'), (1, 'Y'), (2, 'Z')]
            .map(|(axis, letter)| (qualifiers.settings.number(Setting::LocalSize(axis)), letter));
        match self.dialect.stage {
            Some(Stage::Geometry) => limit(vertices, format_args!("MaxGeometryOutputVertices"), 256),
            Some(Stage::TessControl) => limit(vertices, format_args!("MaxPatchVertices"), 32),
            Some(Stage::Compute) => {
                for ((size, axis), default) in axes.into_iter().zip([1024, 1024, 64]) {
                    limit(size, format_args!("MaxComputeWorkGroupSize{axis}"), default);
                }
            }
            Some(stage @ (Stage::Task | Stage::Mesh)) => {
                for ((size, axis), default) in axes.into_iter().zip(sizes) {
                    limit(size, format_args!("Max{stage:?}WorkGroupSize{axis}_{vendor}"), default);
                }
                limit(vertices, format_args!("MaxMeshOutputVertices{vendor}"), 256);
                let count = qualifiers.modes.number(Mode::OutputPrimitivesEXT);
                limit(count, format_args!("MaxMeshOutputPrimitives{vendor}"), primitives);
            }
            _ => {}
        }
    }

    /// `layout(...) in;` or `layout(...) out;`
    pub(super) fn stage_layout(&mut self, qualifiers: &Qualifiers) {
        self.check_limits(qualifiers);
        let is_zero = |mode| qualifiers.modes.number(mode) == Some(0);
        let is_empty_patch = self.dialect.stage == Some(Stage::TessControl) && is_zero(Mode::OutputVertices);
        self.check(!is_empty_patch && !is_zero(Mode::Invocations), "there must be at least one invocation");
        self.add_modes(&qualifiers.modes);
        for decoration in qualifiers.decorations.iter() {
            self.lang.defaults.output.set(decoration.kind, &decoration.operands);
        }
        let defaults = &mut self.lang.defaults.output;
        if let Some(stride) = defaults.number(Decoration::XfbStride) {
            defaults.remove(Decoration::XfbStride);
            let earlier = self
                .lang
                .layout
                .xfb_strides
                .insert(defaults.number(Decoration::XfbBuffer).unwrap_or(0), stride);
            self.check(
                earlier.is_none_or(|earlier| earlier == stride),
                "this contradicts the buffer's earlier `xfb_stride`",
            );
        }
        for setting in qualifiers.settings.iter() {
            let earlier = self.lang.layout.workgroup.get(setting.kind);
            self.check(
                earlier.is_none_or(|earlier| *earlier == *setting.operands),
                "this contradicts the earlier workgroup size",
            );
            let is_zero = matches!(
                (setting.kind, &setting.operands[..]),
                (Setting::LocalSize(_), [Operand::Number(0)])
            );
            self.check(!is_zero, "a workgroup size must be at least 1");
            if let (Setting::TileRate(0 | 1), [Operand::Number(rate)]) = (setting.kind, &setting.operands[..])
            {
                self.check(rate.is_power_of_two(), "a tile's shading rate must be a power of 2");
            }
            self.lang.layout.workgroup.set(setting.kind, &setting.operands);
        }
        for id in self.b.module.globals.clone() {
            if self.b.module[id].class.is_stage_io() && Some(self.b.module[id].class) == qualifiers.class {
                let ty = self.with_vertex_count(&self.b.module[id].clone());
                self.resize(id, ty);
            }
        }
    }

    pub(super) fn add_modes(&mut self, modes: &Annotations<Mode>) {
        for mode in modes.iter() {
            let known = &self.lang.layout.modes;
            if known.iter().any(|other| are_rivals(mode.kind, other.kind))
                || known.get(mode.kind).is_some_and(|old| *old != *mode.operands)
            {
                self.error("this layout contradicts an earlier one");
            } else {
                self.lang.layout.modes.set(mode.kind, &mode.operands);
            }
        }
    }

    pub(super) fn claim_constant_id(&mut self, id: u32) {
        if !self.lang.layout.constant_ids.insert(id) {
            self.error(format!("`constant_id` {id} is already in use"));
        }
    }

    fn local_size(&mut self) -> [Const; 3] {
        [0, 1, 2].map(|axis| {
            let (workgroup, constants) = (&self.lang.layout.workgroup, &mut self.b.cx.constants);
            let default = constants.u32(workgroup.number(Setting::LocalSize(axis)).unwrap_or(1));
            match workgroup.number(Setting::LocalSizeId(axis)) {
                Some(id) => constants
                    .intern(Type::U32, ConstKind::Specialization { id, name: Symbol::EMPTY, default }),
                None => default,
            }
        })
    }

    /// `gl_WorkGroupSize`
    pub(super) fn workgroup_size(&mut self) -> ExprId {
        if self.lang.layout.workgroup.is_empty() {
            return self.fail("`gl_WorkGroupSize` cannot be used before the workgroup size is declared");
        }
        let size = self.local_size();
        let size = self.b.cx.constants.composite(Type::vector(Scalar::U32, 3), &size);
        self.b.constant(size)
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

    /// Makes `main` the entry point, with the modes that the shader has declared and those that are implied.
    pub(super) fn finish_stage(&mut self, stage: Stage) {
        self.b.span = Span::NONE;
        let mut modes = std::mem::take(&mut self.lang.layout.modes);
        if stage == Stage::Geometry {
            self.imply_passed_output(&mut modes);
        }
        // What is missing after an error may be missing because of it.
        let options = &self.b.cx.options;
        let is_checked =
            options.is_whole_stage && !options.exports_functions && self.b.cx.diagnostics.error_count() == 0;
        for (_, group, example) in
            REQUIRED.iter().filter(|(required_of, ..)| is_checked && *required_of == stage)
        {
            if !group.iter().any(|&mode| modes.has(mode)) {
                self.error(format!(
                    "a {} shader must declare a layout such as `{example}`",
                    stage.description()
                ));
            }
        }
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
        if self.dialect.enabled.contains(Extension::EXT_opacity_micromap) {
            self.need(Capability::RayTracingOpacityMicromapEXT);
        }
        if !self.lang.layout.xfb_strides.is_empty() {
            modes.add(Mode::Xfb);
        }
        self.pick_vendor(stage);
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
        let Some(function) = self.lang.layout.main else {
            self.check(!is_checked, "Missing entry point: each stage requires a `void main()`");
            return;
        };
        let cx = &mut *self.b.cx;
        let name = cx.symbols.intern(cx.options.entry_name());
        self.b.module.entry_points.push(EntryPoint { name, stage, function, modes });
    }
}
