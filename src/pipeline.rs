//! The order of the passes.

use std::borrow::Cow;
use std::fmt;

use nanoshade_frontends as frontends;
use nanoshade_ir::{Forms, Level, Pass};
use nanoshade_passes::{check, desugar, glsl, hlsl, interface, legalize, lower, optimize};

/// The standard pipeline.
static PASSES: &[Pass] = &[
    // Source text to the typed tree.
    frontends::PREPROCESS,
    frontends::PARSE,
    frontends::CHECK,
    // The typed tree: checks, the interface, and rewrites that lowering needs.
    check::recursion::PASS,
    check::builtin_calls::PASS,
    check::accesses::PASS,
    check::storage_only_types::PASS,
    check::limits::PASS,
    check::linkage::PASS,
    glsl::export_functions::PASS,
    glsl::extract_uniform_handles::PASS,
    glsl::gather_loose_uniforms::PASS,
    glsl::combine_samplers::PASS,
    glsl::split_builtin_blocks::PASS,
    glsl::size_implicit_arrays::PASS,
    glsl::assign_xfb_offsets::PASS,
    hlsl::desugar::explicit_this::PASS,
    hlsl::stages::wrap_entry_point::PASS,
    hlsl::stages::call_patch_constant::PASS,
    hlsl::stages::split_io_structs::PASS,
    hlsl::stages::map_semantics::PASS,
    hlsl::stages::adjust_builtins::PASS,
    hlsl::stages::enable_derivatives::PASS,
    hlsl::stages::interlock_ordered_views::PASS,
    hlsl::resources::split_resources::PASS,
    hlsl::resources::collect_globals::PASS,
    hlsl::resources::flatten_resource_dimensions::PASS,
    hlsl::resources::expand_append_consume::PASS,
    hlsl::resources::counter_buffers::PASS,
    hlsl::resources::rebind_resources::PASS,
    glsl::invert_y::PASS,
    glsl::prefer_numbers::PASS,
    glsl::zero_derivatives::PASS,
    interface::flatten_integer_inputs::PASS,
    interface::require_layouts::PASS,
    interface::assign_locations::PASS,
    interface::check_locations::PASS,
    interface::spread_block_locations::PASS,
    interface::assign_uniform_locations::PASS,
    interface::assign_bindings::PASS,
    desugar::hoist_global_initializers::PASS,
    desugar::drop_unreached::PASS,
    desugar::copy_out_arguments::PASS,
    desugar::expand_compound_assignments::PASS,
    desugar::expand_aggregate_comparisons::PASS,
    hlsl::desugar::guard_static_locals::PASS,
    hlsl::desugar::expand_bit_fields::PASS,
    hlsl::desugar::expand_matrix_swizzles::PASS,
    hlsl::resources::expand_byte_accesses::PASS,
    hlsl::stages::copy_payloads::PASS,
    desugar::expand_texel_accesses::PASS,
    desugar::split_swizzled_stores::PASS,
    hlsl::stages::use_nv_ray_tracing::PASS,
    hlsl::stages::use_nv_mesh_shading::PASS,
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
    optimize::unroll::PASS,
    optimize::forward_copies::PASS,
    optimize::nest_exits::PASS,
    optimize::convert_branches::PASS,
    optimize::simplify::PASS,
    optimize::hoist_invariants::PASS,
    optimize::number_values::PASS,
    legalize::trace_interpolants::PASS,
    optimize::remove_dead_code::PASS,
    legalize::resolve_handles::PASS,
    hlsl::resources::trace_counters::PASS,
    hlsl::stages::read_at_vertex::PASS,
    legalize::split_gathers::PASS,
    hlsl::resources::expand_variable_offsets::PASS,
    hlsl::resources::apply_image_formats::PASS,
    hlsl::stages::check_stage_ops::PASS,
    hlsl::resources::check_bindings::PASS,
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
    legalize::mark_processed_images::PASS,
    legalize::group_view_builtins::PASS,
    legalize::address_heaps::PASS,
    nanoshade_spirv_emit::PASS,
];

/// A sequence of passes. The default is the standard one.
#[derive(Clone, Debug)]
pub struct Pipeline {
    passes: Cow<'static, [Pass]>,
    /// Whether its order is known to give each pass only what it can handle.
    pub(crate) is_checked: bool,
}

/// Why a sequence of passes is no pipeline.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PipelineError(String);

impl Default for Pipeline {
    fn default() -> Pipeline {
        Pipeline { passes: Cow::Borrowed(PASSES), is_checked: true }
    }
}

impl Pipeline {
    /// Whether it is the standard one, unchanged.
    pub(crate) fn is_standard(&self) -> bool {
        matches!(self.passes, Cow::Borrowed(_))
    }

    /// A pipeline from source text, if each pass gets the IR that it takes, and no form that it cannot handle.
    pub fn new(passes: Vec<Pass>) -> Result<Pipeline, PipelineError> {
        let mut level = Level::Source;
        for (index, pass) in passes.iter().enumerate() {
            let (name, (takes, gives)) = (pass.name, pass.run.levels());
            let (earlier, later) = (&passes[..index], &passes[index + 1..]);
            if earlier.iter().any(|other| other.name == name) {
                return Err(PipelineError(format!("two passes are called `{name}`")));
            } else if takes != level {
                let maker = passes.iter().find(|it| it.run.levels().1 == takes && it.name != name);
                let advice =
                    maker.map_or(String::new(), |maker| format!("; `{}` makes {takes:?}", maker.name));
                return Err(PipelineError(format!(
                    "`{name}` takes {takes:?}, but would be given {level:?}{advice}"
                )));
            }
            level = gives;
            // No pass that minds errors runs after one.
            let of_its_ir = if takes == Level::Ssa { Forms::SSA } else { Forms::TYPED };
            for form in (pass.needs_absent - Forms::Error) & of_its_ir {
                let last = earlier.iter().rfind(|it| it.introduces.union(it.removes).contains(form));
                let Some(culprit) = last.filter(|it| it.introduces.contains(form)) else { continue };
                let advice = match (remover(later, form, takes), remover(PASSES, form, takes)) {
                    (Some(remover), _) => format!("put it after `{remover}`"),
                    (_, Some(remover)) => format!("it needs `{remover}` in between"),
                    _ => "no pass removes it".into(),
                };
                let (form, culprit) = (names(form), culprit.name);
                return Err(PipelineError(format!(
                    "`{name}` cannot handle {form}, which `{culprit}` introduces; {advice}"
                )));
            }
        }
        Ok(Pipeline { passes: passes.into(), is_checked: true })
    }

    /// The passes, in order.
    pub fn passes(&self) -> &[Pass] {
        &self.passes
    }

    /// The index of the first pass with this name.
    pub fn position(&self, name: &str) -> Result<usize, PipelineError> {
        self.passes.iter().position(|pass| pass.name == name).ok_or_else(|| {
            let distance =
                |pass: &&Pass| (!pass.name.contains(name), strsim::damerau_levenshtein(pass.name, name));
            let nearest = self
                .passes
                .iter()
                .min_by_key(distance)
                .map(|pass| format!("; the nearest is `{}`", pass.name));
            PipelineError(format!("there is no pass called `{name}`{}", nearest.unwrap_or_default()))
        })
    }

    /// This pipeline with `pass` before the one called `name`.
    pub fn insert_before(&self, name: &str, pass: Pass) -> Result<Pipeline, PipelineError> {
        self.edited(name, |passes, position| passes.insert(position, pass))
    }

    /// This pipeline with `pass` after the one called `name`.
    pub fn insert_after(&self, name: &str, pass: Pass) -> Result<Pipeline, PipelineError> {
        self.edited(name, |passes, position| passes.insert(position + 1, pass))
    }

    /// This pipeline with `pass` in place of the one called `name`.
    pub fn replace(&self, name: &str, pass: Pass) -> Result<Pipeline, PipelineError> {
        self.edited(name, |passes, position| passes[position] = pass)
    }

    /// This pipeline without the pass called `name`.
    pub fn remove(&self, name: &str) -> Result<Pipeline, PipelineError> {
        self.edited(name, |passes, position| _ = passes.remove(position))
    }

    fn edited(
        &self,
        name: &str,
        edit: impl FnOnce(&mut Vec<Pass>, usize),
    ) -> Result<Pipeline, PipelineError> {
        let mut passes = self.passes.to_vec();
        edit(&mut passes, self.position(name)?);
        Pipeline::new(passes)
    }

    /// Just the passes with these names, in this order. It is an error of the compile if one of them is then given
    /// what it cannot handle.
    pub fn select<'a>(&self, names: impl IntoIterator<Item = &'a str>) -> Result<Pipeline, PipelineError> {
        let passes = names.into_iter().map(|name| Ok(self.passes[self.position(name)?].clone()));
        Ok(Pipeline { passes: passes.collect::<Result<_, _>>()?, is_checked: false })
    }

    /// Likewise, all but the passes with these names.
    pub fn skip<'a>(&self, names: impl IntoIterator<Item = &'a str>) -> Result<Pipeline, PipelineError> {
        let skipped = self.select(names)?.passes;
        let kept = self.passes.iter().filter(|pass| skipped.iter().all(|other| other.name != pass.name));
        Ok(Pipeline { passes: kept.cloned().collect(), is_checked: false })
    }

    /// The passes before the first that gives more than `level`.
    pub fn up_to(&self, level: Level) -> Pipeline {
        let passes = self.passes.iter().take_while(|pass| pass.run.levels().1 <= level).cloned().collect();
        Pipeline { passes, ..*self }
    }
}

/// The first of `passes` that rids a program of this `level` of `form`.
fn remover(passes: &[Pass], form: Forms, level: Level) -> Option<&'static str> {
    passes.iter().find(|it| it.removes.contains(form) && it.run.levels().0 == level).map(|it| it.name)
}

/// What to say when `pass` is about to be given `forms`, which it cannot handle.
pub(crate) fn unhandled(pass: &Pass, forms: Forms) -> String {
    let remover = forms.iter().find_map(|form| remover(PASSES, form, pass.run.levels().0));
    let advice = remover.map_or(String::new(), |remover| format!("; run `{remover}` first"));
    format!("`{}` cannot handle {}{advice}", pass.name, names(forms))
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
