//! Aids for those who work on passes. Each watches a compile as its [observer](crate::Compiler::observer).

mod cfg;
mod explorer;
mod oracle;

pub use self::cfg::dot;
pub use self::explorer::Explorer;
pub use self::oracle::{Miscompile, Oracle, Verdict};

/// The lines in which two texts differ, as a unified diff.
pub fn diff(before: &str, after: &str) -> String {
    text_diff(before, after).unified_diff().to_string()
}

/// Past its time limit, the diff is longer than it need be.
fn text_diff<'a>(before: &'a str, after: &'a str) -> similar::TextDiff<'a, 'a, str> {
    similar::TextDiff::configure().timeout(std::time::Duration::from_secs(2)).diff_lines(before, after)
}
