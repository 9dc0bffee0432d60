//! The layout of the stage as a whole (4.4.1, 4.4.2), which becomes the execution modes of its entry point.

use std::fmt;

use nanoshade_ir::spv::{Decoration, ExecutionMode as Mode};
use nanoshade_ir::typed::{ExprId, FunctionId};
use nanoshade_ir::{Annotations, Const, ConstKind, Operand, Scalar, Stage, Symbol, Type};
use rustc_hash::{FxHashMap, FxHashSet};

use super::stage_io::INPUTS;
use crate::Extension;
use crate::glsl::Checker;
use crate::glsl::declarations::qualifiers::{Qualifiers, Setting};

#[derive(Default)]
pub struct Layout {
    pub main: Option<FunctionId>,
    pub modes: Annotations<Mode>,
    /// Whether a pragma has made all outputs invariant.
    pub is_invariant: bool,
    /// The stride that a default qualifier has given each transform feedback buffer.
    pub xfb_strides: FxHashMap<u32, u32>,
    /// The `LocalSize` and `LocalSizeId` settings.
    pub workgroup: Annotations<Setting>,
    pub constant_ids: FxHashSet<u32>,
}

pub(super) const SPACINGS: [Mode; 3] =
    [Mode::SpacingEqual, Mode::SpacingFractionalEven, Mode::SpacingFractionalOdd];
pub(super) const ORDERS: [Mode; 2] = [Mode::VertexOrderCcw, Mode::VertexOrderCw];
pub(super) const DOMAINS: [Mode; 3] = [Mode::Triangles, Mode::Quads, Mode::Isolines];
pub(super) const OUTPUTS: [Mode; 5] = [
    Mode::OutputPoints,
    Mode::OutputLineStrip,
    Mode::OutputTriangleStrip,
    Mode::OutputLinesEXT,
    Mode::OutputTrianglesEXT,
];
const DEPTHS: [Mode; 3] = [Mode::DepthGreater, Mode::DepthLess, Mode::DepthUnchanged];

pub(super) const INTERLOCKS: [Mode; 6] = [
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
    pub fn stage_layout(&mut self, qualifiers: &Qualifiers) {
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

    pub fn add_modes(&mut self, modes: &Annotations<Mode>) {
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

    pub fn claim_constant_id(&mut self, id: u32) {
        if !self.lang.layout.constant_ids.insert(id) {
            self.error(format!("`constant_id` {id} is already in use"));
        }
    }

    pub(super) fn local_size(&mut self) -> [Const; 3] {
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
    pub fn workgroup_size(&mut self) -> ExprId {
        if self.lang.layout.workgroup.is_empty() {
            return self.fail("`gl_WorkGroupSize` cannot be used before the workgroup size is declared");
        }
        let size = self.local_size();
        let size = self.b.cx.constants.composite(Type::vector(Scalar::U32, 3), &size);
        self.b.constant(size)
    }
}
