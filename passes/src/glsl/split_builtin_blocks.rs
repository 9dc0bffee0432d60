//! Makes each member of `gl_in` and its like an array of its own, and keeps only those that are used or passed
//! through, so that the module demands no capability for the others.
//!
//! ```text
//! gl_in[i].gl_Position   =>   gl_Position[i]
//! ```

use nanoshade_ir::spv::Decoration;
use nanoshade_ir::typed::{Builder, ExprKind, Module, Node, PlaceId, PlaceKind, VariableId};
use nanoshade_ir::{Contents, Context, Forms, Pass, Run, Sort, StructId, Variable};

/// The pass.
pub const PASS: Pass =
    Pass::new("split-builtin-blocks", "Gives each used member of `gl_in` a variable.", Run::Typed(run))
        .removes(Forms::BuiltinBlock)
        .introduces(
            Forms::ImplicitArraySize.union(Forms::IntegerInputNotFlat).union(Forms::TransformFeedback),
        );

fn run(cx: &mut Context, module: &mut Module) {
    let is_block =
        |&global: &VariableId| module.global_forms(cx, &module[global]).contains(Forms::BuiltinBlock);
    let blocks: Vec<_> = module.globals.iter().copied().filter(is_block).collect();
    let nodes: Vec<_> = module.roots().flat_map(|root| module.walk(root)).collect();
    let mut b = Builder::new(cx, module);
    for block in blocks {
        let mut members = Vec::new();
        if b.module[block].decorations.has(Decoration::PassthroughNV) {
            let owner = b.cx.types.innermost_struct(b.module[block].ty).expect("a block");
            for index in 0..b.cx.types[owner].members.len() as u32 {
                members.push((index, member_array(&mut b, block, owner, index)));
            }
        }
        for &node in &nodes {
            if let Node::Place(place) = node {
                redirect(&mut b, place, block, &mut members);
            }
        }
        report_whole_uses(&mut b, &nodes, block);
        members.order_by(|&(index, _)| index);
        let position = b.module.globals.iter().position(|&global| global == block).expect("a global");
        b.module.globals.splice(position..=position, members.into_iter().map(|(_, member)| member));
    }
}

/// If `place` is `block[i].member`, makes it `member[i]`.
fn redirect(b: &mut Builder, place: PlaceId, block: VariableId, members: &mut Vec<(u32, VariableId)>) {
    let PlaceKind::Member { base, field } = b.module[place].kind else { return };
    let PlaceKind::Index { base: array, index } = b.module[base].kind else { return };
    if b.cx.types.as_array(b.module[array].ty).is_none() || b.module.root_variable(array) != Some(block) {
        return;
    }
    let known = members.iter().find(|(known, _)| *known == field.index).map(|&(_, variable)| variable);
    let variable = known.unwrap_or_else(|| {
        members.push_mut((field.index, member_array(b, block, field.owner, field.index))).1
    });
    b.module[place].kind = PlaceKind::Index { base: b.whole(variable), index };
}

/// Makes the variable for one member of `block`, which is an array of `owner`.
fn member_array(b: &mut Builder, block: VariableId, owner: StructId, index: u32) -> VariableId {
    let (member, block) = (b.cx.types[owner].members[index as usize].clone(), &b.module[block]);
    let length = b.cx.types.as_array(block.ty).and_then(|(_, length)| length);
    let ty = b.cx.types.array(member.ty, length);
    let mut variable = Variable {
        decorations: member.decorations,
        ..Variable::new(member.name, ty, block.class, block.span)
    };
    if b.cx.types.contents(ty).contains(Contents::UNSIZED) {
        variable.decorations.add(Decoration::Implicit);
    }
    b.variable(variable)
}

fn report_whole_uses(b: &mut Builder, nodes: &[Node], block: VariableId) {
    for &node in nodes {
        if let Node::Expr(expr) = node
            && let ExprKind::Load { place } | ExprKind::Assign { place, .. } = b.module[expr].kind
            && b.module.root_variable(place) == Some(block)
        {
            let message =
                format!("`{}` can be used only a member at a time", &b.cx.symbols[b.module[block].name]);
            b.cx.error(b.module[expr].span, message);
        }
    }
}
