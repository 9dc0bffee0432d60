//! Chooses automatic bindings and locations for all stages at once, so that one name has one number.
//!
//! ```text
//! vertex:     out vec2 uv; out vec3 normal;   =>   layout(location = 0) out vec2 uv; ...
//! fragment:   in vec3 normal; in vec2 uv;          layout(location = 1) in vec3 normal; ...
//! ```
//!
//! A number that any stage declares holds for all. The rest take the first free ones, in the order of the stages.

use std::ops::Range;

use nanoshade_ir::options::Api;
use nanoshade_ir::spv::{Decoration, StorageClass};
use nanoshade_ir::typed::Module;
use nanoshade_ir::{Context, Forms, Pass, Run, Variable, layout};
use rustc_hash::FxHashMap;

use super::{CheckedStage, Stages, linked_name, neighbors};
use crate::glsl::gather_loose_uniforms::{Block, block_for, block_name};
use crate::interface::assign_bindings::element_count;
use crate::interface::slots::Slots;

/// The name of the pass that this one follows.
pub const AFTER: &str = "gather-loose-uniforms";

/// The pass, for any of these stages.
pub fn pass(stages: Stages) -> Pass {
    let run = Run::typed(move |cx, module| run(cx, module, &stages));
    Pass::new("match-numbers", "Gives a name the same binding or location in all stages.", run)
        .changes_meaning()
        .only_if(|options| options.auto_bindings || options.auto_locations)
}

/// A declaration that needs `count` numbers in a row, from a range such as a descriptor set.
struct Claim {
    name: String,
    range: u32,
    count: u32,
    declared: Vec<Range<u32>>,
}

fn run(cx: &mut Context, module: &mut Module, stages: &[CheckedStage]) {
    let globals = || stages.iter().flat_map(|stage| stage.globals().map(move |(_, each)| (stage, each)));
    if cx.options.auto_bindings {
        let claims = globals().filter_map(|(stage, variable)| binding_claim(stage, variable));
        apply(cx, module, Decoration::Binding, &|_| true, &claims.collect::<Vec<_>>());
    }
    if cx.options.auto_locations && cx.options.api == Api::Opengl {
        let is_uniform = |variable: &Variable| variable.class == StorageClass::UniformConstant;
        let claims = globals().filter(|(_, variable)| is_uniform(variable)).map(|(stage, uniform)| {
            let count = layout::uniform_locations(&stage.cx, uniform.ty);
            claim(stage.name_of(uniform), 0, count, uniform.decorations.number(Decoration::Location))
        });
        apply(cx, module, Decoration::Location, &is_uniform, &claims.collect::<Vec<_>>());
    }
    for (producer, consumer) in neighbors(stages).filter(|_| cx.options.auto_locations) {
        let sides = [(producer, StorageClass::Output), (consumer, StorageClass::Input)];
        if let Some(&(_, class)) = sides.iter().find(|(side, _)| cx.options.stage == Some(side.stage)) {
            let claims = sides.iter().flat_map(|&(stage, class)| location_claims(stage, class));
            apply(
                cx,
                module,
                Decoration::Location,
                &|variable| variable.class == class,
                &claims.collect::<Vec<_>>(),
            );
        }
    }
}

/// Settles the `claims`, and gives its number of this `kind` to each global that is meant and has none.
fn apply(
    cx: &Context,
    module: &mut Module,
    kind: Decoration,
    is_meant: &dyn Fn(&Variable) -> bool,
    claims: &[Claim],
) {
    let numbers = settle(claims);
    for &id in &module.globals {
        let forms = module.global_forms(cx, &module.variables[id]);
        let variable = &mut module.variables[id];
        let is_open = match (kind, variable.class.is_stage_io()) {
            (Decoration::Binding, _) => forms.contains(Forms::UnboundResource),
            (_, is_varying) => !is_varying || forms.contains(Forms::UnlocatedIo),
        };
        if let Some(&(range, number)) = numbers.get(linked_name(cx, variable))
            && is_open
            && is_meant(variable)
            && !variable.decorations.has(kind)
        {
            variable.decorations.set_number(kind, number);
            if kind == Decoration::Binding && cx.options.api == Api::Vulkan {
                variable.decorations.set_number(Decoration::DescriptorSet, range);
            }
        }
    }
}

fn claim(name: &str, range: u32, count: u32, declared: Option<u32>) -> Claim {
    let declared = declared.into_iter().map(|start| start..start.saturating_add(count)).collect();
    Claim { name: name.to_owned(), range, count, declared }
}

fn binding_claim(stage: &CheckedStage, variable: &Variable) -> Option<Claim> {
    let (cx, options) = (&stage.cx, &stage.cx.options);
    if let Some(rules) = options.relaxed.as_ref().filter(|_| options.api == Api::Vulkan)
        && let Some(block) = block_for(cx, &stage.module, variable)
    {
        return Some(match block {
            Block::Uniforms => claim(&block_name(rules, block), rules.uniform_set, 1, rules.uniform_binding),
            Block::Counters(_) => claim(&block_name(rules, block), rules.counter_set, 1, None),
        });
    }
    let is_loose = stage.module.global_forms(cx, variable).contains(Forms::LooseUniform);
    let set = variable.decorations.number(Decoration::DescriptorSet).unwrap_or(options.hlsl.default_set);
    let count = if options.api == Api::Opengl { element_count(cx, variable) } else { 1 };
    (variable.class.is_resource() && !is_loose)
        .then(|| claim(stage.name_of(variable), set, count, variable.decorations.number(Decoration::Binding)))
}

fn location_claims(stage: &CheckedStage, class: StorageClass) -> impl Iterator<Item = Claim> {
    stage.globals().filter(move |(_, variable)| variable.class == class).map(move |(_, variable)| {
        let count = layout::locations(&stage.cx, stage.side(class).located_type(&stage.cx, variable));
        Claim { declared: stage.locations(variable), ..claim(stage.name_of(variable), 0, count, None) }
    })
}

/// The range and the first number for each name.
fn settle(claims: &[Claim]) -> FxHashMap<&str, (u32, u32)> {
    let (mut ranges, mut numbers) = (FxHashMap::<u32, Slots>::default(), FxHashMap::default());
    for claim in claims {
        for run in &claim.declared {
            ranges.entry(claim.range).or_default().reserve(run.start, run.end - run.start);
            numbers.entry(&*claim.name).or_insert((claim.range, run.start));
        }
    }
    for Claim { name, range, count, .. } in claims {
        numbers
            .entry(&**name)
            .or_insert_with(|| (*range, ranges.entry(*range).or_default().allocate(0, *count)));
    }
    numbers
}
