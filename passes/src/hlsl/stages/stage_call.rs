//! Calls a function of the shader's with a stage variable for each of its parameters and for its result.

use nanoshade_ir::spv::{BuiltIn, Decoration, ExecutionMode, StorageClass};
use nanoshade_ir::typed::{Builder, ExprId, FunctionId, Mode, Parameter, PlaceKind, Steps, VariableId};
use nanoshade_ir::{Contents, Stage, Type, Variable};

use super::mesh_outputs::MESH_OUTPUTS;

pub(super) struct StageCall<'a, 'b> {
    pub b: &'a mut Builder<'b>,
    /// The position of the entry point.
    pub entry: usize,
    /// Whether the function runs once for a whole patch.
    pub is_per_patch: bool,
}

impl StageCall<'_, '_> {
    fn stage(&self) -> Stage {
        self.b.module.entry_points[self.entry].stage
    }

    pub fn call(&mut self, function: FunctionId, result_name: &str) -> ExprId {
        let declared = self.b.module[function].clone();
        let result = (declared.result != Type::VOID).then(|| {
            let name = self.b.cx.symbols.intern(result_name);
            let variable = Variable::new(name, declared.result, StorageClass::Output, declared.span);
            self.output(Variable { decorations: declared.decorations.clone(), ..variable })
        });
        let (mut steps, mut arguments, mut outputs) = (Steps::new(), Vec::new(), Vec::new());
        for (position, &parameter) in declared.parameters.iter().enumerate() {
            let variable = self.b.module[parameter.variable].clone();
            self.b.span = variable.span;
            let special = self.special_argument(parameter, position);
            arguments.push(special.unwrap_or_else(|| {
                let input = (parameter.mode != Mode::Out).then(|| self.input(variable.clone()));
                if let (Some(input), Mode::In) = (input, parameter.mode) {
                    return input;
                }
                let local = self.b.local(variable.name, variable.ty, input, &mut steps);
                outputs.push((self.output(variable), local));
                self.b.address(local)
            }));
        }
        self.b.span = declared.span;
        let call = self.b.call(function, &arguments);
        steps.push(result.map_or(call, |result| self.store(result, call)));
        for (output, local) in outputs {
            let value = self.b.load(local);
            steps.push(self.store(output, value));
        }
        self.b.effects(steps)
    }

    pub fn global(&mut self, mut variable: Variable, class: StorageClass) -> VariableId {
        let decorations = &mut variable.decorations;
        match class {
            StorageClass::Input | StorageClass::Output => {
                decorations.retain(|kind| {
                    !matches!(kind, Decoration::NonWritable | Decoration::PatchConstants | Decoration::Offset)
                });
                decorations.set_number(Decoration::Entry, self.entry as u32);
            }
            _ => decorations.retain(|kind| !matches!(kind, Decoration::NonWritable | Decoration::Semantic)),
        }
        self.b.global(Variable { class, ..variable })
    }

    fn load(&mut self, variable: VariableId) -> ExprId {
        let place = self.b.whole(variable);
        self.b.load(place)
    }

    fn input(&mut self, mut variable: Variable) -> ExprId {
        let (stage, decorations) = (self.stage(), &mut variable.decorations);
        let primitive = decorations.number(Decoration::InputPrimitive).filter(|_| stage == Stage::Geometry);
        let is_patch = decorations.has(Decoration::InputPatch) || decorations.has(Decoration::OutputPatch);
        if primitive.is_some() || is_patch {
            decorations.add(Decoration::Arrayed);
        } else if stage == Stage::TessEvaluation {
            decorations.add(Decoration::Patch);
        }
        if let Some(mode) = primitive {
            self.set_primitive(ExecutionMode(mode), variable.ty);
        }
        let variable = self.global(variable, StorageClass::Input);
        self.load(variable)
    }

    /// A hull shader makes one element of each of its outputs.
    fn output(&mut self, mut variable: Variable) -> VariableId {
        if self.is_per_patch {
            variable.decorations.add(Decoration::Patch);
        } else if self.stage() == Stage::TessControl {
            let count = self.b.module.entry_points[self.entry].modes.number(ExecutionMode::OutputVertices);
            variable.ty = self.b.cx.array_of(variable.ty, count.unwrap_or(1).max(1));
            variable.decorations.add(Decoration::Arrayed);
        }
        self.global(variable, StorageClass::Output)
    }

    fn store(&mut self, output: VariableId, value: ExprId) -> ExprId {
        let mut place = self.b.whole(output);
        if self.b.module[output].decorations.has(Decoration::Arrayed) {
            let index = self.invocation();
            place = self.b.place(PlaceKind::Index { base: place, index });
        }
        self.b.assign(place, value)
    }

    /// The number of a hull shader's control point. `map-semantics` merges the variables for it.
    pub fn invocation(&mut self) -> ExprId {
        let variable =
            Variable::for_builtin(BuiltIn::InvocationId, Type::U32, StorageClass::Input, self.b.span);
        let variable = self.global(variable, StorageClass::Input);
        self.load(variable)
    }

    /// The argument for a parameter that is no plain input or output.
    fn special_argument(&mut self, parameter: Parameter, position: usize) -> Option<ExprId> {
        let (mut variable, stage) = (self.b.module[parameter.variable].clone(), self.stage());
        let (has, types) = (|kind| variable.decorations.has(kind), &self.b.cx.types);
        let stream = types
            .as_struct(variable.ty)
            .and_then(|id| types[id].decorations.number(Decoration::OutputStream));
        let class = match (stage, position) {
            (Stage::Geometry, _) if let Some(mode) = stream => {
                return Some(self.stream(variable, ExecutionMode(mode)));
            }
            (Stage::Mesh, _) if let Some(role) = MESH_OUTPUTS.into_iter().find(|&role| has(role)) => {
                return Some(self.mesh_output(parameter, role));
            }
            _ if self.is_per_patch && (has(Decoration::InputPatch) || has(Decoration::OutputPatch)) => {
                return self.patch(&variable);
            }
            (Stage::Mesh, _) if has(Decoration::MeshPayload) => StorageClass::TaskPayloadWorkgroupEXT,
            (Stage::AnyHit | Stage::ClosestHit | Stage::Miss, 0) => StorageClass::IncomingRayPayloadKHR,
            (Stage::AnyHit | Stage::ClosestHit, 1) => StorageClass::HitAttributeKHR,
            (Stage::Callable, 0) => StorageClass::IncomingCallableDataKHR,
            _ if let Some((class, block)) =
                types.as_pointer(variable.ty).filter(|(class, _)| class.is_resource()) =>
            {
                let buffer = self.global(Variable { ty: block, ..variable }, class);
                let buffer = self.b.whole(buffer);
                return Some(self.b.address(buffer));
            }
            // DXC takes no notice of `uniform` on a number.
            _ if (has(Decoration::UniformParameter) && !self.b.cx.options.follows_dxc())
                || types.contents(variable.ty).contains(Contents::HANDLE) =>
            {
                if types.innermost(variable.ty).is_matrix() {
                    let is_row_major = self.b.cx.options.hlsl.row_major;
                    variable.decorations.add(if is_row_major {
                        Decoration::ColMajor
                    } else {
                        Decoration::RowMajor
                    });
                }
                StorageClass::UniformConstant
            }
            _ => return None,
        };
        if parameter.mode != Mode::In
            && matches!(
                class,
                StorageClass::UniformConstant
                    | StorageClass::HitAttributeKHR
                    | StorageClass::TaskPayloadWorkgroupEXT
            )
        {
            self.b.cx.error(variable.span, "this parameter of an entry point can only be read");
        }
        // A payload is changed where it is, since the shader may end at any point.
        let global = self.global(variable, class);
        let place = self.b.whole(global);
        Some(if parameter.mode == Mode::In { self.b.load(place) } else { self.b.address(place) })
    }

    /// The control points that the hull shader itself has read or made.
    fn patch(&mut self, parameter: &Variable) -> Option<ExprId> {
        let class = if parameter.decorations.has(Decoration::InputPatch) {
            StorageClass::Input
        } else {
            StorageClass::Output
        };
        let is_own = |&id: &VariableId| {
            let Variable { class: own, decorations, .. } = &self.b.module[id];
            *own == class
                && decorations.has(Decoration::Arrayed)
                && decorations.number(Decoration::Entry) == Some(self.entry as u32)
        };
        match self.b.module.globals.iter().copied().find(is_own) {
            Some(points) if self.b.module[points].ty == parameter.ty => Some(self.load(points)),
            None if class == StorageClass::Input => None,
            _ => {
                self.b.cx.error(
                    parameter.span,
                    "this patch differs from the hull shader's in its type or its size",
                );
                Some(self.b.error())
            }
        }
    }
}
