//! Hands out runs of numbers, such as locations or bindings.

use std::collections::BTreeMap;

/// The numbers that are taken, as the start and the end of runs that do not touch.
#[derive(Default)]
pub(crate) struct Slots(BTreeMap<u32, u32>);

impl Slots {
    /// Takes `count` numbers from `start` on, free or not.
    pub fn reserve(&mut self, mut start: u32, count: u32) {
        let mut end = start.saturating_add(count);
        while let Some((&first, &last)) = self.0.range(..=end).next_back().filter(|&(_, &last)| last >= start)
        {
            self.0.remove(&first);
            (start, end) = (start.min(first), end.max(last));
        }
        self.0.insert(start, end);
    }

    /// Takes the first `count` free numbers in a row from `start` on, and returns the first.
    pub fn allocate(&mut self, mut start: u32, count: u32) -> u32 {
        while let Some((_, &end)) = self.0.range(..start.saturating_add(count)).next_back()
            && end > start
        {
            start = end;
        }
        self.reserve(start, count);
        start
    }
}

#[test]
fn a_run_goes_in_the_first_gap_that_holds_it() {
    let mut slots = Slots::default();
    slots.reserve(1, 1);
    slots.reserve(4, 2);
    assert_eq!([3, 2, 1, 1].map(|count| slots.allocate(0, count)), [6, 2, 0, 9]);
}
