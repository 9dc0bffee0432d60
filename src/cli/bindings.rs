//! The flags for bindings that glslang and glslc share, each of which may name a stage first.

use nanoshade_ir::options::{Bindable, Rebinding, ResourceKind, Shift};

use super::flags::{self, Args};
use super::{Command, Result};
use crate::Stage;

fn optional_stage(args: &mut Args) -> Option<Stage> {
    args.peek().and_then(|name| nanoshade_frontends::stage_named(name)).inspect(|_| _ = args.next())
}

/// `[stage] amount`, or `[stage] amount set [amount set]...`
pub fn shift(command: &mut Command, args: &mut Args, kind: ResourceKind) -> Result {
    let stage = optional_stage(args);
    let mut amount = Some(flags::number(&flags::operand(args)?)?);
    let mut next_number = || args.peek()?.parse::<u32>().ok().inspect(|_| _ = args.next());
    while let Some(by) = amount {
        let set = next_number();
        command.bindings.shifts.push((stage, Shift { kind, set, amount: by }));
        amount = next_number();
    }
    Ok(())
}

/// `[stage] set`, or `[stage] register set binding [register set binding]...`
pub fn resource_sets(command: &mut Command, args: &mut Args) -> Result {
    let stage = optional_stage(args);
    if let Some(set) = args.next_if(|word| word.parse::<u32>().is_ok()) {
        command.bindings.sets.push((stage, flags::number(&set)?));
    }
    while let Some(name) =
        args.next_if(|word| word.chars().all(|letter| letter.is_alphanumeric() || letter == '_'))
    {
        let (set, binding) = (flags::number(&flags::operand(args)?)?, flags::number(&flags::operand(args)?)?);
        command.bindings.places.push((stage, Rebinding { resource: Bindable::Named { name }, set, binding }));
    }
    Ok(())
}
