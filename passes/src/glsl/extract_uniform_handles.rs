//! Under `GL_EXT_vulkan_glsl_relaxed`, takes the samplers and images out of structs, where Vulkan has none.
//!
//! ```text
//! struct Light { vec3 color; sampler2D map; };   =>   struct Light { vec3 color; int /*map*/; };
//! uniform Light sun;                                  uniform sampler2D sun.map; uniform Light sun;
//! float shade(Light light);                           float shade(Light light, sampler2D light.map);
//! ```
//!
//! An `int` keeps the place of each, as in glslang, so that the other members have the offsets that it gives them.

use nanoshade_ir::spv::{Decoration, StorageClass};
use nanoshade_ir::typed::{
    Builder, ExprId, ExprKind, Field, Mode, Module, Node, Parameter, PlaceId, PlaceKind, Steps, VariableId,
};
use nanoshade_ir::{Contents, Context, Forms, Op, Pass, Run, Type, Variable};
use rustc_hash::FxHashMap;

/// The pass.
pub const PASS: Pass =
    Pass::new("extract-uniform-handles", "Takes samplers and images out of structs.", Run::Typed(run))
        .introduces(Forms::UnboundResource.union(Forms::LooseUniform))
        .changes_meaning()
        .only_if(super::is_relaxed);

/// A variable without its handles, and those in the order of their declarations.
struct Split {
    plain: VariableId,
    handles: Vec<VariableId>,
}

struct Extractor<'a> {
    b: Builder<'a>,
    plain_types: FxHashMap<Type, Type>,
    splits: FxHashMap<VariableId, Split>,
}

fn run(cx: &mut Context, module: &mut Module) {
    if !module.variables.values().any(|variable| is_mixed(cx, variable.ty)) {
        return;
    }
    let nodes: Vec<_> = module.roots().flat_map(|root| module.walk(root)).collect();
    let (plain_types, splits) = Default::default();
    let mut extractor = Extractor { b: Builder::new(cx, module), plain_types, splits };
    extractor.split_declarations();
    for node in nodes {
        if let Node::Expr(expr) = node {
            extractor.redirect(expr);
        }
    }
}

fn has_handle(cx: &Context, ty: Type) -> bool {
    cx.types.contents(ty).contains(Contents::HANDLE)
}

/// Whether it is a struct with a handle in it, or an array of those.
fn is_mixed(cx: &Context, ty: Type) -> bool {
    cx.types.innermost_struct(ty).is_some() && has_handle(cx, ty)
}

/// The types of the elements or the members of `ty`.
fn parts(cx: &Context, ty: Type) -> impl Iterator<Item = Type> {
    (0..cx.part_count(ty).unwrap_or(0)).filter_map(move |index| cx.types.part(ty, index))
}

fn handle_count(cx: &Context, ty: Type) -> usize {
    match cx.types.as_array(ty) {
        _ if !has_handle(cx, ty) => 0,
        Some((element, _)) => cx.part_count(ty).unwrap_or(0) as usize * handle_count(cx, element),
        None if is_mixed(cx, ty) => parts(cx, ty).map(|part| handle_count(cx, part)).sum(),
        None => 1,
    }
}

impl Extractor<'_> {
    fn split_declarations(&mut self) {
        for global in std::mem::take(&mut self.b.module.globals) {
            let replacements = self.split(global).map(|split| [&split.handles[..], &[split.plain]].concat());
            self.b.module.globals.extend(replacements.unwrap_or(vec![global]));
        }
        for function in self.b.module.functions.iter().map(|(id, _)| id).collect::<Vec<_>>() {
            let mut parameters = Vec::new();
            for parameter in self.b.module[function].parameters.clone() {
                let Some(&Split { plain, ref handles }) = self.split(parameter.variable) else {
                    parameters.push(parameter);
                    continue;
                };
                parameters.push(Parameter { mode: Mode::In, variable: plain });
                parameters.extend(handles.iter().map(|&variable| Parameter { variable, ..parameter }));
                self.b.module[plain].class = StorageClass::Function;
            }
            self.b.module[function].parameters = parameters;
        }
    }

    fn split(&mut self, id: VariableId) -> Option<&Split> {
        let whole = Some(&self.b.module[id]).filter(|whole| is_mixed(self.b.cx, whole.ty))?.clone();
        if self.b.cx.leaf_count(whole.ty).is_none() {
            self.b.cx.error(whole.span, "an array of structs with samplers needs a fixed, moderate size");
            return None;
        }
        let mut handles = Vec::new();
        self.declare_handles(whole.clone(), &mut handles);
        let plain = Variable { ty: self.plain_type(whole.ty), ..whole };
        let plain = self.b.variable(plain);
        Some(self.splits.entry(id).or_insert(Split { plain, handles }))
    }

    fn declare_handles(&mut self, whole: Variable, handles: &mut Vec<VariableId>) {
        let owner = self.b.cx.types.as_struct(whole.ty);
        if owner.is_none() && self.b.cx.types.as_array(whole.ty).is_none() {
            return handles.push(self.b.variable(whole));
        }
        for (index, ty) in parts(self.b.cx, whole.ty).enumerate().collect::<Vec<_>>() {
            if !has_handle(self.b.cx, ty) {
                continue;
            }
            let (cx, mut part) = (&mut *self.b.cx, Variable { ty, ..whole.clone() });
            part.decorations.remove(Decoration::Location);
            let name = match owner.map(|owner| &cx.types[owner].members[index]) {
                Some(member) => {
                    part.decorations.inherit(&member.decorations, |_| true);
                    format!("{}.{}", &cx.symbols[whole.name], &cx.symbols[member.name])
                }
                None => format!("{}[{index}]", &cx.symbols[whole.name]),
            };
            part.name = cx.symbols.intern(&name);
            self.declare_handles(part, handles);
        }
    }

    fn plain_type(&mut self, ty: Type) -> Type {
        let innermost = self.b.cx.types.innermost(ty);
        let plain = match self.b.cx.types.as_struct(innermost) {
            _ if !has_handle(self.b.cx, ty) => return ty,
            None => Type::I32,
            Some(_) if let Some(&known) = self.plain_types.get(&innermost) => known,
            Some(id) => {
                let mut definition = self.b.cx.types[id].clone();
                for member in &mut definition.members {
                    if has_handle(self.b.cx, member.ty) && !is_mixed(self.b.cx, member.ty) {
                        let name = format!("/*{}*/", &self.b.cx.symbols[member.name]);
                        (member.name, member.decorations) =
                            (self.b.cx.symbols.intern(&name), Default::default());
                    }
                    member.ty = self.plain_type(member.ty);
                }
                *self.plain_types.entry(innermost).or_insert(self.b.cx.types.add_struct(definition))
            }
        };
        self.b.cx.types.with_innermost(ty, plain)
    }

    fn is_split(&self, place: PlaceId) -> bool {
        self.b.module.root_variable(place).is_some_and(|root| self.splits.contains_key(&root))
    }

    fn redirect(&mut self, id: ExprId) {
        let expr = self.b.module[id];
        self.b.span = expr.span;
        let replacement = match expr.kind {
            ExprKind::Call { function, arguments } => {
                let given = self.b.module[arguments].to_vec();
                let arguments: Vec<_> = given.into_iter().flat_map(|each| self.arguments_for(each)).collect();
                self.b.call(function, &arguments)
            }
            ExprKind::Load { place } if self.is_split(place) => self.load(place),
            // A call has replaced the address of a struct already.
            ExprKind::Address { place }
                if self.is_split(place) && !is_mixed(self.b.cx, self.b.module[place].ty) =>
            {
                let part = match has_handle(self.b.cx, self.b.module[place].ty) {
                    true => self.passed_handles(place).pop(),
                    false => Some(self.plain_place(place)),
                };
                self.b.address(part.unwrap_or(place))
            }
            _ => return,
        };
        self.b.module[id] = self.b.module[replacement];
    }

    fn arguments_for(&mut self, argument: ExprId) -> Vec<ExprId> {
        match self.b.module[argument].kind {
            ExprKind::Address { place }
                if self.is_split(place) && is_mixed(self.b.cx, self.b.module[place].ty) =>
            {
                let (plain, handles) = (self.plain_place(place), self.passed_handles(place));
                let plain = self.b.load(plain);
                [plain].into_iter().chain(handles.into_iter().map(|handle| self.b.address(handle))).collect()
            }
            _ => vec![argument],
        }
    }

    fn plain_place(&mut self, place: PlaceId) -> PlaceId {
        match self.b.module[place].kind {
            PlaceKind::Variable { variable } => self.b.whole(self.splits[&variable].plain),
            PlaceKind::Member { base, field: Field { index, .. } } => {
                let base = self.plain_place(base);
                self.b.part_place(base, index)
            }
            PlaceKind::Index { base, index } => {
                let base = self.plain_place(base);
                self.b.place(PlaceKind::Index { base, index })
            }
            _ => place,
        }
    }

    /// The position among its variable's handles of the first one in `place`.
    fn position(&mut self, place: PlaceId) -> ExprId {
        let (base, own) = match self.b.module[place].kind {
            PlaceKind::Member { base, field } => {
                let earlier = parts(self.b.cx, self.b.module[base].ty).take(field.index as usize);
                let count: usize = earlier.map(|part| handle_count(self.b.cx, part)).sum();
                (base, self.b.number(Type::I32, count as f64))
            }
            PlaceKind::Index { base, index } => {
                let stride = handle_count(self.b.cx, self.b.module[place].ty);
                let factors = [self.b.convert(index, Type::I32), self.b.number(Type::I32, stride as f64)];
                (base, self.b.op(Op::IMul, Type::I32, &factors))
            }
            _ => return self.b.number(Type::I32, 0.0),
        };
        let outer = self.position(base);
        self.b.op(Op::IAdd, Type::I32, &[outer, own])
    }

    fn handles_of(&self, place: PlaceId) -> Vec<VariableId> {
        self.b.module.root_variable(place).map_or(Vec::new(), |root| self.splits[&root].handles.clone())
    }

    /// The handles in `place`, which a function is to be given.
    fn passed_handles(&mut self, place: PlaceId) -> Vec<PlaceId> {
        let (position, ty) = (self.position(place), self.b.module[place].ty);
        let first = self.b.module.as_integer(self.b.cx, position);
        let is_array = self.b.cx.types.as_array(ty).is_some() && !is_mixed(self.b.cx, ty);
        let Some(first) = first.filter(|_| !is_array) else {
            let message = "a function can be given a sampler of a struct only by constant indices";
            self.b.cx.error(self.b.span, message);
            return Vec::new();
        };
        let handles = self.handles_of(place).into_iter().skip(first as usize);
        handles.take(handle_count(self.b.cx, ty)).map(|handle| self.b.whole(handle)).collect()
    }

    fn load(&mut self, place: PlaceId) -> ExprId {
        let ty = self.b.module[place].ty;
        if !has_handle(self.b.cx, ty) || self.b.cx.part_count(ty).is_some() {
            let plain = self.plain_place(place);
            return self.b.load(plain);
        }
        let (mut steps, position) = (Steps::new(), self.position(place));
        let position = self.b.share(position, &mut steps);
        let known = self.b.module.as_integer(self.b.cx, position);
        let mut candidates: Vec<_> = (0..).zip(self.handles_of(place)).collect();
        candidates.retain(|&(at, id)| self.b.module[id].ty == ty && known.is_none_or(|known| known == at));
        let chosen = self.choose(position, &candidates);
        self.b.sequence(steps, chosen)
    }

    /// Loads the candidate that is at `position`.
    fn choose(&mut self, position: ExprId, candidates: &[(i64, VariableId)]) -> ExprId {
        let (low, high) = candidates.split_at(candidates.len() / 2);
        if low.is_empty() {
            let handle = self.b.whole(high[0].1);
            return self.b.load(handle);
        }
        let bound = self.b.number(Type::I32, high[0].0 as f64);
        let condition = self.b.op(Op::SLessThan, Type::BOOL, &[position, bound]);
        let (then, otherwise) = (self.choose(position, low), self.choose(position, high));
        self.b.expr(ExprKind::Conditional { condition, then, otherwise }, self.b.ty(then))
    }
}
