//! Gives each resource in a global struct a variable and a binding of its own, and on request each in an array.
//!
//! ```text
//! struct { Texture2D t; SamplerState s; } pair : register(t4);   =>   Texture2D pair.t : register(t4);
//!                                                                     SamplerState pair.s : register(t5);
//! ```
//!
//! The other members of such a struct become loose uniforms.

use la_arena::ArenaMap;
use nanoshade_ir::spv::{Decoration, StorageClass};
use nanoshade_ir::typed::{Builder, Module};
use nanoshade_ir::{Contents, Context, Forms, Operand, Pass, Run, Type, Variable};

use super::split::{self, Tree};

/// The pass.
pub const PASS: Pass = super::pass(
    "split-resources",
    "Gives each resource in a global struct its own variable.",
    Run::Typed(run),
)
.introduces(Forms::LooseUniform.union(Forms::UnboundResource));

fn run(cx: &mut Context, module: &mut Module) {
    let is_split = |cx: &Context, variable: &Variable| {
        let is_struct = cx.types.as_struct(cx.types.innermost(variable.ty)).is_some();
        variable.class == StorageClass::UniformConstant
            && cx.types.contents(variable.ty).contains(Contents::HANDLE)
            && (is_struct
                || (cx.options.hlsl.flatten_resource_arrays && cx.part_count(variable.ty).is_some()))
    };
    if !module.globals.iter().any(|&id| is_split(cx, &module[id])) {
        return;
    }
    let (mut b, mut trees) = (Builder::new(cx, module), ArenaMap::new());
    for id in std::mem::take(&mut b.module.globals) {
        let variable = b.module[id].clone();
        if !is_split(b.cx, &variable) {
            b.module.globals.push(id);
        } else if b.cx.leaf_count(variable.ty).is_none() {
            b.cx.error(
                variable.span,
                "an array of structs with resources needs a fixed size of moderate length",
            );
        } else {
            trees.insert(id, tree(&mut b, variable, &mut 0));
        }
    }
    split::redirect(&mut b, &trees);
}

/// `earlier` counts the resources so far, which have taken the first bindings.
fn tree(b: &mut Builder, mut whole: Variable, earlier: &mut u32) -> Tree {
    let (ty, decorations) = (whole.ty, &mut whole.decorations);
    if !b.cx.types.contents(ty).contains(Contents::HANDLE) {
        decorations.retain(|kind| {
            !matches!(kind, Decoration::Binding | Decoration::DescriptorSet | Decoration::Register)
        });
        return Tree::whole(b.global(whole));
    }
    let Some(count) = b.cx.part_count(ty) else {
        for kind in [Decoration::Binding, Decoration::Register] {
            if let Some(&[ref letter @ .., Operand::Number(first)]) = decorations.get(kind) {
                let operands = [letter, &[Operand::Number(first.saturating_add(*earlier))]].concat();
                decorations.set(kind, &operands);
            }
        }
        *earlier += 1;
        (whole.class, whole.ty) = b.cx.types.as_pointer(ty).unwrap_or((whole.class, ty));
        return Tree::whole(b.global(whole));
    };
    let part = |index: u32| {
        let mut part = Variable { ty: b.cx.types.part(ty, index).unwrap_or(Type::ERROR), ..whole.clone() };
        let name = match b.cx.types.as_struct(ty).map(|id| &b.cx.types[id].members[index as usize]) {
            Some(member) => {
                part.decorations.inherit(&member.decorations, |kind| kind != Decoration::Semantic);
                format!("{}.{}", &b.cx.symbols[whole.name], &b.cx.symbols[member.name])
            }
            None => format!("{}[{index}]", &b.cx.symbols[whole.name]),
        };
        part.name = b.cx.symbols.intern(&name);
        tree(b, part, earlier)
    };
    Tree::Parts((0..count).map(part).collect())
}
