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

use la_arena::ArenaMap;
use nanoshade_ir::spv::{BuiltIn, Decoration, StorageClass};
use nanoshade_ir::typed::{Builder, Module, VariableId};
use nanoshade_ir::{Context, Forms, Operand, Pass, Run, Scalar, Stage, Type, TypeKind, Variable};

use super::semantics::{self, Form, Semantic};
use crate::hlsl::split::{self, Tree};

/// The pass.
pub const PASS: Pass = super::pass("map-semantics", "Turns system values into builtins.", Run::Typed(run))
    .needs_absent(Forms::EntryParameter.union(Forms::IoStruct))
    .removes(Forms::Semantic)
    .introduces(Forms::IntegerInputNotFlat)
    .changes_meaning()
    .always();

const INTERPOLATION: [Decoration; 4] =
    [Decoration::Flat, Decoration::NoPerspective, Decoration::Centroid, Decoration::Sample];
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
) -> Option<(BuiltIn, Form)> {
    let class = variable.class;
    let is_point_size =
        is_dx9 && semantic.is("PSIZE") && (stage, class) == (Stage::Vertex, StorageClass::Output);
    let named = variable.builtin().or(is_point_size.then_some(BuiltIn::PointSize));
    // Inside a vertex, a primitive's number is only what the last stage passed on.
    let is_passed_on = semantic.is("SV_PrimitiveID")
        && class == StorageClass::Input
        && variable.decorations.has(Decoration::Arrayed);
    named
        .map(|builtin| (builtin, Form::Declared))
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
        if let Some(problem) = self.problem(entry, class, semantic, builtin.map(|(builtin, _)| builtin)) {
            self.b.cx.error(
                span,
                format!("`{}` {problem}", &self.b.cx.symbols[written.unwrap_or(self.b.module[id].name)]),
            );
        }
        if self.b.cx.options.follows_dxc() && written.is_some() {
            let prefix = if class == StorageClass::Input { "in.var." } else { "out.var." };
            self.b.module[id].name = self.b.cx.symbols.intern(&[prefix, &text].concat());
        }
        match builtin {
            Some((builtin, form)) => {
                if let Some(mode) = semantic.mode() {
                    self.b.module.entry_points[entry].modes.add(mode);
                }
                self.make_builtin(id, builtin, form, semantic.index)
            }
            None => self.keep_located(id),
        }
    }

    fn check_placement(&mut self, id: VariableId, stage: Stage) {
        let Variable { ty, class, ref decorations, .. } = self.b.module[id];
        let is_discrete = self.b.cx.types.innermost(ty).scalar().is_some_and(|scalar| !scalar.is_float());
        let is_interpolated =
            stage == Stage::Fragment && INTERPOLATION[1..].iter().any(|&kind| decorations.has(kind));
        let is_attribute = decorations.has(Decoration::Arrayed) || class == StorageClass::Input;
        let message = match decorations.number(Decoration::Index) {
            Some(2..) => "the index of a blend source is 0 or 1",
            _ if is_discrete && is_interpolated && self.b.cx.options.follows_dxc() => {
                "an integer or a `bool` cannot be interpolated"
            }
            _ if decorations.has(Decoration::Arrayed) && matches!(stage, Stage::Vertex | Stage::Fragment) => {
                "a vertex or a pixel shader takes no patch, and no array of vertices"
            }
            _ if stage == Stage::Mesh && !is_attribute => {
                "each output of a mesh shader must be `vertices`, `indices` or `primitives`"
            }
            _ => return,
        };
        self.b.cx.error(self.b.span, message);
    }

    fn problem(
        &mut self,
        entry: usize,
        class: StorageClass,
        semantic: Semantic,
        builtin: Option<BuiltIn>,
    ) -> Option<&'static str> {
        let stage = self.b.module.entry_points[entry].stage;
        let has_locations = match stage {
            Stage::Vertex
            | Stage::TessControl
            | Stage::TessEvaluation
            | Stage::Geometry
            | Stage::Fragment => true,
            // glslang minds only the inputs that are used.
            _ if class == StorageClass::Input => !self.b.cx.options.follows_dxc(),
            _ => stage == Stage::Mesh,
        };
        if !builtin.map_or(has_locations, |builtin| semantics::allows(builtin, stage, class)) {
            return Some("has no meaning on this side of this stage");
        } else if !self.b.cx.options.follows_dxc()
            || builtin.is_some() && (class == StorageClass::Input || semantic.name.is_empty())
        {
            return None;
        } else if semantic.name.is_empty() {
            return Some("passes between stages, and so needs a semantic");
        }
        // Each stream of a geometry shader has its own semantics.
        let key = (entry, class, semantic.name.to_ascii_uppercase(), semantic.index);
        let is_repeated = self.seen.contains(&key)
            && (stage, class) != (Stage::Geometry, StorageClass::Output)
            && stage != Stage::TessControl
            && stage != Stage::TessEvaluation;
        self.seen.push(key);
        is_repeated.then_some("is used more than once")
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

    fn make_builtin(&mut self, id: VariableId, mut builtin: BuiltIn, form: Form, index: u32) {
        let decorations = &mut self.b.module[id].decorations;
        if builtin == BuiltIn::BaryCoordKHR && decorations.remove(Decoration::NoPerspective) {
            builtin = BuiltIn::BaryCoordNoPerspKHR;
        }
        decorations.retain(|kind| {
            !PLACEMENT.contains(&kind) && (kind != Decoration::Patch || matches!(form, Form::Array(..)))
        });
        decorations.set_number(Decoration::BuiltIn, builtin.0);
        let declared = split::own_type(self.b.cx, &self.b.module[id]);
        let own = self.b.cx.types.innermost(declared).scalar().unwrap_or(Scalar::F32);
        if builtin == BuiltIn::FullyCoveredEXT && own.is_float() && self.b.cx.options.follows_dxc() {
            self.b.cx.error(self.b.span, "`SV_InnerCoverage` must be a `uint`");
        }
        if semantics::is_index(builtin) && matches!(form, Form::Declared) && !own.is_integer() {
            self.b.cx.error(self.b.span, format!("`{builtin:?}` must be an `int` or a `uint`"));
        }
        // An integer builtin may have either sign.
        let like_own = |scalar: Scalar| if scalar.is_integer() && own == Scalar::I32 { own } else { scalar };
        let demanded = match form {
            Form::Vector(scalar, size) => Type::vector(like_own(scalar), size),
            Form::Array(scalar, length) => self.b.cx.array_of(Type::of(like_own(scalar)), length),
            Form::Distances => return self.distances.push((index, id)),
            Form::Declared => declared,
        };
        if demanded == Type::BOOL {
            self.b.module[id].decorations.retain(|kind| !INTERPOLATION.contains(&kind));
        }
        let variable =
            match self.b.module.globals.iter().copied().find(|&other| self.is_same_builtin(id, other)) {
                Some(other) => other,
                None if demanded == declared => return self.b.module.globals.push(id),
                None => self.retyped(id, demanded),
            };
        self.keep_in_builtin(id, declared, variable, builtin);
    }

    /// Keeps `id`, which is `declared` with a type of its own, in the `variable` for `builtin`.
    fn keep_in_builtin(&mut self, id: VariableId, declared: Type, variable: VariableId, builtin: BuiltIn) {
        let demanded = split::own_type(self.b.cx, &self.b.module[variable]);
        let mut used = 0;
        let tree = match self.b.cx.part_count(demanded) {
            _ if demanded == declared
                || (declared.shape().is_some() && declared.shape() == demanded.shape()) =>
            {
                Some(Tree::whole(variable))
            }
            room => self
                .scalars(declared, variable, room.map(|_| &mut used))
                .filter(|_| self.b.cx.leaf_count(declared) <= Some(room.unwrap_or(1).into())),
        };
        match tree {
            Some(tree) => _ = self.trees.insert(id, tree),
            None => {
                _ = self.b.cx.error(self.b.span, format!("this type does not suit the builtin {builtin:?}"))
            }
        }
    }

    fn is_same_builtin(&self, id: VariableId, other: VariableId) -> bool {
        let [own, other] = [id, other].map(|id| &self.b.module[id]);
        let entry = |variable: &Variable| variable.decorations.number(Decoration::Entry);
        (own.builtin(), own.class) == (other.builtin(), other.class)
            && entry(other).is_none_or(|_| entry(other) == entry(own))
    }

    /// Keeps the scalars of a `ty` in the elements of `variable` from `next` on, or without that in all of it.
    fn scalars(&self, ty: Type, variable: VariableId, mut next: Option<&mut u32>) -> Option<Tree> {
        let Some(count) = self.b.cx.part_count(ty).filter(|&count| count <= 64) else {
            return ty.is_scalar().then(|| Tree::Leaf {
                variable,
                element: next.map(|next| std::mem::replace(next, *next + 1)),
            });
        };
        let part = |index| self.scalars(self.b.cx.types.part(ty, index)?, variable, next.as_deref_mut());
        (0..count).map(part).collect::<Option<_>>().map(Tree::Parts)
    }

    /// Puts the distances of each side in one array, in the order of their semantics.
    fn pack_distances(&mut self) {
        let mut waiting = std::mem::take(&mut self.distances);
        waiting.sort_by_cached_key(|&(index, _)| index);
        while let Some(&(_, first)) = waiting.first() {
            let group: Vec<_> =
                waiting.extract_if(.., |&mut (_, id)| self.is_same_builtin(first, id)).collect();
            let types: Vec<_> =
                group.iter().map(|&(_, id)| split::own_type(self.b.cx, &self.b.module[id])).collect();
            let count: u64 = types.iter().filter_map(|&ty| self.b.cx.leaf_count(ty)).sum();
            let array = self.b.cx.array_of(Type::F32, count.clamp(1, 1 << 16) as u32);
            let (variable, mut next) = (self.retyped(first, array), 0);
            for (&(_, id), ty) in group.iter().zip(types) {
                let is_float = self.b.cx.types.innermost(ty).scalar().is_some_and(Scalar::is_float);
                match self.scalars(ty, variable, Some(&mut next)).filter(|_| is_float && count <= 64) {
                    Some(_) if ty == array => _ = self.trees.insert(id, Tree::whole(variable)),
                    Some(tree) => _ = self.trees.insert(id, tree),
                    None => {
                        _ = self
                            .b
                            .cx
                            .error(self.b.module[id].span, "clip and cull distances must be a few `float`s")
                    }
                }
            }
        }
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
