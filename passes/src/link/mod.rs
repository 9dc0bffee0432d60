//! What takes a look at all the stages of a pipeline.
//!
//! Each stage is first compiled alone as far as [`AFTER`], which gives a [`CheckedStage`]. The passes here are made
//! from those, and go into the pipeline at that point when each stage is compiled again.

pub mod demote_varyings;
pub mod match_numbers;
pub mod mismatches;
pub mod share_array_sizes;
pub mod share_uniforms;

use std::ops::Range;
use std::sync::Arc;

use nanoshade_ir::spv::StorageClass;
use nanoshade_ir::typed::{Module, PlaceKind, VariableId};
use nanoshade_ir::{Context, Stage, Struct, Variable};

use crate::interface::stage_io::Side;

/// The name of the last pass that runs on a stage alone.
pub const AFTER: &str = "extract-uniform-handles";

/// One stage, as [`AFTER`] has left it.
pub struct CheckedStage {
    /// Which it is.
    pub stage: Stage,
    /// All that the module refers to.
    pub cx: Context,
    /// Its typed tree.
    pub module: Module,
}

/// The stages of a pipeline, in the order that they run.
pub type Stages = Arc<[CheckedStage]>;

impl CheckedStage {
    /// Its globals other than builtins.
    fn globals(&self) -> impl Iterator<Item = (VariableId, &Variable)> {
        let globals = self.module.globals.iter().map(|&id| (id, &self.module[id]));
        globals.filter(|(_, variable)| {
            variable.builtin().is_none() && !self.name_of(variable).starts_with("gl_")
        })
    }

    fn name_of(&self, variable: &Variable) -> &str {
        linked_name(&self.cx, variable)
    }

    /// Whether the stage after it takes its outputs as inputs.
    fn feeds_next(&self) -> bool {
        matches!(
            self.stage,
            Stage::Vertex | Stage::TessControl | Stage::TessEvaluation | Stage::Geometry | Stage::Mesh
        )
    }

    /// Whether its `output` feeds the `input` of `consumer`: by location, by name, or as a member of that name.
    fn goes_with(&self, output: &Variable, consumer: &CheckedStage, input: &Variable) -> bool {
        let has_member = |stage: &CheckedStage, block, name: &str| {
            let members = block_of(&stage.cx, block).map_or(&[][..], |block| &block.members);
            members.iter().any(|member| stage.cx.symbols[member.name] == *name)
        };
        let (given, taken) = (self.locations(output), consumer.locations(input));
        self.name_of(output) == consumer.name_of(input)
            || given.iter().any(|a| taken.iter().any(|b| a.start < b.end && b.start < a.end))
            || has_member(self, output, consumer.name_of(input))
            || has_member(consumer, input, self.name_of(output))
    }

    /// The runs of locations that a stage variable declares.
    fn locations(&self, variable: &Variable) -> Vec<Range<u32>> {
        self.side(variable.class).runs(&self.cx, variable).map(|run| run.start..run.end).collect()
    }

    fn side(&self, class: StorageClass) -> Side {
        Side { stage: self.stage, class, variables: Default::default() }
    }

    /// The length that each index on a variable, or on a `member` of it, needs. One that is not constant has none.
    fn needed_lengths(&self, id: VariableId, member: Option<u32>) -> impl Iterator<Item = Option<u32>> {
        let (cx, module) = (&self.cx, &self.module);
        module.places.values().filter_map(move |place| {
            let PlaceKind::Index { base, index } = place.kind else { return None };
            let is_meant = match module[base].kind {
                PlaceKind::Variable { variable } => variable == id && member.is_none(),
                PlaceKind::Member { base, field } => {
                    let block = cx.types.innermost_struct(module[id].ty);
                    (Some(field.index), Some(field.owner)) == (member, block)
                        && module.root_variable(base) == Some(id)
                }
                _ => false,
            };
            let index = module.as_integer(cx, index);
            is_meant.then(|| Some((index? as u32).saturating_add(1)))
        })
    }
}

/// Each stage that feeds another, with that one.
fn neighbors(stages: &[CheckedStage]) -> impl Iterator<Item = (&CheckedStage, &CheckedStage)> {
    stages.windows(2).map(|pair| (&pair[0], &pair[1])).filter(|(producer, _)| producer.feeds_next())
}

fn block_of<'a>(cx: &'a Context, variable: &Variable) -> Option<&'a Struct> {
    cx.types.innermost_block(variable.ty).map(|id| &cx.types[id])
}

/// What other stages know a global by: a block's block name, or else its own.
fn linked_name<'a>(cx: &'a Context, variable: &Variable) -> &'a str {
    &cx.symbols[block_of(cx, variable).map_or(variable.name, |block| block.name)]
}
