//! Writes an SSA module as SPIR-V.
//!
//! Words go straight into one buffer for each section. Whatever is first mentioned takes the next id and is
//! declared there and then, so the output depends on nothing but what the entry points and the interface reach.
//! Capabilities and extensions are inferred from what is written.

mod annotations;
mod constants;
mod contents;
mod control_flow;
mod debug;
mod entry_points;
mod functions;
mod globals;
mod inference;
mod instructions;
mod listing;
mod requirements;
mod section;
mod target;
mod types;

use cranelift_entity::SecondaryMap;
use nanoshade_ir::spv::Capability;
use nanoshade_ir::ssa::{FunctionId, GlobalId, Module};
use nanoshade_ir::{Const, Context, Forms, Op, Pass, Run, Span};

pub use crate::contents::{Contents, contents};
use crate::debug::Debug;
use crate::functions::{Body, FunctionState, Reached};
use crate::globals::GlobalState;
pub use crate::listing::{AssemblyError, Malformed, Style, assemble, disassemble};
use crate::requirements::Requirements;
use crate::section::Section;
use crate::types::TypeTable;

/// The pass.
pub const PASS: Pass =
    Pass::new("emit", "Writes SPIR-V, with the capabilities that it needs.", Run::Emit(run))
        .needs_absent(UNWRITABLE);

/// What SPIR-V cannot say.
const UNWRITABLE: Forms = Forms::MatrixOp
    .union(Forms::IrregularProduct)
    .union(Forms::DegenerateShape)
    .union(Forms::LooseHandle)
    .union(Forms::TexelOfValue)
    .union(Forms::InterpolatedValue)
    .union(Forms::UntracedCounter)
    .union(Forms::VertexAttribute)
    .union(Forms::FarJump)
    .union(Forms::AddressArgument)
    .union(Forms::WideSelect)
    .union(Forms::NonUniformMark);

const TOO_LARGE: &str = "this is too large for SPIR-V, whose instructions hold at most 65535 words";

const MAGIC_NUMBER: u32 = 0x0723_0203;
/// What the specification allows a tool that Khronos has not registered.
const GENERATOR: u32 = 0;

/// A result id. In a side table, 0 stands for one that has yet to be given out.
type Id = u32;

fn run(cx: &mut Context, module: Module) -> Vec<u32> {
    let workgroup_sizes = entry_points::specializable_workgroup_sizes(cx, &module);
    let zero = cx.constants.u32(0);
    let mut emitter = Emitter::new(cx, &module, zero);
    emitter.contents(&workgroup_sizes);
    emitter.finish().unwrap_or_else(|(span, message)| {
        // What the stage as a whole demands is reported at `main`.
        let main = module.roots().next().map_or(Span::NONE, |function| module[function].span);
        cx.error(if span == Span::NONE { main } else { span }, message);
        Vec::new()
    })
}

/// Where each instruction of the functions that `module` is written as comes from, in order.
pub fn origins(cx: &mut Context, module: &Module) -> Vec<Span> {
    let zero = cx.constants.u32(0);
    let mut emitter = Emitter { origins: Some(Vec::new()), ..Emitter::new(cx, module, zero) };
    module.roots().for_each(|function| _ = emitter.function_id(function));
    emitter.functions();
    let (ends, words) = (emitter.origins.unwrap_or_default(), emitter.code.into_words());
    let next =
        |&start: &usize| Some(start + (words[start] as usize >> 16).max(1)).filter(|&it| it < words.len());
    let span = |start| ends.get(ends.partition_point(|&(end, _)| end <= start)).map_or(Span::NONE, |it| it.1);
    std::iter::successors((!words.is_empty()).then_some(0), next).map(span).collect()
}

struct Emitter<'a> {
    cx: &'a Context,
    module: &'a Module,
    /// The next id.
    bound: Id,
    requirements: Requirements,
    /// The selector of a switch that has only a default.
    zero: Const,
    /// The first thing that cannot be written, and why.
    refusal: Option<(Span, String)>,
    /// If they are wanted, the source of each run of the code, with the position where it ends.
    origins: Option<Vec<(usize, Span)>>,

    types: TypeTable,
    constants: Vec<Id>,
    globals: SecondaryMap<GlobalId, GlobalState>,
    function_ids: SecondaryMap<FunctionId, FunctionState>,
    /// The functions that have ids, in the order that they are written.
    reached: Vec<Reached>,
    instruction_sets: Vec<(&'a str, Id)>,
    body: Body,
    debug: Debug<'a>,

    entry_points: Section,
    modes: Section,
    sources: Section,
    names: Section,
    decorations: Section,
    declarations: Section,
    code: Section,
}

impl<'a> Emitter<'a> {
    fn new(cx: &'a Context, module: &'a Module, zero: Const) -> Emitter<'a> {
        Emitter {
            cx,
            module,
            bound: 1,
            requirements: Requirements::new(cx.options.spirv, &module.metadata.capabilities),
            zero,
            refusal: None,
            origins: None,
            types: TypeTable::default(),
            constants: Vec::with_capacity(128),
            globals: SecondaryMap::with_capacity(module.globals.len()),
            function_ids: SecondaryMap::new(),
            reached: Vec::new(),
            instruction_sets: Vec::new(),
            body: Body::default(),
            debug: Debug::default(),
            entry_points: Section::with_capacity(32),
            modes: Section::default(),
            sources: Section::with_capacity(32),
            names: Section::with_capacity(240),
            decorations: Section::with_capacity(240),
            declarations: Section::with_capacity(240),
            code: Section::with_capacity(
                256 + 6 * module.functions.values().map(|it| it.insts.len()).sum::<usize>(),
            ),
        }
    }

    fn fresh_id(&mut self) -> Id {
        self.bound += 1;
        self.bound - 1
    }

    /// Notes that what has been written since the last call comes from `span`, which is to blame for any fault.
    #[inline]
    fn attribute_to(&mut self, span: Span) {
        let has_overflowed =
            self.declarations.has_overflowed() | self.code.has_overflowed() | self.names.has_overflowed();
        if has_overflowed || self.origins.is_some() || self.requirements.has_unchecked() {
            self.settle_origin(span, has_overflowed);
        }
    }

    #[cold]
    fn settle_origin(&mut self, span: Span, has_overflowed: bool) {
        if let Some(origins) = &mut self.origins {
            origins.push((self.code.len(), span));
        }
        if has_overflowed {
            self.refuse(span, Some(TOO_LARGE.into()));
        }
        // What a pass has made may have no line, and leaves the blame to its user.
        if span != Span::NONE {
            let refusal = self.requirements.check(&self.cx.options);
            self.refuse(span, refusal);
        }
    }

    fn refuse(&mut self, span: Span, reason: Option<String>) {
        self.refusal = self.refusal.take().or(reason.map(|reason| (span, reason)));
    }

    /// Fills the sections. Code comes first, so that a global has an id only if something uses it.
    fn contents(&mut self, workgroup_sizes: &[Option<Const>]) {
        let module = self.module;
        self.source();
        module.roots().for_each(|function| _ = self.function_id(function));
        // A cooperative matrix type of a whole workgroup must come after that group's size.
        for &size in workgroup_sizes.iter().flatten() {
            self.cx.constants.parts(size).iter().for_each(|&dimension| _ = self.constant(dimension));
        }
        self.functions();
        for &global in &module.interface {
            self.global(global);
        }
        for (entry_point, &workgroup_size) in module.entry_points.iter().zip(workgroup_sizes) {
            self.entry_point(entry_point, workgroup_size);
            self.attribute_to(module[entry_point.function].span);
        }
        self.describe_interface();
        if self.sources.has_overflowed() || self.entry_points.has_overflowed() {
            self.refuse(Span::NONE, Some(TOO_LARGE.into()));
        }
    }

    fn finish(mut self) -> Result<Vec<u32>, (Span, String)> {
        self.settle_small_types();
        let sections = [
            &self.entry_points,
            &self.modes,
            &self.sources,
            &self.names,
            &self.decorations,
            &self.declarations,
            &self.code,
        ];
        let mut out = Section::with_capacity(64 + sections.iter().map(|each| each.len()).sum::<usize>());
        let version = self.cx.options.spirv;
        let version = u32::from_be_bytes([0, version.major, version.minor, 0]);
        out.extend(&[MAGIC_NUMBER, version, GENERATOR, self.bound, 0]);
        let refusal = self.requirements.write(self.cx, &self.module.metadata, &mut out);
        if let Some(refusal) = self.refusal.or(refusal.map(|reason| (Span::NONE, reason))) {
            return Err(refusal);
        }
        for &(name, id) in &self.instruction_sets {
            out.write_text(Op::ExtInstImport, &[id], name);
        }
        let addressing = match self.requirements.has(Capability::PhysicalStorageBufferAddresses) {
            true => spirv::AddressingModel::PhysicalStorageBuffer64,
            false => spirv::AddressingModel::Logical,
        };
        let memory = match self.requirements.has(Capability::VulkanMemoryModel) {
            true => spirv::MemoryModel::Vulkan,
            false => spirv::MemoryModel::GLSL450,
        };
        out.write(Op::MemoryModel, &[addressing as u32, memory as u32]);
        for section in sections {
            out.extend(section);
        }
        Ok(out.into_words())
    }
}

/// Entry `index` of a side table that grows on demand.
#[inline]
fn slot<T: Clone + Default>(table: &mut Vec<T>, index: usize) -> &mut T {
    if index >= table.len() {
        table.resize(index + 32, T::default());
    }
    &mut table[index]
}
