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

use crate::hlsl::split::{self, Tree};
use crate::interface::assign_bindings::element_count;

/// The pass.
pub const PASS: Pass = super::pass(
    "split-resources",
    "Gives each resource in a global struct its own variable.",
    Run::Typed(run),
)
.introduces(Forms::LooseUniform.union(Forms::UnboundResource));

fn run(cx: &mut Context, module: &mut Module) {
    if !module.globals.iter().any(|&id| is_split(cx, &module[id])) {
        return;
    }
    let (mut b, mut trees) = (Builder::new(cx, module), ArenaMap::new());
    for id in std::mem::take(&mut b.module.globals) {
        let (variable, start) = (b.module[id].clone(), b.module.globals.len());
        if !is_split(b.cx, &variable) {
            b.module.globals.push(id);
        } else if variable.class == StorageClass::UniformConstant && b.cx.leaf_count(variable.ty).is_none() {
            b.cx.error(
                variable.span,
                "an array that is split into resources needs a fixed size of moderate length",
            );
        } else {
            let mut count = 0;
            trees.insert(id, tree(&mut b, variable, &mut count));
            let first = b.module.globals[start..]
                .iter()
                .find(|&&id| b.module[id].decorations.has(Decoration::BindingRun));
            if let Some(&first) = first {
                b.module[first].decorations.set_number(Decoration::BindingRun, count);
            }
        }
    }
    split::redirect(&mut b, &trees);
}

fn is_resource(cx: &Context, variable: &Variable) -> bool {
    variable.class.is_resource()
        && (variable.class != StorageClass::UniformConstant
            || cx.types.contents(variable.ty).contains(Contents::HANDLE))
}

/// glslang flattens no arrays of buffers.
fn is_split(cx: &Context, variable: &Variable) -> bool {
    let is_buffer = variable.class != StorageClass::UniformConstant;
    let is_array = cx.types.as_array(variable.ty).is_some() && cx.part_count(variable.ty).is_some();
    let is_flattened =
        is_array && cx.options.hlsl.flatten_resource_arrays && (!is_buffer || cx.options.follows_dxc());
    is_resource(cx, variable)
        && (is_flattened || (!is_buffer && cx.types.as_struct(cx.types.innermost(variable.ty)).is_some()))
}

/// `earlier` counts the bindings that the resources so far have taken.
fn leaf(b: &mut Builder, mut variable: Variable, earlier: &mut u32) -> Tree {
    for kind in [Decoration::Binding, Decoration::Register] {
        if let Some(&[ref letter @ .., Operand::Number(first)]) = variable.decorations.get(kind) {
            let operands = [letter, &[Operand::Number(first.saturating_add(*earlier))]].concat();
            variable.decorations.set(kind, &operands);
        }
    }
    let (ty, is_dxc) = (variable.ty, b.cx.options.follows_dxc());
    *earlier = earlier.saturating_add(if is_dxc { element_count(b.cx, &variable) } else { 1 });
    if is_dxc {
        variable.decorations.set_number(Decoration::BindingRun, 0);
    }
    let Some((class, block)) = b.cx.types.as_pointer(b.cx.types.innermost(ty)) else {
        return Tree::whole(b.global(variable));
    };
    (variable.class, variable.ty) = (class, b.cx.types.with_innermost(ty, block));
    let variable = b.global(variable);
    let element = |index| Tree::Leaf { variable, element: Some(index) };
    b.cx.part_count(ty).map_or(Tree::whole(variable), |count| Tree::Parts((0..count).map(element).collect()))
}

fn tree(b: &mut Builder, mut whole: Variable, earlier: &mut u32) -> Tree {
    if !is_resource(b.cx, &whole) {
        whole.decorations.retain(|kind| {
            !matches!(kind, Decoration::Binding | Decoration::DescriptorSet | Decoration::Register)
        });
        return Tree::whole(b.global(whole));
    } else if !is_split(b.cx, &whole) {
        return leaf(b, whole, earlier);
    }
    let (ty, count) = (whole.ty, b.cx.part_count(whole.ty).unwrap_or(0));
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
