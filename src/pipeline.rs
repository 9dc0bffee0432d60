//! The order of the passes.

use std::borrow::Cow;
use std::fmt;

use nanoshade_frontends as frontends;
use nanoshade_ir::{Forms, Level, Pass};
use nanoshade_passes::{check, desugar, glsl, interface, legalize, lower, optimize};

/// The standard pipeline.
static PASSES: &[Pass] = &[
    // Source text to the typed tree.
    frontends::PREPROCESS,
    frontends::PARSE,
    frontends::CHECK,
    // The typed tree: checks, the interface, and rewrites that lowering needs.
    check::recursion::PASS,
    glsl::split_builtin_blocks::PASS,
    glsl::size_implicit_arrays::PASS,
    glsl::assign_xfb_offsets::PASS,
    glsl::mark_processed_images::PASS,
    interface::flatten_integer_inputs::PASS,
    interface::require_layouts::PASS,
    interface::assign_locations::PASS,
    interface::check_locations::PASS,
    interface::assign_uniform_locations::PASS,
    interface::assign_bindings::PASS,
    desugar::hoist_global_initializers::PASS,
    glsl::drop_unreached_builtins::PASS,
    desugar::copy_out_arguments::PASS,
    desugar::expand_compound_assignments::PASS,
    desugar::expand_aggregate_comparisons::PASS,
    desugar::expand_texel_accesses::PASS,
    desugar::split_swizzled_stores::PASS,
    glsl::mark_nonuniform_loads::PASS,
    desugar::propagate_precision::PASS,
    desugar::propagate_precise::PASS,
    legalize::use_explicit_lod::PASS,
    legalize::replace_kill::PASS,
    lower::PASS,
    // SSA: locals to values, and the optimiser that HLSL always needs.
    optimize::inline::PASS,
    legalize::inline_by_reference::PASS,
    optimize::localize_globals::PASS,
    optimize::split_variables::PASS,
    optimize::mem2reg::PASS,
    optimize::propagate_constants::PASS,
    optimize::forward_copies::PASS,
    optimize::remove_dead_code::PASS,
    legalize::resolve_handles::PASS,
    optimize::trim_interface::PASS,
    // SSA: leaving only what SPIR-V can say.
    legalize::trace_texel_pointers::PASS,
    legalize::split_matrix_ops::PASS,
    legalize::expand_products::PASS,
    legalize::legalize_shapes::PASS,
    legalize::legalize_exits::PASS,
    legalize::lay_out_buffers::PASS,
    legalize::align_references::PASS,
    legalize::apply_memory_model::PASS,
    legalize::use_buffer_blocks::PASS,
    legalize::widen_stored_constants::PASS,
    legalize::narrow_selects::PASS,
    legalize::use_constant_offsets::PASS,
    legalize::propagate_nonuniform::PASS,
    legalize::rebuild_sampled_images::PASS,
    nanoshade_spirv_emit::PASS,
];

/// A sequence of passes. The default is the standard one.
#[derive(Clone, Debug)]
pub struct Pipeline {
    passes: Cow<'static, [Pass]>,
}

/// Why a sequence of passes is no pipeline.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PipelineError(String);

impl Default for Pipeline {
    fn default() -> Pipeline {
        Pipeline { passes: Cow::Borrowed(PASSES) }
    }
}

impl Pipeline {
    /// A pipeline from source text, if each pass gets the IR that it takes, and none comes before the pass that
    /// removes a form which it cannot handle.
    pub fn new(passes: Vec<Pass>) -> Result<Pipeline, PipelineError> {
        let mut level = Level::Source;
        for (index, pass) in passes.iter().enumerate() {
            let (name, (takes, gives)) = (pass.name, pass.run.levels());
            if takes != level {
                return Err(PipelineError(format!("`{name}` takes {takes:?}, but would be given {level:?}")));
            }
            level = gives;
            // No pass that minds errors runs after one.
            for form in pass.needs_absent - Forms::Error {
                let last = passes[..index].iter().rfind(|it| it.introduces.union(it.removes).contains(form));
                let remover = passes[index + 1..]
                    .iter()
                    .find(|it| it.removes.contains(form) && it.run.levels().0 == takes);
                if let (Some(culprit), Some(remover)) =
                    (last.filter(|it| it.introduces.contains(form)), remover)
                {
                    let (form, culprit, remover) = (names(form), culprit.name, remover.name);
                    return Err(PipelineError(format!(
                        "`{name}` cannot handle {form}, which `{culprit}` introduces; put it after `{remover}`"
                    )));
                }
            }
        }
        Ok(Pipeline { passes: passes.into() })
    }

    /// The passes, in order.
    pub fn passes(&self) -> &[Pass] {
        &self.passes
    }

    /// The index of the first pass with this name.
    pub fn position(&self, name: &str) -> Result<usize, PipelineError> {
        let position = self.passes.iter().position(|pass| pass.name == name);
        position.ok_or_else(|| PipelineError(format!("there is no pass called `{name}`")))
    }

    /// This pipeline with `pass` after the one called `name`.
    pub fn insert_after(&self, name: &str, pass: Pass) -> Result<Pipeline, PipelineError> {
        let mut passes = self.passes.to_vec();
        passes.insert(self.position(name)? + 1, pass);
        Pipeline::new(passes)
    }

    /// Just the passes with these names, in this order, whatever they need. The verifier still checks that.
    pub fn select<'a>(&self, names: impl IntoIterator<Item = &'a str>) -> Result<Pipeline, PipelineError> {
        let passes = names.into_iter().map(|name| Ok(self.passes[self.position(name)?].clone()));
        Ok(Pipeline { passes: passes.collect::<Result<_, _>>()? })
    }

    /// The passes before the first that gives more than `level`.
    pub fn up_to(&self, level: Level) -> Pipeline {
        Pipeline {
            passes: self.passes.iter().take_while(|pass| pass.run.levels().1 <= level).cloned().collect(),
        }
    }
}

/// The forms as a message lists them.
pub(crate) fn names(forms: Forms) -> String {
    forms.iter_names().map(|(name, _)| name).collect::<Vec<_>>().join(", ")
}

impl fmt::Display for PipelineError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for PipelineError {}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_standard_order_follows_from_the_forms() {
        assert_eq!(Pipeline::new(PASSES.to_vec()).err(), None);
    }
}
