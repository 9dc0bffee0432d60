//! Turns system values into builtins, with the types that Vulkan demands, and leaves the rest to be given locations.
//!
//! ```text
//! in uint2 id : SV_GroupID;        =>   in uint3 id [WorkgroupId];       its uses read id.xy
//! out float2 c : SV_ClipDistance;       out float c[2] [ClipDistance];   shared by all such semantics
//! out float4 color : SV_Target2;        out float4 color [Location 2];
//! in bool lit : LIT;                    in uint lit;
//! ```
//!
//! Under DXC's rules the variables are named after their semantics, as `in.var.LIT`.

mod builtins;
mod rules;

use la_arena::ArenaMap;
use nanoshade_ir::spv::{BuiltIn, Decoration, StorageClass};
use nanoshade_ir::typed::{Builder, Module, VariableId};
use nanoshade_ir::{Context, Forms, Operand, Pass, Run, Scalar, Stage, Type, TypeKind, Variable};

use super::semantics::{Demand, Semantic};
use crate::hlsl::split::{self, Tree};

/// The pass.
pub const PASS: Pass = super::pass("map-semantics", "Turns system values into builtins.", Run::Typed(run))
    .needs_absent(Forms::EntryParameter.union(Forms::IoStruct))
    .removes(Forms::Semantic)
    .introduces(Forms::IntegerInputNotFlat)
    .changes_meaning()
    .always();

const INTERPOLATION: [Decoration; 5] = [
    Decoration::Flat,
    Decoration::Smooth,
    Decoration::NoPerspective,
    Decoration::Centroid,
    Decoration::Sample,
];
const PLACEMENT: [Decoration; 4] =
    [Decoration::Location, Decoration::Component, Decoration::Index, Decoration::BuiltIn];

struct Mapper<'a> {
    b: Builder<'a>,
    trees: ArenaMap<VariableId, Tree>,
    /// The variables for clip and cull distances, each with the index of its semantic.
    distances: Vec<(u32, VariableId)>,
    /// The semantics so far of each entry point and side.
    seen: Vec<(usize, StorageClass, String, u32)>,
}

fn run(cx: &mut Context, module: &mut Module) {
    let mut mapper = Mapper {
        b: Builder::new(cx, module),
        trees: ArenaMap::new(),
        distances: Vec::new(),
        seen: Vec::new(),
    };
    // What the code itself has made comes first, so that a semantic can share its variable.
    let (made, own): (Vec<_>, _) = mapper
        .b
        .module
        .globals
        .iter()
        .partition(|&&id| mapper.b.module[id].decorations.has(Decoration::Entry));
    mapper.b.module.globals = own;
    made.into_iter().for_each(|id| mapper.map(id));
    mapper.pack_distances();
    if mapper.trees.values().next().is_some() {
        split::redirect(&mut mapper.b, &mapper.trees);
    }
    strip_declarations(cx, module);
}

/// The position of the entry point that a stage variable belongs to.
fn entry_of(variable: &Variable) -> usize {
    variable.decorations.number(Decoration::Entry).unwrap_or(0) as usize
}

/// The builtin that an attribute makes of a stage variable, or else its semantic.
fn builtin_of(
    variable: &Variable,
    semantic: Semantic,
    stage: Stage,
    is_dx9: bool,
) -> Option<(BuiltIn, Demand)> {
    let class = variable.class;
    let is_point_size =
        is_dx9 && semantic.is("PSIZE") && (stage, class) == (Stage::Vertex, StorageClass::Output);
    let named = variable.builtin().or(is_point_size.then_some(BuiltIn::PointSize));
    // Inside a vertex, a primitive's number is only what the last stage passed on.
    let is_passed_on = semantic.is("SV_PrimitiveID")
        && class == StorageClass::Input
        && variable.decorations.has(Decoration::Arrayed);
    named
        .map(|builtin| (builtin, Demand::Declared))
        .or(semantic.builtin(stage, class).filter(|_| !is_passed_on))
}

impl Mapper<'_> {
    fn map(&mut self, id: VariableId) {
        let variable = &mut self.b.module.variables[id];
        let (entry, class, span) = (entry_of(variable), variable.class, variable.span);
        let (stage, options) = (self.b.module.entry_points[entry].stage, &self.b.cx.options);
        let written = variable.decorations.text(Decoration::Semantic);
        variable.decorations.remove(Decoration::Semantic);
        if let Some(text) = written.filter(|_| options.hlsl.reflect) {
            variable.decorations.set(Decoration::UserSemantic, &[Operand::Text(text)]);
        }
        let text = written.map_or(String::new(), |text| self.b.cx.symbols[text].to_owned());
        let mut semantic = Semantic::parse(&text);
        if options.hlsl.dx9_semantics {
            semantic = semantic.modernized(stage, class);
        }
        let builtin = builtin_of(variable, semantic, stage, options.hlsl.dx9_semantics);
        let is_target = (stage, class) == (Stage::Fragment, StorageClass::Output);
        if is_target
            || (stage, class) == (Stage::Vertex, StorageClass::Input)
            || (builtin.is_some() && stage != Stage::Fragment)
        {
            variable.decorations.retain(|kind| !INTERPOLATION.contains(&kind));
        }
        if is_target && semantic.is("SV_Target") && !variable.decorations.has(Decoration::Location) {
            variable.decorations.set_number(Decoration::Location, semantic.index);
        }
        self.b.span = span;
        self.check_placement(id, stage);
        if let Some(problem) =
            self.semantic_problem(entry, class, semantic, builtin.map(|(builtin, _)| builtin))
        {
            let variable = &self.b.module[id];
            let name = variable
                .builtin()
                .and_then(BuiltIn::name)
                .unwrap_or(&self.b.cx.symbols[written.unwrap_or(variable.name)]);
            self.b.cx.error(span, format!("`{name}` {problem}"));
        }
        if self.b.cx.options.follows_dxc() && written.is_some() {
            let prefix = if class == StorageClass::Input { "in.var." } else { "out.var." };
            self.b.module[id].name = self.b.cx.symbols.intern(&[prefix, &text].concat());
        }
        match builtin {
            Some((builtin, demand)) => {
                if let Some(mode) = semantic.mode() {
                    self.b.module.entry_points[entry].modes.add(mode);
                }
                self.make_builtin(id, builtin, demand, semantic.index)
            }
            None => self.keep_located(id),
        }
    }

    /// Vulkan passes no `bool` between stages. DXC says of a vertex shader's integers too that they are flat.
    fn keep_located(&mut self, id: VariableId) {
        let ty = split::own_type(self.b.cx, &self.b.module[id]);
        let (innermost, variable) = (self.b.cx.types.innermost(ty), &mut self.b.module.variables[id]);
        let entry = entry_of(variable);
        let is_from_vertex = (self.b.module.entry_points[entry].stage, variable.class)
            == (Stage::Vertex, StorageClass::Output);
        if is_from_vertex
            && self.b.cx.options.follows_dxc()
            && innermost.scalar().is_some_and(|scalar| !scalar.is_float())
        {
            variable.decorations.add(Decoration::Flat);
        }
        if innermost.scalar() != Some(Scalar::Bool) {
            return self.b.module.globals.push(id);
        }
        let numbers = self.b.cx.types.with_innermost(ty, innermost.with_scalar(Scalar::U32));
        let variable = self.retyped(id, numbers);
        let element = |index| Tree::Leaf { variable, element: Some(index) };
        let tree = match self.b.cx.part_count(ty).filter(|_| ty != innermost) {
            Some(count) => Tree::Parts((0..count).map(element).collect()),
            None => Tree::whole(variable),
        };
        self.trees.insert(id, tree);
    }

    /// A new global that is like `id`, but holds a `ty`.
    fn retyped(&mut self, id: VariableId, ty: Type) -> VariableId {
        let variable = self.b.module[id].clone();
        let ty = split::with_own_type(self.b.cx, &variable, ty);
        self.b.global(Variable { ty, ..variable })
    }
}

/// Only stage variables may say how they are interpolated, or where they lie.
fn strip_declarations(cx: &mut Context, module: &mut Module) {
    let is_kept = |kind| !INTERPOLATION.contains(&kind) && !PLACEMENT.contains(&kind);
    module.functions.values_mut().for_each(|function| function.decorations.retain(is_kept));
    for index in 0..cx.types.interned().len() {
        if let TypeKind::Struct { id } = cx.types.interned()[index] {
            cx.types[id].members.iter_mut().for_each(|member| member.decorations.retain(is_kept));
        }
    }
}
