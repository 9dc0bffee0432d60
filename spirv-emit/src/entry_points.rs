//! Entry points, their interfaces and their execution modes.

use cranelift_entity::EntitySet;
use nanoshade_ir::options::{Api, Version};
use nanoshade_ir::spv::{BuiltIn, Capability, Decoration, ExecutionMode, ExecutionModel};
use nanoshade_ir::ssa::{FunctionId, GlobalId, Module};
use nanoshade_ir::{Annotation, Const, Context, EntryPoint, Op, Operand, Scalar, Stage, Type};
use smallvec::SmallVec;

use crate::section::{Words, string};
use crate::target::Feature;
use crate::{Emitter, Id};

/// The outputs that an entry point must say that it writes, each with the mode that does.
const REPLACED: [(BuiltIn, ExecutionMode); 2] = [
    (BuiltIn::FragDepth, ExecutionMode::DepthReplacing),
    (BuiltIn::FragStencilRefEXT, ExecutionMode::StencilRefReplacingEXT),
];

/// For each entry point whose workgroup size cannot be a plain `LocalSize`, that size as a vector.
pub(crate) fn specializable_workgroup_sizes(
    cx: &mut Context,
    module: &Module,
) -> SmallVec<[Option<Const>; 1]> {
    let size = |entry_point: &EntryPoint<FunctionId>| {
        let dimensions = entry_point.modes.get(ExecutionMode::LocalSize)?;
        let is_tiled = entry_point.modes.has(ExecutionMode::TileShadingRateQCOM);
        dimensions.iter().find(|each| is_tiled || matches!(each, Operand::Id(_)))?;
        let as_constant = |dimension: &Operand| match *dimension {
            Operand::Id(constant) => constant,
            Operand::Number(number) => cx.constants.u32(number),
            Operand::Text(_) => cx.constants.u32(1),
        };
        let dimensions: Vec<_> = dimensions.iter().map(as_constant).collect();
        Some(cx.constants.composite(Type::vector(Scalar::U32, 3), &dimensions))
    };
    module.entry_points.iter().map(size).collect()
}

impl Emitter<'_> {
    pub fn entry_point(&mut self, entry_point: &EntryPoint<FunctionId>, workgroup_size: Option<Const>) {
        let (module, function) = (self.module, self.function_id(entry_point.function));
        let model = match (entry_point.stage, self.requirements.has(Capability::MeshShadingNV)) {
            (Stage::Task, true) => ExecutionModel::TaskNV,
            (Stage::Mesh, true) => ExecutionModel::MeshNV,
            (stage, _) => stage.execution_model(),
        };
        match model.requirement().capabilities {
            // Other capabilities imply this one, but do not bring its extension.
            [_, Capability::RayTracingKHR] if !self.requirements.has(Capability::RayTracingNV) => {
                self.requirements.capability(Capability::RayTracingKHR);
            }
            _ => self.requirements.add(model.requirement()),
        }

        let start = self.entry_points.begin();
        self.entry_points.extend(&[model.0, function]);
        string(&self.cx.symbols[entry_point.name]).for_each(|word| self.entry_points.push(word));
        let used = self.used_globals(entry_point.function);
        let lists_everything = self.cx.options.spirv >= Version::new(1, 4);
        let mut unlisted = used.clone();

        let list = |emitter: &mut Self, global: GlobalId| {
            let variable = &module.globals[global].variable;
            let is_used = used.contains(global);

            let is_listed = match variable.class.is_stage_io() {
                true => is_used || module.entry_points.len() == 1,
                false => is_used && lists_everything,
            };
            if is_listed {
                let id = emitter.global(global);
                emitter.entry_points.push(id);
            }
        };
        for &global in &module.interface {
            unlisted.remove(global);
            list(self, global);
        }
        unlisted.iter().for_each(|global| list(self, global));
        self.entry_points.end(start, Op::EntryPoint);

        let has = |mode| entry_point.modes.has(mode);
        if entry_point.stage == Stage::Fragment
            && !(has(ExecutionMode::OriginUpperLeft) || has(ExecutionMode::OriginLowerLeft))
        {
            let is_vulkan = self.cx.options.api == Api::Vulkan;
            let origin =
                if is_vulkan { ExecutionMode::OriginUpperLeft } else { ExecutionMode::OriginLowerLeft };
            self.mode(function, origin, &[]);
        }
        for Annotation { kind, operands } in entry_point.modes.iter() {
            match workgroup_size.filter(|_| *kind == ExecutionMode::LocalSize) {
                // A tile shading rate excludes the mode, and leaves the size only as `gl_WorkGroupSize`.
                Some(size) if has(ExecutionMode::TileShadingRateQCOM) => {
                    if self.cx.options.spirv < Version::new(1, 6) {
                        self.workgroup_size_builtin(size);
                    }
                }
                Some(size) => self.specializable_workgroup_size(function, size),
                None => self.mode(function, *kind, operands),
            }
        }
        if entry_point.stage == Stage::Fragment {
            for builtin in used.iter().filter_map(|global| module.globals[global].variable.builtin()) {
                for (_, mode) in
                    REPLACED.into_iter().filter(|&(output, mode)| output == builtin && !has(mode))
                {
                    self.mode(function, mode, &[]);
                }
            }
        }
    }

    /// The globals that `root` and the functions that it calls mention.
    pub fn used_globals(&self, root: FunctionId) -> EntitySet<GlobalId> {
        let (mut globals, mut functions) = (EntitySet::new(), EntitySet::new());
        functions.insert(root);
        let mut pending = SmallVec::<[FunctionId; 8]>::from_slice(&[root]);
        while let Some(function) = pending.pop() {
            let reached = &self.reached[self.function_ids[function].position];
            globals.extend(reached.globals.iter().copied());
            pending.extend(reached.callees.iter().copied().filter(|&callee| functions.insert(callee)));
        }
        globals
    }

    fn mode(&mut self, function: Id, mode: ExecutionMode, operands: &[Operand]) {
        self.requirements.add(mode.requirement());
        let mut words = Words::from_slice(&[function, mode.0]);
        self.push_operands(&mut words, operands);
        let has_ids = operands.iter().any(|operand| matches!(operand, Operand::Id(_)));
        if has_ids {
            self.requirements.feature(Feature::ModeId(mode));
        }
        self.modes.write(if has_ids { Op::ExecutionModeId } else { Op::ExecutionMode }, &words);
    }

    /// SPIR-V 1.6 deprecates the builtin, which in any version would apply to every entry point.
    fn specializable_workgroup_size(&mut self, function: Id, size: Const) {
        let constants = &self.cx.constants;
        let dimensions = constants.parts(size).iter().copied();
        if self.cx.options.spirv >= Version::new(1, 6) || self.module.entry_points.len() > 1 {
            let ids: Vec<_> = dimensions.map(Operand::Id).collect();
            return self.mode(function, ExecutionMode::LocalSizeId, &ids);
        }
        let default = |dimension| Operand::Number(constants.default_integer(dimension).unwrap_or(1) as u32);
        self.mode(function, ExecutionMode::LocalSize, &dimensions.map(default).collect::<Vec<_>>());
        self.workgroup_size_builtin(size);
    }

    fn workgroup_size_builtin(&mut self, size: Const) {
        let id = self.constant(size);
        self.decorations.write(Op::Decorate, &[id, Decoration::BuiltIn.0, BuiltIn::WorkgroupSize.0]);
    }
}
