//! Generated shaders, and the properties that a pipeline must have on them.

pub mod generate;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestError, TestRunner};

/// Tries `property` on `cases` strings of choices that follow from `seed`. If it fails, returns what it says of
/// the simplest string that proptest finds.
pub fn for_choices(
    seed: u64,
    cases: u32,
    property: impl Fn(&[u8]) -> Result<(), String>,
) -> Result<(), String> {
    let config = Config {
        cases,
        rng_seed: RngSeed::Fixed(seed),
        failure_persistence: None,
        max_shrink_iters: 4000,
        ..Config::default()
    };
    let choices = prop::collection::vec(any::<u8>(), 0..1000);
    match TestRunner::new(config).run(&choices, |choices| property(&choices).map_err(TestCaseError::fail)) {
        Ok(()) => Ok(()),
        Err(TestError::Fail(reason, _) | TestError::Abort(reason)) => Err(reason.to_string()),
    }
}
