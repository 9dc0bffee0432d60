//! Finds the entry points, and turns their attributes into execution modes.

use nanoshade_ir::spv::{Decoration, ExecutionMode};
use nanoshade_ir::typed::{Function, FunctionId};
use nanoshade_ir::{Annotations, EntryPoint, Operand, Span, Stage, Symbol, Type};

use super::declarations::functions::Declaration;
use super::declarations::qualifiers::Words;
use super::scope::ScopeId;
use super::{Checker, Entity};

/// The attributes that each stage must have, as the modes that any of which shows it.
const REQUIRED: [(&[Stage], &str, &[ExecutionMode]); 5] = {
    use {ExecutionMode as M, Stage::*};
    [
        (&[Compute, Task, Mesh], "numthreads", &[M::LocalSize]),
        (&[Geometry], "maxvertexcount", &[M::OutputVertices]),
        (&[TessControl], "outputcontrolpoints", &[M::OutputVertices]),
        (&[TessEvaluation], "domain", &[M::Triangles, M::Quads, M::Isolines]),
        (&[Mesh], "outputtopology", &[M::OutputPoints, M::OutputLinesEXT, M::OutputTrianglesEXT]),
    ]
};

/// The modes of which an entry point can have only one.
const EXCLUSIVE: [[ExecutionMode; 3]; 4] = {
    use ExecutionMode as M;
    [
        [M::Triangles, M::Quads, M::Isolines],
        [M::SpacingEqual, M::SpacingFractionalEven, M::SpacingFractionalOdd],
        [M::StencilRefUnchangedFrontAMD, M::StencilRefGreaterFrontAMD, M::StencilRefLessFrontAMD],
        [M::StencilRefUnchangedBackAMD, M::StencilRefGreaterBackAMD, M::StencilRefLessBackAMD],
    ]
};

/// Whether a mode that an attribute gives means anything in `stage`.
fn applies(mode: ExecutionMode, stage: Stage) -> bool {
    use ExecutionMode as M;
    match mode {
        M::LocalSize => matches!(stage, Stage::Compute | Stage::Task | Stage::Mesh),
        M::OutputPoints | M::OutputLinesEXT | M::OutputTrianglesEXT => stage == Stage::Mesh,
        M::OutputVertices => matches!(stage, Stage::Geometry | Stage::TessControl),
        M::Invocations => stage == Stage::Geometry,
        M::EarlyFragmentTests | M::PostDepthCoverage | M::DepthUnchanged => stage == Stage::Fragment,
        M::EarlyAndLateFragmentTestsAMD => stage == Stage::Fragment,
        _ if (M::StencilRefUnchangedFrontAMD..=M::StencilRefLessBackAMD).contains(&mode) => {
            stage == Stage::Fragment
        }
        M::Triangles | M::Quads | M::Isolines | M::VertexOrderCw | M::VertexOrderCcw => {
            is_tessellation(stage)
        }
        M::SpacingEqual | M::SpacingFractionalEven | M::SpacingFractionalOdd => is_tessellation(stage),
        _ => true,
    }
}

fn is_tessellation(stage: Stage) -> bool {
    matches!(stage, Stage::TessControl | Stage::TessEvaluation)
}

impl Checker<'_> {
    pub fn find_entry_points(&mut self) {
        self.b.span = Span::NONE;
        let options = &self.b.cx.options;
        let Some(stage) = options.stage else { return self.find_library_entries() };
        let source_name = options.source_entry_point.as_deref().unwrap_or(options.entry_name()).to_owned();
        let name = self.b.cx.symbols.intern(self.b.cx.options.entry_name());
        match self.defined_function(&source_name) {
            Some(function) => self.add_entry_point(name, stage, function),
            None if self.follows_glslang() => {
                self.b.cx.warning(
                    "no-entry-point",
                    Span::NONE,
                    format!("Entry point not found: `{source_name}`"),
                );
                let body = Some(self.b.block([]));
                let function =
                    self.b.function(Function { body, ..Function::new(name, Type::VOID, Span::NONE) });
                self.lang.functions.all.insert(function, Default::default());
                self.add_entry_point(name, stage, function);
            }
            None if self.b.cx.diagnostics.error_count() > 0 => {}
            None => _ = self.error(format!("the entry point `{source_name}` is not defined")),
        }
    }

    fn find_library_entries(&mut self) {
        let staged = |(function, declaration): (_, &Declaration)| {
            Some((function, declaration.attributes.as_ref()?.stage.filter(|_| declaration.has_body)?))
        };
        let entries: Vec<_> = self.lang.functions.all.iter().filter_map(staged).collect();
        if entries.is_empty() && self.b.cx.diagnostics.error_count() == 0 {
            self.error("there is no entry point")
                .help("give the shader's stage, or mark functions with `[shader(\"...\")]`");
        }
        for (function, stage) in entries {
            self.add_entry_point(self.b.module[function].name, stage, function);
        }
    }

    /// The last function with a body that has this name, which may be a path.
    fn defined_function(&mut self, path: &str) -> Option<FunctionId> {
        let (scope, name) = match path.rsplit_once("::") {
            Some((scope, name)) => (self.joined_scope(scope)?, self.intern(name)),
            None => (ScopeId::GLOBAL, self.intern(path)),
        };
        let Entity::Functions(set) = self.lang.names.members(scope, name).next()? else { return None };
        self.overloads(set).iter().copied().rfind(|&function| self.lang.functions.all[function].has_body)
    }

    fn add_entry_point(&mut self, name: Symbol, stage: Stage, function: FunctionId) {
        let declaration = &self.lang.functions.all[function];
        let (attributes, words) = (declaration.attributes.clone().unwrap_or_default(), declaration.words);
        self.b.span = self.b.module[function].span;
        self.meet_requirements(Some(&attributes));
        self.check(self.b.module[function].receiver.is_none(), "a member function cannot be an entry point");

        let mut modes = self.stage_modes(attributes.modes, stage, words);
        self.add_option_modes(&mut modes);
        if let (Some(name), Stage::TessControl) = (attributes.patch_function, stage) {
            self.link_patch_function(function, name);
        }
        self.b.module.entry_points.push(EntryPoint { name, stage, function, modes });
    }

    /// Those of the attributes' `modes` that apply to `stage`, checked, and with its defaults.
    fn stage_modes(
        &mut self,
        mut modes: Annotations<ExecutionMode>,
        stage: Stage,
        words: Words,
    ) -> Annotations<ExecutionMode> {
        if is_tessellation(stage) && modes.has(ExecutionMode::OutputPoints) {
            modes.add(ExecutionMode::PointMode);
        }
        let topologies = [
            ExecutionMode::VertexOrderCw,
            ExecutionMode::VertexOrderCcw,
            ExecutionMode::OutputPoints,
            ExecutionMode::OutputLinesEXT,
        ];
        self.check(
            stage != Stage::TessControl
                || self.follows_glslang()
                || topologies.iter().any(|&mode| modes.has(mode)),
            "a hull shader needs a suitable `[outputtopology(...)]`",
        );
        modes.retain(|mode| applies(mode, stage));
        if stage == Stage::Compute && self.follows_glslang() && !modes.has(ExecutionMode::LocalSize) {
            modes.set(ExecutionMode::LocalSize, &[Operand::Number(1); 3]);
        } else if stage == Stage::Geometry && !modes.has(ExecutionMode::Invocations) {
            modes.set_number(ExecutionMode::Invocations, 1);
        } else if stage == Stage::Fragment && words.contains(Words::HELPER_LANES) {
            modes.add(ExecutionMode::RequireFullQuadsKHR);
            modes.add(ExecutionMode::MaximallyReconvergesKHR);
        }
        for (stages, attribute, any_of) in REQUIRED {
            if stages.contains(&stage) && !any_of.iter().any(|&mode| modes.has(mode)) {
                self.error(format!("a {} shader needs a suitable `[{attribute}(...)]`", stage.description()));
            }
        }
        for exclusive in EXCLUSIVE {
            self.check(
                exclusive.iter().filter(|&&mode| modes.has(mode)).count() <= 1,
                "the attributes of this entry point contradict one another",
            );
        }
        modes
    }

    fn add_option_modes(&self, modes: &mut Annotations<ExecutionMode>) {
        let options = &self.b.cx.options.hlsl;
        if options.maximal_reconvergence {
            modes.add(ExecutionMode::MaximallyReconvergesKHR);
        }
        let denormals = options.preserve_denormals.map(|keeps| {
            if keeps { ExecutionMode::DenormPreserve } else { ExecutionMode::DenormFlushToZero }
        });
        for mode in denormals
            .into_iter()
            .chain(options.strict_ieee.then_some(ExecutionMode::SignedZeroInfNanPreserve))
        {
            modes.set_number(mode, 32);
        }
    }

    fn link_patch_function(&mut self, entry: FunctionId, name: Symbol) {
        let text = self.text(name).to_owned();
        let Some(function) = self.defined_function(&text).filter(|&function| function != entry) else {
            self.error_about(name, "is named as the patch-constant function, but is not defined");
            return;
        };
        for each in [entry, function] {
            self.b.module[each]
                .decorations
                .set_number(Decoration::PatchConstants, function.into_raw().into_u32());
        }
    }
}
