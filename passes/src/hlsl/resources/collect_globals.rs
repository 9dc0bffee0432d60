//! Gathers the uniforms that are in no buffer into one, which stands where the first of them did.
//!
//! ```text
//! float scale;   =>   cbuffer $Globals { float scale; float3 tint; }
//! float3 tint;
//! ```
//!
//! glslang calls it `$Global`. A uniform with a `c` register lies there, and the others after all of those.

use la_arena::ArenaMap;
use nanoshade_ir::layout::{Layouts, Rules};
use nanoshade_ir::options::BufferLayout;
use nanoshade_ir::spv::{Decoration, StorageClass};
use nanoshade_ir::typed::{Builder, Module, PlaceKind};
use nanoshade_ir::{Context, Forms, Member, Operand, Packing, Pass, Run, Sort, Struct, Symbol, Variable};

/// The pass.
pub const PASS: Pass =
    super::pass("collect-globals", "Gathers the loose uniforms into one buffer.", Run::Typed(run))
        .needs_absent(Forms::EntryParameter)
        .removes(Forms::LooseUniform)
        .introduces(Forms::UnboundResource);

fn run(cx: &mut Context, module: &mut Module) {
    let (mut members, mut indices, mut first) = (Vec::new(), ArenaMap::new(), None);
    for id in std::mem::take(&mut module.globals) {
        if module.global_forms(cx, &module[id]).contains(Forms::LooseUniform) {
            first.get_or_insert(module.globals.len());
            indices.insert(id, members.len() as u32);
            members.push(member(cx, &module[id]));
        } else {
            module.globals.push(id);
        }
    }
    let Some(position) = first else { return };
    let (is_dxc, span) = (cx.options.follows_dxc(), members[0].span);
    let packing = match cx.options.hlsl.layout {
        BufferLayout::Default if !is_dxc => Packing::Std140,
        _ => cx.options.hlsl.constant_packing(),
    };
    let [name, block_name] = if is_dxc { ["$Globals", "type.$Globals"] } else { ["", "$Global"] }
        .map(|name| cx.symbols.intern(name));
    place_after_registers(cx, &mut members, packing);
    let mut block = Struct { name: block_name, members, packing: Some(packing), span, ..Struct::default() };
    block.decorations.add(Decoration::Block);

    let buffer = Variable::new(name, cx.types.add_struct(block), StorageClass::Uniform, span);
    let mut b = Builder::new(cx, module);
    let buffer = b.variable(buffer);
    b.module.globals.insert(position, buffer);
    let whole = b.whole(buffer);
    for place in b.module.place_ids() {
        if let PlaceKind::Variable { variable } = b.module[place].kind
            && let Some(&index) = indices.get(variable)
        {
            let member = b.part_place(whole, index);
            b.module[place] = b.module[member];
        }
    }
}

fn member(cx: &Context, &Variable { name, ty, ref decorations, span, .. }: &Variable) -> Member {
    use Decoration as D;
    let mut member = Member { name, ty, decorations: Default::default(), span };
    member.decorations.inherit(decorations, |kind| {
        matches!(kind, D::RowMajor | D::ColMajor | D::Spread | D::RelaxedPrecision | D::Offset)
    });
    // glslang takes no notice of `packoffset` outside a buffer.
    member.decorations.retain(|kind| kind != D::Offset || cx.options.follows_dxc());
    if let Some(&[Operand::Text(letter), Operand::Number(register)]) = decorations.get(Decoration::Register)
        && &cx.symbols[letter] == "c"
    {
        member.decorations.set_number(D::Offset, register.saturating_mul(16));
    }
    member
}

/// If some members have offsets, gives the others theirs.
fn place_after_registers(cx: &mut Context, members: &mut [Member], packing: Packing) {
    let offset = |member: &Member| member.decorations.number(Decoration::Offset);
    if members.iter().all(|member| offset(member).is_none()) {
        return;
    }
    let mut order: Vec<_> = (0..members.len()).collect();
    order.order_by(|&index| offset(&members[index]).unwrap_or(u32::MAX));
    let (id, sorted) =
        (cx.types.declare_struct(), order.iter().map(|&index| members[index].clone()).collect());
    cx.types.define_struct(id, Struct { name: Symbol::EMPTY, members: sorted, ..Struct::default() });
    match Layouts::default().members(cx, id, Rules::new(packing)) {
        Ok(places) => order.into_iter().zip(places).for_each(|(index, place)| {
            members[index].decorations.set_number(Decoration::Offset, place.offset)
        }),
        Err(error) => _ = cx.error(error.span, error.message),
    }
}
