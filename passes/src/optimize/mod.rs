//! Passes that make SSA smaller or faster. HLSL always needs them, since they are what resolves its resources.

pub(crate) mod arrivals;
pub mod forward_copies;
pub mod inline;
pub mod localize_globals;
mod locals;
pub mod mem2reg;
pub mod propagate_constants;
pub mod remove_dead_code;
pub mod split_variables;
pub mod trim_interface;

use nanoshade_ir::Options;
use nanoshade_ir::options::Optimization;

fn is_optimizing(options: &Options) -> bool {
    options.is_hlsl() || options.optimization != Optimization::Default
}
