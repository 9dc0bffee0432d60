//! Generated shaders, and the properties that a pipeline must have on them.
//!
//! One call in a test holds your own pass to all the [`properties`]:
//!
//! ```
//! use nanoshade::Pipeline;
//! use nanoshade::ir::{Pass, Run};
//!
//! let mine = Pass::new("mine", "Does nothing yet.", Run::Ssa(|_, _| {}));
//! nanoshade_fuzz::check(&Pipeline::default().insert_after("mem2reg", mine).unwrap(), 5);
//! ```

pub mod generate;
pub mod properties;
pub mod reduce;

use std::cell::RefCell;

use nanoshade::Pipeline;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestError, TestRunner};

/// How many choices a program may take.
const LONGEST: usize = 1000;

/// Whether a property holds and, if not, a report.
pub type Result<T = ()> = std::result::Result<T, String>;

/// Tries `pipeline` on `cases` generated shaders, each in GLSL and in HLSL, and on as many generated SSA modules.
///
/// # Panics
/// With the smallest shader that it can find that breaks a property, and the name of the pass at fault.
pub fn check(pipeline: &Pipeline, cases: u32) {
    for_choices(cases, |choices| properties::of_shader(pipeline, choices).map(drop))
        .and_then(|()| for_choices(cases, |choices| properties::of_ssa(pipeline, choices).map(drop)))
        .unwrap_or_else(|report| panic!("{report}"));
}

/// Tries `property` on `cases` strings of choices. If it fails, returns what it says of the simplest string that
/// is found. The environment variables `CASES` and `SEED` ask for more strings, and for others.
pub fn for_choices(cases: u32, property: impl Fn(&[u8]) -> Result) -> Result {
    let setting =
        |name| std::env::var(name).ok().map(|text| text.parse().expect("CASES and SEED are numbers"));
    let config = Config {
        cases: setting("CASES").unwrap_or(cases),
        rng_seed: RngSeed::Fixed(setting("SEED").unwrap_or(0).into()),
        failure_persistence: None,
        max_shrink_iters: 10_000,
        ..Config::default()
    };
    // Deleting a byte changes the meaning of all that follow, so a string first loses its end, and then has bytes
    // made zero.
    let byte =
        (prop::bool::weighted(1.0), any::<u8>().no_shrink()).prop_map(|(is_kept, it)| it * u8::from(is_kept));
    let choices =
        (0..LONGEST, prop::collection::vec(byte, LONGEST)).prop_map(|(length, all)| all[..length].to_vec());
    let failure = RefCell::new(None);
    let test = |choices: Vec<u8>| {
        let known = failure.borrow().clone().filter(|(failing, _)| *failing == choices);
        let report = known.map(|(_, report)| report).or_else(|| property(&choices).err());
        report.map_or(Ok(()), |report| {
            failure.replace(Some((choices, report.clone())));
            Err(TestCaseError::fail(report))
        })
    };
    let Err(TestError::Fail(report, choices)) = TestRunner::new(config).run(&choices, test) else {
        return Ok(());
    };
    Err(without_runs(choices, report.to_string(), property))
}

/// Deletes each short run of choices that the failure can do without, and returns the last report.
fn without_runs(mut choices: Vec<u8>, mut report: String, property: impl Fn(&[u8]) -> Result) -> String {
    for length in [16, 8, 4, 3, 2, 1] {
        for start in (0..choices.len()).rev() {
            let Some(rest) = choices.get(start + length..) else { continue };
            let shorter = [&choices[..start], rest].concat();
            if let Err(fault) = property(&shorter) {
                (choices, report) = (shorter, fault);
            }
        }
    }
    report
}
