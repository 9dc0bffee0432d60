//! Under `GL_EXT_vulkan_glsl_relaxed`, puts what OpenGL has outside blocks into the blocks that Vulkan wants.
//!
//! ```text
//! uniform mat4 model;                         =>   uniform gl_DefaultUniformBlock { mat4 model; };
//! layout(binding = 1) uniform atomic_uint n;       buffer gl_AtomicCounterBlock_1 { coherent volatile uint n; };
//! ```

use nanoshade_ir::options::RelaxedRules;
use nanoshade_ir::spv::{Decoration, StorageClass};
use nanoshade_ir::typed::{Builder, ExprKind, Module, PlaceKind, VariableId};
use nanoshade_ir::{Context, Forms, Member, Packing, Pass, Run, Struct, Symbol, Variable};
use rustc_hash::FxHashMap;

/// The pass.
pub const PASS: Pass =
    Pass::new("gather-loose-uniforms", "Puts OpenGL's uniforms and counters in blocks.", Run::Typed(run))
        .introduces(Forms::UnboundResource.union(Forms::ImplicitArraySize))
        .changes_meaning()
        .only_if(super::is_relaxed);

/// A block that the relaxed rules make.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Block {
    Uniforms,
    /// The counters with this binding.
    Counters(u32),
}

/// The block that `global` is to be a member of.
pub(crate) fn block_for(cx: &Context, module: &Module, global: &Variable) -> Option<Block> {
    match global.class {
        StorageClass::AtomicCounter => {
            Some(Block::Counters(global.decorations.number(Decoration::Binding).unwrap_or(0)))
        }
        _ => (module.global_forms(cx, global) == Forms::LooseUniform).then_some(Block::Uniforms),
    }
}

pub(crate) fn block_name(rules: &RelaxedRules, block: Block) -> String {
    match block {
        Block::Uniforms => rules.uniform_block.as_deref().unwrap_or("gl_DefaultUniformBlock").to_owned(),
        Block::Counters(binding) => {
            format!("{}_{binding}", rules.counter_block.as_deref().unwrap_or("gl_AtomicCounterBlock"))
        }
    }
}

fn run(cx: &mut Context, module: &mut Module) {
    let Some(rules) = cx.options.relaxed.clone() else { return };
    let mut blocks = Vec::<(Block, Vec<VariableId>)>::new();
    for &id in &module.globals {
        let Some(block) = block_for(cx, module, &module[id]) else { continue };
        match blocks.iter_mut().find(|(known, _)| *known == block) {
            Some((_, members)) => members.push(id),
            None => blocks.push((block, vec![id])),
        }
    }
    let (mut b, mut homes) = (Builder::new(cx, module), FxHashMap::default());
    for (block, members) in blocks {
        let variable = declare(&mut b, &rules, block, &members);
        homes.extend((0..).zip(&members).map(|(index, &member)| (member, (variable, index))));
        b.module.globals.iter_mut().filter(|id| **id == members[0]).for_each(|id| *id = variable);
    }
    b.module.globals.retain(|id| !homes.contains_key(id));
    for place in b.module.place_ids() {
        if let PlaceKind::Variable { variable } = b.module[place].kind
            && let Some(&(block, index)) = homes.get(&variable)
        {
            let block = b.whole(block);
            let member = b.part_place(block, index);
            b.module[place].kind = b.module[member].kind;
        }
    }
    for expr in b.module.expr_ids() {
        if let ExprKind::Address { place } = b.module[expr].kind {
            b.module[expr].ty = b.cx.types.pointer(b.module.class_of(b.cx, place), b.module[place].ty);
        }
    }
}

fn declare(b: &mut Builder, rules: &RelaxedRules, block: Block, variables: &[VariableId]) -> VariableId {
    let (name, is_automatic) = (block_name(rules, block), b.cx.options.auto_bindings);
    let (class, packing, set, binding) = match block {
        Block::Uniforms => (
            rules.storage_of(&name).unwrap_or(StorageClass::Uniform),
            Packing::Std140,
            rules.uniform_set,
            rules.uniform_binding,
        ),
        Block::Counters(binding) => (
            StorageClass::StorageBuffer,
            Packing::Std430,
            rules.counter_set,
            (!is_automatic).then_some(binding),
        ),
    };
    let members = variables.iter().map(|&id| member(b.cx, block, &b.module.variables[id])).collect();
    let (name, span) = (b.cx.symbols.intern(&name), b.module[variables[0]].span);
    let mut definition = Struct { name, members, packing: Some(packing), span, ..Struct::default() };
    definition.decorations.add(Decoration::Block);
    let mut variable = Variable::new(Symbol::EMPTY, b.cx.types.add_struct(definition), class, span);
    if class != StorageClass::PushConstant {
        if set != 0 {
            variable.decorations.set_number(Decoration::DescriptorSet, set);
        }
        if let Some(binding) = binding.or((!is_automatic).then_some(0)) {
            variable.decorations.set_number(Decoration::Binding, binding);
        }
    } else if b.module.globals.iter().any(|&id| b.module[id].class == class) {
        b.cx.error(span, "a stage can have just one block of push constants");
    }
    if variables.iter().any(|&id| b.module.variables[id].decorations.has(Decoration::Implicit)) {
        variable.decorations.add(Decoration::Implicit);
    }
    b.variable(variable)
}

fn member(cx: &mut Context, block: Block, variable: &Variable) -> Member {
    if variable.initializer.is_some() || variable.decorations.has(Decoration::Location) {
        cx.warning(
            "ignored-in-block",
            variable.span,
            "a uniform loses its initializer and its location in a block",
        );
    }
    let mut decorations = variable.decorations.clone();
    decorations.retain(|kind| kind == Decoration::RelaxedPrecision || kind == Decoration::Offset);
    if block != Block::Uniforms {
        decorations.add(Decoration::Coherent);
        decorations.add(Decoration::Volatile);
    }
    Member { name: variable.name, ty: variable.ty, decorations, span: variable.span }
}
