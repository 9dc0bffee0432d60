//! Gives each member of a stage variable a variable of its own, since builtins and others cannot share a struct.
//!
//! ```text
//! in struct { float4 p : SV_Position; float2 uv : UV; } v;   =>   in float4 v.p : SV_Position;
//!                                                                 in float2 v.uv : UV;
//! ```
//!
//! A semantic or a location on a whole struct counts upwards through its members. It replaces their own
//! semantics, except that glslang keeps those of builtins.

use la_arena::ArenaMap;
use nanoshade_ir::spv::Decoration;
use nanoshade_ir::typed::{Builder, Module};
use nanoshade_ir::{Context, Forms, Operand, Pass, Run, Type, Variable, layout, limits};

use super::semantics::Semantic;
use crate::hlsl::split::{self, Tree};

/// The pass.
pub const PASS: Pass = super::pass(
    "split-io-structs",
    "Gives each member of a stage variable its own variable.",
    Run::Typed(run),
)
.needs_absent(Forms::EntryParameter)
.removes(Forms::IoStruct)
.introduces(Forms::Semantic.union(Forms::UnlocatedIo).union(Forms::IntegerInputNotFlat));

/// What a member says that does not concern the stage.
const NOT_INHERITED: [Decoration; 3] = [Decoration::RowMajor, Decoration::ColMajor, Decoration::Offset];

/// What the next leaf gets from the structs around it.
#[derive(Default)]
struct Inherited {
    /// The semantic as it is written for the next leaf.
    semantic: Option<String>,
    location: Option<u32>,
}

fn run(cx: &mut Context, module: &mut Module) {
    let (mut b, mut trees) = (Builder::new(cx, module), ArenaMap::new());
    for id in std::mem::take(&mut b.module.globals) {
        let variable = &b.module[id];
        if !b.module.global_forms(b.cx, variable).contains(Forms::IoStruct) {
            b.module.globals.push(id);
        } else if layout::locations(b.cx, variable.ty) > limits::STAGE_LOCATIONS {
            b.cx.error(variable.span, "this is too large to pass between stages");
            return;
        } else {
            let (ty, variable) = (split::own_type(b.cx, variable), variable.clone());
            trees.insert(id, tree(&mut b, variable, ty, &mut Inherited::default()));
        }
    }
    split::redirect(&mut b, &trees);
}

/// Splits the part of type `ty` that `whole` names and decorates.
fn tree(b: &mut Builder, mut whole: Variable, ty: Type, outer: &mut Inherited) -> Tree {
    if b.cx.types.as_struct(b.cx.types.innermost(ty)).is_none() {
        return leaf(b, whole, ty, outer);
    }
    let own_semantic = whole.decorations.text(Decoration::Semantic).filter(|_| outer.semantic.is_none());
    let own_location = whole.decorations.number(Decoration::Location);
    whole.decorations.retain(|kind| kind != Decoration::Semantic && kind != Decoration::Location);
    if let Some(text) = own_semantic {
        outer.semantic = Some(b.cx.symbols[text].to_owned());
    }
    outer.location = own_location.or(outer.location);

    let count = b.cx.part_count(ty).unwrap_or(0);
    let part = |index: u32| {
        let (name, mut part) =
            (&b.cx.symbols[whole.name], Variable { decorations: Default::default(), ..whole });
        let name = match b.cx.types.as_struct(ty).map(|id| &b.cx.types[id].members[index as usize]) {
            Some(member) => {
                part.span = member.span;
                part.decorations.inherit(&member.decorations, |kind| !NOT_INHERITED.contains(&kind));
                [name, ".", &b.cx.symbols[member.name]].concat()
            }
            None => format!("{name}[{index}]"),
        };
        part.name = b.cx.symbols.intern(name.trim_end_matches('.'));
        part.decorations.inherit(&whole.decorations, |_| true);
        tree(b, part, b.cx.types.part(ty, index).unwrap_or(Type::ERROR), outer)
    };
    let parts = (0..count).map(part).collect();
    outer.semantic.take_if(|_| own_semantic.is_some());
    outer.location.take_if(|_| own_location.is_some());
    Tree::Parts(parts)
}

fn leaf(b: &mut Builder, mut variable: Variable, ty: Type, outer: &mut Inherited) -> Tree {
    let (count, decorations) = (layout::locations(b.cx, ty), &mut variable.decorations);
    let own = decorations.text(Decoration::Semantic).map(|text| Semantic::parse(&b.cx.symbols[text]));
    let is_kept =
        own.is_some_and(|own| own.is_system_value() && !own.is("SV_Target")) && !b.cx.options.follows_dxc();
    if let Some(text) = outer.semantic.as_mut().filter(|_| !is_kept) {
        decorations.set(Decoration::Semantic, &[Operand::Text(b.cx.symbols.intern(text))]);
        let semantic @ Semantic { name, index } = Semantic::parse(text);
        *text = format!("{name}{}", index.saturating_add(if semantic.is("SV_Target") { count } else { 1 }));
    }
    if let Some(location) = outer.location.as_mut().filter(|_| !decorations.has(Decoration::Location)) {
        decorations.set_number(Decoration::Location, *location);
        *location = location.saturating_add(count);
    }
    variable.ty = split::with_own_type(b.cx, &variable, ty);
    Tree::whole(b.global(variable))
}
