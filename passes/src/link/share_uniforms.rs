//! Under `GL_EXT_vulkan_glsl_relaxed`, gives a stage the loose uniforms and counters of all stages, in one order, so
//! that the blocks that they are gathered in have one layout.
//!
//! ```text
//! vertex:     uniform mat4 model;                      =>   uniform mat4 model; uniform vec4 tint;
//! fragment:   uniform vec4 tint; uniform mat4 model;        uniform mat4 model; uniform vec4 tint;
//! ```
//!
//! A stage that has no member of some block does not get that block.

use nanoshade_ir::spv::Decoration;
use nanoshade_ir::typed::{Builder, VariableId};
use nanoshade_ir::{Context, Forms, Pass, Run, Span, Type, TypeKind, Variable};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{CheckedStage, Stages};
use crate::glsl::gather_loose_uniforms::{Block, block_for};

/// The pass, for any of these stages.
pub fn pass(stages: Stages) -> Pass {
    let run = Run::typed(move |cx, module| run(&mut Builder::new(cx, module), &stages));
    Pass::new("share-uniforms", "Gives a stage the loose uniforms of all stages.", run)
        .introduces(Forms::LooseUniform | Forms::UnboundResource | Forms::RelaxedDeclaration)
        .changes_meaning()
        .only_if(crate::glsl::is_relaxed)
}

fn run(b: &mut Builder, stages: &[CheckedStage]) {
    let name_of = |&id: &VariableId| (b.cx.symbols[b.module[id].name].to_owned(), id);
    let own: FxHashMap<_, _> = b.module.globals.iter().map(name_of).collect();
    let mut done = Vec::new();
    for id in std::mem::take(&mut b.module.globals) {
        match block_for(b.cx, b.module, &b.module[id]) {
            None => b.module.globals.push(id),
            Some(block) if done.contains(&block) => {}
            Some(block) => {
                done.push(block);
                b.span = b.module[id].span;
                add_members(b, stages, block, &own);
            }
        }
    }
}

fn add_members(b: &mut Builder, stages: &[CheckedStage], block: Block, own: &FxHashMap<String, VariableId>) {
    let all = stages.iter().flat_map(|stage| stage.globals().map(move |(_, each)| (stage, each)));
    let members = all.filter(|(stage, each)| block_for(&stage.cx, &stage.module, each) == Some(block));
    let mut seen = FxHashSet::default();
    for (stage, variable) in members.filter(|(stage, each)| seen.insert(stage.name_of(each))) {
        let name = stage.name_of(variable);
        let is_member = |&id: &VariableId| block_for(b.cx, b.module, &b.module[id]) == Some(block);
        let id = own.get(name).copied().filter(is_member).unwrap_or_else(|| {
            let (name, ty) = (
                b.cx.symbols.intern(name),
                import(b.cx, &stage.cx, variable.ty, b.span, &mut FxHashMap::default()),
            );
            let mut copy = Variable::new(name, ty, variable.class, b.span);
            let kept = [Decoration::RelaxedPrecision, Decoration::Binding, Decoration::Offset];
            copy.decorations.inherit(&variable.decorations, |kind| kept.contains(&kind));
            b.variable(copy)
        });
        b.module.globals.push(id);
    }
}

/// A type of another compile, as far as its layout goes. Each struct is copied once, and kept in `structs`.
fn import(
    cx: &mut Context,
    other: &Context,
    ty: Type,
    span: Span,
    structs: &mut FxHashMap<Type, Type>,
) -> Type {
    match other.types.kind(ty) {
        TypeKind::Numeric { .. } => ty,
        TypeKind::Array { element, length, .. } => {
            let element = import(cx, other, element, span, structs);
            let length = length.and_then(|length| other.constants.default_integer(length));
            let length = length.map(|length| cx.constants.u32(length as u32));
            cx.types.array(element, length)
        }
        TypeKind::Struct { .. } if let Some(&copy) = structs.get(&ty) => copy,
        TypeKind::Struct { id } => {
            let mut copy = other.types[id].clone();
            (copy.name, copy.span) = (cx.symbols.intern(&other.symbols[copy.name]), span);
            for member in &mut copy.members {
                (member.name, member.span) = (cx.symbols.intern(&other.symbols[member.name]), span);
                member.ty = import(cx, other, member.ty, span, structs);
                member.decorations.retain(|kind| kind == Decoration::RelaxedPrecision);
            }
            *structs.entry(ty).or_insert(cx.types.add_struct(copy))
        }
        // All else that a block can hold is a buffer reference.
        _ => Type::of(nanoshade_ir::Scalar::U64),
    }
}
