//! Passes that make SSA smaller or faster. HLSL always needs some of them, since they are what resolves its resources.

pub(crate) mod arrivals;
pub mod convert_branches;
mod copier;
pub mod forward_copies;
pub mod hoist_invariants;
pub mod inline;
pub mod localize_globals;
mod locals;
pub mod mem2reg;
pub mod nest_exits;
pub mod number_values;
mod parameters;
pub mod propagate_constants;
pub mod remove_dead_code;
pub mod simplify;
pub(crate) mod speculation;
pub mod split_variables;
pub mod trim_interface;
pub mod unroll;

use nanoshade_ir::Options;
use nanoshade_ir::options::Optimization;

fn is_optimizing(options: &Options) -> bool {
    options.is_hlsl() || is_asked_for(options)
}

fn is_asked_for(options: &Options) -> bool {
    options.optimization != Optimization::Default
}
