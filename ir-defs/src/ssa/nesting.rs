//! The constructs that enclose a block, and what they make of a jump.

use cranelift_entity::SecondaryMap;
use cranelift_entity::packed_option::PackedOption;

use super::{BlockId, Event, Function, Terminator};

/// Follows a walk, and knows at each block which constructs enclose it.
#[derive(Default)]
pub struct Nesting {
    open: Vec<Construct>,
    /// For each block that a jump from here may go to, how many constructs enclose it or are left by the jump.
    depths: SecondaryMap<BlockId, u32>,
}

/// A depth counts from 1 at the outermost construct, and 0 is none.
#[derive(Clone, Copy, Default)]
struct Construct {
    owner: PackedOption<BlockId>,
    region: usize,
    /// The depth of the innermost `Loop`, `Switch` or `Scope`.
    breakable: u32,
    /// The depth of the innermost `Loop`.
    repeating: u32,
    /// The depth of the innermost `Loop` whose continuing region this is in.
    continuing: u32,
}

/// What SPIR-V makes of a jump.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reach {
    /// It can be a branch.
    Near,
    /// It must first leave the construct that has this owner.
    Far(BlockId),
    /// It breaks the rules of the IR.
    Illegal,
}

impl Nesting {
    /// Takes the next step of the walk.
    pub fn follow(&mut self, function: &Function, event: Event) {
        let depth = self.open.len() as u32;
        match event {
            Event::Block(_) => {}
            Event::Enter(owner) => {
                let mut construct = Construct { owner: owner.into(), region: 0, ..self.innermost() };
                let terminator = &function[owner].terminator;
                if !matches!(terminator, Terminator::If { .. }) {
                    construct.breakable = depth + 1;
                    terminator.merge().iter().for_each(|&merge| self.depths[merge] = depth + 1);
                }
                if let Terminator::Loop { continuing, .. } = *terminator {
                    (construct.repeating, self.depths[continuing]) = (depth + 1, depth + 1);
                }
                self.open.push(construct);
            }
            Event::NextRegion(owner) => {
                let construct = &mut self.open[depth as usize - 1];
                construct.region += 1;
                if let Terminator::Loop { continuing, .. } = function[owner].terminator {
                    (construct.continuing, self.depths[continuing]) = (depth, 0);
                }
            }
            Event::Leave(owner) => {
                function[owner].terminator.merge().iter().for_each(|&merge| self.depths[merge] = 0);
                self.open.pop();
            }
        }
    }

    fn innermost(&self) -> Construct {
        self.open.last().copied().unwrap_or_default()
    }

    /// The owner of the innermost construct.
    pub fn owner(&self) -> Option<BlockId> {
        self.innermost().owner.expand()
    }

    /// Whether some enclosing region is a continuing one.
    pub fn is_within_continuing(&self) -> bool {
        self.innermost().continuing > 0
    }

    /// Whether the innermost region is a continuing one, which must end in a back edge.
    pub fn is_continuing(&self) -> bool {
        self.is_within_continuing() && self.innermost().continuing as usize == self.open.len()
    }

    /// What becomes of a jump from here to `target`.
    pub fn reach(&self, function: &Function, target: BlockId) -> Reach {
        let (here, depth) = (self.innermost(), self.depths[target]);
        let follows_arm = match self.owner().map(|owner| &function[owner].terminator) {
            Some(Terminator::If { merge, .. }) => *merge == target,
            Some(Terminator::Switch { cases, .. }) => {
                cases.get(here.region + 1).is_some_and(|next| next.entry.target == target)
            }
            _ => false,
        };
        if follows_arm {
            Reach::Near
        } else if depth <= here.continuing {
            Reach::Illegal
        } else if depth == here.breakable || depth == here.repeating {
            Reach::Near
        } else {
            let first = if here.repeating > depth { here.repeating } else { here.breakable };
            self.open[first as usize - 1].owner.expand().map_or(Reach::Illegal, Reach::Far)
        }
    }
}
