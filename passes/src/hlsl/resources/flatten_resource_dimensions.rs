//! Gives an array of resources the one dimension that Vulkan allows.
//!
//! ```text
//! Texture2D maps[2][4];   =>   Texture2D maps[8];
//! maps[i][j]                   maps[i * 4 + j]
//! ```

use nanoshade_ir::typed::{Builder, ExprKind, Module, Node, PlaceId, PlaceKind, VariableId};
use nanoshade_ir::{Context, Forms, Op, Pass, Run, Type, Variable};

/// The pass.
pub const PASS: Pass = super::pass(
    "flatten-resource-dimensions",
    "Gives each array of resources one dimension.",
    Run::Typed(run),
)
.changes_meaning()
.needs_absent(Forms::LooseUniform);

fn run(cx: &mut Context, module: &mut Module) {
    let mut b = Builder::new(cx, module);
    for position in 0..b.module.globals.len() {
        while merge_outer_dimensions(&mut b, position).is_some() {}
    }
}

fn merge_outer_dimensions(b: &mut Builder, position: usize) -> Option<()> {
    let old = b.module.globals[position];
    let (row, _) = b.cx.types.as_array(b.module[old].ty).filter(|_| b.module[old].class.is_resource())?;
    let (element, _) = b.cx.types.as_array(row)?;
    let Some(width) = b.cx.part_count(row) else {
        b.cx.error(b.module[old].span, "only the outermost size of an array of resources can be left open");
        return None;
    };
    let ty = match b.cx.part_count(b.module[old].ty) {
        Some(height) => b.cx.array_of(element, height.saturating_mul(width)),
        None => b.cx.types.array(element, None),
    };
    let new = b.variable(Variable { ty, ..b.module[old].clone() });
    b.module.globals[position] = new;
    for place in b.module.place_ids() {
        if let PlaceKind::Index { base, index: column } = b.module[place].kind
            && let PlaceKind::Index { base, index: row } = b.module[base].kind
            && is_whole(b.module, base, old)
        {
            let factors = [b.convert(row, Type::U32), b.number(Type::U32, width.into())];
            let terms = [b.op(Op::IMul, Type::U32, &factors), b.convert(column, Type::U32)];
            b.module[place].kind =
                PlaceKind::Index { base: b.whole(new), index: b.op(Op::IAdd, Type::U32, &terms) };
        }
    }
    let module = &*b.module;
    let use_of_row = module.roots().flat_map(|root| module.walk(root)).find_map(|node| match node {
        Node::Expr(id) if let ExprKind::Load { place } = module[id].kind => {
            module.root_variable(place).filter(|&root| root == old).map(|_| module[id].span)
        }
        _ => None,
    });
    if let Some(span) = use_of_row {
        b.cx.error(span, "an array of arrays of resources can be used only one resource at a time");
    }
    Some(())
}

fn is_whole(module: &Module, place: PlaceId, wanted: VariableId) -> bool {
    matches!(module[place].kind, PlaceKind::Variable { variable } if variable == wanted)
}
