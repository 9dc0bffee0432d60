//! Aids for those who work on passes. Each watches a compile as its [observer](crate::Compiler::observer).

mod cfg;
mod diff;
mod explorer;
mod oracle;

pub use self::cfg::dot;
pub use self::diff::diff;
pub use self::explorer::Explorer;
pub use self::oracle::{Miscompile, Oracle, Verdict};
