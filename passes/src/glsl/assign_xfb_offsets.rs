//! Completes the layout of transform feedback (GLSL 4.60, 4.4.2): the offset of each member of a captured block,
//! and the buffer and stride of each captured output.
//!
//! ```text
//! layout(xfb_offset = 0) out B { vec3 a; double b; };   =>   a at 0, b at 16, both in buffer 0 of stride 24
//! ```

use std::collections::BTreeMap;

use nanoshade_ir::spv::{Decoration, ExecutionMode, StorageClass};
use nanoshade_ir::typed::{Module, VariableId};
use nanoshade_ir::{Context, Decorations, Forms, Packing, Pass, Run, Span, Type, layout};

/// The pass.
pub const PASS: Pass = Pass::new(
    "assign-xfb-offsets",
    "Lays out the outputs that transform feedback captures.",
    Run::Typed(run),
)
.needs_absent(Forms::ImplicitArraySize)
.triggered_by(Forms::TransformFeedback);

#[derive(Default)]
struct Buffer {
    declared_stride: Option<u32>,
    alignment: u32,
    /// The bytes that are taken, as the end of each range by its start.
    taken: BTreeMap<u32, u32>,
}

fn run(cx: &mut Context, module: &mut Module) {
    let mut buffers = BTreeMap::<u32, Buffer>::new();
    let outputs: Vec<VariableId> =
        module.globals.iter().copied().filter(|&id| module[id].class == StorageClass::Output).collect();
    let mut captured = Vec::new();
    for id in outputs {
        let (variable, mut is_captured) = (&mut module[id], false);
        let buffer =
            buffers.entry(variable.decorations.number(Decoration::XfbBuffer).unwrap_or(0)).or_default();
        buffer.declare_stride(cx, &mut variable.decorations, variable.span);
        match cx.types.innermost_block(variable.ty) {
            Some(block) => {
                let mut next = variable.decorations.number(Decoration::Offset);
                variable.decorations.remove(Decoration::Offset);
                for index in 0..cx.types[block].members.len() {
                    let mut member = cx.types[block].members[index].clone();
                    buffer.declare_stride(cx, &mut member.decorations, member.span);
                    member.decorations.remove(Decoration::XfbBuffer);
                    let implied = next.map(|next| next.next_multiple_of(extent(cx, member.ty).1));
                    if let Some(offset) = member.decorations.number(Decoration::Offset).or(implied) {
                        member.decorations.set_number(Decoration::Offset, offset);
                        let end = buffer.take(cx, offset, member.ty, member.span);
                        (next, is_captured) = (next.map(|_| end), true);
                    }
                    cx.types[block].members[index] = member;
                }
            }
            None if let Some(offset) = variable.decorations.number(Decoration::Offset) => {
                buffer.take(cx, offset, variable.ty, variable.span);
                is_captured = true;
            }
            None => {}
        }
        if is_captured { captured.push(id) } else { _ = variable.decorations.remove(Decoration::XfbBuffer) }
    }
    for id in captured {
        let decorations = &mut module.variables[id].decorations;
        let number = decorations.number(Decoration::XfbBuffer).unwrap_or(0);
        let buffer = &buffers[&number];
        let needed = buffer.taken.values().max().map_or(0, |end| end.next_multiple_of(buffer.alignment));
        decorations.set_number(Decoration::XfbBuffer, number);
        decorations.set_number(Decoration::XfbStride, buffer.declared_stride.unwrap_or(needed));
        if buffer.declared_stride.is_some_and(|stride| stride < needed || stride % buffer.alignment != 0) {
            cx.error(
                module[id].span,
                format!(
                    "the `xfb_stride` of buffer {number} must be at least {needed}, and a multiple of {}",
                    buffer.alignment
                ),
            );
        }
        module.entry_points.iter_mut().for_each(|entry_point| entry_point.modes.add(ExecutionMode::Xfb));
    }
}

impl Buffer {
    fn declare_stride(&mut self, cx: &mut Context, decorations: &mut Decorations, span: Span) {
        if let Some(stride) = decorations.number(Decoration::XfbStride)
            && self.declared_stride.replace(stride).is_some_and(|earlier| earlier != stride)
        {
            cx.error(span, "this `xfb_stride` differs from an earlier one for the same buffer");
        }
        decorations.remove(Decoration::XfbStride);
    }

    /// Places a `ty` at `offset`, and returns where it ends.
    fn take(&mut self, cx: &mut Context, offset: u32, ty: Type, span: Span) -> u32 {
        let (size, alignment) = extent(cx, ty);
        let end = offset.saturating_add(size).min(i32::MAX as u32);
        if !offset.is_multiple_of(alignment) {
            cx.error(span, format!("this `xfb_offset` must be a multiple of {alignment}"));
        } else if self.taken.range(..end).next_back().is_some_and(|(_, &other_end)| other_end > offset) {
            cx.error(span, "this output overlaps another in its transform feedback buffer");
        }
        self.alignment = self.alignment.max(alignment);
        self.taken.insert(offset, end);
        end
    }
}

/// The size and the alignment of a type, whose scalars are packed tightly.
fn extent(cx: &Context, ty: Type) -> (u32, u32) {
    layout::of(cx, ty, layout::Rules::new(Packing::DirectXStructured))
        .map_or((u32::MAX, 4), |layout| (layout.size, layout.alignment))
}
