//! Replaces an `If` whose arms do little and nothing harmful with `Select`s.
//!
//! ```text
//! if %c ^2 ^3 ^4
//! ^2  jump (^4 (FNegate %x))      %y Select %c (FNegate %x) %x
//! ^3  jump (^4 %x)
//! ^4 (%y)
//! ```
//!
//! The hint `Flatten` lets the arms be longer, and `DontFlatten` keeps the branch.

use std::mem;

use nanoshade_ir::options::{Optimization, Version};
use nanoshade_ir::spv::SelectionControl;
use nanoshade_ir::ssa::{BlockId, Builder, Event, InstId, Module, Terminator, Walk};
use nanoshade_ir::{Context, Forms, Op, Pass, Run, Shape};

use super::speculation::{is_cheap, is_harmless};

/// The pass.
pub const PASS: Pass = Pass::new("convert-branches", "Replaces short branches with selects.", Run::Ssa(run))
    .introduces(Forms::WideSelect)
    .only_if(super::is_asked_for);

fn run(cx: &mut Context, module: &mut Module) {
    module.edit_all(cx, |b| {
        let mut walk = Walk::new(b.function.entry);
        while let Some(event) = walk.next(&b.function) {
            if let Event::Leave(owner) = event
                && convert(b, owner).is_some()
            {
                // The merge, which comes next, is now the end of the owner.
                walk.next(&b.function);
                walk.resume_after(owner);
            }
        }
    });
}

/// How many instructions may take the place of a branch.
fn budget(cx: &Context, hint: Option<SelectionControl>) -> usize {
    match (hint, cx.options.optimization) {
        (Some(SelectionControl::DontFlatten), _) => 0,
        (Some(SelectionControl::Flatten), _) => 32,
        (_, Optimization::Size) => 8,
        _ => 3,
    }
}

/// How many instructions it takes to select the value of `parameter`.
fn cost_of_select(b: &Builder, parameter: InstId) -> Option<usize> {
    match b.function[parameter].ty.shape()? {
        Shape::Scalar => Some(1),
        Shape::Vector { size: 2.. } => Some(1 + usize::from(b.cx.options.spirv < Version::new(1, 4))),
        _ => None,
    }
}

fn convert(b: &mut Builder, owner: BlockId) -> Option<()> {
    let Terminator::If { condition, then, otherwise, merge, hint } = b.function[owner].terminator else {
        return None;
    };
    let arguments = |arm: BlockId| match b.function[arm].terminator {
        Terminator::Jump { edge } if edge.target == merge => Some(edge.arguments),
        _ => None,
    };
    let (if_so, if_not) = (arguments(then)?, arguments(otherwise)?);
    let selects: usize =
        b.function[merge].parameters.iter().map(|&id| cost_of_select(b, id)).sum::<Option<_>>()?;
    let mut insts = b.function[then].insts.iter().chain(&b.function[otherwise].insts);
    if selects + insts.clone().count() > budget(b.cx, hint)
        || !insts.all(|&id| is_cheap(b.function[id].op) && is_harmless(b, id))
    {
        return None;
    }

    b.absorb(owner, then);
    b.absorb(owner, otherwise);
    // Each parameter turns into its select, so its uses stay as they are.
    for (index, id) in mem::take(&mut b.function[merge].parameters).into_iter().enumerate() {
        let operands = b.list(&[condition, b.function[if_so][index], b.function[if_not][index]]);
        (b.function[id].op, b.function[id].operands) = (Op::Select, operands);
        b.function[owner].insts.push(id);
        b.note_forms(id);
    }
    b.absorb(owner, merge);
    Some(())
}
